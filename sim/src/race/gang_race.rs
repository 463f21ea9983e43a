//! Races between the gangs of a `parallel` region (EXE-10): conflicts between its phases, and within redundant code.
//!
//! Conflicts between the iterations of one loop are left to `loop_race`.

use std::ops::Range;

use hashbrown::HashSet;

use super::access_class::AccessClass;
use super::gang_history::{GangHistory, TaskRecord};
use super::gang_schedule::{GangLoop, GangRegion, GangSchedule, TaskRelation};
use super::loop_nest::AllocationScope;
use super::private_array::PrivateArrayHistory;
use super::state::{HasRaceState, RaceState};
use crate::diagnostics::{AccessKind, EventLog, GangAccess, GangConflict, Hazard};
use crate::memory::{Address, Allocation, Memory, Site};

/// An access by one task of the current phase to a range of one allocation.
#[derive(Clone)]
pub(crate) struct TaskAccess {
    pub range: Range<usize>,
    pub allocation_len: usize,
    pub kind: AccessKind,
    pub is_atomic: bool,
    pub site: Site,
    /// The distance in iterations from the current task.
    pub lane: u8,
}

/// The earlier access of a conflict.
#[derive(Clone, Copy)]
pub(crate) struct ConflictingAccess {
    class: AccessClass,
    record: TaskRecord,
    relation: TaskRelation,
    is_private: bool,
}

#[derive(Debug, Default)]
pub(crate) struct GangRaceDetector {
    pub(super) schedule: GangSchedule,
    region: Option<GangRegion>,
    /// Whether a gang of `region` is running.
    is_active: bool,
    gang_count: u64,
    current_gang: u64,
    /// The iteration of the current gang loop, or else `current_gang`.
    current_index: u64,
    /// The loops that have been reported for relying on aligned iterations. Each is reported once.
    aligned_loop_sites: HashSet<Site>,
    /// Those reports for the running region, each with its site. A race in the region supersedes them.
    deferred_hazards: Vec<(Site, Hazard)>,
    has_race: bool,
}

impl GangRaceDetector {
    #[inline(always)]
    pub fn is_active(&self) -> bool {
        self.is_active
    }

    #[inline(always)]
    pub fn is_in_redundant_code(&self) -> bool {
        self.is_active && self.schedule.current_phase.gang_loop.is_none()
    }

    pub fn begin_region(&mut self, region: GangRegion, gang_count: u64) {
        self.region = Some(region);
        self.gang_count = gang_count;
        self.schedule.begin_region();
    }

    /// Stops the checks, after the last gang.
    pub fn end_gangs(&mut self) {
        self.region = None;
        self.is_active = false;
    }

    pub fn end_region(&mut self, events: &mut EventLog) {
        self.end_gangs();
        for (site, hazard) in self.deferred_hazards.drain(..).filter(|_| !self.has_race) {
            events.report_hazard(site, hazard);
        }
        self.has_race = false;
    }

    pub fn begin_gang<Extra: HasRaceState>(&mut self, memory: &mut Memory<Extra>, gang: u64) {
        self.is_active = self.region.is_some();
        if self.is_active {
            self.current_gang = gang;
            self.schedule.rewind();
            self.begin_phase(memory, None);
        }
    }

    /// Starts `gang_loop`, or redundant code if it is `None`.
    pub fn begin_phase<Extra: HasRaceState>(&mut self, memory: &mut Memory<Extra>, gang_loop: Option<GangLoop>) {
        // Discarding the history can cause a false negative, but no false positive.
        if self.schedule.is_exhausted() {
            memory.iter_mut().for_each(|allocation| allocation.extra.race_state_mut().gang_history = None);
            self.schedule = GangSchedule::default();
        }
        self.schedule.begin_phase(gang_loop, self.gang_count);
        self.current_index = self.current_gang;
    }

    /// Checks the gang's own array at `address` in the gang loop that starts next, and from then on (EXE-13).
    pub fn check_private_array<Extra: HasRaceState>(&self, memory: &mut Memory<Extra>, address: Address) {
        let is_gang_array = |allocation: &Allocation<Extra>| {
            allocation.extra.race_state().scope == AllocationScope::Gang && !allocation.layout().is_scalar
        };
        if self.is_in_redundant_code() && memory.find_allocation(address).is_some_and(is_gang_array) {
            let allocation = &mut memory[address];
            let mut history = allocation.extra.race_state_mut().gang_history.take().unwrap_or_default();
            let task = self.schedule.current_phase.get_task(self.current_gang);
            history.private_array.get_or_insert_default().take_snapshot(allocation.bytes(), task);
            allocation.extra.race_state_mut().gang_history = Some(history);
        }
    }

