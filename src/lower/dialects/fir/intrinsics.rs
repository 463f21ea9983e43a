//! Recognizes the calls of flang's runtime that the optimizer can expand into loops.

use super::defaults::expand_initialization;
use crate::code::arithmetic::Extremum;
use crate::code::{ArrayView, CodeBuilder, Instruction, Pure, Result, Slot, Width};
use crate::ir::OpKind::*;
use crate::ir::{Op, Signedness, Type, TypeKind, ValueId};
use crate::lower::layout::{SlotRepresentation, is_scalar_type};
use crate::lower::lowering::Lowering;
use crate::lower::memory::{
    decode_descriptor, emit_element_bytes, emit_load, emit_store, encode_descriptor, get_extents, get_pointee_type,
};
use crate::lower::names::find_integer_literal;
use crate::lower::numbers::get_precision;
use crate::lower::site::SiteRole;
use crate::optimize::array::{ArrayOperand, ElementLayout, emit_array_assignment, emit_array_copy, emit_reshaped_view};
use crate::optimize::emitter::NumberType;
use crate::optimize::inline::{should_expand, should_expand_intrinsic};
use crate::optimize::matmul::MatmulOperands;
use crate::optimize::reduction::{ArrayReduction, emit_array_reduction, emit_extremum_location};

/// Expands `call` of the runtime routine `name`; `None` if it has to remain a call.
pub fn expand_intrinsic<'m>(lowering: &mut Lowering<'_, 'm>, call: Op<'m>, name: &str) -> Option<Result> {
    match name {
        "Initialize" => expand_initialization(lowering, *call.operands.first()?),
        "Transfer" => expand_transfer(lowering, call),
        "Assign" => expand_assignment(lowering, call),
        "Transpose" => expand_transformation(lowering, call, None),
        "Reshape" => expand_transformation(lowering, call, Some(match_array_argument(lowering, call, 2)?)),
        "MatmulReal4Real4" | "MatmulReal8Real8" => expand_matmul(lowering, call, false),
        "MatmulTransposeReal4Real4" | "MatmulTransposeReal8Real8" => expand_matmul(lowering, call, true),
        _ if let Some(suffix) = name.strip_prefix("Maxloc") => {
            expand_location(lowering, call, Extremum::Maximum, suffix == "Dim")
        }
        _ if let Some(suffix) = name.strip_prefix("Minloc") => {
            expand_location(lowering, call, Extremum::Minimum, suffix == "Dim")
        }
        _ => expand_reduction(lowering, call, parse_reduction(name)?),
    }
}

fn parse_reduction(name: &str) -> Option<ArrayReduction> {
    let stem = ["Real4", "Real8", "Integer4", "Integer8"].iter().find_map(|suffix| name.strip_suffix(suffix));
    Some(match (stem, name) {
        (Some("Sum"), _) => ArrayReduction::Sum,
        (Some("DotProduct"), _) => ArrayReduction::DotProduct,
        (Some("Product"), _) => ArrayReduction::Product,
        (Some("Maxval"), _) => ArrayReduction::ExtremeValue(Extremum::Maximum),
        (Some("Minval"), _) => ArrayReduction::ExtremeValue(Extremum::Minimum),
        (_, "Norm2_4" | "Norm2_8") => ArrayReduction::Norm2,
        (_, "Count") => ArrayReduction::Count,
        (_, "Any") => ArrayReduction::Any,
        (_, "All") => ArrayReduction::All,
        _ => return None,
    })
}

fn expand_reduction<'m>(lowering: &mut Lowering<'_, 'm>, call: Op<'m>, reduction: ArrayReduction) -> Option<Result> {
    let result_type = lowering.type_of(*call.results.first()?);
    let number_type = find_number_type(lowering, result_type)?;
    let mut arguments = vec![match_array_argument(lowering, call, 0)?];
    let is_supported = if reduction == ArrayReduction::DotProduct {
        arguments.push(match_array_argument(lowering, call, 1)?);
        // The vectors of a real result may have other numeric types.
        let is_convertible =
            |ty| matches!(number_type, NumberType::Real(_)) && find_number_type(lowering, ty).is_some();
        arguments
            .iter()
            .all(|vector| vector.rank == 1 && (vector.element == result_type || is_convertible(vector.element)))
    } else {
        let has_valid_type = match lowering.types[arguments[0].element] {
            TypeKind::Logical(_) => reduction.is_logical(),
            _ => !reduction.is_logical() && arguments[0].element == result_type,
        };
        // The array and the source position are followed by DIM and, for some routines, MASK.
        has_valid_type
            && matches!(find_constant_argument(lowering, call, 3), Some(0 | 1))
            && is_absent_argument(lowering, call, 4)
    };
    is_supported.then(|| {
        lowering.emit_expansion(|lowering| {
            let arrays: Vec<_> =
                arguments.iter().map(|&argument| create_array_operand(lowering, argument)).collect::<Result<_>>()?;
            let result = emit_array_reduction(lowering, reduction, &arrays, number_type)?;
            lowering.bind_results(&[result])
        })
    })
}

