//! Process-level routines: startup and termination, the command line, the environment and files.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;

use signal_hook::consts::{SIGKILL, SIGSTOP};

use super::FortranRuntime;
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "ProgramStart" (Int Ptr Ptr Ptr) => start_program(call, runtime)?,
    "ProgramEndStatement" () => (),
    "StopStatement" (Int Int Int) => {
        let code = call.get_integer(0) as i32;
        let text = if code == 0 { String::new() } else { format!(": code {code}\n") };
        stop_program(runtime, code, text.as_bytes(), call.get_bool(1), call.get_bool(2))?
    },
    "StopStatementText" (Ptr Int Int Int) => {
        let text = [b": ", call.read_text(0)?].concat();
        stop_program(runtime, call.get_bool(2).into(), &text, call.get_bool(2), call.get_bool(3))?
    },
    // PAUSE blocks only on a terminal, and a run has none.
    "PauseStatement" () => (),
    "PauseStatementInt" (Int) => (),
    "PauseStatementText" (Ptr Int) => (),
    "Exit" (Int) => Err::<(), _>(ExecutionError::exit(call.get_integer(0) as i32))?,
    "FailImageStatement" () => Err::<(), _>(ExecutionError::exit(1))?,
    "Abort" () => Err::<(), _>(ExecutionError::program_error("the program called ABORT"))?,
    "ReportFatalUserError" (Ptr Source) => {
        Err::<(), _>(ExecutionError::program_error(String::from_utf8_lossy(&call.read_c_string(call.get_address(0))?)))?
    },
    "ArgumentCount" () -> Int => runtime.process.borrow().argument_count(),
    "GetCommand" (Desc Desc Desc Source) -> Int => {
        let command = runtime.process.borrow().arguments.join(OsStr::new(" "));
        write_text_result(call, 0, Ok(command.as_bytes()))?
    },
    "GetCommandArgument" (Int Desc Desc Desc Source) -> Int => {
        let process = runtime.process.borrow();
        write_text_result(call, 1, process.get_argument(call.get_integer(0)).ok_or((107, "Invalid argument number")))?
    },
    "GetEnvVariable" (Desc Desc Desc Int Desc Source) -> Int => get_environment_variable(call, runtime)?,
    "PutEnv" (Ptr Int Source) -> Int => {
        let setting = call.read_text(0)?;
        let (name, value) = setting.split_at(memchr::memchr(b'=', setting).unwrap_or(setting.len()));
        let value = OsStr::from_bytes(value.get(1..).unwrap_or_default().trim_ascii_end());
        runtime.process.borrow_mut().variables.insert(OsStr::from_bytes(name).into(), value.into());
    },
    "ExecuteCommandLine" (Desc Int Desc Desc Desc Source) => execute_command_line(call, runtime)?,
    "GetPID" () -> Int => i64::from(std::process::id()),
    "GetUID" () -> Int => i64::from(rustix::process::getuid().as_raw()),
    "GetGID" () -> Int => i64::from(rustix::process::getgid().as_raw()),
    "Perror" (Ptr [Int]) => print_error(call, runtime)?,
    // accsim handles every signal itself, so no handler is ever called. The result is the previous handler.
    "Signal" (Int Ptr) -> Int => {
        let number = call.get_integer(0);
        let handler = call.get_integer(1);
        let is_catchable = (1..=64).contains(&number) && ![SIGKILL, SIGSTOP].contains(&(number as i32));
        if is_catchable { runtime.process.borrow_mut().signal_handlers.insert(number, handler).unwrap_or(0) } else { -1 }
    },
    "GetCwd" (Desc Source) -> Int => {
        let directory = runtime.io.borrow().units.directory.canonicalize().unwrap_or_default();
        -i32::from(!call.assign_optional_text(0, directory.as_os_str().as_bytes())?)
    },
    "Chdir" (Ptr) -> Int => {
        let directory = resolve_path(runtime, &call.read_c_string(call.get_address(0))?);
        record_errno(runtime, directory.read_dir().map(|_| runtime.io.borrow_mut().units.directory = directory.clone()))
    },
    "Unlink" (Ptr Int Source) -> Int => record_errno(runtime, std::fs::remove_file(resolve_path(runtime, call.read_text(0)?))),
    "Rename" (Desc Desc Desc Source) => {
        let from = call.get_descriptor(0)?;
        let to = call.get_descriptor(1)?;
        let status = record_errno(runtime, std::fs::rename(
            resolve_path(runtime, &call.read_array_bytes(&from)?),
            resolve_path(runtime, &call.read_array_bytes(&to)?),
        ));
        set_optional_integer(call, 2, status.into())?
    },
    "Flush" (Int) => runtime.io.borrow_mut().flush_unit(call.get_integer(0) as i32)?,
    "Ftell" (Int) -> Int => {
        runtime
            .io
            .borrow_mut()
            .units
            .get_unit(call.get_integer(0) as i32)
            .map_or(-1, |unit| unit.get_file_offset() as i64)
    },
    "Fseek" (Int Int Int Ptr Int) -> Int => {
        runtime.io.borrow_mut().seek_unit(call.get_integer(0) as i32, call.get_integer(1), call.get_integer(2))
    },
    "Hostnm" (Desc Source) -> Int => -i32::from(!call.assign_optional_text(0, gethostname::gethostname().as_bytes())?),
    "Malloc" (Int) -> Ptr => call.allocate_or_null(call.get_integer(0) as u64)?,
    "Free" (Int) => call.free_heap(call.get_address(0))?,
}

