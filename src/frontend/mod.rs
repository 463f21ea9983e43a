//! Front ends, which compile source files to IR. Each implements [`Frontend`] and contains the workarounds for its
//! compiler's defects.

mod cache;
mod clang;
mod directive;
mod error;
pub mod flang;
mod installation;
mod interface;
mod options;
mod process;
mod snapshot;
mod source;

use std::path::Path;

pub use error::CompileError;
pub use interface::{CompiledFile, Frontend, InputFile};
pub use options::CompileOptions;
pub use source::{DisplayNames, SourceLanguage, SourcePosition, normalize_line_endings, reject_misnamed_source};

pub use crate::link::ignored::{IgnoreReason, IgnoredDirective};

pub const FORTRAN: &dyn Frontend = &flang::Flang;
pub const C_AND_CXX: &dyn Frontend = &clang::Clang;
pub const FRONTENDS: [&dyn Frontend; 2] = [FORTRAN, C_AND_CXX];

/// The front end that compiles the source file `path`.
pub fn find_frontend(path: &Path) -> Option<&'static dyn Frontend> {
    FRONTENDS.into_iter().find(|frontend| frontend.accepts_file(path))
}

/// The language of the source file `path`, if a front end compiles it.
pub fn detect_language(path: &Path) -> Option<SourceLanguage> {
    find_frontend(path)?.detect_language(path)
}
