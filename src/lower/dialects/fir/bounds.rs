//! Checks the subscripts of elements, sections and substrings against their own dimensions.

use super::descriptor::SliceTriple;
use super::status::{check_target_exists, find_pointer_load};
use crate::abi::mangling;
use crate::code::{ArrayDimensions, CodeBuilder, Pure, Slot, SlotList, SubscriptRole};
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, Type, TypeKind, ValueDefinition, ValueId, fir};
use crate::lower::address::{AddressStep, walk_address};
use crate::lower::lowering::Lowering;
use crate::lower::memory::decode_descriptor;
use crate::lower::names::find_integer_literal;
use crate::lower::subscripts::{CheckedDesignator, should_check_bounds};
use crate::lower::variable::collect_subscripts;

/// The kind of entity that a designator subscripts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ArrayOrigin {
    /// The compiler's own array, which needs no check.
    Temporary,
    /// A section with no name, which only the compiler's loops subscript.
    Section,
    Dummy,
    CrayPointee,
    Other,
}

fn classify_array(module: &Module, array: ValueId) -> ArrayOrigin {
    let mut root = array;
    let mut is_declared = false;
    for (op, step) in walk_address(module, array) {
        match step {
            AddressStep::Declaration => {
                let flags = op.get_attribute(fir::VARIABLE_FLAGS);
                if op.get_attribute(fir::UNIQUE_NAME).is_some_and(mangling::is_temporary_name) {
                    return ArrayOrigin::Temporary;
                } else if flags.contains("cray_pointee") {
                    return ArrayOrigin::CrayPointee;
                } else if op.get_operand(fir::DUMMY_SCOPE).is_some() || flags.contains("host_assoc") {
                    return ArrayOrigin::Dummy;
                }
                is_declared = true;
            }
            AddressStep::Section | AddressStep::Element if !is_declared && is_array_value(module, array) => {
                return ArrayOrigin::Section;
            }
            AddressStep::Conversion | AddressStep::Wrapper | AddressStep::DataEntry | AddressStep::Load => {}
            _ => return ArrayOrigin::Other,
        }
        root = op.operands[0];
    }
    if matches!(module.get_definition(root), ValueDefinition::Argument(_)) {
        ArrayOrigin::Dummy
    } else {
        ArrayOrigin::Other
    }
}

fn is_array_value(module: &Module, value: ValueId) -> bool {
    !get_static_extents(module, value).is_empty()
}

/// The extents in the type of the array that `value` refers to; empty for a scalar.
pub fn get_static_extents(module: &Module, value: ValueId) -> &[Option<i64>] {
    match &module.types[module.types.get_data_type(module.type_of(value))] {
        TypeKind::Array { shape: Some(shape), .. } => shape,
        _ => &[],
    }
}

/// Whether the last extent of `shape` is undefined.
pub fn is_assumed_size_shape(module: &Module, shape: ValueId) -> bool {
    let last_extent = module.get_defining_op(shape).and_then(|shape| module.get_defining_op(*shape.operands.last()?));
    last_extent.is_some_and(|extent| extent.kind == FirUndefined)
}

/// The part of the 1-based `dimension` that is inside the actual argument, if `op` subscripts a limited dummy (SUB-7).
fn find_available_extent(lowering: &Lowering<'_, '_>, op: Op<'_>, dimension: usize) -> Option<Slot> {
    lowering.argument_sizes.find_available_extent(lowering.module, op.operands[0], dimension)
}

