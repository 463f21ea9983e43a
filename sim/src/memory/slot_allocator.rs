//! Slot reuse. A freed slot keeps its allocation's metadata in a quarantine, for use-after-free reports.

use std::collections::VecDeque;

use super::allocation::Storage;

/// A freed slot is not reused until its allocator has freed this many others.
pub(super) const QUARANTINE_LEN: usize = 1024;

/// A first-in, first-out list of freed slots.
#[derive(Debug, Default)]
pub(super) struct SlotAllocator {
    freed_slots: VecDeque<u32>,
}

impl SlotAllocator {
    /// Removes the oldest freed slot, if its quarantine has ended.
    #[inline(always)]
    pub fn pop_expired_slot(&mut self) -> Option<usize> {
        if self.freed_slots.len() > QUARANTINE_LEN { self.pop_oldest_slot() } else { None }
    }

    #[inline(always)]
    fn pop_oldest_slot(&mut self) -> Option<usize> {
        self.freed_slots.pop_front().map(|slot| slot as usize)
    }

    #[inline(always)]
    pub fn peek_oldest_slot(&self) -> Option<usize> {
        self.freed_slots.front().map(|&slot| slot as usize)
    }

    #[inline]
    pub fn quarantine_slot(&mut self, slot: usize) {
        self.freed_slots.push_back(slot as u32);
    }
}

/// Separate allocators, so that calls and data clauses do not evict the metadata of freed heap allocations.
#[derive(Debug, Default)]
pub(super) struct SlotAllocators {
    stack_frames: SlotAllocator,
    heap: SlotAllocator,
    device_copies: SlotAllocator,
}

impl SlotAllocators {
    #[inline(always)]
    pub fn select_allocator(&mut self, storage: Storage) -> &mut SlotAllocator {
        match storage {
            Storage::Stack | Storage::Temporary => &mut self.stack_frames,
            Storage::Static | Storage::Constant | Storage::Heap | Storage::Malloc => &mut self.heap,
            Storage::Mapped => &mut self.device_copies,
        }
    }

    /// Ends the quarantine of one slot early, for when the address space has no unused slot.
    #[cold]
    pub fn evict_slot(&mut self) -> Option<usize> {
        [&mut self.stack_frames, &mut self.device_copies, &mut self.heap]
            .into_iter()
            .find_map(SlotAllocator::pop_oldest_slot)
    }
}
