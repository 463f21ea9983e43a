//! The state transitions of a transfer between the two copies of a present-table entry.

use super::checker::{CoherenceContext, CopyIndex, DiscardedCopy};
use super::shadow::HasShadow;
use super::state::{ShadowEntry, ShadowState};
use crate::memory::{Site, Span};

impl<Extra: HasShadow, Copies: CopyIndex> CoherenceContext<'_, Extra, Copies> {
    /// Copies the bytes of `source` and their states. A transfer is not a read, so it reports no hazard.
    ///
    /// With `tracks_first_read`, valid bytes become `Unread` in `destination`.
    #[inline]
    pub fn transfer_data(&mut self, destination: Span, source: Span, tracks_first_read: bool, site: Site) {
        let valid = if tracks_first_read {
            self.checker.origins.create_entry(ShadowState::Unread, site.into())
        } else {
            ShadowEntry::SHARED
        };
        if !self.try_transfer_readable(destination, source, valid) {
            self.transfer_states(destination, source, valid, site);
        }
        self.memory.copy_bytes(destination.start, source);
    }

    /// The common case of [`Self::transfer_states`], in which `source` is readable. Returns whether it applies.
    #[inline]
    fn try_transfer_readable(&mut self, destination: Span, source: Span, valid: ShadowEntry) -> bool {
        let Some(allocations) = self.memory.get_disjoint_mut(destination.start, source.start) else { return false };
        let [destination_shadow, source_shadow] = allocations.map(|allocation| allocation.extra.shadow_mut());
        let is_applicable = source_shadow.is_readable(source) && !destination_shadow.has_lost_write(destination);
        if is_applicable {
            source_shadow.set_entries(source, ShadowEntry::SHARED);
            destination_shadow.set_entries(destination, valid);
        }
        is_applicable
    }

    #[inline(never)]
    fn transfer_states(&mut self, destination: Span, source: Span, valid: ShadowEntry, site: Site) {
        let mut has_exclusive_bytes = false;
        let mut remaining = source;
        while let Some((entry, run)) = self.memory.take_shadow_run(&mut remaining) {
            let destination_run = run.rebase(source.start, destination.start);
            // The destination may hold the only valid value, with which a third copy has not been compared yet.
            if self.copies.device_count() > 1 && !entry.state().is_valid() {
                self.resolve_other_copies(destination_run, Some(site));
            }
            match entry.state() {
                ShadowState::Invalidated => {
                    self.resolve_invalidated_run(run, entry, Some(DiscardedCopy { span: destination, site }));
                    let mut resolved = run;
                    while let Some((entry, subrun)) = self.memory.take_shadow_run(&mut resolved) {
                        let entry = if entry.state().is_valid() { valid } else { entry };
                        self.memory.set_shadow(subrun.rebase(source.start, destination.start), entry);
                    }
                }
                ShadowState::Undefined | ShadowState::UndefinedInvalidated => {
                    let entry = if entry.state().is_invalidated() { ShadowEntry::UNINITIALIZED } else { entry };
                    self.memory.set_shadow(run, entry);
                    let entry = self.add_allocation_origin(entry, run.start);
                    let entry = self.checker.origins.finalize_entry(entry, ShadowState::Undefined, site);
                    self.memory.set_shadow(destination_run, entry);
                }
                ShadowState::Stale => self.memory.set_shadow(destination_run, entry),
                // The device copy did not receive the lost write either, so the transfer keeps that state.
                _ if self.memory.is_write_lost(destination_run) => {}
                state => {
                    has_exclusive_bytes |= state == ShadowState::Exclusive;
                    self.memory.set_shadow(destination_run, valid);
                }
            }
        }
        if has_exclusive_bytes {
            self.memory.mark_shared(source);
        }
    }
}
