//! Diagnostics in rustc's style. The text has ANSI colors, which `anstream` strips unless the stream is a terminal.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level as Style, Origin, Patch, Renderer, Snippet};
use indexmap::IndexMap;

use crate::diagnostics::{FindingKind, Level};
use crate::report::messages::phrases::{describe_ranks, format_count};
use crate::report::{Diagnostic, Edit, Position, SourceFiles};

/// The number of context lines on each side of an annotated line.
const CONTEXT_LINES: u32 = 1;
/// The number of findings with the same cause that a diagnostic lists.
const MAX_RELATED_FINDINGS: usize = 8;

/// Replaces control characters, since names and messages can come from the input.
pub fn escape_control_characters(text: &str) -> String {
    text.chars()
        .map(|character| if character.is_control() && !"\n\t".contains(character) { '\u{fffd}' } else { character })
        .collect()
}

fn get_style(level: Level) -> Style<'static> {
    if level == Level::Error { Style::ERROR } else { Style::WARNING }
}

/// The lines of a file around some positions. Other lines are empty, since the renderer folds them.
struct SourceExcerpt {
    text: String,
    first: u32,
    starts: Vec<usize>,
}

impl SourceExcerpt {
    /// `None` if the file does not have these lines.
    fn new(sources: &SourceFiles, positions: &[&Position]) -> Option<Self> {
        let file = sources.load_text(&positions.first()?.file);
        let lines = positions.iter().map(|position| position.line);
        let first = lines.clone().min()?;
        let last = lines.clone().max()?;
        file.get_line(first).and(file.get_line(last))?;
        let mut excerpt = Self { text: String::new(), first, starts: Vec::new() };
        for line in first..=last {
            excerpt.starts.push(excerpt.text.len());
            if lines.clone().any(|shown| shown.abs_diff(line) <= CONTEXT_LINES) {
                excerpt.text += &file.get_line(line)?;
            }
            excerpt.text.push('\n');
        }
        Some(excerpt)
    }

    fn get_byte_range(&self, position: &Position) -> Range<usize> {
        let start = self.starts[(position.line - self.first) as usize];
        let line = self.text[start..].split('\n').next().unwrap_or_default();
        let offset = |column: u32| line.char_indices().nth(column as usize - 1).map_or(line.len(), |(index, _)| index);
        start + offset(position.column)..start + offset(position.end_column)
    }

    fn create_snippet<T: Clone>(&self, file: &str) -> Snippet<'static, T> {
        Snippet::source(self.text.clone()).line_start(self.first as usize).path(escape_control_characters(file))
    }
}

pub fn render_diagnostic(diagnostic: &Diagnostic, sources: &SourceFiles) -> String {
    // Lines after the first are the output of another tool.
    let (message, quoted) = diagnostic.message.split_once('\n').unwrap_or((&diagnostic.message, ""));
    let mut title = get_style(diagnostic.level).primary_title(message);
    if let Some(kind) = diagnostic.kind {
        title = title.id(<&str>::from(kind));
    }

    let mut files = IndexMap::<&str, Vec<_>>::new();
    let primary = diagnostic.position.iter().map(|position| (position, &diagnostic.label, AnnotationKind::Primary));
    let history = diagnostic.notes.iter();
    let history = history.filter_map(|note| Some((note.position.as_ref()?, &note.message, AnnotationKind::Context)));
    for mark in primary.chain(history) {
        files.entry(&mark.0.file).or_default().push(mark);
    }

    let mut elements = Vec::<Element<'_>>::new();
    let mut notes = Vec::new();
    if !quoted.is_empty() {
        elements.push(Style::NOTE.no_name().message(escape_control_characters(quoted)).into());
    }
    for (file, marks) in files {
        if let Some(excerpt) = SourceExcerpt::new(sources, &marks.iter().map(|mark| mark.0).collect::<Vec<_>>()) {
            let annotations = marks.iter().map(|&(position, label, kind)| {
                kind.span(excerpt.get_byte_range(position))
                    .label(Some(label).filter(|label| !label.is_empty()).map(|label| escape_control_characters(label)))
            });
            elements.push(excerpt.create_snippet(file).annotations(annotations).into());
            continue;
        }
        for (position, label, kind) in marks {
            if kind == AnnotationKind::Primary {
                let origin = Origin::path(escape_control_characters(file)).line(position.line as usize);
                elements.push(origin.char_column(position.column as usize).into());
                notes.extend(Some(label.clone()).filter(|label| !label.is_empty()));
            } else {
                notes.push(format!("{position}: {label}"));
            }
        }
    }
    // A deadlock has a note for each rank.
    if !diagnostic.ranks.is_empty() && diagnostic.kind != Some(FindingKind::Deadlock) {
        notes.push(format!("on {}", describe_ranks(&diagnostic.ranks)));
    }
    notes.extend(diagnostic.notes.iter().filter(|note| note.position.is_none()).map(|note| note.message.clone()));
    notes.extend(format_related_findings(diagnostic));
    notes.extend(diagnostic.stack.iter().map(|frame| match &frame.position {
        Some(position) => format!("{} at {position}", frame.message),
        None => frame.message.clone(),
    }));
    elements.extend(notes.iter().map(|note| Style::NOTE.message(escape_control_characters(note)).into()));

    let mut edit = None;
    if let Some(help) = &diagnostic.help {
        match help.edit.as_ref().and_then(|edit| create_patch(edit, sources)) {
            Some(patch) => {
                edit = Some(Style::HELP.secondary_title(escape_control_characters(&help.message)).element(patch))
            }
            None => elements.push(Style::HELP.message(escape_control_characters(&help.message)).into()),
        }
    }
    let groups: Vec<_> = [title.elements(elements)].into_iter().chain(edit).collect();
    Renderer::styled().render(&groups)
}

