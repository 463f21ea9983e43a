//! The errors that terminate a run.

use std::io;

use crate::diagnostics::{Deadlock, InvalidSubscript, Limit};

/// Boxed, so that results stay small. The interpreter adds the source location.
#[derive(Debug)]
pub struct ExecutionError(pub Box<ExecutionErrorKind>);

pub type Result<T, E = ExecutionError> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum ExecutionErrorKind {
    Exit(i32),
    Machine(accsim_sim::Error),
    ProgramError(String),
    /// A C++ exception that no call has caught yet, with its type and message.
    Exception(String),
    Subscript(InvalidSubscript),
    Deadlock(Deadlock),
    /// Another rank has ended the job.
    Aborted,
    Unsupported(String),
    /// A call to a routine that no input defines.
    Undefined(String),
    Limit(Limit),
    Interrupted,
    Output(io::Error),
}

impl ExecutionError {
    /// The program terminates itself with the exit status `status`.
    #[cold]
    pub fn exit(status: i32) -> Self {
        ExecutionErrorKind::Exit(status).into()
    }

    /// The program violates a rule of its language. `message` is a lower-case phrase.
    #[cold]
    pub fn program_error(message: impl Into<String>) -> Self {
        ExecutionErrorKind::ProgramError(message.into()).into()
    }

    /// The program is valid, but needs `feature`, a noun phrase such as "real(16) arithmetic".
    #[cold]
    pub fn unsupported(feature: impl Into<String>) -> Self {
        ExecutionErrorKind::Unsupported(feature.into()).into()
    }

    /// The program's standard output or error cannot be written.
    #[cold]
    pub fn output(error: io::Error) -> Self {
        ExecutionErrorKind::Output(error).into()
    }
}

impl From<ExecutionErrorKind> for ExecutionError {
    #[cold]
    fn from(kind: ExecutionErrorKind) -> Self {
        Self(Box::new(kind))
    }
}

impl From<accsim_sim::Error> for ExecutionError {
    #[cold]
    fn from(error: accsim_sim::Error) -> Self {
        ExecutionErrorKind::Machine(error).into()
    }
}
