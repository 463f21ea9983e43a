//! An entry operation whose constructs run several times before its exit operation keeps its data mapped (OP-10).
//!
//! The first of those constructs takes one more structured reference, which the exit operation releases.

use accsim_sim::ClauseModifiers;

use super::clause::{get_data_operands, is_data_region, lower_region_clauses};
use super::uses::is_inside;
use crate::code::{CodeBuilder, DirectiveCode, Pure, Result, Slot};
use crate::ir::Op;
use crate::lower::lowering::Lowering;

/// The variables that describe the extra reference of a shared entry operation.
#[derive(Clone, Copy)]
pub struct SharedReference {
    /// The token of its data region, or zero.
    token: Slot,
    /// The queue of the last construct.
    queue: Slot,
}

/// Whether more than one execution of a construct may list `entry` before its exit operation.
fn is_shared_entry<'m>(lowering: &Lowering<'_, 'm>, entry: Op<'m>) -> bool {
    let mut open_construct: Option<Op<'m>> = None;
    let mut may_repeat = false;
    let mut is_shared = false;
    for user in lowering.iter_users(entry.results[0]) {
        if open_construct.is_some_and(|construct| is_inside(user, construct)) {
            continue;
        }
        if user.kind.is_data_exit() {
            let is_outside_construct_block = open_construct.take().is_some_and(|last| last.block() != user.block());
            is_shared |= std::mem::take(&mut may_repeat) || is_outside_construct_block;
        } else if get_data_operands(user).contains(&entry.results[0]) {
            // An executable directive counts in the dynamic reference counter, which outlives any construct.
            if !is_data_region(user) {
                return false;
            }
            may_repeat |= open_construct.replace(user).is_some();
        }
    }
    is_shared && open_construct.is_none()
}

pub fn declare_shared_reference<'m>(lowering: &mut Lowering<'_, 'm>, entry: Op<'m>) {
    if is_shared_entry(lowering, entry) {
        let variables = lowering.create_variables(2);
        lowering.emit_assignment(&variables, &[Slot::ZERO; 2]);
        lowering.shared_references.insert(entry.id, SharedReference { token: variables[0], queue: variables[1] });
    }
}

/// Takes the extra reference of each of `entries` that is shared and has none. The construct has mapped their data.
pub fn acquire_shared_references<'m>(lowering: &mut Lowering<'_, 'm>, entries: &[Op<'m>], queue: Slot) -> Result {
    for &entry in entries {
        let Some(&reference) = lowering.shared_references.get(&entry.id) else { continue };
        let mut clauses = lower_region_clauses(lowering, &[entry])?;
        clauses.iter_mut().for_each(|clause| clause.modifiers = ClauseModifiers::default());
        lowering.emit_assignment(&[reference.queue], &[queue]);
        let old_token = lowering.emit_read(&[reference.token])[0];
        let is_first = lowering.emit_binary(Pure::Equal, old_token, Slot::ZERO);
        lowering.emit_if(is_first, |lowering| {
            let token = lowering.code.slots.create_value();
            lowering.emit_directive(DirectiveCode::BeginRegion { token, clauses, queue });
            lowering.emit_assignment(&[reference.token], &[token]);
            Ok(())
        })?;
    }
    Ok(())
}

/// Releases the extra reference of `entry`, if it is shared and `exit` is in none of its constructs.
pub fn release_shared_reference<'m>(lowering: &mut Lowering<'_, 'm>, entry: Op<'m>, exit: Op<'m>) {
    if let Some(&reference) = lowering.shared_references.get(&entry.id)
        && !exit.ancestors().any(|outer| get_data_operands(outer).contains(&entry.results[0]))
    {
        let words = lowering.emit_read(&[reference.token, reference.queue]);
        lowering.emit_directive(DirectiveCode::EndRegion { token: words[0], queue: words[1] });
        lowering.emit_assignment(&[reference.token], &[Slot::ZERO]);
    }
}
