//! The `acc` operations of LLVM 23 and later that the constructs and data operations of LLVM 22 can express.

mod accumulators;
mod compute_region;
mod map_info;
mod private_storage;

use super::collect_ops;
use super::expander::{Expander, Expansion};
use crate::ir::OpKind::{self, *};
use crate::ir::{Module, Op, OpId, Operation, acc, arith};

/// The width of a dimension for which `acc.par_width` gives none. Several threads expose races that one would not.
const DEFAULT_WIDTH: i64 = 4;

/// Whether [`expand_codegen_ops`] changes operations of `kind`.
pub fn is_rewritten(kind: OpKind) -> bool {
    matches!(kind, AccComputeRegion | AccMapInfo | AccPrivateLocal | AccUnwrapPrivate | AccReductionAccumulate)
}

pub fn is_replaced(kind: OpKind) -> bool {
    matches!(kind, AccParWidth | AccPrivatize | AccGpuSharedMemory | AccReductionAccumulateArray)
}

/// Applies the rewrites that depend on the surroundings of an operation.
pub fn expand_codegen_ops(module: &mut Module, unit: OpId) {
    for width in collect_ops(module, unit, &has_negative_width) {
        module[width].operands.clear();
    }
    let regions = collect_ops(module, unit, &|op| op.kind == AccComputeRegion);
    regions.iter().for_each(|&region| compute_region::forward_arguments(module, region));
    map_info::expand_map_infos(module, unit);
    private_storage::allocate_private_storage(module, unit);
    accumulators::prepare_accumulators(module, unit);
    regions.iter().for_each(|&region| compute_region::convert_to_construct(module, region));
}

pub fn expand_op(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    Some(match op.kind {
        AccParWidth if op.operands.is_empty() => {
            vec![expander.emit_index(if op.get_attribute(acc::PAR_DIM) == Some("sequential") {
                1
            } else {
                DEFAULT_WIDTH
            })]
        }
        AccParWidth => op.operands.to_vec(),
        AccPrivatize => vec![expander.emit_value(LlvmMlirUndef, &[], expander.type_of(op.results[0]))],
        AccGpuSharedMemory => vec![expander.emit_value(MemrefAlloca, &op.operands, expander.type_of(op.results[0]))],
        // The threads of a gang accumulate into one copy of the array, so it already has their total.
        _ => Vec::new(),
    })
}

/// A width of -1 leaves the choice to the launch, as no operand does.
fn has_negative_width(op: Op<'_>) -> bool {
    let width =
        op.operands.first().filter(|_| op.kind == AccParWidth).and_then(|&width| op.module.get_defining_op(width));
    width.and_then(|width| width.get_attribute(arith::INTEGER_VALUE)).is_some_and(|width| width < 0)
}

fn find_region(op: Op<'_>) -> Option<Op<'_>> {
    op.ancestors().find(|outer| outer.kind == AccComputeRegion || outer.kind.is_compute_construct())
}

/// The dimensions among which a loop's iterations are partitioned.
fn iter_loop_dimensions(op: Op<'_>) -> impl Iterator<Item = &str> {
    op.get_attribute(acc::LOOP_PAR_DIMS).iter().filter(move |&name| op.kind.is_loop() && name != "sequential")
}

fn is_block_dimension(name: &str) -> bool {
    name.starts_with("block")
}
