//! The state that the race detectors keep for each allocation.

use super::footprints::FootprintTable;
use super::gang_history::GangHistory;
use super::loop_nest::AllocationScope;
use super::timestamps::AccessTimestamps;
use crate::coherence::HasShadow;

#[derive(Debug, Default)]
pub(crate) struct RaceState {
    pub(super) scope: AllocationScope,
    /// For a stack variable of an iteration, the number of loops around it. Only inner loops can race on it.
    pub(super) local_depth: Option<u8>,
    /// The serial number of the last allocation filter that included it.
    pub(super) filter_serial: u32,
    pub(super) timestamps: Option<Box<AccessTimestamps>>,
    pub(super) gang_history: Option<Box<GangHistory>>,
    /// `None` unless a queued operation that the host has not waited for accessed the allocation.
    pub(super) footprints: Option<Box<FootprintTable>>,
}

impl RaceState {
    #[inline(always)]
    pub fn new(scope: AllocationScope) -> Self {
        Self { scope, ..Self::default() }
    }

    #[inline(always)]
    pub fn discard_history(&mut self) {
        if self.timestamps.is_some() || self.gang_history.is_some() || self.footprints.is_some() {
            self.timestamps = None;
            self.gang_history = None;
            self.footprints = None;
        }
    }

    #[inline(always)]
    pub fn scope(&self) -> AllocationScope {
        self.scope
    }

    /// Whether a synchronous access can race with a queued operation.
    #[inline(always)]
    pub fn has_queued_accesses(&self) -> bool {
        self.footprints.is_some()
    }
}

/// Per-allocation state that includes a [`RaceState`].
pub(crate) trait HasRaceState: HasShadow {
    fn race_state(&self) -> &RaceState;
    fn race_state_mut(&mut self) -> &mut RaceState;
}
