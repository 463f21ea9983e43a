//! The verdicts of `accsim test`, as lines, JSON and JUnit XML.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use bstr::ByteSlice;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;
use serde_json::{Value, json};

use super::text::escape_control_characters;
use crate::diagnostics::Level;
use crate::report::messages::phrases::format_count;
use crate::report::{Outcome, Report};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Pass,
    WrongStatus,
    WrongOutput,
    Finding,
    DoesNotCompile,
    Unsupported,
    Limit,
    /// accsim itself failed.
    Crash,
}

/// One program's result.
#[derive(Debug, Serialize)]
pub struct TestCaseResult {
    pub name: String,
    pub verdict: Verdict,
    /// One line; empty for a pass.
    pub reason: String,
    pub seconds: f64,
    pub report: Report,
    /// A prefix of the program's standard output.
    #[serde(skip)]
    pub stdout: Vec<u8>,
    /// A prefix of the program's standard error, followed by accsim's diagnostics.
    #[serde(skip)]
    pub stderr: Vec<u8>,
}

/// The verdict on a run, and the reason for it.
pub fn compute_verdict(report: &Report, stdout: &[u8], expected: Option<&[u8]>) -> (Verdict, String) {
    let finding = report.findings.iter().find(|finding| finding.level == Level::Error);
    let verdict = match report.outcome {
        Outcome::Invalid => Verdict::DoesNotCompile,
        Outcome::Unsupported => Verdict::Unsupported,
        Outcome::Limit | Outcome::Interrupted => Verdict::Limit,
        _ if finding.is_some() => Verdict::Finding,
        _ if report.exit_code != 0 => return (Verdict::WrongStatus, format!("exit status {}", report.exit_code)),
        _ => match expected.and_then(|expected| describe_difference(stdout, expected)) {
            Some(reason) => return (Verdict::WrongOutput, reason),
            None => Verdict::Pass,
        },
    };
    let cause = report.error.as_ref().or(finding).map(ToString::to_string).unwrap_or_default();
    // A compiler's first error with a source location is more specific than accsim's own first line.
    let line = cause.lines().skip(1).find(|line| line.contains(": error: ")).or(cause.lines().next());
    (verdict, line.unwrap_or_default().into())
}

/// Describes the first line that differs. CRLF line ends and a missing final newline are ignored.
fn describe_difference(actual: &[u8], expected: &[u8]) -> Option<String> {
    let mut actual = actual.lines();
    let mut expected = expected.strip_prefix(b"\xef\xbb\xbf").unwrap_or(expected).lines();
    let show = |line: Option<&[u8]>| {
        line.map_or("the end".into(), |line| format!("{:?}", line[..line.len().min(200)].as_bstr()))
    };
    let pairs = std::iter::repeat_with(|| (actual.next(), expected.next())).take_while(|&pair| pair != (None, None));
    let (index, (actual, expected)) = pairs.enumerate().find(|(_, (actual, expected))| actual != expected)?;
    Some(format!("line {}: expected {}, found {}", index + 1, show(expected), show(actual)))
}

impl TestCaseResult {
    pub fn format_line(&self) -> String {
        let colour = if self.verdict == Verdict::Pass { anstyle::AnsiColor::Green } else { anstyle::AnsiColor::Red };
        let style = colour.on_default();
        let reason = if self.reason.is_empty() { "" } else { ": " };
        format!(
            "{style}{:16}{style:#} {}\n",
            self.verdict,
            escape_control_characters(&format!("{}{reason}{}", self.name, self.reason))
        )
    }
}

fn count_verdicts(cases: &[TestCaseResult]) -> BTreeMap<Verdict, u64> {
    let mut totals = BTreeMap::new();
    cases.iter().for_each(|case| *totals.entry(case.verdict).or_default() += 1);
    totals
}

/// `unfinished` is the number of programs that an interrupt left without a verdict.
pub fn format_summary(cases: &[TestCaseResult], unfinished: usize) -> String {
    let mut parts: Vec<_> = count_verdicts(cases).iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    parts.extend((unfinished > 0).then(|| format!("{unfinished} not run")));
    let colon = if parts.is_empty() { "" } else { ": " };
    format!("{}{colon}{}\n", format_count((cases.len() + unfinished) as u64, "program"), parts.join(", "))
}

pub fn create_json(cases: &[TestCaseResult], unfinished: usize) -> Value {
    json!({"version": 1, "totals": count_verdicts(cases), "not_run": unfinished, "programs": cases})
}

/// `skipped_names` are the programs that an interrupt left without a verdict.
pub fn write_junit(cases: &[TestCaseResult], skipped_names: &[String], file: &mut dyn Write) -> io::Result<()> {
    let mut suite = TestSuite::new("accsim");
    for case in cases {
        let mut status = match case.verdict {
            Verdict::Pass => TestCaseStatus::success(),
            Verdict::WrongStatus | Verdict::WrongOutput | Verdict::Finding => {
                TestCaseStatus::non_success(NonSuccessKind::Failure)
            }
            _ => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        status.set_type(case.verdict.to_string()).set_message(&case.reason);
        let mut test = TestCase::new(&case.name, status);
        test.set_classname("accsim").set_time(Duration::from_secs_f64(case.seconds));
        if case.verdict != Verdict::Pass {
            test.set_system_out_lossy(&case.stdout).set_system_err_lossy(&case.stderr);
        }
        suite.add_test_case(test);
    }
    for name in skipped_names {
        let mut status = TestCaseStatus::skipped();
        status.set_message("not run: accsim was interrupted");
        let mut test = TestCase::new(name, status);
        test.set_classname("accsim");
        suite.add_test_case(test);
    }
    quick_junit::Report::new("accsim").add_test_suite(suite).serialize(file).map_err(io::Error::other)
}
