//! A temporary directory of source files, and the real binaries run in it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const ACCSIM: &str = env!("CARGO_BIN_EXE_accsim");
pub const NO_OPENACC_WARNING: &str =
    "warning: no OpenACC directive or routine was executed, so no data mapping was checked";

pub struct Project(TempDir);

/// The exit status and output of a process.
#[derive(Debug, PartialEq)]
pub struct CommandResult {
    /// `None` if a signal killed it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for CommandResult {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl CommandResult {
    #[track_caller]
    pub fn assert_status(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn assert_stderr_contains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    /// Standard error without the warning that every program without OpenACC gets.
    pub fn get_unexpected_stderr(&self) -> String {
        let lines = self.stderr.lines().filter(|line| !line.is_empty() && !line.ends_with(NO_OPENACC_WARNING));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// Asserts a success with nothing unexpected on standard error, and returns standard output with normalized whitespace.
    #[track_caller]
    pub fn expect_clean_stdout(self) -> String {
        assert_eq!((self.status, &*self.get_unexpected_stderr()), (Some(0), ""), "{}", self.stdout);
        self.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// Resolves `path` against the repository root.
pub fn get_repository_path(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Whether `ACCSIM_EXTENDED_TESTS` is set, which adds the slow variants of some tests.
pub fn is_extended_run() -> bool {
    std::env::var_os("ACCSIM_EXTENDED_TESTS").is_some()
}

pub fn get_cache_directory() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

/// Compares with `tests/snapshots/NAME`. `SNAPSHOTS=overwrite` writes the file instead.
#[track_caller]
pub fn assert_snapshot(name: &str, actual: &str) {
    let expected = snapbox::Data::read_from(&get_repository_path("tests/snapshots").join(name), None);
    snapbox::assert_data_eq!(actual, expected.raw());
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        for (name, text) in files {
            project.write_file(name, text);
        }
        project
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.get_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read_file(name)).unwrap()
    }

    /// Creates a command that runs in the project directory, without the user's accsim variables. All tests share one cache.
    pub fn create_command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for name in ["ACCSIM_FLAGS", "ACC_DEVICE_TYPE", "ACC_DEVICE_NUM", "NO_COLOR", "CLICOLOR_FORCE", "MAKEFLAGS"] {
            command.env_remove(name);
        }
        command.current_dir(self.0.path()).env("ACCSIM_CACHE", get_cache_directory());
        command.env("ACCSIM_TOOLCHAIN_DIR", self.get_path("toolchain"));
        command
    }

    /// Runs a Bash command, with `accsim` and `accsim-fc` on its path.
    pub fn run_shell(&self, line: &str) -> CommandResult {
        let binaries = Path::new(ACCSIM).parent().unwrap().display();
        let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
        self.create_command("bash").args(["-o", "pipefail", "-c", line]).env("PATH", path).output().unwrap().into()
    }

    /// Writes a shell script. Another process copies it into place: a descriptor open for writing here could leak
    /// into a child of a parallel test, and the script could then not be run.
    pub fn write_script(&self, name: &str, body: &str) -> PathBuf {
        let staging_name = format!("{name}.draft");
        self.write_file(&staging_name, format!("#!/bin/sh\n{body}\n"));
        assert!(
            Command::new("cp").args([self.get_path(&staging_name), self.get_path(name)]).status().unwrap().success()
        );
        fs::set_permissions(self.get_path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self.get_path(name)
    }

    /// Returns the sorted file names in `directory`.
    pub fn list_directory(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.get_path(directory)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
