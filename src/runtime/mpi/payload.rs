//! The data of a message.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Payload {
    pub bytes: Vec<u8>,
    /// The ranges of `bytes` that have no value, in ascending order and disjoint.
    pub undefined: Vec<Range<usize>>,
}

impl Payload {
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self { bytes, undefined: Vec::new() }
    }

    pub fn from_integers(values: &[i64]) -> Self {
        Self::from_bytes(values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn to_integers(&self) -> Vec<i64> {
        self.bytes.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes)).collect()
    }

    /// The undefined parts of `range`, relative to its start.
    pub fn iter_undefined(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.undefined.partition_point(|undefined| undefined.end <= range.start);
        let overlapping = self.undefined[first..].iter().take_while(move |undefined| undefined.start < range.end);
        overlapping.map(move |undefined| {
            undefined.start.saturating_sub(range.start)..undefined.end.min(range.end) - range.start
        })
    }

    pub fn copy_range(&self, range: Range<usize>) -> Self {
        Self { undefined: self.iter_undefined(range.clone()).collect(), bytes: self.bytes[range].to_vec() }
    }

    /// Makes the bytes undefined that are undefined in `other`.
    pub fn merge_undefined(&mut self, other: &Self) {
        self.undefined.extend(other.undefined.iter().cloned());
        self.undefined.sort_by_key(|range| range.start);
        self.undefined.dedup_by(|next, previous| {
            let is_joined = next.start <= previous.end;
            if is_joined {
                previous.end = previous.end.max(next.end);
            }
            is_joined
        });
    }
}
