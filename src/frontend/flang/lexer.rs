//! The lexical rules of Fortran's two source forms: comments, continuation lines, literals and names.

use std::ops::Range;

use bstr::ByteSlice;

/// The 0-based column at which the statement field of fixed form starts.
pub const STATEMENT_COLUMN: usize = 6;
/// The 0-based column at which the sequence field of fixed form starts.
pub const SEQUENCE_COLUMN: usize = 72;
pub const SENTINEL: &str = "!$acc";

/// The line counts from 1, and the column from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SourceCharacter {
    pub byte: u8,
    pub follows_blank: bool,
    /// Whether it is part of a character or Hollerith constant.
    pub is_literal: bool,
    /// `None` if a macro or a rewrite produced it.
    pub position: Option<LineColumn>,
}

/// Splits `text` into characters, without the blanks outside literals.
pub fn scan_characters(text: &[u8]) -> Vec<SourceCharacter> {
    let mut characters = Vec::new();
    let mut follows_blank = false;
    let mut index = 0;
    while let Some(&byte) = text.get(index) {
        if byte.is_ascii_whitespace() {
            follows_blank = true;
            index += 1;
            continue;
        }
        let literal_length = get_literal_length(&text[..index], &text[index..]);
        for &byte in text[index..].iter().take(literal_length.unwrap_or(1)) {
            characters.push(SourceCharacter {
                byte,
                follows_blank,
                is_literal: literal_length.is_some(),
                position: None,
            });
            follows_blank = false;
            index += 1;
        }
    }
    characters
}

/// The length of the literal that `rest` starts with. That of a Hollerith constant counts from its `h`.
fn get_literal_length(before: &[u8], rest: &[u8]) -> Option<usize> {
    match rest[0] {
        quote @ (b'\'' | b'"') => Some(memchr::memchr(quote, &rest[1..]).map_or(rest.len(), |index| index + 2)),
        b'h' | b'H' => {
            let digit_count = before.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
            let (context, digits) = before.split_at(before.len() - digit_count);
            let length: u16 = str::from_utf8(digits).ok()?.parse().ok()?;
            b"(,=/*".contains(context.trim_ascii_end().last()?).then_some(usize::from(length) + 1)
        }
        _ => None,
    }
}

/// One byte for each of `characters`: its lower case, or `"` in a literal.
pub fn to_code(characters: &[SourceCharacter]) -> String {
    let convert = |character: &SourceCharacter| match character.byte {
        byte if character.is_literal || !byte.is_ascii() => '"',
        byte => char::from(byte.to_ascii_lowercase()),
    };
    characters.iter().map(convert).collect()
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$@".contains(&byte)
}

/// The index of the character that makes all of `line` a comment, a directive or a preprocessor line.
pub fn find_comment_start(line: &[u8], is_fixed_form: bool) -> Option<usize> {
    let index = line.iter().position(|byte| !byte.is_ascii_whitespace())?;
    let is_comment = match line[index] {
        b'!' | b'#' => !is_fixed_form || index != STATEMENT_COLUMN - 1,
        b'c' | b'C' | b'*' => is_fixed_form && index == 0,
        _ => false,
    };
    is_comment.then_some(index)
}

/// If `text` starts with `keyword` in any case, returns the rest without leading blanks.
pub fn strip_keyword<'t>(text: &'t [u8], keyword: &str) -> Option<&'t [u8]> {
    let (prefix, rest) = text.split_at_checked(keyword.len())?;
    prefix.eq_ignore_ascii_case(keyword.as_bytes()).then(|| rest.trim_ascii_start())
}

/// Scans source `text` that is not preprocessed. Returns its statements in lower case, each after a `;`, without
/// blanks, comments and strings, and the offset in `text` of each byte.
pub fn scan_source_code(text: &[u8], is_fixed_form: bool) -> Vec<(u8, usize)> {
    let mut code = Vec::new();
    let mut next_line_start = 0;
    let mut follows_ampersand = false;
    let mut open_quote = None;
    for line in text.lines_with_terminator() {
        let line_start = next_line_start;
        next_line_start += line.len();
        let field =
            if is_fixed_form { find_fixed_form_field(line) } else { find_free_form_field(line, follows_ampersand) };
        let Some(StatementField { columns, is_continuation }) = field else { continue };
        if !is_continuation {
            code.push((b';', line_start));
            open_quote = None;
        }
        follows_ampersand = false;
        for (&byte, offset) in line[columns.clone()].iter().zip(line_start + columns.start..) {
            match byte {
                b'!' if open_quote.is_none() => break,
                _ if byte.is_ascii_whitespace() => continue,
                b'\'' | b'"' if open_quote.is_none_or(|quote| quote == byte) => open_quote = open_quote.xor(Some(byte)),
                _ if open_quote.is_none() && byte != b'&' && byte.is_ascii() => {
                    code.push((byte.to_ascii_lowercase(), offset))
                }
                _ => {}
            }
            follows_ampersand = byte == b'&';
        }
    }
    code
}

/// The part of a line that contains code.
struct StatementField {
    columns: Range<usize>,
    is_continuation: bool,
}

fn find_free_form_field(line: &[u8], is_continuation: bool) -> Option<StatementField> {
    let mut code = line.trim_ascii_start();
    let is_conditional = matches!(code, [b'!', b'$', b' ' | b'\t' | b'&', ..]);
    if is_conditional {
        code = &code["!$".len()..];
    } else if code.is_empty() || find_comment_start(line, false).is_some() {
        return None;
    }
    Some(StatementField { columns: line.len() - code.len()..line.len(), is_continuation })
}

fn find_fixed_form_field(line: &[u8]) -> Option<StatementField> {
    let is_conditional = matches!(line, [_, b'$', b' ', ..]);
    if line.trim_ascii().is_empty() || !is_conditional && find_comment_start(line, true).is_some() {
        return None;
    }
    let (start, is_continuation) = match line.iter().take(STATEMENT_COLUMN).position(|&byte| byte == b'\t') {
        Some(tab) if matches!(line.get(tab + 1), Some(b'1'..=b'9')) => (tab + 2, true),
        Some(tab) => (tab + 1, false),
        None => (STATEMENT_COLUMN, !b" 0".contains(line.get(STATEMENT_COLUMN - 1)?)),
    };
    let end = line.len().min(start + SEQUENCE_COLUMN - STATEMENT_COLUMN);
    Some(StatementField { columns: start..end, is_continuation })
}
