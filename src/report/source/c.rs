//! The subset of the syntax of C and C++ that underlining a variable and editing a directive need.
//!
//! Ranges count characters.

use std::ops::Range;
use std::path::Path;

use super::syntax::{SourceSyntax, VariableUse, strip_subscripts};
use super::text::SourceText;
use crate::frontend::{self, SourceLanguage};

pub(super) struct CSyntax;

/// Fortran includes files that end in `.h` too, so such a file counts only if it has the syntax of C.
pub(super) fn is_c_or_cxx_file(path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    let has_c_statement = || {
        std::fs::read_to_string(path).is_ok_and(|text| text.lines().any(|line| line.trim_end().ends_with([';', '{'])))
    };
    matches!(frontend::detect_language(path), Some(SourceLanguage::C | SourceLanguage::Cxx))
        || ["hh", "hpp", "hxx", "inl", "ipp", "tpp"].contains(&extension)
        || extension == "h" && path.is_file() && has_c_statement()
}

impl SourceSyntax for CSyntax {
    fn has_named_variables(&self) -> bool {
        true
    }

    fn is_c_family(&self) -> bool {
        true
    }

    /// clang locates a load at its expression, and a store at the operator that follows its target.
    fn find_range(&self, line: &str, start: usize, variable: Option<&str>, _usage: VariableUse) -> Range<usize> {
        let code = CodeLine::new(line);
        let occurrences = variable.map(|name| code.list_occurrences(name)).unwrap_or_default();
        let is_at_operator = code.0.get(start).is_some_and(|&character| "=+-*/%&|^<>".contains(character));
        let preceding = occurrences.iter().rfind(|range| range.start <= start && (start < range.end || is_at_operator));
        let following = occurrences.iter().find(|range| range.start >= start);
        preceding.or(following).or(occurrences.last()).cloned().unwrap_or_else(|| code.find_statement_range(start))
    }

    fn format_directive_before(&self, text: &SourceText, line: u32, directive: &str) -> Option<(u32, String)> {
        let line = find_insertion_line(text, line)?;
        let indentation: String =
            text.get_line(line)?.chars().take_while(|character| character.is_whitespace()).collect();
        Some((line, format!("{indentation}#pragma acc {directive}\n")))
    }

    fn find_directive_line(&self, text: &SourceText, line: u32) -> Option<u32> {
        let is_continued = |line: u32| text.get_line(line).is_some_and(|code| code.trim_end().ends_with('\\'));
        let find_start = |line: u32| (1..=line).rfind(|&start| !is_continued(start - 1));
        let is_directive = |line: &u32| text.get_line(*line).is_some_and(|code| CodeLine::new(&code).is_directive());
        find_start(line).filter(is_directive).or_else(|| find_start(line - 1).filter(is_directive))
    }

    fn can_append_clause(&self, line: &str) -> bool {
        CodeLine::new(line).is_directive() && !line.trim_end().ends_with('\\')
    }

    fn find_clause_keyword(&self, line: &str, start: usize, keyword: &str) -> Option<Range<usize>> {
        let code = CodeLine::new(line);
        let open = code.find_previous_character(start).filter(|&index| code.0[index] == '(')?;
        let end = code.find_previous_character(open)? + 1;
        let range = end.checked_sub(keyword.len())?..end;
        let after = code.0[code.find_designator_end(start)..].iter().find(|character| !character.is_whitespace());
        (code.get_text(range.clone()) == keyword && code.starts_word(range.start) && after == Some(&')'))
            .then_some(range)
    }
}

/// Whether `line` ends inside a string literal.
pub(in crate::report) fn ends_in_c_string(line: &str) -> bool {
    // Only a terminated literal is masked, and a comment is removed.
    let terminated = format!("{line}.\"");
    CodeLine::new(&terminated).0.ends_with(&['"', '"'])
}