/// Lists the findings that have the same cause as `diagnostic`, unless there is none.
fn format_related_findings(diagnostic: &Diagnostic) -> Option<String> {
    let mut items = Vec::new();
    for related in diagnostic.related.iter().take(MAX_RELATED_FINDINGS) {
        let variable = related.variable.as_ref().map(|variable| format!("`{variable}`"));
        let position = related.position.as_ref().map(|position| format!("at {}:{}", position.file, position.line));
        items.push(variable.into_iter().chain(position).collect::<Vec<_>>().join(" "));
    }
    if diagnostic.related.len() > MAX_RELATED_FINDINGS {
        items.push(format!("and {} more in the JSON report", diagnostic.related.len() - MAX_RELATED_FINDINGS));
    }
    (!items.is_empty()).then(|| format!("the same cause affects {}", items.join(", ")))
}

/// What a group of findings has gained since its first member was printed, if anything.
pub fn render_group_note(diagnostic: &Diagnostic) -> Option<String> {
    let related = format_related_findings(diagnostic)?;
    let position = diagnostic.position.as_ref().map_or(String::new(), |position| format!(" at {position}"));
    let title = format!("besides the `{}`{position}, {related}", diagnostic.kind?);
    // This help names every variable of the group, unlike the one that was printed.
    let help = diagnostic.help.as_ref().filter(|_| diagnostic.kind == Some(FindingKind::FreedWhileMapped));
    let help = help.map(|help| Style::HELP.message(escape_control_characters(&help.message)));
    Some(Renderer::styled().render(&[Style::NOTE.primary_title(title).elements(help)]) + "\n")
}

fn create_patch<'a>(edit: &'a Edit, sources: &SourceFiles) -> Option<Snippet<'a, Patch<'a>>> {
    let excerpt = SourceExcerpt::new(sources, &[&edit.position])?;
    let snippet = Snippet::source(excerpt.text.clone()).line_start(excerpt.first as usize);
    Some(
        snippet
            .path(escape_control_characters(&edit.position.file))
            .patch(Patch::new(excerpt.get_byte_range(&edit.position), &edit.text)),
    )
}

/// The last line of a run that has findings.
pub fn render_summary(findings: &[Diagnostic]) -> Option<String> {
    let worst = findings.iter().map(|finding| finding.level).max()?;
    let levels = [Level::Error, Level::Warning].into_iter().filter_map(|level| {
        let count = findings.iter().filter(|finding| finding.level == level).count();
        (count > 0).then(|| format_count(count as u64, &level.to_string()))
    });
    let mut line = format!("accsim found {}", levels.collect::<Vec<_>>().join(" and "));
    let occurrences = findings.iter().fold(0, |sum, finding| finding.count.saturating_add(sum));
    if occurrences > findings.len() as u64 {
        line += &format!(", met {occurrences} times in all");
    }
    if let Some(kind) = findings.iter().find(|finding| finding.level == worst).and_then(|finding| finding.kind) {
        line += &format!("; see `accsim explain {kind}`");
    }
    Some(Renderer::styled().render(&[Group::with_title(get_style(worst).primary_title(line))]))
}
