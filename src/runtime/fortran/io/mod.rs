//! Input and output. flang lowers a statement to a call that begins it, calls for its specifiers and items, and one
//! that ends it. Only this file, `items` and `group` access the program's memory; the others operate on byte buffers.

mod decimal;
mod edit_input;
mod edit_output;
mod error;
mod format;
mod group;
mod inquire;
mod item;
mod items;
mod limits;
mod list_input;
mod list_output;
mod modes;
mod namelist;
mod real_output;
mod statement;
mod storage;
mod transfer;
mod unit;
mod units;

pub use limits::IoLimits;
pub use statement::IoState;
pub use units::UnitTable;

use accsim_sim::Address;

use self::error::Iostat;
use self::format::FormatCursor;
use self::inquire::{InquiryTarget, decode_specifier_name};
use self::item::ItemType;
use self::items::{ItemTransfer, narrow_text, widen_text, write_value};
use self::statement::{IoHandlers, IoStatementKind};
use self::transfer::IoDirection::{self, Input, Output};
use self::transfer::TransferFormat;
use super::FortranRuntime;
use super::array::create_intrinsic_mold;
use crate::abi::descriptor::{Descriptor, TypeCode};
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "BeginExternalListOutput" (Int Source) -> Ptr => {
        begin_external_transfer(call, runtime, Output, TransferFormat::new_list_directed(Output), 0)?
    },
    "BeginExternalListInput" (Int Source) -> Ptr => {
        begin_external_transfer(call, runtime, Input, TransferFormat::new_list_directed(Input), 0)?
    },
    "BeginExternalFormattedOutput" (Ptr Int Desc Int Source) -> Ptr => {
        parse_format_argument(call, runtime, 0)
            .and_then(|layout| begin_external_transfer(call, runtime, Output, layout, 3))?
    },
    "BeginExternalFormattedInput" (Ptr Int Desc Int Source) -> Ptr => {
        parse_format_argument(call, runtime, 0)
            .and_then(|layout| begin_external_transfer(call, runtime, Input, layout, 3))?
    },
    "BeginUnformattedOutput" (Int Source) -> Ptr => {
        begin_external_transfer(call, runtime, Output, TransferFormat::Unformatted, 0)?
    },
    "BeginUnformattedInput" (Int Source) -> Ptr => {
        begin_external_transfer(call, runtime, Input, TransferFormat::Unformatted, 0)?
    },
    "BeginInternalListOutput" (Ptr Int Ptr Int Source) -> Ptr => begin_internal_transfer(call, runtime, Output, false)?,
    "BeginInternalArrayListOutput" (Desc Ptr Int Source) -> Ptr => {
        begin_internal_transfer(call, runtime, Output, false)?
    },
    "BeginInternalListInput" (Ptr Int Ptr Int Source) -> Ptr => begin_internal_transfer(call, runtime, Input, false)?,
    "BeginInternalArrayListInput" (Desc Ptr Int Source) -> Ptr => begin_internal_transfer(call, runtime, Input, false)?,
    "BeginInternalFormattedOutput" (Ptr Int Ptr Int Desc Ptr Int Source) -> Ptr => {
        begin_internal_transfer(call, runtime, Output, true)?
    },
    "BeginInternalArrayFormattedOutput" (Desc Ptr Int Desc Ptr Int Source) -> Ptr => {
        begin_internal_transfer(call, runtime, Output, true)?
    },
    "BeginInternalFormattedInput" (Ptr Int Ptr Int Desc Ptr Int Source) -> Ptr => {
        begin_internal_transfer(call, runtime, Input, true)?
    },
    "BeginInternalArrayFormattedInput" (Desc Ptr Int Desc Ptr Int Source) -> Ptr => {
        begin_internal_transfer(call, runtime, Input, true)?
    },
    "BeginOpenUnit" (Int Source) -> Ptr => begin_statement(call, runtime, IoStatementKind::Open),
    "BeginOpenNewUnit" (Source) -> Ptr => begin_statement(call, runtime, IoStatementKind::OpenNew),
    "BeginClose" (Int Source) -> Ptr => begin_statement(call, runtime, IoStatementKind::Close),
    "BeginFlush" (Int Source) -> Ptr => begin_statement(call, runtime, IoStatementKind::Flush),
    "BeginBackspace" (Int Source) -> Ptr => begin_statement(call, runtime, IoStatementKind::Backspace),
    "BeginEndfile" (Int Source) -> Ptr => begin_statement(call, runtime, IoStatementKind::Endfile),
    "BeginRewind" (Int Source) -> Ptr => begin_statement(call, runtime, IoStatementKind::Rewind),
    // An asynchronous transfer is complete when its statement ends.
    "BeginWait" (Int Int Source) -> Ptr => begin_statement(call, runtime, IoStatementKind::Wait),
    "BeginWaitAll" (Int Source) -> Ptr => begin_statement(call, runtime, IoStatementKind::Wait),
    "SetAsynchronous" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "ASYNCHRONOUS")?,
    "GetAsynchronousId" (Ptr) -> Int => 0,
    "InquirePendingId" (Ptr Int Ptr) -> Int => call.write_bytes(call.get_address(2), &[0]).map(|()| true)?,
    "BeginInquireUnit" (Int Source) -> Ptr => {
        begin_statement(call, runtime, IoStatementKind::Inquire(InquiryTarget::Unit(call.get_integer(0) as i32)))
    },
    "BeginInquireFile" (Ptr Int Source) -> Ptr => {
        read_name(call, 0)
            .map(|name| begin_statement(call, runtime, IoStatementKind::Inquire(InquiryTarget::File(name))))?
    },
    "BeginInquireIoLength" (Source) -> Ptr => begin_statement(call, runtime, IoStatementKind::IoLength(0)),
    "CheckUnitNumberInRange64" (Int Int Ptr Int Source) -> Int => check_unit_number(call)?,
    "EnableHandlers" (Ptr Int Int Int Int Int) => {
        let [iostat, err, end, eor] = [1, 2, 3, 4].map(|index| call.get_bool(index));
        runtime.io.borrow_mut().get_current_statement()?.handlers =
            IoHandlers { error: iostat || err, end: iostat || end, eor: iostat || eor };
    },
    "SetAccess" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "ACCESS")?,
    "SetAction" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "ACTION")?,
    "SetAdvance" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "ADVANCE")?,
    "SetBlank" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "BLANK")?,
    "SetCarriagecontrol" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "CARRIAGECONTROL")?,
    "SetConvert" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "CONVERT")?,
    "SetDecimal" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "DECIMAL")?,
    "SetDelim" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "DELIM")?,
    "SetEncoding" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "ENCODING")?,
    "SetForm" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "FORM")?,
    "SetPad" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "PAD")?,
    "SetPosition" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "POSITION")?,
    "SetRound" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "ROUND")?,
    "SetSign" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "SIGN")?,
    "SetStatus" (Ptr Ptr Int) -> Int => set_keyword(call, runtime, "STATUS")?,
    "SetFile" (Ptr Ptr Int) -> Int => {
        runtime.io.borrow_mut().get_current_statement()?.specifiers.file = Some(read_name(call, 1)?);
        true
    },
    "SetRecl" (Ptr Int) -> Int => {
        runtime.io.borrow_mut().get_current_statement()?.specifiers.record_length = Some(call.get_integer(1));
        true
    },
    "SetRec" (Ptr Int) -> Int => {
        runtime
            .io
            .borrow_mut()
            .run_transfer_step(|transfer, unit| transfer.set_record(unit, call.get_integer(1)))?
            .is_some()
    },
    "SetPos" (Ptr Int) -> Int => {
        runtime
            .io
            .borrow_mut()
            .run_transfer_step(|transfer, unit| transfer.set_position(unit, call.get_integer(1)))?
            .is_some()
    },
    "OutputInteger8" (Ptr Int) -> Int => write_value(call, runtime, ItemType::Integer, 1)?,
    "OutputInteger16" (Ptr Int) -> Int => write_value(call, runtime, ItemType::Integer, 2)?,
    "OutputInteger32" (Ptr Int) -> Int => write_value(call, runtime, ItemType::Integer, 4)?,
    "OutputInteger64" (Ptr Int) -> Int => write_value(call, runtime, ItemType::Integer, 8)?,
    "OutputInteger128" (Ptr Wide) -> Int => write_value(call, runtime, ItemType::Integer, 16)?,
    "OutputReal32" (Ptr Real) -> Int => write_value(call, runtime, ItemType::Real, 4)?,
    "OutputReal64" (Ptr Real) -> Int => write_value(call, runtime, ItemType::Real, 8)?,
    "OutputComplex32" (Ptr Real Real) -> Int => write_value(call, runtime, ItemType::Complex, 4)?,
    "OutputComplex64" (Ptr Real Real) -> Int => write_value(call, runtime, ItemType::Complex, 8)?,
    "OutputLogical" (Ptr Int) -> Int => write_value(call, runtime, ItemType::Logical, 1)?,
    "InputInteger" (Ptr Ptr Int) -> Int => {
        transfer_scalar(call, runtime, TypeCode::Integer(call.get_integer(2) as u8))?
    },
    "InputReal32" (Ptr Ptr) -> Int => transfer_scalar(call, runtime, TypeCode::Real(4))?,
    "InputReal64" (Ptr Ptr) -> Int => transfer_scalar(call, runtime, TypeCode::Real(8))?,
    "InputComplex32" (Ptr Ptr) -> Int => transfer_scalar(call, runtime, TypeCode::Complex(4))?,
    "InputComplex64" (Ptr Ptr) -> Int => transfer_scalar(call, runtime, TypeCode::Complex(8))?,
    "InputLogical" (Ptr Ptr) -> Int => transfer_scalar(call, runtime, TypeCode::Logical(1))?,
    "OutputAscii" | "InputAscii" (Ptr Ptr Int) -> Int => {
        let text = call.get_text_variable(1);
        ItemTransfer::new(call, runtime).transfer_item(&text)?
    },
    "OutputDescriptor" | "InputDescriptor" | "OutputDerivedType" | "InputDerivedType" (Ptr Desc [Ptr]) -> Int => {
        let item = call.get_descriptor(1)?;
        let table = if call.argument_count() > 2 { call.get_address(2) } else { Address::NULL };
        ItemTransfer::new(call, runtime).with_procedures(table)?.transfer_item(&item)?
    },
    "OutputNamelist" (Ptr Ptr) -> Int => group::write_namelist(call, runtime)?,
    "InputNamelist" (Ptr Ptr) -> Int => group::read_namelist(call, runtime)?,
    "InquireCharacter" (Ptr Int Ptr Int) -> Int => inquire_text(call, runtime)?,
    "InquireLogical" (Ptr Int Ptr) -> Int => {
        let specifier = decode_specifier_name(call.get_integer(1) as u64);
        let value =
            runtime.io.borrow_mut().run_inquiry_step(|units, target| Ok(units.inquire_logical(target, &specifier)))?;
        write_integer_result(call, 2, 1, value.map(i64::from))?
    },
    "InquireInteger64" (Ptr Int Ptr Int) -> Int => {
        let specifier = decode_specifier_name(call.get_integer(1) as u64);
        let value =
            runtime.io.borrow_mut().run_inquiry_step(|units, target| units.inquire_integer(target, &specifier))?;
        write_integer_result(call, 2, call.get_integer(3), value)?
    },
    "GetNewUnit" (Ptr Ptr Int) -> Int => {
        let mut io = runtime.io.borrow_mut();
        let unit = io.complete_statement()?.then_some(io.get_current_statement()?.unit.into());
        write_integer_result(call, 1, call.get_integer(2), unit)?
    },
    "GetSize" | "GetIoLength" (Ptr) -> Int => runtime.io.borrow_mut().get_transferred_size()?,
    "GetIoMsg" (Ptr Ptr Int) => {
        let mut io = runtime.io.borrow_mut();
        io.complete_statement()?;
        if let Some(error) = &io.get_current_statement()?.error {
            call.assign_text(&call.get_text_variable(1), error.message.as_bytes())?;
        }
    },
    "EndIoStatement" (Ptr) -> Int => end_statement(call, runtime)?,
}

