//! Prefetches for operations on mapped data. They change no result.
//!
//! With many entries, each cache line that a directive uses is a miss. These hints let the misses overlap.

use super::Machine;
use crate::coherence::HasShadow;
use crate::collections::{prefetch_element, prefetch_value};
use crate::memory::Span;

/// With fewer allocations than this, the slots stay in the cache.
const MIN_SLOT_COUNT: usize = 2048;

impl Machine {
    /// Prefetches both ends of the host range `data`, and its entry and device copy.
    #[inline(never)]
    pub(super) fn prefetch_mapping(&mut self, data: Span) {
        let allocations = &self.memory.allocations;
        if allocations.slots().len() < MIN_SLOT_COUNT || data.start.is_device() {
            return;
        }
        let Some(host) = allocations.find_allocation(data.start) else { return };
        for offset in [data.start.byte_index(), data.last_address().byte_index()] {
            prefetch_element(host.bytes(), offset);
            host.extra.shadow().prefetch_entry(offset);
        }
        let device = self.device_num();
        if let Some(device_slot) = self.environment.prefetch_entry(device, data) {
            prefetch_value(&allocations.slots()[device_slot]);
        }
    }
}
