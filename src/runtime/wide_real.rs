//! Reals of kinds 10 and 16, for which Rust has no type.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use astro_float_num::{BigFloat, Consts, RoundingMode, Sign};
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, ParseError, Round};

use super::call::{ReturnValue, RoutineCall};

/// A format whose every value is exact in quadruple precision.
pub trait RealFormat: Float + FloatConvert<Quad> {
    fn from_quad(value: Quad) -> Self;

    fn to_quad(self) -> Quad {
        FloatConvert::<Quad>::convert(self, &mut false).value
    }

    /// Ignores the bits of `bits` beyond the format's size.
    fn from_padded_bits(bits: u128) -> Self {
        Self::from_bits(bits & (u128::MAX >> (128 - Self::BITS)))
    }
}

macro_rules! real_formats {
    ($($format:ty),*) => {$(
        impl RealFormat for $format {
            fn from_quad(value: Quad) -> Self {
                value.convert(&mut false).value
            }
        }
    )*};
}

real_formats!(Single, Double, X87DoubleExtended, Quad);

/// Evaluates `body` with `Format` as the [`RealFormat`] of the real kind `kind`.
macro_rules! with_real_format {
    ($kind:expr, $format:ident => $body:expr) => {
        match $kind {
            4 => {
                type $format = rustc_apfloat::ieee::Single;
                $body
            }
            8 => {
                type $format = rustc_apfloat::ieee::Double;
                $body
            }
            10 => {
                type $format = rustc_apfloat::ieee::X87DoubleExtended;
                $body
            }
            _ => {
                type $format = rustc_apfloat::ieee::Quad;
                $body
            }
        }
    };
}

pub(super) use with_real_format;

/// The value of the real of `kind` that has the encoding `bits`.
pub fn decode_quad(kind: u8, bits: u128) -> Quad {
    with_real_format!(kind, Format => Format::from_padded_bits(bits).to_quad())
}

/// The encoding of the real of `kind` that is nearest to `value`.
pub fn encode_quad(kind: u8, value: Quad) -> u128 {
    with_real_format!(kind, Format => Format::from_quad(value).to_bits())
}

/// A real with Rust's operators, which round to nearest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct WideReal<F>(pub F);

pub type Real10 = WideReal<X87DoubleExtended>;
pub type Real16 = WideReal<Quad>;

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<F: Float> $operator for WideReal<F> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0).value)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div, Rem rem);

impl<F: Float> Neg for WideReal<F> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<F: Float> Default for WideReal<F> {
    fn default() -> Self {
        Self(F::ZERO)
    }
}

impl<F: Float> num_traits::Zero for WideReal<F> {
    fn zero() -> Self {
        Self(F::ZERO)
    }

    fn is_zero(&self) -> bool {
        self.0.is_zero()
    }
}

impl<F: Float> num_traits::One for WideReal<F> {
    fn one() -> Self {
        Self(F::from_u128(1).value)
    }
}

impl<F: Float> num_traits::Num for WideReal<F> {
    type FromStrRadixErr = ParseError;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, ParseError> {
        if radix == 10 { text.parse().map(Self) } else { Err(ParseError("the radix is not 10")) }
    }
}

impl<F: Float> From<WideReal<F>> for ReturnValue {
    fn from(value: WideReal<F>) -> Self {
        value.0.to_bits().into()
    }
}

impl From<u128> for ReturnValue {
    fn from(bits: u128) -> Self {
        Self([bits as u64, (bits >> 64) as u64])
    }
}

impl RoutineCall<'_> {
    /// The 128-bit number at position `part` of the argument at `index`. A single word is extended with zeros.
    pub fn get_wide_bits(&self, index: usize, part: usize) -> u128 {
        let words = &self.words(index)[2 * part..];
        u128::from(words[0]) | u128::from(words.get(1).copied().unwrap_or(0)) << 64
    }

    pub fn get_wide_real<F: RealFormat>(&self, index: usize) -> WideReal<F> {
        WideReal(F::from_padded_bits(self.get_wide_bits(index, 0)))
    }
}

/// The precision in bits of intermediate results. It leaves no visible double rounding.
pub const WORKING_PRECISION: usize = 256;
pub const WORKING_ROUNDING: RoundingMode = RoundingMode::ToEven;

impl<F: RealFormat> WideReal<F> {
    pub fn from_f64(value: f64) -> Self {
        Self(F::from_quad(decode_quad(8, value.to_bits().into())))
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    pub fn sqrt(self) -> Self {
        self.apply_function(f64::sqrt, |x, _| x.sqrt(WORKING_PRECISION, WORKING_ROUNDING))
    }

    /// Applies `function`. `double` is the same function, which gives the results at zero, infinity and NaN.
    pub fn apply_function(self, double: fn(f64) -> f64, function: impl Fn(&BigFloat, &mut Consts) -> BigFloat) -> Self {
        if !self.0.is_finite_non_zero() {
            let result = double(f64::from_bits(encode_quad(8, self.0.to_quad()) as u64));
            if !result.is_normal() || result.fract() == 0.0 {
                return Self::from_f64(result);
            }
        }
        Self::compute_rounded(|constants| function(&self.to_big_float(), constants))
    }

    /// Rounds the result of a computation at [`WORKING_PRECISION`].
    pub fn compute_rounded(compute: impl FnOnce(&mut Consts) -> BigFloat) -> Self {
        let result = compute(&mut Consts::new().expect("the constants start with one word each"));
        let magnitude = match result.as_raw_parts() {
            _ if result.is_nan() => F::NAN,
            None => F::INFINITY,
            Some(([lower_words @ .., middle, high], _, _, exponent, _)) => {
                // The lowest bit records whether any lower one is set, so that one rounding gives the nearest value.
                let is_inexact = lower_words.iter().any(|&word| word != 0);
                let significand = u128::from(*high) << 64 | u128::from(*middle) | u128::from(is_inexact);
                F::from_u128(significand).value.scalbn_r(exponent.saturating_sub(128), Round::NearestTiesToEven)
            }
            Some((words, _, _, exponent, _)) => {
                F::from_u128(words.first().copied().unwrap_or(0).into()).value.scalbn(exponent.saturating_sub(64))
            }
        };
        Self(if result.is_negative() { -magnitude } else { magnitude })
    }

    pub fn to_big_float(self) -> BigFloat {
        let value = self.0.to_quad();
        match value.partial_cmp(&Quad::ZERO) {
            None => astro_float_num::NAN,
            Some(Ordering::Equal) => BigFloat::new(WORKING_PRECISION),
            Some(Ordering::Greater) if value.is_infinite() => astro_float_num::INF_POS,
            Some(Ordering::Less) if value.is_infinite() => astro_float_num::INF_NEG,
            Some(order) => {
                let exponent = value.ilogb() + 1;
                let significand = value.abs().scalbn(128 - exponent).to_u128(128).value;
                let sign = if order.is_lt() { Sign::Neg } else { Sign::Pos };
                BigFloat::from_words(&[significand as u64, (significand >> 64) as u64], sign, exponent)
            }
        }
    }
}
