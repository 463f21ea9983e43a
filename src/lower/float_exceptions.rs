//! Detects floating-point exceptions, in programs that can halt on them or that read their flags.

use super::lowering::Lowering;
use super::names::find_integer_literal;
use super::numbers::{get_bit_width, get_precision};
use super::wide::find_wide_kind;
use crate::abi::fenv::FloatOperation;
use crate::abi::mangling;
use crate::code::{CodeBuilder, Precision, Pure, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, TypeKind, ValueId, arith, func};

/// Whether `module` tests an exception flag, other than to save all flags on entry to a procedure.
pub fn reads_exception_flags(module: &Module) -> bool {
    let mut is_found = false;
    for &unit in &module.units {
        module.op(unit).walk(&mut |op| {
            is_found |= op.get_attribute(func::CALLEE).is_some_and(mangling::tests_exception_flags)
                && op.operands.first().is_some_and(|&mask| find_integer_literal(module, mask) != Some(-1));
        });
    }
    is_found
}

/// Whether the exceptions of `op` are those of the operations in its regions or in its callee.
fn has_inner_operations<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>) -> bool {
    let callee = op.get_attribute(func::CALLEE).and_then(|name| lowering.program.resolve_symbol(op, name));
    let is_external_call = callee.is_some_and(|function| function.region(0).is_empty());
    !op.regions.is_empty() || matches!(op.kind, FirCall | FuncCall | FirDispatch) && !is_external_call
}

/// Returns `None` if `op` raises no exception.
fn classify_operation<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>) -> Option<FloatOperation> {
    let is_real = |value: &ValueId| matches!(lowering.get_type_kind(*value), TypeKind::Float(_) | TypeKind::Complex(_));
    let find_precision = |values: &[ValueId]| get_precision(lowering, lowering.type_of(*values.first()?)).ok();
    let routine = op.get_attribute(func::CALLEE).and_then(mangling::strip_runtime_prefix);
    let operation = match op.kind {
        _ if routine.is_some_and(mangling::computes_with_arrays) => return Some(FloatOperation::Opaque),
        _ if !op.operands.iter().chain(&op.results).any(is_real) => return None,
        ArithAddf => FloatOperation::Add,
        ArithSubf => FloatOperation::Subtract,
        ArithMulf => FloatOperation::Multiply,
        ArithDivf => FloatOperation::Divide,
        MathSqrt => FloatOperation::SquareRoot,
        ArithCmpf if matches!(op.get_attribute(arith::PREDICATE), Some(2..=5 | 9..=12)) => FloatOperation::Compare,
        FirConvert | ArithTruncf | ArithFptosi | ArithSitofp => {
            match (is_real(&op.operands[0]), is_real(&op.results[0])) {
                (true, true) if find_precision(&op.operands) == Some(Precision::Single) => return None,
                (true, true)
                    if find_precision(&op.results) == Some(Precision::Double)
                        && find_precision(&op.operands).is_some() =>
                {
                    return None;
                }
                (true, true) if lowering.count_slots(op.results[0]) > 1 => FloatOperation::Function,
                (true, true) => FloatOperation::Narrow,
                (true, false) => FloatOperation::ToInteger,
                (false, _) => FloatOperation::FromInteger,
            }
        }
        MathAbsf | MathCopysign | MathFloor | MathCeil | MathTrunc | MathRound | ComplexCreate | ComplexRe
        | ComplexIm => return None,
        FirAddc | FirSubc | FirMulc | FirDivc => FloatOperation::Function,
        _ if !op.operands.iter().any(is_real) || !op.results.iter().any(is_real) => return None,
        FirCall | FuncCall | LlvmCall => FloatOperation::Function,
        _ if op.name().starts_with("math.") || op.name().starts_with("complex.") => FloatOperation::Function,
        _ => return None,
    };
    let is_wide = |value: &ValueId| find_wide_kind(lowering, lowering.type_of(*value)).is_some();
    Some(if op.operands.iter().chain(&op.results).any(is_wide) { FloatOperation::Opaque } else { operation })
}

/// Passes the operands and the results of `op` to the runtime, which sets the flags of its exceptions.
pub fn emit_flag_update<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    if has_inner_operations(lowering, op) || op.ancestors().any(|outer| outer.kind.is_compute_construct()) {
        return Ok(());
    }
    let Some(operation) = classify_operation(lowering, op) else { return Ok(()) };
    let mut operands = match operation {
        FloatOperation::FromInteger => lowering.get_slots(op.operands[0]),
        _ => convert_reals_to_double(lowering, &op.operands),
    };
    let mut results = convert_reals_to_double(lowering, &op.results);
    for words in [&mut operands, &mut results].into_iter().filter(|words| words.is_empty()) {
        words.push(lowering.intern_unsigned(f64::NAN.to_bits()));
    }
    let result_type = op.results.first().map(|&result| lowering.type_of(result));
    let find_bits = |ty| {
        get_precision(lowering, ty)
            .map(|precision| precision.select_variant(32, 64))
            .or(get_bit_width(lowering, ty))
            .ok()
    };
    let bits = result_type.and_then(find_bits).unwrap_or(64);
    let [operation, bits] = [operation as u64, bits.into()].map(|value| lowering.intern_unsigned(value));
    lowering.emit_runtime_call("accsim.record_float_exceptions", &[&[operation], &[bits], &operands, &results], 0);
    Ok(())
}

/// If `op` computes reals from reals, passes each result that is not finite to the runtime, with the operands.
pub fn emit_halting_check<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    if has_inner_operations(lowering, op) {
        return Ok(());
    }
    let operands = convert_reals_to_double(lowering, &op.operands);
    if operands.is_empty() {
        return Ok(());
    }
    for result in convert_reals_to_double(lowering, &op.results) {
        // The difference is NaN for an infinity or a NaN.
        let difference = lowering.emit_binary(Pure::SubF64, result, result);
        let is_finite = lowering.emit_binary(Pure::EqualF64, difference, Slot::ZERO);
        let is_exceptional = lowering.emit_not(is_finite);
        lowering.emit_if(is_exceptional, |lowering| {
            lowering.emit_runtime_call("accsim.check_float_exception", &[&[result], &operands], 0);
            Ok(())
        })?;
    }
    Ok(())
}

/// The parts of the real and complex numbers among `values`, in double precision.
fn convert_reals_to_double(lowering: &mut Lowering<'_, '_>, values: &[ValueId]) -> SlotList {
    let mut doubles = SlotList::new();
    for &value in values {
        let Ok(precision) = get_precision(lowering, lowering.type_of(value)) else { continue };
        for word in lowering.get_slots(value) {
            doubles.push(if precision == Precision::Single { lowering.emit_unary(Pure::F32ToF64, word) } else { word });
        }
    }
    doubles
}
