//! Omits the code that a constant condition excludes, which compilers remove before they generate device code (RTN-7).

use hashbrown::HashSet;

use crate::abi::openacc;
use crate::ir::OpKind::*;
use crate::ir::{Attribute, BlockId, Module, Op, TypeKind, ValueId, arith, func};
use crate::lower::names::find_integer_literal;

/// Bounds the recursion over the operands of a condition.
const MAX_CONDITION_DEPTH: usize = 8;

/// The operations directly inside `parent` that the device may execute.
pub fn list_reachable_children(parent: Op<'_>) -> Vec<Op<'_>> {
    let module = parent.module;
    let taken_region = match parent.kind {
        FirIf | ScfIf => find_taken_index(parent),
        _ => None,
    };
    let mut children = Vec::new();
    for index in 0..parent.regions.len() {
        if taken_region.is_some_and(|taken| taken != index) {
            continue;
        }
        let blocks = parent.region(index);
        let reachable = (blocks.len() > 1).then(|| collect_reachable_blocks(module, blocks[0]));
        for block in blocks {
            if reachable.as_ref().is_none_or(|reachable| reachable.contains(block)) {
                children.extend(module.operations(*block));
            }
        }
    }
    children
}

fn collect_reachable_blocks(module: &Module, entry: BlockId) -> HashSet<BlockId> {
    let mut reachable = HashSet::new();
    let mut pending = vec![entry];
    while let Some(block) = pending.pop() {
        if reachable.insert(block)
            && let Some(terminator) = module.operations(block).next_back()
        {
            match (terminator.kind == CfCondBr).then(|| find_taken_index(terminator)).flatten() {
                Some(index) => pending.extend(terminator.successors.get(index)),
                None => pending.extend(&terminator.successors),
            }
        }
    }
    reachable
}

/// The index of the region or of the successor that the conditional `op` always takes.
fn find_taken_index(op: Op<'_>) -> Option<usize> {
    evaluate_condition(op.module, *op.operands.first()?, MAX_CONDITION_DEPTH).map(|is_true| usize::from(!is_true))
}

/// Whether `value` is nonzero on the device, if that is known at compile time.
fn evaluate_condition(module: &Module, value: ValueId, depth: usize) -> Option<bool> {
    let op = module.get_defining_op(value)?;
    let evaluate_operand = |index: usize| evaluate_condition(module, *op.operands.get(index)?, depth.checked_sub(1)?);
    let is_boolean = || module.types[module.type_of(value)] == TypeKind::I1;
    match op.kind {
        ArithConstant => op.get_attribute(arith::VALUE).and_then(Attribute::as_integer).map(|number| number != 0),
        FirConvert => evaluate_operand(0),
        ArithXori if is_boolean() => Some(evaluate_operand(0)? != evaluate_operand(1)?),
        ArithAndi | ArithOri if is_boolean() => {
            let absorbing = op.kind == ArithOri;
            match [0, 1].map(evaluate_operand) {
                operands if operands.contains(&Some(absorbing)) => Some(absorbing),
                [first, second] => first.and(second),
            }
        }
        // The predicates 0 and 1 are `eq` and `ne`.
        ArithCmpi if find_integer_literal(module, *op.operands.get(1)?) == Some(0) => {
            let predicate = op.get_attribute(arith::PREDICATE).filter(|&predicate| predicate <= 1)?;
            Some(evaluate_operand(0)? == (predicate == 1))
        }
        FirCall | FuncCall if openacc::find_routine_name(op.get_attribute(func::CALLEE)?)? == "acc_on_device" => {
            openacc::evaluate_on_device(find_integer_literal(module, *op.operands.first()?)?)
        }
        _ => None,
    }
}
