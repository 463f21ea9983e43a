//! Runs a test case in accsim's own interpreter, and compares the result with the model's prediction.

use std::fmt::Write;
use std::io;
use std::panic::{self, AssertUnwindSafe};

use super::export::build_module;
use super::mismatch::Mismatch;
use super::sequence::DEVICE_COUNT;
use super::test_case::TestCase;
use crate::diagnostics::{FindingKind, TerminationReason};
use crate::interpreter::Options;
use crate::runtime::Environment;

/// A finding's statement index and kind.
type StatementFinding = (usize, FindingKind);

pub fn create_run_options() -> Options {
    let mut options = Options { watched: false, ..Options::default() };
    options.machine.device_count = DEVICE_COUNT;
    options
}

/// Checks `case` with and without optimization.
pub fn check_case(case: &TestCase) -> Option<Mismatch> {
    check_case_in_mode(case, true).or_else(|| check_case_in_mode(case, false))
}

/// Requires the predicted output and stale reads or, if `case` has a planted bug, that bug as the first finding.
pub fn check_case_in_mode(case: &TestCase, optimize: bool) -> Option<Mismatch> {
    let mut output = Vec::new();
    let mut messages = String::new();
    let symptom = match panic::catch_unwind(AssertUnwindSafe(|| run_case(case, optimize, &mut output))) {
        Ok((findings, termination)) => {
            let symptom = find_symptom(case, &findings, &termination, &output)?;
            for (statement_index, kind) in findings {
                let _ = writeln!(messages, "{kind} at statement {}", statement_index.wrapping_add(1));
            }
            let _ = writeln!(messages, "{termination:?}");
            symptom
        }
        Err(_) => Mismatch::PANIC.into(),
    };
    Some(Mismatch { symptom, output: String::from_utf8_lossy_owned(output), messages })
}

fn run_case(case: &TestCase, optimize: bool, output: &mut Vec<u8>) -> (Vec<StatementFinding>, TerminationReason) {
    let module = build_module(&case.statements);
    let environment = Environment {
        arguments: Vec::new(),
        directory: Default::default(),
        stdin: &mut io::empty(),
        stdout: output,
        stderr: &mut io::sink(),
    };
    let result =
        crate::driver::run_module(&module, &Options { optimize, ..create_run_options() }, environment, &mut ());
    let get_index = |site| result.sites.find_location(site).map_or(usize::MAX, |location| location.line as usize - 1);
    let findings = result.findings.iter().map(|finding| (get_index(finding.site), finding.kind)).collect();
    (findings, result.termination_reason)
}

fn find_symptom(
    case: &TestCase,
    findings: &[StatementFinding],
    termination: &TerminationReason,
    output: &[u8],
) -> Option<String> {
    if let Some(bug) = case.planted_bug {
        let is_detected = findings.first() == Some(&(bug.statement_index, bug.kind));
        return (!is_detected).then(|| format!("missed the planted {}", bug.kind));
    }
    let expected = &case.expected;
    for &(statement_index, kind) in findings {
        let is_expected_read =
            expected.stale_reads.iter().any(|read| read.statement_index == statement_index && read.kind == kind);
        let is_expected_leak = kind == FindingKind::LeakedMapping && expected.leaks_mapping;
        if !is_expected_read && !is_expected_leak {
            return Some(format!("false {kind}"));
        }
    }
    if !matches!(termination, TerminationReason::Exited(0)) {
        return Some("did not reach the end".into());
    }
    if output != expected.output.as_bytes() {
        return Some(Mismatch::WRONG_OUTPUT.into());
    }
    let mut required_reads = expected.stale_reads.iter().filter(|read| read.must_be_reported);
    let missed_read = required_reads.find(|read| !findings.contains(&(read.statement_index, read.kind)))?;
    Some(format!("missed {}", missed_read.kind))
}
