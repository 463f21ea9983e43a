//! FL-28: flang replaces each `x(k)%v` in a construct by the operand of a clause on `x(k)%v`, even after `k` changes.

use std::ops::Range;

use super::construct::{self, parse_do};
use super::definition::may_change;
use super::names::SuffixGenerator;
use super::statement::SourceStatement;
use super::symbols::SymbolDump;
use crate::frontend::directive::{ClauseKind, DirectiveKind};

/// The name of an undefined subroutine, a call of which ends the run as unsupported.
pub const UNSUPPORTED_MARKER: &str = "accsim_unsupported_subscript";
/// The clauses that give a member another address in the region, which a reference through its parent would miss.
const REMAPPING_CLAUSES: [ClauseKind; 4] =
    [ClauseKind::Private, ClauseKind::Firstprivate, ClauseKind::Reduction, ClauseKind::UseDevice];

/// The subscripts that precede a `%` in the clauses of `directive` and contain a name, from right to left.
fn list_parent_subscripts(directive: &SourceStatement) -> Vec<Range<usize>> {
    let mut subscripts = Vec::new();
    let mut search_end = if is_data_directive(directive) { 0 } else { directive.code.len() };
    while let Some(close) = directive.code[..search_end].rfind(")%")
        && let Some(open) = directive.find_open_parenthesis(close)
    {
        search_end = open;
        subscripts.extend(directive.split_top_level(open + 1..close, ",").into_iter().rev());
    }
    subscripts.retain(|subscript| {
        directive.find_top_level(subscript.clone(), ":").is_none()
            && directive.code[subscript.clone()].contains(|character: char| character.is_ascii_alphabetic())
    });
    subscripts
}

pub fn has_parent_subscripts(statements: &[SourceStatement]) -> bool {
    let regions = construct::list_acc_constructs(statements);
    regions.iter().any(|region| !list_parent_subscripts(&statements[region.start]).is_empty())
}

/// Turns a data clause's `x(k)%v` into `x((k))%v`, which matches no designator, if the construct may change `k`.
///
/// That cannot be done for every `k`, since the region then needs all of `x`. With one of [`REMAPPING_CLAUSES`], the
/// run ends as unsupported instead: at a use after the change if that can be checked, and otherwise at the directive.
pub fn rewrite_varying_subscripts(
    statements: &mut Vec<SourceStatement>,
    symbols: &SymbolDump,
    generator: &mut SuffixGenerator,
) {
    let mut insertions = Vec::new();
    for region in construct::list_acc_constructs(statements) {
        let (directive, body) = statements[region.clone()].split_first_mut().expect("a construct has a directive");
        for subscript in list_parent_subscripts(directive) {
            if !may_change(directive, subscript.clone(), body, symbols) {
                continue;
            }
            let is_in_clause = |kinds: &[ClauseKind]| {
                directive.list_clauses_of(kinds).iter().any(|clause| clause.range.contains(&subscript.start))
            };
            if !is_in_clause(&REMAPPING_CLAUSES) {
                directive.insert(subscript.end, ")");
                directive.insert(subscript.start, "(");
            } else if is_in_clause(&[ClauseKind::UseDevice])
                && can_check_each_use(directive, subscript.clone(), body, symbols)
            {
                let saved = format!("saved{}", generator.generate_suffix());
                let expression = &directive.code[subscript];
                let check = format!("if (({expression}) /= {saved}) call {UNSUPPORTED_MARKER}");
                insertions
                    .push((region.start, directive.create_sibling(&format!("associate ({saved} => ({expression}))"))));
                for (statement, index) in body.iter().zip(region.start + 1..) {
                    if statement.code.contains(")%") {
                        insertions.push((index, statement.create_sibling(&check)));
                    }
                }
                // It precedes any insertion for a construct that follows this one.
                insertions.insert(0, (region.end, directive.create_sibling("end associate")));
            } else {
                insertions.push((region.start, directive.create_sibling(&format!("call {UNSUPPORTED_MARKER}"))));
            }
        }
    }
    insertions.sort_by_key(|&(index, _)| index);
    for (index, statement) in insertions.into_iter().rev() {
        statements.insert(index, statement);
    }
}

/// Whether `subscript` has no side effects, and a statement can be inserted before each use of a member in `body`.
fn can_check_each_use(
    directive: &SourceStatement,
    subscript: Range<usize>,
    body: &[SourceStatement],
    symbols: &SymbolDump,
) -> bool {
    let is_impure = |word: Range<usize>| symbols.get_properties(&directive.code[word]).is_impure;
    let is_checkable = |(index, statement): (usize, &SourceStatement)| {
        let is_branch = ["else", "case"].iter().any(|keyword| statement.match_keyword(keyword).is_some());
        let is_associated_loop =
            parse_do(statement).is_some() && body[..index].iter().any(|outer| outer.code.starts_with('!'));
        !statement.code.contains(")%") || statement.get_label_length() == 0 && !is_branch && !is_associated_loop
    };
    !directive.list_words(subscript).into_iter().any(is_impure) && body.iter().enumerate().all(is_checkable)
}

/// Whether a construct has a clause on `p%v` and a pointer assignment to `p`. Parentheses cannot prevent that match.
pub fn has_reassociated_parent(statements: &[SourceStatement]) -> bool {
    construct::list_acc_constructs(statements).into_iter().any(|region| {
        let directive = &statements[region.start];
        let is_parent = |word: &Range<usize>| {
            let after = &directive.code[word.end..];
            let subscripts_end = directive.get_parenthesized(word.end).map(|subscripts| subscripts.end);
            after.starts_with('%') || subscripts_end.is_some_and(|end| directive.code[end..].starts_with(")%"))
        };
        let mut parents = directive.list_words(0..directive.code.len()).into_iter().filter(is_parent);
        !is_data_directive(directive)
            && parents.any(|parent| {
                statements[region.clone()]
                    .iter()
                    .any(|statement| assigns_pointer(statement, &directive.code[parent.clone()]))
            })
    })
}

/// flang leaves the designators in a `data` construct as they are.
fn is_data_directive(directive: &SourceStatement) -> bool {
    directive.get_directive_kind() == Some(DirectiveKind::Data)
}

fn assigns_pointer(statement: &SourceStatement, name: &str) -> bool {
    let arrow = statement.find_top_level(0..statement.code.len(), "=>");
    arrow.is_some_and(|arrow| statement.list_words(0..arrow).into_iter().any(|word| statement.code[word] == *name))
}
