//! The C math library and LLVM's intrinsics for it, except the functions that are lowered to instructions.
//!
//! Rust's own methods are preferred, since they call the same library as a native build of the program.

use num_complex::{Complex32, Complex64};

use super::{LibcFunction, LibcState, complex};
use crate::runtime::call::{ReturnValue, RoutineCall};
use crate::runtime::definition::{RoutineDefinition, RoutineEffects};
use crate::runtime::integer::raise_to_power;

pub fn resolve_function(symbol: &str) -> Option<RoutineDefinition<LibcFunction>> {
    let c_name = convert_intrinsic_name(symbol);
    let name = c_name.as_deref().unwrap_or(symbol);
    let find_function = |name| {
        [find_real_function, find_instruction_function, find_complex_function, find_routine]
            .iter()
            .find_map(|find| find(name))
    };
    // `long double` has the precision of `double`.
    find_routine(symbol).or_else(|| find_function(name)).or_else(|| find_function(name.strip_suffix('l')?))
}

/// Converts the name of an LLVM intrinsic to that of its C function: `llvm.trunc.f32` becomes `truncf`.
fn convert_intrinsic_name(symbol: &str) -> Option<String> {
    let (name, types) = symbol.strip_prefix("llvm.")?.split_once('.')?;
    let real_type = types.split('.').find(|ty| matches!(*ty, "f32" | "f64"))?;
    Some(format!("{name}{}", if real_type == "f32" { "f" } else { "" }))
}

/// Defines a table of pure functions. Each has a double-precision form, and a single-precision one with the suffix `f`.
macro_rules! math_functions {
    (
        $find:ident, $get_double:ident, $get_single:ident:
        $($name:literal $parameters:tt -> $result:ident => $double:expr, $single:expr;)*
    ) => {
        fn $find(name: &str) -> Option<RoutineDefinition<LibcFunction>> {
            let (signature, function): (_, LibcFunction) = match name {
                $(
                    $name => (signature!($parameters -> $result), |call, _| {
                        Ok($double.apply_to_arguments(|index| RoutineCall::$get_double(call, index)).into())
                    }),
                    concat!($name, "f") => (signature!($parameters -> $result), |call, _| {
                        Ok($single.apply_to_arguments(|index| RoutineCall::$get_single(call, index)).into())
                    }),
                )*
                _ => return None,
            };
            Some(RoutineDefinition { function, signature, effects: RoutineEffects::Pure })
        }
    };
}

/// A function with `ARITY` parameters of type `T`.
trait MathFunction<T, const ARITY: usize> {
    type Output;
    fn apply_to_arguments(self, get_argument: impl Fn(usize) -> T) -> Self::Output;
}

impl<T, R, F: Fn(T) -> R> MathFunction<T, 1> for F {
    type Output = R;
    fn apply_to_arguments(self, get_argument: impl Fn(usize) -> T) -> R {
        self(get_argument(0))
    }
}

impl<T, R, F: Fn(T, T) -> R> MathFunction<T, 2> for F {
    type Output = R;
    fn apply_to_arguments(self, get_argument: impl Fn(usize) -> T) -> R {
        self(get_argument(0), get_argument(1))
    }
}

math_functions! { find_real_function, get_f64, get_f32:
    "copysign" (Real Real) -> Real => f64::copysign, f32::copysign;
    "exp10" (Real) -> Real => libm::exp10, libm::exp10f;
    "fdim" (Real Real) -> Real => libm::fdim, libm::fdimf;
    "fmax" (Real Real) -> Real => f64::max, f32::max;
    "fmin" (Real Real) -> Real => f64::min, f32::min;
    "ilogb" (Real) -> Int => libm::ilogb, libm::ilogbf;
    "llrint" (Real) -> Int => |x: f64| x.round_ties_even() as i64, |x: f32| x.round_ties_even() as i64;
    "lrint" (Real) -> Int => |x: f64| x.round_ties_even() as i64, |x: f32| x.round_ties_even() as i64;
    "fabs" (Real) -> Real => f64::abs, f32::abs;
    "fmod" (Real Real) -> Real => libm::fmod, libm::fmodf;
    "hypot" (Real Real) -> Real => f64::hypot, f32::hypot;
    "j0" (Real) -> Real => libm::j0, libm::j0f;
    "j1" (Real) -> Real => libm::j1, libm::j1f;
    "lgamma" (Real) -> Real => libm::lgamma, |x: f32| libm::lgamma(x.into()) as f32;
    "logb" (Real) -> Real => get_exponent, |x: f32| get_exponent(x.into()) as f32;
    "llround" (Real) -> Int => |x: f64| x.round() as i64, |x: f32| x.round() as i64;
    "lround" (Real) -> Int => |x: f64| x.round() as i64, |x: f32| x.round() as i64;
    "nearbyint" (Real) -> Real => f64::round_ties_even, f32::round_ties_even;
    "nextafter" (Real Real) -> Real => libm::nextafter, libm::nextafterf;
    "remainder" (Real Real) -> Real => libm::remainder, libm::remainderf;
    "rint" (Real) -> Real => f64::round_ties_even, f32::round_ties_even;
    "sqrt" (Real) -> Real => f64::sqrt, f32::sqrt;
    "tgamma" (Real) -> Real => libm::tgamma, libm::tgammaf;
    "y0" (Real) -> Real => libm::y0, libm::y0f;
    "y1" (Real) -> Real => libm::y1, libm::y1f;
}

