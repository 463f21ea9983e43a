//! The transformational intrinsics, as calls of the runtime.

use super::expression::{create_expression, emit_destruction};
use super::runtime::Argument::{self, *};
use super::variable::Variable;
use crate::expand::expander::Expander;
use crate::ir::OpKind::*;
use crate::ir::{Operation, Type, TypeKind, ValueId, hlfir};

pub fn expand_op(expander: &mut Expander<'_>, op: &Operation) -> Option<ValueId> {
    let ty = expander.type_of(*op.results.first()?);
    let variable = expander.open_variable(*op.operands.first()?)?;
    let array = Descriptor(expander.emit_descriptor(variable));
    let suffix = expander.find_type_suffix(expander.get_element_type(variable));
    let is_vector = expander.find_rank(expander.type_of(variable.base)) == Some(1);
    let is_scalar = expander.find_rank(ty)? == 0;
    let dimension = op.get_operand(hlfir::DIM).map(Value);
    let [boolean, i64] = [1, 64].map(|bits| expander.module.types.intern_integer(bits));
    let [mask, boundary, pad, order] =
        [hlfir::MASK, hlfir::BOUNDARY, hlfir::PAD, hlfir::ORDER].map(|group| op.get_operand(group));
    let name = match op.kind {
        HlfirCharTrim => "Trim",
        HlfirDotProduct => "DotProduct",
        HlfirMatmulTranspose => "MatmulTranspose",
        kind => kind.name().strip_prefix("hlfir.")?,
    };
    let name = name[..1].to_uppercase() + &name[1..];
    let (routine, arguments) = match op.kind {
        HlfirAll | HlfirAny | HlfirCount if is_scalar => {
            let arguments = [array, Source, dimension.unwrap_or(Integer(1))];
            let result = expander.emit_runtime_call(
                &name,
                &arguments,
                Some(if op.kind == HlfirCount { i64 } else { boolean }),
            )?;
            return Some(expander.emit_conversion(result, ty));
        }
        HlfirAll | HlfirAny => (name + "Dim", vec![array, dimension?, Source]),
        HlfirCount => (name + "Dim", vec![array, dimension?, find_result_kind(expander, ty)?, Source]),
        HlfirSum | HlfirProduct | HlfirMaxval | HlfirMinval => {
            let mask = expander.emit_descriptor_argument(mask)?;
            match dimension {
                _ if expander.is_number_type(ty) => {
                    return emit_scalar_call(
                        expander,
                        &(name + &suffix?),
                        &[array, Source, dimension.unwrap_or(Integer(0)), mask],
                        ty,
                    );
                }
                Some(dimension) if !is_scalar => (name + "Dim", vec![array, dimension, Source, mask]),
                _ => (name + &suffix?, vec![array, Source, mask]),
            }
        }
        HlfirMaxloc | HlfirMinloc => {
            let mask = expander.emit_descriptor_argument(mask)?;
            let back = op
                .get_operand(hlfir::BACK)
                .map_or(Some(Integer(0)), |back| expander.emit_scalar(back, boolean).map(Value))?;
            let kind = find_result_kind(expander, ty)?;
            match dimension {
                Some(dimension) => (name + "Dim", vec![array, kind, dimension, Source, mask, back]),
                None => (name + &suffix?, vec![array, kind, Source, mask, back]),
            }
        }
        HlfirDotProduct => {
            let arguments = [array, expander.emit_descriptor_argument(Some(op.operands[1]))?, Source];
            if matches!(expander.module.types[ty], TypeKind::Logical(_)) {
                let result = expander.emit_runtime_call("DotProductLogical", &arguments, Some(boolean))?;
                return Some(expander.emit_conversion(result, ty));
            }
            return emit_scalar_call(expander, &(name + &expander.find_type_suffix(ty)?), &arguments, ty);
        }
        HlfirMatmul | HlfirMatmulTranspose => {
            let right = expander.open_variable(op.operands[1])?;
            let right_suffix = expander.find_type_suffix(expander.get_element_type(right))?;
            (name + &suffix? + &right_suffix, vec![array, Descriptor(expander.emit_descriptor(right)), Source])
        }
        HlfirCshift | HlfirEoshift => {
            let boundary = expander.emit_descriptor_argument(boundary)?;
            let shift = if is_vector {
                Value(expander.emit_scalar(op.operands[1], i64)?)
            } else {
                expander.emit_descriptor_argument(Some(op.operands[1]))?
            };
            let mut arguments = vec![array, shift];
            arguments.extend((op.kind == HlfirEoshift).then_some(boundary));
            arguments.extend((!is_vector).then_some(dimension.unwrap_or(Integer(1))));
            arguments.push(Source);
            (if is_vector { name + "Vector" } else { name }, arguments)
        }
        HlfirReshape => {
            let [shape, pad, order] =
                [Some(op.operands[1]), pad, order].map(|value| expander.emit_descriptor_argument(value));
            (name, vec![array, shape?, pad?, order?, Source])
        }
        HlfirCharTrim | HlfirTranspose => (name, vec![array, Source]),
        _ => return None,
    };
    emit_allocating_call(expander, &routine, &arguments, ty)
}

fn get_result_element(expander: &Expander<'_>, ty: Type) -> Type {
    match expander.module.types[ty] {
        TypeKind::Expression { content, .. } => expander.module.types.get_element_type(content),
        _ => ty,
    }
}

fn find_result_kind(expander: &Expander<'_>, ty: Type) -> Option<Argument> {
    expander.find_kind(get_result_element(expander, ty)).map(|kind| Integer(kind.into()))
}

/// Calls a routine whose result is a number of type `ty`. A complex one is returned through a reference.
fn emit_scalar_call(expander: &mut Expander<'_>, name: &str, arguments: &[Argument], ty: Type) -> Option<ValueId> {
    if !matches!(expander.module.types[ty], TypeKind::Complex(_)) {
        return expander.emit_runtime_call(name, arguments, Some(ty));
    }
    let result = expander.emit_stack_temporary(ty, None);
    expander.emit_runtime_call(&format!("Cpp{name}"), &[&[Value(result)], arguments].concat(), None);
    expander.emit_load(result)
}

/// Calls a routine that allocates its result, which has the type `ty`.
fn emit_allocating_call(expander: &mut Expander<'_>, name: &str, arguments: &[Argument], ty: Type) -> Option<ValueId> {
    let is_polymorphic = matches!(expander.module.types[ty], TypeKind::Expression { polymorphic: true, .. });
    let address = expander.emit_unallocated(get_result_element(expander, ty), expander.find_rank(ty)?, is_polymorphic);
    expander.emit_runtime_call(name, &[&[Descriptor(address)], arguments].concat(), None);
    let result = Variable::from_base(expander.emit_load(address)?);
    if !expander.is_number_type(ty) {
        return Some(create_expression(expander, result));
    }
    let number = expander.emit_as_type(result, ty)?;
    let is_owner = expander.emit_boolean(true);
    emit_destruction(expander, result, is_owner, false).map(|_| number)
}
