//! The subset of the grammar of C and C++ that the placement of a marker depends on.

use std::ops::Range;

use bstr::ByteSlice;

use super::lexer::{Lexer, is_identifier_byte};

/// Tracks whether the tokens so far end inside the body of a function.
#[derive(Default)]
pub struct ScopeTracker<'t> {
    /// The number of open braces since the body of the outermost function began.
    body_depth: usize,
    parenthesis_depth: usize,
    /// Whether the current declaration has a parameter list or an initializer, so that a brace opens no class.
    has_declarator: bool,
    pub previous_token: &'t [u8],
}

impl<'t> ScopeTracker<'t> {
    pub fn is_in_function(&self) -> bool {
        self.body_depth > 0
    }

    pub fn add_token(&mut self, token: &'t [u8]) {
        let previous_token = std::mem::replace(&mut self.previous_token, token);
        match token {
            b"{" if self.is_in_function() || self.has_declarator => self.body_depth += 1,
            b"}" if self.is_in_function() => self.body_depth -= 1,
            _ if self.is_in_function() => {}
            b"(" => {
                let is_attribute = matches!(previous_token, b"__attribute__" | b"alignas" | b"_Alignas" | b"decltype");
                self.has_declarator |= self.parenthesis_depth == 0 && !is_attribute;
                self.parenthesis_depth += 1;
            }
            b")" => self.parenthesis_depth = self.parenthesis_depth.saturating_sub(1),
            b"=" => self.has_declarator = true,
            b";" | b"namespace" | b"class" | b"struct" | b"union" | b"extern" if self.parenthesis_depth == 0 => {
                self.has_declarator = false;
            }
            _ => {}
        }
    }
}

/// Finds the blocks in which a `return` follows the start of a construct.
#[derive(Default)]
pub struct ReturnTracker {
    open_blocks: Vec<OpenBlock>,
}

#[derive(Default)]
struct OpenBlock {
    /// Whether the block is that of `({ })`, whose last statement is its value.
    is_expression: bool,
    /// The index of the directive of its last construct.
    last_construct: Option<usize>,
    /// Whether a `return` is in or after that construct.
    has_return: bool,
}

impl ReturnTracker {
    pub fn add_construct(&mut self, directive_index: usize) {
        if let Some(block) = self.open_blocks.last_mut() {
            block.last_construct = Some(directive_index);
        }
    }

    /// If `token` closes such a block, returns the index of the construct's directive.
    pub fn add_token(&mut self, token: &[u8], previous_token: &[u8]) -> Option<usize> {
        match token {
            b"{" => self.open_blocks.push(OpenBlock { is_expression: previous_token == b"(", ..OpenBlock::default() }),
            b"}" => {
                return self.open_blocks.pop().filter(|block| block.has_return && !block.is_expression)?.last_construct;
            }
            b"return" => {
                for block in &mut self.open_blocks {
                    block.has_return = block.last_construct.is_some();
                }
            }
            _ => {}
        }
        None
    }
}

/// The tokens from `offset` on, without line feeds, line markers and pragmas other than OpenACC's.
pub fn iter_code_tokens(text: &[u8], offset: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut lexer = Lexer::new(text, offset);
    std::iter::from_fn(move || {
        loop {
            let token = lexer.next()?;
            match text[token.start] {
                b'\n' => {}
                b'#' if text[token.start..].starts_with(b"#pragma acc") => return Some(token),
                b'#' => drop(lexer.read_line()),
                _ => return Some(token),
            }
        }
    })
}

/// The offset at which an attribute applies to the function or the lambda that is declared from `offset` on.
pub fn find_attribute_offset(text: &[u8], offset: usize) -> Option<usize> {
    let mut tokens: Vec<_> = iter_code_tokens(text, offset)
        .take_while(|token| !matches!(text[token.start], b';' | b'{' | b'}' | b'#'))
        .collect();
    let end = tokens.last()?.end;
    tokens.push(end..end);
    let words: Vec<_> = tokens.iter().map(|token| &text[token.clone()]).collect();
    let mut index = 0;
    loop {
        index = match words[index..] {
            [b"template", b"<", ..] => skip_group(&words, index + 1, b"<", b">")?,
            [b"extern", [b'"', ..], ..] => index + 2,
            [b"[", b"[", ..] => skip_group(&words, index, b"[", b"]")?,
            _ => break,
        };
    }
    let starts_lambda = |&start: &usize| words[start] == b"[" && (start == index || words[start - 1] == b"=");
    let Some(lambda) = (index..words.len()).find(starts_lambda) else {
        return words[index..].contains(&b"(".as_slice()).then(|| tokens[index].start);
    };
    index = skip_group(&words, lambda, b"[", b"]")?;
    if words[index] == b"(" {
        index = skip_group(&words, index, b"(", b")")?;
    }
    Some(tokens[index].start)
}

/// The offset at which an attribute applies to the last lambda in `text` that initializes the variable `name`.
pub fn find_lambda_offset(text: &[u8], name: &str) -> Option<usize> {
    let starts_definition = |&start: &usize| {
        let words: Vec<_> = iter_code_tokens(text, start).take(3).map(|token| &text[token]).collect();
        words == [name.as_bytes(), b"=", b"["] && text[..start].last().is_none_or(|&byte| !is_identifier_byte(byte))
    };
    find_attribute_offset(text, text.rfind_iter(name).find(starts_definition)?)
}

/// The index after the bracket that closes `words[start]`.
fn skip_group(words: &[&[u8]], start: usize, open: &[u8], close: &[u8]) -> Option<usize> {
    let mut depth = 0;
    for (index, &word) in words.iter().enumerate().skip(start) {
        depth += i32::from(word == open) - i32::from(word == close);
        if word == b">>" && close == b">" {
            depth -= 2;
        }
        if depth <= 0 {
            return Some(index + 1);
        }
    }
    None
}
