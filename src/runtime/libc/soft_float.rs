//! Arithmetic on reals of more than 64 bits, which a compiler's support library provides.
//!
//! The first argument of each `accsim.real` routine is the Fortran kind of its reals.

use num_traits::One;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};
use rustc_apfloat::{Float, Round};

use super::LibcState;
use super::fenv::get_class_bit;
use crate::runtime::call::RoutineCall;
use crate::runtime::integer::raise_to_power;
use crate::runtime::wide_real::{RealFormat, WideReal, decode_quad, encode_quad, with_real_format};

/// Evaluates `body` for the reals `a` and `b`, which are the first and the last argument after the kind.
macro_rules! compute {
    ($call:ident, |$a:pat_param, $b:pat_param| $body:expr) => {
        with_real_format!($call.get_integer(0), Format => {
            let $a = $call.get_wide_real::<Format>(1);
            let $b = $call.get_wide_real::<Format>($call.argument_count() - 1);
            $body.0.to_bits()
        })
    };
}

routines! { Pure |call, libc: &LibcState<'_>|
    "accsim.real.add" (Int Wide Wide) -> Wide => compute!(call, |a, b| a + b),
    "accsim.real.sub" (Int Wide Wide) -> Wide => compute!(call, |a, b| a - b),
    "accsim.real.mul" (Int Wide Wide) -> Wide => compute!(call, |a, b| a * b),
    "accsim.real.div" (Int Wide Wide) -> Wide => compute!(call, |a, b| a / b),
    "accsim.real.rem" (Int Wide Wide) -> Wide => compute!(call, |a, b| a % b),
    "accsim.real.maxnum" (Int Wide Wide) -> Wide => compute!(call, |a, b| WideReal(a.0.max(b.0))),
    "accsim.real.minnum" (Int Wide Wide) -> Wide => compute!(call, |a, b| WideReal(a.0.min(b.0))),
    "accsim.real.copysign" (Int Wide Wide) -> Wide => compute!(call, |a, b| WideReal(a.0.copy_sign(b.0))),
    "accsim.real.neg" (Int Wide) -> Wide => compute!(call, |a, _| -a),
    "accsim.real.abs" (Int Wide) -> Wide => compute!(call, |a, _| a.abs()),
    "accsim.real.sqrt" (Int Wide) -> Wide => compute!(call, |a, _| a.sqrt()),
    "accsim.real.round" (Int Wide) -> Wide => {
        compute!(call, |a, _| WideReal(a.0.round_to_integral(Round::NearestTiesToAway).value))
    },
    "accsim.real.powi" (Int Wide Int) -> Wide => {
        compute!(call, |a, _| raise_to_power(a, call.get_integer(2), WideReal::one()))
    },
    // The result compares with zero as the first real does with the second.
    "accsim.real.compare" (Int Wide Wide) -> Real => {
        get_quad(call, 1).partial_cmp(&get_quad(call, 2)).map_or(f64::NAN, |order| f64::from(order as i8))
    },
    "accsim.real.is_class" (Int Wide Int) -> Int => with_real_format!(call.get_integer(0), Format => {
        get_class_bit(call.get_wide_real::<Format>(1).0) & call.get_integer(2) != 0
    }),
    // The last argument is the kind of the result. Either real may have one word.
    "accsim.real.convert" (Int Any Int) -> Any => encode_quad(call.get_integer(2) as u8, get_quad(call, 1)),
    "accsim.real.from_integer" (Int Wide) -> Any => with_real_format!(call.get_integer(0), Format => {
        Format::from_i128(call.get_wide_bits(1, 0) as i128).value.to_bits()
    }),
    "accsim.real.to_integer" (Int Any) -> Wide => get_quad(call, 1).to_i128(128).value as u128,
    "llvm.trunc.f80" (Wide) -> Wide => truncate_real::<X87DoubleExtended>(call),
    "llvm.trunc.f128" (Wide) -> Wide => truncate_real::<Quad>(call),
}

fn get_quad(call: &RoutineCall<'_>, index: usize) -> Quad {
    decode_quad(call.get_integer(0) as u8, call.get_wide_bits(index, 0))
}

fn truncate_real<F: RealFormat>(call: &RoutineCall<'_>) -> WideReal<F> {
    WideReal(call.get_wide_real::<F>(0).0.round_to_integral(Round::TowardZero).value)
}
