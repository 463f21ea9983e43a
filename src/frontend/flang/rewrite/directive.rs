//! Applies the grammar of directives to a statement, and gives each part as a range of the statement's code.

use std::ops::Range;

use smol_str::SmolStr;
use strum::IntoEnumIterator;

use super::statement::SourceStatement;
use crate::frontend::directive::{BaseLanguage, Clause, ClauseKind, DirectiveKind, Token, parse_clauses};
use crate::frontend::flang::lexer::SENTINEL;
use crate::frontend::source::SourcePosition;

pub struct SourceClause {
    pub kind: ClauseKind,
    /// From its name to its closing parenthesis. It is empty if the clause has no argument.
    pub range: Range<usize>,
    pub modifiers: Vec<SmolStr>,
    pub arguments: Vec<Range<usize>>,
}

impl SourceClause {
    fn new(clause: Clause) -> Self {
        let mut arguments = Vec::new();
        for argument in &clause.arguments {
            let start = argument.get_position().column as usize;
            arguments.push(start..start + argument.format_text().len());
        }
        let start = clause.position.column as usize;
        let end = arguments.last().map_or(start, |last| last.end + 1);
        Self { kind: clause.kind, range: start..end, modifiers: clause.modifiers, arguments }
    }

    pub fn is_privatizing(&self) -> bool {
        matches!(self.kind, ClauseKind::Private | ClauseKind::Firstprivate | ClauseKind::Reduction)
    }
}

/// The directive with the longest name that `code` starts with, and the length of that name without blanks.
fn match_directive_name(code: &str) -> Option<(DirectiveKind, usize)> {
    let match_name = |kind: DirectiveKind| {
        let rest = <&str>::from(kind).split(' ').try_fold(code, str::strip_prefix)?;
        Some((kind, code.len() - rest.len()))
    };
    DirectiveKind::iter().filter_map(match_name).max_by_key(|&(_, length)| length)
}

/// The index of a token in the statement's code, in the form that the parser takes.
fn encode_index(index: usize) -> SourcePosition {
    SourcePosition { file: SmolStr::default(), line: 0, column: index as u32 }
}

impl SourceStatement {
    pub fn get_directive_kind(&self) -> Option<DirectiveKind> {
        Some(match_directive_name(self.get_directive()?)?.0)
    }

    /// The construct that this `end` directive closes.
    pub fn get_closed_kind(&self) -> Option<DirectiveKind> {
        Some(match_directive_name(self.get_directive()?.strip_prefix("end")?)?.0)
    }

    /// The index after the name of this directive.
    pub fn find_clauses_start(&self) -> Option<usize> {
        Some(SENTINEL.len() + match_directive_name(self.get_directive()?)?.1)
    }

    /// The clauses of this directive. Malformed clauses give an empty list, and flang reports the error.
    pub fn list_clauses(&self) -> Vec<SourceClause> {
        let Some((kind, start)) = self.get_directive_kind().zip(self.find_clauses_start()) else { return Vec::new() };
        let clauses = parse_clauses(kind, &encode_index(start), &self.split_tokens(start), BaseLanguage::Fortran);
        clauses.unwrap_or_default().into_iter().map(SourceClause::new).collect()
    }

    pub fn list_clauses_of(&self, kinds: &[ClauseKind]) -> Vec<SourceClause> {
        let mut clauses = self.list_clauses();
        clauses.retain(|clause| kinds.contains(&clause.kind));
        clauses
    }

    pub fn has_clause(&self, kinds: &[ClauseKind]) -> bool {
        !self.list_clauses_of(kinds).is_empty()
    }

    pub fn find_default_none(&self) -> Option<SourceClause> {
        let mut clauses = self.list_clauses_of(&[ClauseKind::Default]).into_iter();
        clauses.find(|clause| &self.code[clause.arguments[0].clone()] == "none")
    }

    /// The range of the modifiers of `clause`, with their colon.
    pub fn find_modifiers(&self, clause: &SourceClause) -> Range<usize> {
        let end = clause.arguments[0].start;
        self.find_open_parenthesis(end).map_or(end, |index| index + 1)..end
    }

    /// Removes `item`, and the comma that separates it from the next or the previous item of a list.
    pub fn remove_item(&mut self, item: Range<usize>) {
        let has_comma = self.code[item.end..].starts_with(',');
        let start = item.start - usize::from(!has_comma && self.code[..item.start].ends_with(','));
        self.replace_range(start..item.end + usize::from(has_comma), &[]);
    }

    fn split_tokens(&self, mut start: usize) -> Vec<Token> {
        let mut tokens = Vec::new();
        let mut depth = 0;
        while start < self.code.len() {
            let mut text = &self.code[start..self.find_word_end(start).max(start + 1)];
            depth += i32::from(text == "(") - i32::from(text == ")");
            if depth == 0 {
                // Fixed form needs no blank between the names of two clauses.
                let mut prefixes = (1..=text.len()).rev().map(|length| &text[..length]);
                text = prefixes.find(|prefix| prefix.parse::<ClauseKind>().is_ok()).unwrap_or(text);
            }
            // flang accepts this clause of NVIDIA's, which has no effect.
            if depth > 0 || text != "shortloop" {
                tokens.push(Token { text: text.into(), position: encode_index(start) });
            }
            start += text.len();
        }
        tokens
    }
}
