//! The processor that is executing: the host, or a kernel on a device.

use super::checked_memory::AllocationExtra;
use crate::memory::{Allocation, MemorySpace};
use crate::race::{AllocationScope, HasRaceState, LoopRaceDetector, QueueId};

#[derive(Debug)]
pub(crate) struct ExecutionContext {
    /// The number of running compute constructs. A nested construct runs in the enclosing kernel.
    kernel_depth: u32,
    kernel_queue: Option<QueueId>,
    accessible_space_mask: u64,
    /// Whether accesses are recorded, as they are in an asynchronous kernel, an independent loop and a checked gang.
    is_race_tracking_enabled: bool,
}

impl Default for ExecutionContext {
    fn default() -> Self {
        let accessible_space_mask = MemorySpace::Host.to_mask();
        Self { kernel_depth: 0, kernel_queue: None, accessible_space_mask, is_race_tracking_enabled: false }
    }
}

impl ExecutionContext {
    #[inline]
    pub fn is_in_kernel(&self) -> bool {
        self.kernel_depth > 0
    }

    /// The queue of the running kernel, or `None` on the host and in a synchronous kernel.
    #[inline]
    pub fn kernel_queue(&self) -> Option<QueueId> {
        self.kernel_queue
    }

    /// The mask of [`Self::memory_space`].
    #[inline(always)]
    pub fn accessible_space_mask(&self) -> u64 {
        self.accessible_space_mask
    }

    /// The memory space that loads and stores use.
    pub fn memory_space(&self) -> MemorySpace {
        MemorySpace::from_mask(self.accessible_space_mask)
    }

    /// Whether an access to `allocation` must pass the race and `readonly` checks.
    #[inline(always)]
    pub fn requires_checks(&self, allocation: &Allocation<AllocationExtra>, loop_races: &LoopRaceDetector) -> bool {
        if !(allocation.extra.needs_access_checks() | self.is_race_tracking_enabled) {
            return false;
        }
        std::hint::cold_path();
        allocation.extra.needs_access_checks()
            || !loop_races.is_exempt(allocation)
            || self.kernel_queue.is_some() && allocation.extra.race_state().scope() == AllocationScope::Global
    }

    pub(super) fn update_race_tracking(&mut self, is_parallel: bool) {
        self.is_race_tracking_enabled = is_parallel || self.kernel_queue.is_some();
    }

    pub(super) fn enter_kernel(&mut self, space: MemorySpace, queue: Option<QueueId>) {
        self.kernel_depth = 1;
        self.kernel_queue = queue;
        self.accessible_space_mask = space.to_mask();
    }

    pub(super) fn enter_nested_construct(&mut self) {
        self.kernel_depth += 1;
    }

    pub(super) fn exit_construct(&mut self) {
        if self.kernel_depth > 1 {
            self.kernel_depth -= 1;
        } else {
            *self = Self::default();
        }
    }
}
