//! The errors of MPI routines.

use crate::runtime::ExecutionError;

/// The discriminant is the value of the constant `MPI_ERR_*`, and the error code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::FromRepr, strum::VariantArray)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[repr(i64)]
#[rustfmt::skip]
pub enum ErrorClass {
    Buffer = 1, Count, Type, Tag, Comm, Rank, Request, Root, Group, Op, Topology, Dims, Arg, Unknown, Truncate, Other,
    Intern, InStatus, Pending, Access, Amode, Assert, BadFile, Base, Conversion, Disp, DupDatarep, FileExists,
    FileInUse, File, InfoKey, InfoNokey, InfoValue, Info, Io, Keyval, Locktype, Name, NoMem, NotSame, NoSpace,
    NoSuchFile, Port, Quota, ReadOnly, RmaConflict, RmaSync, Service, Size, Spawn, UnsupportedDatarep,
    UnsupportedOperation, Win, RmaRange, RmaAttach, RmaFlavor, RmaShared,
}

impl ErrorClass {
    #[cold]
    pub fn with_message(self, message: impl Into<String>) -> MpiError {
        MpiError::Handled { code: self as i64, message: message.into() }
    }
}

pub enum MpiError {
    /// An error that the error handler of the communicator, window or file receives.
    Handled { code: i64, message: String },
    /// An error that ends the run, whatever the error handler is.
    Fatal(ExecutionError),
}

pub type MpiResult<T = ()> = Result<T, MpiError>;

impl From<ExecutionError> for MpiError {
    fn from(error: ExecutionError) -> Self {
        Self::Fatal(error)
    }
}

impl From<accsim_sim::Error> for MpiError {
    fn from(error: accsim_sim::Error) -> Self {
        Self::Fatal(error.into())
    }
}
