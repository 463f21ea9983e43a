//! Tokens, read on demand. MLIR's tokens depend on their context (`4x?xf32`), so there is no token stream.

use super::error::Result;
use super::{SyntaxError, SyntaxErrorKind};

/// A position in the text, always at the start of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TextPosition {
    offset: usize,
    line_start: usize,
    pub line: u32,
}

impl TextPosition {
    pub fn column(self) -> u32 {
        (self.offset - self.line_start + 1) as u32
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    name: &'t str,
    text: &'t [u8],
    pub at: TextPosition,
    /// The byte offset at which the last token ended.
    end: usize,
}

pub(super) const fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'.')
}

fn to_ascii_str(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap_or_default()
}

impl<'t> Cursor<'t> {
    pub fn new(name: &'t str, text: &'t [u8], line: u32) -> Self {
        let mut cursor = Self { name, text, at: TextPosition { offset: 0, line_start: 0, line }, end: 0 };
        cursor.advance(0);
        cursor
    }

    pub fn remaining_bytes(&self) -> &'t [u8] {
        &self.text[self.at.offset..]
    }

    pub fn is_at_end(&self) -> bool {
        self.at.offset == self.text.len()
    }

    /// The next byte, or 0 at the end.
    pub fn peek(&self) -> u8 {
        if self.at.offset < self.text.len() { self.text[self.at.offset] } else { 0 }
    }

    /// The text from `start` to the end of the last token.
    pub fn get_text_since(&self, start: TextPosition) -> &'t [u8] {
        self.text.get(start.offset..self.end).unwrap_or_default()
    }

    /// Consumes a token of `length` bytes on one line, and the whitespace and comments after it.
    pub fn advance(&mut self, length: usize) {
        let text = self.text;
        let mut offset = self.at.offset + length;
        self.end = offset;
        while offset < text.len() {
            match text[offset] {
                b' ' | b'\t' | b'\r' => offset += 1,
                b'\n' => {
                    offset += 1;
                    self.at.line += 1;
                    self.at.line_start = offset;
                }
                b'/' if text.get(offset + 1) == Some(&b'/') => {
                    offset += memchr::memchr2(b'\n', b'\r', &text[offset..]).unwrap_or(text.len() - offset);
                }
                _ => break,
            }
        }
        self.at.offset = offset;
    }

    /// Consumes the punctuation `token` if it is next.
    pub fn eat(&mut self, token: &str) -> bool {
        let token = token.as_bytes();
        let found = self.peek() == token[0] && (token.len() == 1 || self.remaining_bytes().starts_with(token));
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.create_expected_error(&format!("`{token}`"))) }
    }

    /// The number of consecutive bytes that satisfy `class`, starting `skip` bytes ahead.
    pub fn count_matching_bytes(&self, skip: usize, class: impl Fn(u8) -> bool) -> usize {
        let start = self.at.offset + skip;
        let mut end = start;
        while end < self.text.len() && class(self.text[end]) {
            end += 1;
        }
        end - start
    }

    /// Consumes `length` bytes of ASCII, and returns them.
    pub fn take_ascii(&mut self, length: usize) -> &'t str {
        let token = to_ascii_str(&self.remaining_bytes()[..length]);
        self.advance(length);
        token
    }

    /// The next bare identifier, or an empty string.
    pub fn peek_word(&self) -> &'t str {
        if !matches!(self.peek(), b'a'..=b'z' | b'A'..=b'Z' | b'_') {
            return "";
        }
        to_ascii_str(&self.remaining_bytes()[..self.count_matching_bytes(0, is_word_byte)])
    }

    pub fn parse_word(&mut self) -> Result<&'t str> {
        match self.peek_word() {
            "" => Err(self.create_expected_error("a name")),
            word => {
                self.advance(word.len());
                Ok(word)
            }
        }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.peek() == keyword.as_bytes()[0] && self.peek_word() == keyword;
        if found {
            self.advance(keyword.len());
        }
        found
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.create_expected_error(&format!("`{keyword}`"))) }
    }

    /// Consumes the keyword or punctuation `literal` if it is next.
    pub fn eat_literal(&mut self, literal: &str) -> bool {
        if is_word_byte(literal.as_bytes()[0]) { self.eat_keyword(literal) } else { self.eat(literal) }
    }

    pub fn expect_literal(&mut self, literal: &str) -> Result<()> {
        if self.eat_literal(literal) { Ok(()) } else { Err(self.create_expected_error(&format!("`{literal}`"))) }
    }

    /// The name after `%`, `^`, `#` or `!`.
    pub fn parse_sigil_name(&mut self, sigil: u8, what: &str) -> Result<&'t str> {
        let length = self.count_matching_bytes(1, |byte| is_word_byte(byte) || byte == b'-');
        // A minus sign may be part of a name, but not that of an arrow.
        let length = length - usize::from(length > 0 && self.remaining_bytes()[length..].starts_with(b"->"));
        if self.peek() != sigil || length == 0 {
            return Err(self.create_expected_error(what));
        }
        Ok(&self.take_ascii(1 + length)[1..])
    }

    /// A string literal, with its escapes replaced.
    pub fn parse_string(&mut self) -> Result<std::borrow::Cow<'t, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.create_expected_error("a string"));
        }
        let body = &self.remaining_bytes()[1..];
        let mut unescaped = Vec::new();
        let mut offset = 0;
        while let Some(chunk_len) = memchr::memchr3(b'"', b'\\', b'\n', &body[offset..]) {
            let (chunk, rest) = body[offset..].split_at(chunk_len);
            let (byte, length) = match *rest {
                [b'"', ..] => {
                    self.advance(offset + chunk_len + 2);
                    return Ok(if offset == 0 { chunk.into() } else { [&unescaped, chunk].concat().into() });
                }
                [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', high, low, ..] => match decode_hex_byte(high, low) {
                    Some(byte) => (byte, 3),
                    None => return Err(self.create_error("this string has an unknown escape")),
                },
                _ => break,
            };
            unescaped.extend_from_slice(chunk);
            unescaped.push(byte);
            offset += chunk_len + length;
        }
        Err(self.create_error("this string has no closing quote"))
    }

    /// Skips `<..>` or any other balanced brackets.
    pub fn skip_brackets(&mut self) -> Result<()> {
        let start = self.at;
        let mut closers = Vec::new();
        loop {
            match self.peek() {
                _ if self.is_at_end() => return Err(self.create_error_at(start, "this bracket is never closed")),
                b'"' => drop(self.parse_string()?),
                b'-' if self.eat("->") => {}
                b'>' if closers.last() != Some(&b'>') && self.eat(">=") => {}
                b'<' if self.eat("<=") => {}
                byte => {
                    match byte {
                        b'<' => closers.push(b'>'),
                        b'(' => closers.push(b')'),
                        b'[' => closers.push(b']'),
                        b'{' => closers.push(b'}'),
                        b'>' | b')' | b']' | b'}' if closers.pop() != Some(byte) => {
                            return Err(self.create_error("this bracket does not match the one that it closes"));
                        }
                        _ => {}
                    }
                    self.advance(1);
                }
            }
            if closers.is_empty() {
                return Ok(());
            }
        }
    }

    /// Whether `<` follows the last token without a space, as the parameters of a type or attribute do.
    pub fn is_at_parameters(&self) -> bool {
        self.peek() == b'<' && self.end == self.at.offset
    }

    #[cold]
    pub fn create_expected_error(&self, what: &str) -> Box<SyntaxError> {
        if self.is_at_end() {
            let (before, blank) = self.text.split_at(self.end);
            let line = self.at.line - memchr::memchr_iter(b'\n', blank).count() as u32;
            let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
            let at = TextPosition { offset: self.end, line_start, line };
            return self.create_error_at(at, format!("expected {what}, but the text ends here"));
        }
        let token = &self.remaining_bytes()
            [..1 + self.count_matching_bytes(1, |byte| is_word_byte(byte) && self.peek() > b'"').min(40)];
        self.create_error(format!("expected {what}, found `{}`", escape_control_bytes(token)))
    }

    #[cold]
    pub fn create_unsupported_error(&self, at: TextPosition, message: impl Into<Box<str>>) -> Box<SyntaxError> {
        Box::new(SyntaxError { kind: SyntaxErrorKind::Unsupported, ..*self.create_error_at(at, message) })
    }

    #[cold]
    pub fn create_error(&self, message: impl Into<Box<str>>) -> Box<SyntaxError> {
        self.create_error_at(self.at, message)
    }

    #[cold]
    pub fn create_error_at(&self, at: TextPosition, message: impl Into<Box<str>>) -> Box<SyntaxError> {
        const EXCERPT_RADIUS: usize = 80;
        let before =
            escape_control_bytes(&self.text[at.line_start.max(at.offset.saturating_sub(EXCERPT_RADIUS))..at.offset]);
        let after = &self.text[at.offset..self.text.len().min(at.offset + EXCERPT_RADIUS)];
        let after = escape_control_bytes(after.split(|&byte| byte == b'\n').next().unwrap_or_default());
        Box::new(SyntaxError {
            kind: SyntaxErrorKind::Invalid,
            message: message.into(),
            file: self.name.into(),
            line: at.line,
            column: at.column(),
            excerpt: format!("{before}{after}").trim_end().into(),
            caret: before.chars().count() as u32,
        })
    }
}

pub(super) fn decode_hex_byte(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? << 4 | char::from(low).to_digit(16)?) as u8)
}

/// Replaces control characters one for one, so that the text is safe on a terminal and columns stay aligned.
fn escape_control_bytes(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(char::is_control, " ")
}
