//! List-directed and namelist output (Fortran 2023, 13.10.4 and 13.11.4), with flang's spacing and line breaks.

use super::decimal::RealValue;
use super::edit_output;
use super::error::Result;
use super::format::DataEditDescriptor;
use super::item::ItemType;
use super::modes::ConnectionModes;
use super::real_output::RealFormatter;
use super::unit::IoUnit;

#[derive(Default)]
pub struct ListWriter {
    pub is_namelist: bool,
    /// Undelimited strings are not separated from each other.
    is_after_undelimited_text: bool,
    field: Vec<u8>,
}

/// Starts a new line if `width` characters do not fit on the current one. Returns whether it did.
fn break_line(unit: &mut IoUnit, width: usize) -> Result<bool> {
    let is_full = unit.column > 0 && width > unit.get_remaining_line_width();
    if is_full {
        unit.finish_writing()?;
        unit.start_writing()?;
    }
    Ok(is_full)
}

/// Before a logical or a string, flang writes either a blank or a line break, never both.
fn write_separator(unit: &mut IoUnit, blank: bool, width: usize) -> Result<()> {
    if !break_line(unit, usize::from(blank) + width)? && blank {
        unit.write_bytes(b" ")?;
    }
    Ok(())
}

impl ListWriter {
    pub fn write_item(
        &mut self,
        unit: &mut IoUnit,
        modes: ConnectionModes,
        item: ItemType,
        bytes: &[u8],
    ) -> Result<()> {
        let is_after_undelimited_text = std::mem::take(&mut self.is_after_undelimited_text);
        let general = DataEditDescriptor { letter: b'G', ..DataEditDescriptor::default() };
        match (item, modes.delimiter) {
            (ItemType::Integer, _) => {
                edit_output::format_item(general, modes, item, bytes, &mut self.field)?;
                self.write_number(unit, b" ", b"")
            }
            (ItemType::Real, _) => self.write_real(unit, modes, b" ", bytes, b""),
            (ItemType::Complex, _) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                self.write_real(unit, modes, b" (", real, &[modes.get_separator()])?;
                self.write_real(unit, modes, b"", imaginary, b")")
            }
            (ItemType::Logical, _) => {
                edit_output::format_item(general, modes, item, bytes, &mut self.field)?;
                write_separator(unit, true, 1)?;
                unit.write_bytes(&self.field)
            }
            (ItemType::Character, Some(delimiter)) => {
                write_separator(unit, true, 1)?;
                let inside =
                    bytes.iter().flat_map(|&byte| std::iter::repeat_n(byte, if byte == delimiter { 2 } else { 1 }));
                [delimiter].into_iter().chain(inside).chain([delimiter]).try_for_each(|byte| {
                    break_line(unit, 1)?;
                    unit.write_bytes(&[byte])
                })
            }
            (ItemType::Character, None) => {
                write_separator(unit, !is_after_undelimited_text || unit.column == 0, bytes.len().min(1))?;
                self.is_after_undelimited_text = true;
                let mut rest = bytes;
                while !rest.is_empty() {
                    if break_line(unit, 1)? {
                        unit.write_bytes(b" ")?;
                    }
                    let line;
                    (line, rest) = rest.split_at(unit.get_remaining_line_width().clamp(1, rest.len()));
                    unit.write_bytes(line)?;
                }
                Ok(())
            }
        }
    }

    fn write_real(
        &mut self,
        unit: &mut IoUnit,
        modes: ConnectionModes,
        prefix: &[u8],
        bytes: &[u8],
        suffix: &[u8],
    ) -> Result<()> {
        self.field.clear();
        RealFormatter::new(RealValue::from_bytes(bytes), modes, &mut self.field).format_list_directed()?;
        self.write_number(unit, prefix, suffix)
    }

    fn write_number(&self, unit: &mut IoUnit, prefix: &[u8], suffix: &[u8]) -> Result<()> {
        break_line(unit, prefix.len() + self.field.len() + suffix.len())?;
        [prefix, &self.field, suffix].into_iter().try_for_each(|text| unit.write_bytes(text))
    }

    /// Writes `punctuation` and then `name`. Neither is split across lines.
    pub fn write_label(&mut self, unit: &mut IoUnit, punctuation: &[u8], name: &[u8]) -> Result<()> {
        self.is_namelist = true;
        self.is_after_undelimited_text = false;
        for text in [punctuation, &name.to_ascii_uppercase()] {
            if break_line(unit, text.len())? {
                unit.write_bytes(b" ")?;
            }
            unit.write_bytes(text)?;
        }
        Ok(())
    }
}
