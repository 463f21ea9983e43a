//! The floating-point environment: its halting modes and its exception flags.
//!
//! What would depend on another rounding or underflow mode, or on a flag whose state is unknown, is unsupported.

use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Category, Float, FloatConvert, Status};

use super::LibcState;
use crate::abi::fenv::{
    ALL_EXCEPTIONS, DIVIDE_BY_ZERO, FloatOperation, HALTING_EXCEPTIONS, INEXACT, INVALID, MODES_BYTES, OVERFLOW,
    STATUS_BYTES, UNDERFLOW,
};
use crate::runtime::call::RoutineCall;
use crate::runtime::wide_real::RealFormat;
use crate::runtime::{ExecutionError, Result};

/// The exceptions that are signaling. Shifted by [`UNKNOWN_SHIFT`], it also has those that may be.
pub type ExceptionFlags = u32;

const UNKNOWN_SHIFT: u32 = 8;
const TO_NEAREST: i64 = 1;

routines! { Stateful |call, libc: &LibcState<'_>|
    "fegetmode" (Ptr) -> Int => save_environment::<MODES_BYTES>(call, libc)?,
    "fegetenv" (Ptr) -> Int => save_environment::<STATUS_BYTES>(call, libc)?,
    "fesetmode" (Ptr) -> Int => restore_environment(call, libc, false)?,
    "fesetenv" (Ptr) -> Int => restore_environment(call, libc, true)?,
    "llvm.is.fpclass.f32" (Real Int) -> Int => get_class_bit(call.get_wide_real::<Single>(0).0) & call.get_integer(1) != 0,
    "llvm.is.fpclass.f64" (Real Int) -> Int => get_class_bit(call.get_wide_real::<Double>(0).0) & call.get_integer(1) != 0,
    "llvm.get.rounding" () -> Int => TO_NEAREST,
    "llvm.set.rounding" (Int) => {
        require_supported(call.get_integer(0) == TO_NEAREST, "a rounding mode other than to nearest")?
    },
    "feenableexcept" (Int) -> Int => enable_halting(libc, call.get_integer(0) as u32)?,
    "fedisableexcept" (Int) -> Int => libc.halting_mask.update(|mask| mask & !(call.get_integer(0) as u32)),
    "fegetexcept" () -> Int => u64::from(libc.halting_mask.get()),
    "accsim.check_float_exception" (Real Any) => check_float_exception(call, libc)?,
    "accsim.record_float_exceptions" (Int Int Any Any) => {
        if !call.machine().is_in_kernel() {
            libc.exception_flags.update(|flags| flags | compute_exceptions(call));
        }
    },
    "fetestexcept" (Int) -> Int => u64::from(test_exceptions(libc, call.get_integer(0) as u32)?),
    "feclearexcept" (Int) -> Int => {
        let exceptions = call.get_integer(0) as u32;
        libc.exception_flags.update(|flags| flags & !(exceptions | exceptions << UNKNOWN_SHIFT))
    },
    "feraiseexcept" (Int) -> Int => libc.exception_flags.update(|flags| flags | call.get_integer(0) as u32),
}

fn save_environment<const BYTES: usize>(call: &mut RoutineCall<'_>, libc: &LibcState<'_>) -> Result<()> {
    let mut bytes = [0; BYTES];
    bytes[0] = libc.halting_mask.get() as u8;
    bytes[4..8].copy_from_slice(&libc.exception_flags.get().to_le_bytes());
    call.write_bytes(call.get_address(0), &bytes)
}

fn restore_environment(call: &mut RoutineCall<'_>, libc: &LibcState<'_>, restores_flags: bool) -> Result<()> {
    libc.halting_mask.set(call.read_bytes(call.get_address(0), 1)?[0].into());
    if restores_flags {
        libc.exception_flags.set(call.read_integer(call.get_address(0).offset(4), 4)? as u32);
    }
    Ok(())
}

fn test_exceptions(libc: &LibcState<'_>, exceptions: u32) -> Result<u32> {
    let flags = libc.exception_flags.get();
    // A procedure that uses the IEEE modules saves all the flags on entry, only to restore them on return.
    if exceptions == u32::MAX {
        return Ok(flags);
    }
    let is_known = exceptions & !flags & (flags >> UNKNOWN_SHIFT | !ALL_EXCEPTIONS) == 0;
    require_supported(is_known, "reading an exception flag that a math function or an array intrinsic may have set")?;
    Ok(flags & exceptions)
}