pub struct ProcessState {
    arguments: Vec<OsString>,
    /// The environment variables that the program has set. They override accsim's own.
    variables: BTreeMap<OsString, OsString>,
    /// The address of the handler that the program has given for each signal.
    signal_handlers: BTreeMap<i64, i64>,
}

impl ProcessState {
    pub fn new(arguments: Vec<OsString>) -> Self {
        Self { arguments, variables: BTreeMap::new(), signal_handlers: BTreeMap::new() }
    }

    pub fn argument_count(&self) -> i32 {
        self.arguments.len().saturating_sub(1) as i32
    }

    pub fn get_argument(&self, number: i64) -> Option<&[u8]> {
        self.arguments.get(usize::try_from(number).ok()?).map(|argument| argument.as_bytes())
    }

    pub fn get_variable(&self, name: &OsStr) -> Option<OsString> {
        self.variables.get(name).cloned().or_else(|| std::env::var_os(name))
    }
}

/// Applies the environment defaults that flags such as `-fconvert` embed: a count, and pairs of C strings.
fn start_program(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<()> {
    let pointer = |call: &mut RoutineCall<'_>, address| {
        call.read_integer(address, 8).map(|word| accsim_sim::Address(word as u64))
    };
    let defaults = call.get_address(3);
    let mut process = runtime.process.borrow_mut();
    let count = if defaults.is_null() { 0 } else { call.read_integer(defaults, 4)? };
    for index in 0..count {
        let pair = pointer(call, defaults.offset(8))?.offset(16 * index);
        let name = pointer(call, pair)?;
        let value = pointer(call, pair.offset(8))?;
        let [name, value] =
            [call.read_c_string(name)?, call.read_c_string(value)?].map(|text| OsStr::from_bytes(&text).to_owned());
        if process.get_variable(&name).is_none() {
            process.variables.insert(name, value);
        }
    }
    let convert = process.get_variable(OsStr::new("FORT_CONVERT")).unwrap_or_default();
    runtime.io.borrow_mut().units.is_big_endian =
        ["BIG_ENDIAN", "SWAP"].iter().any(|name| convert.eq_ignore_ascii_case(name));
    Ok(())
}

fn stop_program(runtime: &FortranRuntime<'_>, status: i32, text: &[u8], is_error: bool, is_quiet: bool) -> Result<()> {
    if !is_quiet {
        let statement: &[u8] = if is_error { b"Fortran ERROR STOP" } else { b"Fortran STOP" };
        runtime.streams.write_stderr(&[statement, text.trim_ascii_end(), b"\n"].concat())?;
    }
    Err(ExecutionError::exit(status))
}

