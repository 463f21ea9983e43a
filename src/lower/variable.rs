//! Accesses to the program's variables, with the subscripts and warnings that findings need.

use super::dialects::llvm::memory::{find_variable_type, is_scalar_or_pointer};
use super::layout::is_scalar_type;
use super::lowering::Lowering;
use super::memory::{emit_load, emit_store};
use super::names::{DesignatorPart, parse_designator};
use super::openacc::path::check_device_residence;
use crate::code::{Result, Slot, SlotList};
use crate::ir::{Op, PointerKind, Type, TypeKind, ValueId};

/// Lowers `fir.load` or `llvm.load`.
pub fn lower_load<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let words = load_variable(lowering, lowering.type_of(op.results[0]), op.operands[0])?;
    lowering.bind_results(&words)
}

/// Lowers an operation that stores its first operand at its second.
pub fn lower_store<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    store_variable(lowering, lowering.type_of(op.operands[0]), op.operands[1], &lowering.get_slots(op.operands[0]))
}

/// The array that `address` is an element of, followed by the subscripts in its designator.
pub fn collect_subscripts(lowering: &Lowering<'_, '_>, address: ValueId) -> SlotList {
    let mut words = SlotList::new();
    for part in parse_designator(lowering.module, address) {
        if let DesignatorPart::Subscripts(array, list) = part {
            words.resize(words.len().max(1), Slot::ZERO);
            words[0] = lowering.get_slot(array);
            words.extend(lowering.get_first_slots(list));
        }
    }
    words
}

pub fn load_variable(lowering: &mut Lowering<'_, '_>, ty: Type, address: ValueId) -> Result<SlotList> {
    check_device_residence(lowering, address, ty);
    emit_load(lowering, ty, lowering.get_slot(address), &collect_subscripts(lowering, address))
}

pub fn store_variable(lowering: &mut Lowering<'_, '_>, ty: Type, address: ValueId, words: &[Slot]) -> Result {
    check_device_residence(lowering, address, ty);
    emit_store(lowering, ty, lowering.get_slot(address), words, &collect_subscripts(lowering, address))
}

/// The type of the scalar variable that `value` refers to (IMP-3).
pub fn find_scalar_type(lowering: &Lowering<'_, '_>, value: ValueId) -> Option<Type> {
    let ty = match *lowering.get_type_kind(value) {
        TypeKind::MemRef { shape: Some(ref shape), element, layout: None, .. } if shape.is_empty() => element,
        TypeKind::Pointer { kind: PointerKind::Ref, pointee, .. } => pointee,
        TypeKind::LlvmPointer(None) => {
            let (ty, count) = find_variable_type(lowering, value)?;
            return (count.is_none() && is_scalar_or_pointer(lowering, ty)).then_some(ty);
        }
        _ => return None,
    };
    is_scalar_type(lowering.types, ty).then_some(ty)
}
