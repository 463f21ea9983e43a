//! Allocations, addresses and accesses through opaque pointers.

use accsim_sim::Storage;

use super::aggregate::locate_member;
use super::bounds::check_subscripts;
use crate::code::{CodeBuilder, Effect, EmitScope, Instruction, Pure, Result, Slot, UnsupportedFeature};
use crate::ir::OpKind::*;
use crate::ir::{DYNAMIC_FIELD, Op, Type, TypeKind, ValueId, acc, llvm, source};
use crate::lower::call::lower_procedure_address;
use crate::lower::layout::is_scalar_type;
use crate::lower::lowering::Lowering;
use crate::lower::memory::emit_element_bytes;
use crate::lower::names::find_integer_literal;
use crate::lower::variable::{lower_load, lower_store};

/// The type of the variable whose address is the opaque pointer `value`, if the source gives it a name.
///
/// A variable-length array has the type of its elements, and also an `llvm.alloca` with their number.
pub fn find_variable_type(lowering: &Lowering<'_, '_>, value: ValueId) -> Option<(Type, Option<ValueId>)> {
    let op = lowering.module.get_defining_op(value)?;
    if op.kind.is_data_entry() {
        let is_whole_variable = op.get_operands(acc::BOUNDS).is_empty();
        return find_variable_type(lowering, op.operands[0]).filter(|_| is_whole_variable);
    }
    op.get_attribute(source::VARIABLE)?;
    if let Some(symbol) = op.get_attribute(llvm::GLOBAL_NAME) {
        return Some((lowering.program.resolve_symbol(op, symbol)?.get_attribute(llvm::GLOBAL_TYPE)?, None));
    }
    let count = (op.kind == LlvmAlloca).then(|| op.operands[0]);
    let count = count.filter(|&count| find_integer_literal(lowering.module, count) != Some(1));
    Some((op.get_attribute(llvm::ELEMENT_TYPE)?, count))
}

pub fn lower_alloca<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let ty = lowering.require_attribute(llvm::ELEMENT_TYPE)?;
    let element_bytes = emit_element_bytes(lowering, ty, None)?;
    let count = lowering.get_slot(op.operands[0]);
    let len = lowering.emit_array_size(element_bytes, [count]);
    let element_size = lowering.layouts().get_element_size(ty);
    let is_scalar =
        op.attributes.contains(source::VARIABLE) && count == Slot::ONE && is_scalar_or_pointer(lowering, ty);
    let storage = if op.get_attribute(source::TEMPORARY) { Storage::Temporary } else { Storage::Stack };
    if op.get_attribute(source::PERSISTENT) {
        let to = lowering.code.slots.create_value();
        lowering.emit_effect(Effect::Allocate { to, len, element_size, is_scalar, storage });
        return lowering.bind_results(&[to]);
    }
    let address = lowering.emit_alloca(len, element_size, is_scalar, storage);
    lowering.bind_results(&[address])
}

/// Whether `ty` is a scalar in C.
pub fn is_scalar_or_pointer(lowering: &Lowering<'_, '_>, ty: Type) -> bool {
    is_scalar_type(lowering.types, ty) || matches!(lowering.types[ty], TypeKind::LlvmPointer(_))
}

pub fn lower_address_of<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let symbol = lowering.require_attribute(llvm::GLOBAL_NAME)?;
    if let Some(function) = lowering.program.resolve_symbol(op, symbol).filter(|definition| definition.kind == FuncFunc)
    {
        // An indirect call passes variadic arguments in memory, where the runtime does not look for them.
        if function.get_attribute(source::VARIADIC) && function.region(0).is_empty() && !symbol.starts_with("__") {
            return Err(UnsupportedFeature::new(format!("the address of the variadic function `{symbol}`")));
        }
        return lower_procedure_address(lowering, symbol);
    }
    let global = lowering.program.resolve_global(op, symbol)?;
    let address = lowering.emit_global_address(global);
    lowering.bind_results(&[address])
}

pub fn lower_getelementptr<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let mut ty = lowering.require_attribute(llvm::ELEMENT_TYPE)?;
    let mut address = lowering.get_slot(op.operands[0]);
    let mut dynamic_indices = op.operands[1..].iter();
    for (position, &raw_index) in op.get_attribute(llvm::RAW_INDICES).iter().enumerate() {
        match lowering.types[ty] {
            _ if position == 0 => {}
            TypeKind::LlvmArray { element, .. } | TypeKind::Vector { element, .. } => ty = element,
            TypeKind::LlvmStruct { .. } => {
                let offset;
                (offset, ty) = locate_member(lowering, ty, raw_index)?;
                address = lowering.emit_with_constant(Pure::Add, address, offset as i64);
                continue;
            }
            _ => return Err(lowering.reject_form("on this type")),
        }
        let index = match raw_index {
            DYNAMIC_FIELD => lowering.get_slot(*dynamic_indices.next().ok_or_else(|| lowering.reject_operation())?),
            constant => lowering.intern_integer(constant),
        };
        let stride = emit_element_bytes(lowering, ty, None)?;
        address = lowering.emit_mul_add(index, stride, address);
    }
    lowering.bind_results(&[address])
}

/// Lowers `llvm.load` or `llvm.store`.
pub fn lower_access<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    check_subscripts(lowering, op.operands[usize::from(op.kind == LlvmStore)]);
    let first_instruction = lowering.code.block.len();
    let is_atomic = lowering.code.scope.is_atomic || op.attributes.contains(llvm::ORDERING);
    lowering.with_scope(EmitScope { is_atomic, ..lowering.code.scope }, |lowering| {
        if op.kind == LlvmLoad { lower_load(lowering, op) } else { lower_store(lowering, op) }
    })?;
    if op.get_attribute(source::PARTLY_DEFINED) {
        // With a slot for its taint, which nothing reads, a load accepts undefined bytes.
        for instruction in &mut lowering.code.block[first_instruction..] {
            if let Instruction::Load { taint, .. } = instruction {
                *taint = Some(lowering.code.slots.create_value());
            }
        }
    }
    Ok(())
}
