//! LLVM's intrinsics that no single operation of `arith` or `math` equals.

use super::{emit_struct, find_combiner};
use crate::expand::expander::{Expander, Expansion};
use crate::expand::vector::{emit_elements, emit_selection, emit_vector};
use crate::ir::OpKind::*;
use crate::ir::{Operation, TypeKind, ValueId};

/// Whether `name`, which is neither a kind nor an alias, has an expansion.
pub fn is_expanded(name: &str) -> bool {
    name.strip_prefix("llvm.intr.").is_some_and(|name| {
        name.starts_with("vector.reduce.")
            || name.starts_with("masked.")
            || name.ends_with(".with.overflow")
            || matches!(name, "lround" | "llround" | "lrint" | "llrint" | "prefetch" | "sincos" | "fshl" | "fshr")
    })
}

pub fn expand_intrinsic(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let name = op.name().trim_start_matches("llvm.").trim_start_matches("intr.");
    let result_type = op.results.first().map(|&result| expander.type_of(result));
    Some(vec![match (name, &op.operands[..]) {
        ("lifetime.start" | "lifetime.end" | "prefetch", _) => return Some(Vec::new()),
        ("assume" | "trap", operands) => {
            let condition = operands.first().copied().unwrap_or_else(|| expander.emit_boolean(false));
            expander.emit_assertion(condition, &format!("`{}`", op.name()));
            return Some(Vec::new());
        }
        ("expect", &[value, _]) => value,
        ("lround" | "llround" | "lrint" | "llrint", &[value]) => {
            let rounded = expander.emit_value(
                if name.ends_with("round") { MathRound } else { MathRoundeven },
                &[value],
                expander.type_of(value),
            );
            expander.emit_value(ArithFptosi, &[rounded], result_type?)
        }
        ("sincos", &[value]) => {
            let parts = [MathSin, MathCos].map(|kind| expander.emit_value(kind, &[value], expander.type_of(value)));
            emit_struct(expander, &parts, result_type?)
        }
        ("fshl" | "fshr", &[high, low, amount]) => emit_funnel_shift(expander, [high, low, amount], name == "fshl")?,
        ("insertelement", &[vector, value, position]) => {
            let elements = emit_elements(expander, vector)?;
            let conditions = emit_selection(expander, position, elements.len());
            let elements: Vec<_> = elements
                .into_iter()
                .zip(conditions)
                .map(|(old, condition)| expander.emit_select(condition, value, old))
                .collect();
            emit_vector(expander, &elements, result_type?)?
        }
        ("masked.load" | "masked.gather" | "masked.expandload", &[address, mask, defaults]) => {
            return expand_masked_access(expander, op, address, mask, defaults);
        }
        ("masked.store" | "masked.scatter" | "masked.compressstore", &[values, address, mask]) => {
            return expand_masked_access(expander, op, address, mask, values);
        }
        (_, [initial @ .., vector]) if let Some(combiner) = name.strip_prefix("vector.reduce.") => {
            let kind = find_combiner(combiner)?;
            [initial, &emit_elements(expander, *vector)?]
                .concat()
                .into_iter()
                .reduce(|total, part| expander.emit_binary(kind, total, part))?
        }
        (_, &[left, right]) if let Some(operation) = name.strip_suffix(".with.overflow") => {
            let parts = emit_checked_arithmetic(expander, operation, left, right)?;
            emit_struct(expander, &parts, result_type?)
        }
        _ => return None,
    }])
}

/// The result of an `operation` such as `sadd`, and whether it overflows.
fn emit_checked_arithmetic(
    expander: &mut Expander<'_>,
    operation: &str,
    left: ValueId,
    right: ValueId,
) -> Option<[ValueId; 2]> {
    let &TypeKind::Integer { bits: bits @ ..=64, .. } = expander.get_type_kind(left) else { return None };
    let (sign, operation) = operation.split_at_checked(1)?;
    let kind = find_combiner(operation)?;
    let result = expander.emit_binary(kind, left, right);
    let wide_bits = if bits <= 32 { 64 } else { 128 };
    let [left, right, extended] =
        [left, right, result].map(|value| expander.builder().emit_integer_conversion(value, wide_bits, sign == "s"));
    let exact = expander.emit_binary(kind, left, right);
    Some([result, expander.emit_comparison("ne", exact, extended)])
}

fn emit_funnel_shift(expander: &mut Expander<'_>, [high, low, amount]: [ValueId; 3], is_left: bool) -> Option<ValueId> {
    let &TypeKind::Integer { bits, .. } = expander.get_type_kind(high) else { return None };
    let ty = expander.type_of(high);
    let [zero, width] = [0, bits].map(|value| expander.builder().emit_integer(value.into(), ty));
    let amount = expander.emit_binary(ArithRemui, amount, width);
    let complement = expander.emit_binary(ArithSubi, width, amount);
    let [left_amount, right_amount] = if is_left { [amount, complement] } else { [complement, amount] };
    let upper = expander.emit_binary(ArithShli, high, left_amount);
    let lower = expander.emit_binary(ArithShrui, low, right_amount);
    let shifted = expander.emit_binary(ArithOri, upper, lower);
    let is_unshifted = expander.emit_comparison("eq", amount, zero);
    Some(expander.emit_select(is_unshifted, if is_left { high } else { low }, shifted))
}

/// `address` is a pointer, or a vector of them. `values` are stored, or are the result's elements that `mask` does not select.
fn expand_masked_access(
    expander: &mut Expander<'_>,
    op: &Operation,
    address: ValueId,
    mask: ValueId,
    values: ValueId,
) -> Expansion {
    let is_load = !op.results.is_empty();
    let is_compressed = op.name().ends_with("expandload") || op.name().ends_with("compressstore");
    let addresses = emit_elements(expander, address);
    let mut next_address = address;
    let mut elements = Vec::new();
    for ((index, value), condition) in
        emit_elements(expander, values)?.into_iter().enumerate().zip(emit_elements(expander, mask)?)
    {
        let ty = expander.type_of(value);
        let element_address =
            addresses.as_ref().map_or(Some(&next_address), |addresses| addresses.get(index)).copied()?;
        let successor = expander.builder().emit_getelementptr(&[element_address], 1, ty);
        next_address =
            if is_compressed { expander.emit_select(condition, successor, element_address) } else { successor };
        elements.extend(expander.emit_if(condition, is_load.then_some(value).as_slice(), &mut |expander, _| {
            if is_load {
                return Some(vec![expander.emit_value(LlvmLoad, &[element_address], ty)]);
            }
            expander.builder().emit_store(value, element_address);
            Some(Vec::new())
        })?);
    }
    op.results.iter().map(|&result| emit_vector(expander, &elements, expander.type_of(result))).collect()
}
