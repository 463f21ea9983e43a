//! The process's standard streams and signals.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use anstream::AutoStream;
use anstream::stream::RawStream;
use signal_hook::consts::{SIGHUP, SIGINT, SIGPIPE, SIGTERM};
use signal_hook::flag;
use signal_hook::iterator::Signals;

use crate::report::formats::text;
use crate::report::{Diagnostic, SourceFiles, status};
use crate::system::polled::{CancellableWriter, Polled};

/// Signals within this interval count as one: `timeout` signals both its child and its process group.
const DUPLICATE_SIGNAL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Console {
    /// Set by a signal, once [`Self::catch_signals`] has been called, and by a closed pipe.
    pub interrupt: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
    /// After this time, a blocked write fails.
    deadline: OnceLock<Instant>,
    /// Set when a write to standard error is cancelled, so that later messages do not each wait for the timeout.
    is_stderr_blocked: AtomicBool,
}

impl Console {
    /// Makes a signal request a graceful shutdown. A second SIGINT terminates the process immediately.
    pub fn catch_signals(&self) {
        let signals = [SIGINT, SIGTERM, SIGHUP];
        let caught = "these signals can be caught";
        let is_force_quit_enabled = Arc::new(AtomicBool::new(false));
        flag::register_conditional_default(SIGINT, is_force_quit_enabled.clone()).expect(caught);
        for signal in signals {
            flag::register_usize(signal, self.signal.clone(), signal as usize).expect(caught);
            flag::register(signal, self.interrupt.clone()).expect(caught);
        }
        let mut received = Signals::new(signals).expect(caught);
        thread::spawn(move || {
            received.forever().next();
            thread::sleep(DUPLICATE_SIGNAL_INTERVAL);
            is_force_quit_enabled.store(true, Ordering::Relaxed);
        });
    }

    /// Makes blocked writes fail once `timeout` has elapsed.
    pub fn start_timeout(&self, timeout: Duration) {
        self.deadline.get_or_init(|| Instant::now() + timeout);
    }

    /// A writer to `file` that stops waiting for a full pipe after a signal or the timeout.
    pub fn create_writer(&self, file: impl AsFd) -> impl Write {
        let is_past_deadline = || self.deadline.get().is_some_and(|&deadline| Instant::now() > deadline);
        CancellableWriter::new(Polled(file), move || self.interrupt.load(Ordering::Relaxed) || is_past_deadline())
    }

    /// Strips the ANSI colours from `text` unless `stream` supports them, and writes the result in one call.
    fn write_styled(&self, stream: impl AsFd + RawStream, text: &str) -> io::Result<()> {
        let mut buffer = AutoStream::new(Vec::new(), AutoStream::choice(&stream));
        buffer.write_all(text.as_bytes())?;
        self.create_writer(stream).write_all(&buffer.into_inner())
    }

    /// The signal that interrupted the process.
    pub fn get_signal(&self) -> Option<i32> {
        Some(self.signal.load(Ordering::Relaxed) as i32).filter(|&signal| signal != 0)
    }

    /// Writes `text` and a newline to standard error, in colour if that is enabled.
    pub fn print_stderr(&self, text: &str) {
        if self.is_stderr_blocked.load(Ordering::Relaxed) {
            return;
        }
        match self.write_styled(io::stderr(), &format!("{text}\n")).map_err(|error| error.kind()) {
            Err(io::ErrorKind::BrokenPipe) => {
                self.signal.store(SIGPIPE as usize, Ordering::Relaxed);
                self.interrupt.store(true, Ordering::Relaxed);
            }
            Err(io::ErrorKind::WouldBlock) => self.is_stderr_blocked.store(true, Ordering::Relaxed),
            _ => {}
        }
    }

    pub fn print_diagnostic(&self, diagnostic: &Diagnostic, sources: &SourceFiles) {
        self.print_stderr(&(text::render_diagnostic(diagnostic, sources) + "\n"));
    }

    /// Prints an `error` that has no source position.
    pub fn print_error(&self, error: &Diagnostic) {
        self.print_stderr(&text::render_diagnostic(error, &SourceFiles::new(&[])));
    }

    /// Writes a command's own result to standard output.
    pub fn print_stdout(&self, text: &str) -> super::CommandResult {
        let result = self.write_styled(io::stdout(), text);
        match self.get_signal() {
            Some(signal) if result.is_err() => Ok(status::from_signal(signal)),
            _ => Self::get_write_status(result),
        }
    }

    /// The exit status of a command, given the `result` of writing its standard output.
    pub fn get_write_status(result: io::Result<()>) -> super::CommandResult {
        match result {
            Ok(()) => Ok(0),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(status::from_signal(SIGPIPE)),
            Err(error) => Err(Box::new(Diagnostic::error(format!("cannot write to standard output: {error}")))),
        }
    }
}
