//! The intrinsic functions of reals of kinds 10 and 16. flang evaluates most in quadruple precision for both kinds.
//!
//! A routine with a complex result takes a last argument that selects the real or the imaginary part.

use astro_float_num::{BigFloat, Consts, RoundingMode};
use num_complex::Complex;
use num_traits::One;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended as Extended};
use rustc_apfloat::{Float, Round};

use super::FortranRuntime;
use super::numeric::check_divisor;
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;
use crate::runtime::integer::raise_to_power;
use crate::runtime::wide_real::{
    Real16, RealFormat, WORKING_PRECISION as PRECISION, WORKING_ROUNDING as ROUNDING, WideReal,
};

routines! { Pure |call, runtime: &FortranRuntime<'_>|
    "SqrtF128" (Wide) -> Wide => get_quad(call, 0).sqrt(),
    "ExpF128" (Wide) -> Wide => compute_exp(get_quad(call, 0)),
    "LogF128" (Wide) -> Wide => apply_function(call, f64::ln, BigFloat::ln),
    "Log10F128" (Wide) -> Wide => apply_function(call, f64::log10, BigFloat::log10),
    "SinF128" (Wide) -> Wide => apply_function(call, f64::sin, BigFloat::sin),
    "CosF128" (Wide) -> Wide => apply_function(call, f64::cos, BigFloat::cos),
    "TanF128" (Wide) -> Wide => apply_function(call, f64::tan, BigFloat::tan),
    "AsinF128" (Wide) -> Wide => apply_function(call, f64::asin, BigFloat::asin),
    "AcosF128" (Wide) -> Wide => apply_function(call, f64::acos, BigFloat::acos),
    "AtanF128" (Wide) -> Wide => apply_function(call, f64::atan, BigFloat::atan),
    "SinhF128" (Wide) -> Wide => apply_function(call, f64::sinh, BigFloat::sinh),
    "CoshF128" (Wide) -> Wide => apply_function(call, f64::cosh, BigFloat::cosh),
    "TanhF128" (Wide) -> Wide => apply_function(call, f64::tanh, BigFloat::tanh),
    "AsinhF128" (Wide) -> Wide => apply_function(call, f64::asinh, BigFloat::asinh),
    "AcoshF128" (Wide) -> Wide => apply_function(call, f64::acosh, BigFloat::acosh),
    "AtanhF128" (Wide) -> Wide => apply_function(call, f64::atanh, BigFloat::atanh),
    "Atan2F128" (Wide Wide) -> Wide => compute_atan2(get_quad(call, 0), get_quad(call, 1)),
    "HypotF128" (Wide Wide) -> Wide => compute_hypot(get_quad(call, 0), get_quad(call, 1)),
    "PowF128" (Wide Wide) -> Wide => compute_power(get_quad(call, 0), get_quad(call, 1)),
    "FloorF128" (Wide) -> Wide => round_to_integral(call, Round::TowardNegative),
    "CeilF128" (Wide) -> Wide => round_to_integral(call, Round::TowardPositive),
    "RoundF128" (Wide) -> Wide => round_to_integral(call, Round::NearestTiesToAway),
    "TruncF128" (Wide) -> Wide => round_to_integral(call, Round::TowardZero),
    "LroundF128" | "LlroundF128" (Wide) -> Int => {
        round_to_integral(call, Round::NearestTiesToAway).0.to_i128(64).value as i64
    },
    "CAbsF128" (WideComplex) -> Wide => compute_hypot(get_complex(call).re, get_complex(call).im),
    "CSqrtF128" (WideComplex Int) -> Wide => select_part(call, compute_complex_sqrt(get_complex(call))),
    "CExpF128" (WideComplex Int) -> Wide => {
        let z = get_complex(call);
        let rotation = [(f64::cos as fn(f64) -> f64, BigFloat::cos as BigFunction), (f64::sin, BigFloat::sin)];
        let [re, im] = rotation.map(|(double, function)| compute_exp(z.re) * evaluate_function(z.im, double, function));
        select_part(call, Complex::new(re, im))
    },
    "CLogF128" (WideComplex Int) -> Wide => {
        let z = get_complex(call);
        let re = evaluate_function(compute_hypot(z.re, z.im), f64::ln, BigFloat::ln);
        select_part(call, Complex::new(re, compute_atan2(z.im, z.re)))
    },
    "cqpowi" | "cqpowk" (WideComplex Int Int) -> Wide => {
        select_part(call, raise_to_power(get_complex(call), call.get_integer(1), Complex::one()))
    },
    "Exponent10_4" (Wide) -> Int => get_exponent::<Extended>(call, i32::MAX.into()),
    "Exponent10_8" (Wide) -> Int => get_exponent::<Extended>(call, i64::MAX),
    "Exponent16_4" (Wide) -> Int => get_exponent::<Quad>(call, i32::MAX.into()),
    "Exponent16_8" (Wide) -> Int => get_exponent::<Quad>(call, i64::MAX),
    "Fraction10" (Wide) -> Wide => set_exponent::<Extended>(call, 0),
    "Fraction16" (Wide) -> Wide => set_exponent::<Quad>(call, 0),
    "SetExponent10" (Wide Int) -> Wide => set_exponent::<Extended>(call, call.get_integer(1)),
    "SetExponent16" (Wide Int) -> Wide => set_exponent::<Quad>(call, call.get_integer(1)),
    "RRSpacing10" (Wide) -> Wide => set_exponent::<Extended>(call, Extended::PRECISION as i64).abs(),
    "RRSpacing16" (Wide) -> Wide => set_exponent::<Quad>(call, Quad::PRECISION as i64).abs(),
    "Scale10" (Wide Int) -> Wide => scale_real(call.get_wide_real::<Extended>(0).0, call.get_integer(1)),
    "Scale16" (Wide Int) -> Wide => scale_real(call.get_wide_real::<Quad>(0).0, call.get_integer(1)),
    "Spacing10" (Wide) -> Wide => compute_spacing::<Extended>(call),
    "Spacing16" (Wide) -> Wide => compute_spacing::<Quad>(call),
    "Nearest10" (Wide Int) -> Wide => find_nearest::<Extended>(call),
    "Nearest16" (Wide Int) -> Wide => find_nearest::<Quad>(call),
    "ModReal10" (Wide Wide Source) -> Wide => compute_remainder::<Extended>(call, false)?,
    "ModReal16" (Wide Wide Source) -> Wide => compute_remainder::<Quad>(call, false)?,
    "ModuloReal10" (Wide Wide Source) -> Wide => compute_remainder::<Extended>(call, true)?,
    "ModuloReal16" (Wide Wide Source) -> Wide => compute_remainder::<Quad>(call, true)?,
}

