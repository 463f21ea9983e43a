//! Output editing of real numbers (Fortran 2023, 13.7.2.3, 13.7.5.2.3 and 13.10.4).

use rustc_apfloat::Float;

use super::decimal::{DecimalExpansion, RealValue, decompose_real};
use super::edit_output::{fill_with_asterisks, justify_right};
use super::error::{Iostat, Result};
use super::format::DataEditDescriptor;
use super::modes::ConnectionModes;

/// Builds one field, in a buffer that starts empty.
pub struct RealFormatter<'a> {
    real: RealValue,
    modes: ConnectionModes,
    text: &'a mut Vec<u8>,
}

impl<'a> RealFormatter<'a> {
    pub fn new(real: RealValue, modes: ConnectionModes, text: &'a mut Vec<u8>) -> Self {
        if !real.value.is_nan() {
            text.extend(modes.get_sign(real.value.is_negative()));
        }
        RealFormatter { real, modes, text }
    }

    /// Edits by `F`, `E`, `EN`, `ES`, `EX`, `D` or `G`.
    pub fn format_with_edit(mut self, edit: DataEditDescriptor) -> Result<()> {
        if let (letter @ (b'D' | b'E'), None, Some(0), 0) = (edit.letter, edit.variant, edit.digits, self.modes.scale) {
            let message = format!("Output edit descriptor {}w.d must have d>0", char::from(letter));
            return Err(Iostat::Format.with_message(message));
        }
        let width = edit.width.unwrap_or(0);
        if self.write_if_nonfinite(width) {
            return Ok(());
        }
        let minimal = width == 0 && edit.digits.is_none();
        let exact = DecimalExpansion::from_exact_value(self.real.value);
        match (edit.letter, edit.variant) {
            (b'F', _) => self.format_fixed(&exact, width, (!minimal).then(|| edit.digits.unwrap_or(0))),
            (b'G', _) => return self.format_general(&exact, edit),
            (_, Some(b'X')) => self.format_hexadecimal(edit),
            _ => return self.format_exponential(&exact, edit, false),
        }
        Ok(())
    }

    pub fn format_list_directed(mut self) -> Result<()> {
        if self.write_if_nonfinite(0) {
            return Ok(());
        }
        let exact = DecimalExpansion::from_exact_value(self.real.value);
        if (0..=self.real.get_precision() as i32).contains(&self.round_to_digits(&exact, 1).exponent) {
            self.format_fixed(&exact, 0, None);
            return Ok(());
        }
        self.modes.scale = 1;
        self.format_exponential(&exact, DataEditDescriptor { letter: b'E', ..DataEditDescriptor::default() }, true)
    }

    /// Writes an infinity or a NaN, which is the same under every edit descriptor. Returns false for a finite value.
    fn write_if_nonfinite(&mut self, width: usize) -> bool {
        if !self.real.value.is_finite() {
            self.text.extend(if self.real.value.is_nan() { b"NaN" } else { b"Inf" });
            justify_right(self.text, width);
        }
        !self.real.value.is_finite()
    }

    fn round_to_digits(&self, number: &DecimalExpansion, digit_count: i64) -> DecimalExpansion {
        number.round_to_digits(digit_count, self.modes.rounding, self.real.value.is_negative())
    }

    /// Writes the digits, with the decimal symbol before the digit at index `point`.
    fn write_significand(&mut self, number: &DecimalExpansion, point: i64, fraction_digits: i64) {
        self.text.extend((0..point).map(|index| number.get_digit(index)));
        self.text.push(self.modes.get_decimal_symbol());
        self.text.extend((point..point + fraction_digits).map(|index| number.get_digit(index)));
    }

    /// Pads the field to `width`, and inserts the optional zero before the decimal symbol if it fits.
    fn justify_field(&mut self, width: usize) {
        let start = usize::from(matches!(self.text[0], b'+' | b'-'));
        if self.text.len() < width && self.text[start] == self.modes.get_decimal_symbol() {
            self.text.insert(start, b'0');
        }
        justify_right(self.text, width);
    }

    /// If `fraction_digits` is `None`, writes the fewest digits that round-trip.
    fn format_fixed(&mut self, exact: &DecimalExpansion, width: usize, fraction_digits: Option<usize>) {
        let mut number = if fraction_digits.is_some() {
            exact.clone()
        } else {
            DecimalExpansion::from_shortest_round_trip(self.real)
        };
        if fraction_digits.is_none() && number.exponent > number.digits.len() as i32 {
            number = exact.clone();
        }
        if !number.is_zero() {
            number.exponent = number.exponent.saturating_add(self.modes.scale);
        }
        let all_fraction_digits = (number.digits.len() as i64 - i64::from(number.exponent)).max(0);
        let fraction_digits = fraction_digits.map_or(all_fraction_digits, |fraction_digits| fraction_digits as i64);
        let number = self.round_to_digits(&number, i64::from(number.exponent) + fraction_digits);
        if number.exponent <= 0 && fraction_digits == 0 {
            self.text.push(b'0');
        }
        self.write_significand(&number, number.exponent.into(), fraction_digits);
        self.justify_field(width);
    }

