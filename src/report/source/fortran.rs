//! The subset of Fortran's source forms that underlining a variable and editing a directive need.
//!
//! Ranges count characters.

use std::ops::Range;

use super::syntax::{SourceSyntax, VariableUse, strip_subscripts};
use super::text::SourceText;

const FIXED_FORM_WIDTH: usize = 72;
/// The standard allows 132 columns.
const FREE_FORM_WIDTH: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FortranSyntax {
    FreeForm,
    FixedForm,
}

impl SourceSyntax for FortranSyntax {
    fn has_named_variables(&self) -> bool {
        true
    }

    fn find_range(&self, line: &str, start: usize, variable: Option<&str>, usage: VariableUse) -> Range<usize> {
        let code = NormalizedLine::new(line);
        // A build that preprocesses in a separate step shifts the columns.
        let find_variable =
            |name| code.find_variable(name, start, usage).or_else(|| code.find_variable(name, 0, usage));
        variable.and_then(find_variable).unwrap_or_else(|| code.find_statement_range(start))
    }

    fn format_directive_before(&self, text: &SourceText, line: u32, directive: &str) -> Option<(u32, String)> {
        let line = find_insertion_line(text, *self, line)?;
        let indentation: String = match self {
            Self::FixedForm => String::new(),
            Self::FreeForm => text.get_line(line)?.chars().take_while(|character| character.is_whitespace()).collect(),
        };
        Some((line, format_directive_lines(*self, &indentation, directive)))
    }

    fn is_declaration(&self, text: &SourceText, line: u32) -> bool {
        let first = text.get_line(find_first_line(text, *self, line));
        first.is_some_and(|first| NormalizedLine::new(&first).is_declaration())
    }

    fn find_directive_line(&self, text: &SourceText, line: u32) -> Option<u32> {
        let first = find_first_line(text, *self, line);
        if get_directive_text(&text.get_line(first)?).is_some() {
            return Some(first);
        }
        let previous = find_first_line(text, *self, find_previous_line(text, *self, first)?);
        let directive = get_directive_text(&text.get_line(previous)?)?;
        ["loop", "atomic"].iter().any(|name| directive.starts_with(name)).then_some(previous)
    }

    fn can_append_clause(&self, line: &str) -> bool {
        *self == Self::FreeForm && !line.contains('&') && get_directive_text(line).is_some()
    }

    fn find_clause_keyword(&self, line: &str, start: usize, keyword: &str) -> Option<Range<usize>> {
        let code = NormalizedLine::new(line);
        code.find_sole_clause_keyword(start).filter(|range| code.get_text(range.clone()) == keyword)
    }
}

