//! The accesses of a batch that copy undefined values, such as the padding of a structure.

use super::batch::{Batch, BatchAccess, LaneAddresses, SpeculationFailure, SpeculationResult};
use super::log::{LaneSharing, ShadowUndoRecord};
use crate::coherence::{ShadowEntry, Taint};
use crate::machine::{Machine, decode_word};
use crate::memory::{Address, Span};

impl BatchAccess<'_> {
    /// The element of `width` bytes that `lane` accesses.
    fn compute_element(&self, lane: usize, width: usize) -> Span {
        let address = match self.addresses {
            LaneAddresses::Strided(base, stride) => base.offset(stride.wrapping_mul(lane as i64)),
            LaneAddresses::Listed(bases, offset) => Address(bases[lane]).offset(offset),
            LaneAddresses::Rows(bases, offset) => {
                let column_count = self.lanes.len() / bases.len();
                Address(bases[lane / column_count]).offset(offset + (lane % column_count * width) as i64)
            }
        };
        Span::new(address, width as u64)
    }
}

impl Machine {
    /// Performs [`Self::load_tainted`] for each lane, and calls `receive` with the lane and the result.
    pub fn load_tainted_lanes<const N: usize>(
        &mut self,
        batch: &mut Batch,
        access: &BatchAccess<'_>,
        mut receive: impl FnMut(usize, u64, Taint),
    ) -> SpeculationResult {
        self.check_batch_read(batch, access, N, LaneSharing::Disjoint, false)?;
        let (memory, _, environment) = self.split_components();
        for lane in access.lanes.iter().map(|&lane| usize::from(lane)) {
            let element = access.compute_element(lane, N);
            let taint = memory.coherence_context(environment).find_uniform_taint(element).ok_or(SpeculationFailure)?;
            receive(lane, decode_word::<N>(memory.allocations.bytes(element)), taint);
        }
        Ok(())
    }

    /// Gives `taint` to the `width` bytes that `lane` has just stored with [`Self::store_lanes`].
    pub fn taint_lane(&mut self, batch: &mut Batch, access: &BatchAccess<'_>, lane: usize, width: usize, taint: Taint) {
        let (memory, _, environment) = self.split_components();
        let span = access.compute_element(lane, width);
        batch.shadow_undo_log.push(ShadowUndoRecord { span, old_entry: ShadowEntry::EXCLUSIVE, site: access.site });
        memory.coherence_context(environment).apply_taint(span, taint);
    }
}
