//! Splits the output of `flang -E` into statements, and locates their characters in the user's files.
//!
//! That output joins continuation lines, indents by at least 6 columns and wraps at column 72, so only the line on
//! which a statement starts can be taken from it.

use std::fs;
use std::rc::Rc;

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::statement::SourceStatement;
use crate::frontend::flang::lexer::{
    LineColumn, SENTINEL, SEQUENCE_COLUMN, SourceCharacter, find_comment_start, scan_characters,
};

pub fn read_statements(preprocessed: &[u8], is_fixed_form: bool) -> Vec<SourceStatement> {
    let mut statements = Vec::new();
    let mut source_files = HashMap::new();
    let mut file = Rc::<[u8]>::default();
    let mut next_line = 1;
    let mut lines = preprocessed.lines();
    while let Some(line) = lines.next() {
        if let Some((path, number)) = parse_line_marker(line) {
            file = path.map_or(file, Rc::from);
            next_line = number;
            continue;
        }
        let first_line = next_line;
        next_line += 1;
        let mut text = line.to_vec();
        while text.ends_with(b"&")
            && let Some((_, continuation)) = lines.next().and_then(|line| line.split_once_str("&"))
        {
            text.pop();
            text.extend_from_slice(continuation);
            next_line += 1;
        }
        let mut characters = scan_characters(&text);
        let source_lines = source_files.entry(file.clone()).or_insert_with(|| read_lines(&file));
        locate_characters(&mut characters, source_lines, first_line, is_fixed_form);
        for part in characters.split(|character| character.byte == b';' && !character.is_literal) {
            let Some(first) = part.first() else { continue };
            let start = first.position.unwrap_or(LineColumn { line: first_line, column: 0 });
            statements.push(SourceStatement::new(file.clone(), start, part.to_vec()));
        }
    }
    statements
}

/// Parses `#line "path" number`, whose path is optional.
fn parse_line_marker(line: &[u8]) -> Option<(Option<&[u8]>, usize)> {
    let (path, number) = line.strip_prefix(b"#line")?.rsplit_once_str(" ")?;
    let path = path.strip_prefix(b" \"").and_then(|path| path.strip_suffix(b"\""));
    Some((path, number.to_str().ok()?.parse().ok()?))
}

/// Returns no lines if `path` is not a readable file, as after a `#line` directive of the user's.
pub fn read_lines(path: &[u8]) -> Vec<Vec<u8>> {
    let path = path.to_path().ok().filter(|path| path.is_file());
    let text = path.and_then(|path| fs::read(path).ok()).unwrap_or_default();
    text.lines().map(Vec::from).collect()
}

/// Sets the position of each character up to the first that differs from the source, as a macro's expansion does.
fn locate_characters(characters: &mut [SourceCharacter], lines: &[Vec<u8>], first_line: usize, is_fixed_form: bool) {
    let is_directive = characters.first().is_some_and(|character| character.byte == b'!');
    let mut remaining = characters.iter_mut().skip(if is_directive { SENTINEL.len() } else { 0 }).peekable();
    for (text, line) in lines.iter().zip(1..).skip(first_line.saturating_sub(1)) {
        let is_continuation = line > first_line;
        let start = match find_code_start(text, is_directive, is_continuation, is_fixed_form) {
            Some(start) => start,
            None if is_continuation => continue,
            None => return,
        };
        for (column, &byte) in text.iter().enumerate().skip(start) {
            if let Some(character) = remaining.next_if(|character| character.byte.eq_ignore_ascii_case(&byte)) {
                character.position = Some(LineColumn { line, column });
                // The preprocessor drops blanks in fixed form, where they still mark the word boundaries.
                let follows_blank = text[..column].last().is_some_and(u8::is_ascii_whitespace);
                character.follows_blank |= is_fixed_form && follows_blank && !character.is_literal;
            } else if byte == b'!' || is_fixed_form && column >= SEQUENCE_COLUMN {
                break;
            } else if byte != b'&' && !byte.is_ascii_whitespace() {
                return;
            }
        }
        if remaining.peek().is_none() {
            return;
        }
    }
}

/// Gives each character of `directive` that has no position the one after its predecessor. Returns whether any had none.
pub fn locate_expanded_characters(directive: &mut SourceStatement) -> bool {
    let mut previous = LineColumn { column: SENTINEL.len(), ..directive.start };
    let mut has_expansion = false;
    for character in &mut directive.characters[SENTINEL.len()..] {
        has_expansion |= character.position.is_none();
        let next = LineColumn { column: previous.column + 1 + usize::from(character.follows_blank), ..previous };
        previous = *character.position.get_or_insert(next);
    }
    has_expansion
}

/// The column after any sentinel and fixed-form continuation mark, or `None` for a comment line.
fn find_code_start(line: &[u8], is_directive: bool, is_continuation: bool, is_fixed_form: bool) -> Option<usize> {
    let first = line.iter().position(|byte| !byte.is_ascii_whitespace())?;
    let is_comment = find_comment_start(line, is_fixed_form).is_some();
    if is_directive {
        let has_sentinel = is_comment && line[first..].get(..SENTINEL.len())?.contains(&b'$');
        return has_sentinel.then_some(first + SENTINEL.len() + usize::from(is_fixed_form));
    }
    (!is_comment).then_some(first + usize::from(is_fixed_form && is_continuation))
}
