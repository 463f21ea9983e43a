//! A connected unit: the records of its file, and the position among and within them (Fortran 2023, 12.3).

use std::path::PathBuf;
use std::rc::Rc;

use super::error::{IoError, Iostat, Result};
use super::limits::IoLimits;
use super::modes::ConnectionModes;
use super::storage::UnitStorage;

/// The line length of flang's list-directed output on a unit with no RECL=.
const LIST_LINE_LENGTH: usize = 79;
/// The size of the length marker before and after a sequential unformatted record.
const MARKER_BYTES: usize = 4;
/// The value of RECL= for a file that was opened without it.
pub const DEFAULT_RECORD_LENGTH: usize = i32::MAX as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileAccess {
    Sequential,
    Direct,
    Stream,
    /// An internal file, with its record count.
    Internal(u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RecordState {
    BetweenRecords,
    Reading,
    Writing,
    AfterEndfile,
}

/// The properties that OPEN sets for a unit.
pub struct UnitConnection {
    /// The value of FILE=, and its canonical path.
    pub file: Option<(String, PathBuf)>,
    pub access: FileAccess,
    /// `None` until the first transfer, unless OPEN determines it.
    pub formatted: Option<bool>,
    pub record_length: Option<usize>,
    pub is_readable: bool,
    pub is_writable: bool,
    pub is_big_endian: bool,
    pub is_utf8: bool,
    pub is_asynchronous: bool,
    pub position: &'static str,
    pub modes: ConnectionModes,
}

impl UnitConnection {
    pub fn new(is_readable: bool, is_writable: bool) -> UnitConnection {
        UnitConnection {
            file: None,
            access: FileAccess::Sequential,
            formatted: None,
            record_length: None,
            is_readable,
            is_writable,
            is_big_endian: false,
            is_utf8: false,
            is_asynchronous: false,
            position: "ASIS",
            modes: ConnectionModes::default(),
        }
    }

    pub fn is_formatted(&self) -> bool {
        self.formatted.unwrap_or(self.access == FileAccess::Sequential)
    }
}

pub struct IoUnit<'a> {
    pub connection: UnitConnection,
    pub storage: UnitStorage<'a>,
    pub limits: Rc<IoLimits>,
    state: RecordState,
    record: Vec<u8>,
    /// The position in `record`, which may be past its end.
    pub column: usize,
    pub left_tab_limit: usize,
    /// The number of bytes of `record` that earlier non-advancing statements have written to `storage`.
    flushed_len: usize,
    record_start: u64,
    pub record_number: u64,
    /// Whether the last transfer was a write, which makes its record the file's last.
    needs_truncation: bool,
}

impl<'a> IoUnit<'a> {
    pub fn new(connection: UnitConnection, storage: UnitStorage<'a>, limits: Rc<IoLimits>) -> Self {
        IoUnit {
            connection,
            storage,
            limits,
            state: RecordState::BetweenRecords,
            record: Vec::new(),
            column: 0,
            left_tab_limit: 0,
            flushed_len: 0,
            record_start: 0,
            record_number: 1,
            needs_truncation: false,
        }
    }

    fn has_records(&self) -> bool {
        self.connection.access != FileAccess::Stream || self.connection.is_formatted()
    }

    fn leave_record(&mut self) {
        self.state = RecordState::BetweenRecords;
        self.record.clear();
        self.column = 0;
        self.left_tab_limit = 0;
        self.flushed_len = 0;
    }

    /// The offset in the file of the next byte to transfer.
    pub fn get_file_offset(&self) -> u64 {
        match self.state {
            RecordState::Reading | RecordState::Writing if self.has_records() => self.record_start + self.column as u64,
            _ => self.storage.position(),
        }
    }

    pub fn record(&self) -> &[u8] {
        &self.record
    }

    /// The unread part of the input record.
    pub fn get_remaining_input(&self) -> &[u8] {
        self.record.get(self.column..).unwrap_or_default()
    }

    /// Inserts `text` into the record as the next input.
    pub fn unread_bytes(&mut self, text: Vec<u8>) {
        self.record.splice(self.column..self.column, text);
    }

    /// The number of characters that list-directed output may still write on this line.
    pub fn get_remaining_line_width(&self) -> usize {
        self.connection.record_length.unwrap_or(LIST_LINE_LENGTH).saturating_sub(self.column)
    }

    /// Reads the next record, unless an input record is already current.
    pub fn start_reading(&mut self) -> Result<()> {
        match self.state {
            RecordState::Reading => return Ok(()),
            RecordState::AfterEndfile => return Err(IoError::end_of_file()),
            _ if self.connection.access == FileAccess::Sequential => self.finish_output()?,
            _ => self.abandon_record()?,
        }
        self.record_start = self.storage.position();
        let found = match (self.connection.access, self.connection.record_length) {
            (FileAccess::Internal(records), _) if self.record_number > records => false,
            (FileAccess::Direct | FileAccess::Internal(_), Some(length)) => self.read_record(length)?,
            _ if self.connection.is_formatted() => {
                let found = self.storage.read_line(&mut self.record, &self.limits)? > 0;
                self.limits.check_record_length(self.record.len())?;
                if self.record.pop_if(|byte| *byte == b'\n').is_some() {
                    self.record.pop_if(|byte| *byte == b'\r');
                }
                found
            }
            (FileAccess::Stream, _) => true,
            _ => self.read_marked_record()?,
        };
        if !found {
            self.leave_record();
            if self.connection.access == FileAccess::Sequential {
                self.state = RecordState::AfterEndfile;
            }
            return Err(IoError::end_of_file());
        }
        self.state = RecordState::Reading;
        Ok(())
    }

    /// Returns whether the file had `length` bytes. The limit applies to the bytes read, not to a corrupt `length`.
    fn read_record(&mut self, length: usize) -> Result<bool> {
        let max_bytes = self.limits.max_record_bytes.saturating_add(1).min(length as u64);
        let found = self.storage.read_bytes(max_bytes as usize, &mut self.record, &self.limits)?;
        self.limits.check_record_length(self.record.len()).map(|()| found)
    }

    fn read_marker(&mut self) -> Result<Option<usize>> {
        let mut bytes = Vec::new();
        self.storage.read_bytes(MARKER_BYTES, &mut bytes, &self.limits)?;
        let decode = if self.connection.is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        match bytes.as_slice().try_into() {
            Ok(marker) => Ok(Some(decode(marker) as usize)),
            Err(_) if bytes.is_empty() => Ok(None),
            Err(_) => Err(create_bad_record_error()),
        }
    }

    fn read_marked_record(&mut self) -> Result<bool> {
        let Some(length) = self.read_marker()? else { return Ok(false) };
        if self.read_record(length)? && self.read_marker()? == Some(length) {
            return Ok(true);
        }
        self.record.clear();
        Err(create_bad_record_error())
    }

    pub fn finish_reading(&mut self) {
        if self.state == RecordState::Reading {
            self.leave_record();
            self.record_number += 1;
        }
    }

    /// Fills `bytes` from an unformatted file.
    pub fn read_unformatted(&mut self, bytes: &mut [u8]) -> Result<()> {
        if !self.has_records() {
            self.record.clear();
            self.column = 0;
            if !self.storage.read_bytes(bytes.len(), &mut self.record, &self.limits)? {
                return Err(IoError::end_of_file());
            }
        }
        let Some(source) = self.get_remaining_input().get(..bytes.len()) else {
            let marker = if self.connection.access == FileAccess::Sequential { MARKER_BYTES } else { 0 };
            let count = bytes.len();
            let position = self.column + marker;
            let length = self.record.len() + marker;
            let message = format!("Attempt to read {count} bytes at position {position} in a record of {length} bytes");
            return Err(Iostat::RecordReadOverrun.with_message(message));
        };
        bytes.copy_from_slice(source);
        self.column += bytes.len();
        Ok(())
    }

    pub fn start_writing(&mut self) -> Result<()> {
        match self.state {
            RecordState::Writing => {}
            RecordState::AfterEndfile => return Err(Iostat::WriteAfterEndfile.with_message("WRITE after ENDFILE")),
            RecordState::BetweenRecords => self.record_start = self.storage.position(),
            RecordState::Reading => {
                self.record.truncate(self.column);
                self.flushed_len = self.record.len();
                self.storage.seek(self.record_start + self.flushed_len as u64)?;
            }
        }
        self.state = RecordState::Writing;
        self.needs_truncation = self.connection.access != FileAccess::Direct && self.has_records();
        Ok(())
    }

    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        if !self.has_records() {
            return self.storage.write_bytes(bytes);
        }
        let end = self.column.saturating_add(bytes.len());
        match (self.connection.access, self.connection.record_length.unwrap_or(DEFAULT_RECORD_LENGTH)) {
            (FileAccess::Internal(records), _) if self.record_number > records => {
                return Err(create_internal_overrun_error());
            }
            (FileAccess::Internal(_), length) if end > length => {
                if self.column < length {
                    self.write_bytes(&bytes[..length - self.column])?;
                }
                return Err(Iostat::RecordWriteOverrun.with_message("Excessive output to fixed-size record"));
            }
            (_, length) if end > length => {
                let count = bytes.len();
                let position = self.column;
                return Err(Iostat::RecordWriteOverrun.with_message(format!(
                    "Attempt to write {count} bytes to position {position} in a fixed-size record of {length} bytes"
                )));
            }
            _ => {}
        }
        if self.record.len() < end {
            self.limits.check_record_length(end)?;
            self.record.resize(end, b' ');
        }
        self.record[self.column..end].copy_from_slice(bytes);
        self.column = end;
        Ok(())
    }

    /// Ends the current output record.
    pub fn finish_writing(&mut self) -> Result<()> {
        let formatted = self.connection.is_formatted();
        match (self.connection.access, self.connection.record_length) {
            (FileAccess::Internal(records), _) if self.record_number > records => {
                return Err(create_internal_overrun_error());
            }
            (FileAccess::Direct | FileAccess::Internal(_), Some(length)) => {
                self.limits.check_record_length(length)?;
                self.record.resize(length, if formatted { b' ' } else { 0 });
            }
            _ if formatted => self.record.push(b'\n'),
            (FileAccess::Stream, _) => {}
            _ => {
                let length = u32::try_from(self.record.len()).map_err(|_| create_bad_record_error())?;
                let marker = if self.connection.is_big_endian { length.to_be_bytes() } else { length.to_le_bytes() };
                self.storage.write_bytes(&marker)?;
                self.record.extend(marker);
            }
        }
        let written = self.storage.write_bytes(&self.record[self.flushed_len..]);
        self.leave_record();
        self.record_number += 1;
        written
    }

    /// Ends a non-advancing statement. The left tab limit moves to `column`, so the output before it is final.
    pub fn finish_nonadvancing(&mut self) -> Result<()> {
        self.left_tab_limit = self.column;
        if self.state == RecordState::Writing {
            self.write_bytes(b"")?;
            self.storage.write_bytes(&self.record[self.flushed_len.min(self.column)..self.column])?;
            self.flushed_len = self.column;
        }
        Ok(())
    }

    /// Ends the current record with no line terminator.
    fn abandon_record(&mut self) -> Result<()> {
        if self.state == RecordState::Writing {
            self.storage.write_bytes(&self.record[self.flushed_len..])?;
        }
        self.leave_record();
        Ok(())
    }

    /// Completes pending output: terminates the record of a sequential file, and truncates the file after it.
    pub fn finish_output(&mut self) -> Result<()> {
        if self.state == RecordState::Writing {
            if self.connection.access == FileAccess::Sequential && self.storage.get_file_size()?.is_some() {
                self.finish_writing()?;
            }
            self.abandon_record()?;
        }
        if std::mem::take(&mut self.needs_truncation) {
            self.storage.truncate_at_position()?;
        }
        Ok(())
    }

    /// Seeks to the byte `offset`, which is the start of the record `record_number`.
    pub fn seek(&mut self, offset: u64, record_number: u64) -> Result<()> {
        self.finish_output()?;
        self.leave_record();
        self.record_number = record_number;
        self.storage.seek(offset)
    }

    pub fn backspace_record(&mut self, number: i32) -> Result<()> {
        if self.connection.access == FileAccess::Direct || !self.has_records() {
            let message = format!("BACKSPACE(UNIT={number}) on direct-access file or unformatted stream");
            return Err(Iostat::BackspaceNonSequential.with_message(message));
        }
        match self.state {
            RecordState::AfterEndfile => return self.seek(self.storage.position(), self.record_number),
            RecordState::Reading => return self.seek(self.record_start, self.record_number),
            _ => self.finish_output()?,
        }
        let end = self.storage.position();
        if end == 0 {
            return Ok(());
        }
        let start = if self.connection.is_formatted() {
            self.find_line_start(end - 1)?
        } else {
            self.storage.seek(end.checked_sub(MARKER_BYTES as u64).ok_or_else(create_bad_record_error)?)?;
            let length = self.read_marker()?.ok_or_else(create_bad_record_error)? + 2 * MARKER_BYTES;
            end.checked_sub(length as u64).ok_or_else(create_bad_record_error)?
        };
        self.seek(start, self.record_number.saturating_sub(1))
    }

    /// The offset just after the last line ending before `end`.
    fn find_line_start(&mut self, mut end: u64) -> Result<u64> {
        while end > 0 {
            let start = end.saturating_sub(1024);
            let mut bytes = Vec::new();
            self.storage.seek(start)?;
            self.storage.read_bytes((end - start) as usize, &mut bytes, &self.limits)?;
            if let Some(newline) = memchr::memrchr(b'\n', &bytes) {
                return Ok(start + newline as u64 + 1);
            }
            end = start;
        }
        Ok(0)
    }

    pub fn rewind_file(&mut self, number: i32) -> Result<()> {
        if self.connection.access == FileAccess::Direct {
            return Err(
                Iostat::RewindNonSequential.with_message(format!("REWIND(UNIT={number}) on non-sequential file"))
            );
        }
        self.seek(0, 1)
    }

    pub fn write_endfile(&mut self, number: i32) -> Result<()> {
        if self.connection.access == FileAccess::Direct {
            return Err(Iostat::EndfileDirect.with_message(format!("ENDFILE(UNIT={number}) on direct-access file")));
        }
        if !self.connection.is_writable {
            return Err(Iostat::EndfileUnwritable.with_message(format!("ENDFILE(UNIT={number}) on read-only file")));
        }
        self.needs_truncation = true;
        self.finish_output()?;
        self.leave_record();
        if self.connection.access == FileAccess::Sequential {
            self.state = RecordState::AfterEndfile;
        }
        Ok(())
    }
}

fn create_bad_record_error() -> IoError {
    Iostat::BadUnformattedRecord.with_message("Erroneous unformatted sequential file record structure")
}

fn create_internal_overrun_error() -> IoError {
    Iostat::InternalWriteOverrun.with_message("Internal write overran available records")
}
