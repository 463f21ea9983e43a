//! DO, DO WHILE and DO CONCURRENT loops.

use accsim_sim::Storage;

use super::status::check_expression_shape;
use crate::code::{CodeBuilder, Pure, Result, Schedule, SlotList};
use crate::ir::{Op, TypeKind, ValueId, fir, symbol};
use crate::lower::control::{create_loop_variables, emit_loop_ranges, emit_while_loop, lower_counted_loop};
use crate::lower::lowering::Lowering;
use crate::lower::region::lower_region;

pub fn lower_do_loop<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    check_expression_shape(lowering, op.operands[1]);
    let [start, end, step] = [0, 1, 2].map(|index| lowering.get_slot(op.operands[index]));
    let range = lowering.emit_loop_range(start, end, step, true);
    lower_counted_loop(lowering, op, range, None)
}

pub fn lower_iterate_while<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> SlotList {
    let [start, end, step] = [0, 1, 2].map(|index| lowering.get_slot(op.operands[index]));
    let range = lowering.emit_loop_range(start, end, step, true);
    let stop = lowering.emit_mul_add(range.count, step, start);
    // The index, the continuation flag, and the loop-carried values.
    let variables = create_loop_variables(lowering, &[&op.operands[..1], &op.operands[3..]].concat());
    let final_value = usize::from(op.get_attribute(fir::FINAL_VALUE));
    let test = |lowering: &mut Lowering<'_, 'm>| {
        let state = lowering.emit_read(&variables[..2]);
        let has_iterations_left = lowering.emit_binary(Pure::NotEqual, state[0], stop);
        lowering.emit_binary(Pure::And, has_iterations_left, state[1])
    };
    emit_while_loop(lowering, test, |lowering| {
        let arguments = lowering.emit_read(&variables);
        let next = lower_region(lowering, op.region(0), &arguments);
        let index = lowering.emit_binary(Pure::Add, arguments[0], step);
        lowering.emit_assignment(&variables, &[&[index], next.get(final_value..).unwrap_or_default()].concat());
    });
    variables[1 - final_value..].into()
}

pub fn lower_do_concurrent<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let bounds =
        [fir::LOWER_BOUND, fir::UPPER_BOUND, fir::STEP].map(|group| lowering.get_first_slots(op.get_operands(group)));
    let ranges = emit_loop_ranges(lowering, bounds, |_| true);
    lowering.emit_loop_nest(&ranges, Schedule::default(), |lowering, inductions| {
        let mut arguments = SlotList::from(inductions);
        let mut locals = Vec::new();
        for (&variable, symbol) in op.get_operands(fir::LOCAL_VARS).iter().zip(op.get_attribute(fir::LOCAL_SYMBOLS)) {
            let recipe = symbol
                .as_str()
                .and_then(|name| lowering.program.resolve_symbol(op, name))
                .ok_or_else(|| lowering.reject_operation())?;
            let local = create_local_copy(lowering, recipe, variable)?;
            arguments.extend(&local);
            locals.push((recipe, local));
        }
        // Iterations run in order, so they can reduce into the original.
        arguments.extend(lowering.concatenate_slots(op.get_operands(fir::REDUCE_VARS)));
        lower_region(lowering, op.region(0), &arguments);
        for (recipe, local) in locals {
            lower_region(lowering, recipe.region(2), &local);
        }
        Ok(())
    })
}

/// Creates the copy of `variable` with the `init` and `copy` regions of `recipe`, a `fir.local`.
fn create_local_copy<'m>(lowering: &mut Lowering<'_, 'm>, recipe: Op<'m>, variable: ValueId) -> Result<SlotList> {
    let ty = recipe.get_attribute(symbol::TYPE).ok_or_else(|| lowering.reject_operation())?;
    if !matches!(lowering.get_type_kind(variable), TypeKind::Pointer { .. }) {
        return Err(lowering.reject_form("with a local variable of this type"));
    }
    let len = lowering.intern_unsigned(lowering.layouts().compute_size(ty)?.bytes);
    let mut local = lowering.emit_alloca(len, lowering.layouts().get_element_size(ty), false, Storage::Stack);
    for region in [0, 1] {
        local = lower_region(lowering, recipe.region(region), &[lowering.get_slot(variable), local])
            .first()
            .copied()
            .unwrap_or(local);
    }
    Ok([local][..].into())
}
