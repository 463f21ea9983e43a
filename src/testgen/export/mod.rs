//! Exports a test case as Fortran, C or MLIR. All three forms have the same output.
//!
//! The importer verifies a stored program by exporting it again, so the tokens of Fortran and C exports and the
//! operations of MLIR exports are a stable format. `tests/stored/fuzz` pins it.

pub(super) mod c;
mod directive;
pub(super) mod fortran;
mod mlir;
mod source;

use std::path::Path;

use clap::ValueEnum;
pub(super) use mlir::{build_module, get_default_schedule, get_level_key, get_schedule_key};
pub(super) use source::format_scalar_lines;

use super::test_case::TestCase;
use super::validation::format_module;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ExportLanguage {
    Fortran,
    C,
    Mlir,
}

impl ExportLanguage {
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::value_variants().iter().copied().find(|language| extension.eq_ignore_ascii_case(language.extension()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Fortran => "f90",
            Self::C => "c",
            Self::Mlir => "mlir",
        }
    }

    /// The name of a file that holds one program.
    pub fn get_file_name(self) -> String {
        format!("sequence.{}", self.extension())
    }

    pub fn format_comment(self, line: &str) -> String {
        format!("{} {line}", if self == Self::Fortran { "!" } else { "//" }).trim_end().to_owned() + "\n"
    }

    pub fn format_source(self, case: &TestCase) -> String {
        match self {
            Self::Fortran => fortran::format_program(case),
            Self::C => c::format_program(case),
            Self::Mlir => format_module(&build_module(&case.statements), false),
        }
    }
}
