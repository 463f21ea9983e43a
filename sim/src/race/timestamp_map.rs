//! The timestamps of one class of access to one allocation.
//!
//! Most loops sweep an array once, so each access lies outside all earlier ones of its nest. Such an access needs no
//! search, and is stored byte by byte only if a later access of the nest may overlap it.

use std::ops::Range;

use multiversion::multiversion;

use super::loop_nest::LoopNest;
use crate::collections::{ByteMap, ByteSet};

/// A shorter range takes less memory in the map than in the list of deferred ranges.
const MIN_DEFERRED_LEN: usize = 48;

#[derive(Debug, Default)]
pub(super) struct TimestampMap {
    /// Boxed, since most classes of most allocations never need it.
    times: Option<Box<ByteMap<u32>>>,
    /// The start time of the nest that `hull` and `deferred` belong to.
    nest_start_time: u32,
    /// It contains every byte that the nest has accessed, so no other byte has a concurrent timestamp.
    hull: Range<usize>,
    /// Disjoint ranges with their timestamps, which `times` does not have yet.
    deferred: Vec<(Range<usize>, u32)>,
}

/// The bytes of an access, which are within `bounds`, in an allocation of `allocation_len` bytes.
#[derive(Clone)]
pub(crate) struct AccessedBytes<'a> {
    pub set: ByteSet<'a>,
    pub bounds: Range<usize>,
    pub allocation_len: usize,
}

impl TimestampMap {
    #[inline(always)]
    fn may_overlap(&self, bytes: &AccessedBytes<'_>, nest: &LoopNest) -> bool {
        self.nest_start_time == nest.start_time()
            && self.hull.start < bytes.bounds.end
            && bytes.bounds.start < self.hull.end
    }

    /// The timestamps, if one of `bytes` is concurrent.
    #[inline(always)]
    pub fn find_concurrent(
        &mut self,
        bytes: &AccessedBytes<'_>,
        nest: &LoopNest,
        is_concurrent: impl Fn(u32) -> bool,
    ) -> Option<&ByteMap<u32>> {
        self.may_overlap(bytes, nest).then_some(())?;
        self.store_deferred(bytes.allocation_len, nest);
        let times = self.times.as_deref()?;
        let has_match = match bytes.set {
            ByteSet::Contiguous(ref range) if let Some(ends) = times.get_ends(range) => {
                ends.into_iter().any(is_concurrent)
            }
            ref set => contains_match(times, set.clone(), is_concurrent),
        };
        has_match.then_some(times)
    }

    /// Gives `time` to each of `bytes` whose timestamp does not satisfy `is_kept`, which only a concurrent one may.
    #[inline(always)]
    pub fn record_time(
        &mut self,
        bytes: &AccessedBytes<'_>,
        time: u32,
        nest: &LoopNest,
        is_kept: impl Fn(u32) -> bool,
    ) {
        let may_overlap = self.may_overlap(bytes, nest);
        if self.nest_start_time == nest.start_time() {
            self.hull = self.hull.start.min(bytes.bounds.start)..self.hull.end.max(bytes.bounds.end);
        } else {
            self.nest_start_time = nest.start_time();
            self.hull = bytes.bounds.clone();
            self.deferred.clear();
        }
        let (_, _, run_len) = bytes.set.to_runs();
        if may_overlap {
            self.store_deferred(bytes.allocation_len, nest);
        } else if run_len >= MIN_DEFERRED_LEN {
            return self.deferred.extend(bytes.set.clone().iter_ranges().map(|range| (range, time)));
        }
        let times = self.times.get_or_insert_with(|| Box::new(ByteMap::new(bytes.allocation_len, 0)));
        let transform = move |old| std::hint::select_unpredictable(is_kept(old), old, time);
        match bytes.set {
            ByteSet::Contiguous(ref range) if range.len() <= size_of::<u64>() => {
                times.update_and_canonicalize(bytes.set.clone(), transform, |time| nest.canonicalize_timestamp(time))
            }
            ref set => update_times(times, set.clone(), nest, transform),
        }
    }

    #[inline(always)]
    fn store_deferred(&mut self, allocation_len: usize, nest: &LoopNest) {
        if !self.deferred.is_empty() {
            let times = self.times.get_or_insert_with(|| Box::new(ByteMap::new(allocation_len, 0)));
            store_ranges(times, &mut self.deferred, nest);
        }
    }
}

#[inline(never)]
fn store_ranges(times: &mut ByteMap<u32>, ranges: &mut Vec<(Range<usize>, u32)>, nest: &LoopNest) {
    for (range, time) in ranges.drain(..) {
        times.update_and_canonicalize(ByteSet::Contiguous(range), |_| time, |time| nest.canonicalize_timestamp(time));
    }
}

/// A bitwise OR vectorizes, which a search does not.
#[multiversion(targets("x86_64+avx2"))]
fn contains_match<F: Fn(u32) -> bool>(times: &ByteMap<u32>, bytes: ByteSet<'_>, predicate: F) -> bool {
    times.fold(bytes, 0u32, |matches, time| matches | u32::from(predicate(time))) != 0
}

#[multiversion(targets("x86_64+avx2"))]
fn update_times<F: Fn(u32) -> u32>(times: &mut ByteMap<u32>, bytes: ByteSet<'_>, nest: &LoopNest, transform: F) {
    times.update_and_canonicalize(bytes, transform, |time| nest.canonicalize_timestamp(time));
}
