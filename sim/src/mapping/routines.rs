//! Data management without clauses: `acc_map_data`, `shutdown`, and ALLOCATE of a `declare create` variable.

use super::actions::DataActions;
use super::clause::{PointerStorage, Section};
use super::memory_interface::MemoryInterface;
use super::present_table::Presence;
use crate::diagnostics::{Error, ErrorKind, Result};
use crate::memory::{Address, Site, Span};

impl<M: MemoryInterface> DataActions<'_, M> {
    /// Implements `acc_map_data` (MAP-1).
    pub fn map_data(&mut self, host: Span, device_address: Address, site: Site) -> Result<()> {
        let copy = Span::new(device_address, host.len);
        if host.start.is_null() || device_address.is_null() {
            return Err(Error::new(site, ErrorKind::InvalidNullPointer));
        }
        if host.len == 0 {
            return Err(Error::new(site, ErrorKind::InvalidArgument));
        }
        if self.present_table().query_presence(host) != Presence::Absent {
            let nearby = self.present_table().find_nearby(host);
            return Err(Error::new(site, ErrorKind::Present { data: host, nearby }));
        }
        self.check_both_copies(host, copy, site)?;
        let is_copy_in_use = self.memory.memory()[device_address].host_address().is_some()
            || self.present_table().iter_user_mapped(copy).next().is_some();
        if is_copy_in_use {
            return Err(Error::new(site, ErrorKind::InvalidArgument));
        }
        let id = self.insert_entry(host, device_address, true, site);
        self.update_reference_counts(id, host, site, |counters| counters.dynamic = 1);
        Ok(())
    }

    /// Implements `acc_unmap_data` (MAP-3).
    pub fn unmap_data(&mut self, host: Address, site: Site) -> Result<()> {
        if host.is_null() {
            return Err(Error::new(site, ErrorKind::InvalidNullPointer));
        }
        let first_byte = Span::new(host, 1);
        match self.present_table().find_containing(first_byte) {
            Some((_, entry)) if entry.is_user_mapped && entry.host.start == host => {
                self.finalize_entry(entry.host, site)
            }
            Some(_) => Err(Error::new(site, ErrorKind::InvalidArgument)),
            None => Err(self.create_not_present_error(first_byte, site)),
        }
    }

    /// The device address of `data`, which must be present.
    pub fn translate_present_data(&self, data: Span, site: Site) -> Result<Address> {
        let id = self.find_entry(data, site)?.ok_or_else(|| self.create_not_present_error(data, site))?;
        Ok(self.present_table()[id].to_device_address(data.start))
    }

    /// Removes every entry, and transfers nothing (DEV-4).
    pub fn remove_all_entries(&mut self, site: Site) {
        let ids: Vec<_> = self.present_table().iter().map(|(id, _)| id).collect();
        for id in ids {
            self.remove_entry(id, site);
        }
    }

    /// The action after ALLOCATE: maps `data`, and attaches `pointer` to it (DEC-3).
    pub fn declare_allocate(&mut self, pointer: PointerStorage, data: Span, site: Site) -> Result<()> {
        if Section::from(data).is_empty() {
            self.restore_device_pointer(pointer, site);
            return Ok(());
        }
        let id = self.find_entry(data, site)?.map_or_else(|| self.allocate_entry(data, site), Ok)?;
        self.present_table_mut()[id].is_declared = true;
        self.update_reference_counts(id, data, site, |counters| counters.dynamic = 1);
        self.attach_pointer(pointer, data, site)
    }

    /// The action before DEALLOCATE: unmaps `data` (DEC-4).
    pub fn declare_deallocate(&mut self, data: Span, site: Site) -> Result<()> {
        if data.len == 0 { Ok(()) } else { self.finalize_entry(data, site) }
    }

    /// The action after DEALLOCATE: the device copy of `pointer` becomes null too.
    pub fn finish_declare_deallocate(&mut self, pointer: PointerStorage, site: Site) {
        self.detach_pointer(pointer.0.start, true, site);
        self.restore_device_pointer(pointer, site);
    }

    /// Zeroes the dynamic counter of `data` and removes its entry, which must have no structured reference (ERR-3).
    fn finalize_entry(&mut self, data: Span, site: Site) -> Result<()> {
        let Some((id, entry)) = self.present_table().find_containing(data) else { return Ok(()) };
        if entry.counters.structured > 0 {
            return Err(Error::new(site, ErrorKind::Present { data, nearby: vec![*entry] }));
        }
        self.update_reference_counts(id, data, site, |counters| counters.dynamic = 0);
        self.remove_entry(id, site);
        Ok(())
    }
}
