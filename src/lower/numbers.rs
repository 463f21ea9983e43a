//! Numeric types, constants and conversions.

use smallvec::SmallVec;

use super::layout::SlotRepresentation;
use super::lowering::Lowering;
use crate::code::{CodeBuilder, Precision, Pure, Result, Slot, SlotList, UnsupportedFeature};
use crate::ir::keys::{AttributeKey, OperandGroup};
use crate::ir::{Attribute, DYNAMIC, FloatKind, Type, TypeKind, keys};

/// The slots of the dense array `key` of the current operation, with an operand of `group` for each dynamic entry.
pub fn merge_static_values(
    lowering: &mut Lowering<'_, '_>,
    key: AttributeKey<keys::Integers>,
    group: OperandGroup,
) -> SlotList {
    let op = lowering.op;
    let mut dynamic_values = lowering.get_first_slots(op.get_operands(group)).into_iter();
    let get_value = |&value: &i64| {
        if value == DYNAMIC { dynamic_values.next().unwrap_or(Slot::ZERO) } else { lowering.intern_integer(value) }
    };
    op.get_attribute(key).iter().map(get_value).collect()
}

/// The slots of a numeric attribute. A number that is too wide for arithmetic can still be copied.
pub fn intern_number(lowering: &mut Lowering<'_, '_>, value: &Attribute) -> Option<SlotList> {
    let (bits, ty) = match *value {
        Attribute::Bool(value) => return Some([lowering.intern_integer(value.into())][..].into()),
        Attribute::Integer(value, ty) => (value as u128, ty),
        Attribute::Float(bits, ty) => (bits, ty),
        _ => return None,
    };
    let Ok(SlotRepresentation::Numbers(width, count)) = lowering.layouts().get_representation(ty) else { return None };
    let mut words: SlotList = SmallVec::from([lowering.intern_unsigned(width.sign_extend(bits as u64))]);
    if count > 1 {
        words.push(lowering.intern_unsigned((bits >> 64) as u64));
    }
    Some(words)
}

/// The precision of a real or complex type.
pub fn get_precision(lowering: &Lowering<'_, '_>, ty: Type) -> Result<Precision> {
    let kind = match lowering.types[ty] {
        TypeKind::Complex(part) => return get_precision(lowering, part),
        TypeKind::Float(FloatKind::F32) => return Ok(Precision::Single),
        TypeKind::Float(FloatKind::F64) => return Ok(Precision::Double),
        TypeKind::Float(FloatKind::F16) => 2,
        TypeKind::Float(FloatKind::Bf16) => 3,
        TypeKind::Float(FloatKind::F80) => 10,
        TypeKind::Float(FloatKind::F128) => 16,
        _ => return Err(lowering.reject_form("on this type")),
    };
    Err(UnsupportedFeature::new(format!("real({kind}) arithmetic")))
}

/// The width of an integer type, or of a type that holds an address.
pub fn get_bit_width(lowering: &Lowering<'_, '_>, ty: Type) -> Result<u32> {
    match lowering.types[ty] {
        TypeKind::Integer { bits: bits @ 1..=64, .. } => Ok(bits),
        TypeKind::Integer { bits, .. } => Err(UnsupportedFeature::new(format!("arithmetic on {bits}-bit integers"))),
        TypeKind::Index | TypeKind::Pointer { .. } | TypeKind::LlvmPointer(_) => Ok(64),
        TypeKind::Function { .. } | TypeKind::BoxProc(_) | TypeKind::TypeDescriptor(_) => Ok(64),
        _ => Err(lowering.reject_form("on this type")),
    }
}

/// Converts between integer and real types. `is_signed` applies to the integer types.
pub fn emit_number_conversion(
    lowering: &mut Lowering<'_, '_>,
    value: Slot,
    from: Type,
    to: Type,
    is_signed: bool,
) -> Result<Slot> {
    let is_real = |ty| matches!(lowering.types[ty], TypeKind::Float(_));
    Ok(match (is_real(from), is_real(to)) {
        (true, true) => match (get_precision(lowering, from)?, get_precision(lowering, to)?) {
            (Precision::Single, Precision::Double) => lowering.emit_unary(Pure::F32ToF64, value),
            (Precision::Double, Precision::Single) => lowering.emit_unary(Pure::F64ToF32, value),
            _ => value,
        },
        (false, true) => {
            let wide = lowering.emit_extension(value, get_bit_width(lowering, from)?, is_signed);
            let precision = get_precision(lowering, to)?;
            let unsigned = precision.select_variant(Pure::UnsignedToF32, Pure::UnsignedToF64);
            lowering.emit_unary(
                if is_signed { precision.select_variant(Pure::I64ToF32, Pure::I64ToF64) } else { unsigned },
                wide,
            )
        }
        (true, false) => match (get_precision(lowering, from)?, get_bit_width(lowering, to)?, is_signed) {
            (precision, 32, true) => {
                lowering.emit_unary(precision.select_variant(Pure::F32ToI32, Pure::F64ToI32), value)
            }
            (precision, bits, _) => {
                let unsigned = precision.select_variant(Pure::F32ToUnsigned, Pure::F64ToUnsigned);
                let f = if is_signed { precision.select_variant(Pure::F32ToI64, Pure::F64ToI64) } else { unsigned };
                let wide = lowering.emit_unary(f, value);
                lowering.emit_truncation(wide, bits)
            }
        },
        (false, false) => match (get_bit_width(lowering, from)?, get_bit_width(lowering, to)?) {
            (from, to) if to > from => lowering.emit_extension(value, from, is_signed),
            (from, to) if to < from => lowering.emit_truncation(value, to),
            _ => value,
        },
    })
}
