//! Selects the private arrays of a gang in which one gang loop may pass a value to another (EXE-13).
//!
//! The machine checks the accesses to those. An array that the loops only accumulate in, such as a histogram for each
//! gang, is not selected.

use super::address_origin::AddressOrigin;
use super::call_context::{CallTree, OpInstance};
use super::levels::{
    find_gang_argument, has_gang_count, is_gang_loop, is_gang_routine, is_independent, needs_gang_check,
};
use super::pending_check::attach_check;
use super::uses::{UseKind, UseTable, VariableUse, is_allocation};
use super::value_flow::FlowAnalysis;
use crate::ir::OpKind::*;
use crate::ir::{Op, PointerKind, TypeKind, ValueId, acc, fir, source, symbol};
use crate::lower::lowering::{Lowering, PendingCheck};
use crate::lower::variable::find_scalar_type;

/// Attaches the checks of the local arrays of `function`, if it is a `gang` routine.
pub fn attach_routine_array_checks<'m>(lowering: &mut Lowering<'_, 'm>, function: Op<'m>) {
    if is_gang_routine(lowering, function.get_attribute(symbol::NAME)) {
        attach_array_checks(lowering, function);
    }
}

/// Attaches the checks of the private arrays of `construct`, if its gangs are checked.
pub fn attach_region_array_checks<'m>(lowering: &mut Lowering<'_, 'm>, construct: Op<'m>) {
    if needs_gang_check(lowering, construct) {
        attach_array_checks(lowering, construct);
    }
}

fn attach_array_checks<'m>(lowering: &mut Lowering<'_, 'm>, scope: Op<'m>) {
    let mut arrays = Vec::new();
    let mut add_arrays = |op: Op<'m>| {
        arrays.extend(op.get_operands(acc::PRIVATE_OPERANDS).iter().chain(op.get_operands(acc::FIRSTPRIVATE_OPERANDS)));
        arrays.extend(op.results.first().filter(|_| is_allocation(op) && !is_compiler_temporary(op)));
    };
    add_arrays(scope);
    scope.walk(&mut |op| {
        if (op.kind == AccLoop || is_allocation(op)) && !op.ancestors().chain([op]).any(is_independent) {
            add_arrays(op);
        }
    });
    arrays.retain(|&array| find_scalar_type(lowering, array).is_none() && !is_pointer(lowering, array));
    if arrays.is_empty() {
        return;
    }
    let table = UseTable::new(CallTree::from_calls(lowering.program, scope));
    for array in arrays {
        for gang_loop in list_checked_loops(lowering, &table, array) {
            attach_check(lowering, &table.calls, gang_loop, PendingCheck::GangArray(array));
        }
    }
}

fn is_compiler_temporary(allocation: Op<'_>) -> bool {
    allocation.get_attribute(source::TEMPORARY)
        || allocation.kind == FirAlloca && allocation.get_attribute(fir::UNIQUE_NAME).is_none()
}

/// Whether `variable` is a Fortran pointer, whose target a private copy does not include.
fn is_pointer(lowering: &Lowering<'_, '_>, variable: ValueId) -> bool {
    let pointee = lowering.types.get_pointee(lowering.type_of(variable)).map(|ty| &lowering.types[ty]);
    matches!(pointee, Some(&TypeKind::Box { content, .. }) if matches!(lowering.types[content], TypeKind::Pointer { kind: PointerKind::Ptr, .. }))
}

/// The gang loops that use `array`, if one may observe what another has written to it.
fn list_checked_loops<'m>(lowering: &Lowering<'_, 'm>, table: &UseTable<'m>, array: ValueId) -> Vec<OpInstance<'m>> {
    let uses = table.list_uses(&[array]);
    let mut loop_uses: Vec<(OpInstance<'m>, VariableUse<'m>)> = Vec::new();
    for &array_use in &uses {
        let outermost = table.calls.iter_enclosing(array_use.instance).filter(|outer| is_independent(outer.op)).last();
        loop_uses.extend(outermost.filter(|outer| is_gang_loop(lowering, outer.op)).map(|outer| (outer, array_use)));
    }
    let mut gang_loops: Vec<_> = loop_uses.iter().map(|&(gang_loop, _)| gang_loop).collect();
    gang_loops.dedup();
    let is_repeated = |gang_loop: &OpInstance<'m>| {
        table.calls.iter_enclosing(*gang_loop).skip(1).any(|outer| outer.op.kind.is_loop())
    };
    let has_fixed_schedule = (table.scope.kind == FuncFunc || has_gang_count(table.scope))
        && gang_loops.iter().all(|gang_loop| find_gang_argument(gang_loop.op, "Static").is_some());
    let is_written = loop_uses
        .iter()
        .any(|(_, array_use)| matches!(array_use.kind, UseKind::Store | UseKind::Reduction | UseKind::Other));
    if has_fixed_schedule || !is_written || gang_loops.len() == 1 && !is_repeated(&gang_loops[0]) {
        return Vec::new();
    }

    let analysis = FlowAnalysis { table, addresses: &[array], uses: &uses, operator: "" };
    let mut observed_parts = Vec::new();
    let mut accumulated_parts = Vec::new();
    for &(_, array_use) in &loop_uses {
        let part = AddressOrigin::from_access(table, array_use.instance);
        if analysis.is_observed(array_use) {
            observed_parts.push(part);
        } else if array_use.kind == UseKind::Load {
            accumulated_parts.extend(part);
        }
    }
    // The machine would report an accumulator that is a neighbor of the observed parts too.
    let is_never_observed = |accumulated: &AddressOrigin| {
        observed_parts
            .iter()
            .all(|observed| observed.as_ref().is_some_and(|observed| observed.is_disjoint(accumulated)))
    };
    if observed_parts.is_empty() || accumulated_parts.iter().any(is_never_observed) { Vec::new() } else { gang_loops }
}
