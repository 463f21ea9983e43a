//! One-dimensional vectors, as operations on their elements. Only `vector.from_elements` and `to_elements` remain.

use super::expander::{Expander, Expansion};
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, DYNAMIC, Op, Operation, Type, TypeKind, ValueId, arith, vector};

fn has_vector(op: Op<'_>, values: &[ValueId]) -> bool {
    values.iter().any(|&value| matches!(op.module.types[op.module.type_of(value)], TypeKind::Vector { .. }))
}

pub fn is_elementwise(op: Op<'_>) -> bool {
    let is_arithmetic = || op.kind.name().starts_with("arith.") || op.kind.name().starts_with("math.");
    has_vector(op, &op.results) && (op.kind == LlvmGetelementptr || is_arithmetic())
}

pub fn is_replaced(op: Op<'_>) -> bool {
    let is_supported = |&value: &ValueId| op.module.types.find_vector_layout(op.module.type_of(value)).is_some();
    match op.kind {
        VectorFromElements => !op.results.iter().all(is_supported),
        VectorToElements => !op.operands.iter().all(is_supported),
        VectorPrint => has_vector(op, &op.operands),
        _ => true,
    }
}

/// The elements of the vector `value`.
pub fn emit_elements(expander: &mut Expander<'_>, value: ValueId) -> Expansion {
    let (count, element) = expander.module.types.find_vector_layout(expander.type_of(value))?;
    let op = expander.emit_op(VectorToElements, &[value], &vec![element; count]);
    Some(expander.module[op].results.to_vec())
}

pub fn emit_vector(expander: &mut Expander<'_>, elements: &[ValueId], ty: Type) -> Option<ValueId> {
    let (count, element) = expander.module.types.find_vector_layout(ty)?;
    (expander.collect_types(elements) == vec![element; count])
        .then(|| expander.emit_value(VectorFromElements, elements, ty))
}

/// Emits a copy of `op` for each element. An operand that is not a vector is the same in all.
pub fn expand_elementwise(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let types = expander.collect_types(&op.results);
    let layouts: Vec<_> =
        types.iter().map(|&ty| expander.module.types.find_vector_layout(ty)).collect::<Option<_>>()?;
    let count = layouts[0].0;
    if op.kind == ArithConstant {
        return emit_dense_constant(expander, op.get_attribute(arith::VALUE)?, types[0]).map(|value| vec![value]);
    }
    let mut operands = Vec::new();
    for &operand in &op.operands {
        let is_vector = matches!(expander.get_type_kind(operand), TypeKind::Vector { .. });
        operands.push(if is_vector {
            emit_elements(expander, operand).filter(|elements| elements.len() == count)?
        } else {
            vec![operand; count]
        });
    }
    let element_types: Vec<_> = layouts.iter().map(|layout| layout.1).collect();
    let mut results = vec![Vec::new(); types.len()];
    for index in 0..count {
        let elements: Vec<_> = operands.iter().map(|elements| elements[index]).collect();
        let scalar = expander.emit_op(op.kind, &elements, &element_types);
        expander.module[scalar].attributes = op.attributes.clone();
        expander.module[scalar].unknown_name = op.unknown_name.clone();
        results.iter_mut().zip(&expander.module[scalar].results).for_each(|(elements, &result)| elements.push(result));
    }
    results.iter().zip(types).map(|(elements, ty)| emit_vector(expander, elements, ty)).collect()
}

pub fn emit_dense_constant(expander: &mut Expander<'_>, value: &Attribute, ty: Type) -> Option<ValueId> {
    let Attribute::DenseElements(dense_type, bytes) = value else { return None };
    let (count, element) = expander.module.types.find_vector_layout(ty)?;
    let layout = expander.module.types.compute_dense_layout(*dense_type)?;
    let mut elements = Vec::new();
    for scalar in bytes.chunks(layout.scalar_size).cycle().take(count) {
        let bits = scalar.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        elements.push(match expander.module.types[element] {
            TypeKind::Float(_) => expander.emit_constant(Attribute::Float(bits, element), element),
            _ => expander.builder().emit_integer((bits as i64).into(), element),
        });
    }
    emit_vector(expander, &elements, ty)
}

