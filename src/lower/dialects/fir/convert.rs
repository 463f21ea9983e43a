//! `fir.convert`.

use smallvec::SmallVec;

use crate::code::{CodeBuilder, Pure, Result, Slot, SlotList};
use crate::ir::{Op, Signedness, Type, TypeKind};
use crate::lower::dialects::memref::conversion::convert_memref;
use crate::lower::lowering::Lowering;
use crate::lower::memory::find_untyped_descriptor;
use crate::lower::numbers::emit_number_conversion;
use crate::lower::wide::emit_wide_conversion;

pub fn lower_convert<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let (&[from], &[to]) = (&op.operands[..], &op.results[..]) else { return Err(lowering.reject_operation()) };
    let words = match find_untyped_descriptor(lowering, from, lowering.type_of(to)) {
        Some(descriptor_words) => descriptor_words,
        None => emit_conversion(lowering, lowering.get_slots(from), lowering.type_of(from), lowering.type_of(to))?,
    };
    lowering.bind_results(&words)
}

/// Converts as Fortran's assignment does, and between kinds of address.
pub fn emit_conversion(lowering: &mut Lowering<'_, '_>, words: SlotList, from: Type, to: Type) -> Result<SlotList> {
    use TypeKind::*;
    let first = words.first().copied().unwrap_or(Slot::ZERO);
    let types = lowering.types;
    let is_unsigned = |ty| matches!(types[ty], Integer { signedness: Signedness::Unsigned, .. });
    let word = match (&types[from], &types[to]) {
        _ if from == to => return Ok(words),
        (Box { .. }, Box { .. }) | (Record(_), Record(_)) | (Char { .. }, Char { .. }) => return Ok(words),
        (MemRef { .. }, _) | (_, MemRef { .. }) => return convert_memref(lowering, words, from, to),
        _ if let Some(converted) = emit_wide_conversion(lowering, &words, from, to) => return converted,
        (&Complex(from), &Complex(to)) => {
            return words.iter().map(|&part| emit_number_conversion(lowering, part, from, to, true)).collect();
        }
        (&Complex(part), _) => emit_number_conversion(lowering, first, part, to, true)?,
        (_, &Complex(part)) => emit_number_conversion(lowering, first, from, part, true)?,
        (Integer { bits: 1, .. }, Logical(_)) => first,
        (Logical(_), _) | (_, Logical(_)) | (Pointer { .. }, Integer { bits: 1, .. }) => {
            lowering.emit_binary(Pure::NotEqual, first, Slot::ZERO)
        }
        (Integer { bits: 1, .. }, _) => emit_number_conversion(lowering, first, from, to, false)?,
        (Float(_), _) => emit_number_conversion(lowering, first, from, to, !is_unsigned(to))?,
        _ => emit_number_conversion(lowering, first, from, to, !is_unsigned(from))?,
    };
    Ok(SmallVec::from([word]))
}
