//! The accesses of a batch, as the gang-race detector checks and records them.

use super::batch::{Batch, SpeculationFailure, SpeculationResult};
use super::log::{GangRecord, RaceRecord};
use crate::collections::ByteSet;
use crate::diagnostics::AccessKind;
use crate::machine::CheckedMemory;
use crate::race::{GangRaceDetector, HasRaceState, LaneElements, RaceState, TaskAccess};

/// Fails if an access conflicts with an earlier one.
#[inline(never)]
pub(super) fn check_gang_accesses(memory: &mut CheckedMemory, batch: &Batch) -> SpeculationResult {
    if memory.gang_races.is_in_redundant_code() && may_conflict_with_itself(memory, batch) {
        return Err(SpeculationFailure);
    }
    let mut search = ConflictSearch { has_conflict: false };
    visit_task_accesses(memory, batch, &mut search);
    (!search.has_conflict).ok_or(SpeculationFailure)
}

#[inline(never)]
pub(super) fn record_gang_accesses(memory: &mut CheckedMemory, batch: &Batch) {
    visit_task_accesses(memory, batch, &mut AccessRecorder);
}

trait TaskVisitor {
    fn is_selected(detector: &GangRaceDetector, state: &RaceState) -> bool;

    fn visit_access(&mut self, detector: &GangRaceDetector, state: &mut RaceState, access: &TaskAccess);

    /// Visits accesses that are translations of the first of `ends`.
    fn visit_translated(
        &mut self,
        detector: &GangRaceDetector,
        state: &mut RaceState,
        ends: [&TaskAccess; 2],
        elements: LaneElements<'_>,
    );
}

struct ConflictSearch {
    has_conflict: bool,
}

impl TaskVisitor for ConflictSearch {
    fn is_selected(detector: &GangRaceDetector, state: &RaceState) -> bool {
        detector.may_conflict(state)
    }

    fn visit_access(&mut self, detector: &GangRaceDetector, state: &mut RaceState, access: &TaskAccess) {
        self.has_conflict |= detector.find_conflict(state, access).is_some();
    }

    fn visit_translated(
        &mut self,
        detector: &GangRaceDetector,
        state: &mut RaceState,
        [first, _]: [&TaskAccess; 2],
        _: LaneElements<'_>,
    ) {
        self.visit_access(detector, state, first);
    }
}

struct AccessRecorder;

impl TaskVisitor for AccessRecorder {
    fn is_selected(_: &GangRaceDetector, _: &RaceState) -> bool {
        true
    }

    fn visit_access(&mut self, detector: &GangRaceDetector, state: &mut RaceState, access: &TaskAccess) {
        detector.record_access(state, access);
    }

    fn visit_translated(
        &mut self,
        detector: &GangRaceDetector,
        state: &mut RaceState,
        ends: [&TaskAccess; 2],
        elements: LaneElements<'_>,
    ) {
        detector.record_translated(state, ends, elements);
    }
}

/// Whether a write may overlap another access. In redundant code those conflict even within one lane.
fn may_conflict_with_itself(memory: &CheckedMemory, batch: &Batch) -> bool {
    let mut records: Vec<_> = batch.race_log.iter().collect();
    records.retain(|record| memory.loop_races.is_shared_by_gangs(&memory.allocations[record.pattern.bounds.start]));
    records.sort_unstable_by_key(|record| record.pattern.bounds.start);
    let mut access_end = 0;
    let mut write_end = 0;
    records.iter().any(|record| {
        let bounds = record.pattern.bounds;
        let is_write = record.kind == AccessKind::Write;
        let overlaps = bounds.start.0 < if is_write { access_end } else { write_end };
        access_end = access_end.max(bounds.end().0);
        if is_write {
            write_end = write_end.max(bounds.end().0);
        }
        overlaps
    })
}

