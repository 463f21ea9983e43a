//! Dependence analysis: whether one iteration of a batch accesses bytes that another writes.
//!
//! It is conservative and reports nothing. A possible dependence only makes the iterations execute one at a time.

use std::hint::select_unpredictable;
use std::ops::Range;

use hashbrown::HashMap;

use super::log::{DependenceRecord, LaneSharing, MAX_LANES};
use crate::memory::Address;

/// The exact test uses a hash table for a cluster with more granules than this.
const MAX_DENSE_GRANULE_COUNT: usize = 1 << 18;

/// The buffers that the analysis reuses.
#[derive(Debug, Default)]
pub(super) struct DependenceAnalyzer {
    written_slots: Vec<usize>,
    residues: Vec<Residue>,
    /// The state of each granule in the exact test. See [`GranuleClaim`].
    sparse_owners: HashMap<usize, u32>,
    /// The same from the first granule of the cluster. An entry is current if its high bits are `tag`.
    dense_owners: Vec<u32>,
    tag: u32,
}

/// The bytes of a strided access modulo its stride.
#[derive(Debug)]
struct Residue {
    start: i64,
    end: i64,
    /// The multiple of the stride that was subtracted.
    lane_distance: i64,
    is_write: bool,
}

/// A strided access by one iteration of an inner loop.
struct InnerLoopAccess {
    slot: usize,
    base: Address,
    stride: i64,
    width: usize,
    is_write: bool,
    iteration: usize,
}

impl DependenceAnalyzer {
    /// `iteration_starts` has the index in `records` of the first access of each iteration of the inner loop.
    pub fn may_have_inner_dependence(&mut self, records: &[DependenceRecord], iteration_starts: &[usize]) -> bool {
        let Some(&first_index) = iteration_starts.first() else { return false };
        self.collect_written_slots(&records[first_index..]);
        let mut accesses = Vec::new();
        for (index, record) in records.iter().enumerate().skip(first_index) {
            if !self.is_allocation_written(record) {
                continue;
            }
            let Some((base, stride)) = record.strided else { return true };
            accesses.push(InnerLoopAccess {
                slot: record.pattern.bounds.start.slot(),
                base,
                stride,
                width: record.pattern.width,
                is_write: record.is_write,
                iteration: iteration_starts.partition_point(|&start| start <= index),
            });
        }
        accesses.sort_unstable_by_key(|access| (access.slot, access.base));
        // Two accesses with the same stride and width overlap in every lane or in none.
        let is_irregular = |[access, next]: &[InnerLoopAccess; 2]| {
            let overlaps_partly = (1..access.width as i64).contains(&next.base.offset_from(access.base));
            access.slot == next.slot && ((access.stride, access.width) != (next.stride, next.width) || overlaps_partly)
        };
        let has_dependence = |group: &[InnerLoopAccess]| {
            group.iter().any(|access| access.is_write)
                && group.iter().any(|access| access.iteration != group[0].iteration)
        };
        accesses.array_windows().any(is_irregular)
            || accesses.chunk_by(|access, next| access.base == next.base).any(has_dependence)
    }

    /// `offsets` and `offset_lanes` are the logs that the scattered patterns of `records` refer to.
    pub fn has_cross_lane_dependence(
        &mut self,
        records: &mut Vec<DependenceRecord>,
        offsets: &[usize],
        offset_lanes: &[u8],
    ) -> bool {
        self.collect_written_slots(records);
        records.retain(|record| self.is_allocation_written(record));
        records.sort_unstable_by_key(|record| record.pattern.bounds.start);

        // Each cluster of records with overlapping bounds is analyzed separately.
        let get_range = |record: &DependenceRecord| record.pattern.bounds.start.0..record.pattern.bounds.end().0;
        !iter_overlapping_groups(records, get_range).all(|cluster| {
            let first = &cluster[0];
            match first.sharing {
                _ if !cluster.iter().any(|record| record.is_write) => true,
                _ if cluster.iter().any(|record| record.sharing != first.sharing) => false,
                LaneSharing::Ordered => true,
                LaneSharing::Fetched => cluster.len() == 1,
                LaneSharing::Privatized => cluster.iter().all(|record| record.pattern.bounds == first.pattern.bounds),
                LaneSharing::Disjoint => {
                    self.is_interleaved(cluster)
                        || has_common_runs(cluster, offsets, offset_lanes)
                        || self.is_disjoint_by_element(cluster, offsets, offset_lanes)
                }
            }
        })
    }