/// A line in lower case, with string contents masked and the comment removed. A directive's sentinel is kept.
pub struct NormalizedLine(Vec<char>);

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl NormalizedLine {
    pub fn new(line: &str) -> Self {
        let mut code = Vec::new();
        let mut open_quote = None;
        let sentinel = line.trim_start().starts_with("!$").then(|| line.find('!')).flatten();
        for (index, character) in line.char_indices() {
            match (open_quote, character) {
                (None, '!') if Some(index) != sentinel => break,
                (None, '"' | '\'') => open_quote = Some(character),
                (Some(quote), _) if quote == character => open_quote = None,
                _ => {}
            }
            code.push(if open_quote.is_some() && character != '&' { '"' } else { character.to_ascii_lowercase() });
        }
        code.truncate(code.iter().rposition(|character| !character.is_whitespace()).map_or(0, |last| last + 1));
        Self(code)
    }

    /// Whether `line` ends inside a string literal.
    pub fn ends_in_string(line: &str) -> bool {
        Self::new(&format!("{line}x")).0.last() == Some(&'"') && Self::new(line).0.len() == line.chars().count()
    }

    /// Whether this is the first line of a type declaration or of a procedure.
    fn is_declaration(&self) -> bool {
        const KEYWORDS: &str = "integer real double doubleprecision complex logical character type class dimension \
            subroutine function program module entry pure impure elemental recursive";
        let keyword = self.iter_words().next().map(|word| self.get_text(word)).unwrap_or_default();
        let is_assignment = self.iter_depths(0).any(|(index, depth)| depth == 0 && self.0[index] == '=');
        KEYWORDS.split(' ').any(|known| known == keyword)
            && (!is_assignment || self.get_text(0..self.0.len()).contains("::"))
    }

    fn find_word_end(&self, start: usize) -> usize {
        start + self.0.iter().skip(start).take_while(|&&character| is_word_character(character)).count()
    }

    fn iter_words(&self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        let starts = (0..self.0.len())
            .filter(|&index| is_word_character(self.0[index]) && (index == 0 || !is_word_character(self.0[index - 1])));
        starts.map(|start| start..self.find_word_end(start))
    }

    fn get_text(&self, range: Range<usize>) -> String {
        self.0.get(range).unwrap_or_default().iter().collect()
    }

    /// Each index from `start` on, with the parenthesis depth after that character.
    fn iter_depths(&self, start: usize) -> impl Iterator<Item = (usize, i32)> {
        (start..self.0.len()).scan(0, |depth, index| {
            *depth += i32::from(self.0[index] == '(') - i32::from(self.0[index] == ')');
            Some((index, *depth))
        })
    }

    /// The range of the designator at `start`, such as `grid%u(i, j)`.
    fn find_designator(&self, start: usize) -> Range<usize> {
        let mut end = self.find_word_end(start);
        loop {
            end = match self.0.get(end) {
                Some('%') => self.find_word_end(end + 1),
                Some('(') => {
                    self.iter_depths(end).find(|&(_, depth)| depth == 0).map_or(self.0.len(), |(index, _)| index + 1)
                }
                _ => return start..end,
            };
        }
    }

    /// The range from `start` to the end of the statement on this line.
    fn find_statement_range(&self, start: usize) -> Range<usize> {
        let end = (start..self.0.len()).find(|&index| ";&".contains(self.0[index])).unwrap_or(self.0.len());
        start..(start..end).rfind(|&index| !self.0[index].is_whitespace()).map_or(start, |last| last + 1)
    }

    /// The range of the designator of `variable` in the statement at `start`. `variable` has no subscripts.
    fn find_variable(&self, variable: &str, start: usize, usage: VariableUse) -> Option<Range<usize>> {
        let variable = variable.to_ascii_lowercase();
        let end = self.find_statement_range(start).end;
        let starts = self.iter_words().map(|word| word.start).filter(|&index| index == 0 || self.0[index - 1] != '%');
        let matches_variable = |range: &Range<usize>| {
            let designator = strip_subscripts(&self.get_text(range.clone()));
            designator.strip_prefix(&variable).is_some_and(|rest| rest.is_empty() || rest.starts_with('%'))
        };
        let found: Vec<_> = starts.map(|index| self.find_designator(index)).filter(matches_variable).collect();
        let assignment = self
            .iter_depths(start)
            .find(|&(index, depth)| depth == 0 && self.0[index] == '=' && usage == VariableUse::Read);
        let from = |first: usize| found.iter().find(|range| (first..end).contains(&range.start));
        assignment.and_then(|(index, _)| from(index)).or_else(|| from(start)).cloned()
    }

    /// The keyword of the clause that holds the variable at `start`, if the clause has no other variable.
    fn find_sole_clause_keyword(&self, start: usize) -> Option<Range<usize>> {
        let before = (0..start).rfind(|&index| !self.0[index].is_whitespace())?;
        let after = (self.find_designator(start).end..self.0.len()).find(|&index| !self.0[index].is_whitespace())?;
        self.iter_words().rfind(|word| word.end <= before).filter(|_| (self.0[before], self.0[after]) == ('(', ')'))
    }
}

