//! Data layouts and symbol names that compiled programs and the runtime share.

pub mod c_library;
pub mod descriptor;
pub mod fenv;
pub mod mangling;
pub mod native;
pub mod openacc;
pub mod routine_names;

/// The number of dimensions that the value of an unranked memref holds.
pub const MAX_MEMREF_RANK: usize = 8;
