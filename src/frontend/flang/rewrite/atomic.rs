//! FL-35: the forms of the `atomic` construct that flang mistranslates or rejects.

use super::errors::RejectionLog;
use super::statement::SourceStatement;
use crate::frontend::directive::{ClauseKind, DirectiveKind};

pub fn rewrite_atomics(statements: &mut Vec<SourceStatement>, log: &RejectionLog) {
    for index in (0..statements.len()).rev() {
        if log.has_error_on(&statements[index], "cannot reference the updated variable") {
            group_operands(&mut statements[index]);
        } else if statements[index].get_directive_kind() == Some(DirectiveKind::Atomic) {
            expand_condition(statements, index);
        }
    }
}

/// Turns `x = x + a + b` into `x = x + (a + b)`, which the specification takes it to mean (2.12), and so for `*`.
fn group_operands(statement: &mut SourceStatement) -> Option<()> {
    let end = statement.code.len();
    let equals = statement.find_top_level(0..end, "=")?;
    let variable = &statement.code[statement.get_label_length()..equals];
    let rest = statement.code[equals + 1..].strip_prefix(variable)?;
    let operand_start = end - rest.len() + 1;
    let has_operator = |operator| statement.find_top_level(operand_start..end, operator).is_some();
    let is_product = rest.starts_with('*') && !rest.starts_with("**") && !["+", "-", "/"].into_iter().any(has_operator);
    if rest.starts_with('+') || is_product {
        statement.append_text(")");
        statement.insert(operand_start, "(");
    }
    Some(())
}

/// flang drops the `if` clause. An IF construct replaces it, whose ELSE block has the statements with no directive.
fn expand_condition(statements: &mut Vec<SourceStatement>, index: usize) -> Option<()> {
    let directive = &statements[index];
    let clause = directive.list_clauses_of(&[ClauseKind::If]).pop()?;
    let body_end = index + if directive.has_clause(&[ClauseKind::Capture]) { 3 } else { 2 };
    let has_end = statements.get(body_end).and_then(SourceStatement::get_closed_kind) == Some(DirectiveKind::Atomic);
    let mut alternative = vec![directive.create_sibling("else")];
    alternative.extend_from_slice(statements.get(index + 1..body_end)?);
    alternative.push(directive.create_sibling("end if"));
    let mut header = directive.create_sibling("if (");
    header.append_from(directive, clause.arguments[0].clone());
    header.append_text(") then");

    let end = body_end + usize::from(has_end);
    statements.splice(end..end, alternative);
    statements[index].remove_item(clause.range);
    statements.insert(index, header);
    Some(())
}