    fn collect_written_slots(&mut self, records: &[DependenceRecord]) {
        let writes = records.iter().filter(|record| record.is_write);
        self.written_slots.clear();
        self.written_slots.extend(writes.map(|record| record.pattern.bounds.start.slot()));
        self.written_slots.sort_unstable();
        self.written_slots.dedup();
    }

    fn is_allocation_written(&self, record: &DependenceRecord) -> bool {
        self.written_slots.contains(&record.pattern.bounds.start.slot())
    }

    /// A sufficient test for records with one stride: those that overlap modulo the stride belong to one lane.
    fn is_interleaved(&mut self, cluster: &[DependenceRecord]) -> bool {
        let Some((origin, stride)) = cluster[0].strided.filter(|&(_, stride)| stride != 0) else { return false };
        let period = stride.abs();
        self.residues.clear();
        for record in cluster {
            let Some((base, _)) = record.strided.filter(|&(_, own_stride)| own_stride == stride) else { return false };
            let distance = base.offset_from(origin);
            let start = if (0..period).contains(&distance) { distance } else { distance.rem_euclid(period) };
            let end = start + record.pattern.width as i64;
            if end > period {
                return false;
            }
            self.residues.push(Residue { start, end, lane_distance: distance - start, is_write: record.is_write });
        }
        self.residues.sort_unstable_by_key(|residue| residue.start);
        iter_overlapping_groups(&self.residues, |residue| residue.start as u64..residue.end as u64).all(|group| {
            group.iter().all(|residue| !residue.is_write)
                || group.iter().all(|residue| residue.lane_distance == group[0].lane_distance)
        })
    }

    /// The exact test, which visits every element of `cluster`.
    fn is_disjoint_by_element(&mut self, cluster: &[DependenceRecord], offsets: &[usize], offset_lanes: &[u8]) -> bool {
        let mut alignment_bits = 0;
        let mut end = 0;
        for DependenceRecord { pattern, .. } in cluster {
            let offset_bits =
                pattern.scattered.as_ref().map_or(pattern.bounds.start.byte_index(), |list| list.offset_bits);
            alignment_bits |= pattern.width | offset_bits;
            end = end.max(pattern.bounds.byte_range().end);
        }
        let shift = alignment_bits.trailing_zeros();
        let first_granule = cluster[0].pattern.bounds.start.byte_index() >> shift;
        let granule_count = (end >> shift) - first_granule;
        if granule_count > MAX_DENSE_GRANULE_COUNT {
            let owners = &mut self.sparse_owners;
            owners.clear();
            return claim_granules(cluster, offsets, offset_lanes, shift, |granule, claim| {
                claim.apply_to(owners.entry(granule).or_default())
            });
        }
        // A tag distinguishes the entries of this test, so that the table is rarely cleared.
        self.tag = self.tag.wrapping_add(GranuleClaim::TAG_UNIT);
        if self.tag == 0 {
            self.dense_owners.clear();
        }
        self.dense_owners.resize(self.dense_owners.len().max(granule_count), 0);
        let owners = &mut self.dense_owners[..];
        let tag = self.tag;
        claim_granules(cluster, offsets, offset_lanes, shift, |granule, claim| {
            let owner = &mut owners[granule - first_granule];
            let mut state = select_unpredictable(*owner ^ tag < GranuleClaim::TAG_UNIT, *owner ^ tag, 0);
            let is_allowed = claim.apply_to(&mut state);
            *owner = state | tag;
            is_allowed
        })
    }

    #[cfg(test)]
    pub fn has_visited_elements(&self) -> bool {
        self.tag > 0
    }
}

/// The access of one lane to a granule of memory. The state of a granule is 0 until it has one.
#[derive(Clone, Copy)]
struct GranuleClaim {
    /// The lane plus 1, or `MULTIPLE_LANES`.
    owner: u32,
    /// `WRITE_BIT` or 0.
    write_bit: u32,
}

impl GranuleClaim {
    const MULTIPLE_LANES: u32 = 2 * MAX_LANES as u32 - 1;
    const WRITE_BIT: u32 = Self::MULTIPLE_LANES + 1;
    const TAG_UNIT: u32 = 2 * Self::WRITE_BIT;

