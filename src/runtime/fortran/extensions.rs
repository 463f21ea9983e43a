//! The extensions that flang's runtime has as external procedures, not as intrinsic ones.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use rustix::fs::Access;
use rustix::io::Errno;

use super::FortranRuntime;
use super::system::{record_errno, resolve_path};
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "iargc" () -> Int => runtime.process.borrow().argument_count(),
    "getarg" (Ptr Text) => {
        let number = call.read_integer(call.get_address(0), 4)?;
        call.assign_text(
            &call.get_character_dummy(1),
            runtime.process.borrow().get_argument(number).unwrap_or_default(),
        )?
    },
    // In the function form, the length of the result is a separate argument.
    "fdate" (Ptr [Int]) -> Text => {
        let variable = if call.argument_count() == 2 { call.get_text_variable(0) } else { call.get_character_dummy(0) };
        call.assign_text(&variable, super::time::format_current_date().as_bytes())?
    },
    "access" (Text Text) -> Int => check_access(call, runtime)?,
    "getlog" (Text) => {
        let name = runtime.process.borrow().get_variable(OsStr::new("LOGNAME")).unwrap_or_default();
        call.assign_text(&call.get_character_dummy(0), name.as_bytes())?
    },
    "ierrno" () -> Int => runtime.last_errno.get(),
    "backtrace" () => {
        for (index, frame) in call.host.format_call_stack(call.site).iter().enumerate() {
            runtime.streams.write_stderr(format!("#{index} {frame}\n").as_bytes())?;
        }
    },
    "srand" (Ptr) => runtime.random.borrow_mut().set_legacy_seed(call.read_integer(call.get_address(0), 4)?),
}

/// Returns 0 if the file that argument 0 names has each permission whose letter is in argument 1, or else an `errno`.
fn check_access(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<i32> {
    let path = resolve_path(runtime, &call.read_array_bytes(&call.get_character_dummy(0))?);
    let mut permissions = Access::EXISTS;
    for letter in call.read_array_bytes(&call.get_character_dummy(1))? {
        permissions |= match letter.to_ascii_lowercase() {
            b'r' => Access::READ_OK,
            b'w' => Access::WRITE_OK,
            b'x' => Access::EXEC_OK,
            b' ' => Access::EXISTS,
            _ => return Ok(record_errno(runtime, Err(Errno::INVAL.into()))),
        };
    }
    Ok(record_errno(runtime, rustix::fs::access(path, permissions).map_err(Into::into)))
}
