//! The data directives and routines. With shared memory they have no effect (PRES-10); otherwise `mapping` applies.

use super::Machine;
use super::queued_memory::QueuedMemory;
use crate::coherence::ShadowPropagation;
use crate::diagnostics::{AccessKind, Error, ErrorKind, Hazard, Mapping, Result};
use crate::mapping::{DataActions, DataClause, DataRegion, MemoryInterface, PointerStorage, Presence, UpdateClause};
use crate::memory::{Address, MemorySpace, Site, Span};
use crate::race::{Async, QueueId};

impl Machine {
    /// The context for data actions on `queue` of the current device.
    #[inline]
    pub(super) fn create_data_actions(&mut self, queue: Option<QueueId>) -> DataActions<'_, QueuedMemory<'_>> {
        let device = self.device_num();
        DataActions::new(&mut self.environment, QueuedMemory { memory: &mut self.memory, queue }, device)
    }

    /// Calls `actions` as one operation on `queue`. With shared memory, it returns the default value instead.
    #[inline]
    fn run_data_actions<T: Default>(
        &mut self,
        queue: Async,
        actions: impl FnOnce(&mut DataActions<'_, QueuedMemory<'_>>) -> Result<T>,
    ) -> Result<T> {
        if self.shares_memory() {
            return Ok(T::default());
        }
        let queue = self.enqueue_operation(queue);
        actions(&mut self.create_data_actions(queue))
    }

    /// Enters a `data` or compute construct, or the scope of a `declare` directive (REF-1).
    pub fn begin_region(&mut self, clauses: Vec<DataClause>, queue: Async) -> Result<DataRegion> {
        self.run_data_actions(queue, |actions| actions.begin_region(clauses))
    }

    /// Exits `region` on the device that it was entered on (DEV-2).
    pub fn end_region(&mut self, region: DataRegion, queue: Async) -> Result<()> {
        let Some(device) = region.exit_device() else { return Ok(()) };
        self.with_device(device, |machine| {
            let queue = machine.enqueue_operation(queue);
            machine.create_data_actions(queue).end_region(&region)
        })
    }

    /// Implements `enter data`, `acc_copyin`, `acc_create` and `acc_attach`.
    pub fn enter_data(&mut self, clauses: &[DataClause], queue: Async) -> Result<()> {
        clauses.iter().for_each(|clause| self.prefetch_mapping(clause.data.span));
        self.run_data_actions(queue, |actions| actions.enter_data(clauses))
    }

    /// Implements `exit data`, `acc_copyout`, `acc_delete` and `acc_detach`.
    pub fn exit_data(&mut self, clauses: &[DataClause], finalize: bool, queue: Async) -> Result<()> {
        clauses.iter().for_each(|clause| self.prefetch_mapping(clause.data.span));
        self.run_data_actions(queue, |actions| actions.exit_data(clauses, finalize))
    }

    /// Implements `update`, `acc_update_device` and `acc_update_self` (UPD-1, UPD-2).
    pub fn update_data(&mut self, clauses: &[UpdateClause], if_present: bool, queue: Async) -> Result<()> {
        clauses.iter().for_each(|clause| self.prefetch_mapping(clause.data.span));
        self.run_data_actions(queue, |actions| actions.update_data(clauses, if_present))
    }

    /// Implements `acc_map_data` (MAP-1).
    pub fn map_data(&mut self, host: Span, device_address: Address, site: Site) -> Result<()> {
        self.run_data_actions(Async::Sync, |actions| actions.map_data(host, device_address, site))
    }

    /// Implements `acc_unmap_data` (MAP-3).
    pub fn unmap_data(&mut self, host: Address, site: Site) -> Result<()> {
        self.run_data_actions(Async::Sync, |actions| actions.unmap_data(host, site))
    }

    /// Call this after the ALLOCATE of a `declare create` variable (DEC-3).
    pub fn declare_allocate(&mut self, pointer: PointerStorage, data: Span, site: Site) -> Result<()> {
        self.run_data_actions(Async::Sync, |actions| actions.declare_allocate(pointer, data, site))
    }

    /// Call this before the DEALLOCATE of a `declare create` variable (DEC-4).
    pub fn declare_deallocate(&mut self, data: Span, site: Site) -> Result<()> {
        self.run_data_actions(Async::Sync, |actions| actions.declare_deallocate(data, site))
    }

    /// Call this after that DEALLOCATE, to make the device copy of `pointer` null.
    pub fn finish_declare_deallocate(&mut self, pointer: PointerStorage, site: Site) {
        if !self.shares_memory() {
            self.create_data_actions(None).finish_declare_deallocate(pointer, site);
        }
    }

    /// Implements the `acc_memcpy_*` routines. Each address must be in the memory space that accompanies it.
    pub fn memcpy(
        &mut self,
        destination: (MemorySpace, Address),
        source: (MemorySpace, Address),
        len: u64,
        queue: Async,
        site: Site,
    ) -> Result<()> {
        if len == 0 {
            return Ok(());
        }
        if destination.1.is_null() || source.1.is_null() {
            return Err(Error::new(site, ErrorKind::InvalidNullPointer));
        }
        let check_operand = |(space, address), kind| {
            let space = if self.config.shared_memory { MemorySpace::Host } else { space };
            let span = Span::new(address, len);
            self.memory.check_range(span, Some(kind), space, site).map(|_| span)
        };
        let source = check_operand(source, AccessKind::Read)?;
        let destination = check_operand(destination, AccessKind::Write)?;
        let queue = self.enqueue_operation(queue);
        if self.is_mapped_to(destination, source) || self.is_mapped_to(source, destination) {
            QueuedMemory { memory: &mut self.memory, queue }.transfer_data(
                &self.environment,
                destination,
                source,
                site,
            );
        } else {
            self.memory.check_copy_race(destination, source, queue, site);
            let propagated = self.check_shadow_state(source, ShadowPropagation::UndefinedAndStale, site);
            self.memory.coherence_context(&self.environment).write_copy(destination.start, source, &propagated, site);
        }
        Ok(())
    }

