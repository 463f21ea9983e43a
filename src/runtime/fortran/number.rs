//! Decodes and encodes numbers of any type and kind.

use std::num::Wrapping;
use std::ops::{Add, Mul, Neg, Sub};

use num_complex::{Complex, Complex64};
use rustc_apfloat::ieee::Quad;
use smallvec::SmallVec;

use crate::abi::descriptor::TypeCode;
use crate::code::arithmetic::{Evaluator, RealArithmetic};
use crate::runtime::call::ReturnValue;
use crate::runtime::integer::{decode_integer, decode_wide_integer};
use crate::runtime::real::decode_real;
use crate::runtime::wide_real::{Real16, RealFormat, WideReal, decode_quad};
use crate::runtime::{ExecutionError, Result};

/// The bytes of one element.
pub type ElementBytes = SmallVec<u8, 16>;

#[inline]
pub fn decode_logical(bytes: &[u8]) -> bool {
    decode_integer(bytes) != 0
}

/// The exact value of a real of `kind`.
pub fn decode_any_real(kind: u8, bytes: &[u8]) -> Quad {
    decode_quad(kind, decode_wide_integer(bytes) as u128)
}

/// Whether the numbers of `ty` have more than 64 bits.
pub fn is_wide_type(ty: TypeCode) -> bool {
    matches!(ty, TypeCode::Integer(16) | TypeCode::Real(10..) | TypeCode::Complex(10..))
}

/// Rejects the kinds for which accsim has no arithmetic.
pub fn check_type_supported(ty: TypeCode) -> Result<()> {
    Err(ExecutionError::unsupported(match ty {
        TypeCode::Real(4..) | TypeCode::Complex(4..) => return Ok(()),
        TypeCode::Real(kind) => format!("real({kind}) data"),
        TypeCode::Complex(kind) => format!("complex({kind}) data"),
        TypeCode::Unsigned(_) => "unsigned data".into(),
        _ => return Ok(()),
    }))
}

/// Converts `element` to the return value of a function of type `ty`.
pub fn to_return_value(ty: TypeCode, element: &[u8]) -> ReturnValue {
    match ty {
        TypeCode::Real(4) => (decode_real(element) as f32).into(),
        _ => (decode_wide_integer(element) as u128).into(),
    }
}

/// A type in which arithmetic is evaluated. Integers of all kinds wrap at 64 or 128 bits, and are truncated when encoded.
pub trait ArithmeticType:
    Copy + Default + PartialEq + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    fn get_one() -> Self;

    /// Converts an element of type `ty`, as intrinsic assignment does.
    fn decode(ty: TypeCode, bytes: &[u8]) -> Self;

    /// Encodes the number as an element of `size` bytes, in its own type category.
    fn encode(self, size: u64) -> ElementBytes;

    fn conjugate(self) -> Self {
        self
    }
}

pub type WrappingInteger = Wrapping<i64>;

macro_rules! integer_numbers {
    ($($integer:ty: $decode:ident),*) => {$(
        impl ArithmeticType for Wrapping<$integer> {
            fn get_one() -> Self {
                Wrapping(1)
            }

            #[inline]
            fn decode(_: TypeCode, bytes: &[u8]) -> Self {
                Wrapping($decode(bytes))
            }

            fn encode(self, size: u64) -> ElementBytes {
                ElementBytes::from(&i128::from(self.0).to_le_bytes()[..size.min(16) as usize])
            }
        }
    )*};
}

integer_numbers!(i64: decode_integer, i128: decode_wide_integer);

macro_rules! real_numbers {
    ($($real:ty),*) => {$(
        impl ArithmeticType for $real {
            fn get_one() -> Self {
                1.0
            }

            #[inline]
            fn decode(ty: TypeCode, bytes: &[u8]) -> Self {
                match ty {
                    TypeCode::Integer(16) => decode_wide_integer(bytes) as Self,
                    TypeCode::Integer(_) => decode_integer(bytes) as Self,
                    _ => decode_real(bytes) as Self,
                }
            }

            fn encode(self, size: u64) -> ElementBytes {
                match size {
                    4 => ElementBytes::from(&(self as f32).to_le_bytes()),
                    _ => ElementBytes::from(&f64::from(self).to_le_bytes()),
                }
            }
        }
    )*};
}

real_numbers!(f32, f64);

impl<F: RealFormat> ArithmeticType for WideReal<F> {
    fn get_one() -> Self {
        num_traits::One::one()
    }

    fn decode(ty: TypeCode, bytes: &[u8]) -> Self {
        Self(match ty {
            TypeCode::Real(kind) => F::from_quad(decode_any_real(kind, bytes)),
            _ => F::from_i128(decode_wide_integer(bytes)).value,
        })
    }

