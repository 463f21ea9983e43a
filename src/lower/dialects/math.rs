//! The `math` dialect.

use super::arith::emit_real_comparison;
use crate::code::{CodeBuilder, MathFunction, Precision, Pure, Result, Slot};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpKind};
use crate::lower::lowering::Lowering;
use crate::lower::numbers::{get_bit_width, get_precision};

/// Each function with its operation and its name in the C library.
const FUNCTIONS: [(MathFunction, OpKind, &str); 30] = [
    (MathFunction::Acos, MathAcos, "acos"),
    (MathFunction::Acosh, MathAcosh, "acosh"),
    (MathFunction::Asin, MathAsin, "asin"),
    (MathFunction::Asinh, MathAsinh, "asinh"),
    (MathFunction::Atan, MathAtan, "atan"),
    (MathFunction::Atan2, MathAtan2, "atan2"),
    (MathFunction::Atanh, MathAtanh, "atanh"),
    (MathFunction::Cbrt, MathCbrt, "cbrt"),
    (MathFunction::Ceil, MathCeil, "ceil"),
    (MathFunction::Cos, MathCos, "cos"),
    (MathFunction::Cosh, MathCosh, "cosh"),
    (MathFunction::Erf, MathErf, "erf"),
    (MathFunction::Erfc, MathErfc, "erfc"),
    (MathFunction::Exp, MathExp, "exp"),
    (MathFunction::Exp2, MathExp2, "exp2"),
    (MathFunction::Expm1, MathExpm1, "expm1"),
    (MathFunction::Floor, MathFloor, "floor"),
    (MathFunction::Log, MathLog, "log"),
    (MathFunction::Log10, MathLog10, "log10"),
    (MathFunction::Log1p, MathLog1p, "log1p"),
    (MathFunction::Log2, MathLog2, "log2"),
    (MathFunction::Pow, MathPowf, "pow"),
    (MathFunction::Round, MathRound, "round"),
    (MathFunction::RoundEven, MathRoundeven, "roundeven"),
    (MathFunction::Rsqrt, MathRsqrt, "rsqrt"),
    (MathFunction::Sin, MathSin, "sin"),
    (MathFunction::Sinh, MathSinh, "sinh"),
    (MathFunction::Tan, MathTan, "tan"),
    (MathFunction::Tanh, MathTanh, "tanh"),
    (MathFunction::Trunc, MathTrunc, "trunc"),
];

pub fn lower_math_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let ty = lowering.type_of(op.operands[0]);
    let operands = lowering.get_first_slots(&op.operands);
    let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or(Slot::ZERO));
    if matches!(op.kind, MathAbsi | MathIpowi | MathCtlz | MathCttz | MathCtpop) {
        let word = emit_integer_math(lowering, op.kind, a, b, get_bit_width(lowering, ty)?);
        return lowering.bind_results(&[word]);
    }
    let precision = get_precision(lowering, ty)?;
    let word = match op.kind {
        MathAbsf => lowering.emit_unary(precision.select_variant(Pure::AbsF32, Pure::AbsF64), a),
        MathSqrt => lowering.emit_unary(precision.select_variant(Pure::SqrtF32, Pure::SqrtF64), a),
        MathCopysign => lowering.emit_binary(precision.select_variant(Pure::CopysignF32, Pure::CopysignF64), a, b),
        MathFpowi => lowering.emit_binary(precision.select_variant(Pure::PowiF32, Pure::PowiF64), a, b),
        MathFma => lowering.emit_runtime_call(precision.select_variant("fmaf", "fma"), &[&[a], &[b], &[c]], 1)[0],
        MathClampf => {
            let capped = lowering.emit_binary(precision.select_function(MathFunction::Minimum), a, c);
            lowering.emit_binary(precision.select_function(MathFunction::Maximum), capped, b)
        }
        MathSincos => {
            let words = [MathFunction::Sin, MathFunction::Cos]
                .map(|math| lowering.emit_unary(precision.select_function(math), a));
            return lowering.bind_results(&words);
        }
        MathIsnan | MathIsinf | MathIsfinite | MathIsnormal => emit_classification(lowering, op.kind, a, precision),
        kind => {
            let &(math, ..) =
                FUNCTIONS.iter().find(|function| function.1 == kind).ok_or_else(|| lowering.reject_operation())?;
            lowering.emit_binary(precision.select_function(math), a, b)
        }
    };
    lowering.bind_results(&[word])
}

