//! An executable specification of the OpenACC data environment.
//!
//! A [`Machine`] has a host and some devices, each with its own memory. It is independent of MLIR and Fortran: a
//! directive is one call with all its clauses, and the output is one stream of [`Event`]s. Identifiers such as REF-3
//! refer to accsim's manual of rules.
//!
//! ```
//! use std::assert_matches;
//!
//! use accsim_sim::{Action, Async, DataClause, Hazard, Layout, Machine, Section, Site, Storage};
//!
//! let mut machine = Machine::default();
//! let site = Site(0);
//! let x = machine.allocate(Layout::scalar(4), Storage::Static, site)?;
//! machine.store::<4>(x, 1, site)?;
//!
//! let copyin = DataClause::new(Action::Copyin, Section::new(x, 4), site);
//! machine.enter_data(&[copyin], Async::Sync)?;
//! let device_x = machine.deviceptr(x).unwrap();
//! machine.begin_kernel(Async::Sync, site);
//! machine.store::<4>(device_x, 2, site)?;
//! machine.end_kernel();
//!
//! // With no `update self`, the host reads a stale value.
//! assert_eq!(machine.load::<4>(x, site)?, 1);
//! assert_matches!(machine.take_events()[0].hazard(), Some(Hazard::Stale { .. }));
//! # Ok::<(), accsim_sim::Error>(())
//! ```

// Each module imports only from those before it.
mod collections;

mod memory;

mod diagnostics;

mod coherence;

mod race;

mod mapping;

mod machine;

mod speculation;

#[cfg(test)]
mod test_support;

pub use coherence::Taint;
pub use diagnostics::{
    AccessKind, AttachSkipReason, Error, ErrorKind, Event, EventKind, GangAccess, GangConflict, Hazard, Mapping, Queue,
    ReferenceCounters, Result, TransferDirection,
};
pub use machine::{AccessSite, BufferOwner, Machine, MachineConfig};
pub use mapping::{Action, ClauseModifiers, DataClause, DataRegion, PointerStorage, Presence, Section, UpdateClause};
pub use memory::{Address, AllocationInfo, Layout, MemorySpace, POISON_BYTE, Site, Span, Storage};
pub use race::{Async, GangLoop, GangRegion, Parallelism, WaitArgument};
pub use speculation::{Batch, BatchAccess, LaneAddresses, LaneValues, MAX_LANES, SpeculationFailure};
