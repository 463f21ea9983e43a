//! Regions, and the branches between their blocks.

use hashbrown::HashMap;

use super::dialects::{lower_branch, lower_op};
use super::lowering::Lowering;
use crate::code::{BasicBlock, CodeBuilder, Instruction, Slot, SlotList, Terminator};
use crate::ir::OpKind::*;
use crate::ir::{BlockId, Op, OpKind, ValueId};

/// An outgoing edge of a block. The first edge whose `condition` is nonzero is taken.
pub struct BranchEdge<'m> {
    pub condition: Slot,
    to: BlockId,
    operands: &'m [ValueId],
}

/// An unconditional edge to each successor of `branch`, which takes its block arguments from `operands` in order.
pub fn create_edges<'m>(branch: Op<'m>, mut operands: &'m [ValueId]) -> Vec<BranchEdge<'m>> {
    let create_edge = |&to: &BlockId| {
        let operands = operands.split_off(..branch.module[to].arguments.len()).unwrap_or_default();
        BranchEdge { condition: Slot::ONE, to, operands }
    };
    branch.successors.iter().map(create_edge).collect()
}

/// Whether an operation of `kind` ends its region and passes its operands to the parent operation.
fn is_yield(kind: OpKind) -> bool {
    matches!(
        kind,
        FuncReturn
            | LlvmReturn
            | FirResult
            | FirYield
            | FirHasValue
            | AccYield
            | AccTerminator
            | ScfYield
            | ScfCondition
            | ScfReduce
            | ScfReduceReturn
            | ScfForallInParallel
            | MemrefAtomicYield
            | MemrefAllocaScopeReturn
    )
}

/// Lowers a region into the current block, and returns the slots that it yields.
pub fn lower_region(lowering: &mut Lowering<'_, '_>, blocks: &[BlockId], arguments: &[Slot]) -> SlotList {
    let Some(&entry) = blocks.first() else { return SlotList::new() };
    lowering.bind_values(&lowering.module[entry].arguments, arguments);
    if blocks.len() > 1 {
        return lower_cfg(lowering, &lowering.module.sort_reverse_postorder(entry));
    }
    lower_block(lowering, entry).map_or_else(SlotList::new, |end| lowering.concatenate_slots(&end.operands))
}

/// Lowers the operations of `block` but for its terminator, which it returns.
fn lower_block<'m>(lowering: &mut Lowering<'_, 'm>, block: BlockId) -> Option<Op<'m>> {
    for op in lowering.module.operations(block) {
        match op.kind {
            kind if is_yield(kind) || !op.successors.is_empty() => return Some(op),
            FirUnreachable | LlvmUnreachable | UbUnreachable => {
                lowering.with_op(op, |lowering| lowering.emit_assertion(Slot::ZERO, "unreachable code was reached"))
            }
            _ => lower_op(lowering, op),
        }
    }
    None
}

fn lower_cfg<'m>(lowering: &mut Lowering<'_, 'm>, order: &[BlockId]) -> SlotList {
    let module = lowering.module;
    let block_indices: HashMap<_, _> =
        order.iter().enumerate().map(|(block_index, &block)| (block, block_index)).collect();
    let count = |lowering: &Lowering<'_, 'm>, block: BlockId| {
        module[block].arguments.iter().map(|&argument| lowering.count_slots(argument)).sum()
    };
    let parameters: Vec<_> = order.iter().map(|&block| lowering.create_variables(count(lowering, block))).collect();
    // For each block, one past its last predecessor, which approximates the end of its loop.
    let mut loop_ends = vec![0; order.len()];
    for (block_index, &block) in order.iter().enumerate() {
        for to in module.operations(block).next_back().iter().flat_map(|op| &op.operation().successors) {
            loop_ends[block_indices[to]] = block_index + 1;
        }
    }

    let mut blocks = Vec::new();
    let mut starts = Vec::new();
    let mut results = SlotList::new();
    let mut loop_end = 0;
    // Jump targets are indices into `order` until all blocks have been emitted.
    let mut pending_jumps = Vec::new();
    for (block_index, &block) in order.iter().enumerate() {
        loop_end = loop_end.max(loop_ends[block_index]);
        let scope = if block_index < loop_end { lowering.code.scope.enter_loop() } else { lowering.code.scope };
        let (body, (edges, site)) = lowering.capture_block(|lowering| {
            if block_index > 0 {
                let arguments = lowering.emit_read(&parameters[block_index]);
                lowering.bind_values(&module[block].arguments, &arguments);
            }
            let end = lowering.with_scope(scope, |lowering| lower_block(lowering, block));
            lowering.with_op(end.unwrap_or(lowering.op), |lowering| {
                (lower_terminator(lowering, end, &mut results), lowering.get_site())
            })
        });
        starts.push(blocks.len());
        blocks.push(BasicBlock { body, terminator: Terminator::Leave, site });
        // Each test falls through to a block for its arguments, or else to the next test.
        for (index, edge) in edges.iter().enumerate() {
            if index + 1 < edges.len() {
                let then = blocks.len();
                let last = blocks.len() - 1;
                blocks[last].terminator = Terminator::Branch { condition: edge.condition, then, otherwise: then + 1 };
                blocks.push(BasicBlock { body: Vec::new(), terminator: Terminator::Leave, site });
            }
            let last = blocks.len() - 1;
            let to = block_indices[&edge.to];
            let moves = parameters[to].iter().zip(lowering.concatenate_slots(edge.operands));
            blocks[last].body.extend(moves.map(|(&to, from)| Instruction::Move { to, from }));
            pending_jumps.push((last, to));
            if index + 1 < edges.len() {
                blocks.push(BasicBlock { body: Vec::new(), terminator: Terminator::Leave, site });
            }
        }
    }
    for (from, to) in pending_jumps {
        blocks[from].terminator = Terminator::Jump(starts[to]);
    }
    lowering.emit(Instruction::ControlFlowGraph(blocks));
    lowering.emit_read(&results)
}

/// Assigns the region's `results`, or returns the outgoing edges, of which the last is the default.
fn lower_terminator<'m>(
    lowering: &mut Lowering<'_, 'm>,
    end: Option<Op<'m>>,
    results: &mut SlotList,
) -> Vec<BranchEdge<'m>> {
    let Some(op) = end else { return Vec::new() };
    if op.successors.is_empty() {
        let words = lowering.concatenate_slots(&op.operands);
        results.extend(lowering.create_variables(words.len().saturating_sub(results.len())));
        lowering.emit_assignment(results, &words);
        return Vec::new();
    }
    lower_branch(lowering, op).unwrap_or_else(|feature| {
        lowering.emit_unsupported(feature);
        Vec::new()
    })
}
