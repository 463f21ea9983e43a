//! Decodes the symbols of library routines.

/// The namespace of a library routine, with its name in that namespace.
#[derive(Clone, Copy)]
pub enum RoutineName<'a> {
    /// A routine of flang's runtime, such as `Assign`.
    FortranRuntime(&'a str),
    /// An I/O routine of flang's runtime, such as `OutputReal32`.
    FortranIo(&'a str),
    /// A Fortran external procedure, in lower case.
    External(&'a str),
    /// A C function or an LLVM intrinsic.
    C(&'a str),
}

impl<'a> RoutineName<'a> {
    pub fn decode(symbol: &'a str) -> Self {
        if let Some(name) = symbol.strip_prefix("_QP") {
            return Self::External(name);
        }
        match symbol.strip_prefix("_FortranA") {
            Some(name) if let Some(name) = name.strip_prefix("io") => Self::FortranIo(name),
            // flang's runtime wraps the functions of `<fenv.h>` under their own names.
            Some(name) if name.starts_with("fe") => Self::C(name),
            Some(name) => Self::FortranRuntime(name),
            None => Self::C(symbol),
        }
    }

    /// The rest of the name of an MPI routine, or of its profiling name.
    pub fn strip_mpi_prefix(self) -> Option<&'a str> {
        match self {
            Self::External(name) => Some(name.trim_prefix('p').strip_prefix("mpi_")?.trim_suffix("_f08")),
            Self::C(name) => name.trim_prefix('P').strip_prefix("MPI_"),
            _ => None,
        }
    }
}

/// Removes the type categories and kinds from `name`, a routine of flang's runtime: `SumReal8` becomes `Sum`.
pub fn strip_type_suffixes(name: &str) -> String {
    let mut stem = name.replace(|character: char| character.is_ascii_digit() || character == '_', "");
    for category in ["Integer", "Unsigned", "Real", "Complex", "Logical"] {
        stem = stem.replace(category, "");
    }
    stem
}
