//! The routines that test and wait for queues (3.2.9 to 3.2.14).

use accsim_sim::{Async, ErrorKind, MemorySpace, WaitArgument};

use super::arguments::{LanguageBinding, create_machine_error};
use super::{arguments, devices};
use crate::runtime::Result;
use crate::runtime::call::{ReturnValue, RoutineCall};

// The Fortran forms, which return a one-based index.
routines! { Device |call, _state: &()|
    "acc_wait_any" (Int Ptr) -> Int => wait_for_any_queue(call, None, LanguageBinding::Fortran, None)?,
    "acc_wait_any_i4" (Int Ptr) -> Int => wait_for_any_queue(call, None, LanguageBinding::Fortran, Some(4))?,
    "acc_wait_any_i8" (Int Ptr) -> Int => wait_for_any_queue(call, None, LanguageBinding::Fortran, Some(8))?,
    "acc_wait_any_device" (Int Ptr Int) -> Int => wait_for_any_queue(call, Some(2), LanguageBinding::Fortran, None)?,
    "acc_wait_any_device_i4" (Int Ptr Int) -> Int => {
        wait_for_any_queue(call, Some(2), LanguageBinding::Fortran, Some(4))?
    },
    "acc_wait_any_device_i8" (Int Ptr Int) -> Int => {
        wait_for_any_queue(call, Some(2), LanguageBinding::Fortran, Some(8))?
    },
}

/// `awaited`, `waiter` and `device` are argument indices. If `awaited` is `None`, it waits for all queues.
pub fn wait_for_queues(
    call: &mut RoutineCall<'_>,
    awaited: Option<usize>,
    waiter: Option<usize>,
    device: Option<usize>,
) -> Result<ReturnValue> {
    let wait = get_wait_argument(call, awaited, device)?;
    let waiter = waiter.map_or(Ok(Async::Sync), |index| arguments::get_queue(call, index))?;
    let site = call.site;
    call.machine().wait_for_queues(&wait, waiter, site);
    Ok(().into())
}

/// `tested` and `device` are argument indices. If `tested` is `None`, it tests all queues.
pub fn test_queues(call: &mut RoutineCall<'_>, tested: Option<usize>, device: Option<usize>) -> Result<ReturnValue> {
    let argument = get_wait_argument(call, tested, device)?;
    let site = call.site;
    Ok(call.machine().test_queues(&argument, site).into())
}

fn get_wait_argument(call: &mut RoutineCall<'_>, queue: Option<usize>, device: Option<usize>) -> Result<WaitArgument> {
    let queues = queue.map(|index| arguments::get_queue(call, index)).transpose()?.map(|queue| vec![queue]);
    Ok(WaitArgument { device: get_device_number(call, device)?, queues })
}

/// Waits for the first queue in the list, and no other (ASY-11).
///
/// `element_size` is the size of a queue number in the list, or `None` under an implicit interface.
pub fn wait_for_any_queue(
    call: &mut RoutineCall<'_>,
    device: Option<usize>,
    language: LanguageBinding,
    element_size: Option<i64>,
) -> Result<ReturnValue> {
    let count = arguments::get_integer(call, 0)?;
    let list = call.get_address(1);
    let site = call.site;
    if count < 0 {
        return Err(create_machine_error(call, ErrorKind::InvalidArgument));
    }
    let device = get_device_number(call, device)?;
    let element_size = element_size.unwrap_or_else(|| arguments::infer_integer_size(call, list));
    let mut first = None;
    for index in 0..count {
        let value = arguments::load_integer(call, list.offset(element_size * index), element_size)?;
        let queue = Async::from_value(value, site)?;
        first = first.or((queue != Async::Sync).then_some((index, queue)));
    }
    let Some((index, queue)) = first else { return Ok((-1).into()) };
    call.machine().wait_for_queues(&WaitArgument { device, queues: Some(vec![queue]) }, Async::Sync, site);
    Ok((index + i64::from(language == LanguageBinding::Fortran)).into())
}

fn get_device_number(call: &mut RoutineCall<'_>, index: Option<usize>) -> Result<Option<usize>> {
    Ok(match index.map(|index| devices::resolve_device_argument(call, index)).transpose()? {
        Some(MemorySpace::Device(number)) => Some(number),
        _ => None,
    })
}

pub fn get_default_queue(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    Ok(call.machine().default_async().value().into())
}

pub fn set_default_queue(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let queue = arguments::get_queue(call, 0)?;
    call.machine().set_default_async(queue);
    Ok(().into())
}