    #[inline]
    pub fn set_iteration(&mut self, iteration: u64) {
        self.current_index = iteration;
    }

    #[inline(always)]
    pub(super) fn get_task(&self, access: &TaskAccess) -> u32 {
        self.schedule.current_phase.get_task(self.current_index.saturating_add(access.lane.into()))
    }

    /// Whether [`Self::find_conflict`] can find anything in `state`. It is constant during a gang loop.
    #[inline(always)]
    pub fn may_conflict(&self, state: &RaceState) -> bool {
        let history = state.gang_history.as_ref();
        history.is_some_and(|history| self.is_in_redundant_code() || history.has_other_phases(&self.schedule))
    }

    /// The earlier access that `access` conflicts with. A race takes precedence over a reliance on aligned iterations.
    #[inline(always)]
    pub fn find_conflict(&self, state: &RaceState, access: &TaskAccess) -> Option<ConflictingAccess> {
        let history = state.gang_history.as_ref().filter(|_| self.may_conflict(state))?;
        if let Some(private_array) = &history.private_array {
            return self.find_carried_write(history, private_array, access);
        }
        let class = AccessClass::new(access.kind, access.is_atomic);
        let task = self.get_task(access);
        let mut found: Option<ConflictingAccess> = None;
        for earlier_class in AccessClass::SEARCH_ORDER {
            let is_repeated_store =
                (access.kind, class, earlier_class) == (AccessKind::Rewrite, AccessClass::Read, AccessClass::Write);
            if class.conflicts_with(earlier_class)
                && !is_repeated_store
                && let Some(records) = history.find_records(earlier_class, &self.schedule)
            {
                let mut remaining = access.range.clone();
                while !remaining.is_empty() {
                    let (record, run) = records.find_first_run(remaining.clone());
                    remaining.start = run.end;
                    let relation = self.relate_accesses(record, earlier_class, task, class);
                    if relation < found.map_or(TaskRelation::SameGang, |found| found.relation) {
                        found = Some(ConflictingAccess { class: earlier_class, record, relation, is_private: false });
                    }
                }
            }
        }
        found.filter(|found| self.is_reportable(found))
    }

    /// The write by another gang loop that `access` reads from a gang's private array, if it may be another gang's.
    #[inline(never)]
    fn find_carried_write(
        &self,
        history: &GangHistory,
        private_array: &PrivateArrayHistory,
        access: &TaskAccess,
    ) -> Option<ConflictingAccess> {
        let schedule = &self.schedule;
        let is_checked = access.kind == AccessKind::Read && !access.is_atomic && !self.is_in_redundant_code();
        let records = history.find_records(AccessClass::Write, schedule).filter(|_| is_checked)?;
        let mut found: Option<ConflictingAccess> = None;
        let mut remaining = access.range.clone();
        while !remaining.is_empty() {
            let (record, run) = records.find_first_run(remaining.clone());
            remaining.start = run.end;
            let relation = self.relate_accesses(record, AccessClass::Write, self.get_task(access), AccessClass::Read);
            if relation < found.map_or(TaskRelation::SameGang, |found| found.relation)
                && schedule.find_phase(record.task()).gang_loop.is_some()
                && !private_array.is_undone(record.task())
            {
                found = Some(ConflictingAccess { class: AccessClass::Write, record, relation, is_private: true });
            }
        }
        found.filter(|found| self.is_reportable(found))
    }

    fn is_reportable(&self, earlier: &ConflictingAccess) -> bool {
        earlier.relation == TaskRelation::Unrelated || !self.is_alignment_reported()
    }

    fn is_alignment_reported(&self) -> bool {
        let gang_loop = self.schedule.current_phase.gang_loop;
        gang_loop.is_some_and(|gang_loop| self.aligned_loop_sites.contains(&gang_loop.site))
    }

