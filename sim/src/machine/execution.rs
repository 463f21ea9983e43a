//! Kernels, gangs, independent loops and waits.

use super::Machine;
use crate::diagnostics::{EventKind, Hazard};
use crate::memory::{Address, MemorySpace, Site, Span};
use crate::race::{Async, GangLoop, GangRegion, Parallelism, QueueId, WaitArgument};

impl Machine {
    /// Whether a compute region is running on a device.
    #[inline]
    pub fn is_in_kernel(&self) -> bool {
        self.context.is_in_kernel()
    }

    /// The memory space that loads and stores use.
    pub fn memory_space(&self) -> MemorySpace {
        self.context.memory_space()
    }

    /// Moves execution to the current device, until the matching [`Self::end_kernel`].
    pub fn begin_kernel(&mut self, queue: Async, site: Site) {
        if self.is_in_kernel() {
            return self.context.enter_nested_construct();
        }
        let MemorySpace::Device(device) = self.current_device() else { return };
        let queue = self.enqueue_operation(queue);
        let space = if self.config.shared_memory { MemorySpace::Host } else { MemorySpace::Device(device) };
        self.context.enter_kernel(space, queue);
        self.update_race_tracking();
        let queue = self.memory.async_races.queue_name(queue);
        self.memory.events.trace_event(site, EventKind::KernelLaunch { device, queue });
    }

    pub fn end_kernel(&mut self) {
        self.context.exit_construct();
        if !self.is_in_kernel() {
            self.memory.loop_races.end_kernel();
            self.memory.gang_races.end_region(&mut self.memory.events);
        }
        self.update_race_tracking();
    }

    /// Makes `scalar` a temporary of each iteration until the kernel ends, as `kernels` does (EXE-11).
    pub fn privatize_scalar(&mut self, scalar: Span) {
        self.memory.loop_races.privatize_scalar(scalar);
    }

    /// Checks the kernel for races between gangs (EXE-10). Its `gang_count` gangs must run as the iterations of a
    /// [`Parallelism::Region`] loop, each starting with [`Self::begin_gang`].
    pub fn check_gangs(&mut self, region: GangRegion, gang_count: u64) {
        self.memory.gang_races.begin_region(region, gang_count);
    }

    pub fn begin_gang(&mut self, gang: u64) {
        self.memory.gang_races.begin_gang(&mut self.memory.allocations, gang);
        self.update_race_tracking();
    }

    /// Whether a gang of a region that [`Self::check_gangs`] named is running.
    #[inline]
    pub fn is_checking_gangs(&self) -> bool {
        self.memory.gang_races.is_active()
    }

    /// Whether that gang is outside its gang loops.
    #[inline]
    pub fn is_in_redundant_code(&self) -> bool {
        self.memory.gang_races.is_in_redundant_code()
    }

    /// Checks that no gang loop reads what another one wrote to the gang's private array at `address` (EXE-13).
    ///
    /// Call it in redundant code, before each gang loop that uses the array.
    pub fn check_private_array(&mut self, address: Address) {
        self.memory.gang_races.check_private_array(&mut self.memory.allocations, address);
    }

    /// Leaves gang-redundant code for `gang_loop`. Every gang calls it, even one that has no iteration.
    pub fn begin_gang_loop(&mut self, gang_loop: GangLoop) {
        self.memory.gang_races.begin_phase(&mut self.memory.allocations, Some(gang_loop));
    }

    /// Sets the zero-based iteration of that loop that makes the following accesses.
    #[inline]
    pub fn set_gang_iteration(&mut self, iteration: u64) {
        self.memory.gang_races.set_iteration(iteration);
    }

    pub fn end_gang_loop(&mut self) {
        self.memory.gang_races.begin_phase(&mut self.memory.allocations, None);
    }

    /// Starts an independent loop. Call [`Self::begin_iteration`] before each iteration, including the first.
    pub fn begin_loop(&mut self, parallelism: Parallelism, site: Site) {
        self.memory.loop_races.begin_loop(&mut self.memory.allocations, parallelism, site);
        self.update_race_tracking();
    }

    #[inline]
    pub fn begin_iteration(&mut self) {
        self.memory.loop_races.begin_iteration(&mut self.memory.allocations);
    }

    pub fn end_loop(&mut self) {
        self.memory.loop_races.end_loop();
        if self.memory.loop_races.nest().depth() == 0 {
            self.memory.gang_races.end_gangs();
        }
        self.update_race_tracking();
    }

    fn update_race_tracking(&mut self) {
        self.context.update_race_tracking(self.memory.is_checking_parallel_races());
    }

    pub fn default_async(&self) -> Async {
        self.memory.async_races.default_async()
    }

    /// Reports that the routine at `site` is given noncontiguous data (ERR-4).
    pub fn report_noncontiguous_data(&mut self, site: Site) {
        self.memory.events.report_hazard(site, Hazard::NoncontiguousData);
    }

    /// Implements `set default_async` (ASY-9).
    pub fn set_default_async(&mut self, queue: Async) {
        self.memory.async_races.set_default_async(queue);
    }

    /// Makes the queue `waiter` of the current device, or the host, wait for the queued operations (ASY-7, ASY-8).
    ///
    /// This implements the `wait` directive. For a `wait` clause, call it before the directive that has the clause.
    pub fn wait_for_queues(&mut self, argument: &WaitArgument, waiter: Async, site: Site) {
        if self.is_in_kernel() {
            return;
        }
        let waiter = if self.current_device() == MemorySpace::Host { Async::Sync } else { waiter };
        let device = self.device_num();
        let memory = &mut self.memory;
        memory.async_races.wait_for_queues(&mut memory.allocations, &mut memory.events, argument, waiter, device, site);
    }

    /// Implements `acc_async_test` and `acc_async_test_all`. Only a result of true orders the host (ASY-11).
    pub fn test_queues(&mut self, argument: &WaitArgument, site: Site) -> bool {
        let device = self.device_num();
        let are_finished = self.memory.async_races.poll_queues(argument, device);
        if are_finished {
            self.wait_for_queues(argument, Async::Sync, site);
        }
        are_finished
    }

    /// Starts an operation on `queue` of the current device. Returns `None` if the operation is synchronous.
    #[inline]
    pub(super) fn enqueue_operation(&mut self, queue: Async) -> Option<QueueId> {
        match self.current_device() {
            _ if self.is_in_kernel() => self.context.kernel_queue(),
            MemorySpace::Host => None,
            MemorySpace::Device(device) => self.memory.async_races.enqueue_operation(queue, device),
        }
    }
}
