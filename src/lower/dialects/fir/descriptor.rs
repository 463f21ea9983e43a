//! Creates descriptors and element addresses, as flang's code generator does.

use super::bounds::{check_element, check_member_path, check_section, check_substring};
use super::inquiry::emit_header_field;
use super::memory::{decode_coordinate, emit_member_address};
use crate::abi::descriptor::{DescriptorAttribute, DescriptorHeader, TypeCode};
use crate::code::{ArrayDimension, ArrayView, CodeBuilder, Pure, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{FloatKind, Op, PointerKind, Signedness, Type, TypeKind, ValueId, fir};
use crate::lower::lowering::Lowering;
use crate::lower::memory::{decode_descriptor, emit_element_bytes, encode_descriptor, get_extents, get_pointee_type};

/// The `shape` operand of `fir.embox` and similar operations. Either list may be empty.
#[derive(Default)]
pub struct ShapeOperand {
    lower_bounds: SlotList,
    pub extents: SlotList,
}

pub fn decode_shape(lowering: &Lowering<'_, '_>, shape: Option<ValueId>) -> ShapeOperand {
    let Some(shape) = shape else { return ShapeOperand::default() };
    let words = lowering.get_slots(shape);
    let every_other = |start| words.iter().copied().skip(start).step_by(2).collect();
    match lowering.get_type_kind(shape) {
        TypeKind::ShapeShift(_) => ShapeOperand { lower_bounds: every_other(0), extents: every_other(1) },
        TypeKind::Shift(_) => ShapeOperand { lower_bounds: words, ..ShapeOperand::default() },
        _ => ShapeOperand { extents: words, ..ShapeOperand::default() },
    }
}

/// The view of `op`'s reference or descriptor. Its lower bounds are those of `shape`, or 1, and never the descriptor's.
fn create_operand_view<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, shape: &ShapeOperand) -> Result<ArrayView> {
    let variable = op.operands[0];
    let source = op.get_operand(fir::SOURCE_BOX).map(|source| decode_descriptor(&lowering.get_slots(source)));
    let ty = lowering.types.get_data_type(lowering.type_of(variable));
    let mut view = if matches!(lowering.get_type_kind(variable), TypeKind::Box { .. }) {
        decode_descriptor(&lowering.get_slots(variable))
    } else {
        let ty = get_pointee_type(lowering, variable)?;
        let len = op.get_operand(fir::TYPE_PARAMETERS).map(|len| lowering.get_slot(len));
        let element_bytes = match (source, &lowering.types[lowering.types.get_element_type(ty)]) {
            (Some(source), TypeKind::Record(_) | TypeKind::None) => source.element_bytes,
            (Some(source), TypeKind::Char { len: None, .. }) if len.is_none() => source.element_bytes,
            (_, TypeKind::None) => Slot::ZERO,
            _ => emit_element_bytes(lowering, ty, len.or(Some(Slot::ZERO)))?,
        };
        let extents = match shape.extents.is_empty() {
            true => get_extents(lowering, ty, &mut std::iter::repeat(Slot::ZERO)).unwrap_or_default(),
            false => shape.extents.clone(),
        };
        ArrayView {
            base: lowering.get_slot(variable),
            element_bytes,
            dimensions: lowering.emit_contiguous_dimensions(element_bytes, &extents),
        }
    };
    if let Some(bytes) = find_static_element_bytes(lowering, lowering.type_of(variable), ty) {
        view.element_bytes = lowering.intern_unsigned(bytes);
    }
    for (index, dimension) in view.dimensions.iter_mut().enumerate() {
        dimension.lower = shape.lower_bounds.get(index).copied().unwrap_or(Slot::ONE);
    }
    Ok(view)
}

/// The size of an element of `data`, if `container` is a descriptor type that is not polymorphic.
fn find_static_element_bytes(lowering: &Lowering<'_, '_>, container: Type, data: Type) -> Option<u64> {
    let is_monomorphic = matches!(lowering.types[container], TypeKind::Box { polymorphic: false, .. });
    lowering
        .layouts()
        .compute_size(lowering.types.get_element_type(data))
        .ok()
        .filter(|_| is_monomorphic)
        .map(|size| size.bytes)
}

