//! The state transitions between the copies of a variable: invalidation, and its deferred resolution.

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::shadow::HasShadow;
use super::state::{OriginTable, ShadowEntry, ShadowOrigin, ShadowState};
use crate::diagnostics::AccessKind;
use crate::memory::{Address, Memory, Site, Span};

/// A subrange `local` of a queried span, and the address of the same variable's bytes in another memory space.
#[derive(Clone, Copy)]
pub(crate) struct OtherCopy {
    pub local: Span,
    pub remote: Address,
}

impl OtherCopy {
    fn remote_span(self) -> Span {
        Span::new(self.remote, self.local.len)
    }
}

pub(crate) type CopyList = SmallVec<OtherCopy, 2>;

/// The relation between the copies of a variable. An allocation that has another copy must have a pinned slot.
pub(crate) trait CopyIndex {
    fn device_count(&self) -> usize;

    /// The live copies of `span` in other memory spaces.
    fn find_other_copies<Extra>(&self, memory: &Memory<Extra>, span: Span) -> CopyList;

    /// Whether two copies with different bytes are parts of pointers to the same host target.
    fn is_same_attached_pointer<Extra>(&self, memory: &Memory<Extra>, first: Span, second: Span) -> bool;
}

/// The state of the coherence checker that belongs to no single allocation.
#[derive(Debug, Default)]
pub(crate) struct CoherenceChecker {
    pub(super) origins: OriginTable,
    incomplete_copy_sites: HashSet<Site>,
}

impl CoherenceChecker {
    /// Whether `site` unmapped data while the host copy and the device copy each had a value that the other lacked.
    pub fn has_freed_incomplete_copy(&self, site: Site) -> bool {
        self.incomplete_copy_sites.contains(&site)
    }
}

/// A copy whose value is about to be overwritten or freed at `site`.
#[derive(Clone, Copy)]
pub(super) struct DiscardedCopy {
    pub span: Span,
    pub site: Site,
}

/// The checker, with the memory and the copy relation that its transitions use. All spans must be checked.
pub(crate) struct CoherenceContext<'a, Extra, Copies> {
    pub(super) checker: &'a mut CoherenceChecker,
    pub(super) memory: &'a mut Memory<Extra>,
    pub(super) copies: &'a Copies,
}

impl<'a, Extra: HasShadow, Copies: CopyIndex> CoherenceContext<'a, Extra, Copies> {
    #[inline(always)]
    pub fn new(checker: &'a mut CoherenceChecker, memory: &'a mut Memory<Extra>, copies: &'a Copies) -> Self {
        Self { checker, memory, copies }
    }

    /// The transition for a write at `site`: `span` becomes exclusive, and its other copies are invalidated.
    #[inline(never)]
    pub fn acquire_exclusive(&mut self, span: Span, site: Site) {
        if !self.memory.shadow(span.start).is_exclusive(span) {
            self.invalidate_other_copies(span, site);
            self.memory.set_shadow(span, ShadowEntry::EXCLUSIVE);
        }
    }

    #[inline(always)]
    pub fn invalidate_other_copies(&mut self, span: Span, site: Site) {
        self.invalidate_parts(span, [span].into_iter(), site);
    }

    /// Invalidates the other copies of `parts`, which are within `hull`. It visits all parts for each copy of `hull`.
    pub fn invalidate_parts(&mut self, hull: Span, parts: impl Iterator<Item = Span> + Clone, site: Site) {
        let allocation = &self.memory[hull.start];
        if !allocation.is_pinned() {
            return;
        }
        let origin = ShadowOrigin { site, writer: Some(allocation.space()), final_site: None };
        let invalidated = self.checker.origins.create_entry(ShadowState::Invalidated, origin);
        let undefined = invalidated.with_state(ShadowState::UndefinedInvalidated);
        let invalidate = |entry: ShadowEntry| if entry.state().is_undefined() { undefined } else { invalidated };
        for copy in &self.copies.find_other_copies(self.memory, hull) {
            let shadow = self.memory.shadow_mut(copy.remote);
            for part in parts.clone().filter_map(|part| part.intersection(copy.local)) {
                shadow.update_entries(
                    part.rebase(copy.local.start, copy.remote),
                    invalidated.0 | undefined.0,
                    invalidate,
                );
            }
        }
    }

    /// The transition for the discarded firstprivate copy of `original`, which was changed at `site` (IMP-6).
    pub fn mark_write_lost(&mut self, original: Span, site: Site) {
        let write_lost = self.checker.origins.create_entry(ShadowState::WriteLost, site.into());
        let mark_if_valid = |entry: ShadowEntry| if entry.state().is_valid() { write_lost } else { entry };
        self.memory.shadow_mut(original.start).update_entries(original, write_lost.0, mark_if_valid);
    }

