//! Allocations, and the addresses of globals, members and elements.

use accsim_sim::Storage;

use crate::abi::descriptor::FIXED_WORDS;
use crate::abi::mangling;
use crate::code::{
    CodeBuilder, Effect, Instruction, LoopRange, Pure, Result, Schedule, Slot, UnsupportedFeature, Width,
};
use crate::ir::OpKind::*;
use crate::ir::{DYNAMIC_FIELD, Op, Type, TypeKind, ValueId, fir};
use crate::lower::call::lower_procedure_address;
use crate::lower::layout::{SlotRepresentation, is_scalar_type};
use crate::lower::lowering::Lowering;
use crate::lower::memory::{emit_element_bytes, get_extents, get_pointee_type};
use crate::lower::openacc::data::end_block_declare_regions;

pub fn lower_address_of<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let symbol = lowering.require_attribute(fir::SYMBOL)?;
    if matches!(lowering.get_type_kind(op.results[0]), TypeKind::Function { .. }) {
        return lower_procedure_address(lowering, symbol);
    }
    let global = lowering.program.resolve_global(op, symbol)?;
    let address = lowering.emit_global_address(global);
    lowering.bind_results(&[address])
}

/// One index of a path into an aggregate.
#[derive(Clone, Copy)]
pub enum PathIndex {
    Field(usize),
    /// Counted from zero.
    Index(Slot),
}

pub fn lower_allocation<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let ty = lowering.require_attribute(fir::IN_TYPE)?;
    let element =
        emit_element_bytes(lowering, ty, op.get_operand(fir::TYPE_PARAMETERS).map(|len| lowering.get_slot(len)))?;
    let mut dynamic = lowering.get_first_slots(op.get_operands(fir::SHAPE)).into_iter();
    let extents = get_extents(lowering, ty, &mut dynamic).ok_or_else(|| lowering.reject_form("without its extents"))?;
    let len = lowering.emit_array_size(element, extents.into_iter().chain(dynamic));
    let element_size = lowering.layouts().get_element_size(ty);
    let is_scalar = is_scalar_type(lowering.types, ty) && op.get_operands(fir::SHAPE).is_empty();
    let address = if op.kind == FirAllocmem {
        let is_temporary = op.get_attribute(fir::BINDC_NAME).is_some_and(mangling::is_expression_temporary);
        if is_temporary {
            lowering.emit_temporary_allocation(len, element_size, is_scalar)
        } else {
            lowering.emit_allocation(len, element_size, is_scalar)
        }
    } else {
        let is_named = op.get_attribute(fir::UNIQUE_NAME).is_some_and(|name| !name.is_empty());
        lowering.emit_alloca(len, element_size, is_scalar, if is_named { Storage::Stack } else { Storage::Temporary })
    };
    lowering.bind_results(&[address])
}

/// Releases the variables of a BLOCK construct, which flang declares between a stack save and `restore`.
pub fn release_block_variables<'m>(lowering: &mut Lowering<'_, 'm>, restore: Op<'m>) -> Result {
    let Some(save) = lowering.module.get_defining_op(restore.operands[0]) else { return Ok(()) };
    let following = save.block().into_iter().flat_map(|block| lowering.module.operations(block));
    let block_ops = following.skip_while(|op| op.id != save.id).take_while(|op| op.id != restore.id);
    let mut released = Vec::new();
    for declaration in block_ops.filter(|op| op.kind == FirDeclare) {
        if declaration.get_attribute(fir::UNIQUE_NAME).is_some_and(mangling::is_block_variable)
            && let Some(allocation) = lowering.module.get_defining_op(declaration.operands[0])
            && allocation.kind == FirAlloca
            && allocation.get_attribute(fir::UNIQUE_NAME).is_some_and(mangling::is_block_variable)
        {
            end_block_declare_regions(lowering, allocation.results[0], save.id);
            released.push(lowering.get_slot(allocation.results[0]));
        }
    }
    if !released.is_empty() {
        lowering.emit_effect(Effect::Release(released));
    }
    Ok(())
}

pub fn lower_char_convert<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let [from, count, to] = [0, 1, 2].map(|index| lowering.get_slot(op.operands[index]));
    let width = |address| match lowering.types[lowering.types.get_element_type(get_pointee_type(lowering, address)?)] {
        TypeKind::Char { kind, .. } => Width::from_integer_size(kind).ok_or_else(|| lowering.reject_operation()),
        _ => Err(lowering.reject_form("on this type")),
    };
    let widths = [width(op.operands[0])?, width(op.operands[2])?];
    let range = LoopRange::from_count(lowering.emit_binary(Pure::Max, count, Slot::ZERO));
    lowering.emit_loop_nest(&[range], Schedule::default(), |lowering, index| {
        let [source, target] = [(from, widths[0]), (to, widths[1])].map(|(base, width)| {
            let bytes = lowering.intern_integer(width.byte_count().into());
            let address = lowering.emit_mul_add(index[0], bytes, base);
            lowering.create_access(address, 0, width, &[])
        });
        let code = lowering.code.slots.create_value();
        lowering.emit(Instruction::Load { to: code, taint: None, access: source });
        let value = lowering.emit_extension(code, 8 * u32::from(widths[0].byte_count()), false);
        lowering.emit(Instruction::Store { value, taint: Slot::ZERO, access: target });
        Ok(())
    })
}

