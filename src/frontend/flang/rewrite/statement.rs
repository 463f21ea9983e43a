//! A statement or directive as a sequence of significant characters.

use std::ops::Range;
use std::rc::Rc;

use crate::frontend::flang::lexer::{LineColumn, SENTINEL, SourceCharacter, is_name_byte, scan_characters, to_code};

#[derive(Clone, Debug, PartialEq)]
pub struct SourceStatement {
    pub file: Rc<[u8]>,
    pub start: LineColumn,
    pub characters: Vec<SourceCharacter>,
    /// One byte for each of `characters`: its lower case, or `"` in a literal.
    pub code: String,
}

impl SourceStatement {
    pub fn new(file: Rc<[u8]>, start: LineColumn, characters: Vec<SourceCharacter>) -> Self {
        Self { file, start, code: to_code(&characters), characters }
    }

    /// A statement with `text`, at the position of this one.
    pub fn create_sibling(&self, text: &str) -> Self {
        Self::new(self.file.clone(), self.start, scan_characters(text.as_bytes()))
    }

    pub fn replace_range(&mut self, range: Range<usize>, characters: &[SourceCharacter]) {
        self.code.replace_range(range.clone(), &to_code(characters));
        self.characters.splice(range, characters.iter().copied());
    }

    pub fn insert(&mut self, index: usize, text: &str) {
        self.replace_range(index..index, &scan_characters(text.as_bytes()));
    }

    pub fn append_text(&mut self, text: &str) {
        self.insert(self.code.len(), text);
    }

    /// Appends `range` of `source`, with its positions.
    pub fn append_from(&mut self, source: &Self, range: Range<usize>) {
        self.replace_range(self.code.len()..self.code.len(), &source.characters[range]);
    }

    /// The code after the sentinel, if this is an OpenACC directive.
    pub fn get_directive(&self) -> Option<&str> {
        self.code.strip_prefix(SENTINEL)
    }

    pub fn get_label_length(&self) -> usize {
        self.code.bytes().take_while(u8::is_ascii_digit).count()
    }

    /// The index after the label and the construct name.
    pub fn get_keyword_index(&self) -> usize {
        let label_length = self.get_label_length();
        let name_end = self.find_word_end(label_length);
        let rest = &self.code[name_end..];
        if rest.starts_with(':') && !rest.starts_with("::") { name_end + 1 } else { label_length }
    }

    /// The index after `keyword`, if the statement starts with that.
    pub fn match_keyword(&self, keyword: &str) -> Option<usize> {
        let index = self.get_keyword_index();
        self.code[index..].starts_with(keyword).then_some(index + keyword.len())
    }

    /// The end of the name or number at `start`.
    pub fn find_word_end(&self, start: usize) -> usize {
        let is_boundary = |&index: &usize| {
            !is_name_byte(self.code.as_bytes()[index]) || index > start && self.characters[index].follows_blank
        };
        (start..self.code.len()).find(is_boundary).unwrap_or(self.code.len())
    }

    pub fn get_word(&self, start: usize) -> &str {
        &self.code[start..self.find_word_end(start)]
    }

    /// The names, keywords and numbers in `range`.
    pub fn list_words(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut words = Vec::new();
        let mut index = range.start;
        while index < range.end {
            let end = self.find_word_end(index);
            if end > index {
                words.push(index..end);
            }
            index = end.max(index + 1);
        }
        words
    }

    /// The first index in `range` at which `pattern` starts outside all brackets that open in `range`.
    pub fn find_top_level(&self, range: Range<usize>, pattern: &str) -> Option<usize> {
        let mut depth = 0;
        for index in range.clone() {
            if depth == 0 && self.code[index..range.end].starts_with(pattern) {
                return Some(index);
            }
            match self.code.as_bytes()[index] {
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth -= 1,
                _ => {}
            }
        }
        None
    }

    pub fn has_top_level(&self, pattern: &str) -> bool {
        self.find_top_level(0..self.code.len(), pattern).is_some()
    }

    pub fn split_top_level(&self, mut range: Range<usize>, separator: &str) -> Vec<Range<usize>> {
        let mut items = Vec::new();
        while let Some(index) = self.find_top_level(range.clone(), separator) {
            items.push(range.start..index);
            range.start = index + separator.len();
        }
        items.push(range);
        items
    }

    /// The contents of the parentheses that open at `index`.
    pub fn get_parenthesized(&self, index: usize) -> Option<Range<usize>> {
        if self.code.as_bytes().get(index) != Some(&b'(') {
            return None;
        }
        Some(index + 1..self.find_top_level(index + 1..self.code.len(), ")")?)
    }

    /// The index of the innermost parenthesis that is open at `index`.
    pub fn find_open_parenthesis(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        self.code.as_bytes()[..index].iter().rposition(|&byte| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth < 0
        })
    }

    /// Each `name(arguments)` from `start` on: the whole, and the arguments.
    pub fn find_clauses(&self, mut start: usize, name: &str) -> Vec<(Range<usize>, Range<usize>)> {
        let mut clauses = Vec::new();
        while let Some(index) = self.find_top_level(start..self.code.len(), &format!("{name}("))
            && let Some(arguments) = self.get_parenthesized(index + name.len())
        {
            start = arguments.end + 1;
            clauses.push((index..start, arguments));
        }
        clauses
    }
}
