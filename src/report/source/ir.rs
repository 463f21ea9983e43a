//! The syntax of MLIR text, for which reports propose no edits.

use std::ops::Range;

use super::syntax::{SourceSyntax, VariableUse};

pub(super) struct IrSyntax;

impl SourceSyntax for IrSyntax {
    fn has_named_variables(&self) -> bool {
        false
    }

    /// Underlines the token at `start`, which is an operation's name or the cause of a syntax error.
    fn find_range(&self, line: &str, start: usize, _variable: Option<&str>, _usage: VariableUse) -> Range<usize> {
        let token =
            line.chars().skip(start).take_while(|character| !character.is_whitespace() && !"(<{".contains(*character));
        start..start + token.count()
    }
}