/// The text after the sentinel in lower case, if `line` is part of a directive.
fn get_directive_text(line: &str) -> Option<String> {
    let line = line.trim_start().to_ascii_lowercase();
    Some(line.strip_prefix(['!', 'c', '*'])?.strip_prefix("$acc")?.trim_start().to_owned())
}

/// The lines of `directive` with their sentinels, continued where a line would be too long.
fn format_directive_lines(form: FortranSyntax, indentation: &str, directive: &str) -> String {
    let (width, line_end, marker) = match form {
        FortranSyntax::FixedForm => (FIXED_FORM_WIDTH, "", "&"),
        FortranSyntax::FreeForm => (FREE_FORM_WIDTH, " &", ""),
    };
    let mut text = String::new();
    let mut line = format!("{indentation}!$acc");
    for word in directive.split(' ') {
        if line.len() + 1 + word.len() > width {
            text += &format!("{line}{line_end}\n");
            line = format!("{indentation}!$acc{marker}");
        }
        line += &format!(" {word}");
    }
    text + &line + "\n"
}

/// The last line before `line` that has code or a directive.
fn find_previous_line(text: &SourceText, form: FortranSyntax, line: u32) -> Option<u32> {
    let is_comment = |line: &str| match form {
        FortranSyntax::FixedForm if line.starts_with(['c', 'C', '*', '!']) => line.chars().nth(1) != Some('$'),
        _ => NormalizedLine::new(line).0.is_empty(),
    };
    (1..line).rfind(|&number| text.get_line(number).is_some_and(|line| !is_comment(&line)))
}

/// The first line of the statement or directive that contains `line`.
fn find_first_line(text: &SourceText, form: FortranSyntax, line: u32) -> u32 {
    let mut first = line;
    while let Some(before) = find_previous_line(text, form, first) {
        let is_continuation = match form {
            FortranSyntax::FixedForm => {
                let current = text.get_line(first).unwrap_or_default();
                !current.starts_with('\t') && current.chars().nth(5).is_some_and(|marker| !" 0\t".contains(marker))
            }
            FortranSyntax::FreeForm => {
                NormalizedLine::new(&text.get_line(before).unwrap_or_default()).0.last() == Some(&'&')
            }
        };
        if !is_continuation {
            break;
        }
        first = before;
    }
    first
}

/// The line before which a directive can be inserted, so that it runs before the statement that contains `line`.
fn find_insertion_line(text: &SourceText, form: FortranSyntax, line: u32) -> Option<u32> {
    let first = find_first_line(text, form, line);
    let code = NormalizedLine::new(&text.get_line(first)?);
    let keyword = code.get_text(code.iter_words().next()?);
    let inside_construct = ["else", "elseif", "elsewhere", "case"].contains(&&*keyword) || keyword.starts_with("end");
    // A branch to a label would skip the directive.
    let has_label = keyword.starts_with(|character: char| character.is_ascii_digit());
    (!inside_construct && !has_label && !code.is_declaration() && !code.0.contains(&';')).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn read_usage_selects_the_right_hand_side() {
        let line = "  if (k == 'g%u') G%u(i) = g%ux + x%g%u + g(2)%u(f(i), 1) ! g%u";
        let find = |usage| NormalizedLine::new(line).find_variable("g%u", 2, usage).map(|range| &line[range]);
        assert_eq!(find(VariableUse::Any), Some("G%u(i)"));
        assert_eq!(find(VariableUse::Read), Some("g(2)%u(f(i), 1)"));
        assert_eq!(NormalizedLine::new(line).find_variable("u", 2, VariableUse::Any), None);
    }

    #[test]
    fn keyword_is_found_only_for_a_single_variable() {
        let code = NormalizedLine::new("!$acc data copyin( a(1:n) ) create(b, c)");
        assert_eq!(code.find_sole_clause_keyword(19).map(|range| code.get_text(range)).as_deref(), Some("copyin"));
        assert_eq!((code.find_sole_clause_keyword(35), code.find_sole_clause_keyword(38)), (None, None));
    }
}
