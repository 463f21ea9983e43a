//! The loads and stores of a batch, and their rollback.

use super::batch::{Batch, BatchAccess, LaneAddresses, LaneValues, MAX_LANES, SpeculationFailure, SpeculationResult};
use super::elements::{StoreLog, encode_word, gather_lanes, load_runs, load_scattered};
use super::log::{AccessPattern, LaneSharing, ShadowUndoRecord};
use crate::coherence::{HasShadow, ShadowEntry};
use crate::collections::ByteSet;
use crate::diagnostics::AccessKind;
use crate::machine::{AllocationExtra, Machine};
use crate::mapping::HasMappingState;
use crate::memory::{Address, Allocation, Site, Span};

impl<'a> BatchAccess<'a> {
    /// An access that all `lanes` make to `address`.
    pub fn new_uniform(address: Address, lanes: &'a [u8], is_atomic: bool, site: Site) -> Self {
        Self { addresses: LaneAddresses::Strided(address, 0), lanes, is_atomic, site }
    }
}

impl Machine {
    /// Checks and logs a read, and returns its pattern.
    #[inline(always)]
    pub(super) fn check_batch_read(
        &mut self,
        batch: &mut Batch,
        access: &BatchAccess<'_>,
        width: usize,
        sharing: LaneSharing,
        must_be_readable: bool,
    ) -> SpeculationResult<AccessPattern> {
        let (memory, context, _) = self.split_components();
        let pattern = batch.log_access(access, width, false, sharing)?;
        let allocation = memory.allocations.resolve_span(pattern.bounds, context.accessible_space_mask());
        let allocation = allocation.ok_or(SpeculationFailure)?;
        if must_be_readable {
            allocation.extra.shadow().is_readable(batch.resolve_pattern(&pattern)).ok_or(SpeculationFailure)?;
        }
        if context.requires_checks(allocation, &memory.loop_races) {
            batch.log_race_record(pattern.clone(), AccessKind::Read, access);
            if batch.has_gang_iterations && memory.loop_races.is_shared_by_gangs(allocation) {
                // The first and the last lane determine the record of an element that all lanes read.
                let extremes = [access.lanes[0], access.lanes[access.lanes.len() - 1]];
                let is_uniform = matches!(access.addresses, LaneAddresses::Strided(_, 0));
                let lanes = if is_uniform { &extremes } else { access.lanes };
                batch.log_gang_record(&pattern, access, lanes, &[]);
            }
        }
        Ok(pattern)
    }

    /// Reads `len` bytes at the address of a [`BatchAccess::new_uniform`].
    ///
    /// `is_privatized` means that [`Self::store_privatized`] has written them.
    pub fn read_uniform(
        &mut self,
        batch: &mut Batch,
        access: &BatchAccess<'_>,
        len: u64,
        is_privatized: bool,
    ) -> SpeculationResult<&[u8]> {
        let sharing = if is_privatized { LaneSharing::Privatized } else { LaneSharing::Disjoint };
        let pattern = self.check_batch_read(batch, access, len as usize, sharing, true)?;
        Ok(self.checked_memory().allocations.bytes(pattern.bounds))
    }

    /// Performs a read that repeats one of this batch, with the same lanes or fewer and at a site that is not lower.
    ///
    /// `first_element` is what its first lane reads. The read adds only its site to the history of the allocation.
    pub fn repeat_read(&mut self, batch: &mut Batch, first_element: Span, site: Site) -> SpeculationResult {
        let (memory, context, _) = self.split_components();
        let allocation = memory.allocations.resolve_span(first_element, context.accessible_space_mask());
        if context.requires_checks(allocation.ok_or(SpeculationFailure)?, &memory.loop_races) {
            let pattern = AccessPattern { bounds: first_element, width: first_element.len as usize, scattered: None };
            let access = BatchAccess::new_uniform(first_element.start, &[0], false, site);
            batch.log_race_record(pattern, AccessKind::Read, &access);
        }
        Ok(())
    }

