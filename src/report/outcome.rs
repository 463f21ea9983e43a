//! The report of a run.

use std::io;

use serde::{Deserialize, Serialize};

use super::context::ReportContext;
use super::formats::coverage::DirectiveCoverage;
use super::messages::warning;
use super::{Baseline, Diagnostic, FindingGroups, messages};
use crate::diagnostics::{Level, RunResult, TerminationReason};
use crate::frontend::IgnoredDirective;

/// The version of the JSON format. Adding a field does not change it.
pub(super) const VERSION: u32 = 1;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// The program ran to its end, or to a STOP.
    Exited,
    /// The last finding stopped it.
    Stopped,
    /// The input could not be read, compiled or verified.
    Invalid,
    /// The input is valid, but needs what accsim does not support.
    Unsupported,
    /// A limit was reached.
    Limit,
    /// A signal ended the run, or its output could not be written.
    Interrupted,
}

/// The exit statuses that are not the program's own.
pub mod status {
    pub const FINDING: i32 = 1;
    pub const INVALID: i32 = 2;
    pub const UNSUPPORTED: i32 = 3;
    pub const LIMIT: i32 = 4;

    /// The status that a shell reports for a process that signal `number` killed.
    pub const fn from_signal(number: i32) -> i32 {
        128 + number
    }
}

/// What a run found. It serialises to the JSON that `--report` writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    version: u32,
    pub outcome: Outcome,
    /// The exit status of `accsim run`.
    pub exit_code: i32,
    /// In order of first occurrence.
    pub findings: Vec<Diagnostic>,
    /// The findings that `--baseline` accepts. They are not in `findings`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<Diagnostic>,
    /// What the run did not check. These are not findings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Diagnostic>,
    /// Why the run did not reach its end, unless a finding says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Diagnostic>,
    #[serde(skip)]
    pub(crate) coverage: DirectiveCoverage,
}

impl Report {
    #[doc(hidden)]
    pub fn new(context: ReportContext<'_>, run: &RunResult<'_>, ignored_directives: &[IgnoredDirective]) -> Self {
        Self::with_baseline(context, run, ignored_directives, &Baseline::default())
    }

    pub(crate) fn with_baseline(
        context: ReportContext<'_>,
        run: &RunResult<'_>,
        ignored_directives: &[IgnoredDirective],
        baseline: &Baseline,
    ) -> Self {
        let mut groups = FindingGroups::new(baseline);
        for finding in &run.findings {
            groups.add_finding(context, finding);
        }
        let (findings, accepted) = groups.into_diagnostics(context);
        let has_errors = findings.iter().any(|finding| finding.level == Level::Error);
        let (outcome, exit_code) = match &run.termination_reason {
            TerminationReason::Exited(_) if has_errors => (Outcome::Exited, status::FINDING),
            TerminationReason::Exited(program_status) => (Outcome::Exited, program_status & 0xff),
            TerminationReason::Stopped => (Outcome::Stopped, status::FINDING),
            TerminationReason::NoEntryPoint => (Outcome::Invalid, status::INVALID),
            TerminationReason::Unsupported { .. } | TerminationReason::Undefined { .. } => {
                (Outcome::Unsupported, status::UNSUPPORTED)
            }
            TerminationReason::Limit { .. } | TerminationReason::TooManyRanks(_) => (Outcome::Limit, status::LIMIT),
            TerminationReason::Interrupted { .. } | TerminationReason::Aborted => {
                (Outcome::Interrupted, status::from_signal(signal_hook::consts::SIGINT))
            }
            TerminationReason::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                (Outcome::Interrupted, status::from_signal(signal_hook::consts::SIGPIPE))
            }
            TerminationReason::Output(_) => (Outcome::Interrupted, status::INVALID),
        };
        let mut warnings = warning::describe_ignored_directives(ignored_directives, context.sources);
        warnings.extend(warning::describe_unchecked_routines(context, &run.unchecked_routines));
        if outcome == Outcome::Exited && run.findings.is_empty() && !run.has_executed_openacc {
            warnings.push(warning::describe_missing_openacc());
        }
        Self {
            version: VERSION,
            outcome,
            exit_code,
            findings,
            accepted,
            warnings,
            coverage: DirectiveCoverage::new(context, &run.directive_counts),
            error: messages::describe_termination(context, &run.termination_reason).map(|error| Diagnostic {
                ranks: run.rank.filter(|_| error.position.is_some()).into_iter().collect(),
                ..error
            }),
        }
    }

    /// The report of a program that failed to load.
    pub(crate) fn from_load_error(outcome: Outcome, error: Diagnostic) -> Self {
        let exit_code = match outcome {
            Outcome::Unsupported => status::UNSUPPORTED,
            Outcome::Limit => status::LIMIT,
            Outcome::Interrupted => status::from_signal(signal_hook::consts::SIGINT),
            _ => status::INVALID,
        };
        Self {
            version: VERSION,
            outcome,
            exit_code,
            findings: Vec::new(),
            accepted: Vec::new(),
            coverage: DirectiveCoverage::default(),
            warnings: Vec::new(),
            error: Some(error),
        }
    }
}
