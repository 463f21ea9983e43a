//! Operations on scalar strings.

use super::assign::emit_copy;
use super::designate::emit_substring;
use super::expression::{create_expression, emit_temporary};
use super::runtime::Argument::*;
use super::variable::Variable;
use crate::expand::expander::Expander;
use crate::ir::OpKind::*;
use crate::ir::{Operation, TypeKind, ValueId, arith, enums, hlfir};

/// A string's address and its length.
type StringParts = [ValueId; 2];

pub fn expand_op(expander: &mut Expander<'_>, op: &Operation) -> Option<ValueId> {
    let result_type = expander.type_of(op.results[0]);
    let first = expander.open_variable(*op.operands.first()?)?;
    if op.kind == HlfirGetLength {
        return expander.emit_length(first).map(|length| expander.emit_conversion(length, result_type));
    }
    let kind = expander.find_kind(expander.get_element_type(first))?;
    let string_type = expander.intern_type(TypeKind::Char { kind: kind as u8, len: None });
    let reference = expander.module.types.intern_reference(string_type);
    let string_count = match op.kind {
        HlfirConcat | HlfirSetLength => op.operands.len() - 1,
        HlfirIndex => 2,
        _ => op.operands.len(),
    };
    let mut strings = Vec::new();
    for &operand in &op.operands[..string_count] {
        let variable = expander.open_variable(operand)?;
        let address = expander.emit_address(variable);
        strings.push([expander.emit_conversion(address, reference), expander.emit_length(variable)?]);
    }
    let predicate = op.get_attribute(arith::PREDICATE);
    let mut length = *op.operands.last()?;
    match op.kind {
        HlfirCmpchar => {
            return emit_comparison(
                expander,
                enums::find_case_name("arith.cmpi", predicate?)?,
                strings[0],
                strings[1],
                kind,
            );
        }
        HlfirIndex => {
            let [boolean, position] = [1, 64].map(|bits| expander.module.types.intern_integer(bits));
            let back = op
                .get_operand(hlfir::BACK)
                .map_or(Some(Integer(0)), |back| expander.emit_scalar(back, boolean).map(Value))?;
            let arguments =
                [Value(strings[1][0]), Value(strings[1][1]), Value(strings[0][0]), Value(strings[0][1]), back];
            let position = expander.emit_runtime_call(&format!("Index{kind}"), &arguments, Some(position))?;
            return Some(expander.emit_conversion(position, result_type));
        }
        HlfirCharExtremum => {
            let mut extremum = strings[0];
            length = extremum[1];
            for &string in &strings[1..] {
                let is_new_extremum =
                    emit_comparison(expander, if predicate? == 0 { "slt" } else { "sgt" }, string, extremum, kind)?;
                extremum = [0, 1].map(|part| expander.emit_select(is_new_extremum, string[part], extremum[part]));
                length = expander.emit_binary(ArithMaxsi, length, string[1]);
            }
            strings = vec![extremum];
        }
        _ => {}
    }
    let result = emit_temporary(expander, string_type, &[], Some(length), None)?;
    let mut position = expander.emit_index(1);
    for [address, length] in strings {
        let target = if op.kind == HlfirConcat { emit_substring(expander, result, position, length)? } else { result };
        emit_copy(expander, Variable { base: address, shape: None, length: Some(length) }, target, true)?;
        position = expander.emit_binary(ArithAddi, position, length);
    }
    Some(create_expression(expander, result))
}

/// Compares two strings of this `kind` with a `predicate` of `arith.cmpi`.
fn emit_comparison(
    expander: &mut Expander<'_>,
    predicate: &str,
    left: StringParts,
    right: StringParts,
    kind: u32,
) -> Option<ValueId> {
    let i32 = expander.module.types.intern_integer(32);
    let order = expander.emit_runtime_call(
        &format!("CharacterCompareScalar{kind}"),
        &[left[0], right[0], left[1], right[1]].map(Value),
        Some(i32),
    )?;
    let zero = expander.builder().emit_integer(0, i32);
    Some(expander.emit_comparison(predicate, order, zero))
}
