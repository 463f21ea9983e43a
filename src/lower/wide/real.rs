//! Reals of kinds 10 and 16.

use super::integer::truncate_integer;
use crate::code::{CodeBuilder, Precision, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpKind, arith, llvm};
use crate::lower::dialects::arith::emit_real_comparison;
use crate::lower::lowering::Lowering;

pub fn emit_comparison(lowering: &mut Lowering<'_, '_>, predicate: i64, a: &[Slot], b: &[Slot], kind: i64) -> Slot {
    let kind = lowering.intern_integer(kind);
    let order = lowering.emit_runtime_call("accsim.real.compare", &[&[kind], a, b], 1)[0];
    emit_real_comparison(lowering, predicate, order, Slot::ZERO, Precision::Double)
}

pub fn emit_operation<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    a: &[Slot],
    b: &[Slot],
    kind: i64,
) -> Result<SlotList> {
    let kind_slot = lowering.intern_integer(kind);
    Ok(match op.kind {
        ArithCmpf => {
            SlotList::from([emit_comparison(lowering, op.get_attribute(arith::PREDICATE).unwrap_or(0), a, b, kind)])
        }
        ArithBitcast => truncate_integer(lowering, a, if kind == 10 { 80 } else { 128 }),
        _ if op.name() == "llvm.intr.round" => lowering.emit_runtime_call("accsim.real.round", &[&[kind_slot], a], 2),
        _ if op.name() == "llvm.intr.is.fpclass" => {
            let classes = lowering.require_attribute(llvm::FLOAT_CLASSES)?;
            let classes = lowering.intern_integer(classes);
            lowering.emit_runtime_call("accsim.real.is_class", &[&[kind_slot], a, &[classes]], 1)
        }
        operation => emit_arithmetic(lowering, operation, a, b, kind)?,
    })
}

/// A unary `operation` ignores `b`.
pub fn emit_arithmetic(
    lowering: &mut Lowering<'_, '_>,
    operation: OpKind,
    a: &[Slot],
    b: &[Slot],
    kind: i64,
) -> Result<SlotList> {
    let (symbol, operand_count) = match operation {
        ArithAddf => ("accsim.real.add", 2),
        ArithSubf => ("accsim.real.sub", 2),
        ArithMulf => ("accsim.real.mul", 2),
        ArithDivf => ("accsim.real.div", 2),
        ArithRemf => ("accsim.real.rem", 2),
        ArithMaxnumf => ("accsim.real.maxnum", 2),
        ArithMinnumf => ("accsim.real.minnum", 2),
        MathCopysign => ("accsim.real.copysign", 2),
        MathFpowi if b.len() == 1 => ("accsim.real.powi", 2),
        ArithNegf => ("accsim.real.neg", 1),
        MathAbsf => ("accsim.real.abs", 1),
        MathSqrt => ("accsim.real.sqrt", 1),
        MathRound => ("accsim.real.round", 1),
        _ => return Err(lowering.reject_form("on this type")),
    };
    let kind = lowering.intern_integer(kind);
    Ok(lowering.emit_runtime_call(symbol, &[&[kind], a, b][..=operand_count], 2))
}