/// A line with its literals masked, and its comments and trailing spaces removed.
struct CodeLine(Vec<char>);

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl CodeLine {
    fn new(line: &str) -> Self {
        let mut code: Vec<_> = line.chars().collect();
        let mut index = 0;
        while index < code.len() {
            let rest = &code[index..];
            let (length, mask) = match *rest {
                ['/', '/', ..] => (rest.len(), ' '),
                ['/', '*', ..] => {
                    (rest[2..].windows(2).position(|pair| pair == ['*', '/']).map_or(rest.len(), |end| end + 4), ' ')
                }
                [quote @ ('"' | '\''), ..] => {
                    let mut is_escaped = false;
                    let end = rest[1..].iter().position(|&character| {
                        let is_end = character == quote && !is_escaped;
                        is_escaped = character == '\\' && !is_escaped;
                        is_end
                    });
                    (end.map_or(1, |end| end + 2), '"')
                }
                _ => (1, rest[0]),
            };
            code[index..index + length].fill(mask);
            index += length;
        }
        code.truncate(code.iter().rposition(|character| !character.is_whitespace()).map_or(0, |last| last + 1));
        Self(code)
    }

    fn get_text(&self, range: Range<usize>) -> String {
        self.0.get(range).unwrap_or_default().iter().collect()
    }

    fn get_trimmed_text(&self) -> String {
        self.get_text(0..self.0.len()).trim_start().to_owned()
    }

    fn is_directive(&self) -> bool {
        self.get_trimmed_text()
            .strip_prefix('#')
            .is_some_and(|rest| rest.split_whitespace().take(2).eq(["pragma", "acc"]))
    }

    fn find_previous_character(&self, end: usize) -> Option<usize> {
        self.0.get(..end)?.iter().rposition(|character| !character.is_whitespace())
    }

    fn starts_word(&self, index: usize) -> bool {
        is_word_character(self.0[index]) && (index == 0 || !is_word_character(self.0[index - 1]))
    }

    /// The end of the designator at `start`, such as `grid->u[i][j]`.
    fn find_designator_end(&self, start: usize) -> usize {
        let mut end = start.min(self.0.len());
        let mut depth = 0;
        while let Some(rest @ [next, ..]) = self.0.get(end..) {
            depth += i32::from(*next == '[') - i32::from(*next == ']');
            end += match *rest {
                _ if depth < 0 => break,
                ['-', '>', ..] => 2,
                _ if depth > 0 || is_word_character(*next) || matches!(next, '.' | ']') => 1,
                _ => break,
            };
        }
        end
    }

    /// The designators of `variable`, which has no subscripts, and of its members.
    fn list_occurrences(&self, variable: &str) -> Vec<Range<usize>> {
        let mut occurrences = Vec::new();
        for start in (0..self.0.len()).filter(|&index| self.starts_word(index)) {
            let range = start..self.find_designator_end(start);
            let designator = strip_subscripts(&self.get_text(range.clone()));
            let is_member = matches!(self.0[..start], [.., '.'] | [.., '-', '>']);
            let rest =
                designator.strip_prefix(variable).or_else(|| designator.strip_prefix("this->")?.strip_prefix(variable));
            if !is_member && rest.is_some_and(|rest| !rest.starts_with(is_word_character)) {
                occurrences.push(range);
            }
        }
        occurrences
    }

    /// The range of the statement that contains `start`, as far as it is on this line.
    fn find_statement_range(&self, start: usize) -> Range<usize> {
        let end = (start..self.0.len()).find(|&index| ";\\".contains(self.0[index])).unwrap_or(self.0.len());
        start..self.find_previous_character(end).map_or(start, |last| start.max(last + 1))
    }
}

/// The first line of the statement or directive that contains `line`, if a directive may precede it.
fn find_insertion_line(text: &SourceText, line: u32) -> Option<u32> {
    let get_code = |line: u32| text.get_line(line).map(|line| CodeLine::new(&line).get_trimmed_text());
    let mut first = line;
    loop {
        let previous = (1..first).rfind(|&number| get_code(number).is_some_and(|code| !code.is_empty()))?;
        let code = get_code(previous)?;
        // After the header of a statement, a directive would become its body.
        let is_header = code.ends_with(')') || code.ends_with("else") || code.ends_with("do");
        if code.ends_with([';', '{', '}']) || code.starts_with('#') && is_executable_directive(&code) {
            break;
        } else if is_header && !code.starts_with('#') || code.ends_with(':') {
            return None;
        }
        first = previous;
    }
    let code = get_code(first)?;
    let starts_statement = !["else", "case ", "default", "}", "{"].iter().any(|word| code.starts_with(word));
    // A `for` statement has two semicolons of its own.
    let is_one_statement = code.matches(';').count() <= if code.starts_with("for") { 3 } else { 1 };
    (starts_statement && is_one_statement).then_some(first)
}

/// Whether the preprocessor line `code` does not apply to the statement that follows it.
fn is_executable_directive(code: &str) -> bool {
    let mut words =
        code.trim_prefix('#').split(|character| !is_word_character(character)).filter(|word| !word.is_empty());
    let is_directive = words.next() == Some("pragma") && words.next() == Some("acc");
    let is_construct = words
        .next()
        .is_some_and(|name| ["parallel", "serial", "kernels", "loop", "data", "host_data", "atomic"].contains(&name));
    !(is_directive && is_construct) && !code.ends_with('\\')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn column_selects_the_occurrence() {
        let line = r#"  g->u[i] = g->ux + f("g->u") + x.g->u + g->u[k[i] - 1]; // g->u"#;
        let find = |start| &line[CSyntax.find_range(line, start, Some("g->u"), VariableUse::Any)];
        assert_eq!([find(2), find(10), find(41)], ["g->u[i]", "g->u[i]", "g->u[k[i] - 1]"]);
    }

    #[test]
    fn keyword_is_found_only_for_a_single_variable() {
        let line = "#pragma acc data copyin( a[0:n] ) create(b, c)";
        assert_eq!(CSyntax.find_clause_keyword(line, 25, "copyin"), Some(17..23));
        assert_eq!(CSyntax.find_clause_keyword(line, 41, "create"), None);
    }

    #[test]
    fn directive_is_not_inserted_as_the_body_of_a_statement() {
        let text = SourceText::new(
            b"{\n  x = 1 +\n  y;\n#pragma acc data copy(a)\n#pragma acc serial\n  z++;\n  if (x)\n    z++;".to_vec(),
        );
        assert_eq!([3, 5, 7, 8].map(|line| find_insertion_line(&text, line)), [Some(2), Some(4), Some(7), None]);
    }
}
