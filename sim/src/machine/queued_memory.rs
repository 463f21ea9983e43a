//! The memory operations of the data actions, with the checkers applied to each.

use super::checked_memory::{AllocationExtra, CheckedMemory};
use crate::coherence::ShadowEntry;
use crate::diagnostics::{AccessKind, EventKind, Hazard, Mapping, Result, TransferDirection};
use crate::mapping::{DataEnvironment, MappingState, MemoryInterface};
use crate::memory::{Address, Layout, Memory, MemorySpace, Site, Span, Storage};
use crate::race::{AllocationScope, QueueId};

/// The memory as one directive accesses it: on `queue`, or synchronously if that is `None`.
pub(super) struct QueuedMemory<'a> {
    pub memory: &'a mut CheckedMemory,
    pub queue: Option<QueueId>,
}

impl MemoryInterface for QueuedMemory<'_> {
    type Extra = AllocationExtra;

    #[inline]
    fn memory(&self) -> &Memory<AllocationExtra> {
        &self.memory.allocations
    }

    fn mapping_state_mut(&mut self, address: Address) -> &mut MappingState {
        self.memory.mapping_state_mut(address)
    }

    #[inline]
    fn check_range(&self, span: Span, space: MemorySpace, site: Site) -> Result<()> {
        self.memory.check_range(span, None, space, site).map(drop)
    }

    fn allocate_device_copy(&mut self, host: Span, device: usize, site: Site) -> Result<Address> {
        let layout = Layout { len: host.len, ..self.memory.allocations[host.start].layout() };
        let address = self.memory.allocate(
            layout,
            MemorySpace::Device(device),
            Storage::Mapped,
            AllocationScope::Global,
            site,
        )?;
        self.memory.allocations[address].set_host_address(host.start);
        Ok(address)
    }

    fn free_device_copy(&mut self, copy: Span, site: Site) {
        self.memory.deallocate(copy, self.queue, site);
    }

    fn link_copies(&mut self, entry: &Mapping) {
        let allocations = &mut self.memory.allocations;
        allocations.pin_slot(entry.host.start);
        allocations.pin_slot(entry.device_address);
        allocations.mark_shared(entry.host);
        // Any other device copy is new, so it has no exclusive bytes.
        if entry.is_user_mapped {
            allocations.mark_shared(entry.device_span());
        }
    }

    fn unlink_copies(&mut self, environment: &DataEnvironment, entry: &Mapping, site: Site) {
        self.memory.coherence_context(environment).mark_unmapped(entry.host, entry.device_span(), site);
        self.memory.allocations.unpin_slot(entry.host.start);
        self.memory.allocations.unpin_slot(entry.device_address);
    }

    fn transfer_data(&mut self, environment: &DataEnvironment, destination: Span, source: Span, site: Site) {
        self.memory.check_copy_race(destination, source, self.queue, site);
        let is_tracing = self.memory.events.is_tracing();
        if is_tracing {
            self.trace_transfer(destination, source, site);
        }
        self.memory.coherence_context(environment).transfer_data(destination, source, is_tracing, site);
    }

    fn zero_fill_copy(&mut self, environment: &DataEnvironment, copy: Span, site: Site) {
        self.memory.check_async_race(copy, AccessKind::Write, self.queue, site);
        self.memory.coherence_context(environment).mark_zero_filled(copy);
        self.memory.allocations.bytes_mut(copy).fill(0);
    }

    fn write_device_pointer(&mut self, host: Span, copy: Span, value: &[u8], site: Site) {
        if self.memory.allocations.bytes(copy) != value {
            self.memory.check_async_race(copy, AccessKind::Write, self.queue, site);
            self.memory.allocations.bytes_mut(copy).copy_from_slice(value);
        }
        self.memory.allocations.set_shadow(copy, ShadowEntry::SHARED);
        self.memory.allocations.mark_shared(host);
    }

    #[inline]
    fn trace_event(&mut self, site: Site, kind: EventKind) {
        self.memory.events.trace_event(site, kind);
    }

    fn report_hazard(&mut self, site: Site, hazard: Hazard) {
        self.memory.events.report_hazard(site, hazard);
    }
}

impl QueuedMemory<'_> {
    #[cold]
    fn trace_transfer(&mut self, destination: Span, source: Span, site: Site) {
        let allocations = &self.memory.allocations;
        let (direction, data, device) = match [destination, source].map(|span| allocations[span.start].space()) {
            [MemorySpace::Device(device), _] => (TransferDirection::ToDevice, source, device),
            [_, MemorySpace::Device(device)] => (TransferDirection::ToHost, destination, device),
            _ => return,
        };
        let mut unchanged_bytes = 0;
        let mut remaining = destination;
        while let Some((kind, run)) = allocations.take_copy_run(&mut remaining, source) {
            if kind == AccessKind::Rewrite {
                unchanged_bytes += run.len;
            }
        }
        let queue = self.memory.async_races.queue_name(self.queue);
        self.trace_event(site, EventKind::Transfer { device, direction, data, unchanged_bytes, queue });
    }
}
