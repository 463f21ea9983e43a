//! Checks each subscript of an access in C or C++ against the extent of its own array.
//!
//! An address that is only computed, such as `&a[n]`, gets no check.

use crate::code::{CodeBuilder, Slot, SubscriptRole};
use crate::ir::OpKind::*;
use crate::ir::{Op, ValueId, llvm, source};
use crate::lower::lowering::Lowering;
use crate::lower::subscripts::{CheckedDesignator, should_check_bounds};
use crate::lower::variable::collect_subscripts;

pub fn check_subscripts(lowering: &mut Lowering<'_, '_>, address: ValueId) {
    if !should_check_bounds(lowering) {
        return;
    }
    let mut checks = Vec::new();
    let mut current = lowering.module.get_defining_op(address);
    while let Some(op) = current.filter(|op| op.kind == LlvmGetelementptr && !op.attributes.contains(source::VARIABLE))
    {
        let base = find_base(op);
        // Any other operation with an index applies to a pointer, which may be outside the array that it came from.
        if op.operands.len() > 1 {
            let Some([index, extent]) = find_index_and_extent(lowering, op) else { break };
            let dimension = std::iter::successors(Some(op), |&inner| find_base(inner)).take_while(is_subscript).count();
            // The allocation of a local array has the same bounds as its first dimension.
            if base.is_none_or(|base| base.kind != LlvmAlloca) {
                checks.push((index, extent, dimension));
            }
        }
        current = base;
    }
    if checks.is_empty() {
        return;
    }
    let subscripts = collect_subscripts(lowering, address).into_iter().skip(1).collect();
    let designator = CheckedDesignator { value: None, guard: Slot::ONE, target: None, subscripts };
    for (index, extent, dimension) in checks.into_iter().rev() {
        designator.emit_check(lowering, [index, Slot::ZERO, extent], SubscriptRole::Element { dimension });
    }
}

fn find_base(op: Op<'_>) -> Option<Op<'_>> {
    op.module.get_defining_op(*op.operands.first()?)
}

fn is_subscript(op: &Op<'_>) -> bool {
    op.kind == LlvmGetelementptr && op.get_attribute(source::SUBSCRIPT)
}

/// The subscript of `op`, and the stride in elements if the array has a variable length.
fn split_index(op: Op<'_>) -> (ValueId, Option<ValueId>) {
    match op.module.get_defining_op(op.operands[1]) {
        Some(product) if product.kind == ArithMuli && product.get_attribute(source::SUBSCRIPT) => {
            (product.operands[0], Some(product.operands[1]))
        }
        _ => (op.operands[1], None),
    }
}

/// The extent of a dimension of variable length is a factor of the stride of the previous dimension.
fn find_index_and_extent(lowering: &mut Lowering<'_, '_>, op: Op<'_>) -> Option<[Slot; 2]> {
    if let Some(extent) = op.get_attribute(source::EXTENT) {
        return Some([lowering.get_slot(op.operands[1]), lowering.intern_integer(extent)]);
    }
    let row = find_base(op).filter(|row| is_subscript(&op) && is_subscript(row))?;
    if row.get_attribute(llvm::ELEMENT_TYPE) != op.get_attribute(llvm::ELEMENT_TYPE) {
        return None;
    }
    let row_stride = split_index(row).1?;
    let (index, stride) = split_index(op);
    let extent = match stride {
        None => row_stride,
        Some(stride) => {
            let product = op.module.get_defining_op(row_stride)?;
            (product.kind == ArithMuli && product.operands[1] == stride).then(|| product.operands[0])?
        }
    };
    Some([index, extent].map(|value| lowering.get_slot(value)))
}