type BigFunction = fn(&BigFloat, usize, RoundingMode, &mut Consts) -> BigFloat;

fn get_quad(call: &RoutineCall<'_>, index: usize) -> Real16 {
    call.get_wide_real(index)
}

fn get_complex(call: &RoutineCall<'_>) -> Complex<Real16> {
    let [re, im] = [0, 1].map(|part| WideReal(Quad::from_bits(call.get_wide_bits(0, part))));
    Complex::new(re, im)
}

fn select_part(call: &RoutineCall<'_>, z: Complex<Real16>) -> Real16 {
    if call.get_bool(call.argument_count() - 1) { z.im } else { z.re }
}

fn evaluate_function(x: Real16, double: fn(f64) -> f64, function: BigFunction) -> Real16 {
    x.apply_function(double, |x, constants| function(x, PRECISION, ROUNDING, constants))
}

fn apply_function(call: &RoutineCall<'_>, double: fn(f64) -> f64, function: BigFunction) -> Real16 {
    evaluate_function(get_quad(call, 0), double, function)
}

fn compute_exp(x: Real16) -> Real16 {
    evaluate_function(x, f64::exp, BigFloat::exp)
}

fn round_to_integral(call: &RoutineCall<'_>, rounding: Round) -> Real16 {
    WideReal(get_quad(call, 0).0.round_to_integral(rounding).value)
}

