//! Checks the accesses of many iterations to distinct elements by checking one.
//!
//! The rules compare tasks by their phases and by their distance. So if the records of each element are those of the
//! first element, moved by as many tasks as its lane is, then so is the outcome of its access.

use multiversion::multiversion;

use super::access_class::AccessClass;
use super::gang_history::TaskRecord;
use super::gang_race::{GangRaceDetector, TaskAccess};
use super::state::RaceState;
use crate::diagnostics::AccessKind;

/// Distinct elements of one allocation, in the order of their lanes.
#[derive(Clone, Copy)]
pub(crate) enum LaneElements<'a> {
    /// This many adjacent elements, for consecutive lanes.
    Adjacent(usize),
    Listed {
        offsets: &'a [usize],
        lanes: &'a [u8],
    },
}

impl LaneElements<'_> {
    /// The bitwise OR of `f` for each element. It gets the element's record, and the first record's translation to its lane.
    #[inline(always)]
    fn fold_bits(self, records: &[TaskRecord], first: &TaskAccess, f: impl Fn(TaskRecord, TaskRecord) -> u64) -> u64 {
        let shift = first.range.len().ilog2();
        let origin = records[first.range.start >> shift];
        match self {
            Self::Adjacent(count) => fold_adjacent(&records[first.range.start >> shift..][..count], origin, f),
            Self::Listed { offsets, lanes } => offsets.iter().zip(lanes).fold(0, |bits, (offset, lane)| {
                bits | f(records[offset >> shift], origin.advance_task((lane - first.lane).into()))
            }),
        }
    }

    /// Gives each element the translation of the first element's record.
    fn fill_records(self, records: &mut [TaskRecord], first: &TaskAccess) {
        let shift = first.range.len().ilog2();
        let origin = records[first.range.start >> shift];
        match self {
            Self::Adjacent(count) => {
                let records = records[first.range.start >> shift..][..count].iter_mut().zip(0..);
                records.for_each(|(record, distance)| *record = origin.advance_task(distance));
            }
            Self::Listed { offsets, lanes } => {
                for (offset, lane) in offsets.iter().zip(lanes) {
                    records[offset >> shift] = origin.advance_task((lane - first.lane).into());
                }
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn fold_adjacent<F: Fn(TaskRecord, TaskRecord) -> u64>(records: &[TaskRecord], mut expected: TaskRecord, f: F) -> u64 {
    let mut bits = 0;
    for &record in records {
        bits |= f(record, expected);
        expected = expected.advance_task(1);
    }
    bits
}

impl GangRaceDetector {
    /// Whether the access `first` has the same outcome as those to all `elements`, of which `last` is the last.
    pub fn is_translation_invariant(
        &self,
        state: &RaceState,
        [first, last]: [&TaskAccess; 2],
        elements: LaneElements<'_>,
    ) -> bool {
        let Some(history) = state.gang_history.as_ref().filter(|history| history.private_array.is_none()) else {
            return false;
        };
        let schedule = &self.schedule;
        let width = first.range.len();
        let task = self.get_task(first);
        let distance = u32::from(last.lane - first.lane);
        let has_chunks = schedule.current_phase.gang_loop.is_none_or(|gang_loop| gang_loop.static_size > Some(1));
        let is_invariant = |records: &[TaskRecord]| {
            let origin = records[first.range.start >> width.ilog2()];
            if !schedule.is_in_region(origin.task()) {
                return elements.fold_bits(records, first, |record, _| schedule.is_in_region(record.task()).into())
                    == 0;
            }
            let phase = schedule.find_phase(origin.task());
            phase.gang_loop.is_some()
                && phase.contains(origin.task().saturating_add(distance))
                && (!has_chunks || phase.get_index(origin.task()) == schedule.current_phase.get_index(task))
                && elements.fold_bits(records, first, |record, expected| record.0 ^ expected.0) == 0
        };
        self.get_task(last) - task == distance
            && history.get_element_records(AccessClass::new(first.kind, first.is_atomic), width).is_some()
            && AccessClass::SEARCH_ORDER.into_iter().all(|class| {
                history.find_records(class, schedule).is_none()
                    || history.get_element_records(class, width).is_some_and(is_invariant)
            })
    }

    /// Records the accesses to all `elements`, for which [`Self::is_translation_invariant`] must hold.
    pub fn record_translated(
        &self,
        state: &mut RaceState,
        [first, last]: [&TaskAccess; 2],
        elements: LaneElements<'_>,
    ) {
        self.record_access(state, first);
        self.record_access(state, last);
        let width = first.range.len();
        let class = AccessClass::new(first.kind, first.is_atomic);
        let may_replace_writer = first.kind == AccessKind::Rewrite && !first.is_atomic;
        for class in [class].into_iter().chain(may_replace_writer.then_some(AccessClass::Write)) {
            if let Some(history) = &mut state.gang_history
                && let Some(records) = history.get_element_records_mut(class, width)
                && self.schedule.is_in_region(records[first.range.start >> width.ilog2()].task())
            {
                elements.fill_records(records, first);
            }
        }
    }
}
