//! `parallel`, `serial` and `kernels` (OP-3).

use accsim_sim::{Async, Parallelism, Site};
use smallvec::SmallVec;

use super::capture::{CaptureBinding, CapturedVariable, find_captures};
use super::clause::{collect_entry_ops, emit_device_value, emit_translated_value, get_if_condition, get_variable};
use super::data::{emit_region_begin, emit_region_end, is_result_used, lower_construct_clauses};
use super::device_type::{get_segment, select_clause};
use super::levels::describe_gang_region;
use super::path::find_enclosing_aggregate;
use super::pointer::{restore_pointer, translate_pointer};
use super::queue::{emit_wait, get_queue};
use super::recipe::{copy_scalar, create_private_copy, destroy_private_copies, discard_scalar, stage_original};
use super::shared_entry::acquire_shared_references;
use super::usage_checks::with_usage_checks;
use crate::abi::mangling;
use crate::code::{AbsentDataPolicy, CodeBuilder, DirectiveCode, LoopRange, Pure, Result, Schedule, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Op, Type, ValueId, acc};
use crate::lower::address::{AddressStep, get_global_symbol, walk_address};
use crate::lower::lowering::Lowering;
use crate::lower::region::lower_region;
use crate::lower::variable::find_scalar_type;

/// The slots that values had outside the region, in order of replacement.
type SavedValues = SmallVec<(ValueId, SlotList), 2>;

pub fn lower_compute_construct<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let offload = emit_offload_condition(lowering, op);
    // AMB-11: a region that runs on the host runs at once.
    let queue = get_queue(lowering, op);
    let sync = lowering.intern_integer(Async::Sync.value());
    let queue = lowering.emit_select(offload, queue, sync);
    let (entries, mut clauses) = lower_construct_clauses(lowering, op)?;
    let hoisted = lowering.hoisted.clone();
    let captures = find_captures(lowering, op, &entries, &mut clauses)?;

    emit_wait(lowering, op, queue);
    let begin = |lowering: &mut Lowering<'_, 'm>| {
        let token = emit_region_begin(lowering, clauses, queue);
        acquire_shared_references(lowering, &entries, queue)?;
        Ok(SmallVec::from([token]))
    };
    let token = lowering.emit_if_else(offload, begin, |_| Ok(SmallVec::from([Slot::ZERO])))?[0];
    let total = lowering.code.slots.create_value();
    let gangs = get_gang_counts(lowering, op);
    let gang_region = describe_gang_region(lowering, op);
    // Work in a kernel environment goes on that environment's queue.
    let environment = op.parent().filter(|parent| parent.kind == AccKernelEnvironment);
    let kernel_queue = environment.map_or(queue, |environment| get_queue(lowering, environment));
    lowering.emit_directive(DirectiveCode::BeginCompute {
        gang_total: total,
        offload,
        gangs,
        is_serial: op.kind == AccSerial,
        gang_region,
        queue: kernel_queue,
    });

    let kept_count = lowering.code.allocas.len();
    let mut saved = SavedValues::new();
    let results = lowering.create_variables(op.results.iter().map(|&result| lowering.count_slots(result)).sum());
    let result = bind_device_data(lowering, &entries, &captures, &mut saved).and_then(|()| {
        let ranges = [LoopRange::from_count(total)];
        let schedule = Schedule { parallelism: Some(Parallelism::Region), ..Schedule::default() };
        let has_several_gangs = gangs.iter().any(|&count| count != Slot::ZERO && count != Slot::ONE);
        let ranges = if has_several_gangs || gang_region.is_some() { &ranges } else { &[][..] };
        let initial_copies = copy_firstprivates(lowering, &captures, has_several_gangs)?;
        if op.kind == AccKernels {
            privatize_local_scalars(lowering, &entries, &captures)?;
        }
        lowering.emit_loop_nest(ranges, schedule, |lowering, _| {
            with_usage_checks(lowering, op, &captures, |lowering| {
                lower_gang_body(lowering, op, &captures, &initial_copies, &mut saved, &results)
            })
        })
    });
    lowering.emit_release(kept_count);
    lowering.emit_directive(DirectiveCode::EndCompute);
    emit_region_end(lowering, token, queue);
    saved.iter().rev().for_each(|(value, words)| lowering.program.values.set_slots(*value, words));
    lowering.hoisted = hoisted;
    let words = lowering.emit_read(&results);
    result.and(lowering.bind_results(&words))
}

