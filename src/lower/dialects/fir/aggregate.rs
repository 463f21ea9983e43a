//! Values with parts: complex numbers, tuples, strings, arrays and records.

use super::memory::{PathIndex, emit_member_address, find_field};
use crate::code::{CodeBuilder, Effect, Pure, Result, Slot};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Op, Type, TypeKind, fir};
use crate::lower::layout::SlotRepresentation;
use crate::lower::lowering::Lowering;
use crate::lower::memory::{emit_load, emit_store, emit_temporary};

pub fn lower_aggregate_constant<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let ty = lowering.type_of(op.results[0]);
    let is_in_memory = matches!(lowering.layouts().get_representation(ty), Ok(SlotRepresentation::Memory));
    if op.kind == FirStringLit {
        let global = lowering.program.intern_global(op, ty)?;
        let address = lowering.emit_global_address(global);
        let words = if is_in_memory { [address][..].into() } else { emit_load(lowering, ty, address, &[])? };
        return lowering.bind_results(&words);
    }
    if !is_in_memory {
        return lowering.bind_results(&[]);
    }
    let to = emit_temporary(lowering, ty)?;
    // The undefined parts of a global's initial value are zero, as in a loaded executable.
    if op.kind == FirZeroBits || op.parent().is_some_and(|parent| parent.kind == FirGlobal) {
        let len = lowering.intern_unsigned(lowering.layouts().compute_size(ty)?.bytes);
        lowering.emit_effect(Effect::Set { to, byte: Slot::ZERO, len });
    }
    lowering.bind_results(&[to])
}

/// Decodes the `coor` attribute, which holds indices, and pairs of a member name and a record type.
fn decode_member_path<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result<Vec<PathIndex>> {
    let mut path = Vec::new();
    let mut items = op.get_attribute(fir::MEMBER_PATH).iter();
    while let Some(item) = items.next() {
        path.push(match item {
            Attribute::String(name) => find_field(
                lowering,
                items.next().and_then(Attribute::as_type).ok_or_else(|| lowering.reject_operation())?,
                name,
            )?,
            _ => {
                PathIndex::Index(lowering.intern_integer(item.as_integer().ok_or_else(|| lowering.reject_operation())?))
            }
        });
    }
    Ok(path)
}

pub fn lower_member_access<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let aggregate = op.operands[0];
    let path = decode_member_path(lowering, op)?;
    let ty = lowering.type_of(aggregate);
    if lowering.layouts().get_representation(ty)? != SlotRepresentation::Memory {
        let start = find_slot_index(lowering, ty, &path)?;
        let mut words = lowering.get_slots(aggregate);
        let Some(&part) = op.operands.get(1) else {
            return lowering.bind_results(words.get(start..).unwrap_or_default());
        };
        words.iter_mut().skip(start).zip(lowering.get_slots(part)).for_each(|(old, new)| *old = new);
        return lowering.bind_results(&words);
    }
    let mut address = lowering.get_slot(aggregate);
    if op.kind == FirExtractValue {
        let (part, _) = emit_member_address(lowering, address, ty, &path)?;
        let words = emit_load(lowering, lowering.type_of(op.results[0]), part, &[])?;
        return lowering.bind_results(&words);
    }
    // A chain of insertions works in place.
    if lowering.iter_users(aggregate).len() != 1
        || lowering.module.get_defining_op(aggregate).and_then(|definition| definition.block()) != op.block()
    {
        address = emit_load(lowering, ty, address, &[])?[0];
    }
    let value_type = lowering.type_of(op.operands[1]);
    let value = lowering.get_slots(op.operands[1]);
    if op.kind == FirInsertValue {
        let (part, _) = emit_member_address(lowering, address, ty, &path)?;
        emit_store(lowering, value_type, part, &value, &[])?;
    } else {
        let (start, count) = decode_element_range(lowering, op, ty)?;
        let len = lowering.layouts().compute_size(value_type)?.bytes;
        let first = lowering.emit_with_constant(Pure::Add, address, start.wrapping_mul(len) as i64);
        emit_store(lowering, value_type, first, &value, &[])?;
        lowering.emit_effect(Effect::Repeat { first, len, count });
    }
    lowering.bind_results(&[address])
}

/// The index of the first slot of the member at `path`, in a value of type `ty` that is held in slots.
fn find_slot_index(lowering: &Lowering<'_, '_>, mut ty: Type, path: &[PathIndex]) -> Result<usize> {
    let mut position = 0;
    for coordinate in path {
        let index = match *coordinate {
            PathIndex::Field(index) => index,
            PathIndex::Index(index) => lowering.code.slots.as_constant(index).unwrap_or(0) as usize,
        };
        match &lowering.types[ty] {
            TypeKind::Complex(part) if index < 2 => position += index * lowering.layouts().get_slot_count(*part),
            TypeKind::Tuple(fields) if index < fields.len() => {
                position +=
                    fields[..index].iter().map(|&field| lowering.layouts().get_slot_count(field)).sum::<usize>();
                ty = fields[index];
            }
            _ if index == 0 => {}
            _ => return Err(lowering.reject_form("with this member")),
        }
    }
    Ok(position)
}

/// The first element and the element count of `fir.insert_on_range`, whose `coor` has two bounds per dimension.
fn decode_element_range<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>, ty: Type) -> Result<(u64, u64)> {
    let (Some(Attribute::DenseElements(_, bytes)), TypeKind::Array { shape: Some(shape), .. }) =
        (op.get_attribute(fir::ELEMENT_RANGE), &lowering.types[ty])
    else {
        return Err(lowering.reject_operation());
    };
    let mut ends = bytes.as_chunks().0.iter().map(|&end| u64::from_le_bytes(end)).cycle();
    let mut range = [0u64; 2];
    let mut stride = 1u64;
    for extent in shape {
        range = range.map(|end| end.wrapping_add(stride.wrapping_mul(ends.next().unwrap_or(0))));
        stride = stride.wrapping_mul(extent.unwrap_or(0) as u64);
    }
    Ok((range[0], range[1].saturating_sub(range[0]).saturating_add(1)))
}