pub fn expand_op(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let result_type = op.results.first().map(|&result| expander.type_of(result));
    let (count, element) = result_type.and_then(|ty| expander.module.types.find_vector_layout(ty)).unzip();
    let base = op.get_operand(vector::BASE);
    let indices = op.get_operands(vector::INDICES);
    let mut vectors = Vec::new();
    for &operand in &op.operands {
        if matches!(expander.get_type_kind(operand), TypeKind::Vector { .. }) {
            vectors.push(emit_elements(expander, operand)?);
        }
    }
    let elements = match op.kind {
        VectorPrint => return expand_print(expander, op, &vectors[0]),
        VectorLoad => return emit_load(expander, base?, indices, result_type?),
        VectorStore => return emit_store(expander, op.operands[0], base?, indices),
        _ if base.is_some() => return expand_masked_access(expander, op),
        VectorReduction => {
            let kind = find_combiner(expander, op.get_attribute(vector::KIND)?, result_type?)?;
            return Some(vec![
                op.operands[1..]
                    .iter()
                    .chain(&vectors[0])
                    .copied()
                    .reduce(|total, part| expander.emit_binary(kind, total, part))?,
            ]);
        }
        VectorExtract if count.is_none() => {
            let conditions = emit_position_conditions(expander, op, vectors[0].len())?;
            let selected = vectors[0]
                .iter()
                .zip(conditions)
                .fold(vectors[0][0], |other, (&element, condition)| expander.emit_select(condition, element, other));
            return Some(vec![selected]);
        }
        VectorInsert if vectors.len() == 1 => {
            let conditions = emit_position_conditions(expander, op, vectors[0].len())?;
            vectors[0]
                .iter()
                .zip(conditions)
                .map(|(&old, condition)| expander.emit_select(condition, op.operands[0], old))
                .collect()
        }
        VectorBroadcast => {
            vectors.first().map_or(&op.operands[..], |elements| elements).iter().copied().cycle().take(count?).collect()
        }
        VectorShapeCast => vectors.pop()?,
        VectorStep => (0..count?)
            .map(|index| Some(expander.builder().emit_integer(index as i128, element?)))
            .collect::<Option<_>>()?,
        VectorCreateMask | VectorConstantMask => {
            let size = op
                .operands
                .first()
                .copied()
                .or_else(|| Some(expander.emit_index(*op.get_attribute(vector::MASK_SIZES).first()?)))?;
            let emit_flag = |index| {
                let index = expander.emit_index(index as i64);
                expander.emit_comparison("slt", index, size)
            };
            (0..count?).map(emit_flag).collect()
        }
        VectorShuffle => {
            let Attribute::DenseArray(_, mask) = op.get_attribute(vector::SHUFFLE_MASK)? else { return None };
            let sources = vectors.concat();
            // A negative index gives poison, which may be any value.
            mask.iter().map(|&index| sources.get(index.max(0) as usize).copied()).collect::<Option<_>>()?
        }
        VectorInterleave => vectors[0].iter().zip(&vectors[1]).flat_map(|(&left, &right)| [left, right]).collect(),
        VectorDeinterleave => {
            let halves = [0, 1].map(|start| vectors[0].iter().copied().skip(start).step_by(2).collect::<Vec<_>>());
            return halves.iter().map(|half| emit_vector(expander, half, result_type?)).collect();
        }
        VectorExtractStridedSlice | VectorInsertStridedSlice => {
            let start = usize::try_from(op.get_attribute(vector::SLICE_OFFSETS).first()?.as_integer()?).ok()?;
            let mut whole = vectors.pop()?;
            let Some(part) = vectors.pop() else {
                return Some(vec![emit_vector(expander, whole.get(start..)?.get(..count?)?, result_type?)?]);
            };
            whole.get_mut(start..)?.get_mut(..part.len())?.copy_from_slice(&part);
            whole
        }
        _ => return None,
    };
    Some(vec![emit_vector(expander, &elements, result_type?)?])
}

/// The `arith` operation for a combining kind on elements of type `ty`.
pub fn find_combiner(expander: &Expander<'_>, name: &str, ty: Type) -> Option<OpKind> {
    let suffix = if matches!(expander.module.types[ty], TypeKind::Float(_)) { "f" } else { "i" };
    OpKind::from_name(&format!("arith.{name}")).or_else(|| OpKind::from_name(&format!("arith.{name}{suffix}")))
}

/// For each of `count` elements, whether the position of `op` selects it.
fn emit_position_conditions(expander: &mut Expander<'_>, op: &Operation, count: usize) -> Expansion {
    let position = match (op.get_attribute(vector::POSITION), op.get_operands(vector::INDICES)) {
        ([] | [DYNAMIC], &[position]) => position,
        // -1 gives poison, which is tracked only from `ub.poison`.
        (&[position], []) if position >= 0 => expander.emit_index(position),
        ([], []) if count == 1 => expander.emit_index(0),
        _ => return None,
    };
    Some(emit_selection(expander, position, count))
}

/// For each of `count` elements, whether it is the one at `position`.
pub fn emit_selection(expander: &mut Expander<'_>, position: ValueId, count: usize) -> Vec<ValueId> {
    let position = expander.emit_index_conversion(position);
    let mut emit_comparison = |predicate, index: usize| {
        let index = expander.emit_index(index as i64);
        expander.emit_comparison(predicate, position, index)
    };
    let is_in_range = emit_comparison("ult", count);
    let conditions = (0..count).map(|index| emit_comparison("eq", index)).collect();
    expander.emit_assertion(is_in_range, "the position is outside the vector");
    conditions
}

