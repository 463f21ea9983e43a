//! The temporaries that hold the values of expressions, from their allocation to `hlfir.destroy`.

use super::assign::{emit_assignment, emit_copy};
use super::runtime::Argument::*;
use super::variable::Variable;
use crate::abi::mangling;
use crate::expand::expander::{Expander, Expansion};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Operation, Type, TypeKind, ValueId, arith, fir, hlfir};

pub fn expand_op(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    match op.kind {
        HlfirElemental | HlfirEvalInMem => expand_evaluation(expander, op).map(|value| vec![value]),
        HlfirApply => {
            let array = expander.open_variable(op.operands[0])?;
            let element = expander.emit_element_at(array, op.get_operands(fir::INDICES))?;
            Some(vec![expander.emit_as_type(element, expander.type_of(op.results[0]))?])
        }
        HlfirAsExpr => {
            let mut variable = expander.open_variable(op.operands[0])?;
            let Some(&is_owner) = op.operands.get(1) else {
                let copy = emit_duplicate(expander, variable)?;
                return Some(vec![create_expression(expander, copy)]);
            };
            // The expression needs a value of its own, and has lower bounds of 1.
            let ty = expander.intern_descriptor(
                expander.module.types.get_data_type(expander.type_of(variable.base)),
                expander.is_polymorphic(variable.base),
            );
            let extents = expander.emit_extents(variable)?;
            variable.shape = expander.emit_shape(&extents).filter(|_| !expander.is_descriptor(variable.base));
            let value = expander.emit_new_descriptor(variable, None, ty);
            expander.hlfir.variables.insert(value, Variable::from_base(value));
            expander.hlfir.owners.insert(value, is_owner);
            Some(vec![value])
        }
        HlfirAssociate => expand_associate(expander, op),
        HlfirEndAssociate => {
            let variable = expander.open_variable(op.operands[0]);
            let variable = variable.unwrap_or(Variable::from_base(op.operands[0]));
            let is_constant_false = expander
                .module
                .get_defining_op(op.operands[1])
                .is_some_and(|flag| flag.get_attribute(arith::INTEGER_VALUE) == Some(0));
            if is_constant_false {
                Some(Vec::new())
            } else {
                emit_destruction(expander, variable, op.operands[1], false)
            }
        }
        _ => match expander.hlfir.owners.get(&op.operands[0]) {
            Some(&is_owner) => {
                let variable = expander.open_variable(op.operands[0])?;
                emit_destruction(expander, variable, is_owner, op.get_attribute(hlfir::FINALIZE))
            }
            None => Some(Vec::new()),
        },
    }
}

/// Whether [`emit_temporary`] put `variable` on the heap.
fn is_on_heap(expander: &Expander<'_>, variable: Variable) -> bool {
    variable.shape.is_some() || expander.is_descriptor(variable.base)
}

/// The value of an expression that owns the temporary `variable`.
pub fn create_expression(expander: &mut Expander<'_>, variable: Variable) -> ValueId {
    expander.hlfir.variables.insert(variable.base, variable);
    if is_on_heap(expander, variable) {
        let is_owner = expander.emit_boolean(true);
        expander.hlfir.owners.insert(variable.base, is_owner);
    }
    variable.base
}

/// Allocates an undefined variable of `element`, or of the dynamic type of `mold`.
pub fn emit_temporary(
    expander: &mut Expander<'_>,
    element: Type,
    extents: &[ValueId],
    length: Option<ValueId>,
    mold: Option<ValueId>,
) -> Option<Variable> {
    if let Some(mold) = mold {
        let address = expander.emit_unallocated(element, extents.len(), true);
        let mold = expander.emit_descriptor_argument(Some(mold))?;
        expander.emit_runtime_call(
            "AllocatableApplyMold",
            &[Descriptor(address), mold, Integer(extents.len() as i64)],
            None,
        );
        for (dimension, &extent) in (0..).zip(extents) {
            expander.emit_runtime_call(
                "AllocatableSetBounds",
                &[Descriptor(address), Integer(dimension), Integer(1), Value(extent)],
                None,
            );
        }
        let status = expander.module.types.intern_integer(32);
        expander.emit_runtime_call(
            "AllocatableAllocate",
            &[Descriptor(address), Null, Integer(0), Absent, Source, Null],
            Some(status),
        );
        return expander.emit_load(address).map(Variable::from_base);
    }
    let length =
        if matches!(expander.module.types[element], TypeKind::Char { len: None, .. }) { Some(length?) } else { None };
    if extents.is_empty() {
        return Some(Variable { base: expander.emit_stack_temporary(element, length), shape: None, length });
    }
    let array = expander.intern_array(element, extents.len());
    let heap = expander.intern_heap(array);
    let op = expander.emit_grouped(FirAllocmem, &[length.as_slice(), extents], &[heap]);
    expander.module[op].attributes.insert(fir::IN_TYPE, Attribute::Type(array));
    expander.module[op].attributes.insert(fir::BINDC_NAME, Attribute::String(mangling::ARRAY_TEMPORARY.into()));
    Some(Variable { base: expander.module[op].results[0], shape: expander.emit_shape(extents), length })
}

