//! `accsim run`.

use std::ffi::OsString;
use std::io::{self, BufReader, BufWriter, IsTerminal, LineWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use accsim_sim::Event;
use clap::{Args, ValueEnum};
use signal_hook::consts::SIGPIPE;

use super::CommandResult;
use super::console::Console;
use super::flags::ExecutionFlags;
use super::output::OutputFile;
use crate::driver::expansion;
use crate::driver::load::LoadOptions;
use crate::driver::program::{LoadError, Program, RunListener};
use crate::interpreter::Options;
use crate::report::formats::stats::TransferStatistics;
use crate::report::formats::timeline::Timeline;
use crate::report::formats::trace::TraceFormatter;
use crate::report::formats::{sarif, text};
use crate::report::{Baseline, Diagnostic, Outcome, Report, ReportContext, SourceFiles, status};
use crate::runtime::Environment;
use crate::runtime::mpi::{LaunchedJob, Launcher};
use crate::system::polled::Polled;

#[derive(Args)]
pub struct RunCommand {
    /// Fortran, C and C++ sources in any order, or IR; `-` is IR on standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    /// Run each `// -----` part of one IR file that defines the entry point as its own program, until one fails
    #[arg(long, help_heading = "Compilation")]
    split_input_file: bool,
    /// The name of the file and the text of its part that is being run.
    #[arg(skip)]
    part: Option<(String, Vec<u8>)>,
    /// Write the findings and the outcome as JSON, however the run ends
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Option<PathBuf>,
    /// Write the findings as SARIF, for code scanning
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    sarif: Option<PathBuf>,
    /// Write how often each directive ran, as LCOV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    coverage: Option<PathBuf>,
    /// Print each action of each directive, with the reference counters
    #[arg(long, help_heading = "Output")]
    trace: bool,
    /// Print what each directive transferred, the peak of device memory, and wasted work
    #[arg(long, help_heading = "Output")]
    stats: bool,
    /// Write an HTML page of device lifetimes, transfers, kernels and findings
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    timeline: Option<PathBuf>,
    /// Print an intermediate form of the program instead of running it
    #[arg(long, value_name = "FORM", help_heading = "Output")]
    #[arg(conflicts_with_all = ["report", "sarif", "coverage", "trace", "stats", "timeline"])]
    emit: Option<EmittedForm>,
    /// The system's MPI library, for a run under mpirun or srun [default: the launcher's usual one]
    #[arg(long, value_name = "PATH", env = "ACCSIM_MPI_LIBRARY", help_heading = "Device")]
    mpi_library: Option<PathBuf>,
    #[command(flatten)]
    flags: ExecutionFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum EmittedForm {
    /// The lowered code of every procedure
    Code,
}

/// Prints findings and trace lines as they occur, and collects the statistics and the timeline.
struct RunMonitor<'a> {
    console: &'a Console,
    trace: Option<TraceFormatter>,
    stats: Option<TransferStatistics>,
    timeline: Option<Timeline>,
}

impl RunListener for RunMonitor<'_> {
    fn on_finding(&mut self, finding: &Diagnostic, context: ReportContext<'_>) {
        if !finding.is_reported_at_exit() {
            self.console.print_diagnostic(finding, context.sources);
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.record_finding(finding, context);
        }
    }

    fn on_final_finding(&mut self, finding: &Diagnostic, context: ReportContext<'_>) {
        self.console.print_diagnostic(finding, context.sources);
    }

    fn on_event(&mut self, event: &Event, rank: Option<usize>, context: ReportContext<'_>) {
        if let Some(line) = self.trace.as_mut().and_then(|trace| trace.format_line(event, rank, context)) {
            self.console.print_stderr(&line);
        }
        if let Some(stats) = &mut self.stats {
            stats.record_event(event, rank, context);
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.record_event(event, rank, context);
        }
    }
}

