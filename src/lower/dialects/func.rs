//! The `func` dialect.

use crate::code::Result;
use crate::ir::OpKind::*;
use crate::ir::{Op, func};
use crate::lower::call::{lower_call_op, lower_procedure_address};
use crate::lower::lowering::Lowering;

pub fn lower_func_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    match op.kind {
        FuncCall | FuncCallIndirect => lower_call_op(lowering, op, op.get_attribute(func::CALLEE)),
        FuncConstant => lower_procedure_address(lowering, lowering.require_attribute(func::FUNCTION)?),
        _ => Err(lowering.reject_operation()),
    }
}
