//! The routines that take device addresses (3.2.16, 3.2.17, 3.2.21 to 3.2.24, 3.2.26 to 3.2.28, 3.2.30).

use accsim_sim::{Address, ErrorKind, Layout, MemorySpace, Span, Storage, TransferDirection};

use super::arguments::{QueueArgument, create_machine_error, get_address, get_byte_count};
use super::{arguments, devices};
use crate::runtime::Result;
use crate::runtime::call::{ReturnValue, RoutineCall};

/// Returns null if the size is 0 or exceeds the free device memory (PRES-6, MAP-4).
pub fn allocate_device_memory(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let len = arguments::get_integer(call, 0)? as u64;
    let site = call.site;
    let memory = (len > 0).then(|| call.machine().allocate(Layout::bytes(len), Storage::Malloc, site).ok());
    Ok(memory.flatten().unwrap_or(Address::NULL).into())
}

pub fn free_device_memory(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let base = call.get_address(0);
    match call.machine().allocation_info(base) {
        Some(allocation) if allocation.storage != Storage::Malloc => {
            Err(create_machine_error(call, ErrorKind::InvalidFree { allocation }))
        }
        _ => Ok(call.free_heap(base)?.into()),
    }
}

pub fn map_data(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let host = Span::new(get_address(call, 0)?, get_byte_count(call, 2)?);
    let device = call.get_address(1);
    let site = call.site;
    Ok(call.machine().map_data(host, device, site)?.into())
}

pub fn unmap_data(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let host = get_address(call, 0)?;
    let site = call.site;
    Ok(call.machine().unmap_data(host, site)?.into())
}

pub fn get_device_pointer(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let host = get_address(call, 0)?;
    Ok(call.machine().deviceptr(host).unwrap_or(Address::NULL).into())
}

pub fn get_host_pointer(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let device = call.get_address(0);
    Ok(call.machine().hostptr(device).unwrap_or(Address::NULL).into())
}

/// If `direction` is `None`, the copy is within the current device.
pub fn copy_memory(
    call: &mut RoutineCall<'_>,
    direction: Option<TransferDirection>,
    queue: QueueArgument,
) -> Result<ReturnValue> {
    let device = call.machine().current_device();
    let select_space = |host| if direction == Some(host) { MemorySpace::Host } else { device };
    let to = (select_space(TransferDirection::ToHost), get_address(call, 0)?);
    let from = (select_space(TransferDirection::ToDevice), get_address(call, 1)?);
    let len = get_byte_count(call, 2)?;
    let site = call.site;
    Ok(call.machine().memcpy(to, from, len, queue.value, site)?.into())
}

pub fn copy_between_devices(call: &mut RoutineCall<'_>, queue: QueueArgument) -> Result<ReturnValue> {
    let to = (devices::resolve_device_argument(call, 3)?, get_address(call, 0)?);
    let from = (devices::resolve_device_argument(call, 4)?, get_address(call, 1)?);
    let len = get_byte_count(call, 2)?;
    let site = call.site;
    Ok(call.machine().memcpy_d2d(to, from, len, queue.value, site)?.into())
}
