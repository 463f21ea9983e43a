//! The attached pointers of one device (ATT-1).

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use hashbrown::HashMap;

use super::clause::PointerStorage;
use crate::memory::{Address, Memory, Site, Span};

pub(super) const ADDRESS_SIZE: u64 = 8;

/// The address that the pointer at `pointer` holds, or null if its storage is not live.
pub(super) fn read_pointer_target<Extra>(memory: &Memory<Extra>, pointer: Address) -> Address {
    let bytes = memory.peek_bytes(Span::new(pointer, ADDRESS_SIZE)).and_then(|bytes| bytes.try_into().ok());
    Address(bytes.map_or(0, u64::from_le_bytes))
}

/// A pointer whose attachment counter is nonzero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attachment {
    pub pointer: PointerStorage,
    pub counter: u32,
    pub site: Site,
    /// The value of the host pointer at the last attach action.
    pub host_target: Address,
    /// The value that the last attach action stored in the device pointer.
    pub device_target: Address,
}

/// The attachments in each host allocation, by allocation id and then by the host address of the pointer.
#[derive(Debug, Default)]
pub(super) struct AttachmentTable(HashMap<u64, BTreeMap<Address, Attachment>>);

impl AttachmentTable {
    pub fn get(&self, pointer: Address) -> Option<&Attachment> {
        self.0.get(&pointer.allocation_id())?.get(&pointer)
    }

    /// Inserts `attachment`, and returns the previous and the new counter. If `is_same_target`, the counters add up.
    pub fn increment(&mut self, attachment: Attachment, is_same_target: bool) -> (u32, u32) {
        let pointer = attachment.pointer.0.start;
        let attachments = self.0.entry(pointer.allocation_id()).or_default();
        let stored = attachments.entry(pointer).or_insert(Attachment { counter: 0, ..attachment });
        let before = stored.counter;
        *stored = Attachment { counter: attachment.counter + if is_same_target { before } else { 0 }, ..attachment };
        (before, stored.counter)
    }

    /// Subtracts 1 from the counter of `pointer`, or clears it. Returns the previous attachment and the new counter.
    pub fn decrement(&mut self, pointer: Address, clears_counter: bool) -> Option<(Attachment, u32)> {
        let attachments = self.0.get_mut(&pointer.allocation_id())?;
        let Entry::Occupied(mut stored) = attachments.entry(pointer) else { return None };
        let previous = *stored.get();
        if previous.counter > 1 && !clears_counter {
            stored.get_mut().counter -= 1;
            return Some((previous, previous.counter - 1));
        }
        stored.remove();
        if attachments.is_empty() {
            self.0.remove(&pointer.allocation_id());
        }
        Some((previous, 0))
    }

    /// The attachments whose pointers overlap `data`, in ascending order of address.
    #[inline(always)]
    pub fn find_overlapping(&self, data: Span) -> Vec<Attachment> {
        let Some(attachments) = self.0.get(&data.start.allocation_id()) else { return Vec::new() };
        let descending = attachments.range(..data.end()).rev().map(|(_, &attachment)| attachment);
        let mut overlapping: Vec<_> =
            descending.take_while(|attachment| attachment.pointer.0.end() > data.start).collect();
        overlapping.reverse();
        overlapping
    }

    /// The attachment whose pointer has the greatest address in the same allocation that is at most `address`.
    pub fn find_floor(&self, address: Address) -> Option<&Attachment> {
        self.0.get(&address.allocation_id())?.range(..=address).next_back().map(|(_, attachment)| attachment)
    }
}
