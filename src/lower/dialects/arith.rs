//! The `arith` and `index` dialects.

use crate::code::{CodeBuilder, MathFunction, Precision, Pure, Result, Slot, SlotList, Width};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpKind, Type, TypeKind, arith, index};
use crate::lower::layout::SlotRepresentation;
use crate::lower::lowering::Lowering;
use crate::lower::numbers::{emit_number_conversion, get_bit_width, get_precision, intern_number};

/// The predicates of `arith.cmpi`, in the order of their numbers, as `index.cmp` spells them.
const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

pub fn lower_arith_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let result = lowering.type_of(op.results[0]);
    let operands = lowering.get_first_slots(&op.operands);
    let [a, b] = [0, 1].map(|index| operands.get(index).copied().unwrap_or(Slot::ZERO));
    let ty = op.operands.first().map_or(result, |&operand| lowering.type_of(operand));
    let word = match op.kind {
        ArithConstant | IndexConstant | IndexBoolConstant => {
            let words = op.get_attribute(arith::VALUE).and_then(|value| intern_number(lowering, value));
            return lowering.bind_results(&words.ok_or_else(|| lowering.reject_form("of this type"))?);
        }
        IndexSizeof => lowering.intern_integer(64),
        ArithSelect => {
            let pairs = lowering.get_slots(op.operands[1]).into_iter().zip(lowering.get_slots(op.operands[2]));
            let words: SlotList = pairs.map(|(then, otherwise)| lowering.emit_select(a, then, otherwise)).collect();
            return lowering.bind_results(&words);
        }
        ArithCmpi | IndexCmp => {
            let named = || INTEGER_PREDICATES.iter().position(|&name| Some(name) == op.get_attribute(index::PREDICATE));
            let predicate = op.get_attribute(arith::PREDICATE).or_else(|| Some(named()? as i64));
            emit_integer_comparison(lowering, predicate.unwrap_or(-1), a, b, get_bit_width(lowering, ty)?)?
        }
        ArithCmpf => emit_real_comparison(
            lowering,
            op.get_attribute(arith::PREDICATE).unwrap_or(0),
            a,
            b,
            get_precision(lowering, ty)?,
        ),
        ArithExtsi | ArithTrunci | ArithIndexCast | IndexCasts | ArithSitofp | ArithFptosi | ArithExtf
        | ArithTruncf => emit_number_conversion(lowering, a, ty, result, true)?,
        ArithExtui | ArithIndexCastui | IndexCastu | ArithUitofp | ArithFptoui => {
            emit_number_conversion(lowering, a, ty, result, false)?
        }
        ArithBitcast => match lowering.layouts().get_representation(result)? {
            SlotRepresentation::Numbers(Width::I32, _) => lowering.emit_truncation(a, 32),
            SlotRepresentation::Numbers(Width::F32, _) => lowering.emit_extension(a, 32, false),
            _ => return lowering.bind_results(&lowering.get_slots(op.operands[0])),
        },
        ArithAdduiExtended | ArithMulsiExtended | ArithMuluiExtended => {
            return lower_extended_arithmetic(lowering, op, a, b, ty);
        }
        kind => emit_arithmetic(lowering, kind, a, b, ty)?,
    };
    lowering.bind_results(&[word])
}

/// Emits an operation whose operands and result all have type `ty`.
pub fn emit_arithmetic(lowering: &mut Lowering<'_, '_>, kind: OpKind, a: Slot, b: Slot, ty: Type) -> Result<Slot> {
    match lowering.types[ty] {
        TypeKind::Float(_) => emit_real_arithmetic(lowering, kind, a, b, get_precision(lowering, ty)?),
        _ => emit_integer_arithmetic(lowering, kind, a, b, get_bit_width(lowering, ty)?),
    }
}

