//! Finds how the instructions that have an effect use each slot, directly or through pure computations.

use super::{Block, Effect, Instruction, Slot, SlotRole, SlotTable, walk_instructions};

/// The set of ways in which a slot is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SlotUsage(u8);

impl SlotUsage {
    pub const NONE: Self = Self(0);
    /// The value of a store, or an arm of a select.
    pub const COPIED: Self = Self(1);
    /// The address of an access, which does not capture it.
    pub const ACCESSED: Self = Self(2);
    /// An operand of a call or a directive.
    pub const PASSED: Self = Self(4);
    /// Any other operand.
    pub const COMPUTED: Self = Self(8);
    /// An argument of a call that borrows its arguments.
    pub const BORROWED: Self = Self(16);

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, kind: Self) -> bool {
        self.0 & kind.0 != 0
    }

    pub fn is_only(self, kind: Self) -> bool {
        self.0 & !kind.0 == 0
    }

    /// Returns whether the set was empty.
    fn insert(&mut self, kind: Self) -> bool {
        std::mem::replace(self, Self(self.0 | kind.0)) == Self::NONE
    }
}

/// The operands of a computation, and the usage kind of the last two.
pub type SourceSlots = ([Slot; 3], SlotUsage);

/// The result and the operands of `instruction`, if it has no side effect. A load has one, since it can fail.
pub fn decode_computation(instruction: &Instruction) -> Option<(Slot, SourceSlots)> {
    match *instruction {
        Instruction::Pure { to, a, b, .. } => Some((to, ([a, b, Slot::ZERO], SlotUsage::COMPUTED))),
        Instruction::MulAdd { to, a, b, c } => Some((to, ([a, b, c], SlotUsage::COMPUTED))),
        Instruction::Select { to, condition, a, b } => Some((to, ([condition, a, b], SlotUsage::COPIED))),
        Instruction::Move { to, from } => Some((to, ([from, Slot::ZERO, Slot::ZERO], SlotUsage::COMPUTED))),
        Instruction::Global { to, .. } => Some((to, NO_SOURCES)),
        _ => None,
    }
}

const NO_SOURCES: SourceSlots = ([Slot::ZERO; 3], SlotUsage::COMPUTED);

/// Records the operands of an `instruction` that has a side effect.
fn record_reads(instruction: &mut Instruction, usage: &mut [SlotUsage]) {
    let kind = match instruction {
        Instruction::Store { value, taint, access } => {
            [*value, *taint].into_iter().for_each(|slot| _ = usage[slot].insert(SlotUsage::COPIED));
            return access.visit_slots(&mut |slot: &mut Slot, _| _ = usage[*slot].insert(SlotUsage::ACCESSED));
        }
        Instruction::Effect(effect, _) if let Effect::StoreDescriptor { address, words, .. } = &**effect => {
            words.iter().for_each(|&word| _ = usage[word].insert(SlotUsage::COMPUTED));
            usage[*address].insert(SlotUsage::ACCESSED);
            return;
        }
        Instruction::Effect(effect, _) if let Effect::Set { to, byte, len } = **effect => {
            [byte, len].into_iter().for_each(|slot| _ = usage[slot].insert(SlotUsage::COMPUTED));
            usage[to].insert(SlotUsage::ACCESSED);
            return;
        }
        Instruction::Effect(effect, _) if matches!(**effect, Effect::Release(_)) => SlotUsage::ACCESSED,
        Instruction::Load { .. }
        | Instruction::LoadFirstprivate { .. }
        | Instruction::LoadDescriptor { .. }
        | Instruction::CheckDescriptor { .. } => SlotUsage::ACCESSED,
        Instruction::Call(call) if call.borrows_arguments => {
            // Each word of a longer argument is part of a descriptor's value.
            let mut start = 0;
            for end in call.argument_ends.iter().map(|&end| usize::from(end)) {
                let kind = if end == start + 1 { SlotUsage::BORROWED } else { SlotUsage::PASSED };
                call.argument_words[start..end].iter().for_each(|&word| _ = usage[word].insert(kind));
                start = end;
            }
            return;
        }
        Instruction::Call(_) | Instruction::Directive(..) => SlotUsage::PASSED,
        _ => SlotUsage::COMPUTED,
    };
    instruction.visit_slots(&mut |slot, role| _ = role == SlotRole::Read && usage[*slot].insert(kind));
}

/// How `body` uses each slot, given that `used_slots` are computed with.
pub fn find_usage(body: &mut Block, slots: &SlotTable, used_slots: &[Slot]) -> Vec<SlotUsage> {
    let mut sources = vec![NO_SOURCES; slots.slot_count()];
    let mut usage = vec![SlotUsage::NONE; slots.slot_count()];
    used_slots.iter().for_each(|&slot| usage[slot] = SlotUsage::COMPUTED);
    let mut results = Vec::with_capacity(slots.slot_count());
    walk_instructions(body, &mut |instruction| match decode_computation(instruction) {
        Some((to, mut own_sources)) => {
            if slots.is_variable(to) {
                // Move the sources of earlier assignments to a synthetic slot, and chain that slot as a source.
                own_sources.0[1] = Slot(sources.len() as u32);
                sources.push(sources[to]);
            }
            sources[to] = own_sources;
            results.push(to);
        }
        None => record_reads(instruction, &mut usage),
    });
    usage.resize(sources.len(), SlotUsage::NONE);
    results.retain(|&result| usage[result] != SlotUsage::NONE);
    while let Some(result) = results.pop() {
        let ([a, b, c], kind) = sources[result];
        for (source, kind) in [(a, SlotUsage::COMPUTED), (b, kind), (c, kind)] {
            if usage[source].insert(kind) {
                results.push(source);
            }
        }
    }
    usage
}
