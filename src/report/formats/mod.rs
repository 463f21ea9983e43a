//! The output formats, one to a file.

pub mod coverage;
pub mod sarif;
pub mod stats;
pub mod suite;
pub mod text;
pub mod timeline;
pub mod trace;