impl RunCommand {
    pub fn execute(mut self, console: &Console) -> CommandResult {
        if !self.split_input_file {
            return self.execute_program(console);
        }
        let (name, parts) = expansion::read_parts(&self.files, &self.flags.get_load_options(console))?;
        for part in parts {
            self.part = Some((name.clone(), part));
            if let status @ 1.. = self.execute_program(console)? {
                return Ok(status);
            }
        }
        Ok(0)
    }

    fn load_program(&self, options: &LoadOptions) -> Result<Program, LoadError> {
        match &self.part {
            Some((name, text)) => Program::parse_with_options(name, text.clone(), options),
            None => Program::load(&self.files, options),
        }
    }

    fn execute_program(&mut self, console: &Console) -> CommandResult {
        if let Some(EmittedForm::Code) = self.emit {
            return self.print_code(console);
        }
        let launcher = Launcher::from_environment();
        let rank = launcher.map_or(0, |launcher| launcher.rank);
        if rank > 0 {
            let paths = [&mut self.report, &mut self.sarif, &mut self.coverage, &mut self.timeline];
            paths.into_iter().flatten().for_each(|path| add_rank_suffix(path, rank));
        }
        let inputs: Vec<_> = self.files.iter().chain(self.flags.get_baseline_path()).cloned().collect();
        let [json, sarif, coverage, timeline_file] =
            OutputFile::open_reports([&self.report, &self.sarif, &self.coverage, &self.timeline], &inputs, console)?;
        let baseline = self.flags.load_baseline();
        console.catch_signals();
        let mut monitor = RunMonitor {
            console,
            trace: self.trace.then(TraceFormatter::default),
            stats: self.stats.then(TransferStatistics::default),
            timeline: timeline_file.as_ref().map(|_| Timeline::default()),
        };
        let mut job = None;
        let report = match (self.flags.get_run_options(console), baseline) {
            (Ok(options), Ok(baseline)) => self.load_and_run(options, &baseline, &mut monitor, launcher, &mut job),
            (Err(error), _) | (_, Err(error)) => {
                print_outcome(Report::from_load_error(Outcome::Invalid, *error), &SourceFiles::new(&[]), console)
            }
        };
        let title = self.files[0].display().to_string();
        let is_successful = !matches!(report.outcome, Outcome::Invalid | Outcome::Interrupted);
        // Rank 0 has the findings of the whole job.
        let [json, sarif] = [json, sarif].map(|file| file.filter(|_| rank == 0 || job.is_none()));
        // A write error in one file must not prevent the others.
        let write_results = [
            json.map(|file| file.write_json(&report)),
            sarif.map(|file| file.write_json(&sarif::create_log([&report].into_iter(), is_successful))),
            coverage.map(|file| file.write_contents(|file| report.coverage.write_lcov(file))),
            timeline_file
                .zip(monitor.timeline)
                .map(|(file, timeline)| file.write_contents(|file| timeline.write_html(&title, file))),
        ];
        // The launcher may kill the other ranks as soon as one exits, so all first write their files.
        job.and_then(Arc::into_inner).into_iter().for_each(LaunchedJob::finalize);
        write_results.into_iter().flatten().collect::<Result<(), _>>().map(|()| report.exit_code)
    }

    fn print_code(&self, console: &Console) -> CommandResult {
        let options = self.flags.get_run_options(console)?;
        match self.load_program(&self.flags.get_load_options(console)) {
            Ok(program) => console.print_stdout(&program.format_code(&options)?),
            Err(error) => {
                let (report, sources) = error.into_parts();
                Ok(print_outcome(report, &sources, console).exit_code)
            }
        }
    }

    fn join_job(&self, launcher: Launcher, options: &Options) -> Result<Arc<LaunchedJob>, Box<Diagnostic>> {
        if options.rank_count > 1 {
            let error = Diagnostic::error(format!(
                "--ranks is {}, but a launcher started this process as one rank",
                options.rank_count
            ));
            return Err(Box::new(error.with_help("use either --ranks, or mpirun or srun")));
        }
        let job = launcher.join_job(self.mpi_library.as_deref()).map_err(|message| {
            Diagnostic::error(message)
                .with_help("set ACCSIM_MPI_LIBRARY to the launcher's library, or use `accsim mpiexec`")
        })?;
        Ok(Arc::new(job))
    }

