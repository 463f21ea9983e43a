//! Numeric literals, whose value depends on a type that comes after them.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{BFloat, Half, Quad, X87DoubleExtended};

use super::cursor::{Cursor, TextPosition};
use super::error::Result;
use crate::ir::{FloatKind, Signedness, TypeKind};

#[derive(Clone, Copy)]
pub(super) struct NumberLiteral<'t> {
    at: TextPosition,
    negative: bool,
    digits: &'t str,
}

impl NumberLiteral<'_> {
    pub fn is_float(self) -> bool {
        self.digits.contains('.')
    }

    pub fn is_boolean(self) -> bool {
        matches!(self.digits, "true" | "false")
    }

    fn parse_magnitude(self) -> Option<u128> {
        match self.digits {
            "true" => Some(1),
            "false" => Some(0),
            digits => {
                digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u128::from_str_radix(hex, 16)).ok()
            }
        }
    }

    /// Sign-extended from `bits`. A signless integer may be written as signed or as unsigned.
    fn to_integer(self, bits: u32, signedness: Signedness) -> Option<i128> {
        let magnitude = self.parse_magnitude()?;
        let spare = 128 - bits.clamp(1, 128);
        let largest = match (self.negative, signedness) {
            (true, Signedness::Unsigned) => 0,
            (true, _) => 1 << 127 >> spare,
            (false, Signedness::Signed) => u128::MAX >> 1 >> spare,
            (false, _) => u128::MAX >> spare,
        };
        let value = if self.negative { magnitude.wrapping_neg() } else { magnitude };
        (magnitude <= largest).then_some((value << spare) as i128 >> spare)
    }

    fn to_float_bits(self, kind: FloatKind) -> Option<u128> {
        fn parse_exact_float<F: Float>(digits: &str) -> Option<u128> {
            digits.parse::<F>().ok().map(F::to_bits)
        }
        if self.digits.starts_with("0x") {
            return self.to_integer(kind.bits(), Signedness::Unsigned).and(self.parse_magnitude());
        }
        let double = self.digits.parse::<f64>().ok().filter(|_| self.is_float())?;
        let magnitude = match kind {
            FloatKind::F64 => double.to_bits().into(),
            FloatKind::F32 => (double as f32).to_bits().into(),
            FloatKind::F16 => parse_exact_float::<Half>(self.digits)?,
            FloatKind::Bf16 => parse_exact_float::<BFloat>(self.digits)?,
            FloatKind::F80 => parse_exact_float::<X87DoubleExtended>(self.digits)?,
            FloatKind::F128 => parse_exact_float::<Quad>(self.digits)?,
        };
        Some(magnitude | u128::from(self.negative) << (kind.bits() - 1))
    }
}

impl<'t> Cursor<'t> {
    /// An integer, a float, `true` or `false`.
    pub fn parse_number(&mut self) -> Result<NumberLiteral<'t>> {
        let at = self.at;
        let negative = self.eat("-");
        let digits = |skip| self.count_matching_bytes(skip, |byte| byte.is_ascii_digit());
        let rest = self.remaining_bytes();
        let mut length = digits(0);
        if let word @ ("true" | "false") = self.peek_word() {
            length = word.len();
        } else if length == 0 {
            return Err(self.create_expected_error("a number"));
        } else if rest.starts_with(b"0x") {
            length = 2 + self.count_matching_bytes(2, |byte| byte.is_ascii_hexdigit());
        } else if rest.get(length) == Some(&b'.') {
            length += 1 + digits(length + 1);
            if matches!(rest.get(length), Some(b'e' | b'E')) {
                length += 1 + usize::from(matches!(rest.get(length + 1), Some(b'+' | b'-')));
                length += digits(length);
            }
        }
        Ok(NumberLiteral { at, negative, digits: self.take_ascii(length) })
    }

    /// A decimal integer. It ends before an `x`, so it can be a dimension.
    pub fn parse_integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let at = self.at;
        let sign = usize::from(self.peek() == b'-');
        let length = self.count_matching_bytes(sign, |byte| byte.is_ascii_digit());
        if length == 0 {
            return Err(self.create_expected_error("an integer"));
        }
        let value = self.take_ascii(sign + length).parse::<i128>().ok().and_then(|value| value.try_into().ok());
        value.ok_or_else(|| self.create_error_at(at, "this integer is out of range"))
    }

    /// The bits of a literal as a value of a type; those of an integer are sign-extended.
    pub fn convert_literal(&self, number: NumberLiteral<'_>, ty: &TypeKind) -> Result<u128> {
        let signed = |bits, signedness| number.to_integer(bits, signedness).map(|value| value as u128);
        let (bits, complaint) = match *ty {
            TypeKind::Float(kind) => {
                (number.to_float_bits(kind), "a float needs a decimal point, or its bits in hexadecimal")
            }
            TypeKind::Integer { .. } | TypeKind::Index if number.is_float() => (None, "a float needs a float type"),
            TypeKind::Integer { bits, signedness } => (signed(bits, signedness), "this integer does not fit its type"),
            TypeKind::Index => (signed(64, Signedness::Signless), "this integer does not fit an index"),
            _ => (None, "a number needs an integer, index or float type"),
        };
        bits.ok_or_else(|| self.create_error_at(number.at, complaint))
    }
}
