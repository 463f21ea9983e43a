//! Finds a compiler's executable, and checks its version.

use std::ops::RangeInclusive;
use std::path::{self, Path, PathBuf};

use bstr::ByteSlice;

use super::error::{CompileError, wrap_io_error};
use super::options::CompileOptions;
use super::process::run_compiler;

/// The compiler that a front end needs.
pub struct CompilerRequirement {
    pub name: &'static str,
    /// The name of its source language in messages.
    pub language: &'static str,
    /// In order of preference.
    pub executable_names: &'static [&'static str],
    /// The accepted major versions.
    pub versions: RangeInclusive<u32>,
    /// The alternatives for the text before the version number, in `--version` and in the compiler's IR.
    pub version_prefixes: &'static [&'static str],
    pub install_help: &'static str,
}

impl CompilerRequirement {
    /// The absolute path of the user's `choice`, or else of the first executable on `PATH`.
    pub fn find_executable(&self, choice: Option<&Path>) -> Result<PathBuf, CompileError> {
        let path = match choice {
            Some(path) => which::which(path).ok(),
            None => self.executable_names.iter().find_map(|name| which::which(name).ok()),
        };
        let name = choice.unwrap_or(Path::new(self.executable_names[0]));
        let path = path.ok_or_else(|| self.create_error(name, "was not found"))?;
        path::absolute(&path).map_err(wrap_io_error("find", path))
    }

    /// Rejects an `executable` of another version. It runs `--version` only if its output `ir` names no accepted one.
    pub fn check_version(
        &self,
        executable: &Path,
        ir: &[u8],
        directory: &Path,
        options: &CompileOptions,
    ) -> Result<(), CompileError> {
        if self.parse_major_version(ir).is_some_and(|major| self.versions.contains(&major)) {
            return Ok(());
        }
        let banner = run_compiler(self.name, executable, &["--version".into()], directory, options)?.stdout;
        match self.parse_major_version(&banner) {
            Some(major) if self.versions.contains(&major) => Ok(()),
            Some(major) => Err(self.create_error(executable, &format!("is version {major}"))),
            None => Err(self.create_error(executable, &format!("is not {}", self.name))),
        }
    }

    fn parse_major_version(&self, text: &[u8]) -> Option<u32> {
        let (_, version) = self.version_prefixes.iter().find_map(|prefix| text.rsplit_once_str(prefix))?;
        str::from_utf8(version.split(|byte| !byte.is_ascii_digit()).next()?).ok()?.parse().ok()
    }

    fn create_error(&self, executable: &Path, problem: &str) -> CompileError {
        let Self { name, language, versions, install_help, .. } = self;
        let message =
            format!("{language} input needs {name} {}, and `{}` {problem}", versions.start(), executable.display());
        CompileError::Failed { message, help: Some(install_help) }
    }
}
