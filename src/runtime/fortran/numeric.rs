//! Numeric intrinsic functions that flang does not expand: the model of real numbers, kinds, powers, Bessel functions.

use num_complex::{Complex32, Complex64};

use super::FortranRuntime;
use super::array::create_intrinsic_mold;
use super::number::ArithmeticType;
use crate::abi::descriptor::TypeCode;
use crate::runtime::call::RoutineCall;
use crate::runtime::integer::{decode_integer, raise_to_power};
use crate::runtime::{ExecutionError, Result};

// A real(4) is widened wherever the result is exact, or is rounded only once.
routines! { Pure |call, runtime: &FortranRuntime<'_>|
    "Exponent4_4" (Real) -> Int => get_exponent(call.get_f32(0).into(), i32::MAX.into()),
    "Exponent4_8" (Real) -> Int => get_exponent(call.get_f32(0).into(), i64::MAX),
    "Exponent8_4" (Real) -> Int => get_exponent(call.get_f64(0), i32::MAX.into()),
    "Exponent8_8" (Real) -> Int => get_exponent(call.get_f64(0), i64::MAX),
    "Fraction4" (Real) -> Real => get_fraction(call.get_f32(0).into()) as f32,
    "Fraction8" (Real) -> Real => get_fraction(call.get_f64(0)),
    "Scale4" (Real Int) -> Real => scale_real(call.get_f32(0).into(), call.get_integer(1)) as f32,
    "Scale8" (Real Int) -> Real => scale_real(call.get_f64(0), call.get_integer(1)),
    "SetExponent4" (Real Int) -> Real => scale_real(get_fraction(call.get_f32(0).into()), call.get_integer(1)) as f32,
    "SetExponent8" (Real Int) -> Real => scale_real(get_fraction(call.get_f64(0)), call.get_integer(1)),
    "RRSpacing4" (Real) -> Real => {
        scale_real(get_fraction(call.get_f32(0).into()).abs(), f32::MANTISSA_DIGITS.into()) as f32
    },
    "RRSpacing8" (Real) -> Real => scale_real(get_fraction(call.get_f64(0)).abs(), f64::MANTISSA_DIGITS.into()),
    "Spacing4" (Real) -> Real => {
        compute_spacing(call.get_f32(0).into(), f32::MANTISSA_DIGITS, f32::MIN_POSITIVE.into()) as f32
    },
    "Spacing8" (Real) -> Real => compute_spacing(call.get_f64(0), f64::MANTISSA_DIGITS, f64::MIN_POSITIVE),
    "Nearest4" (Real Int) -> Real => {
        if call.get_bool(1) { call.get_f32(0).next_up() } else { call.get_f32(0).next_down() }
    },
    "Nearest8" (Real Int) -> Real => {
        if call.get_bool(1) { call.get_f64(0).next_up() } else { call.get_f64(0).next_down() }
    },
    "ModReal4" (Real Real Source) -> Real => {
        compute_remainder(call.get_f32(0).into(), call.get_f32(1).into(), false)? as f32
    },
    "ModReal8" (Real Real Source) -> Real => compute_remainder(call.get_f64(0), call.get_f64(1), false)?,
    "ModuloReal4" (Real Real Source) -> Real => {
        compute_remainder(call.get_f32(0).into(), call.get_f32(1).into(), true)? as f32
    },
    "ModuloReal8" (Real Real Source) -> Real => compute_remainder(call.get_f64(0), call.get_f64(1), true)?,
    "ErfcScaled4" (Real) -> Real => compute_erfc_scaled(call.get_f32(0).into()) as f32,
    "ErfcScaled8" (Real) -> Real => compute_erfc_scaled(call.get_f64(0)),
    "FPow4i" | "FPow4k" (Real Int) -> Real => raise_to_power(call.get_f32(0), call.get_integer(1), 1.0),
    "FPow8i" | "FPow8k" (Real Int) -> Real => raise_to_power(call.get_f64(0), call.get_integer(1), 1.0),
    "cpowi" | "cpowk" (Complex Int) -> Complex => {
        raise_to_power(call.get_complex32(0), call.get_integer(1), Complex32::ONE)
    },
    "zpowi" | "zpowk" (Complex Int) -> Complex => {
        raise_to_power(call.get_complex64(0), call.get_integer(1), Complex64::ONE)
    },
    "SelectedIntKind" (Ptr Int Ptr Int) -> Int => {
        select_smallest_kind(call, &[(1, 2), (2, 4), (4, 9), (8, 18), (16, 38)])?
    },
    "SelectedLogicalKind" (Ptr Int Ptr Int) -> Int => select_smallest_kind(call, &[(1, 8), (2, 16), (4, 32), (8, 64)])?,
    "SelectedRealKind" (Ptr Int Ptr Int Ptr Int Ptr Int) -> Int => select_real_kind(call)?,
    "SelectedCharKind" (Ptr Int Ptr Int) -> Int => {
        match call.read_text(2)?.trim_ascii().to_ascii_uppercase().as_slice() {
            b"ASCII" | b"DEFAULT" => 1,
            b"UCS-2" => 2,
            b"ISO_10646" | b"UCS-4" => 4,
            _ => -1,
        }
    },
    "BesselJn_4" (Desc Int Int Real Real Real Source) => {
        compute_bessel_array(call, 4, libm::jn, call.get_f32(3).into())?
    },
    "BesselJn_8" (Desc Int Int Real Real Real Source) => compute_bessel_array(call, 8, libm::jn, call.get_f64(3))?,
    "BesselYn_4" (Desc Int Int Real Real Real Source) => {
        compute_bessel_array(call, 4, libm::yn, call.get_f32(3).into())?
    },
    "BesselYn_8" (Desc Int Int Real Real Real Source) => compute_bessel_array(call, 8, libm::yn, call.get_f64(3))?,
    "BesselJnX0_4" (Desc Int Int Source) => compute_bessel_array(call, 4, libm::jn, 0.0)?,
    "BesselJnX0_8" (Desc Int Int Source) => compute_bessel_array(call, 8, libm::jn, 0.0)?,
    "BesselYnX0_4" (Desc Int Int Source) => compute_bessel_array(call, 4, libm::yn, 0.0)?,
    "BesselYnX0_8" (Desc Int Int Source) => compute_bessel_array(call, 8, libm::yn, 0.0)?,
}

