//! The last pass over a function, which gives it a dense frame.

use super::{Function, Instruction, Slot, SlotRole, SlotTable, walk_instructions};

/// Numbers the remaining slots from zero, and creates the initial frame. The words of a loaded descriptor are consecutive.
pub fn renumber_slots(function: &mut Function, slots: &SlotTable) {
    const UNNUMBERED: Slot = Slot(u32::MAX);
    let mut numbers = vec![UNNUMBERED; slots.slot_count()];
    let mut old_slots = Vec::with_capacity(slots.slot_count());
    let Function { initial_frame: frame, parameters, results, destination, body } = function;
    let mut renumber = |slot: &mut Slot, _: SlotRole| {
        if numbers[*slot] == UNNUMBERED {
            numbers[*slot] = Slot(old_slots.len() as u32);
            old_slots.push(*slot);
        }
        *slot = numbers[*slot];
    };
    let mut fixed = [Slot::ZERO, Slot::ONE];
    let interface = fixed.iter_mut().chain(parameters.iter_mut().flatten()).chain(results).chain(destination);
    interface.for_each(|slot| renumber(slot, SlotRole::Written));
    walk_instructions(body, &mut |instruction| {
        if let Instruction::LoadDescriptor { to, .. } = instruction {
            to.iter().for_each(|&(mut slot)| renumber(&mut slot, SlotRole::Written));
        }
    });
    walk_instructions(body, &mut |instruction| {
        if let Instruction::Move { to, from } = *instruction
            && slots.is_variable(to)
        {
            *instruction = Instruction::Assign { to, from };
        }
        instruction.visit_slots(&mut renumber);
    });
    *frame = old_slots.into_iter().map(|slot| slots.as_constant(slot).unwrap_or(0)).collect();
}
