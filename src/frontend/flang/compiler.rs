//! Finds flang, runs it, and classifies its result.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Output;

use crate::frontend::error::CompileError;
use crate::frontend::installation::CompilerRequirement;
use crate::frontend::options::CompileOptions;
use crate::frontend::process::run_compiler;

pub const COMPILER: CompilerRequirement = CompilerRequirement {
    name: "flang",
    language: "Fortran",
    executable_names: &["flang-22", "flang-new-22", "flang-23", "flang", "flang-new"],
    versions: 22..=u32::MAX,
    version_prefixes: &["flang version ", "flang-new version "],
    install_help: "on Debian or Ubuntu, run `sudo apt-get install flang-22`; \
                   to use a flang that is not on PATH, give --flang or set ACCSIM_FLANG",
};

/// `-w` does not suppress it.
const OPENMP_WARNING: &str = "warning: OpenMP support for version 50 in flang is still incomplete\n";

pub struct FlangExecutable<'a> {
    pub path: PathBuf,
    options: &'a CompileOptions,
}

/// The result of one flang invocation.
pub enum FlangResult {
    Output(Vec<u8>),
    Errors(String),
    /// An internal error: a crash, an unimplemented feature, or IR that fails verification.
    Aborted(String),
}

impl<'a> FlangExecutable<'a> {
    pub fn from_options(options: &'a CompileOptions) -> Result<Self, CompileError> {
        Ok(Self { path: COMPILER.find_executable(options.flang.as_deref())?, options })
    }

    /// Runs flang in `directory`, where it reads and writes `.mod` files.
    pub fn run_in_directory(&self, directory: &Path, arguments: &[OsString]) -> Result<FlangResult, CompileError> {
        let Output { status, stdout, stderr } =
            run_compiler(COMPILER.name, &self.path, arguments, directory, self.options)?;
        let stderr = String::from_utf8_lossy(&stderr);
        let errors = stderr.trim_prefix(OPENMP_WARNING).trim_end().to_owned();
        Ok(if status.code().is_none() || errors.contains("LLVM ERROR") || errors.contains("to FIR failed") {
            let before_backtrace = errors.split("PLEASE submit").next().unwrap_or_default();
            FlangResult::Aborted(format!("{before_backtrace}\nflang ended with {status}").trim_start().to_owned())
        } else if !status.success() || errors.lines().any(|line| line.starts_with("error:")) {
            // FL-5: after some errors flang exits with status 0, and its IR is wrong.
            FlangResult::Errors(errors)
        } else {
            FlangResult::Output(stdout)
        })
    }

    /// `ir` is an output of the compiler, or empty.
    pub fn check_version(&self, directory: &Path, ir: &[u8]) -> Result<(), CompileError> {
        COMPILER.check_version(&self.path, ir, directory, self.options)
    }
}
