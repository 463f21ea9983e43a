//! Finds how a loop body uses the addresses of its own variables, which are synthetic in a batch.

use accsim_sim::Site;
use hashbrown::{HashMap, HashSet};

use crate::code::{Block, Instruction, Pure, Slot, SlotRole, walk_instructions};

#[derive(Default)]
pub struct AddressUses {
    /// The variables that may hold a synthetic address, as the result of `std::max` does.
    pub variables: HashSet<Slot>,
    /// The site of each `Alloca`, by its result.
    pub allocation_sites: HashMap<Slot, Site>,
    /// The values that each lane selects on its own, so that they may be addresses in different allocations.
    pub selected_values: HashSet<Slot>,
    /// The differences and the order tests of two synthetic addresses. They are exact only within one variable.
    pub relations: HashSet<Slot>,
}

/// Returns `None` if `body` may do anything with a synthetic address but offset, select, compare and access it.
pub fn analyze_addresses(body: &mut Block) -> Option<AddressUses> {
    let mut uses = AddressUses::default();
    let mut addresses = HashSet::new();
    // A variable can be read before the assignment that makes it an address.
    loop {
        let mut is_batchable = true;
        let variable_count = uses.variables.len();
        walk_instructions(body, &mut |instruction| {
            let mut is_derived = false;
            instruction.visit_slots(&mut |slot, role| is_derived |= role == SlotRole::Read && addresses.contains(slot));
            if let Instruction::Move { to, .. } | Instruction::Select { to, .. } = *instruction {
                uses.selected_values.insert(to);
            }
            match *instruction {
                Instruction::Alloca { to, site, .. } => {
                    addresses.insert(to);
                    uses.allocation_sites.insert(to, site);
                }
                Instruction::Assign { to, .. } if is_derived => {
                    addresses.insert(to);
                    uses.variables.insert(to);
                }
                Instruction::Pure { f: Pure::Equal | Pure::NotEqual, .. } => {}
                Instruction::Pure { f: Pure::Sub | Pure::LessUnsigned | Pure::LessEqualUnsigned, to, a, b }
                    if addresses.contains(&a) && addresses.contains(&b) =>
                {
                    uses.relations.insert(to);
                }
                Instruction::Pure { f: Pure::Add | Pure::Sub, to, .. }
                | Instruction::MulAdd { to, .. }
                | Instruction::Select { to, .. }
                | Instruction::Move { to, .. }
                    if is_derived =>
                {
                    addresses.insert(to);
                }
                Instruction::Store { value, .. } => is_batchable &= !addresses.contains(&value),
                // A pure routine may receive one, since the batch fails if the routine accesses memory.
                // A synthetic address is not null, which is all that `Require` tests.
                Instruction::Load { .. }
                | Instruction::Effect(..)
                | Instruction::Call(_)
                | Instruction::Require { .. } => {}
                _ => is_batchable &= !is_derived,
            }
        });
        if uses.variables.len() == variable_count {
            return is_batchable.then_some(uses);
        }
    }
}