fn expand_print(expander: &mut Expander<'_>, op: &Operation, elements: &[ValueId]) -> Expansion {
    let mut emit_print = |operands: &[ValueId], punctuation: &str| {
        let print = expander.emit_op(VectorPrint, operands, &[]);
        expander.module[print]
            .attributes
            .insert(vector::PUNCTUATION, Attribute::from_enum_case("vector.punctuation", punctuation));
    };
    emit_print(&[], "open");
    for (index, &element) in elements.iter().enumerate() {
        emit_print(&[element], if index + 1 == elements.len() { "close" } else { "comma" });
    }
    emit_print(&[], op.get_attribute(vector::PUNCTUATION).unwrap_or("newline"));
    Some(Vec::new())
}

/// `indices`, with `offset` added to the one at `dimension`.
fn offset_indices(
    expander: &mut Expander<'_>,
    indices: &[ValueId],
    dimension: Option<usize>,
    offset: ValueId,
) -> Expansion {
    let mut indices = indices.to_vec();
    if let Some(dimension) = dimension {
        let index = indices.get_mut(dimension)?;
        *index = expander.emit_binary(ArithAddi, *index, offset);
    }
    Some(indices)
}

pub fn emit_load(expander: &mut Expander<'_>, memref: ValueId, indices: &[ValueId], ty: Type) -> Expansion {
    if expander.module.types.get_element_type(expander.type_of(memref)) == ty {
        return Some(vec![expander.emit_memref_load(memref, indices)]);
    }
    let mut elements = Vec::new();
    for index in 0..expander.module.types.find_vector_layout(ty)?.0 {
        let offset = expander.emit_index(index as i64);
        let indices = offset_indices(expander, indices, indices.len().checked_sub(1), offset)?;
        elements.push(expander.emit_memref_load(memref, &indices));
    }
    Some(vec![emit_vector(expander, &elements, ty)?])
}

pub fn emit_store(expander: &mut Expander<'_>, value: ValueId, memref: ValueId, indices: &[ValueId]) -> Expansion {
    let is_element = expander.module.types.get_element_type(expander.type_of(memref)) == expander.type_of(value);
    let elements = if is_element { vec![value] } else { emit_elements(expander, value)? };
    for (index, element) in (0..).zip(elements) {
        let offset = expander.emit_index(index);
        let indices = offset_indices(expander, indices, indices.len().checked_sub(1), offset)?;
        expander.emit_memref_store(element, memref, &indices);
    }
    Some(Vec::new())
}

/// Expands the loads and stores that have a mask or padding. An element that is not selected is not accessed.
fn expand_masked_access(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let base = op.get_operand(vector::BASE)?;
    let indices = op.get_operands(vector::INDICES);
    let TypeKind::MemRef { .. } = expander.get_type_kind(base) else { return None };
    let result_type = op.results.first().map(|&result| expander.type_of(result));
    let values = match op.get_operand(vector::PADDING) {
        Some(padding) => vec![padding; expander.module.types.find_vector_layout(result_type?)?.0],
        None => emit_elements(expander, op.get_operand(vector::VALUE)?)?,
    };
    let mask = match op.get_operand(vector::MASK) {
        Some(mask) => emit_elements(expander, mask)?,
        None => vec![expander.emit_boolean(true); values.len()],
    };
    let offsets = op.get_operand(vector::OFFSETS).and_then(|offsets| emit_elements(expander, offsets));
    let dimension = match op.get_attribute(vector::PERMUTATION_MAP).map(|map| &map.results[..]) {
        Some([only]) => only.as_dimension(),
        Some([]) => None,
        Some(_) => return None,
        None => indices.len().checked_sub(1),
    };
    // The offsets of a gather are linear, and so may pass the end of the last dimension.
    (offsets.is_none() || indices.len() == 1).then_some(())?;
    let is_in_bounds = op.get_attribute(vector::IN_BOUNDS).first() == Some(&Attribute::Bool(true));
    let checked_dimension =
        dimension.filter(|_| matches!(op.kind, VectorTransferRead | VectorTransferWrite) && !is_in_bounds);
    let mut offset = expander.emit_index(0);
    let mut elements = Vec::new();
    for (index, &value) in values.iter().enumerate() {
        if let Some(offsets) = &offsets {
            offset = expander.emit_index_conversion(*offsets.get(index)?);
        }
        let indices = offset_indices(expander, indices, dimension, offset)?;
        let mut condition = *mask.get(index)?;
        if let Some(dimension) = checked_dimension {
            let size = expander.emit_memref_size(base, dimension);
            let is_inside = expander.emit_comparison("slt", indices[dimension], size);
            condition = expander.emit_binary(ArithAndi, condition, is_inside);
        }
        elements.extend(expander.emit_if(condition, result_type.map(|_| value).as_slice(), &mut |expander, _| {
            if result_type.is_some() {
                return Some(vec![expander.emit_memref_load(base, &indices)]);
            }
            expander.emit_memref_store(value, base, &indices);
            Some(Vec::new())
        })?);
        let next = expander.emit_with_constant(ArithAddi, offset, 1);
        offset = if matches!(op.kind, VectorExpandload | VectorCompressstore) {
            expander.emit_select(condition, next, offset)
        } else {
            next
        };
    }
    result_type.into_iter().map(|ty| emit_vector(expander, &elements, ty)).collect()
}
