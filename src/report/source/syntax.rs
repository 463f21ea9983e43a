//! The interface between reports and a source language: how to underline a variable, and how to edit a directive.

use std::ops::Range;

use super::text::SourceText;

/// Selects among the occurrences of a variable in a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VariableUse {
    /// The first occurrence.
    Any,
    /// The first occurrence on the right-hand side of an assignment, if there is one.
    Read,
}

/// Ranges and `start` count characters from 0. The default methods propose no edit.
pub trait SourceSyntax {
    /// Whether the text has declared variables and directives, as opposed to SSA values and operations.
    fn has_named_variables(&self) -> bool;

    /// Whether the text is C or C++, for which some advice differs from Fortran's.
    fn is_c_family(&self) -> bool {
        false
    }

    /// The range of `line` to underline for the statement at `start`: `variable` if it occurs there.
    fn find_range(&self, line: &str, start: usize, variable: Option<&str>, usage: VariableUse) -> Range<usize>;

    /// The line number and the text of a new line that puts `directive` before the statement that contains `line`.
    fn format_directive_before(&self, _text: &SourceText, _line: u32, _directive: &str) -> Option<(u32, String)> {
        None
    }

    /// Whether `line` is in a declaration or starts a procedure, so that no executable directive may precede it.
    fn is_declaration(&self, _text: &SourceText, _line: u32) -> bool {
        false
    }

    /// The first line of the directive that contains `line`, or of the `loop` or `atomic` that applies to its statement.
    fn find_directive_line(&self, _text: &SourceText, line: u32) -> Option<u32> {
        Some(line)
    }

    /// Whether a clause can be appended to the directive on `line`.
    fn can_append_clause(&self, _line: &str) -> bool {
        false
    }

    /// The range of `keyword`, if it starts the clause whose only variable is at `start`.
    fn find_clause_keyword(&self, _line: &str, _start: usize, _keyword: &str) -> Option<Range<usize>> {
        None
    }
}

/// `grid%u` for `grid(2)%u(1,3)`.
pub fn strip_subscripts(designator: &str) -> String {
    let mut depth = 0;
    let is_outside = |&character: &char| {
        let previous_depth = depth;
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        previous_depth == 0 && depth == 0
    };
    designator.chars().filter(is_outside).collect()
}
