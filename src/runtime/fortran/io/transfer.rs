//! Data transfer statements (Fortran 2023, 12.6): the state that persists between list items.

use std::borrow::Cow;
use std::rc::Rc;

use super::edit_input::InputField;
use super::edit_output;
use super::error::{Iostat, Result};
use super::format::{ControlEdit, DataEditDescriptor, DefinedIoEdit, FormatCursor, FormatSpecification, FormatStep};
use super::item::ItemType;
use super::list_input::ListReader;
use super::list_output::ListWriter;
use super::modes::ConnectionModes;
use super::unit::{FileAccess, IoUnit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IoDirection {
    Input,
    Output,
}

pub enum TransferFormat {
    Unformatted,
    Formatted(Rc<FormatSpecification>, FormatCursor),
    ListInput(ListReader),
    ListOutput(ListWriter),
}

impl TransferFormat {
    pub fn new_list_directed(direction: IoDirection) -> TransferFormat {
        match direction {
            IoDirection::Input => TransferFormat::ListInput(ListReader::default()),
            IoDirection::Output => TransferFormat::ListOutput(ListWriter::default()),
        }
    }
}

pub struct DataTransfer {
    pub direction: IoDirection,
    pub format: TransferFormat,
    pub modes: ConnectionModes,
    pub is_advancing: bool,
    /// The parent's left tab limit, if this is a child statement (12.6.4.8), which does not advance the record.
    parent_tab_limit: Option<usize>,
    /// The count for SIZE=.
    pub size: usize,
    is_started: bool,
    has_record_number: bool,
    field: Vec<u8>,
}

impl DataTransfer {
    pub fn new(direction: IoDirection, layout: TransferFormat, modes: ConnectionModes) -> DataTransfer {
        let parent_tab_limit = None;
        let field = Vec::new();
        DataTransfer {
            direction,
            format: layout,
            modes,
            is_advancing: true,
            parent_tab_limit,
            size: 0,
            is_started: false,
            has_record_number: false,
            field,
        }
    }

    pub fn make_child(&mut self, unit: &mut IoUnit) {
        self.parent_tab_limit = Some(std::mem::replace(&mut unit.left_tab_limit, unit.column));
        self.has_record_number = true;
    }

    pub fn is_formatted(&self) -> bool {
        !matches!(self.format, TransferFormat::Unformatted)
    }

    pub fn set_record(&mut self, unit: &mut IoUnit, record: i64) -> Result<()> {
        let (FileAccess::Direct, Some(length)) = (unit.connection.access, unit.connection.record_length) else {
            return Err(Iostat::Generic.with_message("REC= may not appear unless ACCESS='DIRECT'"));
        };
        let offset = record.saturating_sub(1).checked_mul(length as i64).filter(|&offset| offset >= 0);
        self.has_record_number = true;
        unit.seek(
            offset.ok_or_else(|| Iostat::Generic.with_message(format!("REC={record} is invalid")))? as u64,
            record as u64,
        )
    }

    pub fn set_position(&mut self, unit: &mut IoUnit, position: i64) -> Result<()> {
        match unit.connection.access {
            FileAccess::Stream if position > 0 => unit.seek(position as u64 - 1, 1),
            FileAccess::Stream => Err(Iostat::Generic.with_message(format!("POS={position} is invalid"))),
            _ => Err(Iostat::Generic.with_message("POS= may not appear unless ACCESS='STREAM'")),
        }
    }

    /// Checks that the connection allows the statement, and enters the first record. Later calls do nothing.
    pub fn start_transfer(&mut self, unit: &mut IoUnit) -> Result<()> {
        if self.is_started {
            return Ok(());
        }
        let connection = &mut unit.connection;
        let is_direct = connection.access == FileAccess::Direct;
        let (iostat, message) = match (self.direction, *connection.formatted.get_or_insert(self.is_formatted())) {
            (_, false) if self.is_formatted() => (Iostat::FormattedOnUnformatted, "Formatted I/O on unformatted file"),
            (_, true) if !self.is_formatted() => (Iostat::UnformattedOnFormatted, "Unformatted I/O on formatted file"),
            (IoDirection::Input, _) if !connection.is_readable => {
                (Iostat::ReadFromWriteOnly, "Attempted input from write-only file")
            }
            (IoDirection::Output, _) if !connection.is_writable => {
                (Iostat::WriteToReadOnly, "Attempted output to read-only file")
            }
            _ if is_direct && matches!(self.format, TransferFormat::ListInput(_) | TransferFormat::ListOutput(_)) => {
                (Iostat::ListOnDirect, "List-directed or NAMELIST I/O on direct-access file")
            }
            _ if is_direct && !self.is_advancing => {
                (Iostat::Generic, "Non-advancing I/O attempted on direct access file")
            }
            _ if is_direct && !self.has_record_number => {
                (Iostat::Generic, "No REC= was specified for a data transfer with ACCESS='DIRECT'")
            }
            _ => {
                self.enter_record(unit)?;
                self.is_started = true;
                return Ok(());
            }
        };
        Err(iostat.with_message(message))
    }

    fn enter_record(&self, unit: &mut IoUnit) -> Result<()> {
        match self.direction {
            IoDirection::Input => unit.start_reading(),
            IoDirection::Output => unit.start_writing(),
        }
    }

    fn leave_record(&self, unit: &mut IoUnit) -> Result<()> {
        match self.direction {
            IoDirection::Input => {
                unit.finish_reading();
                Ok(())
            }
            IoDirection::Output => unit.finish_writing(),
        }
    }

    /// Applies the format up to its next data edit descriptor, and returns that without consuming it.
    fn run_format(
        &mut self,
        unit: &mut IoUnit,
        has_item: bool,
    ) -> Result<Option<(DataEditDescriptor, Option<DefinedIoEdit>)>> {
        let TransferFormat::Formatted(format, _) = &self.format else { return Ok(None) };
        let format = Rc::clone(format);
        while let TransferFormat::Formatted(_, cursor) = &mut self.format {
            match cursor.get_next_step(&format, has_item)? {
                FormatStep::Control(control) => self.apply_control(unit, control)?,
                FormatStep::Data(edit, is_defined) => return Ok(Some((edit, is_defined.cloned()))),
                FormatStep::Done => break,
            }
        }
        Ok(None)
    }

    fn consume_edit(&mut self) {
        if let TransferFormat::Formatted(format, cursor) = &mut self.format {
            cursor.consume_edit(format);
        }
    }

    fn apply_control(&mut self, unit: &mut IoUnit, control: &ControlEdit) -> Result<()> {
        unit.limits.check_cancellation()?;
        match *control {
            ControlEdit::Literal(ref text) if self.direction == IoDirection::Output => unit.write_bytes(text)?,
            ControlEdit::Literal(ref text) => unit.column += text.len(),
            ControlEdit::Move(distance) => {
                unit.column = unit.column.saturating_add_signed(distance).max(unit.left_tab_limit)
            }
            ControlEdit::Tab(column) => unit.column = unit.left_tab_limit + column,
            ControlEdit::NextRecord(count) => {
                for _ in 0..count {
                    unit.limits.check_cancellation()?;
                    self.leave_record(unit)?;
                    self.enter_record(unit)?;
                }
            }
            ControlEdit::Scale(scale) => self.modes.scale = scale,
            ControlEdit::Mode(specifier, value) => self.modes.set_mode(specifier, value)?,
            ControlEdit::StayOnRecord => self.is_advancing = matches!(unit.connection.access, FileAccess::Internal(_)),
        }
        Ok(())
    }

    /// The arguments of a defined formatted I/O procedure for the next item, or `None` if the format has no `DT` there.
    pub fn get_defined_edit(&mut self, unit: &mut IoUnit) -> Result<Option<DefinedIoEdit>> {
        self.start_transfer(unit)?;
        let in_namelist = match &self.format {
            TransferFormat::ListInput(list) => list.is_namelist,
            TransferFormat::ListOutput(list) => list.is_namelist,
            _ => {
                let is_defined = self.run_format(unit, true)?.and_then(|(_, is_defined)| is_defined);
                return Ok(is_defined.inspect(|_| self.consume_edit()));
            }
        };
        let iotype = if in_namelist { "NAMELIST" } else { "LISTDIRECTED" };
        Ok(Some(DefinedIoEdit { iotype: iotype.into(), values: Vec::new() }))
    }

    /// Writes one scalar, or under unformatted output any number of them, each of `size` bytes.
    pub fn write_item(&mut self, unit: &mut IoUnit, item: ItemType, size: usize, bytes: &[u8]) -> Result<()> {
        self.start_transfer(unit)?;
        match &mut self.format {
            TransferFormat::ListOutput(list) => list.write_item(unit, self.modes, item, bytes),
            TransferFormat::Unformatted if unit.connection.is_big_endian => {
                let mut swapped = bytes.to_vec();
                swap_bytes(item, size, &mut swapped);
                unit.write_bytes(&swapped)
            }
            TransferFormat::Unformatted => unit.write_bytes(bytes),
            _ if item == ItemType::Complex => {
                bytes.chunks(size / 2).try_for_each(|part| self.write_item(unit, ItemType::Real, size / 2, part))
            }
            _ => {
                let Some((edit, _)) = self.run_format(unit, true)? else { return Ok(()) };
                self.consume_edit();
                edit_output::format_item(edit, self.modes, item, bytes, &mut self.field)?;
                unit.write_bytes(&self.field)
            }
        }
    }

    /// The inverse of [`Self::write_item`]. Sets `is_defined` if `bytes` was assigned, which can precede an error.
    pub fn read_item(
        &mut self,
        unit: &mut IoUnit,
        item: ItemType,
        size: usize,
        bytes: &mut [u8],
        is_defined: &mut bool,
    ) -> Result<()> {
        self.start_transfer(unit)?;
        match &mut self.format {
            TransferFormat::ListInput(list) => *is_defined = list.read_item(unit, self.modes, item, bytes)?,
            TransferFormat::Unformatted => {
                unit.read_unformatted(bytes)?;
                if unit.connection.is_big_endian {
                    swap_bytes(item, size, bytes);
                }
                *is_defined = true;
            }
            _ if item == ItemType::Complex => {
                let (real, imaginary) = bytes.split_at_mut(size / 2);
                self.read_item(unit, ItemType::Real, size / 2, real, &mut false)?;
                self.read_item(unit, ItemType::Real, size / 2, imaginary, is_defined)?;
            }
            _ => return self.read_field(unit, item, bytes, is_defined),
        }
        Ok(())
    }

    fn read_field(&mut self, unit: &mut IoUnit, item: ItemType, bytes: &mut [u8], is_defined: &mut bool) -> Result<()> {
        let Some((edit, _)) = self.run_format(unit, true)? else { return Ok(()) };
        self.consume_edit();
        let is_text = edit.letter == b'A' || (edit.letter == b'G' && item == ItemType::Character);
        let rest = unit.get_remaining_input();
        let separator = self.modes.get_separator();
        let width = match edit.width {
            Some(width @ 1..) => width,
            _ if is_text => bytes.len(),
            _ => {
                let blanks = rest.len() - rest.trim_ascii_start().len();
                let value = rest[blanks..].iter().take_while(|&&byte| byte != b' ' && byte != separator).count();
                (blanks + value + 1).min(rest.len())
            }
        };
        let text = &rest[..width.min(rest.len())];
        // A separator cuts a numeric or logical field short.
        let separator_index = text.iter().position(|&byte| byte == separator).filter(|_| !is_text);
        let short_record_error = match separator_index {
            None if text.len() < width && !self.is_advancing => {
                Some(Iostat::EndOfRecord.with_message("End of record during non-advancing input"))
            }
            None if text.len() < width && self.modes.no_padding => {
                Some(Iostat::RecordReadOverrun.with_message("Excessive input from fixed-size record"))
            }
            _ => None,
        };
        let consumed_len = separator_index.map_or(text.len(), |separator_index| separator_index + 1);
        if short_record_error.is_none() || !self.modes.no_padding {
            let position = (unit.record_number, unit.column);
            let mut text = Cow::from(&text[..separator_index.unwrap_or(consumed_len)]);
            if self.modes.blanks_are_zeros && separator_index.is_none() && text.len() < width {
                text.to_mut().resize(width, b' ');
            }
            InputField { text: &text, modes: self.modes, position }.parse_item(edit, item, bytes)?;
            *is_defined = true;
        }
        self.size += consumed_len;
        unit.column += if separator_index.is_some() { consumed_len } else { width };
        short_record_error.map_or(Ok(()), Err)
    }

    /// Runs the rest of the format, once the list has no more items.
    pub fn complete_format(&mut self, unit: &mut IoUnit) -> Result<()> {
        self.start_transfer(unit)?;
        self.run_format(unit, false).map(drop)
    }

    /// Positions the file at the end of the statement, including after an error (`has_failed`).
    pub fn finish_transfer(&mut self, unit: &mut IoUnit, has_failed: bool) -> Result<()> {
        if let Some(limit) = self.parent_tab_limit {
            unit.left_tab_limit = limit.min(unit.column);
            return Ok(());
        }
        let is_internal = matches!(unit.connection.access, FileAccess::Internal(_));
        let wrote_nothing = self.direction == IoDirection::Output && unit.record().is_empty();
        match (has_failed, self.is_advancing) {
            _ if !self.is_started => Ok(()),
            (true, _) if wrote_nothing && !is_internal => Ok(()),
            (false, false) => unit.finish_nonadvancing(),
            _ => self.leave_record(unit),
        }
    }
}

fn swap_bytes(item: ItemType, size: usize, bytes: &mut [u8]) {
    let word = if item == ItemType::Complex { size / 2 } else { size };
    if item != ItemType::Character {
        bytes.chunks_mut(word).for_each(<[u8]>::reverse);
    }
}