/// A temporary with the value of `source`.
fn emit_duplicate(expander: &mut Expander<'_>, source: Variable) -> Option<Variable> {
    let extents = expander.emit_extents(source)?;
    let length = expander.emit_dynamic_length(source);
    let mold = expander.is_polymorphic(source.base).then_some(source.base);
    let copy = emit_temporary(expander, expander.get_element_type(source), &extents, length, mold)?;
    emit_copy(expander, source, copy, true).map(|()| copy)
}

fn may_have_components(expander: &Expander<'_>, variable: Variable) -> bool {
    matches!(expander.module.types[expander.get_element_type(variable)], TypeKind::Record(_) | TypeKind::None)
}

/// Frees `variable` and its allocatable components, if `is_owner` holds.
pub fn emit_destruction(
    expander: &mut Expander<'_>,
    variable: Variable,
    is_owner: ValueId,
    finalizes: bool,
) -> Expansion {
    expander.emit_if(is_owner, &[], &mut |expander, _| {
        if may_have_components(expander, variable)
            && (expander.is_descriptor(variable.base) || expander.emit_extents(variable).is_some())
        {
            let descriptor = Descriptor(expander.emit_descriptor(variable));
            expander.emit_runtime_call(
                if finalizes { "Destroy" } else { "DestroyWithoutFinalization" },
                &[descriptor],
                None,
            );
        }
        let address = expander.emit_address(variable);
        expander.emit_op(FirFreemem, &[address], &[]);
        Some(Vec::new())
    })
}

/// Expands `hlfir.elemental` or `hlfir.eval_in_mem`.
fn expand_evaluation(expander: &mut Expander<'_>, op: &Operation) -> Option<ValueId> {
    let &TypeKind::Expression { content, .. } = expander.get_type_kind(op.results[0]) else { return None };
    let extents =
        op.get_operand(fir::SHAPE).map_or(Some(Vec::new()), |shape| Some(expander.decode_shape(shape)?.extents))?;
    let element = expander.module.types.get_element_type(content);
    let temporary =
        emit_temporary(expander, element, &extents, op.get_operand(fir::TYPE_PARAMETERS), op.get_operand(hlfir::MOLD))?;
    if op.kind == HlfirEvalInMem {
        let parameter = *expander.module[expander.find_block(op, 0)?].arguments.first()?;
        let address = expander.emit_conversion(temporary.base, expander.type_of(parameter));
        expander.inline_region(op, 0, &[address])?;
        return Some(create_expression(expander, temporary));
    }
    let mask = expander.hlfir.masks.get(&op.results[0]).copied();
    if mask.is_some() && may_have_components(expander, temporary) {
        let descriptor = Descriptor(expander.emit_descriptor(temporary));
        expander.emit_runtime_call("Initialize", &[descriptor, Source], None);
    }
    expander.emit_element_loop(&extents, &mut |expander, positions| {
        let condition = mask.and_then(|mask| expander.emit_mask_test(mask, positions));
        expander.emit_guarded(condition, &mut |expander| {
            let value = *expander.inline_region(op, 0, positions)?.first()?;
            let target = expander.emit_element(temporary, positions);
            emit_assignment(expander, value, target, true)
        })
    })?;
    Some(create_expression(expander, temporary))
}

/// The variable is a copy, so that it outlives the expression and may be modified.
fn expand_associate(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let types = expander.collect_types(&op.results);
    let source = op.operands[0];
    let variable = if expander.is_number(source) {
        let number = expander.emit_conversion(source, expander.module.types.get_data_type(types[1]));
        Variable::from_base(expander.emit_spill(number))
    } else {
        let source = expander.open_variable(source)?;
        emit_duplicate(expander, source)?
    };
    let is_owner = expander.emit_boolean(is_on_heap(expander, variable));
    Some(vec![expander.emit_as_type(variable, types[0])?, expander.emit_as_type(variable, types[1])?, is_owner])
}
