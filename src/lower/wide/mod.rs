//! Arithmetic on numbers of more than 64 bits. Each has two slots, and runtime routines compute with it.

mod complex;
mod integer;
mod real;

pub use self::integer::emit_integer_ranks;
use super::lowering::Lowering;
use super::numbers::get_bit_width;
use crate::code::{CodeBuilder, Pure, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{FloatKind, Op, OpKind, Type, TypeKind};

#[derive(Clone, Copy)]
pub enum WideKind {
    /// With this number of bits. The high slot is sign-extended.
    Integer(u32),
    /// With this Fortran kind.
    Real(i64),
    Complex(i64),
}

/// The Fortran kind of a real type, or of the parts of a complex type.
fn find_real_kind(lowering: &Lowering<'_, '_>, ty: Type) -> Option<i64> {
    match lowering.types[ty] {
        TypeKind::Float(FloatKind::F32) => Some(4),
        TypeKind::Float(FloatKind::F64) => Some(8),
        TypeKind::Float(FloatKind::F80) => Some(10),
        TypeKind::Float(FloatKind::F128) => Some(16),
        TypeKind::Complex(part) => find_real_kind(lowering, part),
        _ => None,
    }
}

pub fn find_wide_kind(lowering: &Lowering<'_, '_>, ty: Type) -> Option<WideKind> {
    match (&lowering.types[ty], find_real_kind(lowering, ty)) {
        (&TypeKind::Integer { bits: bits @ 65..=128, .. }, _) => Some(WideKind::Integer(bits)),
        (TypeKind::Float(_), Some(kind @ 10..)) => Some(WideKind::Real(kind)),
        (TypeKind::Complex(_), Some(kind @ 10..)) => Some(WideKind::Complex(kind)),
        _ => None,
    }
}

/// Lowers `op` if it computes with a wide number. One that only moves or converts the number gives `None`.
pub fn lower_wide_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Option<Result> {
    let find_kind = |value| find_wide_kind(lowering, lowering.type_of(value));
    let result_kind = find_kind(*op.results.first()?);
    let kind = find_kind(*op.operands.first()?).or(result_kind)?;
    let words = match (op.kind, kind) {
        (FirCall, _) if matches!(result_kind, Some(WideKind::Complex(_))) => complex::emit_library_call(lowering, op)?,
        (ArithSelect | ComplexCreate | ComplexRe | ComplexIm, _) => return None,
        (ArithExtsi | ArithTrunci | ArithIndexCast | ArithSitofp | ArithFptosi | ArithExtf | ArithTruncf, _) => {
            let [from, to] = [op.operands[0], op.results[0]].map(|value| lowering.type_of(value));
            emit_wide_conversion(lowering, &lowering.get_slots(op.operands[0]), from, to)?
        }
        (FirAddc | FirSubc | FirMulc | FirDivc | FirNegc | FirCmpc, _) => emit_operation(lowering, op, kind),
        _ if ["arith.", "math.", "complex.", "llvm.intr."].iter().any(|dialect| op.name().starts_with(dialect)) => {
            emit_operation(lowering, op, kind)
        }
        _ => return None,
    };
    Some(words.and_then(|words| lowering.bind_results(&words)))
}

fn emit_operation<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, kind: WideKind) -> Result<SlotList> {
    let a = lowering.get_slots(op.operands[0]);
    let b = lowering.get_slots(op.operands[op.operands.len() - 1]);
    match kind {
        WideKind::Integer(bits) => integer::emit_operation(lowering, op, &a, &b, bits),
        WideKind::Real(kind) => real::emit_operation(lowering, op, &a, &b, kind),
        WideKind::Complex(kind) => complex::emit_operation(lowering, op, &a, &b, kind),
    }
}

/// Emits the binary `operation`, whose operands and result all have `kind`.
pub fn emit_wide_arithmetic(
    lowering: &mut Lowering<'_, '_>,
    operation: OpKind,
    [a, b]: [&[Slot]; 2],
    kind: WideKind,
) -> Result<SlotList> {
    match kind {
        WideKind::Integer(bits) => integer::emit_arithmetic(lowering, operation, a, b, bits),
        WideKind::Real(kind) => real::emit_arithmetic(lowering, operation, a, b, kind),
        WideKind::Complex(kind) => complex::emit_arithmetic(lowering, operation, a, b, kind),
    }
}

/// Converts between signed integer, real and complex types. Returns `None` if neither type is wide.
pub fn emit_wide_conversion(
    lowering: &mut Lowering<'_, '_>,
    words: &[Slot],
    from: Type,
    to: Type,
) -> Option<Result<SlotList>> {
    find_wide_kind(lowering, from).or(find_wide_kind(lowering, to))?;
    let get_part_type = |ty| if let TypeKind::Complex(part) = lowering.types[ty] { part } else { ty };
    let [from_part, to_part] = [from, to].map(get_part_type);
    let part_count = if from_part != from && to_part != to { 2 } else { 1 };
    let mut converted = SlotList::new();
    for part in words.chunks(lowering.layouts().get_slot_count(from_part)).take(part_count) {
        match convert_scalar(lowering, part, from_part, to_part) {
            Ok(words) => converted.extend(words),
            Err(feature) => return Some(Err(feature)),
        }
    }
    converted.resize(lowering.layouts().get_slot_count(to), Slot::ZERO);
    Some(Ok(converted))
}

fn convert_scalar(lowering: &mut Lowering<'_, '_>, words: &[Slot], from: Type, to: Type) -> Result<SlotList> {
    if let (TypeKind::Logical(_), &[low, high]) = (&lowering.types[to], words) {
        let bits = lowering.emit_binary(Pure::Or, low, high);
        return Ok(SlotList::from([lowering.emit_binary(Pure::NotEqual, bits, Slot::ZERO)]));
    }
    let word_count = lowering.layouts().get_slot_count(to);
    let [from_kind, to_kind] =
        [from, to].map(|ty| find_real_kind(lowering, ty).map(|kind| lowering.intern_integer(kind)));
    let integer = match (from_kind, to_kind) {
        (Some(from), Some(to)) => {
            return Ok(lowering.emit_runtime_call("accsim.real.convert", &[&[from], words, &[to]], word_count));
        }
        (Some(kind), None) => lowering.emit_runtime_call("accsim.real.to_integer", &[&[kind], words], 2),
        (None, _) => integer::widen_integer(lowering, words, from)?,
    };
    Ok(match (to_kind, find_wide_kind(lowering, to)) {
        (Some(kind), _) => lowering.emit_runtime_call("accsim.real.from_integer", &[&[kind], &integer], word_count),
        (None, Some(WideKind::Integer(bits))) => integer::truncate_integer(lowering, &integer, bits),
        (None, _) => SlotList::from([lowering.emit_truncation(integer[0], get_bit_width(lowering, to)?)]),
    })
}
