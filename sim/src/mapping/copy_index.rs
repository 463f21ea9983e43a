//! The relation between the copies of a variable, which the coherence checker derives from the present tables.

use super::attachment_table::{ADDRESS_SIZE, read_pointer_target};
use super::environment::DataEnvironment;
use crate::coherence::{CopyIndex, CopyList, OtherCopy};
use crate::memory::{Address, Memory, MemorySpace, Span};

impl CopyIndex for DataEnvironment {
    fn device_count(&self) -> usize {
        self.devices.len()
    }

    #[inline]
    fn find_other_copies<Extra>(&self, memory: &Memory<Extra>, span: Span) -> CopyList {
        let allocation = &memory[span.start];
        let mut copies = CopyList::new();
        match (allocation.space(), allocation.host_address()) {
            (MemorySpace::Host, _) => self.collect_copies(memory, span, MemorySpace::Host, span, &mut copies),
            (space, Some(host_address)) => {
                let host = span.rebase(allocation.span().start, host_address);
                self.collect_copies(memory, span, space, host, &mut copies);
            }
            (space @ MemorySpace::Device(device), None) => {
                for entry in self.devices[device].present.iter_user_mapped(span) {
                    if let Some(local) = entry.device_span().intersection(span) {
                        self.collect_copies(memory, local, space, entry.to_host_span(local), &mut copies);
                    }
                }
            }
        }
        copies
    }

    fn is_same_attached_pointer<Extra>(&self, memory: &Memory<Extra>, first: Span, second: Span) -> bool {
        let holds_target = |span: Span, (offset, target): (i64, Address)| {
            read_pointer_target(memory, span.start.offset(-offset)) == target
        };
        match (self.find_attached_target(memory, first), self.find_attached_target(memory, second)) {
            (Some(first_target), Some(second_target)) => first_target == second_target,
            (Some(target), None) => holds_target(second, target),
            (None, Some(target)) => holds_target(first, target),
            (None, None) => false,
        }
    }
}

impl DataEnvironment {
    /// Appends to `copies` the live copies outside `space` of `local`, whose host range is `host`.
    fn collect_copies<Extra>(
        &self,
        memory: &Memory<Extra>,
        local: Span,
        space: MemorySpace,
        host: Span,
        copies: &mut CopyList,
    ) {
        if space != MemorySpace::Host && memory[host.start].is_live() {
            copies.push(OtherCopy { local, remote: host.start });
        }
        for (device, tables) in self.devices.iter().enumerate() {
            if MemorySpace::Device(device) == space {
                continue;
            }
            for (_, entry) in tables.present.iter_overlapping(host) {
                if let Some(overlap) = entry.host.intersection(host)
                    && memory[entry.device_address].is_live()
                {
                    let remote = entry.to_device_address(overlap.start);
                    copies.push(OtherCopy { local: overlap.rebase(host.start, local.start), remote });
                }
            }
        }
    }

    /// If `span` is part of a device address that an attach action stored: its offset there, and the host target.
    fn find_attached_target<Extra>(&self, memory: &Memory<Extra>, span: Span) -> Option<(i64, Address)> {
        let MemorySpace::Device(device) = memory[span.start].space() else { return None };
        let host = Span::new(self.find_host_address(memory, device, span.start)?, span.len);
        let attachment = self.devices[device].attachments.find_floor(host.start)?;
        let pointer = attachment.pointer.0.start;
        let offset = host.start.offset_from(pointer);
        let is_unmodified = read_pointer_target(memory, span.start.offset(-offset)) == attachment.device_target;
        (Span::new(pointer, ADDRESS_SIZE).contains(host) && is_unmodified).then_some((offset, attachment.host_target))
    }
}
