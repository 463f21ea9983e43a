//! NVIDIA's libraries on the simulated device: the CUDA runtime, cuFFT, cuBLAS and NVTX.
//!
//! A routine has one entry for C and Fortran, under its name in lower case.

mod arguments;
mod blas;
mod blas_kernels;
mod device;
mod fft;
mod handles;
mod streams;

use std::cell::{RefCell, RefMut};

use accsim_sim::{Async, Storage};

use super::Result;
use super::call::{ReturnValue, RoutineCall};
use super::definition::{RoutineDefinition, RoutineEffects};
use crate::abi::descriptor::{Descriptor, TypeCode};
use crate::abi::routine_names::RoutineName;
use arguments::{get_int, set_output};
use blas::BlasRoutine;
use handles::HandleTable;
use streams::{test_queue, wait_for_queue};

/// The status of success in each library.
const SUCCESS: i32 = 0;
const NOT_READY: i32 = 600;

struct CudaState {
    streams: streams::StreamTable,
    plans: fft::PlanTable,
    /// The stream of each cuBLAS handle.
    blas_streams: HandleTable<i64>,
    /// The number of open NVTX ranges.
    range_depth: i32,
}

pub struct CudaLibraries(RefCell<CudaState>);

impl Default for CudaLibraries {
    fn default() -> Self {
        let blas_streams = HandleTable::new("cuBLAS handle");
        Self(RefCell::new(CudaState {
            streams: Default::default(),
            plans: Default::default(),
            blas_streams,
            range_depth: 0,
        }))
    }
}

impl CudaLibraries {
    fn streams(&self) -> RefMut<'_, streams::StreamTable> {
        RefMut::map(self.0.borrow_mut(), |state| &mut state.streams)
    }

    fn plans(&self) -> RefMut<'_, fft::PlanTable> {
        RefMut::map(self.0.borrow_mut(), |state| &mut state.plans)
    }

    fn blas_streams(&self) -> RefMut<'_, HandleTable<i64>> {
        RefMut::map(self.0.borrow_mut(), |state| &mut state.blas_streams)
    }

    fn execute_plan(&self, call: &mut RoutineCall<'_>, transform_type: i64) -> Result<i32> {
        let state = &mut *self.0.borrow_mut();
        state.plans.execute_plan(call, &mut state.streams, transform_type)
    }

    /// Opens or closes an NVTX range, and returns its level.
    fn change_range_depth(&self, step: i32) -> i32 {
        let depth = &mut self.0.borrow_mut().range_depth;
        let level = *depth + step.min(0);
        *depth = (*depth + step).max(0);
        level
    }
}

