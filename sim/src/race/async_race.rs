//! Races between operations on different activity queues, or between a queue and the host.

use std::collections::{BTreeMap, BTreeSet};

use super::footprints::{PAGE_SIZE, split_range};
use super::loop_nest::AllocationScope;
use super::queues::{ActivityQueues, Async, Epoch, QueueId, WaitArgument};
use super::state::HasRaceState;
use crate::collections::ByteSet;
use crate::diagnostics::{AccessKind, EventKind, EventLog, Hazard, Queue};
use crate::memory::{Address, Memory, Site, Span};

/// In every method, a `queue` of `None` is the host thread or a synchronous operation.
#[derive(Debug, Default)]
pub(crate) struct AsyncRaceDetector {
    queues: ActivityQueues,
    /// For each queue, the base address and page index of every page that has one of its footprints.
    accessed_pages: BTreeMap<QueueId, BTreeSet<(Address, usize)>>,
}

impl AsyncRaceDetector {
    pub fn default_async(&self) -> Async {
        self.queues.default_async()
    }

    pub fn set_default_async(&mut self, queue: Async) {
        self.queues.set_default_async(queue);
    }

    pub fn queue_name(&self, queue: Option<QueueId>) -> Option<Queue> {
        queue.map(|queue| self.queues.queue_name(queue))
    }

    /// Starts an operation on `queue` of `device`.
    #[inline]
    pub fn enqueue_operation(&mut self, queue: Async, device: usize) -> Option<QueueId> {
        self.queues.enqueue_operation(queue, device)
    }

    pub fn begin_request(&mut self) -> QueueId {
        self.queues.begin_request()
    }

    pub fn end_request<Extra: HasRaceState>(&mut self, memory: &mut Memory<Extra>, queue: QueueId) {
        let epoch = self.queues.end_request(queue);
        self.complete_epoch(memory, epoch);
    }

    pub fn poll_queues(&mut self, argument: &WaitArgument, device: usize) -> bool {
        self.queues.poll_queues(argument, device)
    }

    /// Makes `waiter` on `device` wait for the operations that are now on the queues of `argument` (ASY-7, ASY-8).
    pub fn wait_for_queues<Extra: HasRaceState>(
        &mut self,
        memory: &mut Memory<Extra>,
        events: &mut EventLog,
        argument: &WaitArgument,
        waiter: Async,
        device: usize,
        site: Site,
    ) {
        let awaited_queues = self.queues.find_busy_queues(argument, device);
        let waiter = self.queues.enqueue_operation(waiter, device);
        for queue in awaited_queues.into_iter().filter(|&queue| Some(queue) != waiter) {
            let epoch = self.queues.close_epoch(queue);
            match waiter {
                Some(waiter) => self.queues.add_dependency(epoch, waiter),
                None => self.complete_epoch(memory, epoch),
            }
            let kind = EventKind::Wait { queue: self.queues.queue_name(queue), waiter: self.queue_name(waiter) };
            events.trace_event(site, kind);
        }
    }

    /// Completes `epoch` and its dependencies, and removes their footprints, which can no longer race.
    fn complete_epoch<Extra: HasRaceState>(&mut self, memory: &mut Memory<Extra>, epoch: Epoch) {
        self.queues.complete_epoch(epoch, |completed| {
            let Some(pages) = self.accessed_pages.get_mut(&completed.queue) else { return };
            pages.retain(|&(address, page)| {
                let footprints = &mut memory[address].extra.race_state_mut().footprints;
                let has_later_epoch = footprints.as_mut().is_some_and(|table| table.remove_completed(page, completed));
                footprints.take_if(|table| table.len() == 0);
                has_later_epoch
            });
        });
    }

