//! Loops and their variables.

use hashbrown::HashSet;
use indexmap::IndexSet;

use super::edit::{OpInserter, list_users, replace_uses};
use crate::ir::{Attribute, Module, Op, OpId, OpKind::*, ValueId, acc, arith};

/// For each index of the loop `op`: the original variable, and the declaration of its private copy in the body.
fn list_private_indices(op: Op<'_>) -> Vec<Option<(ValueId, ValueId)>> {
    let module = op.module;
    let find_index = |&argument: &ValueId| {
        let name = op.children().find(|child| child.kind == FirStore && child.operands[0] == argument)?.operands[1];
        let renamed = module
            .get_defining_op(name)
            .filter(|definition| definition.kind == FirDeclare)
            .map(|definition| definition.operands[0]);
        let copy = module.get_defining_op(renamed.unwrap_or(name))?;
        (copy.kind == AccPrivate).then(|| (copy.operands[0], name))
    };
    op.region(0).first().map_or_else(Vec::new, |&entry| module[entry].arguments.iter().map(find_index).collect())
}

/// The address that `value` is loaded from.
fn find_load_address(module: &Module, value: ValueId) -> Option<ValueId> {
    module.get_defining_op(value).filter(|op| op.kind == FirLoad).map(|load| load.operands[0])
}

/// The variable and the step, if `op` stores or yields the next value of a DO variable.
///
/// That sum has the `nsw` flag, which flang does not set in an assignment.
fn match_increment(op: Op<'_>) -> Option<(ValueId, ValueId)> {
    let next = op.operands.first().filter(|_| matches!(op.kind, FirStore | FirResult))?;
    let sum = op.module.get_defining_op(*next).filter(|definition| definition.kind == ArithAddi)?;
    let variable = find_load_address(op.module, sum.operands[0])?;
    let is_update =
        op.kind == FirStore && op.operands[1] == variable || op.parent()?.kind == FirDoLoop && op.kind == FirResult;
    (is_update && sum.get_attribute(arith::OVERFLOW_FLAGS).contains("nsw")).then(|| (variable, sum.operands[1]))
}

/// The variables of the DO loops in `scope`, as values of that scope.
fn collect_do_variables(scope: Op<'_>) -> IndexSet<ValueId> {
    let mut variables = IndexSet::new();
    scope.walk(&mut |op| match op.kind {
        AccLoop => variables.extend(list_private_indices(op).into_iter().flatten().map(|(variable, _)| variable)),
        _ => variables.extend(match_increment(op).map(|(variable, _)| variable)),
    });
    variables
}

/// FL-14: under `collapse(force:)` a loop has the inner loops' indices, and still contains those loops.
///
/// Each such index is limited to one iteration.
pub fn uncollapse_forced_nest(module: &mut Module, outer: OpId) {
    let op = module.op(outer);
    let inner = collect_do_variables(op);
    let lower = op.get_operands(acc::LOWERBOUND).to_vec();
    let mut upper = op.get_operands(acc::UPPERBOUND).to_vec();
    for ((index, upper), lower) in list_private_indices(op).into_iter().zip(&mut upper).zip(lower).skip(1) {
        if index.is_some_and(|(_, name)| inner.contains(&name)) {
            *upper = lower;
        }
    }
    module[outer].set_operands(acc::UPPERBOUND, &upper);
}

/// Only a loop with a directive has two locations.
fn has_no_directive(op: Op<'_>) -> bool {
    op.fused_location.is_none() && op.attributes.find(acc::INDEPENDENT).is_none()
}

pub fn is_auto_without_directive(op: Op<'_>) -> bool {
    op.attributes.contains(acc::AUTO) && has_no_directive(op) && !op.attributes.contains(acc::COMBINED)
}

/// FL-32: outside `kernels`, a DO without a directive is `auto`, although no compiler has to partition it.
pub fn make_sequential(module: &mut Module, id: OpId) {
    if !module.op(id).ancestors().any(|outer| outer.kind == AccKernels)
        && let Some(device_types) = module[id].attributes.take(acc::AUTO)
    {
        module[id].attributes.insert(acc::SEQ, device_types);
    }
}

/// FL-12: the variable of a DO without a directive is private to that loop, so its final value is lost.
pub fn store_final_value(module: &mut Module, id: OpId) {
    let op = module.op(id);
    if !has_no_directive(op) {
        return;
    }
    let [Some((variable, _))] = list_private_indices(op)[..] else { return };
    let Some(construct) = op.ancestors().find(|outer| outer.kind.is_compute_construct()) else { return };
    if list_users(construct, variable).into_iter().all(|user| module[user].kind == AccPrivate) {
        return;
    }
    let [Some(lower), Some(upper), Some(step)] =
        [acc::LOWERBOUND, acc::UPPERBOUND, acc::STEP].map(|group| op.get_operand(group))
    else {
        return;
    };
    let Some(variable_type) = module.types.get_pointee(module.type_of(variable)) else { return };
    // Each bound has the type of its own expression, and the iteration count may not fit the variable's type.
    let count_type = module.types.intern_integer(64);
    let mut builder = OpInserter { module, anchor: id };
    let [lower, upper, step] = [lower, upper, step].map(|bound| builder.emit_value(FirConvert, &[bound], count_type));
    let zero = builder.emit_constant(0, count_type);
    let count = builder.emit_arithmetic(upper, &[(ArithSubi, lower), (ArithAddi, step), (ArithDivsi, step)]);
    let last = builder.emit_arithmetic(count, &[(ArithMaxsi, zero), (ArithMuli, step), (ArithAddi, lower)]);
    let last = builder.emit_value(FirConvert, &[last], variable_type);
    let store = builder.emit_op(FirStore, &[last, variable], None);
    module.insert_after(id, store);
}

