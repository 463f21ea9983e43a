//! The commit of a batch: the checks that need all its accesses, and then its effects on the checkers.

use smallvec::SmallVec;

use super::batch::{Batch, SpeculationFailure, SpeculationResult};
use super::gangs::{check_gang_accesses, record_gang_accesses};
use super::log::{AccessPattern, RaceRecord, ShadowUndoRecord};
use crate::coherence::ShadowEntry;
use crate::diagnostics::AccessKind;
use crate::machine::{CheckedMemory, Machine};
use crate::memory::Span;
use crate::race::{
    AllocationScope, ConcurrentInterval, HasRaceState, LoopAccess, LoopConflict, LoopNest, QueueId, RaceState,
};

impl Machine {
    /// Makes the effects of `batch` permanent. After a failure, the caller must call [`Self::abort_batch`].
    pub fn commit_batch(&mut self, batch: &mut Batch) -> SpeculationResult {
        let (memory, context, environment) = self.split_components();
        if !batch.read_only_sites.verify_predictions(&batch.store_log)
            || batch.has_cross_lane_dependence()
            || has_async_race(memory, batch, context.kernel_queue())
        {
            return Err(SpeculationFailure);
        }
        let is_checking_gangs = memory.gang_races.is_active();
        if is_checking_gangs {
            check_gang_accesses(memory, batch)?;
        }
        if memory.is_checking_parallel_races() {
            coalesce_reads(&mut batch.race_log);
            record_loop_accesses(memory, batch)?;
        }
        if is_checking_gangs {
            record_gang_accesses(memory, batch);
        }
        if let Some(queue) = context.kernel_queue() {
            record_queued_accesses(memory, batch, queue);
        }
        let is_same_store = |record: &ShadowUndoRecord, next: &ShadowUndoRecord| {
            record.site == next.site && record.span.start.is_same_allocation(next.span.start)
        };
        // The record of a taint is only for a rollback.
        batch.shadow_undo_log.retain(|record| record.old_entry != ShadowEntry::EXCLUSIVE);
        for records in batch.shadow_undo_log.chunk_by(is_same_store) {
            let ShadowUndoRecord { span: first, site, .. } = records[0];
            let allocation = &memory.allocations[first.start];
            let spans = records.iter().map(|record| record.span);
            if allocation.host_address().is_some() {
                // A device copy has one counterpart on the host, however scattered the spans are.
                let hull = spans.clone().fold(first, compute_hull);
                memory.coherence_context(environment).invalidate_parts(hull, spans, site);
            } else if allocation.is_pinned() {
                spans.for_each(|span| memory.coherence_context(environment).invalidate_other_copies(span, site));
            }
        }
        Ok(())
    }
}

impl RaceRecord {
    /// The access kind for the async race detector.
    fn async_kind(&self) -> AccessKind {
        if self.is_atomic { AccessKind::Atomic } else { self.kind }
    }

    /// Whether it is a nonatomic read of several contiguous elements.
    fn is_coalescible(&self) -> bool {
        let AccessPattern { bounds, width, ref scattered } = self.coalesced_pattern;
        self.kind == AccessKind::Read && !self.is_atomic && scattered.is_none() && bounds.len > width as u64
    }
}

fn has_async_race(memory: &CheckedMemory, batch: &Batch, queue: Option<QueueId>) -> bool {
    let has_race = |bounds, bytes, kind| memory.async_races.has_race(&memory.allocations, bounds, bytes, kind, queue);
    // One test of the hull of all reads or writes of an allocation usually suffices.
    let mut hulls = SmallVec::<(Span, AccessKind), 8>::new();
    for record in &batch.race_log {
        let bounds = record.pattern.bounds;
        if !memory.allocations[bounds.start].extra.race_state().has_queued_accesses() {
            continue;
        }
        match hulls
            .iter_mut()
            .find(|(hull, kind)| hull.start.is_same_allocation(bounds.start) && *kind == record.async_kind())
        {
            Some((hull, _)) => *hull = compute_hull(*hull, bounds),
            None => hulls.push((bounds, record.async_kind())),
        }
    }
    hulls.into_iter().filter(|&(hull, kind)| has_race(hull, hull.into(), kind)).any(|(hull, kind)| {
        let mut records =
            batch.race_log.iter().filter(|record| hull.contains(record.pattern.bounds) && record.async_kind() == kind);
        records.any(|record| has_race(record.pattern.bounds, batch.resolve_pattern(&record.pattern), kind))
    })
}

fn record_queued_accesses(memory: &mut CheckedMemory, batch: &Batch, queue: QueueId) {
    for record in &batch.race_log {
        let bytes = batch.resolve_pattern(&record.pattern);
        let address = record.pattern.bounds.start;
        memory.async_races.record_bytes(
            &mut memory.allocations,
            address,
            bytes,
            record.async_kind(),
            queue,
            record.site,
        );
    }
}

fn compute_hull(first: Span, second: Span) -> Span {
    let start = first.start.min(second.start);
    Span::new(start, first.end().max(second.end()).0 - start.0)
}