    fn encode(self, _: u64) -> ElementBytes {
        ElementBytes::from(&self.0.to_bits().to_le_bytes())
    }
}

impl<F: RealFormat> RealArithmetic for Evaluator<WideReal<F>> {
    fn create_constant(&mut self, value: f32) -> WideReal<F> {
        WideReal::from_f64(value.into())
    }

    fn subtract(&mut self, a: WideReal<F>, b: WideReal<F>) -> WideReal<F> {
        a - b
    }

    fn divide(&mut self, a: WideReal<F>, b: WideReal<F>) -> WideReal<F> {
        a / b
    }

    fn abs(&mut self, value: WideReal<F>) -> WideReal<F> {
        value.abs()
    }

    fn sqrt(&mut self, value: WideReal<F>) -> WideReal<F> {
        value.sqrt()
    }

    fn is_zero(&mut self, value: WideReal<F>) -> bool {
        value.0.is_zero()
    }
}

impl<T: ArithmeticType + num_traits::Num + Neg<Output = T>> ArithmeticType for Complex<T> {
    fn get_one() -> Self {
        Complex::new(T::get_one(), T::default())
    }

    #[inline]
    fn decode(ty: TypeCode, bytes: &[u8]) -> Self {
        let (re, im) = bytes.split_at(bytes.len() / 2);
        match ty {
            TypeCode::Complex(kind) => {
                Complex::new(T::decode(TypeCode::Real(kind), re), T::decode(TypeCode::Real(kind), im))
            }
            _ => Complex::new(T::decode(ty, bytes), T::default()),
        }
    }

    fn encode(self, size: u64) -> ElementBytes {
        [self.re, self.im].into_iter().flat_map(|part| part.encode(size / 2)).collect()
    }

    fn conjugate(self) -> Self {
        self.conj()
    }
}

/// Whether two numbers, or two logicals, are equal after conversion to their common type.
pub fn are_values_equal(left: (TypeCode, &[u8]), right: (TypeCode, &[u8])) -> bool {
    match get_common_type(left.0, right.0) {
        TypeCode::Integer(_) => decode_wide_integer(left.1) == decode_wide_integer(right.1),
        TypeCode::Logical(_) => decode_logical(left.1) == decode_logical(right.1),
        TypeCode::Real(4) => f32::decode(left.0, left.1) == f32::decode(right.0, right.1),
        ty if is_wide_type(ty) => Complex::<Real16>::decode(left.0, left.1) == Complex::decode(right.0, right.1),
        _ => Complex64::decode(left.0, left.1) == Complex64::decode(right.0, right.1),
    }
}

/// The type of an intrinsic operation on two operands.
pub fn get_common_type(left: TypeCode, right: TypeCode) -> TypeCode {
    use TypeCode::{Complex, Integer, Logical, Real};
    match (left, right) {
        (Integer(a), Integer(b)) => Integer(a.max(b)),
        (Logical(a), Logical(b)) => Logical(a.max(b)),
        (Real(a), Real(b)) => Real(a.max(b)),
        (Real(a) | Complex(a), Real(b) | Complex(b)) => Complex(a.max(b)),
        (Integer(_), other) | (other, _) => other,
    }
}

/// Calls a function that is generic over the real type of `kind`.
macro_rules! with_real {
    ($kind:expr, $function:ident($($argument:expr),*)) => {
        match $kind {
            4 => $function::<f32>($($argument),*),
            10 => $function::<$crate::runtime::wide_real::Real10>($($argument),*),
            16 => $function::<$crate::runtime::wide_real::Real16>($($argument),*),
            _ => $function::<f64>($($argument),*),
        }
    };
}

/// Calls a function that is generic over [`ArithmeticType`], at the precision of a type.
macro_rules! with_number {
    ($ty:expr, $function:ident($($argument:expr),*)) => {{
        use $crate::runtime::wide_real::{Real10, Real16};
        use num_complex::Complex;
        match $ty {
            TypeCode::Real(kind) => $crate::runtime::fortran::number::with_real!(kind, $function($($argument),*)),
            TypeCode::Complex(4) => $function::<Complex<f32>>($($argument),*),
            TypeCode::Complex(10) => $function::<Complex<Real10>>($($argument),*),
            TypeCode::Complex(16) => $function::<Complex<Real16>>($($argument),*),
            TypeCode::Complex(_) => $function::<Complex<f64>>($($argument),*),
            TypeCode::Integer(16) => $function::<std::num::Wrapping<i128>>($($argument),*),
            _ => $function::<$crate::runtime::fortran::number::WrappingInteger>($($argument),*),
        }
    }};
}

pub(super) use {with_number, with_real};
