//! `accsim validate`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::{fs, io};

use clap::Args;
use rayon::prelude::*;
use serde_json::json;

use super::CommandResult;
use super::console::Console;
use super::flags::ExecutionFlags;
use super::output::{OutputFile, create_directory, write_file};
use super::test::discover_programs;
use super::test_target::create_command_error;
use crate::report::formats::text::escape_control_characters;
use crate::report::{Diagnostic, Outcome, format_count, status};
use crate::testgen::validation::{IrRunner, PassValidator, ValidationArtifacts, Verdict};

const EXAMPLES: &str = "\
Examples:
  accsim validate tests --pass 'mlir-opt --acc-loop-tiling'
  accsim validate a.f90 --strict --pass 'fir-opt --acc-initialize-fir-analyses --acc-implicit-data'

--strict applies only to the transformed version. A program reads NAME.in, where that exists.
Exit status: 1 if any program differs, or else 2, 3 or 4 if one is invalid, unsupported or at a limit, or else 0.";

/// Limits the lines that are printed below a verdict.
const MAX_DETAIL_LINES: usize = 6;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ValidateCommand {
    /// Programs of one file each, as IR or Fortran, or directories to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The shell command under test, which reads IR on stdin and writes it on stdout
    #[arg(long, value_name = "COMMAND")]
    pass: String,
    /// The number of programs that run in parallel [default: the number of processors]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Write both versions of each program that differs here. The line numbers in messages refer to them
    #[arg(long = "out", value_name = "DIR", help_heading = "Output")]
    output_directory: Option<PathBuf>,
    /// Write the verdicts as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Option<PathBuf>,
    #[command(flatten)]
    flags: ExecutionFlags,
}

/// Combines the options of `flags`. A baseline is an error, since the IR that runs has no source positions.
pub fn create_runner(flags: &ExecutionFlags, console: &Console) -> Result<IrRunner, Box<Diagnostic>> {
    if flags.get_baseline_path().is_some() {
        return Err(Box::new(Diagnostic::error("--baseline does not apply to this command").with_help("use --allow")));
    }
    Ok(IrRunner { load_options: flags.get_load_options(console), run_options: flags.get_run_options(console)? })
}

/// Returns the contents of `NAME.in`, or nothing if there is no such file.
pub fn read_program_input(path: &Path) -> Result<Vec<u8>, Box<Diagnostic>> {
    let input_path = path.with_extension("in");
    if !input_path.exists() {
        return Ok(Vec::new());
    }
    Ok(fs::read(&input_path).map_err(|cause| Diagnostic::from_file_error("read", &input_path, cause))?)
}

/// Returns the exit status for a verdict that is inconclusive with `outcome`.
pub fn get_inconclusive_status(outcome: Outcome) -> i32 {
    match outcome {
        Outcome::Unsupported => status::UNSUPPORTED,
        Outcome::Limit => status::LIMIT,
        _ => status::INVALID,
    }
}

/// Returns the name of `verdict`, its reason and its details.
fn describe_verdict(verdict: &Verdict) -> (&'static str, &str, &str) {
    match verdict {
        Verdict::Agrees => ("agree", "", ""),
        Verdict::Unchanged => ("unchanged", "the pass changed nothing", ""),
        Verdict::Differs(mismatch) if mismatch.is_pass_failure() => ("fail", &mismatch.symptom, &mismatch.messages),
        Verdict::Differs(mismatch) => ("differ", &mismatch.symptom, &mismatch.messages),
        Verdict::Inconclusive(_, reason) => ("inconclusive", reason, ""),
    }
}

fn format_verdict(path: &Path, verdict: &Verdict) -> String {
    let (name, reason, details) = describe_verdict(verdict);
    let separator = if reason.is_empty() { "" } else { ": " };
    let mut text =
        escape_control_characters(&format!("{name:<13}{}{separator}{reason}", path.display())).to_string() + "\n";
    for line in details.lines().take(MAX_DETAIL_LINES) {
        text += &format!("{:13}  {}\n", "", escape_control_characters(line));
    }
    text
}

