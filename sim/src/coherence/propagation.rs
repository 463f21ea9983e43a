//! The shadow check of a read, and the propagation of invalid states through copies.

use std::ops::Range;

use smallvec::SmallVec;

use super::checker::{CoherenceChecker, CoherenceContext, CopyIndex};
use super::shadow::HasShadow;
use super::state::{ShadowEntry, ShadowState, Taint};
use crate::diagnostics::{EventKind, EventLog, Hazard, Mapping};
use crate::memory::{Address, MemorySpace, Site, Span};

/// Selects the shadow states that a read propagates to its destination. Any other invalid state is a hazard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ShadowPropagation {
    None,
    Undefined,
    UndefinedAndStale,
}

/// A run of invalid bytes, at `offset` from the start of a read.
#[derive(Clone, Copy)]
struct PropagatedRun {
    entry: ShadowEntry,
    offset: u64,
    len: u64,
}

impl PropagatedRun {
    fn to_span(self, base: Address) -> Span {
        Span::new(base.offset(self.offset as i64), self.len)
    }
}

/// The invalid runs that a read propagates, in ascending order of offset.
#[derive(Default)]
pub(crate) struct PropagatedRuns(SmallVec<PropagatedRun, 2>);

impl PropagatedRuns {
    /// The offsets of each run, plus `origin`.
    pub fn iter_ranges(&self, origin: usize) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().map(move |run| origin + run.offset as usize..origin + (run.offset + run.len) as usize)
    }

    /// The taint of a value of `len` bytes, at most 8. The first run gives the state of all its invalid bytes.
    pub fn to_taint(&self, len: u64) -> Taint {
        let Some(first) = self.0.first() else { return Taint::CLEAN };
        let to_mask = |len: u64| ((1u32 << len) - 1) as u8;
        let valid_bytes = self.0.iter().fold(to_mask(len), |mask, run| mask & !(to_mask(run.len) << run.offset));
        Taint::from_entry(first.entry).with_valid_bytes(valid_bytes)
    }
}

/// The first invalid byte that a read does not propagate. `address` is null for a [`Taint`].
#[derive(Clone, Copy)]
pub(crate) struct InvalidRead {
    pub address: Address,
    pub entry: ShadowEntry,
}

impl CoherenceChecker {
    pub fn create_undefined_taint(&mut self, origin: Site) -> Taint {
        Taint::from_entry(self.origins.create_entry(ShadowState::Undefined, origin.into()))
    }

    /// `mapping` is the present-table entry that contains `read.address`.
    pub fn create_hazard(
        &self,
        read: InvalidRead,
        reader: MemorySpace,
        current_device: MemorySpace,
        mapping: Option<Mapping>,
    ) -> Hazard {
        let InvalidRead { address, entry } = read;
        let origin = self.origins.find_origin(entry);
        let site = origin.map(|origin| origin.site);
        let final_site = origin.and_then(|origin| origin.final_site);
        match entry.state() {
            ShadowState::Undefined => {
                Hazard::Uninitialized { address, reader, origin: site, transfer_site: final_site }
            }
            ShadowState::WriteLost => Hazard::LostWrite { address, reader, write_site: site },
            _ => {
                let writer = origin.and_then(|origin| origin.writer);
                Hazard::Stale {
                    address,
                    reader,
                    write_site: site,
                    writer,
                    loss_site: final_site,
                    mapping,
                    current_device,
                }
            }
        }
    }
}

