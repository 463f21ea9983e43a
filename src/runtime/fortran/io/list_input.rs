//! The values of list-directed and namelist input (Fortran 2023, 13.10.2 and 13.11.3).

use super::edit_input::InputField;
use super::error::{Iostat, Result};
use super::item::{ItemType, store_text};
use super::modes::ConnectionModes;
use super::unit::IoUnit;

#[derive(Default)]
pub struct ListReader {
    pub is_namelist: bool,
    /// Whether a slash, or the next name in a namelist, has been read. The remaining items are unchanged.
    pub is_terminated: bool,
    /// Whether the next separator terminates the previous value instead of denoting a null value.
    is_after_value: bool,
    /// The last value (`None` if null), its record and column, and its remaining repeat count.
    value: Option<Vec<u8>>,
    position: (u64, usize),
    repeat_count: usize,
}

fn advance_record(unit: &mut IoUnit) -> Result<()> {
    unit.finish_reading();
    unit.start_reading()
}

impl ListReader {
    /// Skips blanks, record boundaries and namelist comments, and returns the next character.
    pub fn skip_blanks(&self, unit: &mut IoUnit) -> Result<u8> {
        loop {
            unit.column += unit.get_remaining_input().len() - unit.get_remaining_input().trim_ascii_start().len();
            match unit.get_remaining_input().first() {
                Some(b'!') if self.is_namelist => {}
                Some(&next) => return Ok(next),
                None => {}
            }
            advance_record(unit)?;
        }
    }

    /// Advances to the next value or null value. Returns false if there is none.
    pub fn seek_value(&mut self, unit: &mut IoUnit, modes: ConnectionModes) -> Result<bool> {
        if self.is_terminated || self.repeat_count > 0 {
            return Ok(!self.is_terminated);
        }
        let mut next = self.skip_blanks(unit)?;
        if std::mem::replace(&mut self.is_after_value, true) && next == modes.get_separator() {
            unit.column += 1;
            next = self.skip_blanks(unit)?;
        }
        if self.is_namelist && next.is_ascii_alphabetic() {
            self.join_records(unit)?;
        }
        self.is_terminated = next == b'/'
            || (self.is_namelist && (b"&$".contains(&next) || starts_with_name(unit.get_remaining_input())));
        Ok(!self.is_terminated)
    }

    /// Only the next token distinguishes a name from a value such as `T`, so a word that ends a record joins the next.
    fn join_records(&self, unit: &mut IoUnit) -> Result<()> {
        let (word, after) = unit.get_remaining_input().split_at(get_name_length(unit.get_remaining_input()));
        if matches!(after.trim_ascii_start(), [] | [b'!', ..]) {
            let word = [word, b" "].concat();
            advance_record(unit)?;
            self.skip_blanks(unit)?;
            unit.unread_bytes(word);
        }
        Ok(())
    }

    /// Returns false for a null value, which leaves `bytes` unchanged.
    pub fn read_item(
        &mut self,
        unit: &mut IoUnit,
        modes: ConnectionModes,
        item: ItemType,
        bytes: &mut [u8],
    ) -> Result<bool> {
        if !self.seek_value(unit, modes)? {
            return Ok(false);
        }
        if self.repeat_count == 0 {
            self.scan_value(unit, modes, item, bytes.len())?;
        }
        self.repeat_count -= 1;
        let Some(text) = self.value.as_deref() else { return Ok(false) };
        let field = |text| InputField { text, modes, position: self.position };
        match item {
            ItemType::Character => store_text(text, bytes),
            ItemType::Logical => field(text).parse_logical(bytes)?,
            ItemType::Real => field(text).parse_real(None, bytes)?,
            ItemType::Integer if matches!(text, [b'"' | b'\'', ..]) => {
                return Err(Iostat::Generic.with_message("Integer value absent from NAMELIST or list-directed input"));
            }
            ItemType::Integer => {
                // flang ignores the fraction of an integer in a namelist.
                let integer_part = text.split(|&byte| self.is_namelist && byte == modes.get_decimal_symbol()).next();
                field(integer_part.unwrap_or(text)).parse_integer(bytes)?;
            }
            ItemType::Complex => {
                let inside = text.strip_prefix(b"(").and_then(|text| text.strip_suffix(b")")).unwrap_or_default();
                let mut parts = inside
                    .split(|&byte| byte == modes.get_separator() || byte.is_ascii_whitespace())
                    .filter(|part| !part.is_empty());
                for bytes in bytes.chunks_mut(bytes.len() / 2) {
                    field(parts.next().unwrap_or_default()).parse_real(None, bytes)?;
                }
            }
        }
        Ok(true)
    }