    fn format_exponential(
        &mut self,
        exact: &DecimalExpansion,
        edit: DataEditDescriptor,
        list_directed: bool,
    ) -> Result<()> {
        let width = edit.width.unwrap_or(0);
        let fraction_digits = edit.digits.unwrap_or(0) as i64;
        let scale = i64::from(self.modes.scale);
        if edit.variant.is_none() && (scale < 0 && scale <= -fraction_digits || scale >= fraction_digits + 2) {
            let (relation, limit) =
                if scale < 0 { ("less than -d", -fraction_digits) } else { ("greater than d+2", fraction_digits + 2) };
            let message = format!("Scale factor (kP) {scale} cannot be {relation} ({limit})");
            return Err(Iostat::BadScaleFactor.with_message(message));
        }
        let leading_digits = |number: &DecimalExpansion| match edit.variant {
            Some(b'N') if !number.is_zero() => i64::from(number.exponent - 1).rem_euclid(3) + 1,
            Some(_) => 1,
            None => scale,
        };
        let fraction_digits =
            if edit.variant.is_none() && scale > 0 { fraction_digits + 1 - scale } else { fraction_digits };
        let (number, fraction_digits) = if width == 0 && edit.digits.is_none() {
            let number = DecimalExpansion::from_shortest_round_trip(self.real);
            let fraction_digits = (number.digits.len().max(1) as i64 - leading_digits(&number)).max(0);
            (number, fraction_digits)
        } else {
            // Only `Gw.0` has no significant digit. flang writes one if the width is 0.
            let fraction_digits =
                if leading_digits(exact) + fraction_digits == 0 && width == 0 { 1 } else { fraction_digits };
            (self.round_to_digits(exact, (leading_digits(exact) + fraction_digits).max(1)), fraction_digits)
        };
        let point = leading_digits(&number);
        self.write_significand(&number, point, fraction_digits);
        let exponent = if number.is_zero() { 0 } else { i64::from(number.exponent) - point };
        if edit.exponent_digits.is_some() || list_directed || exponent.abs() < 100 {
            self.text.push(if edit.letter == b'D' { b'D' } else { b'E' });
        }
        if self.write_exponent(exponent, edit, 2) {
            self.justify_field(width);
        }
        Ok(())
    }

    /// Writes the exponent's sign and digits, or else fills the field with asterisks and returns false.
    fn write_exponent(&mut self, exponent: i64, edit: DataEditDescriptor, default_digits: usize) -> bool {
        let digits = edit.exponent_digits.unwrap_or(default_digits);
        let text = format!("{exponent:+0width$}", width = digits.min(u8::MAX.into()) + 1);
        let fits = edit.exponent_digits.is_none_or(|digits| digits == 0 || text.len() <= digits + 1);
        self.text.extend(text.as_bytes());
        if !fits {
            let width = edit.width.filter(|&width| width > 0).unwrap_or(self.text.len());
            fill_with_asterisks(self.text, width);
        }
        fits
    }

    fn format_general(&mut self, exact: &DecimalExpansion, mut edit: DataEditDescriptor) -> Result<()> {
        let width = edit.width.unwrap_or(0);
        let significant = edit.digits.unwrap_or(self.real.get_precision());
        let magnitude = match significant {
            _ if exact.is_zero() => 1,
            0 => exact.exponent,
            _ => self.round_to_digits(exact, significant as i64).exponent,
        };
        if (width > 0 && significant == 0) || !(0..=significant as i64).contains(&magnitude.into()) {
            if width == 0 {
                edit.exponent_digits.get_or_insert(0);
            }
            return self.format_exponential(exact, edit, false);
        }
        let blanks = if width == 0 { 0 } else { edit.exponent_digits.filter(|&e| e > 0).map_or(4, |e| e + 2) };
        self.modes.scale = 0;
        self.format_fixed(exact, width.saturating_sub(blanks), edit.digits.map(|digits| digits - magnitude as usize));
        if width > 0 && (width <= blanks || self.text[0] == b'*') {
            fill_with_asterisks(self.text, width);
        } else {
            self.text.extend(std::iter::repeat_n(b' ', blanks));
        }
        Ok(())
    }

    /// flang normalizes the first hexadecimal digit to 8 or more.
    fn format_hexadecimal(&mut self, edit: DataEditDescriptor) {
        let (integer, exponent) = decompose_real(self.real.value);
        let mut bits = integer.unbounded_shl(integer.leading_zeros());
        let mut exponent =
            if integer == 0 { 0 } else { i64::from(exponent) + 124 - i64::from(integer.leading_zeros()) };
        let all_fraction_digits = (127u32.saturating_sub(bits.trailing_zeros()) / 4) as usize;
        let fraction_digits = edit.digits.filter(|&digits| digits > 0).unwrap_or(all_fraction_digits);
        if fraction_digits < all_fraction_digits {
            let unit = 1u128 << (124 - 4 * fraction_digits);
            let dropped = bits % unit;
            bits -= dropped;
            if self.modes.rounding.should_round_up(
                self.real.value.is_negative(),
                dropped.cmp(&(unit / 2)),
                bits & unit != 0,
            ) {
                (bits, exponent) = bits.checked_add(unit).map_or((1 << 127, exponent + 1), |bits| (bits, exponent));
            }
        }
        self.text.extend(b"0X");
        self.write_significand(
            &DecimalExpansion { digits: format!("{bits:032X}").into(), exponent: 0 },
            1,
            fraction_digits as i64,
        );
        self.text.push(b'P');
        if self.write_exponent(exponent, edit, 1) {
            justify_right(self.text, edit.width.unwrap_or(0));
        }
    }
}
