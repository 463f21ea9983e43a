//! The loads and stores of a batch that copy undefined values. Any use of such a value fails the batch.

use accsim_sim::{MAX_LANES, Taint};

use super::evaluate::{BatchEvaluator, Result, fail_unless};
use super::mask::LaneMask;
use super::memory::create_batch_access;
use super::registers::RegisterValue;
use crate::code::{MemoryAccess, Slot, Width, decode_taint};
use crate::interpreter::scalar::sized;

impl BatchEvaluator<'_, '_, '_> {
    /// Executes a load that has failed without its `taint`.
    #[inline(never)]
    pub(super) fn load_with_taints(&mut self, to: Slot, taint: Slot, access: &MemoryAccess, mask: &LaneMask) -> Result {
        let width = access.width;
        let mut values = [0; MAX_LANES];
        let mut taints = [0; MAX_LANES];
        if self.is_local(access, mask) {
            for lane in mask.iter() {
                let address = self.compute_lane_address(access, lane);
                (values[lane], taints[lane]) =
                    self.scratch.memory.access_local_row(address, width, false)?.read_lane(lane);
            }
        } else {
            fail_unless(!self.is_per_lane(access, mask))?;
            let addresses = self.prepare_addresses(access, mask);
            let request = create_batch_access(addresses, &self.scratch.registers, access, mask);
            let receive = |lane: usize, bits, taint: Taint| {
                values[lane] = width.sign_extend(bits);
                taints[lane] = taint.to_word();
            };
            sized!(width, N => self.machine.load_tainted_lanes::<N>(self.log, &request, receive))?;
        }
        self.scratch.registers.compute_lanes(to, |to, _| *to = values);
        self.scratch.registers.compute_lanes(taint, |to, _| *to = taints);
        self.add_lane_cost(mask, false);
        Ok(())
    }

    /// Gives `taint` to the elements that `access` has just stored.
    #[inline(never)]
    pub(super) fn store_taints(&mut self, taint: Slot, access: &MemoryAccess, mask: &LaneMask) -> Result {
        let taints = *self.scratch.registers.materialize_lanes(taint);
        let tainted_lanes = mask.iter().filter(|&lane| taints[lane] != 0);
        self.add_lane_cost(mask, false);
        if self.is_local(access, mask) {
            for lane in tainted_lanes {
                let address = self.compute_lane_address(access, lane);
                self.scratch.memory.access_local_row(address, access.width, true)?.taint_lane(lane, taints[lane]);
            }
            return Ok(());
        }
        let addresses = self.prepare_addresses(access, mask);
        fail_unless(!matches!(addresses, RegisterValue::Affine(_, 0)))?;
        let request = create_batch_access(addresses, &self.scratch.registers, access, mask);
        for lane in tainted_lanes {
            let taint = decode_taint(taints[lane], self.machine);
            self.machine.taint_lane(self.log, &request, lane, access.width.byte_count().into(), taint);
        }
        Ok(())
    }
}
