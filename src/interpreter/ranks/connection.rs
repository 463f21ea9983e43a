//! A rank's end of its channels to the scheduler.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;

use accsim_sim::Event;

use super::shared_code::CodeRequest;
use crate::code::SiteTable;
use crate::diagnostics::Finding;
use crate::interpreter::RunObserver;
use crate::runtime::mpi::{Delivery, JobCondition, Packet, RankState, Transport};
use crate::runtime::{CancellationToken, Result};

/// After a rank has failed, the others have this long to end the round. One that makes no MPI call is then cancelled.
const ABORT_TIMEOUT: Duration = Duration::from_secs(10);

pub enum RankMessage {
    Output {
        is_stderr: bool,
        bytes: Vec<u8>,
    },
    Flush,
    Finding(Box<Finding>),
    Event(Box<Event>),
    Code(CodeRequest),
    /// The packets with their destinations. The rank sends nothing more until it receives a delivery.
    EndOfRound(Vec<(usize, Packet)>, RankState),
}

/// The scheduler stops receiving only if it panics, and the rank then ends at its next delivery.
pub fn send_message(sender: &SyncSender<RankMessage>, message: RankMessage) {
    let _ = sender.send(message);
}

pub struct RankStream {
    pub sender: SyncSender<RankMessage>,
    pub is_stderr: bool,
}

impl Write for RankStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        send_message(&self.sender, RankMessage::Output { is_stderr: self.is_stderr, bytes: bytes.into() });
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        send_message(&self.sender, RankMessage::Flush);
        Ok(())
    }
}

impl RunObserver for SyncSender<RankMessage> {
    fn on_finding(&mut self, finding: &Finding, _: &dyn SiteTable) {
        send_message(self, RankMessage::Finding(Box::new(finding.clone())));
    }

    fn on_event(&mut self, event: &Event, _: Option<usize>, _: &dyn SiteTable) {
        send_message(self, RankMessage::Event(Box::new(event.clone())));
    }
}

pub struct RankConnection {
    pub rank: usize,
    pub rank_count: usize,
    pub sender: SyncSender<RankMessage>,
    /// The scheduler drops the sender when the job ends.
    pub deliveries: Receiver<Delivery>,
    pub cancellation: CancellationToken,
}

impl Transport for RankConnection {
    fn get_rank(&self) -> usize {
        self.rank
    }

    fn get_rank_count(&self) -> usize {
        self.rank_count
    }

    fn end_round(&mut self, packets: Vec<(usize, Packet)>, state: RankState) -> Result<Delivery> {
        self.cancellation.check()?;
        send_message(&self.sender, RankMessage::EndOfRound(packets, state));
        Ok(self.deliveries.recv().unwrap_or(Err(JobCondition::Aborted)))
    }

    fn leave_job(&mut self, packets: Vec<(usize, Packet)>, state: RankState) {
        send_message(&self.sender, RankMessage::EndOfRound(packets, state));
        if state == RankState::Failed
            && matches!(self.deliveries.recv_timeout(ABORT_TIMEOUT), Err(RecvTimeoutError::Timeout))
        {
            self.cancellation.cancel(None);
        }
    }
}