/// Reads the file name or keyword at argument `index`, up to a NUL terminator if it has one.
fn read_name(call: &mut RoutineCall<'_>, index: usize) -> Result<String> {
    let text = call.read_text(index)?.split(|&byte| byte == 0).next().unwrap_or_default();
    Ok(String::from_utf8_lossy(text.trim_ascii_end()).into_owned())
}

fn set_keyword(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>, specifier: &'static str) -> Result<bool> {
    runtime.io.borrow_mut().set_keyword(specifier, read_name(call, 1)?.to_ascii_uppercase())
}

fn begin_statement(call: &RoutineCall<'_>, runtime: &FortranRuntime<'_>, action: IoStatementKind) -> u64 {
    runtime.io.borrow_mut().begin_statement(call.get_integer(0) as i32, action)
}

/// `unit` is the argument index of the unit number.
fn begin_external_transfer(
    call: &RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    direction: IoDirection,
    layout: TransferFormat,
    unit: usize,
) -> Result<u64> {
    let unit = call.get_integer(unit) as i32;
    if unit == units::ERROR_UNIT || unit == units::INPUT_UNIT {
        runtime.streams.flush_stdout()?;
    }
    runtime.io.borrow_mut().begin_transfer(unit, direction, layout, None)
}

/// Reads `text` with no shadow check, since a statement may use only a prefix. [`check_prefix_read`] checks that.
fn peek_text(call: &mut RoutineCall<'_>, text: &Descriptor) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for (start, count) in text.iter_runs() {
        let len = count.saturating_mul(text.element_bytes);
        match call.machine().peek_bytes(start, len) {
            Some(run) => bytes.extend(run),
            None => bytes.extend(call.read_bytes(start, len)?),
        }
    }
    Ok(bytes)
}

