//! The interface through which packets move between ranks.
//!
//! A job runs in *rounds*. In each, all ranks execute until they need a packet that they do not have. Then the packets
//! that they sent are delivered, in the order of their senders. What a rank receives therefore never depends on timing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::leader::{Contribution, Part};
use super::payload::Payload;
use super::point_to_point::Message;
use super::remote_access::WindowAccess;
use crate::diagnostics::BlockedCall;
use crate::runtime::Result;

/// A handle in a packet belongs to the receiving rank, unless its name is `request` in a packet that needs a reply.
#[derive(Serialize, Deserialize)]
pub enum PacketContent {
    Message(Message),
    /// A collective call, for the leader of its communicator.
    Contribution(Contribution),
    /// The leader's reply to a contribution.
    Collected {
        handle: i64,
        parts: Vec<Part>,
    },
    /// An operation on the window that has `context`.
    WindowAccess {
        context: u64,
        request: i64,
        access: WindowAccess,
    },
    /// Adds `increment` to the shared pointer of the file that has `context`. The reply is its old value.
    MoveSharedPointer {
        context: u64,
        request: i64,
        increment: i64,
    },
    /// Completes a request: a send that was matched, or an operation whose result is `payload`.
    Reply {
        handle: i64,
        payload: Payload,
    },
    /// Where the sender waits, after the job has stalled.
    Blocked(Arc<BlockedCall>),
}

#[derive(Serialize, Deserialize)]
pub struct Packet(pub(super) PacketContent);

/// Why a rank ends its part of a round.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum RankState {
    /// It continues in the next round, even if it receives nothing.
    Polling,
    /// It continues only when it receives a packet.
    Blocked,
    Exited,
    /// It ended in a way that ends the whole job.
    Failed,
}

impl RankState {
    pub fn is_in_job(self) -> bool {
        matches!(self, Self::Polling | Self::Blocked)
    }
}

/// Why a round delivers nothing.
#[derive(Clone, Copy)]
pub enum JobCondition {
    /// All ranks are blocked or have exited, and no packet is in transit.
    Stalled,
    /// A rank has failed.
    Aborted,
}

/// The packets for one rank, each with the rank that sent it.
pub type Delivery = std::result::Result<Vec<(usize, Packet)>, JobCondition>;

/// The condition of the job after a round that ended in `states`, unless the job makes progress.
pub fn classify_round(states: &[RankState], has_packets: bool) -> Option<JobCondition> {
    if states.contains(&RankState::Failed) {
        Some(JobCondition::Aborted)
    } else if has_packets || states.contains(&RankState::Polling) {
        None
    } else {
        Some(JobCondition::Stalled)
    }
}

pub trait Transport {
    fn get_rank(&self) -> usize;

    fn get_rank_count(&self) -> usize;

    /// Whether all ranks are in this process. The results of MPI calls are then deterministic.
    fn is_in_process(&self) -> bool {
        true
    }

    /// Sends each of `packets` to its rank, and returns when this rank can continue. `state` is polling or blocked.
    fn end_round(&mut self, packets: Vec<(usize, Packet)>, state: RankState) -> Result<Delivery>;

    /// Sends the last `packets` of this rank. `state` is exited or failed.
    fn leave_job(&mut self, packets: Vec<(usize, Packet)>, state: RankState);
}

/// The transport of a job with one rank, whose packets to itself need none.
pub struct SingleRank;

impl Transport for SingleRank {
    fn get_rank(&self) -> usize {
        0
    }

    fn get_rank_count(&self) -> usize {
        1
    }

    fn end_round(&mut self, _: Vec<(usize, Packet)>, state: RankState) -> Result<Delivery> {
        Ok(classify_round(&[state], false).map_or(Ok(Vec::new()), Err))
    }

    fn leave_job(&mut self, _: Vec<(usize, Packet)>, _: RankState) {}
}
