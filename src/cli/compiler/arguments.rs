//! A compiler's command line. Its flags are too irregular for an argument parsing library.

use std::ffi::OsString;
use std::iter::Peekable;
use std::path::{Path, PathBuf};

use super::dependencies::DependencyOptions;
use super::expansion::{expand_forwarded_arguments, expand_response_files};
use super::stdpar::StandardParallelism;
use crate::frontend::flang::OFFLOAD_FLAG;
use crate::frontend::{self, FRONTENDS, Frontend, SourceLanguage};

/// The prefixes of flags for optimization, warnings, targets and linking, which have no effect on an interpreter.
const NO_OP_PREFIXES: &[&str] = &[
    "-O",
    "-g",
    "-W",
    "-w",
    "-m",
    "-std=",
    "-pedantic",
    "-pipe",
    "-pthread",
    "-rdynamic",
    "-static",
    "-no-pie",
    "-pie",
    "-acc",
    "-ta=",
    "-cudalib",
    "-Mcudalib",
    "-Minfo",
    "-fast",
    "-fopenacc",
    "-foffload",
    "-fPI",
    "-fpi",
    "-flto",
    "-funroll",
    "-ffast-math",
    "-fcolor",
    "-fdiagnostics",
    "-fno-diagnostics",
    "-ftree-",
    "-fno-tree-",
    "-finline",
    "-fno-inline",
    "-fomit-frame-pointer",
    "-ffp-contract",
    "-fno-fast-math",
    "-fopt-info",
    "-fmax-errors",
    "-fopenmp-simd",
    "-qopenmp-simd",
    "-qopt-",
    "-ipo",
    "-traceback",
    "-xHost",
    "-xCORE-",
    "-Kieee",
    "-Mvect",
    "-Mnovect",
    "-Munroll",
    "-Minline",
    "-Mipa",
    "-Mfma",
    "-Mnofma",
    "-Mneginfo",
    "-Minform",
    "-Mcache_align",
    "-Mlarge_arrays",
];

/// Flags without effect whose value is the next argument.
const NO_OP_FLAGS_WITH_VALUE: &[&str] = &[
    "-rpath",
    "-target",
    "-mllvm",
    "-mmlir",
    "-z",
    "--param",
    "-tp",
    "-arch",
    "-fp-model",
    "-diag-disable",
    "-diag-enable",
];

/// The flags that enable OpenMP. The first is that of flang and clang.
const OPENMP_FLAGS: &[&str] = &["-fopenmp", "-mp", "-openmp", "-qopenmp", "-fiopenmp"];

/// Intel's flags whose value is the next argument, unless that is a flag or a file.
const FLAGS_WITH_KEYWORD: &[&str] = &[
    "-align",
    "-assume",
    "-check",
    "-convert",
    "-debug",
    "-double-size",
    "-extend-source",
    "-heap-arrays",
    "-integer-size",
    "-real-size",
    "-stand",
    "-warn",
];

/// Whether `flag` is one of nvfortran's or gfortran's that lets device code access host data without a data clause.
pub fn selects_shared_memory(flag: &str) -> bool {
    let Some((name, values)) = flag.split_once('=') else { return false };
    ["-gpu", "-ta", "-acc", "-foffload-memory"].contains(&name)
        && values.split([',', ':']).any(|value| ["managed", "unified", "host", "multicore"].contains(&value))
}

/// Whether `flag` changes a program's semantics, although it starts like a flag without effect.
fn is_unsupported(flag: &str) -> bool {
    selects_shared_memory(flag) || has_unsupported_value(flag) || ["-m32", "-mx32"].contains(&flag)
}

