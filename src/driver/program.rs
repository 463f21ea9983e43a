//! A loaded program, and its runs.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::{fmt, panic, thread};

use accsim_sim::{Event, Site};

use super::load::{LoadFailure, LoadOptions, ModuleLoader};
use super::memory_model::apply_memory_model;
use crate::abi::routine_names::RoutineName;
use crate::code::SiteTable;
use crate::diagnostics::TerminationReason;
use crate::diagnostics::{Finding, FindingKind};
use crate::frontend::IgnoredDirective;
use crate::interpreter::{Options, RunObserver};
use crate::ir::Module;
use crate::link::memory_model::MemoryModel;
use crate::link::symbols::ObjectSymbols;
use crate::report;
use crate::report::{Baseline, Diagnostic, FindingGroups, Outcome, Report, ReportContext, SourceFiles};
use crate::runtime::Environment;

/// A verified program. It can be run any number of times, from any thread.
#[derive(Debug)]
pub struct Program {
    module: Module,
    sources: SourceFiles,
    ignored_directives: Vec<IgnoredDirective>,
    memory_model: MemoryModel,
}

/// The error of [`Program::load`] and [`Program::parse`].
#[derive(Debug)]
pub struct LoadError(Box<(Report, SourceFiles)>);

impl LoadError {
    /// The report that `accsim run --report` would write. Its `error` field has the cause.
    pub fn report(&self) -> &Report {
        &self.0.0
    }

    pub(crate) fn into_parts(self) -> (Report, SourceFiles) {
        *self.0
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report().error.iter().try_for_each(|error| error.fmt(f))
    }
}

impl std::error::Error for LoadError {}

