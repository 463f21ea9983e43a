//! Computes the write set of a nest of independent loops. Accesses to other allocations cannot race.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::code::{
    Block, DirectiveCode, Effect, Indirection, Instruction, Loop, Pure, Slot, SlotRole, SlotTable, Width, WriteTarget,
    walk_instructions,
};

/// The allocations that a value may point into; `None` if unknown.
type AddressOrigins = Option<SmallVec<WriteTarget, 1>>;

const MAX_TARGETS: usize = 32;

pub(super) fn annotate_loops(block: &mut Block, slots: &SlotTable) {
    for instruction in block {
        match instruction {
            Instruction::Loop(loop_code) if loop_code.schedule.parallelism.is_some() => {
                loop_code.write_targets = compute_write_set(loop_code, slots)
            }
            _ => instruction.iter_blocks_mut().for_each(|inner| annotate_loops(inner, slots)),
        }
    }
}

fn compute_write_set(loop_code: &mut Loop, slots: &SlotTable) -> Option<Box<[WriteTarget]>> {
    // An address stays in the allocation that it was derived from. Allocations inside the loop are always checked.
    let mut origins: HashMap<Slot, AddressOrigins> = [(loop_code.induction, Some(SmallVec::new()))].into();
    let mut written: AddressOrigins = Some(SmallVec::new());
    walk_instructions(&mut loop_code.body, &mut |instruction| {
        let get_origins = |slot: Slot| match origins.get(&slot) {
            _ if slots.is_variable(slot) => None,
            Some(known) => known.clone(),
            None if slots.as_constant(slot).is_some() => Some(SmallVec::new()),
            None => Some(SmallVec::from([WriteTarget { address: slot, indirection: Indirection::None }])),
        };
        let (stored, result) = match *instruction {
            Instruction::Store { ref access, .. } => (get_origins(access.address), None),
            Instruction::Effect(ref effect, _) => match **effect {
                Effect::Copy { to, .. } | Effect::CopyFirstprivate { to, .. } | Effect::Set { to, .. } => {
                    (get_origins(to), None)
                }
                Effect::Release(_) | Effect::DiscardFirstprivate { .. } => return,
                _ => (None, None),
            },
            Instruction::Directive(ref directive, _)
                if matches!(**directive, DirectiveCode::Warn(_) | DirectiveCode::ReportDefect(_)) =>
            {
                return;
            }
            Instruction::Call(_) | Instruction::Directive(..) => (None, None),
            ref other => {
                let result = match *other {
                    Instruction::Pure { f: Pure::Add | Pure::Sub, a, .. } | Instruction::MulAdd { c: a, .. }
                        if !is_sum_of_values(other, slots) =>
                    {
                        get_origins(a)
                    }
                    Instruction::Pure { f: Pure::Add, a, b, .. } | Instruction::Select { a, b, .. } => {
                        merge_origins(get_origins(a), get_origins(b))
                    }
                    Instruction::LoadDescriptor { address, .. } if !origins.contains_key(&address) => {
                        Some(SmallVec::from([WriteTarget { address, indirection: Indirection::Descriptor }]))
                    }
                    Instruction::Load { ref access, .. } if access.width != Width::Word => Some(SmallVec::new()),
                    Instruction::Load { ref access, .. } if !origins.contains_key(&access.address) => {
                        let indirection = Indirection::Pointer(access.offset);
                        Some(SmallVec::from([WriteTarget { address: access.address, indirection }]))
                    }
                    Instruction::Pure {
                        f: Pure::Mul | Pure::Add32 | Pure::Sub32 | Pure::Mul32 | Pure::Extend32,
                        ..
                    } => Some(SmallVec::new()),
                    Instruction::Alloca { .. } | Instruction::Loop(_) => Some(SmallVec::new()),
                    _ => None,
                };
                (Some(SmallVec::new()), result)
            }
        };
        written = merge_origins(written.take(), stored);
        instruction.visit_slots(&mut |slot, role| {
            origins.extend((role == SlotRole::Written).then(|| (*slot, result.clone())))
        });
    });
    written.map(|targets| targets.into_iter().collect())
}

/// Either operand of a sum may be the address, unless the second is a constant.
fn is_sum_of_values(instruction: &Instruction, slots: &SlotTable) -> bool {
    matches!(*instruction, Instruction::Pure { f: Pure::Add, b, .. } if slots.as_constant(b).is_none())
}

fn merge_origins(first: AddressOrigins, other: AddressOrigins) -> AddressOrigins {
    let mut merged = first?;
    for target in other? {
        if !merged.contains(&target) {
            merged.push(target);
        }
    }
    (merged.len() <= MAX_TARGETS).then_some(merged)
}
