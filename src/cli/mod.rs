//! Commands, flags and exit statuses: a thin layer over the library.

mod build;
mod compiler;
mod compiler_flags;
mod console;
pub mod fc;
mod flags;
mod fuzz;
mod mpiexec;
mod output;
mod reduce;
mod run;
mod shard;
mod test;
mod test_target;
mod validate;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};

use crate::abi::native::WORKER_FLAG;
use crate::diagnostics::FindingKind;
use crate::report::explain::Explanation;
use crate::report::{Diagnostic, explain, status};
use console::Console;

const EXAMPLES: &str = "\
Examples:
  accsim run jacobi.f90                  run a program, and report its data-mapping bugs
  accsim run src/*.F90 -I include -DN=8  the files of one program, in any order
  accsim run app.f90 --stats -- in.nml   also count transfers; give the program an argument
  accsim run halo.f90 --ranks 4          an MPI program, with no MPI installed
  accsim test tests --junit results.xml  a verdict for each program under tests
  accsim build make check                build and test a project under accsim
  accsim explain stale-host              what a finding means

Exit status: 0 or the program's own, 1 a finding, 2 bad usage or input, 3 unsupported, 4 a limit.";

/// Runs OpenACC programs on a simulated device, and finds their data-mapping bugs.
#[derive(Parser)]
#[command(name = "accsim", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: AccsimCommand,
}

#[derive(Subcommand)]
enum AccsimCommand {
    /// Run one program, given as Fortran, C or C++ source or as IR
    Run(Box<run::RunCommand>),
    /// Run many programs in parallel, and give a verdict on each
    Test(Box<test::TestCommand>),
    /// Run a command such as make or cmake with accsim's compilers, so that what it builds runs under accsim
    Build(build::BuildCommand),
    /// Run an executable that accsim's compilers built, on several MPI ranks
    Mpiexec(mpiexec::MpiexecCommand),
    /// Explain a kind of finding with a wrong and a right program, or list the kinds
    Explain {
        #[arg(value_parser = flags::create_kind_parser(), hide_possible_values = true)]
        kind: Option<FindingKind>,
    },
    /// Check IR of any generation, and print it in the syntax of LLVM 22
    Verify(verify::VerifyCommand),
    /// Check that a compiler pass preserves the output, the findings and the data transfers of programs
    Validate(Box<validate::ValidateCommand>),
    /// Generate programs with their expected output, to test accsim, a compiler or a pass
    Fuzz(Box<fuzz::FuzzCommand>),
    /// Shrink a failing program that `accsim fuzz` wrote, or any IR file
    Reduce(Box<reduce::ReduceCommand>),
    /// Print the script that completes accsim's commands and flags in a shell
    Completions { shell: clap_complete::Shell },
}

/// The exit status, or an error that is printed and gives exit status 2.
type CommandResult = Result<i32, Box<Diagnostic>>;

pub fn main() -> ExitCode {
    let words = mpiexec::respell_flags(std::env::args_os());
    serve_native_calls().unwrap_or_else(|| run_with_console(|console| Cli::parse_from(words).command.execute(console)))
}

/// Runs the process as the worker of another one, if its first argument says so.
fn serve_native_calls() -> Option<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    words.next().filter(|word| word == WORKER_FLAG)?;
    let result = accsim_native::worker::serve_requests(&words.collect::<Vec<_>>());
    Some(if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl AccsimCommand {
    fn execute(self, console: &Console) -> CommandResult {
        match self {
            Self::Run(run) => run.execute(console),
            Self::Test(test) => test.execute(console),
            Self::Build(build) => build.execute(console),
            Self::Mpiexec(mpiexec) => mpiexec.execute(),
            Self::Explain { kind } => console.print_stdout(
                &kind.map_or_else(explain::format_kind_list, |kind| Explanation::from_kind(kind).format_text()),
            ),
            Self::Verify(verify) => verify.execute(console),
            Self::Validate(validate) => validate.execute(console),
            Self::Fuzz(fuzz) => fuzz.execute(console),
            Self::Reduce(reduce) => reduce.execute(console),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "accsim", &mut script);
                console.print_stdout(&String::from_utf8_lossy(&script))
            }
        }
    }
}

/// A pool of `jobs` threads, or of one for each processor if `jobs` is 0.
fn create_thread_pool(jobs: usize) -> Result<rayon::ThreadPool, Box<Diagnostic>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build();
    Ok(pool.map_err(|cause| Diagnostic::error(format!("cannot start the jobs: {cause}")))?)
}

/// A progress bar of `length` steps, which is drawn only on a terminal.
fn create_progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta} left").expect("the template is valid");
    ProgressBar::new(length).with_style(style)
}

/// A counter of `unit` with no known total, which is drawn only on a terminal.
fn create_spinner(unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {pos} {msg}").expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_message(unit)
}

fn run_with_console(command: impl FnOnce(&Console) -> CommandResult) -> ExitCode {
    let console = Console::default();
    let status = command(&console).unwrap_or_else(|error| {
        console.print_error(&error);
        status::INVALID
    });
    ExitCode::from(status as u8)
}