    /// Sets `job` if the program uses MPI and has a `launcher`.
    fn load_and_run(
        &self,
        mut options: Options,
        baseline: &Baseline,
        monitor: &mut RunMonitor<'_>,
        launcher: Option<Launcher>,
        job: &mut Option<Arc<LaunchedJob>>,
    ) -> Report {
        let console = monitor.console;
        let mut load_options = self.flags.get_load_options(console);
        load_options.omits_unreachable_code = options.optimize && self.coverage.is_none();
        let program = match self.load_program(&load_options) {
            Ok(program) => program,
            Err(error) => {
                let (report, sources) = error.into_parts();
                return print_outcome(report, &sources, console);
            }
        };
        match launcher.filter(|_| program.uses_mpi()).map(|launcher| self.join_job(launcher, &options)).transpose() {
            Ok(joined_job) => *job = joined_job,
            Err(error) => {
                return print_outcome(Report::from_load_error(Outcome::Invalid, *error), program.sources(), console);
            }
        }
        options.launched_job.clone_from(job);
        options.machine.trace = self.trace || self.stats || self.timeline.is_some();
        options.coverage = self.coverage.is_some();
        if let Some(time_limit) = options.time_limit {
            console.start_timeout(time_limit);
        }
        // Line buffering interleaves standard output correctly with a trace, and is too slow for a file.
        let is_interactive = io::stdout().is_terminal() || self.trace;
        let stdout: &mut (dyn Write + Send) = if is_interactive {
            &mut LineWriter::new(Polled(io::stdout()))
        } else {
            &mut BufWriter::with_capacity(64 << 10, Polled(io::stdout()))
        };
        let environment = Environment {
            arguments: [self.files[0].clone().into()].into_iter().chain(self.arguments.clone()).collect(),
            directory: ".".into(),
            stdin: &mut BufReader::with_capacity(64 << 10, Polled(io::stdin())),
            stdout,
            stderr: &mut Polled(io::stderr()),
        };
        let report = program.run_with_listener(&options, environment, baseline, monitor);
        if let Some(stats) = &monitor.stats {
            console.print_stderr(&(stats.format_text() + "\n"));
        }
        // Skips the slow deallocation of a large program, since the process is about to exit.
        let program = Box::leak(Box::new(program));
        print_outcome(report, program.sources(), console)
    }
}

/// Renames `report.json` to `report.rank1.json`. A device such as `/dev/stdout` keeps its name.
fn add_rank_suffix(path: &mut PathBuf, rank: usize) {
    if path.starts_with("/dev") || path.exists() && !path.is_file() {
        return;
    }
    let extension = path.extension().map(OsString::from);
    path.set_extension(format!("rank{rank}"));
    path.add_extension(extension.unwrap_or_default());
}

/// Prints the warnings, the error and the summary of `report`, and sets its exit code after a signal.
fn print_outcome(mut report: Report, sources: &SourceFiles, console: &Console) -> Report {
    if let Some(signal) = console.get_signal().filter(|_| report.outcome == Outcome::Interrupted) {
        report.exit_code = status::from_signal(signal);
    }
    if report.exit_code != status::from_signal(SIGPIPE) || report.outcome != Outcome::Interrupted {
        for finding in report.findings.iter().filter(|finding| !finding.is_reported_at_exit()) {
            text::render_group_note(finding).iter().for_each(|note| console.print_stderr(note));
        }
        for diagnostic in report.warnings.iter().chain(&report.error) {
            console.print_diagnostic(diagnostic, sources);
        }
        text::render_summary(&report.findings).iter().for_each(|line| console.print_stderr(line));
    }
    report
}
