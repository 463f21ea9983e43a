//! `qsort` and `bsearch`.

use accsim_sim::Address;

use super::LibcState;
use crate::runtime::Result;
use crate::runtime::call::{CallbackArgument, RoutineCall};

routines! { Stateful |call, libc: &LibcState<'_>|
    "qsort" (Ptr Int Int Ptr) => sort_array(call, call.get_address(0), call.get_size(1), call.get_size(2))?,
    "bsearch" (Ptr Ptr Int Int Ptr) -> Ptr => search_array(call, call.get_address(1), call.get_size(2), call.get_size(3))?,
}

/// Calls the comparison function, which is the last argument.
fn compare_elements(call: &mut RoutineCall<'_>, left: Address, right: Address) -> Result<i32> {
    let function = call.get_address(call.argument_count() - 1);
    let arguments = [left.0, right.0].map(CallbackArgument::Word);
    Ok(call.host.invoke_procedure(function, &arguments, call.site)?.0[0] as i32)
}

/// A merge sort, as in glibc, so that equal elements keep their order. The comparison can fail, unlike that of `sort_by`.
fn sort_array(call: &mut RoutineCall<'_>, base: Address, count: u64, size: u64) -> Result<()> {
    if count < 2 || size == 0 {
        return Ok(());
    }
    let len = count.saturating_mul(size);
    let buffer = call.allocate_heap(len, 1)?;
    call.copy_bytes(buffer, base, len)?;
    let elements: Vec<_> = (0..count).map(|index| base.offset((index * size) as i64)).collect();
    for (destination, source) in elements.iter().zip(sort_addresses(call, &elements)?) {
        call.copy_bytes(*destination, buffer.offset(source.offset_from(base)), size)?;
    }
    call.free_heap(buffer)
}

fn sort_addresses(call: &mut RoutineCall<'_>, elements: &[Address]) -> Result<Vec<Address>> {
    if elements.len() < 2 {
        return Ok(elements.to_vec());
    }
    let (left, right) = elements.split_at(elements.len() / 2);
    let halves = [sort_addresses(call, left)?, sort_addresses(call, right)?];
    let [mut left, mut right] = [&halves[0][..], &halves[1][..]];
    let mut merged = Vec::with_capacity(elements.len());
    while let (Some(&first), Some(&second)) = (left.first(), right.first()) {
        let source = if compare_elements(call, first, second)? <= 0 { &mut left } else { &mut right };
        merged.extend(source.split_off_first());
    }
    Ok([&merged, left, right].concat())
}

fn search_array(call: &mut RoutineCall<'_>, base: Address, count: u64, size: u64) -> Result<Address> {
    let mut range = 0..count;
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        let element = base.offset(middle.wrapping_mul(size) as i64);
        match compare_elements(call, call.get_address(0), element)? {
            0 => return Ok(element),
            ..0 => range.end = middle,
            _ => range.start = middle + 1,
        }
    }
    Ok(Address::NULL)
}
