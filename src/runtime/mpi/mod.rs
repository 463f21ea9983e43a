//! MPI 3.1, for Fortran and C, above a [`Transport`] that moves packets between ranks.
//!
//! `table` lists the routines and their parameters. The interfaces and the signatures are generated from it, and the
//! routines look up their arguments by name. A handle is one integer in every binding, so all bindings share the code.

mod arguments;
mod attribute;
mod buffer;
mod collective;
mod communicator;
mod constants;
mod datatype;
mod datatype_constructor;
mod datatype_inquiry;
mod deadlock;
mod element;
mod environment;
mod error;
mod error_handler;
mod file;
mod file_access;
mod group;
mod info;
mod interface;
mod launcher;
mod leader;
mod parameter;
mod payload;
mod point_to_point;
mod progress;
mod reduction;
mod remote_access;
mod request;
mod state;
mod table;
mod topology;
mod transport;
mod window;

use std::cell::RefCell;
use std::path::PathBuf;

pub use interface::{generate_c_header, generate_f08_module, generate_header, generate_module};
pub use launcher::{LaunchedJob, Launcher, LauncherTransport};
pub use transport::{Delivery, JobCondition, Packet, RankState, SingleRank, Transport, classify_round};

use self::arguments::{Binding, MpiCall};
use self::parameter::ParameterKind;
use self::state::MpiState;
use self::table::{MpiRoutine, ROUTINES};
use super::call::{ReturnValue, RoutineCall};
use super::definition::{RoutineDefinition, RoutineEffects};
use super::signature::{RoutineSignature, ValueKind};
use super::{CancellationToken, Result};
use crate::abi::routine_names::RoutineName;

pub(super) struct MpiLibrary(RefCell<MpiState>);

impl MpiLibrary {
    pub fn new(transport: Box<dyn Transport>, directory: PathBuf, cancellation: CancellationToken) -> Self {
        Self(RefCell::new(MpiState::new(transport, directory, cancellation)))
    }

    /// Fails if this rank may not exit with `status`.
    pub fn check_exit(&self, status: i32) -> Result<()> {
        environment::check_exit(&self.0.borrow(), status)
    }

    /// Notifies the other ranks that this one has ended. `exit_status` is `None` if it did not exit.
    pub fn leave_job(&self, exit_status: Option<i32>) {
        environment::leave_job(&mut self.0.borrow_mut(), exit_status);
    }
}

#[derive(Clone, Copy)]
pub(super) enum MpiFunction {
    /// A routine of the table, which returns an error code.
    Routine(&'static MpiRoutine, Binding),
    Function(fn(&mut RoutineCall<'_>, &MpiLibrary) -> Result<ReturnValue>),
}

impl MpiFunction {
    pub fn execute_call(self, call: &mut RoutineCall<'_>, library: &MpiLibrary) -> Result<ReturnValue> {
        let (routine, binding) = match self {
            Self::Routine(routine, binding) => (routine, binding),
            Self::Function(function) => return function(call, library),
        };
        let mut mpi = MpiCall::new(call, &library.0, routine, binding);
        environment::check_initialization(&mpi)?;
        let code =
            (routine.body)(&mut mpi).map_or_else(|error| mpi.handle_error(error), |()| Ok(constants::SUCCESS))?;
        drop(mpi);
        if binding == Binding::Fortran && routine.has_ierror() {
            let ierror = call.get_address(routine.parameters.len());
            // `mpi_f08` passes an omitted `ierror` as a null address.
            if !ierror.is_null() {
                call.write_integer(ierror, 4, code)?;
            }
        }
        Ok(code.into())
    }
}

routines! { Stateful |call, library: &MpiLibrary|
    "wtime" () -> Real => library.0.borrow_mut().clock.read_seconds(),
    "wtick" () -> Real => 1e-9f64,
    "aint_add" (Ptr Ptr) -> Int => read_operands(call, 8).map(|[base, disp]| base.wrapping_add(disp))?,
    "aint_diff" (Ptr Ptr) -> Int => read_operands(call, 8).map(|[first, second]| first.wrapping_sub(second))?,
    "eq" (Ptr Ptr) -> Int => read_operands(call, 4).map(|[first, second]| first == second)?,
    "ne" (Ptr Ptr) -> Int => read_operands(call, 4).map(|[first, second]| first != second)?,
}

fn read_operands(call: &mut RoutineCall<'_>, size: u64) -> Result<[i64; 2]> {
    Ok([call.read_integer(call.get_address(0), size)?, call.read_integer(call.get_address(1), size)?])
}

pub(super) fn resolve_routine(name: RoutineName<'_>) -> Option<RoutineDefinition<MpiFunction>> {
    let binding = if let RoutineName::C(_) = name { Binding::C } else { Binding::Fortran };
    let name = name.strip_mpi_prefix()?;
    if let Some(routine) = ROUTINES.iter().find(|routine| routine.name.eq_ignore_ascii_case(name)) {
        return Some(RoutineDefinition {
            function: MpiFunction::Routine(routine, binding),
            signature: create_signature(routine, binding),
            effects: RoutineEffects::Stateful,
        });
    }
    let definition = match name.rsplit_once('_') {
        // The comparison operators of all handle types share one implementation.
        Some((_, operator @ ("eq" | "ne"))) => find_routine(operator),
        _ => find_routine(&name.to_ascii_lowercase()),
    };
    Some(definition?.map_function(MpiFunction::Function))
}

fn create_signature(routine: &'static MpiRoutine, binding: Binding) -> RoutineSignature {
    if binding == Binding::C {
        let parameter_count = routine.parameters.len() + if routine.takes_command_line() { 2 } else { 0 };
        return RoutineSignature::new(&vec![ValueKind::Int; parameter_count], &[], Some(ValueKind::Int));
    }
    let mut kinds = Vec::new();
    for parameter in &routine.parameters {
        kinds.push(match parameter.kind {
            ParameterKind::Choice => ValueKind::Any,
            ParameterKind::Descriptor => ValueKind::Desc,
            ParameterKind::Text => ValueKind::Text,
            _ => ValueKind::Ptr,
        });
    }
    kinds.extend(routine.has_ierror().then_some(ValueKind::Ptr));
    RoutineSignature::new(&kinds, &[], None).with_parameter_names(&routine.fortran_parameter_names)
}
