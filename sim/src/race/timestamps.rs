//! The loop-race rule: which accesses of concurrent iterations conflict. Single and batched accesses both use it.
//!
//! Each byte has the timestamp of its last write, and of one access of each other class. A concurrent access is kept in
//! preference to a later one, which is sufficient to find every race because loops nest.

use super::access_class::AccessClass;
use super::loop_nest::{AllocationScope, LoopNest, Parallelism, RunningLoop};
use super::scalar_history::{ScalarConflict, ScalarHistory};
use super::timestamp_map::{AccessedBytes, TimestampMap};
use crate::collections::ByteMap;
use crate::diagnostics::AccessKind;
use crate::memory::Site;

/// A `Read`, `Write` or `Rewrite` of one allocation, at the current time of the loop nest.
#[derive(Clone)]
pub(crate) struct LoopAccess<'a> {
    pub bytes: AccessedBytes<'a>,
    pub kind: AccessKind,
    pub is_atomic: bool,
    pub site: Site,
    pub scope: AllocationScope,
    /// Whether the rule for scalars applies. See `LoopRaceDetector::describe_access`.
    pub is_scalar: bool,
}

/// The relation between an access and the accesses of concurrent iterations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopConflict {
    /// A race with an access of `earlier_kind` in another iteration of the loop at `loop_site`.
    Race { earlier_kind: AccessKind, earlier_site: Option<Site>, loop_site: Site, parallelism: Parallelism },
    /// A read of a scalar after the loop at `loop_site`, whose iterations stored different values in it.
    ReadAfterLoop { write_site: Option<Site>, loop_site: Site },
    /// The access stores the value that another iteration stored. It is not a race. `loop_start_time` is a timestamp
    /// that is concurrent in the same loop as that store.
    RepeatedStore { loop_start_time: u32 },
}

/// The site that all the accesses of one class to an allocation have in one loop nest.
#[derive(Clone, Copy, Debug, Default)]
struct UniqueSite {
    /// The start time of the last nest that had such an access.
    nest_start_time: u32,
    /// `None` if the accesses have different sites.
    site: Option<Site>,
}

impl UniqueSite {
    #[inline(always)]
    fn add_site(&mut self, site: Site, nest: &LoopNest) {
        self.site = (!self.is_in_nest(nest) || self.site == Some(site)).then_some(site);
        self.nest_start_time = nest.start_time();
    }

    #[inline(always)]
    fn is_in_nest(&self, nest: &LoopNest) -> bool {
        self.nest_start_time == nest.start_time()
    }
}

/// The fixed-size part of the history. It is all that an access to a scalar changes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AccessSummary {
    sites: [UniqueSite; AccessClass::COUNT],
    scalar: ScalarHistory,
}

/// The access history of one allocation.
///
/// In each method, `is_concurrent` must be equivalent to [`LoopNest::is_concurrent`] for the scope of the access.
#[derive(Debug, Default)]
pub(super) struct AccessTimestamps {
    pub summary: AccessSummary,
    times: [TimestampMap; AccessClass::COUNT],
}

impl AccessTimestamps {
    #[inline(always)]
    pub fn has_atomic_write(&self, nest: &LoopNest) -> bool {
        self.summary.sites[AccessClass::AtomicWrite as usize].is_in_nest(nest)
    }

    #[inline(always)]
    pub fn find_conflict(
        &mut self,
        access: &LoopAccess<'_>,
        nest: &LoopNest,
        is_concurrent: impl Fn(u32) -> bool + Copy,
    ) -> Option<LoopConflict> {
        if access.is_scalar {
            return self.find_scalar_conflict(access, nest);
        }
        let class = AccessClass::new(access.kind, access.is_atomic);
        for earlier_class in AccessClass::SEARCH_ORDER {
            if class.conflicts_with(earlier_class)
                && let Some(times) =
                    self.times[earlier_class as usize].find_concurrent(&access.bytes, nest, is_concurrent)
                && let Some(running) = find_first_concurrent_loop(times, access, nest)
            {
                let is_repeated_store =
                    access.kind == AccessKind::Rewrite && !access.is_atomic && earlier_class == AccessClass::Write;
                return Some(if is_repeated_store {
                    LoopConflict::RepeatedStore { loop_start_time: running.earlier_iterations.start }
                } else {
                    self.create_race(earlier_class, running)
                });
            }
        }
        None
    }

    fn find_scalar_conflict(&self, access: &LoopAccess<'_>, nest: &LoopNest) -> Option<LoopConflict> {
        Some(match self.summary.scalar.find_conflict(access.kind, access.scope, nest)? {
            ScalarConflict::Race(kind, running) => self.create_race(AccessClass::new(kind, false), running),
            ScalarConflict::ReadAfterLoop(loop_site) => {
                let write_site = self.summary.sites[AccessClass::Write as usize].site;
                LoopConflict::ReadAfterLoop { write_site, loop_site }
            }
        })
    }

    #[cold]
    fn create_race(&self, earlier_class: AccessClass, running: &RunningLoop) -> LoopConflict {
        LoopConflict::Race {
            earlier_kind: earlier_class.to_access_kind(),
            earlier_site: self.summary.sites[earlier_class as usize].site,
            loop_site: running.site,
            parallelism: running.parallelism,
        }
    }

    /// Adds `access` to the history. `conflict` is the result of [`Self::find_conflict`].
    #[inline(always)]
    pub fn record_access(
        &mut self,
        access: &LoopAccess<'_>,
        conflict: Option<LoopConflict>,
        nest: &LoopNest,
        is_concurrent: impl Fn(u32) -> bool + Copy,
    ) {
        let now = nest.current_time();
        let class = AccessClass::new(access.kind, access.is_atomic);
        self.summary.sites[class as usize].add_site(access.site, nest);
        if access.kind == AccessKind::Rewrite && !access.is_atomic {
            self.summary.sites[AccessClass::Write as usize].add_site(access.site, nest);
        }
        if access.is_scalar {
            if matches!(conflict, Some(LoopConflict::Race { .. })) {
                self.summary.scalar.record_race(nest);
            }
            return self.summary.scalar.record_access(access.kind, access.scope, nest);
        }
        let (merged_time, is_write) = match conflict {
            // This iteration becomes the writer, so it may read the value. The other store becomes a concurrent read.
            Some(LoopConflict::RepeatedStore { loop_start_time }) => (Some(loop_start_time), true),
            _ if class == AccessClass::Write => (None, true),
            _ => (Some(now), false),
        };
        if let Some(merged_time) = merged_time {
            self.times[class as usize].record_time(&access.bytes, merged_time, nest, is_concurrent);
        }
        if is_write {
            self.times[AccessClass::Write as usize].record_time(&access.bytes, now, nest, |_| false);
        }
    }
}

/// The loop in which the first concurrent timestamp of `access.bytes` is concurrent.
#[inline(never)]
fn find_first_concurrent_loop<'n>(
    times: &ByteMap<u32>,
    access: &LoopAccess<'_>,
    nest: &'n LoopNest,
) -> Option<&'n RunningLoop> {
    times.fold(access.bytes.set.clone(), None, |first, time| {
        first.or_else(|| nest.find_concurrent_loop(time, access.scope))
    })
}
