//! The number of rows and columns of a batch.

use std::ops::Range;

use super::registers::MAX_ROW_COUNT;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BatchShape {
    /// The number of rows under a two-dimensional plan, and otherwise the number of lanes.
    pub iteration_count: u64,
    pub row_count: u64,
    pub column_count: u64,
}

impl BatchShape {
    pub fn from_lane_count(lane_count: u64) -> Self {
        Self { iteration_count: lane_count, row_count: 1, column_count: lane_count }
    }

    /// Whole rows, or a part of one row, from the start of the `iterations` of a nest that is emitted as one loop.
    pub fn align_with_rows(iterations: &Range<u64>, row_length: u64, max_lanes: u64) -> Self {
        let remaining = iterations.end - iterations.start;
        let rest_of_row = remaining.min(row_length - iterations.start % row_length);
        if rest_of_row < row_length || row_length > max_lanes {
            return Self::from_lane_count(split_evenly(rest_of_row, max_lanes));
        }
        let row_count = split_evenly(remaining / row_length, count_max_rows(row_length, max_lanes));
        Self { iteration_count: row_count * row_length, row_count, column_count: row_length }
    }
}

pub fn count_max_rows(column_count: u64, max_lanes: u64) -> u64 {
    (max_lanes / column_count).min(MAX_ROW_COUNT as u64)
}

/// The size of the first of the fewest nearly equal parts of `total` that have at most `max_size` items.
#[inline]
pub fn split_evenly(total: u64, max_size: u64) -> u64 {
    if total <= max_size { total } else { total.div_ceil(total.div_ceil(max_size)) }
}
