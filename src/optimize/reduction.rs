//! The reductions of a whole array, as loops. Like the runtime's routines, they read every element.

use super::array::{ArrayOperand, emit_conformance_check};
use super::emitter::{ArithmeticEmitter, NumberType};
use super::unroll::emit_element_loop;
use crate::code::arithmetic::{Arithmetic, Extremum};
use crate::code::{CodeBuilder, Precision, Pure, Result, Slot, arithmetic};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArrayReduction {
    Sum,
    DotProduct,
    Product,
    /// MAXVAL or MINVAL.
    ExtremeValue(Extremum),
    Norm2,
    Count,
    Any,
    All,
}

impl ArrayReduction {
    pub fn is_logical(self) -> bool {
        matches!(self, Self::Count | Self::Any | Self::All)
    }
}

/// Reduces `arrays`, of which DOT_PRODUCT has two, to a number of `result_type`.
pub fn emit_array_reduction(
    builder: &mut impl CodeBuilder,
    reduction: ArrayReduction,
    arrays: &[ArrayOperand],
    result_type: NumberType,
) -> Result<Slot> {
    let views: Vec<_> = arrays.iter().map(|array| &array.view).collect();
    let extents = views[0].extents();
    for view in &views[1..] {
        emit_conformance_check(builder, view, &extents);
    }
    // These two accumulate reals in double precision.
    let is_widened =
        matches!((reduction, result_type), (ArrayReduction::DotProduct | ArrayReduction::Norm2, NumberType::Real(_)));
    let number_type = if is_widened { NumberType::Real(Precision::Double) } else { result_type };
    let variables = builder.create_variables(2);
    let initial_value = emit_initial_value(builder, reduction, number_type, &extents);
    builder.emit_assignment(&variables, &[initial_value, Slot::ZERO]);
    emit_element_loop(builder, &extents, &views, |builder, addresses| {
        let mut terms = [Slot::ZERO; 2];
        for ((term, &address), array) in terms.iter_mut().zip(addresses).zip(arrays) {
            let element = array.emit_element_load(builder, address);
            *term = match array.number_type {
                NumberType::Real(Precision::Single) if is_widened => builder.emit_unary(Pure::F32ToF64, element),
                NumberType::Integer { .. } if is_widened => builder.emit_unary(Pure::I64ToF64, element),
                _ if reduction.is_logical() => builder.emit_binary(Pure::NotEqual, element, Slot::ZERO),
                _ => element,
            };
        }
        let state = builder.emit_read(&variables);
        let next_state =
            emit_reduction_step(&mut ArithmeticEmitter(builder, number_type), reduction, [state[0], state[1]], terms);
        builder.emit_assignment(&variables, &next_state);
        Ok(())
    })?;
    let state = builder.emit_read(&variables);
    let mut result = state[0];
    if reduction == ArrayReduction::Norm2 {
        result = arithmetic::compute_norm(&mut ArithmeticEmitter(builder, number_type), [state[0], state[1]]);
    }
    Ok(if number_type == result_type { result } else { builder.emit_unary(Pure::F64ToF32, result) })
}

fn emit_initial_value(
    builder: &mut impl CodeBuilder,
    reduction: ArrayReduction,
    number_type: NumberType,
    extents: &[Slot],
) -> Slot {
    match (reduction, number_type) {
        (ArrayReduction::Product, NumberType::Real(precision)) => {
            builder.intern_unsigned(precision.encode_constant(1.0, 1.0))
        }
        (ArrayReduction::Product | ArrayReduction::All, _) => Slot::ONE,
        (ArrayReduction::ExtremeValue(extremum), NumberType::Integer { bits }) => {
            builder.intern_integer(extremum.get_integer_identity(u64::from(bits / 8)))
        }
        (ArrayReduction::ExtremeValue(extremum), NumberType::Real(precision)) => {
            let (single, double) = extremum.get_real_identities();
            let identity = builder.intern_unsigned(precision.encode_constant(single, double));
            let nan = builder.intern_unsigned(precision.encode_constant(f32::NAN, f64::NAN));
            let least_extent =
                extents.iter().fold(Slot::ONE, |least, &extent| builder.emit_binary(Pure::Min, least, extent));
            let is_empty = builder.emit_binary(Pure::Less, least_extent, Slot::ONE);
            builder.emit_select(is_empty, identity, nan)
        }
        _ => Slot::ZERO,
    }
}

/// `state` is the result so far, and a second number that SUM and NORM2 use.
fn emit_reduction_step<B: CodeBuilder>(
    emitter: &mut ArithmeticEmitter<'_, B>,
    reduction: ArrayReduction,
    state: [Slot; 2],
    [a, b]: [Slot; 2],
) -> [Slot; 2] {
    let is_real = matches!(emitter.1, NumberType::Real(_));
    let result = match reduction {
        ArrayReduction::Sum if is_real => return arithmetic::add_compensated(emitter, state, a),
        ArrayReduction::Norm2 => return arithmetic::add_scaled_square(emitter, state, a),
        ArrayReduction::Sum => emitter.add(state[0], a),
        ArrayReduction::Product if is_real => arithmetic::multiply_unless_zero(emitter, state[0], a),
        ArrayReduction::Product => emitter.multiply(state[0], a),
        ArrayReduction::DotProduct => arithmetic::add_product(emitter, state[0], a, b),
        ArrayReduction::ExtremeValue(extremum) => extremum.update_value(emitter, state[0], a),
        ArrayReduction::Count => emitter.0.emit_binary(Pure::Add, state[0], a),
        ArrayReduction::Any => emitter.0.emit_binary(Pure::Or, state[0], a),
        ArrayReduction::All => emitter.0.emit_binary(Pure::And, state[0], a),
    };
    [result, Slot::ZERO]
}

/// MAXLOC or MINLOC: the one-based index of the first extreme element of `vector`; zero if it is empty.
pub fn emit_extremum_location(
    builder: &mut impl CodeBuilder,
    extremum: Extremum,
    vector: &ArrayOperand,
) -> Result<Slot> {
    let variables = builder.create_variables(3);
    builder.emit_assignment(&variables, &[Slot::ZERO; 3]);
    emit_element_loop(builder, &vector.view.extents(), &[&vector.view], |builder, addresses| {
        let element = vector.emit_element_load(builder, addresses[0]);
        let state = builder.emit_read(&variables);
        let [previous_index, best_index, best] = std::array::from_fn(|index| state[index]);
        let index = builder.emit_binary(Pure::Add, previous_index, Slot::ONE);
        let is_better = extremum.is_replaced(&mut ArithmeticEmitter(builder, vector.number_type), best, element);
        let is_first = builder.emit_binary(Pure::Equal, previous_index, Slot::ZERO);
        let is_selected = builder.emit_binary(Pure::Or, is_better, is_first);
        let next_state = [
            index,
            builder.emit_select(is_selected, index, best_index),
            builder.emit_select(is_selected, element, best),
        ];
        builder.emit_assignment(&variables, &next_state);
        Ok(())
    })?;
    Ok(builder.emit_read(&variables)[1])
}