/// Expands MAXLOC or MINLOC of a vector without MASK and BACK. If it `has_dim`, the result is a scalar.
fn expand_location<'m>(
    lowering: &mut Lowering<'_, 'm>,
    call: Op<'m>,
    extremum: Extremum,
    has_dim: bool,
) -> Option<Result> {
    let vector = match_array_argument(lowering, call, 1)?;
    let result_load = find_result_load(lowering, call)?;
    let result_type = get_result_element_type(lowering, result_load);
    let mask_index = 5 + usize::from(has_dim);
    let is_supported = vector.rank == 1
        && find_number_type(lowering, vector.element).is_some()
        && !matches!(lowering.types[vector.element], TypeKind::Integer { signedness: Signedness::Unsigned, .. })
        && (!has_dim || find_constant_argument(lowering, call, 3) == Some(1))
        && is_absent_argument(lowering, call, mask_index)
        && find_constant_argument(lowering, call, mask_index + 1) == Some(0)
        && lowering.layouts().get_slot_count(result_type) == 1;
    is_supported.then(|| {
        lowering.emit_expansion(|lowering| {
            let vector = create_array_operand(lowering, vector)?;
            let index = emit_extremum_location(lowering, extremum, &vector)?;
            let result = allocate_result(lowering, result_load, if has_dim { &[] } else { &[Slot::ONE] })?;
            emit_store(lowering, result_type, result.base, &[index], &[])
        })
    })
}

fn expand_matmul<'m>(lowering: &mut Lowering<'_, 'm>, call: Op<'m>, is_transposed: bool) -> Option<Result> {
    let result_load = find_result_load(lowering, call)?;
    let left = match_array_argument(lowering, call, 1)?;
    let right = match_array_argument(lowering, call, 2)?;
    let element = get_result_element_type(lowering, result_load);
    let result_rank = lowering.layouts().find_rank(lowering.type_of(result_load.results[0]))?;
    let is_supported = [left, right].iter().all(|factor| factor.rank <= 2 && factor.element == element)
        && left.rank + right.rank == result_rank + 2;
    is_supported.then(|| {
        lowering.emit_expansion(|lowering| {
            let operands = MatmulOperands::new(
                create_array_operand(lowering, left)?,
                create_array_operand(lowering, right)?,
                is_transposed,
            );
            let product = allocate_result(lowering, result_load, &operands.get_result_extents())?;
            operands.emit_product(lowering, &product, |lowering| {
                let symbol = if is_transposed { "_FortranAMatmulTransposeDirect" } else { "_FortranAMatmulDirect" };
                let [product, left, right] =
                    [result_load.results[0], left.descriptor, right.descriptor].map(|value| lowering.get_slots(value));
                Ok(lowering.emit_runtime_call(symbol, &[&product, &left, &right], 0))
            })
        })
    })
}

/// Expands TRANSPOSE, or with a `shape`, RESHAPE of a vector without PAD and ORDER.
fn expand_transformation<'m>(
    lowering: &mut Lowering<'_, 'm>,
    call: Op<'m>,
    shape: Option<ArrayArgument>,
) -> Option<Result> {
    let result_load = find_result_load(lowering, call)?;
    let source = match_array_argument(lowering, call, 1)?;
    let has_valid_arguments = shape.map_or(source.rank == 2, |shape| {
        matches!(lowering.types[shape.element], TypeKind::Integer { bits: ..=64, .. })
            && source.rank == 1
            && [3, 4].into_iter().all(|index| is_absent_argument(lowering, call, index))
    });
    let has_valid_type = is_scalar_type(lowering.types, source.element)
        && source.element == get_result_element_type(lowering, result_load);
    (has_valid_arguments && has_valid_type).then(|| {
        lowering.emit_expansion(|lowering| {
            let mut view = decode_descriptor(&lowering.get_slots(source.descriptor));
            if let Some(shape) = shape {
                let rank = lowering.layouts().find_rank(lowering.type_of(result_load.results[0])).unwrap_or(0);
                let shape = create_array_operand(lowering, shape)?;
                view = emit_reshaped_view(lowering, &view, &shape, rank);
            } else {
                view.dimensions.reverse();
            }
            let extents = view.extents();
            let result = allocate_result(lowering, result_load, &extents)?;
            emit_array_copy(lowering, get_element_layout(lowering, source.element)?, &extents, &result, &view)
        })
    })
}

