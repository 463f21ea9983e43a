//! flang's diagnostics for a rewritten copy of the source.

use std::ops::Range;

use super::reader::read_lines;
use super::statement::SourceStatement;
use crate::frontend::flang::lexer::LineColumn;

/// The errors of the attempts to compile a file, which select the rewrites of the next attempt.
#[derive(Default)]
pub struct RejectionLog {
    lines: Vec<(Option<LineColumn>, String)>,
}

/// Parses `path:line:column: ..` and `.. loc("path":line:column)`. Also returns the text before the line number.
fn parse_position(text: &str) -> Option<(&str, LineColumn)> {
    text.match_indices(':').find_map(|(index, _)| {
        let mut fields = text[index + 1..].split([':', ')']);
        let line = fields.next()?.parse().ok()?;
        let column = fields.next()?.parse::<usize>().ok()?.checked_sub(1)?;
        Some((&text[..index], LineColumn { line, column }))
    })
}

impl RejectionLog {
    pub fn add_diagnostics(&mut self, diagnostics: &str) {
        for line in diagnostics.lines().filter(|line| !line.starts_with(' ')) {
            self.lines.push((parse_position(line).map(|(_, position)| position), line.to_owned()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn contains(&self, message: &str) -> bool {
        self.lines.iter().any(|(_, text)| text.contains(message))
    }

    fn iter_positions(&self, message: &str) -> impl Iterator<Item = LineColumn> {
        self.lines.iter().filter(move |(_, text)| text.contains(message)).filter_map(|&(position, _)| position)
    }

    /// Whether an error with `message` is at a character in `range` of `statement`.
    pub fn has_error_in(&self, statement: &SourceStatement, range: Range<usize>, message: &str) -> bool {
        let characters = &statement.characters[range];
        self.iter_positions(message).any(|error| characters.iter().any(|character| character.position == Some(error)))
    }

    /// Whether an error with `message` is on a line of `statement`.
    pub fn has_error_on(&self, statement: &SourceStatement, message: &str) -> bool {
        let has_line = |line| {
            let mut positions = statement.characters.iter().filter_map(|character| character.position);
            statement.start.line == line || positions.any(|position| position.line == line)
        };
        self.iter_positions(message).any(|error| has_line(error.line))
    }
}

/// Replaces each source line that `diagnostics` quote by the line of the user's file.
pub fn restore_quoted_lines(diagnostics: &str) -> String {
    let mut lines = Vec::new();
    let mut original_line = None;
    for line in diagnostics.lines() {
        let is_quotation = line.starts_with("  ");
        lines.push(original_line.take().filter(|_| is_quotation).unwrap_or_else(|| line.to_owned()));
        if !is_quotation && let Some((path, position)) = parse_position(line) {
            let text = read_lines(path.as_bytes()).into_iter().nth(position.line.saturating_sub(1));
            original_line = text.map(|text| format!("  {}", String::from_utf8_lossy(&text)));
        }
    }
    lines.join("\n")
}
