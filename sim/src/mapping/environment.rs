//! The data environments of all devices, and the queries that do not change them.

use super::attachment_table::AttachmentTable;
use super::present_table::{Presence, PresentTable};
use crate::diagnostics::Mapping;
use crate::memory::{Address, Memory, MemorySpace, Span};

#[derive(Debug, Default)]
pub(super) struct DeviceTables {
    pub present: PresentTable,
    pub attachments: AttachmentTable,
}

#[derive(Debug)]
pub(crate) struct DataEnvironment {
    pub(super) devices: Vec<DeviceTables>,
}

impl DataEnvironment {
    pub fn new(device_count: usize) -> Self {
        Self { devices: (0..device_count).map(|_| DeviceTables::default()).collect() }
    }

    pub fn query_presence(&self, device: usize, data: Span) -> Presence {
        self.devices[device].present.query_presence(data)
    }

    /// The entries of `device`, in ascending order of host address.
    pub fn iter_mappings(&self, device: usize) -> impl Iterator<Item = &Mapping> {
        self.devices[device].present.iter().map(|(_, entry)| entry)
    }

    /// The entries of `device` that overlap `data`, in descending order. It is empty if `device` does not exist.
    pub fn iter_overlapping(&self, device: usize, data: Span) -> impl Iterator<Item = &Mapping> {
        let tables = self.devices.get(device).into_iter();
        tables.flat_map(move |tables| tables.present.iter_overlapping(data).map(|(_, entry)| entry))
    }

    /// The entry whose device address translates `data` in `use_device` (HD-1). Any part of `data` may be present.
    pub fn find_lowest_overlapping(&self, device: usize, data: Span) -> Option<&Mapping> {
        self.devices[device].present.find_lowest_overlapping(data)
    }

    /// Starts to load the last entry of `device` that may overlap `data`, and returns the slot of its device allocation.
    #[inline(always)]
    pub fn prefetch_entry(&mut self, device: usize, data: Span) -> Option<usize> {
        self.devices.get_mut(device)?.present.prefetch_entry(data)
    }

    /// The lowest entry that overlaps `data`, on the first device that has one.
    pub fn find_on_any_device(&self, data: Span) -> Option<&Mapping> {
        (0..self.devices.len()).find_map(|device| self.iter_overlapping(device, data).last())
    }

    pub fn attachment_counter(&self, device: usize, pointer: Address) -> u32 {
        let attachment = self.devices.get(device).and_then(|tables| tables.attachments.get(pointer));
        attachment.map_or(0, |attachment| attachment.counter)
    }

    /// The host address that is mapped to `address` on `device` (MAP-4).
    pub fn find_host_address<Extra>(&self, memory: &Memory<Extra>, device: usize, address: Address) -> Option<Address> {
        let byte = Span::new(address, 1);
        let allocation = memory.find_allocation(address)?;
        if allocation.space() != MemorySpace::Device(device) || !allocation.contains(byte) {
            return None;
        }
        let host = match allocation.host_address() {
            Some(host_address) => byte.rebase(allocation.span().start, host_address),
            None => self.devices[device].present.iter_user_mapped(byte).next()?.to_host_span(byte),
        };
        Some(host.start)
    }

    /// The entry whose host or device range contains `address`. For a host address, it prefers `preferred_device`.
    pub fn find_mapping<Extra>(
        &self,
        memory: &Memory<Extra>,
        address: Address,
        preferred_device: usize,
    ) -> Option<Mapping> {
        let find_entry = |device, host| self.iter_overlapping(device, Span::new(host, 1)).next().copied();
        match memory.find_allocation(address)?.space() {
            MemorySpace::Host => {
                let mut devices = std::iter::once(preferred_device).chain(0..self.devices.len());
                devices.find_map(|device| find_entry(device, address))
            }
            MemorySpace::Device(device) => find_entry(device, self.find_host_address(memory, device, address)?),
        }
    }

    /// The entries that keep a dynamic reference from `enter data` to live host data, ordered by that clause's site.
    pub fn find_leaked_mappings<Extra>(&self, memory: &Memory<Extra>) -> Vec<Mapping> {
        let mut entries: Vec<_> =
            (0..self.devices.len()).flat_map(|device| self.iter_mappings(device)).copied().collect();
        entries.retain(|entry| {
            entry.counters.dynamic > 0
                && !entry.is_declared
                && !entry.is_user_mapped
                && memory[entry.host.start].is_live()
        });
        entries.sort_by_key(|entry| entry.dynamic_origin);
        entries
    }
}
