//! Checks the full report of each finding. An example is a diff from an invalid program to its fixed version.
//!
//! The invalid program marks its finding with `! expect: KIND`, so that blessing a snapshot cannot remove the finding.

use std::fs;
use std::path::Path;

use accsim::diagnostics::FindingKind;
use accsim::report::explain::{ExampleDiff, Explanation};

use crate::edits::assert_edits_remove_their_findings;
use crate::project::{CommandResult, Project, assert_snapshot};
use crate::runner::{ProgramRunner, RunResult, read_annotations};

fn run_program(file: &str, program: &str) -> (CommandResult, Project) {
    let project = Project::new(&[(file, program)]);
    let flags = program.lines().next().and_then(|line| line.strip_prefix("! flags:")).unwrap_or_default();
    (project.run_shell(&format!("accsim run {file} --report report.json {flags}")), project)
}

/// Returns the kind of the first finding.
fn check_example(name: &str, file: &str, example: &ExampleDiff<'_>) -> String {
    let (CommandResult { status, stdout, stderr }, project) = run_program(file, &example.format_faulty_program());
    let result = RunResult { status, stdout: stdout.into(), stderr, report: project.read_json("report.json") };
    let mut actual = result.list_findings();
    actual.dedup();
    let expected = read_annotations(&project.get_path(file), " expect: ");
    assert!(!actual.is_empty() && actual == expected, "{name}: {actual:?}\n{}", result.stderr);
    let has_error = result.report["findings"].as_array().unwrap().iter().any(|finding| finding["level"] == "error");
    assert_eq!(result.status, Some(has_error.into()), "{name}");
    assert_snapshot(&format!("{name}.stderr"), &result.stderr);

    let (fixed, _) = run_program(file, &example.format_fixed_program());
    assert_eq!((fixed.status, &*fixed.get_unexpected_stderr()), (Some(0), ""), "{name}'s fixed version");
    assert_edits_remove_their_findings(&project.get_path(file), &result, None);
    actual.remove(0).1
}

pub fn check_explanation(kind: FindingKind) {
    assert_eq!(check_example(kind.into(), "example.f90", &Explanation::from_kind(kind).example), kind.to_string());
}

/// `path` has the form `NAME.EXTENSION.diff`.
pub fn check_example_file(path: &Path) {
    let (name, extension) = path.file_stem().unwrap().to_str().unwrap().split_once('.').unwrap();
    let file = format!("example.{extension}");
    let diff = fs::read_to_string(path).unwrap();
    check_example(name, &file, &ExampleDiff(&diff));
    let project = Project::new(&[(&file, &ExampleDiff(&diff).format_faulty_program())]);
    ProgramRunner::new(project.get_path(&file)).assert_matches_reference_mode("");
}
