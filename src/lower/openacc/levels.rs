//! The levels of parallelism that a loop or a region may use (EXE-3, EXE-4, EXE-10).

use accsim_sim::GangRegion;

use super::device_type::{get_segment, select_clause};
use crate::ir::OpKind::*;
use crate::ir::{Op, ValueId, acc, func, symbol};
use crate::lower::address::{AddressStep, walk_address};
use crate::lower::lowering::Lowering;
use crate::lower::names::is_in_source_file;

/// The GPU dimensions among which the iterations of a lowered loop are partitioned.
pub fn iter_loop_dimensions(op: Op<'_>) -> impl Iterator<Item = &str> {
    op.get_attribute(acc::LOOP_PAR_DIMS).iter().filter(|&name| name != "sequential")
}

pub fn is_independent(op: Op<'_>) -> bool {
    if matches!(op.kind, ScfParallel | ScfFor | FirDoLoop) {
        return iter_loop_dimensions(op).next().is_some() || op.attributes.contains(acc::INDEPENDENT);
    }
    op.kind == AccLoop
        && select_clause(op, &[acc::SEQ, acc::AUTO, acc::INDEPENDENT]).is_some_and(|(list, _)| list == acc::INDEPENDENT)
}

pub fn is_auto(op: Op<'_>) -> bool {
    op.kind == AccLoop
        && select_clause(op, &[acc::SEQ, acc::AUTO, acc::INDEPENDENT]).is_some_and(|(list, _)| list == acc::AUTO)
}

pub fn has_gang_clause(op: Op<'_>) -> bool {
    select_clause(op, &[acc::GANG, acc::GANG_DEVICE_TYPES]).is_some()
        || iter_loop_dimensions(op).any(|name| name.starts_with("block"))
}

fn has_vector_clause(op: Op<'_>) -> bool {
    select_clause(op, &[acc::VECTOR, acc::VECTOR_DEVICE_TYPES]).is_some()
        || iter_loop_dimensions(op).any(|name| name == "thread_x")
}

fn has_worker_or_vector_clause(op: Op<'_>) -> bool {
    has_vector_clause(op)
        || select_clause(op, &[acc::WORKER, acc::WORKER_DEVICE_TYPES]).is_some()
        || iter_loop_dimensions(op).any(|name| name.starts_with("thread"))
}

pub fn find_compute_construct(op: Op<'_>) -> Option<Op<'_>> {
    op.ancestors().find(|outer| outer.kind.is_compute_construct())
}

pub fn has_gang_count(construct: Op<'_>) -> bool {
    select_clause(construct, &[acc::NUM_GANGS_DEVICE_TYPES]).is_some()
}

/// Whether an operation inside `op` satisfies `predicate`.
fn contains_op<'m>(op: Op<'m>, mut predicate: impl FnMut(Op<'m>) -> bool) -> bool {
    let mut is_found = false;
    op.walk(&mut |inner| is_found = is_found || predicate(inner));
    is_found
}

/// Whether the iterations of an independent loop may run on several workers or vector lanes.
pub fn may_use_lanes(op: Op<'_>) -> bool {
    has_worker_or_vector_clause(op) || !has_gang_clause(op) && !contains_op(op, is_independent)
}

/// Whether `op` is a loop that names a worker or vector level, or an inner one for which no other level is left.
pub fn is_lane_loop(op: Op<'_>) -> bool {
    let outer_loops = || op.ancestors().filter(|&outer| is_independent(outer));
    is_independent(op)
        && (has_worker_or_vector_clause(op)
            || outer_loops().next().is_some() && !outer_loops().any(has_vector_clause) && may_use_lanes(op))
}

pub fn is_gang_routine(lowering: &Lowering<'_, '_>, name: Option<&str>) -> bool {
    let routine = name.and_then(|name| lowering.program.find_routine_directive(name));
    routine.is_some_and(|routine| select_clause(routine, &[acc::GANG, acc::GANG_DIM_DEVICE_TYPES]).is_some())
}

/// Whether `scope` is partitioned among gangs only, and may run a worker or vector loop.
///
/// Only such a loop in a called routine counts, unless `includes_own_loops`.
pub fn has_lanes_below_gangs(lowering: &Lowering<'_, '_>, scope: Op<'_>, includes_own_loops: bool) -> bool {
    let calls_lane_routine = |op: Op<'_>| {
        let routine = op.get_attribute(func::CALLEE).and_then(|name| lowering.program.find_routine_directive(name));
        routine.is_some_and(|routine| select_clause(routine, &[acc::WORKER, acc::VECTOR]).is_some())
    };
    let is_gang_only = |op: Op<'_>| is_independent(op) && !may_use_lanes(op) && is_at_gang_level(lowering, op);
    is_gang_only(scope) && contains_op(scope, |op| calls_lane_routine(op) || includes_own_loops && is_lane_loop(op))
}

