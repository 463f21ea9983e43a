//! Reads the messages of the ranks in a fixed order, and delivers their packets between rounds.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, Sender};

use super::connection::RankMessage;
use super::merge::MergedFindings;
use super::shared_code::CodeServer;
use crate::interpreter::RunObserver;
use crate::runtime::CancellationToken;
use crate::runtime::mpi::{Delivery, Packet, RankState, classify_round};

pub struct RankChannels {
    pub messages: Receiver<RankMessage>,
    pub deliveries: Sender<Delivery>,
}

pub struct Scheduler<'a, 'm> {
    server: CodeServer<'m>,
    channels: Vec<RankChannels>,
    observer: &'a mut dyn RunObserver,
    /// Standard output and standard error.
    streams: [&'a mut (dyn Write + Send); 2],
    cancellation: &'a CancellationToken,
    findings: MergedFindings,
    is_output_broken: bool,
    output_error: Option<io::Error>,
}

impl<'a, 'm> Scheduler<'a, 'm> {
    pub fn new(
        server: CodeServer<'m>,
        channels: Vec<RankChannels>,
        observer: &'a mut dyn RunObserver,
        streams: [&'a mut (dyn Write + Send); 2],
        cancellation: &'a CancellationToken,
    ) -> Self {
        Self {
            server,
            channels,
            observer,
            streams,
            cancellation,
            findings: MergedFindings::default(),
            is_output_broken: false,
            output_error: None,
        }
    }

    /// Returns when every rank has left the job.
    pub fn run_rounds(mut self) -> (MergedFindings, Option<io::Error>) {
        let rank_count = self.channels.len();
        let mut states = vec![RankState::Polling; rank_count];
        let mut inboxes: Vec<Vec<_>> = (0..rank_count).map(|_| Vec::new()).collect();
        while states.iter().any(|state| state.is_in_job()) {
            let condition = classify_round(&states, inboxes.iter().any(|inbox| !inbox.is_empty()));
            let mut running_ranks = Vec::new();
            for (rank, inbox) in inboxes.iter_mut().map(std::mem::take).enumerate() {
                let has_delivery = condition.is_some() || !inbox.is_empty();
                if states[rank] == RankState::Polling || states[rank] == RankState::Blocked && has_delivery {
                    // The send fails only if the rank has panicked, which `serve_rank` then detects.
                    let _ = self.channels[rank].deliveries.send(condition.map_or(Ok(inbox), Err));
                    running_ranks.push(rank);
                }
            }
            for rank in running_ranks {
                let (packets, state) = self.serve_rank(rank);
                states[rank] = state;
                packets.into_iter().for_each(|(destination, packet)| inboxes[destination].push((rank, packet)));
            }
        }
        (self.findings, self.output_error)
    }

    /// Handles the messages of `rank` up to the end of its round.
    fn serve_rank(&mut self, rank: usize) -> (Vec<(usize, Packet)>, RankState) {
        while let Ok(message) = self.channels[rank].messages.recv() {
            match message {
                RankMessage::Output { is_stderr, bytes } => {
                    self.use_stream(is_stderr, |stream| stream.write_all(&bytes))
                }
                RankMessage::Flush => self.use_stream(false, |stream| stream.flush()),
                RankMessage::Finding(finding) => {
                    self.findings.add_finding(*finding, self.observer, self.server.sites())
                }
                RankMessage::Event(event) => self.observer.on_event(&event, Some(rank), self.server.sites()),
                RankMessage::Code(request) => self.server.serve_request(request),
                RankMessage::EndOfRound(packets, state) => return (packets, state),
            }
        }
        (Vec::new(), RankState::Failed)
    }

    /// Calls `action` on a standard stream. The first error cancels the run, unless it results from a cancellation.
    fn use_stream(&mut self, is_stderr: bool, action: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.is_output_broken {
            return;
        }
        if let Err(error) = action(&mut self.cancellation.wrap_writer(&mut self.streams[usize::from(is_stderr)])) {
            self.is_output_broken = true;
            self.output_error = (!self.cancellation.is_cancelled()).then_some(error);
            self.cancellation.cancel(None);
        }
    }
}
