//! The routines that select and query devices (3.2.1 to 3.2.8, 3.2.15).
//!
//! The simulated devices have the type `acc_device_nvidia`. The constants are those of `openacc_lib.h`.

use accsim_sim::{Address, Error, ErrorKind, Machine, MemorySpace, Site, Storage};

use super::arguments::get_integer;
use crate::code::DeviceTypeSelector;
use crate::runtime::Result;
use crate::runtime::call::{ReturnValue, RoutineCall};

const CURRENT: i64 = -1;
const NONE: i64 = 0;
const DEFAULT: i64 = 1;
const HOST: i64 = 2;
const NOT_HOST: i64 = 4;
const NVIDIA: i64 = 5;

const MEMORY: i64 = 1;
const FREE_MEMORY: i64 = 2;
const SHARED_MEMORY_SUPPORT: i64 = 3;
const NAME: i64 = 0x10001;
const VENDOR: i64 = 0x10002;
const DRIVER: i64 = 0x10003;

#[derive(Clone, Copy, PartialEq, Eq)]
enum AvailableDeviceType {
    Host,
    Simulated,
}

/// The type that `device_type` denotes, or `None` if there is no device of that type.
fn resolve_type(machine: &Machine, device_type: DeviceTypeSelector) -> Option<AvailableDeviceType> {
    let has_devices = machine.config().device_count > 0;
    let is_host = match device_type {
        DeviceTypeSelector::Current => machine.current_device() == MemorySpace::Host,
        DeviceTypeSelector::Default => machine.is_host_default(),
        DeviceTypeSelector::All => !has_devices,
        DeviceTypeSelector::Host => true,
        DeviceTypeSelector::Simulated if has_devices => false,
        DeviceTypeSelector::Simulated | DeviceTypeSelector::Unavailable => return None,
    };
    Some(if is_host { AvailableDeviceType::Host } else { AvailableDeviceType::Simulated })
}

fn require_type(machine: &Machine, device_type: DeviceTypeSelector, site: Site) -> Result<AvailableDeviceType> {
    Ok(resolve_type(machine, device_type).ok_or_else(|| Error::new(site, ErrorKind::DeviceTypeUnavailable))?)
}

/// The device that has `device_type` and `number` (ERR-9). A negative `number` is the default device (DEV-1).
fn resolve_device(machine: &Machine, device_type: DeviceTypeSelector, number: i64, site: Site) -> Result<MemorySpace> {
    match require_type(machine, device_type, site)? {
        AvailableDeviceType::Simulated => Ok(MemorySpace::Device(machine.check_device_num(number, site)?)),
        AvailableDeviceType::Host if number <= 0 => Ok(MemorySpace::Host),
        AvailableDeviceType::Host => Err(Error::new(site, ErrorKind::DeviceUnavailable(number)).into()),
    }
}

/// Implements the `set` and `init` directives and their routines (DEV-1, DEV-3).
pub fn select_device(
    machine: &mut Machine,
    device_type: DeviceTypeSelector,
    number: Option<i64>,
    site: Site,
) -> Result<()> {
    let is_host = require_type(machine, device_type, site)? == AvailableDeviceType::Host;
    if let Some(number) = number
        && let MemorySpace::Device(device) = resolve_device(machine, device_type, number, site)?
    {
        machine.set_device_num(device as i64, site)?;
    }
    if device_type != DeviceTypeSelector::All {
        machine.set_device_type(is_host, site)?;
    }
    Ok(())
}

/// Implements the `shutdown` directive and its routines (DEV-4). With no `number`, it applies to the whole type.
pub fn shut_down_devices(
    machine: &mut Machine,
    device_type: DeviceTypeSelector,
    number: Option<i64>,
    site: Site,
) -> Result<()> {
    if let Some(number) = number {
        if let MemorySpace::Device(device) = resolve_device(machine, device_type, number, site)? {
            machine.shut_down_device(device, site);
        }
    } else if require_type(machine, device_type, site)? == AvailableDeviceType::Simulated {
        for device in 0..machine.config().device_count {
            machine.shut_down_device(device, site);
        }
    }
    Ok(())
}

/// Decodes the `acc_device_kind` argument at `index`.
fn decode_type(call: &mut RoutineCall<'_>, index: usize) -> Result<DeviceTypeSelector> {
    Ok(match get_integer(call, index)? {
        CURRENT => DeviceTypeSelector::Current,
        DEFAULT => DeviceTypeSelector::Default,
        HOST => DeviceTypeSelector::Host,
        NOT_HOST | NVIDIA => DeviceTypeSelector::Simulated,
        _ => DeviceTypeSelector::Unavailable,
    })
}

