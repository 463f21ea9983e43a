//! Marks the loads that only copy a value, which may read undefined data without a finding.
//!
//! Such a value is only stored, or is an arm of a select, as in MERGE. Its taint propagates to the store, and a select
//! reports it only if that arm is selected.

use accsim_sim::Site;

use super::usage::{SlotUsage, find_usage};
use super::{Block, Instruction, Slot, SlotTable, walk_instructions};

/// Also removes unused addresses of globals. This is part of the semantics, so it also runs under `--no-optimize`.
///
/// `used_slots` count as operands of a computation, whether or not an instruction reads them.
pub fn mark_copies(body: &mut Block, slots: &mut SlotTable, used_slots: &[Slot]) {
    let usage = find_usage(body, slots, used_slots);
    remove_unused_globals(body, &usage);
    let mut taints = vec![None; slots.slot_count()];
    let mut has_tainted_select = false;
    walk_instructions(body, &mut |instruction| match instruction {
        Instruction::Load { to, taint, access } if usage[*to].is_only(SlotUsage::COPIED) => {
            taints[*to] = Some((*taint.insert(slots.create_value()), access.site));
        }
        Instruction::Store { value, taint, .. } => *taint = taints[*value].map_or(*taint, |known| known.0),
        Instruction::Select { a, b, .. } => has_tainted_select |= taints[*a].or(taints[*b]).is_some(),
        _ => {}
    });
    if has_tainted_select {
        insert_select_checks(body, &taints, slots);
    }
}

/// Makes the stores of `block` undefined if an earlier load of their own block is. Those loads then report nothing.
pub fn propagate_undefined_values(block: &mut Block, slots: &mut SlotTable) {
    let mut combined_taint = Slot::ZERO;
    for mut instruction in std::mem::take(block) {
        instruction.iter_blocks_mut().for_each(|inner| propagate_undefined_values(inner, slots));
        let mut selection = None;
        match &mut instruction {
            Instruction::Load { taint, .. } => {
                let a = *taint.insert(slots.create_value());
                let to = slots.create_value();
                selection = Some(Instruction::Select { to, condition: a, a, b: combined_taint });
                combined_taint = to;
            }
            Instruction::Store { taint, .. } => *taint = combined_taint,
            _ => {}
        }
        block.push(instruction);
        block.extend(selection);
    }
}

fn insert_select_checks(block: &mut Block, taints: &[Option<(Slot, Site)>], slots: &mut SlotTable) {
    for mut instruction in std::mem::take(block) {
        instruction.iter_blocks_mut().for_each(|inner| insert_select_checks(inner, taints, slots));
        if let Instruction::Select { condition, a, b, .. } = instruction {
            let arms = [(a, true), (b, false)].map(|(arm, is_first)| Some((taints[arm]?, is_first)));
            for ((taint, site), is_first) in arms.into_iter().flatten() {
                let to = slots.create_value();
                let [a, b] = if is_first { [taint, Slot::ZERO] } else { [Slot::ZERO, taint] };
                block.extend([Instruction::Select { to, condition, a, b }, Instruction::UseTaint { taint: to, site }]);
            }
        }
        block.push(instruction);
    }
}

/// Removes the `Global` instructions whose result is unused, which may name constants that no input defines.
fn remove_unused_globals(block: &mut Block, usage: &[SlotUsage]) {
    block.retain_mut(|instruction| {
        instruction.iter_blocks_mut().for_each(|inner| remove_unused_globals(inner, usage));
        !matches!(*instruction, Instruction::Global { to, .. } if usage[to] == SlotUsage::NONE)
    });
}
