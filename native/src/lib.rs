//! Calls the routines of shared libraries. This is the only crate of accsim that has unsafe code.
//!
//! The routines run in a worker process, on copies of the program's data. A library that crashes, exits or writes out
//! of bounds therefore cannot corrupt accsim, and runs that share a process do not share a library's state. Only
//! the system's MPI library, which `mpi` uses to move bytes, is loaded into accsim itself.

mod libraries;
pub mod mpi;
pub mod protocol;
pub mod worker;