pub fn resolve_path(runtime: &FortranRuntime<'_>, name: &[u8]) -> PathBuf {
    runtime.io.borrow().units.directory.join(OsStr::from_bytes(name.trim_ascii_end()))
}

/// Returns 0, or the `errno` of a failed `result`.
pub fn record_errno(runtime: &FortranRuntime<'_>, result: std::io::Result<()>) -> i32 {
    let Err(error) = result else { return 0 };
    runtime.last_errno.set(error.raw_os_error().unwrap_or(-1));
    runtime.last_errno.get()
}

fn print_error(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<()> {
    let max_len = if call.argument_count() > 1 { call.get_size(1) } else { u64::MAX };
    let prefix = call.read_while(call.get_address(0), max_len, |byte| byte != 0)?;
    let separator = if prefix.is_empty() { "" } else { ": " };
    let error = std::io::Error::from_raw_os_error(runtime.last_errno.get()).to_string();
    let description = error.split(" (os error").next().unwrap_or_default();
    runtime.streams.write_stderr(&[&prefix[..], format!("{separator}{description}\n").as_bytes()].concat())
}

fn set_optional_integer(call: &mut RoutineCall<'_>, index: usize, value: i64) -> Result<()> {
    call.get_present_descriptor(index)?.map_or(Ok(()), |variable| call.write_integers(&variable, [value]))
}

/// A value for STATUS=, with its ERRMSG=.
type StatusError = (i32, &'static str);

/// Writes the value (argument `first`), LENGTH= (the next argument) and ERRMSG=. Returns the value for STATUS=.
fn write_text_result(call: &mut RoutineCall<'_>, first: usize, text: Result<&[u8], StatusError>) -> Result<i32> {
    let is_complete = call.assign_optional_text(first, text.unwrap_or_default())?;
    set_optional_integer(call, first + 1, text.unwrap_or_default().len() as i64)?;
    let Some((status, message)) = text.err().or((!is_complete).then_some((-1, "Value too short"))) else {
        return Ok(0);
    };
    // The last two arguments are the source file and line.
    call.assign_optional_text(call.argument_count().saturating_sub(3), message.as_bytes())?;
    Ok(status)
}

fn get_environment_variable(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<i32> {
    let name = call.get_descriptor(0)?;
    let name = call.read_array_bytes(&name)?;
    let value = runtime.process.borrow().get_variable(OsStr::from_bytes(if call.get_bool(3) {
        name.trim_ascii_end()
    } else {
        &name
    }));
    write_text_result(call, 1, value.as_ref().map(|value| value.as_bytes()).ok_or((1, "Missing environment variable")))
}

/// Always waits for the command, so that runs are deterministic.
fn execute_command_line(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<()> {
    let line = call.get_descriptor(0)?;
    runtime.io.borrow_mut().flush_unit(-1)?;
    let mut command = Command::new("sh");
    command.arg("-c").arg(OsStr::from_bytes(&call.read_array_bytes(&line)?));
    command.current_dir(resolve_path(runtime, b".")).envs(&runtime.process.borrow().variables);
    let code = runtime.shell.run_command(&mut command)?.code();
    if call.get_bool(1) {
        set_optional_integer(call, 2, code.unwrap_or(0).into())?;
    }
    let (status, message) = match code {
        Some(126) => (4, "Command cannot be executed with exit code: 126."),
        Some(127) => (5, "Command not found with exit code: 127."),
        None => (7, "Command was killed by a signal."),
        _ => return set_optional_integer(call, 3, 0),
    };
    if call.get_present_descriptor(3)?.is_none() {
        return Err(ExecutionError::program_error(format!("EXECUTE_COMMAND_LINE failed: {message}")));
    }
    call.assign_optional_text(4, message.as_bytes())?;
    set_optional_integer(call, 3, status)
}
