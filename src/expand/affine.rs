//! The `affine` dialect, as `scf`, `memref` and `arith` operations.

use super::expander::{Expander, Expansion};
use super::vector;
use crate::ir::OpKind::{self, *};
use crate::ir::{
    AffineMap, AffineOperator, AffineTerm, Attribute, DYNAMIC, Operation, Type, TypeKind, ValueId, affine, enums,
    memref,
};

pub fn expand_op(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let operands = op.get_operands(affine::INDICES);
    match op.kind {
        AffineFor => return expand_for(expander, op),
        AffineIf => return expand_if(expander, op),
        AffineParallel => return expand_parallel(expander, op),
        AffineDelinearizeIndex | AffineLinearizeIndex => return expand_linearization(expander, op),
        AffinePrefetch => return Some(Vec::new()),
        _ => {}
    }
    let values = apply_map(expander, op.get_attribute(affine::MAP)?, operands)?;
    Some(match (op.kind, op.get_operand(memref::MEMREF)) {
        (AffineMax, _) => vec![emit_extremum(expander, ArithMaxsi, &values)?],
        (AffineMin, _) => vec![emit_extremum(expander, ArithMinsi, &values)?],
        (AffineLoad, Some(memref)) => vec![expander.emit_memref_load(memref, &values)],
        (AffineStore, Some(memref)) => {
            expander.emit_memref_store(op.operands[0], memref, &values);
            Vec::new()
        }
        (AffineVectorLoad, Some(memref)) => {
            return vector::emit_load(expander, memref, &values, expander.type_of(op.results[0]));
        }
        (AffineVectorStore, Some(memref)) => return vector::emit_store(expander, op.operands[0], memref, &values),
        _ => values,
    })
}

/// The results of `map` for its dimensions and then its symbols in `inputs`.
pub fn apply_map(expander: &mut Expander<'_>, map: &AffineMap, inputs: &[ValueId]) -> Expansion {
    let mut emit_term = |term, operands: &[ValueId]| {
        let kind = match term {
            AffineTerm::Constant(value) => return Some(expander.emit_index(value)),
            AffineTerm::Dimension(index) => return inputs.get(index).copied(),
            AffineTerm::Symbol(index) => return inputs.get(map.dimension_count + index).copied(),
            AffineTerm::Operator(AffineOperator::Mod) => return Some(emit_modulo(expander, operands[0], operands[1])),
            AffineTerm::Operator(AffineOperator::Add) => ArithAddi,
            AffineTerm::Operator(AffineOperator::Subtract) => ArithSubi,
            AffineTerm::Operator(AffineOperator::Multiply) => ArithMuli,
            AffineTerm::Operator(AffineOperator::FloorDiv) => ArithFloordivsi,
            AffineTerm::Operator(AffineOperator::CeilDiv) => ArithCeildivsi,
        };
        Some(expander.emit_binary(kind, operands[0], operands[1]))
    };
    map.results.iter().map(|result| result.fold_terms(&mut emit_term)).collect()
}

/// The remainder that has the sign of `divisor`.
fn emit_modulo(expander: &mut Expander<'_>, dividend: ValueId, divisor: ValueId) -> ValueId {
    let quotient = expander.emit_binary(ArithFloordivsi, dividend, divisor);
    let multiple = expander.emit_binary(ArithMuli, quotient, divisor);
    expander.emit_binary(ArithSubi, dividend, multiple)
}

fn emit_extremum(expander: &mut Expander<'_>, kind: OpKind, values: &[ValueId]) -> Option<ValueId> {
    values.iter().copied().reduce(|left, right| expander.emit_binary(kind, left, right))
}

fn expand_for(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let lower = apply_map(expander, op.get_attribute(affine::LOWER_MAP)?, op.get_operands(affine::LOWER_OPERANDS))?;
    let upper = apply_map(expander, op.get_attribute(affine::UPPER_MAP)?, op.get_operands(affine::UPPER_OPERANDS))?;
    let step = expander.emit_index(op.get_attribute(affine::STEP)?);
    let bounds = [emit_extremum(expander, ArithMaxsi, &lower)?, emit_extremum(expander, ArithMinsi, &upper)?, step];
    expander.emit_loop(bounds, op.get_operands(affine::INITIAL_VALUES), &mut |expander, arguments| {
        expander.inline_region(op, 0, arguments)
    })
}

fn expand_if(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let set = op.get_attribute(affine::CONDITION)?;
    let zero = expander.emit_index(0);
    let mut condition = expander.emit_boolean(true);
    for (value, &is_equality) in apply_map(expander, set, &op.operands)?.into_iter().zip(set.equalities.as_ref()?) {
        let holds = expander.emit_comparison(if is_equality { "eq" } else { "sge" }, value, zero);
        condition = expander.emit_binary(ArithAndi, condition, holds);
    }
    let has_else = !expander.module.blocks(op.regions[1]).is_empty();
    expander.emit_if_else(
        condition,
        &expander.collect_types(&op.results),
        &mut |expander, _| expander.inline_region(op, 0, &[]),
        &mut |expander, _| if has_else { expander.inline_region(op, 1, &[]) } else { Some(Vec::new()) },
    )
}