/// Merges each read into a recent overlapping read, as in a stencil. It keeps one element, to record its site.
fn coalesce_reads(records: &mut [RaceRecord]) {
    const SEARCH_WINDOW: usize = 8;
    for index in 1..records.len() {
        let (earlier_records, [record, ..]) = records.split_at_mut(index) else { return };
        if !record.is_coalescible() {
            continue;
        }
        let bounds = record.coalesced_pattern.bounds;
        let overlapping = earlier_records.iter_mut().rev().take(SEARCH_WINDOW).find(|earlier| {
            earlier.is_coalescible() && earlier.coalesced_pattern.bounds.intersection(bounds).is_some()
        });
        if let Some(earlier) = overlapping {
            earlier.coalesced_pattern.bounds = compute_hull(earlier.coalesced_pattern.bounds, bounds);
            record.coalesced_pattern.bounds.len = record.coalesced_pattern.width as u64;
        }
    }
}

/// Records every access for the loop-race detector, or none if one conflicts with an earlier iteration.
fn record_loop_accesses(memory: &mut CheckedMemory, batch: &Batch) -> SpeculationResult {
    let CheckedMemory { allocations, loop_races, .. } = memory;
    let nest = NestIntervals::new(loop_races.nest());
    let mut array_accesses = SmallVec::<_, 16>::new();
    let mut scalar_undo_log = SmallVec::<_, 8>::new();
    for &RaceRecord { coalesced_pattern: ref pattern, kind, is_atomic, site, .. } in &batch.race_log {
        let address = pattern.bounds.start;
        let allocation = &mut allocations[address];
        let bytes = batch.resolve_pattern(pattern);
        let Some(access) = loop_races.describe_access(allocation, pattern.bounds, bytes, kind, is_atomic, site) else {
            continue;
        };
        // The first atomic write changes the rule for the other accesses to a scalar.
        let changes_rule = is_atomic && kind != AccessKind::Read && loop_races.is_privatized_scalar(allocation);
        let state = allocation.extra.race_state_mut();
        let conflict = nest.find_conflict(state, &access);
        let is_harmless = match conflict {
            Some(LoopConflict::RepeatedStore { .. }) => pattern.bounds.len == pattern.width as u64,
            Some(_) => false,
            None => true,
        };
        if changes_rule || !is_harmless {
            for (address, history) in scalar_undo_log.into_iter().rev() {
                allocations[address].extra.race_state_mut().restore_scalar_history(history);
            }
            return Err(SpeculationFailure);
        }
        if access.is_scalar {
            // The check of a scalar depends on the earlier accesses of this iteration, so it is recorded immediately.
            scalar_undo_log.push((address, state.save_scalar_history()));
            nest.record_access(state, &access, conflict);
        } else {
            array_accesses.push((address, access, conflict));
        }
    }
    for (address, access, conflict) in &array_accesses {
        nest.record_access(allocations[*address].extra.race_state_mut(), access, *conflict);
    }
    Ok(())
}

/// Evaluates `$body` with `$is_concurrent` bound to the test for `$intervals`, unrolled for up to three loops so that it
/// is branchless and vectorizes.
macro_rules! with_unrolled_predicate {
    ($intervals:expr, |$is_concurrent:ident| $body:expr) => {
        match *$intervals {
            [first] => {
                let $is_concurrent = move |time| first.contains(time);
                $body
            }
            [first, second] => {
                let $is_concurrent = move |time| first.contains(time) | second.contains(time);
                $body
            }
            [first, second, third] => {
                let $is_concurrent = move |time| first.contains(time) | second.contains(time) | third.contains(time);
                $body
            }
            ref intervals => {
                let $is_concurrent = |time| intervals.iter().any(|interval| interval.contains(time));
                $body
            }
        }
    };
}

/// A loop nest with its concurrent intervals, which all accesses of a batch share.
struct NestIntervals<'a> {
    nest: &'a LoopNest,
    gang_intervals: SmallVec<ConcurrentInterval, 4>,
    other_intervals: SmallVec<ConcurrentInterval, 4>,
}

impl<'a> NestIntervals<'a> {
    fn new(nest: &'a LoopNest) -> Self {
        let collect_intervals = |scope| nest.iter_concurrent_intervals(scope).collect();
        Self {
            nest,
            gang_intervals: collect_intervals(AllocationScope::Gang),
            other_intervals: collect_intervals(AllocationScope::Global),
        }
    }

    fn get_intervals(&self, access: &LoopAccess<'_>) -> &[ConcurrentInterval] {
        if access.scope == AllocationScope::Gang { &self.gang_intervals } else { &self.other_intervals }
    }

    fn find_conflict(&self, state: &mut RaceState, access: &LoopAccess<'_>) -> Option<LoopConflict> {
        with_unrolled_predicate!(self.get_intervals(access), |is_concurrent| {
            state.find_loop_conflict(access, self.nest, is_concurrent)
        })
    }

    fn record_access(&self, state: &mut RaceState, access: &LoopAccess<'_>, conflict: Option<LoopConflict>) {
        with_unrolled_predicate!(self.get_intervals(access), |is_concurrent| {
            state.record_loop_access(access, conflict, self.nest, is_concurrent)
        })
    }
}
