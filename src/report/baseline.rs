//! The findings of an earlier JSON report, which a run accepts without regard to their lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path};

use hashbrown::{HashMap, HashSet};
use serde::Deserialize;

use super::diagnostic::{Diagnostic, Position};
use super::outcome::VERSION;
use super::source::strip_subscripts;
use crate::diagnostics::FindingKind;

/// The report of `accsim run`, which has `findings`, or that of `accsim test`, which has `programs`.
#[derive(Deserialize)]
#[serde(expecting = "an object with the field `findings` or `programs`")]
struct StoredReport {
    version: u32,
    findings: Option<Vec<StoredFinding>>,
    #[serde(default)]
    accepted: Vec<StoredFinding>,
    programs: Option<Vec<StoredProgram>>,
}

#[derive(Deserialize)]
struct StoredProgram {
    name: String,
    report: StoredReport,
}

#[derive(Deserialize)]
#[serde(expecting = "a finding")]
struct StoredFinding {
    kind: String,
    file: Option<String>,
    variable: Option<String>,
    procedure: Option<String>,
    #[serde(default)]
    related: Vec<StoredRelatedFinding>,
}

#[derive(Deserialize)]
struct StoredRelatedFinding {
    file: Option<String>,
    variable: Option<String>,
    procedure: Option<String>,
}

/// What identifies a finding after lines have moved, and after the project has moved to another directory.
#[derive(Clone, PartialEq, Eq, Hash)]
struct FindingKey {
    kind: String,
    file_name: String,
    /// Without subscripts.
    variable: Option<String>,
    /// Version 0.1.0 did not write it.
    procedure: Option<String>,
}

impl FindingKey {
    fn new(kind: &str, file: Option<&str>, variable: Option<&str>, procedure: Option<&str>) -> Self {
        Self {
            kind: kind.into(),
            file_name: file.unwrap_or_default().rsplit('/').next().unwrap_or_default().into(),
            variable: variable.map(strip_subscripts),
            procedure: procedure.map(str::to_owned),
        }
    }
}

/// Each accepted finding, with the name of its program if it comes from a report of `accsim test`.
#[derive(Default)]
pub struct Baseline(Vec<(Option<String>, FindingKey)>);

impl Baseline {
    pub(crate) fn from_file(path: &Path) -> Result<Self, Box<Diagnostic>> {
        let create_error = |cause: &dyn std::fmt::Display| {
            let error = Diagnostic::from_file_error("read the baseline", path, cause);
            Box::new(error.with_help("a baseline is a JSON report that `--report FILE` wrote"))
        };
        let report = read_report(path).map_err(|cause| create_error(&cause))?;
        let mut baseline = Self::default();
        baseline.add_report(report, None).map_err(|cause| create_error(&cause))?;
        Ok(baseline)
    }

    fn add_report(&mut self, report: StoredReport, program_name: Option<&str>) -> Result<(), String> {
        if report.version != VERSION {
            return Err(format!("its `version` is {}, and only {VERSION} is supported", report.version));
        }
        if report.findings.is_none() && report.programs.is_none() {
            return Err("it has no field `findings` or `programs`".into());
        }
        for finding in report.findings.into_iter().flatten().chain(report.accepted) {
            let StoredFinding { kind, file, variable, procedure, related } = finding;
            for member in [StoredRelatedFinding { file, variable, procedure }].into_iter().chain(related) {
                let key = FindingKey::new(
                    &kind,
                    member.file.as_deref(),
                    member.variable.as_deref(),
                    member.procedure.as_deref(),
                );
                self.0.push((program_name.map(str::to_owned), key));
            }
        }
        for program in report.programs.into_iter().flatten() {
            self.add_report(program.report, Some(&program.name))?;
        }
        Ok(())
    }

    /// Omits the findings of the other programs of a suite. Either path may have more leading directories.
    pub(crate) fn select_program(&self, path: &Path) -> Self {
        let is_same_program = |name: &String| {
            let [stored, current] = [Path::new(name), path]
                .map(|path| path.components().rev().take_while(|component| matches!(component, Component::Normal(_))));
            stored.zip(current).all(|(first, second)| first == second)
        };
        Self(self.0.iter().filter(|(name, _)| name.as_ref().is_none_or(is_same_program)).cloned().collect())
    }
}

fn read_report(path: &Path) -> io::Result<StoredReport> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    let mut reader = BufReader::new(File::open(path)?);
    if reader.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        reader.consume(BYTE_ORDER_MARK.len());
    }
    serde_json::from_reader(reader)
        .map_err(|cause| io::Error::other(format!("it is not a report in UTF-8 JSON: {cause}")))
}

pub enum BaselineMatch {
    Accepted,
    /// Earlier findings of the run have used all the matching entries.
    Exhausted,
    Absent,
}

/// Lets each entry of a baseline accept one finding.
pub struct BaselineMatcher {
    unused_counts: HashMap<FindingKey, usize>,
    /// The lines that an entry with no procedure has matched.
    legacy_lines: HashSet<(String, u32)>,
}

impl BaselineMatcher {
    pub fn new(baseline: &Baseline) -> Self {
        let mut unused_counts = HashMap::new();
        for (_, key) in &baseline.0 {
            *unused_counts.entry(key.clone()).or_default() += 1;
        }
        Self { unused_counts, legacy_lines: HashSet::new() }
    }

    pub fn match_finding(&mut self, finding: &Diagnostic) -> BaselineMatch {
        let kind = finding.kind.map_or("", <&str>::from);
        let file = finding.position.as_ref().map(|position| position.file.as_str());
        let key = FindingKey::new(kind, file, finding.variable.as_deref(), finding.procedure.as_deref());
        let legacy_key = FindingKey { procedure: None, ..key.clone() };
        // Version 0.1.0 reported only the first of the mapped variables that one statement frees.
        let freeing_line = finding.position.as_ref().filter(|_| finding.kind == Some(FindingKind::FreedWhileMapped));
        let freeing_line = freeing_line.map(|Position { file, line, .. }| (file.clone(), *line));
        let mut result = BaselineMatch::Absent;
        for key in [key, legacy_key] {
            match self.unused_counts.get_mut(&key) {
                Some(0) => result = BaselineMatch::Exhausted,
                Some(count) => {
                    *count -= 1;
                    self.legacy_lines.extend(freeing_line.filter(|_| key.procedure.is_none()));
                    return BaselineMatch::Accepted;
                }
                None => {}
            }
        }
        if freeing_line.is_some_and(|line| self.legacy_lines.contains(&line)) {
            BaselineMatch::Accepted
        } else {
            result
        }
    }
}
