//! Starts the compiler driver for C or C++. Only `accsim-fc` contains it, since each copy of accsim takes long to link.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

pub fn run_driver(mode: &str) -> ExitCode {
    let driver = env::current_exe().unwrap_or_default().with_file_name("accsim-fc");
    let error = Command::new(&driver).arg(format!("--driver-mode={mode}")).args(env::args_os().skip(1)).exec();
    eprintln!("error: cannot run `{}`: {error}", driver.display());
    ExitCode::from(2)
}
