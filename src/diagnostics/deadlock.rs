//! The state of a job in which no rank can continue. All ranks are those of `MPI_COMM_WORLD`.

use serde::{Deserialize, Serialize};

use crate::code::LocationKey;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AwaitedEvent {
    /// `None` is a wildcard.
    Message { source: Option<usize>, tag: Option<i64> },
    /// The receive that matches a send.
    Receive { destination: usize, tag: i64 },
    /// The calls of the other ranks of a communicator.
    Collective,
    /// The reply to a one-sided operation, such as the grant of a lock.
    Reply { target: usize },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockedCall {
    pub rank: usize,
    pub routine: String,
    pub event: AwaitedEvent,
    /// Whether the call would return if MPI buffered its standard sends.
    pub needs_buffering: bool,
    /// The call and its callers, innermost first. Sites would have no meaning in the process of another rank.
    pub locations: Vec<LocationKey>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deadlock {
    /// Not empty, and in the order of the ranks. A rank with no call has exited.
    pub calls: Vec<BlockedCall>,
    pub rank_count: usize,
}

impl Deadlock {
    /// The call at which the finding is reported.
    pub fn get_primary_call(&self) -> &BlockedCall {
        self.calls.iter().find(|call| call.needs_buffering).unwrap_or(&self.calls[0])
    }

    /// Whether the job cannot continue even if standard sends are buffered.
    pub fn is_fatal(&self) -> bool {
        !self.get_primary_call().needs_buffering
    }
}