fn check_prefix_read(call: &mut RoutineCall<'_>, text: &Descriptor, mut len: u64) -> Result<()> {
    for (start, count) in text.iter_runs() {
        len -= call.read_bytes(start, len.min(count.saturating_mul(text.element_bytes)))?.len() as u64;
    }
    Ok(())
}

/// The format's address, length and descriptor are the arguments starting at index `first`.
fn parse_format_argument(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    first: usize,
) -> Result<TransferFormat> {
    let text = call.get_present_descriptor(first + 2)?.unwrap_or_else(|| call.get_text_variable(first));
    let format = runtime.io.borrow_mut().get_or_parse_format(peek_text(call, &text)?);
    check_prefix_read(call, &text, format.length as u64)?;
    Ok(TransferFormat::Formatted(format, FormatCursor::default()))
}

fn begin_internal_transfer(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    direction: IoDirection,
    is_formatted: bool,
) -> Result<u64> {
    let has_descriptor = call.words(0).len() > 1;
    let file = if has_descriptor { call.get_descriptor(0)? } else { call.get_text_variable(0) };
    let kind = usize::from(file.ty.scalar_size());
    let layout = if is_formatted {
        parse_format_argument(call, runtime, if has_descriptor { 1 } else { 2 })?
    } else {
        TransferFormat::new_list_directed(direction)
    };
    let contents = if direction == Input { narrow_text(peek_text(call, &file)?, kind)? } else { Vec::new() };
    let mut io = runtime.io.borrow_mut();
    let unit = io.units.open_internal(file.element_bytes as usize / kind, file.element_count(), contents);
    io.begin_transfer(unit, direction, layout, Some(file))
}

