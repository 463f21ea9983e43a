//! Arithmetic on 128-bit integers, which a compiler's support library provides. Each is passed as two words.

use super::LibcState;
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

routines! { Pure |call, libc: &LibcState<'_>|
    "__accsim_i128_add" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some(a.wrapping_add(b)))?,
    "__accsim_i128_sub" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some(a.wrapping_sub(b)))?,
    "__accsim_i128_mul" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some(a.wrapping_mul(b)))?,
    "__accsim_i128_udiv" (Wide Wide) -> Wide => apply_operator(call, u128::checked_div)?,
    "__accsim_i128_urem" (Wide Wide) -> Wide => apply_operator(call, u128::checked_rem)?,
    "__accsim_i128_sdiv" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some((a as i128).checked_div(b as i128)? as u128))?,
    "__accsim_i128_srem" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some((a as i128).checked_rem(b as i128)? as u128))?,
    "__accsim_i128_and" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some(a & b))?,
    "__accsim_i128_or" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some(a | b))?,
    "__accsim_i128_xor" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some(a ^ b))?,
    "__accsim_i128_shl" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some(a.wrapping_shl(b as u32)))?,
    "__accsim_i128_lshr" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some(a.wrapping_shr(b as u32)))?,
    "__accsim_i128_ashr" (Wide Wide) -> Wide => apply_operator(call, |a, b| Some((a as i128).wrapping_shr(b as u32) as u128))?,
    "__accsim_i128_ugt" (Wide Wide) -> Int => call.get_wide_bits(0, 0) > call.get_wide_bits(1, 0),
    "__accsim_i128_sgt" (Wide Wide) -> Int => call.get_wide_bits(0, 0) as i128 > call.get_wide_bits(1, 0) as i128,
}

/// `operator` returns `None` for a division that is undefined.
fn apply_operator(call: &RoutineCall<'_>, operator: fn(u128, u128) -> Option<u128>) -> Result<u128> {
    let result = operator(call.get_wide_bits(0, 0), call.get_wide_bits(1, 0));
    result.ok_or_else(|| ExecutionError::program_error("integer division by zero, or with overflow"))
}