    /// The race between an access that starts now on `queue` and a recorded access.
    pub fn find_race<Extra: HasRaceState>(
        &self,
        memory: &Memory<Extra>,
        span: Span,
        kind: AccessKind,
        queue: Option<QueueId>,
    ) -> Option<Hazard> {
        let footprints = memory[span.start].extra.race_state().footprints.as_ref()?;
        let earlier =
            footprints.find_conflict(span.byte_range(), kind, |epoch| self.queues.happens_before(epoch, queue))?;
        Some(Hazard::AsyncRace {
            address: span.with_byte_range(earlier.offset..earlier.offset).start,
            access: kind,
            queue: self.queue_name(queue),
            earlier: (earlier.kind, earlier.site, self.queues.queue_name(earlier.epoch.queue)),
        })
    }

    /// Reports the race of an access, and records the access if it is queued.
    pub fn check_access<Extra: HasRaceState>(
        &mut self,
        memory: &mut Memory<Extra>,
        events: &mut EventLog,
        span: Span,
        kind: AccessKind,
        queue: Option<QueueId>,
        site: Site,
    ) {
        if let Some(race) = self.find_race(memory, span, kind, queue) {
            events.report_hazard(site, race);
        }
        if let Some(queue) = queue {
            self.record_bytes(memory, span.start, span.into(), kind, queue, site);
        }
    }

    /// Like [`Self::check_access`], for a copy from `source` to `destination`. It reports at most one race.
    #[inline(always)]
    pub fn check_copy<Extra: HasRaceState>(
        &mut self,
        memory: &mut Memory<Extra>,
        events: &mut EventLog,
        destination: Span,
        source: Span,
        queue: Option<QueueId>,
        site: Site,
    ) {
        let has_queued_accesses = |span: Span| memory[span.start].extra.race_state().has_queued_accesses();
        if (queue.is_some() || has_queued_accesses(destination) || has_queued_accesses(source))
            && let Some(race) = self.check_and_record_copy(memory, destination, source, queue, site)
        {
            events.report_hazard(site, race);
        }
    }

    fn check_and_record_copy<Extra: HasRaceState>(
        &mut self,
        memory: &mut Memory<Extra>,
        destination: Span,
        source: Span,
        queue: Option<QueueId>,
        site: Site,
    ) -> Option<Hazard> {
        let mut race = self.find_race(memory, source, AccessKind::Read, queue);
        let mut remaining = destination;
        while let Some((kind, run)) = memory.take_copy_run(&mut remaining, source) {
            race = race.or_else(|| self.find_race(memory, run, kind, queue));
            if let Some(queue) = queue {
                self.record_bytes(memory, run.start, run.into(), kind, queue, site);
            }
        }
        if let Some(queue) = queue {
            self.record_bytes(memory, source.start, source.into(), AccessKind::Read, queue, site);
        }
        race
    }

    /// Whether [`Self::find_race`] would find a race for any range of `bytes`, which are within `bounds`.
    pub fn has_race<Extra: HasRaceState>(
        &self,
        memory: &Memory<Extra>,
        bounds: Span,
        bytes: ByteSet<'_>,
        kind: AccessKind,
        queue: Option<QueueId>,
    ) -> bool {
        let Some(footprints) = &memory[bounds.start].extra.race_state().footprints else { return false };
        footprints.has_conflict(bounds.byte_range(), bytes, kind, |epoch| self.queues.happens_before(epoch, queue))
    }

