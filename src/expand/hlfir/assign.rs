//! Intrinsic assignment, and the contiguous copies of actual arguments.

use super::runtime::Argument::{self, *};
use super::variable::Variable;
use crate::expand::expander::{Expander, Expansion};
use crate::ir::OpKind::*;
use crate::ir::{Operation, TypeKind, ValueId, hlfir};

pub fn expand_assign(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let &[value, target] = &op.operands[..] else { return None };
    let is_temporary = op.get_attribute(hlfir::IS_TEMPORARY);
    if !op.get_attribute(hlfir::REALLOCATES) {
        let target = expander.open_variable(target)?;
        return emit_assignment(expander, value, target, is_temporary).map(|()| Vec::new());
    }
    let descriptor_type = expander.find_stored_descriptor(target)?;
    let routine = match expander.module.types[descriptor_type] {
        _ if op.get_attribute(hlfir::KEEPS_LENGTH) => "AssignExplicitLengthCharacter",
        _ if is_temporary => "AssignTemporary",
        TypeKind::Box { polymorphic: true, .. } => "AssignPolymorphic",
        _ => "Assign",
    };
    let source = emit_source(expander, value, Variable::from_base(target))?;
    expander.emit_runtime_call(routine, &[Descriptor(target), source, Source], None);
    Some(Vec::new())
}

/// The descriptor of `value`. A number gets the type of the elements of `target`.
fn emit_source(expander: &mut Expander<'_>, value: ValueId, target: Variable) -> Option<Argument> {
    let element = expander.get_element_type(target);
    let value = if expander.is_number(value) && expander.is_number_type(element) {
        expander.emit_conversion(value, element)
    } else {
        value
    };
    expander.emit_descriptor_argument(Some(value))
}

/// Assigns a number, a variable or an expression. A target that `is_temporary` has no value to finalize.
pub fn emit_assignment(
    expander: &mut Expander<'_>,
    value: ValueId,
    target: Variable,
    is_temporary: bool,
) -> Option<()> {
    let element = expander.get_element_type(target);
    if expander.find_rank(expander.type_of(target.base)) == Some(0) && expander.is_number_type(element) {
        let number = expander.emit_scalar(value, element)?;
        let address = expander.emit_address(target);
        expander.emit_op(FirStore, &[number, address], &[]);
        return Some(());
    }
    let source = emit_source(expander, value, target)?;
    let mut descriptor = expander.emit_descriptor(target);
    // The runtime would reallocate through the descriptor of an allocatable.
    let nonallocatable_type = expander.intern_descriptor(
        expander.module.types.get_data_type(expander.type_of(descriptor)),
        expander.is_polymorphic(descriptor),
    );
    if expander.type_of(descriptor) != nonallocatable_type {
        descriptor = expander.emit_new_descriptor(Variable::from_base(descriptor), None, nonallocatable_type);
    }
    let address = expander.emit_spill(descriptor);
    expander.emit_runtime_call(
        if is_temporary { "AssignTemporary" } else { "Assign" },
        &[Descriptor(address), source, Source],
        None,
    );
    Some(())
}

/// [`emit_assignment`] of a variable.
pub fn emit_copy(expander: &mut Expander<'_>, source: Variable, target: Variable, is_temporary: bool) -> Option<()> {
    let descriptor = expander.emit_descriptor(source);
    expander.hlfir.variables.insert(descriptor, source);
    emit_assignment(expander, descriptor, target, is_temporary)
}

/// The results are a contiguous variable, and whether it is a copy.
pub fn expand_copy_in(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let variable = op.operands[0];
    let temporary = op.operands[1];
    let ty = expander.type_of(variable);
    let boolean = expander.intern_type(TypeKind::I1);
    let is_contiguous = expander.emit_value(FirIsContiguousBox, &[variable], boolean);
    let mut needs_copy = expander.emit_with_constant(ArithXori, is_contiguous, 1);
    if let Some(&is_present) = op.operands.get(2) {
        needs_copy = expander.emit_binary(ArithAndi, needs_copy, is_present);
    }
    let contiguous = expander.emit_if(needs_copy, &[variable], &mut |expander, _| {
        expander.emit_runtime_call("CopyInAssign", &[Descriptor(temporary), Descriptor(variable), Source], None);
        let copy = expander.emit_load(temporary)?;
        if expander.find_rank(ty).is_none() {
            return Some(vec![expander.emit_conversion(copy, ty)]);
        }
        let copy = expander.open_variable(copy)?;
        Some(vec![expander.emit_new_descriptor(copy, None, ty)])
    })?;
    Some(vec![contiguous[0], needs_copy])
}

pub fn expand_copy_out(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    expander.emit_if(op.operands[1], &[], &mut |expander, _| {
        let original = op.operands.get(2).map_or(Null, |&original| Descriptor(expander.emit_spill(original)));
        expander.emit_runtime_call("CopyOutAssign", &[original, Descriptor(op.operands[0]), Source], None);
        Some(Vec::new())
    })
}