/// The flags that an operation sets. The arguments are its class, its size in bits, its operands and its results.
///
/// The size is that of its reals, or else of its integer result. Each real is passed in double precision.
fn compute_exceptions(call: &RoutineCall<'_>) -> ExceptionFlags {
    let operation = FloatOperation::from_repr(call.get_integer(0) as usize).unwrap_or(FloatOperation::Opaque);
    let bits = call.get_integer(1) as usize;
    let operands = call.words(2);
    let iter_results = || call.words(3).iter().map(|&word| f64::from_bits(word));
    let first = Double::from_bits(operands[0].into());
    let status = match operation {
        FloatOperation::Function => {
            let raised = iter_results().filter_map(|result| classify_nonfinite_result(result, operands));
            let smallest = if bits == 32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
            let may_underflow =
                iter_results().any(|result| result.abs() < smallest) && operands.iter().any(|&word| word << 1 != 0);
            let unknown = if may_underflow { INEXACT | UNDERFLOW } else { INEXACT };
            return raised.fold(unknown << UNKNOWN_SHIFT, |flags, (exception, _)| flags | exception);
        }
        FloatOperation::Opaque if iter_results().all(f64::is_finite) => return (INEXACT | UNDERFLOW) << UNKNOWN_SHIFT,
        FloatOperation::Opaque => return ALL_EXCEPTIONS << UNKNOWN_SHIFT,
        FloatOperation::Compare => {
            return if operands.iter().any(|&word| f64::from_bits(word).is_nan()) { INVALID } else { 0 };
        }
        FloatOperation::Narrow => FloatConvert::<Single>::convert(first, &mut false).status,
        FloatOperation::ToInteger => first.to_i128(bits).status,
        _ if bits == 32 => compute_status::<Single>(operation, operands, call.words(3)[0]),
        _ => compute_status::<Double>(operation, operands, call.words(3)[0]),
    };
    let flags = [
        (Status::INVALID_OP, INVALID),
        (Status::DIV_BY_ZERO, DIVIDE_BY_ZERO),
        (Status::OVERFLOW, OVERFLOW),
        (Status::UNDERFLOW, UNDERFLOW),
        (Status::INEXACT, INEXACT),
    ];
    flags.into_iter().filter(|&(condition, _)| status.contains(condition)).map(|(_, flag)| flag).sum()
}

/// Repeats a basic operation in the format `F`.
fn compute_status<F: RealFormat>(operation: FloatOperation, operands: &[u64], result: u64) -> Status {
    let decode = |word: u64| F::from_quad(Double::from_bits(word.into()).to_quad());
    let a = decode(operands[0]);
    let b = decode(operands[operands.len() - 1]);
    match operation {
        FloatOperation::Add => (a + b).status,
        FloatOperation::Subtract => (a - b).status,
        FloatOperation::Multiply => (a * b).status,
        FloatOperation::Divide => (a / b).status,
        FloatOperation::FromInteger => F::from_i128((operands[0] as i64).into()).status,
        _ if a.is_negative() && !a.is_zero() && !a.is_nan() => Status::INVALID_OP,
        _ => {
            // The square of a double-precision root is exact in quadruple precision.
            let root = decode(result).to_quad();
            if a.is_finite() && (root * root).value != a.to_quad() { Status::INEXACT } else { Status::OK }
        }
    }
}

fn enable_halting(libc: &LibcState<'_>, exceptions: u32) -> Result<()> {
    let is_supported = exceptions & !HALTING_EXCEPTIONS == 0;
    require_supported(is_supported, "halting on an underflow, or on a denormal or inexact result")?;
    libc.halting_mask.update(|mask| mask | exceptions);
    Ok(())
}

/// The exception, and its name, that an operation on `operands` raised if its `result` is not finite.
fn classify_nonfinite_result(result: f64, operands: &[u64]) -> Option<(u32, &'static str)> {
    let has_operand = |predicate: fn(f64) -> bool| operands.iter().any(|&bits| predicate(f64::from_bits(bits)));
    if result.is_finite() || has_operand(f64::is_nan) {
        None
    } else if result.is_nan() {
        Some((INVALID, "ieee_invalid"))
    } else if has_operand(f64::is_infinite) {
        None
    } else if has_operand(|operand| operand == 0.0) {
        Some((DIVIDE_BY_ZERO, "ieee_divide_by_zero"))
    } else {
        Some((OVERFLOW, "ieee_overflow"))
    }
}

/// Halts if the operation whose result (argument 0) is not finite raised an enabled exception. A device never halts.
fn check_float_exception(call: &mut RoutineCall<'_>, libc: &LibcState<'_>) -> Result<()> {
    let Some((exception, name)) = classify_nonfinite_result(call.get_f64(0), call.words(1)) else { return Ok(()) };
    if libc.halting_mask.get() & exception == 0 || call.machine().is_in_kernel() {
        return Ok(());
    }
    Err(ExecutionError::program_error(format!("the operation raises `{name}`, and halting is enabled for it")))
}

/// LLVM's bit for a class: signaling and quiet NaN, and then the others from negative to positive infinity.
pub fn get_class_bit(value: impl Float) -> i64 {
    let distance = match value.category() {
        Category::NaN => return 1 << u8::from(!value.is_signaling()),
        Category::Zero => 0,
        Category::Normal if value.is_denormal() => 1,
        Category::Normal => 2,
        Category::Infinity => 3,
    };
    1 << if value.is_negative() { 5 - distance } else { 6 + distance }
}

fn require_supported(is_supported: bool, feature: &str) -> Result<()> {
    is_supported.ok_or_else(|| ExecutionError::unsupported(feature))
}
