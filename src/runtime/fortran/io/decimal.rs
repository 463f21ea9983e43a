//! Exact decimal expansions of binary floating-point numbers, and their rounding.

use std::cmp::Ordering;
use std::io::Write;

use num_bigint::BigUint;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use super::modes::RoundingMode;
use crate::runtime::wide_real::{RealFormat, decode_quad, encode_quad, with_real_format};

/// A real of any kind, widened without loss. As an item, it has as many bytes as its kind.
#[derive(Clone, Copy, Debug)]
pub struct RealValue {
    pub value: Quad,
    pub kind: u8,
}

impl RealValue {
    pub fn from_bytes(bytes: &[u8]) -> RealValue {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        RealValue { value: decode_quad(bytes.len() as u8, bits), kind: bytes.len() as u8 }
    }

    pub fn encode_into(self, bytes: &mut [u8]) {
        bytes.copy_from_slice(&encode_quad(self.kind, self.value).to_le_bytes()[..bytes.len()]);
    }

    /// The value of the intrinsic function PRECISION.
    pub fn get_precision(self) -> usize {
        match self.kind {
            4 => 6,
            8 => 15,
            10 => 18,
            _ => 33,
        }
    }

    /// The adjacent number of the same kind, above or below.
    pub fn get_adjacent_value(self, above: bool) -> RealValue {
        let value = with_real_format!(self.kind, Format => {
            let own = Format::from_quad(self.value);
            if above { own.next_up() } else { own.next_down() }.value.to_quad()
        });
        RealValue { value, ..self }
    }
}

/// The magnitude of a finite number as `integer * 2^exponent`, with the integer odd or zero.
pub fn decompose_real(value: Quad) -> (u128, i32) {
    const FRACTION_BITS: u32 = 112;
    let biased = (value.to_bits() >> FRACTION_BITS & 0x7fff) as i32;
    let integer = value.to_bits() & ((1 << FRACTION_BITS) - 1) | u128::from(biased != 0) << FRACTION_BITS;
    let exponent = biased.max(1) - Quad::MAX_EXP - FRACTION_BITS as i32;
    if integer == 0 {
        (0, 0)
    } else {
        (integer >> integer.trailing_zeros(), exponent + integer.trailing_zeros() as i32)
    }
}

/// A magnitude `0.DIGITS * 10^exponent`. The digits are ASCII, with no zero at either end; zero has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DecimalExpansion {
    pub digits: Vec<u8>,
    pub exponent: i32,
}

/// `value` as a multiple of `10^unit`, where `unit` is at most zero and at most its binary exponent.
fn scale_to_integer(value: Quad, unit: i32, power_of_five: &BigUint) -> BigUint {
    let (integer, exponent) = decompose_real(value);
    (power_of_five * integer) << (exponent - unit)
}

fn to_ascii_digits(number: &BigUint) -> Vec<u8> {
    number.to_str_radix(10).into_bytes()
}

impl DecimalExpansion {
    /// The number `digits * 10^unit`.
    pub fn new(mut digits: Vec<u8>, unit: i32) -> DecimalExpansion {
        digits.drain(..digits.iter().take_while(|&&digit| digit == b'0').count());
        let exponent = if digits.is_empty() { 0 } else { unit.saturating_add(digits.len() as i32) };
        while digits.pop_if(|digit| *digit == b'0').is_some() {}
        DecimalExpansion { digits, exponent }
    }

    pub fn from_exact_value(value: Quad) -> DecimalExpansion {
        Self::from_fixed_point(value).unwrap_or_else(|| Self::from_big_integer(value))
    }

    /// Returns `None` unless the integer part fits 64 bits, and the fraction times 100 fits 128 bits.
    fn from_fixed_point(value: Quad) -> Option<DecimalExpansion> {
        const MAX_FRACTION_BITS: u32 = 121;
        let (integer, exponent) = decompose_real(value);
        let fraction_bits = exponent.min(0).unsigned_abs();
        if fraction_bits > MAX_FRACTION_BITS || exponent > integer.leading_zeros().min(64) as i32 {
            return None;
        }
        let whole = u64::try_from((integer << exponent.max(0)) >> fraction_bits).ok()?;
        let mut digits = Vec::with_capacity(fraction_bits as usize + 24);
        write!(digits, "{whole}").ok()?;
        let whole_length = digits.len();
        let mask = (1 << fraction_bits) - 1;
        let mut fraction = integer & mask;
        while fraction != 0 {
            fraction *= 100;
            let pair = (fraction >> fraction_bits) as u8;
            digits.extend([b'0' + pair / 10, b'0' + pair % 10]);
            fraction &= mask;
        }
        let unit = whole_length as i32 - digits.len() as i32;
        Some(DecimalExpansion::new(digits, unit))
    }

    fn from_big_integer(value: Quad) -> DecimalExpansion {
        let unit = decompose_real(value).1.min(0);
        DecimalExpansion::new(
            to_ascii_digits(&scale_to_integer(value, unit, &BigUint::from(5u8).pow(unit.unsigned_abs()))),
            unit,
        )
    }

