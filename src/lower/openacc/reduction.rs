//! The operations of LLVM 23 that represent an inlined reduction recipe.

use accsim_sim::Storage;

use super::clause::lower_clause_variable;
use super::copy::emit_combiner;
use super::recipe::emit_combination;
use crate::code::{ArrayView, ClauseVariable, CodeBuilder, EmitScope, Result, Slot};
use crate::ir::OpKind::*;
use crate::ir::{Op, Type, TypeKind, ValueId, acc, source};
use crate::lower::control::lower_nested_region;
use crate::lower::lowering::Lowering;
use crate::lower::memory::{emit_load, emit_store, get_pointee_type};
use crate::optimize::unroll::emit_element_loop;

/// Whether `op` is an allocation that represents one copy for each thread.
pub fn is_thread_private(op: Op<'_>) -> bool {
    matches!(op.kind, MemrefAlloc | MemrefAlloca | FirAlloca | FirAllocmem | LlvmAlloca)
        && op.get_attribute(source::THREAD_PRIVATE)
}

/// The scope in which allocations are exempt from the race checks.
pub fn create_unchecked_scope(lowering: &Lowering<'_, '_>) -> EmitScope {
    EmitScope { private_storage: Some((Storage::Temporary, false)), ..lowering.code.scope }
}

pub fn lower_reduction_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    if op.kind == AccReductionInit {
        return lowering.with_scope(create_unchecked_scope(lowering), |lowering| lower_nested_region(lowering, op, 0));
    }
    // Other gangs and threads may update the same target.
    let scope = EmitScope { is_atomic: true, ..lowering.code.scope };
    emit_combination(lowering, scope, |lowering| match op.kind {
        AccReductionCombineRegion => lower_nested_region(lowering, op, 0),
        AccReductionAccumulate => {
            let target = lower_view(lowering, op.operands[1])?;
            emit_update(lowering, lowering.type_of(op.operands[0]), target.base, &lowering.get_slots(op.operands[0]))
        }
        _ => {
            let ty = match lowering.get_type_kind(op.operands[0]) {
                TypeKind::Box { .. } => lowering.types.get_data_type(lowering.type_of(op.operands[0])),
                _ => get_pointee_type(lowering, op.operands[0])?,
            };
            let element = lowering.types.get_element_type(ty);
            let target = lower_view(lowering, op.operands[0])?;
            let source = lower_view(lowering, op.operands[1])?;
            let unknown = lowering.intern_integer(-1);
            if target.extents().contains(&unknown) {
                return Err(lowering.reject_form("on an array whose size the IR does not give"));
            }
            emit_element_loop(lowering, &target.extents(), &[&target, &source], |lowering, addresses| {
                let part = emit_load(lowering, element, addresses[1], &[])?;
                emit_update(lowering, element, addresses[0], &part)
            })
        }
    })
}

fn lower_view(lowering: &mut Lowering<'_, '_>, value: ValueId) -> Result<ArrayView> {
    match lower_clause_variable(lowering, value, None)? {
        ClauseVariable::Data { view, .. } => Ok(view),
        _ => Err(lowering.reject_form("on this type")),
    }
}

/// Combines `part` with the number of type `ty` at `address`.
fn emit_update(lowering: &mut Lowering<'_, '_>, ty: Type, address: Slot, part: &[Slot]) -> Result {
    let operator = lowering.require_attribute(acc::REDUCTION_OPERATOR)?;
    let total = emit_load(lowering, ty, address, &[])?;
    let total = emit_combiner(lowering, operator, ty, &total, part)?;
    emit_store(lowering, ty, address, &total, &[])
}