fn end_statement(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<i32> {
    let mut io = runtime.io.borrow_mut();
    let statement = io.end_statement()?;
    if let (Some(file), IoStatementKind::Transfer(transfer)) = (&statement.internal_file, &statement.kind) {
        let records = widen_text(io.units.close_internal(statement.unit), file.ty.scalar_size().into())?;
        match transfer.direction {
            Input => check_prefix_read(call, file, records.len() as u64)?,
            Output => call.write_array_bytes(file, &records)?,
        }
    }
    if let Some(errno) = statement.error.as_ref().and_then(|error| error.get_errno()) {
        runtime.last_errno.set(errno);
    }
    Ok(statement.error.map_or(0, |error| error.iostat))
}

fn transfer_scalar(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>, ty: TypeCode) -> Result<bool> {
    let variable = create_intrinsic_mold(ty).to_scalar_at(call.get_address(1));
    ItemTransfer::new(call, runtime).transfer_item(&variable)
}

fn write_integer_result(call: &mut RoutineCall<'_>, index: usize, kind: i64, value: Option<i64>) -> Result<bool> {
    value.map_or(Ok(false), |value| call.write_integer(call.get_address(index), kind as u64, value).map(|()| true))
}

fn inquire_text(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<bool> {
    let specifier = decode_specifier_name(call.get_integer(1) as u64);
    let value = runtime.io.borrow_mut().run_inquiry_step(|units, target| Ok(units.inquire_text(target, &specifier)))?;
    if let Some(Some(text)) = &value {
        call.assign_text(&call.get_text_variable(2), text.as_bytes())?;
    }
    Ok(value.is_some())
}

fn check_unit_number(call: &mut RoutineCall<'_>) -> Result<i32> {
    let number = call.get_integer(0);
    if i32::try_from(number).is_ok() {
        return Ok(0);
    }
    let message = format!("UNIT number {number} is out of range");
    if !call.get_bool(1) {
        return Err(ExecutionError::program_error(message));
    }
    call.assign_text(&call.get_text_variable(2), message.as_bytes())?;
    Ok(Iostat::UnitOverflow as i32)
}
