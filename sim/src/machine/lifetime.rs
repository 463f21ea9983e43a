//! Allocation, initialization and deallocation.

use super::Machine;
use crate::coherence::ShadowEntry;
use crate::diagnostics::{AccessKind, Error, ErrorKind, Hazard, Result};
use crate::memory::{Address, AllocationInfo, Layout, MemorySpace, POISON_BYTE, Site, Span, Storage};
use crate::race::AllocationScope;

impl Machine {
    /// Allocates undefined memory. Static and constant storage is on the host, [`Storage::Malloc`] is on the current
    /// device, and other storage is in [`Self::memory_space`].
    pub fn allocate(&mut self, layout: Layout, storage: Storage, site: Site) -> Result<Address> {
        let (space, scope) = match storage {
            Storage::Static | Storage::Constant => (MemorySpace::Host, AllocationScope::Global),
            Storage::Malloc | Storage::Mapped if !self.shares_memory() => {
                (self.current_device(), AllocationScope::Global)
            }
            _ if !self.is_in_kernel() => (self.memory_space(), AllocationScope::Global),
            _ if self.memory.loop_races.nest().is_in_loop() => (self.memory_space(), AllocationScope::Iteration),
            _ => (self.memory_space(), AllocationScope::Gang),
        };
        self.memory.allocate(layout, space, storage, scope, site)
    }

    /// Allocates undefined memory in the running kernel that all its gangs share, as they do its arguments.
    pub fn allocate_kernel_argument(&mut self, layout: Layout, site: Site) -> Result<Address> {
        self.memory.allocate(layout, self.memory_space(), Storage::Stack, AllocationScope::Global, site)
    }

    /// Ends the lifetime of the variable at `old` and starts a new one, as a new iteration or invocation does.
    pub fn reallocate(&mut self, old: Address, layout: Layout, storage: Storage, site: Site) -> Result<Address> {
        let span = Span::new(old, layout.len);
        if let Some(allocation) = self.memory.allocations.resolve_span_mut(span, self.context.accessible_space_mask())
            && allocation.span() == span
            && !allocation.is_pinned()
            && !allocation.extra.needs_access_checks()
        {
            let written_len = allocation.extra.reset_contents();
            allocation.bytes_mut()[..written_len].fill(POISON_BYTE);
            return Ok(old);
        }
        self.deallocate(old, site)?;
        self.allocate(layout, storage, site)
    }

    /// Frees the allocation that starts at `base`, in any memory space.
    pub fn deallocate(&mut self, base: Address, site: Site) -> Result<()> {
        let empty_span = Span::new(base, 0);
        let Some(allocation) = self.memory.allocations.resolve_span(empty_span, u64::MAX) else {
            return Err(self.memory.create_access_error(empty_span, Some(AccessKind::Free), self.memory_space(), site));
        };
        let span = allocation.span();
        if span.start != base || matches!(allocation.storage(), Storage::Static | Storage::Constant | Storage::Mapped) {
            return Err(Error::new(site, ErrorKind::InvalidFree { allocation: allocation.to_info() }));
        }
        if allocation.is_pinned()
            && let Some(&mapping) = self.environment.find_on_any_device(span)
        {
            self.memory.events.report_hazard(site, Hazard::FreedWhileMapped { mapping });
        }
        self.memory.deallocate(span, self.context.kernel_queue(), site);
        Ok(())
    }

    /// Calls `initializer` on `len` bytes of static or constant memory, from any memory space, and marks them valid.
    ///
    /// # Panics
    /// If the bytes are not within a live allocation.
    pub fn initialize_static(&mut self, start: Address, len: u64, initializer: impl FnOnce(&mut [u8])) {
        let span = Span::new(start, len);
        initializer(self.memory.allocations.bytes_mut(span));
        self.memory.allocations.set_shadow(span, ShadowEntry::SHARED);
    }

    /// Fills the static allocation at `base` with zeros, as a loader does. Its bytes stay undefined.
    ///
    /// # Panics
    /// If `base` refers to no allocation.
    pub fn zero_fill_static(&mut self, base: Address) {
        self.memory.allocations[base].bytes_mut().fill(0);
    }

    /// The live or freed allocation that `address` refers to.
    pub fn allocation_info(&self, address: Address) -> Option<AllocationInfo> {
        self.memory.allocations.find_allocation(address).map(|allocation| allocation.to_info())
    }

    /// The [`Layout::element_size`] of the allocation that `address` refers to.
    pub fn element_size(&self, address: Address) -> Option<u8> {
        self.memory.allocations.find_allocation(address).map(|allocation| allocation.layout().element_size)
    }
}
