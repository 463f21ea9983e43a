//! Directive lines that flang or a rewrite ignores, wholly or in part, without a diagnostic.

use std::ops::Range;

use bstr::ByteSlice;

use super::lexer;
use super::source::SourceForm;
use crate::link::ignored::{IgnoreReason, IgnoredDirective};

/// An identifier that no program uses. It is followed by the index of a directive and by `z`.
const MARKER: &str = "accsimignoreddirective";

/// Appends the ignored directives of `text` to `directives`, and returns `text` with a marker in place of each.
/// The markers that remain after preprocessing identify the directives that no conditional excludes.
pub fn mark_directives(file: &str, text: &[u8], form: SourceForm, directives: &mut Vec<IgnoredDirective>) -> Vec<u8> {
    let mut marked_text = Vec::with_capacity(text.len());
    for (line_text, line) in text.trim_start_with(|character| character == '\u{feff}').lines_with_terminator().zip(1..)
    {
        match classify_line(line_text.trim_ascii_end(), form) {
            Some((reason, span)) => {
                marked_text.extend(format!("      {MARKER}{}z\n", directives.len()).bytes());
                directives.push(IgnoredDirective { reason, file: file.into(), line, span });
            }
            None => marked_text.extend(line_text),
        }
    }
    marked_text
}

/// The indices of the markers in `preprocessed_text`.
pub fn find_markers(preprocessed_text: &[u8]) -> impl Iterator<Item = usize> {
    let suffixes = preprocessed_text.split_str(MARKER).skip(1);
    suffixes.filter_map(|suffix| suffix.split_once_str("z")?.0.to_str().ok()?.parse().ok())
}

/// Whether the `text` after a sentinel is NVIDIA's `compare`, which checks device data against a run on the host.
pub fn is_vendor_directive(text: &[u8]) -> bool {
    let arguments = lexer::strip_keyword(text.trim_ascii_start(), "compare");
    arguments.is_some_and(|rest| rest.starts_with(b"(") || lexer::strip_keyword(rest, "all").is_some())
}

fn classify_line(line: &[u8], form: SourceForm) -> Option<(IgnoreReason, Range<usize>)> {
    let indentation = lexer::find_comment_start(line, form != SourceForm::Free)?;
    let comment = &line[indentation + 1..];
    if lexer::strip_keyword(comment, "$omp").is_some_and(|rest| lexer::strip_keyword(rest, "target").is_some()) {
        return Some((IgnoreReason::OpenMpTarget, indentation..line.len()));
    }
    if is_vendor_directive(lexer::strip_keyword(comment, "$acc")?) {
        return Some((IgnoreReason::VendorExtension, indentation..line.len()));
    }
    let SourceForm::Fixed { line_length } = form else { return None };
    if indentation > 0 {
        return Some((IgnoreReason::IndentedSentinel, indentation..line.len()));
    }
    // flang does not truncate a directive after a tab.
    let (kept, excess) = line.split_at_checked(line_length.max(lexer::SENTINEL.len()))?;
    if kept[1..].contains(&b'!') || kept.contains(&b'\t') {
        return None;
    }
    let code = excess.split_str("!").next()?.trim_ascii();
    let is_sequence_number = kept.ends_with(b" ")
        && code.len() <= 8
        && code.iter().all(u8::is_ascii_alphanumeric)
        && code.last().is_some_and(u8::is_ascii_digit);
    // Code for both source forms has `&` after the last column.
    let is_harmless = code.is_empty() || code == b"&" || is_sequence_number;
    (!is_harmless).then_some((IgnoreReason::Truncated(line_length), line_length..line.len()))
}
