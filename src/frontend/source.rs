//! The properties of source files that front ends and reports share.

use std::path::{self, Path, PathBuf};

use bstr::ByteSlice;
use hashbrown::HashMap;
use smol_str::SmolStr;

use super::error::CompileError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceLanguage {
    FreeFormFortran,
    FixedFormFortran,
    C,
    Cxx,
}

/// A line and a column in bytes, both counted from 1.
#[derive(Clone, Debug)]
pub struct SourcePosition {
    pub file: SmolStr,
    pub line: u32,
    pub column: u32,
}

impl SourcePosition {
    /// The error for invalid source at this position.
    pub(super) fn create_error(&self, message: impl Into<String>) -> CompileError {
        CompileError::Invalid { message: message.into(), position: self.clone() }
    }

    /// The error for valid source that needs `feature`, a noun phrase.
    pub(super) fn create_unsupported_error(&self, feature: impl Into<String>) -> CompileError {
        CompileError::Unsupported { feature: feature.into(), position: self.clone() }
    }
}

/// If `text` has only carriage returns as line endings, replaces them by line feeds and returns true.
pub fn normalize_line_endings(text: &mut [u8]) -> bool {
    let lines = text.trim_ascii_end();
    let has_only_carriage_returns = !lines.contains(&b'\n') && lines.contains(&b'\r');
    if has_only_carriage_returns {
        text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    has_only_carriage_returns
}

/// Returns an error if `text`, the contents of a file whose suffix implies no language, looks like Fortran.
pub fn reject_misnamed_source(path: &Path, text: &[u8]) -> Result<(), CompileError> {
    let ends_program_unit = |line: &[u8]| {
        let Some((_, rest)) =
            line.trim_ascii().split_at_checked(3).filter(|(word, _)| word.eq_ignore_ascii_case(b"end"))
        else {
            return false;
        };
        let keyword = rest.trim_ascii_start().to_ascii_lowercase();
        keyword.is_empty()
            || ["program", "module", "subroutine", "function"].iter().any(|unit| keyword.starts_with_str(unit))
    };
    if text.contains(&0) || !text.lines().any(ends_program_unit) {
        return Ok(());
    }
    Err(CompileError::Failed {
        message: format!(
            "`{}` looks like Fortran, but its suffix is not that of a Fortran source file",
            path.display()
        ),
        help: Some(
            "rename it to `.f90` or `.f`, or to `.F90` or `.F` for preprocessing; or compile it with `accsim-fc -x f95`",
        ),
    })
}

/// Maps the absolute paths in IR locations to the paths that the user gave.
#[derive(Clone, Debug)]
pub struct DisplayNames {
    given_paths: HashMap<PathBuf, PathBuf>,
    current_directory: PathBuf,
}

impl DisplayNames {
    pub fn new(files: &[PathBuf]) -> Self {
        let given_paths = files.iter().filter_map(|file| Some((path::absolute(file).ok()?, file.clone()))).collect();
        Self { given_paths, current_directory: std::env::current_dir().unwrap_or_default() }
    }

    /// Any other file, such as an included one, gets a relative path if it is below the current directory.
    pub fn get_display_path<'a>(&'a self, absolute: &'a Path) -> &'a Path {
        match self.given_paths.get(absolute) {
            Some(path) => path,
            None => absolute.strip_prefix(&self.current_directory).unwrap_or(absolute),
        }
    }
}
