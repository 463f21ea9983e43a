//! The storage behind a unit: a file, a standard stream, or a character variable.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Take, Write};

use super::error::{IoError, Iostat, Result};
use super::limits::IoLimits;
use crate::runtime::CancellationToken;
use crate::runtime::io::{InputStream, OutputStream};
use crate::system::polled::{Polled, retry_while_would_block};

const WRITE_BUFFER_BYTES: usize = 1 << 16;

enum StorageBackend<'a> {
    /// `write_buffer` holds the bytes just before the position. A write after a read first discards the read buffer.
    File {
        reader: BufReader<Polled<File>>,
        write_buffer: Vec<u8>,
        has_read: bool,
        cancellation: CancellationToken,
    },
    Input(InputStream<'a>),
    Output(OutputStream<'a>),
    /// The contents of an internal input file, or the output that has been written so far.
    Internal(Vec<u8>),
}

/// A sequence of bytes with a position.
pub struct UnitStorage<'a> {
    backend: StorageBackend<'a>,
    position: u64,
}

fn create_reposition_error() -> IoError {
    Iostat::CannotReposition.with_message(
        "Attempt to reposition a unit which is connected to a file that can only be processed sequentially",
    )
}

impl<'a> UnitStorage<'a> {
    pub fn from_file(file: File, cancellation: CancellationToken) -> Self {
        UnitStorage {
            backend: StorageBackend::File {
                reader: BufReader::new(Polled(file)),
                write_buffer: Vec::new(),
                has_read: false,
                cancellation,
            },
            position: 0,
        }
    }

    pub fn from_input(stream: InputStream<'a>) -> Self {
        UnitStorage { backend: StorageBackend::Input(stream), position: 0 }
    }

    pub fn from_output(stream: OutputStream<'a>) -> Self {
        UnitStorage { backend: StorageBackend::Output(stream), position: 0 }
    }

    pub fn from_contents(contents: Vec<u8>) -> Self {
        UnitStorage { backend: StorageBackend::Internal(contents), position: 0 }
    }

    pub fn into_contents(self) -> Vec<u8> {
        if let StorageBackend::Internal(contents) = self.backend { contents } else { Vec::new() }
    }

    pub fn is_standard_output(&self) -> bool {
        matches!(self.backend, StorageBackend::Output(_))
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// The size of a regular file, or `None` for any other storage.
    pub fn get_file_size(&mut self) -> Result<Option<u64>> {
        self.flush()?;
        let StorageBackend::File { reader, .. } = &self.backend else { return Ok(None) };
        let metadata = reader.get_ref().0.metadata()?;
        Ok(metadata.is_file().then_some(metadata.len()))
    }

    pub fn seek(&mut self, position: u64) -> Result<()> {
        if position != self.position {
            self.flush()?;
            let StorageBackend::File { reader, .. } = &mut self.backend else { return Err(create_reposition_error()) };
            reader.seek_relative(position as i64 - self.position as i64)?;
            self.position = position;
        }
        Ok(())
    }

    /// Calls `read_into` to append up to `max_bytes` bytes to `bytes`, and returns their count.
    fn read_with(
        &mut self,
        max_bytes: u64,
        bytes: &mut Vec<u8>,
        limits: &IoLimits,
        read_into: impl Fn(&mut Take<&mut dyn BufRead>, &mut Vec<u8>) -> std::io::Result<usize>,
    ) -> Result<usize> {
        self.flush()?;
        let reader: &mut dyn BufRead = match &mut self.backend {
            StorageBackend::File { reader, has_read, .. } => {
                *has_read = true;
                reader
            }
            StorageBackend::Input(stream) => &mut **stream.borrow_mut(),
            StorageBackend::Internal(contents) => &mut &contents[self.position as usize..],
            StorageBackend::Output(_) => return Ok(0),
        };
        let mut reader = Read::take(reader, max_bytes);
        let initial_len = bytes.len();
        retry_while_would_block(|| read_into(&mut reader, bytes), || limits.check_cancellation())?;
        self.position += (bytes.len() - initial_len) as u64;
        Ok(bytes.len() - initial_len)
    }

    /// Appends `count` bytes to `bytes`. Returns false if the input ends first.
    pub fn read_bytes(&mut self, count: usize, bytes: &mut Vec<u8>, limits: &IoLimits) -> Result<bool> {
        Ok(self.read_with(count as u64, bytes, limits, |reader, bytes| reader.read_to_end(bytes))? == count)
    }

    /// Appends a line and its terminator to `bytes`, but at most one byte more than `max_record_bytes`.
    pub fn read_line(&mut self, bytes: &mut Vec<u8>, limits: &IoLimits) -> Result<usize> {
        let max_bytes = limits.max_record_bytes.saturating_add(1);
        self.read_with(max_bytes, bytes, limits, |reader, bytes| reader.read_until(b'\n', bytes))
    }

    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.backend {
            StorageBackend::File { reader, write_buffer, has_read, .. } => {
                if std::mem::take(has_read) {
                    reader.seek(SeekFrom::Start(self.position))?;
                }
                write_buffer.extend(bytes);
                if write_buffer.len() >= WRITE_BUFFER_BYTES {
                    self.flush()?;
                }
            }
            StorageBackend::Output(stream) => stream.write_all(bytes)?,
            StorageBackend::Internal(contents) => contents.extend(bytes),
            StorageBackend::Input(_) => {}
        }
        self.position += bytes.len() as u64;
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        match &mut self.backend {
            StorageBackend::File { reader, write_buffer, cancellation, .. } if !write_buffer.is_empty() => {
                let written = cancellation.wrap_writer(reader.get_mut()).write_all(write_buffer);
                write_buffer.clear();
                written?;
            }
            StorageBackend::Output(stream) => stream.flush()?,
            _ => {}
        }
        Ok(())
    }

    /// Truncates a regular file at the current position.
    pub fn truncate_at_position(&mut self) -> Result<()> {
        if self.get_file_size()?.is_some_and(|size| size > self.position)
            && let StorageBackend::File { reader, .. } = &mut self.backend
        {
            reader.get_ref().0.set_len(self.position)?;
            reader.seek(SeekFrom::Start(self.position))?;
        }
        Ok(())
    }
}
