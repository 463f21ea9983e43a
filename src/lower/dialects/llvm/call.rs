//! `llvm.call`, which may be indirect or variadic, or catch an exception.

use accsim_sim::Storage;

use crate::abi::c_library::UNWIND_ROUTINE;
use crate::code::{Callee, CodeBuilder, Instruction, Pure, Result, Slot, SlotList};
use crate::ir::{Op, TypeKind, ValueId, func, llvm, source};
use crate::lower::call::lower_direct_call;
use crate::lower::lowering::Lowering;
use crate::lower::memory::emit_store;

/// The distance between variadic arguments in memory.
const ARGUMENT_BYTES: u64 = 8;

pub fn lower_llvm_call<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let symbol = op.get_attribute(func::CALLEE);
    let mut arguments = &op.operation().operands[..];
    let mut results = &op.operation().results[..];
    let catches = op.get_attribute(source::CATCHES) && results.split_off_last().is_some();
    let (callee, takes_list) = match symbol {
        Some(symbol) => {
            let id = lowering.program.intern_procedure(op, symbol);
            let definition = lowering.program.get_linked_procedure(id).definition;
            (Callee::Direct(id), definition.is_some_and(|function| function.get_attribute(source::VARIADIC)))
        }
        None => {
            let address = arguments.split_off_first().ok_or_else(|| lowering.reject_operation())?;
            (Callee::Address(lowering.get_slot(*address)), op.attributes.contains(llvm::VARIADIC_CALLEE_TYPE))
        }
    };
    let is_defined = |id| {
        let procedure = lowering.program.get_linked_procedure(id);
        procedure.definition.is_some() && Some(procedure.symbol) == symbol
    };
    // Only the program's own functions of the same language, and the routine that they throw with, can throw.
    let catches = catches && !matches!(callee, Callee::Direct(id) if !is_defined(id) && symbol != Some(UNWIND_ROUTINE));
    if let Some(symbol) = symbol.filter(|_| !takes_list && !catches) {
        let words = lower_direct_call(lowering, symbol, arguments, results)?;
        return lowering.bind_results(&words);
    }
    let fixed_count = match op.get_attribute(llvm::VARIADIC_CALLEE_TYPE).map(|ty| &lowering.types[ty]) {
        Some(TypeKind::Function { inputs, .. }) if takes_list => inputs.len().min(arguments.len()),
        _ => arguments.len(),
    };
    let mut words: Vec<_> = arguments[..fixed_count].iter().map(|&argument| lowering.get_slots(argument)).collect();
    if takes_list {
        words.push(SlotList::from([emit_argument_list(lowering, &arguments[fixed_count..])?]));
    }
    let words: Vec<_> = words.iter().map(|words| &words[..]).collect();
    let result_count = results.iter().map(|&result| lowering.count_slots(result)).sum();
    let mut words = lowering.emit_call(callee, &words, result_count, None);
    if catches && let Some(Instruction::Call(call)) = lowering.code.block.last_mut() {
        words.push(*call.has_thrown.insert(lowering.code.slots.create_value()));
    }
    lowering.bind_results(&words)
}

/// Stores `arguments` as the stack of x86-64 would hold them, and returns their address.
fn emit_argument_list(lowering: &mut Lowering<'_, '_>, arguments: &[ValueId]) -> Result<Slot> {
    let len = lowering.intern_unsigned(ARGUMENT_BYTES * arguments.len() as u64);
    let list = lowering.emit_alloca(len, ARGUMENT_BYTES as u8, false, Storage::Temporary);
    for (index, &argument) in (0..).zip(arguments) {
        let ty = lowering.type_of(argument);
        if lowering.layouts().compute_size(ty)?.bytes > ARGUMENT_BYTES {
            return Err(lowering.reject_form("with a variadic argument of more than 8 bytes"));
        }
        let address = lowering.emit_with_constant(Pure::Add, list, index * ARGUMENT_BYTES as i64);
        let words = lowering.get_slots(argument);
        emit_store(lowering, ty, address, &words, &[])?;
        lowering.call_operands.extend(words);
    }
    Ok(list)
}