fn get_exponent(x: f64, huge: i64) -> i64 {
    if x.is_finite() { libm::frexp(x).1.into() } else { huge }
}

fn get_fraction(x: f64) -> f64 {
    if x.is_finite() { libm::frexp(x).0 } else { f64::NAN }
}

fn scale_real(x: f64, exponent: i64) -> f64 {
    libm::scalbn(x, exponent.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

fn compute_spacing(x: f64, digits: u32, tiny: f64) -> f64 {
    match x {
        0.0 => tiny,
        _ if x.is_finite() => scale_real(1.0, get_exponent(x, 0) - i64::from(digits)).max(tiny),
        _ => f64::NAN,
    }
}

/// Rejects a zero divisor of MOD, or of MODULO if `is_floored`.
pub fn check_divisor(is_zero: bool, is_floored: bool) -> Result<()> {
    let name = if is_floored { "MODULO" } else { "MOD" };
    if is_zero { Err(ExecutionError::program_error(format!("{name}: the divisor P is 0"))) } else { Ok(()) }
}

/// Computes MOD, or MODULO if `is_floored`.
fn compute_remainder(a: f64, p: f64, is_floored: bool) -> Result<f64> {
    check_divisor(p == 0.0, is_floored)?;
    let rest = a % p;
    Ok(if is_floored && rest != 0.0 && (rest < 0.0) != (p < 0.0) { rest + p } else { rest })
}

fn compute_erfc_scaled(x: f64) -> f64 {
    if x < 10.0 {
        // The square is split so that its rounding error is not magnified.
        let square = x * x;
        return square.exp() * x.mul_add(x, -square).exp() * libm::erfc(x);
    }
    // Laplace's continued fraction, which converges within 40 terms for `x >= 10`.
    let denominator = (1..40).rev().fold(x, |tail, k| x + f64::from(k) / 2.0 / tail);
    std::f64::consts::FRAC_2_SQRT_PI / 2.0 / denominator
}

/// Reads an optional integer whose address is argument `index`, and whose kind is the next argument.
fn read_optional_integer(call: &mut RoutineCall<'_>, index: usize) -> Result<Option<i64>> {
    let address = call.get_address(index);
    let kind = call.get_integer(index + 1) as u64;
    (!address.is_null()).then(|| call.read_bytes(address, kind).map(decode_integer)).transpose()
}

fn select_smallest_kind(call: &mut RoutineCall<'_>, kinds: &[(i32, i64)]) -> Result<i32> {
    let requested = read_optional_integer(call, 2)?.unwrap_or(0);
    Ok(kinds.iter().find(|&&(_, maximum)| requested <= maximum).map_or(-1, |&(kind, _)| kind))
}

fn select_real_kind(call: &mut RoutineCall<'_>) -> Result<i32> {
    /// Each kind, with its precision and range.
    const KINDS: [(i32, i64, i64); 6] =
        [(2, 3, 4), (3, 2, 37), (4, 6, 37), (8, 15, 307), (10, 18, 4931), (16, 33, 4931)];
    let precision = read_optional_integer(call, 2)?.unwrap_or(0);
    let range = read_optional_integer(call, 4)?.unwrap_or(0);
    if read_optional_integer(call, 6)?.is_some_and(|radix| radix != 2) {
        return Ok(-5);
    }
    let (_, max_precision, max_range) = KINDS[KINDS.len() - 1];
    let failure = -i32::from(precision > max_precision) - 2 * i32::from(range > max_range);
    Ok(KINDS.iter().find(|entry| precision <= entry.1 && range <= entry.2).map_or(failure, |entry| entry.0))
}

fn compute_bessel_array(call: &mut RoutineCall<'_>, kind: u8, function: fn(i32, f64) -> f64, x: f64) -> Result<()> {
    let first = call.get_integer(1) as i32;
    let last = call.get_integer(2) as i32;
    let result =
        call.allocate_result(&create_intrinsic_mold(TypeCode::Real(kind)), [i64::from(last) - i64::from(first) + 1])?;
    result
        .iter_addresses()
        .zip(first..=last)
        .try_for_each(|(address, n)| call.write_bytes(address, &function(n, x).encode(kind.into())))
}
