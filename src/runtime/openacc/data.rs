//! The routines that are equivalent to data clauses (3.2.18 to 3.2.20, 3.2.25, 3.2.29).

use accsim_sim::{
    Action, Address, DataClause, ErrorKind, PointerStorage, Section, Span, TransferDirection, UpdateClause,
};

use super::arguments;
use super::arguments::{QueueArgument, create_machine_error};
use crate::abi::descriptor::{Descriptor, DescriptorHeader, peek_word};
use crate::runtime::call::{ReturnValue, RoutineCall};
use crate::runtime::{ExecutionError, Result};

fn get_nonnull_section(call: &mut RoutineCall<'_>, queue: QueueArgument) -> Result<Section> {
    let data = arguments::get_data_section(call, queue)?;
    if data.span.start.is_null() && data.span.len > 0 {
        return Err(create_machine_error(call, ErrorKind::InvalidNullPointer));
    }
    Ok(data)
}

/// The clause has no pointer: these routines neither attach nor detach their argument (ATT-13).
pub fn enter_data(call: &mut RoutineCall<'_>, action: Action, queue: QueueArgument) -> Result<ReturnValue> {
    let clause = DataClause::new(action, get_nonnull_section(call, queue)?, call.site);
    let start = clause.data.span.start;
    call.machine().enter_data(&[clause], queue.value)?;
    Ok(call.machine().deviceptr(start).unwrap_or_default().into())
}

pub fn exit_data(
    call: &mut RoutineCall<'_>,
    action: Action,
    finalize: bool,
    queue: QueueArgument,
) -> Result<ReturnValue> {
    let clause = DataClause::new(action, get_nonnull_section(call, queue)?, call.site);
    Ok(call.machine().exit_data(&[clause], finalize, queue.value)?.into())
}

pub fn update_data(
    call: &mut RoutineCall<'_>,
    direction: TransferDirection,
    queue: QueueArgument,
) -> Result<ReturnValue> {
    let clause = UpdateClause { direction, data: get_nonnull_section(call, queue)?, site: call.site };
    Ok(call.machine().update_data(&[clause], false, queue.value)?.into())
}

pub fn is_present(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let data = arguments::get_data_section(call, QueueArgument::NONE)?;
    Ok(call.machine().is_present(data.span).into())
}

pub fn attach_pointer(call: &mut RoutineCall<'_>, queue: QueueArgument) -> Result<ReturnValue> {
    let clause = create_pointer_clause(call, Action::Attach)?;
    Ok(call.machine().enter_data(&[clause], queue.value)?.into())
}

pub fn detach_pointer(call: &mut RoutineCall<'_>, finalize: bool, queue: QueueArgument) -> Result<ReturnValue> {
    let clause = create_pointer_clause(call, Action::Detach)?;
    Ok(call.machine().exit_data(&[clause], finalize, queue.value)?.into())
}

/// The argument is the address of a descriptor, or of a C pointer.
fn create_pointer_clause(call: &mut RoutineCall<'_>, action: Action) -> Result<DataClause> {
    if call.words(0).len() > 1 {
        return Err(ExecutionError::program_error("only a pointer or an allocatable can be attached or detached"));
    }
    let storage = call.get_address(0);
    let site = call.site;
    if storage.is_null() {
        return Err(create_machine_error(call, ErrorKind::InvalidNullPointer));
    }
    let machine = call.machine();
    let header = peek_word(machine, storage.offset(16));
    let stored_descriptor = header.and_then(|header| {
        let bytes = machine.peek_bytes(storage, DescriptorHeader(header).size())?;
        Descriptor::from_memory(bytes).filter(|descriptor| descriptor.header().0 as u32 == header as u32)
    });
    let (len, target) = match stored_descriptor {
        Some(descriptor) => (descriptor.header().size(), descriptor.to_section()),
        None => (8, Section::new(Address(machine.load::<8>(storage, site)?), 1)),
    };
    Ok(DataClause { pointer: Some(PointerStorage(Span::new(storage, len))), ..DataClause::new(action, target, site) })
}
