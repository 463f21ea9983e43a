//! Direct and indirect calls, and inlining.

use hashbrown::HashMap;

use super::argument_sizes::{ArgumentSizes, emit_argument_sizes};
use super::dialects::llvm::expand_library_call;
use super::dynamic_result::{find_result_storage, has_dynamic_size};
use super::function::{lower_body_inline, release_locals};
use super::layout::SlotRepresentation;
use super::linked_module::{LinkedProcedure, ProcedureVariant};
use super::lowering::Lowering;
use super::memory::{emit_store, emit_temporary, find_untyped_descriptor};
use super::openacc::pending_check::has_checks_in_callee;
use crate::abi::descriptor::FIXED_WORDS;
use crate::code::{Callee, CodeBuilder, EmitScope, ProcedureId, Result, Slot, SlotList};
use crate::ir::{Op, Type, TypeKind, ValueId, func};
use crate::optimize::inline::{
    CallGraph, get_size_limit, has_inlinable_body, is_inlinable, is_small_recursion, should_expand,
};

/// Lowers a call of `symbol`, or without one of the address in the first operand.
pub fn lower_call_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, symbol: Option<&'m str>) -> Result {
    let words = match (symbol, &op.operands[..]) {
        (Some(symbol), arguments) => lower_direct_call(lowering, symbol, arguments, &op.results)?,
        (None, [address, arguments @ ..]) => {
            lower_call(lowering, Callee::Address(lowering.get_slot(*address)), arguments, &op.results)?
        }
        (None, []) => return Err(lowering.reject_operation()),
    };
    lowering.bind_results(&words)
}

pub fn lower_procedure_address<'m>(lowering: &mut Lowering<'_, 'm>, symbol: &'m str) -> Result {
    let procedure = lowering.program.intern_procedure(lowering.op, symbol);
    let LinkedProcedure { symbol: defined_symbol, definition, .. } = lowering.program.get_linked_procedure(procedure);
    let declaration = lowering.program.resolve_symbol(lowering.op, symbol);
    let mut parameters = [definition, declaration].into_iter().flatten().flat_map(get_parameter_types);
    if defined_symbol != symbol && parameters.any(|&ty| matches!(lowering.types[ty], TypeKind::BoxChar(_))) {
        return Err(lowering.reject_form("of a procedure of another language that has a character argument"));
    }
    let address = lowering.intern_unsigned(procedure.to_address().0);
    lowering.bind_results(&[address])
}

impl<'m> CallGraph<'m> for Lowering<'_, 'm> {
    fn get_definition_op(&self, id: ProcedureId) -> Option<Op<'m>> {
        self.program.get_linked_procedure(id).definition
    }

    fn is_inlining_blocked(&self, id: ProcedureId) -> bool {
        let procedure = self.program.get_linked_procedure(id);
        procedure.device_binding.is_some()
            || procedure.definition.is_some_and(|function| self.functions.contains(&function.id))
    }

    fn resolve_callee(&mut self, call: Op<'m>) -> Option<ProcedureId> {
        Some(self.program.intern_procedure(call, call.get_attribute(func::CALLEE)?))
    }

    fn inlined_sizes_mut(&mut self) -> &mut HashMap<ProcedureId, Option<usize>> {
        &mut self.program.inlined_sizes
    }
}

