//! The present table of one device (2.6.7). Its entries are disjoint host ranges (PRES-3).

use std::ops::{Index, IndexMut};

use slotmap::SlotMap;

use crate::collections::{OffsetIndex, prefetch_value};
use crate::diagnostics::Mapping;
use crate::memory::{Address, Span};

/// An error lists at most this many entries below its data, and as many that are not below.
const NEARBY_ENTRY_COUNT: usize = 3;

slotmap::new_key_type! {
    pub(super) struct EntryId;
}

/// The relation between a host range and a present table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// One entry contains the range (PRES-2).
    Present(Mapping),
    /// An entry overlaps the range, and does not contain it (PRES-3).
    PartlyPresent,
    Absent,
}

/// An entry, and the slot of its device allocation.
#[derive(Clone, Copy, Debug)]
struct IndexedEntry {
    id: EntryId,
    device_slot: u32,
}

/// The buffer and the offset of `address` in an index. `None` if it precedes its allocation.
#[inline(always)]
fn split_address(address: Address) -> Option<(usize, usize)> {
    Some((address.slot(), address.allocation_offset().try_into().ok()?))
}

#[derive(Debug, Default)]
pub(super) struct PresentTable {
    entries: SlotMap<EntryId, Mapping>,
    by_host_address: OffsetIndex<IndexedEntry>,
    /// Only the entries from `acc_map_data`. The device allocation of any other entry stores its host address.
    by_device_address: OffsetIndex<IndexedEntry>,
}

impl PresentTable {
    pub fn insert(&mut self, entry: Mapping) -> EntryId {
        let id = self.entries.insert(entry);
        let indexed = IndexedEntry { id, device_slot: entry.device_address.slot() as u32 };
        self.by_host_address.insert(entry.host.start.slot(), entry.host.start.byte_index(), entry.host.len, indexed);
        if entry.is_user_mapped {
            self.by_device_address.insert(
                entry.device_address.slot(),
                entry.device_address.byte_index(),
                entry.host.len,
                indexed,
            );
        }
        id
    }

    pub fn remove(&mut self, id: EntryId) -> Mapping {
        let entry = self.entries.remove(id).expect("`id` must be in the present table");
        self.by_host_address.remove(entry.host.start.slot(), entry.host.start.byte_index());
        if entry.is_user_mapped {
            self.by_device_address.remove(entry.device_address.slot(), entry.device_address.byte_index());
        }
        entry
    }

    /// All entries, in ascending order of host address.
    pub fn iter(&self) -> impl Iterator<Item = (EntryId, &Mapping)> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_unstable_by_key(|(_, entry)| entry.host.start);
        entries.into_iter()
    }

    /// The entries that overlap the host range `data`, in descending order of address.
    #[inline]
    pub fn iter_overlapping(&self, data: Span) -> impl Iterator<Item = (EntryId, &Mapping)> {
        self.search_index(&self.by_host_address, |entry| entry.host, data)
    }

    /// The entries from `acc_map_data` that overlap the device range `data`.
    pub fn iter_user_mapped(&self, data: Span) -> impl Iterator<Item = &Mapping> {
        self.search_index(&self.by_device_address, Mapping::device_span, data).map(|(_, entry)| entry)
    }

    /// Starts to load the last entry that may overlap `data`, and returns the slot of its device allocation.
    #[inline(always)]
    pub fn prefetch_entry(&mut self, data: Span) -> Option<usize> {
        let (buffer, offset) = split_address(data.last_address())?;
        let indexed = self.by_host_address.prefetch(buffer, offset, data.len.max(1))?;
        prefetch_value(&self[indexed.id]);
        Some(indexed.device_slot as usize)
    }

    /// The entry that contains all of `data`.
    #[inline]
    pub fn find_containing(&self, data: Span) -> Option<(EntryId, &Mapping)> {
        self.iter_overlapping(data).next().filter(|(_, entry)| entry.host.contains(data))
    }

    /// The lowest entry that overlaps `data`. A length of zero is treated as one (PRES-6).
    pub fn find_lowest_overlapping(&self, data: Span) -> Option<&Mapping> {
        self.iter_overlapping(Span::new(data.start, data.len.max(1))).last().map(|(_, entry)| entry)
    }

    /// A length of zero is treated as one (PRES-6).
    pub fn query_presence(&self, data: Span) -> Presence {
        let data = Span::new(data.start, data.len.max(1));
        match self.iter_overlapping(data).next() {
            Some((_, entry)) if entry.host.contains(data) => Presence::Present(*entry),
            Some(_) => Presence::PartlyPresent,
            None => Presence::Absent,
        }
    }

    /// The entries in the allocation of `data` that are closest to it, for error reports.
    pub fn find_nearby(&self, data: Span) -> Vec<Mapping> {
        let mut entries: Vec<_> = self.iter().map(|(_, &entry)| entry).collect();
        entries.retain(|entry| entry.host.start.is_same_allocation(data.start));
        let index = entries.partition_point(|entry| entry.host.start < data.start);
        entries[index.saturating_sub(NEARBY_ENTRY_COUNT)..entries.len().min(index + NEARBY_ENTRY_COUNT)].to_vec()
    }

    /// The entries in `index` whose range, as `get_range` returns it, overlaps `data`, in descending order.
    #[inline(always)]
    fn search_index<'a>(
        &'a self,
        index: &'a OffsetIndex<IndexedEntry>,
        get_range: impl Fn(&Mapping) -> Span,
        data: Span,
    ) -> impl Iterator<Item = (EntryId, &'a Mapping)> {
        let mut next_address = Some(data.last_address());
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let (buffer, offset) = split_address(next_address.take()?)?;
                let id = index.find_overlap_candidate(buffer, offset, data.len.max(1))?.id;
                let entry = &self[id];
                let range = get_range(entry);
                if !range.start.is_same_allocation(data.start) || range.end() <= data.start {
                    return None;
                }
                next_address = (range.start > data.start).then(|| range.start.offset(-1));
                Some((id, entry))
            },
        )
    }
}

impl Index<EntryId> for PresentTable {
    type Output = Mapping;

    fn index(&self, id: EntryId) -> &Mapping {
        &self.entries[id]
    }
}

impl IndexMut<EntryId> for PresentTable {
    fn index_mut(&mut self, id: EntryId) -> &mut Mapping {
        &mut self.entries[id]
    }
}
