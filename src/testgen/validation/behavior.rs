//! The observable behavior of a run, and the comparison of two.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use bstr::ByteSlice;

use crate::diagnostics::FindingKind;
use crate::report::{Diagnostic, Outcome, Report, format_count};
use crate::testgen::mismatch::Mismatch;

/// The size of the largest scalar, a complex number of two 128-bit parts.
const MAX_SCALAR_BYTES: u64 = 32;

/// Transfers are compared by these fields, since a pass may change addresses and the order within a directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TransferKey {
    pub rank: Option<usize>,
    pub device: usize,
    pub is_to_host: bool,
    pub byte_count: u64,
}

impl TransferKey {
    pub fn may_be_scalar(self) -> bool {
        self.byte_count <= MAX_SCALAR_BYTES
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TransferCounts {
    pub total: u64,
    /// The transfers by implicit clauses whose size is that of a scalar.
    pub implicit_scalars: u64,
}

pub struct Behavior {
    pub report: Report,
    pub output: Vec<u8>,
    /// The files that the run left in its working directory.
    pub file_hashes: BTreeMap<PathBuf, blake3::Hash>,
    pub transfers: BTreeMap<TransferKey, TransferCounts>,
    pub duration: Duration,
}

/// Formats `diagnostic` without the name of its temporary file.
pub fn describe_diagnostic(diagnostic: &Diagnostic) -> String {
    let kind = diagnostic.kind.map_or(String::new(), |kind| format!("{kind}: "));
    let line = diagnostic.position.as_ref().map_or(String::new(), |position| format!(" (line {})", position.line));
    format!("{kind}{}{line}", diagnostic.message)
}

impl Behavior {
    /// Whether the program exited, or a finding stopped it.
    pub fn is_complete(&self) -> bool {
        matches!(self.report.outcome, Outcome::Exited | Outcome::Stopped)
    }

    pub fn has_same_output(&self, other: &Self) -> bool {
        self.output == other.output && self.file_hashes == other.file_hashes
    }

    pub fn describe_error(&self) -> String {
        self.report.error.as_ref().map(describe_diagnostic).unwrap_or_default()
    }

    pub fn collect_finding_kinds(&self) -> BTreeSet<FindingKind> {
        self.report.findings.iter().filter_map(|finding| finding.kind).collect()
    }

    /// Returns the findings whose kinds `other` lacks.
    fn list_extra_findings(&self, other: &Self) -> impl Iterator<Item = (FindingKind, &Diagnostic)> {
        let known_kinds = other.collect_finding_kinds();
        let findings = self.report.findings.iter().filter_map(|finding| Some((finding.kind?, finding)));
        findings.filter(move |(kind, _)| !known_kinds.contains(kind))
    }

    /// Describes how `transformed` differs. The symptom is the first difference, and the messages list them all.
    pub fn compare_with(&self, transformed: &Self) -> Option<Mismatch> {
        let mut differences = Vec::new();
        if transformed.report.outcome == Outcome::Limit {
            differences.push(("no termination".into(), transformed.describe_error()));
        }
        let mut reported_kinds = BTreeSet::new();
        for (kind, finding) in transformed.list_extra_findings(self) {
            if reported_kinds.insert(kind) {
                differences.push((format!("new {kind}"), format!("new {}", describe_diagnostic(finding))));
            }
        }
        // Output and transfers are not comparable if only one of the programs runs to its end.
        if transformed.report.outcome != Outcome::Exited && self.report.outcome == Outcome::Exited {
            if differences.is_empty() {
                differences.push(("early termination".into(), "a finding stops the program".into()));
            }
        } else {
            differences.extend(self.compare_output(transformed).map(|text| (Mismatch::WRONG_OUTPUT.into(), text)));
            differences.extend(self.compare_files(transformed).map(|text| ("different files".into(), text)));
            for (kind, finding) in self.list_extra_findings(transformed) {
                if reported_kinds.insert(kind) {
                    differences.push((format!("lost {kind}"), format!("lost {}", describe_diagnostic(finding))));
                }
            }
            differences.extend(self.compare_transfers(transformed).map(|text| ("different transfers".into(), text)));
            let [expected, actual] = [self, transformed].map(|behavior| behavior.report.exit_code);
            if differences.is_empty() && expected != actual {
                differences.push(("different exit status".into(), format!("exit status {expected} became {actual}")));
            }
        }
        let symptom = differences.first()?.0.clone();
        let messages = differences.into_iter().map(|(_, message)| message + "\n").collect();
        Some(Mismatch { symptom, output: transformed.output.to_str_lossy().into(), messages })
    }

    fn compare_output(&self, transformed: &Self) -> Option<String> {
        let mut expected_lines = self.output.lines_with_terminator();
        let mut actual_lines = transformed.output.lines_with_terminator();
        let quote = |line: Option<&[u8]>| {
            line.map_or("nothing".into(), |line| format!("`{:.200}`", line.to_str_lossy().trim()))
        };
        for line_number in 1.. {
            let expected = expected_lines.next();
            let actual = actual_lines.next();
            if expected != actual {
                return Some(format!("output line {line_number}: {} became {}", quote(expected), quote(actual)));
            }
            expected?;
        }
        None
    }

    fn compare_files<'a>(&'a self, transformed: &'a Self) -> impl Iterator<Item = String> {
        let paths: BTreeSet<_> = self.file_hashes.keys().chain(transformed.file_hashes.keys()).collect();
        paths.into_iter().filter_map(move |path| {
            let difference = match [self, transformed].map(|run| run.file_hashes.get(path)) {
                [None, _] => "is new",
                [_, None] => "is missing",
                [before, after] if before != after => "has other contents",
                _ => return None,
            };
            Some(format!("the file `{}` {difference}", path.display()))
        })
    }

    fn compare_transfers<'a>(&'a self, transformed: &'a Self) -> impl Iterator<Item = String> {
        let keys: BTreeSet<_> = self.transfers.keys().chain(transformed.transfers.keys()).collect();
        keys.into_iter().filter_map(move |key| {
            let [before, after] = [self, transformed].map(|run| run.transfers.get(key).copied().unwrap_or_default());
            // accsim passes a scalar that `kernels` only reads by value, where a pass adds its implicit `copy`.
            if (before.total..=before.total + after.implicit_scalars).contains(&after.total) {
                return None;
            }
            let direction = if key.is_to_host { "from" } else { "to" };
            let rank = key.rank.map_or(String::new(), |rank| format!(" of rank {rank}"));
            let size = format_count(key.byte_count, "byte");
            Some(format!(
                "transfers of {size} {direction} device {}{rank}: {} became {}",
                key.device, before.total, after.total
            ))
        })
    }
}
