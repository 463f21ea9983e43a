//! The shadow of one allocation, and iteration over its runs.

use std::cell::Cell;
use std::ops::Range;

use super::state::{ShadowEntry, ShadowState};
use crate::collections::{ByteMap, ByteSet};
use crate::diagnostics::AccessKind;
use crate::memory::{Address, Layout, Memory, Span};

/// A lookup beyond a known prefix extends that prefix by up to this many bytes for each byte that it looks up.
const SCAN_FACTOR: usize = 4;
const MIN_SCAN_LEN: usize = 512;

/// A [`ShadowEntry`] for each byte of an allocation.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Shadow {
    entries: ByteMap<ShadowEntry>,
    /// The entries from this offset on are still uninitialized.
    changed_len: usize,
    /// The length of a prefix that is known to be readable. Most accesses are within it, and need no entry.
    readable_len: Cell<usize>,
    /// The same for exclusive bytes.
    exclusive_len: Cell<usize>,
}

/// Per-allocation state that includes a [`Shadow`].
pub(crate) trait HasShadow {
    fn shadow(&self) -> &Shadow;
    fn shadow_mut(&mut self) -> &mut Shadow;
}

impl Shadow {
    #[inline(always)]
    pub fn new_uninitialized(layout: Layout) -> Self {
        let entries = ByteMap::with_element_size(layout.len as usize, layout.element_size, ShadowEntry::UNINITIALIZED);
        Self { readable_len: 0.into(), exclusive_len: 0.into(), changed_len: 0, entries }
    }

    /// Makes every entry uninitialized. Returns the length of the prefix that had changed.
    pub fn reset_entries(&mut self) -> usize {
        self.entries.update_values(ByteSet::Contiguous(0..self.changed_len), |_| ShadowEntry::UNINITIALIZED);
        self.readable_len.set(0);
        self.exclusive_len.set(0);
        std::mem::take(&mut self.changed_len)
    }

    /// Whether every byte is known to be readable.
    #[inline(always)]
    pub fn is_wholly_readable(&self) -> bool {
        self.readable_len.get() == self.entries.len()
    }

    #[inline(always)]
    pub fn prefetch_entry(&self, offset: usize) {
        self.entries.prefetch_value(offset);
    }

