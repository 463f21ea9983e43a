//! Dynamic memory, and the functions of `<string.h>` that treat memory as bytes.

use accsim_sim::Address;

use super::LibcState;
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;

routines! { Stateful |call, libc: &LibcState<'_>|
    // Every allocation is aligned for any purpose.
    "malloc" | "valloc" (Int) -> Ptr => call.allocate_or_null(call.get_size(0))?,
    "aligned_alloc" | "memalign" (Int Int) -> Ptr => call.allocate_or_null(call.get_size(1))?,
    "posix_memalign" (Ptr Int Int) -> Int => {
        let base = call.allocate_or_null(call.get_size(2))?;
        call.write_address(call.get_address(0), base)?;
        if base.is_null() { rustix::io::Errno::NOMEM.raw_os_error() } else { 0 }
    },
    "calloc" (Int Int) -> Ptr => {
        let len = call.get_size(0).saturating_mul(call.get_size(1));
        let base = call.allocate_or_null(len)?;
        call.fill_bytes(base, 0, if base.is_null() { 0 } else { len })?;
        base
    },
    "realloc" (Ptr Int) -> Ptr => reallocate_memory(call, call.get_address(0), call.get_size(1))?,
    "reallocarray" (Ptr Int Int) -> Ptr => reallocate_memory(call, call.get_address(0), call.get_size(1).saturating_mul(call.get_size(2)))?,
    "free" (Ptr) => call.free_heap(call.get_address(0))?,
    "memcpy" | "memmove" (Ptr Ptr Int) -> Ptr => {
        call.copy_bytes(call.get_address(0), call.get_address(1), call.get_size(2))?;
        call.get_address(0)
    },
    "memset" (Ptr Int Int) -> Ptr => {
        call.fill_bytes(call.get_address(0), call.get_integer(1) as u8, call.get_size(2))?;
        call.get_address(0)
    },
    "bzero" (Ptr Int) => call.fill_bytes(call.get_address(0), 0, call.get_size(1))?,
    "memcmp" | "bcmp" (Ptr Ptr Int) -> Int => {
        let left = call.read_bytes(call.get_address(0), call.get_size(2))?.to_vec();
        let right = call.read_bytes(call.get_address(1), call.get_size(2))?;
        left.iter().zip(right).map(|(&left, &right)| i32::from(left) - i32::from(right)).find(|&difference| difference != 0).unwrap_or(0)
    },
    "memchr" (Ptr Int Int) -> Ptr => {
        let start = call.get_address(0);
        let byte = call.get_integer(1) as u8;
        let before = call.read_while(start, call.get_size(2), |other| other != byte)?.len() as u64;
        if before < call.get_size(2) { start.offset(before as i64) } else { Address::NULL }
    },
}

/// The block always moves, so that a use of the old address is found.
fn reallocate_memory(call: &mut RoutineCall<'_>, old: Address, len: u64) -> Result<Address> {
    let new = if len == 0 && !old.is_null() { Address::NULL } else { call.allocate_or_null(len)? };
    if new.is_null() && len > 0 {
        return Ok(new);
    }
    let old_len = call.machine().allocation_info(old).map_or(0, |allocation| allocation.span.len);
    call.copy_bytes(new, old, old_len.min(len))?;
    call.free_heap(old).map(|()| new)
}
