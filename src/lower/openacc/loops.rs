//! `acc.loop`: its schedule and its private copies (EXE-3 to EXE-5).

use accsim_sim::Parallelism;

use super::clause::{collect_entry_ops, get_variable};
use super::levels::{
    find_compute_construct, find_gang_argument, is_gang_loop, is_independent, iter_loop_dimensions,
    may_become_gang_loop, may_use_lanes, needs_gang_check,
};
use super::recipe::{create_private_copy, destroy_private_copies, stage_original};
use super::usage_checks::with_usage_checks;
use crate::code::{CodeBuilder, DirectiveCode, LoopRange, PortabilityWarning, Pure, Result, Schedule, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Op, TypeKind, acc};
use crate::lower::control::emit_loop_ranges;
use crate::lower::lowering::Lowering;
use crate::lower::region::lower_region;
use crate::optimize::unroll::{emit_loop_or_unroll, has_small_body};

pub fn lower_loop<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    with_usage_checks(lowering, op, &[], |lowering| {
        if !op.results.is_empty() || !may_become_gang_loop(lowering, op) {
            return lower_scheduled_loop(lowering, op);
        }
        // One gang runs all its iterations, so they are neither concurrent nor redundant.
        let schedule = Schedule { gang_dimension: Some(0), ..Schedule::default() };
        lowering.emit_loop_nest(&[LoopRange::from_count(Slot::ONE)], schedule, |lowering, _| {
            lower_scheduled_loop(lowering, op)
        })
    })
}

fn lower_scheduled_loop<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let inclusive = op.get_attribute(acc::INCLUSIVE_UPPERBOUND);
    let bounds = [op.get_operands(acc::LOWERBOUND), op.get_operands(acc::UPPERBOUND), op.get_operands(acc::STEP)]
        .map(|group| lowering.get_first_slots(group));
    let mut ranges = emit_loop_ranges(lowering, bounds, |index| inclusive.get(index).is_some_and(|&flag| flag != 0));
    let mut schedule = compute_schedule(lowering, op)?;
    let combines_gangs = schedule.gang_dimension.is_some();
    // The dialect does not specify how the results of several gangs combine.
    let is_split = schedule.gang_dimension.is_some()
        && op
            .ancestors()
            .find(|ancestor| ancestor.kind.is_compute_construct())
            .is_none_or(|construct| !construct.get_operands(acc::NUM_GANGS).is_empty());
    if !op.results.is_empty() && is_split {
        return Err(lowering.reject_form("with results and several gangs"));
    }
    let results = lowering.create_variables(op.results.iter().map(|&result| lowering.count_slots(result)).sum());
    // flang yields `true` to leave a loop early. Any other results are those of the last iteration.
    let has_exit_flag = matches!(op.results[..], [only] if *lowering.get_type_kind(only) == TypeKind::I1);
    if has_exit_flag {
        lowering.emit_assignment(&results, &[Slot::ZERO]);
    } else if !op.results.is_empty() {
        for range in &ranges {
            let is_empty = lowering.emit_binary(Pure::Equal, range.count, Slot::ZERO);
            lowering.emit_if(is_empty, |lowering| {
                lowering.emit_unsupported(lowering.reject_form("with results and no iteration"));
                Ok(())
            })?;
        }
    }

    let mut copies = Vec::new();
    for entry in collect_entry_ops(
        lowering,
        op.get_operands(acc::PRIVATE_OPERANDS).iter().chain(op.get_operands(acc::FIRSTPRIVATE_OPERANDS)),
    )? {
        if shadows_loop_variable(lowering, op, entry) {
            lowering.with_op(entry, |lowering| {
                lowering.emit_directive(DirectiveCode::Warn(PortabilityWarning::PrivateLoopVariable))
            });
            lowering.bind_values(&entry.results, &lowering.get_slots(get_variable(entry)));
        } else {
            copies.push((entry, stage_original(lowering, entry, false)?));
        }
    }
    if ranges.is_empty() {
        // The region contains the iteration. Unless that is a single loop, it cannot be partitioned (FL-15).
        let mut inner = op.children().filter(|child| matches!(child.kind, ScfFor | FirDoLoop));
        match (inner.next(), inner.next()) {
            (Some(only), None) if only.results.is_empty() && op.region(0).len() == 1 => {
                // Its iterations share one set of copies, which is race-free only at gang level.
                if !copies.is_empty() {
                    schedule.parallelism = schedule.parallelism.and(Some(Parallelism::Gang));
                }
                lowering.inherited_schedules.insert(only.id, std::mem::take(&mut schedule));
            }
            _ => schedule.parallelism = None,
        }
        ranges.extend(schedule.gang_dimension.map(|_| LoopRange::from_count(Slot::ONE)));
    }
    // Each iteration of an independent loop may run on another thread, so it has its own copies.
    let iteration_copies = if schedule.parallelism.is_some() { std::mem::take(&mut copies) } else { Vec::new() };
    copies.extend(
        collect_entry_ops(lowering, op.get_operands(acc::REDUCTION_OPERANDS))?
            .into_iter()
            .map(|entry| (entry, lowering.get_slots(get_variable(entry)))),
    );
    with_private_copies(lowering, copies, combines_gangs, |lowering| {
        emit_loop_or_unroll(
            lowering,
            &ranges,
            schedule,
            || has_small_body(op),
            |lowering, inductions| {
                let has_exited = if has_exit_flag { lowering.emit_read(&results)[0] } else { Slot::ZERO };
                let is_running = lowering.emit_not(has_exited);
                lowering.emit_if(is_running, |lowering| {
                    with_private_copies(lowering, iteration_copies.clone(), false, |lowering| {
                        let yielded = lower_region(lowering, op.region(0), inductions);
                        lowering.emit_assignment(&results, &yielded);
                        Ok(())
                    })
                })
            },
        )
    })?;
    let words = lowering.emit_read(&results);
    lowering.bind_results(&words)
}

