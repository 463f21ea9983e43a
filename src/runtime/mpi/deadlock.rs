//! Reports a stalled job.
//!
//! A standard send waits for its receive, because MPI need not buffer it. If buffering would let the job continue, the
//! deadlock is reported, and the send is then buffered.

use std::sync::Arc;

use super::arguments::MpiCall;
use super::error::MpiResult;
use super::progress::Awaited;
use super::request::{Operation, Request, RequestState, Status};
use super::transport::{Packet, PacketContent, RankState};
use crate::diagnostics::{AwaitedEvent, BlockedCall, Deadlock, FindingDetail};
use crate::runtime::{ExecutionError, ExecutionErrorKind};

fn describe_request(request: &Request) -> AwaitedEvent {
    match &request.operation {
        Operation::Transfer(transfer) => transfer.describe_wait(),
        Operation::Collective(_) => AwaitedEvent::Collective,
        Operation::Remote { target, .. } => AwaitedEvent::Reply { target: *target },
    }
}

impl MpiCall<'_, '_> {
    /// Every blocked rank calls this in the same round. One of them reports the finding for all.
    pub fn resolve_deadlock(&mut self, awaited: Awaited<'_>) -> MpiResult {
        let pending = awaited.get_handles().iter().filter(|&&handle| self.state.is_pending(handle));
        let (sends, others): (Vec<i64>, Vec<i64>) =
            pending.copied().partition(|handle| self.state.requests[handle].is_standard_send());
        let needs_buffering = !sends.is_empty() && (others.is_empty() || matches!(awaited, Awaited::Any(_)));
        let event = match awaited {
            Awaited::Message(envelope) => envelope.describe_receive(),
            _ => describe_request(&self.state.requests[if needs_buffering { &sends[0] } else { &others[0] }]),
        };
        let calls = self.exchange_blocked_calls(BlockedCall {
            rank: self.state.rank,
            routine: format!("MPI_{}", self.routine.name),
            event,
            needs_buffering,
            locations: self.call.host.list_call_locations(self.call.site),
        })?;
        let deadlock = Deadlock { calls, rank_count: self.state.rank_count };
        let is_reporter = deadlock.get_primary_call().rank == self.state.rank;
        if deadlock.is_fatal() {
            let kind = if is_reporter { ExecutionErrorKind::Deadlock(deadlock) } else { ExecutionErrorKind::Aborted };
            return Err(ExecutionError::from(kind).into());
        }
        if is_reporter {
            self.call.host.report_finding(FindingDetail::Deadlock(deadlock), self.call.site)?;
        }
        for handle in sends.into_iter().filter(|_| needs_buffering) {
            let request = self.get_request(handle)?;
            request.state = RequestState::Received(Status::EMPTY, Default::default());
            let site = request.site;
            self.state.buffered_sites.insert(site);
        }
        Ok(())
    }

    /// Returns the calls of all blocked ranks, in the order of the ranks.
    fn exchange_blocked_calls(&mut self, own_call: BlockedCall) -> MpiResult<Vec<BlockedCall>> {
        let own_call = Arc::new(own_call);
        for rank in 0..self.state.rank_count {
            self.state.send_packet(rank, PacketContent::Blocked(own_call.clone()));
        }
        self.end_round(RankState::Polling)?;
        let mut calls = Vec::new();
        for (_, Packet(content)) in self.state.inbox.drain(..) {
            if let PacketContent::Blocked(call) = content {
                calls.push(Arc::unwrap_or_clone(call));
            }
        }
        calls.sort_by_key(|call| call.rank);
        Ok(calls)
    }
}
