//! Races between the iterations of independent loops (EXE-3): which allocations are checked, and under which rule.

use smallvec::SmallVec;

use super::loop_nest::{AllocationScope, LoopNest, Parallelism};
use super::state::{HasRaceState, RaceState};
use super::timestamp_map::AccessedBytes;
use super::timestamps::{AccessSummary, LoopAccess, LoopConflict};
use crate::collections::ByteSet;
use crate::diagnostics::AccessKind;
use crate::memory::{Address, Allocation, Memory, Site, Span, Storage};

/// The size of the largest complex number.
const MAX_SCALAR_SIZE: u64 = 32;

#[derive(Debug, Default)]
pub(crate) struct LoopRaceDetector {
    nest: LoopNest,
    /// Whether the running nest checks only the global allocations that are marked with `filter_serial`.
    has_allocation_filter: bool,
    /// It can wrap around, since an outdated mark only adds checks.
    filter_serial: u32,
    /// The global allocations that the running kernel treats as scalars that compilers privatize.
    privatized_scalars: SmallVec<Span, 8>,
}

impl LoopRaceDetector {
    #[inline(always)]
    pub fn nest(&self) -> &LoopNest {
        &self.nest
    }

    pub fn begin_loop<Extra: HasRaceState>(
        &mut self,
        memory: &mut Memory<Extra>,
        parallelism: Parallelism,
        site: Site,
    ) {
        self.prevent_clock_overflow(memory);
        self.nest.push_loop(parallelism, site);
    }

    #[inline]
    pub fn begin_iteration<Extra: HasRaceState>(&mut self, memory: &mut Memory<Extra>) {
        self.prevent_clock_overflow(memory);
        self.nest.begin_iteration();
    }

    pub fn end_loop(&mut self) {
        self.nest.pop_loop();
        if self.nest.depth() == 0 {
            self.has_allocation_filter = false;
        }
    }

    /// Until the nest ends, checks no global allocation other than those of `addresses`.
    pub fn set_allocation_filter<Extra: HasRaceState>(
        &mut self,
        memory: &mut Memory<Extra>,
        addresses: impl IntoIterator<Item = Address>,
    ) {
        self.has_allocation_filter = true;
        self.filter_serial = self.filter_serial.wrapping_add(1);
        for address in addresses {
            if memory.find_allocation(address).is_some() {
                memory[address].extra.race_state_mut().filter_serial = self.filter_serial;
            }
        }
    }

    /// Declares that the allocation with `state` ends with the current iteration.
    #[inline]
    pub fn mark_iteration_local(&self, state: &mut RaceState) {
        state.local_depth = self.nest.depth().try_into().ok();
    }

    /// Applies the rule for privatized scalars to `scalar`, if it is a whole allocation, until [`Self::end_kernel`].
    pub fn privatize_scalar(&mut self, scalar: Span) {
        self.privatized_scalars.push(scalar);
    }

    pub fn end_kernel(&mut self) {
        self.privatized_scalars.clear();
    }

    #[inline]
    fn prevent_clock_overflow<Extra: HasRaceState>(&mut self, memory: &mut Memory<Extra>) {
        if self.nest.current_time() == u32::MAX {
            self.discard_timestamps(memory);
        }
    }

    /// This can cause a false negative, but no false positive.
    #[cold]
    fn discard_timestamps<Extra: HasRaceState>(&mut self, memory: &mut Memory<Extra>) {
        for allocation in memory.iter_mut() {
            allocation.extra.race_state_mut().timestamps = None;
        }
        self.nest.reset_clock();
    }

    #[inline(always)]
    pub fn is_exempt<Extra: HasRaceState>(&self, allocation: &Allocation<Extra>) -> bool {
        let state = allocation.extra.race_state();
        match state.scope {
            _ if matches!(allocation.storage(), Storage::Temporary | Storage::Constant) => true,
            AllocationScope::Global => self.has_allocation_filter && state.filter_serial != self.filter_serial,
            _ => state.local_depth.map(usize::from) == Some(self.nest.depth()) && state.timestamps.is_none(),
        }
    }

