//! A map from each byte offset of a buffer to a value, stored once for each aligned group of bytes (a granule).

use std::ops::{ControlFlow, Range};

use smallvec::SmallVec;

use super::budget::BudgetShare;
use super::cache::prefetch_element;
use super::palette_array::{PaletteArray, PaletteOverflow};

/// The base-2 logarithm of the largest granule size.
const MAX_SHIFT: u32 = 3;
const INLINE_GRANULE_COUNT: usize = 16;
/// A map of at least `MIN_COMPRESSED_LEN` bytes is compressed rather than split below this shift.
const MIN_UNCOMPRESSED_SHIFT: u32 = 2;
const MIN_COMPRESSED_LEN: usize = 1024;

/// Granules start at eight bytes and split when a smaller range is updated, so their size is never observable.
#[derive(Debug, Default)]
pub(crate) struct ByteMap<T> {
    /// Empty while `compressed` holds the values.
    granules: SmallVec<T, INLINE_GRANULE_COUNT>,
    compressed: Option<Box<PaletteArray<T>>>,
    /// The base-2 logarithm of the granule size.
    shift: u32,
    /// It is taken instead of compressing the map, since that is much slower to access.
    budget_share: BudgetShare,
    len: usize,
}

/// A set of byte offsets.
#[derive(Clone)]
pub(crate) enum ByteSet<'a> {
    Contiguous(Range<usize>),
    /// Ranges of `width` bytes. `offset_bits` is the bitwise OR of `offsets`.
    Scattered {
        offsets: &'a [usize],
        width: usize,
        offset_bits: usize,
    },
}

impl<'a> ByteSet<'a> {
    /// A base, the offset of each range from it, and the length of each range.
    #[inline(always)]
    pub fn to_runs(&self) -> (usize, &'a [usize], usize) {
        match *self {
            Self::Contiguous(ref range) => (range.start, &[0], range.len()),
            Self::Scattered { offsets, width, .. } => (0, offsets, width),
        }
    }

    #[inline(always)]
    pub fn iter_ranges(self) -> impl DoubleEndedIterator<Item = Range<usize>> + 'a {
        let (base, offsets, width) = self.to_runs();
        offsets.iter().map(move |&offset| base + offset..base + offset + width)
    }
}

/// The indices of the granules of `1 << shift` bytes that overlap `range`.
#[inline(always)]
fn to_granule_range(range: &Range<usize>, shift: u32) -> Range<usize> {
    range.start >> shift..(range.end + (1 << shift) - 1) >> shift
}

#[inline(always)]
fn update_granules<T: Copy>(granules: &mut [T], transform: &impl Fn(T) -> T) {
    match granules {
        [value] => *value = transform(*value),
        _ => granules.iter_mut().for_each(|value| *value = transform(*value)),
    }
}

/// Updates `count` granules at each of `offsets`. A constant `count` unrolls the inner loop.
#[inline(always)]
fn update_groups<T: Copy>(
    granules: &mut [T],
    offsets: &[usize],
    shift: u32,
    count: usize,
    transform: &impl Fn(T) -> T,
) {
    for offset in offsets {
        granules[offset >> shift..][..count].iter_mut().for_each(|value| *value = transform(*value));
    }
}

impl<T: Copy + PartialEq> ByteMap<T> {
    pub fn new(len: usize, value: T) -> Self {
        let granules = SmallVec::from_elem(value, len.div_ceil(1 << MAX_SHIFT));
        Self { granules, compressed: None, shift: MAX_SHIFT, budget_share: BudgetShare::default(), len }
    }

    /// Like `new`, but starts with one granule for each element if those granules fit inline.
    #[inline(always)]
    pub fn with_element_size(len: usize, element_size: u8, value: T) -> Self {
        let shift = element_size.trailing_zeros().min(MAX_SHIFT);
        let granule_count = len.div_ceil(1 << shift);
        if granule_count > INLINE_GRANULE_COUNT {
            return Self::new(len, value);
        }
        let granules = SmallVec::inline_with_length([value; INLINE_GRANULE_COUNT], granule_count);
        Self { granules, compressed: None, shift, budget_share: BudgetShare::default(), len }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, offset: usize) -> T {
        match &self.compressed {
            Some(compressed) => compressed.get(offset),
            None => self.granules[offset >> self.shift],
        }
    }

    /// The value at `offset`, or `None` if it is out of range or the map is compressed.
    #[inline(always)]
    pub fn get_uncompressed(&self, offset: usize) -> Option<T> {
        self.granules.get(offset >> self.shift).copied()
    }

    #[inline(always)]
    pub fn prefetch_value(&self, offset: usize) {
        prefetch_element(&self.granules, offset >> self.shift);
    }

    /// The values at both ends of `range`, if it is not empty and has no other value.
    #[inline(always)]
    pub fn get_ends(&self, range: &Range<usize>) -> Option<[T; 2]> {
        let first = range.start >> self.shift;
        let last = range.end.wrapping_sub(1) >> self.shift;
        let granules = self.granules.as_slice();
        (last.wrapping_sub(first) <= 1 && !range.is_empty()).then_some(())?;
        Some([*granules.get(first)?, *granules.get(last)?])
    }

