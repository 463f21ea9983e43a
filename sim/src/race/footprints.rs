//! The bytes of one allocation that each uncompleted queue epoch has accessed.

use std::ops::Range;

use super::queues::Epoch;
use crate::collections::ByteSet;
use crate::diagnostics::AccessKind;
use crate::memory::Site;

pub(super) const PAGE_SIZE: usize = 4096;
const WORD_COUNT: usize = PAGE_SIZE / 64;
/// The access kinds that have separate footprints.
const RECORDED_KINDS: [AccessKind; 3] = [AccessKind::Write, AccessKind::Atomic, AccessKind::Read];

/// The index in `RECORDED_KINDS` of the kind that has the same conflicts as `kind`.
fn to_kind_index(kind: AccessKind) -> usize {
    match kind {
        AccessKind::Write | AccessKind::Free => 0,
        AccessKind::Atomic => 1,
        AccessKind::Read | AccessKind::Rewrite => 2,
    }
}

/// Splits `range` at the multiples of `chunk_size`. Yields each chunk's index, and the subrange relative to the chunk.
#[inline(always)]
pub(super) fn split_range(range: Range<usize>, chunk_size: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let end_index = if range.is_empty() { 0 } else { range.end.div_ceil(chunk_size) };
    (range.start / chunk_size..end_index).map(move |index| {
        let chunk_start = index * chunk_size;
        (index, range.start.saturating_sub(chunk_start)..chunk_size.min(range.end - chunk_start))
    })
}

/// The bytes of one page that one epoch accessed with one access kind.
#[derive(Debug)]
pub(super) struct Footprint {
    bitmap: [u64; WORD_COUNT],
    /// No bit outside this range is set.
    bounds: Range<usize>,
    /// The minimum site of those accesses, which is independent of their order.
    site: Site,
}

impl Footprint {
    /// Adds `len` bytes, which must be at least 1, at each of `starts`.
    #[inline(never)]
    pub fn insert_ranges(&mut self, starts: impl Iterator<Item = usize>, len: usize) {
        let Range { start: mut min_start, end: mut max_end } = self.bounds;
        for start in starts {
            let last = start + len - 1;
            min_start = min_start.min(start);
            max_end = max_end.max(last + 1);
            let mut index = start / 64;
            let mut mask = u64::MAX << (start % 64);
            while index < last / 64 {
                self.bitmap[index % WORD_COUNT] |= std::mem::replace(&mut mask, u64::MAX);
                index += 1;
            }
            self.bitmap[index % WORD_COUNT] |= mask & u64::MAX >> (63 - last % 64);
        }
        self.bounds = min_start..max_end;
    }

    #[inline(always)]
    fn find_first_byte(&self, range: Range<usize>) -> Option<usize> {
        let mut offset = range.start.max(self.bounds.start);
        let end = range.end.min(self.bounds.end);
        while offset < end {
            let bits = self.bitmap[offset / 64] >> (offset % 64);
            if bits != 0 {
                return Some(offset + bits.trailing_zeros() as usize).filter(|&first| first < end);
            }
            offset = (offset | 63) + 1;
        }
        None
    }

    /// Removes the bytes in `bitmap`, and returns whether the footprint is then empty.
    fn subtract_bytes(&mut self, bitmap: &[u64; WORD_COUNT]) -> bool {
        for (word, mask) in self.bitmap.iter_mut().zip(bitmap) {
            *word &= !mask;
        }
        self.bitmap.iter().all(|&word| word == 0)
    }
}

/// A recorded access that overlaps a new access and is not ordered before it.
pub(super) struct ConflictingAccess {
    pub offset: usize,
    pub kind: AccessKind,
    pub site: Site,
    pub epoch: Epoch,
}

/// In ascending order of epoch.
type FootprintList = Vec<(Epoch, Box<Footprint>)>;

/// The number of `footprints` before that of `epoch`.
#[inline(always)]
fn find_position(footprints: &FootprintList, epoch: Epoch) -> usize {
    footprints.partition_point(|&(other, _)| other < epoch)
}

/// Removes the bytes of the footprint after `earlier` from those in `earlier`, which happen before it. An access that
/// races with a removed one also races with the later one, so this only bounds memory use.
///
/// Returns the number of footprints that became empty and were removed.
fn prune_subsumed(footprints: &mut FootprintList, earlier: Range<usize>) -> usize {
    let bitmap = footprints[earlier.end].1.bitmap;
    footprints.extract_if(earlier, |(_, footprint)| footprint.subtract_bytes(&bitmap)).count()
}

#[derive(Debug, Default)]
pub(super) struct FootprintTable {
    /// For each page, the footprints of each kind in `RECORDED_KINDS`.
    pages: Vec<[FootprintList; 3]>,
    len: usize,
}

impl FootprintTable {
    pub fn len(&self) -> usize {
        self.len
    }

