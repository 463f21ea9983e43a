//! The primitive data actions (2.7.2), from which the directives and routines are composed.

use super::attachment_table::AttachmentTable;
use super::clause::Section;
use super::environment::DataEnvironment;
use super::memory_interface::MemoryInterface;
use super::present_table::{EntryId, PresentTable};
use crate::diagnostics::{Error, ErrorKind, EventKind, Mapping, ReferenceCounters, Result, TransferDirection};
use crate::memory::{Address, MemorySpace, Site, Span};

/// The context of one directive or routine on one `device` that has discrete memory (DEV-2, PRES-10).
pub(crate) struct DataActions<'a, M> {
    pub(super) environment: &'a mut DataEnvironment,
    pub(super) memory: M,
    pub(super) device: usize,
}

impl<'a, M: MemoryInterface> DataActions<'a, M> {
    pub fn new(environment: &'a mut DataEnvironment, memory: M, device: usize) -> Self {
        Self { environment, memory, device }
    }

    pub(super) fn present_table(&self) -> &PresentTable {
        &self.environment.devices[self.device].present
    }

    pub(super) fn present_table_mut(&mut self) -> &mut PresentTable {
        &mut self.environment.devices[self.device].present
    }

    pub(super) fn attachments(&self) -> &AttachmentTable {
        &self.environment.devices[self.device].attachments
    }

    pub(super) fn attachments_mut(&mut self) -> &mut AttachmentTable {
        &mut self.environment.devices[self.device].attachments
    }

    /// The entry that contains `data`, or `None` if `data` is absent. Partly present data is an error (ERR-2).
    pub(super) fn find_entry(&self, data: Span, site: Site) -> Result<Option<EntryId>> {
        let overlapping = self.present_table().iter_overlapping(data).next();
        if let Some((id, entry)) = overlapping
            && entry.host.contains(data)
        {
            return Ok(Some(id));
        }
        self.memory.check_range(data, MemorySpace::Host, site)?;
        if overlapping.is_some() {
            let nearby = self.present_table().find_nearby(data);
            return Err(Error::new(site, ErrorKind::PartlyPresent { data, nearby }));
        }
        Ok(None)
    }

    pub(super) fn create_not_present_error(&self, data: Span, site: Site) -> Error {
        self.environment.create_not_present_error(self.memory.memory(), self.device, data, site)
    }

    /// Fails unless both `host` and its device `copy` are live and in bounds.
    #[inline(always)]
    pub(super) fn check_both_copies(&self, host: Span, copy: Span, site: Site) -> Result<()> {
        self.memory.check_range(host, MemorySpace::Host, site)?;
        self.memory.check_range(copy, MemorySpace::Device(self.device), site)
    }

    /// Creates an entry whose device memory is undefined (REF-9), and whose counters are zero.
    pub(super) fn allocate_entry(&mut self, host: Span, site: Site) -> Result<EntryId> {
        let device_address = self.memory.allocate_device_copy(host, self.device, site)?;
        Ok(self.insert_entry(host, device_address, false, site))
    }

    pub(super) fn insert_entry(
        &mut self,
        host: Span,
        device_address: Address,
        is_user_mapped: bool,
        site: Site,
    ) -> EntryId {
        let entry = Mapping {
            device: self.device,
            host,
            device_address,
            counters: ReferenceCounters::default(),
            origin: site,
            dynamic_origin: site,
            skipped_copyin: None,
            skipped_copyout: None,
            is_user_mapped,
            is_declared: false,
        };
        self.memory.link_copies(&entry);
        self.memory.trace_event(site, EventKind::Map { device: self.device, data: host });
        self.present_table_mut().insert(entry)
    }

    /// Removes an entry, and frees its device memory unless it is from `acc_map_data` (MAP-3).
    pub(super) fn remove_entry(&mut self, id: EntryId, site: Site) {
        let entry = self.present_table()[id];
        self.detach_members(entry.host, site);
        self.memory.unlink_copies(self.environment, &entry, site);
        self.present_table_mut().remove(id);
        if !entry.is_user_mapped {
            self.memory.free_device_copy(entry.device_span(), site);
        }
        self.memory.mapping_state_mut(entry.host.start).unmap_site = Some(site);
        self.memory.trace_event(site, EventKind::Unmap { device: self.device, data: entry.host });
    }

    /// Applies `update` to the counters of an entry, for the clause on `data` at `site`.
    pub(super) fn update_reference_counts(
        &mut self,
        id: EntryId,
        data: Span,
        site: Site,
        update: impl FnOnce(&mut ReferenceCounters),
    ) {
        let entry = &mut self.present_table_mut()[id];
        let before = entry.counters;
        update(&mut entry.counters);
        if before.dynamic == 0 {
            entry.dynamic_origin = site;
        }
        let after = entry.counters;
        let event = EventKind::ReferenceCountChange { device: entry.device, data, entry: entry.host, before, after };
        self.memory.trace_event(site, event);
    }

    /// Transfers the elements of `data` (UPD-3). Each copy keeps its value of an attached pointer (AMB-9).
    pub(super) fn transfer_section(
        &mut self,
        id: EntryId,
        data: &Section,
        direction: TransferDirection,
        site: Site,
    ) -> Result<()> {
        self.set_skipped_transfer(id, direction, None);
        let copy = self.present_table()[id].to_device_span(data.span);
        self.check_both_copies(data.span, copy, site)?;
        for range in data.iter_contiguous_ranges() {
            let attachments = self.attachments().find_overlapping(range);
            let mut transfer_range = |start: Address, end: Address| {
                if start < end {
                    let host = Span::new(start, end.0 - start.0);
                    let device = host.rebase(data.span.start, copy.start);
                    match direction {
                        TransferDirection::ToDevice => self.memory.transfer_data(self.environment, device, host, site),
                        TransferDirection::ToHost => self.memory.transfer_data(self.environment, host, device, site),
                    }
                }
            };
            let mut start = range.start;
            for attachment in &attachments {
                transfer_range(start, attachment.pointer.0.start);
                start = attachment.pointer.0.end();
            }
            transfer_range(start, range.end());
        }
        Ok(())
    }

    /// Records that the clause at `site` did not transfer `data`, for the history of a stale read.
    pub(super) fn skip_transfer(&mut self, id: EntryId, data: Span, direction: TransferDirection, site: Site) {
        self.set_skipped_transfer(id, direction, Some(site));
        self.memory.trace_event(site, EventKind::SkippedTransfer { device: self.device, direction, data });
    }

    fn set_skipped_transfer(&mut self, id: EntryId, direction: TransferDirection, site: Option<Site>) {
        let entry = &mut self.present_table_mut()[id];
        match direction {
            TransferDirection::ToDevice => entry.skipped_copyin = site,
            TransferDirection::ToHost => entry.skipped_copyout = site,
        }
    }

    pub(super) fn trace_no_action(&mut self, data: Span, site: Site) {
        self.memory.trace_event(site, EventKind::NoAction { device: self.device, data });
    }
}
