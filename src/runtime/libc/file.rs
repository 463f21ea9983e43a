//! The streams of `<stdio.h>`. A `FILE *` is a small number, so it belongs to no allocation.

use std::ffi::OsStr;
use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use accsim_sim::Address;
use rustix::io::Errno;

use crate::abi::c_library::STANDARD_STREAMS;
use crate::runtime::io::{InputStream, OutputStream, StandardStreams};
use crate::runtime::{CancellationToken, ExecutionError, Result};
use crate::system::polled::Polled;

/// The addresses of procedures start above those of this many files.
const MAX_OPEN_FILES: usize = 1024;
const WRITE_BUFFER_BYTES: usize = 64 << 10;

pub struct FileTable<'a> {
    directory: PathBuf,
    /// Starts with the standard streams. A closed file leaves `None`.
    files: Vec<Option<OpenFile<'a>>>,
    cancellation: CancellationToken,
}

pub struct OpenFile<'a> {
    backend: FileBackend<'a>,
    /// The bytes that were put back, last first.
    unread_bytes: Vec<u8>,
    pub is_at_end: bool,
    pub has_error: bool,
    cancellation: CancellationToken,
}

enum FileBackend<'a> {
    Input(InputStream<'a>),
    /// The second stream is flushed first, to keep the two in order.
    Output(OutputStream<'a>, Option<OutputStream<'a>>),
    Disk {
        reader: BufReader<Polled<File>>,
        unwritten_bytes: Vec<u8>,
        is_writable: bool,
    },
    /// Only the unread bytes.
    Memory,
}

pub fn convert_to_handle(descriptor: i64) -> Address {
    Address(STANDARD_STREAMS[0].wrapping_add_signed(descriptor))
}

pub fn convert_to_descriptor(handle: Address) -> i64 {
    (handle.0 - STANDARD_STREAMS[0]) as i64
}

/// `origin` is `SEEK_SET`, `SEEK_CUR` or `SEEK_END`.
pub fn decode_seek_position(offset: i64, origin: i64) -> io::Result<SeekFrom> {
    match origin {
        0 if offset >= 0 => Ok(SeekFrom::Start(offset as u64)),
        1 => Ok(SeekFrom::Current(offset)),
        2 => Ok(SeekFrom::End(offset)),
        _ => Err(Errno::INVAL.into()),
    }
}

impl<'a> FileTable<'a> {
    pub fn new(
        directory: PathBuf,
        stdin: InputStream<'a>,
        streams: &StandardStreams<'a>,
        cancellation: &CancellationToken,
    ) -> Self {
        let backends = [
            FileBackend::Input(stdin),
            FileBackend::Output(streams.stdout.clone(), None),
            FileBackend::Output(streams.stderr.clone(), Some(streams.stdout.clone())),
        ];
        let files = backends.map(|backend| Some(OpenFile::new(backend, cancellation))).into();
        Self { directory, files, cancellation: cancellation.clone() }
    }

    pub fn resolve_path(&self, path: &[u8]) -> PathBuf {
        self.directory.join(OsStr::from_bytes(path))
    }

    pub fn open_file(&mut self, path: &[u8], mode: &[u8]) -> io::Result<Address> {
        let mut options = OpenOptions::new();
        match mode.first() {
            Some(b'r') => options.read(true),
            Some(b'w') => options.write(true).create(true).truncate(true).create_new(mode.contains(&b'x')),
            Some(b'a') => options.append(true).create(true),
            _ => return Err(Errno::INVAL.into()),
        };
        if mode.contains(&b'+') {
            options.read(true).write(true);
        }
        let mut file = options.open(self.resolve_path(path))?;
        if mode[0] == b'a' && !mode.contains(&b'+') {
            // Only `ftell` depends on this position, and a pipe has none.
            let _ = file.seek(SeekFrom::End(0));
        }
        self.add_file(file, mode[0] != b'r' || mode.contains(&b'+'))
    }

    pub fn add_file(&mut self, file: File, is_writable: bool) -> io::Result<Address> {
        let free_index =
            (STANDARD_STREAMS.len()..MAX_OPEN_FILES).find(|&index| self.files.get(index).is_none_or(Option::is_none));
        let index = free_index.ok_or(Errno::MFILE)?;
        let backend =
            FileBackend::Disk { reader: BufReader::new(Polled(file)), unwritten_bytes: Vec::new(), is_writable };
        self.files.resize_with(self.files.len().max(index + 1), || None);
        self.files[index] = Some(OpenFile::new(backend, &self.cancellation));
        Ok(convert_to_handle(index as i64))
    }

    /// The entry of the open file `handle`.
    fn get_entry(&mut self, handle: Address) -> Result<&mut Option<OpenFile<'a>>> {
        let entry =
            self.files.get_mut(handle.0.wrapping_sub(STANDARD_STREAMS[0]) as usize).filter(|entry| entry.is_some());
        let state = if handle.is_null() { "null" } else { "not an open file" };
        entry.ok_or_else(|| ExecutionError::program_error(format!("the `FILE *` argument is {state}")))
    }

    pub fn get_file(&mut self, handle: Address) -> Result<&mut OpenFile<'a>> {
        Ok(self.get_entry(handle)?.as_mut().expect("the entry has a file"))
    }

    pub fn close_file(&mut self, handle: Address) -> Result<io::Result<()>> {
        Ok(self.get_entry(handle)?.take().map_or(Ok(()), |mut file| file.flush()))
    }

    /// Makes `handle` refer to the file that `replacement` did.
    pub fn replace_file(&mut self, handle: Address, replacement: Address) -> Result<io::Result<()>> {
        let new = self.get_entry(replacement)?.take();
        Ok(std::mem::replace(self.get_entry(handle)?, new).map_or(Ok(()), |mut old| old.flush()))
    }

    pub fn flush_all(&mut self) -> io::Result<()> {
        self.files.iter_mut().flatten().map(OpenFile::flush).fold(Ok(()), io::Result::and)
    }
}

