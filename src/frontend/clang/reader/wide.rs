//! 128-bit integers, each of which is a tuple of its low and its high half. Runtime routines compute with them.

use super::call::emit_library_call;
use super::values::{emit_aggregate, emit_part_access};
use crate::ir::OpKind::*;
use crate::ir::{OpBuilder, Type, TypeKind, ValueId};

/// The name of a routine is this prefix and the opcode.
const ROUTINE_PREFIX: &str = "__accsim_i128_";

/// Whether `ty`, which arithmetic uses, is that of a 128-bit integer.
pub fn is_wide(builder: &OpBuilder<'_>, ty: Type) -> bool {
    matches!(builder.module.types[ty], TypeKind::Tuple(_))
}

pub fn emit_constant(builder: &mut OpBuilder<'_>, value: i128, ty: Type) -> ValueId {
    let halves = [value as i64, (value >> 64) as i64].map(|half| builder.emit_i64(half));
    emit_aggregate(builder, &halves, ty)
}

pub fn emit_binary(builder: &mut OpBuilder<'_>, opcode: &str, operands: [ValueId; 2]) -> ValueId {
    let ty = builder.module.type_of(operands[0]);
    emit_library_call(builder, &format!("{ROUTINE_PREFIX}{opcode}"), &operands, ty)
}

/// Two 64-bit integers for which `predicate` has the same result as for `operands`.
pub fn emit_ranks(builder: &mut OpBuilder<'_>, predicate: &str, [left, right]: [ValueId; 2]) -> [ValueId; 2] {
    let symbol = format!("{ROUTINE_PREFIX}{}", if predicate.starts_with('s') { "sgt" } else { "ugt" });
    let ty = builder.module.types.intern_integer(64);
    [[left, right], [right, left]].map(|operands| emit_library_call(builder, &symbol, &operands, ty))
}

/// Converts `value` to `ty`. Returns `None` unless both are integers.
pub fn emit_conversion(builder: &mut OpBuilder<'_>, opcode: &str, value: ValueId, ty: Type) -> Option<ValueId> {
    let half_type = builder.module.types.intern_integer(64);
    match (opcode, &builder.module.types[ty]) {
        ("trunc", &TypeKind::Integer { bits, .. }) => {
            let low = emit_part_access(builder, LlvmExtractvalue, &[value], 0, half_type);
            Some(builder.emit_integer_conversion(low, bits, false))
        }
        ("zext", _) => {
            let halves = [builder.emit_integer_conversion(value, 64, false), builder.emit_i64(0)];
            Some(emit_aggregate(builder, &halves, ty))
        }
        ("sext", _) => {
            let low = builder.emit_integer_conversion(value, 64, true);
            let sign_position = builder.emit_i64(63);
            let high = builder.emit_binary(ArithShrsi, low, sign_position);
            Some(emit_aggregate(builder, &[low, high], ty))
        }
        _ => None,
    }
}