/// The field that a `fir.field_index` names, or else an index.
pub fn decode_coordinate(lowering: &Lowering<'_, '_>, value: ValueId) -> Result<PathIndex> {
    let Some(op) = lowering.module.get_defining_op(value).filter(|op| op.kind == FirFieldIndex) else {
        return Ok(PathIndex::Index(lowering.get_slot(value)));
    };
    let record_type = op.get_attribute(fir::ON_TYPE).ok_or_else(|| lowering.reject_operation())?;
    find_field(lowering, record_type, op.get_attribute(fir::FIELD_ID).unwrap_or_default())
}

pub fn find_field(lowering: &Lowering<'_, '_>, ty: Type, name: &str) -> Result<PathIndex> {
    let position = match lowering.types[ty] {
        TypeKind::Record(id) => lowering.types.get_record(id).fields.iter().position(|field| field.0 == name),
        _ => None,
    };
    position.map(PathIndex::Field).ok_or_else(|| UnsupportedFeature::new(format!("the unknown member `{name}`")))
}

pub fn lower_coordinate_of<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let base = op.operands[0];
    let mut operands = op.operands[1..].iter();
    let mut coordinates = Vec::new();
    for &index in op.get_attribute(fir::FIELD_INDICES) {
        let operand = if index == DYNAMIC_FIELD { operands.next() } else { None };
        coordinates.push(
            operand.map_or(Ok(PathIndex::Field(index as usize)), |&operand| decode_coordinate(lowering, operand))?,
        );
    }
    for &operand in operands {
        coordinates.push(decode_coordinate(lowering, operand)?);
    }
    let words = lowering.get_slots(base);
    let mut rest = &coordinates[..];
    let mut address = lowering.get_slot(base);
    let mut ty = lowering.type_of(base);
    if matches!(lowering.types[ty], TypeKind::Box { .. }) {
        for dimension in words[FIXED_WORDS..].chunks(3) {
            let Some(&PathIndex::Index(index)) = rest.first() else { break };
            (address, rest) = (lowering.emit_mul_add(index, dimension[2], address), &rest[1..]);
        }
        ty = lowering.types.get_element_type(lowering.types.get_data_type(ty));
    } else {
        ty = get_pointee_type(lowering, base)?;
    }
    let (address, _) = emit_member_address(lowering, address, ty, rest)?;
    lowering.bind_results(&[address])
}

/// The address and type of the member or element at `path` in the object at `address`.
pub fn emit_member_address(
    lowering: &mut Lowering<'_, '_>,
    mut address: Slot,
    mut ty: Type,
    mut path: &[PathIndex],
) -> Result<(Slot, Type)> {
    while let Some(&first) = path.split_off_first() {
        let index = match first {
            PathIndex::Field(position) => lowering.intern_unsigned(position as u64),
            PathIndex::Index(index) => index,
        };
        match lowering.types[ty] {
            TypeKind::Record(_) | TypeKind::Tuple(_) => {
                let composite = lowering.layouts().get_composite_layout(ty)?;
                let field =
                    lowering.code.slots.as_constant(index).and_then(|index| composite.fields.get(index as usize));
                let &(offset, field) = field.ok_or_else(|| lowering.reject_form("with this member"))?;
                (address, ty) = (lowering.emit_with_constant(Pure::Add, address, offset as i64), field);
            }
            TypeKind::Array { shape: Some(ref shape), element } => {
                let mut stride = emit_element_bytes(lowering, element, None)?;
                address = lowering.emit_mul_add(index, stride, address);
                for extent in &shape[..shape.len().saturating_sub(1)] {
                    let (Some(extent), Some(&PathIndex::Index(index))) = (extent, path.split_off_first()) else {
                        return Err(lowering.reject_form("on an array of unknown shape"));
                    };
                    stride = lowering.emit_with_constant(Pure::Mul, stride, *extent);
                    address = lowering.emit_mul_add(index, stride, address);
                }
                ty = element;
            }
            TypeKind::Char { kind, .. } => {
                let bytes = lowering.intern_integer(kind.into());
                address = lowering.emit_mul_add(index, bytes, address);
            }
            TypeKind::Complex(part) => {
                let bytes = emit_element_bytes(lowering, part, None)?;
                (address, ty) = (lowering.emit_mul_add(index, bytes, address), part);
            }
            _ if matches!(lowering.layouts().get_representation(ty)?, SlotRepresentation::Numbers(..)) => {
                let bytes = emit_element_bytes(lowering, ty, None)?;
                address = lowering.emit_mul_add(index, bytes, address);
            }
            _ => return Err(lowering.reject_form("on this type")),
        }
    }
    Ok((address, ty))
}
