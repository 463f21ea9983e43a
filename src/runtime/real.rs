//! The encoding of reals of kinds 4 and 8, which several libraries use.

use super::integer::decode_integer;

/// A real(4) or real(8), widened without loss.
#[inline]
pub fn decode_real(bytes: &[u8]) -> f64 {
    if bytes.len() == 4 {
        f32::from_bits(decode_integer(bytes) as u32).into()
    } else {
        f64::from_bits(decode_integer(bytes) as u64)
    }
}
