//! The routines of the CUDA runtime that select a device and manage its memory.

use accsim_sim::{Address, Async, Error, ErrorKind, Layout, MemorySpace, Storage, WaitArgument};

use super::SUCCESS;
use super::arguments::{get_int, launch_kernel, set_output};
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;

const MEMORY_ALLOCATION: i32 = 2;
const NO_DEVICE: i32 = 100;
const INVALID_DEVICE: i32 = 101;

pub fn describe_status(status: i64) -> &'static str {
    match status as i32 {
        SUCCESS => "no error",
        MEMORY_ALLOCATION => "out of memory",
        NO_DEVICE => "no CUDA-capable device is detected",
        INVALID_DEVICE => "invalid device ordinal",
        super::NOT_READY => "device not ready",
        _ => "unrecognized error code",
    }
}

pub fn get_device_count(call: &mut RoutineCall<'_>) -> Result<i32> {
    let count = call.machine().config().device_count;
    set_output(call, 0, 4, count as i64).map(|()| if count == 0 { NO_DEVICE } else { SUCCESS })
}

pub fn get_device(call: &mut RoutineCall<'_>) -> Result<i32> {
    let number = call.machine().device_num();
    set_output(call, 0, 4, number as i64).map(|()| SUCCESS)
}

pub fn set_device(call: &mut RoutineCall<'_>) -> Result<i32> {
    let number = get_int(call, 0)?;
    let site = call.site;
    Ok(if number >= 0 && call.machine().set_device_num(number, site).is_ok() { SUCCESS } else { INVALID_DEVICE })
}

pub fn synchronize_device(call: &mut RoutineCall<'_>) -> i32 {
    let site = call.site;
    call.machine().wait_for_queues(&WaitArgument::for_all_queues(), Async::Sync, site);
    SUCCESS
}

pub fn get_memory_info(call: &mut RoutineCall<'_>) -> Result<i32> {
    let machine = call.machine();
    let total_bytes = machine.config().device_memory;
    if machine.config().device_count == 0 {
        return Ok(NO_DEVICE);
    }
    let free_bytes = machine.available_device_bytes(machine.device_num());
    set_output(call, 0, 8, free_bytes as i64)?;
    set_output(call, 1, 8, total_bytes as i64).map(|()| SUCCESS)
}

/// Fills `cudaDeviceProp` as far as `multiProcessorCount`, with the limits that all current devices have.
pub fn get_device_properties(call: &mut RoutineCall<'_>) -> Result<i32> {
    const LEN: u64 = 392;
    const NAME: &str = "accsim simulated device";
    if get_int(call, 1)? as usize >= call.machine().config().device_count {
        return Ok(INVALID_DEVICE);
    }
    let properties = call.get_address(0);
    call.fill_bytes(properties, 0, LEN)?;
    call.write_bytes(properties, NAME.as_bytes())?;
    let total_bytes = call.machine().config().device_memory as i64;
    call.write_integer(properties.offset(288), 8, total_bytes)?;
    // The fields from `sharedMemPerBlock` on, in units of 4 bytes.
    let limits = [
        49152,
        0,
        65536,
        32,
        i32::MAX,
        0,
        1024,
        1024,
        1024,
        64,
        i32::MAX,
        65535,
        65535,
        1_000_000,
        65536,
        0,
        8,
        0,
        512,
        0,
        32,
        0,
        1,
        1,
    ];
    call.write_bytes(properties.offset(296), limits.map(i32::to_le_bytes).as_flattened()).map(|()| SUCCESS)
}

pub fn allocate_memory(call: &mut RoutineCall<'_>, storage: Storage) -> Result<i32> {
    let layout = Layout::bytes(call.get_size(1));
    let site = call.site;
    let Ok(address) = call.machine().allocate(layout, storage, site) else { return Ok(MEMORY_ALLOCATION) };
    call.write_address(call.get_address(0), address).map(|()| SUCCESS)
}

/// Like the original, it first waits for the device.
pub fn free_memory(call: &mut RoutineCall<'_>, storage: Storage) -> Result<i32> {
    synchronize_device(call);
    let address = call.get_address(0);
    match call.machine().allocation_info(address) {
        Some(allocation) if allocation.storage != storage => {
            Err(Error::new(call.site, ErrorKind::InvalidFree { allocation }).into())
        }
        _ => call.free_heap(address).map(|()| SUCCESS),
    }
}

pub fn copy_memory(call: &mut RoutineCall<'_>, queue: Async) -> Result<i32> {
    const DEFAULT_KIND: i64 = 4;
    let kind = call.get_integer(3);
    let device = call.machine().current_device();
    // Bit 0 of the kind says that the destination is on the device, and bit 1 that the source is.
    let locate = |address: Address, bit: i64| {
        let is_on_device = if kind == DEFAULT_KIND { address.is_device() } else { kind & bit != 0 };
        (if is_on_device { device } else { MemorySpace::Host }, address)
    };
    let destination = locate(call.get_address(0), 1);
    let source = locate(call.get_address(1), 2);
    let len = call.get_size(2);
    let site = call.site;
    call.machine().memcpy(destination, source, len, queue, site)?;
    Ok(SUCCESS)
}

pub fn fill_memory(call: &mut RoutineCall<'_>, queue: Async) -> Result<i32> {
    launch_kernel(call, queue, |call| {
        call.fill_bytes(call.get_address(0), call.get_integer(1) as u8, call.get_size(2))
    })?;
    Ok(SUCCESS)
}
