//! The errors of all front ends.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::source::SourcePosition;

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    /// The compiler is missing, or the input is rejected.
    #[error("{message}")]
    Failed { message: String, help: Option<&'static str> },
    /// A directive breaks a rule that the front end checks itself.
    #[error("{message}")]
    Invalid { message: String, position: SourcePosition },
    #[error("accsim does not support {feature}")]
    Unsupported { feature: String, position: SourcePosition },
    #[error("cannot {action} `{path}`: {cause}")]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{compiler} ran for longer than the limit of {timeout:?}")]
    TimedOut { compiler: &'static str, timeout: Duration },
    #[error("interrupted while compiling")]
    Interrupted,
}

impl CompileError {
    /// The suggested fix or workaround.
    pub fn get_help(&self) -> Option<&'static str> {
        match self {
            Self::Failed { help, .. } => *help,
            Self::TimedOut { .. } => Some("raise the limit with --time-limit"),
            Self::Invalid { .. } | Self::Unsupported { .. } | Self::Io { .. } | Self::Interrupted => None,
        }
    }

    pub fn get_position(&self) -> Option<&SourcePosition> {
        match self {
            Self::Invalid { position, .. } | Self::Unsupported { position, .. } => Some(position),
            _ => None,
        }
    }
}

/// Returns the argument of `map_err` for a failed `action`, such as "read", on `path`.
pub fn wrap_io_error(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> CompileError {
    move |cause| CompileError::Io { action, path: path.into(), cause }
}
