//! Integers of 65 to 128 bits.

use crate::code::{CodeBuilder, Pure, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpKind, Signedness, Type, TypeKind, arith};
use crate::lower::dialects::arith::emit_integer_comparison;
use crate::lower::lowering::Lowering;
use crate::lower::numbers::get_bit_width;

/// The two slots of the integer of type `ty` in `words`.
pub fn widen_integer(lowering: &mut Lowering<'_, '_>, words: &[Slot], ty: Type) -> Result<SlotList> {
    if matches!(lowering.types[ty], TypeKind::Integer { signedness: Signedness::Unsigned, .. }) {
        return Err(lowering.reject_form("on this type"));
    }
    if words.len() == 1 {
        get_bit_width(lowering, ty)?;
        return Ok(SlotList::from([words[0], lowering.emit_with_constant(Pure::ShiftRight, words[0], 63)]));
    }
    Ok(words.into())
}

pub fn truncate_integer(lowering: &mut Lowering<'_, '_>, words: &[Slot], bits: u32) -> SlotList {
    SlotList::from([words[0], lowering.emit_truncation(words[1], bits - 64)])
}

pub fn extend_with_zeros(lowering: &mut Lowering<'_, '_>, words: &[Slot], bits: u32) -> SlotList {
    SlotList::from([words[0], lowering.emit_extension(words[1], bits - 64, false)])
}

/// Two 64-bit integers that compare as the wide integers `a` and `b` do.
pub fn emit_integer_ranks(lowering: &mut Lowering<'_, '_>, a: &[Slot], b: &[Slot], is_signed: bool) -> [Slot; 2] {
    let symbol = if is_signed { "__accsim_i128_sgt" } else { "__accsim_i128_ugt" };
    [[a, b], [b, a]].map(|operands| lowering.emit_runtime_call(symbol, &operands, 1)[0])
}

pub fn emit_operation<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    a: &[Slot],
    b: &[Slot],
    bits: u32,
) -> Result<SlotList> {
    let count_bits = |lowering: &mut Lowering<'_, 'm>, function| {
        let unsigned = extend_with_zeros(lowering, a, bits);
        [0, 1].map(|index| lowering.emit_unary(function, unsigned[index]))
    };
    let count = match op.kind {
        ArithExtui if a.len() == 1 => {
            let from = get_bit_width(lowering, lowering.type_of(op.operands[0]))?;
            lowering.emit_extension(a[0], from, false)
        }
        ArithCmpi => {
            let predicate = op.get_attribute(arith::PREDICATE).unwrap_or(-1);
            let [left, right] = emit_integer_ranks(lowering, a, b, predicate < 6);
            return Ok(SlotList::from([emit_integer_comparison(lowering, predicate, left, right, 64)?]));
        }
        ArithBitcast => return Ok(extend_with_zeros(lowering, a, bits)),
        MathAbsi => {
            let negated = emit_arithmetic(lowering, ArithSubi, &[Slot::ZERO; 2], a, bits)?;
            return emit_arithmetic(lowering, ArithMaxsi, a, &negated, bits);
        }
        MathCtpop => {
            let [low, high] = count_bits(lowering, Pure::CountOnes);
            lowering.emit_binary(Pure::Add, low, high)
        }
        MathCtlz if bits == 128 => {
            let [low, high] = count_bits(lowering, Pure::LeadingZeros);
            let total = lowering.emit_binary(Pure::Add, low, high);
            lowering.emit_select(a[1], high, total)
        }
        MathCttz if bits == 128 => {
            let [low, high] = count_bits(lowering, Pure::TrailingZeros);
            let total = lowering.emit_binary(Pure::Add, low, high);
            lowering.emit_select(a[0], low, total)
        }
        operation => return emit_arithmetic(lowering, operation, a, b, bits),
    };
    Ok(SlotList::from([count, Slot::ZERO]))
}

pub fn emit_arithmetic(
    lowering: &mut Lowering<'_, '_>,
    operation: OpKind,
    a: &[Slot],
    b: &[Slot],
    bits: u32,
) -> Result<SlotList> {
    let (symbol, is_signed) = match operation {
        ArithMaxsi | ArithMinsi => {
            let [is_greater, is_less] = emit_integer_ranks(lowering, a, b, true);
            let selects_first = if operation == ArithMaxsi { is_greater } else { is_less };
            return Ok([0, 1]
                .into_iter()
                .map(|index| lowering.emit_select(selects_first, a[index], b[index]))
                .collect());
        }
        ArithAddi => ("__accsim_i128_add", true),
        ArithSubi => ("__accsim_i128_sub", true),
        ArithMuli => ("__accsim_i128_mul", true),
        ArithDivsi => ("__accsim_i128_sdiv", true),
        ArithRemsi => ("__accsim_i128_srem", true),
        ArithDivui => ("__accsim_i128_udiv", false),
        ArithRemui => ("__accsim_i128_urem", false),
        ArithAndi => ("__accsim_i128_and", true),
        ArithOri => ("__accsim_i128_or", true),
        ArithXori => ("__accsim_i128_xor", true),
        ArithShli => ("__accsim_i128_shl", true),
        ArithShrsi => ("__accsim_i128_ashr", true),
        ArithShrui => ("__accsim_i128_lshr", false),
        _ => return Err(lowering.reject_form("on this type")),
    };
    let [a, b] = [a, b].map(|words| if is_signed { words.into() } else { extend_with_zeros(lowering, words, bits) });
    let result = lowering.emit_runtime_call(symbol, &[&a, &b], 2);
    Ok(truncate_integer(lowering, &result, bits))
}