fn emit_integer_arithmetic(lowering: &mut Lowering<'_, '_>, kind: OpKind, a: Slot, b: Slot, bits: u32) -> Result<Slot> {
    #[derive(PartialEq)]
    enum OperandExtension {
        /// The function maps canonical slot values to a canonical slot value.
        Exact,
        Signed,
        Unsigned,
    }
    let select_by_width =
        |narrow, wide| if bits == 32 { (narrow, OperandExtension::Exact) } else { (wide, OperandExtension::Signed) };
    let (f, operands) = match kind {
        ArithAddi | IndexAdd => select_by_width(Pure::Add32, Pure::Add),
        ArithSubi | IndexSub => select_by_width(Pure::Sub32, Pure::Sub),
        ArithMuli | IndexMul => select_by_width(Pure::Mul32, Pure::Mul),
        ArithDivsi | IndexDivs => select_by_width(Pure::Div32, Pure::Div),
        ArithRemsi | IndexRems => select_by_width(Pure::Rem32, Pure::Rem),
        ArithFloordivsi | IndexFloordivs => (Pure::FloorDiv, OperandExtension::Signed),
        ArithCeildivsi | IndexCeildivs => (Pure::CeilDiv, OperandExtension::Signed),
        ArithDivui | IndexDivu => (Pure::DivUnsigned, OperandExtension::Unsigned),
        ArithRemui | IndexRemu => (Pure::RemUnsigned, OperandExtension::Unsigned),
        ArithCeildivui | IndexCeildivu => (Pure::CeilDivUnsigned, OperandExtension::Unsigned),
        ArithAndi | IndexAnd => (Pure::And, OperandExtension::Exact),
        ArithOri | IndexOr => (Pure::Or, OperandExtension::Exact),
        ArithXori | IndexXor => (Pure::Xor, OperandExtension::Exact),
        ArithShli | IndexShl => (Pure::ShiftLeft, OperandExtension::Signed),
        ArithShrsi | IndexShrs => (Pure::ShiftRight, OperandExtension::Exact),
        ArithShrui | IndexShru => (Pure::ShiftRightUnsigned, OperandExtension::Unsigned),
        ArithMaxsi | IndexMaxs => (if bits == 1 { Pure::Min } else { Pure::Max }, OperandExtension::Exact),
        ArithMinsi | IndexMins => (if bits == 1 { Pure::Max } else { Pure::Min }, OperandExtension::Exact),
        ArithMaxui | IndexMaxu => (Pure::MaxUnsigned, OperandExtension::Exact),
        ArithMinui | IndexMinu => (Pure::MinUnsigned, OperandExtension::Exact),
        _ => return Err(lowering.reject_operation()),
    };
    if matches!(f, Pure::Div | Pure::Div32 | Pure::DivUnsigned | Pure::Rem | Pure::Rem32 | Pure::RemUnsigned)
        || matches!(f, Pure::FloorDiv | Pure::CeilDiv | Pure::CeilDivUnsigned)
    {
        lowering.emit_assertion(b, "integer division by zero");
    }
    if operands == OperandExtension::Exact {
        return Ok(lowering.emit_binary(f, a, b));
    }
    let [a, b] = [a, b].map(|operand| lowering.emit_extension(operand, bits, operands == OperandExtension::Signed));
    let wide = lowering.emit_binary(f, a, b);
    Ok(lowering.emit_truncation(wide, bits))
}

fn lower_extended_arithmetic<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, a: Slot, b: Slot, ty: Type) -> Result {
    let bits = get_bit_width(lowering, ty)?;
    let is_signed = op.kind == ArithMulsiExtended;
    let [wide_a, wide_b] = [a, b].map(|operand| lowering.emit_extension(operand, bits, is_signed));
    let wide = lowering.emit_binary(if op.kind == ArithAdduiExtended { Pure::Add } else { Pure::Mul }, wide_a, wide_b);
    let low = lowering.emit_truncation(wide, bits);
    let high = match bits {
        _ if op.kind == ArithAdduiExtended => lowering.emit_binary(Pure::LessUnsigned, low, a),
        64 => lowering.emit_binary(if is_signed { Pure::MulHigh } else { Pure::MulHighUnsigned }, a, b),
        ..=32 => {
            let high = lowering.emit_with_constant(Pure::ShiftRight, wide, bits.into());
            lowering.emit_truncation(high, bits)
        }
        _ => return Err(lowering.reject_form("on this type")),
    };
    lowering.bind_results(&[low, high])
}

