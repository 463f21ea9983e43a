//! `accsim mpiexec`.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use clap::Args;

use super::CommandResult;
use super::flags::{RANKS_VARIABLE, create_rank_count_parser};
use crate::report::Diagnostic;

#[derive(Args)]
pub struct MpiexecCommand {
    /// The number of ranks; `-np` is the same
    #[arg(short = 'n', long = "np", value_name = "N", default_value_t = 1, value_parser = create_rank_count_parser())]
    rank_count: usize,
    /// Open MPI needs these flags on a small machine, and they have no effect here
    #[arg(long, alias = "allow-run-as-root", hide = true, action = clap::ArgAction::Count)]
    oversubscribe: u8,
    /// An executable that accsim's compilers built, and its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "EXECUTABLE")]
    command: Vec<OsString>,
}

/// Respells the `-np` of `accsim mpiexec`, since clap reads a flag with one hyphen as single letters.
pub fn respell_flags(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words: Vec<_> = words.collect();
    if let [_, command, arguments @ ..] = &mut words[..]
        && command == "mpiexec"
        && let Some(flag) = arguments.iter_mut().find(|word| !word.as_encoded_bytes().starts_with(b"--"))
        && flag == "-np"
    {
        *flag = "--np".into();
    }
    words
}

impl MpiexecCommand {
    pub fn execute(self) -> CommandResult {
        let name = &self.command[0];
        let path = which::which(name).unwrap_or_else(|_| PathBuf::from(".").join(name));
        let mut signature = [0; 2];
        let result = File::open(&path).and_then(|mut file| file.read_exact(&mut signature));
        result.map_err(|cause| Diagnostic::from_file_error("run", name, cause))?;
        // accsim's executables are scripts. A native one would run once, as a job of one rank.
        if signature != *b"#!" {
            let error = Diagnostic::error(format!("accsim did not build `{}`", name.display()));
            return Err(Box::new(error.with_help("build it with accsim-fc, accsim-cc or accsim-cxx")));
        }
        let cause = Command::new(path).args(&self.command[1..]).env(RANKS_VARIABLE, self.rank_count.to_string()).exec();
        Err(Box::new(Diagnostic::from_file_error("run", name, cause)))
    }
}
