use proptest::prelude::*;

use super::ByteSet::Contiguous;
use super::*;
use crate::test_support::create_proptest_config;

/// Elements at `offsets`, or a range of `contiguous_len` bytes from the first offset.
#[derive(Clone, Debug)]
struct OwnedByteSet {
    offsets: Vec<usize>,
    width: usize,
    contiguous_len: Option<usize>,
}

impl OwnedByteSet {
    fn to_byte_set(&self, map_len: usize) -> ByteSet<'_> {
        match self.contiguous_len {
            Some(len) => Contiguous(self.offsets[0]..map_len.min(self.offsets[0] + len)),
            None => {
                let offset_bits = self.offsets.iter().fold(0, |bits, offset| bits | offset);
                ByteSet::Scattered { offsets: &self.offsets, width: self.width, offset_bits }
            }
        }
    }
}

fn generate_byte_set(map_len: usize) -> impl Strategy<Value = OwnedByteSet> {
    let offsets = prop::collection::vec(0..map_len - 15, 1..4);
    (offsets, 0..5u32, 0..4u32, prop::option::of(1..40usize)).prop_map(|(offsets, width_shift, alignment, len)| {
        OwnedByteSet {
            offsets: offsets.into_iter().map(|offset| offset >> alignment << alignment).collect(),
            width: 1 << width_shift,
            contiguous_len: len.map(|len| len << alignment),
        }
    })
}

/// A map length, and steps that each update one byte set and query another.
fn generate_steps() -> impl Strategy<Value = (usize, Vec<(OwnedByteSet, u64, OwnedByteSet)>)> {
    (prop::sample::select(vec![21, 64, 301, MIN_COMPRESSED_LEN + 5]), 2..64u64).prop_flat_map(|(len, value_count)| {
        (Just(len), prop::collection::vec((generate_byte_set(len), 0..value_count, generate_byte_set(len)), 1..100))
    })
}

fn find_model_run(model: &[u64], start: usize) -> (u64, Range<usize>) {
    (model[start], start..start + model[start..].iter().take_while(|&&value| value == model[start]).count())
}

proptest! {
    #![proptest_config(create_proptest_config(100))]

    #[test]
    fn byte_map_matches_vector_model((len, steps) in generate_steps(), element_size in 1..9u8) {
        let mut map = ByteMap::with_element_size(len, element_size, 0);
        let mut model = vec![0; len];
        for (updated, value, queried) in steps {
            map.update_values(updated.to_byte_set(len), |old| old.max(value));
            for offset in updated.to_byte_set(len).iter_ranges().flatten() {
                model[offset] = model[offset].max(value);
            }
            let offsets = queried.to_byte_set(len).iter_ranges().flatten();
            let expected = offsets.fold(0u64, |mask, offset| mask | 1 << model[offset]);
            prop_assert_eq!(map.fold(queried.to_byte_set(len), 0, |mask, value| mask | 1 << value), expected);
            prop_assert_eq!(map.find_first_run(queried.offsets[0]..len), find_model_run(&model, queried.offsets[0]));
        }
        for (offset, value) in model.into_iter().enumerate() {
            prop_assert_eq!(map.find_first_run(offset..offset + 1), (value, offset..offset + 1));
        }
    }
}

#[test]
fn run_ends_at_first_different_value() {
    for end in [1, 7, 8, 9, 64, 70] {
        let mut map = ByteMap::new(8 * 130, 0);
        map.update_values(Contiguous(8 * end..8 * end + 16), |_| 1);
        assert_eq!(map.find_first_run(0..8 * 130), (0, 0..8 * end));
    }
}

/// Returns 0 if the update compresses the map.
fn count_granules_after_update(len: usize, range: Range<usize>) -> usize {
    let mut map = ByteMap::new(len, 0);
    map.update_values(Contiguous(range), |_| 1);
    map.granules.len()
}

#[test]
fn large_map_is_compressed_below_four_byte_granules() {
    assert_eq!([8..16, 4..8, 2..4, 0..1].map(|range| count_granules_after_update(1024, range)), [128, 256, 0, 0]);
    let counts = [8..1023, 4..8, 2..4, 0..1].map(|range| count_granules_after_update(1023, range));
    assert_eq!(counts, [128, 256, 512, 1023]);
}

#[test]
fn seventeen_distinct_values_in_one_block_decompress_the_map() {
    let mut map = ByteMap::new(1024, 0);
    for value in 1..100 {
        map.update_values(Contiguous(300 + value % 14..301 + value % 14), |_| value);
    }
    map.update_values(Contiguous(400..401), |_| 100);
    assert!(map.compressed.is_some());
    map.update_values(Contiguous(401..402), |_| 101);
    assert!(map.compressed.is_none());
    let runs = [0, 301, 401].map(|offset| map.find_first_run(offset..1024));
    assert_eq!(runs, [(0, 0..300), (99, 301..302), (101, 401..402)]);
}

#[test]
fn canonicalization_keeps_the_map_compressed() {
    let mut map = ByteMap::new(1024, 0);
    for offset in 0..1024 {
        map.update_and_canonicalize(Contiguous(offset..offset + 1), |_| offset, |value| value % 3);
    }
    assert!(map.compressed.is_some());
    assert!((0..1024).all(|offset| map.find_first_run(offset..1024).0 % 3 == offset % 3));
}

#[test]
fn map_with_too_many_values_is_split_and_not_compressed() {
    let mut map = ByteMap::new(1024, 0);
    for index in 0..128 {
        map.update_values(Contiguous(8 * index..8 * index + 8), |_| index);
    }
    map.update_values(Contiguous(2..4), |_| 7);
    assert_eq!(map.granules.len(), 512);
    assert_eq!(map.find_first_run(1016..1024), (127, 1016..1024));
}

#[test]
fn misaligned_element_folds_both_granules() {
    let mut map = ByteMap::new(32, 1);
    map.update_values(Contiguous(8..16), |_| 2);
    for offset in [4, 12] {
        let element = ByteSet::Scattered { offsets: &[offset], width: 8, offset_bits: offset };
        assert_eq!(map.fold(element, 0, |mask, value| mask | value), 3);
    }
}

#[test]
fn small_map_starts_with_one_granule_for_each_element() {
    let mut map = ByteMap::with_element_size(12, 2, 0);
    assert_eq!(map.granules.len(), 6);
    map.update_values(Contiguous(4..6), |_| 1);
    assert_eq!(map.granules.as_slice(), [0, 0, 1, 0, 0, 0]);
}
