//! The allocations of all memory spaces, indexed by the slot field of an address.

use std::ops::{Index, IndexMut};

use super::address::{Address, MAX_ALLOCATION_SIZE, MAX_SLOTS, Span};
use super::allocation::{Allocation, Layout, MemorySpace, Site, Storage};
use super::slot_allocator::SlotAllocators;
use crate::collections::prefetch_value;

/// An allocation exceeded the capacity of `space`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutOfMemory {
    pub space: MemorySpace,
    pub available_bytes: u64,
}

#[derive(Debug)]
pub(crate) struct Memory<Extra> {
    slots: Vec<Allocation<Extra>>,
    allocators: SlotAllocators,
    /// The remaining capacity of the host, which also stores the memory of the devices.
    available_host_bytes: u64,
    available_device_bytes: Vec<u64>,
}

impl<Extra: Default> Memory<Extra> {
    pub fn new(host_capacity: u64, device_capacities: Vec<u64>) -> Self {
        Self {
            slots: vec![Allocation::default()],
            allocators: SlotAllocators::default(),
            available_host_bytes: host_capacity,
            available_device_bytes: device_capacities,
        }
    }

    /// Allocates poisoned bytes, unless it is given them. The caller must initialize `extra`, which has the slot's previous value.
    #[inline(always)]
    pub fn allocate(
        &mut self,
        layout: Layout,
        space: MemorySpace,
        storage: Storage,
        site: Site,
        poisoned_bytes: Option<Vec<u8>>,
    ) -> Result<&mut Allocation<Extra>, OutOfMemory> {
        if let MemorySpace::Device(device) = space
            && layout.len > self.available_device_bytes[device]
        {
            return Err(OutOfMemory { space, available_bytes: self.available_device_bytes[device] });
        }
        let host_error = OutOfMemory { space: MemorySpace::Host, available_bytes: self.available_host_bytes };
        (layout.len <= self.available_host_bytes.min(MAX_ALLOCATION_SIZE)).ok_or(host_error)?;
        let slot = self.allocate_slot(storage).ok_or(host_error)?;
        let allocation = &mut self.slots[slot];
        allocation.begin_lifetime(slot, layout, space, storage, site, poisoned_bytes).ok_or(host_error)?;
        self.available_host_bytes -= layout.len;
        if let MemorySpace::Device(device) = space {
            self.available_device_bytes[device] -= layout.len;
        }
        Ok(allocation)
    }

    #[inline(always)]
    fn allocate_slot(&mut self, storage: Storage) -> Option<usize> {
        let allocator = self.allocators.select_allocator(storage);
        if let Some(slot) = allocator.pop_expired_slot() {
            // The quarantine is larger than the first-level cache.
            allocator.peek_oldest_slot().into_iter().for_each(|next| prefetch_value(&self.slots[next]));
            return Some(slot);
        }
        if self.slots.len() == MAX_SLOTS {
            return self.allocators.evict_slot();
        }
        self.slots.push(Allocation::default());
        Some(self.slots.len() - 1)
    }
}

impl<Extra> Memory<Extra> {
    /// Frees the live allocation that contains `address`.
    #[inline]
    pub fn deallocate(&mut self, address: Address, site: Site) {
        let allocation = &mut self.slots[address.slot()];
        allocation.end_lifetime(site);
        self.available_host_bytes += allocation.span().len;
        if let MemorySpace::Device(device) = allocation.space() {
            self.available_device_bytes[device] += allocation.span().len;
        }
        self.quarantine_if_unused(address);
    }

    /// Prevents the reuse of the slot of `address`, even after deallocation, until a matching [`Self::unpin_slot`].
    #[inline]
    pub fn pin_slot(&mut self, address: Address) {
        self[address].pin_count += 1;
    }

    #[inline]
    pub fn unpin_slot(&mut self, address: Address) {
        self[address].pin_count -= 1;
        self.quarantine_if_unused(address);
    }

    #[inline]
    fn quarantine_if_unused(&mut self, address: Address) {
        let allocation = &self.slots[address.slot()];
        if !allocation.is_live() && !allocation.is_pinned() {
            self.allocators.select_allocator(allocation.storage()).quarantine_slot(address.slot());
        }
    }

    pub fn slots(&self) -> &[Allocation<Extra>] {
        &self.slots
    }

    pub fn available_device_bytes(&self, device: usize) -> u64 {
        self.available_device_bytes[device]
    }

    /// The live or freed allocation that an unchecked `address` refers to.
    #[inline(always)]
    pub fn find_allocation(&self, address: Address) -> Option<&Allocation<Extra>> {
        let allocation = self.slots.get(address.slot())?;
        (address.slot() != 0 && allocation.span().start.is_same_allocation(address)).then_some(allocation)
    }