fn find_slice_op<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>) -> Result<Option<Op<'m>>> {
    let Some(slice) = op.get_operand(fir::SLICE) else { return Ok(None) };
    let definition = lowering.module.get_defining_op(slice).filter(|definition| definition.kind == FirSlice);
    definition.map(Some).ok_or_else(|| lowering.reject_form("with a slice that is not a `fir.slice`"))
}

/// The first subscript of one dimension of a slice, with the last subscript and the step unless it is a scalar.
pub type SliceTriple = (Slot, Option<(Slot, Slot)>);

fn decode_triples<'m>(lowering: &Lowering<'_, 'm>, slice: Op<'m>) -> Vec<SliceTriple> {
    let is_scalar_subscript =
        |upper| lowering.module.get_defining_op(upper).is_some_and(|definition| definition.kind == FirUndefined);
    let triple = |triple: &[ValueId; 3]| {
        (
            lowering.get_slot(triple[0]),
            (!is_scalar_subscript(triple[1])).then(|| (lowering.get_slot(triple[1]), lowering.get_slot(triple[2]))),
        )
    };
    slice.get_operands(fir::TRIPLES).as_chunks::<3>().0.iter().map(triple).collect()
}

/// Narrows `view` to the member or substring that `slice` selects of each element.
fn apply_member_selection<'m>(
    lowering: &mut Lowering<'_, 'm>,
    view: &mut ArrayView,
    slice: Op<'m>,
    variable: ValueId,
) -> Result {
    let mut ty = lowering.types.get_element_type(lowering.types.get_data_type(lowering.type_of(variable)));
    if !slice.get_operands(fir::FIELDS).is_empty() {
        let path: Vec<_> = slice
            .get_operands(fir::FIELDS)
            .iter()
            .map(|&field| decode_coordinate(lowering, field))
            .collect::<Result<_>>()?;
        check_member_path(lowering, variable, slice.get_operands(fir::FIELDS));
        (view.base, ty) = emit_member_address(lowering, view.base, ty, &path)?;
        view.element_bytes = emit_element_bytes(lowering, ty, None)?;
    }
    if let (&[offset, len], &TypeKind::Char { kind, .. }) = (slice.get_operands(fir::SUBSTRING), &lowering.types[ty]) {
        let kind = lowering.intern_integer(kind.into());
        let string_length = lowering.emit_binary(Pure::Div, view.element_bytes, kind);
        check_substring(lowering, variable, [lowering.get_slot(offset), lowering.get_slot(len), string_length]);
        view.base = lowering.emit_mul_add(lowering.get_slot(offset), kind, view.base);
        view.element_bytes = lowering.emit_binary(Pure::Mul, lowering.get_slot(len), kind);
    }
    Ok(())
}

fn apply_slice<'m>(lowering: &mut Lowering<'_, 'm>, view: &mut ArrayView, slice: Op<'m>, variable: ValueId) -> Result {
    let triples = decode_triples(lowering, slice);
    let source_dimensions = std::mem::take(&mut view.dimensions);
    for (index, &ArrayDimension { lower, extent, stride }) in source_dimensions.iter().enumerate() {
        let Some(&(first, rest)) = triples.get(index) else {
            view.dimensions.push(ArrayDimension { lower: Slot::ONE, extent, stride });
            continue;
        };
        let first_offset = lowering.emit_binary(Pure::Sub, first, lower);
        view.base = lowering.emit_mul_add(first_offset, stride, view.base);
        if let Some((last, step)) = rest {
            let extent = lowering.emit_loop_range(first, last, step, true).count;
            view.dimensions.push(ArrayDimension {
                lower: Slot::ONE,
                extent,
                stride: lowering.emit_binary(Pure::Mul, stride, step),
            });
        }
    }
    check_section(lowering, lowering.op, &source_dimensions, &triples, &view.extents());
    apply_member_selection(lowering, view, slice, variable)
}

