//! The start and the end of a program, and its environment.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use accsim_sim::{Address, Storage};
use hashbrown::HashMap;
use rustix::io::Errno;

use super::LibcState;
use crate::runtime::call::{CallbackArgument, RoutineCall};
use crate::runtime::{ExecutionError, Result};

/// The names of `sysconf` that have an answer.
const PAGE_SIZE: i64 = 30;
const CONFIGURED_PROCESSORS: i64 = 83;
const ONLINE_PROCESSORS: i64 = 84;

pub struct ProcessState {
    arguments: Vec<OsString>,
    /// Each function to call at exit, with its argument.
    exit_handlers: Vec<(Address, u64)>,
    /// The values of the environment variables that the program has read or changed; null for one that is not set.
    variables: HashMap<Vec<u8>, Address>,
}

impl ProcessState {
    pub fn new(arguments: Vec<OsString>) -> Self {
        Self { arguments, exit_handlers: Vec::new(), variables: HashMap::new() }
    }
}

routines! { Stateful |call, libc: &LibcState<'_>|
    "exit" (Int) => Err::<(), _>(ExecutionError::exit(call.get_integer(0) as i32))?,
    "_exit" | "_Exit" (Int) => {
        libc.process.borrow_mut().exit_handlers.clear();
        Err::<(), _>(ExecutionError::exit(call.get_integer(0) as i32))?
    },
    "abort" | "llvm.trap" () => Err::<(), _>(ExecutionError::program_error("the program called `abort`"))?,
    "__assert_fail" (Ptr Ptr Int Ptr) => {
        let condition = String::from_utf8_lossy_owned(call.get_c_string(0)?);
        Err::<(), _>(ExecutionError::program_error(format!("the assertion `{condition}` failed")))?
    },
    "atexit" (Ptr) -> Int => register_exit_handler(libc, call.get_address(0), 0),
    "__cxa_atexit" | "__cxa_thread_atexit" (Ptr Ptr Ptr) -> Int => register_exit_handler(libc, call.get_address(0), call.get_size(1)),
    "__errno_location" () -> Ptr => libc.get_static_object(call, "errno", 4)?,
    "getpid" () -> Int => i64::from(std::process::id()),
    "getenv" | "secure_getenv" (Ptr) -> Ptr => get_variable(call, libc)?,
    "setenv" (Ptr Ptr Int) -> Int => {
        if call.get_bool(2) || get_variable(call, libc)?.is_null() {
            let value = call.get_c_string(1)?;
            let address = allocate_string(call, &value)?;
            libc.process.borrow_mut().variables.insert(call.get_c_string(0)?, address);
        }
        0
    },
    "unsetenv" (Ptr) -> Int => {
        libc.process.borrow_mut().variables.insert(call.get_c_string(0)?, Address::NULL);
        0
    },
    "gethostname" (Ptr Int) -> Int => {
        let name = gethostname::gethostname();
        let fits = (name.len() as u64) < call.get_size(1);
        if fits { call.write_c_string(call.get_address(0), name.as_bytes()).map(|()| 0)? } else { -1 }
    },
    "sysconf" (Int) -> Int => match call.get_integer(0) {
        PAGE_SIZE => 4096,
        CONFIGURED_PROCESSORS | ONLINE_PROCESSORS => 1,
        name => Err(ExecutionError::unsupported(format!("`sysconf({name})`")))?,
    },
    // accsim handles every signal itself, so no handler is ever called.
    "signal" | "__sysv_signal" (Int Ptr) -> Ptr => Address::NULL,
    // Only the "C" locale exists.
    "setlocale" (Int Ptr) -> Ptr => {
        let is_known = call.get_address(1).is_null() || matches!(&call.get_c_string(1)?[..], b"" | b"C" | b"POSIX");
        if is_known { allocate_string(call, b"C")? } else { Address::NULL }
    },
    "getpagesize" () -> Int => 4096,
    "getuid" | "geteuid" () -> Int => i64::from(rustix::process::getuid().as_raw()),
    "system" (Ptr) -> Int => if call.get_address(0).is_null() { 1 } else { run_command(call, libc)? },
    "getcwd" (Ptr Int) -> Ptr => get_current_directory(call, libc)?,
}

