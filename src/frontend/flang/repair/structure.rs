//! Recovers counted loops from the branches that flang emits for a DO with an unstructured body.
//!
//! The loop keeps its count in a temporary:
//!
//! ```text
//! before: store count; store start; br test
//! test:   load count; cmpi sgt 0; cond_br body, after
//! last:   load count; subi 1; store count; load variable; addi step; store variable; br test
//! ```

use hashbrown::{HashMap, HashSet};

use super::edit::OpInserter;
use crate::ir::{BlockId, Module, Op, OpId, OpKind, OpKind::*, Operation, RegionId, fir, func};

/// A DO with a single entry, which exits only when its counter reaches 0, or by STOP.
struct CountedLoop {
    test: BlockId,
    /// The blocks of an iteration, starting with its entry block.
    body: Vec<BlockId>,
    after: BlockId,
    /// The stores of the count and of the first value, and the branch.
    start: [OpId; 3],
    /// The last seven operations of an iteration.
    step: [OpId; 7],
}

pub fn has_branches(op: Op<'_>) -> bool {
    op.region(0).len() > 2
}

/// The last operations of `block`, if they have `kinds`.
fn match_block_suffix<const N: usize>(module: &Module, block: BlockId, kinds: [OpKind; N]) -> Option<[OpId; N]> {
    let last = *module[block].operations().last_chunk()?;
    (last.map(|op| module[op].kind) == kinds).then_some(last)
}

fn get_successors(module: &Module, block: BlockId) -> &[BlockId] {
    module[block].operations().last().map_or(&[], |&op| &module[op].successors)
}

/// The loop whose exit test is `blocks[block_index]`.
fn match_counted_loop(
    module: &Module,
    blocks: &[BlockId],
    block_index: usize,
    predecessor_counts: &HashMap<BlockId, usize>,
) -> Option<CountedLoop> {
    let before = *blocks.get(block_index - 1)?;
    let test = *blocks.get(block_index)?;
    let [load, _, branch] = match_block_suffix(module, test, [FirLoad, ArithCmpi, CfCondBr])
        .filter(|_| module[test].operations().len() == 3)?;
    let count = module[load].operands[0];
    let [first, after] = module[branch].successors[..] else { return None };
    module
        .get_defining_op(count)
        .filter(|op| op.kind == FirAlloca && op.attributes.find(fir::UNIQUE_NAME).is_none())?;
    let body = blocks[block_index + 1..].iter().copied().take_while(|&block| block != after).collect::<Vec<_>>();
    let start = match_block_suffix(module, before, [FirStore, FirStore, CfBr])?;
    let step =
        match_block_suffix(module, *body.last()?, [FirLoad, ArithSubi, FirStore, FirLoad, ArithAddi, FirStore, CfBr])?;
    let inside: HashSet<_> = body.iter().collect();
    let stays_in_loop = |&block: &BlockId| match get_successors(module, block) {
        [] => module.operations(block).rev().take(2).any(|op| op.kind == FirUnreachable || is_stop_call(op)),
        next => next.iter().all(|next| inside.contains(next)),
    };
    // Where nested loops end on one label, the outer one can jump into the inner. The jump back to the test is
    // counted here in place of the one from it.
    let internal_branch_count: usize = body.iter().map(|&block| get_successors(module, block).len()).sum();
    let is_loop = body.iter().filter_map(|block| predecessor_counts.get(block)).sum::<usize>() == internal_branch_count
        && [start[0], step[2]].iter().all(|&store| module[store].operands[1] == count)
        && [start[2], step[6]].iter().all(|&jump| module[jump].successors[..] == [test])
        && module[start[1]].operands[1] == module[step[5]].operands[1]
        && body[0] == first
        && body[..body.len() - 1].iter().all(stays_in_loop)
        && [test, first, after].iter().all(|&block| module[block].arguments.is_empty());
    is_loop.then(|| CountedLoop { test, body: body.clone(), after, start, step })
}

fn is_stop_call(op: Op<'_>) -> bool {
    op.get_attribute(func::CALLEE).is_some_and(|callee| callee.starts_with("_FortranAStopStatement"))
}

/// FL-15: only a counted loop can be batched. This rewrite preserves the semantics.
pub fn recover_loops(module: &mut Module, owner: OpId) {
    let region = module[owner].regions[0];
    let mut predecessor_counts = HashMap::new();
    for &successor in module.blocks(region).iter().flat_map(|&block| get_successors(module, block)) {
        *predecessor_counts.entry(successor).or_default() += 1;
    }
    // Reverse order converts inner loops first. Each conversion removes only its test block and later blocks.
    for block_index in (1..module.blocks(region).len()).rev() {
        if let Some(counted_loop) = match_counted_loop(module, module.blocks(region), block_index, &predecessor_counts)
        {
            convert_to_do_loop(module, region, &counted_loop);
        }
    }
}

fn append_branch(module: &mut Module, from: BlockId, successor: BlockId, location_op: OpId) {
    let mut operation = Operation::new(CfBr, module[location_op].location);
    operation.successors.push(successor);
    let op = module.create_op(operation);
    module.append_op(from, op);
}

fn convert_to_do_loop(module: &mut Module, outer: RegionId, counted_loop: &CountedLoop) {
    let count = module[counted_loop.start[0]].operands[0];
    let region = module.create_region();
    let entry = module.create_block();
    let ty = module.type_of(count);
    let last = counted_loop.body[counted_loop.body.len() - 1];
    module.remove_blocks(outer, counted_loop.test, 1 + counted_loop.body.len());
    module.append_block(region, entry);
    for &block in &counted_loop.body {
        module.append_block(region, block);
    }
    let index = module.create_value(ty);
    module.append_argument(entry, index);
    append_branch(module, entry, counted_loop.body[0], counted_loop.start[2]);
    let end = module.create_op(Operation::new(FirResult, module[counted_loop.step[6]].location));
    for op in [counted_loop.step[0], counted_loop.step[1], counted_loop.step[2], counted_loop.step[6]] {
        module.remove_op(op);
    }
    module.append_op(last, end);

    let one = OpInserter { module, anchor: counted_loop.start[2] }.emit_constant(1, ty);
    let mut operation = Operation::new(FirDoLoop, module[counted_loop.start[2]].location);
    for (group, value) in [(fir::LOWER_BOUND, one), (fir::UPPER_BOUND, count), (fir::STEP, one)] {
        operation.set_operands(group, &[value]);
    }
    operation.regions.push(region);
    let op = module.create_op(operation);
    module.insert_before(counted_loop.start[2], op);
    module[counted_loop.start[2]].successors[0] = counted_loop.after;
}