/// Whether the region runs on the current device (IF-2).
fn emit_offload_condition<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Slot {
    let default_self = if op.get_attribute(acc::SELF) { Slot::ONE } else { Slot::ZERO };
    let local = op.get_operand(acc::SELF_COND).map_or(default_self, |condition| lowering.get_slot(condition));
    let is_remote = lowering.emit_not(local);
    if is_remote == Slot::ONE {
        get_if_condition(lowering, op)
    } else {
        lowering.emit_binary(Pure::And, get_if_condition(lowering, op), is_remote)
    }
}

/// The gang count in each dimension, or zero. `kernels` has no gang-redundant code, so one gang represents all (EXE-1).
fn get_gang_counts<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> [Slot; 3] {
    let clause = select_clause(op, &[acc::NUM_GANGS_DEVICE_TYPES]).filter(|_| op.kind == AccParallel);
    let counts =
        clause.map_or(&[][..], |(_, position)| get_segment(op, acc::NUM_GANGS, acc::NUM_GANGS_SEGMENTS, position).1);
    [0, 1, 2].map(|dimension| counts.get(dimension).map_or(Slot::ZERO, |&count| lowering.get_slot(count)))
}

fn bind_device_data<'m>(
    lowering: &mut Lowering<'_, 'm>,
    entries: &[Op<'m>],
    captures: &[CapturedVariable],
    saved: &mut SavedValues,
) -> Result {
    // All device values are computed from host values before any of those is rebound.
    let mut bound = SmallVec::<_, 2>::new();
    for &entry in entries {
        if is_result_used(lowering, entry) {
            bound.push((&entry.operation().results[..], emit_device_value(lowering, entry)?));
        }
    }
    for CapturedVariable { values, binding, site, .. } in captures {
        let words = match *binding {
            CaptureBinding::Clause(entry) => emit_device_value(lowering, lowering.module.op(entry))?,
            CaptureBinding::Mapped { ref variable, ref bounds, absent } => {
                let bind = |to, variable| DirectiveCode::Bind { to, variable, bounds: bounds.clone(), absent };
                lowering.with_clause_site(*site, |lowering| {
                    emit_translated_value(lowering, values[0], variable.clone(), bind)
                })
            }
            CaptureBinding::Firstprivate { .. } => continue,
        };
        bound.push((values, words));
    }
    bound.iter().for_each(|(values, words)| rebind_values(lowering, values, words, saved));
    Ok(())
}

/// Whether `variable` is in a Fortran module or common block, whose scalars not all compilers privatize (EXE-11).
fn is_module_variable(lowering: &Lowering<'_, '_>, variable: ValueId) -> bool {
    walk_address(lowering.module, variable).any(|(op, _)| {
        op.kind == FirAddressOf && get_global_symbol(op).and_then(mangling::get_variable_owner).is_none()
    })
}

/// Marks the scalars that compilers privatize in the loops of `kernels`: local ones with no explicit clause (EXE-11).
fn privatize_local_scalars<'m>(
    lowering: &mut Lowering<'_, 'm>,
    entries: &[Op<'m>],
    captures: &[CapturedVariable],
) -> Result {
    let implicit_entries = entries.iter().filter(|entry| entry.get_attribute(acc::IMPLICIT));
    let mut variables: Vec<_> = implicit_entries.map(|entry| entry.results[0]).collect();
    for capture in captures {
        if matches!(capture.binding, CaptureBinding::Mapped { absent: AbsentDataPolicy::Keep, .. }) {
            variables.push(capture.values[0]);
        }
    }
    for variable in variables {
        let is_shared_global = walk_address(lowering.module, variable).any(|(op, step)| {
            step == AddressStep::Global && get_global_symbol(op).and_then(mangling::get_variable_owner).is_none()
        });
        if let Some(ty) = find_scalar_type(lowering, variable)
            && find_enclosing_aggregate(lowering, variable).is_none()
            && !is_shared_global
        {
            let len = lowering.layouts().compute_size(ty)?.bytes;
            lowering.emit_directive(DirectiveCode::PrivatizeScalar { address: lowering.get_slot(variable), len });
        }
    }
    Ok(())
}

