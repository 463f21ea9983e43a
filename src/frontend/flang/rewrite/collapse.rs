//! The `collapse` and `tile` clauses.

use super::construct::{self, find_construct_end, has_loop_directive, is_end_statement, parse_do};
use super::errors::RejectionLog;
use super::statement::SourceStatement;
use crate::frontend::directive::ClauseKind::{Collapse, Tile};

/// The largest number of loops that a clause of `directive` names, or `None` if a count is not a literal.
pub fn count_associated_loops(directive: &SourceStatement) -> Option<usize> {
    let mut count = 1;
    for clause in directive.list_clauses_of(&[Collapse, Tile]) {
        count = count.max(match clause.kind {
            Collapse => directive.code[clause.arguments[0].clone()].parse().ok()?,
            _ => clause.arguments.len(),
        });
    }
    Some(count)
}

pub fn has_force_modifier(directive: &SourceStatement) -> bool {
    directive.list_clauses_of(&[Collapse]).iter().any(|clause| !clause.modifiers.is_empty())
}

/// Replaces the `collapse` and `tile` clauses of a `loop` or combined directive by `collapse(count)`.
pub fn set_collapse(directive: &mut SourceStatement, count: usize) {
    let Some(start) = directive.find_clauses_start() else { return };
    for clause in directive.list_clauses_of(&[Collapse, Tile]).into_iter().rev() {
        directive.remove_item(clause.range);
    }
    // As the first clause, it precedes any `device_type`.
    directive.insert(start, &format!(" collapse({count})"));
}

/// FL-31: flang drops the statements that follow an inner loop of `collapse` or `tile`. With `force` it keeps the
/// intervening statements, but crashes on more than two loops.
///
/// The directive then applies to the outermost loop only, which is also the result of FL-14's rewrite.
pub fn uncollapse_imperfect_nests(statements: &mut [SourceStatement], log: &RejectionLog) {
    for index in 0..statements.len() {
        let directive = &statements[index];
        let Some(first) =
            has_loop_directive(directive).then(|| construct::find_next_statement(statements, index)).flatten()
        else {
            continue;
        };
        let count = count_associated_loops(directive);
        let tight_loops = statements[first..].iter().take_while(|inner| parse_do(inner).is_some());
        let depth = tight_loops.take(count.unwrap_or(usize::MAX)).count();
        let has_trailing = depth > 1 && has_trailing_statements(statements, first, first + depth - 1);
        let has_force = has_force_modifier(directive);
        let directive = &mut statements[index];
        match count {
            Some(count) if has_force && count > 2 && (depth < count || has_trailing) => set_collapse(directive, 1),
            None if (has_force || has_trailing) && log.contains("SIGSEGV") => set_collapse(directive, 1),
            _ if has_force || !has_trailing => {}
            Some(_) => set_collapse(directive, 1),
            // The nest may be perfect to the depth of a named constant, which only flang can evaluate.
            None => {
                for clause in directive.list_clauses_of(&[Collapse]).iter().rev() {
                    directive.insert(clause.arguments[0].start, "force:");
                }
            }
        }
    }
}

/// Whether an executable statement is between the ends of the loops at `inner` and `outer`.
fn has_trailing_statements(statements: &[SourceStatement], outer: usize, inner: usize) -> bool {
    let (Some(outer_end), Some(inner_end)) =
        (find_construct_end(statements, outer), find_construct_end(statements, inner))
    else {
        return false;
    };
    statements.iter().take(outer_end + 1).skip(inner_end + 1).any(|statement| {
        !is_end_statement(statement, "do") && statement.match_keyword("continue") != Some(statement.code.len())
    })
}