fn should_inline(lowering: &mut Lowering<'_, '_>, id: ProcedureId, arguments: &[ValueId], results: &[ValueId]) -> bool {
    let ty = lowering.get_definition_op(id).and_then(|function| function.get_attribute(func::FUNCTION_TYPE));
    let Some(TypeKind::Function { inputs, results: outputs }) = ty.map(|ty| &lowering.types[ty]) else { return false };
    let passes_local = lowering.concatenate_slots(arguments).iter().any(|word| lowering.code.allocas.contains(word));
    let may_inline_recursion = passes_local
        && lowering.functions.len() == 1
        && lowering.program.get_linked_procedure(id).device_binding.is_none();
    let has_matching_slots = |values: &[ValueId], types: &[Type]| {
        values
            .iter()
            .map(|&value| lowering.count_slots(value))
            .eq(types.iter().map(|&ty| lowering.layouts().get_slot_count(ty)))
    };
    // In every mode, the checks of one call's operations need a copy of the callee.
    let is_required = has_checks_in_callee(lowering)
        && !lowering.is_inlining_blocked(id)
        && lowering.get_definition_op(id).is_some_and(has_inlinable_body);
    let is_allowed = should_expand(&lowering.code) && lowering.code.scope.inlining_depth < lowering.max_inlining_depth;
    (is_required || is_allowed)
        && lowering.code.scope.site_override.is_none()
        && has_matching_slots(arguments, inputs)
        && has_matching_slots(results, outputs)
        && !outputs.iter().any(|&ty| has_dynamic_size(lowering, ty))
        && (is_required
            || is_inlinable(lowering, id, get_size_limit(&lowering.code, lowering.op))
            || may_inline_recursion && is_small_recursion(lowering, id, lowering.functions[0]))
}

pub fn lower_direct_call<'m>(
    lowering: &mut Lowering<'_, 'm>,
    symbol: &'m str,
    arguments: &[ValueId],
    results: &[ValueId],
) -> Result<SlotList> {
    let id = lowering.program.intern_procedure(lowering.op, symbol);
    let words = lowering.concatenate_slots(arguments);
    let procedure = lowering.program.get_linked_procedure(id);
    match procedure.definition {
        Some(function) if procedure.symbol != symbol => {
            let words = convert_hidden_lengths(lowering, function, arguments);
            return emit_call_with_results(lowering, Callee::Direct(id), &words, results);
        }
        Some(function) => {
            let sizes = if procedure.device_binding.is_none() {
                emit_argument_sizes(lowering, function, arguments)
            } else {
                Vec::new()
            };
            if should_inline(lowering, id, arguments, results) {
                let caller_sizes =
                    std::mem::replace(&mut lowering.argument_sizes, ArgumentSizes::new(function, &sizes));
                let result = lower_inlined_call(lowering, function, &words, results);
                lowering.argument_sizes = caller_sizes;
                return result;
            }
            if !sizes.is_empty() {
                let sized_arguments = sizes.iter().map(|&(index, _)| index).collect();
                let variant =
                    lowering.program.intern_variant(id, ProcedureVariant { sized_arguments, disables_inlining: false });
                let mut words = list_argument_slots(lowering, arguments);
                words.extend(sizes.iter().map(|&(_, size)| SlotList::from([size])));
                return emit_call_with_results(lowering, Callee::Direct(variant), &words, results);
            }
        }
        None => {
            if let Some(result) = expand_library_call(lowering, symbol, &words) {
                return Ok(result);
            }
        }
    }
    lower_call(lowering, Callee::Direct(id), arguments, results)
}

fn get_parameter_types(function: Op<'_>) -> &[Type] {
    match function.get_attribute(func::FUNCTION_TYPE).map(|ty| &function.module.types[ty]) {
        Some(TypeKind::Function { inputs, .. }) => inputs,
        _ => &[],
    }
}

/// The `arguments` for a `callee` in the other language. In C, the lengths of all strings follow the other arguments.
fn convert_hidden_lengths(lowering: &Lowering<'_, '_>, callee: Op<'_>, arguments: &[ValueId]) -> Vec<SlotList> {
    let mut words: Vec<_> = arguments.iter().map(|&argument| lowering.get_slots(argument)).collect();
    for (index, &argument) in arguments.iter().enumerate() {
        if matches!(lowering.get_type_kind(argument), TypeKind::BoxChar(_)) {
            let length = words[index].pop();
            words.push(length.into_iter().collect());
        }
    }
    let parameters = get_parameter_types(callee);
    for (index, &ty) in parameters.iter().enumerate() {
        if matches!(lowering.types[ty], TypeKind::BoxChar(_)) && words.len() > parameters.len() {
            let length = words.remove(parameters.len());
            words[index].extend(length);
        }
    }
    words
}

