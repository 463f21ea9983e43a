//! The command line, the working directory and the standard streams of a run.

use std::ffi::OsString;
use std::io::{BufRead, Write};
use std::path::PathBuf;

/// What the program receives from its process.
pub struct Environment<'a> {
    /// The command line, starting with the program's name.
    pub arguments: Vec<OsString>,
    /// The working directory, which relative paths start from.
    pub directory: PathBuf,
    /// A read that fails with [`std::io::ErrorKind::WouldBlock`] is repeated, unless the run must end.
    pub stdin: &'a mut (dyn BufRead + Send),
    pub stdout: &'a mut (dyn Write + Send),
    pub stderr: &'a mut (dyn Write + Send),
}
