//! Output editing (Fortran 2023, 13.7): from one item and its edit descriptor to the characters of the field.

use std::io::Write;

use num_bigint::BigUint;

use super::decimal::RealValue;
use super::error::Result;
use super::format::DataEditDescriptor;
use super::item::{ItemType, create_mismatch_error, get_bits_per_digit};
use super::modes::ConnectionModes;
use super::real_output::RealFormatter;
use crate::runtime::integer::decode_wide_integer;

/// Replaces `field` with the edited item. A complex item is edited one part at a time, as real.
pub fn format_item(
    edit: DataEditDescriptor,
    modes: ConnectionModes,
    item: ItemType,
    bytes: &[u8],
    field: &mut Vec<u8>,
) -> Result<()> {
    field.clear();
    let width = edit.width.unwrap_or(0);
    if let Some(bits) = get_bits_per_digit(edit) {
        field.extend(BigUint::from_bytes_le(bytes).to_str_radix(1 << bits).to_uppercase().as_bytes());
        pad_integer(field, b"", edit.digits, width);
        return Ok(());
    }
    match (item, edit.letter) {
        (ItemType::Integer, b'I' | b'G') => {
            let value = decode_wide_integer(bytes);
            write!(field, "{}", value.unsigned_abs())?;
            pad_integer(field, modes.get_sign(value < 0), edit.digits.filter(|_| edit.letter == b'I'), width);
        }
        (ItemType::Real, b'D' | b'E' | b'F' | b'G') if edit.variant != Some(b'T') => {
            RealFormatter::new(RealValue::from_bytes(bytes), modes, field).format_with_edit(edit)?;
        }
        (ItemType::Logical, b'G' | b'L') | (ItemType::Integer, b'L') => {
            field.push(if bytes.iter().any(|&byte| byte != 0) { b'T' } else { b'F' });
            justify_right(field, width);
        }
        (ItemType::Character, b'G') | (_, b'A') => {
            field.extend(&bytes[..if width == 0 { bytes.len() } else { width.min(bytes.len()) }]);
            justify_right(field, width);
        }
        _ => return Err(create_mismatch_error(edit, item, false)),
    }
    Ok(())
}

/// Adds `sign`, leading zeros and padding to a `field` that holds the digits of an integer.
fn pad_integer(field: &mut Vec<u8>, sign: &[u8], min_digits: Option<usize>, width: usize) {
    if min_digits == Some(0) && field == b"0" {
        field[0] = b' ';
    } else {
        let zeros = std::iter::repeat_n(b'0', min_digits.unwrap_or(0).saturating_sub(field.len()));
        field.splice(..0, sign.iter().copied().chain(zeros));
    }
    justify_right(field, width);
}

/// Pads `field` on the left to `width`, or fills it with asterisks on overflow. A `width` of 0 is unlimited.
pub fn justify_right(field: &mut Vec<u8>, width: usize) {
    match width.checked_sub(field.len()) {
        Some(blanks) => drop(field.splice(..0, std::iter::repeat_n(b' ', blanks))),
        None if width > 0 => fill_with_asterisks(field, width),
        None => {}
    }
}

pub fn fill_with_asterisks(field: &mut Vec<u8>, width: usize) {
    field.clear();
    field.resize(width, b'*');
}
