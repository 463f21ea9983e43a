//! Complex arithmetic, of FIR and of the `complex` dialect.

use smallvec::SmallVec;

use super::arith::emit_real_comparison;
use crate::abi::mangling;
use crate::code::{CodeBuilder, MathFunction, Pure, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpKind, Type, arith, complex};
use crate::lower::lowering::Lowering;
use crate::lower::numbers::{get_precision, intern_number};

/// `oeq`, as a predicate of `arith.cmpf`.
const EQUAL: i64 = 1;

pub fn lower_complex_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let parts = lowering.concatenate_slots(&op.operands);
    match op.kind {
        ComplexConstant => {
            let parts = op.get_attribute(complex::PARTS).iter().filter_map(|part| intern_number(lowering, part));
            let words: SlotList = parts.flatten().collect();
            return lowering.bind_results(&words);
        }
        ComplexCreate | ComplexRe => return lowering.bind_results(&parts),
        ComplexIm => return lowering.bind_results(&parts[parts.len() / 2..]),
        _ => {}
    }
    let kind = match (op.kind, op.get_attribute(arith::PREDICATE)) {
        (FirCmpc, Some(EQUAL)) => ComplexEq,
        (FirCmpc, _) => ComplexNeq,
        (kind, _) => kind,
    };
    let words = emit_complex_arithmetic(lowering, kind, &parts, lowering.type_of(op.operands[0]))?;
    lowering.bind_results(&words)
}

pub fn emit_complex_arithmetic<'m>(
    lowering: &mut Lowering<'_, 'm>,
    kind: OpKind,
    parts: &[Slot],
    ty: Type,
) -> Result<SlotList> {
    let precision = get_precision(lowering, ty)?;
    let [a, b, c, d] = [0, 1, 2, 3].map(|index| parts.get(index).copied().unwrap_or(Slot::ZERO));
    let [add, sub, mul, neg] = precision.select_variant(
        [Pure::AddF32, Pure::SubF32, Pure::MulF32, Pure::NegF32],
        [Pure::AddF64, Pure::SubF64, Pure::MulF64, Pure::NegF64],
    );
    let emit_library_call = |lowering: &mut Lowering<'_, 'm>, single, double, arguments: &[&[Slot]]| {
        lowering.emit_runtime_call(precision.select_variant(single, double), arguments, 2)
    };
    Ok(match kind {
        FirAddc | ComplexAdd => SmallVec::from([lowering.emit_binary(add, a, c), lowering.emit_binary(add, b, d)]),
        FirSubc | ComplexSub => SmallVec::from([lowering.emit_binary(sub, a, c), lowering.emit_binary(sub, b, d)]),
        FirNegc | ComplexNeg => SmallVec::from([lowering.emit_unary(neg, a), lowering.emit_unary(neg, b)]),
        ComplexConj => SmallVec::from([a, lowering.emit_unary(neg, b)]),
        FirMulc | ComplexMul => {
            let [ac, bd, ad, bc] = [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| lowering.emit_binary(mul, x, y));
            SmallVec::from([lowering.emit_binary(sub, ac, bd), lowering.emit_binary(add, ad, bc)])
        }
        ComplexEq | ComplexNeq => {
            let [re, im] = [(a, c), (b, d)].map(|(x, y)| emit_real_comparison(lowering, EQUAL, x, y, precision));
            let equal = lowering.emit_binary(Pure::And, re, im);
            SmallVec::from([if kind == ComplexEq { equal } else { lowering.emit_not(equal) }])
        }
        ComplexAngle => SmallVec::from([lowering.emit_binary(
            precision.select_variant(Pure::MathF32(MathFunction::Atan2), Pure::MathF64(MathFunction::Atan2)),
            b,
            a,
        )]),
        FirDivc | ComplexDiv => emit_library_call(lowering, "__divsc3", "__divdc3", &[&[a], &[b], &[c], &[d]]),
        ComplexPow => emit_library_call(lowering, "cpowf", "cpow", &[&[a, b], &[c, d]]),
        ComplexPowi => emit_library_call(
            lowering,
            mangling::COMPLEX_POWER_ROUTINES[0],
            mangling::COMPLEX_POWER_ROUTINES[1],
            &[&[a, b], &[c]],
        ),
        ComplexAbs => emit_library_call(lowering, "cabsf", "cabs", &[&[a, b]]),
        ComplexCos => emit_library_call(lowering, "ccosf", "ccos", &[&[a, b]]),
        ComplexExp => emit_library_call(lowering, "cexpf", "cexp", &[&[a, b]]),
        ComplexLog => emit_library_call(lowering, "clogf", "clog", &[&[a, b]]),
        ComplexSin => emit_library_call(lowering, "csinf", "csin", &[&[a, b]]),
        ComplexSqrt => emit_library_call(lowering, "csqrtf", "csqrt", &[&[a, b]]),
        ComplexTan => emit_library_call(lowering, "ctanf", "ctan", &[&[a, b]]),
        ComplexTanh => emit_library_call(lowering, "ctanhf", "ctanh", &[&[a, b]]),
        _ => return Err(lowering.reject_operation()),
    })
}
