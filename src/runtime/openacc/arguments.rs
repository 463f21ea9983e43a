//! Decodes arguments that are passed by the `openacc` module, by an implicit interface, or as in C.

use accsim_sim::{Address, Async, Error, ErrorKind, Section};

use crate::abi::descriptor::Descriptor;
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LanguageBinding {
    C,
    Fortran,
}

/// The queue of a routine that has an `_async` form.
#[derive(Clone, Copy)]
pub struct QueueArgument {
    pub value: Async,
    /// The number of arguments that the queue occupies: 0 or 1.
    argument_count: usize,
}

impl QueueArgument {
    pub const NONE: Self = Self { value: Async::Sync, argument_count: 0 };

    pub fn from_last_argument(call: &mut RoutineCall<'_>) -> Result<Self> {
        Ok(Self { value: get_queue(call, call.argument_count().saturating_sub(1))?, argument_count: 1 })
    }
}

pub fn create_machine_error(call: &RoutineCall<'_>, kind: ErrorKind) -> ExecutionError {
    Error::new(call.site, kind).into()
}

/// An implicit interface passes the integer by reference. No valid queue, device or size is also a valid address.
pub fn get_integer(call: &mut RoutineCall<'_>, index: usize) -> Result<i64> {
    let address = call.get_address(index);
    if call.machine().peek_bytes(address, 4).is_none() {
        return Ok(call.get_integer(index));
    }
    let size = infer_integer_size(call, address);
    load_integer(call, address, size)
}

/// The size of the integer at `address`. An implicit interface does not pass it, so it comes from the allocation.
pub fn infer_integer_size(call: &mut RoutineCall<'_>, address: Address) -> i64 {
    if call.machine().element_size(address) == Some(8) { 8 } else { 4 }
}

/// Loads a signed integer whose `size` is 4 or 8 bytes.
pub fn load_integer(call: &mut RoutineCall<'_>, address: Address, size: i64) -> Result<i64> {
    let site = call.site;
    if size == 8 {
        return Ok(call.machine().load::<8>(address, site)? as i64);
    }
    Ok((call.machine().load::<4>(address, site)? as i32).into())
}

pub fn get_queue(call: &mut RoutineCall<'_>, index: usize) -> Result<Async> {
    Ok(Async::from_value(get_integer(call, index)?, call.site)?)
}

pub fn get_byte_count(call: &mut RoutineCall<'_>, index: usize) -> Result<u64> {
    u64::try_from(get_integer(call, index)?).map_err(|_| create_machine_error(call, ErrorKind::InvalidArgument))
}

/// `None` if the argument at `index` is a raw address. The data must be contiguous (ERR-4).
fn get_descriptor(call: &mut RoutineCall<'_>, index: usize) -> Result<Option<Descriptor>> {
    let words = call.words(index);
    match Descriptor::from_value(words).filter(|descriptor| descriptor.header().0 as u32 == words[2] as u32) {
        Some(descriptor) if !descriptor.base.is_null() && !descriptor.is_contiguous() => {
            let site = call.site;
            call.machine().report_noncontiguous_data(site);
            Ok(Some(descriptor))
        }
        None if words.len() > 1 && words[0] != 0 => Err(ExecutionError::unsupported(
            "an argument of an OpenACC routine that is neither an address nor a descriptor",
        )),
        descriptor => Ok(descriptor),
    }
}

pub fn get_address(call: &mut RoutineCall<'_>, index: usize) -> Result<Address> {
    Ok(get_descriptor(call, index)?.map_or(call.get_address(index), |descriptor| descriptor.base))
}

/// The section of argument 0 that the byte count in argument 1 gives, or the whole variable if there is no count.
pub fn get_data_section(call: &mut RoutineCall<'_>, queue: QueueArgument) -> Result<Section> {
    if call.argument_count() > 1 + queue.argument_count {
        return Ok(Section::new(get_address(call, 0)?, get_byte_count(call, 1)?));
    }
    match get_descriptor(call, 0)? {
        Some(whole) if whole.base.is_null() => Ok(Section::default()),
        Some(whole) => Ok(whole.to_section().span.into()),
        None if call.words(0).len() > 1 => Ok(Section::default()),
        None => Err(ExecutionError::program_error(
            "the argument `bytes` is required without the explicit interface of `use openacc`",
        )),
    }
}