/// The `dimensions` of the array that `op` subscripts, with an extent of -1 where the upper bound is not binding.
fn relax_upper_bounds<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    origin: ArrayOrigin,
    dimensions: &ArrayDimensions,
) -> ArrayDimensions {
    let module = lowering.module;
    let array = op.operands[0];
    let static_extents = get_static_extents(module, array);
    let is_described = matches!(lowering.get_type_kind(array), TypeKind::Box { .. });
    let shape = op.get_operand(fir::SHAPE);
    let unbounded_count = match origin {
        ArrayOrigin::CrayPointee => 1,
        _ if shape.is_none() && !is_described && static_extents.contains(&None) => dimensions.len(),
        _ if shape.is_some_and(|shape| is_assumed_size_shape(module, shape)) => 1,
        // `a(1)` and `a(n, 1)` are the FORTRAN 66 spelling of an assumed size.
        ArrayOrigin::Dummy => static_extents.iter().rev().take_while(|&&extent| extent == Some(1)).count(),
        _ => 0,
    };
    let mut relaxed = dimensions.clone();
    for dimension in relaxed.iter_mut().rev().take(unbounded_count) {
        dimension.extent = lowering.intern_integer(-1);
    }
    relaxed
}

/// Checks the `indices` of `op`, a `fir.array_coor` of an array with `dimensions`.
pub fn check_element<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, dimensions: &ArrayDimensions, indices: &[Slot]) {
    let module = lowering.module;
    let origin = classify_array(module, op.operands[0]);
    let converted = lowering.iter_users(op.results[0]).find(|user| user.kind == FirConvert);
    let converted_extents = converted.map_or(&[][..], |conversion| get_static_extents(module, conversion.results[0]));
    if !should_check_bounds(lowering) || origin == ArrayOrigin::Temporary || converted_extents.contains(&Some(0)) {
        return;
    }
    let dimensions = relax_upper_bounds(lowering, op, origin, dimensions);
    let is_section = !converted_extents.is_empty() && has_section_shape(op, converted_extents);
    let designator = CheckedDesignator {
        value: Some(op.results[0]),
        guard: Slot::ONE,
        target: find_pointer_load(module, op.operands[0]).map(|load| lowering.get_slot(load.results[0])),
        subscripts: collect_subscripts(lowering, op.results[0]).get(1..).unwrap_or_default().into(),
    };
    for (dimension, (&index, bounds)) in (1..).zip(indices.iter().zip(&dimensions)) {
        let role = match origin {
            ArrayOrigin::Section => SubscriptRole::Operand { dimension },
            _ if is_section => SubscriptRole::Section { dimension },
            _ => SubscriptRole::Element { dimension },
        };
        let available_extent = find_available_extent(lowering, op, dimension);
        designator.emit_limited_check(lowering, [index, bounds.lower, bounds.extent], available_extent, role);
    }
    if is_section {
        // The triplets of a contiguous section come first, except that dimensions of extent 1 may be anywhere.
        let static_extents = get_static_extents(module, op.operands[0]);
        let positions = (0..dimensions.len()).filter(|&position| static_extents.get(position) != Some(&Some(1)));
        for (position, &count) in positions.zip(converted_extents.iter().flatten().filter(|&&count| count > 1)) {
            let last = lowering.emit_with_constant(Pure::Add, indices[position], count - 1);
            let bounds = dimensions[position];
            let role = SubscriptRole::Section { dimension: position + 1 };
            let available_extent = find_available_extent(lowering, op, position + 1);
            designator.emit_limited_check(lowering, [last, bounds.lower, bounds.extent], available_extent, role);
        }
    }
}

/// Whether `element` starts a contiguous section of constant `extents`, and is no sequence-associated argument.
///
/// flang converts the address to an array type for both, but precedes only a section with its `fir.shape`.
pub fn has_section_shape(element: Op<'_>, extents: &[Option<i64>]) -> bool {
    let module = element.module;
    let is_part_of_designator = |op: &Op<'_>| {
        matches!(
            op.kind,
            ArithConstant | FirBoxAddr | FirBoxDims | FirShapeShift | FirShift | FirFieldIndex | FirCoordinateOf
        ) || op.results.first().copied() == element.get_operand(fir::SHAPE) && op.kind == FirShape
    };
    let shape = element.split_block().0.iter().rev().map(|&id| module.op(id)).find(|op| !is_part_of_designator(op));
    shape.is_some_and(|shape| {
        shape.kind == FirShape
            && shape.operands.iter().map(|&extent| find_integer_literal(module, extent)).eq(extents.iter().copied())
    })
}