    /// Records an access on `queue` to `bytes` of the allocation that contains `address`.
    pub fn record_bytes<Extra: HasRaceState>(
        &mut self,
        memory: &mut Memory<Extra>,
        address: Address,
        bytes: ByteSet<'_>,
        kind: AccessKind,
        queue: QueueId,
        site: Site,
    ) {
        let base = memory[address].span().start;
        let state = memory[address].extra.race_state_mut();
        let (start, mut offsets, width) = bytes.to_runs();
        // No other queue can access an allocation that the kernel made.
        if state.scope != AllocationScope::Global || width == 0 {
            return;
        }
        let epoch = self.queues.current_epoch(queue);
        let footprints = state.footprints.get_or_insert_default();
        while let Some(first) = offsets.split_off_first() {
            for (page, range) in split_range(start + first..start + first + width, PAGE_SIZE) {
                let happens_before = |earlier| self.queues.happens_before(earlier, Some(queue));
                let is_new = footprints.update_footprint(page, kind, epoch, site, happens_before, |footprint| {
                    footprint.insert_ranges(std::iter::once(range.start), range.len());
                    // The following runs need no lookup while they are within this page.
                    let to_page_offset = |offset: &usize| offset.wrapping_sub(page * PAGE_SIZE);
                    let start_limit = (PAGE_SIZE + 1).saturating_sub(width);
                    let count = offsets.iter().take_while(|offset| to_page_offset(offset) < start_limit).count();
                    if let Some(following @ [_, ..]) = offsets.split_off(..count) {
                        footprint.insert_ranges(following.iter().map(to_page_offset), width);
                    }
                });
                if is_new {
                    self.accessed_pages.entry(queue).or_default().insert((base, page));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::memory::{Layout, Storage};
    use crate::race::test_memory::TestMemory;

    const SITE: Site = Site(0);

    struct DetectorFixture {
        detector: AsyncRaceDetector,
        memory: TestMemory,
        array: Address,
    }

    impl DetectorFixture {
        fn new() -> Self {
            let mut memory = TestMemory::create_unlimited();
            let array = memory.allocate_variable(Layout::bytes(100), Storage::Heap, AllocationScope::Global);
            Self { detector: AsyncRaceDetector::default(), memory, array }
        }

        fn wait_for_queue(&mut self, awaited: u64, waiter: Async) {
            let argument = WaitArgument::for_queue(Async::Queue(awaited));
            self.detector.wait_for_queues(&mut self.memory, &mut EventLog::new(false), &argument, waiter, 0, SITE);
        }

        fn record_access(&mut self, queue: u64, kind: AccessKind, range: Range<usize>) {
            let queue = self.detector.enqueue_operation(Async::Queue(queue), 0).unwrap();
            self.detector.record_bytes(&mut self.memory, self.array, ByteSet::Contiguous(range), kind, queue, SITE);
        }

        /// Returns `None` if the array has no footprint table.
        fn count_footprints(&self) -> Option<usize> {
            let footprints = self.memory[self.array].extra.race_state().footprints.as_ref()?;
            assert_eq!(footprints.len(), footprints.count_stored_footprints());
            Some(footprints.len())
        }
    }

    #[test]
    fn ordered_accesses_keep_only_the_last_footprint() {
        let count_footprints = |select_queue_and_awaited: fn(u64) -> (u64, u64)| {
            let mut fixture = DetectorFixture::new();
            for (queue, awaited) in (1..100).map(select_queue_and_awaited) {
                fixture.wait_for_queue(awaited, Async::Queue(queue));
                fixture.record_access(queue, AccessKind::Read, 0..50);
                fixture.record_access(queue, AccessKind::Read, 40..100);
            }
            fixture.count_footprints()
        };
        assert_eq!(count_footprints(|step| (step, step - 1)), Some(1), "each queue waits for the previous one");
        assert_eq!(count_footprints(|step| (step, 0)), Some(99), "the queues are unordered");
        assert_eq!(count_footprints(|step| ([3, 1, 2][step as usize % 3], 1)), Some(2), "queues 2 and 3 wait for 1");
    }

    #[test]
    fn host_wait_removes_footprints_of_completed_epochs() {
        let mut fixture = DetectorFixture::new();
        fixture.record_access(1, AccessKind::Read, 5..5);
        assert_eq!(fixture.count_footprints(), None);
        for offset in 0..3 {
            fixture.record_access(1, AccessKind::Read, offset..offset + 1);
            fixture.record_access(1, AccessKind::Write, offset..offset + 1);
            fixture.wait_for_queue(1, Async::Queue(10 + offset as u64));
        }
        assert_eq!(fixture.count_footprints(), Some(6));
        fixture.wait_for_queue(11, Async::Sync);
        assert_eq!(fixture.count_footprints(), Some(2));
        fixture.wait_for_queue(1, Async::Sync);
        assert_eq!(fixture.count_footprints(), None);
    }
}