    /// The granules that overlap `range`, or `None` if the map is compressed.
    #[inline(always)]
    pub fn get_overlapping(&self, range: &Range<usize>) -> Option<&[T]> {
        self.granules.get(to_granule_range(range, self.shift))
    }

    /// The indices of the granules of `range`, if it starts and ends at their boundaries.
    #[inline(always)]
    fn find_whole_granules(&self, range: Range<usize>) -> Option<Range<usize>> {
        ((range.start | range.end).trailing_zeros() >= self.shift).then(|| to_granule_range(&range, self.shift))
    }

    /// The values of `range` and the size of their granules, if it consists of whole, uncompressed granules.
    #[inline(always)]
    pub fn get_granules(&self, range: Range<usize>) -> Option<(&[T], usize)> {
        Some((self.granules.get(self.find_whole_granules(range)?)?, 1 << self.shift))
    }

    /// Gives each `granule_size` bytes of `range` the next of `values`. Returns false if that would split a granule.
    #[inline(always)]
    pub fn try_set_granules(&mut self, range: Range<usize>, values: &[T], granule_size: usize) -> bool {
        if let Some(shift_difference) = granule_size.trailing_zeros().checked_sub(self.shift)
            && let Some(indices) = self.find_whole_granules(range)
            && let Some(granules) = self.granules.get_mut(indices)
        {
            granules.iter_mut().enumerate().for_each(|(index, value)| *value = values[index >> shift_difference]);
            return true;
        }
        false
    }

    /// The value of each aligned element of `width` bytes, if those are the granules.
    #[inline(always)]
    pub fn as_elements(&self, width: usize) -> Option<&[T]> {
        (width == 1 << self.shift && self.compressed.is_none()).then_some(&self.granules)
    }

    #[inline(always)]
    pub fn as_elements_mut(&mut self, width: usize) -> Option<&mut [T]> {
        self.as_elements(width)?;
        Some(&mut self.granules)
    }

    /// Folds the values of `bytes` in order, and may skip repeated values. It has no early exit, so it vectorizes.
    #[inline(always)]
    pub fn fold<A: Copy>(&self, bytes: ByteSet<'_>, initial: A, combine: impl Fn(A, T) -> A) -> A {
        let granules = self.granules.as_slice();
        match bytes {
            ByteSet::Contiguous(ref range) => match granules.get(to_granule_range(range, self.shift)) {
                Some(&[value]) => combine(initial, value),
                Some(values) => values.iter().fold(initial, |accumulator, &value| combine(accumulator, value)),
                None => self.fold_compressed(bytes, initial, combine),
            },
            ByteSet::Scattered { offsets, width, offset_bits }
                if width <= 1 << self.shift
                    && width.is_power_of_two()
                    && offset_bits & (width - 1) == 0
                    && self.compressed.is_none() =>
            {
                offsets.iter().fold(initial, |accumulator, offset| combine(accumulator, granules[offset >> self.shift]))
            }
            // An element of two granules, such as a double in a structure that also has an integer.
            ByteSet::Scattered { offsets, width, offset_bits }
                if width == 2 << self.shift
                    && offset_bits.trailing_zeros() >= self.shift
                    && self.compressed.is_none() =>
            {
                let pairs = offsets.iter().map(|offset| &granules[offset >> self.shift..][..2]);
                pairs.fold(initial, |accumulator, pair| combine(combine(accumulator, pair[0]), pair[1]))
            }
            ByteSet::Scattered { offsets, width, .. } if self.compressed.is_none() => {
                let mut accumulator = initial;
                for &offset in offsets {
                    for &value in &granules[to_granule_range(&(offset..offset + width), self.shift)] {
                        accumulator = combine(accumulator, value);
                    }
                }
                accumulator
            }
            ByteSet::Scattered { .. } => self.fold_compressed(bytes, initial, combine),
        }
    }

    #[inline(never)]
    fn fold_compressed<A: Copy>(&self, bytes: ByteSet<'_>, mut accumulator: A, combine: impl Fn(A, T) -> A) -> A {
        let compressed = self.compressed.as_ref().expect("`bytes` must be within the map");
        for range in bytes.iter_ranges() {
            _ = compressed.visit_values::<()>(range, |_, value| {
                accumulator = combine(accumulator, value);
                ControlFlow::Continue(())
            });
        }
        accumulator
    }

    /// Applies `transform`, which must be idempotent, to the values of exactly `bytes`.
    #[inline(always)]
    pub fn update_values(&mut self, bytes: ByteSet<'_>, transform: impl Fn(T) -> T) {
        self.update_and_canonicalize(bytes, transform, |value| value);
    }

