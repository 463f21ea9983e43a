//! The representation of a list item: the little-endian bytes of one scalar, whose length determines its kind.
//!
//! In formatted I/O, a real(10) has no padding.

use super::error::{IoError, Iostat};
use super::format::DataEditDescriptor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemType {
    Integer,
    Real,
    Complex,
    Logical,
    Character,
}

/// Character assignment: truncates, or pads with blanks.
pub fn store_text(text: &[u8], bytes: &mut [u8]) {
    let copied_len = text.len().min(bytes.len());
    bytes[..copied_len].copy_from_slice(&text[..copied_len]);
    bytes[copied_len..].fill(b' ');
}

/// The number of bits that one digit represents under `B`, `O` or `Z` editing.
pub fn get_bits_per_digit(edit: DataEditDescriptor) -> Option<usize> {
    match edit.letter {
        b'B' => Some(1),
        b'O' => Some(3),
        b'Z' => Some(4),
        _ => None,
    }
}

pub fn create_mismatch_error(edit: DataEditDescriptor, item: ItemType, is_input: bool) -> IoError {
    let subject = match (item, is_input) {
        (ItemType::Integer, _) => "with an INTEGER data item",
        (ItemType::Character, _) => "with a CHARACTER data item",
        (ItemType::Logical, false) => "with a LOGICAL data item",
        (ItemType::Logical, true) => "for LOGICAL input",
        (_, false) => "with a REAL data item",
        (_, true) => "for REAL input",
    };
    Iostat::Format.with_message(format!("Data edit descriptor '{}' may not be used {subject}", char::from(edit.letter)))
}
