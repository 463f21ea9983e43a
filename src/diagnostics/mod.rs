//! What a run found and why it ended, as data. `report` turns them into text.

mod deadlock;
mod finding;
mod kind;
mod termination;

pub use deadlock::{AwaitedEvent, BlockedCall, Deadlock};
pub use finding::{Finding, FindingDetail, InvalidSubscript, NonportableReason, WholeUpdateEffect};
pub use kind::{FindingKind, Level};
pub use termination::{Limit, RankPrecedence, RunResult, TerminationReason};
