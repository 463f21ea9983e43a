//! The state of a batch, and the logging of its accesses.

use smallvec::SmallVec;

use super::dependence::DependenceAnalyzer;
pub use super::log::MAX_LANES;
use super::log::{AccessPattern, DependenceRecord, GangRecord, LaneSharing, OffsetList, RaceRecord, ShadowUndoRecord};
use super::read_only::ReadOnlySites;
use crate::collections::ByteSet;
use crate::diagnostics::AccessKind;
use crate::memory::{Address, Site, Span};

/// A batch fails when its logs exceed this many words.
pub(super) const MAX_LOG_WORDS: usize = 1 << 20;
/// A larger stride could overflow when it is multiplied by a lane index.
const MAX_STRIDE: u64 = (1 << 40) - 1;

/// One value for each lane.
pub type LaneValues = [u64; MAX_LANES];

/// The batch may differ from the sequential execution of its iterations.
#[derive(Clone, Copy, Debug)]
pub struct SpeculationFailure;

pub(super) type SpeculationResult<T = ()> = Result<T, SpeculationFailure>;

/// The address that each lane accesses.
#[derive(Clone, Copy)]
pub enum LaneAddresses<'a> {
    /// The address of lane 0, and the stride in bytes.
    Strided(Address, i64),
    /// The base address of each lane, and a common offset in bytes.
    Listed(&'a LaneValues, i64),
    /// The base address of each row, and a common offset in bytes. All lanes must be active. They are divided equally
    /// among the rows, in which their elements are adjacent.
    Rows(&'a [u64], i64),
}

/// One access of a loop body, for several lanes.
#[derive(Clone, Copy)]
pub struct BatchAccess<'a> {
    pub addresses: LaneAddresses<'a>,
    /// The active lanes in ascending order. It must not be empty.
    pub lanes: &'a [u8],
    pub is_atomic: bool,
    pub site: Site,
}

/// The logs of a batch. Reusing one value for many batches reuses its buffers.
#[derive(Debug, Default)]
pub struct Batch {
    is_independent: bool,
    pub(super) has_gang_iterations: bool,
    pub(super) dependence_log: Vec<DependenceRecord>,
    pub(super) race_log: Vec<RaceRecord>,
    pub(super) gang_log: Vec<GangRecord>,
    /// The lane of each element that `gang_log` refers to.
    pub(super) gang_lanes: Vec<u8>,
    /// Whether each element that a store of `gang_log` refers to keeps its value.
    pub(super) gang_unchanged: Vec<bool>,
    /// The offsets of scattered patterns.
    pub(super) offsets: Vec<usize>,
    /// The first lane of each offset that `dependence_log` refers to.
    offset_lanes: Vec<u8>,
    pub(super) store_log: Vec<AccessPattern>,
    /// The bytes that the stores of `store_log` overwrote, in order.
    pub(super) overwritten_bytes: Vec<u8>,
    pub(super) shadow_undo_log: Vec<ShadowUndoRecord>,
    pub(super) analyzer: DependenceAnalyzer,
    pub(super) read_only_sites: ReadOnlySites,
}

/// The smallest span that contains `len` bytes at each of `addresses`.
#[inline(always)]
fn compute_bounds(addresses: impl IntoIterator<Item = u64>, len: usize) -> Span {
    let (min, max) =
        addresses.into_iter().fold((u64::MAX, 0), |(min, max), address| (address.min(min), address.max(max)));
    Span::new(Address(min), (max - min).saturating_add(len as u64))
}

impl Batch {
    /// Starts a batch. If `is_independent`, call [`Machine::begin_iteration`](crate::Machine::begin_iteration) first.
    pub fn begin(&mut self, is_independent: bool) {
        self.is_independent = is_independent;
        self.has_gang_iterations = false;
        self.gang_log.clear();
        self.gang_lanes.clear();
        self.gang_unchanged.clear();
        self.dependence_log.clear();
        self.race_log.clear();
        self.offsets.clear();
        self.offset_lanes.clear();
        self.store_log.clear();
        self.overwritten_bytes.clear();
        self.shadow_undo_log.clear();
        self.read_only_sites.begin_batch();
    }

    /// Declares that the lanes are consecutive iterations of a checked gang loop, from the current one on.
    pub fn mark_gang_iterations(&mut self) {
        self.has_gang_iterations = true;
    }