/// Expands TRANSFER between two numbers of the same size.
fn expand_transfer<'m>(lowering: &mut Lowering<'_, 'm>, call: Op<'m>) -> Option<Result> {
    let result_load = find_result_load(lowering, call)?;
    let source = find_conversion_source(lowering, *call.operands.get(1)?)?;
    let find_width = |descriptor| {
        let ty = lowering.types.get_data_type(lowering.type_of(descriptor));
        find_number_type(lowering, ty).and(get_element_layout(lowering, ty).ok()).map(|layout| layout.width)
    };
    let source_width = find_width(source)?;
    let result_width = find_width(result_load.results[0])?;
    (should_expand(&lowering.code) && source_width.byte_count() == result_width.byte_count()).then(|| {
        lowering.emit_expansion(|lowering| {
            let result = allocate_result(lowering, result_load, &[])?;
            let [bits, taint] = [(); 2].map(|()| lowering.code.slots.create_value());
            let access = lowering.create_access(lowering.get_slot(source), 0, source_width, &[]);
            lowering.emit(Instruction::Load { to: bits, taint: Some(taint), access });
            let value = match result_width {
                Width::I32 => lowering.emit_unary(Pure::Extend32, bits),
                Width::F32 => lowering.emit_with_constant(Pure::And, bits, u32::MAX.into()),
                _ => bits,
            };
            let access = lowering.create_access(result.base, 0, result_width, &[]);
            lowering.emit(Instruction::Store { value, taint, access });
            Ok(())
        })
    })
}

fn expand_assignment<'m>(lowering: &mut Lowering<'_, 'm>, call: Op<'m>) -> Option<Result> {
    let (target_address, source) = match_assignment(lowering, call)?;
    Some(lowering.emit_expansion(|lowering| {
        let descriptor_type = get_pointee_type(lowering, target_address)?;
        let target = decode_descriptor(&emit_load(lowering, descriptor_type, lowering.get_slot(target_address), &[])?);
        let source = decode_descriptor(&lowering.get_slots(source));
        let array_type = lowering.types.get_data_type(descriptor_type);
        let extents = get_extents(lowering, array_type, &mut std::iter::empty()).unwrap_or_else(|| target.extents());
        let element = get_element_layout(lowering, lowering.types.get_element_type(array_type))?;
        emit_array_assignment(lowering, element, &extents, &target, &source)
    }))
}

fn is_worth_expanding(lowering: &Lowering<'_, '_>, call: Op<'_>, array_type: Type) -> bool {
    should_expand_intrinsic(
        &lowering.code,
        call,
        lowering.layouts().compute_size(array_type).ok().map(|size| size.bytes),
    )
}

/// The arithmetic of `ty`, if it is a real or an integer that fits one slot.
fn find_number_type(lowering: &Lowering<'_, '_>, ty: Type) -> Option<NumberType> {
    match lowering.types[ty] {
        TypeKind::Float(_) => get_precision(lowering, ty).ok().map(NumberType::Real),
        TypeKind::Integer { bits: bits @ 1..=64, .. } => Some(NumberType::Integer { bits }),
        _ => None,
    }
}

fn get_element_layout(lowering: &Lowering<'_, '_>, ty: Type) -> Result<ElementLayout> {
    match lowering.layouts().get_representation(ty)? {
        SlotRepresentation::Numbers(width, word_count) => Ok(ElementLayout { width, word_count }),
        _ => Err(lowering.reject_form("on this type")),
    }
}

fn create_array_operand(lowering: &mut Lowering<'_, '_>, argument: ArrayArgument) -> Result<ArrayOperand> {
    let width = get_element_layout(lowering, argument.element)?.width;
    // A logical is read as an integer.
    let number_type = find_number_type(lowering, argument.element).unwrap_or(NumberType::Integer { bits: 64 });
    let site_override = lowering.code.scope.site_override;
    let site =
        site_override.unwrap_or_else(|| lowering.create_site(lowering.op, SiteRole::Argument(argument.descriptor)));
    Ok(ArrayOperand { view: decode_descriptor(&lowering.get_slots(argument.descriptor)), width, number_type, site })
}

