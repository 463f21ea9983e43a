//! `accsim test`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::Args;
use rayon::iter::{ParallelBridge, ParallelIterator};
use walkdir::WalkDir;

use super::CommandResult;
use super::console::Console;
use super::flags::ExecutionFlags;
use super::output::OutputFile;
use super::shard::Shard;
use crate::driver::load::LoadOptions;
use crate::driver::program::Program;
use crate::frontend;
use crate::interpreter::Options;
use crate::report::formats::coverage::DirectiveCoverage;
use crate::report::formats::suite::{TestCaseResult, Verdict};
use crate::report::formats::{sarif, suite, text};
use crate::report::{Baseline, Diagnostic, Outcome, Report, status};
use crate::runtime::Environment;

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);
/// The number of bytes captured from each stream, in addition to the length of the expected output.
const MAX_CAPTURED_BYTES: usize = 16 << 10;

#[derive(Args)]
#[command(
    after_help = "Each program runs in an empty directory of its own, for at most 60 seconds unless --time-limit \
                        says otherwise. It reads NAME.in, and must print NAME.out, where those exist."
)]
pub struct TestCommand {
    /// Programs of one file each, or directories to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The number of programs that run in parallel [default: the number of processors]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Run only the Kth of N parts of the suite, counted from 1
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,
    /// Write the verdicts as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Option<PathBuf>,
    /// Write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    junit: Option<PathBuf>,
    /// Write the findings as SARIF, for code scanning
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    sarif: Option<PathBuf>,
    /// Write how often each directive ran in all programs, as LCOV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    coverage: Option<PathBuf>,
    #[command(flatten)]
    flags: ExecutionFlags,
}

impl TestCommand {
    pub fn execute(self, console: &Console) -> CommandResult {
        let all_programs = discover_programs(&self.paths)?;
        let list_inputs = |path: &PathBuf| [path.clone(), path.with_extension("in"), path.with_extension("out")];
        let inputs: Vec<_> =
            all_programs.iter().flat_map(list_inputs).chain(self.flags.get_baseline_path().cloned()).collect();
        let programs: Vec<_> = self.shard.select_jobs(all_programs).collect();
        let mut load_options = self.flags.get_load_options(console);
        let mut run_options = self.flags.get_run_options(console)?;
        load_options.flang.time_limit =
            Some(DEFAULT_TIME_LIMIT.max(*run_options.time_limit.get_or_insert(DEFAULT_TIME_LIMIT)));
        run_options.coverage = self.coverage.is_some();
        load_options.omits_unreachable_code = run_options.optimize && !run_options.coverage;
        let baseline = self.flags.load_baseline()?;
        let [json, junit, sarif, coverage] =
            OutputFile::open_reports([&self.report, &self.junit, &self.sarif, &self.coverage], &inputs, console)?;
        console.catch_signals();

        let (cases, print_status) = self.run_programs(&programs, &load_options, &run_options, &baseline, console)?;
        let finished_names: BTreeSet<_> = cases.iter().map(|case| &case.name).collect();
        let mut skipped_names: Vec<_> = programs.iter().map(|path| path.display().to_string()).collect();
        skipped_names.retain(|name| !finished_names.contains(name));
        let unfinished_count = programs.len() - cases.len();
        let reports = cases.iter().map(|case| &case.report);
        let mut total_coverage = DirectiveCoverage::default();
        reports.clone().for_each(|report| total_coverage.merge(&report.coverage));
        // A write error in one file must not prevent the others.
        let write_results = [
            json.map(|file| file.write_json(&suite::create_json(&cases, unfinished_count))),
            junit.map(|file| file.write_contents(|file| suite::write_junit(&cases, &skipped_names, file))),
            sarif.map(|file| file.write_json(&sarif::create_log(reports, unfinished_count == 0))),
            coverage.map(|file| file.write_contents(|file| total_coverage.write_lcov(file))),
        ];
        write_results.into_iter().flatten().collect::<Result<(), _>>()?;
        match print_status?.max(console.print_stdout(&suite::format_summary(&cases, unfinished_count))?) {
            0 => Ok(console
                .get_signal()
                .map_or(cases.iter().any(|case| case.verdict != Verdict::Pass).into(), status::from_signal)),
            broken_pipe_status => Ok(broken_pipe_status),
        }
    }

