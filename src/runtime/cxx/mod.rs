//! The part of the C++ library that the machine implements. The rest is C++ in the front end, so that it is checked.

use super::call::{ReturnValue, RoutineCall};
use super::definition::RoutineDefinition;
use super::{ExecutionError, ExecutionErrorKind, Result};
use crate::abi::mangling::demangle_cxx_type;
use crate::abi::routine_names::RoutineName;

pub type CxxFunction = fn(&mut RoutineCall<'_>, &()) -> Result<ReturnValue>;

pub fn resolve_routine(name: RoutineName<'_>) -> Option<RoutineDefinition<CxxFunction>> {
    if let RoutineName::C(name) = name { find_routine(name) } else { None }
}

routines! { Stateful |call, _state: &()|
    // `operator new` and `new[]`, with or without an alignment. Exhausted memory is a limit, and throws nothing.
    "_Znwm" | "_Znam" | "_ZnwmSt11align_val_t" | "_ZnamSt11align_val_t" (Int [Int]) -> Ptr => call.allocate_untyped(call.get_size(0))?,
    "_ZnwmRKSt9nothrow_t" | "_ZnamRKSt9nothrow_t" (Int Ptr) -> Ptr => call.allocate_or_null(call.get_size(0))?,
    // `operator delete` and `delete[]`, with any of a size, an alignment and `nothrow`.
    "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" | "_ZdlPvSt11align_val_t" | "_ZdaPvSt11align_val_t"
        | "_ZdlPvmSt11align_val_t" | "_ZdaPvmSt11align_val_t" | "_ZdlPvRKSt9nothrow_t" | "_ZdaPvRKSt9nothrow_t"
        (Ptr [Any Any]) => call.free_heap(call.get_address(0))?,
    // `std::ios_base::Init`. The standard streams have a constructor of their own.
    "_ZNSt8ios_base4InitC1Ev" | "_ZNSt8ios_base4InitD1Ev" (Ptr) => (),
    "_ZNSt6thread20hardware_concurrencyEv" () -> Int => 1,
    "__cxa_pure_virtual" () => Err::<(), _>(ExecutionError::program_error("the program calls a pure virtual function"))?,
    "_ZSt9terminatev" () => Err::<(), _>(ExecutionError::program_error("the program calls `std::terminate`"))?,
    "__accsim_unwind" (Ptr Ptr) => Err::<(), _>(create_exception(call)?)?,
    "__accsim_unsupported" (Ptr) => Err::<(), _>(ExecutionError::unsupported(String::from_utf8_lossy(&call.get_c_string(0)?)))?,
}

/// The arguments are the mangled name of the exception's type, and its message or null.
fn create_exception(call: &mut RoutineCall<'_>) -> Result<ExecutionError> {
    if call.machine().is_in_kernel() {
        return Ok(ExecutionError::program_error("device code throws an exception"));
    }
    let type_name = String::from_utf8_lossy_owned(call.get_c_string(0)?);
    let mut description = format!("`{}`", demangle_cxx_type(&type_name));
    if !call.get_address(1).is_null() {
        description += &format!(" (\"{}\")", String::from_utf8_lossy(&call.get_c_string(1)?));
    }
    Ok(ExecutionErrorKind::Exception(description).into())
}
