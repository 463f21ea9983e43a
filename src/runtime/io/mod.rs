//! The standard streams and the shell, which all libraries share.

mod shell;

use std::cell::RefCell;
use std::io::{self, BufRead, Write};
use std::rc::Rc;

pub use self::shell::Shell;
use super::{CancellationToken, ExecutionError, Result};

/// A shared handle to standard input.
pub type InputStream<'a> = Rc<RefCell<&'a mut dyn BufRead>>;

/// A shared handle to standard output or error. A blocked write fails when the run is cancelled.
#[derive(Clone)]
pub struct OutputStream<'a> {
    writer: Rc<RefCell<&'a mut dyn Write>>,
    cancellation: CancellationToken,
}

impl<'a> OutputStream<'a> {
    fn new(writer: &'a mut dyn Write, cancellation: &CancellationToken) -> Self {
        Self { writer: Rc::new(RefCell::new(writer)), cancellation: cancellation.clone() }
    }

    pub fn write_all(&self, bytes: &[u8]) -> io::Result<()> {
        self.cancellation.wrap_writer(&mut *self.writer.borrow_mut()).write_all(bytes)
    }

    pub fn flush(&self) -> io::Result<()> {
        self.cancellation.wrap_writer(&mut *self.writer.borrow_mut()).flush()
    }

    /// If the run was cancelled, the cancellation is the reason to report instead of `error`.
    pub fn convert_error(&self, error: io::Error) -> ExecutionError {
        self.cancellation.check().err().unwrap_or_else(|| ExecutionError::output(error))
    }
}

#[derive(Clone)]
pub struct StandardStreams<'a> {
    pub stdout: OutputStream<'a>,
    pub stderr: OutputStream<'a>,
}

impl<'a> StandardStreams<'a> {
    pub fn new(stdout: &'a mut dyn Write, stderr: &'a mut dyn Write, cancellation: &CancellationToken) -> Self {
        Self { stdout: OutputStream::new(stdout, cancellation), stderr: OutputStream::new(stderr, cancellation) }
    }

    pub fn write_stdout(&self, bytes: &[u8]) -> Result<()> {
        self.stdout.write_all(bytes).map_err(|error| self.stdout.convert_error(error))
    }

    /// Flushes standard output first, to keep the two streams in order.
    pub fn write_stderr(&self, bytes: &[u8]) -> Result<()> {
        self.flush_stdout()?;
        self.stderr.write_all(bytes).map_err(|error| self.stderr.convert_error(error))
    }

    pub fn flush_stdout(&self) -> Result<()> {
        self.stdout.flush().map_err(|error| self.stdout.convert_error(error))
    }
}
