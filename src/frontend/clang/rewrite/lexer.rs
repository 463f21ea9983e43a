//! Splits C and C++ text into preprocessing tokens.

use std::ops::Range;

use bstr::ByteSlice;

const OPERATORS: [&str; 27] = [
    "<<=", ">>=", "...", "->*", "<=>", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", ".*", "##",
];

/// Yields the byte range of each token. A line feed is a token, unless it is escaped or inside a comment.
#[derive(Clone)]
pub struct Lexer<'t> {
    text: &'t [u8],
    pub offset: usize,
}

pub fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t [u8], offset: usize) -> Self {
        Self { text, offset }
    }

    /// The tokens before the next line feed, which is consumed.
    pub fn read_line(&mut self) -> Vec<Range<usize>> {
        let text = self.text;
        self.take_while(|token| text[token.start] != b'\n').collect()
    }

    fn skip_whitespace(&mut self) {
        loop {
            let rest = &self.text[self.offset..];
            self.offset += match rest {
                [b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c', ..] => 1,
                [b'\\', b'\n', ..] => 2,
                [b'\\', b'\r', b'\n', ..] => 3,
                [b'/', b'/', ..] => rest.find_byte(b'\n').unwrap_or(rest.len()),
                [b'/', b'*', comment @ ..] => comment.find("*/").map_or(rest.len(), |end| end + 4),
                _ => return,
            };
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        self.skip_whitespace();
        let start = self.offset;
        self.offset += measure_token(Some(&self.text[start..]).filter(|rest| !rest.is_empty())?);
        Some(start..self.offset)
    }
}

/// The length of the token at the start of the nonempty `text`.
fn measure_token(text: &[u8]) -> usize {
    match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => measure_number(text),
        [b'"' | b'\'', ..] => measure_literal(text),
        [b'(' | b')' | b'{' | b'}' | b',' | b';' | b'\n', ..] => 1,
        _ if is_identifier_byte(text[0]) => {
            let length = text.iter().position(|&byte| !is_identifier_byte(byte)).unwrap_or(text.len());
            match (&text[..length], &text[length..]) {
                (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", rest @ [b'"', ..]) => length + measure_raw_string(rest),
                (b"L" | b"u" | b"U" | b"u8", rest @ [b'"' | b'\'', ..]) => length + measure_literal(rest),
                _ => length,
            }
        }
        _ => {
            OPERATORS.iter().find(|operator| text.starts_with(operator.as_bytes())).map_or(1, |operator| operator.len())
        }
    }
}

fn measure_number(text: &[u8]) -> usize {
    let continues_number = |pair: &[u8]| match *pair {
        [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.' | b'\''] => true,
        _ => is_identifier_byte(pair[1]),
    };
    1 + text.windows(2).take_while(|pair| continues_number(pair)).count()
}

/// A literal that is not closed ends with its line.
fn measure_literal(text: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = text.get(length).filter(|&&byte| byte != b'\n') {
        length += if byte == b'\\' { 2 } else { 1 };
        if byte == text[0] {
            break;
        }
    }
    length.min(text.len())
}

fn measure_raw_string(text: &[u8]) -> usize {
    let delimiter = &text[1..text.find_byte(b'(').unwrap_or(1)];
    let terminator = [b")", delimiter, b"\""].concat();
    text.find(&terminator).map_or(text.len(), |end| end + terminator.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_and_comments_hide_their_contents() {
        let text = "a::b[1'0e+2:n] /* } */ '\\'' \\\n R\"x(\")\n{)x\" u8\"{\\\"\" p->q // {\n}";
        let tokens: Vec<_> = Lexer::new(text.as_bytes(), 0).map(|range| &text[range]).collect();
        let expected = "a|::|b|[|1'0e+2|:|n|]|'\\''|R\"x(\")\n{)x\"|u8\"{\\\"\"|p|->|q|\n|}";
        assert_eq!(tokens.join("|"), expected);
    }
}
