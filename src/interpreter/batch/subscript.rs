//! Checks a subscript for all lanes of a batch.

use super::bounds::are_all_in_bounds;
use super::mask::LaneMask;
use super::registers::{RegisterFile, RegisterValue};
use crate::code::{SubscriptCheck, SubscriptValues};

impl RegisterFile {
    /// Whether `check` passes in every lane of `mask`.
    #[inline(always)]
    pub fn are_subscripts_valid(&mut self, check: &SubscriptCheck, mask: &LaneMask) -> bool {
        self.is_index_range_in_bounds(check, mask.lanes()) || self.is_each_lane_valid(check, mask)
    }

    /// A sufficient test for uniform bounds. An affine index needs only its first and its last lane.
    #[inline(always)]
    fn is_index_range_in_bounds(&self, check: &SubscriptCheck, lanes: &[u8]) -> bool {
        let (RegisterValue::Affine(lower, 0), RegisterValue::Affine(extent, 0), Some(&first), Some(&last)) =
            (self.get(check.lower), self.get(check.extent), lanes.first(), lanes.last())
        else {
            return false;
        };
        let is_in_bounds = |index| SubscriptValues::from_words(index, lower, extent).is_in_bounds();
        match self.get(check.index) {
            RegisterValue::Affine(index, 0) => is_in_bounds(index),
            RegisterValue::Affine(start, step) => {
                let is_lane_in_bounds = |lane: u8| {
                    let index = (step as i64).checked_mul(lane.into()).and_then(|sum| sum.checked_add(start as i64));
                    index.is_some_and(|index| is_in_bounds(index as u64))
                };
                is_lane_in_bounds(first) && is_lane_in_bounds(last)
            }
            RegisterValue::Rows(step) => {
                self.are_rows_in_bounds(&self.row_starts[check.index], step, lower as i64, extent as i64)
            }
            RegisterValue::Varying => {
                are_all_in_bounds(&self.buffer(check.index)[first.into()..=last.into()], lower as i64, extent as i64)
            }
        }
    }

    #[inline(never)]
    fn is_each_lane_valid(&mut self, check: &SubscriptCheck, mask: &LaneMask) -> bool {
        self.materialize_lanes(check.index);
        let indices = self.buffer(check.index);
        let is_valid = |lane: usize, lower, extent| {
            SubscriptValues::from_words(indices[lane], lower, extent).is_in_bounds()
                || self.get_lane(check.guard, lane) == 0
        };
        match (self.get(check.lower).as_uniform(), self.get(check.extent).as_uniform()) {
            (Some(lower), Some(extent)) => mask.iter().all(|lane| is_valid(lane, lower, extent)),
            _ => mask
                .iter()
                .all(|lane| is_valid(lane, self.get_lane(check.lower, lane), self.get_lane(check.extent, lane))),
        }
    }
}