pub fn lower_embox<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let mut view = create_operand_view(lowering, op, &decode_shape(lowering, op.get_operand(fir::SHAPE)))?;
    if let Some(slice) = find_slice_op(lowering, op)? {
        apply_slice(lowering, &mut view, slice, op.operands[0])?;
    }
    bind_descriptor_result(lowering, op, view, op.get_operand(fir::SOURCE_BOX))
}

pub fn lower_rebox<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let shape = decode_shape(lowering, op.get_operand(fir::SHAPE));
    let mut view = create_operand_view(lowering, op, &shape)?;
    if let Some(slice) = find_slice_op(lowering, op)? {
        apply_slice(lowering, &mut view, slice, op.operands[0])?;
    } else if !shape.extents.is_empty() {
        let stride = view.dimensions.first().map_or(view.element_bytes, |first| first.stride);
        view.dimensions = lowering.emit_contiguous_dimensions(stride, &shape.extents);
        view.dimensions.iter_mut().zip(shape.lower_bounds).for_each(|(dimension, lower)| dimension.lower = lower);
    }
    bind_descriptor_result(lowering, op, view, Some(op.operands[0]))
}

/// Defines the operation's result as a descriptor of `view`. A polymorphic one has the dynamic type of `source`.
fn bind_descriptor_result<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    mut view: ArrayView,
    source: Option<ValueId>,
) -> Result {
    for dimension in view.dimensions.iter_mut().filter(|dimension| dimension.lower != Slot::ONE) {
        dimension.lower = lowering.emit_select(dimension.extent, dimension.lower, Slot::ONE);
    }
    let selects_member = find_slice_op(lowering, op)?.is_some_and(|slice| !slice.get_operands(fir::FIELDS).is_empty());
    let rank = lowering.intern_unsigned(view.dimensions.len() as u64);
    let (header, type_info) =
        emit_header(lowering, op, rank, source.filter(|_| !selects_member), &mut view.element_bytes);
    lowering.bind_results(&encode_descriptor(&view, header, type_info))
}

/// Returns the header word and the type information of the descriptor that `op` creates.
fn emit_header<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    rank: Slot,
    source: Option<ValueId>,
    element_bytes: &mut Slot,
) -> (Slot, Slot) {
    let types = lowering.types;
    let ty = lowering.type_of(op.results[0]);
    let attribute = match types[ty] {
        TypeKind::Box { content, .. } => match types[content] {
            TypeKind::Pointer { kind: PointerKind::Ptr, .. } => DescriptorAttribute::Pointer,
            TypeKind::Pointer { kind: PointerKind::Heap, .. } => DescriptorAttribute::Allocatable,
            _ => DescriptorAttribute::Other,
        },
        _ => DescriptorAttribute::Other,
    };
    let [declared, operand_element] =
        [ty, lowering.type_of(op.operands[0])].map(|ty| types.get_element_type(types.get_data_type(ty)));
    let is_dynamic_type =
        matches!(types[ty], TypeKind::Box { polymorphic: true, .. }) || types[declared] == TypeKind::None;
    let is_sliced_member = op.kind == FirRebox && source.is_none();
    let element = if is_dynamic_type && types[operand_element] != TypeKind::None && !is_sliced_member {
        operand_element
    } else {
        declared
    };
    if let Some(bytes) = find_static_element_bytes(lowering, ty, declared) {
        *element_bytes = lowering.intern_unsigned(bytes);
    }
    let (code, type_info) = match source.filter(|_| is_dynamic_type).map(|source| lowering.get_slots(source)) {
        Some(source) => {
            (lowering.emit_with_constant(Pure::And, source[2], 0xFF << DescriptorHeader::TYPE_SHIFT), source[3])
        }
        None => {
            let code = lowering
                .intern_unsigned(u64::from(get_type_code(lowering, element).to_code()) << DescriptorHeader::TYPE_SHIFT);
            (code, emit_type_info_address(lowering, element))
        }
    };
    let fixed = DescriptorHeader::new(0, TypeCode::Other, attribute, lowering.layouts().has_addendum(ty));
    let header =
        lowering.emit_with_constant(Pure::Or, code, (fixed.0 & !(0xFF << DescriptorHeader::TYPE_SHIFT)) as i64);
    let rank = lowering.emit_with_constant(Pure::ShiftLeft, rank, DescriptorHeader::RANK_SHIFT.into());
    (lowering.emit_binary(Pure::Or, header, rank), type_info)
}

