//! Data constructs and executable data directives.

use accsim_sim::{Action, Async, TransferDirection};
use smallvec::SmallVec;

use super::clause::{
    EntryOps, collect_entry_ops, emit_device_value, emit_translated_value, find_exit_op, get_data_operands,
    get_entry_op, get_if_condition, get_variable, lower_clause, lower_clause_variable, lower_region_clauses,
};
use super::queue::{emit_wait, get_queue};
use super::shared_entry::{acquire_shared_references, declare_shared_reference, release_shared_reference};
use crate::code::{ClauseCode, CodeBuilder, DirectiveCode, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpId, OpKind, TypeKind, ValueId, acc};
use crate::lower::address::walk_address;
use crate::lower::lowering::Lowering;
use crate::lower::memory::{emit_temporary, get_pointee_type};
use crate::lower::region::lower_region;

/// The operation of this `kind` that lists the result of `entry`.
fn find_user<'m>(lowering: &Lowering<'_, 'm>, entry: Op<'m>, kind: OpKind) -> Option<Op<'m>> {
    lowering.iter_users(entry.results[0]).find(|user| user.kind == kind)
}

/// Whether the result of `entry` has a use other than its construct and its exit operation.
pub fn is_result_used<'m>(lowering: &Lowering<'_, 'm>, entry: Op<'m>) -> bool {
    let is_directive_use =
        |user: Op<'_>| user.kind.is_data_exit() || get_data_operands(user).contains(&entry.results[0]);
    !lowering.iter_users(entry.results[0]).all(is_directive_use)
}

fn bind_entry_result<'m>(lowering: &mut Lowering<'_, 'm>, entry: Op<'m>) -> Result {
    if is_result_used(lowering, entry) {
        let words = emit_device_value(lowering, entry)?;
        lowering.program.values.set_slots(entry.results[0], &words);
    }
    Ok(())
}

/// OP-2: until its construct binds it, the result is the host's variable.
pub fn lower_data_entry<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    lowering.bind_results(&lowering.get_slots(get_variable(op)))?;
    if op.kind == AccFirstprivateMap {
        return bind_entry_result(lowering, op);
    }
    declare_shared_reference(lowering, op);
    // The clauses of `acc.declare_enter` take effect at their own position (OP-7).
    let Some(declare_enter) = find_user(lowering, op, AccDeclareEnter) else { return Ok(()) };
    let queue = get_queue(lowering, op);
    if is_structured(lowering, op, declare_enter) {
        let clauses = lower_region_clauses(lowering, &[op])?;
        let token = emit_region_begin(lowering, clauses, queue);
        lowering.declare_regions.push((op, token));
    } else {
        emit_enter_data(lowering, &[op], queue)?;
    }
    bind_entry_result(lowering, op)
}

/// Whether `entry` uses the structured reference counter, which requires an operation that ends its region.
fn is_structured<'m>(lowering: &Lowering<'_, 'm>, entry: Op<'m>, declare_enter: Op<'m>) -> bool {
    let has_end = lowering.iter_users(declare_enter.results[0]).len() > 0
        || declare_enter.parent().is_some_and(|parent| parent.kind == AccGlobalCtor)
        || find_user(lowering, entry, AccDeclareExit).is_some();
    entry.get_attribute(acc::STRUCTURED) != Some(0) && has_end
}

fn end_declare_region<'m>(lowering: &mut Lowering<'_, 'm>, entry: Op<'m>, queue: Slot) -> bool {
    if lowering.block_declares.contains_key(&entry.id) {
        return true;
    }
    let token = lowering.declare_regions.iter().rfind(|clause| clause.0.id == entry.id).map(|clause| clause.1);
    token.inspect(|&token| emit_region_end(lowering, token, queue)).is_some()
}