// Direct calls of these are instructions, so they are called only through pointers.
math_functions! { find_instruction_function, get_f64, get_f32:
    "acos" (Real) -> Real => f64::acos, f32::acos;
    "asin" (Real) -> Real => f64::asin, f32::asin;
    "atan" (Real) -> Real => f64::atan, f32::atan;
    "cbrt" (Real) -> Real => f64::cbrt, f32::cbrt;
    "ceil" (Real) -> Real => f64::ceil, f32::ceil;
    "cos" (Real) -> Real => f64::cos, f32::cos;
    "cosh" (Real) -> Real => f64::cosh, f32::cosh;
    "exp" (Real) -> Real => f64::exp, f32::exp;
    "exp2" (Real) -> Real => f64::exp2, f32::exp2;
    "floor" (Real) -> Real => f64::floor, f32::floor;
    "log10" (Real) -> Real => f64::log10, f32::log10;
    "log2" (Real) -> Real => f64::log2, f32::log2;
    "round" (Real) -> Real => f64::round, f32::round;
    "sin" (Real) -> Real => f64::sin, f32::sin;
    "sinh" (Real) -> Real => f64::sinh, f32::sinh;
    "tan" (Real) -> Real => f64::tan, f32::tan;
    "tanh" (Real) -> Real => f64::tanh, f32::tanh;
    "trunc" (Real) -> Real => f64::trunc, f32::trunc;
    "log" (Real) -> Real => f64::ln, f32::ln;
    "atan2" (Real Real) -> Real => f64::atan2, f32::atan2;
    "erf" (Real) -> Real => libm::erf, libm::erff;
    "pow" (Real Real) -> Real => f64::powf, f32::powf;
}

math_functions! { find_complex_function, get_complex64, get_complex32:
    "cabs" (Complex) -> Real => Complex64::norm, Complex32::norm;
    "cacos" (Complex) -> Complex => complex::acos, evaluate_in_double(complex::acos);
    "cacosh" (Complex) -> Complex => complex::acosh, evaluate_in_double(complex::acosh);
    "carg" (Complex) -> Real => Complex64::arg, Complex32::arg;
    "casin" (Complex) -> Complex => complex::asin, evaluate_in_double(complex::asin);
    "casinh" (Complex) -> Complex => complex::asinh, evaluate_in_double(complex::asinh);
    "catan" (Complex) -> Complex => complex::atan, evaluate_in_double(complex::atan);
    "catanh" (Complex) -> Complex => complex::atanh, evaluate_in_double(complex::atanh);
    "ccos" (Complex) -> Complex => Complex64::cos, Complex32::cos;
    "ccosh" (Complex) -> Complex => Complex64::cosh, Complex32::cosh;
    "cexp" (Complex) -> Complex => Complex64::exp, Complex32::exp;
    "clog" (Complex) -> Complex => Complex64::ln, evaluate_in_double(Complex64::ln);
    "cpow" (Complex Complex) -> Complex => Complex64::powc, Complex32::powc;
    "csin" (Complex) -> Complex => Complex64::sin, Complex32::sin;
    "csinh" (Complex) -> Complex => Complex64::sinh, Complex32::sinh;
    "csqrt" (Complex) -> Complex => complex::sqrt, evaluate_in_double(complex::sqrt);
    "ctan" (Complex) -> Complex => complex::tan, evaluate_in_double(complex::tan);
    "ctanh" (Complex) -> Complex => complex::tanh, evaluate_in_double(complex::tanh);
}

