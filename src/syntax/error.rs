//! Errors of the parser.

use std::fmt;

/// Displays as `file:line:column: message`, followed by the excerpt with a caret under the column.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct SyntaxError {
    pub kind: SyntaxErrorKind,
    pub message: Box<str>,
    pub file: Box<str>,
    pub line: u32,
    pub column: u32,
    /// The part of the line around the column. It is empty if the input is not text.
    pub excerpt: Box<str>,
    /// The number of characters of the excerpt before the caret.
    pub caret: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    /// The text is not valid IR.
    Invalid,
    /// The text may be valid, but has a custom form or a layout that accsim does not support.
    Unsupported,
    /// The limit on nesting was reached.
    Limit,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file, self.line, self.column, self.message)?;
        if !self.excerpt.is_empty() {
            write!(f, "\n    {}\n    {:indent$}^", self.excerpt, "", indent = self.caret as usize)?;
        }
        Ok(())
    }
}

pub(super) type Result<T> = std::result::Result<T, Box<SyntaxError>>;

impl From<Box<SyntaxError>> for SyntaxError {
    fn from(error: Box<SyntaxError>) -> Self {
        *error
    }
}