/// Visits the accesses to data that gangs share: each element if the lanes are tasks, and otherwise each range.
fn visit_task_accesses<V: TaskVisitor>(memory: &mut CheckedMemory, batch: &Batch, visitor: &mut V) {
    let CheckedMemory { allocations, loop_races, gang_races: detector, .. } = memory;
    if !batch.has_gang_iterations {
        for &RaceRecord { ref pattern, kind, is_atomic, site, .. } in &batch.race_log {
            let allocation = &mut allocations[pattern.bounds.start];
            if loop_races.is_shared_by_gangs(allocation) && V::is_selected(detector, allocation.extra.race_state()) {
                let allocation_len = allocation.span().len as usize;
                for range in batch.resolve_pattern(pattern).iter_ranges() {
                    let access = TaskAccess { range, allocation_len, kind, is_atomic, site, lane: 0 };
                    visitor.visit_access(detector, allocation.extra.race_state_mut(), &access);
                }
            }
        }
        return;
    }
    for &GangRecord { ref pattern, ref lanes, ref unchanged, is_atomic, site } in &batch.gang_log {
        let allocation = &mut allocations[pattern.bounds.start];
        let allocation_len = allocation.span().len as usize;
        let state = allocation.extra.race_state_mut();
        if !V::is_selected(detector, state) {
            continue;
        }
        let width = pattern.width;
        let template = TaskAccess { range: 0..width, allocation_len, kind: AccessKind::Read, is_atomic, site, lane: 0 };
        let mut walker = ElementWalker { visitor, detector, state, template };
        let mut lanes = &batch.gang_lanes[lanes.clone()];
        let lane_count = lanes.len();
        let mut flags = &batch.gang_unchanged[unchanged.clone()];
        let mut visit_run = |elements: ElementRun<'_>, count: usize| {
            let run_lanes = lanes.split_off(..count).unwrap_or_default();
            let Some(run_flags) = flags.split_off(..count) else { return walker.visit_elements(elements, run_lanes) };
            let mut start = 0;
            for equal_flags in run_flags.chunk_by(|flag, next| flag == next) {
                walker.template.kind = if equal_flags[0] { AccessKind::Rewrite } else { AccessKind::Write };
                walker.visit_elements(elements.skip(start), &run_lanes[start..][..equal_flags.len()]);
                start += equal_flags.len();
            }
        };
        match batch.resolve_pattern(pattern) {
            ByteSet::Contiguous(range) if range.len() == width => {
                visit_run(ElementRun::Strided { start: range.start, stride: 0 }, lane_count)
            }
            ByteSet::Scattered { offsets, width: run_len, offset_bits } if run_len == width => {
                let is_ascending = offsets.array_windows().all(|[offset, next]| offset < next);
                visit_run(
                    ElementRun::Listed { offsets, are_distinct: is_ascending && offset_bits % width == 0 },
                    lane_count,
                )
            }
            runs => runs.iter_ranges().for_each(|range| {
                visit_run(ElementRun::Strided { start: range.start, stride: width }, range.len() / width)
            }),
        }
    }
}

/// The offsets of some elements of an access.
#[derive(Clone, Copy)]
enum ElementRun<'a> {
    /// `stride` is zero, or else the size of an element, and the lanes are then consecutive.
    Strided {
        start: usize,
        stride: usize,
    },
    Listed {
        offsets: &'a [usize],
        are_distinct: bool,
    },
}

impl ElementRun<'_> {
    fn get_offset(self, index: usize) -> usize {
        match self {
            Self::Strided { start, stride } => start + index * stride,
            Self::Listed { offsets, .. } => offsets[index],
        }
    }

    fn skip(self, count: usize) -> Self {
        match self {
            Self::Strided { stride, .. } => Self::Strided { start: self.get_offset(count), stride },
            Self::Listed { offsets, are_distinct } => Self::Listed { offsets: &offsets[count..], are_distinct },
        }
    }
}

/// Visits the elements of one access, whose first element would be `template` at offset 0 and lane 0.
struct ElementWalker<'a, V> {
    visitor: &'a mut V,
    detector: &'a GangRaceDetector,
    state: &'a mut RaceState,
    template: TaskAccess,
}

impl<V: TaskVisitor> ElementWalker<'_, V> {
    fn create_access(&self, offset: usize, lane: u8) -> TaskAccess {
        TaskAccess { range: offset..offset + self.template.range.len(), lane, ..self.template }
    }

    /// Bisects the run until its parts are translation invariant or short.
    fn visit_elements(&mut self, run: ElementRun<'_>, lanes: &[u8]) {
        const MIN_TRANSLATED_COUNT: usize = 4;
        let width = self.template.range.len();
        let count = lanes.len();
        let is_translated = match run {
            ElementRun::Strided { start, stride }
                if count >= MIN_TRANSLATED_COUNT && stride != 0 && start & (width - 1) == 0 =>
            {
                self.try_translation(run, lanes, LaneElements::Adjacent(count))
            }
            ElementRun::Listed { offsets, are_distinct: true } if count >= MIN_TRANSLATED_COUNT => {
                self.try_translation(run, lanes, LaneElements::Listed { offsets, lanes })
            }
            _ => {
                for (index, &lane) in lanes.iter().enumerate() {
                    let access = self.create_access(run.get_offset(index), lane);
                    self.visitor.visit_access(self.detector, self.state, &access);
                }
                return;
            }
        };
        if !is_translated {
            self.visit_elements(run, &lanes[..count / 2]);
            self.visit_elements(run.skip(count / 2), &lanes[count / 2..]);
        }
    }

    fn try_translation(&mut self, run: ElementRun<'_>, lanes: &[u8], elements: LaneElements<'_>) -> bool {
        let [first, last] = [0, lanes.len() - 1].map(|index| self.create_access(run.get_offset(index), lanes[index]));
        let is_invariant = self.detector.is_translation_invariant(self.state, [&first, &last], elements);
        if is_invariant {
            self.visitor.visit_translated(self.detector, self.state, [&first, &last], elements);
        }
        is_invariant
    }
}
