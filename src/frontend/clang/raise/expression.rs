//! Queries about the expressions that compute values. Unoptimized code recomputes an expression at each use.

use hashbrown::HashMap;

use super::cfg::list_operations;
use crate::ir::OpKind::*;
use crate::ir::{BlockId, Module, Op, ValueId, arith, func, source};

/// Whether `left` and `right` come from the same source expression.
pub fn are_equivalent(module: &Module, left: ValueId, right: ValueId) -> bool {
    if left == right {
        return true;
    }
    let (Some(left), Some(right)) = (module.get_defining_op(left), module.get_defining_op(right)) else { return false };
    let has_identity = left.kind == LlvmAlloca || left.kind.is_data_entry() || !left.regions.is_empty();
    left.kind == right.kind
        && !has_identity
        && (left.kind == LlvmLoad || left.attributes == right.attributes)
        && left.operands.len() == right.operands.len()
        && left.operands.iter().zip(&right.operands).all(|(&left, &right)| are_equivalent(module, left, right))
}

/// Replaces each use in `blocks` of a value that is equivalent to `old`.
pub fn replace_equivalent_uses(module: &mut Module, blocks: &[BlockId], old: ValueId, new: ValueId) {
    let operands = list_operations(module, blocks).into_iter().flat_map(|op| op.operation().operands.iter().copied());
    let replacements: HashMap<_, _> = operands
        .filter(|&value| value != new && are_equivalent(module, value, old))
        .map(|value| (value, new))
        .collect();
    module.replace_uses(blocks, &replacements);
}

pub fn find_constant(module: &Module, value: ValueId) -> Option<i64> {
    module.get_defining_op(value).filter(|op| op.kind == ArithConstant)?.get_attribute(arith::INTEGER_VALUE)
}

/// The value that `value` is a conversion of; `value` itself if it is none.
pub fn strip_conversions(module: &Module, value: ValueId) -> ValueId {
    let Some(op) = module.get_defining_op(value) else { return value };
    let is_conversion = matches!(op.kind, ArithExtsi | ArithExtui | ArithTrunci | ArithSitofp | ArithUitofp)
        || matches!(op.kind, ArithFptosi | ArithFptoui | ArithExtf | ArithTruncf | LlvmPtrtoint);
    if is_conversion { strip_conversions(module, op.operands[0]) } else { value }
}

/// The load that `value` comes from, through any conversions.
pub fn find_load(module: &Module, value: ValueId) -> Option<Op<'_>> {
    module.get_defining_op(strip_conversions(module, value)).filter(|op| op.kind == LlvmLoad)
}

pub fn is_store_to(op: Op<'_>, address: ValueId) -> bool {
    op.kind == LlvmStore && op.operands[1] == address
}

pub fn is_load_from(op: Op<'_>, address: ValueId) -> bool {
    op.kind == LlvmLoad && op.operands[0] == address
}

pub fn is_call(op: Op<'_>) -> bool {
    matches!(op.kind, FuncCall | LlvmCall)
}

pub fn get_callee(op: Op<'_>) -> Option<&str> {
    op.get_attribute(func::CALLEE)
}

/// The name of the variable whose address is `value`.
pub fn get_variable_name(module: &Module, value: ValueId) -> Option<&str> {
    module.get_defining_op(value)?.get_attribute(source::VARIABLE)
}

/// Whether `address` is a temporary of the compiler, or a member of one.
pub fn is_temporary(module: &Module, address: ValueId) -> bool {
    module.get_defining_op(address).is_some_and(|op| match op.operands[..] {
        [base] if op.kind == LlvmGetelementptr && !op.attributes.contains(source::VARIABLE) => {
            is_temporary(module, base)
        }
        _ => op.get_attribute(source::TEMPORARY),
    })
}

/// The address of the variable from which `address` is reached through members, elements and pointers.
pub fn find_root_variable(module: &Module, address: ValueId) -> Option<ValueId> {
    let op = module.get_defining_op(address)?;
    if op.attributes.contains(source::VARIABLE) {
        return Some(address);
    }
    let is_step = matches!(op.kind, LlvmGetelementptr | LlvmLoad) || op.kind.is_data_entry();
    is_step.then(|| find_root_variable(module, op.operands[0]))?
}
