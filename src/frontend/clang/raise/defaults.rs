//! `default(none)`, which requires a clause for each variable that a compute construct uses (IMP-1).

use hashbrown::HashSet;

use super::expression::find_root_variable;
use super::{Result, create_position};
use crate::frontend::clang::reader::LlvmUnit;
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, acc, fir, llvm, source};

pub fn check_default_none(module: &Module, unit: &LlvmUnit<'_>) -> Result {
    let mut constructs = Vec::new();
    for function in module.operations(unit.block) {
        function.walk(&mut |op| {
            let get_default =
                || [op].into_iter().chain(op.ancestors()).find_map(|outer| outer.get_attribute(acc::DEFAULT));
            if op.kind.is_compute_construct() && get_default() == Some("none") {
                constructs.push((function, op));
            }
        });
    }
    constructs.into_iter().try_for_each(|(function, construct)| check_construct(unit, function, construct))
}

fn check_construct(unit: &LlvmUnit<'_>, function: Op<'_>, construct: Op<'_>) -> Result {
    let module = construct.module;
    let mut directives: Vec<_> = [construct].into_iter().chain(construct.ancestors()).collect();
    function.walk(&mut |op| directives.extend((op.kind == AccDeclareEnter).then_some(op)));
    let operands = directives.iter().flat_map(|directive| directive.get_operands(acc::DATA_OPERANDS));
    let named_variables: HashSet<_> = operands.filter_map(|&operand| find_root_variable(module, operand)).collect();
    let needs_clause = |variable: &Op<'_>| {
        let global = variable.get_attribute(llvm::GLOBAL_NAME).and_then(|symbol| unit.globals.get(symbol));
        let is_exempt = global.is_some_and(|global| {
            module[global.op].attributes.contains(acc::DECLARE) || module[global.op].get_attribute(fir::CONSTANT)
        });
        variable.attributes.contains(source::VARIABLE)
            && !is_exempt
            && !named_variables.contains(&variable.results[0])
            && variable.ancestors().all(|outer| outer.id != construct.id)
    };
    let mut first_use = None;
    construct.walk(&mut |op| {
        let mut variables = op.operands.iter().filter_map(|&operand| module.get_defining_op(operand));
        if first_use.is_none() && op.kind != AccPrivate {
            first_use = variables.find(needs_clause).zip(op.location.or(construct.location));
        }
    });
    let Some((variable, location)) = first_use else { return Ok(()) };
    let name = variable.get_attribute(source::VARIABLE).unwrap_or_default();
    Err(create_position(module, location).create_error(format!("`default(none)` requires a data clause for `{name}`")))
}
