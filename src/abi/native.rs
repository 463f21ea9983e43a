//! The definitions for calls into the system's shared libraries that the linker and the runtime share.

/// How the C calling convention passes an argument or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NativeType {
    Bool,
    Integer,
    F32,
    F64,
    ComplexF32,
    ComplexF64,
    Address,
    /// A Fortran string. Its length is passed after all other arguments.
    Text,
}

#[derive(Clone, Debug)]
pub struct NativePrototype {
    pub parameters: Vec<NativeType>,
    pub result: Option<NativeType>,
}

/// The first argument that makes an executable of accsim a worker process. The paths of the libraries follow it.
pub const WORKER_FLAG: &str = "--native-worker";

/// The libraries that accsim implements itself, since their state or their memory is part of the simulation.
const SIMULATED_LIBRARIES: &str = "c m mvec dl rt util pthread atomic gcc gcc_s stdc++ c++ quadmath gfortran flang_rt \
    gomp omp iomp5 mpi mpich mpifort mpichfort mpichcxx mpicxx mpi_cxx mpi_mpifh mpi_usempif08 mpi_usempi_ignore_tkr \
    open-pal open-rte cuda cudart cudafor cufft cublas nvToolsExt nvtx3interop nvhpcwrapnvtx";

/// Whether accsim implements the library `-lNAME`.
pub fn is_simulated_library(name: &str) -> bool {
    SIMULATED_LIBRARIES.split_ascii_whitespace().any(|library| library == name)
}

/// The name for `-l` of the library at `path`: `/lib/libm.so.6` gives `m`.
pub fn get_library_name(path: &str) -> &str {
    let file_name = path.rsplit('/').next().unwrap_or(path).trim_prefix("lib");
    file_name.split('.').next().unwrap_or(file_name)
}
