//! The IEEE modules' inquiries and underflow mode. The C library holds the rest of the floating-point environment.

use super::FortranRuntime;
use crate::abi::fenv::{HALTING_EXCEPTIONS, MODES_BYTES, STATUS_BYTES};
use crate::runtime::ExecutionError;

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "MapException" (Int) -> Int => call.get_integer(0),
    "SupportHalting" (Int) -> Int => call.get_integer(0) as u32 & !HALTING_EXCEPTIONS == 0,
    "GetUnderflowMode" () -> Int => true,
    "SetUnderflowMode" (Int) => call.get_bool(0).ok_or_else(|| ExecutionError::unsupported("abrupt underflow"))?,
    "GetModesTypeSize" () -> Int => MODES_BYTES as u64,
    "GetStatusTypeSize" () -> Int => STATUS_BYTES as u64,
}
