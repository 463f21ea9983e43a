//! Runs the user's shell command on a temporary file, with limits on its time and its output.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::system::subprocess::ProcessGroup;

/// A command that writes more bytes than this to one stream counts as a hang, unless its input is large too.
pub const MAX_OUTPUT_BYTES: u64 = 16 << 20;
/// Limits the size of a stream relative to the input.
const MAX_EXPANSION: u64 = 64;

pub struct ScriptResult {
    /// `None` if the command exceeded a limit.
    pub status: Option<ExitStatus>,
    pub output: String,
    /// Standard error, without the path of the temporary directory.
    pub messages: String,
}

/// Runs `script` in the current directory. Its `$1` is the path of a file named `file_name` that holds `contents`.
pub fn run_script(
    script: &str,
    file_name: &str,
    contents: &[u8],
    timeout: Duration,
    interrupt: &AtomicBool,
) -> io::Result<ScriptResult> {
    let directory = tempfile::TempDir::with_prefix("accsim-")?;
    let input_path = directory.path().join(file_name);
    let stdout_path = directory.path().join("stdout");
    let stderr_path = directory.path().join("stderr");
    fs::write(&input_path, contents)?;
    let stdout = File::create(&stdout_path)?;
    let stderr = File::create(&stderr_path)?;

    let mut command = Command::new("sh");
    command.args(["-c", script, "sh"]).arg(&input_path);
    let group = ProcessGroup::new()?;
    let child = group.spawn(command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?))?;
    let start = Instant::now();
    let max_bytes = MAX_OUTPUT_BYTES.max(MAX_EXPANSION * contents.len() as u64);
    let is_too_large = |stream: &File| stream.metadata().is_ok_and(|metadata| metadata.len() > max_bytes);
    let check_cancellation = || {
        let exceeds_limit = start.elapsed() > timeout || is_too_large(&stdout) || is_too_large(&stderr);
        (!exceeds_limit && !interrupt.load(Ordering::Relaxed)).ok_or(())
    };
    let status = group.wait(child, check_cancellation)?.ok();
    // Kills the command's background processes before its output is read.
    drop(group);
    if interrupt.load(Ordering::Relaxed) {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let messages = read_bounded_text(&stderr_path, max_bytes)?.replace(&format!("{}/", directory.path().display()), "");
    Ok(ScriptResult { status, output: read_bounded_text(&stdout_path, max_bytes)?, messages })
}

/// Reads at most `max_bytes` from `path`, and replaces invalid UTF-8.
pub fn read_bounded_text(path: &Path, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy_owned(bytes))
}
