//! The `routine` directives that flang drops, and their `bind` clauses.

use crate::frontend::flang::rewrite::BIND_STUB_INFIX;
use crate::ir::keys::AttributeKey;
use crate::ir::{Attribute, Module, Op, OpId, OpKind::*, acc, fir, keys, symbol};

const NAME_LISTS: [AttributeKey<keys::Array>; 2] = [acc::BIND_ID_NAMES, acc::BIND_STR_NAMES];
const DEVICE_TYPE_LISTS: [AttributeKey<keys::Array>; 2] = [acc::BIND_ID_DEVICE_TYPES, acc::BIND_STR_DEVICE_TYPES];

pub fn has_binding(op: Op<'_>) -> bool {
    op.kind == AccRoutine && NAME_LISTS.iter().any(|&list| !op.get_attribute(list).is_empty())
}

pub fn is_stub_directive(op: Op<'_>) -> bool {
    op.kind == AccRoutine && op.get_attribute(acc::FUNC_NAME).is_some_and(|symbol| symbol.contains(BIND_STUB_INFIX))
}

/// FL-29: a binding applies only in the files that see its directive, and names an external procedure where the source
/// means a module procedure or one with a binding label.
///
/// Resolves the bound names, and gives them to each `acc.routine` of the procedure.
pub fn apply_binding(module: &mut Module, routine: OpId) {
    let Some(mut symbol) = module[routine].get_attribute(acc::FUNC_NAME).map(str::to_owned) else { return };
    if let Some((procedure, _)) = symbol.split_once(BIND_STUB_INFIX) {
        symbol = resolve_symbol(module.op(routine), procedure);
        module[routine].attributes.insert(acc::FUNC_NAME, Attribute::Symbol(symbol.as_str().into()));
    }
    if !has_binding(module.op(routine)) {
        return;
    }
    for list in NAME_LISTS {
        let resolve = |name: &Attribute| match name {
            Attribute::Symbol(name) => Attribute::Symbol(resolve_symbol(module.op(routine), name).into()),
            Attribute::String(name) => Attribute::String(resolve_symbol(module.op(routine), name).into()),
            other => other.clone(),
        };
        let names: Vec<_> = module[routine].get_attribute(list).iter().map(resolve).collect();
        if !names.is_empty() {
            module[routine].attributes.insert(list, Attribute::Array(names));
        }
    }
    let is_unbound_duplicate =
        |op: &Op<'_>| op.kind == AccRoutine && op.get_attribute(acc::FUNC_NAME) == Some(&symbol) && !has_binding(*op);
    let duplicates: Vec<_> = iter_top_level_ops(module).filter(is_unbound_duplicate).map(|op| op.id).collect();
    for list in NAME_LISTS.into_iter().chain(DEVICE_TYPE_LISTS) {
        if let Some(value) = module[routine].attributes.find(list).cloned() {
            for &duplicate in &duplicates {
                module[duplicate].attributes.insert(list, value.clone());
            }
        }
    }
}

fn iter_top_level_ops(module: &Module) -> impl Iterator<Item = Op<'_>> {
    module.units.iter().flat_map(|&unit| module.op(unit).children())
}

/// Returns `symbol` if a file defines it, or else the symbol of the only procedure with that Fortran or linker name.
///
/// The procedures in the file of `routine` take precedence.
fn resolve_symbol(routine: Op<'_>, symbol: &str) -> String {
    let definitions = iter_top_level_ops(routine.module).filter(|op| op.kind == FuncFunc && !op.region(0).is_empty());
    let mut candidates: Vec<_> = definitions.collect();
    if candidates.iter().any(|function| function.get_attribute(symbol::NAME) == Some(symbol)) {
        return symbol.to_owned();
    }
    let name = symbol.strip_prefix("_QP").unwrap_or(symbol).to_ascii_lowercase();
    candidates.retain(|&function| {
        get_fortran_name(function)
            .is_some_and(|candidate| candidate == name || name.strip_suffix('_') == Some(candidate))
    });
    if candidates.len() > 1 {
        candidates.retain(|function| function.block() == routine.block());
    }
    match candidates[..] {
        [only] => only.get_attribute(symbol::NAME).unwrap_or(symbol).to_owned(),
        _ => symbol.to_owned(),
    }
}

fn get_fortran_name(function: Op<'_>) -> Option<&str> {
    let symbol = function.get_attribute(symbol::NAME)?;
    if symbol.starts_with("_Q") {
        return symbol.rsplit_once('P').map(|(_, name)| name);
    }
    // The symbol is a binding label. The mangled name of a dummy argument is `.. F procedure E argument`.
    let dummy = function.children().find(|op| op.kind == FirDeclare && op.get_operand(fir::DUMMY_SCOPE).is_some());
    let Some(mangled_name) = dummy.and_then(|op| op.get_attribute(fir::UNIQUE_NAME)) else { return Some(symbol) };
    Some(mangled_name.rsplit_once('E')?.0.rsplit_once('F')?.1)
}
