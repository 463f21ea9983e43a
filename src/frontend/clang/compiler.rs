//! Finds clang and runs it.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Output;

use super::marker;
use crate::frontend::error::CompileError;
use crate::frontend::installation::CompilerRequirement;
use crate::frontend::options::CompileOptions;
use crate::frontend::process::run_compiler;

pub const COMPILER: CompilerRequirement = CompilerRequirement {
    name: "clang",
    language: "C and C++",
    executable_names: &["clang-22", "clang"],
    // LLVM's IR text changes between releases.
    versions: 22..=22,
    version_prefixes: &["clang version "],
    install_help: "on Debian or Ubuntu, run `sudo apt-get install clang-22`; \
                   to use a clang that is not on PATH, give --clang or set ACCSIM_CLANG",
};

pub struct ClangExecutable<'a> {
    pub path: PathBuf,
    options: &'a CompileOptions,
}

impl<'a> ClangExecutable<'a> {
    pub fn from_options(options: &'a CompileOptions) -> Result<Self, CompileError> {
        Ok(Self { path: COMPILER.find_executable(options.clang.as_deref())?, options })
    }

    /// Runs clang in `directory`, and returns its standard output. An error names the file `source`.
    pub fn run_in_directory(
        &self,
        directory: &Path,
        arguments: &[OsString],
        source: &Path,
    ) -> Result<Vec<u8>, CompileError> {
        let Output { status, stdout, stderr } =
            run_compiler(COMPILER.name, &self.path, arguments, directory, self.options)?;
        if status.success() {
            return Ok(stdout);
        }
        self.check_version(directory, &[])?;
        let mut diagnostics = String::from_utf8_lossy(&stderr).trim_end().to_owned();
        // The lines that clang quotes from a rewritten directive are not the user's.
        if diagnostics.contains(marker::PREFIX) {
            let is_message = |line: &&str| !line.starts_with(' ');
            diagnostics = diagnostics.lines().filter(is_message).collect::<Vec<_>>().join("\n");
        }
        if let Ok(absolute) = path::absolute(source) {
            diagnostics = diagnostics.replace(&*absolute.to_string_lossy(), &source.to_string_lossy());
        }
        Err(CompileError::Failed {
            message: format!("clang cannot compile `{}`\n{diagnostics}", source.display()),
            help: None,
        })
    }

    /// `ir` is an output of the compiler, or empty.
    pub fn check_version(&self, directory: &Path, ir: &[u8]) -> Result<(), CompileError> {
        COMPILER.check_version(&self.path, ir, directory, self.options)
    }
}