impl<'a> OpenFile<'a> {
    fn new(backend: FileBackend<'a>, cancellation: &CancellationToken) -> Self {
        Self {
            backend,
            unread_bytes: Vec::new(),
            is_at_end: false,
            has_error: false,
            cancellation: cancellation.clone(),
        }
    }

    /// A stream that reads `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut file = Self::new(FileBackend::Memory, &CancellationToken::default());
        file.unread(bytes);
        file
    }

    /// The standard output or error that this file writes to. An error in writing to those ends the run.
    pub fn get_output_stream(&self) -> Option<&OutputStream<'a>> {
        if let FileBackend::Output(stream, _) = &self.backend { Some(stream) } else { None }
    }

    pub fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        let result = match &mut self.backend {
            FileBackend::Output(stream, earlier) => {
                earlier.as_ref().map_or(Ok(()), OutputStream::flush).and_then(|()| stream.write_all(bytes))
            }
            FileBackend::Disk { unwritten_bytes, is_writable: true, .. } => {
                unwritten_bytes.extend_from_slice(bytes);
                if unwritten_bytes.len() < WRITE_BUFFER_BYTES { Ok(()) } else { self.flush() }
            }
            _ => Err(Errno::BADF.into()),
        };
        self.has_error |= result.is_err();
        result
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.backend {
            FileBackend::Output(stream, _) => stream.flush(),
            FileBackend::Disk { reader, unwritten_bytes, .. } if !unwritten_bytes.is_empty() => {
                // A seek discards the bytes that were read ahead.
                if !reader.buffer().is_empty() {
                    let position = reader.stream_position()?;
                    reader.seek(SeekFrom::Start(position))?;
                }
                self.cancellation.wrap_writer(reader.get_mut()).write_all(&std::mem::take(unwritten_bytes))
            }
            _ => Ok(()),
        }
    }

    pub fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.flush()?;
        let FileBackend::Disk { reader, .. } = &mut self.backend else { return Err(Errno::SPIPE.into()) };
        let unread_count = std::mem::take(&mut self.unread_bytes).len() as i64;
        reader.seek(if let SeekFrom::Current(offset) = position {
            SeekFrom::Current(offset.wrapping_sub(unread_count))
        } else {
            position
        })
    }

    pub fn get_metadata(&self) -> io::Result<Metadata> {
        let FileBackend::Disk { reader, .. } = &self.backend else { return Err(Errno::BADF.into()) };
        reader.get_ref().0.metadata()
    }

    /// Puts `bytes` back, so that they are read next.
    pub fn unread(&mut self, bytes: &[u8]) {
        self.unread_bytes.extend(bytes.iter().rev());
        self.is_at_end &= bytes.is_empty();
    }

    /// Reads at most `max_len` bytes, and stops before the first for which `predicate` is false.
    ///
    /// An error, or the cancellation of the run, sets [`Self::has_error`].
    pub fn read_while(&mut self, max_len: usize, mut predicate: impl FnMut(u8) -> bool) -> Vec<u8> {
        let mut bytes = Vec::new();
        while let Some(&byte) = self.unread_bytes.last() {
            if bytes.len() == max_len || !predicate(byte) {
                return bytes;
            }
            bytes.extend(self.unread_bytes.pop());
        }
        let flush_result = self.flush();
        let cancellation = &self.cancellation;
        let mut read_from = |reader: &mut dyn BufRead| -> io::Result<bool> {
            while bytes.len() < max_len {
                let available = match reader.fill_buf() {
                    _ if cancellation.is_cancelled() => return Err(Errno::INTR.into()),
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue,
                    Ok([]) => return Ok(true),
                    result => result?,
                };
                let count = available.iter().take(max_len - bytes.len()).take_while(|&&byte| predicate(byte)).count();
                let is_complete = count < available.len();
                bytes.extend_from_slice(&available[..count]);
                reader.consume(count);
                if is_complete {
                    break;
                }
            }
            Ok(false)
        };
        let result = flush_result.and_then(|()| match &mut self.backend {
            FileBackend::Input(stream) => read_from(&mut **stream.borrow_mut()),
            FileBackend::Disk { reader, .. } => read_from(reader),
            FileBackend::Memory => read_from(&mut io::empty()),
            FileBackend::Output(..) => Err(Errno::BADF.into()),
        });
        self.has_error |= result.is_err();
        self.is_at_end |= result.unwrap_or(false);
        bytes
    }

    /// Reads at most `max_len` bytes, up to and including the first `delimiter`.
    pub fn read_until(&mut self, max_len: usize, delimiter: u8) -> Vec<u8> {
        let mut bytes = self.read_while(max_len, |byte| byte != delimiter);
        if bytes.len() < max_len {
            bytes.extend(self.read_while(1, |byte| byte == delimiter));
        }
        bytes
    }
}
