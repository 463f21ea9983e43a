//! The attach and detach actions (2.6.8, 2.7.2).

use smallvec::SmallVec;

use super::actions::DataActions;
use super::attachment_table::{ADDRESS_SIZE, Attachment, read_pointer_target};
use super::clause::{PointerStorage, Section};
use super::memory_interface::MemoryInterface;
use crate::diagnostics::{AttachSkipReason, Error, ErrorKind, EventKind, Result, TransferDirection};
use crate::memory::{Address, Site, Span};

/// The bytes of a pointer or a descriptor.
type PointerBytes = SmallVec<u8, 128>;

impl<M: MemoryInterface> DataActions<'_, M> {
    /// The attach action. `data` is the part of the pointer's target that must be present (ATT-6).
    pub(super) fn attach_pointer(&mut self, pointer: PointerStorage, data: Span, site: Site) -> Result<()> {
        let host_target = read_pointer_target(self.memory.memory(), pointer.0.start);
        let Some(copy) = self.find_device_pointer(pointer) else {
            self.skip_attach(pointer, host_target, AttachSkipReason::PointerAbsent, site);
            return Ok(());
        };
        let device_target = match self.present_table().find_lowest_overlapping(data) {
            // ATT-5.
            _ if host_target.is_null() => Address::NULL,
            Some(entry) => entry.to_device_address(host_target),
            None => {
                self.skip_attach(pointer, host_target, AttachSkipReason::TargetAbsent, site);
                return Ok(());
            }
        };
        self.check_both_copies(pointer.0, copy, site)?;
        let mut value = PointerBytes::from(self.memory.memory().bytes(pointer.0));
        value[..ADDRESS_SIZE as usize].copy_from_slice(&device_target.0.to_le_bytes());

        // A different target address (ATT-4) or different bounds (ATT-8) reset the counter.
        let is_same_target = *self.memory.memory().bytes(copy) == *value;
        self.memory.write_device_pointer(pointer.0, copy, &value, site);
        let attachment = Attachment { pointer, counter: 1, site, host_target, device_target };
        let (before, after) = self.attachments_mut().increment(attachment, is_same_target);
        self.memory
            .trace_event(site, EventKind::Attach { device: self.device, pointer: pointer.0.start, before, after });
        Ok(())
    }

    /// Records an attach action that has no effect (ATT-3), for the report of a later access through the pointer.
    fn skip_attach(&mut self, pointer: PointerStorage, host_target: Address, reason: AttachSkipReason, site: Site) {
        if self.memory.memory().find_allocation(host_target).is_some() {
            self.memory.mapping_state_mut(host_target).skipped_attach = Some((site, reason));
        }
        self.memory
            .trace_event(site, EventKind::SkippedAttach { device: self.device, pointer: pointer.0.start, reason });
    }

    /// The detach action, or the immediate detach action (ATT-7).
    pub(super) fn detach_pointer(&mut self, pointer: Address, is_immediate: bool, site: Site) {
        let Some((attachment, after)) = self.attachments_mut().decrement(pointer, is_immediate) else { return };
        let before = attachment.counter;
        if after == 0 {
            self.restore_device_pointer(attachment.pointer, site);
        }
        self.memory.trace_event(site, EventKind::Detach { device: self.device, pointer, before, after });
    }

    /// Immediately detaches every pointer that is stored in `data` (ATT-10).
    pub(super) fn detach_members(&mut self, data: Span, site: Site) {
        for attachment in self.attachments().find_overlapping(data) {
            self.detach_pointer(attachment.pointer.0.start, true, site);
        }
    }

    /// Copies the host's current value of `pointer` to its device copy.
    pub(super) fn restore_device_pointer(&mut self, pointer: PointerStorage, site: Site) {
        let memory = self.memory.memory();
        if let Some(copy) = self.find_device_pointer(pointer)
            && memory[copy.start].is_live()
            && let Some(value) = memory.peek_bytes(pointer.0).map(PointerBytes::from)
        {
            self.memory.write_device_pointer(pointer.0, copy, &value, site);
        }
    }

    /// Fails if an `update` of `data` covers an attached pointer that is not null (ATT-11).
    pub(super) fn reject_attached_pointers(
        &self,
        data: &Section,
        direction: TransferDirection,
        site: Site,
    ) -> Result<()> {
        for range in data.iter_contiguous_ranges() {
            for Attachment { pointer, host_target, site: attach_site, .. } in self.attachments().find_overlapping(range)
            {
                if !host_target.is_null() {
                    let kind = ErrorKind::UpdateOfAttachedPointer { direction, pointer: pointer.0.start, attach_site };
                    return Err(Error::new(site, kind));
                }
            }
        }
        Ok(())
    }

    /// The device copy of `pointer`, if its storage is present.
    fn find_device_pointer(&self, pointer: PointerStorage) -> Option<Span> {
        let (_, entry) = self.present_table().find_containing(pointer.0)?;
        (pointer.0.len >= ADDRESS_SIZE).then(|| entry.to_device_span(pointer.0))
    }
}
