//! The memory together with its checkers, each of which has its own state in every allocation.

use super::config::MachineConfig;
use super::frame_pool::FramePool;
use crate::coherence::{CoherenceChecker, CoherenceContext, HasShadow, Shadow};
use crate::diagnostics::{AccessKind, Error, ErrorKind, EventKind, EventLog, Result};
use crate::mapping::{DataEnvironment, HasMappingState, MappingState};
use crate::memory::{Address, Allocation, Layout, Memory, MemorySpace, OutOfMemory, Site, Span, Storage};
use crate::race::{
    AllocationScope, AsyncRaceDetector, GangRaceDetector, HasRaceState, LoopRaceDetector, QueueId, RaceState,
};

/// The per-allocation state, with one field for each checker.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct AllocationExtra {
    shadow: Shadow,
    mapping: MappingState,
    race: RaceState,
}

impl AllocationExtra {
    /// Whether an access can race with a queued operation or violate `readonly`, even outside a kernel.
    #[inline(always)]
    pub fn needs_access_checks(&self) -> bool {
        self.race.has_queued_accesses() | self.mapping.has_readonly_ranges()
    }

    /// Makes every byte undefined, and discards the access history. Returns the length of the prefix that was written.
    #[inline(always)]
    pub(super) fn reset_contents(&mut self) -> usize {
        self.race.discard_history();
        self.shadow.reset_entries()
    }
}

impl HasShadow for AllocationExtra {
    #[inline(always)]
    fn shadow(&self) -> &Shadow {
        &self.shadow
    }

    #[inline(always)]
    fn shadow_mut(&mut self) -> &mut Shadow {
        &mut self.shadow
    }
}

impl HasRaceState for AllocationExtra {
    #[inline(always)]
    fn race_state(&self) -> &RaceState {
        &self.race
    }

    #[inline(always)]
    fn race_state_mut(&mut self) -> &mut RaceState {
        &mut self.race
    }
}

impl HasMappingState for AllocationExtra {
    #[inline(always)]
    fn mapping_state(&self) -> &MappingState {
        &self.mapping
    }
}

/// The components that memory operations use. Each keeps its own fields private.
#[derive(Debug)]
pub(crate) struct CheckedMemory {
    pub allocations: Memory<AllocationExtra>,
    pub coherence: CoherenceChecker,
    pub async_races: AsyncRaceDetector,
    pub loop_races: LoopRaceDetector,
    pub gang_races: GangRaceDetector,
    pub events: EventLog,
    device_capacity: u64,
    frame_pool: FramePool,
}

impl CheckedMemory {
    pub fn new(config: &MachineConfig) -> Self {
        Self {
            allocations: Memory::new(config.host_memory, vec![config.device_memory; config.device_count]),
            coherence: CoherenceChecker::default(),
            async_races: AsyncRaceDetector::default(),
            loop_races: LoopRaceDetector::default(),
            gang_races: GangRaceDetector::default(),
            events: EventLog::new(config.trace),
            device_capacity: config.device_memory,
            frame_pool: FramePool::default(),
        }
    }

