//! The tokens of LLVM IR text.

use std::borrow::Cow;

/// The error is a noun phrase for the text that could not be read.
pub type Result<T> = std::result::Result<T, String>;

/// The unread rest of one instruction or definition.
#[derive(Clone, Copy)]
pub struct Cursor<'t>(pub &'t str);

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '$' | '-' | '+')
}

impl<'t> Cursor<'t> {
    pub fn peek(&mut self) -> Option<char> {
        self.0 = self.0.trim_ascii_start();
        self.0.chars().next()
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        self.peek();
        self.0.strip_prefix(punctuation).map(|rest| self.0 = rest).is_some()
    }

    pub fn expect(&mut self, punctuation: &str) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.create_error()) }
    }

    pub fn create_error(self) -> String {
        format!("the LLVM IR `{}`", self.0.trim_start().chars().take(40).collect::<String>())
    }

    /// The next keyword or number; empty if there is none.
    pub fn peek_word(&mut self) -> &'t str {
        self.peek();
        &self.0[..self.0.find(|character| !is_word_character(character)).unwrap_or(self.0.len())]
    }

    pub fn read_word(&mut self) -> &'t str {
        let word = self.peek_word();
        self.0 = &self.0[word.len()..];
        word
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    pub fn skip_words(&mut self, words: &[&str]) {
        while words.contains(&self.peek_word()) {
            self.read_word();
        }
    }

    pub fn read_number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let start = *self;
        self.read_word().parse().map_err(|_| start.create_error())
    }

    /// The contents of a string, with its escapes.
    pub fn read_string(&mut self) -> Result<&'t str> {
        self.expect("\"")?;
        let contents;
        (contents, self.0) = self.0.split_once('"').ok_or_else(|| self.create_error())?;
        Ok(contents)
    }

    /// The name after `sigil`, without quotes.
    pub fn read_name(&mut self, sigil: &str) -> Result<&'t str> {
        self.expect(sigil)?;
        if self.0.starts_with('"') { self.read_string() } else { Ok(self.read_word()) }
    }

    /// Skips a parenthesized group, if one follows with no space before it.
    pub fn skip_parameters(&mut self) {
        if !self.0.starts_with('(') {
            return;
        }
        let mut depth = 0;
        let end = self.0.find(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth == 0
        });
        self.0 = end.map_or("", |end| &self.0[end + 1..]);
    }

    /// Reads items that commas separate, and then `close`.
    pub fn read_list<T>(&mut self, close: &str, mut read_item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(read_item(self)?);
        }
        Ok(items)
    }
}

/// Decodes the escapes `\\` and `\XX` of a string.
pub fn decode_string(mut text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    while let Some((before, after)) = text.split_once('\\') {
        bytes.extend_from_slice(before.as_bytes());
        let code = after.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(b'\\'));
        text = after.get(if code.is_some() { 2 } else { 1 }..).unwrap_or_default();
    }
    bytes.extend_from_slice(text.as_bytes());
    bytes
}

pub fn decode_text(text: &str) -> Cow<'_, str> {
    if text.contains('\\') { String::from_utf8_lossy_owned(decode_string(text)).into() } else { text.into() }
}