    /// The allocation that a scattered read starts in, if only its bounds need a check.
    #[inline(never)]
    fn find_read_only_allocation(
        &mut self,
        batch: &mut Batch,
        access: &BatchAccess<'_>,
        width: usize,
    ) -> Option<&Allocation<AllocationExtra>> {
        let first_lane = access.lanes[0];
        let is_dense = usize::from(access.lanes[access.lanes.len() - 1] - first_lane) + 1 == access.lanes.len();
        let address = match access.addresses {
            LaneAddresses::Strided(_, stride) if is_dense && stride == width as i64 => return None,
            LaneAddresses::Rows(..) => return None,
            LaneAddresses::Strided(base, stride) => base.offset(stride.wrapping_mul(first_lane.into())),
            LaneAddresses::Listed(bases, offset) => Address(bases[usize::from(first_lane)]).offset(offset),
        };
        let (memory, context, _) = self.split_components();
        let allocation = memory.allocations.find_accessible(address, context.accessible_space_mask())?;
        let is_unchecked =
            allocation.extra.shadow().is_wholly_readable() && !context.requires_checks(allocation, &memory.loop_races);
        (is_unchecked && batch.read_only_sites.predict_read_only(access.site, address)).then_some(allocation)
    }

    /// Loads `N` bytes for each lane, and puts the result of `extend` in `values`. The stride must not be zero.
    #[inline(always)]
    pub fn load_lanes<const N: usize>(
        &mut self,
        batch: &mut Batch,
        access: &BatchAccess<'_>,
        values: &mut LaneValues,
        extend: impl Fn(u64) -> u64,
    ) -> SpeculationResult {
        if let Some(allocation) = self.find_read_only_allocation(batch, access, N)
            && gather_lanes::<N>(allocation.bytes(), allocation.span().start, access, values, &extend).is_some()
        {
            return Ok(());
        }
        let pattern = self.check_batch_read(batch, access, N, LaneSharing::Disjoint, true)?;
        let bytes = self.checked_memory().allocations[pattern.bounds.start].bytes();
        match batch.resolve_pattern(&pattern) {
            ByteSet::Scattered { offsets, width, .. } if width == N => {
                load_scattered::<N>(bytes, offsets, access.lanes, values, extend)
            }
            runs => load_runs::<N, _>(bytes, runs, &mut values[access.lanes[0].into()..], extend),
        }
        Ok(())
    }

    /// Stores the low `N` bytes of each lane's value. The stride must not be zero.
    pub fn store_lanes<const N: usize>(
        &mut self,
        batch: &mut Batch,
        access: &BatchAccess<'_>,
        values: &LaneValues,
    ) -> SpeculationResult {
        let pattern = batch.log_access(access, N, true, LaneSharing::Disjoint)?;
        let lanes = access.lanes;
        let first_lane = usize::from(lanes[0]);
        self.write_elements::<N>(batch, pattern, access, |bytes, elements, mut log| match elements {
            ByteSet::Scattered { offsets, width, .. } if width == N => {
                log.update_scattered::<N>(bytes, offsets, |index, _| values[usize::from(lanes[index])])
            }
            runs => log.store_runs::<N>(bytes, runs, &values[first_lane..]),
        })
    }

    /// Whether several lanes can write the allocation of `address` without a race.
    pub fn can_lanes_share(&self, batch: &Batch, address: Address) -> bool {
        let memory = self.checked_memory();
        let allocation = memory.allocations.find_allocation(address);
        !batch.is_independent() || allocation.is_some_and(|allocation| memory.loop_races.is_race_free(allocation))
    }