    /// Whether all gangs share `allocation` and some may write it, or it is a private array that is checked likewise.
    #[inline(always)]
    pub fn is_shared_by_gangs<Extra: HasRaceState>(&self, allocation: &Allocation<Extra>) -> bool {
        let state = allocation.extra.race_state();
        (state.scope == AllocationScope::Global || state.gang_history.is_some()) && !self.is_exempt(allocation)
    }

    /// Whether no accesses to `allocation` by different iterations of the innermost loop conflict.
    pub fn is_race_free<Extra: HasRaceState>(&self, allocation: &Allocation<Extra>) -> bool {
        self.is_exempt(allocation) || self.nest.is_private_to_iterations(allocation.extra.race_state().scope)
    }

    /// Whether compilers give each iteration its own copy of `allocation` (EXE-11).
    #[inline(always)]
    pub fn is_privatized_scalar<Extra: HasRaceState>(&self, allocation: &Allocation<Extra>) -> bool {
        let state = allocation.extra.race_state();
        let span = allocation.span();
        let is_candidate = match state.scope {
            AllocationScope::Global => span.len <= MAX_SCALAR_SIZE && self.privatized_scalars.contains(&span),
            _ => allocation.layout().is_scalar,
        };
        is_candidate && state.timestamps.as_ref().is_none_or(|timestamps| !timestamps.has_atomic_write(&self.nest))
    }

    /// Describes an access in a loop nest to `set`, which is within `bounds`. Returns `None` if it is exempt from the check.
    #[inline(always)]
    pub fn describe_access<'a, Extra: HasRaceState>(
        &self,
        allocation: &Allocation<Extra>,
        bounds: Span,
        set: ByteSet<'a>,
        kind: AccessKind,
        is_atomic: bool,
        site: Site,
    ) -> Option<LoopAccess<'a>> {
        if self.is_exempt(allocation) {
            return None;
        }
        // In gang-redundant code, only the read of a scalar after a loop can conflict with an iteration.
        let is_scalar = !is_atomic && self.is_privatized_scalar(allocation);
        (is_scalar || self.nest.is_in_loop()).then(|| LoopAccess {
            bytes: AccessedBytes { set, bounds: bounds.byte_range(), allocation_len: allocation.span().len as usize },
            kind,
            is_atomic,
            site,
            scope: allocation.extra.race_state().scope,
            is_scalar,
        })
    }

    /// Records `access`, and returns its conflict.
    #[inline(always)]
    pub fn check_access(&self, state: &mut RaceState, access: &LoopAccess<'_>) -> Option<LoopConflict> {
        let is_concurrent = |time| self.nest.is_concurrent(time, access.scope);
        let timestamps = state.timestamps.get_or_insert_default();
        let conflict = timestamps.find_conflict(access, &self.nest, is_concurrent);
        timestamps.record_access(access, conflict, &self.nest, is_concurrent);
        conflict
    }
}

/// The two phases of [`LoopRaceDetector::check_access`], for a caller that checks several accesses before it records
/// any. `is_concurrent` must be equivalent to [`LoopNest::is_concurrent`] for `access.scope`.
impl RaceState {
    #[inline(always)]
    pub fn find_loop_conflict(
        &mut self,
        access: &LoopAccess<'_>,
        nest: &LoopNest,
        is_concurrent: impl Fn(u32) -> bool + Copy,
    ) -> Option<LoopConflict> {
        self.timestamps.as_mut()?.find_conflict(access, nest, is_concurrent)
    }

    #[inline(always)]
    pub fn record_loop_access(
        &mut self,
        access: &LoopAccess<'_>,
        conflict: Option<LoopConflict>,
        nest: &LoopNest,
        is_concurrent: impl Fn(u32) -> bool + Copy,
    ) {
        self.timestamps.get_or_insert_default().record_access(access, conflict, nest, is_concurrent);
    }

    /// The state that [`Self::restore_scalar_history`] needs to undo the recording of an access to a scalar.
    pub fn save_scalar_history(&self) -> AccessSummary {
        self.timestamps.as_ref().map(|timestamps| timestamps.summary).unwrap_or_default()
    }

    pub fn restore_scalar_history(&mut self, summary: AccessSummary) {
        self.timestamps.get_or_insert_default().summary = summary;
    }
}

#[cfg(test)]
mod tests;