    /// The transition for the `zero` modifier. The zeros are not a newer value, so they invalidate no other copy.
    pub fn mark_zero_filled(&mut self, copy: Span) {
        self.resolve_other_copies(copy, None);
        self.memory.set_shadow(copy, ShadowEntry::SHARED);
    }

    /// The transition for the removal, at `site`, of the entry that maps `host` to `device_copy`.
    pub fn mark_unmapped(&mut self, host: Span, device_copy: Span, site: Site) {
        if !self.memory[device_copy.start].is_live() {
            return;
        }
        self.resolve_other_copies(device_copy, Some(site));
        if self.memory[host.start].is_live()
            && !self.memory.shadow(host.start).is_readable(host)
            && self.memory.has_newer_data_than(host, device_copy.start)
        {
            self.checker.incomplete_copy_sites.insert(site);
        }
    }

    /// Resolves the invalidated bytes of the other copies of `span`, whose value is discarded at `discard_site`.
    pub(super) fn resolve_other_copies(&mut self, span: Span, discard_site: Option<Site>) {
        for copy in &self.copies.find_other_copies(self.memory, span) {
            self.resolve_invalidated(copy.remote_span(), discard_site.map(|site| DiscardedCopy { span, site }));
        }
    }

    /// Compares the invalidated bytes of `span` with the latest value. Equal bytes become shared, and bytes that differ
    /// from `discarded` become stale.
    pub(super) fn resolve_invalidated(&mut self, span: Span, discarded: Option<DiscardedCopy>) {
        if self.memory.shadow(span.start).is_readable(span) {
            return;
        }
        let mut remaining = span;
        while let Some((entry, run)) = self.memory.take_shadow_run(&mut remaining) {
            if entry.state().is_invalidated() {
                self.resolve_invalidated_run(run, entry, discarded);
            }
        }
    }

    pub(super) fn resolve_invalidated_run(&mut self, run: Span, entry: ShadowEntry, discarded: Option<DiscardedCopy>) {
        let mut has_newer_value = false;
        let mut undefined = ShadowEntry::UNINITIALIZED;
        for copy in &self.copies.find_other_copies(self.memory, run) {
            let stale = discarded
                .filter(|discarded| discarded.span.contains(copy.remote_span()))
                .map(|discarded| self.checker.origins.finalize_entry(entry, ShadowState::Stale, discarded.site));
            let mut remaining = copy.remote_span();
            while let Some((remote_entry, remote)) = self.memory.take_shadow_run(&mut remaining) {
                let local = remote.rebase(copy.remote, copy.local.start);
                let remote_state = remote_entry.state();
                let is_newer = remote_state.is_valid() || remote_state == ShadowState::Stale;
                has_newer_value |= is_newer;
                if remote_state == ShadowState::Undefined {
                    undefined = remote_entry;
                }
                if remote_state.is_valid() && entry.state() == ShadowState::Invalidated {
                    self.compare_with_valid_copy(local, remote, stale);
                } else if is_newer && let Some(stale) = stale {
                    self.memory.set_shadow(local, stale);
                }
            }
        }
        // The write stored undefined bytes. With shared memory, this copy would be undefined too.
        if !has_newer_value {
            self.memory.set_shadow(run, undefined);
        }
    }

    /// Marks the elements of `local` that equal those of `valid` as shared, and sets the others to `mismatch_entry`.
    fn compare_with_valid_copy(&mut self, local: Span, valid: Span, mismatch_entry: Option<ShadowEntry>) {
        let mut remaining = local;
        while let Some((kind, run)) = self.memory.take_copy_run(&mut remaining, valid) {
            let valid_run = run.rebase(local.start, valid.start);
            if kind == AccessKind::Rewrite || self.copies.is_same_attached_pointer(self.memory, run, valid_run) {
                self.memory.set_shadow(run, ShadowEntry::SHARED);
                self.memory.mark_shared(valid_run);
            } else if let Some(entry) = mismatch_entry {
                self.memory.set_shadow(run, entry);
            }
        }
    }

    /// Adds the allocation site of `address` to an uninitialized `entry`, so that another allocation can store it.
    pub(super) fn add_allocation_origin(&mut self, entry: ShadowEntry, address: Address) -> ShadowEntry {
        if entry != ShadowEntry::UNINITIALIZED {
            return entry;
        }
        self.checker.origins.create_entry(ShadowState::Undefined, self.memory[address].origin().into())
    }
}