    /// Stores `value` to an element that each lane writes before it reads it.
    pub fn store_privatized<const N: usize>(
        &mut self,
        batch: &mut Batch,
        address: Address,
        value: u64,
        site: Site,
    ) -> SpeculationResult {
        let access = BatchAccess::new_uniform(address, &[0], false, site);
        let pattern = batch.log_access(&access, N, true, LaneSharing::Privatized)?;
        let memory = self.checked_memory();
        let loop_races = &memory.loop_races;
        let allocation = memory.allocations.find_allocation(address).ok_or(SpeculationFailure)?;
        // The detectors would need to know which lanes store which values.
        (!batch.has_gang_iterations || !loop_races.is_shared_by_gangs(allocation)).ok_or(SpeculationFailure)?;
        if batch.is_independent() && !loop_races.is_race_free(allocation) {
            let is_temporary = loop_races.is_shared_by_gangs(allocation) && loop_races.is_privatized_scalar(allocation);
            let is_unchanged = || self.peek_bytes(address, N as u64) == Some(&encode_word::<N>(value));
            (is_temporary || is_unchanged()).ok_or(SpeculationFailure)?;
        }
        self.write_elements::<N>(batch, pattern, &access, |bytes, element, mut log| {
            log.store_runs::<N>(bytes, element, &[value])
        })
    }

    /// Reads and writes the element at each lane's address, in lane order.
    ///
    /// `update` receives the index of the lane in `access.lanes`, and the old value.
    #[inline(always)]
    pub fn update_lanes<const N: usize>(
        &mut self,
        batch: &mut Batch,
        access: &BatchAccess<'_>,
        read_site: Site,
        update: impl FnMut(usize, u64) -> u64,
    ) -> SpeculationResult {
        self.update_elements::<N>(batch, access, read_site, LaneSharing::Ordered, update)
    }

    /// Like [`Self::update_lanes`], for an update whose old values the lanes use.
    pub fn fetch_update_lanes<const N: usize>(
        &mut self,
        batch: &mut Batch,
        access: &BatchAccess<'_>,
        read_site: Site,
        update: impl FnMut(usize, u64) -> u64,
    ) -> SpeculationResult {
        self.update_elements::<N>(batch, access, read_site, LaneSharing::Fetched, update)
    }

    #[inline(always)]
    fn update_elements<const N: usize>(
        &mut self,
        batch: &mut Batch,
        access: &BatchAccess<'_>,
        read_site: Site,
        sharing: LaneSharing,
        update: impl FnMut(usize, u64) -> u64,
    ) -> SpeculationResult {
        let race_record_count = batch.race_log.len();
        let pattern = self.check_batch_read(batch, &BatchAccess { site: read_site, ..*access }, N, sharing, true)?;
        (access.is_atomic || self.can_lanes_share(batch, pattern.bounds.start)).ok_or(SpeculationFailure)?;
        if let Some(record) = batch.dependence_log.last_mut() {
            record.is_write = true;
        }
        // An atomic write has every conflict of an atomic read, so one element of the read suffices to record its site.
        if access.is_atomic
            && let Some(record) = batch.race_log.get_mut(race_record_count)
        {
            let bounds = Span::new(record.pattern.bounds.start, N as u64);
            record.coalesced_pattern = AccessPattern { bounds, width: N, scattered: None };
        }
        self.write_elements::<N>(batch, pattern, access, |bytes, elements, mut log| match elements {
            ByteSet::Scattered { offsets, width, .. } if width == N => {
                log.update_scattered::<N>(bytes, offsets, update)
            }
            runs => {
                let offsets: Vec<_> = runs.iter_ranges().flat_map(|range| range.step_by(N)).collect();
                log.update_scattered::<N>(bytes, &offsets, update)
            }
        })
    }

