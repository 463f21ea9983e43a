//! The modules and include files that accsim provides, since flang includes none of them (GAP-7).

use crate::runtime::mpi;

/// A name, and the function that generates the text. Most compilations need none.
type BuiltInFile = (&'static str, fn() -> String);

/// Their sources are in free form. They hold only constants and interfaces, so their FIR is not needed.
pub const MODULES: [BuiltInFile; 3] = [
    ("openacc", || include_str!("modules/openacc.f90").into()),
    ("mpi", mpi::generate_module),
    ("mpi_f08", mpi::generate_f08_module),
];

pub const HEADERS: [BuiltInFile; 2] =
    [("openacc_lib.h", || include_str!("modules/openacc_lib.h").into()), ("mpif.h", mpi::generate_header)];