    /// The shortest expansion that parses back to `real`.
    ///
    /// If several last digits are valid, flang selects the middle one, not the one closest to the exact value, so its
    /// output differs from that of other shortest-form libraries.
    pub fn from_shortest_round_trip(real: RealValue) -> DecimalExpansion {
        if real.value.is_zero() {
            return DecimalExpansion::default();
        }
        let real = RealValue { value: real.value.abs(), ..real };
        let below = real.get_adjacent_value(false).value;
        let above = real.get_adjacent_value(true).value;
        let values = [below, real.value, if above.is_finite() { above } else { real.value }];
        let unit = values.iter().fold(0, |unit, &value| unit.min(decompose_real(value).1));
        let power_of_five = BigUint::from(5u8).pow(unit.unsigned_abs());
        let [below, middle, above] = values.map(|value| scale_to_integer(value, unit, &power_of_five));
        let mut high = to_ascii_digits(&((above + &middle - 1u8) >> 1));
        let mut low = to_ascii_digits(&((below + &middle + 1u8) >> 1));
        low.splice(..0, std::iter::repeat_n(b'0', high.len().saturating_sub(low.len())));
        let Some(last) =
            low.iter().zip(&high).position(|(low, high)| low != high).filter(|&index| low[index] < high[index])
        else {
            return DecimalExpansion::from_exact_value(real.value);
        };
        let dropped = high.len() - last - 1;
        high[last] -= (high[last] - low[last]) / 2;
        high.truncate(last + 1);
        DecimalExpansion::new(high, unit + dropped as i32)
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// Rounds to `digit_count` digits. A negative count rounds at a position to the left of the first digit.
    pub fn round_to_digits(&self, digit_count: i64, rounding: RoundingMode, is_negative: bool) -> DecimalExpansion {
        if self.is_zero() || digit_count >= self.digits.len() as i64 {
            return self.clone();
        }
        let (head, tail) = self.digits.split_at(digit_count.max(0) as usize);
        let to_half = if digit_count < 0 { Ordering::Less } else { tail.cmp(b"5") };
        let mut digits = head.to_vec();
        let mut unit = (i64::from(self.exponent) - digit_count) as i32;
        if rounding.should_round_up(is_negative, to_half, head.last().is_some_and(|digit| digit % 2 == 1)) {
            while digits.pop_if(|digit| *digit == b'9').is_some() {
                unit += 1;
            }
            match digits.last_mut() {
                Some(digit) => *digit += 1,
                None => digits.push(b'1'),
            }
        }
        DecimalExpansion::new(digits, unit)
    }

    /// The digit at `index`, where the first has index zero and zeros extend both ways.
    pub fn get_digit(&self, index: i64) -> u8 {
        usize::try_from(index).ok().and_then(|index| self.digits.get(index).copied()).unwrap_or(b'0')
    }

    fn compare_magnitude(&self, other: &DecimalExpansion) -> Ordering {
        (!self.is_zero(), self.exponent, &self.digits).cmp(&(!other.is_zero(), other.exponent, &other.digits))
    }

    /// Converts this magnitude and the sign to a binary number under `rounding`.
    pub fn to_real(&self, is_negative: bool, kind: u8, rounding: RoundingMode) -> RealValue {
        let text = format!("0.{}0e{}", String::from_utf8_lossy(&self.digits), self.exponent);
        // The standard library's parser is faster.
        let nearest = match kind {
            4 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
            8 => text.parse::<f64>().ok().map(|value| value.to_bits().into()),
            _ => with_real_format!(kind, Format => text.parse::<Format>().ok().map(Format::to_bits)),
        };
        let mut real = RealValue { value: nearest.map_or(Quad::NAN, |bits| decode_quad(kind, bits)), kind };
        if matches!(rounding, RoundingMode::Up | RoundingMode::Down | RoundingMode::Zero) && real.value.is_finite() {
            let away = rounding.should_round_up(is_negative, Ordering::Less, false);
            if self.compare_magnitude(&DecimalExpansion::from_exact_value(real.value))
                == if away { Ordering::Greater } else { Ordering::Less }
            {
                real = real.get_adjacent_value(away);
            }
        }
        RealValue { value: if is_negative { -real.value } else { real.value }, kind }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn shortest_expansion_round_trips(
            double in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL,
            single in prop::num::f32::NORMAL,
        ) {
            for bytes in [&double.to_le_bytes()[..], &single.to_le_bytes()] {
                let real @ RealValue { value, kind } = RealValue::from_bytes(bytes);
                let expansion = DecimalExpansion::from_shortest_round_trip(real);
                prop_assert_eq!(expansion.to_real(value.is_negative(), kind, RoundingMode::Nearest).value, value);
            }
        }

        #[test]
        fn fixed_point_expansion_matches_big_integers(fraction in 1f64..2.0, exponent in -130..70) {
            for number in [fraction, f64::from(fraction as f32), 1.0, 0.0] {
                let value = RealValue::from_bytes(&(number * 2f64.powi(exponent)).to_le_bytes()).value;
                prop_assert_eq!(DecimalExpansion::from_exact_value(value), DecimalExpansion::from_big_integer(value));
            }
        }

        #[test]
        fn rounding_to_nearest_matches_std(value in prop::num::f64::NORMAL, digit_count in 1usize..25) {
            let text = format!("{:.*e}", digit_count - 1, value.abs());
            let (digits, exponent) = text.split_once('e').unwrap();
            let unit = exponent.parse::<i32>().unwrap() + 1 - digit_count as i32;
            let expected = DecimalExpansion::new(digits.replace('.', "").into(), unit);
            let exact = DecimalExpansion::from_exact_value(RealValue::from_bytes(&value.to_le_bytes()).value);
            prop_assert_eq!(exact.round_to_digits(digit_count as i64, RoundingMode::Nearest, false), expected);
        }
    }
}
