//! The targets of `acc.reduction_accumulate`.

use super::{find_region, is_block_dimension, iter_loop_dimensions};
use crate::expand::affine::emit_identity;
use crate::expand::collect_ops;
use crate::expand::expander::{Expander, mark_unsupported};
use crate::expand::vector::find_combiner;
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Module, Op, OpId, TypeKind, ValueId, acc, source};

/// Whether `op` accumulates into storage that all blocks share.
pub fn has_shared_target(op: Op<'_>) -> bool {
    let target = op.get_operand(acc::TARGET);
    target.is_some_and(|target| find_allocation(op.module, target).and_then(find_region).is_none())
}

/// The allocation that `value` is, or is a view of.
fn find_allocation(module: &Module, value: ValueId) -> Option<Op<'_>> {
    let mut op = module.get_defining_op(value)?;
    loop {
        let source = match op.kind {
            MemrefAlloc | MemrefAlloca | FirAlloca | FirAllocmem | LlvmAlloca => return Some(op),
            FirConvert | FirDeclare | MemrefCast | MemrefReinterpretCast | MemrefSubview | MemrefView => op.operands[0],
            AccReductionInit => *op.children().last()?.operands.first()?,
            _ => return None,
        };
        op = module.get_defining_op(source)?;
    }
}

/// The threads of a gang accumulate into one copy, in place of their own copies and an exchange.
pub fn prepare_accumulators(module: &mut Module, unit: OpId) {
    let is_accumulation =
        |op: Op<'_>| matches!(op.kind, AccReductionAccumulate | AccReductionAccumulateArray | AccReductionInit);
    for id in collect_ops(module, unit, &is_accumulation) {
        let op = module.op(id);
        let target = op.get_operand(acc::TARGET).unwrap_or_else(|| op.results[0]);
        let is_own_value =
            |load: Op<'_>| matches!(load.kind, MemrefLoad | FirLoad | LlvmLoad) && load.operands[0] == target;
        if op.kind == AccReductionAccumulate && module.get_defining_op(op.operands[0]).is_some_and(is_own_value) {
            // Each thread contributes its own copy, as it does for an array.
            module[id].kind = AccReductionAccumulateArray;
            module[id].operands.remove(0);
        }
        let op = module.op(id);
        let Some(allocation) = find_allocation(module, target) else { continue };
        let is_reduced = |name| !is_block_dimension(name) && op.get_attribute(acc::PAR_DIMS).contains(name);
        if allocation.ancestors().flat_map(iter_loop_dimensions).any(is_reduced) {
            let feature = format!("`{}` into storage that is allocated inside the loop that it reduces", op.name());
            mark_unsupported(&mut module[id], feature);
            continue;
        }
        if find_region(allocation).is_none() {
            continue;
        }
        let is_uninitialized = op.kind == AccReductionAccumulate && is_only_accumulated(allocation, target);
        let allocation = allocation.id;
        module[allocation].attributes.insert(source::THREAD_PRIVATE, Attribute::Unit);
        if is_uninitialized && initialize_accumulator(module, id, allocation).is_none() {
            let feature = "`acc.reduction_accumulate` of this type into storage with no initial value";
            mark_unsupported(&mut module[id], feature.into());
        }
    }
}

/// Whether no operation gives the scalar memref `target`, which `allocation` defines, an initial value.
fn is_only_accumulated(allocation: Op<'_>, target: ValueId) -> bool {
    let may_write = |user: Op<'_>| match user.kind {
        MemrefLoad | AccReductionAccumulate => false,
        AccReductionCombine | AccReductionCombineRegion => user.operands[0] == target,
        _ => user.operands.contains(&target),
    };
    allocation.kind == MemrefAlloca
        && allocation.results[0] == target
        && allocation.parent().is_some_and(|parent| collect_ops(allocation.module, parent.id, &may_write).is_empty())
}

/// The total replaces the previous value, so the identity is stored before the loops that the accumulation reduces.
fn initialize_accumulator(module: &mut Module, accumulation: OpId, allocation: OpId) -> Option<()> {
    let op = module.op(accumulation);
    let is_reduced =
        |outer: &Op<'_>| iter_loop_dimensions(*outer).any(|name| op.get_attribute(acc::PAR_DIMS).contains(name));
    let scope = module.op(allocation).parent()?.id;
    let anchor = op.ancestors().take_while(|outer| outer.id != scope).filter(is_reduced).last().unwrap_or(op).id;
    let op = module[accumulation].clone();
    let ty = module.type_of(op.operands[0]);
    let is_real = matches!(module.types[ty], TypeKind::Float(_));
    let name = match op.get_attribute(acc::REDUCTION_OPERATOR)? {
        "max" if is_real => "maximumf",
        "min" if is_real => "minimumf",
        "max" => "maxsi",
        "min" => "minsi",
        "iand" => "and",
        "land" | "eqv" => "mul",
        "ior" | "lor" | "neqv" => "or",
        name => name,
    };
    let scratch = module.create_block();
    let mut expander = Expander::at_end(module, scratch, op.location);
    let kind = find_combiner(&expander, name, ty)?;
    let identity = emit_identity(&mut expander, kind, ty)?;
    expander.emit_memref_store(identity, op.operands[1], &[]);
    for initializer in module[scratch].operations().to_vec() {
        module.insert_before(anchor, initializer);
    }
    Some(())
}