/// The address of the target's descriptor and the source's descriptor, if `call` is worth expanding.
///
/// The target must be a numeric array that cannot be reallocated.
fn match_assignment<'m>(lowering: &Lowering<'_, 'm>, call: Op<'m>) -> Option<(ValueId, ValueId)> {
    let to = find_conversion_source(lowering, *call.operands.first()?)?;
    let from = find_conversion_source(lowering, *call.operands.get(1)?)?;
    let types = lowering.types;
    let source = lowering.type_of(from);
    let TypeKind::Box { content, polymorphic: false, .. } = types[types.get_pointee(lowering.type_of(to))?] else {
        return None;
    };
    let TypeKind::Array { shape: Some(ref shape), element } = types[content] else { return None };
    let is_conforming = matches!(types[source], TypeKind::Box { .. })
        && types.get_element_type(types.get_data_type(source)) == element
        && lowering.layouts().find_rank(source).is_some_and(|rank| rank == 0 || rank == shape.len());
    (is_scalar_type(types, element) && is_conforming && is_worth_expanding(lowering, call, content))
        .then_some((to, from))
}

/// An array argument of a runtime call.
#[derive(Clone, Copy)]
struct ArrayArgument {
    pub descriptor: ValueId,
    pub element: Type,
    pub rank: usize,
}

/// The operand of the `fir.convert` that defines `value`.
pub(super) fn find_conversion_source(lowering: &Lowering<'_, '_>, value: ValueId) -> Option<ValueId> {
    lowering.module.get_defining_op(value).filter(|op| op.kind == FirConvert).map(|op| op.operands[0])
}

/// The argument at `index`, if it is an array that is worth expanding into a loop.
fn match_array_argument<'m>(lowering: &Lowering<'_, 'm>, call: Op<'m>, index: usize) -> Option<ArrayArgument> {
    let descriptor = find_conversion_source(lowering, *call.operands.get(index)?)?;
    let ty = Some(lowering.type_of(descriptor)).filter(|&ty| matches!(lowering.types[ty], TypeKind::Box { .. }))?;
    let data = lowering.types.get_data_type(ty);
    let rank = lowering.layouts().find_rank(ty).filter(|&rank| rank > 0)?;
    is_worth_expanding(lowering, call, data).then(|| ArrayArgument {
        descriptor,
        element: lowering.types.get_element_type(data),
        rank,
    })
}

fn is_absent_argument<'m>(lowering: &Lowering<'_, 'm>, call: Op<'m>, index: usize) -> bool {
    let definition = call
        .operands
        .get(index)
        .map(|&argument| lowering.module.get_defining_op(find_conversion_source(lowering, argument)?));
    definition.is_none_or(|op| op.is_some_and(|op| op.kind == FirAbsent))
}

/// This inspects only the IR, so that all copies of a call in an unrolled loop are lowered alike.
fn find_constant_argument<'m>(lowering: &Lowering<'_, 'm>, call: Op<'m>, index: usize) -> Option<i64> {
    find_integer_literal(lowering.module, *call.operands.get(index)?)
}

/// The load of the descriptor of a result that the runtime allocates. It is stored, passed first, and then loaded.
fn find_result_load<'m>(lowering: &Lowering<'_, 'm>, call: Op<'m>) -> Option<Op<'m>> {
    let [_, _, load] =
        lowering.iter_users(find_conversion_source(lowering, *call.operands.first()?)?).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    (load.kind == FirLoad && load.block() == call.block()).then_some(load)
}

fn get_result_element_type<'m>(lowering: &Lowering<'_, 'm>, load: Op<'m>) -> Type {
    lowering.types.get_element_type(lowering.types.get_data_type(lowering.type_of(load.results[0])))
}

/// Allocates the result that `load` reads. `load` is bound to its slots, so that its free can be matched with it.
fn allocate_result<'m>(lowering: &mut Lowering<'_, 'm>, load: Op<'m>, extents: &[Slot]) -> Result<ArrayView> {
    let ty = get_result_element_type(lowering, load);
    let element_bytes = emit_element_bytes(lowering, ty, None)?;
    let len = lowering.emit_array_size(element_bytes, extents.iter().copied());
    let base = lowering.emit_temporary_allocation(len, lowering.layouts().get_element_size(ty), false);
    let view =
        ArrayView { base, element_bytes, dimensions: lowering.emit_contiguous_dimensions(element_bytes, extents) };
    let header = emit_load(lowering, lowering.type_of(load.results[0]), lowering.get_slot(load.operands[0]), &[])?[2];
    lowering.bind_values(&load.results, &encode_descriptor(&view, header, Slot::ZERO));
    lowering.hoisted.insert(load.id);
    Ok(view)
}
