//! The definition of concurrent gangs, workers and vector lanes (EXE-3).
//!
//! A logical clock advances at each iteration of an independent loop. An earlier timestamp is concurrent with the
//! current time if it is in an earlier iteration of a loop that is still running.

use crate::memory::Site;

/// The execution units among which an independent loop's iterations are distributed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parallelism {
    /// The gangs of a compute region, as an outermost loop. Only accesses in nested loops are checked.
    Region,
    /// Gangs only, which do not share gang-private variables.
    Gang,
    /// The workers or vector lanes of a gang, and possibly gangs too.
    Lanes,
}

/// The execution units that share an allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum AllocationScope {
    /// Allocated outside any kernel.
    #[default]
    Global,
    /// Allocated by a kernel outside its independent loops, so each gang has a private instance.
    Gang,
    /// Allocated by a kernel in an iteration of an independent loop.
    Iteration,
}

/// The timestamps of the earlier iterations of one running loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ConcurrentInterval {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl ConcurrentInterval {
    #[inline(always)]
    pub fn contains(self, timestamp: u32) -> bool {
        timestamp.wrapping_sub(self.start) < self.len
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RunningLoop {
    /// It ends at the start time of the current iteration.
    pub earlier_iterations: ConcurrentInterval,
    pub parallelism: Parallelism,
    pub site: Site,
}

impl RunningLoop {
    /// Whether different iterations access the same instance of an allocation with `scope`.
    #[inline(always)]
    fn shares_scope(&self, scope: AllocationScope) -> bool {
        scope != AllocationScope::Gang || self.parallelism == Parallelism::Lanes
    }
}

/// The running independent loops, outermost first, and the logical clock.
#[derive(Debug, Default)]
pub(crate) struct LoopNest {
    loops: Vec<RunningLoop>,
    current_time: u32,
}

impl LoopNest {
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    /// Whether execution is in a loop, as opposed to host code or gang-redundant code.
    pub fn is_in_loop(&self) -> bool {
        self.loops.last().is_some_and(|innermost| innermost.parallelism != Parallelism::Region)
    }

    #[inline(always)]
    pub(super) fn current_time(&self) -> u32 {
        self.current_time
    }

    /// The start time of the outermost loop, which identifies the nest.
    #[inline(always)]
    pub(super) fn start_time(&self) -> u32 {
        self.loops[0].earlier_iterations.start
    }

    /// Whether the loop that started at `start_time` has not ended.
    pub(super) fn is_running(&self, start_time: u32) -> bool {
        self.loops.iter().any(|running| running.earlier_iterations.start == start_time)
    }

    /// Whether each iteration of the innermost loop has a private instance of an allocation with `scope`.
    pub(super) fn is_private_to_iterations(&self, scope: AllocationScope) -> bool {
        self.loops.last().is_some_and(|innermost| !innermost.shares_scope(scope))
    }

    #[inline(always)]
    fn iter_sharing_loops(&self, scope: AllocationScope) -> impl Iterator<Item = &RunningLoop> {
        self.loops.iter().rev().filter(move |running| running.shares_scope(scope))
    }

    /// The disjoint intervals of the timestamps that are concurrent, for an allocation with `scope`.
    #[inline(always)]
    pub fn iter_concurrent_intervals(&self, scope: AllocationScope) -> impl Iterator<Item = ConcurrentInterval> {
        self.iter_sharing_loops(scope).map(|running| running.earlier_iterations)
    }

    /// The loop whose concurrent interval contains `timestamp`.
    #[inline(always)]
    pub(super) fn find_concurrent_loop(&self, timestamp: u32, scope: AllocationScope) -> Option<&RunningLoop> {
        self.iter_sharing_loops(scope).find(|running| running.earlier_iterations.contains(timestamp))
    }

    #[inline(always)]
    pub fn is_concurrent(&self, timestamp: u32, scope: AllocationScope) -> bool {
        self.find_concurrent_loop(timestamp, scope).is_some()
    }

    /// The least timestamp that is concurrent in the same loops as `timestamp`, now and at every later time.
    pub(super) fn canonicalize_timestamp(&self, timestamp: u32) -> u32 {
        let mut intervals = self.loops.iter().map(|running| running.earlier_iterations);
        match intervals.rfind(|interval| interval.start <= timestamp) {
            Some(interval) if interval.contains(timestamp) => interval.start,
            Some(interval) => interval.start + interval.len,
            None => 0,
        }
    }

    pub(super) fn push_loop(&mut self, parallelism: Parallelism, site: Site) {
        self.current_time += 1;
        let earlier_iterations = ConcurrentInterval { start: self.current_time, len: 0 };
        self.loops.push(RunningLoop { earlier_iterations, parallelism, site });
    }

    #[inline]
    pub(super) fn begin_iteration(&mut self) {
        self.current_time += 1;
        if let Some(innermost) = self.loops.last_mut() {
            innermost.earlier_iterations.len = self.current_time - innermost.earlier_iterations.start;
        }
    }

    pub(super) fn pop_loop(&mut self) {
        self.loops.pop();
    }

    /// Restarts the clock, and makes every interval empty. The caller must discard all timestamps.
    pub(super) fn reset_clock(&mut self) {
        self.current_time = 0;
        for running in std::mem::take(&mut self.loops) {
            self.push_loop(running.parallelism, running.site);
        }
    }

    #[cfg(test)]
    pub(super) fn set_current_time(&mut self, time: u32) {
        self.current_time = time;
    }
}