#[derive(Clone, Copy)]
pub enum CudaFunction {
    Table(fn(&mut RoutineCall<'_>, &CudaLibraries) -> Result<ReturnValue>),
    Blas(BlasRoutine),
}

impl CudaFunction {
    pub fn execute_call(self, call: &mut RoutineCall<'_>, libraries: &CudaLibraries) -> Result<ReturnValue> {
        match self {
            Self::Table(function) => function(call, libraries),
            Self::Blas(routine) => routine.execute_call(call, &mut libraries.0.borrow_mut()),
        }
    }
}

pub(super) fn resolve_routine(name: RoutineName<'_>) -> Option<RoutineDefinition<CudaFunction>> {
    let (RoutineName::External(text) | RoutineName::C(text)) = name else { return None };
    let text = text.to_ascii_lowercase();
    if let Some(routine) = find_routine(text.trim_suffix("_v2")) {
        return Some(routine.map_function(CudaFunction::Table));
    }
    let routine = BlasRoutine::find_by_name(&text, matches!(name, RoutineName::External(_)))?;
    let signature = signature!(([Variadic]) -> Any);
    Some(RoutineDefinition { function: CudaFunction::Blas(routine), signature, effects: RoutineEffects::Device })
}

routines! { Device |call, cuda: &CudaLibraries|
    "acc_get_cuda_stream" (Int) -> Int => cuda.streams().get_stream(call)?,
    "acc_set_cuda_stream" (Int Int) -> Int => cuda.streams().set_stream(call)?,

    "cudagetdevicecount" (Ptr) -> Int => device::get_device_count(call)?,
    "cudagetdevice" (Ptr) -> Int => device::get_device(call)?,
    "cudasetdevice" (Int) -> Int => device::set_device(call)?,
    "cudagetdeviceproperties" (Ptr Int) -> Int => device::get_device_properties(call)?,
    "cudamemgetinfo" (Ptr Ptr) -> Int => device::get_memory_info(call)?,
    "cudadevicesynchronize" | "cudathreadsynchronize" () -> Int => device::synchronize_device(call),
    // An error in device code is a finding, which ends the run.
    Stateful "cudagetlasterror" | "cudapeekatlasterror" () -> Int => SUCCESS,
    Stateful "cudageterrorstring" (Any [Int Int]) -> Any => get_error_string(call)?,
    Stateful "cudaprofilerstart" | "cudaprofilerstop" | "cublasinit" | "cublasshutdown" () -> Int => SUCCESS,

    "cudamalloc" (Ptr Int) -> Int => device::allocate_memory(call, Storage::Malloc)?,
    "cudamallochost" (Ptr Int) -> Int => device::allocate_memory(call, Storage::Heap)?,
    "cudafree" (Ptr) -> Int => device::free_memory(call, Storage::Malloc)?,
    "cudafreehost" (Ptr) -> Int => device::free_memory(call, Storage::Heap)?,
    "cudamemcpy" (Ptr Ptr Int Int) -> Int => device::copy_memory(call, Async::Sync)?,
    "cudamemcpyasync" (Ptr Ptr Int Int Int) -> Int => {
        let queue = cuda.streams().get_queue_argument(call, 4)?;
        device::copy_memory(call, queue)?
    },
    "cudamemset" | "cudamemsetasync" (Ptr Int Int [Int]) -> Int => {
        let queue = cuda.streams().get_queue_argument(call, 3)?;
        device::fill_memory(call, queue)?
    },

    "cudastreamcreate" | "cudastreamcreatewithflags" | "cudastreamcreatewithpriority" (Ptr [Int Int]) -> Int => {
        cuda.streams().create_stream(call)?
    },
    "cudastreamdestroy" (Int) -> Int => cuda.streams().destroy_stream(call)?,
    "cudastreamsynchronize" ([Int]) -> Int => {
        let queue = cuda.streams().get_queue_argument(call, 0)?;
        wait_for_queue(call, queue, Async::Sync)
    },
    "cudastreamquery" (Int) -> Int => {
        let queue = cuda.streams().get_queue_argument(call, 0)?;
        test_queue(call, queue)
    },
    "cudastreamwaitevent" (Int Int [Int]) -> Int => {
        let waiter = cuda.streams().get_queue_argument(call, 0)?;
        let queue = cuda.streams().get_event_queue(call, 1)?;
        wait_for_queue(call, queue, waiter)
    },
    "cudaeventcreate" | "cudaeventcreatewithflags" (Ptr [Int]) -> Int => cuda.streams().create_event(call)?,
    "cudaeventdestroy" (Int) -> Int => cuda.streams().destroy_event(call)?,
    "cudaeventrecord" (Int Int) -> Int => cuda.streams().record_event(call)?,
    "cudaeventsynchronize" (Int) -> Int => {
        let queue = cuda.streams().get_event_queue(call, 0)?;
        wait_for_queue(call, queue, Async::Sync)
    },
    "cudaeventquery" (Int) -> Int => {
        let queue = cuda.streams().get_event_queue(call, 0)?;
        test_queue(call, queue)
    },
    "cudaeventelapsedtime" (Ptr Int Int) -> Int => cuda.streams().get_elapsed_time(call)?,

    "cufftcreate" (Ptr) -> Int => cuda.plans().create_plan(call)?,
    "cufftdestroy" (Int) -> Int => cuda.plans().destroy_plan(call)?,
    "cufftplan1d" (Ptr Int Int Int) -> Int => cuda.plans().configure_plan(call, Some(1), true)?,
    "cufftplan2d" (Ptr Int Int Int) -> Int => cuda.plans().configure_plan(call, Some(2), true)?,
    "cufftplan3d" (Ptr Int Int Int Int) -> Int => cuda.plans().configure_plan(call, Some(3), true)?,
    "cufftplanmany" (Ptr Int Ptr Ptr Int Int Ptr Int Int Int Int) -> Int => cuda.plans().configure_plan(call, None, true)?,
    "cufftmakeplan1d" (Int Int Int Int Ptr) -> Int => cuda.plans().configure_plan(call, Some(1), false)?,
    "cufftmakeplan2d" (Int Int Int Int Ptr) -> Int => cuda.plans().configure_plan(call, Some(2), false)?,
    "cufftmakeplan3d" (Int Int Int Int Int Ptr) -> Int => cuda.plans().configure_plan(call, Some(3), false)?,
    "cufftmakeplanmany" (Int Int Ptr Ptr Int Int Ptr Int Int Int Int Ptr) -> Int => {
        cuda.plans().configure_plan(call, None, false)?
    },
    "cufftgetsize" (Int Ptr) -> Int => cuda.plans().get_work_size(call)?,
    "cufftsetstream" (Int Int) -> Int => cuda.plans().set_stream(call)?,
    "cufftsetautoallocation" (Int Int) -> Int => cuda.plans().set_auto_allocation(call)?,
    "cufftsetworkarea" (Int Ptr) -> Int => cuda.plans().set_work_area(call)?,
    "cufftexecc2c" (Int Ptr Ptr Int) -> Int => cuda.execute_plan(call, fft::C2C)?,
    "cufftexecr2c" (Int Ptr Ptr) -> Int => cuda.execute_plan(call, fft::R2C)?,
    "cufftexecc2r" (Int Ptr Ptr) -> Int => cuda.execute_plan(call, fft::C2R)?,
    "cufftexecz2z" (Int Ptr Ptr Int) -> Int => cuda.execute_plan(call, fft::Z2Z)?,
    "cufftexecd2z" (Int Ptr Ptr) -> Int => cuda.execute_plan(call, fft::D2Z)?,
    "cufftexecz2d" (Int Ptr Ptr) -> Int => cuda.execute_plan(call, fft::Z2D)?,

    "cublascreate" (Ptr) -> Int => set_output(call, 0, 8, cuda.blas_streams().insert(0)).map(|()| SUCCESS)?,
    "cublasdestroy" (Int) -> Int => cuda.blas_streams().remove(get_int(call, 0)?).map(|()| SUCCESS)?,
    "cublassetstream" (Int Int) -> Int => {
        *cuda.blas_streams().get_mut(get_int(call, 0)?)? = get_int(call, 1)?;
        SUCCESS
    },
    "cublasgetstream" (Int Ptr) -> Int => {
        let stream = *cuda.blas_streams().get_mut(get_int(call, 0)?)?;
        set_output(call, 1, 8, stream).map(|()| SUCCESS)?
    },
    // The address of a scalar says where it is.
    "cublassetpointermode" (Int Int) -> Int => cuda.blas_streams().get_mut(get_int(call, 0)?).map(|_| SUCCESS)?,

    // With no profiler attached, an annotation has no effect but on the level of the next range.
    Stateful "nvtxrangepush" | "nvtxrangepusha" | "nvtxrangepushex" | "nvtxstartrange" (Any [Any]) -> Int => {
        cuda.change_range_depth(1)
    },
    Stateful "nvtxrangepop" | "nvtxendrange" () -> Int => cuda.change_range_depth(-1),
    Stateful "nvtxrangestarta" | "nvtxrangestartex" | "nvtxrangeend" | "nvtxmarka" | "nvtxmarkex" (Any) -> Int => 0,
}

/// In Fortran, the first two arguments are the address and the length of the result.
fn get_error_string(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let text = device::describe_status(get_int(call, call.argument_count() - 1)?).as_bytes();
    if call.argument_count() == 1 {
        return Ok(call.allocate_static(&[text, &[0]].concat(), Storage::Constant)?.into());
    }
    let result = Descriptor::new_scalar(call.get_address(0), TypeCode::Character(1), call.get_size(1));
    call.assign_text(&result, text)?;
    Ok(ReturnValue([result.base.0, result.element_bytes]))
}