/// Ends the `declare` regions of `variable` at an exit of the BLOCK that `block_start` starts (FL-11).
pub fn end_block_declare_regions(lowering: &mut Lowering<'_, '_>, variable: ValueId, block_start: OpId) {
    let queue = lowering.intern_integer(Async::Sync.value());
    for (entry, token) in lowering.declare_regions.clone().into_iter().rev() {
        // The exit of the innermost BLOCK comes first on every path, so the enclosing ones skip its variables.
        if walk_address(lowering.module, get_variable(entry)).any(|(op, _)| op.results.contains(&variable))
            && *lowering.block_declares.entry(entry.id).or_insert(block_start) == block_start
        {
            emit_region_end(lowering, token, queue);
        }
    }
}

pub fn lower_data_exit<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let entry = get_entry_op(lowering, op.operands[0])?;
    release_shared_reference(lowering, entry, op);
    // Any other construct runs its exit operations itself (OP-4), and one with no construct does nothing (OP-7).
    let has_declare_exit = find_user(lowering, entry, AccDeclareExit).is_some()
        || find_user(lowering, entry, AccDeclareEnter)
            .is_some_and(|enter| lowering.iter_users(enter.results[0]).len() > 0);
    let queue = get_queue(lowering, op);
    if !has_declare_exit || end_declare_region(lowering, entry, queue) {
        return Ok(());
    }
    emit_exit_data(lowering, &[entry], false, queue)
}

pub fn lower_declare_exit<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let enter = op.get_operand(acc::TOKEN).and_then(|token| lowering.module.get_defining_op(token));
    let queue = lowering.intern_integer(Async::Sync.value());
    for entry in
        collect_entry_ops(lowering, enter.map_or(&[][..], get_data_operands).iter().chain(get_data_operands(op)))?
    {
        if find_exit_op(lowering, entry).is_none() {
            end_declare_region(lowering, entry, queue);
        }
    }
    Ok(())
}

pub fn emit_region_begin(lowering: &mut Lowering<'_, '_>, clauses: Vec<ClauseCode>, queue: Slot) -> Slot {
    if clauses.is_empty() {
        return Slot::ZERO;
    }
    let token = lowering.code.slots.create_value();
    lowering.emit_directive(DirectiveCode::BeginRegion { token, clauses, queue });
    token
}

pub fn emit_region_end(lowering: &mut Lowering<'_, '_>, token: Slot, queue: Slot) {
    if token != Slot::ZERO {
        lowering.emit_directive(DirectiveCode::EndRegion { token, queue });
    }
}

/// The entry operations that `op` lists, and their clauses.
pub fn lower_construct_clauses<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
) -> Result<(EntryOps<'m>, Vec<ClauseCode>)> {
    let entries = collect_entry_ops(lowering, get_data_operands(op))?;
    let clauses = lower_region_clauses(lowering, &entries)?;
    Ok((entries, clauses))
}

pub fn lower_data_construct<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let (entries, clauses) = lower_construct_clauses(lowering, op)?;
    let queue = get_queue(lowering, op);
    let results: Vec<_> =
        entries.iter().filter(|&&entry| is_result_used(lowering, entry)).map(|entry| entry.results[0]).collect();
    let begin = |lowering: &mut Lowering<'_, 'm>| {
        emit_wait(lowering, op, queue);
        let mut words: SlotList = SmallVec::from([emit_region_begin(lowering, clauses, queue)]);
        acquire_shared_references(lowering, &entries, queue)?;
        for entry in collect_entry_ops(lowering, &results)? {
            words.extend(emit_device_value(lowering, entry)?);
        }
        Ok(words)
    };
    let words = lowering.emit_if_else(get_if_condition(lowering, op), begin, |lowering| {
        Ok([&[Slot::ZERO], &lowering.concatenate_slots(&results)[..]].concat().into())
    })?;
    lowering.bind_values(&results, &words[1..]);
    lower_region(lowering, op.region(0), &[]);
    emit_region_end(lowering, words[0], queue);
    Ok(())
}

