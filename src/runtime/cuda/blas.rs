//! cuBLAS: its handles, its calling conventions, and the stream that a routine runs on.

use accsim_sim::{Address, Async};
use num_complex::{Complex32, Complex64};

use super::arguments::{ElementType, get_int, get_long, launch_kernel};
use super::blas_kernels::{self, BlasArgument, BlasKernel, BlasResult};
use super::streams::wait_for_queue;
use super::{CudaState, SUCCESS};
use crate::runtime::call::{ReturnValue, RoutineCall};
use crate::runtime::{ExecutionError, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Convention {
    /// A handle precedes the arguments of BLAS, and a pointer to the result follows them.
    Handle,
    /// The arguments of BLAS. The routine runs on the default stream.
    Legacy,
    /// A name of BLAS in the module `cublas`, which runs on the host if its arrays are there.
    Overloaded,
}

#[derive(Clone, Copy)]
pub struct BlasRoutine {
    kernel: BlasKernel,
    element_type: ElementType,
    convention: Convention,
}

impl BlasRoutine {
    /// `name` is in lower case. The older interface is provided only for Fortran.
    pub fn find_by_name(name: &str, is_fortran: bool) -> Option<Self> {
        let (name, convention) = match name.strip_prefix("cublas") {
            Some(name) if name.ends_with("_v2") || name.ends_with("geam") || name.ends_with("batched") => {
                (name.trim_suffix("_v2"), Convention::Handle)
            }
            Some(name) => (name, Convention::Legacy),
            None => (name.strip_prefix("overloaded")?, Convention::Overloaded),
        };
        // These start with the type of their result.
        let has_result_prefix = name.len() == 6 && ["amax", "asum", "nrm2"].iter().any(|stem| name.ends_with(stem));
        let (prefix, stem) = name.get(usize::from(has_result_prefix)..)?.split_at_checked(1)?;
        let element_type = ElementType { is_double: "dz".contains(prefix), is_complex: "cz".contains(prefix) };
        let kernel = blas_kernels::find_kernel(stem).filter(|_| "sdcz".contains(prefix))?;
        (is_fortran || convention == Convention::Handle).then_some(Self { kernel, element_type, convention })
    }

    pub(super) fn execute_call(self, call: &mut RoutineCall<'_>, state: &mut CudaState) -> Result<ReturnValue> {
        let first_index = usize::from(self.convention == Convention::Handle);
        let result_index = first_index + self.kernel.parameters.len();
        let expected_count = result_index + usize::from(first_index == 1 && self.kernel.has_result);
        if call.argument_count() != expected_count {
            let count = call.argument_count();
            let message = format!("the cuBLAS routine expects {expected_count} arguments, but the call passes {count}");
            return Err(ExecutionError::program_error(message));
        }
        let stream = if first_index == 1 { *state.blas_streams.get_mut(get_int(call, 0)?)? } else { 0 };
        let queue = state.streams.get_queue(stream)?;
        let mut arguments = Vec::new();
        for (index, kind) in (first_index..).zip(self.kernel.parameters.bytes()) {
            arguments.push(self.decode_argument(call, index, kind)?);
        }
        let is_on_device =
            arguments.iter().any(|argument| matches!(argument, BlasArgument::Array(array) if array.is_device()));
        let output = (expected_count > result_index).then(|| call.get_address(result_index));
        let mut run_kernel = |call: &mut RoutineCall<'_>| {
            for argument in &mut arguments {
                if let BlasArgument::DeviceScalar(address) = *argument {
                    *argument = BlasArgument::Scalar(self.element_type.load_element(call, address, 0)?);
                }
            }
            let result = self.kernel.execute(call, self.element_type, &arguments)?;
            output
                .filter(|output| output.is_device())
                .map_or(Ok(()), |output| self.store_result(call, output, result))?;
            Ok(result)
        };
        let is_host_call = self.convention == Convention::Overloaded && !is_on_device;
        let result = if is_host_call { run_kernel(call)? } else { launch_kernel(call, queue, run_kernel)? };
        if let Some(output) = output.filter(|output| !output.is_device()) {
            wait_for_queue(call, queue, Async::Sync);
            self.store_result(call, output, result)?;
        }
        Ok(match result {
            _ if self.convention == Convention::Handle => SUCCESS.into(),
            BlasResult::None => ().into(),
            BlasResult::Index(index) => index.into(),
            BlasResult::Real(value) => self.convert_result(value.into()),
            BlasResult::Element(value) => self.convert_result(value),
        })
    }

    fn decode_argument(self, call: &mut RoutineCall<'_>, index: usize, kind: u8) -> Result<BlasArgument> {
        let address = call.get_address(index);
        Ok(match kind {
            b'n' => BlasArgument::Integer(get_int(call, index)?),
            b'l' => BlasArgument::Integer(get_long(call, index)?),
            b'a' => BlasArgument::Array(address),
            b'f' if address.is_device() => BlasArgument::DeviceScalar(address),
            b'f' => BlasArgument::Scalar(self.element_type.load_element(call, address, 0)?),
            _ => {
                // The letters of BLAS, in the order of the enumerators of cuBLAS.
                let letters: &[u8] = match kind {
                    b't' => b"NTC",
                    b'u' => b"LU",
                    b's' => b"LR",
                    _ => b"NU",
                };
                let letter = match self.convention {
                    Convention::Handle => letters.get(get_int(call, index)? as usize).copied(),
                    _ => Some(call.read_bytes(address, 1)?[0].to_ascii_uppercase()),
                };
                let message = || {
                    ExecutionError::program_error(format!("argument {} of the cuBLAS routine is invalid", index + 1))
                };
                BlasArgument::Flag(letter.filter(|letter| letters.contains(letter)).ok_or_else(message)?)
            }
        })
    }

    fn store_result(self, call: &mut RoutineCall<'_>, output: Address, result: BlasResult) -> Result<()> {
        match result {
            BlasResult::None => Ok(()),
            BlasResult::Index(index) => call.write_integer(output, 4, index),
            BlasResult::Real(value) => self.element_type.to_real().store_element(call, output, 0, value.into()),
            BlasResult::Element(value) => self.element_type.store_element(call, output, 0, value),
        }
    }

    /// A real result is the first word of a complex one.
    fn convert_result(self, value: Complex64) -> ReturnValue {
        if self.element_type.is_double { value.into() } else { Complex32::new(value.re as f32, value.im as f32).into() }
    }
}
