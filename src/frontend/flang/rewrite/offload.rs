//! nvfortran's `-stdpar=gpu`, with which a DO CONCURRENT in host code runs like a `parallel loop`.

use std::collections::BTreeSet;

use super::construct::{find_construct_end, get_compute_kind, has_loop_directive, parse_do};
use super::procedure::is_in_routine;
use super::statement::SourceStatement;

/// Inserts a directive before each such loop. FL-26 then translates its indices, mask and locality specifiers.
pub fn offload_concurrent_loops(statements: &mut Vec<SourceStatement>) {
    let mut index = 0;
    while index < statements.len() {
        let statement = &statements[index];
        if get_compute_kind(statement).is_some() || has_loop_directive(statement) {
            index = find_construct_end(statements, index).unwrap_or(index) + 1;
        } else if let Some(header) = parse_do(statement).and_then(|parts| parts.concurrent_header)
            && let Some(end) = find_construct_end(statements, index)
            && !is_in_routine(statements, index)
        {
            let mut opening = vec![create_directive(statement, header.end + 1, &statements[index + 1..=end])];
            // A branch to the DO statement must not enter the construct.
            let label = &statement.code[..statement.get_label_length()];
            if !label.is_empty() {
                opening.insert(0, statement.create_sibling(&format!("{label} continue")));
                let label_range = 0..label.len();
                statements[index].replace_range(label_range, &[]);
            }
            let next_index = end + 1 + opening.len();
            statements.splice(index..index, opening);
            index = next_index;
        } else {
            index += 1;
        }
    }
}

/// Adds the clauses for the scalars that `body` assigns, where `firstprivate` would not be the right default.
fn create_directive(statement: &SourceStatement, locality_start: usize, body: &[SourceStatement]) -> SourceStatement {
    let is_assigned = |name: &&str| body.iter().any(|statement| assigns_variable(statement, name));
    let mut directive = statement.create_sibling("!$acc parallel loop");
    for name in list_specifier_names(statement, "shared").filter(is_assigned) {
        directive.append_text(&format!(" copy({name})"));
    }
    // The result of an inner reduction belongs to one iteration of this loop.
    let specified = statement.list_words(locality_start..statement.code.len());
    let reduced: BTreeSet<_> = body.iter().flat_map(|inner| list_specifier_names(inner, "reduce")).collect();
    for name in reduced.into_iter().filter(is_assigned) {
        if !specified.iter().any(|word| statement.code[word.clone()] == *name) {
            directive.append_text(&format!(" private({name})"));
        }
    }
    directive
}

/// The variables in the locality specifiers `keyword`, if `statement` is a DO CONCURRENT.
fn list_specifier_names<'s>(statement: &'s SourceStatement, keyword: &str) -> impl Iterator<Item = &'s str> {
    let header = parse_do(statement).and_then(|parts| parts.concurrent_header);
    let specifiers = header.map(|header| statement.find_clauses(header.end + 1, keyword)).unwrap_or_default();
    let lists = specifiers.into_iter().map(|(_, arguments)| &statement.code[arguments]);
    lists.flat_map(|list| list.split_once(':').map_or(list, |(_, names)| names).split(','))
}

/// Whether `statement` assigns the whole variable `name`, also as the action of an IF statement.
fn assigns_variable(statement: &SourceStatement, name: &str) -> bool {
    let condition = statement.match_keyword("if").and_then(|index| statement.get_parenthesized(index));
    let start = condition.map_or(statement.get_label_length(), |condition| condition.end + 1);
    statement.code[start..].strip_prefix(name).is_some_and(|rest| rest.starts_with('='))
}
