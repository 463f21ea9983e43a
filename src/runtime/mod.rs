//! The libraries that a program calls: Fortran's runtime, those of C and C++, MPI, OpenACC, OpenMP, NVIDIA's,
//! MLIR's runner, and the system's shared libraries.
//!
//! Each library owns its state, and imports no other library.

#[macro_use]
mod definition;

pub mod call;
mod cancellation;
mod cuda;
mod cxx;
mod descriptor;
mod environment;
mod error;
mod fortran;
mod integer;
mod io;
mod libc;
mod mlir_runner;
pub mod mpi;
pub mod native;
pub mod openacc;
mod openmp;
mod real;
mod registry;
mod signature;
mod wide_real;

use std::cell::RefCell;
use std::rc::Rc;

use accsim_sim::Address;

use call::RoutineCall;
pub use cancellation::CancellationToken;
pub use definition::RoutineEffects;
pub use environment::Environment;
pub use error::{ExecutionError, ExecutionErrorKind, Result};
pub use registry::RuntimeRoutine;

/// The state of all libraries. It has interior mutability, because a callback into the program can call a routine.
pub struct Runtime<'a> {
    streams: io::StandardStreams<'a>,
    fortran: fortran::FortranRuntime<'a>,
    libc: libc::LibcState<'a>,
    mpi: mpi::MpiLibrary,
    cuda: cuda::CudaLibraries,
    pub native: native::NativeLibraries<'a>,
    openmp: openmp::OpenMpState,
}

impl<'a> Runtime<'a> {
    pub fn new(
        environment: Environment<'a>,
        transport: Box<dyn mpi::Transport>,
        cancellation: CancellationToken,
        max_record_bytes: u64,
        libraries: native::LinkedLibraries,
    ) -> Self {
        let Environment { arguments, directory, stdin, stdout, stderr } = environment;
        let streams = io::StandardStreams::new(stdout, stderr, &cancellation);
        let stdin: io::InputStream<'a> = Rc::new(RefCell::new(stdin));
        Self {
            native: native::NativeLibraries::new(libraries, directory.clone(), streams.clone(), cancellation.clone()),
            cuda: cuda::CudaLibraries::default(),
            mpi: mpi::MpiLibrary::new(transport, directory.clone(), cancellation.clone()),
            libc: libc::LibcState::new(
                arguments.clone(),
                directory.clone(),
                stdin.clone(),
                streams.clone(),
                cancellation.clone(),
            ),
            fortran: fortran::FortranRuntime::new(
                arguments,
                directory,
                stdin,
                streams.clone(),
                cancellation,
                max_record_bytes,
            ),
            openmp: Default::default(),
            streams,
        }
    }

    /// Writes `bytes` to standard output, in order with the program's own records.
    pub fn print(&self, bytes: &[u8]) -> Result<()> {
        self.streams.write_stdout(bytes)
    }

    /// Flushes the complete records of standard output, so that they precede accsim's next message.
    pub fn flush(&self) -> Result<()> {
        self.streams.flush_stdout()
    }

    /// Returns the `argc`, `argv` and `envp` of C's `main`.
    pub fn create_main_arguments(&self, call: &mut RoutineCall<'_>) -> Result<[u64; 3]> {
        libc::create_main_arguments(call, &self.libc)
    }

    /// Makes [`Self::run_exit_handlers`] call `function`, as `atexit` does.
    pub fn register_exit_handler(&self, function: Address) {
        libc::register_exit_handler(&self.libc, function, 0);
    }

    pub fn run_exit_handlers(&self, call: &mut RoutineCall<'_>) -> Result<()> {
        libc::run_exit_handlers(call, &self.libc)
    }

    /// Fails if the program may not exit now with `status`.
    pub fn check_exit(&self, status: i32) -> Result<()> {
        self.mpi.check_exit(status)
    }

    /// Notifies the other ranks that this one has ended. `exit_status` is `None` if it did not exit.
    pub fn leave_job(&self, exit_status: Option<i32>) {
        self.mpi.leave_job(exit_status);
    }

    /// Closes all files, regardless of how the run ended.
    pub fn finish(&self) -> Result<()> {
        self.fortran.shut_down().and(self.libc.shut_down()).and(self.native.shut_down())
    }
}
