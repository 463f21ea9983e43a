//! The executable specification of the OpenACC data environment (2.6, 2.7 and 3.2).
//!
//! Read `clause`, `present_table`, `actions`, `directives`, `attachment` and `routines`, in that order. The rules act
//! on memory only through [`MemoryInterface`], and know nothing of queues, races or shadow states.

mod actions;
mod attachment;
mod attachment_table;
mod clause;
mod copy_index;
mod directives;
mod environment;
mod memory_interface;
mod present_table;
mod routines;

pub(crate) use actions::DataActions;
pub use clause::{Action, ClauseModifiers, DataClause, PointerStorage, Section, UpdateClause};
pub use directives::DataRegion;
pub(crate) use environment::DataEnvironment;
pub(crate) use memory_interface::{HasMappingState, MappingState, MemoryInterface};
pub use present_table::Presence;
