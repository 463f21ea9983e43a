//! Removes the moves to and from variables, by letting other instructions use the variables directly.
//!
//! Only the bytecode has the result. A value that a nested loop reads keeps its slot, since a batch reads it there.

use super::{Block, Effect, Instruction, Slot, SlotRole};

/// The most assignments that may separate a result from its own assignment.
const MAX_ASSIGNMENT_DISTANCE: usize = 4;

pub(super) fn coalesce_moves(body: &mut Block, slot_count: usize) {
    compute_into_variables(body);
    let mut analysis = CopyAnalysis { copies: vec![None; slot_count], versions: vec![0; slot_count], region_count: 0 };
    analysis.analyze_block(body, 0);
    replace_copies(body, &analysis.copies);
}

/// Rewrites `value = f(..); variable = value` as `variable = f(..); value = variable`.
fn compute_into_variables(block: &mut Block) {
    for index in 0..block.len() {
        block[index].iter_blocks_mut().for_each(compute_into_variables);
        let Instruction::Assign { to: variable, from: value } = block[index] else { continue };
        for earlier in block[..index].iter_mut().rev().take(MAX_ASSIGNMENT_DISTANCE) {
            let result = match earlier {
                Instruction::Assign { to, from } | Instruction::Move { to, from }
                    if ![*to, *from].iter().any(|slot| [variable, value].contains(slot)) =>
                {
                    continue;
                }
                Instruction::Load { taint: Some(taint), .. } if *taint == value => taint,
                Instruction::Pure { to, .. }
                | Instruction::MulAdd { to, .. }
                | Instruction::Select { to, .. }
                | Instruction::Load { to, .. }
                | Instruction::PropagateTaint { to, .. }
                    if *to == value =>
                {
                    to
                }
                _ => break,
            };
            *result = variable;
            block[index] = Instruction::Move { to: value, from: variable };
            break;
        }
    }
}

/// A value that equals `variable` until that gets a new version.
#[derive(Clone, Copy)]
struct VariableCopy {
    variable: Slot,
    version: u32,
    region: usize,
}

/// A region is a block with its branches. Control flows only forward in it, so any write before a use is visited first.
struct CopyAnalysis {
    /// `None` for a slot that is no copy, or that is used where its variable may differ.
    copies: Vec<Option<VariableCopy>>,
    /// The number of writes of each slot so far.
    versions: Vec<u32>,
    region_count: usize,
}

impl CopyAnalysis {
    fn analyze_block(&mut self, block: &mut Block, region: usize) {
        for instruction in block {
            let has_regions = matches!(instruction, Instruction::Loop(_) | Instruction::ControlFlowGraph(_));
            for inner in instruction.iter_blocks_mut().filter(|_| has_regions) {
                self.region_count += 1;
                self.analyze_block(inner, self.region_count);
            }
            let needs_own_slots = has_regions
                || matches!(instruction, Instruction::Effect(effect, _) if matches!(**effect, Effect::Release(_)));
            // The reads come first, so the last use of a copy may write its variable.
            instruction.visit_slots(&mut |slot, role| match role {
                SlotRole::Written => self.versions[*slot] += 1,
                SlotRole::Read => {
                    self.copies[*slot].take_if(|copy| {
                        needs_own_slots || (copy.region, copy.version) != (region, self.versions[copy.variable])
                    });
                }
            });
            match *instruction {
                Instruction::Move { to, from } => {
                    self.copies[to] = Some(VariableCopy { variable: from, version: self.versions[from], region })
                }
                Instruction::IfElse(_) => {
                    instruction.iter_blocks_mut().for_each(|inner| self.analyze_block(inner, region))
                }
                _ => {}
            }
        }
    }
}

fn replace_copies(block: &mut Block, copies: &[Option<VariableCopy>]) {
    block.retain_mut(|instruction| {
        instruction.iter_blocks_mut().for_each(|inner| replace_copies(inner, copies));
        instruction.visit_slots(&mut |slot, _| *slot = copies[*slot].map_or(*slot, |copy| copy.variable));
        !matches!(*instruction, Instruction::Move { to, from } if to == from)
    });
}