/// FL-15: the variable of a DO that is no `acc.loop` is not private (IMP-10), so `kernels` would copy it in and out.
///
/// In `parallel` only a global needs this, since any other scalar is already a temporary of each iteration.
pub fn privatize_do_variables(module: &mut Module, construct: OpId) {
    for variable in collect_do_variables(module.op(construct)) {
        let is_defined_outside =
            module.get_defining_op(variable).is_some_and(|op| !op.ancestors().any(|outer| outer.id == construct));
        let users = list_users(module.op(construct), variable);
        let is_shared = module[construct].kind == AccKernels || is_global(module, variable);
        if is_defined_outside && is_shared && users.iter().any(|&user| module[user].kind != AccPrivate) {
            let ty = module.type_of(variable);
            let clause = OpInserter { module, anchor: construct }.emit_op(AccFirstprivate, &[], Some(ty));
            module[clause].set_operands(acc::VAR, &[variable]);
            module[clause].attributes.insert(acc::IMPLICIT, Attribute::Bool(true));
            let copy = module[clause].results[0];
            replace_uses(module, &users, variable, copy);
            let copies = [module[construct].get_operands(acc::FIRSTPRIVATE_OPERANDS), &[copy]].concat();
            module[construct].set_operands(acc::FIRSTPRIVATE_OPERANDS, &copies);
        }
    }
}

fn is_global(module: &Module, variable: ValueId) -> bool {
    let get_source = |op: &Op<'_>| module.get_defining_op(*op.operands.first()?);
    std::iter::successors(module.get_defining_op(variable), get_source).any(|op| op.kind == FirAddressOf)
}

/// The iteration counter of an `unstructured` loop.
struct LoopCounter {
    /// The stores, in the entry block, of the number of iterations and of the variable's first value.
    count: OpId,
    first: OpId,
    step: ValueId,
    /// The operations of the entry block that compute those three values.
    defining_ops: Vec<OpId>,
}

impl LoopCounter {
    /// Returns `None` if the loop `op` has an early exit, or its bounds depend on its own variables.
    fn from_loop(op: Op<'_>) -> Option<Self> {
        let module = op.module;
        let &[entry, header, ..] = op.region(0) else { return None };
        let test = module.operations(header).next_back().filter(|terminator| terminator.kind == CfCondBr)?;
        let counter = find_load_address(module, *module.get_defining_op(test.operands[0])?.operands.first()?)?;
        let iter_branches_to = |block| op.children().filter(move |branch| branch.successors.contains(&block));
        let [_, latch] = iter_branches_to(header).collect::<Vec<_>>()[..] else { return None };
        if iter_branches_to(test.successors[1]).count() != 1 {
            return None;
        }
        let (variable, step) = match_increment(module.operations(latch.block()?).nth_back(1)?)?;
        let find_store_to =
            |address| module.operations(entry).rfind(|store| store.kind == FirStore && store.operands[1] == address);
        let step =
            find_load_address(module, step).map_or(Some(step), |saved| Some(find_store_to(saved)?.operands[0]))?;
        let count = find_store_to(counter)?;
        let first = find_store_to(variable)?;

        let mut required_values = HashSet::<_>::from([count.operands[0], first.operands[0], step]);
        let has_uniform_type = required_values.iter().all(|&value| module.type_of(value) == module.type_of(step));
        let mut defining_ops = Vec::new();
        for entry_op in module.operations(entry).rev() {
            if entry_op.results.iter().any(|result| required_values.contains(result)) {
                if matches!(entry_op.kind, FirAlloca | FirAllocmem | FirDeclare) || !entry_op.regions.is_empty() {
                    return None;
                }
                required_values.extend(entry_op.operands.iter().copied());
                defining_ops.push(entry_op.id);
            }
        }
        defining_ops.reverse();
        let is_step_available =
            module.get_defining_op(step)?.parent()?.id != op.id || module.get_defining_op(step)?.block()? == entry;
        (has_uniform_type && is_step_available).then_some(Self { count: count.id, first: first.id, step, defining_ops })
    }
}

/// FL-15: a loop with a branch in its body has no bounds, so its iterations cannot be partitioned or checked for races.
///
/// The loop operation gets the bounds, and its body then executes one iteration.
pub fn restore_bounds(module: &mut Module, id: OpId) {
    let Some(LoopCounter { count, first, step, defining_ops }) = LoopCounter::from_loop(module.op(id)) else { return };
    for op in defining_ops {
        module.insert_before(id, op);
    }
    let ty = module.type_of(step);
    let [iterations, lower] = [count, first].map(|store| module[store].operands[0]);
    let mut builder = OpInserter { module, anchor: id };
    let one = builder.emit_constant(1, ty);
    let upper = builder.emit_arithmetic(iterations, &[(ArithSubi, one), (ArithMuli, step), (ArithAddi, lower)]);

    let index = module.create_value(ty);
    let boolean_type = module.types.intern_integer(1);
    module.append_argument(module.op(id).region(0)[0], index);
    module[count].operands[0] = one;
    module[first].operands[0] = index;
    for (group, value) in [(acc::LOWERBOUND, lower), (acc::UPPERBOUND, upper), (acc::STEP, step)] {
        module[id].set_operands(group, &[value]);
    }
    module[id].attributes.insert(acc::INCLUSIVE_UPPERBOUND, Attribute::DenseArray(boolean_type, vec![1]));
    module[id].attributes.take(acc::UNSTRUCTURED);
}