/// Whether a loop reads, and never sets, its private copy of an enclosing loop's variable.
///
/// The copy has no value by the specification, but programs rely on getting the original's, so they do here.
fn shadows_loop_variable<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>, entry: Op<'m>) -> bool {
    let is_variable = |outer: Op<'_>| {
        let inductions = outer.region(0).first().map_or(&[][..], |&body| &lowering.module[body].arguments);
        let mut stores = outer.children().filter(|child| child.kind == FirStore);
        stores.any(|store| inductions.contains(&store.operands[0]) && store.operands[1] == get_variable(entry))
    };
    if entry.kind != AccPrivate
        || !op.ancestors().filter(|ancestor| matches!(ancestor.kind, AccLoop | FirDoLoop)).any(is_variable)
    {
        return false;
    }
    let mut names = entry.results.to_vec();
    let mut is_read = false;
    let mut is_set = false;
    op.walk(&mut |inner| match inner.kind {
        _ if inner.id == op.id || !inner.operands.iter().any(|operand| names.contains(operand)) => {}
        FirDeclare => names.extend(&inner.results[..]),
        FirStore => is_set = true,
        _ => is_read = true,
    });
    is_read && !is_set
}

fn with_private_copies<'m>(
    lowering: &mut Lowering<'_, 'm>,
    copies: Vec<(Op<'m>, SlotList)>,
    combines_gangs: bool,
    action: impl FnOnce(&mut Lowering<'_, 'm>) -> Result,
) -> Result {
    if copies.is_empty() {
        return action(lowering);
    }
    let privates = copies
        .into_iter()
        .map(|(entry, original)| create_private_copy(lowering, entry, original))
        .collect::<Result<_>>()?;
    action(lowering)?;
    destroy_private_copies(lowering, privates, combines_gangs)
}

pub fn compute_schedule<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result<Schedule> {
    if !is_independent(op) {
        return Ok(Schedule::default());
    }
    let construct = find_compute_construct(op);
    if construct.is_some_and(|construct| construct.kind == AccSerial) {
        return Ok(Schedule::default());
    }
    let gang_dimension = if is_gang_loop(lowering, op) { Some(get_gang_dimension(lowering, op)?) } else { None };
    let chunk_size = find_gang_argument(op, "Static").map(|size| lowering.get_slot(size));
    // The chunks of `gang(static:)` span the collapsed loops, and so do the tasks of the gang-race check.
    let has_tasks = || construct.is_none_or(|construct| needs_gang_check(lowering, construct));
    Ok(Schedule {
        parallelism: Some(if may_use_lanes(op) { Parallelism::Lanes } else { Parallelism::Gang }),
        gang_dimension,
        chunk_size,
        is_linearized: chunk_size.is_some() || gang_dimension.is_some() && has_tasks(),
    })
}

fn get_gang_dimension<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>) -> Result<u8> {
    if let Some(dimension) = iter_loop_dimensions(op)
        .find_map(|name| ["block_x", "block_y", "block_z"].iter().position(|&known| known == name))
    {
        return Ok(dimension as u8);
    }
    match find_gang_argument(op, "Dim").map_or(Ok(1), |dimension| lowering.get_constant_operand(dimension))? {
        dimension @ 1..=3 => Ok(dimension as u8 - 1),
        _ => Err(lowering.reject_form("with a gang dimension other than 1, 2 or 3")),
    }
}
