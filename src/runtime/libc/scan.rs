//! The formats of `scanf`.

use super::convert::{is_number_byte, parse_integer, parse_real};
use super::file::OpenFile;
use super::format::{VariadicArguments, reject_conversion, take_length_modifier, take_number};
use super::string::is_space;
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;
use crate::runtime::integer::encode_integer;

pub const END_OF_FILE: i32 = -1;

struct Scanner<'f, 'a> {
    file: &'f mut OpenFile<'a>,
    consumed_count: usize,
}

/// Reads `file` with the format that is the argument at `format_index`, and returns the number of assignments.
pub fn scan_arguments(
    call: &mut RoutineCall<'_>,
    file: &mut OpenFile<'_>,
    format_index: usize,
    mut arguments: VariadicArguments,
) -> Result<i32> {
    let format = call.get_c_string(format_index)?;
    let mut format = &format[..];
    let mut scanner = Scanner { file, consumed_count: 0 };
    let mut assignment_count = 0;
    while let Some(&byte) = format.split_off_first() {
        let is_match = if is_space(byte) {
            scanner.read_while(usize::MAX, is_space);
            true
        } else if byte != b'%' {
            !scanner.read_while(1, |next| next == byte).is_empty()
        } else {
            let is_suppressed = format.strip_prefix(b"*").map(|rest| format = rest).is_some();
            let width = take_number(&mut format);
            let byte_count = take_length_modifier(&mut format);
            let conversion = format.first().copied();
            let value = scanner.read_conversion(&mut format, width, byte_count)?;
            if let Some(bytes) = value.as_ref().filter(|_| !is_suppressed && conversion != Some(b'%')) {
                let destination = arguments.take_address(call)?;
                call.write_bytes(destination, bytes)?;
                assignment_count += i32::from(conversion != Some(b'n'));
            }
            value.is_some()
        };
        if !is_match {
            let is_input_failure = assignment_count == 0 && (scanner.file.is_at_end || scanner.file.has_error);
            return Ok(if is_input_failure { END_OF_FILE } else { assignment_count });
        }
    }
    Ok(assignment_count)
}

impl Scanner<'_, '_> {
    fn read_while(&mut self, max_len: usize, predicate: impl FnMut(u8) -> bool) -> Vec<u8> {
        let bytes = self.file.read_while(max_len, predicate);
        self.consumed_count += bytes.len();
        bytes
    }

    fn read_number<T>(&mut self, max_len: usize, parse: impl FnOnce(&[u8]) -> Option<(T, usize)>) -> Option<T> {
        let text = self.file.read_while(max_len, is_number_byte);
        let parsed = parse(&text);
        let length = parsed.as_ref().map_or(0, |&(_, length)| length);
        self.file.unread(&text[length..]);
        self.consumed_count += length;
        parsed.map(|(value, _)| value)
    }

    /// Removes a conversion from `format`, and returns the bytes to store, or `None` if the input does not match.
    fn read_conversion(
        &mut self,
        format: &mut &[u8],
        width: Option<usize>,
        byte_count: u64,
    ) -> Result<Option<Vec<u8>>> {
        let conversion = format.split_off_first();
        if !matches!(conversion, Some(b'c' | b'[' | b'n')) {
            self.read_while(usize::MAX, is_space);
        }
        let max_len = width.unwrap_or(usize::MAX);
        let encode = |value: i64, byte_count: u64| {
            let mut bytes = vec![0; byte_count as usize];
            encode_integer(value, &mut bytes);
            bytes
        };
        let terminate = |text: Vec<u8>| (!text.is_empty()).then(|| [text, vec![0]].concat());
        Ok(match conversion {
            Some(b'%') => terminate(self.read_while(1, |byte| byte == b'%')),
            Some(b'n') => Some(encode(self.consumed_count as i64, byte_count)),
            Some(b'c') if byte_count < 8 => {
                Some(self.read_while(width.unwrap_or(1), |_| true)).filter(|text| !text.is_empty())
            }
            Some(b's') if byte_count < 8 => terminate(self.read_while(max_len, |byte| !is_space(byte))),
            Some(b'[') if byte_count < 8 => {
                let members = take_scan_set(format).ok_or_else(|| reject_conversion(None))?;
                terminate(self.read_while(max_len, |byte| members[usize::from(byte)]))
            }
            Some(&letter @ (b'd' | b'u' | b'i' | b'o' | b'x' | b'X' | b'p')) => {
                let base = match letter {
                    b'd' | b'u' => 10,
                    b'i' => 0,
                    b'o' => 8,
                    _ => 16,
                };
                let value = self.read_number(max_len, |text| parse_integer(text, base));
                value.map(|value| encode(value as i64, if letter == b'p' { 8 } else { byte_count }))
            }
            Some(letter) if b"aefg".contains(&letter.to_ascii_lowercase()) => {
                let value = self.read_number(max_len, parse_real);
                value.map(|real| {
                    if byte_count == 8 { real.double.to_le_bytes().into() } else { real.single.to_le_bytes().into() }
                })
            }
            _ => return Err(reject_conversion(conversion)),
        })
    }
}

/// Removes what follows `%[` from `format`, and returns whether each byte is in the set.
fn take_scan_set(format: &mut &[u8]) -> Option<[bool; 256]> {
    let is_negated = format.strip_prefix(b"^").map(|rest| *format = rest).is_some();
    let length = 1 + format.get(1..)?.iter().position(|&byte| byte == b']')?;
    let mut list = &format.split_off(..=length)?[..length];
    let mut members = [is_negated; 256];
    while !list.is_empty() {
        let (range, length) = match *list {
            [first, b'-', last, ..] if first <= last => (first..=last, 3),
            _ => (list[0]..=list[0], 1),
        };
        range.for_each(|byte| members[usize::from(byte)] = !is_negated);
        list = &list[length..];
    }
    Some(members)
}