/// For each induction variable, the extremum of its group of the results of `map`.
fn emit_group_bounds(
    expander: &mut Expander<'_>,
    kind: OpKind,
    values: &[ValueId],
    groups: &Attribute,
    rank: usize,
) -> Expansion {
    let Attribute::DenseElements(_, bytes) = groups else { return None };
    let mut rest = values;
    let sizes = bytes.as_chunks::<4>().0.iter().cycle().take(rank);
    sizes.map(|&size| emit_extremum(expander, kind, rest.split_off(..u32::from_le_bytes(size) as usize)?)).collect()
}

/// The iterations run in order, as those of an `scf.parallel` outside a compute region do.
fn expand_parallel(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let steps = op.get_attribute(affine::STEPS);
    let lower_map = op.get_attribute(affine::LOWER_MAPS)?;
    let (lower_operands, upper_operands) = op.operands.split_at(lower_map.count_inputs());
    let lower = apply_map(expander, lower_map, lower_operands)?;
    let lower = emit_group_bounds(expander, ArithMaxsi, &lower, op.get_attribute(affine::LOWER_GROUPS)?, steps.len())?;
    let upper = apply_map(expander, op.get_attribute(affine::UPPER_MAPS)?, upper_operands)?;
    let upper = emit_group_bounds(expander, ArithMinsi, &upper, op.get_attribute(affine::UPPER_GROUPS)?, steps.len())?;
    let mut ranges = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        ranges.push([*lower.get(index)?, *upper.get(index)?, expander.emit_index(step.as_integer()?)]);
    }
    let mut kinds = Vec::new();
    let mut identities = Vec::new();
    for (reduction, &result) in op.get_attribute(affine::REDUCTIONS).iter().zip(&op.results) {
        let name = enums::find_case_name("arith.atomic_rmw", reduction.as_integer()?)?;
        let suffix = if matches!(name, "maxs" | "maxu" | "mins" | "minu") { "i" } else { "" };
        let kind = OpKind::from_name(&format!("arith.{name}{suffix}"))?;
        identities.push(emit_identity(expander, kind, expander.type_of(result))?);
        kinds.push(kind);
    }
    expander.emit_loop_nest(&ranges, &identities, &mut |expander, arguments| {
        let (inductions, totals) = arguments.split_at(ranges.len());
        let parts = expander.inline_region(op, 0, inductions)?;
        Some(
            kinds
                .iter()
                .zip(totals)
                .zip(parts)
                .map(|((&kind, &total), part)| expander.emit_binary(kind, total, part))
                .collect(),
        )
    })
}

/// The identity of the `arith` operation `kind`.
pub fn emit_identity(expander: &mut Expander<'_>, kind: OpKind, ty: Type) -> Option<ValueId> {
    let bits = if let TypeKind::Integer { bits, .. } = expander.module.types[ty] { bits.clamp(1, 128) } else { 64 };
    let integer = match kind {
        ArithMaxsi => i128::MIN >> (128 - bits),
        ArithMinsi => i128::MAX >> (128 - bits),
        ArithAndi | ArithMinui => -1,
        ArithMulf | ArithMuli => return expander.emit_number(1.0, ty),
        ArithMaximumf => return expander.emit_number(f64::NEG_INFINITY, ty),
        ArithMinimumf => return expander.emit_number(f64::INFINITY, ty),
        ArithMaxnumf | ArithMinnumf => return expander.emit_number(f64::NAN, ty),
        _ => return expander.emit_number(0.0, ty),
    };
    Some(expander.builder().emit_integer(integer, ty))
}

fn expand_linearization(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let mut dynamic_sizes = op.get_operands(affine::DYNAMIC_BASIS).iter().copied();
    let mut sizes = Vec::new();
    for &size in op.get_attribute(affine::STATIC_BASIS) {
        sizes.push(if size == DYNAMIC { dynamic_sizes.next()? } else { expander.emit_index(size) });
    }
    let indices = op.get_operands(affine::MULTI_INDEX);
    // The outermost size, if it is given, is only a bound.
    let inner_sizes = &sizes[sizes.len() + 1 - indices.len().max(op.results.len())..];
    let mut value = op.operands[0];
    let mut results = Vec::new();
    if op.kind == AffineLinearizeIndex {
        for (&index, &size) in indices[1..].iter().zip(inner_sizes) {
            value = expander.emit_binary(ArithMuli, value, size);
            value = expander.emit_binary(ArithAddi, value, index);
        }
    } else {
        for &size in inner_sizes.iter().rev() {
            results.insert(0, emit_modulo(expander, value, size));
            value = expander.emit_binary(ArithFloordivsi, value, size);
        }
    }
    results.insert(0, value);
    Some(results)
}
