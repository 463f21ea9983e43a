//! Complex numbers of kinds 10 and 16.

use super::real;
use crate::abi::mangling;
use crate::code::{CodeBuilder, Pure, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpKind, arith, func};
use crate::lower::lowering::Lowering;

/// Predicates of `arith.cmpf`.
const EQUAL: i64 = 1;
const LESS: i64 = 4;

pub fn emit_operation<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    a: &[Slot],
    b: &[Slot],
    kind: i64,
) -> Result<SlotList> {
    match op.kind {
        FirCmpc => {
            let [re, im] =
                [0..2, 2..4].map(|part| real::emit_comparison(lowering, EQUAL, &a[part.clone()], &b[part], kind));
            let is_equal = lowering.emit_binary(Pure::And, re, im);
            let is_negated = op.get_attribute(arith::PREDICATE) != Some(EQUAL);
            Ok(SlotList::from([if is_negated { lowering.emit_not(is_equal) } else { is_equal }]))
        }
        ComplexPowi if kind == 16 => Ok(emit_calls_for_parts(lowering, mangling::QUAD_COMPLEX_POWER_ROUTINE, &[a, b])),
        operation => emit_arithmetic(lowering, operation, a, b, kind),
    }
}

pub fn emit_arithmetic(
    lowering: &mut Lowering<'_, '_>,
    operation: OpKind,
    a: &[Slot],
    b: &[Slot],
    kind: i64,
) -> Result<SlotList> {
    let mut emit = |operation, x: &[Slot], y: &[Slot]| real::emit_arithmetic(lowering, operation, x, y, kind);
    let (a_re, a_im) = a.split_at(2);
    let (b_re, b_im) = b.split_at(b.len() / 2);
    let parts = match operation {
        FirAddc | ComplexAdd => [emit(ArithAddf, a_re, b_re)?, emit(ArithAddf, a_im, b_im)?],
        FirSubc | ComplexSub => [emit(ArithSubf, a_re, b_re)?, emit(ArithSubf, a_im, b_im)?],
        FirNegc | ComplexNeg => [emit(ArithNegf, a_re, a_re)?, emit(ArithNegf, a_im, a_im)?],
        FirMulc | ComplexMul => {
            let real_terms = [emit(ArithMulf, a_re, b_re)?, emit(ArithMulf, a_im, b_im)?];
            let imaginary_terms = [emit(ArithMulf, a_re, b_im)?, emit(ArithMulf, a_im, b_re)?];
            [
                emit(ArithSubf, &real_terms[0], &real_terms[1])?,
                emit(ArithAddf, &imaginary_terms[0], &imaginary_terms[1])?,
            ]
        }
        FirDivc | ComplexDiv => return emit_division(lowering, a, b, kind),
        _ => return Err(lowering.reject_form("on this type")),
    };
    Ok(parts.concat().into())
}

/// Smith's division, which scales so that no intermediate result overflows.
fn emit_division(lowering: &mut Lowering<'_, '_>, a: &[Slot], b: &[Slot], kind: i64) -> Result<SlotList> {
    // Computes `(p + qi) / (r + si)` for `|r| >= |s|`.
    let divide = |lowering: &mut Lowering<'_, '_>, [p, q, r, s]: [&[Slot]; 4]| {
        let mut emit = |operation, x: &[Slot], y: &[Slot]| real::emit_arithmetic(lowering, operation, x, y, kind);
        let ratio = emit(ArithDivf, s, r)?;
        let scaled = [emit(ArithMulf, s, &ratio)?, emit(ArithMulf, q, &ratio)?, emit(ArithMulf, p, &ratio)?];
        let denominator = emit(ArithAddf, r, &scaled[0])?;
        let numerators = [emit(ArithAddf, p, &scaled[1])?, emit(ArithSubf, q, &scaled[2])?];
        Ok([emit(ArithDivf, &numerators[0], &denominator)?, emit(ArithDivf, &numerators[1], &denominator)?]
            .concat()
            .into())
    };
    let (a_re, a_im) = a.split_at(2);
    let (b_re, b_im) = b.split_at(2);
    let re_magnitude = real::emit_arithmetic(lowering, MathAbsf, b_re, b_re, kind)?;
    let im_magnitude = real::emit_arithmetic(lowering, MathAbsf, b_im, b_im, kind)?;
    let is_mostly_imaginary = real::emit_comparison(lowering, LESS, &re_magnitude, &im_magnitude, kind);
    // Multiplying both numbers by `-i` exchanges their parts.
    let negated = [a_re, b_re].map(|part| real::emit_arithmetic(lowering, ArithNegf, part, part, kind));
    let [a_negated, b_negated] = negated;
    lowering.emit_if_else(
        is_mostly_imaginary,
        |lowering| divide(lowering, [a_im, &a_negated?, b_im, &b_negated?]),
        |lowering| divide(lowering, [a_re, a_im, b_re, b_im]),
    )
}

/// Lowers `call`, which has a complex result, if its callee is a routine of the compiler's libraries.
pub fn emit_library_call<'m>(lowering: &mut Lowering<'_, 'm>, call: Op<'m>) -> Option<Result<SlotList>> {
    let symbol = call.get_attribute(func::CALLEE)?;
    let words = lowering.concatenate_slots(&call.operands);
    if let ("__divxc3" | "__divtc3", 8) = (symbol, words.len()) {
        return Some(emit_division(lowering, &words[..4], &words[4..], if symbol == "__divxc3" { 10 } else { 16 }));
    }
    let arguments: Vec<_> = call.operands.iter().map(|&operand| lowering.get_slots(operand)).collect();
    let arguments: Vec<_> = arguments.iter().map(|words| &words[..]).collect();
    mangling::is_runtime_symbol(symbol).then(|| Ok(emit_calls_for_parts(lowering, symbol, &arguments)))
}

/// A routine returns at most two words, so it is called once for each part.
fn emit_calls_for_parts<'m>(lowering: &mut Lowering<'_, 'm>, symbol: &'m str, arguments: &[&[Slot]]) -> SlotList {
    let parts =
        [Slot::ZERO, Slot::ONE].map(|part| lowering.emit_runtime_call(symbol, &[arguments, &[&[part]]].concat(), 2));
    parts.concat().into()
}
