//! Queries and edits of control-flow graphs.

use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexSet;

use crate::frontend::clang::reader::LlvmFunction;
use crate::ir::OpKind::{self, *};
use crate::ir::{BlockId, Module, Op, OpBuilder, OpId, RegionId, source};

pub type BlockSet = IndexSet<BlockId, DefaultHashBuilder>;

/// Every block of the reader has a terminator.
pub fn get_terminator(module: &Module, block: BlockId) -> Op<'_> {
    module.operations(block).next_back().expect("a block has a terminator")
}

pub fn get_successors(module: &Module, block: BlockId) -> &[BlockId] {
    &get_terminator(module, block).operation().successors
}

/// The successors of `block` other than a landing pad.
pub fn get_normal_successors(module: &Module, block: BlockId) -> &[BlockId] {
    let terminator = get_terminator(module, block);
    &terminator.operation().successors[usize::from(terminator.get_attribute(source::CATCHES))..]
}

/// The blocks that `start` reaches without entering `stop`, in breadth-first order.
pub fn find_reachable_blocks(
    module: &Module,
    start: BlockId,
    stop: Option<BlockId>,
    successors: fn(&Module, BlockId) -> &[BlockId],
) -> BlockSet {
    let mut blocks: BlockSet = [start].into_iter().filter(|&block| Some(block) != stop).collect();
    let mut index = 0;
    while let Some(&block) = blocks.get_index(index) {
        blocks.extend(successors(module, block).iter().filter(|&&next| Some(next) != stop));
        index += 1;
    }
    blocks
}

pub fn count_predecessors(module: &Module, region: RegionId) -> HashMap<BlockId, usize> {
    let mut counts = HashMap::new();
    for &successor in module.blocks(region).iter().flat_map(|&block| get_successors(module, block)) {
        *counts.entry(successor).or_default() += 1;
    }
    counts
}

pub fn remove_unreachable_blocks(module: &mut Module, region: RegionId) {
    let reachable = find_reachable_blocks(module, module.blocks(region)[0], None, get_successors);
    module.retain_blocks(region, |block| reachable.contains(&block));
}

/// Replaces the terminator of `block` by a branch to `target`.
pub fn redirect_block(module: &mut Module, block: BlockId, target: BlockId) -> OpId {
    let old = get_terminator(module, block).id;
    let branch = OpBuilder::before(module, old).emit_branch(target, &[]);
    module.remove_op(old);
    branch
}

/// The operations in `blocks`, and those nested in them.
pub fn list_operations<'m>(module: &'m Module, blocks: &[BlockId]) -> Vec<Op<'m>> {
    let mut operations = Vec::new();
    for op in blocks.iter().flat_map(|&block| module.operations(block)) {
        operations.push(op);
        op.walk(&mut |inner| operations.push(inner));
    }
    operations
}

/// Removes what would hide the structure of the source: dead blocks, the block after an `invoke` that cannot throw,
/// and the one `unreachable` block that all of a function shares.
pub fn normalize_blocks(module: &mut Module, function: &LlvmFunction<'_>) {
    let region = module[function.op].regions[0];
    remove_unreachable_blocks(module, region);
    let predecessor_counts = count_predecessors(module, region);
    for block in module.blocks(region).to_vec().into_iter().rev() {
        let terminator = get_terminator(module, block);
        let terminator_id = terminator.id;
        if let [next] = terminator.successors[..]
            && predecessor_counts[&next] == 1
            && function.labels.get(&next).is_some_and(|label| label.starts_with("invoke.cont"))
        {
            module.remove_op(terminator_id);
            module.move_operations(next, block);
            OpBuilder::at_end(module, next, None).emit_op(LlvmUnreachable, &[], &[]);
            continue;
        }
        for (index, next) in terminator.successors.clone().into_iter().enumerate() {
            if module[next].operations().len() == 1 && get_terminator(module, next).kind == LlvmUnreachable {
                let copy = module.create_block();
                module.append_block(region, copy);
                let location = module[terminator_id].location;
                OpBuilder::at_end(module, copy, location).emit_op(LlvmUnreachable, &[], &[]);
                module[terminator_id].successors[index] = copy;
            }
        }
    }
    remove_unreachable_blocks(module, region);
}

/// The blocks of a statement: those that only `entry` leads to, before `exit`.
pub struct Statement {
    pub entry: BlockId,
    pub exit: BlockId,
    /// In the order of the function.
    pub blocks: Vec<BlockId>,
    /// The blocks that leave the statement other than through `exit`.
    pub escapes: Vec<BlockId>,
}

impl Statement {
    pub fn from_edges(module: &Module, region: RegionId, entry: BlockId, exit: BlockId) -> Self {
        let inside = find_reachable_blocks(module, entry, Some(exit), get_successors);
        let outside = find_reachable_blocks(module, module.blocks(region)[0], Some(entry), get_successors);
        let is_owned = |block: &BlockId| inside.contains(block) && !outside.contains(block);
        let blocks: Vec<_> = module.blocks(region).iter().copied().filter(is_owned).collect();
        let is_escape = |&block: &BlockId| {
            let terminator = get_terminator(module, block);
            terminator.kind == FuncReturn || terminator.successors.iter().any(|next| *next != exit && !is_owned(next))
        };
        let escapes = blocks.iter().copied().filter(is_escape).collect();
        Self { entry, exit, blocks, escapes }
    }

    /// Moves the blocks from `region` to a new region of `parent`, which ends with `terminator`.
    ///
    /// Returns the branch in the new entry block. The statement must have no escapes.
    pub fn move_into_op(&self, module: &mut Module, region: RegionId, parent: OpId, terminator: OpKind) -> OpId {
        let location = module[parent].location;
        let moved: BlockSet = self.blocks.iter().copied().collect();
        module.retain_blocks(region, |block| !moved.contains(&block));
        let new_region = module.append_region(parent);
        let [entry, exit] = [module.create_block(), module.create_block()];
        for &block in [entry].iter().chain(&self.blocks).chain([&exit]) {
            module.append_block(new_region, block);
        }
        let branch = OpBuilder::at_end(module, entry, location).emit_branch(self.entry, &[]);
        OpBuilder::at_end(module, exit, location).emit_op(terminator, &[], &[]);
        for &block in [entry].iter().chain(&self.blocks) {
            let last = get_terminator(module, block).id;
            for successor in module[last].successors.iter_mut().filter(|successor| **successor == self.exit) {
                *successor = exit;
            }
        }
        remove_unreachable_blocks(module, new_region);
        branch
    }
}
