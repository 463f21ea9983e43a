//! The flag through which an interrupt or a limit ends a run.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::error::{ExecutionErrorKind, Result};
use crate::diagnostics::Limit;
use crate::system::POLL_INTERVAL;
use crate::system::polled::CancellableWriter;

#[derive(Clone, Default)]
pub struct CancellationToken {
    /// Set on cancellation: to the limit that was reached, or to `None` for an interrupt.
    stop_reason: Arc<OnceLock<Option<Limit>>>,
    /// The total duration of the sleeps of one rank.
    sleep_microseconds: Arc<AtomicU64>,
}

impl CancellationToken {
    /// A token that is cancelled together with this one, and has its own sleep time.
    pub fn clone_for_rank(&self) -> Self {
        Self { stop_reason: self.stop_reason.clone(), sleep_microseconds: Arc::default() }
    }

    pub fn get_sleep_time(&self) -> Duration {
        Duration::from_micros(self.sleep_microseconds.load(Ordering::Relaxed))
    }

    /// Cancels the run because it reached `limit`, or because of an interrupt if that is `None`.
    pub fn cancel(&self, limit: Option<Limit>) {
        self.stop_reason.get_or_init(|| limit);
    }

    pub fn is_cancelled(&self) -> bool {
        self.stop_reason.get().is_some()
    }

    /// Fails with the reason for the cancellation, if there is one.
    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        match self.stop_reason.get() {
            None => Ok(()),
            Some(limit) => Err(limit.map_or(ExecutionErrorKind::Interrupted, ExecutionErrorKind::Limit).into()),
        }
    }

    /// Makes `writer` retry a blocked write until the run is cancelled.
    pub fn wrap_writer(&self, writer: impl Write) -> impl Write {
        CancellableWriter::new(writer, || self.is_cancelled())
    }

    /// Sleeps for `duration`, or fails as soon as the run is cancelled.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        self.sleep_microseconds.fetch_add(duration.as_micros() as u64, Ordering::Relaxed);
        let start_time = Instant::now();
        while let Some(remaining) = duration.checked_sub(start_time.elapsed()) {
            self.check()?;
            thread::sleep(remaining.min(POLL_INTERVAL));
        }
        Ok(())
    }
}