    #[inline(always)]
    pub fn coherence_context<'a>(
        &'a mut self,
        environment: &'a DataEnvironment,
    ) -> CoherenceContext<'a, AllocationExtra, DataEnvironment> {
        CoherenceContext::new(&mut self.coherence, &mut self.allocations, environment)
    }

    pub(super) fn mapping_state_mut(&mut self, address: Address) -> &mut MappingState {
        &mut self.allocations[address].extra.mapping
    }

    #[inline(always)]
    pub(super) fn allocate(
        &mut self,
        layout: Layout,
        space: MemorySpace,
        storage: Storage,
        scope: AllocationScope,
        site: Site,
    ) -> Result<Address> {
        let buffer =
            if FramePool::is_pooled(storage, layout.len) { self.frame_pool.take_buffer(layout.len) } else { None };
        let (bytes, shadow) = buffer.unzip();
        let result = self.allocations.allocate(layout, space, storage, site, bytes);
        let allocation = result.map_err(|OutOfMemory { space, available_bytes }| {
            Error::new(site, ErrorKind::OutOfMemory { space, requested_bytes: layout.len, available_bytes })
        })?;
        allocation.extra.shadow = shadow.unwrap_or_else(|| Shadow::new_uninitialized(layout));
        allocation.extra.race = RaceState::new(scope);
        if storage == Storage::Stack && scope == AllocationScope::Iteration {
            self.loop_races.mark_iteration_local(&mut allocation.extra.race);
        }
        allocation.extra.mapping = MappingState::default();
        let address = allocation.span().start;
        if let (Storage::Malloc | Storage::Mapped, MemorySpace::Device(device)) = (storage, space) {
            let allocated_bytes = self.device_capacity - self.allocations.available_device_bytes(device);
            self.events.trace_event(site, EventKind::Allocate { device, allocated_bytes });
        }
        Ok(address)
    }

    /// Frees the live allocation `span`, as an operation on `queue`.
    #[inline]
    pub(super) fn deallocate(&mut self, span: Span, queue: Option<QueueId>, site: Site) {
        if self.allocations[span.start].extra.race.has_queued_accesses()
            && let Some(race) = self.async_races.find_race(&self.allocations, span, AccessKind::Free, queue)
        {
            self.events.report_hazard(site, race);
        }
        let allocation = &mut self.allocations[span.start];
        let shadow = std::mem::take(&mut allocation.extra.shadow);
        if FramePool::is_pooled(allocation.storage(), span.len) {
            self.frame_pool.recycle_buffer(allocation.take_bytes(), shadow);
        }
        allocation.extra.race.discard_history();
        self.allocations.deallocate(span.start, site);
    }

    /// The allocation that contains `span`, if `space` may access it. `access` is `None` for a clause.
    #[inline(always)]
    pub(super) fn check_range(
        &self,
        span: Span,
        access: Option<AccessKind>,
        space: MemorySpace,
        site: Site,
    ) -> Result<&Allocation<AllocationExtra>> {
        let allocation = self.allocations.resolve_span(span, space.to_mask());
        allocation.ok_or_else(|| self.create_access_error(span, access, space, site))
    }

    /// Classifies the reason that `space` cannot access `data`.
    #[cold]
    pub(super) fn create_access_error(
        &self,
        data: Span,
        access: Option<AccessKind>,
        space: MemorySpace,
        site: Site,
    ) -> Error {
        let kind = match self.allocations.find_allocation(data.start) {
            None if self.allocations.is_slot_reused(data.start) => {
                ErrorKind::Dangling { data, access, allocation: None }
            }
            None => ErrorKind::InvalidAddress { address: data.start, access },
            Some(allocation) if !allocation.is_live() => {
                ErrorKind::Dangling { data, access, allocation: Some(allocation.to_info()) }
            }
            Some(allocation) if !allocation.is_accessible_from(space.to_mask()) => {
                let skipped_attach = allocation.extra.mapping.skipped_attach();
                ErrorKind::WrongMemorySpace { data, access, space, allocation: allocation.to_info(), skipped_attach }
            }
            Some(allocation) => ErrorKind::OutOfBounds { data, access, allocation: allocation.to_info() },
        };
        Error::new(site, kind)
    }

    /// Reports the async race of an access, and records the access if `queue` is not `None`.
    pub(super) fn check_async_race(&mut self, span: Span, kind: AccessKind, queue: Option<QueueId>, site: Site) {
        self.async_races.check_access(&mut self.allocations, &mut self.events, span, kind, queue, site);
    }

    #[inline(always)]
    pub(super) fn check_copy_race(&mut self, destination: Span, source: Span, queue: Option<QueueId>, site: Site) {
        self.async_races.check_copy(&mut self.allocations, &mut self.events, destination, source, queue, site);
    }
}
