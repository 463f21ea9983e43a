//! Runs a job of several ranks in this process: each on its own thread, with its own machine.
//!
//! The ranks of one round execute in parallel. They affect nothing outside their machines but through messages to the
//! scheduler, which reads those of one rank after another. So output, findings, packets and even the order of lowering
//! are those of a sequential execution.

mod connection;
mod merge;
mod scheduler;
mod shared_code;

use std::io::{self, BufRead, LineWriter};
use std::sync::mpsc;
use std::{panic, thread};

use self::connection::{RankConnection, RankMessage, RankStream};
use self::scheduler::{RankChannels, Scheduler};
use self::shared_code::CodeServer;
use super::options::{Options, RunObserver};
use super::run::run_rank;
use crate::code::CodeProvider;
use crate::diagnostics::{RunResult, TerminationReason};
use crate::runtime::mpi::Delivery;
use crate::runtime::{CancellationToken, Environment};

/// A rank with this many unread messages waits for the scheduler, which bounds the memory of its output.
const MAX_UNREAD_MESSAGES: usize = 1024;

/// Runs `options.rank_count` ranks. Only rank 0 has standard input.
pub(super) fn run_job<'m>(
    program: Box<dyn CodeProvider<'m> + 'm>,
    options: &Options,
    environment: Environment<'_>,
    observer: &mut dyn RunObserver,
    cancellation: CancellationToken,
) -> RunResult<'m> {
    let Environment { arguments, directory, stdin, stdout, stderr } = environment;
    let mut server = CodeServer::new(program, options);
    let mut stdin = Some(stdin);
    thread::scope(|scope| {
        let mut channels = Vec::new();
        let mut threads = Vec::new();
        for rank in 0..options.rank_count {
            let (sender, messages) = mpsc::sync_channel::<RankMessage>(MAX_UNREAD_MESSAGES);
            let (deliveries, receiver) = mpsc::channel::<Delivery>();
            let code = server.connect_rank(sender.clone());
            let stdin = stdin.take();
            let arguments = arguments.clone();
            let directory = directory.clone();
            let cancellation = cancellation.clone_for_rank();
            let run = move || {
                // The first delivery starts the rank, once all threads exist.
                receiver.recv().ok()?.ok()?;
                let mut empty_input = io::empty();
                let environment = Environment {
                    arguments,
                    directory,
                    stdin: stdin.map_or(&mut empty_input as &mut (dyn BufRead + Send), |stdin| stdin),
                    stdout: &mut LineWriter::new(RankStream { sender: sender.clone(), is_stderr: false }),
                    stderr: &mut RankStream { sender: sender.clone(), is_stderr: true },
                };
                let connection = RankConnection {
                    rank,
                    rank_count: options.rank_count,
                    sender: sender.clone(),
                    deliveries: receiver,
                    cancellation: cancellation.clone(),
                };
                Some(run_rank(
                    Box::new(code),
                    options,
                    environment,
                    &mut sender.clone(),
                    Box::new(connection),
                    cancellation,
                ))
            };
            let Ok(thread) = thread::Builder::new().stack_size(options.stack_size()).spawn_scoped(scope, run) else {
                break;
            };
            threads.push(thread);
            channels.push(RankChannels { messages, deliveries });
        }
        let sites = server.share_sites();
        if threads.len() < options.rank_count {
            return RunResult::from_reason(TerminationReason::TooManyRanks(threads.len()), sites);
        }
        let scheduler = Scheduler::new(server, channels, observer, [stdout, stderr], &cancellation);
        let (findings, output_error) = scheduler.run_rounds();
        let results = threads
            .into_iter()
            .filter_map(|thread| thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        let mut result = merge::merge_results(results.collect(), findings, sites, options);
        if let Some(error) = output_error {
            result.termination_reason = TerminationReason::Output(error);
        }
        result
    })
}
