//! The shadow state of one byte, and the origin of that state.

use hashbrown::HashMap;

use crate::memory::{MemorySpace, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShadowState {
    /// Valid, and every other copy is invalidated.
    Exclusive,
    /// Valid, and another copy may be valid too.
    Shared,
    /// Valid, and not read since it was transferred. Without tracing, `Shared` is used instead.
    Unread,
    /// Valid, but a compute region changed and discarded a firstprivate copy.
    WriteLost,
    /// Another copy has been written since this one was valid.
    Invalidated,
    /// Differs from a newer value that has been overwritten or freed.
    Stale,
    Undefined,
    /// Undefined, and another copy has been written.
    UndefinedInvalidated,
}

impl ShadowState {
    /// Whether the byte has the variable's latest value.
    pub fn is_valid(self) -> bool {
        matches!(self, Self::Exclusive | Self::Shared | Self::Unread | Self::WriteLost)
    }

    pub fn is_invalidated(self) -> bool {
        matches!(self, Self::Invalidated | Self::UndefinedInvalidated)
    }

    pub fn is_undefined(self) -> bool {
        matches!(self, Self::Undefined | Self::UndefinedInvalidated)
    }
}

const STATE_BITS: u32 = 3;
/// The lower indices belong to [`ShadowEntry::UNINITIALIZED`] and [`Taint::UNDEFINED`].
const FIRST_ORIGIN_INDEX: usize = 2;

/// A [`ShadowState`] in the low bits, and the index of a [`ShadowOrigin`] in the high bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ShadowEntry(pub(super) u16);

impl ShadowEntry {
    pub const EXCLUSIVE: Self = Self(ShadowState::Exclusive as u16);
    pub const SHARED: Self = Self(ShadowState::Shared as u16);
    /// Undefined. Its origin is the site of the allocation that contains the byte.
    pub const UNINITIALIZED: Self = Self(ShadowState::Undefined as u16);

    pub fn state(self) -> ShadowState {
        use ShadowState::*;
        [Exclusive, Shared, Unread, WriteLost, Invalidated, Stale, Undefined, UndefinedInvalidated]
            [usize::from(self.0) % (1 << STATE_BITS)]
    }

    /// Equivalent to `self.state() == state`, in a form that vectorizes.
    #[inline(always)]
    pub fn has_state(self, state: ShadowState) -> bool {
        self == self.with_state(state)
    }

    /// Replaces the state and keeps the origin.
    pub fn with_state(self, state: ShadowState) -> Self {
        Self(self.0 >> STATE_BITS << STATE_BITS | state as u16)
    }
}

/// The shadow state of a value in a register. The caller stores it with the value, and reports it on use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Taint {
    entry: ShadowEntry,
    /// One bit for each byte that is valid and does not have `entry`, as in a union whose active member is smaller.
    valid_bytes: u8,
}

impl Taint {
    pub const CLEAN: Self = Self::from_entry(ShadowEntry::EXCLUSIVE);
    /// Undefined with an unknown origin, for a variable that the machine did not allocate.
    pub const UNDEFINED: Self = Self::from_entry(ShadowEntry(ShadowState::Undefined as u16 + (1 << STATE_BITS)));

    /// Whether the value is undefined, so that a copy propagates the taint without a hazard.
    pub fn is_undefined(self) -> bool {
        self.entry.state().is_undefined()
    }

    /// It is zero for [`Self::CLEAN`], and leaves bits 16 to 55 to the caller.
    #[inline(always)]
    pub fn to_word(self) -> u64 {
        u64::from(self.entry.0) | u64::from(self.valid_bytes) << 56
    }

    #[inline(always)]
    pub fn from_word(word: u64) -> Self {
        Self { entry: ShadowEntry(word as u16), valid_bytes: (word >> 56) as u8 }
    }

    pub(crate) const fn from_entry(entry: ShadowEntry) -> Self {
        Self { entry, valid_bytes: 0 }
    }

    pub(super) fn with_valid_bytes(self, valid_bytes: u8) -> Self {
        Self { valid_bytes, ..self }
    }

    pub(crate) fn to_entry(self) -> ShadowEntry {
        self.entry
    }

    pub(super) fn valid_bytes(self) -> u8 {
        self.valid_bytes
    }
}

/// The operations that put a byte in its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ShadowOrigin {
    /// The write to another copy, the allocation of undefined bytes, or the transfer of unread bytes.
    pub site: Site,
    /// The memory space that `site` wrote, if it invalidated the byte.
    pub writer: Option<MemorySpace>,
    /// The later transfer or unmapping that made the state permanent.
    pub final_site: Option<Site>,
}

impl From<Site> for ShadowOrigin {
    fn from(site: Site) -> Self {
        Self { site, writer: None, final_site: None }
    }
}

/// Interned origins. If an index overflows its bits, the entry keeps its state and has no origin.
#[derive(Debug, Default)]
pub(super) struct OriginTable {
    origins: Vec<ShadowOrigin>,
    shifted_indices: HashMap<ShadowOrigin, u16>,
}

impl OriginTable {
    #[inline]
    pub fn create_entry(&mut self, state: ShadowState, origin: ShadowOrigin) -> ShadowEntry {
        let shifted_index = *self.shifted_indices.entry(origin).or_insert_with(|| {
            self.origins.push(origin);
            u16::try_from((self.origins.len() - 1 + FIRST_ORIGIN_INDEX) << STATE_BITS).unwrap_or(0)
        });
        ShadowEntry(shifted_index | state as u16)
    }

    pub fn find_origin(&self, entry: ShadowEntry) -> Option<ShadowOrigin> {
        Some(self.origins[usize::from(entry.0 >> STATE_BITS).checked_sub(FIRST_ORIGIN_INDEX)?])
    }

    /// Returns `entry` with `state`, and with `final_site` added to its origin.
    pub fn finalize_entry(&mut self, entry: ShadowEntry, state: ShadowState, final_site: Site) -> ShadowEntry {
        match self.find_origin(entry) {
            Some(origin) => self.create_entry(state, ShadowOrigin { final_site: Some(final_site), ..origin }),
            None => entry.with_state(state),
        }
    }
}