/// Checks the `triples` of `op`, which describes a section of an array with `dimensions`.
///
/// `counts` has the number of values of each triple that is not a scalar subscript.
pub fn check_section<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    dimensions: &ArrayDimensions,
    triples: &[SliceTriple],
    counts: &[Slot],
) {
    let origin = classify_array(lowering.module, op.operands[0]);
    if !should_check_bounds(lowering) || matches!(origin, ArrayOrigin::Temporary | ArrayOrigin::Section) {
        return;
    }
    check_target_exists(lowering, op.operands[0]);
    let dimensions = relax_upper_bounds(lowering, op, origin, dimensions);
    let guard = counts.iter().copied().reduce(|guard, count| lowering.emit_binary(Pure::Min, guard, count));
    let designator = create_designator(op.operands[0], guard.unwrap_or(Slot::ONE));
    let mut counts = counts.iter();
    for (dimension, (&(first, rest), bounds)) in (1..).zip(triples.iter().zip(&dimensions)) {
        let available_extent = find_available_extent(lowering, op, dimension);
        let mut ends = [Some(first), None];
        match rest.map(|(last, step)| (last, step, counts.next())) {
            // The guard shows that `first <= last`, so an end that is the bound itself needs no check.
            Some((last, Slot::ONE, _)) => {
                let is_upper_bound =
                    available_extent.is_none() && lowering.code.slots.is_upper_bound(last, bounds.lower, bounds.extent);
                ends = [(first != bounds.lower).then_some(first), (!is_upper_bound).then_some(last)];
            }
            Some((_, step, Some(&count))) => {
                let step_count = lowering.emit_with_constant(Pure::Sub, count, 1);
                ends[1] = Some(lowering.emit_mul_add(step_count, step, first));
            }
            _ => {}
        }
        for index in ends.into_iter().flatten() {
            let role = SubscriptRole::Section { dimension };
            designator.emit_limited_check(lowering, [index, bounds.lower, bounds.extent], available_extent, role);
        }
    }
}

fn create_designator(value: ValueId, guard: Slot) -> CheckedDesignator {
    CheckedDesignator { value: Some(value), guard, target: None, subscripts: SlotList::new() }
}

/// Checks the subscripts in `path`, which selects a member of each element of `array`, as in `cells(:)%flux(k)`.
pub fn check_member_path(lowering: &mut Lowering<'_, '_>, array: ValueId, path: &[ValueId]) {
    if !should_check_bounds(lowering) {
        return;
    }
    let module = lowering.module;
    for (position, &step) in path.iter().enumerate() {
        let Some((member, ty)) = module.get_defining_op(step).and_then(find_member) else { continue };
        let TypeKind::Array { shape: Some(extents), .. } = &module.types[ty] else { continue };
        for (dimension, (&offset, extent)) in (1..).zip(path[position + 1..].iter().zip(extents)) {
            // flang subtracts the lower bound from each subscript.
            if let Some(difference) = module.get_defining_op(offset).filter(|op| op.kind == ArithSubi) {
                let index = lowering.get_slot(difference.operands[0]);
                let lower = lowering.get_slot(difference.operands[1]);
                let extent = lowering.intern_integer(extent.unwrap_or(-1));
                let role = SubscriptRole::Member { dimension, member: member.into() };
                create_designator(array, Slot::ONE).emit_check(lowering, [index, lower, extent], role);
            }
        }
    }
}

/// The name and the type of the member that `op` names, if it is a `fir.field_index`.
fn find_member(op: Op<'_>) -> Option<(&str, Type)> {
    let types = &op.module.types;
    let name = op.get_attribute(fir::FIELD_ID)?;
    let TypeKind::Record(record) = types[op.get_attribute(fir::ON_TYPE)?] else { return None };
    types.get_record(record).fields.iter().find(|field| field.0 == name).map(|field| (name, field.1))
}