    /// Whether a read of `bytes` causes no event and no state transition.
    #[inline(always)]
    pub fn is_readable<'a>(&self, bytes: impl Into<ByteSet<'a>>) -> bool {
        self.are_entries_at_most::<{ ShadowEntry::SHARED.0 }>(bytes.into(), &self.readable_len)
    }

    /// Whether a write of `bytes` causes no state transition.
    #[inline(always)]
    pub fn is_exclusive<'a>(&self, bytes: impl Into<ByteSet<'a>>) -> bool {
        self.are_entries_at_most::<{ ShadowEntry::EXCLUSIVE.0 }>(bytes.into(), &self.exclusive_len)
    }

    /// Whether no entry of `bytes` exceeds `MAX`, which holds for the first `prefix_len` bytes.
    #[inline(always)]
    fn are_entries_at_most<const MAX: u16>(&self, bytes: ByteSet<'_>, prefix_len: &Cell<usize>) -> bool {
        match bytes {
            ByteSet::Contiguous(range) if range.end <= prefix_len.get() => true,
            ByteSet::Contiguous(range) => {
                std::hint::cold_path();
                self.look_up_range::<MAX>(range, prefix_len)
            }
            ByteSet::Scattered { .. } if prefix_len.get() == self.entries.len() => true,
            ByteSet::Scattered { offsets, width, .. } => {
                self.extend_prefix::<MAX>(prefix_len, offsets.len() * width.max(size_of::<u64>()));
                self.fold_bits(bytes) <= MAX
            }
        }
    }

    #[inline(never)]
    fn look_up_range<const MAX: u16>(&self, range: Range<usize>, prefix_len: &Cell<usize>) -> bool {
        if self.entries.get_uncompressed(prefix_len.get()).is_none_or(|entry| entry.0 <= MAX) {
            std::hint::cold_path();
            self.extend_prefix::<MAX>(prefix_len, range.len());
            if range.end <= prefix_len.get() {
                return true;
            }
        }
        match self.entries.get_overlapping(&range) {
            Some(entries) if entries.len() <= size_of::<u64>() => entries.iter().all(|entry| entry.0 <= MAX),
            _ => self.fold_bits(ByteSet::Contiguous(range)) <= MAX,
        }
    }

    /// The cost is proportional to `lookup_len`, so a prefix that often shrinks causes no quadratic cost.
    #[inline(never)]
    fn extend_prefix<const MAX: u16>(&self, prefix_len: &Cell<usize>, lookup_len: usize) {
        let end = self.entries.len().min(prefix_len.get() + MIN_SCAN_LEN + SCAN_FACTOR * lookup_len);
        prefix_len.set(self.entries.find_prefix_end(prefix_len.get()..end, |entry| entry.0 <= MAX));
    }

    /// The bitwise OR of the entries of `bytes`.
    #[inline(never)]
    fn fold_bits(&self, bytes: ByteSet<'_>) -> u16 {
        self.entries.fold(bytes, 0, |bits, entry| bits | entry.0)
    }

    #[inline(always)]
    pub(super) fn has_lost_write(&self, span: Span) -> bool {
        self.changed_len > 0
            && span.byte_range().end > self.readable_len.get()
            && !self.all_entries_match(span, |entry| !entry.has_state(ShadowState::WriteLost))
    }

    /// Whether every entry of `span` satisfies `predicate`.
    #[inline(always)]
    pub(super) fn all_entries_match(&self, span: Span, predicate: impl Fn(ShadowEntry) -> bool) -> bool {
        self.entries.fold(span.into(), 0, |mismatch, entry| mismatch | u16::from(!predicate(entry))) == 0
    }

    #[inline(never)]
    pub fn mark_exclusive(&mut self, span: Span) {
        self.set_entries(span, ShadowEntry::EXCLUSIVE);
    }

    /// Makes the aligned elements of `width` bytes at `offsets`, which lie before `end`, exclusive. `on_change` gets the
    /// index and the old entry of each that was not. Returns false, with no effect, unless each element has one entry.
    #[inline(always)]
    pub fn mark_elements_exclusive(
        &mut self,
        offsets: &[usize],
        width: usize,
        end: usize,
        mut on_change: impl FnMut(usize, ShadowEntry),
    ) -> bool {
        let Some(entries) = self.entries.as_elements_mut(width) else { return false };
        let shift = width.ilog2();
        for (index, offset) in offsets.iter().enumerate() {
            let old_entry = std::mem::replace(&mut entries[offset >> shift], ShadowEntry::EXCLUSIVE);
            if old_entry != ShadowEntry::EXCLUSIVE {
                on_change(index, old_entry);
            }
        }
        self.changed_len = self.changed_len.max(end);
        true
    }

    #[inline(always)]
    pub(super) fn set_entries(&mut self, span: Span, entry: ShadowEntry) {
        self.update_entries(span, entry.0, |_| entry);
        self.join_prefixes(span.byte_range(), entry.0);
    }

    /// The entry that all bytes of the short, nonempty `span` have.
    #[inline(always)]
    pub(super) fn find_uniform_entry(&self, span: Span) -> Option<ShadowEntry> {
        let entry = self.entries.get(span.start.byte_index());
        match self.entries.get_overlapping(&span.byte_range()) {
            Some(entries) => entries.iter().all(|&other| other == entry),
            None => self.all_entries_match(span, |other| other == entry),
        }
        .then_some(entry)
    }

    /// The entries of `span` and the number of bytes that each covers, if `span` consists of whole granules.
    #[inline(always)]
    pub(super) fn get_granules(&self, span: Span) -> Option<(&[ShadowEntry], usize)> {
        self.entries.get_granules(span.byte_range())
    }

    /// Gives `span` the `entries`, each of which covers `granule_size` bytes. Returns false if it needs smaller granules.
    #[inline(always)]
    pub(super) fn try_set_granules(&mut self, span: Span, entries: &[ShadowEntry], granule_size: usize) -> bool {
        let is_set = self.entries.try_set_granules(span.byte_range(), entries, granule_size);
        if is_set {
            let new_bits = entries.iter().fold(0, |bits, entry| bits | entry.0);
            self.record_change(span.byte_range(), new_bits);
            self.join_prefixes(span.byte_range(), new_bits);
        }
        is_set
    }

    /// Extends the prefixes that reach `range`, whose entries have no bits but `bits`.
    #[inline(always)]
    fn join_prefixes(&mut self, range: Range<usize>, bits: u16) {
        for (max_entry, prefix_len) in self.list_prefixes() {
            if bits <= max_entry.0 && range.contains(prefix_len) {
                *prefix_len = range.end;
            }
        }
    }

    /// Records that the entries of `range` may get `new_bits`.
    #[inline(always)]
    fn record_change(&mut self, range: Range<usize>, new_bits: u16) {
        for (max_entry, prefix_len) in self.list_prefixes() {
            if new_bits > max_entry.0 {
                *prefix_len = range.start.min(*prefix_len);
            }
        }
        self.changed_len = self.changed_len.max(range.end);
    }

    /// The greatest entry and the length of each known prefix.
    #[inline(always)]
    fn list_prefixes(&mut self) -> [(ShadowEntry, &mut usize); 2] {
        [(ShadowEntry::SHARED, self.readable_len.get_mut()), (ShadowEntry::EXCLUSIVE, self.exclusive_len.get_mut())]
    }

    /// `new_bits` has every bit that `transform` can set.
    #[inline(always)]
    pub(super) fn update_entries(&mut self, span: Span, new_bits: u16, transform: impl Fn(ShadowEntry) -> ShadowEntry) {
        self.record_change(span.byte_range(), new_bits);
        self.entries.update_values(span.into(), transform);
    }
}