/// Receives the findings and events of a run as they occur.
pub(crate) trait RunListener: Send {
    /// The first finding of each cause, unless the baseline accepts it.
    fn on_finding(&mut self, _finding: &Diagnostic, _context: ReportContext<'_>) {}

    /// A finding that [`Diagnostic::is_reported_at_exit`], with all its occurrences.
    fn on_final_finding(&mut self, _finding: &Diagnostic, _context: ReportContext<'_>) {}

    /// An event of the machine, if tracing is enabled.
    fn on_event(&mut self, _event: &Event, _rank: Option<usize>, _context: ReportContext<'_>) {}
}

impl RunListener for () {}

impl Program {
    /// Reads Fortran source files, in any order, and files of IR. `-` is IR on standard input.
    pub fn load(files: &[impl AsRef<Path>], options: &LoadOptions) -> Result<Self, LoadError> {
        let files: Vec<_> = files.iter().map(|file| file.as_ref().to_owned()).collect();
        Self::load_with(&files, options, |loader| loader.load_files(&files))
    }

    /// Parses the IR `text`. `name` is its file name in reports.
    pub fn parse(name: &str, text: impl Into<Vec<u8>>) -> Result<Self, LoadError> {
        Self::parse_with_options(name, text.into(), &LoadOptions::default())
    }

    pub(crate) fn parse_with_options(name: &str, text: Vec<u8>, options: &LoadOptions) -> Result<Self, LoadError> {
        Self::load_with(&[], options, |loader| loader.parse_user_ir(name, text))
    }

    fn load_with(
        files: &[PathBuf],
        options: &LoadOptions,
        load_inputs: impl FnOnce(&mut ModuleLoader<'_>) -> Result<(), LoadFailure> + Send,
    ) -> Result<Self, LoadError> {
        let mut sources = SourceFiles::new(files);
        let mut ignored_directives = Vec::new();
        let mut memory_model = MemoryModel::default();
        let mut loader = ModuleLoader {
            options,
            sources: &mut sources,
            ignored_directives: &mut ignored_directives,
            memory_model: &mut memory_model,
            module: Module::default(),
            definitions: Default::default(),
            duplicate_error: None,
        };
        match run_with_nesting_limit(options.max_nesting, || {
            load_inputs(&mut loader).and_then(|()| loader.into_module())
        })
        .flatten()
        {
            Ok(module) => Ok(Self { module, sources, ignored_directives, memory_model }),
            Err(LoadFailure(outcome, error)) => {
                Err(LoadError(Box::new((Report::from_load_error(outcome, *error), sources))))
            }
        }
    }

    /// Runs the program in the current directory with no input, and returns its standard output too.
    pub fn run(&self, options: &Options) -> (Report, Vec<u8>) {
        let mut stdout = Vec::new();
        let environment = Environment {
            arguments: vec!["a.out".into()],
            directory: ".".into(),
            stdin: &mut io::empty(),
            stdout: &mut stdout,
            stderr: &mut io::sink(),
        };
        (self.run_in(options, environment), stdout)
    }

    /// Runs the program with the arguments, working directory and streams of `environment`.
    pub fn run_in(&self, options: &Options, environment: Environment<'_>) -> Report {
        self.run_with_listener(options, environment, &Baseline::default(), &mut ())
    }

    pub(crate) fn run_with_listener(
        &self,
        options: &Options,
        environment: Environment<'_>,
        baseline: &Baseline,
        listener: &mut dyn RunListener,
    ) -> Report {
        let options = &match apply_memory_model(self.memory_model, &self.module, &self.sources, options.clone()) {
            Ok(options) => options,
            Err(error) => return Report::from_load_error(Outcome::Unsupported, *error),
        };
        let run = || {
            let mut observer = ReportingObserver {
                sources: &self.sources,
                options,
                listener,
                groups: FindingGroups::new(baseline),
                reported_count: 0,
            };
            let mut outcome = super::run_module(&self.module, options, environment, &mut observer);
            if options.interrupt.load(Ordering::Relaxed)
                && let (TerminationReason::Stopped, Some(last)) =
                    (&outcome.termination_reason, outcome.findings.get(observer.reported_count))
            {
                outcome.termination_reason =
                    TerminationReason::Interrupted { site: last.site, stack: last.stack.clone() };
                outcome.findings.truncate(observer.reported_count);
            }
            let context = ReportContext { sites: &*outcome.sites, sources: &self.sources };
            let mut report = Report::with_baseline(context, &outcome, &self.ignored_directives, baseline);
            if let Some(job) = &options.launched_job
                && super::job::gather_reports(job, &mut report).is_err()
            {
                report.warnings.push(Diagnostic::warning("cannot merge the reports of the ranks"));
            }
            for finding in report.findings.iter().filter(|finding| finding.is_reported_at_exit()) {
                observer.listener.on_final_finding(finding, context);
            }
            report
        };
        run_with_stack_size(options.stack_size(), "--max-call-depth", run)
            .unwrap_or_else(|LoadFailure(outcome, error)| Report::from_load_error(outcome, *error))
    }

    /// The text of the lowered code of every defined procedure.
    pub(crate) fn format_code(&self, options: &Options) -> Result<String, Box<Diagnostic>> {
        let format = || crate::lower::format_code(&self.module, super::get_lowering_options(options));
        run_with_stack_size(options.stack_size(), "--max-call-depth", format).map_err(|LoadFailure(_, error)| error)
    }

    /// A diagnostic of this program as `accsim run` prints it, with its source lines and without colour.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        anstream::adapter::strip_str(&report::formats::text::render_diagnostic(diagnostic, &self.sources)).to_string()
    }

    /// Whether any procedure calls an MPI routine.
    pub(crate) fn uses_mpi(&self) -> bool {
        let symbols = ObjectSymbols::from_units(&self.module, &self.module.units);
        symbols.needed.iter().any(|symbol| RoutineName::decode(symbol).strip_mpi_prefix().is_some())
    }

    pub(crate) fn sources(&self) -> &SourceFiles {
        &self.sources
    }
}

/// Runs `task` on a thread whose stack suffices for IR with a nesting depth of `max_nesting`.
pub(crate) fn run_with_nesting_limit<T: Send>(
    max_nesting: usize,
    task: impl FnOnce() -> T + Send,
) -> Result<T, LoadFailure> {
    run_with_stack_size(max_nesting.saturating_mul(64 << 10).saturating_add(8 << 20), "--max-nesting", task)
}

/// Runs `task` on a thread with a stack of `bytes`. `flag` is the option that determines that size.
fn run_with_stack_size<T: Send>(bytes: usize, flag: &str, task: impl FnOnce() -> T + Send) -> Result<T, LoadFailure> {
    thread::scope(|scope| match thread::Builder::new().stack_size(bytes).spawn_scoped(scope, task) {
        Ok(thread) => Ok(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))),
        Err(cause) => {
            let error =
                Diagnostic::error(format!("cannot reserve a stack of {}: {cause}", bytesize::ByteSize(bytes as u64)));
            Err(LoadFailure(Outcome::Limit, Box::new(error.with_help(format!("lower {flag}")))))
        }
    })
}

/// Converts the interpreter's findings to diagnostics, and forwards them and the events to `listener`.
struct ReportingObserver<'a> {
    sources: &'a SourceFiles,
    options: &'a Options,
    listener: &'a mut dyn RunListener,
    groups: FindingGroups,
    reported_count: usize,
}

impl RunObserver for ReportingObserver<'_> {
    fn is_finding_enabled(&mut self, kind: FindingKind, site: Site, sites: &dyn SiteTable) -> bool {
        kind.ends_run() || !report::is_allowed(ReportContext { sites, sources: self.sources }, kind, site)
    }

    fn on_finding(&mut self, finding: &Finding, sites: &dyn SiteTable) {
        // An interrupt makes a blocked READ fail, which is not an error of the program.
        if finding.kind != FindingKind::ProgramError || !self.options.interrupt.load(Ordering::Relaxed) {
            let context = ReportContext { sites, sources: self.sources };
            if let Some(diagnostic) = self.groups.add_finding(context, finding) {
                self.listener.on_finding(diagnostic, context);
            }
            self.reported_count += 1;
        }
    }

    fn on_event(&mut self, event: &Event, rank: Option<usize>, sites: &dyn SiteTable) {
        self.listener.on_event(event, rank, ReportContext { sites, sources: self.sources });
    }
}