    /// `SameGang` if the accesses of `record` are ordered before an access of `class` by `task`, or are not checked.
    #[inline(always)]
    fn relate_accesses(
        &self,
        record: TaskRecord,
        earlier_class: AccessClass,
        task: u32,
        class: AccessClass,
    ) -> TaskRelation {
        let schedule = &self.schedule;
        let is_in_loop = schedule.current_phase.gang_loop.is_some();
        if !schedule.is_in_region(record.task()) || is_in_loop && schedule.current_phase.contains(record.task()) {
            return TaskRelation::SameGang;
        }
        let earlier_phase = schedule.find_phase(record.task());
        if earlier_phase.gang_loop.is_some() {
            return schedule.relate_tasks(record.task(), task).min(record.relation());
        }
        // Every gang makes a redundant store of the same value before it reads that value.
        let reads_own_store = earlier_class == AccessClass::Write && !class.is_write() && record.task() <= task;
        let is_ordered = if self.region.is_some_and(|region| region.may_diverge) {
            record.task() == earlier_phase.get_task(self.current_gang) && (reads_own_store || !is_in_loop)
        } else {
            reads_own_store
        };
        if is_ordered { TaskRelation::SameGang } else { TaskRelation::Unrelated }
    }

    #[inline(always)]
    pub fn record_access(&self, state: &mut RaceState, access: &TaskAccess) {
        let record = TaskRecord::new(self.get_task(access), access.site, access.kind != AccessKind::Read);
        let history = state.gang_history.get_or_insert_default();
        let class = match history.private_array {
            None => AccessClass::new(access.kind, access.is_atomic),
            Some(_) if access.kind == AccessKind::Read => return,
            Some(_) => AccessClass::Write,
        };
        history.record_access(access.range.clone(), access.allocation_len, class, record, &self.schedule);
    }

    /// Reports the result of [`Self::find_conflict`] for `access` at `address`.
    #[cold]
    pub fn report_conflict(
        &mut self,
        events: &mut EventLog,
        address: Address,
        access: &TaskAccess,
        earlier: ConflictingAccess,
    ) {
        // A gang that runs after another meets each of its races again, with the two accesses in reverse order.
        if self.has_race && earlier.record.task() > self.get_task(access) {
            return;
        }
        let loop_site = self.schedule.current_phase.gang_loop.map(|gang_loop| gang_loop.site);
        let conflict = if earlier.relation == TaskRelation::Aligned {
            self.aligned_loop_sites.extend(loop_site);
            GangConflict::AlignedIterations
        } else if self.region.is_some_and(|region| region.has_several_gangs) {
            GangConflict::Race
        } else {
            GangConflict::SingleGang
        };
        let create_access = |class: AccessClass, is_store, site, loop_site| GangAccess {
            kind: if is_store && !class.is_atomic() { AccessKind::Write } else { class.to_access_kind() },
            site,
            loop_site,
        };
        let class = AccessClass::new(access.kind, access.is_atomic);
        let earlier_loop = self.schedule.find_phase(earlier.record.task()).gang_loop;
        let hazard = Hazard::GangRace {
            address,
            conflict,
            is_private: earlier.is_private,
            access: create_access(class, access.kind != AccessKind::Read, access.site, loop_site),
            earlier: create_access(
                earlier.class,
                earlier.record.is_store(),
                earlier.record.site(),
                earlier_loop.map(|gang_loop| gang_loop.site),
            ),
        };
        if conflict == GangConflict::AlignedIterations {
            self.deferred_hazards.push((access.site, hazard));
        } else {
            self.has_race = true;
            events.report_hazard(access.site, hazard);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::{Layout, Storage};
    use crate::race::AllocationScope;
    use crate::race::test_memory::TestMemory;

    #[test]
    fn task_overflow_causes_no_false_positive_and_later_races_are_found() {
        let mut memory = TestMemory::create_unlimited();
        let address = memory.allocate_variable(Layout::bytes(8), Storage::Heap, AllocationScope::Global);
        let write = TaskAccess {
            range: 0..8,
            allocation_len: 8,
            kind: AccessKind::Write,
            is_atomic: false,
            site: Site(0),
            lane: 0,
        };
        let mut detector = GangRaceDetector::default();
        let mut has_race_in_new_region = |skipped_tasks| {
            detector.schedule.skip_tasks(skipped_tasks);
            detector.begin_region(GangRegion::default(), 1);
            detector.begin_gang(&mut memory, 0);
            let state = memory[address].extra.race_state_mut();
            [(); 2].map(|()| {
                let has_race = detector.find_conflict(state, &write).is_some();
                detector.record_access(state, &write);
                has_race
            })
        };
        assert_eq!(has_race_in_new_region(0), [false, true]);
        assert_eq!(has_race_in_new_region(u32::MAX - 1), [false, true]);
    }
}
