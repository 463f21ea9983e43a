//! Reads and writes that a limit or an interrupt can end. A signal alone does not: the system restarts the call.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, fstat};
use rustix::pipe::PIPE_BUF;

use super::POLL_INTERVAL;

/// Longer than [`POLL_INTERVAL`], so that a slow reader still receives the buffered output of a cancelled run.
const WRITE_TIMEOUT: Duration = Duration::from_millis(250);

/// A file whose reads and writes fail with [`io::ErrorKind::WouldBlock`] instead of waiting long.
pub struct Polled<F>(pub F);

impl<F: AsFd> Read for Polled<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let period = Timespec::try_from(POLL_INTERVAL).expect("the period is short");
        match poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Some(&period))? {
            0 => Err(io::ErrorKind::WouldBlock.into()),
            _ => Ok(rustix::io::read(&self.0, buffer)?),
        }
    }
}

impl<F: AsFd> Write for Polled<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if FileType::from_raw_mode(fstat(&self.0)?.st_mode) == FileType::RegularFile {
            return Ok(rustix::io::write(&self.0, bytes)?);
        }
        let timeout = Timespec::try_from(WRITE_TIMEOUT).expect("WRITE_TIMEOUT fits in a timespec");
        match poll(&mut [PollFd::new(&self.0, PollFlags::OUT)], Some(&timeout))? {
            0 => Err(io::ErrorKind::WouldBlock.into()),
            // A writable pipe accepts `PIPE_BUF` bytes without blocking. `O_NONBLOCK` would affect other processes too.
            _ => Ok(rustix::io::write(&self.0, &bytes[..bytes.len().min(PIPE_BUF)])?),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Retries each operation of `writer` that fails with [`io::ErrorKind::WouldBlock`], until `is_cancelled` is true.
pub struct CancellableWriter<W, F> {
    writer: W,
    is_cancelled: F,
}

impl<W: Write, F: Fn() -> bool> CancellableWriter<W, F> {
    pub fn new(writer: W, is_cancelled: F) -> Self {
        Self { writer, is_cancelled }
    }

    fn retry_operation<T>(&mut self, operation: impl Fn(&mut W) -> io::Result<T>) -> io::Result<T> {
        loop {
            match operation(&mut self.writer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock && !(self.is_cancelled)() => {}
                result => return result,
            }
        }
    }
}

impl<W: Write, F: Fn() -> bool> Write for CancellableWriter<W, F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry_operation(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.retry_operation(W::flush)
    }
}

impl Seek for Polled<File> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

/// Retries `read` while it fails with [`io::ErrorKind::WouldBlock`] and `check` succeeds.
pub fn retry_while_would_block<E: From<io::Error>>(
    mut read: impl FnMut() -> io::Result<usize>,
    check: impl Fn() -> Result<(), E>,
) -> Result<(), E> {
    loop {
        match read() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => check()?,
            result => return Ok(result.map(drop)?),
        }
    }
}
