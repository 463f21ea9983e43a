//! The OpenACC runtime routines (3.2), under their Fortran and their C names.

mod arguments;
mod data;
mod declare;
mod devices;
mod memory;
pub mod operand;
mod queues;

use accsim_sim::{Action, TransferDirection};

use super::Result;
use super::call::{ReturnValue, RoutineCall};
use super::definition::RoutineDefinition;
use crate::abi::openacc::find_routine_name;
use crate::abi::routine_names::RoutineName;
use arguments::{LanguageBinding, QueueArgument};
pub use declare::DeclareHook;
pub use devices::{select_device, shut_down_devices};

/// The library has no state of its own, since the machine holds the devices, queues and mappings.
pub(super) type OpenAccFunction = fn(&mut RoutineCall<'_>, &()) -> Result<ReturnValue>;

pub(super) fn resolve_routine(name: RoutineName<'_>) -> Option<RoutineDefinition<OpenAccFunction>> {
    match name {
        RoutineName::External(name) if let Some(routine) = queues::find_routine(name) => Some(routine),
        RoutineName::C(name) if let Some(routine) = declare::find_routine(name) => Some(routine),
        RoutineName::External(name) | RoutineName::C(name) => find_routine(find_routine_name(name)?),
        RoutineName::FortranRuntime(_) | RoutineName::FortranIo(_) => None,
    }
}

routines! { Device |call, _state: &()|
    "acc_get_num_devices" (Int) -> Int => devices::get_device_count(call)?,
    "acc_set_device_type" (Int) => devices::set_device_type(call)?,
    "acc_get_device_type" () -> Int => devices::get_device_type(call)?,
    "acc_set_device_num" (Int Int) => devices::set_device_number(call)?,
    "acc_get_device_num" (Int) -> Int => devices::get_device_number(call)?,
    "acc_get_property" (Int Int Int) -> Int => devices::get_property(call)?,
    "acc_get_property_string" (Int Int Int [Text]) -> Ptr => devices::get_property_string(call)?,
    "acc_init" (Int) => devices::set_device_type(call)?,
    "acc_init_device" (Int Int) => devices::set_device_number(call)?,
    "acc_shutdown" (Int) => devices::shut_down_type(call)?,
    "acc_shutdown_device" (Int Int) => devices::shut_down_device(call)?,
    "acc_on_device" (Int) -> Int => devices::is_on_device(call)?,

    "acc_async_test" (Int) -> Int => queues::test_queues(call, Some(0), None)?,
    "acc_async_test_device" (Int Int) -> Int => queues::test_queues(call, Some(0), Some(1))?,
    "acc_async_test_all" () -> Int => queues::test_queues(call, None, None)?,
    "acc_async_test_all_device" (Int) -> Int => queues::test_queues(call, None, Some(0))?,
    "acc_wait" (Int) => queues::wait_for_queues(call, Some(0), None, None)?,
    "acc_wait_device" (Int Int) => queues::wait_for_queues(call, Some(0), None, Some(1))?,
    "acc_wait_async" (Int Int) => queues::wait_for_queues(call, Some(0), Some(1), None)?,
    "acc_wait_device_async" (Int Int Int) => queues::wait_for_queues(call, Some(0), Some(1), Some(2))?,
    "acc_wait_all" () => queues::wait_for_queues(call, None, None, None)?,
    "acc_wait_all_device" (Int) => queues::wait_for_queues(call, None, None, Some(0))?,
    "acc_wait_all_async" (Int) => queues::wait_for_queues(call, None, Some(0), None)?,
    "acc_wait_all_device_async" (Int Int) => queues::wait_for_queues(call, None, Some(0), Some(1))?,
    "acc_wait_any" (Int Ptr) -> Int => queues::wait_for_any_queue(call, None, LanguageBinding::C, Some(4))?,
    "acc_wait_any_device" (Int Ptr Int) -> Int => {
        queues::wait_for_any_queue(call, Some(2), LanguageBinding::C, Some(4))?
    },
    "acc_get_default_async" () -> Int => queues::get_default_queue(call)?,
    "acc_set_default_async" (Int) => queues::set_default_queue(call)?,

    "acc_is_present" (Any [Int]) -> Int => data::is_present(call)?,
    "acc_malloc" (Int) -> Ptr => memory::allocate_device_memory(call)?,
    "acc_free" (Ptr) => memory::free_device_memory(call)?,
    "acc_map_data" (Any Ptr Int) => memory::map_data(call)?,
    "acc_unmap_data" (Any) => memory::unmap_data(call)?,
    "acc_deviceptr" (Any) -> Ptr => memory::get_device_pointer(call)?,
    "acc_hostptr" (Ptr) -> Ptr => memory::get_host_pointer(call)?,

    "acc_copyin" (Any [Int]) -> Ptr => data::enter_data(call, Action::Copyin, QueueArgument::NONE)?,
    "acc_copyin_async" (Any Int [Int]) => run_async(call, |call, queue| data::enter_data(call, Action::Copyin, queue))?,
    "acc_create" (Any [Int]) -> Ptr => data::enter_data(call, Action::Create, QueueArgument::NONE)?,
    "acc_create_async" (Any Int [Int]) => run_async(call, |call, queue| data::enter_data(call, Action::Create, queue))?,
    "acc_copyout" (Any [Int]) => data::exit_data(call, Action::Copyout, false, QueueArgument::NONE)?,
    "acc_copyout_async" (Any Int [Int]) => {
        run_async(call, |call, queue| data::exit_data(call, Action::Copyout, false, queue))?
    },
    "acc_copyout_finalize" (Any [Int]) => data::exit_data(call, Action::Copyout, true, QueueArgument::NONE)?,
    "acc_copyout_finalize_async" (Any Int [Int]) => {
        run_async(call, |call, queue| data::exit_data(call, Action::Copyout, true, queue))?
    },
    "acc_delete" (Any [Int]) => data::exit_data(call, Action::Delete, false, QueueArgument::NONE)?,
    "acc_delete_async" (Any Int [Int]) => {
        run_async(call, |call, queue| data::exit_data(call, Action::Delete, false, queue))?
    },
    "acc_delete_finalize" (Any [Int]) => data::exit_data(call, Action::Delete, true, QueueArgument::NONE)?,
    "acc_delete_finalize_async" (Any Int [Int]) => {
        run_async(call, |call, queue| data::exit_data(call, Action::Delete, true, queue))?
    },
    "acc_update_device" (Any [Int]) => data::update_data(call, TransferDirection::ToDevice, QueueArgument::NONE)?,
    "acc_update_device_async" (Any Int [Int]) => {
        run_async(call, |call, queue| data::update_data(call, TransferDirection::ToDevice, queue))?
    },
    "acc_update_self" (Any [Int]) => data::update_data(call, TransferDirection::ToHost, QueueArgument::NONE)?,
    "acc_update_self_async" (Any Int [Int]) => {
        run_async(call, |call, queue| data::update_data(call, TransferDirection::ToHost, queue))?
    },
    "acc_attach" (Any) => data::attach_pointer(call, QueueArgument::NONE)?,
    "acc_attach_async" (Any Int) => run_async(call, data::attach_pointer)?,
    "acc_detach" (Any) => data::detach_pointer(call, false, QueueArgument::NONE)?,
    "acc_detach_async" (Any Int) => run_async(call, |call, queue| data::detach_pointer(call, false, queue))?,
    "acc_detach_finalize" (Any) => data::detach_pointer(call, true, QueueArgument::NONE)?,
    "acc_detach_finalize_async" (Any Int) => run_async(call, |call, queue| data::detach_pointer(call, true, queue))?,
    "acc_memcpy_to_device" (Any Any Int) => {
        memory::copy_memory(call, Some(TransferDirection::ToDevice), QueueArgument::NONE)?
    },
    "acc_memcpy_to_device_async" (Any Any Int Int) => {
        run_async(call, |call, queue| memory::copy_memory(call, Some(TransferDirection::ToDevice), queue))?
    },
    "acc_memcpy_from_device" (Any Any Int) => {
        memory::copy_memory(call, Some(TransferDirection::ToHost), QueueArgument::NONE)?
    },
    "acc_memcpy_from_device_async" (Any Any Int Int) => {
        run_async(call, |call, queue| memory::copy_memory(call, Some(TransferDirection::ToHost), queue))?
    },
    "acc_memcpy_device" (Any Any Int) => memory::copy_memory(call, None, QueueArgument::NONE)?,
    "acc_memcpy_device_async" (Any Any Int Int) => {
        run_async(call, |call, queue| memory::copy_memory(call, None, queue))?
    },
    "acc_memcpy_d2d" (Any Any Int Int Int) => memory::copy_between_devices(call, QueueArgument::NONE)?,
    "acc_memcpy_d2d_async" (Any Any Int Int Int Int) => run_async(call, memory::copy_between_devices)?,
}

/// Runs the `_async` form of `routine`, whose last argument is the queue.
fn run_async(
    call: &mut RoutineCall<'_>,
    routine: fn(&mut RoutineCall<'_>, QueueArgument) -> Result<ReturnValue>,
) -> Result<ReturnValue> {
    let queue = QueueArgument::from_last_argument(call)?;
    routine(call, queue)
}
