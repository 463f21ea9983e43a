//! Gives each clause on a placeholder its variable and its modifiers.

use super::edit::{OpInserter, list_users, replace_uses};
use crate::abi::mangling;
use crate::frontend::flang::rewrite::placeholder::{DEFAULT_NONE_TAG, PART_PREFIX, PLACEHOLDER_PREFIX, VARIABLE_INFIX};
use crate::ir::{Attribute, Module, Op, OpId, OpKind::*, ValueId, acc, fir, source};

/// What a clause names.
struct ClauseOperand {
    variable: ValueId,
    bounds: Vec<ValueId>,
    name: Option<Attribute>,
    /// Whether it is a substring, a complex part or a section with a stride.
    is_part: bool,
}

fn get_declared_name(op: Op<'_>) -> Option<&str> {
    (op.kind == FirDeclare).then(|| op.get_attribute(fir::UNIQUE_NAME).map(mangling::demangle))?
}

pub fn is_placeholder(op: Op<'_>) -> bool {
    get_declared_name(op).is_some_and(|name| name.starts_with(PLACEHOLDER_PREFIX))
}

/// FL-33: replaces the placeholder that `declaration` declares by its variable.
pub fn resolve_placeholder(module: &mut Module, declaration: OpId) {
    let op = module.op(declaration);
    let Some(function) = op.ancestors().find(|outer| outer.kind == FuncFunc) else { return };
    let name = get_declared_name(op).unwrap_or_default().to_owned();
    let (prefix, variable_name) = name.split_once(VARIABLE_INFIX).unwrap_or((&name, ""));
    let tags: Vec<_> = prefix[PLACEHOLDER_PREFIX.len()..].split('_').skip(1).collect();
    let placeholder = op.results[0];
    let mut entries = list_users(function, placeholder);
    entries.retain(|&user| module[user].kind.is_data_entry());
    let Some(&first_entry) = entries.first() else { return };
    let function = function.id;

    let operand = if tags == [DEFAULT_NONE_TAG] {
        for construct in list_users(module.op(function), module[first_entry].results[0]) {
            if !module[construct].kind.is_data_exit() {
                module[construct]
                    .attributes
                    .insert(acc::DEFAULT, Attribute::from_enum_case("acc.defaultvalue", "none"));
            }
        }
        None
    } else if variable_name.is_empty() {
        take_carried_operand(module, function, entries.remove(0))
    } else {
        find_named_operand(module, function, declaration, variable_name, first_entry)
    };
    for entry in entries {
        match &operand {
            Some(operand) if !is_implicit_copy_of_member(module, entry, operand) => {
                set_clause_operand(module, entry, operand, &tags)
            }
            _ => remove_clause(module, function, entry),
        }
    }
    if let Some(operand) = operand {
        replace_uses(module, &list_users(module.op(function), placeholder), placeholder, operand.variable);
    }
    // These are the declaration and the store of its initial value.
    for user in list_users(module.op(function), module[declaration].operands[0]) {
        module.remove_op(user);
    }
}

/// Removes the `enter data` that lists the placeholder's `entry`, and returns its other operand.
fn take_carried_operand(module: &mut Module, function: OpId, entry: OpId) -> Option<ClauseOperand> {
    let carrier = list_users(module.op(function), module[entry].results[0]).pop()?;
    module.remove_op(carrier);
    module.remove_op(entry);
    let carried = module.get_defining_op(*module[carrier].get_operands(acc::DATA_OPERANDS).get(1)?)?;
    let operand = ClauseOperand {
        variable: carried.operands[0],
        bounds: carried.get_operands(acc::BOUNDS).to_vec(),
        name: carried.attributes.find(acc::NAME).cloned(),
        is_part: false,
    };
    module.remove_op(carried.id);
    Some(operand)
}

/// The variable or the associate name `name` that is in scope at `entry`.
fn find_named_operand(
    module: &mut Module,
    function: OpId,
    placeholder: OpId,
    name: &str,
    entry: OpId,
) -> Option<ClauseOperand> {
    let mut declaration = None;
    let mut precedes_entry = true;
    module.op(function).walk(&mut |op| {
        precedes_entry &= op.id != entry;
        if precedes_entry && get_declared_name(op) == Some(name) {
            declaration = Some(op.id);
        }
    });
    let declaration = declaration?;
    let mut operand =
        ClauseOperand { variable: module[declaration].results[0], bounds: Vec::new(), name: None, is_part: false };
    if name.starts_with(PART_PREFIX) {
        module[declaration].attributes.insert(fir::UNIQUE_NAME, Attribute::String(".part".into()));
        let selector = module.get_defining_op(module[declaration].operands[0])?;
        operand.is_part = selector.kind != FirDeclare;
        if matches!(selector.kind, FirDeclare | FirCoordinateOf) {
            operand.variable = selector.results[0];
        }
    } else if let Some(clause) = module[placeholder].attributes.take(acc::DECLARE) {
        module[declaration].attributes.insert(acc::DECLARE, clause);
    }
    Some(operand)
}

/// Whether `entry` is the `copy` that a reduction of a member implies. The implicit clause of its parent replaces that.
fn is_implicit_copy_of_member(module: &Module, entry: OpId, operand: &ClauseOperand) -> bool {
    module[entry].get_attribute(acc::IMPLICIT)
        && module.get_defining_op(operand.variable).is_some_and(|op| op.kind == FirCoordinateOf)
}

fn set_clause_operand(module: &mut Module, entry: OpId, operand: &ClauseOperand, modifiers: &[&str]) {
    let is_remapped = matches!(module[entry].kind, AccPrivate | AccFirstprivate | AccReduction | AccUseDevice);
    let is_member = module.get_defining_op(operand.variable).is_some_and(|op| op.kind == FirCoordinateOf);
    if is_remapped && operand.is_part && !is_member {
        OpInserter { module, anchor: entry }
            .emit_unsupported("private or use_device substring, or section with a stride");
    }
    module.set_type(module[entry].results[0], module.type_of(operand.variable));
    let operation = &mut module[entry];
    operation.set_operands(acc::VAR, &[operand.variable]);
    operation.set_operands(acc::BOUNDS, &operand.bounds);
    operation.attributes.take(acc::VAR_TYPE);
    operation.attributes.take(acc::NAME);
    if let Some(name) = &operand.name {
        operation.attributes.insert(acc::NAME, name.clone());
    }
    if operand.is_part {
        operation.attributes.insert(source::NAMES_PART, Attribute::Bool(true));
    }
    if !modifiers.is_empty() {
        let value = Attribute::from_enum_case("acc.data_clause_modifier", modifiers.join(","));
        operation.attributes.insert(acc::MODIFIERS, value);
    }
}

/// Removes the data clause `entry` from its directive.
pub fn remove_clause(module: &mut Module, function: OpId, entry: OpId) {
    let result = module[entry].results[0];
    for user in list_users(module.op(function), result) {
        let mut operands = module[user].get_operands(acc::DATA_OPERANDS).to_vec();
        if operands.contains(&result) {
            operands.retain(|&operand| operand != result);
            module[user].set_operands(acc::DATA_OPERANDS, &operands);
        } else if module[user].kind.is_data_exit() {
            module.remove_op(user);
        }
    }
    module.remove_op(entry);
}
