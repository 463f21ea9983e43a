//! Data race detection, between activity queues, the iterations of independent loops, and gangs.
//!
//! Each detector has one file that defines which operations are concurrent, and one that records the accesses:
//!
//! | Race between | Concurrency     | Access history |
//! |--------------|-----------------|----------------|
//! | queues       | `queues`        | `footprints`   |
//! | iterations   | `loop_nest`     | `timestamps`   |
//! | gangs        | `gang_schedule` | `gang_history` |

mod access_class;
mod async_race;
mod footprints;
mod gang_history;
mod gang_race;
mod gang_schedule;
mod gang_translation;
mod loop_nest;
mod loop_race;
mod private_array;
mod queues;
mod scalar_history;
mod state;
#[cfg(test)]
mod test_memory;
mod timestamp_map;
mod timestamps;

pub(crate) use async_race::AsyncRaceDetector;
pub(crate) use gang_race::{GangRaceDetector, TaskAccess};
pub use gang_schedule::{GangLoop, GangRegion};
pub(crate) use gang_translation::LaneElements;
pub use loop_nest::Parallelism;
pub(crate) use loop_nest::{AllocationScope, ConcurrentInterval, LoopNest};
pub(crate) use loop_race::LoopRaceDetector;
pub(crate) use queues::QueueId;
pub use queues::{Async, WaitArgument};
pub(crate) use state::{HasRaceState, RaceState};
pub(crate) use timestamps::{LoopAccess, LoopConflict};