routines! { Pure |call, libc: &LibcState<'_>|
    "__divdc3" (Real Real Real Real) -> Complex => {
        complex::divide_scaled([0, 1, 2, 3].map(|index| call.get_f64(index)))
    },
    "__divsc3" (Real Real Real Real) -> Complex => {
        round_to_single(complex::divide_scaled([0, 1, 2, 3].map(|index| call.get_f32(index).into())))
    },
    "__muldc3" (Real Real Real Real) -> Complex => complex::multiply([0, 1, 2, 3].map(|index| call.get_f64(index))),
    "__mulsc3" (Real Real Real Real) -> Complex => {
        round_to_single(complex::multiply([0, 1, 2, 3].map(|index| call.get_f32(index).into())))
    },
    "ldexp" | "scalbn" (Real Int) -> Real => libm::ldexp(call.get_f64(0), call.get_integer(1) as i32),
    "ldexpf" | "scalbnf" (Real Int) -> Real => libm::ldexpf(call.get_f32(0), call.get_integer(1) as i32),
    "__isnan" | "isnan" (Real) -> Int => call.get_f64(0).is_nan(),
    "__finite" | "finite" (Real) -> Int => call.get_f64(0).is_finite(),
    "nan" (Ptr) -> Real => f64::NAN,
    "nanf" (Ptr) -> Real => f32::NAN,
    Stateful "frexp" (Real Ptr) -> Real => {
        let (fraction, exponent) = libm::frexp(call.get_f64(0));
        call.write_integer(call.get_address(1), 4, exponent.into()).map(|()| fraction)?
    },
    Stateful "frexpf" (Real Ptr) -> Real => {
        let (fraction, exponent) = libm::frexpf(call.get_f32(0));
        call.write_integer(call.get_address(1), 4, exponent.into()).map(|()| fraction)?
    },
    Stateful "modf" (Real Ptr) -> Real => {
        let (fraction, integer) = libm::modf(call.get_f64(0));
        call.write_bytes(call.get_address(1), &integer.to_le_bytes()).map(|()| fraction)?
    },
    Stateful "modff" (Real Ptr) -> Real => {
        let (fraction, integer) = libm::modff(call.get_f32(0));
        call.write_bytes(call.get_address(1), &integer.to_le_bytes()).map(|()| fraction)?
    },
    Stateful "sincos" (Real Ptr Ptr) => {
        call.write_bytes(call.get_address(1), &call.get_f64(0).sin().to_le_bytes())?;
        call.write_bytes(call.get_address(2), &call.get_f64(0).cos().to_le_bytes())?
    },
    Stateful "sincosf" (Real Ptr Ptr) => {
        call.write_bytes(call.get_address(1), &call.get_f32(0).sin().to_le_bytes())?;
        call.write_bytes(call.get_address(2), &call.get_f32(0).cos().to_le_bytes())?
    },
    // Each of these intrinsics returns a pair.
    "llvm.frexp.f64.i32" (Real) -> Complex => create_pair(libm::frexp(call.get_f64(0))),
    "llvm.frexp.f32.i32" (Real) -> Complex => create_pair(libm::frexpf(call.get_f32(0))),
    "llvm.modf.f64" (Real) -> Complex => create_pair(libm::modf(call.get_f64(0))),
    "llvm.modf.f32" (Real) -> Complex => create_pair(libm::modff(call.get_f32(0))),
    "llvm.sincos.f64" (Real) -> Complex => create_pair(call.get_f64(0).sin_cos()),
    "llvm.sincos.f32" (Real) -> Complex => create_pair(call.get_f32(0).sin_cos()),
    "llvm.bswap.i16" (Int) -> Int => i64::from((call.get_integer(0) as i16).swap_bytes()),
    "llvm.bswap.i32" (Int) -> Int => (call.get_integer(0) as i32).swap_bytes(),
    "llvm.bswap.i64" (Int) -> Int => call.get_integer(0).swap_bytes(),
    "fma" (Real Real Real) -> Real => call.get_f64(0).mul_add(call.get_f64(1), call.get_f64(2)),
    "fmaf" (Real Real Real) -> Real => call.get_f32(0).mul_add(call.get_f32(1), call.get_f32(2)),
    "jn" (Int Real) -> Real => libm::jn(call.get_integer(0) as i32, call.get_f64(1)),
    "jnf" (Int Real) -> Real => libm::jnf(call.get_integer(0) as i32, call.get_f32(1)),
    "yn" (Int Real) -> Real => libm::yn(call.get_integer(0) as i32, call.get_f64(1)),
    "ynf" (Int Real) -> Real => libm::ynf(call.get_integer(0) as i32, call.get_f32(1)),
    "powi" (Real Int) -> Real => raise_to_power(call.get_f64(0), call.get_integer(1), 1.0),
    "powif" (Real Int) -> Real => raise_to_power(call.get_f32(0), call.get_integer(1), 1.0),
}

fn get_exponent(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() { x.abs().log2() } else { libm::ilogb(x).into() }
}

fn create_pair((first, second): (impl Into<ReturnValue>, impl Into<ReturnValue>)) -> ReturnValue {
    ReturnValue([first.into().0[0], second.into().0[0]])
}

fn evaluate_in_double(function: fn(Complex64) -> Complex64) -> impl Fn(Complex32) -> Complex32 {
    move |z| round_to_single(function(Complex64::new(z.re.into(), z.im.into())))
}

fn round_to_single(z: Complex64) -> Complex32 {
    Complex32::new(z.re as f32, z.im as f32)
}
