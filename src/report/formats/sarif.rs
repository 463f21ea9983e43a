//! Findings as SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::diagnostics::FindingKind;
use crate::report::explain::Explanation;
use crate::report::{Diagnostic, Note, Position, Report};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Serialize)]
struct SarifLog<R> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [SarifRun<R>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun<R> {
    tool: Value,
    invocations: [Value; 1],
    column_kind: &'static str,
    results: R,
}

/// Creates each result while it is written, since its JSON value is much larger than the finding.
struct StreamedResults<I>(I);

impl<'a, I: Iterator<Item = &'a Report> + Clone> Serialize for StreamedResults<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone().flat_map(|report| &report.findings).map(create_result))
    }
}

/// `is_successful` describes accsim's invocation, and not the programs. GitHub rejects a log in which it is false.
pub fn create_log<'a>(reports: impl Iterator<Item = &'a Report> + Clone, is_successful: bool) -> impl Serialize {
    let rules: Vec<_> = FindingKind::VARIANTS.iter().map(|&kind| create_rule(kind)).collect();
    let results = StreamedResults(reports.clone());
    let mut notifications: Vec<_> =
        reports.flat_map(|report| report.warnings.iter().chain(&report.error)).map(create_notification).collect();
    if is_successful {
        // A notification of level `error` means that the invocation failed (SARIF 2.1.0, 3.20.21).
        for notification in &mut notifications {
            notification["level"] = "warning".into();
        }
    }
    let run = SarifRun {
        tool: json!({"driver": {"name": "accsim", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}}),
        invocations: [json!({"executionSuccessful": is_successful, "toolExecutionNotifications": notifications})],
        column_kind: "unicodeCodePoints",
        results,
    };
    SarifLog { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }
}

fn create_rule(kind: FindingKind) -> Value {
    let explanation = Explanation::from_kind(kind);
    // GitHub limits a description to 1,024 characters.
    let first_paragraph = explanation.details.split("\n\n").next().unwrap_or_default();
    json!({
        "id": kind.to_string(),
        "shortDescription": {"text": explanation.summary},
        "fullDescription": {"text": first_paragraph.replace('\n', " ")},
        "help": {"text": explanation.format_text()},
        "defaultConfiguration": {"level": kind.default_level().to_string()},
    })
}

/// In a message, braces are placeholders and brackets are links.
fn create_message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]")})
}

fn create_artifact_location(file: &str) -> Value {
    let path = utf8_percent_encode(file.trim_start_matches("./"), ESCAPED);
    json!({"uri": if file.starts_with('/') { format!("file://{path}") } else { path.to_string() }})
}

fn create_region(position: &Position) -> Value {
    json!({"startLine": position.line.max(1), "startColumn": position.column, "endColumn": position.end_column})
}

fn create_location(position: &Position) -> Value {
    json!({"physicalLocation": {"artifactLocation": create_artifact_location(&position.file), "region": create_region(position)}})
}

fn create_notification(diagnostic: &Diagnostic) -> Value {
    let remarks =
        diagnostic.notes.iter().filter(|note| note.position.is_none()).map(|note| format!("note: {}", note.message));
    let help = diagnostic.help.iter().map(|help| format!("help: {}", help.message));
    let text: Vec<_> = [diagnostic.message.clone()].into_iter().chain(remarks).chain(help).collect();
    json!({
        "level": diagnostic.level.to_string(),
        "message": create_message(&text.join("\n")),
        "locations": diagnostic.position.iter().map(create_location).collect::<Vec<_>>(),
    })
}

fn create_result(finding: &Diagnostic) -> Value {
    let related = |(id, note): (usize, &Note)| {
        let mut related = create_location(note.position.as_ref()?);
        related["id"] = id.into();
        related["message"] = create_message(&note.message);
        Some(related)
    };
    let mut result = create_notification(finding);
    result["ruleId"] = finding.kind.map(<&str>::from).into();
    result["occurrenceCount"] = finding.count.into();
    let mut notes = [&finding.notes[..], &finding.stack].concat();
    for other in &finding.related {
        notes.push(Note {
            message: format!("with the same cause: {}", other.message),
            position: other.position.clone(),
        });
    }
    result["relatedLocations"] = notes.iter().enumerate().filter_map(related).collect();
    if let Some(help) = &finding.help
        && let Some(edit) = &help.edit
    {
        let replacement =
            json!({"deletedRegion": create_region(&edit.position), "insertedContent": {"text": edit.text}});
        let change =
            json!({"artifactLocation": create_artifact_location(&edit.position.file), "replacements": [replacement]});
        result["fixes"] = json!([{"description": create_message(&help.message), "artifactChanges": [change]}]);
    }
    result
}
