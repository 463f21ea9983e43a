//! Resolves a symbol to the implementation, signature and effects of a runtime routine.

use super::call::{ReturnValue, RoutineCall};
use super::definition::{RoutineDefinition, RoutineEffects};
use super::{Result, Runtime, cuda, cxx, fortran, libc, mlir_runner, mpi, native, openacc, openmp};
use crate::abi::native::NativePrototype;
use crate::abi::routine_names::RoutineName;

/// A routine's function, which receives only the state of its own library.
#[derive(Clone, Copy)]
enum LibraryFunction {
    Cuda(cuda::CudaFunction),
    Cxx(cxx::CxxFunction),
    Fortran(fortran::FortranFunction),
    Libc(libc::LibcFunction),
    MlirRunner(mlir_runner::RunnerFunction),
    Mpi(mpi::MpiFunction),
    Native(native::NativeFunction),
    OpenAcc(openacc::OpenAccFunction),
    OpenMp(openmp::OpenMpFunction),
    /// The index of a routine of a shared library.
    Shared(usize),
}

#[derive(Clone)]
pub struct RuntimeRoutine {
    /// The name for error messages.
    name: Box<str>,
    definition: RoutineDefinition<LibraryFunction>,
}

impl RuntimeRoutine {
    pub fn find_by_symbol(symbol: &str) -> Option<Self> {
        let name = RoutineName::decode(symbol);
        let definition = find_definition(name)?;
        let name = if let RoutineName::External(name) = name { name } else { symbol };
        Some(Self { name: name.into(), definition })
    }

    /// Finds `symbol` in the shared libraries. `prototype` is `None` if its declaration has a type that they cannot take.
    pub fn link_native(
        symbol: &str,
        prototype: Option<NativePrototype>,
        runtime: &Runtime<'_>,
    ) -> Result<Option<Self>> {
        let Some(index) = runtime.native.link_routine(symbol, prototype)? else { return Ok(None) };
        let definition = RoutineDefinition {
            function: LibraryFunction::Shared(index),
            signature: signature!(([Variadic]) -> Any),
            effects: RoutineEffects::Stateful,
        };
        Ok(Some(Self { name: symbol.into(), definition }))
    }

    pub fn effects(&self) -> RoutineEffects {
        self.definition.effects
    }

    /// Checks a call against the routine's signature. `result_word_count` is 0 if the caller ignores the result.
    #[inline]
    pub fn check_call(&self, argument_ends: &[u16], result_word_count: usize) -> Result<()> {
        self.definition.signature.check_call(&self.name, argument_ends, result_word_count)
    }

    /// Runs the routine. `call` must have passed [`Self::check_call`].
    #[inline]
    pub fn execute_call(&self, call: &mut RoutineCall<'_>, runtime: &Runtime<'_>) -> Result<ReturnValue> {
        match self.definition.function {
            LibraryFunction::Cuda(function) => function.execute_call(call, &runtime.cuda),
            LibraryFunction::Native(function) => function(call, &runtime.native),
            LibraryFunction::Shared(index) => runtime.native.execute_call(index, call),
            LibraryFunction::Cxx(function) => function(call, &()),
            LibraryFunction::Fortran(function) => function(call, &runtime.fortran),
            LibraryFunction::Libc(function) => function(call, &runtime.libc),
            LibraryFunction::MlirRunner(function) => function(call, &runtime.streams),
            LibraryFunction::Mpi(function) => function.execute_call(call, &runtime.mpi),
            LibraryFunction::OpenAcc(function) => function(call, &()),
            LibraryFunction::OpenMp(function) => function(call, &runtime.openmp),
        }
    }
}

fn find_definition(name: RoutineName<'_>) -> Option<RoutineDefinition<LibraryFunction>> {
    if let Some(routine) = fortran::resolve_routine(name) {
        Some(routine.map_function(LibraryFunction::Fortran))
    } else if let Some(routine) = libc::resolve_routine(name) {
        Some(routine.map_function(LibraryFunction::Libc))
    } else if let Some(routine) = openmp::resolve_routine(name) {
        Some(routine.map_function(LibraryFunction::OpenMp))
    } else if let Some(routine) = cxx::resolve_routine(name) {
        Some(routine.map_function(LibraryFunction::Cxx))
    } else if let Some(routine) = mlir_runner::resolve_routine(name) {
        Some(routine.map_function(LibraryFunction::MlirRunner))
    } else if let Some(routine) = mpi::resolve_routine(name) {
        Some(routine.map_function(LibraryFunction::Mpi))
    } else if let Some(routine) = cuda::resolve_routine(name) {
        Some(routine.map_function(LibraryFunction::Cuda))
    } else if let Some(routine) = native::resolve_routine(name) {
        Some(routine.map_function(LibraryFunction::Native))
    } else {
        Some(openacc::resolve_routine(name)?.map_function(LibraryFunction::OpenAcc))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::abi::openacc::ROUTINE_NAMES;

    #[test]
    fn openacc_routines_resolve_under_c_and_fortran_names() {
        for name in ROUTINE_NAMES {
            for symbol in [name.to_string(), format!("_QP{name}")] {
                let routine = RuntimeRoutine::find_by_symbol(&symbol).expect(&symbol);
                assert!(routine.effects() == RoutineEffects::Device, "{symbol}");
            }
        }
    }
}