/// Emits instructions for a call of the C or LLVM math function `symbol`, if `Pure` has it.
pub fn expand_math_call(lowering: &mut Lowering<'_, '_>, symbol: &str, arguments: &[Slot]) -> Option<Slot> {
    let &a = arguments.first()?;
    let b = arguments.get(1).copied().unwrap_or(Slot::ZERO);
    let function = |name: &str| FUNCTIONS.iter().find(|function| function.2 == name).map(|function| function.0);
    let Some(intrinsic) = symbol.strip_prefix("llvm.") else {
        let single = || Some(Pure::MathF32(function(symbol.strip_suffix('f')?)?));
        // `long double` has the precision of `double`.
        let double = function(symbol).or_else(|| function(symbol.strip_suffix('l')?));
        return Some(lowering.emit_binary(double.map(Pure::MathF64).or_else(single)?, a, b));
    };
    let precision = [(".f32", Precision::Single), (".f64", Precision::Double)];
    let (name, precision) =
        precision.iter().find_map(|&(end, function)| Some((intrinsic.strip_suffix(end)?, function)))?;
    let to_integer = match name {
        "lround.i32" => precision.select_variant(Pure::F32ToI32, Pure::F64ToI32),
        "lround.i64" => precision.select_variant(Pure::F32ToI64, Pure::F64ToI64),
        _ => return Some(lowering.emit_binary(precision.select_function(function(name)?), a, b)),
    };
    let rounded = lowering.emit_unary(precision.select_function(MathFunction::Round), a);
    Some(lowering.emit_unary(to_integer, rounded))
}

fn emit_integer_math(lowering: &mut Lowering<'_, '_>, kind: OpKind, a: Slot, b: Slot, bits: u32) -> Slot {
    let unsigned = lowering.emit_extension(a, bits, false);
    let wide = match kind {
        MathAbsi => lowering.emit_unary(Pure::Abs, a),
        MathIpowi => lowering.emit_binary(Pure::Power, a, b),
        MathCtpop => lowering.emit_unary(Pure::CountOnes, unsigned),
        MathCtlz => {
            let zeros = lowering.emit_unary(Pure::LeadingZeros, unsigned);
            lowering.emit_with_constant(Pure::Sub, zeros, (64 - bits).into())
        }
        _ => {
            let zeros = lowering.emit_unary(Pure::TrailingZeros, unsigned);
            lowering.emit_with_constant(Pure::Min, zeros, bits.into())
        }
    };
    lowering.emit_truncation(wide, bits)
}

fn emit_classification(lowering: &mut Lowering<'_, '_>, kind: OpKind, a: Slot, precision: Precision) -> Slot {
    const EQUAL: i64 = 1;
    const GREATER_EQUAL: i64 = 3;
    const LESS: i64 = 4;
    const UNORDERED: i64 = 14;
    let magnitude = lowering.emit_unary(precision.select_variant(Pure::AbsF32, Pure::AbsF64), a);
    let infinity = lowering.intern_unsigned(precision.encode_constant(f32::INFINITY, f64::INFINITY));
    let predicate = match kind {
        MathIsnan => UNORDERED,
        MathIsinf => EQUAL,
        _ => LESS,
    };
    let result = emit_real_comparison(lowering, predicate, magnitude, infinity, precision);
    if kind != MathIsnormal {
        return result;
    }
    let min_normal = lowering.intern_unsigned(precision.encode_constant(f32::MIN_POSITIVE, f64::MIN_POSITIVE));
    let is_large_enough = emit_real_comparison(lowering, GREATER_EQUAL, magnitude, min_normal, precision);
    lowering.emit_binary(Pure::And, result, is_large_enough)
}
