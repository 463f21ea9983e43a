//! Waits for packets, and processes those that arrive.

use super::arguments::MpiCall;
use super::error::MpiResult;
use super::point_to_point::Envelope;
use super::request::{Operation, RequestState, Status};
use super::state::MpiState;
use super::transport::{JobCondition, Packet, PacketContent, RankState};
use crate::runtime::{ExecutionError, ExecutionErrorKind};

/// After this many failed tests a standard send is buffered, since a polling loop is not known to be a deadlock.
const MAX_FAILED_SEND_TESTS: u32 = 1000;

/// What a blocking call waits for, or a test checks.
#[derive(Clone, Copy)]
pub enum Awaited<'a> {
    All(&'a [i64]),
    Any(&'a [i64]),
    /// A message that matches the envelope, and that no receive has taken.
    Message(Envelope),
}

impl<'a> Awaited<'a> {
    fn is_satisfied(self, state: &MpiState) -> bool {
        match self {
            Self::All(handles) => !handles.iter().any(|&handle| state.is_pending(handle)),
            Self::Any(handles) => !handles.iter().all(|&handle| state.is_pending(handle)),
            Self::Message(envelope) => state.message_queues.find_message(envelope).is_some(),
        }
    }

    pub fn get_handles(self) -> &'a [i64] {
        match self {
            Self::All(handles) | Self::Any(handles) => handles,
            Self::Message(_) => &[],
        }
    }
}

impl MpiCall<'_, '_> {
    pub fn wait_until(&mut self, awaited: Awaited<'_>) -> MpiResult {
        self.process_packets()?;
        while !awaited.is_satisfied(&self.state) {
            if !self.end_round(RankState::Blocked)? {
                self.resolve_deadlock(awaited)?;
            }
            self.process_packets()?;
        }
        Ok(())
    }

    /// Tests `awaited` if the routine is a test, and otherwise waits. Returns the result, which is also `flag`.
    pub fn wait_or_test(&mut self, awaited: Awaited<'_>) -> MpiResult<bool> {
        if !self.has_parameter("flag") && self.routine.name != "Testsome" {
            return self.wait_until(awaited).map(|()| true);
        }
        self.process_packets()?;
        // The first test fails, so that a program which ignores the result has a race.
        let is_first_test = self.count_test(awaited) && self.state.rank_count > 1;
        if !is_first_test && !awaited.is_satisfied(&self.state) {
            self.poll_other_ranks()?;
        }
        let is_satisfied = !is_first_test && awaited.is_satisfied(&self.state);
        if self.has_parameter("flag") {
            self.write_flag("flag", is_satisfied)?;
        }
        Ok(is_satisfied)
    }

    /// Counts a test of the active requests that have a peer. Returns whether there are some, and none had a test.
    fn count_test(&mut self, awaited: Awaited<'_>) -> bool {
        let mut max_test_count = 0;
        for handle in awaited.get_handles() {
            let Some(request) = self.state.requests.get_mut(handle).filter(|request| request.has_peer()) else {
                continue;
            };
            request.test_count = request.test_count.saturating_add(1);
            max_test_count = request.test_count.max(max_test_count);
            if request.test_count > MAX_FAILED_SEND_TESTS && request.is_standard_send() {
                request.state = RequestState::Received(Status::EMPTY, Default::default());
            }
        }
        max_test_count == 1
    }

    /// Ends the round without blocking, so that a polling loop lets the other ranks progress.
    pub fn poll_other_ranks(&mut self) -> MpiResult {
        self.end_round(RankState::Polling)?;
        self.process_packets()
    }

    /// Sends the outbox and fills the inbox. Returns false if the job has stalled.
    pub fn end_round(&mut self, rank_state: RankState) -> MpiResult<bool> {
        let state = &mut *self.state;
        match state.transport.end_round(std::mem::take(&mut state.outbox), rank_state)? {
            Ok(packets) => state.inbox.extend(packets),
            Err(JobCondition::Stalled) => return Ok(false),
            Err(JobCondition::Aborted) => return Err(ExecutionError::from(ExecutionErrorKind::Aborted).into()),
        }
        Ok(true)
    }

    pub fn process_packets(&mut self) -> MpiResult {
        while let Some((source, Packet(content))) = self.state.inbox.pop_front() {
            match content {
                PacketContent::Message(message) => self.accept_message(source, message)?,
                PacketContent::Contribution(contribution) => self.state.leader.add_contribution(source, contribution),
                PacketContent::Collected { handle, parts } => {
                    self.mark_ready(handle, RequestState::Collected(parts))?
                }
                PacketContent::WindowAccess { context, request, access } => {
                    self.serve_window_access(source, context, request, access)?
                }
                PacketContent::MoveSharedPointer { context, request, increment } => {
                    self.serve_shared_pointer(source, context, request, increment)
                }
                PacketContent::Reply { handle, payload } => {
                    self.state.message_queues.release_attached_space(handle);
                    self.mark_ready(handle, RequestState::Received(Status::EMPTY, payload))?
                }
                PacketContent::Blocked(_) => unreachable!("`resolve_deadlock` takes these packets"),
            }
            if self.state.inbox.is_empty() {
                self.complete_led_collectives()?;
            }
        }
        Ok(())
    }

    /// Gives the request `handle` the ready `state`, unless it is a send that was buffered.
    pub fn mark_ready(&mut self, handle: i64, state: RequestState) -> MpiResult {
        let handle = self.state.message_queues.resolve_send_ticket(handle);
        if !self.state.is_pending(handle) {
            return Ok(());
        }
        let request = self.get_request(handle)?;
        request.state = state;
        if request.is_freed { self.complete_without_status(handle) } else { Ok(()) }
    }

    /// Sends the packet that `create_packet` makes from a request to the rank `target`, and returns the reply.
    pub fn call_remote_rank(
        &mut self,
        target: usize,
        create_packet: impl FnOnce(i64) -> PacketContent,
    ) -> MpiResult<Vec<i64>> {
        let handle =
            self.create_request(Operation::Remote { target, result: Default::default() }, RequestState::Pending);
        self.state.send_packet(target, create_packet(handle));
        self.wait_until(Awaited::All(&[handle]))?;
        match self.state.requests.remove(&handle).map(|request| request.state) {
            Some(RequestState::Received(_, payload)) => Ok(payload.to_integers()),
            _ => unreachable!("a reply completes the request"),
        }
    }
}
