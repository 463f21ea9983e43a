//! The loops that move the elements of a batch access between an allocation's bytes and its lanes.

use multiversion::multiversion;

use super::batch::{BatchAccess, LaneAddresses, LaneValues, MAX_LANES};
use crate::collections::ByteSet;
use crate::machine::decode_word;
use crate::memory::Address;

/// The low `N` bytes of `value`, in little-endian order.
#[inline(always)]
pub(super) fn encode_word<const N: usize>(value: u64) -> [u8; N] {
    std::array::from_fn(|index| value.to_le_bytes()[index])
}

#[inline(always)]
fn slice_element<const N: usize>(bytes: &[u8], offset: usize) -> &[u8; N] {
    bytes[offset..offset + N].try_into().expect("the range has N bytes")
}

/// Loads an element of `bytes`, whose address is `start`, for each lane. It fails if one is out of bounds, and may if one is unaligned.
#[inline(never)]
pub(super) fn gather_lanes<const N: usize>(
    bytes: &[u8],
    start: Address,
    access: &BatchAccess<'_>,
    values: &mut LaneValues,
    extend: &impl Fn(u64) -> u64,
) -> Option<()> {
    const UNROLL_COUNT: usize = 4;
    let elements = bytes.as_chunks::<N>().0;
    // The rotation turns an unaligned offset into an index that is out of bounds.
    let load = |offset: u64| Some(extend(decode_word::<N>(elements.get(offset.rotate_right(N.ilog2()) as usize)?)));
    let lanes = access.lanes;
    let lane_range = usize::from(lanes[0])..usize::from(lanes[lanes.len() - 1]) + 1;
    let is_dense = lane_range.len() == lanes.len();
    match access.addresses {
        LaneAddresses::Strided(base, stride) if is_dense && stride >= N as i64 => {
            let first = base.offset_from(start).wrapping_add(stride.wrapping_mul(lanes[0].into())) as usize;
            let (last, others) = values[lane_range].split_last_mut()?;
            let (records, rest) = bytes.get(first..)?.split_at_checked(others.len().checked_mul(stride as usize)?)?;
            *last = extend(decode_word::<N>(rest.get(..N)?));
            for (value, record) in others.iter_mut().zip(records.chunks_exact(stride as usize)) {
                *value = extend(decode_word::<N>(&record[..N]));
            }
        }
        LaneAddresses::Strided(base, stride) => {
            let first = base.offset_from(start);
            for &lane in lanes {
                values[usize::from(lane)] = load(first.wrapping_add(stride.wrapping_mul(lane.into())) as u64)?;
            }
        }
        LaneAddresses::Listed(bases, offset) if is_dense => {
            let bias = (offset as u64).wrapping_sub(start.0);
            let (value_groups, last_values) = values[lane_range.clone()].as_chunks_mut::<UNROLL_COUNT>();
            let (base_groups, last_bases) = bases[lane_range].as_chunks::<UNROLL_COUNT>();
            let load_group = |values: &mut [u64], bases: &[u64]| {
                for (value, base) in values.iter_mut().zip(bases) {
                    *value = load(base.wrapping_add(bias))?;
                }
                Some(())
            };
            for (values, bases) in value_groups.iter_mut().zip(base_groups) {
                load_group(values, bases)?;
            }
            load_group(last_values, last_bases)?;
        }
        LaneAddresses::Listed(bases, offset) => {
            let bias = (offset as u64).wrapping_sub(start.0);
            for &lane in lanes {
                values[usize::from(lane)] = load(bases[usize::from(lane)].wrapping_add(bias))?;
            }
        }
        LaneAddresses::Rows(..) => return None,
    }
    Some(())
}

#[inline(never)]
pub(super) fn load_scattered<const N: usize>(
    bytes: &[u8],
    offsets: &[usize],
    lanes: &[u8],
    values: &mut LaneValues,
    extend: impl Fn(u64) -> u64,
) {
    for (&lane, &offset) in lanes.iter().zip(offsets) {
        values[usize::from(lane)] = extend(decode_word::<N>(slice_element::<N>(bytes, offset)));
    }
}

/// Loads the adjacent elements of each of `runs` into consecutive `values`.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn load_runs<const N: usize, F: Fn(u64) -> u64>(
    bytes: &[u8],
    runs: ByteSet<'_>,
    values: &mut [u64],
    extend: F,
) {
    let mut count = 0;
    for range in runs.iter_ranges() {
        let elements = bytes[range].as_chunks::<N>().0;
        for (value, element) in values[count..][..elements.len()].iter_mut().zip(elements) {
            *value = extend(decode_word::<N>(element));
        }
        count += elements.len();
    }
}

/// What a store records about the elements that it replaces.
pub(super) struct StoreLog<'a> {
    pub overwritten_bytes: &'a mut Vec<u8>,
    /// Whether each element keeps its value. It need not be set unless `is_comparing`.
    pub unchanged: &'a mut [bool; MAX_LANES],
    pub is_comparing: bool,
}

impl StoreLog<'_> {
    /// Stores `values` to the adjacent elements of each of `runs`. Returns the number of elements.
    #[inline(always)]
    pub fn store_runs<const N: usize>(&mut self, bytes: &mut [u8], runs: ByteSet<'_>, values: &[u64]) -> usize {
        let log_start = self.overwritten_bytes.len();
        let mut count = 0;
        for range in runs.iter_ranges() {
            self.overwritten_bytes.extend_from_slice(&bytes[range.clone()]);
            let elements = bytes[range].as_chunks_mut::<N>().0;
            elements.iter_mut().zip(&values[count..]).for_each(|(element, &value)| *element = encode_word(value));
            count += elements.len();
        }
        if self.is_comparing {
            mark_unchanged::<N>(self.unchanged, self.overwritten_bytes[log_start..].as_chunks().0, values);
        }
        count
    }

    /// Replaces the element at each of `offsets` with `compute_value(index, old_value)`. Returns their number.
    #[inline(always)]
    pub fn update_scattered<const N: usize>(
        &mut self,
        bytes: &mut [u8],
        offsets: &[usize],
        mut compute_value: impl FnMut(usize, u64) -> u64,
    ) -> usize {
        let log_start = self.overwritten_bytes.len();
        self.overwritten_bytes.resize(log_start + offsets.len() * N, 0);
        let old_elements = self.overwritten_bytes[log_start..].as_chunks_mut::<N>().0;
        let elements = offsets.iter().zip(old_elements).zip(&mut *self.unchanged);
        for (index, ((&offset, old), is_unchanged)) in elements.enumerate() {
            *old = *slice_element(bytes, offset);
            let new = encode_word::<N>(compute_value(index, decode_word::<N>(old)));
            bytes[offset..offset + N].copy_from_slice(&new);
            *is_unchanged = new == *old;
        }
        offsets.len()
    }
}

/// `unchanged` must be all false.
#[multiversion(targets("x86_64+avx2"))]
fn mark_unchanged<const N: usize>(unchanged: &mut [bool; MAX_LANES], old_elements: &[[u8; N]], values: &[u64]) {
    let differences = old_elements.iter().zip(values).map(|(old, &new)| (decode_word::<N>(old) ^ new) << (64 - 8 * N));
    // Usually every element changes. Only zero has the sign bit in this expression, which vectorizes on every target.
    let zero_bits = differences.clone().fold(0, |bits, difference| bits | difference.wrapping_sub(1) & !difference);
    if (zero_bits as i64) < 0 {
        unchanged.iter_mut().zip(differences).for_each(|(is_unchanged, difference)| *is_unchanged = difference == 0);
    }
}