    fn is_value_terminator(&self, byte: u8, modes: ConnectionModes) -> bool {
        byte.is_ascii_whitespace()
            || byte == b'/'
            || byte == modes.get_separator()
            || (self.is_namelist && b"&$!".contains(&byte))
    }

    /// Consumes `c`, `r*c` or `r*` from the record.
    fn scan_value(&mut self, unit: &mut IoUnit, modes: ConnectionModes, item: ItemType, size: usize) -> Result<()> {
        let rest = unit.get_remaining_input();
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.repeat_count = 1;
        if rest.get(digits) == Some(&b'*')
            && let Ok(count @ 1..) = String::from_utf8_lossy(&rest[..digits]).parse()
        {
            self.repeat_count = count;
            unit.column += digits + 1;
        }
        self.position = (unit.record_number, unit.column);
        let mut text = self.value.take().unwrap_or_default();
        text.clear();
        match unit.get_remaining_input().first().copied().filter(|&first| !self.is_value_terminator(first, modes)) {
            None => return Ok(()),
            Some(quote @ (b'"' | b'\'')) if item == ItemType::Character => loop {
                unit.column += 1;
                consume_through(unit, quote, b"", &mut text)?;
                if unit.get_remaining_input().first() != Some(&quote) {
                    text.pop();
                    break;
                }
            },
            Some(b'(') if item == ItemType::Complex => loop {
                consume_through(unit, b')', b" ", &mut text)?;
                // The real or imaginary part can be `NaN(...)`.
                if memchr::memchr_iter(b'(', &text).count() <= memchr::memchr_iter(b')', &text).count() {
                    break;
                }
            },
            Some(_) => {
                // Namelist output has no separator between undelimited strings.
                let max_length = if self.is_namelist && item == ItemType::Character { size.max(1) } else { usize::MAX };
                text.extend(
                    unit.get_remaining_input()
                        .iter()
                        .take(max_length)
                        .take_while(|&&byte| !self.is_value_terminator(byte, modes)),
                );
                unit.column += text.len();
            }
        }
        self.value = Some(text);
        Ok(())
    }

    /// Prepares for the values of a namelist's next object.
    pub fn reset_for_next_object(&mut self) {
        *self = ListReader { is_namelist: true, ..ListReader::default() };
    }
}

/// Appends the input up to and including `last` to `text`, with `record_separator` for each record boundary.
fn consume_through(unit: &mut IoUnit, last: u8, record_separator: &[u8], text: &mut Vec<u8>) -> Result<()> {
    loop {
        if let Some(index) = memchr::memchr(last, unit.get_remaining_input()) {
            text.extend(&unit.get_remaining_input()[..=index]);
            unit.column += index + 1;
            return Ok(());
        }
        text.extend(unit.get_remaining_input().iter().chain(record_separator));
        advance_record(unit)?;
    }
}

/// The length of the Fortran name at the start of `text`.
pub fn get_name_length(text: &[u8]) -> usize {
    match text.first() {
        Some(first) if first.is_ascii_alphabetic() => {
            text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count()
        }
        _ => 0,
    }
}

/// Distinguishes the name of a namelist's next object from a value such as `T` or `NaN`.
fn starts_with_name(text: &[u8]) -> bool {
    let length = get_name_length(text);
    length > 0 && matches!(text[length..].trim_ascii_start(), [b'=' | b'(' | b'%', ..])
}
