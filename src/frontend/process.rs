//! Runs a compiler as a subprocess that a timeout or an interrupt kills.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::atomic::Ordering;
use std::time::Instant;

use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::error::{CompileError, wrap_io_error};
use super::options::CompileOptions;
use crate::system::subprocess::ProcessGroup;

/// Runs `executable` in `directory`, and captures its output. `compiler` is its name in a timeout error.
pub fn run_compiler(
    compiler: &'static str,
    executable: &Path,
    arguments: &[OsString],
    directory: &Path,
    options: &CompileOptions,
) -> Result<Output, CompileError> {
    // Files, unlike pipes, need no reader thread while this thread polls for cancellation.
    let create_file = || NamedTempFile::new_in(directory).map_err(wrap_io_error("write in", directory));
    let (stdout, stdout_path) = create_file()?.into_parts();
    let (stderr, stderr_path) = create_file()?.into_parts();
    let mut command = Command::new(executable);
    command.args(arguments).current_dir(directory).stdout(stdout).stderr(stderr);
    let group = ProcessGroup::new().map_err(wrap_io_error("run", executable))?;
    let child = group.spawn(&mut command).map_err(wrap_io_error("run", executable))?;
    let start = Instant::now();
    let check_cancellation = || match options.time_limit {
        _ if options.interrupt.load(Ordering::Relaxed) => Err(CompileError::Interrupted),
        Some(timeout) if start.elapsed() > timeout => Err(CompileError::TimedOut { compiler, timeout }),
        _ => Ok(()),
    };
    let status = group.wait(child, check_cancellation).map_err(wrap_io_error("wait for", executable))??;
    let read_file = |path: &Path| fs::read(path).map_err(wrap_io_error("read", path));
    Ok(Output { status, stdout: read_file(&stdout_path)?, stderr: read_file(&stderr_path)? })
}

/// Returns the first error in the order of `items`, so that the result is deterministic.
pub fn try_map_parallel<'a, T: Sync, U: Send>(
    items: &'a [T],
    transform: impl Fn(&'a T) -> Result<U, CompileError> + Send + Sync,
) -> Result<Vec<U>, CompileError> {
    match items {
        [only] => Ok(vec![transform(only)?]),
        _ => items.par_iter().map(transform).collect::<Vec<_>>().into_iter().collect(),
    }
}