    /// Prints the verdicts in the order of `programs`, each as early as possible. Also returns the status of that output.
    fn run_programs(
        &self,
        programs: &[PathBuf],
        load_options: &LoadOptions,
        run_options: &Options,
        baseline: &Baseline,
        console: &Console,
    ) -> Result<(Vec<TestCaseResult>, CommandResult), Box<Diagnostic>> {
        let jobs = self.jobs.map_or(0, |jobs| jobs.get().min(programs.len()));
        let pool = super::create_thread_pool(jobs)?;
        let progress = super::create_progress_bar(programs.len() as u64);
        let (sender, results) = mpsc::channel();
        let mut cases = Vec::new();
        let mut print_status = Ok(0);
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                let pending =
                    programs.iter().enumerate().take_while(|_| !run_options.interrupt.load(Ordering::Relaxed));
                pending.par_bridge().for_each(|(index, path)| {
                    drop(sender.send((index, run_test_program(path, load_options, run_options, baseline))))
                });
            });
            let mut out_of_order_cases = BTreeMap::new();
            let mut next_index = 0;
            for (index, case) in results {
                progress.inc(1);
                out_of_order_cases.insert(index, case);
                while let Some(case) = out_of_order_cases.remove(&next_index) {
                    next_index += 1;
                    if case.report.outcome == Outcome::Interrupted {
                        continue;
                    }
                    if print_status == Ok(0) {
                        print_status = progress.suspend(|| print_case(&case, console));
                        run_options.interrupt.fetch_or(print_status != Ok(0), Ordering::Relaxed);
                    }
                    cases.push(case);
                }
            }
        });
        progress.finish_and_clear();
        Ok((cases, print_status))
    }
}

fn print_case(case: &TestCaseResult, console: &Console) -> CommandResult {
    let status = console.print_stdout(&case.format_line());
    for warning in &case.report.warnings {
        let line = if warning.position.is_some() { warning.to_string() } else { format!("{}: {warning}", case.name) };
        console.print_stderr(&text::escape_control_characters(&line));
    }
    status
}

/// The programs in a fixed order, so that every shard sees the same list.
pub fn discover_programs(paths: &[PathBuf]) -> Result<BTreeSet<PathBuf>, Box<Diagnostic>> {
    let is_program = |path: &Path| {
        frontend::find_frontend(path).is_some()
            || path.extension().is_some_and(|extension| extension == "mlir" || extension == "fir")
    };
    let mut programs = BTreeSet::new();
    for path in paths {
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(path).into_iter().filter_entry(is_visible) {
            let entry = entry.map_err(|cause| Diagnostic::error(format!("cannot search for programs: {cause}")))?;
            if entry.path().is_file() && (entry.depth() == 0 || is_program(entry.path())) {
                programs.insert(entry.into_path());
            }
        }
    }
    if programs.is_empty() {
        return Err(Box::new(Diagnostic::error("found no Fortran, C, C++, `.mlir` or `.fir` file to test")));
    }
    Ok(programs)
}

fn run_test_program(path: &Path, load_options: &LoadOptions, options: &Options, baseline: &Baseline) -> TestCaseResult {
    let start = Instant::now();
    let mut stdout = BoundedBuffer { bytes: Vec::new(), max_length: MAX_CAPTURED_BYTES };
    let mut stderr = BoundedBuffer { bytes: Vec::new(), max_length: MAX_CAPTURED_BYTES };
    let mut expected = None;
    let run_program = AssertUnwindSafe(|| -> io::Result<Report> {
        let read_sibling = |extension| {
            Some(path.with_extension(extension)).filter(|sibling| sibling.exists()).map(fs::read).transpose()
        };
        let input = read_sibling("in")?.unwrap_or_default();
        let directory = tempfile::TempDir::with_prefix("accsim-")?;
        expected = read_sibling("out")?;
        stdout.max_length += expected.as_ref().map_or(0, Vec::len);
        let program = match Program::load(&[path], load_options) {
            Ok(program) => program,
            Err(error) => return writeln!(stderr, "{error}").map(|()| error.into_parts().0),
        };
        let environment = Environment {
            arguments: vec![path.into()],
            directory: directory.path().into(),
            stdin: &mut &input[..],
            stdout: &mut stdout,
            stderr: &mut stderr,
        };
        let report = program.run_with_listener(options, environment, &baseline.select_program(path), &mut ());
        stderr.max_length += MAX_CAPTURED_BYTES;
        report
            .findings
            .iter()
            .chain(&report.error)
            .try_for_each(|diagnostic| writeln!(stderr, "{}\n", program.render(diagnostic)))?;
        Ok(report)
    });
    let create_failure_report = |message| Report::from_load_error(Outcome::Invalid, Diagnostic::error(message));
    let (report, has_panicked) = match panic::catch_unwind(run_program) {
        Ok(result) => {
            (result.unwrap_or_else(|cause| create_failure_report(format!("cannot set up the test: {cause}"))), false)
        }
        Err(_) => (create_failure_report("accsim panicked, which is a bug in accsim".into()), true),
    };
    let (verdict, reason) = suite::compute_verdict(&report, &stdout.bytes, expected.as_deref());
    let verdict = if has_panicked { Verdict::Crash } else { verdict };
    stdout.bytes.truncate(MAX_CAPTURED_BYTES);
    let name = path.display().to_string();
    let seconds = start.elapsed().as_millis() as f64 / 1000.0;
    TestCaseResult { name, verdict, reason, seconds, report, stdout: stdout.bytes, stderr: stderr.bytes }
}

/// Discards the bytes beyond `max_length`, since a program's output can be unbounded.
struct BoundedBuffer {
    bytes: Vec<u8>,
    max_length: usize,
}

impl Write for BoundedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.extend(&bytes[..bytes.len().min(self.max_length - self.bytes.len())]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
