//! Iterates over the contiguous runs of the array that a descriptor describes.

use accsim_sim::Address;
use smallvec::SmallVec;

use crate::abi::descriptor::{Descriptor, DescriptorAttribute, Dimension, TypeCode};

/// The contiguous runs of an array in array element order: the address of each, and its number of elements.
pub(super) struct ContiguousRuns {
    next_address: Address,
    run_length: u64,
    remaining_runs: u64,
    /// The dimensions that advance between runs. The field `lower` holds the current zero-based subscript.
    outer_dimensions: SmallVec<Dimension, 4>,
}

impl Iterator for ContiguousRuns {
    type Item = (Address, u64);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.remaining_runs = self.remaining_runs.checked_sub(1)?;
        let start = self.next_address;
        for dimension in &mut self.outer_dimensions {
            dimension.lower += 1;
            self.next_address = self.next_address.offset(dimension.stride);
            if dimension.lower < dimension.extent {
                break;
            }
            dimension.lower = 0;
            self.next_address = self.next_address.offset(dimension.stride.wrapping_mul(-dimension.extent));
        }
        Some((start, self.run_length))
    }
}

impl Descriptor {
    pub(super) fn new_scalar(base: Address, ty: TypeCode, element_bytes: u64) -> Self {
        Self {
            base,
            element_bytes,
            ty,
            attribute: DescriptorAttribute::Other,
            dimensions: SmallVec::new(),
            type_info: None,
        }
    }

    #[inline]
    pub(super) fn iter_runs(&self) -> ContiguousRuns {
        match self.get_contiguous_element_count() {
            Some(length) => ContiguousRuns {
                next_address: self.base,
                run_length: length,
                remaining_runs: length.min(1),
                outer_dimensions: SmallVec::new(),
            },
            None => self.split_into_runs(),
        }
    }

    /// The element count, if the strides show directly that the array is contiguous.
    #[inline]
    pub(super) fn get_contiguous_element_count(&self) -> Option<u64> {
        self.dimensions.iter().try_fold(1u64, |count, dimension| {
            let is_contiguous = dimension.stride as u64 == count.wrapping_mul(self.element_bytes);
            count.checked_mul(u64::try_from(dimension.extent).ok()?).filter(|_| is_contiguous)
        })
    }

    fn split_into_runs(&self) -> ContiguousRuns {
        let mut length = 1u64;
        let mut outer = SmallVec::<Dimension, 4>::new();
        for dimension in self.dimensions.iter().filter(|dimension| dimension.extent > 1) {
            if outer.is_empty() && dimension.stride as u64 == length.wrapping_mul(self.element_bytes) {
                length = length.saturating_mul(dimension.extent as u64);
            } else {
                outer.push(Dimension { lower: 0, ..*dimension });
            }
        }
        ContiguousRuns {
            next_address: self.base,
            run_length: length,
            remaining_runs: self.element_count() / length,
            outer_dimensions: outer,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect_runs(dimensions: &[(i64, i64)]) -> Vec<(u64, u64)> {
        let dimensions = dimensions.iter().map(|&(extent, stride)| Dimension { lower: 7, extent, stride }).collect();
        let array = Descriptor { dimensions, ..Descriptor::new_scalar(Address(100), TypeCode::Real(4), 4) };
        array.iter_runs().map(|(start, count)| (start.0, count)).collect()
    }

    #[test]
    fn runs_merge_contiguous_dimensions() {
        assert_eq!(collect_runs(&[]), [(100, 1)]);
        assert_eq!(collect_runs(&[(3, 4), (1, 99), (2, 12)]), [(100, 6)]);
        assert_eq!(collect_runs(&[(2, 4), (2, 12), (2, 8)]), [(100, 2), (112, 2), (108, 2), (120, 2)]);
        assert_eq!(collect_runs(&[(2, -4), (2, 4)]), [(100, 1), (96, 1), (104, 1), (100, 1)]);
        assert_eq!(collect_runs(&[(3, 4), (0, 12)]), []);
    }
}
