//! Sets of lanes.

use accsim_sim::MAX_LANES;
use multiversion::multiversion;

const WORDS: usize = MAX_LANES / 64;
/// A simple operation on all lanes is faster than on the active ones, unless there are this many for each active one.
const SPARSE_RATIO: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LaneSet([u64; WORDS]);

impl LaneSet {
    pub fn from_count(count: usize) -> Self {
        Self(std::array::from_fn(|word| u64::MAX.unbounded_shr((64 * word + 64).saturating_sub(count) as u32)))
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn difference(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn is_subset(self, other: Self) -> bool {
        self.difference(other).is_empty()
    }

    #[inline(always)]
    pub fn contains(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    pub fn remove(&mut self, lane: usize) {
        self.0[lane / 64] &= !(1 << (lane % 64));
    }

    pub fn last(self) -> Option<usize> {
        self.0.iter().enumerate().rev().find_map(|(word, bits)| Some(64 * word + bits.checked_ilog2()? as usize))
    }
}

/// The active lanes, as a bit set and as a sorted list.
pub struct LaneMask {
    pub set: LaneSet,
    list: [u8; MAX_LANES],
    len: usize,
}

static IDENTITY_LANES: [u8; MAX_LANES] = {
    let mut list = [0; MAX_LANES];
    let mut lane = 0;
    while lane < MAX_LANES {
        list[lane] = lane as u8;
        lane += 1;
    }
    list
};

impl LaneMask {
    pub fn from_count(count: usize) -> Self {
        Self { set: LaneSet::from_count(count), list: IDENTITY_LANES, len: count }
    }

    pub fn from_set(bits: LaneSet) -> Self {
        let leading = bits.last().map_or(0, |last| last + 1);
        if bits == LaneSet::from_count(leading) {
            return Self::from_count(leading);
        }
        let mut list = [0; MAX_LANES];
        let mut len = 0;
        for (word, mut rest) in bits.0.into_iter().enumerate() {
            while rest != 0 {
                list[len % MAX_LANES] = (64 * word) as u8 + rest.trailing_zeros() as u8;
                len += 1;
                rest = rest & (rest - 1);
            }
        }
        Self { set: bits, list, len }
    }

    #[inline(always)]
    pub fn lanes(&self) -> &[u8] {
        &self.list[..self.len]
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.lanes().iter().map(|&lane| lane.into())
    }

    /// Whether visiting the active lanes is faster than a simple operation on all `lane_count` lanes.
    #[inline(always)]
    pub fn is_sparse(&self, lane_count: usize) -> bool {
        self.len * SPARSE_RATIO < lane_count
    }

    /// The lanes to apply a simple operation to, in a batch of `lane_count`. Results in inactive lanes are not used.
    #[inline(always)]
    pub fn widen(&self, lane_count: usize) -> &[u8] {
        if self.is_sparse(lane_count) { self.lanes() } else { &IDENTITY_LANES[..lane_count] }
    }

    /// The active lanes whose element of `values` satisfies `predicate`.
    #[inline(always)]
    pub fn select_lanes(&self, values: &[u64], predicate: impl Fn(u64) -> bool) -> LaneSet {
        let mut selected = LaneSet::default();
        if self.is_sparse(values.len()) {
            for lane in self.iter() {
                selected.0[lane / 64] |= u64::from(predicate(values[lane])) << (lane % 64);
            }
            return selected;
        }
        for ((word, active_bits), values) in selected.0.iter_mut().zip(self.set.0).zip(values.chunks(64)) {
            *word = active_bits & pack_results(values, &predicate);
        }
        selected
    }
}

/// One bit for each of up to 64 `values`.
#[multiversion(targets("x86_64+avx2"))]
fn pack_results<F: Fn(u64) -> bool>(values: &[u64], predicate: &F) -> u64 {
    let mut bits = 0;
    for (index, &value) in values.iter().enumerate() {
        bits |= u64::from(predicate(value)) << (index % 64);
    }
    bits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lane_list_matches_lane_set() {
        for count in [1, 63, 64, 65, 200, MAX_LANES] {
            let all = LaneMask::from_count(count);
            assert_eq!((LaneMask::from_set(all.set).lanes(), all.set.last()), (all.lanes(), Some(count - 1)));
            let values: Vec<_> = (0..MAX_LANES as u64).collect();
            assert!(
                LaneMask::from_set(all.select_lanes(&values, |value| value % 3 == 0)).iter().eq((0..count).step_by(3))
            );
        }
    }
}
