//! The declarations that programs compile with, generated from the tables of routines and constants.

mod c;
mod fortran;

pub use c::generate_c_header;
pub use fortran::{generate_f08_module, generate_header, generate_module};
