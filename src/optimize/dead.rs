//! Dead code elimination.

use crate::code::usage::{SlotUsage, decode_computation, find_usage};
use crate::code::{BasicBlock, Block, Function, Instruction, SlotTable, Terminator};

pub(super) fn remove_dead_code(function: &mut Function, slots: &SlotTable) -> Vec<SlotUsage> {
    let usage = find_usage(&mut function.body, slots, &function.results);
    sweep_block(&mut function.body, &usage);
    usage
}

fn sweep_block(block: &mut Block, usage: &[SlotUsage]) {
    block.retain_mut(|instruction| match instruction {
        Instruction::IfElse(_) | Instruction::Loop(_) | Instruction::ControlFlowGraph(_) => {
            sweep_nested_blocks(instruction, usage)
        }
        _ => decode_computation(instruction).is_none_or(|(to, _)| usage[to] != SlotUsage::NONE),
    });
    block.dedup_by(|next, previous| {
        matches!((previous, next), (Instruction::BeginExpansion, Instruction::BeginExpansion))
    });
}

/// Returns whether the instruction is still needed.
#[inline(never)]
fn sweep_nested_blocks(instruction: &mut Instruction, usage: &[SlotUsage]) -> bool {
    instruction.iter_blocks_mut().for_each(|inner| sweep_block(inner, usage));
    if let Instruction::ControlFlowGraph(blocks) = instruction {
        thread_jumps(blocks);
    }
    !matches!(instruction, Instruction::IfElse(branch) if branch.then.is_empty() && branch.otherwise.is_empty())
}

/// Redirects branches past empty blocks, and removes those blocks.
fn thread_jumps(blocks: &mut Vec<BasicBlock>) {
    let get_jump_target = |index: usize| match blocks[index] {
        BasicBlock { ref body, terminator: Terminator::Jump(to), .. } if body.is_empty() && index > 0 => Some(to),
        _ => None,
    };
    // A cycle of empty blocks stays as it is.
    const MAX_HOPS: usize = 8;
    let end = |index| {
        std::iter::successors(Some(index), |&target| get_jump_target(target))
            .take(MAX_HOPS)
            .find(|&target| get_jump_target(target).is_none())
    };
    let final_targets: Vec<_> = (0..blocks.len()).map(|index| end(index).unwrap_or(index)).collect();
    let is_kept = final_targets.iter().enumerate().map(|(index, &end)| index == end);
    let new_indices: Vec<_> =
        is_kept.clone().scan(0, |next, is_kept| Some(std::mem::replace(next, *next + usize::from(is_kept)))).collect();
    let mut is_kept = is_kept;
    blocks.retain(|_| is_kept.next() == Some(true));
    for block in blocks {
        match &mut block.terminator {
            Terminator::Leave => {}
            Terminator::Jump(to) => *to = new_indices[final_targets[*to]],
            Terminator::Branch { then, otherwise, .. } => {
                (*then, *otherwise) = (new_indices[final_targets[*then]], new_indices[final_targets[*otherwise]])
            }
        }
    }
}
