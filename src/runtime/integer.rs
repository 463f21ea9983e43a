//! Integer encoding and integer powers, which several libraries use.

use std::ops::{Div, Mul};

/// Sign-extends an integer, or takes the low half of an integer(16).
#[inline]
pub fn decode_integer(bytes: &[u8]) -> i64 {
    match *bytes {
        [a, b, c, d, e, f, g, h, ..] => i64::from_le_bytes([a, b, c, d, e, f, g, h]),
        [a, b, c, d, ..] => i32::from_le_bytes([a, b, c, d]).into(),
        [a, b, ..] => i16::from_le_bytes([a, b]).into(),
        [a] => (a as i8).into(),
        [] => 0,
    }
}

/// Sign-extends an integer of any kind.
#[inline]
pub fn decode_wide_integer(bytes: &[u8]) -> i128 {
    bytes.try_into().map_or_else(|_| decode_integer(bytes).into(), i128::from_le_bytes)
}

pub fn encode_integer(value: impl Into<i128>, bytes: &mut [u8]) {
    bytes.copy_from_slice(&value.into().to_le_bytes()[..bytes.len()]);
}

/// Raises `base` to `exponent` by repeated squaring, as compiled code does. `one` is the identity of multiplication.
pub fn raise_to_power<T: Copy + Mul<Output = T> + Div<Output = T>>(mut base: T, exponent: i64, one: T) -> T {
    let mut result = one;
    let mut bits = exponent.unsigned_abs();
    while bits > 0 {
        if bits & 1 == 1 {
            result = result * base;
        }
        base = base * base;
        bits >>= 1;
    }
    if exponent < 0 { one / result } else { result }
}
