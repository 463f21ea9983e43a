//! The edits that reports propose compile, and remove their bugs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::project::Project;
use crate::runner::{ProgramRunner, RunResult};

/// Bounds the edits of one program, so that an edit with no effect fails the test.
const MAX_EDIT_COUNT: usize = 12;

fn get_findings(result: &RunResult) -> &[Value] {
    result.report["findings"].as_array().unwrap()
}

/// The kind and the variable of a finding, without subscripts.
fn get_subject(finding: &Value) -> (String, String) {
    let variable = finding["variable"].as_str().unwrap_or_default().split(['(', '[']).next().unwrap();
    (finding["kind"].as_str().unwrap().into(), variable.into())
}

/// Returns the new source, and the number that line `line` has in it.
fn apply_edit(source: &str, edit: &Value, line: u64) -> (String, u64) {
    let [index, start, end] = ["line", "column", "end_column"].map(|key| edit[key].as_u64().unwrap() as usize - 1);
    let text = edit["text"].as_str().unwrap();
    let mut lines: Vec<_> = source.lines().map(str::to_owned).collect();
    lines[index].replace_range(start..end, text);
    let added_count = if line > index as u64 { text.matches('\n').count() } else { 0 };
    (lines.join("\n") + "\n", line + added_count as u64)
}

/// Applies the first edit of `original`, the result of the program `path`, and repeats that until none is left.
///
/// Each edit must remove its finding, and the last must leave only findings that `original` has. If it leaves none, the
/// program must print the contents of `fixed_output`, where that is given.
pub fn assert_edits_remove_their_findings(path: &Path, original: &RunResult, fixed_output: Option<&Path>) {
    let find_editable =
        |result: &RunResult| get_findings(result).iter().find(|finding| finding["help"].get("edit").is_some()).cloned();
    if find_editable(original).is_none() {
        return;
    }
    let name = path.file_name().unwrap().to_str().unwrap();
    let mut source = fs::read_to_string(path).unwrap();
    let mut result = original.clone();
    for edit_count in 0.. {
        let Some(finding) = find_editable(&result) else { break };
        assert!(edit_count < MAX_EDIT_COUNT, "the edits do not end:\n{source}");
        let line;
        (source, line) = apply_edit(&source, &finding["help"]["edit"], finding["line"].as_u64().unwrap());
        let project = Project::new(&[(name, &source)]);
        result = ProgramRunner::new(project.get_path(name)).run_with_flags("");
        let is_remaining = |other: &Value| other["line"] == line && get_subject(other) == get_subject(&finding);
        let is_removed = result.report.get("error").is_none() && !get_findings(&result).iter().any(is_remaining);
        assert!(is_removed, "{} does not remove its finding:\n{source}\n{}", finding["help"], result.stderr);
    }
    let [before, after] =
        [original, &result].map(|result| get_findings(result).iter().map(get_subject).collect::<BTreeSet<_>>());
    assert!(after.is_subset(&before), "the edits cause a new finding:\n{source}\n{}", result.stderr);
    if let Some(fixed_output) = fixed_output.filter(|_| after.is_empty()) {
        let expected = fs::read_to_string(fixed_output).unwrap();
        assert_eq!(String::from_utf8_lossy(&result.stdout), expected, "the edits hide the bug:\n{source}");
    }
}
