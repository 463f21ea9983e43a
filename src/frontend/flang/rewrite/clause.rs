//! FL-36: directives and clauses that flang rejects, and that have an equivalent in the source.

use super::construct::{find_construct_end, get_end_keyword, list_acc_constructs};
use super::errors::RejectionLog;
use super::names::find_declared_entities;
use super::procedure::{find_innermost_procedure, list_procedures};
use super::statement::SourceStatement;
use crate::frontend::directive::{ClauseKind, DirectiveKind};
use crate::frontend::flang::ignored::is_vendor_directive;
use crate::frontend::flang::lexer::scan_characters;

pub fn replace_rejected_directives(statements: &mut Vec<SourceStatement>, log: &RejectionLog) {
    statements.retain(|statement| !statement.get_directive().is_some_and(|code| is_vendor_directive(code.as_bytes())));
    if log.contains("tightly-nested loops") {
        remove_optimization_hints(statements);
    }
    for index in (0..statements.len()).rev() {
        match statements[index].get_directive_kind() {
            Some(DirectiveKind::Cache) if !log.is_empty() => remove_cached_parts(statements, index),
            Some(DirectiveKind::Declare) if log.has_error_on(&statements[index], "does not dominate") => {
                convert_to_data_construct(statements, index);
            }
            Some(DirectiveKind::Declare) => remove_static_modifiers(statements, index),
            Some(_) => replace_subtraction(&mut statements[index]),
            None => {}
        }
    }
}

/// Removes each `!dir$` in a construct, since flang takes it for code between the loops of a nest.
fn remove_optimization_hints(statements: &mut Vec<SourceStatement>) {
    let constructs = list_acc_constructs(statements);
    for index in (0..statements.len()).rev() {
        if statements[index].code.starts_with("!dir$") && constructs.iter().any(|range| range.contains(&index)) {
            statements.remove(index);
        }
    }
}

/// `cache` is only a hint, and flang fails on a member, a substring or a complex part.
fn remove_cached_parts(statements: &mut Vec<SourceStatement>, index: usize) {
    let directive = &mut statements[index];
    let Some(clause) = directive.list_clauses().pop() else { return };
    let mut parts = clause.arguments.clone();
    parts.retain(|argument| ["%", ")("].iter().any(|selector| directive.code[argument.clone()].contains(selector)));
    if parts.len() == clause.arguments.len() {
        statements.remove(index);
    } else {
        parts.into_iter().rev().for_each(|argument| directive.remove_item(argument));
    }
}

/// The partial results of `reduction(-:x)` are added.
fn replace_subtraction(directive: &mut SourceStatement) {
    for clause in directive.list_clauses_of(&[ClauseKind::Reduction]) {
        if clause.modifiers == ["-"] {
            directive.replace_range(directive.find_modifiers(&clause), &scan_characters(b"+:"));
        }
    }
}

/// Outside a procedure, `declare` creates the first device copy, so that `always` and `capture` change nothing.
fn remove_static_modifiers(statements: &mut [SourceStatement], index: usize) {
    for clause in statements[index].list_clauses().iter().rev() {
        let kept = clause.modifiers.iter().find(|modifier| ["zero", "readonly"].contains(&modifier.as_str()));
        if clause.modifiers.len() > usize::from(kept.is_some())
            && find_innermost_procedure(&list_procedures(statements), index).is_none()
        {
            let text = kept.map(|modifier| format!("{modifier}:")).unwrap_or_default();
            let directive = &mut statements[index];
            directive.replace_range(directive.find_modifiers(clause), &scan_characters(text.as_bytes()));
        }
    }
}

/// Replaces the `declare` of a BLOCK, whose region flang ends with the procedure, by `data` around the block's body.
fn convert_to_data_construct(statements: &mut Vec<SourceStatement>, index: usize) -> Option<()> {
    let find_end = |start: usize| {
        let is_block = get_end_keyword(&statements[start]) == Some("block");
        is_block.then(|| find_construct_end(statements, start))?.filter(|&end| end > index)
    };
    let end = (0..index).rev().find_map(find_end)?;
    let is_specification = |statement: &SourceStatement| {
        find_declared_entities(statement).is_some() || statement.get_directive_kind() == Some(DirectiveKind::Declare)
    };
    let body_start = (index..end).find(|&next| !is_specification(&statements[next])).unwrap_or(end);
    let declare = &statements[index];
    let mut data = declare.create_sibling("!$acc data");
    for clause in declare.list_clauses() {
        let is_resident = clause.kind == ClauseKind::DeviceResident;
        data.append_text(if is_resident { " create" } else { "" });
        let start = if is_resident { declare.find_word_end(clause.range.start) } else { clause.range.start };
        data.append_from(declare, start..clause.range.end);
    }
    statements.insert(end, statements[end].create_sibling("!$acc end data"));
    statements.insert(body_start, data);
    statements.remove(index);
    Some(())
}