/// Binds each of `values` to `words`, and appends its previous slots to `saved`.
fn rebind_values(lowering: &mut Lowering<'_, '_>, values: &[ValueId], words: &[Slot], saved: &mut SavedValues) {
    for &value in values {
        saved.push((value, lowering.get_slots(value)));
        lowering.bind_values(&[value], words);
    }
}

/// For each capture that gangs may write, a copy of its initial value, if the region `has_several_gangs`.
///
/// A gang marks the original when it discards a write, and the next gang must not inherit that mark.
fn copy_firstprivates(
    lowering: &mut Lowering<'_, '_>,
    captures: &[CapturedVariable],
    has_several_gangs: bool,
) -> Result<Vec<Option<Slot>>> {
    let mut copies = vec![None; captures.len()];
    for (CapturedVariable { values, binding, site, .. }, copy) in captures.iter().zip(&mut copies) {
        if let CaptureBinding::Firstprivate { ty, is_optional, write_site: Some(_) } = *binding
            && has_several_gangs
        {
            let original = lowering.get_slot(values[0]);
            *copy = Some(
                lowering.with_clause_site(*site, |lowering| copy_scalar(lowering, ty, original, is_optional, true))?,
            );
        }
    }
    Ok(copies)
}

/// Lowers the code that each gang runs: its private copies, and the region, which assigns `results`.
fn lower_gang_body<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    captures: &[CapturedVariable],
    initial_copies: &[Option<Slot>],
    saved: &mut SavedValues,
    results: &[Slot],
) -> Result {
    let mut modified_copies: Vec<(Type, Slot, Slot, Site)> = Vec::new();
    let mut privates = Vec::new();
    for entry in collect_entry_ops(
        lowering,
        op.get_operands(acc::PRIVATE_OPERANDS).iter().chain(op.get_operands(acc::FIRSTPRIVATE_OPERANDS)),
    )? {
        // These start from the host's variable, even if the region captures it too.
        let variable = get_variable(entry);
        let device_words = lowering.get_slots(variable);
        lowering.program.values.set_slots(
            variable,
            saved.iter().find(|entry| entry.0 == variable).map_or(&device_words, |entry| &entry.1),
        );
        let original = stage_original(lowering, entry, true);
        lowering.program.values.set_slots(variable, &device_words);
        privates.push(create_private_copy(lowering, entry, original?)?);
    }
    let mut modified_pointers = Vec::new();
    for (CapturedVariable { values, binding, target_sections, site }, initial_copy) in
        captures.iter().zip(initial_copies)
    {
        if let CaptureBinding::Firstprivate { ty, is_optional, write_site } = *binding {
            let mut words = lowering.get_slots(values[0]);
            let original = words[0];
            let source = initial_copy.unwrap_or(original);
            let is_privatized = write_site.is_none() || !is_module_variable(lowering, values[0]);
            words[0] = lowering
                .with_clause_site(*site, |lowering| copy_scalar(lowering, ty, source, is_optional, is_privatized))?;
            if !target_sections.is_empty() {
                let pointer =
                    lowering.with_clause_site(*site, |lowering| translate_pointer(lowering, words[0], target_sections));
                modified_pointers.extend(write_site.map(|_| pointer));
            }
            modified_copies.extend(write_site.map(|site| (ty, original, words[0], site)));
            rebind_values(lowering, values, &words, saved);
        }
    }
    for entry in collect_entry_ops(lowering, op.get_operands(acc::REDUCTION_OPERANDS))? {
        privates.push(create_private_copy(lowering, entry, lowering.get_slots(get_variable(entry)))?);
    }
    let yielded = lower_region(lowering, op.region(0), &[]);
    lowering.emit_assignment(results, &yielded);
    destroy_private_copies(lowering, privates, true)?;
    modified_pointers.iter().for_each(|pointer| restore_pointer(lowering, pointer));
    modified_copies.into_iter().try_for_each(|(ty, original, copy, site)| {
        lowering.with_clause_site(site, |lowering| {
            lowering.emit_if(original, |lowering| discard_scalar(lowering, ty, original, copy))
        })
    })
}