impl ValidateCommand {
    pub fn execute(self, console: &Console) -> CommandResult {
        let programs: Vec<_> = discover_programs(&self.paths)?.into_iter().collect();
        let runner = create_runner(&self.flags, console)?;
        let [report] = OutputFile::open_reports([&self.report], &programs, console)?;
        self.output_directory.as_deref().map_or(Ok(()), create_directory)?;
        console.catch_signals();

        let progress = super::create_progress_bar(programs.len() as u64);
        let validate = |path: &PathBuf| {
            if console.interrupt.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let verdict = self.validate_program(path, &runner)?;
            progress.inc(1);
            Ok(verdict.map(|verdict| (path.clone(), verdict)))
        };
        let pool = super::create_thread_pool(self.jobs.map_or(0, |jobs| jobs.get().min(programs.len())))?;
        let results: Result<Vec<_>, Box<Diagnostic>> = pool.install(|| programs.par_iter().map(validate).collect());
        progress.finish_and_clear();
        let verdicts: Vec<_> = results?.into_iter().flatten().collect();

        let create_entry = |(path, verdict): &(PathBuf, Verdict)| {
            let (name, reason, details) = describe_verdict(verdict);
            json!({ "name": path.display().to_string(), "verdict": name, "reason": reason, "details": details })
        };
        report.map_or(Ok(()), |file| {
            file.write_json(&json!({ "programs": Vec::from_iter(verdicts.iter().map(create_entry)) }))
        })?;
        let text: String = verdicts.iter().map(|(path, verdict)| format_verdict(path, verdict)).collect();
        let verdicts: Vec<_> = verdicts.into_iter().map(|(_, verdict)| verdict).collect();
        match console.print_stdout(&(text + &format_summary(&verdicts)))? {
            0 => Ok(console.get_signal().map_or(compute_status(&verdicts), status::from_signal)),
            broken_pipe_status => Ok(broken_pipe_status),
        }
    }

    /// Returns `None` after an interrupt.
    fn validate_program(&self, path: &Path, runner: &IrRunner) -> Result<Option<Verdict>, Box<Diagnostic>> {
        let input = read_program_input(path)?;
        let mut artifacts = ValidationArtifacts::default();
        let validator = PassValidator { command: &self.pass, runner };
        let result = match runner.read_ir(path) {
            Ok(text) => validator.validate_ir(&path.display().to_string(), &text, &input, &mut artifacts),
            Err(failure) => Ok(Verdict::from_load_failure(failure)),
        };
        let verdict = match result {
            Ok(Verdict::Inconclusive(Outcome::Interrupted, _)) => return Ok(None),
            Ok(verdict) => verdict,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => return Ok(None),
            Err(cause) => return Err(create_command_error(&cause)),
        };
        if let (Some(directory), Verdict::Differs(_)) = (&self.output_directory, &verdict) {
            // Programs in different directories may have the same file name.
            let stem = path.display().to_string().trim_start_matches(['.', '/']).replace('/', "-");
            for (version, text) in [("before", artifacts.original_text), ("after", artifacts.transformed_text)] {
                text.map_or(Ok(()), |text| write_file(&directory.join(format!("{stem}.{version}.mlir")), &text))?;
            }
        }
        Ok(Some(verdict))
    }
}

fn format_summary(verdicts: &[Verdict]) -> String {
    let mut counts = Vec::new();
    for name in ["agree", "differ", "fail", "unchanged", "inconclusive"] {
        let count = verdicts.iter().filter(|verdict| describe_verdict(verdict).0 == name).count();
        if count > 0 {
            counts.push(format!("{count} {name}"));
        }
    }
    let is_vacuous = verdicts.iter().all(|verdict| *verdict == Verdict::Unchanged);
    let remark = if is_vacuous { ", so the pass was not tested" } else { "" };
    format!("{}: {}{remark}\n", format_count(verdicts.len() as u64, "program"), counts.join(", "))
}

fn compute_status(verdicts: &[Verdict]) -> i32 {
    let get_status = |verdict: &Verdict| match verdict {
        Verdict::Agrees | Verdict::Unchanged => None,
        Verdict::Differs(_) => Some(status::FINDING),
        Verdict::Inconclusive(outcome, _) => Some(get_inconclusive_status(*outcome)),
    };
    verdicts.iter().filter_map(get_status).min().unwrap_or(0)
}
