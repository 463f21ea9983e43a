//! The loop-race rule for a scalar that compilers privatize (EXE-11).
//!
//! Each iteration may write such a scalar and then read it. Only a value that crosses iterations is a race, and so is
//! the use of one after the loop.

use super::loop_nest::{AllocationScope, LoopNest, RunningLoop};
use crate::diagnostics::AccessKind;
use crate::memory::Site;

pub(super) enum ScalarConflict<'n> {
    /// A race with an access of this kind in another iteration of this loop.
    Race(AccessKind, &'n RunningLoop),
    /// A read after the loop at this site, whose iterations stored different values.
    ReadAfterLoop(Site),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScalarHistory {
    read_time: u32,
    /// The time of the last `Write` or `Rewrite`.
    store_time: u32,
    /// The time of the last `Write`.
    change_time: u32,
    /// The start time and the site of a loop whose iterations stored different values, with no store since its end.
    overwriting_loop: Option<(u32, Site)>,
    /// The time of the last race. It makes a read after the same loop redundant to report.
    race_time: u32,
}

impl ScalarHistory {
    pub fn find_conflict<'n>(
        &self,
        kind: AccessKind,
        scope: AllocationScope,
        nest: &'n LoopNest,
    ) -> Option<ScalarConflict<'n>> {
        match kind {
            AccessKind::Read => {
                if let Some(writer) = nest.find_concurrent_loop(self.store_time, scope) {
                    let is_changed_in_loop = self.change_time >= writer.earlier_iterations.start;
                    return is_changed_in_loop.then_some(ScalarConflict::Race(AccessKind::Write, writer));
                }
                // Stores between loop nests are not recorded, so a loop of an earlier nest proves nothing.
                let (start_time, site) = self.overwriting_loop?;
                let has_ended = start_time >= nest.start_time() && !nest.is_running(start_time);
                (has_ended && self.race_time < start_time).then_some(ScalarConflict::ReadAfterLoop(site))
            }
            AccessKind::Write => {
                let reader = nest.find_concurrent_loop(self.read_time, scope)?;
                let is_first_store_in_loop = self.store_time < reader.earlier_iterations.start;
                is_first_store_in_loop.then_some(ScalarConflict::Race(AccessKind::Read, reader))
            }
            _ => None,
        }
    }

    pub fn record_race(&mut self, nest: &LoopNest) {
        self.race_time = nest.current_time();
    }

    #[inline(always)]
    pub fn record_access(&mut self, kind: AccessKind, scope: AllocationScope, nest: &LoopNest) {
        let now = nest.current_time();
        if kind == AccessKind::Read {
            if !nest.is_concurrent(self.read_time, scope) {
                self.read_time = now;
            }
            return;
        }
        // In `kernels`, a compiler must preserve the last value of a scalar that it privatizes.
        if scope != AllocationScope::Global {
            self.overwriting_loop.take_if(|&mut (start_time, _)| !nest.is_running(start_time));
            if kind == AccessKind::Write && self.overwriting_loop.is_none() {
                let writer = nest.find_concurrent_loop(self.store_time, scope);
                self.overwriting_loop = writer.map(|writer| (writer.earlier_iterations.start, writer.site));
            }
        }
        self.store_time = now;
        if kind == AccessKind::Write {
            self.change_time = now;
        }
    }
}
