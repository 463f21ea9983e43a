//! The cancellation and size limits that terminate an I/O statement and the run. IOSTAT= cannot catch them.

use std::sync::mpsc;
use std::thread;

use super::error;
use super::error::{IoError, Iostat};
use crate::diagnostics::Limit;
use crate::runtime::{CancellationToken, ExecutionError, ExecutionErrorKind};
use crate::system::POLL_INTERVAL;

pub struct IoLimits {
    pub cancellation: CancellationToken,
    /// Record buffers are outside the program's memory, so they have a separate limit.
    pub max_record_bytes: u64,
}

impl IoLimits {
    pub(super) fn check_cancellation(&self) -> error::Result<()> {
        self.cancellation.check().map_err(|_| create_limit_error())
    }

    /// Runs `operation`, which may block indefinitely, on another thread, and polls for cancellation.
    pub(super) fn run_cancellable<T: Send + 'static>(
        &self,
        operation: impl FnOnce() -> T + Send + 'static,
    ) -> error::Result<T> {
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(operation()))?;
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(result) => return Ok(result),
                Err(_) => self.check_cancellation()?,
            }
        }
    }

    pub(super) fn check_record_length(&self, length: usize) -> error::Result<()> {
        (length as u64 <= self.max_record_bytes).ok_or_else(create_limit_error)
    }

    /// The execution error that [`Iostat::Limit`] represents.
    pub(super) fn to_execution_error(&self) -> ExecutionError {
        self.cancellation
            .check()
            .err()
            .unwrap_or_else(|| ExecutionErrorKind::Limit(Limit::RecordLength(self.max_record_bytes)).into())
    }
}

fn create_limit_error() -> IoError {
    Iostat::Limit.with_message("a limit was reached")
}
