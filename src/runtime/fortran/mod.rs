//! Fortran's runtime: the routines that flang's output calls, with one file for each topic.
//!
//! Program data is accessed only through [`RoutineCall`], so every access is checked. A routine that computes with data
//! *reads* it. One that only moves data *copies* it, which propagates undefined bytes without a finding.

mod allocation;
mod array;
mod assign;
mod character;
mod derived;
mod extensions;
mod ieee;
mod inquiry;
mod io;
mod location;
mod number;
mod numeric;
mod pointer;
mod product;
mod random;
mod reduction;
mod selection;
mod system;
mod temporaries;
mod time;
mod transform;
mod type_info;
mod wide_math;

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

use super::call::{ReturnValue, RoutineCall};
use super::definition::RoutineDefinition;
use super::io::{InputStream, Shell, StandardStreams};
use super::{CancellationToken, Result};
use crate::abi::routine_names::{RoutineName, strip_type_suffixes};

pub struct FortranRuntime<'a> {
    streams: StandardStreams<'a>,
    io: RefCell<io::IoState<'a>>,
    process: RefCell<system::ProcessState>,
    shell: Shell<'a>,
    types: type_info::DerivedTypeCache,
    temporaries: RefCell<temporaries::TemporaryStacks>,
    random: RefCell<random::RandomGenerator>,
    /// The error of the last system call that failed, for PERROR and IERRNO.
    last_errno: Cell<i32>,
    start_time: Instant,
    /// Polled by the routines that block, or whose running time is superlinear in their data.
    cancellation: CancellationToken,
}

pub type FortranFunction = fn(&mut RoutineCall<'_>, &FortranRuntime<'_>) -> Result<ReturnValue>;

pub fn resolve_routine(name: RoutineName<'_>) -> Option<RoutineDefinition<FortranFunction>> {
    let name = match name {
        RoutineName::FortranRuntime(name) => name,
        RoutineName::FortranIo(name) => return io::find_routine(name),
        RoutineName::External(name) => return extensions::find_routine(name),
        RoutineName::C(_) => return None,
    };
    let tables = [
        allocation::find_routine,
        assign::find_routine,
        character::find_routine,
        derived::find_routine,
        ieee::find_routine,
        inquiry::find_routine,
        numeric::find_routine,
        pointer::find_routine,
        random::find_routine,
        system::find_routine,
        temporaries::find_routine,
        time::find_routine,
        transform::find_routine,
        wide_math::find_routine,
    ];
    if let Some(routine) = tables.iter().find_map(|find_routine| find_routine(name)) {
        return Some(routine);
    }
    // These routines take the element types from their descriptors, so one entry serves all types.
    let generic_tables = [location::find_routine, product::find_routine, reduction::find_routine];
    let generic_name = strip_type_suffixes(name);
    generic_tables.iter().find_map(|find_routine| find_routine(&generic_name))
}

impl<'a> FortranRuntime<'a> {
    pub fn new(
        arguments: Vec<OsString>,
        directory: PathBuf,
        stdin: InputStream<'a>,
        streams: StandardStreams<'a>,
        cancellation: CancellationToken,
        max_record: u64,
    ) -> Self {
        let limits = io::IoLimits { cancellation: cancellation.clone(), max_record_bytes: max_record };
        let units = io::UnitTable::new(stdin, streams.stdout.clone(), streams.stderr.clone(), directory, limits);
        Self {
            shell: Shell::new(&streams, &cancellation),
            streams,
            io: RefCell::new(io::IoState::new(units)),
            process: RefCell::new(system::ProcessState::new(arguments)),
            types: Default::default(),
            temporaries: Default::default(),
            random: Default::default(),
            last_errno: Cell::new(0),
            start_time: Instant::now(),
            cancellation,
        }
    }

    /// Closes all units, and detaches the program's background processes.
    pub fn shut_down(&self) -> Result<()> {
        let close_result = self.io.borrow_mut().units.close_all();
        let flush_result = self.streams.flush_stdout();
        self.shell.detach_processes();
        flush_result?;
        close_result.map_err(|error| self.streams.stdout.convert_error(std::io::Error::other(error.message)))
    }
}
