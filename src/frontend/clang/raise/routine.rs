//! The `routine` directive.

use super::directive::{add_default_device_type, append_attribute};
use super::{Result, create_location};
use crate::abi::mangling::demangle_cxx_name;
use crate::frontend::clang::marker;
use crate::frontend::clang::reader::{LlvmUnit, emit_unsupported};
use crate::frontend::directive::{Argument, ClauseKind, Directive, DirectiveKind};
use crate::ir::{Attribute, Location, Module, OpBuilder, OpKind, acc, symbol};

/// Emits an `acc.routine` for each function of `unit` that one of `directives` applies to.
pub fn emit_routines(module: &mut Module, unit: &LlvmUnit<'_>, directives: &[Directive]) -> Result {
    for (index, directive) in
        directives.iter().enumerate().filter(|(_, directive)| directive.kind == DirectiveKind::Routine)
    {
        let annotation = format!("{}{index}", marker::ROUTINE_ANNOTATION);
        let mut symbols: Vec<_> =
            unit.annotations.iter().filter(|(_, text)| *text == annotation).map(|&(symbol, _)| symbol).collect();
        if let Some(clause) = directive.find_clause(ClauseKind::Routine) {
            symbols.extend(find_functions(unit, &clause.arguments[0]));
        }
        for symbol in symbols {
            emit_routine(module, unit, directive, symbol)?;
        }
    }
    Ok(())
}

/// The symbols of the functions that `name` can refer to. A C++ function may be overloaded, or in a namespace.
fn find_functions<'t>(unit: &LlvmUnit<'t>, name: &Argument) -> Vec<&'t str> {
    let name = name.format_text();
    let last_name = name.rsplit("::").next().unwrap_or_default();
    let has_name = |symbol: &&str| {
        symbol.contains(last_name) && {
            let qualified_name = format!("::{}", demangle_cxx_name(symbol));
            qualified_name.split('<').next().unwrap_or_default().ends_with(&format!("::{}", name.trim_prefix("::")))
        }
    };
    unit.functions.keys().copied().filter(has_name).collect()
}

fn emit_routine(module: &mut Module, unit: &LlvmUnit<'_>, directive: &Directive, function: &str) -> Result {
    let location = create_location(module, &directive.position);
    let name = format!("acc.routine.{}", module[unit.block].operations().len());
    let op = OpBuilder::at_end(module, unit.block, location).emit_op(OpKind::AccRoutine, &[], &[]);
    module[op].attributes.insert(symbol::NAME, Attribute::String(name.into()));
    module[op].attributes.insert(acc::FUNC_NAME, Attribute::Symbol(function.into()));
    for clause in &directive.clauses {
        let device_types = match (clause.kind, &clause.arguments[..]) {
            (ClauseKind::Gang, [dimension]) => {
                let number = dimension
                    .format_text()
                    .trim_matches(['(', ')'])
                    .parse()
                    .ok()
                    .filter(|number| (1..=3).contains(number));
                let number = number.ok_or_else(|| dimension.get_position().create_error("`dim` must be 1, 2 or 3"))?;
                let attribute = Attribute::Integer(number, module.types.intern_integer(64));
                append_attribute(module, op, acc::GANG_DIMS, attribute);
                acc::GANG_DIM_DEVICE_TYPES
            }
            (ClauseKind::Gang, _) => acc::GANG,
            (ClauseKind::Worker, _) => acc::WORKER,
            (ClauseKind::Vector, _) => acc::VECTOR,
            (ClauseKind::Seq, _) => acc::SEQ,
            (ClauseKind::Bind, [name]) => {
                let is_lambda = demangle_cxx_name(function).ends_with("operator()");
                let symbol = if is_lambda {
                    emit_unsupported_function(module, unit, function, location, "`bind` on a lambda")
                } else {
                    find_bound_symbol(unit, name)?
                };
                append_attribute(module, op, acc::BIND_STR_NAMES, Attribute::String(symbol.into()));
                acc::BIND_STR_DEVICE_TYPES
            }
            (ClauseKind::Nohost, _) => {
                module[op].attributes.insert(acc::NOHOST, Attribute::Unit);
                continue;
            }
            _ => continue,
        };
        add_default_device_type(module, op, device_types);
    }
    Ok(())
}

/// Emits a function with the type of `original` whose call ends the run because of `feature`, and returns its symbol.
fn emit_unsupported_function(
    module: &mut Module,
    unit: &LlvmUnit<'_>,
    original: &str,
    location: Option<Location>,
    feature: &str,
) -> String {
    let original_op = unit.functions[original].op;
    let name = format!("{original}.unsupported");
    let op = OpBuilder::at_end(module, unit.block, location).emit_op(OpKind::FuncFunc, &[], &[]);
    module[op].attributes = module[original_op].attributes.clone();
    module[op].attributes.insert(symbol::NAME, Attribute::String(name.as_str().into()));
    let region = module.append_region(op);
    let block = module.create_block();
    module.append_block(region, block);
    let original_entry = module.op(original_op).region(0).first().copied();
    for parameter in original_entry.map(|entry| module[entry].arguments.clone()).unwrap_or_default() {
        let argument = module.create_value(module.type_of(parameter));
        module.append_argument(block, argument);
    }
    let mut builder = OpBuilder::at_end(module, block, location);
    emit_unsupported(&mut builder, feature);
    builder.emit_op(OpKind::LlvmUnreachable, &[], &[]);
    name
}

/// The symbol that `bind` names. A string is the symbol itself.
fn find_bound_symbol(unit: &LlvmUnit<'_>, name: &Argument) -> Result<String> {
    let text = name.format_text();
    match find_functions(unit, name)[..] {
        [] => Ok(text.trim_matches('"').to_owned()),
        [only] => Ok(only.to_owned()),
        _ => Err(name.get_position().create_unsupported_error(format!("`bind` to the overloaded function `{text}`"))),
    }
}