/// Checks the `length` characters from the zero-based `offset` of `string`, which has `string_length` characters.
pub fn check_substring(lowering: &mut Lowering<'_, '_>, string: ValueId, [offset, length, string_length]: [Slot; 3]) {
    if should_check_bounds(lowering) {
        let designator = create_designator(string, length);
        for distance in [Slot::ONE, length] {
            let position = lowering.emit_binary(Pure::Add, offset, distance);
            designator.emit_check(lowering, [position, Slot::ONE, string_length], SubscriptRole::Substring);
        }
    }
}

/// If `coordinate` is the address of a substring of constant length, checks that substring.
pub fn check_constant_substring<'m>(lowering: &mut Lowering<'_, 'm>, coordinate: Op<'m>) {
    let converted = lowering.iter_users(coordinate.results[0]).find(|user| user.kind == FirConvert);
    let ty = lowering.types.get_data_type(lowering.type_of(converted.unwrap_or(coordinate).results[0]));
    if let TypeKind::Char { len: Some(length), .. } = lowering.types[ty] {
        let length = lowering.intern_integer(length);
        check_scalar_substring(lowering, coordinate, length);
    }
}

/// If the `fir.emboxchar` `op` gives its length to a substring, checks that substring.
pub fn check_dynamic_substring<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) {
    let mut steps = walk_address(lowering.module, op.operands[0]);
    if let (Some((_, AddressStep::Conversion)), Some((coordinate, AddressStep::Member))) = (steps.next(), steps.next())
    {
        check_scalar_substring(lowering, coordinate, lowering.get_slot(op.operands[1]));
    }
}

/// flang addresses `string(first:)` as `coordinate_of(convert(string), first - 1)`, in an array of characters.
fn check_scalar_substring<'m>(lowering: &mut Lowering<'_, 'm>, coordinate: Op<'m>, length: Slot) {
    let module = lowering.module;
    let &[characters, offset] = &coordinate.operands[..] else { return };
    if module.get_defining_op(offset).is_some_and(|op| op.kind == ArithSubi)
        && let Some(conversion) = module.get_defining_op(characters).filter(|op| op.kind == FirConvert)
        && let Some(string_length) = find_string_length(lowering, conversion.operands[0])
    {
        check_substring(lowering, conversion.operands[0], [lowering.get_slot(offset), length, string_length]);
    }
}

fn find_string_length(lowering: &mut Lowering<'_, '_>, string: ValueId) -> Option<Slot> {
    let module = lowering.module;
    let TypeKind::Char { kind, len } = module.types[module.types.get_data_type(module.type_of(string))] else {
        return None;
    };
    match (classify_array(module, string), len) {
        // As for arrays, a dummy argument of length 1 may represent a longer buffer.
        (ArrayOrigin::Temporary, _) | (ArrayOrigin::Dummy | ArrayOrigin::CrayPointee, Some(1)) => return None,
        (_, Some(length)) => return Some(lowering.intern_integer(length)),
        _ => {}
    }
    let definition = module.get_defining_op(string)?;
    let source = *definition.operands.first()?;
    match (definition.kind, lowering.get_type_kind(source)) {
        (FirBoxAddr | FirArrayCoor, TypeKind::Box { .. }) => {
            let bytes = decode_descriptor(&lowering.get_slots(source)).element_bytes;
            Some(lowering.emit_with_constant(Pure::Div, bytes, kind.into()))
        }
        (FirUnboxchar, _) => Some(lowering.get_slot(definition.results[1])),
        (FirDeclare | FirArrayCoor, _) => Some(lowering.get_slot(definition.get_operand(fir::TYPE_PARAMETERS)?)),
        _ => None,
    }
}
