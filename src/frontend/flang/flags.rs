//! Translates the flags of other Fortran compilers to flang flags with the same effect.

use std::path::PathBuf;

/// Each adds a directory to flang's search path. flang runs in a temporary directory, and writes modules only there.
const DIRECTORY_FLAGS: [&str; 4] = ["-I", "-J", "-module-dir", "-fintrinsic-modules-path"];

/// The prefixes of the flags that change a program's semantics, which are passed to flang.
const LANGUAGE_FLAG_PREFIXES: &[&str] = &[
    "-cpp",
    "-nocpp",
    "-fdefault-",
    "-ffixed-form",
    "-ffixed-line-length",
    "-ffree-form",
    "-fimplicit-none",
    "-fbackslash",
    "-fconvert=",
    "-fno-automatic",
    "-fno-realloc-lhs",
    "-flogical-abbreviations",
    "-fxor-operator",
    "-falternative-parameter-statement",
    "-flarge-sizes",
    "-funsigned",
    "-frealloc-lhs",
    "-fd-lines-as-",
    "-fsave-main-program",
    "-finput-charset=",
];

/// The translation of nvfortran's `-cuda`. flang's CUDA Fortran is not enabled, since accsim cannot run its output.
pub const CUDA_FLAG: &str = "-D_ACCSIM_CUDA";

/// Offloads DO CONCURRENT. In the flags for flang it is [`OFFLOAD_MACRO`], which has no other effect.
pub const OFFLOAD_FLAG: &str = "-stdpar=gpu";
pub const OFFLOAD_MACRO: &str = "-D_ACCSIM_STDPAR";

/// Other compilers' flags, separated by spaces, and their flang equivalents. A separate value follows `=`.
const FLAG_ALIASES: &[(&str, &[&str])] = &[
    ("-r8 -Mr8 -real-size=64 -autodouble", &["-fdefault-real-8", "-fdefault-double-8"]),
    ("-i8 -Mi8 -integer-size=64", &["-fdefault-integer-8"]),
    ("-r4 -Mnor8 -real-size=32 -double-size=64 -i4 -Mi4 -integer-size=32", &[]),
    ("-cuda -Mcuda", &[CUDA_FLAG]),
    (OFFLOAD_FLAG, &[OFFLOAD_FLAG]),
    ("-Mpreprocess -fpp", &["-cpp"]),
    ("-fpreprocessed -nofpp", &["-nocpp"]),
    ("-Mfree -Mfreeform -free -FR -nofixed", &["-ffree-form"]),
    ("-Mfixed -Mnofree -Mnofreeform -fixed -FI -nofree", &["-ffixed-form"]),
    ("-Mextend -extend-source -extend-source=132 -132", &["-ffixed-line-length=132"]),
    ("-extend-source=80 -80", &["-ffixed-line-length=80"]),
    ("-Mdlines -d-lines", &["-fd-lines-as-code"]),
    ("-Mdclchk -implicitnone", &["-fimplicit-none"]),
    ("-Mnobackslash -assume=bscc", &["-fbackslash"]),
    ("-Msave -save", &["-fno-automatic"]),
    ("-Mallocatable=95 -assume=norealloc_lhs", &["-fno-realloc-lhs"]),
    ("-Mbyteswapio", &["-fconvert=swap"]),
    ("-convert=big_endian", &["-fconvert=big-endian"]),
    ("-convert=little_endian -convert=native", &[]),
    ("-Mbackslash -Mallocatable=03 -assume=realloc_lhs -assume=byterecl -assume=buffered_io", &[]),
];

/// The prefixes of other compilers' flags that have no effect on an interpreted program.
const NO_OP_PREFIXES: &[&str] = &[
    "-ffree-line-length",
    "-fbacktrace",
    "-fcheck",
    "-fbounds-check",
    "-fallow-argument-mismatch",
    "-frecursive",
    "-fstack-arrays",
    "-fmax-stack-var-size",
    "-Mbounds",
    "-Mchk",
    "-Mrecursive",
    "-Mstack_arrays",
    "-align",
    "-check",
    "-debug",
    "-heap-arrays",
    "-stand=",
];

pub fn translate_flag(flag: &str) -> Option<Vec<String>> {
    let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| flag.starts_with(prefix));
    if let Some((_, flags)) = FLAG_ALIASES.iter().find(|(names, _)| names.split(' ').any(|name| name == flag)) {
        Some(flags.iter().copied().map(String::from).collect())
    } else if has_prefix(LANGUAGE_FLAG_PREFIXES) {
        Some(vec![flag.replace("-ffixed-line-length-", "-ffixed-line-length=")])
    } else {
        has_prefix(NO_OP_PREFIXES).then(Vec::new)
    }
}

pub fn translate_language_flag(language: &str) -> Option<Vec<String>> {
    let mut flags = match language.trim_suffix("-cpp-input") {
        "f77" => vec!["-ffixed-form".to_owned()],
        "f95" => Vec::new(),
        _ => return None,
    };
    if language.ends_with("-cpp-input") {
        flags.push("-cpp".into());
    }
    Some(flags)
}

/// Returns the directories that `flags` add to the search path, and the other flags except those for C and C++.
pub fn normalize_flags(flags: &[String]) -> (Vec<PathBuf>, Vec<String>) {
    let mut directories = Vec::new();
    let mut normalized = Vec::new();
    let mut remaining = flags.iter();
    while let Some(flag) = remaining.next() {
        let mut take_value = |name: &str| match flag.strip_prefix(name)? {
            "" => remaining.next().map(String::as_str),
            joined => Some(joined.trim_prefix('=')),
        };
        if let Some(directory) = DIRECTORY_FLAGS.into_iter().find_map(&mut take_value) {
            directories.push(directory.into());
        } else if let Some(definition) = take_value("-D") {
            // flang keeps the first definition of a macro, and other compilers keep the last.
            let name = definition.split(['=', '(']).next().unwrap_or_default();
            normalized.extend([format!("-U{name}"), format!("-D{definition}")]);
        } else if flag == OFFLOAD_FLAG {
            normalized.push(OFFLOAD_MACRO.to_owned());
        } else if crate::frontend::C_AND_CXX.translate_flag(flag).is_none() {
            normalized.push(flag.clone());
        }
    }
    if normalized.iter().any(|flag| flag == "-fopenmp") {
        // In earlier versions the counter of a `simd` loop is linear, which flang accepts only for the default kind.
        normalized.insert(0, "-fopenmp-version=50".to_owned());
    }
    (directories, normalized)
}
