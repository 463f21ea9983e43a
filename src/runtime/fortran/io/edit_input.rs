//! Input editing (Fortran 2023, 13.7): from the characters of a field to the bytes of an item.

use num_bigint::BigUint;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use super::decimal::{DecimalExpansion, RealValue};
use super::error::{IoError, Iostat, Result};
use super::format::DataEditDescriptor;
use super::item::{ItemType, create_mismatch_error, get_bits_per_digit, store_text};
use super::modes::ConnectionModes;
use crate::runtime::integer::encode_integer;

pub struct InputField<'a> {
    pub text: &'a [u8],
    pub modes: ConnectionModes,
    /// The record's number and the column before the field, for messages.
    pub position: (u64, usize),
}

fn create_bad_character_error(byte: u8, field: &str) -> IoError {
    Iostat::Generic.with_message(format!("Bad character '{}' in {field} input field", char::from(byte)))
}

/// Returns whether `text` starts with a minus sign, and the text after any sign.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

impl InputField<'_> {
    /// Reads the field under a data edit descriptor. A complex item is read one part at a time, as real.
    pub fn parse_item(&self, edit: DataEditDescriptor, item: ItemType, bytes: &mut [u8]) -> Result<()> {
        if let Some(bits) = get_bits_per_digit(edit) {
            return self.parse_bit_pattern(bits, bytes);
        }
        match (item, edit.letter) {
            (ItemType::Integer, b'I' | b'G') => self.parse_integer(bytes),
            (ItemType::Real, b'D' | b'E' | b'F' | b'G') => self.parse_real(Some(edit.digits.unwrap_or(0)), bytes),
            (ItemType::Logical, b'G' | b'L') => self.parse_logical(bytes),
            (ItemType::Character, b'G') | (_, b'A') => {
                let surplus = edit.width.unwrap_or(0).saturating_sub(bytes.len());
                store_text(self.text.get(surplus..).unwrap_or_default(), bytes);
                Ok(())
            }
            _ => Err(create_mismatch_error(edit, item, true)),
        }
    }

    /// The significant characters of a number. Leading blanks are ignored, and other blanks are zeros under `BZ`.
    fn collect_significant_characters(&self) -> Vec<u8> {
        let convert = |byte: &u8| match byte {
            b' ' | b'\t' => self.modes.blanks_are_zeros.then_some(b'0'),
            _ => Some(*byte),
        };
        self.text.trim_ascii_start().iter().filter_map(convert).collect()
    }

    pub fn parse_integer(&self, bytes: &mut [u8]) -> Result<()> {
        let text = self.collect_significant_characters();
        let (is_negative, digits) = split_sign(&text);
        let mut magnitude = 0u128;
        for &digit in digits {
            if !digit.is_ascii_digit() {
                return Err(create_bad_character_error(digit, "INTEGER"));
            }
            magnitude = magnitude.saturating_mul(10).saturating_add((digit - b'0').into());
        }
        if magnitude.saturating_sub(is_negative.into()) >= 1 << (8 * bytes.len() - 1) {
            let message = format!("Decimal input overflows INTEGER({}) variable", bytes.len());
            return Err(Iostat::IntegerOverflow.with_message(message));
        }
        encode_integer(if is_negative { magnitude.wrapping_neg() } else { magnitude } as i128, bytes);
        Ok(())
    }

    fn parse_bit_pattern(&self, bits: usize, bytes: &mut [u8]) -> Result<()> {
        let digit = |&byte: &u8| {
            char::from(byte)
                .to_digit(1 << bits)
                .map(|digit| digit as u8)
                .ok_or_else(|| create_bad_character_error(byte, "B/O/Z"))
        };
        let digits = self.collect_significant_characters().iter().map(digit).collect::<Result<Vec<u8>>>()?;
        let mut value = BigUint::from_radix_be(&digits, 1 << bits).unwrap_or_default().to_bytes_le();
        if value.len() > bytes.len() {
            let message = format!("B/O/Z input of {} digits overflows {}-byte variable", digits.len(), bytes.len());
            return Err(Iostat::BozOverflow.with_message(message));
        }
        value.resize(bytes.len(), 0);
        bytes.copy_from_slice(&value);
        Ok(())
    }

    pub fn parse_logical(&self, bytes: &mut [u8]) -> Result<()> {
        let text = self.text.trim_ascii_start();
        match text.trim_prefix(b".").first() {
            Some(b'T' | b't') => encode_integer(1, bytes),
            Some(b'F' | b'f') => encode_integer(0, bytes),
            Some(&other) => return Err(create_bad_character_error(other, "LOGICAL")),
            None => return Err(Iostat::Generic.with_message("Empty LOGICAL input field")),
        }
        Ok(())
    }

    /// `implied_fraction_digits` is the `d` of the edit descriptor, or `None` for a list-directed value.
    pub fn parse_real(&self, implied_fraction_digits: Option<usize>, bytes: &mut [u8]) -> Result<()> {
        let text = self.collect_significant_characters().to_ascii_uppercase();
        let (is_negative, unsigned) = split_sign(&text);
        let kind = bytes.len() as u8;
        let with_sign = |magnitude: Quad| RealValue { value: if is_negative { -magnitude } else { magnitude }, kind };
        let special = self.text.trim_ascii().to_ascii_uppercase();
        let special = match split_sign(&special).1 {
            b"INF" | b"INFINITY" => Some(Quad::INFINITY),
            b"NAN" | [b'N', b'A', b'N', b'(', .., b')'] => Some(Quad::NAN),
            _ => None,
        };
        if let Some(magnitude) = special {
            with_sign(magnitude).encode_into(bytes);
            return Ok(());
        }
        let hexadecimal = unsigned.starts_with(b"0X");
        let mut scanner = NumberScanner { rest: if hexadecimal { &unsigned[2..] } else { unsigned } };
        let radix = if hexadecimal { 16 } else { 10 };
        let mut digits = scanner.consume_digits(radix).to_vec();
        let fraction_digits =
            scanner.consume_any(&[self.modes.get_decimal_symbol()]).then(|| scanner.consume_digits(radix));
        digits.extend(fraction_digits.unwrap_or_default());
        let list_directed = implied_fraction_digits.is_none();
        let bad_data = |rest: &[u8]| {
            let record = self.position.0;
            let column =
                self.position.1 + self.text.trim_ascii_end().len() - rest.len().min(self.text.trim_ascii_end().len());
            let column = column + if rest.is_empty() { 1 } else { 2 };
            Iostat::BadReal.with_message(format!("Bad real input data at column {column} of record {record}"))
        };
        if list_directed && digits.is_empty() && fraction_digits.is_none() {
            return Err(bad_data(scanner.rest));
        }
        let has_exponent =
            scanner.consume_any(if hexadecimal { b"P" } else { b"EDQ" }) || split_sign(scanner.rest).1 != scanner.rest;
        let exponent =
            has_exponent.then(|| scanner.parse_exponent().ok_or_else(|| bad_data(scanner.rest))).transpose()?;
        match scanner.rest {
            [] => {}
            // flang accepts one extra character at the end of a list-directed value.
            [_] if list_directed => {}
            [_, extra, ..] if list_directed => {
                let record = self.position.0;
                let column = self.position.1 + self.text.len() - scanner.rest.len() + 2;
                return Err(Iostat::BadListSeparator.with_message(format!(
                    "invalid character ({extra:#x}) after list-directed input value, at column {column} in record {record}"
                )));
            }
            rest => return Err(bad_data(rest)),
        }
        let fraction_digits = fraction_digits.map_or(implied_fraction_digits.unwrap_or(0), <[u8]>::len) as i32;
        let real = if hexadecimal {
            let value = digits
                .iter()
                .filter_map(|&digit| char::from(digit).to_digit(16))
                .fold(Quad::ZERO, |sum, digit| (sum.scalbn(4) + Quad::from_u128(digit.into()).value).value);
            with_sign(value.scalbn(exponent.unwrap_or(0).saturating_sub(fraction_digits.saturating_mul(4))))
        } else {
            let unit = exponent.unwrap_or(-self.modes.scale).saturating_sub(fraction_digits);
            DecimalExpansion::new(digits, unit).to_real(is_negative, kind, self.modes.rounding)
        };
        real.encode_into(bytes);
        if RealValue::from_bytes(bytes).value.is_infinite() {
            return Err(Iostat::RealOverflow.with_message("Real or complex input value overflows type"));
        }
        Ok(())
    }
}

struct NumberScanner<'a> {
    rest: &'a [u8],
}

impl<'a> NumberScanner<'a> {
    fn consume_any(&mut self, choices: &[u8]) -> bool {
        let found = self.rest.first().is_some_and(|next| choices.contains(next));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn consume_digits(&mut self, radix: u32) -> &'a [u8] {
        let digits;
        (digits, self.rest) =
            self.rest.split_at(self.rest.iter().take_while(|&&b| char::from(b).is_digit(radix)).count());
        digits
    }

    fn parse_exponent(&mut self) -> Option<i32> {
        let is_negative;
        (is_negative, self.rest) = split_sign(self.rest);
        let digits = self.consume_digits(10);
        let magnitude =
            digits.iter().fold(0i32, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()));
        (!digits.is_empty()).then_some(if is_negative { -magnitude } else { magnitude })
    }
}