/// Whether `op` is in a compute construct or a `gang` routine, and in no independent loop.
fn is_at_gang_level(lowering: &Lowering<'_, '_>, op: Op<'_>) -> bool {
    let function = || op.ancestors().find_map(|outer| outer.get_attribute(symbol::NAME));
    !op.ancestors().any(is_independent)
        && (find_compute_construct(op).is_some() || is_gang_routine(lowering, function()))
}

/// Whether the iterations of an independent loop are partitioned among gangs (EXE-4).
pub fn is_gang_loop(lowering: &Lowering<'_, '_>, op: Op<'_>) -> bool {
    let uses_gangs = |inner: Op<'_>| {
        is_independent(inner) && has_gang_clause(inner) || is_gang_routine(lowering, inner.get_attribute(func::CALLEE))
    };
    has_gang_clause(op) || may_imply_gangs(op) && is_at_gang_level(lowering, op) && !contains_op(op, uses_gangs)
}

/// Whether a loop may be partitioned among gangs without naming them. A lowered loop names all its dimensions.
fn may_imply_gangs(op: Op<'_>) -> bool {
    !op.attributes.contains(acc::LOOP_PAR_DIMS) && !op.get_attribute(acc::BLOCK_REDUNDANT)
}

/// Whether `op` is an `auto` loop that a compiler may partition among gangs, and that then makes no gang redundant.
pub fn may_become_gang_loop(lowering: &Lowering<'_, '_>, op: Op<'_>) -> bool {
    is_auto(op)
        && find_compute_construct(op)
            .is_none_or(|construct| construct.kind == AccParallel && !has_gang_count(construct))
        && is_gang_loop(lowering, op)
        && !contains_op(op, is_independent)
}

/// Whether `construct` is a `parallel` region that is more than one gang loop, which the loop-race check covers.
pub fn needs_gang_check(lowering: &Lowering<'_, '_>, construct: Op<'_>) -> bool {
    let mut statements = construct.children().filter(|&op| may_access_shared_data(op));
    match (statements.next(), statements.next()) {
        _ if construct.kind != AccParallel => false,
        (None, _) => false,
        (Some(only), None) => !(construct.region(0).len() == 1 && is_independent(only) && is_gang_loop(lowering, only)),
        _ => true,
    }
}

/// The properties of a region that [`needs_gang_check`].
pub fn describe_gang_region(lowering: &Lowering<'_, '_>, construct: Op<'_>) -> Option<GangRegion> {
    needs_gang_check(lowering, construct).then_some(())?;
    let uses_gangs = |op: Op<'_>| {
        is_independent(op) && (may_imply_gangs(op) || has_gang_clause(op))
            || is_gang_routine(lowering, op.get_attribute(func::CALLEE))
    };
    let reads_atomically = |op: Op<'_>| op.kind == AccAtomicRead && !op.ancestors().any(is_independent);
    let has_several_gangs = has_gang_count(construct) || contains_op(construct, uses_gangs);
    // LLVM launches one gang otherwise, and no other compiler reads its IR.
    (has_several_gangs || is_in_source_file(construct))
        .then(|| GangRegion { has_several_gangs, may_diverge: contains_op(construct, reads_atomically) })
}

/// Whether `op` does more than compute a value from whole scalars and descriptors, as the bounds of a loop do.
fn may_access_shared_data(op: Op<'_>) -> bool {
    match op.kind {
        FirCall | FirDispatch | FuncCall | FuncCallIndirect | LlvmCall | MemrefAtomicRmw => true,
        MemrefLoad => op.operands.len() > 1,
        FirLoad | LlvmLoad => walk_address(op.module, op.operands[0]).any(|(_, step)| step == AddressStep::Element),
        kind => !op.regions.is_empty() || op.results.is_empty() && !kind.is_terminator(),
    }
}

/// The argument of a loop's `gang` clause that has this `kind`: `Num`, `Dim` or `Static`.
pub fn find_gang_argument(op: Op<'_>, kind: &str) -> Option<ValueId> {
    let (_, position) = select_clause(op, &[acc::GANG_DEVICE_TYPES])?;
    let (start, operands) = get_segment(op, acc::GANG_OPERANDS, acc::GANG_SEGMENTS, position);
    let kinds = op.get_attribute(acc::GANG_ARG_TYPES).iter().skip(start);
    operands.iter().zip(kinds).find(|(_, found)| found.as_str() == Some(kind)).map(|(&operand, _)| operand)
}