/// The address of the runtime's type information for `ty`; null unless `ty` is a derived type.
pub fn emit_type_info_address(lowering: &mut Lowering<'_, '_>, ty: Type) -> Slot {
    let TypeKind::Record(record) = lowering.types[ty] else { return Slot::ZERO };
    lowering
        .program
        .find_type_info(lowering.op, record)
        .map_or(Slot::ZERO, |global| lowering.emit_global_address(global))
}

pub fn get_type_code(lowering: &Lowering<'_, '_>, ty: Type) -> TypeCode {
    let real = |ty: Type| match lowering.types[ty] {
        TypeKind::Float(FloatKind::Bf16) => 3,
        TypeKind::Float(FloatKind::F80) => 10,
        _ => lowering.layouts().compute_size(ty).map_or(0, |size| size.bytes as u8),
    };
    match lowering.types[ty] {
        TypeKind::Integer { bits: 1, .. } => TypeCode::Logical(1),
        TypeKind::Integer { bits, signedness: Signedness::Unsigned } => TypeCode::Unsigned((bits / 8) as u8),
        TypeKind::Integer { bits, .. } => TypeCode::Integer((bits / 8) as u8),
        TypeKind::Index => TypeCode::Integer(8),
        TypeKind::Float(_) => TypeCode::Real(real(ty)),
        TypeKind::Complex(part) => TypeCode::Complex(real(part)),
        TypeKind::Logical(kind) => TypeCode::Logical(kind),
        TypeKind::Char { kind, .. } => TypeCode::Character(kind),
        TypeKind::Record(_) => TypeCode::Derived,
        _ => TypeCode::Other,
    }
}

pub fn lower_rebox_assumed_rank<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let words = lowering.get_slots(op.operands[0]);
    let mut view = decode_descriptor(&words);
    let rank = emit_header_field(lowering, words[2], DescriptorHeader::RANK_SHIFT);
    let lower = match op.get_attribute(fir::LOWER_BOUND_MODIFIER) {
        Some(1) => Some(Slot::ONE),
        Some(2) => Some(Slot::ZERO),
        _ => None,
    };
    view.dimensions.iter_mut().for_each(|dimension| dimension.lower = lower.unwrap_or(dimension.lower));
    let (header, type_info) = emit_header(lowering, op, rank, Some(op.operands[0]), &mut view.element_bytes);
    lowering.bind_results(&encode_descriptor(&view, header, type_info))
}

pub fn lower_array_coor<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let mut view = create_operand_view(lowering, op, &decode_shape(lowering, op.get_operand(fir::SHAPE)))?;
    let mut indices = lowering.get_first_slots(op.get_operands(fir::INDICES));
    if indices.len() != view.dimensions.len() {
        return Err(lowering.reject_form("with fewer or more subscripts than dimensions"));
    }
    if let Some(slice) = find_slice_op(lowering, op)? {
        for ((index, dimension), triple) in
            indices.iter_mut().zip(&view.dimensions).zip(decode_triples(lowering, slice))
        {
            if let (first, Some((_, step))) = triple {
                let steps = lowering.emit_binary(Pure::Sub, *index, dimension.lower);
                *index = lowering.emit_mul_add(steps, step, first);
            }
        }
        apply_member_selection(lowering, &mut view, slice, op.operands[0])?;
    }
    check_element(lowering, op, &view.dimensions, &indices);
    // The loop-invariant terms come first, and the first subscript last, so that partial sums can be hoisted.
    let mut address = view.base;
    for dimension in &view.dimensions {
        let negated_lower = lowering.emit_binary(Pure::Sub, Slot::ZERO, dimension.lower);
        address = lowering.emit_mul_add(negated_lower, dimension.stride, address);
    }
    for (&index, dimension) in indices.iter().zip(&view.dimensions).rev() {
        address = lowering.emit_mul_add(index, dimension.stride, address);
    }
    lowering.bind_results(&[address])
}