    /// Whether `address` refers to an earlier generation of its slot.
    pub fn is_slot_reused(&self, address: Address) -> bool {
        let is_well_formed = (1..self.slots.len()).contains(&address.slot()) && address.0 >> 63 == 0;
        is_well_formed && self.find_allocation(address).is_none()
    }

    /// The allocation that `address` refers to, if a memory space in `space_mask` may access it. Bounds are unchecked.
    #[inline(always)]
    pub fn find_accessible(&self, address: Address, space_mask: u64) -> Option<&Allocation<Extra>> {
        let allocation = self.slots.get(address.slot())?;
        (allocation.is_accessible_from(space_mask) && allocation.span().start.is_same_allocation(address))
            .then_some(allocation)
    }

    /// The accessible allocation in the slot of `address`, and the offset in it. That is out of bounds for an address
    /// of another generation.
    #[inline(always)]
    pub fn locate_address(&self, address: Address, space_mask: u64) -> Option<(&Allocation<Extra>, usize)> {
        let allocation = self.slots.get(address.slot())?;
        // A negative offset stays out of bounds, and the end of an access cannot overflow.
        let offset = (address.offset_from(allocation.span().start) as usize).min(isize::MAX as usize);
        allocation.is_accessible_from(space_mask).then_some((allocation, offset))
    }

    #[inline(always)]
    pub fn locate_address_mut(&mut self, address: Address, space_mask: u64) -> Option<(&mut Allocation<Extra>, usize)> {
        let (_, offset) = self.locate_address(address, space_mask)?;
        Some((&mut self[address], offset))
    }

    /// The allocation that contains all of `span`, if a memory space in `space_mask` may access it.
    #[inline(always)]
    pub fn resolve_span(&self, span: Span, space_mask: u64) -> Option<&Allocation<Extra>> {
        let allocation = self.slots.get(span.start.slot())?;
        (allocation.is_accessible_from(space_mask) && allocation.contains(span)).then_some(allocation)
    }

    #[inline(always)]
    pub fn resolve_span_mut(&mut self, span: Span, space_mask: u64) -> Option<&mut Allocation<Extra>> {
        let allocation = self.slots.get_mut(span.start.slot())?;
        (allocation.is_accessible_from(space_mask) && allocation.contains(span)).then_some(allocation)
    }

    /// The bytes of an unchecked `span` in any memory space, or `None` if it is not within a live allocation.
    #[inline(always)]
    pub fn peek_bytes(&self, span: Span) -> Option<&[u8]> {
        let allocation = self.find_accessible(span.start, u64::MAX)?;
        allocation.bytes().get(span.start.byte_index()..)?.get(..span.len as usize)
    }

    /// The allocations of two checked addresses, or `None` if they are the same allocation.
    #[inline(always)]
    pub fn get_disjoint_mut(&mut self, first: Address, second: Address) -> Option<[&mut Allocation<Extra>; 2]> {
        self.slots.get_disjoint_mut([first.slot(), second.slot()]).ok()
    }

    /// Copies between checked ranges, which may overlap. It does not update `extra`.
    #[inline]
    pub fn copy_bytes(&mut self, destination: Address, source: Span) {
        let destination_range = Span::new(destination, source.len).byte_range();
        match self.get_disjoint_mut(destination, source.start) {
            Some([to, from]) => to.bytes_mut()[destination_range].copy_from_slice(&from.bytes()[source.byte_range()]),
            None => self[destination].bytes_mut().copy_within(source.byte_range(), destination_range.start),
        }
    }

    /// The bytes of a checked `span`.
    #[inline]
    pub fn bytes(&self, span: Span) -> &[u8] {
        &self[span.start].bytes()[span.byte_range()]
    }

    #[inline(always)]
    pub fn bytes_mut(&mut self, span: Span) -> &mut [u8] {
        &mut self[span.start].bytes_mut()[span.byte_range()]
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Allocation<Extra>> {
        self.slots.iter_mut()
    }
}

/// Requires a checked address.
impl<Extra> Index<Address> for Memory<Extra> {
    type Output = Allocation<Extra>;

    #[inline(always)]
    fn index(&self, address: Address) -> &Self::Output {
        &self.slots[address.slot()]
    }
}

impl<Extra> IndexMut<Address> for Memory<Extra> {
    #[inline(always)]
    fn index_mut(&mut self, address: Address) -> &mut Self::Output {
        &mut self.slots[address.slot()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::slot_allocator::QUARANTINE_LEN;

    #[test]
    fn slots_are_reused_in_fifo_order_after_quarantine() {
        let mut memory = Memory::<()>::new(1, Vec::new());
        for iteration in 0..3 * QUARANTINE_LEN {
            let allocation =
                memory.allocate(Layout::bytes(1), MemorySpace::Host, Storage::Heap, Site(0), None).unwrap();
            let address = allocation.span().start;
            assert_eq!(address.slot(), 1 + iteration % (QUARANTINE_LEN + 1));
            memory.deallocate(address, Site(0));
        }
    }
}
