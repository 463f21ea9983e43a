//! Shadow memory, which records whether each byte is valid, stale or undefined.
//!
//! The copies of a variable follow a write-invalidate protocol, as CPU caches do: the first write to one copy
//! invalidates the others, and later writes need no update. An invalidated byte is compared with the latest value
//! only when it is read, or when the latest value is about to be lost.

mod checker;
mod propagation;
mod shadow;
mod state;
mod transfer;

pub(crate) use checker::{CoherenceChecker, CoherenceContext, CopyIndex, CopyList, OtherCopy};
pub(crate) use propagation::{InvalidRead, PropagatedRuns, ShadowPropagation};
pub(crate) use shadow::{HasShadow, Shadow};
pub(crate) use state::ShadowEntry;
pub use state::Taint;
