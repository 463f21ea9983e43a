//! Applies the detectors of races inside a kernel to one access.

use super::access::AccessSite;
use super::checked_memory::CheckedMemory;
use crate::diagnostics::{AccessKind, Hazard};
use crate::memory::{Address, Span};
use crate::race::{HasRaceState, LoopConflict, Parallelism, TaskAccess};

impl CheckedMemory {
    #[inline(always)]
    pub fn is_checking_parallel_races(&self) -> bool {
        self.loop_races.nest().is_in_loop() || self.gang_races.is_active()
    }

    /// Reports the races of an access in a loop nest or a checked gang, and records it.
    #[inline(always)]
    pub(super) fn check_parallel_races(&mut self, span: Span, kind: AccessKind, access: AccessSite) {
        let has_gang_race = self.gang_races.is_active() && self.check_gang_race(span, kind, access);
        let AccessSite { site, is_atomic } = access;
        let allocation = &mut self.allocations[span.start];
        if let Some(loop_access) = self.loop_races.describe_access(allocation, span, span.into(), kind, is_atomic, site)
            && let Some(conflict) = self.loop_races.check_access(allocation.extra.race_state_mut(), &loop_access)
        {
            self.report_loop_conflict(span.start, kind, access, conflict, has_gang_race);
        }
    }

    /// Returns whether it found a conflict.
    #[inline(never)]
    fn check_gang_race(&mut self, span: Span, kind: AccessKind, AccessSite { site, is_atomic }: AccessSite) -> bool {
        let allocation = &mut self.allocations[span.start];
        if !self.loop_races.is_shared_by_gangs(allocation) {
            return false;
        }
        let allocation_len = allocation.span().len as usize;
        let access = TaskAccess { range: span.byte_range(), allocation_len, kind, is_atomic, site, lane: 0 };
        let state = allocation.extra.race_state_mut();
        let conflict = self.gang_races.find_conflict(state, &access);
        self.gang_races.record_access(state, &access);
        if let Some(earlier) = conflict {
            self.gang_races.report_conflict(&mut self.events, span.start, &access, earlier);
        }
        conflict.is_some()
    }

    #[cold]
    fn report_loop_conflict(
        &mut self,
        address: Address,
        kind: AccessKind,
        access: AccessSite,
        conflict: LoopConflict,
        has_gang_race: bool,
    ) {
        let hazard = match conflict {
            LoopConflict::RepeatedStore { .. } => return,
            // The gangs that ran have the race that has just been reported for any gangs.
            LoopConflict::Race { parallelism: Parallelism::Region, .. } if has_gang_race => return,
            LoopConflict::Race { earlier_kind, earlier_site, loop_site, .. } => {
                let access = if access.is_atomic && kind != AccessKind::Read { AccessKind::Atomic } else { kind };
                Hazard::LoopRace { address, access, earlier: (earlier_kind, earlier_site), loop_site }
            }
            LoopConflict::ReadAfterLoop { write_site, loop_site } => {
                Hazard::ReadAfterLoop { address, write_site, loop_site }
            }
        };
        self.events.report_hazard(access.site, hazard);
    }
}