fn compute_atan2(y: Real16, x: Real16) -> Real16 {
    // The limits at zero and at infinity depend only on the signs.
    let ratio = match (y.0.is_zero(), y.0.is_infinite() && x.0.is_infinite()) {
        (true, _) if !x.0.is_nan() => BigFloat::new(PRECISION),
        (_, true) => BigFloat::from_word(1, PRECISION),
        _ => y.abs().to_big_float().div(&x.abs().to_big_float(), PRECISION, ROUNDING),
    };
    let angle = Real16::compute_rounded(|constants| {
        let angle = ratio.atan(PRECISION, ROUNDING, constants);
        if x.0.is_negative() { constants.pi(PRECISION, ROUNDING).sub(&angle, PRECISION, ROUNDING) } else { angle }
    });
    WideReal(angle.0.copy_sign(y.0))
}

fn compute_hypot(x: Real16, y: Real16) -> Real16 {
    let [x, y] = [x, y].map(|side| side.to_big_float().powi(2, PRECISION, ROUNDING));
    Real16::compute_rounded(|_| x.add(&y, PRECISION, ROUNDING).sqrt(PRECISION, ROUNDING))
}

fn compute_power(base: Real16, exponent: Real16) -> Real16 {
    // With no rounding to perform, an exact result such as `4 ** 0.5` needs no search for its last bit.
    let compute = |constants: &mut Consts| {
        base.abs().to_big_float().pow(&exponent.to_big_float(), PRECISION, RoundingMode::None, constants)
    };
    let magnitude = Real16::compute_rounded(compute);
    if !base.0.is_negative() {
        magnitude
    } else if exponent.0.is_integer() {
        if exponent.0.scalbn(-1).is_integer() { magnitude } else { -magnitude }
    } else if base.0.is_finite_non_zero() && exponent.0.is_finite() {
        WideReal(Quad::NAN)
    } else {
        magnitude
    }
}

fn compute_complex_sqrt(z: Complex<Real16>) -> Complex<Real16> {
    let half = Real16::from_f64(0.5);
    let larger = (half * compute_hypot(z.re, z.im) + half * z.re.abs()).sqrt();
    let smaller = if larger.0.is_zero() { larger } else { half * (z.im.abs() / larger) };
    let [re, im] = if z.re.0.is_negative() { [smaller, larger] } else { [larger, smaller] };
    Complex::new(re, WideReal(im.0.copy_sign(z.im.0)))
}

fn get_exponent<F: RealFormat>(call: &RoutineCall<'_>, huge: i64) -> i64 {
    let x = call.get_wide_real::<F>(0).0;
    match x.is_finite() {
        true if x.is_zero() => 0,
        true => i64::from(x.ilogb()) + 1,
        false => huge,
    }
}

fn scale_real<F: RealFormat>(x: F, exponent: i64) -> WideReal<F> {
    WideReal(x.scalbn(exponent.clamp(i32::MIN.into(), i32::MAX.into()) as i32))
}

fn set_exponent<F: RealFormat>(call: &RoutineCall<'_>, exponent: i64) -> WideReal<F> {
    let x = call.get_wide_real::<F>(0).0;
    if x.is_finite() { scale_real(x.frexp(&mut 0), exponent) } else { WideReal(F::NAN) }
}

fn compute_spacing<F: RealFormat>(call: &RoutineCall<'_>) -> WideReal<F> {
    let x = call.get_wide_real::<F>(0).0;
    WideReal(match x.is_finite() {
        true if x.is_zero() => F::smallest_normalized(),
        true => F::from_u128(1).value.scalbn(x.ilogb() + 1 - F::PRECISION as i32).max(F::smallest_normalized()),
        false => F::NAN,
    })
}

fn find_nearest<F: RealFormat>(call: &RoutineCall<'_>) -> WideReal<F> {
    let x = call.get_wide_real::<F>(0).0;
    WideReal(if call.get_bool(1) { x.next_up() } else { x.next_down() }.value)
}

/// Computes MOD, or MODULO if `is_floored`.
fn compute_remainder<F: RealFormat>(call: &RoutineCall<'_>, is_floored: bool) -> Result<WideReal<F>> {
    let divisor = call.get_wide_real::<F>(1);
    check_divisor(divisor.0.is_zero(), is_floored)?;
    let rest = call.get_wide_real::<F>(0) % divisor;
    let has_other_sign = !rest.0.is_zero() && rest.0.is_negative() != divisor.0.is_negative();
    Ok(if is_floored && has_other_sign { rest + divisor } else { rest })
}
