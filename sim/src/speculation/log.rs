//! The entries of a batch's logs.

use std::ops::Range;

use crate::coherence::ShadowEntry;
use crate::collections::ByteSet;
use crate::diagnostics::AccessKind;
use crate::memory::{Address, Site, Span};

/// The maximum number of lanes in a batch.
pub const MAX_LANES: usize = 256;

/// The dependences that an access may have on the accesses of other lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LaneSharing {
    /// No other lane may write its bytes, or read them if it is a write.
    Disjoint,
    /// Each lane writes this one element before it reads it, and the caller keeps each lane's value.
    Privatized,
    /// The caller updates these bytes in iteration order.
    Ordered,
    /// The lanes update these bytes in order and use the old values, so no other access may overlap them.
    Fetched,
}

/// The runs of elements of a noncontiguous access.
#[derive(Clone, Debug)]
pub(super) struct OffsetList {
    /// The indices of their offsets in the batch's offset log.
    pub indices: Range<usize>,
    /// The bitwise OR of those offsets.
    pub offset_bits: usize,
    /// The number of bytes at each offset: one element, or a row of them.
    pub run_len: usize,
}

/// The bytes that the lanes of an access cover in one allocation.
#[derive(Clone, Debug)]
pub(super) struct AccessPattern {
    /// The smallest span that contains every element.
    pub bounds: Span,
    pub width: usize,
    /// `None` if the elements fill `bounds`.
    pub scattered: Option<OffsetList>,
}

impl AccessPattern {
    /// `offsets` is the batch's offset log.
    #[inline(always)]
    pub fn to_byte_set<'a>(&self, offsets: &'a [usize]) -> ByteSet<'a> {
        match self.scattered {
            None => self.bounds.into(),
            Some(OffsetList { ref indices, offset_bits, run_len }) => {
                ByteSet::Scattered { offsets: &offsets[indices.clone()], width: run_len, offset_bits }
            }
        }
    }
}

/// An access, as the input of dependence analysis.
#[derive(Debug)]
pub(super) struct DependenceRecord {
    pub pattern: AccessPattern,
    /// The address of lane 0 and the stride, if the addresses are affine.
    pub strided: Option<(Address, i64)>,
    pub is_write: bool,
    pub sharing: LaneSharing,
}

/// An access, as the input of the race detectors.
#[derive(Debug)]
pub(super) struct RaceRecord {
    pub pattern: AccessPattern,
    /// The pattern for the loop-race check. It differs from `pattern` after overlapping reads are coalesced.
    pub coalesced_pattern: AccessPattern,
    pub kind: AccessKind,
    pub is_atomic: bool,
    pub site: Site,
}

/// An access whose lanes are iterations of a checked gang loop, as the input of the gang-race detector.
#[derive(Debug)]
pub(super) struct GangRecord {
    pub pattern: AccessPattern,
    /// The indices of its lanes in the batch's log of gang lanes. If `pattern` has one element, they all access it.
    pub lanes: Range<usize>,
    /// For a store, the indices of its elements in the batch's log of unchanged elements. It is empty for a read.
    pub unchanged: Range<usize>,
    pub is_atomic: bool,
    pub site: Site,
}

/// The previous shadow state of bytes that the store at `site` made exclusive or tainted.
#[derive(Clone, Copy, Debug)]
pub(super) struct ShadowUndoRecord {
    pub span: Span,
    pub old_entry: ShadowEntry,
    pub site: Site,
}
