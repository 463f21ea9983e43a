//! The routines of LLVM's OpenMP library, without their prefix `__kmpc_`.
//!
//! The first two arguments of most are a source location and the number of the thread.

use accsim_sim::Address;

use super::OpenMpState;
use crate::runtime::Result;
use crate::runtime::call::{CallbackArgument, RoutineCall};

/// The offset in a task of the function that runs it. The address of its shared variables precedes that.
const TASK_FUNCTION_OFFSET: i64 = 8;

/// The first value, the last value and the step of a loop's counter.
pub type LoopChunk = [i64; 3];

routines! { Stateful |call, state: &OpenMpState|
    "global_thread_num" (Ptr) -> Int => 0,
    "fork_call" | "fork_teams" (Ptr Int Ptr [Variadic]) => run_region(call)?,
    "barrier" | "flush" | "critical" | "critical_with_hint" | "end_critical" | "ordered" | "end_ordered" | "end_single"
        | "end_master" | "end_masked" | "end_reduce" | "end_reduce_nowait" | "copyprivate" | "push_num_threads"
        | "push_num_teams" | "push_proc_bind" | "serialized_parallel" | "end_serialized_parallel" | "for_static_fini"
        | "dispatch_deinit" | "dispatch_fini_4" | "dispatch_fini_4u" | "dispatch_fini_8" | "dispatch_fini_8u"
        | "taskgroup" | "end_taskgroup" | "omp_task_begin_if0" | "omp_task_complete_if0" | "omp_taskwait_deps_51"
        (Ptr [Variadic]) => (),
    "omp_taskwait" | "omp_taskyield" (Ptr [Variadic]) -> Int => 0,
    // A result of 1 makes this thread execute the region, or combine its result of a reduction.
    "single" | "master" | "reduce" | "reduce_nowait" (Ptr [Variadic]) -> Int => 1,
    "masked" (Ptr Int Int) -> Int => call.get_integer(2) == 0,
    "for_static_init_4" | "for_static_init_4u" (Ptr Int Int Ptr Ptr Ptr Ptr Int Int) => assign_all_iterations(call, 4)?,
    "for_static_init_8" | "for_static_init_8u" (Ptr Int Int Ptr Ptr Ptr Ptr Int Int) => assign_all_iterations(call, 8)?,
    "dispatch_init_4" | "dispatch_init_4u" | "dispatch_init_8" | "dispatch_init_8u" (Ptr Int Int Int Int Int Int) => {
        state.pending_chunks.borrow_mut().push(Some([3, 4, 5].map(|index| call.get_integer(index))))
    },
    "dispatch_next_4" | "dispatch_next_4u" (Ptr Int Ptr Ptr Ptr Ptr) -> Int => take_chunk(call, state, 4)?,
    "dispatch_next_8" | "dispatch_next_8u" (Ptr Int Ptr Ptr Ptr Ptr) -> Int => take_chunk(call, state, 8)?,
    "omp_task_alloc" (Ptr Int Int Int Int Ptr) -> Ptr => {
        let task_bytes = call.get_size(3).next_multiple_of(8);
        let task = call.allocate_untyped(task_bytes + call.get_size(4))?;
        call.fill_bytes(task, 0, task_bytes)?;
        call.write_address(task, task.offset(task_bytes as i64))?;
        call.write_address(task.offset(TASK_FUNCTION_OFFSET), call.get_address(5)).map(|()| task)?
    },
    // A task runs when it is created, which satisfies all its dependences.
    "omp_task" | "omp_task_with_deps" (Ptr Int Ptr [Variadic]) -> Int => run_task(call, call.get_address(2))?,
}

/// Calls the function that is argument 2 with the addresses of two thread numbers, and with the remaining arguments.
fn run_region(call: &mut RoutineCall<'_>) -> Result<()> {
    let thread_number = call.allocate_heap(4, 4)?;
    call.write_integer(thread_number, 4, 0)?;
    let captures = (3..call.argument_count()).map(|index| call.get_size(index));
    let arguments: Vec<_> = [thread_number.0; 2].into_iter().chain(captures).map(CallbackArgument::Word).collect();
    call.host.invoke_procedure(call.get_address(2), &arguments, call.site)?;
    call.free_heap(thread_number)
}

/// Leaves the bounds of a loop as they are, and makes the stride between its chunks the number of iterations.
fn assign_all_iterations(call: &mut RoutineCall<'_>, counter_bytes: u64) -> Result<()> {
    let [is_last, first, last, stride] = [3, 4, 5, 6].map(|index| call.get_address(index));
    let distance = call.read_integer(last, counter_bytes)?.wrapping_sub(call.read_integer(first, counter_bytes)?);
    call.write_integer(is_last, 4, 1)?;
    call.write_integer(stride, counter_bytes, distance.wrapping_add(1))
}

/// Returns false, and ends the innermost loop, if the program has already taken its chunk.
fn take_chunk(call: &mut RoutineCall<'_>, state: &OpenMpState, counter_bytes: u64) -> Result<bool> {
    let mut pending_chunks = state.pending_chunks.borrow_mut();
    let Some(chunk) = pending_chunks.pop().flatten() else { return Ok(false) };
    pending_chunks.push(None);
    call.write_integer(call.get_address(2), 4, 1)?;
    for (index, value) in (3..).zip(chunk) {
        call.write_integer(call.get_address(index), counter_bytes, value)?;
    }
    Ok(true)
}

fn run_task(call: &mut RoutineCall<'_>, task: Address) -> Result<i32> {
    let function = call.read_address(task.offset(TASK_FUNCTION_OFFSET))?;
    call.host.invoke_procedure(function, &[0, task.0].map(CallbackArgument::Word), call.site)?;
    call.free_heap(task).map(|()| 0)
}
