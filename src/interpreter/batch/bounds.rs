//! The range check of many integers.

use multiversion::multiversion;

/// A sufficient test that needs no comparison for each index, so that it vectorizes on every target.
///
/// A negative `extent` means that there is no upper bound.
#[multiversion(targets("x86_64+avx2"))]
pub fn are_all_in_bounds(indices: &[u64], lower: i64, extent: i64) -> bool {
    const MAX_MAGNITUDE: i64 = 1 << 60;
    let extent = if extent < 0 { MAX_MAGNITUDE } else { extent.min(MAX_MAGNITUDE) };
    let mut sign_bits = 0;
    for &index in indices {
        let offset = (index as i64).wrapping_sub(lower);
        sign_bits |= offset | (extent - 1).wrapping_sub(offset);
    }
    sign_bits >= 0 && (-MAX_MAGNITUDE..MAX_MAGNITUDE).contains(&lower)
}
