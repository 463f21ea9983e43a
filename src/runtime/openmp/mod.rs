//! OpenMP on the host, with teams of one thread: its API, and the routines that clang calls for its directives.

mod directives;

use std::cell::RefCell;
use std::time::SystemTime;

use super::Result;
use super::call::{ReturnValue, RoutineCall};
use super::definition::RoutineDefinition;
use crate::abi::routine_names::RoutineName;

#[derive(Default)]
pub struct OpenMpState {
    /// For each enclosing loop with a dynamic schedule, its only chunk, until the program has taken it.
    pending_chunks: RefCell<Vec<Option<directives::LoopChunk>>>,
}

pub type OpenMpFunction = fn(&mut RoutineCall<'_>, &OpenMpState) -> Result<ReturnValue>;

pub fn resolve_routine(name: RoutineName<'_>) -> Option<RoutineDefinition<OpenMpFunction>> {
    match name {
        RoutineName::C(name) if let Some(name) = name.strip_prefix("__kmpc_") => directives::find_routine(name),
        RoutineName::C(name) | RoutineName::External(name) => find_routine(name.strip_prefix("omp_")?),
        _ => None,
    }
}

// Without `omp_lib`, Fortran passes arguments by reference. No routine depends on the value of one.
routines! { Stateful |call, _state: &OpenMpState|
    "get_max_threads" | "get_num_threads" | "get_num_procs" | "get_thread_limit" | "get_num_teams"
        | "get_max_active_levels" | "get_dynamic" | "is_initial_device" () -> Int => 1,
    "get_thread_num" | "get_team_num" | "in_parallel" | "get_active_level" | "get_nested" | "get_num_devices"
        | "get_default_device" | "get_initial_device" | "get_device_num" | "get_proc_bind" | "get_num_places" () -> Int => 0,
    "set_num_threads" | "set_dynamic" | "set_nested" | "set_max_active_levels" | "set_default_device" (Any) => (),
    "set_schedule" (Any Any) => (),
    "init_lock" | "destroy_lock" | "set_lock" | "unset_lock" | "init_nest_lock" | "destroy_nest_lock" | "set_nest_lock"
        | "unset_nest_lock" (Ptr) => (),
    "get_wtime" () -> Real => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64(),
    "get_wtick" () -> Real => 1e-6_f64,
}
