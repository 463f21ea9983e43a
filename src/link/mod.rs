//! Object files, archives and symbol resolution.

pub mod compression;
pub mod ignored;
pub mod library;
pub mod memory_model;
pub mod object;
pub mod symbols;
pub mod type_aliases;
