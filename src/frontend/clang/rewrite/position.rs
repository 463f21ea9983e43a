//! Locates the tokens of a preprocessed directive in the user's file, where it may have macros and several lines.

use std::fs;

use bstr::ByteSlice;
use hashbrown::HashMap;
use smol_str::SmolStr;

use super::lexer::Lexer;
use crate::frontend::directive::Token;
use crate::frontend::source::SourcePosition;

/// Alignment takes quadratic time and memory, so only this many tokens of a line are considered.
const MAX_ALIGNED_TOKENS: usize = 2000;

/// The files that contain directives, each read on first use.
#[derive(Default)]
pub struct OriginalFiles(HashMap<SmolStr, Vec<u8>>);

impl OriginalFiles {
    /// The tokens of the logical line that starts at `line` of `file`.
    pub fn read_logical_line(&mut self, file: &SmolStr, line: u32) -> Vec<Token> {
        let text = self.0.entry(file.clone()).or_insert_with(|| {
            // `#line` can name any path, including a device.
            let is_file = fs::metadata(file.as_str()).is_ok_and(|metadata| metadata.is_file());
            if is_file { fs::read(file.as_str()).unwrap_or_default() } else { Vec::new() }
        });
        let start = text.lines_with_terminator().take((line as usize).saturating_sub(1)).map(<[u8]>::len).sum();
        let create_token = |range: std::ops::Range<usize>| {
            let before = &text[start..range.start];
            let column = before.len() - before.rfind_byte(b'\n').map_or(0, |end| end + 1) + 1;
            let line = line.saturating_add(before.find_iter("\n").count() as u32);
            let position = SourcePosition { file: file.clone(), line, column: column as u32 };
            Token { text: text[range].to_str_lossy().into(), position }
        };
        Lexer::new(text, start).read_line().into_iter().take(MAX_ALIGNED_TOKENS).map(create_token).collect()
    }
}

/// Gives each of `tokens` the position of its counterpart in a longest common subsequence with `original`.
///
/// A token from a macro gets the position of the next original token that has no counterpart, which is the macro's name.
pub fn align_tokens(tokens: &mut [Token], original: &[Token]) {
    let Some(last) = original.last() else { return };
    let token_count = tokens.len().min(MAX_ALIGNED_TOKENS);
    let mut lengths = vec![vec![0u16; original.len() + 1]; token_count + 1];
    for row in (0..token_count).rev() {
        for column in (0..original.len()).rev() {
            lengths[row][column] = if tokens[row].text == original[column].text {
                lengths[row + 1][column + 1] + 1
            } else {
                lengths[row + 1][column].max(lengths[row][column + 1])
            };
        }
    }
    let mut column = 0;
    for (row, token) in tokens[..token_count].iter_mut().enumerate() {
        while column < original.len()
            && token.text != original[column].text
            && lengths[row + 1][column] < lengths[row][column]
        {
            column += 1;
        }
        let counterpart = original.get(column).unwrap_or(last);
        token.position = counterpart.position.clone();
        if column < original.len() && counterpart.text == token.text {
            column += 1;
        }
    }
}
