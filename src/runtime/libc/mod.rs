//! The C library, and LLVM's intrinsics for it. Programs are compiled with the system's own headers.

mod complex;
mod convert;
mod descriptor;
mod fenv;
mod file;
mod format;
mod math;
mod memory;
mod process;
mod random;
mod scan;
mod soft_float;
mod sort;
mod stdio;
mod string;
mod thread;
mod time;
mod wide;

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

use accsim_sim::{Address, Storage};
use hashbrown::HashMap;

pub use self::process::{create_main_arguments, register_exit_handler, run_exit_handlers};
use super::call::{ReturnValue, RoutineCall};
use super::definition::RoutineDefinition;
use super::io::{InputStream, Shell, StandardStreams};
use super::{CancellationToken, Result};
use crate::abi::routine_names::RoutineName;

pub struct LibcState<'a> {
    streams: StandardStreams<'a>,
    files: RefCell<file::FileTable<'a>>,
    shell: Shell<'a>,
    process: RefCell<process::ProcessState>,
    random: RefCell<random::RandomState>,
    /// The library's static objects, such as `errno`, by name. Each is allocated on first use.
    static_objects: RefCell<HashMap<&'static str, Address>>,
    /// The position at which `strtok` continues.
    next_token: Cell<Address>,
    /// The floating-point exceptions that halt the run.
    halting_mask: Cell<u32>,
    exception_flags: Cell<fenv::ExceptionFlags>,
    start_time: Instant,
    cancellation: CancellationToken,
}

impl<'a> LibcState<'a> {
    pub fn new(
        arguments: Vec<OsString>,
        directory: PathBuf,
        stdin: InputStream<'a>,
        streams: StandardStreams<'a>,
        cancellation: CancellationToken,
    ) -> Self {
        Self {
            files: RefCell::new(file::FileTable::new(directory, stdin, &streams, &cancellation)),
            shell: Shell::new(&streams, &cancellation),
            streams,
            process: RefCell::new(process::ProcessState::new(arguments)),
            random: RefCell::default(),
            static_objects: RefCell::default(),
            next_token: Cell::default(),
            halting_mask: Cell::new(0),
            exception_flags: Cell::default(),
            start_time: Instant::now(),
            cancellation,
        }
    }

    /// Flushes all files, and detaches the program's background processes.
    pub fn shut_down(&self) -> Result<()> {
        self.shell.detach_processes();
        self.files.borrow_mut().flush_all().map_err(|error| self.streams.stdout.convert_error(error))
    }

    /// The address of the static object `name` of `len` bytes, which are zero at first.
    fn get_static_object(&self, call: &mut RoutineCall<'_>, name: &'static str, len: u64) -> Result<Address> {
        if let Some(&address) = self.static_objects.borrow().get(name) {
            return Ok(address);
        }
        let address = call.allocate_static(&vec![0; len as usize], Storage::Static)?;
        self.static_objects.borrow_mut().insert(name, address);
        Ok(address)
    }

    /// Device code has no `errno`.
    fn set_errno(&self, call: &mut RoutineCall<'_>, code: i32) -> Result<()> {
        if call.machine().is_in_kernel() {
            return Ok(());
        }
        let address = self.get_static_object(call, "errno", 4)?;
        call.write_bytes(address, &code.to_le_bytes())
    }

    /// Returns the value of `result`, or else sets `errno` and returns `failure`.
    fn convert_io_result<T>(&self, call: &mut RoutineCall<'_>, result: std::io::Result<T>, failure: T) -> Result<T> {
        self.cancellation.check()?;
        result.or_else(|error| {
            let code = error.raw_os_error().unwrap_or(rustix::io::Errno::IO.raw_os_error());
            self.set_errno(call, code).map(|()| failure)
        })
    }
}

pub type LibcFunction = fn(&mut RoutineCall<'_>, &LibcState<'_>) -> Result<ReturnValue>;

pub fn resolve_routine(name: RoutineName<'_>) -> Option<RoutineDefinition<LibcFunction>> {
    let RoutineName::C(name) = name else { return None };
    // glibc's headers select variants of some functions by the version of the standard.
    let name = name.trim_prefix("__isoc99_").trim_prefix("__isoc23_");
    let tables = [
        convert::find_routine,
        descriptor::find_routine,
        fenv::find_routine,
        math::resolve_function,
        memory::find_routine,
        process::find_routine,
        random::find_routine,
        soft_float::find_routine,
        sort::find_routine,
        stdio::find_routine,
        string::find_routine,
        thread::find_routine,
        time::find_routine,
        wide::find_routine,
    ];
    tables.iter().find_map(|find_routine| find_routine(name))
}