/// The type that the argument at `index` denotes, or `None` if there is no device of that type.
fn resolve_type_argument(call: &mut RoutineCall<'_>, index: usize) -> Result<Option<AvailableDeviceType>> {
    let device_type = decode_type(call, index)?;
    Ok(resolve_type(call.machine(), device_type))
}

/// The device of the current type whose number is the argument at `index`.
pub fn resolve_device_argument(call: &mut RoutineCall<'_>, index: usize) -> Result<MemorySpace> {
    let number = get_integer(call, index)?;
    let site = call.site;
    resolve_device(call.machine(), DeviceTypeSelector::Current, number, site)
}

pub fn get_device_count(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let count = match resolve_type_argument(call, 0)? {
        Some(AvailableDeviceType::Simulated) => call.machine().config().device_count as i64,
        Some(AvailableDeviceType::Host) => 1,
        None => 0,
    };
    Ok(count.into())
}

pub fn set_device_type(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let device_type = decode_type(call, 0)?;
    let site = call.site;
    Ok(select_device(call.machine(), device_type, None, site)?.into())
}

pub fn get_device_type(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    Ok(if call.machine().current_device() == MemorySpace::Host { HOST } else { NVIDIA }.into())
}

/// With `acc_device_none`, it sets the number for every accelerator type and keeps the current type.
pub fn set_device_number(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let number = get_integer(call, 0)?;
    let device_type = if get_integer(call, 1)? == NONE { DeviceTypeSelector::All } else { decode_type(call, 1)? };
    let site = call.site;
    Ok(select_device(call.machine(), device_type, Some(number), site)?.into())
}

pub fn get_device_number(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let device_type = decode_type(call, 0)?;
    let site = call.site;
    let machine = call.machine();
    let number =
        if require_type(machine, device_type, site)? == AvailableDeviceType::Host { 0 } else { machine.device_num() };
    Ok((number as i64).into())
}

/// The device whose property is queried. Under `acc_device_current` the number is ignored.
fn resolve_queried_device(call: &mut RoutineCall<'_>) -> Result<MemorySpace> {
    let device_type = decode_type(call, 1)?;
    if device_type == DeviceTypeSelector::Current {
        return Ok(call.machine().current_device());
    }
    let number = get_integer(call, 0)?;
    let site = call.site;
    resolve_device(call.machine(), device_type, number, site)
}

pub fn get_property(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let device = resolve_queried_device(call)?;
    let property = get_integer(call, 2)?;
    let machine = call.machine();
    let value = match (device, property) {
        (MemorySpace::Device(_), MEMORY) => machine.config().device_memory,
        (MemorySpace::Device(number), FREE_MEMORY) => machine.available_device_bytes(number),
        (_, SHARED_MEMORY_SUPPORT) => (device == MemorySpace::Host || machine.config().shared_memory).into(),
        _ => 0,
    };
    Ok(value.into())
}

pub fn get_property_string(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let text = match (resolve_queried_device(call)?, get_integer(call, 2)?) {
        (MemorySpace::Host, NAME) => "host",
        (_, NAME) => "accsim simulated device",
        (_, VENDOR) => "accsim",
        (_, DRIVER) => concat!("accsim ", env!("CARGO_PKG_VERSION")),
        _ => "",
    };
    // In C the string is the result, and null for a property that has none.
    if call.argument_count() == 3 {
        let bytes = [text.as_bytes(), &[0]].concat();
        return Ok(
            if text.is_empty() { Address::NULL } else { call.allocate_static(&bytes, Storage::Constant)? }.into()
        );
    }
    let len = call.words(3)[1];
    let start = call.get_address(3);
    let site = call.site;
    call.machine().fill_elements(start, b" ", len, site)?;
    Ok(call.write_bytes(start, &text.as_bytes()[..text.len().min(len as usize)])?.into())
}

pub fn shut_down_type(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let device_type = decode_type(call, 0)?;
    let site = call.site;
    Ok(shut_down_devices(call.machine(), device_type, None, site)?.into())
}

pub fn shut_down_device(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let number = get_integer(call, 0)?;
    let device_type = decode_type(call, 1)?;
    let site = call.site;
    Ok(shut_down_devices(call.machine(), device_type, Some(number), site)?.into())
}

pub fn is_on_device(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let executing_type =
        if call.machine().is_in_kernel() { AvailableDeviceType::Simulated } else { AvailableDeviceType::Host };
    Ok((resolve_type_argument(call, 0)? == Some(executing_type)).into())
}
