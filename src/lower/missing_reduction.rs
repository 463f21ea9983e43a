//! Recognizes an accumulation with no `reduction` clause, for which no change of a data clause is a fix.

use super::address::walk_address;
use super::names::{DesignatorPart, parse_designator};
use super::openacc::levels::is_independent;
use super::openacc::uses::{is_load, is_store};
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, ValueId};

/// Bounds the recursion over the operands of an expression.
const MAX_EXPRESSION_DEPTH: usize = 8;

/// The innermost independent loop around `access`, if each of its stores to the scalar at `address` uses the old value.
///
/// Also returns the operator of the reduction, if that is `+` or `*`.
pub fn find_accumulating_loop(access: Op<'_>, address: ValueId) -> Option<(Op<'_>, Option<char>)> {
    let module = access.module;
    let is_scalar =
        matches!(parse_designator(module, address)[..], [DesignatorPart::Name(_) | DesignatorPart::CName(_)]);
    if !is_scalar || walk_address(module, address).any(|(op, _)| op.kind == AccReduction) {
        return None;
    }
    let loop_op = access.ancestors().find(|&op| is_independent(op))?;
    let mut stored_values = Vec::new();
    loop_op.walk(&mut |op| {
        if is_store(op) && op.operands[1..] == [address] {
            stored_values.push(op.operands[0]);
        }
    });
    let uses_old_value = |&value: &ValueId| depends_on_load(module, value, address, MAX_EXPRESSION_DEPTH);
    if stored_values.is_empty() || !stored_values.iter().all(uses_old_value) {
        return None;
    }
    let is_operator = |&operator: &char| stored_values.iter().all(|&value| is_update(module, value, address, operator));
    Some((loop_op, ['+', '*'].into_iter().find(is_operator)))
}

fn is_load_from(op: Op<'_>, address: ValueId) -> bool {
    is_load(op) && op.operands[..] == [address]
}

fn depends_on_load(module: &Module, value: ValueId, address: ValueId, depth: usize) -> bool {
    module.get_defining_op(value).is_some_and(|op| {
        is_load_from(op, address)
            || depth > 0 && op.operands.iter().any(|&operand| depends_on_load(module, operand, address, depth - 1))
    })
}

/// Whether `value` combines the old value at `address` with other terms by `operator` alone.
fn is_update(module: &Module, mut value: ValueId, address: ValueId, operator: char) -> bool {
    while let Some(op) = module.get_defining_op(value) {
        let uses_old_value = |operand| depends_on_load(module, operand, address, MAX_EXPRESSION_DEPTH);
        value = match (operator, op.kind, &op.operands[..]) {
            ('+', ArithAddi | ArithAddf, &[other, old]) | ('*', ArithMuli | ArithMulf, &[other, old])
                if !uses_old_value(other) =>
            {
                old
            }
            ('+', ArithAddi | ArithAddf | ArithSubi | ArithSubf, &[old, other])
            | ('*', ArithMuli | ArithMulf, &[old, other])
                if !uses_old_value(other) =>
            {
                old
            }
            _ => return is_load_from(op, address),
        };
    }
    false
}
