//! A conservative analysis of the variables that a sequence of statements may define.

use std::ops::Range;

use super::names::is_variable_reference;
use super::statement::SourceStatement;
use super::symbols::SymbolDump;

/// The statements that define some of their specifiers, such as `iostat=` and `stat=`.
const SPECIFIER_STATEMENTS: [&str; 12] = [
    "read",
    "write",
    "open",
    "close",
    "inquire",
    "backspace",
    "endfile",
    "rewind",
    "flush",
    "wait",
    "allocate",
    "deallocate",
];

/// Whether executing `body` may change the value of `expression`, which is a range of `directive`.
pub fn may_change(
    directive: &SourceStatement,
    expression: Range<usize>,
    body: &[SourceStatement],
    symbols: &SymbolDump,
) -> bool {
    directive.list_words(expression).into_iter().any(|word| {
        let name = &directive.code[word.clone()];
        let properties = symbols.get_properties(name);
        let is_variable =
            is_variable_reference(directive, word) && !name.starts_with(|first: char| first.is_ascii_digit());
        let may_define_name = |statement: &SourceStatement| {
            let is_defined =
                |word: Range<usize>| statement.code[word.clone()] == *name && may_define(statement, word, symbols);
            is_variable && statement.list_words(0..statement.code.len()).into_iter().any(is_defined)
                || (properties.is_global || properties.is_aliased) && may_have_side_effects(statement, symbols)
                || properties.is_aliased && may_define_alias(statement, symbols)
                || properties.is_in_namelist && has_keyword(statement, "read")
        };
        properties.is_procedure || body.iter().filter(|statement| !statement.code.starts_with('!')).any(may_define_name)
    })
}

/// Whether `statement`, or the action of a logical IF, starts with `keyword` and is not an assignment.
fn has_keyword(statement: &SourceStatement, keyword: &str) -> bool {
    let condition = statement.match_keyword("if").and_then(|index| statement.get_parenthesized(index));
    let start = condition.map_or(statement.get_keyword_index(), |condition| condition.end + 1);
    statement.code[start..].starts_with(keyword) && !statement.has_top_level("=")
}

fn may_have_side_effects(statement: &SourceStatement, symbols: &SymbolDump) -> bool {
    let words = statement.list_words(0..statement.code.len());
    let is_call = has_keyword(statement, "call");
    // Fixed form needs no blank between CALL and the name.
    let is_impure = |name: &str| symbols.get_properties(name).is_impure;
    symbols.has_impure_operator()
        || words
            .into_iter()
            .map(|word| &statement.code[word])
            .any(|name| is_impure(name) || is_call && is_impure(name.trim_prefix("call")))
}

/// Whether `statement` may define an integer through a pointer, a target, an associate name or an equivalence.
fn may_define_alias(statement: &SourceStatement, symbols: &SymbolDump) -> bool {
    statement.list_words(0..statement.code.len()).into_iter().any(|word| {
        let parts = statement.split_top_level(word.start..find_designator_end(statement, word.end), "%");
        let properties: Vec<_> =
            parts.iter().map(|part| symbols.get_properties(statement.get_word(part.start))).collect();
        properties.iter().any(|part| part.is_aliased)
            && properties.last().is_some_and(|part| part.can_contain_integer)
            && may_define(statement, word, symbols)
    })
}

/// Whether the designator that starts with `word` is in a context that may define it.
fn may_define(statement: &SourceStatement, word: Range<usize>, symbols: &SymbolDump) -> bool {
    if !is_variable_reference(statement, word.clone()) {
        return false;
    }
    let before = &statement.code[..word.start];
    let after = &statement.code[find_designator_end(statement, word.end)..];
    if after.starts_with('=') && !after.starts_with("==") {
        return true;
    }
    let parenthesis = statement.find_open_parenthesis(word.start);
    let preceding_word =
        parenthesis.and_then(|index| statement.list_words(0..index).pop().filter(|word| word.end == index));
    let (Some(parenthesis), Some(callee)) = (parenthesis, preceding_word) else {
        // An input item, possibly in an implied DO.
        return has_keyword(statement, "read");
    };
    if !before.ends_with(['(', ',', '=', '>']) || !after.starts_with([')', ',']) {
        return false;
    }
    let callee = &statement.code[callee];
    let is_outermost = statement.find_open_parenthesis(parenthesis).is_none();
    let binds_variable =
        ["call", "associate", "selecttype", "selectrank"].iter().any(|keyword| has_keyword(statement, keyword));
    let is_specifier = SPECIFIER_STATEMENTS.contains(&callee) && (before.ends_with('=') || callee == "write");
    symbols.get_properties(callee).is_impure || is_outermost && (binds_variable && callee != "if" || is_specifier)
}

/// Skips the subscripts and components that follow the name that ends at `index`.
fn find_designator_end(statement: &SourceStatement, mut index: usize) -> usize {
    loop {
        if let Some(subscripts) = statement.get_parenthesized(index) {
            index = subscripts.end + 1;
        } else if statement.code[index..].starts_with('%') {
            index = statement.find_word_end(index + 1);
        } else {
            return index;
        }
    }
}