/// Lowers the body of `function` instead of a call. Its variables are released after the body, as on a return.
fn lower_inlined_call<'m>(
    lowering: &mut Lowering<'_, 'm>,
    function: Op<'m>,
    arguments: &[Slot],
    results: &[ValueId],
) -> Result<SlotList> {
    // An aggregate result is the address of a variable of the callee, so it is copied to one of the caller.
    let result_type = results.first().map(|&result| lowering.type_of(result));
    let destination = match result_type {
        Some(ty) if matches!(lowering.layouts().get_representation(ty), Ok(SlotRepresentation::Memory)) => {
            Some((ty, emit_temporary(lowering, ty)?))
        }
        _ => None,
    };
    let inlining_depth = lowering.code.scope.inlining_depth + 1;
    let scope = EmitScope { caller: Some(lowering.get_site()), inlining_depth, ..lowering.code.scope };
    lowering.with_scope(scope, |lowering| {
        let kept_count = lowering.code.allocas.len();
        let arguments = lowering.defer_constants(arguments);
        let is_recursive = lowering.functions.contains(&function.id);
        let caller_bindings = is_recursive.then(|| lowering.program.values.save_bindings(function));
        lowering.inlined_calls.push(lowering.op.id);
        let words = lower_body_inline(lowering, function, &arguments);
        lowering.inlined_calls.pop();
        lowering.program.values.restore_bindings(caller_bindings.unwrap_or_default());
        let mut words = lowering.defer_constants(&words);
        if let Some((ty, address)) = destination {
            lowering.with_op(function, |lowering| emit_store(lowering, ty, address, &words, &[]))?;
            words = SlotList::from([address]);
        }
        lowering.call_operands.extend(arguments.iter().chain(&words));
        release_locals(lowering, function, kept_count);
        Ok(words)
    })
}

pub fn lower_call(
    lowering: &mut Lowering<'_, '_>,
    callee: Callee,
    arguments: &[ValueId],
    results: &[ValueId],
) -> Result<SlotList> {
    let words = list_argument_slots(lowering, arguments);
    emit_call_with_results(lowering, callee, &words, results)
}

fn list_argument_slots(lowering: &Lowering<'_, '_>, arguments: &[ValueId]) -> Vec<SlotList> {
    let get_words = |&argument| {
        let ty = lowering.type_of(argument);
        let mut words = find_untyped_descriptor(lowering, argument, ty).unwrap_or_else(|| lowering.get_slots(argument));
        // An absent descriptor has no dimensions.
        if lowering.layouts().is_untyped_box(ty) && words.iter().all(|&word| word == Slot::ZERO) {
            words.truncate(FIXED_WORDS);
        }
        words
    };
    arguments.iter().map(get_words).collect()
}

/// `words` has the slots of each argument.
fn emit_call_with_results(
    lowering: &mut Lowering<'_, '_>,
    callee: Callee,
    words: &[SlotList],
    results: &[ValueId],
) -> Result<SlotList> {
    let words: Vec<_> = words.iter().map(|words| &words[..]).collect();
    let ty = results.first().map(|&result| lowering.type_of(result));
    if let Some(ty) =
        ty.filter(|&ty| matches!(lowering.layouts().get_representation(ty), Ok(SlotRepresentation::Memory)))
    {
        let destination = if has_dynamic_size(lowering, ty) {
            find_result_storage(lowering, results[0])?
        } else {
            emit_temporary(lowering, ty)?
        };
        lowering.emit_call(callee, &words, 0, Some(destination));
        return Ok([destination][..].into());
    }
    let is_external =
        matches!(callee, Callee::Direct(id) if lowering.program.get_linked_procedure(id).definition.is_none());
    let mut words =
        lowering.emit_call(callee, &words, results.iter().map(|&result| lowering.count_slots(result)).sum(), None);
    if let (Some(&TypeKind::Integer { bits: bits @ 1..64, .. }), true) = (ty.map(|ty| &lowering.types[ty]), is_external)
    {
        words[0] = lowering.emit_truncation(words[0], bits);
    }
    Ok(words)
}