fn allocate_string(call: &mut RoutineCall<'_>, text: &[u8]) -> Result<Address> {
    call.allocate_static(&[text, &[0]].concat(), Storage::Static)
}

/// Runs the shell command that is argument 0, and returns its wait status.
fn run_command(call: &mut RoutineCall<'_>, libc: &LibcState<'_>) -> Result<i32> {
    let mut command = Command::new("sh");
    command.arg("-c").arg(OsStr::from_bytes(&call.get_c_string(0)?));
    command.current_dir(libc.files.borrow().resolve_path(b"."));
    for (name, &value) in &libc.process.borrow().variables {
        if value.is_null() {
            command.env_remove(OsStr::from_bytes(name));
        } else {
            command.env(OsStr::from_bytes(name), OsStr::from_bytes(&call.read_c_string(value)?));
        }
    }
    Ok(libc.shell.run_command(&mut command)?.into_raw())
}

/// Writes the path to the buffer that is argument 0, or to a new one if that is null.
fn get_current_directory(call: &mut RoutineCall<'_>, libc: &LibcState<'_>) -> Result<Address> {
    let mut buffer = call.get_address(0);
    let result = fs::canonicalize(libc.files.borrow().resolve_path(b".")).and_then(|path| {
        let fits = buffer.is_null() || (path.as_os_str().len() as u64) < call.get_size(1);
        if fits { Ok(Some(path)) } else { Err(Errno::RANGE.into()) }
    });
    let Some(path) = libc.convert_io_result(call, result, None)? else { return Ok(Address::NULL) };
    if buffer.is_null() {
        buffer = call.allocate_heap(call.get_size(1).max(path.as_os_str().len() as u64 + 1), 1)?;
    }
    call.write_c_string(buffer, path.as_os_str().as_bytes()).map(|()| buffer)
}

/// The value of the environment variable that argument 0 names.
fn get_variable(call: &mut RoutineCall<'_>, libc: &LibcState<'_>) -> Result<Address> {
    let name = call.get_c_string(0)?;
    if let Some(&known) = libc.process.borrow().variables.get(&name) {
        return Ok(known);
    }
    let value = std::env::var_os(OsStr::from_bytes(&name));
    let address = value.map_or(Ok(Address::NULL), |value| allocate_string(call, value.as_bytes()))?;
    libc.process.borrow_mut().variables.insert(name, address);
    Ok(address)
}

/// Returns `argc`, `argv` and `envp`, which is empty.
pub fn create_main_arguments(call: &mut RoutineCall<'_>, libc: &LibcState<'_>) -> Result<[u64; 3]> {
    let arguments = &libc.process.borrow().arguments;
    let mut pointers = Vec::new();
    for argument in arguments {
        pointers.extend(allocate_string(call, argument.as_bytes())?.0.to_le_bytes());
    }
    let end_offset = pointers.len() as i64;
    pointers.extend(Address::NULL.0.to_le_bytes());
    let list = call.allocate_static(&pointers, Storage::Static)?;
    Ok([arguments.len() as u64, list.0, list.offset(end_offset).0])
}

/// Returns the status of `atexit`.
pub fn register_exit_handler(libc: &LibcState<'_>, function: Address, argument: u64) -> i32 {
    libc.process.borrow_mut().exit_handlers.push((function, argument));
    0
}

/// Calls the handlers in the reverse order of their registration. One may register another.
pub fn run_exit_handlers(call: &mut RoutineCall<'_>, libc: &LibcState<'_>) -> Result<()> {
    let take_handler = || libc.process.borrow_mut().exit_handlers.pop();
    while let Some((function, argument)) = take_handler() {
        call.host.invoke_procedure(function, &[CallbackArgument::Word(argument)], call.site)?;
    }
    Ok(())
}