    /// Like `update_values`. `canonicalize` returns an equivalent value, and may be applied to any byte to save memory.
    #[inline(always)]
    pub fn update_and_canonicalize(
        &mut self,
        bytes: ByteSet<'_>,
        transform: impl Fn(T) -> T,
        canonicalize: impl Fn(T) -> T,
    ) {
        let boundary_bits = match bytes {
            ByteSet::Contiguous(ref range) => range.start | if range.end == self.len { 0 } else { range.end },
            ByteSet::Scattered { width, offset_bits, .. } => offset_bits | width,
        };
        if boundary_bits.trailing_zeros() < self.shift {
            self.split_granules(boundary_bits.trailing_zeros(), &canonicalize);
        }
        if self.compressed.is_some() && self.try_update_compressed(bytes.clone(), &transform, &canonicalize).is_ok() {
            return;
        }
        let granules = self.granules.as_mut_slice();
        let shift = self.shift;
        match bytes {
            ByteSet::Contiguous(range) => update_granules(&mut granules[to_granule_range(&range, shift)], &transform),
            ByteSet::Scattered { offsets, width, .. } => match width >> shift {
                1 => update_groups(granules, offsets, shift, 1, &transform),
                2 => update_groups(granules, offsets, shift, 2, &transform),
                8 => update_groups(granules, offsets, shift, 8, &transform),
                count => update_groups(granules, offsets, shift, count, &transform),
            },
        }
    }

    /// If a palette overflows, the map is permanently decompressed to one granule for each byte.
    #[inline(never)]
    fn try_update_compressed(
        &mut self,
        bytes: ByteSet<'_>,
        transform: &impl Fn(T) -> T,
        canonicalize: &impl Fn(T) -> T,
    ) -> Result<(), PaletteOverflow> {
        let compressed = self.compressed.as_mut().ok_or(PaletteOverflow)?;
        for range in bytes.iter_ranges() {
            if compressed.update_values(range, transform, canonicalize).is_err() {
                self.decompress_values();
                return Err(PaletteOverflow);
            }
        }
        Ok(())
    }

    #[cold]
    fn decompress_values(&mut self) {
        if let Some(compressed) = self.compressed.take() {
            self.granules = (0..self.len).map(|offset| compressed.get(offset)).collect();
        }
    }

    /// Reduces the granule size to `1 << shift` bytes, or compresses the map.
    #[cold]
    fn split_granules(&mut self, shift: u32, canonicalize: &impl Fn(T) -> T) {
        if shift < MIN_UNCOMPRESSED_SHIFT
            && self.len >= MIN_COMPRESSED_LEN
            && !self.budget_share.try_reserve(self.len * size_of::<T>())
            && let Ok(compressed) = self.compress_values(canonicalize)
        {
            self.granules = SmallVec::new();
            self.compressed = Some(Box::new(compressed));
            self.shift = 0;
            return;
        }
        let old_count = self.granules.len();
        let shift_difference = self.shift - shift;
        if let Some(&last) = self.granules.last() {
            self.granules.resize(self.len.div_ceil(1 << shift), last);
            let granules = self.granules.as_mut_slice();
            for index in (0..granules.len().min((old_count - 1) << shift_difference)).rev() {
                granules[index] = granules[index >> shift_difference];
            }
        }
        self.shift = shift;
    }

    fn compress_values(&self, canonicalize: &impl Fn(T) -> T) -> Result<PaletteArray<T>, PaletteOverflow> {
        let (first_value, mut run) = self.find_first_run(0..self.len);
        let mut compressed = PaletteArray::new(self.len, first_value);
        while run.end < self.len {
            let value;
            (value, run) = self.find_first_run(run.end..self.len);
            compressed.update_values(run.clone(), &|_| canonicalize(value), canonicalize)?;
        }
        Ok(compressed)
    }

    /// The value at the start of the nonempty `range`, and the longest prefix of `range` that has that value.
    #[inline]
    pub fn find_first_run(&self, range: Range<usize>) -> (T, Range<usize>) {
        let first = self.get(range.start);
        (first, range.start..self.find_prefix_end(range, |value| value == first))
    }

    /// The end of the longest prefix of `range` whose values satisfy `predicate`.
    #[inline(always)]
    pub fn find_prefix_end(&self, range: Range<usize>, predicate: impl Fn(T) -> bool) -> usize {
        const CHUNK_LEN: usize = 8;
        if let Some(compressed) = &self.compressed {
            let break_on_mismatch =
                |offset, value| if predicate(value) { ControlFlow::Continue(()) } else { ControlFlow::Break(offset) };
            return compressed.visit_values(range.clone(), break_on_mismatch).break_value().unwrap_or(range.end);
        }
        let granules = &self.granules.as_slice()[to_granule_range(&range, self.shift)];
        // Whole chunks are tested without branches, so that the test vectorizes.
        let is_match =
            |chunk: &&[T; CHUNK_LEN]| chunk.iter().fold(true, |is_match, &value| is_match & predicate(value));
        let chunked_count = granules.as_chunks::<CHUNK_LEN>().0.iter().take_while(is_match).count() * CHUNK_LEN;
        let count = chunked_count + granules[chunked_count..].iter().take_while(|&&value| predicate(value)).count();
        range.end.min(((range.start >> self.shift) + count) << self.shift).max(range.start)
    }
}

#[cfg(test)]
mod tests;
