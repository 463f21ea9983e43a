//! `accsim build`, which runs a build command whose compilers are accsim's.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::CommandResult;
use super::console::Console;
use super::output::{DATA_MODE, EXECUTABLE_MODE, OutputFile, create_directory};
use crate::report::Diagnostic;

const CMAKE_TOOLCHAIN: &str = include_str!("../../cmake/accsim.cmake");

/// A program of accsim's, with the names under which builds look for it.
struct ToolAlias {
    /// The program in accsim's directory, and its first arguments.
    command: &'static [&'static str],
    /// The first is the value of `variables`.
    names: &'static [&'static str],
    variables: &'static [&'static str],
}

const TOOLS: [ToolAlias; 5] = [
    ToolAlias {
        command: &["accsim-fc"],
        names: &[
            "accsim-fc",
            "f77",
            "f90",
            "f95",
            "ftn",
            "gfortran",
            "mpif77",
            "mpif90",
            "mpifort",
            "nvfortran",
            "pgf90",
            "pgfortran",
        ],
        variables: &["FC", "F77", "F90", "MPIFC", "MPIF77", "MPIF90"],
    },
    ToolAlias {
        command: &["accsim-cc"],
        names: &["accsim-cc", "cc", "gcc", "mpicc", "nvc", "pgcc"],
        variables: &["CC", "MPICC"],
    },
    ToolAlias {
        command: &["accsim-cxx"],
        names: &["accsim-c++", "accsim-cxx", "CC", "c++", "g++", "mpic++", "mpicxx", "nvc++", "pgc++"],
        variables: &["CXX", "MPICXX"],
    },
    ToolAlias { command: &["accsim", "mpiexec"], names: &["mpiexec", "mpirun"], variables: &[] },
    ToolAlias { command: &["accsim"], names: &["accsim"], variables: &[] },
];

#[derive(clap::Args)]
#[command(after_help = "\
COMMAND gets FC, CC, CXX and CMAKE_TOOLCHAIN_FILE, and a PATH on which the usual names of compilers, of MPI's wrappers \
and of mpiexec are accsim's.

Examples:
  accsim build make check
  accsim build cmake -B build -G Ninja")]
pub struct BuildCommand {
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<OsString>,
    /// The directory for the compilers' names, whose paths a build may store [default: in the user's data directory]
    #[arg(long, value_name = "DIR", env = "ACCSIM_TOOLCHAIN_DIR")]
    toolchain_dir: Option<PathBuf>,
}

impl BuildCommand {
    pub fn execute(self, console: &Console) -> CommandResult {
        let accsim = env::current_exe().map_err(|cause| Diagnostic::from_file_error("find", "accsim", cause))?;
        let directory = self.select_directory(&accsim)?;
        create_directory(&directory)?;
        let mut command = Command::new(&self.command[0]);
        for tool in TOOLS {
            let script = create_script(&accsim, tool.command);
            for name in tool.names {
                update_file(&directory.join(name), &script, EXECUTABLE_MODE, console)?;
            }
            command.envs(tool.variables.iter().map(|variable| (variable, tool.names[0])));
        }
        let toolchain_file = directory.join("accsim.cmake");
        update_file(&toolchain_file, CMAKE_TOOLCHAIN.as_bytes(), DATA_MODE, console)?;
        let old_path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([directory].into_iter().chain(env::split_paths(&old_path)))
            .map_err(|cause| Diagnostic::error(format!("cannot add the toolchain directory to PATH: {cause}")))?;
        let cause =
            command.args(&self.command[1..]).env("PATH", path).env("CMAKE_TOOLCHAIN_FILE", toolchain_file).exec();
        Err(Diagnostic::from_file_error("run", &self.command[0], cause).into())
    }

    /// Each installation of `accsim` has its own default directory.
    fn select_directory(&self, accsim: &Path) -> Result<PathBuf, Box<Diagnostic>> {
        let installation_id = blake3::hash(accsim.as_os_str().as_encoded_bytes()).to_hex();
        let default = dirs::data_local_dir().map(|data| data.join("accsim/toolchains").join(&installation_id[..16]));
        let directory = self.toolchain_dir.clone().or(default);
        let directory =
            directory.ok_or_else(|| Diagnostic::error("there is no home directory; give --toolchain-dir"))?;
        let absolute =
            std::path::absolute(&directory).map_err(|cause| Diagnostic::from_file_error("find", &directory, cause))?;
        if fs::canonicalize(&absolute).ok().as_deref() == accsim.parent() {
            return Err(Diagnostic::error("--toolchain-dir must not be the directory of accsim itself").into());
        }
        Ok(absolute)
    }
}

/// A shell script that runs `command`, whose program is in the directory of `accsim`.
fn create_script(accsim: &Path, command: &[&str]) -> Vec<u8> {
    let program = accsim.with_file_name(command[0]);
    let words =
        [program.as_os_str().as_encoded_bytes()].into_iter().chain(command[1..].iter().map(|word| word.as_bytes()));
    let line = shlex::bytes::try_join(words).expect("a path has no null byte");
    [b"#!/bin/sh\nexec ", &line[..], b" \"$@\"\n"].concat()
}

/// Does not rewrite an unchanged file, since a new timestamp of the toolchain file makes CMake configure again.
fn update_file(path: &Path, contents: &[u8], mode: u32, console: &Console) -> Result<(), Box<Diagnostic>> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    OutputFile::open(path, console)?.write_with_mode(mode, |file| file.write_all(contents))
}