pub fn lower_executable_directive<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let mut entries = collect_entry_ops(lowering, get_data_operands(op))?;
    let queue = get_queue(lowering, op);
    if let (AccUpdate, Some(block)) = (op.kind, op.block().filter(|_| entries.len() > 1)) {
        // OP-6.
        let before = lowering.module[block].operations().iter().rev();
        entries.sort_by_cached_key(|entry| std::cmp::Reverse(before.clone().position(|&id| id == entry.id)));
    }
    lowering.emit_if(get_if_condition(lowering, op), |lowering| {
        emit_wait(lowering, op, queue);
        match op.kind {
            AccEnterData => emit_enter_data(lowering, &entries, queue),
            AccExitData => emit_exit_data(lowering, &entries, op.get_attribute(acc::FINALIZE), queue),
            AccUpdate => emit_update(lowering, &entries, op.get_attribute(acc::IF_PRESENT), queue),
            _ => Ok(()),
        }
    })?;
    entries.iter().try_for_each(|&entry| bind_entry_result(lowering, entry))
}

fn emit_enter_data<'m>(lowering: &mut Lowering<'_, 'm>, entries: &[Op<'m>], queue: Slot) -> Result {
    let clauses = lower_region_clauses(lowering, entries)?;
    lowering.emit_directive(DirectiveCode::EnterData { clauses, queue });
    Ok(())
}

fn emit_exit_data<'m>(lowering: &mut Lowering<'_, 'm>, entries: &[Op<'m>], finalize: bool, queue: Slot) -> Result {
    let mut clauses = Vec::with_capacity(entries.len());
    for &entry in entries {
        let action = match (find_exit_op(lowering, entry).map(|exit| exit.kind), entry.get_attribute(acc::DATA_CLAUSE))
        {
            (Some(AccCopyout), _) => Action::Copyout,
            (Some(AccDetach), _) | (None, Some("acc_detach")) => Action::Detach,
            _ => Action::Delete,
        };
        clauses.push(lower_clause(lowering, entry, action)?);
    }
    lowering.emit_directive(DirectiveCode::ExitData { clauses, finalize, queue });
    Ok(())
}

fn emit_update<'m>(lowering: &mut Lowering<'_, 'm>, entries: &[Op<'m>], if_present: bool, queue: Slot) -> Result {
    let mut clauses = Vec::with_capacity(entries.len());
    for &entry in entries {
        let to_host = find_exit_op(lowering, entry).map(|_| TransferDirection::ToHost);
        if let Some(direction) = if entry.kind == AccUpdateDevice { Some(TransferDirection::ToDevice) } else { to_host }
        {
            clauses.push((direction, lower_clause(lowering, entry, Action::Present)?));
        }
    }
    lowering.emit_directive(DirectiveCode::Update { clauses, if_present, queue });
    Ok(())
}

fn emit_use_device<'m>(lowering: &mut Lowering<'_, 'm>, entry: Op<'m>, if_present: bool) -> Result<SlotList> {
    let value = get_variable(entry);
    let variable = lower_clause_variable(lowering, value, Some(entry))?;
    let descriptor =
        get_pointee_type(lowering, value).ok().filter(|&ty| matches!(lowering.types[ty], TypeKind::Box { .. }));
    lowering.with_op(entry, |lowering| {
        let scratch = descriptor.map_or(Ok(Slot::ZERO), |ty| emit_temporary(lowering, ty))?;
        Ok(emit_translated_value(lowering, value, variable, |to, variable| DirectiveCode::UseDevice {
            to,
            variable,
            scratch,
            if_present,
        }))
    })
}

pub fn lower_host_data<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let results = get_data_operands(op);
    let if_present = op.get_attribute(acc::IF_PRESENT);
    let entries = collect_entry_ops(lowering, results)?;
    let translate = |lowering: &mut Lowering<'_, 'm>| {
        entries.iter().try_fold(SlotList::new(), |words, &entry| {
            Ok([words, emit_use_device(lowering, entry, if_present)?].concat().into())
        })
    };
    let words = lowering
        .emit_if_else(get_if_condition(lowering, op), translate, |lowering| Ok(lowering.concatenate_slots(results)))?;
    lowering.bind_values(results, &words);
    lower_region(lowering, op.region(0), &[]);
    Ok(())
}
