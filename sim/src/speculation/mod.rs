//! Optional fast paths. They change no result and no event, and no other module imports them.
//!
//! A *batch* executes the accesses of many iterations of a loop together. Each iteration is a *lane*, and each call
//! performs one access of the loop body for all lanes. That is equivalent to sequential execution if no lane accesses
//! bytes that another writes. A batch is a transaction: it commits only if that holds and no access has a hazard.
//! After a [`SpeculationFailure`], the caller aborts the batch and executes the iterations one at a time. The
//! loop-race detector treats a committed batch as one iteration.

mod access;
mod batch;
mod commit;
mod dependence;
mod elements;
mod gangs;
mod log;
mod read_only;
mod taints;
#[cfg(test)]
mod tests;
mod write_set;

pub use batch::{Batch, BatchAccess, LaneAddresses, LaneValues, MAX_LANES, SpeculationFailure};