fn has_unsupported_value(flag: &str) -> bool {
    let (_, values) = flag.split_once('=').unwrap_or_default();
    values.split([',', ':']).any(|value| ["deepcopy", "zeroinit", "sync", "disable"].contains(&value))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CompilerAction {
    #[default]
    Executable,
    SharedLibrary,
    Objects,
    Check,
    Preprocess,
    Dependencies,
    DumpMachine,
    DumpVersion,
    Version,
    Help,
}

#[derive(Default)]
pub struct CompilerArguments {
    /// The earliest stage that a flag stops at.
    pub action: CompilerAction,
    pub inputs: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub include_directories: Vec<PathBuf>,
    pub module_directory: Option<PathBuf>,
    pub library_directories: Vec<PathBuf>,
    pub libraries: Vec<String>,
    pub compiler_flags: Vec<String>,
    pub unknown_flags: Vec<String>,
    pub dependencies: DependencyOptions,
    pub is_verbose: bool,
    pub standard_parallelism: StandardParallelism,
    /// The front end that `-x` selects for the source files whose suffix implies none.
    selected_frontend: Option<&'static dyn Frontend>,
}

/// Whether `path` is named like `liba.so` or `liba.so.1`.
pub fn is_shared_library(path: &Path) -> bool {
    path.file_name().unwrap_or_default().to_string_lossy().split('.').skip(1).any(|part| part == "so")
}

fn find_action(flag: &str) -> Option<CompilerAction> {
    Some(match flag {
        "-shared" => CompilerAction::SharedLibrary,
        "-c" => CompilerAction::Objects,
        "-fsyntax-only" => CompilerAction::Check,
        "-E" => CompilerAction::Preprocess,
        "-M" | "-MM" => CompilerAction::Dependencies,
        "-dumpmachine" => CompilerAction::DumpMachine,
        "-dumpversion" | "-dumpfullversion" => CompilerAction::DumpVersion,
        "--version" | "-V" => CompilerAction::Version,
        "--help" | "-h" => CompilerAction::Help,
        _ => return None,
    })
}

/// Converts one of [`FLAGS_WITH_KEYWORD`] and its value, such as `-real-size 64`, to one word: `-real-size=64`.
fn join_keyword(flag: &str, words: &mut Peekable<impl Iterator<Item = OsString>>) -> String {
    let is_keyword =
        |word: &OsString| word.to_str().is_some_and(|word| !word.starts_with('-') && !word.contains(['.', '/']));
    let name = flag.replace('_', "-");
    match words.next_if(|word| FLAGS_WITH_KEYWORD.contains(&name.as_str()) && is_keyword(word)) {
        Some(keyword) => format!("{name}={}", keyword.display()),
        None => flag.to_owned(),
    }
}

impl CompilerArguments {
    pub fn parse(words: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let words = expand_response_files(words.collect(), 0)?;
        let mut words = expand_forwarded_arguments(words.into_iter()).into_iter().peekable();
        let mut arguments = Self::default();
        while let Some(word) = words.next() {
            match word.to_str().filter(|word| word.starts_with('-') && *word != "-") {
                Some(flag) => arguments.parse_flag(&join_keyword(flag, &mut words), &mut words)?,
                None => arguments.inputs.push(word.into()),
            }
        }
        if arguments.is_verbose && arguments.inputs.is_empty() {
            arguments.action = arguments.action.max(CompilerAction::Version);
        }
        if arguments.standard_parallelism.is_offloaded {
            arguments.enable_offloading();
        }
        Ok(arguments)
    }

    fn enable_offloading(&mut self) {
        self.compiler_flags.push(OFFLOAD_FLAG.to_owned());
        self.unknown_flags
            .retain(|flag| flag.starts_with("-acc") || has_unsupported_value(flag) || !selects_shared_memory(flag));
        // C++ has parallel algorithms, which accsim does not offload.
        if self.inputs.iter().any(|path| frontend::detect_language(path) == Some(SourceLanguage::Cxx)) {
            self.unknown_flags.push(OFFLOAD_FLAG.to_owned());
        }
    }

    /// The front end that compiles the input `path`, or `None` if `path` is for the linker.
    pub fn find_frontend(&self, path: &Path) -> Option<&'static dyn Frontend> {
        let is_linker_input =
            is_shared_library(path) || path.extension().is_some_and(|suffix| suffix == "o" || suffix == "a");
        frontend::find_frontend(path).or(self.selected_frontend.filter(|_| !is_linker_input))
    }

    /// Takes the value of `flag` from `words`, if it has a separate one.
    fn parse_flag(&mut self, flag: &str, words: &mut impl Iterator<Item = OsString>) -> Result<(), String> {
        let mut take_value = |name: &str| match flag[name.len()..].trim_start_matches('=') {
            "" => words.next().ok_or(format!("`{name}` needs a value")),
            joined => Ok(joined.into()),
        };
        let find_prefix = |prefixes: &[&'static str]| prefixes.iter().copied().find(|prefix| flag.starts_with(prefix));
        let flag_name = flag.split('=').next().unwrap_or_default();
        if self.standard_parallelism.record_flag(flag) {
            return Ok(());
        }
        if let Some(action) = find_action(flag) {
            self.action = self.action.max(action);
            self.dependencies.omits_system_headers |= flag == "-MM";
        } else if flag == "-v" {
            self.is_verbose = true;
        } else if flag == "-MD" || flag == "-MMD" {
            self.dependencies.is_written_with_output = true;
            self.dependencies.omits_system_headers = flag == "-MMD";
        } else if OPENMP_FLAGS.contains(&flag_name) {
            self.compiler_flags.push(OPENMP_FLAGS[0].to_owned());
        } else if flag == "-MP" {
            self.dependencies.has_phony_targets = true;
        } else if let Some(name) = find_prefix(&["-MF"]) {
            self.dependencies.file = Some(take_value(name)?.into());
        } else if let Some(name) = find_prefix(&["-MT", "-MQ"]) {
            self.dependencies.add_target(&take_value(name)?.to_string_lossy(), name == "-MQ");
        } else if flag == "-include" {
            self.compiler_flags.push(format!("{flag}{}", take_value(flag)?.display()));
        } else if flag == "-x" || find_prefix(&["-xc", "-xf"]).is_some() {
            self.select_language(&take_value("-x")?.to_string_lossy())?;
        } else if let Some(flags) = FRONTENDS.iter().find_map(|frontend| frontend.translate_flag(flag)) {
            self.compiler_flags.extend(flags);
        } else if find_prefix(&["-D", "-U", "-I", "-L"]).is_none() && is_unsupported(flag) {
            self.unknown_flags.push(flag.into());
        } else if let Some(name) = find_prefix(&["-module-dir", "-module", "-J"]) {
            self.module_directory = Some(take_value(name)?.into());
        } else if let Some(name) = find_prefix(&["-I", "-isystem", "-iquote", "-idirafter", "-fintrinsic-modules-path"])
        {
            self.include_directories.push(take_value(name)?.into());
        } else if let Some(name) = find_prefix(&["-D", "-U"]) {
            self.compiler_flags.push(format!("{name}{}", take_value(name)?.display()));
        } else if let Some(name) = find_prefix(&["-o"]) {
            self.output = Some(take_value(name)?.into());
        } else if let Some(name) = find_prefix(&["-L"]) {
            self.library_directories.push(take_value(name)?.into());
        } else if let Some(name) = find_prefix(&["-l"]) {
            self.libraries.push(take_value(name)?.display().to_string());
        } else if NO_OP_FLAGS_WITH_VALUE.contains(&flag_name) {
            take_value(flag_name)?;
        } else if find_prefix(NO_OP_PREFIXES).is_none() {
            self.unknown_flags.push(flag.into());
        }
        Ok(())
    }

    /// Applies `-x language` to all inputs, whatever their position.
    fn select_language(&mut self, language: &str) -> Result<(), String> {
        for frontend in FRONTENDS {
            if let Some(flags) = frontend.translate_language_flag(language) {
                self.compiler_flags.extend(flags);
                self.selected_frontend = Some(frontend);
                return Ok(());
            }
        }
        if language == "none" { Ok(()) } else { Err(format!("`-x {language}` names no language that accsim compiles")) }
    }
}