    /// Whether the lanes are iterations of an independent loop.
    pub fn is_independent(&self) -> bool {
        self.is_independent
    }

    /// Whether the commit failed only because reads were not logged. They are if the batch is executed again.
    pub fn can_retry(&self) -> bool {
        self.read_only_sites.has_mispredicted
    }

    pub fn access_count(&self) -> usize {
        self.dependence_log.len()
    }

    /// A count that increases with each store to bytes that are not exclusive. A stale read reports that store's site.
    pub fn first_write_count(&self) -> usize {
        self.shadow_undo_log.len()
    }

    /// Whether two iterations of the inner loop that has just ended may conflict within one lane.
    ///
    /// `iteration_starts` has the [`Self::access_count`] at the start of each iteration.
    pub fn may_race_in_inner_loop(&mut self, iteration_starts: &[usize]) -> bool {
        self.analyzer.may_have_inner_dependence(&self.dependence_log, iteration_starts)
    }

    /// Whether a lane accesses bytes that another lane writes. It filters and reorders `dependence_log`.
    pub(super) fn has_cross_lane_dependence(&mut self) -> bool {
        self.analyzer.has_cross_lane_dependence(&mut self.dependence_log, &self.offsets, &self.offset_lanes)
    }

    #[inline(always)]
    pub(super) fn resolve_pattern(&self, pattern: &AccessPattern) -> ByteSet<'_> {
        pattern.to_byte_set(&self.offsets)
    }

    /// Logs `offsets`, which must be within `bounds`, and returns their pattern.
    #[inline(always)]
    fn log_offsets(&mut self, bounds: Span, width: usize, offsets: impl Iterator<Item = usize>) -> AccessPattern {
        AccessPattern { bounds, width, scattered: Some(self.log_runs(width, offsets)) }
    }

    #[inline(always)]
    fn log_runs(&mut self, run_len: usize, offsets: impl Iterator<Item = usize>) -> OffsetList {
        let start = self.offsets.len();
        self.offsets.extend(offsets);
        let offset_bits = self.offsets[start..].iter().fold(0, |bits, offset| bits | offset);
        OffsetList { indices: start..self.offsets.len(), offset_bits, run_len }
    }

    /// Logs `access` for dependence analysis, and returns its pattern. It does not check the addresses.
    #[inline(always)]
    pub(super) fn log_access(
        &mut self,
        access: &BatchAccess<'_>,
        width: usize,
        is_write: bool,
        sharing: LaneSharing,
    ) -> SpeculationResult<AccessPattern> {
        let log_words = self.offsets.len()
            + self.gang_lanes.len() / 4
            + self.overwritten_bytes.len() / 8
            + 8 * self.dependence_log.len();
        (log_words <= MAX_LOG_WORDS).ok_or(SpeculationFailure)?;
        let lanes = access.lanes;
        let (pattern, strided) = match access.addresses {
            LaneAddresses::Strided(base, stride) => {
                (stride.unsigned_abs() <= MAX_STRIDE).ok_or(SpeculationFailure)?;
                let [first, last] =
                    [lanes[0], lanes[lanes.len() - 1]].map(|lane| base.offset(i64::from(lane) * stride).0);
                let bounds = compute_bounds([first, last], width);
                let is_contiguous = stride == 0 || stride == width as i64 && bounds.len == (lanes.len() * width) as u64;
                let pattern = if is_contiguous {
                    AccessPattern { bounds, width, scattered: None }
                } else {
                    let to_offset =
                        |&lane: &u8| base.byte_index().wrapping_add_signed(isize::from(lane) * stride as isize);
                    self.log_offsets(bounds, width, lanes.iter().map(to_offset))
                };
                (pattern, Some((base, stride)))
            }
            LaneAddresses::Listed(bases, offset) => {
                let addresses = lanes.iter().map(|&lane| bases[usize::from(lane)].wrapping_add_signed(offset));
                let offsets = addresses.clone().map(|address| Address(address).byte_index());
                (self.log_offsets(compute_bounds(addresses, width), width, offsets), None)
            }
            LaneAddresses::Rows(bases, offset) => {
                let run_len = lanes.len() / bases.len() * width;
                let addresses = bases.iter().map(|base| base.wrapping_add_signed(offset));
                let runs = self.log_runs(run_len, addresses.clone().map(|address| Address(address).byte_index()));
                (AccessPattern { bounds: compute_bounds(addresses, run_len), width, scattered: Some(runs) }, None)
            }
        };
        if let Some(list) = &pattern.scattered {
            self.offset_lanes.resize(list.indices.start, 0);
            if list.run_len == width {
                self.offset_lanes.extend_from_slice(lanes);
            } else {
                let column_count = list.run_len / width;
                self.offset_lanes.extend((0..list.indices.len()).map(|row| (row * column_count) as u8));
            }
        }
        self.dependence_log.push(DependenceRecord { pattern: pattern.clone(), strided, is_write, sharing });
        Ok(pattern)
    }

    #[inline(always)]
    pub(super) fn log_race_record(&mut self, pattern: AccessPattern, kind: AccessKind, access: &BatchAccess<'_>) {
        let &BatchAccess { is_atomic, site, .. } = access;
        self.race_log.push(RaceRecord { coalesced_pattern: pattern.clone(), pattern, kind, is_atomic, site });
    }

    /// Logs the `lanes` of an access to data that gangs share. `unchanged` is empty for a read.
    #[inline(never)]
    pub(super) fn log_gang_record(
        &mut self,
        pattern: &AccessPattern,
        access: &BatchAccess<'_>,
        lanes: &[u8],
        unchanged: &[bool],
    ) {
        self.gang_lanes.extend_from_slice(lanes);
        self.gang_unchanged.extend_from_slice(unchanged);
        let &BatchAccess { is_atomic, site, .. } = access;
        self.gang_log.push(GangRecord {
            pattern: pattern.clone(),
            lanes: self.gang_lanes.len() - lanes.len()..self.gang_lanes.len(),
            unchanged: self.gang_unchanged.len() - unchanged.len()..self.gang_unchanged.len(),
            is_atomic,
            site,
        });
    }

    /// Logs a store for the race detectors: a `Rewrite` of the elements that are `unchanged`, and a `Write` of the rest.
    pub(super) fn log_store_records(&mut self, pattern: AccessPattern, unchanged: &[bool], access: &BatchAccess<'_>) {
        const MAX_RUN_COUNT: u16 = 8;
        if access.is_atomic {
            return self.log_race_record(pattern, AccessKind::Write, access);
        }
        let to_kind = |is_unchanged| if is_unchanged { AccessKind::Rewrite } else { AccessKind::Write };
        let run_count =
            1 + unchanged.iter().zip(&unchanged[1..]).map(|(flag, next)| u16::from(flag != next)).sum::<u16>();
        if run_count == 1 {
            return self.log_race_record(pattern, to_kind(unchanged[0]), access);
        }
        let width = pattern.width;
        let mut offsets = [0; MAX_LANES];
        match &pattern.scattered {
            Some(list) if list.run_len == width => {
                offsets[..unchanged.len()].copy_from_slice(&self.offsets[list.indices.clone()])
            }
            _ if run_count <= MAX_RUN_COUNT => {
                let mut flags = unchanged;
                for range in self.resolve_pattern(&pattern).iter_ranges().collect::<SmallVec<_, 32>>() {
                    let mut remaining = pattern.bounds.with_byte_range(range);
                    let row_flags = flags.split_off(..remaining.len as usize / width).unwrap_or_default();
                    for run in row_flags.chunk_by(|flag, next| flag == next) {
                        let bounds = remaining.take_prefix((run.len() * width) as u64);
                        self.log_race_record(AccessPattern { bounds, width, scattered: None }, to_kind(run[0]), access);
                    }
                }
                return;
            }
            scattered => {
                let column_count = scattered.as_ref().map_or(unchanged.len(), |list| list.run_len / width);
                for (row, range) in offsets.chunks_mut(column_count).zip(self.resolve_pattern(&pattern).iter_ranges()) {
                    row.iter_mut().enumerate().for_each(|(index, offset)| *offset = range.start + index * width);
                }
            }
        }
        for selected_flag in [false, true] {
            // The selection is branchless, because the flags are unpredictable.
            let mut selected = [0; MAX_LANES];
            let mut count = 0;
            for (&offset, &flag) in offsets.iter().zip(unchanged) {
                selected[count % MAX_LANES] = offset;
                count += usize::from(flag == selected_flag);
            }
            let subset = self.log_offsets(pattern.bounds, pattern.width, selected[..count].iter().copied());
            self.log_race_record(subset, to_kind(selected_flag), access);
        }
    }
}
