//! Atomic updates whose old or new value the iteration uses, such as the counter of a compacted list.
//!
//! The lanes update memory in order, and each receives the old value. The rest of the statement then runs as usual.

use accsim_sim::{BatchAccess, LaneAddresses, MAX_LANES, Site};
use hashbrown::HashMap;

use super::evaluate::{BatchEvaluator, Result, fail_unless};
use super::mask::LaneMask;
use super::plan::AccumulatorTerm;
use super::registers::RegisterValue;
use crate::code::{Block, Instruction, MemoryAccess, Pure, Slot, Width};
use crate::interpreter::scalar::sized;

/// What replaces the first load of an atomic statement.
pub struct CaptureStep {
    pub old_value: Slot,
    pub taint: Option<Slot>,
    pub access: MemoryAccess,
    pub store_site: Site,
    pub term: AccumulatorTerm,
}

/// The store that belongs to a [`CaptureStep`], by its index in the block, and the operation on the old value.
pub struct CapturedUpdate {
    pub store_index: usize,
    pub store_site: Site,
    pub term: AccumulatorTerm,
}

/// Recognizes a captured update whose first load is at `start`, and replaces its other loads with their values.
pub fn extract_capture(block: &mut Block, start: usize, use_counts: &HashMap<Slot, usize>) -> Option<CapturedUpdate> {
    let Instruction::Load { to: old_value, ref access, .. } = block[start] else { return None };
    let get_location = |access: &MemoryAccess| (access.address, access.offset, access.width, access.is_atomic);
    let location = access.is_atomic.then(|| get_location(access))?;
    let mut defined = vec![old_value];
    let mut update = None;
    let mut store = None;
    let mut reloads = Vec::new();
    for (index, instruction) in block.iter().enumerate().skip(start + 1) {
        match *instruction {
            Instruction::Load { to, taint, ref access } if get_location(access) == location => {
                reloads.push((index, to, taint, store.map_or(old_value, |(_, _, value)| value)));
                defined.push(to);
            }
            _ if store.is_some() => break,
            Instruction::Store { value, taint: Slot::ZERO, ref access } if get_location(access) == location => {
                store = Some((index, access.site, value));
            }
            Instruction::Pure { f, to, a, b } => {
                let operand = if a == old_value { b } else { a };
                if (a == old_value || b == old_value) && !defined.contains(&operand) {
                    update = Some((to, AccumulatorTerm { f, operand, is_swapped: b == old_value }));
                }
                defined.push(to);
            }
            Instruction::Move { to, .. } | Instruction::PropagateTaint { to, .. } => defined.push(to),
            Instruction::Assign { .. } | Instruction::UseTaint { .. } => {}
            _ => return None,
        }
    }
    let (store_index, store_site, stored_value) = store?;
    let (new_value, term) = update.filter(|&(value, _)| value == stored_value)?;
    // An accumulation with no capture can be deferred, which lets several of them share a location.
    if reloads.is_empty() && [old_value, new_value].iter().all(|value| use_counts.get(value) == Some(&1)) {
        return None;
    }
    let create_copy = |to, from| Instruction::Pure { f: Pure::Add, to, a: from, b: Slot::ZERO };
    let mut clean_taints = Vec::new();
    for (index, to, taint, value) in reloads {
        block[index] = create_copy(to, value);
        clean_taints.extend(taint.map(|taint| create_copy(taint, Slot::ZERO)));
    }
    let store_index = store_index + clean_taints.len();
    block.splice(start + 1..start + 1, clean_taints);
    Some(CapturedUpdate { store_index, store_site, term })
}

impl BatchEvaluator<'_, '_, '_> {
    pub(super) fn execute_capture(&mut self, step: &CaptureStep, mask: &LaneMask) -> Result {
        let &CaptureStep { old_value, taint, ref access, store_site, term } = step;
        fail_unless(!self.is_per_lane(access, mask) && !self.scratch.memory.is_in_independent_loop())?;
        let registers = &mut self.scratch.registers;
        registers.materialize_lanes(access.address);
        registers.materialize_lanes(term.operand);
        let addresses = LaneAddresses::Listed(registers.buffer(access.address), access.offset.into());
        let request = BatchAccess { addresses, lanes: mask.lanes(), is_atomic: true, site: store_site };
        let operands = registers.buffer(term.operand);
        let mut old_values = [0; MAX_LANES];
        let update = |position: usize, bits| {
            let lane = usize::from(mask.lanes()[position]);
            old_values[lane] = access.width.sign_extend(bits);
            term.apply_to_total(old_values[lane], operands[lane])
        };
        sized!(access.width, N => self.machine.fetch_update_lanes::<N>(self.log, &request, access.site, update))?;
        registers.compute_lanes(old_value, |to, _| *to = old_values);
        if let Some(taint) = taint {
            registers.set(taint, RegisterValue::Affine(0, 0));
        }
        self.add_lane_cost(mask, false);
        Ok(())
    }
}
