//! Converts control flow to loops and conditionals where it has that form. The optimizer analyzes only those.

use hashbrown::{HashMap, HashSet};

use super::canonical::{BlockLabels, is_loop_header};
use super::cfg::{count_predecessors, get_terminator, remove_unreachable_blocks};
use super::counted::{AliasInfo, raise_counted_loop};
use crate::frontend::clang::reader::LlvmFunction;
use crate::ir::OpKind::*;
use crate::ir::{BlockId, Module, OpBuilder, OpId, RegionId, ValueId};

/// A longer chain of `else if` stays a graph, so that it cannot exceed the parser's nesting limit.
const MAX_CONDITIONAL_DEPTH: usize = 12;

pub fn structure_function(module: &mut Module, function: &LlvmFunction<'_>, pure_functions: &HashSet<&str>) {
    let aliases = AliasInfo::from_function(module.op(function.op), pure_functions);
    let mut regions = module[function.op].regions.to_vec();
    module.op(function.op).walk(&mut |op| regions.extend(&op.regions[..]));
    for region in regions {
        raise_loops(module, &function.labels, &aliases, region);
        simplify_region(module, region);
    }
}

fn raise_loops(module: &mut Module, labels: &BlockLabels<'_>, aliases: &AliasInfo<'_>, region: RegionId) {
    let headers: Vec<_> =
        module.blocks(region).iter().copied().filter(|&block| is_loop_header(labels, block)).collect();
    for header in headers.into_iter().rev() {
        let Some(container) = raise_counted_loop(module, labels, aliases, region, header) else { continue };
        simplify_region(module, module[container].regions[0]);
        if let &[only] = module.op(container).region(0)
            && get_terminator(module, only).kind == ScfYield
        {
            module.remove_op(get_terminator(module, only).id);
            for op in module[only].operations().to_vec() {
                module.insert_before(container, op);
            }
            module.remove_op(container);
        }
    }
}

struct RegionSimplifier<'m> {
    module: &'m mut Module,
    predecessor_counts: HashMap<BlockId, usize>,
    /// The nesting depth of the conditionals in each block.
    depths: HashMap<BlockId, usize>,
    removed_blocks: HashSet<BlockId>,
    /// The value of each argument of a block that was merged.
    arguments: HashMap<ValueId, ValueId>,
}

fn simplify_region(module: &mut Module, region: RegionId) {
    if module.blocks(region).len() < 2 {
        return;
    }
    remove_unreachable_blocks(module, region);
    let blocks = module.blocks(region).to_vec();
    let mut simplifier = RegionSimplifier {
        predecessor_counts: count_predecessors(module, region),
        module,
        depths: HashMap::new(),
        removed_blocks: HashSet::new(),
        arguments: HashMap::new(),
    };
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in blocks.iter().rev() {
            while !simplifier.removed_blocks.contains(&block) && simplifier.simplify_block(block) {
                has_changed = true;
            }
        }
    }
    let RegionSimplifier { removed_blocks, arguments, .. } = simplifier;
    module.retain_blocks(region, |block| !removed_blocks.contains(&block));
    if !arguments.is_empty() {
        let blocks = module.blocks(region).to_vec();
        module.replace_uses(&blocks, &arguments);
    }
}

impl RegionSimplifier<'_> {
    fn get_depth(&self, block: BlockId) -> usize {
        self.depths.get(&block).copied().unwrap_or(0)
    }

    /// Returns whether it changed the terminator of `block`.
    fn simplify_block(&mut self, block: BlockId) -> bool {
        let terminator = get_terminator(self.module, block);
        let branch = terminator.id;
        match (terminator.kind, &terminator.successors[..]) {
            (CfBr, &[next]) if next != block && self.predecessor_counts[&next] == 1 => {
                self.arguments
                    .extend(self.module[next].arguments.iter().copied().zip(terminator.operands.iter().copied()));
                self.module.remove_op(branch);
                self.merge_block(next, block, 0, block);
                true
            }
            (CfCondBr, &[then, otherwise]) if then != otherwise => {
                self.convert_conditional(block, branch, [then, otherwise])
            }
            _ => false,
        }
    }

    /// Moves the operations of `source` to `destination`, which is `extra_depth` conditionals deep in `owner`.
    fn merge_block(&mut self, source: BlockId, destination: BlockId, extra_depth: usize, owner: BlockId) {
        self.module.move_operations(source, destination);
        self.removed_blocks.insert(source);
        self.depths.insert(owner, self.get_depth(owner).max(self.get_depth(source) + extra_depth));
    }

    /// Replaces `branch` by an `scf.if`, if each of its `targets` is the join point or one block that leads there.
    fn convert_conditional(&mut self, block: BlockId, branch: OpId, targets: [BlockId; 2]) -> bool {
        let exits = targets.map(|target| {
            let is_arm = self.predecessor_counts[&target] == 1 && self.get_depth(target) < MAX_CONDITIONAL_DEPTH;
            let terminator = get_terminator(self.module, target);
            match terminator.kind {
                CfBr if is_arm => ArmExit::Join(terminator.successors[0]),
                LlvmUnreachable if is_arm => ArmExit::Unreachable,
                _ => ArmExit::Other,
            }
        });
        let join = match exits {
            [ArmExit::Join(first), ArmExit::Join(second)] if first == second => first,
            [exit, _] if exit == ArmExit::Unreachable || exit == ArmExit::Join(targets[1]) => targets[1],
            [_, exit] if exit == ArmExit::Unreachable || exit == ArmExit::Join(targets[0]) => targets[0],
            _ => return false,
        };
        let result_types: Vec<_> =
            self.module[join].arguments.iter().map(|&value| self.module.type_of(value)).collect();
        let condition = self.module[branch].operands[0];
        let location = self.module[branch].location;
        let mut builder = OpBuilder::before(self.module, branch);
        let conditional = builder.emit_op(ScfIf, &[condition], &result_types);
        let results = builder.module[conditional].results.to_vec();
        builder.emit_branch(join, &results);
        self.module.remove_op(branch);
        for target in targets {
            let region = self.module.append_region(conditional);
            let arm = self.module.create_block();
            self.module.append_block(region, arm);
            if target == join {
                OpBuilder::at_end(self.module, arm, location).emit_op(ScfYield, &[], &[]);
                continue;
            }
            self.merge_block(target, arm, 1, block);
            let exit = get_terminator(self.module, arm).id;
            if self.module[exit].kind == CfBr {
                self.module[exit].kind = ScfYield;
                self.module[exit].successors.clear();
            }
        }
        // Two edges to `join` have become one, unless an arm ends the program.
        let is_unreachable = |index: usize| targets[index] != join && exits[index] == ArmExit::Unreachable;
        if !is_unreachable(0) && !is_unreachable(1) {
            *self.predecessor_counts.entry(join).or_default() -= 1;
        }
        true
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ArmExit {
    Join(BlockId),
    Unreachable,
    /// The block cannot be an arm.
    Other,
}
