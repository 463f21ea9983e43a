//! The user's source files, and the syntax of each language as far as reports need it.

mod c;
mod files;
mod fortran;
mod ir;
mod syntax;
mod text;

pub(super) use c::ends_in_c_string;
pub use files::SourceFiles;
pub use fortran::NormalizedLine;
pub use syntax::{VariableUse, strip_subscripts};