/// These methods require checked spans, except [`Self::iter_valid_ranges`].
impl<Extra: HasShadow> Memory<Extra> {
    #[inline(always)]
    pub fn shadow(&self, address: Address) -> &Shadow {
        self[address].extra.shadow()
    }

    #[inline(always)]
    pub(super) fn shadow_mut(&mut self, address: Address) -> &mut Shadow {
        self[address].extra.shadow_mut()
    }

    pub fn set_shadow(&mut self, span: Span, entry: ShadowEntry) {
        self.shadow_mut(span.start).set_entries(span, entry);
    }

    /// Changes `Exclusive` to `Shared` in `span`, so that the next write invalidates a new copy.
    pub fn mark_shared(&mut self, span: Span) {
        let downgrade = |entry| if entry == ShadowEntry::EXCLUSIVE { ShadowEntry::SHARED } else { entry };
        self.shadow_mut(span.start).update_entries(span, ShadowEntry::SHARED.0, downgrade);
    }

    /// Removes and returns the longest prefix of `remaining` whose bytes have one entry.
    pub fn take_shadow_run(&self, remaining: &mut Span) -> Option<(ShadowEntry, Span)> {
        if remaining.len == 0 {
            return None;
        }
        let (entry, range) = self.shadow(remaining.start).entries.find_first_run(remaining.byte_range());
        Some((entry, remaining.take_prefix(range.len() as u64)))
    }

    /// Removes and returns the longest prefix of `remaining` in which a store changes every element (`Write`), or no
    /// element (`Rewrite`). A store always changes an undefined element.
    ///
    /// `new_bytes` ends with the bytes that are stored to `remaining`.
    #[inline]
    pub fn take_store_run(
        &self,
        remaining: &mut Span,
        new_bytes: &[u8],
        element_size: usize,
    ) -> Option<(AccessKind, Span)> {
        let allocation = &self[remaining.start];
        let shadow = allocation.extra.shadow();
        let is_undefined =
            |offset| offset >= shadow.readable_len.get() && shadow.entries.get(offset).state().is_undefined();
        let offsets = (remaining.start.byte_index()..).step_by(element_size);
        let elements = new_bytes[new_bytes.len() - remaining.len as usize..].chunks(element_size).zip(offsets);
        let mut change_flags = elements.map(|(element, offset)| {
            !allocation.bytes()[offset..offset + element.len()].iter().eq(element) || is_undefined(offset)
        });
        let is_changed = change_flags.next()?;
        let element_count = 1 + change_flags.take_while(|&flag| flag == is_changed).count();
        let run = remaining.take_prefix(remaining.len.min((element_count * element_size) as u64));
        Some((if is_changed { AccessKind::Write } else { AccessKind::Rewrite }, run))
    }

    /// Like [`Self::take_store_run`], for a copy from `source`.
    pub fn take_copy_run(&self, remaining: &mut Span, source: Span) -> Option<(AccessKind, Span)> {
        let element_size = self[remaining.start].layout().element_size.max(self[source.start].layout().element_size);
        self.take_store_run(remaining, self.bytes(source), element_size.into())
    }

