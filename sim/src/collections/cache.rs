//! Hints that load memory into the processor's cache. They never wait and never fail.

const LINE_SIZE: usize = 64;
/// The locality of the first-level cache.
const FIRST_LEVEL: i32 = 0;

/// Prefetches the first line of the element at `index`, which may be out of bounds.
#[inline(always)]
pub(crate) fn prefetch_element<T>(elements: &[T], index: usize) {
    branches::prefetch_read_data::<T, FIRST_LEVEL>(elements.as_ptr().wrapping_add(index));
}

/// Prefetches every line of `value`.
#[inline(always)]
pub(crate) fn prefetch_value<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for line in 0..size_of::<T>().div_ceil(LINE_SIZE) + 1 {
        let offset = (line * LINE_SIZE).min(size_of::<T>() - 1);
        branches::prefetch_read_data::<u8, FIRST_LEVEL>(start.wrapping_add(offset));
    }
}
