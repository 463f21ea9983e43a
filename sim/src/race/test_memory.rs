//! A memory that has only the state which the race detectors require.

use super::loop_nest::AllocationScope;
use super::state::{HasRaceState, RaceState};
use crate::coherence::{HasShadow, Shadow};
use crate::memory::{Address, Layout, Memory, MemorySpace, Site, Storage};

pub(super) type TestMemory = Memory<(Shadow, RaceState)>;

impl HasShadow for (Shadow, RaceState) {
    fn shadow(&self) -> &Shadow {
        &self.0
    }

    fn shadow_mut(&mut self) -> &mut Shadow {
        &mut self.0
    }
}

impl HasRaceState for (Shadow, RaceState) {
    fn race_state(&self) -> &RaceState {
        &self.1
    }

    fn race_state_mut(&mut self) -> &mut RaceState {
        &mut self.1
    }
}

impl TestMemory {
    pub fn create_unlimited() -> Self {
        Self::new(u64::MAX, Vec::new())
    }

    pub fn allocate_variable(&mut self, layout: Layout, storage: Storage, scope: AllocationScope) -> Address {
        let allocation = self.allocate(layout, MemorySpace::Host, storage, Site(0), None).unwrap();
        allocation.extra = (Shadow::new_uninitialized(layout), RaceState::new(scope));
        allocation.span().start
    }
}