    /// The ranges of `span` that have the latest value. It is empty if `span` is not within a live allocation.
    pub fn iter_valid_ranges(&self, span: Span) -> impl Iterator<Item = Span> {
        let mut remaining = self.peek_bytes(span).map(|_| span);
        let runs = std::iter::from_fn(move || self.take_shadow_run(remaining.as_mut()?));
        runs.filter_map(|(entry, run)| entry.state().is_valid().then_some(run))
    }

    /// Whether some byte is valid in `span`, and not valid in its copy at `other`.
    pub fn has_newer_data_than(&self, span: Span, other: Address) -> bool {
        self.iter_valid_ranges(span).any(|run| {
            let valid_in_other = self.iter_valid_ranges(run.rebase(span.start, other));
            valid_in_other.map(|range| range.len).sum::<u64>() < run.len
        })
    }

    pub(super) fn is_write_lost(&self, span: Span) -> bool {
        self.shadow(span.start).all_entries_match(span, |entry| entry.has_state(ShadowState::WriteLost))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::create_proptest_config;

    const MODEL_LEN: usize = 1500;

    fn generate_range() -> impl Strategy<Value = Range<usize>> {
        let start = prop_oneof![Just(0), 0..MODEL_LEN];
        let len = prop_oneof![1..12usize, 1..2 * MODEL_LEN];
        (start, len).prop_map(|(start, len)| start..MODEL_LEN.min(start + len))
    }

    proptest! {
        #![proptest_config(create_proptest_config(60))]

        #[test]
        fn known_prefixes_change_no_result(steps in prop::collection::vec((generate_range(), 0..5usize, generate_range()), 1..40)) {
            use ShadowEntry as Entry;
            let mut shadow = Shadow::new_uninitialized(Layout::bytes(MODEL_LEN as u64));
            let mut model = vec![Entry::UNINITIALIZED; MODEL_LEN];
            for (updated, choice, queried) in steps {
                let entry = [Entry::EXCLUSIVE, Entry::EXCLUSIVE, Entry::EXCLUSIVE, Entry::SHARED, Entry::UNINITIALIZED][choice];
                shadow.set_entries(create_span(0).with_byte_range(updated.clone()), entry);
                model[updated].fill(entry);
                let entries = &model[queried.clone()];
                let queried = ByteSet::Contiguous(queried);
                prop_assert_eq!(shadow.is_readable(queried.clone()), !entries.contains(&Entry::UNINITIALIZED));
                prop_assert_eq!(shadow.is_exclusive(queried), entries.iter().all(|&entry| entry == Entry::EXCLUSIVE));
                prop_assert!(!shadow.is_wholly_readable() || !model.contains(&Entry::UNINITIALIZED));
            }
        }
    }

    fn create_span(len: u64) -> Span {
        Span::new(Address::new(1, 0, false), len)
    }

    #[test]
    fn range_is_exclusive_or_readable_only_if_every_entry_is() {
        let cases = [
            ([ShadowEntry::EXCLUSIVE, ShadowEntry::EXCLUSIVE], true, true),
            ([ShadowEntry::SHARED, ShadowEntry::SHARED], false, true),
            ([ShadowEntry::EXCLUSIVE, ShadowEntry::UNINITIALIZED], false, false),
            ([ShadowEntry::UNINITIALIZED, ShadowEntry::UNINITIALIZED], false, false),
        ];
        let span = create_span(16);
        for (entries, is_exclusive, is_readable) in cases {
            let mut shadow = Shadow::new_uninitialized(Layout::bytes(16));
            shadow.set_entries(span, entries[0]);
            shadow.set_entries(span.with_byte_range(8..16), entries[1]);
            assert_eq!((shadow.is_exclusive(span), shadow.is_readable(span)), (is_exclusive, is_readable));
        }
    }

    #[test]
    fn all_entries_match_fails_for_any_number_of_mismatches() {
        let span = create_span(32);
        for mismatch_count in 0..=4 {
            let mut shadow = Shadow::new_uninitialized(Layout::bytes(32));
            shadow.set_entries(span, ShadowEntry::SHARED);
            shadow.set_entries(span.with_byte_range(0..8 * mismatch_count), ShadowEntry::UNINITIALIZED);
            let is_shared = shadow.all_entries_match(span, |entry| entry.has_state(ShadowState::Shared));
            assert_eq!(is_shared, mismatch_count == 0);
        }
    }
}
