//! Finds the terms that every gang adds, so that a sum depends on a number of gangs that the compiler chooses (EXE-10).

use super::levels::{has_gang_count, is_auto, is_independent};
use super::uses::{UseKind, UseTable, is_inside, is_load};
use crate::ir::OpKind::*;
use crate::ir::{Op, ValueId};
use crate::lower::address::{AddressStep, walk_address};

/// The maximum depth of an expression that is analyzed.
const MAX_DEPTH: usize = 12;

/// Whether `construct` is a `parallel` region with a gang loop and no `num_gangs`.
pub fn has_unspecified_gang_count(construct: Op<'_>) -> bool {
    let mut has_gang_loop = false;
    if construct.kind == AccParallel && !has_gang_count(construct) {
        construct.walk(&mut |op| has_gang_loop |= is_independent(op));
    }
    has_gang_loop
}

/// Whether every gang of `construct` executes `op`, whatever its private data.
pub fn is_redundant(op: Op<'_>, construct: Op<'_>) -> bool {
    let is_sequential_loop = |outer: Op<'_>| outer.kind.is_loop() && !is_independent(outer) && !is_auto(outer);
    construct.region(0).len() == 1
        && op.ancestors().take_while(|outer| outer.id != construct.id).all(is_sequential_loop)
}

/// The term of `op`, if it is an atomic addition or subtraction.
pub fn find_atomic_term(op: Op<'_>) -> Option<ValueId> {
    let operation = op.children().next().filter(|_| op.kind == AccAtomicUpdate)?;
    let variable = *op.module[*op.region(0).first()?].arguments.first()?;
    let is_sum = matches!(operation.kind, ArithAddi | ArithAddf | ArithSubi | ArithSubf);
    operation.operands.iter().copied().find(|&operand| is_sum && operand != variable)
}

/// Whether all gangs compute the same `value`, apart from its loads that `is_accumulator` selects.
pub fn is_equal_in_all_gangs(table: &UseTable<'_>, value: ValueId, is_accumulator: &impl Fn(Op<'_>) -> bool) -> bool {
    is_invariant(table, value, is_accumulator, MAX_DEPTH)
}

fn is_invariant(table: &UseTable<'_>, value: ValueId, is_accumulator: &impl Fn(Op<'_>) -> bool, depth: usize) -> bool {
    let scope = table.scope;
    let Some(op) = scope.module.get_defining_op(value) else { return false };
    if !is_inside(op, scope) || is_accumulator(op) {
        return true;
    }
    if is_load(op) {
        // The variable is the first value of the address that is defined outside the region.
        let mut root = op.operands[0];
        for (step_op, step) in walk_address(scope.module, root).take_while(|&(step_op, _)| is_inside(step_op, scope)) {
            if matches!(
                step,
                AddressStep::Global | AddressStep::Allocation | AddressStep::Opaque | AddressStep::DataEntry
            ) {
                return false;
            }
            root = step_op.operands[0];
        }
        return table.list_uses(&[root]).iter().all(|variable_use| variable_use.kind == UseKind::Load);
    }
    let is_arithmetic = op.kind == FirConvert || op.name().starts_with("arith.") || op.name().starts_with("math.");
    is_arithmetic
        && depth > 0
        && op.operands.iter().all(|&operand| is_invariant(table, operand, is_accumulator, depth - 1))
}
