//! Aggregate values: structs, arrays, tuples and complex numbers.

use std::ops::Range;

use crate::code::{CodeBuilder, Effect, Pure, Result, Slot, SlotList};
use crate::ir::{Op, OpKind, Type, TypeKind, llvm};
use crate::lower::layout::SlotRepresentation;
use crate::lower::lowering::Lowering;
use crate::lower::memory::{emit_load, emit_store, emit_temporary};

/// Lowers `llvm.mlir.zero` or `llvm.mlir.undef`. The slots of an unbound value are zero.
pub fn lower_blank_value<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let ty = lowering.type_of(op.results[0]);
    if !matches!(lowering.layouts().get_representation(ty), Ok(SlotRepresentation::Memory)) {
        return Ok(());
    }
    let to = emit_temporary(lowering, ty)?;
    if op.kind == OpKind::LlvmMlirZero {
        let len = lowering.intern_unsigned(lowering.layouts().compute_size(ty)?.bytes);
        lowering.emit_effect(Effect::Set { to, byte: Slot::ZERO, len });
    }
    lowering.bind_results(&[to])
}

/// The offset in bytes and the type of the member at `index` of an aggregate of type `ty`.
pub fn locate_member(lowering: &Lowering<'_, '_>, ty: Type, index: i64) -> Result<(u64, Type)> {
    match lowering.types[ty] {
        TypeKind::LlvmArray { element, .. } | TypeKind::Complex(element) => {
            Ok((lowering.layouts().compute_size(element)?.bytes.wrapping_mul(index as u64), element))
        }
        _ => {
            let member = lowering.layouts().get_composite_layout(ty)?.fields.get(index as usize).copied();
            member.ok_or_else(|| lowering.reject_form("with this index"))
        }
    }
}

/// Lowers `llvm.extractvalue` or `llvm.insertvalue`.
pub fn lower_member_access<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let ty = lowering.type_of(op.operands[0]);
    let position = op.get_attribute(llvm::POSITION);
    let mut words = lowering.get_slots(op.operands[0]);
    let new_member = op.operands.get(1).map(|&member| lowering.get_slots(member));
    let mut offset = 0u64;
    let mut member_type = ty;
    for &index in position {
        let relative_offset;
        (relative_offset, member_type) = locate_member(lowering, member_type, index)?;
        offset = offset.wrapping_add(relative_offset);
    }
    let range = match (lowering.layouts().get_representation(ty)?, &lowering.types[ty], position) {
        (SlotRepresentation::Memory, _, _) => {
            if new_member.is_some() {
                let copy = emit_temporary(lowering, ty)?;
                emit_store(lowering, ty, copy, &words, &[])?;
                words[0] = copy;
            }
            let address = lowering.emit_with_constant(Pure::Add, words[0], offset as i64);
            match new_member {
                Some(member) => emit_store(lowering, member_type, address, &member, &[])?,
                None => words = emit_load(lowering, member_type, address, &[])?,
            }
            return lowering.bind_results(&words);
        }
        (SlotRepresentation::Scalars(scalars), _, _) => {
            let end = offset + lowering.layouts().compute_size(member_type)?.bytes;
            let range =
                scalars.partition_point(|scalar| scalar.0 < offset)..scalars.partition_point(|scalar| scalar.0 < end);
            if lowering.layouts().get_representation(member_type)? == SlotRepresentation::Memory {
                let scalars: Vec<_> =
                    scalars[range.clone()].iter().map(|&(start, width)| (start - offset, width)).collect();
                return lower_array_member(
                    lowering,
                    words,
                    range,
                    &scalars,
                    member_type,
                    new_member.map(|member| member[0]),
                );
            }
            range
        }
        (_, TypeKind::Complex(_) | TypeKind::Tuple(_), &[index]) => {
            let count_slots =
                |index| locate_member(lowering, ty, index).map(|(_, member)| lowering.layouts().get_slot_count(member));
            let start = (0..index).map(count_slots).sum::<Result<usize>>()?;
            start..start + count_slots(index)?
        }
        _ => return Err(lowering.reject_form("on this type")),
    };
    let Some(member) = new_member else { return lowering.bind_results(words.get(range).unwrap_or_default()) };
    words.iter_mut().skip(range.start).zip(member).for_each(|(old, new)| *old = new);
    lowering.bind_results(&words)
}

/// Moves an array, whose value is in memory, from or to the slots at `range` of a struct. `source` is its new value.
fn lower_array_member(
    lowering: &mut Lowering<'_, '_>,
    mut words: SlotList,
    range: Range<usize>,
    scalars: &[(u64, crate::code::Width)],
    ty: Type,
    source: Option<Slot>,
) -> Result {
    let base = source.map_or_else(|| emit_temporary(lowering, ty), Ok)?;
    for (word, &(offset, width)) in words[range].iter_mut().zip(scalars) {
        let address = lowering.emit_with_constant(Pure::Add, base, offset as i64);
        match source {
            Some(_) => *word = lowering.emit_word_loads(address, width, 1, &[])[0],
            None => lowering.emit_word_stores(address, width, &[*word], &[]),
        }
    }
    lowering.bind_results(if source.is_some() { &words } else { std::slice::from_ref(&base) })
}
