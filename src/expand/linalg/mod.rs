//! The structured operations of `linalg` on memrefs, as loop nests.

mod named;

use super::affine::apply_map;
use super::collect_ops;
use super::expander::{Expander, Expansion};
use crate::ir::OpKind::*;
use crate::ir::{AffineMap, Operation, TypeKind, ValueId, linalg};

pub fn expand_op(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    (op.kind != LinalgIndex && op.results.is_empty()).then_some(())?;
    let mut ranks = Vec::new();
    for &operand in &op.operands {
        ranks.push(match expander.get_type_kind(operand) {
            TypeKind::MemRef { shape, .. } => Some(shape.as_ref()?.len()),
            TypeKind::Tensor { .. } | TypeKind::Other(_) => return None,
            _ => None,
        });
    }
    let output_count = match op.get_attribute(linalg::SEGMENTS) {
        &[_, count] => usize::try_from(count).ok()?,
        _ if op.name() == "linalg.reduce" => op.operands.len() / 2,
        _ => 1,
    };
    let input_count = op.operands.len().checked_sub(output_count)?;
    let maps: Vec<_> = match op.get_attribute(linalg::INDEXING_MAPS) {
        [] => named::create_maps(op, &ranks.iter().map(|rank| rank.unwrap_or(0)).collect::<Vec<_>>())?,
        maps => maps.iter().map(|map| map.as_affine_map().cloned()).collect::<Option<_>>()?,
    };
    maps.iter().map(|map| map.results.len()).eq(ranks.iter().map(|rank| rank.unwrap_or(0))).then_some(())?;
    let counts = emit_trip_counts(expander, op, &maps)?;
    let ranges = expander.emit_ranges(&counts);
    let body = expander.module.blocks(op.regions[0]).first().copied();
    let is_read = list_read_operands(expander, op, input_count);
    expander.emit_loop_nest(&ranges, &[], &mut |expander, inductions| {
        let subscripts: Vec<_> = maps.iter().map(|map| apply_map(expander, map, inductions)).collect::<Option<_>>()?;
        let mut elements = Vec::new();
        for (index, &operand) in op.operands.iter().enumerate() {
            let element_type = expander.module.types.get_element_type(expander.type_of(operand));
            elements.push(match ranks[index] {
                None => operand,
                Some(_) if is_read[index] => expander.emit_memref_load(operand, &subscripts[index]),
                Some(_) => expander.emit_value(LlvmMlirUndef, &[], element_type),
            });
        }
        let values = match body {
            Some(block) => {
                bind_indices(expander, op, inductions)?;
                // Before LLVM 22, the body of `linalg.map` had no argument for its output.
                let argument_count = expander.module[block].arguments.len();
                expander.inline_region(op, 0, elements.get(..argument_count)?)?
            }
            None => vec![named::emit_body(expander, op, &elements)?],
        };
        (values.len() == output_count).then_some(())?;
        for (index, value) in (input_count..).zip(values) {
            expander.emit_memref_store(value, op.operands[index], &subscripts[index]);
        }
        Some(Vec::new())
    })
}

/// The trip count of each loop is the size of a dimension that its induction variable indexes. The others must agree.
fn emit_trip_counts(expander: &mut Expander<'_>, op: &Operation, maps: &[AffineMap]) -> Expansion {
    let mut counts = vec![None; maps.first()?.dimension_count];
    for (map, &operand) in maps.iter().zip(&op.operands) {
        for (dimension, result) in map.results.iter().enumerate() {
            let Some(index) = result.as_dimension() else { continue };
            let size = expander.emit_memref_size(operand, dimension);
            let count = *counts.get_mut(index)?.get_or_insert(size);
            if count != size {
                let is_equal = expander.emit_comparison("eq", count, size);
                expander.emit_assertion(is_equal, &format!("the operands of `{}` differ in size", op.name()));
            }
        }
    }
    counts.into_iter().collect()
}

/// Whether the body uses the element of each operand. Reading one that it does not use could report undefined data.
fn list_read_operands(expander: &Expander<'_>, op: &Operation, input_count: usize) -> Vec<bool> {
    let module = &*expander.module;
    let Some(&block) = module.blocks(op.regions[0]).first() else {
        return (0..op.operands.len()).map(|index| named::reads_operand(op, index, input_count)).collect();
    };
    let owner = module.get_parent_op(block).map(|owner| owner.id);
    let is_used = |argument| {
        owner.is_some_and(|owner| !collect_ops(module, owner, &|user| user.operands.contains(argument)).is_empty())
    };
    (0..op.operands.len()).map(|index| module[block].arguments.get(index).is_some_and(is_used)).collect()
}

/// Replaces each `linalg.index` in the body of `op`.
fn bind_indices(expander: &mut Expander<'_>, op: &Operation, inductions: &[ValueId]) -> Option<()> {
    let owner = expander.module.get_parent_op(expander.module.blocks(op.regions[0])[0])?.id;
    for id in collect_ops(expander.module, owner, &|inner| inner.kind == LinalgIndex) {
        let induction = *inductions.get(expander.module[id].get_attribute(linalg::DIMENSION)? as usize)?;
        expander.replace_values(&[expander.module[id].results[0]], &[induction]);
        expander.module.remove_op(id);
    }
    Some(())
}