    /// The footprints in `page` that conflict with an overlapping access of `kind`, unless they happen before it.
    ///
    /// Two accesses conflict unless both are reads or both are atomic.
    #[inline(always)]
    fn iter_conflicting(&self, page: usize, kind: AccessKind) -> impl Iterator<Item = (AccessKind, Epoch, &Footprint)> {
        let recorded_kind = RECORDED_KINDS[to_kind_index(kind)];
        let kinds = self.pages.get(page).map_or(&[][..], |kinds| kinds).iter().zip(RECORDED_KINDS);
        kinds
            .filter(move |&(footprints, earlier_kind)| {
                !footprints.is_empty() && (earlier_kind != recorded_kind || earlier_kind == AccessKind::Write)
            })
            .flat_map(|(footprints, kind)| {
                footprints.iter().rev().map(move |(epoch, footprint)| (kind, *epoch, &**footprint))
            })
    }

    pub fn find_conflict(
        &self,
        range: Range<usize>,
        kind: AccessKind,
        happens_before: impl Fn(Epoch) -> bool,
    ) -> Option<ConflictingAccess> {
        split_range(range, PAGE_SIZE).take_while(|&(page, _)| page < self.pages.len()).find_map(|(page, page_range)| {
            self.iter_conflicting(page, kind).find_map(|(kind, epoch, footprint)| {
                (!happens_before(epoch)).then_some(())?;
                let byte = footprint.find_first_byte(page_range.clone())?;
                Some(ConflictingAccess { offset: page * PAGE_SIZE + byte, kind, site: footprint.site, epoch })
            })
        })
    }

    /// Whether any range of `bytes`, which are within `bounds`, has a conflict.
    pub fn has_conflict(
        &self,
        bounds: Range<usize>,
        bytes: ByteSet<'_>,
        kind: AccessKind,
        happens_before: impl Fn(Epoch) -> bool,
    ) -> bool {
        const MAX_SEARCHED_PAGES: usize = 4;
        if bounds.len() > MAX_SEARCHED_PAGES * PAGE_SIZE {
            return bytes.iter_ranges().any(|range| self.find_conflict(range, kind, &happens_before).is_some());
        }
        split_range(bounds, PAGE_SIZE).any(|(page, page_bounds)| {
            let to_page_offset = |offset: usize| offset.saturating_sub(page * PAGE_SIZE);
            self.iter_conflicting(page, kind).any(|(_, epoch, footprint)| {
                let overlaps = |range: Range<usize>| {
                    footprint.find_first_byte(to_page_offset(range.start)..to_page_offset(range.end)).is_some()
                };
                page_bounds.start < footprint.bounds.end
                    && footprint.bounds.start < page_bounds.end
                    && !happens_before(epoch)
                    && bytes.clone().iter_ranges().any(overlaps)
            })
        })
    }

    /// Calls `insert` on the footprint of `epoch` in `page`, for an access at `site`. Returns whether that is new.
    #[inline]
    pub fn update_footprint(
        &mut self,
        page: usize,
        kind: AccessKind,
        epoch: Epoch,
        site: Site,
        happens_before: impl Fn(Epoch) -> bool,
        insert: impl FnOnce(&mut Footprint),
    ) -> bool {
        if page >= self.pages.len() {
            self.pages.resize_with(page + 1, Default::default);
        }
        let footprints = &mut self.pages[page][to_kind_index(kind)];
        let index = find_position(footprints, epoch);
        let is_new = footprints.get(index).is_none_or(|&(other, _)| other != epoch);
        if is_new {
            let footprint = Footprint { bitmap: [0; _], bounds: Range { start: PAGE_SIZE, end: 0 }, site };
            footprints.insert(index, (epoch, Box::new(footprint)));
            self.len += 1;
        }
        let footprint = &mut footprints[index].1;
        footprint.site = site.min(footprint.site);
        insert(footprint);
        let ordered_count =
            footprints[..index].iter().rev().take_while(|&&(earlier, _)| happens_before(earlier)).count();
        if ordered_count > 0 {
            self.len -= prune_subsumed(footprints, index - ordered_count..index);
        }
        is_new
    }

    /// Removes the footprints in `page` of `epoch` and of its queue's earlier epochs. Returns whether a later one remains.
    pub fn remove_completed(&mut self, page: usize, epoch: Epoch) -> bool {
        let mut has_later_epoch = false;
        for footprints in self.pages.get_mut(page).into_iter().flatten() {
            let start = find_position(footprints, Epoch { number: 0, ..epoch });
            let end = find_position(footprints, Epoch { number: epoch.number + 1, ..epoch });
            self.len -= footprints.drain(start..end).len();
            has_later_epoch |= footprints.get(start).is_some_and(|(later, _)| later.queue == epoch.queue);
        }
        has_later_epoch
    }

    #[cfg(test)]
    pub fn count_stored_footprints(&self) -> usize {
        self.pages.iter().flatten().map(Vec::len).sum()
    }
}