    /// Whether one entry maps `host` to `copy`, so that a copy between them is an `update`.
    fn is_mapped_to(&self, host: Span, copy: Span) -> bool {
        let maps_ranges = |entry: Mapping| entry.host.contains(host) && entry.to_device_span(host) == copy;
        copy.start.is_device() && self.find_mapping(copy.start).is_some_and(maps_ranges)
    }

    /// Implements `acc_memcpy_d2d`, whose addresses are those of present host data. `queue` is on the source device.
    pub fn memcpy_d2d(
        &mut self,
        destination: (MemorySpace, Address),
        source: (MemorySpace, Address),
        len: u64,
        queue: Async,
        site: Site,
    ) -> Result<()> {
        let mut translate_operand = |(space, host): (MemorySpace, Address)| match space {
            MemorySpace::Device(device) if len > 0 && !host.is_null() && !self.config.shared_memory => self
                .with_device(device, |machine| {
                    let address =
                        machine.create_data_actions(None).translate_present_data(Span::new(host, len), site)?;
                    Ok((space, address))
                }),
            _ => Ok((space, host)),
        };
        let destination = translate_operand(destination)?;
        let source = translate_operand(source)?;
        match source.0 {
            MemorySpace::Device(device) => {
                self.with_device(device, |machine| machine.memcpy(destination, source, len, queue, site))
            }
            MemorySpace::Host => self.memcpy(destination, source, len, queue, site),
        }
    }

    /// Reports each entry that still has a dynamic reference. Call this at the end of the program.
    pub fn report_leaked_mappings(&mut self) {
        for mapping in self.environment.find_leaked_mappings(&self.memory.allocations) {
            self.memory.events.report_hazard(mapping.dynamic_origin, Hazard::LeakedMapping { mapping });
        }
    }

    /// Looks up host `data` in the present table of the current device. A length of zero is treated as one (PRES-6).
    pub fn query_presence(&self, data: Span) -> Presence {
        if self.shares_memory() { Presence::Absent } else { self.environment.query_presence(self.device_num(), data) }
    }

    /// Implements `acc_is_present` (PRES-4, PRES-6).
    pub fn is_present(&self, data: Span) -> bool {
        self.shares_memory() || data.start.is_null() || matches!(self.query_presence(data), Presence::Present(_))
    }

    /// Implements `acc_deviceptr` (MAP-4).
    pub fn deviceptr(&self, host: Address) -> Option<Address> {
        match self.query_presence(Span::new(host, 1)) {
            Presence::Present(entry) => Some(entry.to_device_address(host)),
            _ => self.shares_memory().then_some(host),
        }
    }

    /// Implements `acc_hostptr` (MAP-4).
    pub fn hostptr(&self, device_address: Address) -> Option<Address> {
        if self.shares_memory() {
            return Some(device_address);
        }
        self.environment.find_host_address(&self.memory.allocations, self.device_num(), device_address)
    }

    /// The device address of a `use_device` variable whose base address is `base` (HD-1, HD-2).
    ///
    /// The clause only translates an address, so it is sufficient that any part of `data` is present.
    pub fn use_device(&self, base: Address, data: Span, if_present: bool, site: Site) -> Result<Address> {
        if self.shares_memory() || base.is_null() {
            return Ok(base);
        }
        match self.environment.find_lowest_overlapping(self.device_num(), data) {
            Some(entry) => Ok(entry.to_device_address(base)),
            None if if_present || data.len == 0 => Ok(base),
            None => Err(self.create_not_present_error(data, site)),
        }
    }

    /// The error for host `data` that must be present on the current device (ERR-1).
    pub fn create_not_present_error(&self, data: Span, site: Site) -> Error {
        self.environment.create_not_present_error(&self.memory.allocations, self.device_num(), data, site)
    }

    /// The entries of the current device that overlap `data`, in descending order of host address.
    pub fn iter_overlapping_mappings(&self, data: Span) -> impl Iterator<Item = &Mapping> {
        self.environment.iter_overlapping(self.device_num(), data)
    }

    /// The entries of `device`, in ascending order of host address.
    pub fn iter_mappings(&self, device: usize) -> impl Iterator<Item = &Mapping> {
        self.environment.iter_mappings(device)
    }

    /// The attachment counter of the host `pointer` on the current device (ATT-1).
    pub fn attachment_counter(&self, pointer: Address) -> u32 {
        self.environment.attachment_counter(self.device_num(), pointer)
    }

    pub(super) fn find_mapping(&self, address: Address) -> Option<Mapping> {
        self.environment.find_mapping(&self.memory.allocations, address, self.device_num())
    }

    /// The ranges of `span` that have the latest value. It is empty if `span` has been freed.
    pub fn iter_valid_ranges(&self, span: Span) -> impl Iterator<Item = Span> {
        self.memory.allocations.iter_valid_ranges(span)
    }

    /// Whether some byte has the latest value in `span`, and not in its copy at `other`.
    pub fn has_newer_data_than(&self, span: Span, other: Address) -> bool {
        self.memory.allocations.has_newer_data_than(span, other)
    }

    /// Whether `site` unmapped data while the host copy and the device copy each had a value that the other lacked.
    pub fn has_freed_incomplete_copy(&self, site: Site) -> bool {
        self.memory.coherence.has_freed_incomplete_copy(site)
    }
}