fn emit_real_arithmetic(
    lowering: &mut Lowering<'_, '_>,
    kind: OpKind,
    a: Slot,
    b: Slot,
    precision: Precision,
) -> Result<Slot> {
    let math = |math| precision.select_variant(Pure::MathF32(math), Pure::MathF64(math));
    let f = match kind {
        ArithAddf => precision.select_variant(Pure::AddF32, Pure::AddF64),
        ArithSubf => precision.select_variant(Pure::SubF32, Pure::SubF64),
        ArithMulf => precision.select_variant(Pure::MulF32, Pure::MulF64),
        ArithDivf => precision.select_variant(Pure::DivF32, Pure::DivF64),
        ArithNegf => precision.select_variant(Pure::NegF32, Pure::NegF64),
        ArithRemf => math(MathFunction::Rem),
        ArithMaximumf => math(MathFunction::Maximum),
        ArithMinimumf => math(MathFunction::Minimum),
        ArithMaxnumf => math(MathFunction::MaxNum),
        ArithMinnumf => math(MathFunction::MinNum),
        _ => return Err(lowering.reject_operation()),
    };
    Ok(lowering.emit_binary(f, a, b))
}

pub fn emit_integer_comparison(
    lowering: &mut Lowering<'_, '_>,
    predicate: i64,
    a: Slot,
    b: Slot,
    bits: u32,
) -> Result<Slot> {
    // Sign extension keeps the unsigned order too; only `i1` is not extended.
    let [a, b] = [a, b].map(|operand| lowering.emit_extension(operand, bits, bits > 1 || (2..6).contains(&predicate)));
    let [a, b] = if matches!(predicate, 4 | 5 | 8 | 9) { [b, a] } else { [a, b] };
    let f = match predicate {
        0 => Pure::Equal,
        1 => Pure::NotEqual,
        2 | 4 => Pure::Less,
        3 | 5 => Pure::LessEqual,
        6 | 8 => Pure::LessUnsigned,
        7 | 9 => Pure::LessEqualUnsigned,
        _ => return Err(lowering.reject_form("with this predicate")),
    };
    Ok(lowering.emit_binary(f, a, b))
}

/// The predicates are false, oeq, ogt, oge, olt, ole, one, ord, and then ueq, ugt, uge, ult, ule, une, uno, true.
pub fn emit_real_comparison(
    lowering: &mut Lowering<'_, '_>,
    predicate: i64,
    a: Slot,
    b: Slot,
    precision: Precision,
) -> Slot {
    let less = precision.select_variant(Pure::LessF32, Pure::LessF64);
    let less_equal = precision.select_variant(Pure::LessEqualF32, Pure::LessEqualF64);
    match predicate {
        1 => lowering.emit_binary(precision.select_variant(Pure::EqualF32, Pure::EqualF64), a, b),
        2 => lowering.emit_binary(less, b, a),
        3 => lowering.emit_binary(less_equal, b, a),
        4 => lowering.emit_binary(less, a, b),
        5 => lowering.emit_binary(less_equal, a, b),
        6 | 7 => {
            let below = lowering.emit_binary(if predicate == 6 { less } else { less_equal }, a, b);
            let above = lowering.emit_binary(less, b, a);
            lowering.emit_binary(Pure::Or, below, above)
        }
        8..=15 => {
            let opposite =
                emit_real_comparison(lowering, [6, 5, 4, 3, 2, 1, 7, 0][predicate as usize - 8], a, b, precision);
            lowering.emit_not(opposite)
        }
        _ => Slot::ZERO,
    }
}
