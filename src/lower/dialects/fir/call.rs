//! Calls, type-bound procedures and procedure values.

use super::intrinsics::expand_intrinsic;
use super::status::check_runtime_arguments;
use crate::abi::mangling;
use crate::code::{Callee, CodeBuilder, Effect, Instruction, Result, Slot};
use crate::ir::{Op, fir, func};
use crate::lower::call::{lower_call, lower_call_op};
use crate::lower::lowering::Lowering;

pub fn lower_fir_call<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let symbol = op.get_attribute(func::CALLEE);
    let start = lowering.code.block.len();
    let runtime_name = symbol.and_then(mangling::strip_runtime_prefix);
    if let Some(name) = runtime_name {
        check_runtime_arguments(lowering, op, name);
        if lowering.code.is_optimizing
            && let Some(result) = expand_intrinsic(lowering, op, name)
        {
            return result;
        }
    }
    lower_call_op(lowering, op, symbol)?;
    if runtime_name.is_some_and(|name| name.starts_with("Pointer") || name.starts_with("Allocatable")) {
        for instruction in &mut lowering.code.block[start..] {
            if let Instruction::Call(call) = instruction {
                call.borrows_arguments = true;
            }
        }
    }
    Ok(())
}

pub fn lower_dispatch<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let type_info = lowering.get_slots(op.operands[0]).get(3).copied().unwrap_or(Slot::ZERO);
    let callee = Callee::Binding { type_info, name: lowering.require_attribute(fir::METHOD)?.into() };
    let words = lower_call(lowering, callee, &op.operands[1..], &op.results)?;
    lowering.bind_results(&words)
}

pub fn lower_emboxproc<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let procedure = lowering.get_slot(op.operands[0]);
    let Some(&host) = op.operands.get(1) else { return lowering.bind_results(&[procedure]) };
    let to = lowering.code.slots.create_value();
    lowering.emit_effect(Effect::Closure { to, procedure, host: lowering.get_slot(host) });
    lowering.bind_results(&[to])
}
