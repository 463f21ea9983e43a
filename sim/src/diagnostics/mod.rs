//! The events and errors that the machine produces, as data. Every layer above `memory` may produce them.

mod error;
mod event;
mod payload;

pub use error::{Error, ErrorKind, Result};
pub(crate) use event::EventLog;
pub use event::{Event, EventKind, Hazard};
pub use payload::{
    AccessKind, AttachSkipReason, GangAccess, GangConflict, Mapping, Queue, ReferenceCounters, TransferDirection,
};
