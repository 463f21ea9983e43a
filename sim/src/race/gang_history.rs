//! The tasks of a `parallel` region that accessed each byte of an allocation.
//!
//! For each class of access, a byte has one record. That of writes is the last write. Any other is the earliest
//! access, with the weakest relation among all of them, so it does not depend on the order of recording.

use std::ops::Range;

use super::access_class::AccessClass;
use super::gang_schedule::{GangSchedule, TaskRelation};
use super::private_array::PrivateArrayHistory;
use crate::collections::{ByteMap, ByteSet};
use crate::memory::Site;

/// A longer range is processed by runs of equal records.
const MAX_ELEMENT_SIZE: usize = 8;

/// From the most significant bit: the task (32 bits), the site (29), whether it is a store (1), and the relation (2).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TaskRecord(pub u64);

impl TaskRecord {
    const RELATION_MASK: u64 = 0b11;
    const STORE_BIT: u64 = 0b100;
    const SITE_SHIFT: u32 = 3;

    #[inline(always)]
    pub fn new(task: u32, site: Site, is_store: bool) -> Self {
        let store_bit = if is_store { Self::STORE_BIT } else { 0 };
        Self(u64::from(task) << 32 | u64::from(site.0 << Self::SITE_SHIFT) | store_bit | TaskRelation::SameGang as u64)
    }

    #[inline(always)]
    pub fn task(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The same record for the task that is `distance` later.
    #[inline(always)]
    pub fn advance_task(self, distance: u64) -> Self {
        Self(self.0.wrapping_add(distance << 32))
    }

    pub fn site(self) -> Site {
        Site(self.0 as u32 >> Self::SITE_SHIFT)
    }

    pub fn is_store(self) -> bool {
        self.0 & Self::STORE_BIT != 0
    }

    /// The weakest relation between the tasks that this record represents.
    #[inline(always)]
    pub fn relation(self) -> TaskRelation {
        match self.0 & Self::RELATION_MASK {
            0 => TaskRelation::Unrelated,
            1 => TaskRelation::Aligned,
            _ => TaskRelation::SameGang,
        }
    }

    /// The record that represents both `self` and `other`, which have `relation`.
    #[inline(always)]
    fn merge(self, other: Self, relation: TaskRelation) -> Self {
        Self(self.min(other).0 & !Self::RELATION_MASK | relation.min(self.relation()).min(other.relation()) as u64)
    }
}

#[derive(Debug, Default)]
pub(super) struct GangHistory {
    records: [Option<ByteMap<TaskRecord>>; AccessClass::COUNT],
    /// For each class, the task of its last access.
    last_tasks: [u32; AccessClass::COUNT],
    /// The least task that accessed the allocation in the running region.
    min_task: u32,
    /// The greatest such task.
    max_task: u32,
    /// `None` if the gangs share the allocation. Otherwise only its writes have records.
    pub private_array: Option<PrivateArrayHistory>,
}

impl GangHistory {
    /// Whether a phase of the running region other than the current one has accessed the allocation.
    #[inline(always)]
    pub fn has_other_phases(&self, schedule: &GangSchedule) -> bool {
        let phase = &schedule.current_phase;
        schedule.is_in_region(self.max_task) && !(phase.contains(self.min_task) && phase.contains(self.max_task))
    }

    /// The records of `class`, unless all are stale.
    #[inline(always)]
    pub fn find_records(&self, class: AccessClass, schedule: &GangSchedule) -> Option<&ByteMap<TaskRecord>> {
        self.records[class as usize].as_ref().filter(|_| schedule.is_in_region(self.last_tasks[class as usize]))
    }

    /// The records of `class`, if there is one for each element of `width` bytes.
    #[inline(always)]
    pub fn get_element_records(&self, class: AccessClass, width: usize) -> Option<&[TaskRecord]> {
        self.records[class as usize].as_ref()?.as_elements(width)
    }

    #[inline(always)]
    pub fn get_element_records_mut(&mut self, class: AccessClass, width: usize) -> Option<&mut [TaskRecord]> {
        self.records[class as usize].as_mut()?.as_elements_mut(width)
    }

    /// Records an access of the current phase to `range` of an allocation of `len` bytes.
    #[inline(always)]
    pub fn record_access(
        &mut self,
        range: Range<usize>,
        len: usize,
        class: AccessClass,
        record: TaskRecord,
        schedule: &GangSchedule,
    ) {
        let is_first = !schedule.is_in_region(self.max_task);
        self.min_task = if is_first { record.task() } else { self.min_task.min(record.task()) };
        self.max_task = self.max_task.max(record.task());
        if class == AccessClass::Write {
            return self.update_records(range, len, class, record.task(), |_| record);
        }
        if class == AccessClass::Read && record.is_store() && self.find_records(AccessClass::Write, schedule).is_some()
        {
            return self.record_repeated_store(range, len, record, schedule);
        }
        self.merge_record(range, len, class, record, record.task(), schedule);
    }

    /// A task that stores the value that another wrote becomes the writer, so it may read the value. The other store
    /// becomes a read.
    #[inline(never)]
    fn record_repeated_store(
        &mut self,
        mut range: Range<usize>,
        len: usize,
        record: TaskRecord,
        schedule: &GangSchedule,
    ) {
        while !range.is_empty()
            && let Some(writes) = &self.records[AccessClass::Write as usize]
        {
            let (writer, run) = writes.find_first_run(range.clone());
            range.start = run.end;
            if schedule.is_in_region(writer.task()) {
                let demoted = writer.merge(writer, schedule.relate_tasks(writer.task(), record.task()));
                self.merge_record(run.clone(), len, AccessClass::Read, demoted, record.task(), schedule);
                self.update_records(run, len, AccessClass::Write, record.task(), |_| record);
            } else {
                self.merge_record(run, len, AccessClass::Read, record, record.task(), schedule);
            }
        }
    }

    #[inline(always)]
    fn merge_record(
        &mut self,
        range: Range<usize>,
        len: usize,
        class: AccessClass,
        record: TaskRecord,
        current_task: u32,
        schedule: &GangSchedule,
    ) {
        let merge = |earlier: TaskRecord| {
            if schedule.is_in_region(earlier.task()) {
                earlier.merge(record, schedule.relate_tasks(earlier.task(), current_task))
            } else {
                record
            }
        };
        if range.len() <= MAX_ELEMENT_SIZE || self.records[class as usize].is_none() {
            return self.update_records(range, len, class, current_task, merge);
        }
        let mut remaining = range;
        while let Some(records) = self.records[class as usize].as_ref().filter(|_| !remaining.is_empty()) {
            let (earlier, run) = records.find_first_run(remaining.clone());
            remaining.start = run.end;
            let merged = merge(earlier);
            self.update_records(run, len, class, current_task, |_| merged);
        }
    }

    #[inline(always)]
    fn update_records(
        &mut self,
        range: Range<usize>,
        len: usize,
        class: AccessClass,
        current_task: u32,
        transform: impl Fn(TaskRecord) -> TaskRecord,
    ) {
        self.last_tasks[class as usize] = current_task;
        let records = self.records[class as usize].get_or_insert_with(|| ByteMap::new(len, TaskRecord::default()));
        records.update_values(ByteSet::Contiguous(range), transform);
    }
}