    /// Checks and logs a store. `write` changes the elements in the allocation's bytes, and returns their number.
    #[inline(always)]
    fn write_elements<const N: usize>(
        &mut self,
        batch: &mut Batch,
        pattern: AccessPattern,
        access: &BatchAccess<'_>,
        write: impl FnOnce(&mut [u8], ByteSet<'_>, StoreLog<'_>) -> usize,
    ) -> SpeculationResult {
        let (memory, context, _) = self.split_components();
        let allocation = memory.allocations.resolve_span_mut(pattern.bounds, context.accessible_space_mask());
        let allocation = allocation.ok_or(SpeculationFailure)?;
        allocation.extra.mapping_state().find_readonly_overlap(pattern.bounds).is_none().ok_or(SpeculationFailure)?;
        let needs_checks = context.requires_checks(allocation, &memory.loop_races);
        let mut unchanged = [false; MAX_LANES];
        let log = StoreLog {
            overwritten_bytes: &mut batch.overwritten_bytes,
            unchanged: &mut unchanged,
            is_comparing: needs_checks && !access.is_atomic,
        };
        let element_count = write(allocation.bytes_mut(), pattern.to_byte_set(&batch.offsets), log);
        batch.store_log.push(pattern.clone());
        if !allocation.extra.shadow().is_exclusive(batch.resolve_pattern(&pattern)) {
            self.mark_pattern_exclusive(batch, &pattern, &mut unchanged, access.site);
        }
        if needs_checks {
            let memory = self.checked_memory();
            if batch.has_gang_iterations
                && memory.loop_races.is_shared_by_gangs(&memory.allocations[pattern.bounds.start])
            {
                batch.log_gang_record(&pattern, access, access.lanes, &unchanged[..access.lanes.len()]);
            }
            batch.log_store_records(pattern, &unchanged[..element_count], access);
        }
        Ok(())
    }

    /// Makes `pattern` exclusive, and clears `unchanged` for undefined elements. The commit invalidates other copies.
    #[inline(never)]
    fn mark_pattern_exclusive(
        &mut self,
        batch: &mut Batch,
        pattern: &AccessPattern,
        unchanged: &mut [bool; MAX_LANES],
        site: Site,
    ) {
        let (memory, ..) = self.split_components();
        if let ByteSet::Scattered { offsets, width, offset_bits } = pattern.to_byte_set(&batch.offsets)
            && width == pattern.width
            && offset_bits % width == 0
            && let shadow = memory.allocations[pattern.bounds.start].extra.shadow_mut()
            && shadow.mark_elements_exclusive(offsets, width, pattern.bounds.byte_range().end, |index, old_entry| {
                unchanged[index % MAX_LANES] &= !old_entry.state().is_undefined();
                let span = pattern.bounds.with_byte_range(offsets[index]..offsets[index] + width);
                batch.shadow_undo_log.push(ShadowUndoRecord { span, old_entry, site });
            })
        {
            return;
        }
        let mut start = 0;
        for range in pattern.to_byte_set(&batch.offsets).iter_ranges() {
            let mut remaining = pattern.bounds.with_byte_range(range);
            while let Some((old_entry, span)) = memory.allocations.take_shadow_run(&mut remaining) {
                let end = start + span.len as usize;
                if old_entry.state().is_undefined() {
                    unchanged[start.div_ceil(pattern.width)..end.div_ceil(pattern.width)].fill(false);
                }
                if old_entry != ShadowEntry::EXCLUSIVE {
                    memory.allocations.set_shadow(span, ShadowEntry::EXCLUSIVE);
                    batch.shadow_undo_log.push(ShadowUndoRecord { span, old_entry, site });
                }
                start = end;
            }
        }
    }

    /// Rolls back the stores of `batch`, and clears its logs.
    pub fn abort_batch(&mut self, batch: &mut Batch) {
        let (memory, ..) = self.split_components();
        for record in batch.shadow_undo_log.iter().rev() {
            memory.allocations.set_shadow(record.span, record.old_entry);
        }
        let mut end = batch.overwritten_bytes.len();
        for pattern in batch.store_log.iter().rev() {
            for range in batch.resolve_pattern(pattern).iter_ranges().rev() {
                let start = end - range.len();
                memory.allocations[pattern.bounds.start].bytes_mut()[range]
                    .copy_from_slice(&batch.overwritten_bytes[start..end]);
                end = start;
            }
        }
        batch.begin(false);
    }
}
