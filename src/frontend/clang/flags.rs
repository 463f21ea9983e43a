//! The flags that clang gets, and the translation of other C and C++ compilers' flags.

use crate::frontend::source::SourceLanguage;

/// The flags of both the preprocessor and the compiler.
///
/// The target is fixed, since the IR spells out its calling convention. `long double` is `double`, as on GPUs.
pub const COMMON_FLAGS: &[&str] =
    &["--target=x86_64-linux-gnu", "-mlong-double-64", "-fno-math-errno", "-fno-color-diagnostics", "-w"];

/// Without `-fms-extensions`, macros in a `#pragma` are not expanded. `__NO_CTYPE` makes `isalpha` a function.
pub const PREPROCESSOR_FLAGS: &[&str] = &["-E", "-fms-extensions", "-D_OPENACC=202211", "-D__NO_CTYPE"];

/// The reader needs the names of blocks and values, and complete debug information.
pub const COMPILER_FLAGS: &[&str] = &[
    "-S",
    "-emit-llvm",
    "-O0",
    "-g",
    "-fstandalone-debug",
    "-fno-discard-value-names",
    "-ffp-contract=off",
    "-fno-stack-protector",
    "-fno-threadsafe-statics",
    "-Xclang",
    "-disable-llvm-passes",
    "-Xclang",
    "-mno-constructor-aliases",
    // Other compilers only warn of these.
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=c++11-narrowing",
    "-Wno-error=reserved-user-defined-literal",
];

/// The prefixes of the flags that change a program's semantics, which are passed to clang.
const LANGUAGE_FLAG_PREFIXES: &[&str] = &[
    "-std=c",
    "-std=gnu",
    "-std=iso",
    "-ansi",
    "-include",
    "-fcommon",
    "-fno-common",
    "-fexceptions",
    "-fno-exceptions",
    "-frtti",
    "-fno-rtti",
    "-fgnu89-inline",
    "-fshort-enums",
    "-fsigned-char",
    "-funsigned-char",
    "-ftemplate-depth",
    "-fconstexpr-",
];

/// What follows `-c` or `--c` in the flags with which NVIDIA's compilers select a standard.
const NVIDIA_STANDARDS: &[&str] = &["89", "99", "11", "++11", "++14", "++17", "++20"];

/// The prefixes of flags that have no effect on an interpreted program.
const NO_OP_PREFIXES: &[&str] = &[
    "-fno-strict-aliasing",
    "-fwrapv",
    "-fno-math-errno",
    "-fpermissive",
    "-fvisibility",
    "-fstack-protector",
    "-fno-stack-protector",
    "-fno-omit-frame-pointer",
];

/// The flags that override the language that a file's extension implies.
const C_FLAG: &str = "-xc";
const CXX_FLAG: &str = "-xc++";

pub fn translate_flag(flag: &str) -> Option<Vec<String>> {
    let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| flag.starts_with(prefix));
    if has_prefix(LANGUAGE_FLAG_PREFIXES) || [C_FLAG, CXX_FLAG].contains(&flag) {
        Some(vec![flag.to_owned()])
    } else if let Some(standard) = flag.strip_prefix("--c").or(flag.strip_prefix("-c"))
        && NVIDIA_STANDARDS.contains(&standard)
    {
        Some(vec![format!("-std=gnu{standard}")])
    } else {
        has_prefix(NO_OP_PREFIXES).then(Vec::new)
    }
}

pub fn translate_language_flag(language: &str) -> Option<Vec<String>> {
    let flag = format!("-x{language}");
    [C_FLAG, CXX_FLAG].contains(&flag.as_str()).then(|| vec![flag])
}

/// The language in which a file is compiled whose extension implies `default`.
pub fn select_language(flags: &[String], default: SourceLanguage) -> SourceLanguage {
    let find_language = |flag: &String| match flag.as_str() {
        C_FLAG => Some(SourceLanguage::C),
        CXX_FLAG => Some(SourceLanguage::Cxx),
        _ => None,
    };
    flags.iter().rev().find_map(find_language).unwrap_or(default)
}

/// Whether the user's `flag` applies to a file in `language`. One command line has the flags of all languages.
pub fn is_applicable(flag: &str, language: SourceLanguage) -> bool {
    match flag.strip_prefix("-std=") {
        Some(standard) if standard.starts_with('f') => false,
        Some(standard) => standard.contains("++") == (language == SourceLanguage::Cxx),
        None => ![C_FLAG, CXX_FLAG].contains(&flag) && crate::frontend::FORTRAN.translate_flag(flag).is_none(),
    }
}