impl<Extra: HasShadow, Copies: CopyIndex> CoherenceContext<'_, Extra, Copies> {
    /// Checks a read of `span`, and splits its invalid bytes into those that it propagates and those that it uses.
    pub fn check_read(
        &mut self,
        span: Span,
        propagation: ShadowPropagation,
        events: &mut EventLog,
    ) -> (PropagatedRuns, Option<InvalidRead>) {
        self.resolve_invalidated(span, None);
        let propagates_stale = propagation == ShadowPropagation::UndefinedAndStale;
        let mut propagated = PropagatedRuns::default();
        let mut invalid_read = None;
        let mut remaining = span;
        while let Some((entry, run)) = self.memory.take_shadow_run(&mut remaining) {
            let entry = match entry.state() {
                ShadowState::Exclusive | ShadowState::Shared => continue,
                ShadowState::Unread => {
                    self.memory.set_shadow(run, ShadowEntry::SHARED);
                    if let Some(transfer) = self.checker.origins.find_origin(entry) {
                        events.trace_event(transfer.site, EventKind::FirstRead { bytes: run.len });
                    }
                    continue;
                }
                ShadowState::WriteLost if propagates_stale => entry,
                ShadowState::Undefined if propagation != ShadowPropagation::None => {
                    self.add_allocation_origin(entry, run.start)
                }
                _ if propagates_stale => entry.with_state(ShadowState::Stale),
                _ => {
                    invalid_read.get_or_insert_with(|| InvalidRead {
                        address: run.start,
                        entry: self.add_allocation_origin(entry, run.start),
                    });
                    continue;
                }
            };
            propagated.0.push(PropagatedRun { entry, offset: run.start.offset_from(span.start) as u64, len: run.len });
        }
        (propagated, invalid_read)
    }

    /// The taint that [`Self::check_read`] gives `span`, if all its bytes are readable or have one undefined entry.
    #[inline]
    pub fn find_uniform_taint(&mut self, span: Span) -> Option<Taint> {
        match self.memory.shadow(span.start).find_uniform_entry(span)? {
            ShadowEntry::EXCLUSIVE | ShadowEntry::SHARED => Some(Taint::CLEAN),
            entry if entry.has_state(ShadowState::Undefined) => {
                Some(Taint::from_entry(self.add_allocation_origin(entry, span.start)))
            }
            _ => None,
        }
    }

    /// Gives `span`, to which a value has just been stored, the states of that value's `taint`.
    pub fn apply_taint(&mut self, span: Span, taint: Taint) {
        if taint.valid_bytes() == 0 {
            return self.memory.set_shadow(span, taint.to_entry());
        }
        for index in (0..span.len).filter(|index| taint.valid_bytes() >> index & 1 == 0) {
            self.memory.set_shadow(Span::new(span.start.offset(index as i64), 1), taint.to_entry());
        }
    }

    /// The common case of [`Self::check_read`] and [`Self::write_copy`], such as the copy of a structure with padding.
    ///
    /// Returns false unless `destination` has no other copy, and each byte of a short `source` is readable or undefined.
    #[inline]
    pub fn try_copy_granules(&mut self, destination: Address, source: Span) -> bool {
        const MAX_GRANULE_COUNT: usize = 64;
        let allocation = &self.memory[source.start];
        let Some((granules, granule_size)) = allocation.extra.shadow().get_granules(source) else { return false };
        let mut buffer = [ShadowEntry::EXCLUSIVE; MAX_GRANULE_COUNT];
        let Some(entries) = buffer.get_mut(..granules.len()) else { return false };
        if self.memory[destination].is_pinned() {
            return false;
        }
        let mut uninitialized = None;
        for (entry, &granule) in entries.iter_mut().zip(granules) {
            *entry = match granule {
                ShadowEntry::EXCLUSIVE | ShadowEntry::SHARED => continue,
                ShadowEntry::UNINITIALIZED => *uninitialized.get_or_insert_with(|| {
                    self.checker.origins.create_entry(ShadowState::Undefined, allocation.origin().into())
                }),
                _ if granule.has_state(ShadowState::Undefined) => granule,
                _ => return false,
            };
        }
        let written = Span::new(destination, source.len);
        let is_copied = self.memory.shadow_mut(destination).try_set_granules(written, entries, granule_size);
        if is_copied {
            self.memory.copy_bytes(destination, source);
        }
        is_copied
    }

    /// Copies `source` to `destination` as a write at `site`. `propagated` is the result of the read of `source`.
    pub fn write_copy(&mut self, destination: Address, source: Span, propagated: &PropagatedRuns, site: Site) {
        self.acquire_exclusive(Span::new(destination, source.len), site);
        self.memory.copy_bytes(destination, source);
        for run in &propagated.0 {
            self.memory.set_shadow(run.to_span(destination), run.entry);
        }
    }

    /// Like [`Self::write_copy`], for argument packing. Undefined bytes copied over undefined bytes are not a write.
    pub fn write_relocation(&mut self, destination: Address, source: Span, propagated: &PropagatedRuns, site: Site) {
        let mut remaining = Span::new(destination, source.len);
        for run in &propagated.0 {
            let span = run.to_span(destination);
            let valid_prefix = remaining.take_prefix(span.start.offset_from(remaining.start) as u64);
            self.acquire_exclusive(valid_prefix, site);
            let stays_undefined = run.entry.state().is_undefined()
                && self.memory.shadow(destination).all_entries_match(span, |entry| entry.state().is_undefined());
            if !stays_undefined {
                self.acquire_exclusive(span, site);
            }
            self.memory.set_shadow(remaining.take_prefix(span.len), run.entry);
        }
        self.acquire_exclusive(remaining, site);
        self.memory.copy_bytes(destination, source);
    }
}
