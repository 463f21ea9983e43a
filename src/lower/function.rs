//! Lowers a whole function, and runs the passes over its code.

use super::argument_sizes::ArgumentSizes;
use super::dynamic_result::{bind_result_variable, has_dynamic_size};
use super::layout::SlotRepresentation;
use super::linked_module::{LinkedModule, ProcedureVariant, get_global_type};
use super::lowering::Lowering;
use super::memory::emit_store;
use super::openacc::gang_arrays::attach_routine_array_checks;
use super::region::lower_region;
use crate::code::{CodeBuilder, Function, Result, Slot, SlotList, mark_copies, renumber_slots};
use crate::ir::{Op, OpKind, TypeKind, func};
use crate::link::symbols::is_entry_point;
use crate::optimize::inline::is_hot_procedure;
use crate::optimize::optimize_function;

/// Lowers a `func.func`, a constructor or destructor, or the initializer region of a `fir.global`.
pub fn lower_function<'m>(program: &mut LinkedModule<'m>, op: Op<'m>, variant: &ProcedureVariant) -> Function {
    let mut lowering = Lowering::new(program, op);
    if variant.disables_inlining {
        lowering.max_inlining_depth = 0;
    }
    if lowering.code.is_optimizing && op.kind == OpKind::FuncFunc && !is_entry_point(op) && is_hot_procedure(op) {
        lowering.code.scope = lowering.code.scope.enter_loop();
    }
    let arguments = op.get_entry_arguments();
    let parameters =
        arguments.iter().map(|&argument| lowering.create_values(lowering.count_slots(argument)).to_vec()).collect();
    let mut function = Function { parameters, ..Function::default() };
    let sizes: Vec<_> =
        variant.sized_arguments.iter().map(|&index| (index, lowering.code.slots.create_value())).collect();
    lowering.argument_sizes = ArgumentSizes::new(op, &sizes);
    if let Err(feature) = lower_function_body(&mut lowering, op, &mut function) {
        lowering.emit_unsupported(feature);
    }
    function.parameters.extend(sizes.iter().map(|&(_, size)| vec![size]));
    // The main program's variables outlive the run.
    if !is_entry_point(op) {
        release_locals(&mut lowering, op, 0);
    }
    let Lowering { mut code, mut call_operands, .. } = lowering;
    program.loop_count = code.next_loop_id;
    function.body = code.block;
    call_operands.extend(&function.results);
    mark_copies(&mut function.body, &mut code.slots, &call_operands);
    if code.is_optimizing {
        optimize_function(&mut function, &mut code.slots, code.has_deferred_constants);
    }
    renumber_slots(&mut function, &code.slots);
    function
}

/// Releases the variables that `function` allocated after the first `kept_count`, at the site of its last return.
pub fn release_locals<'m>(lowering: &mut Lowering<'_, 'm>, function: Op<'m>, kept_count: usize) {
    let last_return = function.children().filter(|op| op.kind == OpKind::FuncReturn).last();
    lowering.with_op(last_return.unwrap_or(function), |lowering| lowering.emit_release(kept_count));
}

fn lower_function_body<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, function: &mut Function) -> Result {
    let ty = op.get_attribute(func::FUNCTION_TYPE).or(get_global_type(op));
    let stored = match ty.map(|ty| (ty, &lowering.types[ty])) {
        Some((_, TypeKind::Function { results, .. })) => results.first().copied().filter(|&ty| {
            lowering.layouts().get_representation(ty).is_ok_and(|form| form == SlotRepresentation::Memory)
        }),
        other => other.map(|(ty, _)| ty),
    };
    if stored.is_some_and(|ty| has_dynamic_size(lowering, ty)) {
        let destination = *function.destination.insert(lowering.code.slots.create_value());
        bind_result_variable(lowering, op, destination)?;
        lower_body_inline(lowering, op, &function.parameters.concat());
        return Ok(());
    }
    let words = lower_body_inline(lowering, op, &function.parameters.concat());
    match stored {
        Some(ty) => {
            let destination = *function.destination.insert(lowering.code.slots.create_value());
            emit_store(lowering, ty, destination, &words, &[])?;
        }
        None => {
            function.results = lowering.create_variables(words.len()).to_vec();
            lowering.emit_assignment(&function.results, &words);
        }
    }
    Ok(())
}

/// Lowers the region of a function or a global into the current block, and returns its result slots.
pub fn lower_body_inline<'m>(lowering: &mut Lowering<'_, 'm>, function: Op<'m>, arguments: &[Slot]) -> SlotList {
    lowering.program.values.record_users(function);
    lowering.functions.push(function.id);
    let outer_check_count = lowering.pending_checks.len();
    attach_routine_array_checks(lowering, function);
    let results = lower_region(lowering, function.region(0), arguments);
    lowering.pending_checks.truncate(outer_check_count);
    lowering.functions.pop();
    results
}
