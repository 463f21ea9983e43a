//! Running the program's shell commands.

use std::cell::RefCell;
use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;

use super::StandardStreams;
use crate::runtime::{CancellationToken, ExecutionError, Result};
use crate::system::POLL_INTERVAL;
use crate::system::subprocess::ProcessGroup;

enum OutputChunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

pub struct Shell<'a> {
    /// Holds the processes of all commands.
    process_group: RefCell<Option<ProcessGroup>>,
    streams: StandardStreams<'a>,
    cancellation: CancellationToken,
}

impl<'a> Shell<'a> {
    pub fn new(streams: &StandardStreams<'a>, cancellation: &CancellationToken) -> Self {
        Self { process_group: RefCell::default(), streams: streams.clone(), cancellation: cancellation.clone() }
    }

    /// Forwards the output of `command` to the program's streams. Cancellation kills the command and its descendants.
    pub fn run_command(&self, command: &mut Command) -> Result<ExitStatus> {
        let mut process_group = self.process_group.borrow_mut();
        let group = match &mut *process_group {
            Some(group) => group,
            empty => empty.insert(ProcessGroup::new().map_err(create_spawn_error)?),
        };
        let mut child =
            group.spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped())).map_err(create_spawn_error)?;
        let (sender, chunks) = mpsc::sync_channel(1);
        forward_pipe(child.stdout.take().expect("the stream is piped"), OutputChunk::Stdout, sender.clone());
        forward_pipe(child.stderr.take().expect("the stream is piped"), OutputChunk::Stderr, sender);
        group.wait(child, || self.print_chunks(&chunks)).map_err(create_spawn_error)?
    }

    /// Lets background processes outlive the program, unless a signal or a timeout ended it.
    pub fn detach_processes(&self) {
        if let Some(group) = self.process_group.take()
            && self.cancellation.check().is_ok()
        {
            group.detach();
        }
    }

    /// Returns when the command has closed both of its pipes.
    fn print_chunks(&self, chunks: &Receiver<OutputChunk>) -> Result<()> {
        loop {
            self.cancellation.check()?;
            match chunks.recv_timeout(POLL_INTERVAL) {
                Ok(OutputChunk::Stdout(bytes)) => self.streams.write_stdout(&bytes)?,
                Ok(OutputChunk::Stderr(bytes)) => self.streams.write_stderr(&bytes)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }
}

fn create_spawn_error(error: io::Error) -> ExecutionError {
    ExecutionError::program_error(format!("the program cannot run a shell: {error}"))
}

fn forward_pipe(
    mut pipe: impl Read + Send + 'static,
    chunk: fn(Vec<u8>) -> OutputChunk,
    sender: SyncSender<OutputChunk>,
) {
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(len @ 1..) = pipe.read(&mut buffer)
            && sender.send(chunk(buffer[..len].to_vec())).is_ok()
        {}
    });
}