    /// Returns false if several lanes then access a granule that is written.
    #[inline(always)]
    fn apply_to(self, state: &mut u32) -> bool {
        let is_sole_owner = (*state == 0) | (*state & Self::MULTIPLE_LANES == self.owner);
        *state |= self.write_bit | select_unpredictable(is_sole_owner, self.owner, Self::MULTIPLE_LANES);
        *state != Self::WRITE_BIT | Self::MULTIPLE_LANES
    }
}

/// Calls `claim` for each granule of `1 << shift` bytes that `cluster` accesses. Returns whether every call is true.
#[inline(always)]
fn claim_granules(
    cluster: &[DependenceRecord],
    offsets: &[usize],
    offset_lanes: &[u8],
    shift: u32,
    mut claim: impl FnMut(usize, GranuleClaim) -> bool,
) -> bool {
    cluster.iter().all(|&DependenceRecord { ref pattern, strided, is_write, .. }| {
        let write_bit = if is_write { GranuleClaim::WRITE_BIT } else { 0 };
        let create_claim = |lane: u32| GranuleClaim { owner: lane + 1, write_bit };
        let element_shift = pattern.width.ilog2().saturating_sub(shift);
        let (starts, first_lanes, run_len) = match (&pattern.scattered, strided) {
            (Some(list), _) => (&offsets[list.indices.clone()], &offset_lanes[list.indices.clone()], list.run_len),
            (None, Some((base, stride))) if stride != 0 => {
                let first_lane = (pattern.bounds.start.offset_from(base) / stride) as u8;
                (&[pattern.bounds.start.byte_index()][..], &[first_lane][..], pattern.bounds.len as usize)
            }
            _ => {
                let range = pattern.bounds.byte_range();
                let shared = GranuleClaim { owner: GranuleClaim::MULTIPLE_LANES, write_bit };
                return (range.start >> shift..range.end >> shift).all(|granule| claim(granule, shared));
            }
        };
        let mut runs = starts.iter().zip(first_lanes);
        if run_len >> shift == 1 {
            return runs.all(|(start, &lane)| claim(start >> shift, create_claim(lane.into())));
        }
        runs.all(|(start, &first_lane)| {
            (0..run_len >> shift).all(|index| {
                claim((start >> shift) + index, create_claim(u32::from(first_lane) + (index >> element_shift) as u32))
            })
        })
    })
}

/// A sufficient test for scattered records: their runs are those of the first, each record moved by one distance, and
/// the runs of one lane or row end before those of the next start.
fn has_common_runs(cluster: &[DependenceRecord], offsets: &[usize], offset_lanes: &[u8]) -> bool {
    let Some(first) = &cluster[0].pattern.scattered else { return false };
    let starts = &offsets[first.indices.clone()];
    let mut extent = first.run_len;
    for DependenceRecord { pattern, .. } in &cluster[1..] {
        let Some(list) = &pattern.scattered else { return false };
        // The cluster is sorted, so the distance is not negative.
        let distance = pattern.bounds.start.offset_from(cluster[0].pattern.bounds.start) as usize;
        let pairs = starts.iter().zip(&offsets[list.indices.clone()]);
        let has_same_layout = if first.run_len == cluster[0].pattern.width {
            list.run_len == pattern.width
        } else {
            (distance, list.run_len, pattern.width) == (0, first.run_len, cluster[0].pattern.width)
        };
        if !has_same_layout
            || offset_lanes[list.indices.clone()] != offset_lanes[first.indices.clone()]
            || pairs.fold(0, |bits, (start, offset)| bits | (start + distance) ^ offset) != 0
        {
            return false;
        }
        extent = extent.max(distance + list.run_len);
    }
    starts.array_windows().all(|&[start, next]| start + extent <= next)
}

/// Splits `items`, which are sorted by the start of their ranges, into the groups that overlap transitively.
fn iter_overlapping_groups<T>(mut items: &[T], get_range: impl Fn(&T) -> Range<u64>) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut group_end = get_range(items.first()?).end;
        let extends_group = |item: &&T| {
            let range = get_range(item);
            let overlaps = range.start < group_end;
            group_end = group_end.max(range.end);
            overlaps
        };
        items.split_off(..items.iter().take_while(extends_group).count().max(1))
    })
}
