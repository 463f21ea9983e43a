//! `atomic` (FL-17). Only the accesses to its variable are atomic.

use super::clause::get_if_condition;
use crate::code::{CodeBuilder, EmitScope, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Op, Type, ValueId, acc};
use crate::lower::dialects::fir::convert::emit_conversion;
use crate::lower::dialects::lower_op;
use crate::lower::dialects::memref::emit_memref_view;
use crate::lower::lowering::Lowering;
use crate::lower::memory::{emit_load, emit_store, get_pointee_type};
use crate::lower::region::lower_region;
use crate::lower::variable::{load_variable, store_variable};

pub fn lower_atomic<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let run = |is_atomic| {
        move |lowering: &mut Lowering<'_, 'm>| lower_atomic_statement(lowering, op, is_atomic).map(|()| SlotList::new())
    };
    lowering.emit_if_else(get_if_condition(lowering, op), run(true), run(false)).map(drop)
}

fn lower_atomic_statement<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, is_atomic: bool) -> Result {
    if op.kind == AccAtomicCapture {
        for statement in op.children() {
            match statement.kind {
                AccAtomicRead | AccAtomicWrite | AccAtomicUpdate => {
                    lowering.with_op(statement, |lowering| lower_atomic_statement(lowering, statement, is_atomic))?
                }
                AccTerminator => {}
                _ => lower_op(lowering, statement),
            }
        }
        return Ok(());
    }
    let x = op.operands[0];
    let scope = EmitScope { is_atomic, ..lowering.code.scope };
    let new = match op.kind {
        AccAtomicRead => {
            let ty = get_pointee_type(lowering, x).or_else(|_| lowering.require_attribute(acc::ELEMENT_TYPE))?;
            let old = lowering.with_scope(scope, |lowering| load_scalar(lowering, ty, x))?;
            let target = get_pointee_type(lowering, op.operands[1]).unwrap_or(ty);
            let converted = emit_conversion(lowering, old, ty, target)?;
            return store_scalar(lowering, target, op.operands[1], &converted);
        }
        AccAtomicWrite => (lowering.type_of(op.operands[1]), lowering.get_slots(op.operands[1])),
        _ => {
            let argument = op.region(0).first().and_then(|&block| lowering.module[block].arguments.first());
            let ty = lowering.type_of(*argument.ok_or_else(|| lowering.reject_operation())?);
            let old = lowering.with_scope(scope, |lowering| load_scalar(lowering, ty, x))?;
            (ty, lower_region(lowering, op.region(0), &old))
        }
    };
    lowering.with_scope(scope, |lowering| store_scalar(lowering, new.0, x, &new.1))
}

/// Loads the scalar that `variable` refers to, in any dialect.
pub fn load_scalar(lowering: &mut Lowering<'_, '_>, ty: Type, variable: ValueId) -> Result<SlotList> {
    match emit_memref_view(lowering, variable) {
        Ok(view) => emit_load(lowering, ty, view.base, &[]),
        Err(_) => load_variable(lowering, ty, variable),
    }
}

fn store_scalar(lowering: &mut Lowering<'_, '_>, ty: Type, variable: ValueId, words: &[Slot]) -> Result {
    match emit_memref_view(lowering, variable) {
        Ok(view) => emit_store(lowering, ty, view.base, words, &[]),
        Err(_) => store_variable(lowering, ty, variable, words),
    }
}
