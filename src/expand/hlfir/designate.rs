//! Declarations, and the designators of parts of variables.

use super::variable::Variable;
use crate::expand::expander::{Expander, Expansion};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Operation, Type, TypeKind, ValueId, fir, hlfir};

/// The first result describes the variable on its own. The second is that of `fir.declare`.
pub fn expand_declare(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let declare = expander.emit_op(FirDeclare, &op.operands, &[expander.type_of(op.operands[0])]);
    expander.module[declare].segments = op.segments.clone();
    expander.module[declare].attributes = op.attributes.clone();
    let base = expander.module[declare].results[0];
    let ty = expander.type_of(op.results[0]);
    let mut variable =
        Variable { base, shape: op.get_operand(fir::SHAPE), length: op.get_operand(fir::TYPE_PARAMETERS) };
    let rank = expander.find_rank(ty);
    let is_final_descriptor = expander.type_of(base) == ty && (op.get_attribute(hlfir::SKIPS_REBOX) || rank == Some(0));
    if expander.find_stored_descriptor(base).is_some() || expander.is_descriptor(base) && is_final_descriptor {
        return Some(vec![base, base]);
    }
    let mut emit_first_result = |expander: &mut Expander<'_>, _: &[ValueId]| {
        Some(vec![match (rank, &expander.module.types[ty]) {
            (None, _) => {
                const ONES: i128 = 1;
                let modifier = Attribute::Integer(ONES, expander.module.types.intern_integer(32));
                expander.builder().emit_with_attribute(
                    FirReboxAssumedRank,
                    &[base],
                    ty,
                    (fir::LOWER_BOUND_MODIFIER, modifier),
                )
            }
            (_, TypeKind::Box { .. }) => expander.emit_new_descriptor(variable, None, ty),
            _ => expander.emit_as_type(variable, ty)?,
        }])
    };
    let may_be_absent = op.get_attribute(fir::VARIABLE_FLAGS).contains("optional")
        && matches!(expander.module.types[ty], TypeKind::Box { .. });
    let first = if may_be_absent {
        let boolean = expander.intern_type(TypeKind::I1);
        let is_present = expander.emit_value(FirIsPresent, &[base], boolean);
        let choice = expander.emit_op(FirIf, &[is_present], &[ty]);
        expander.append_region(choice, &[], FirResult, &mut emit_first_result)?;
        expander.append_region(choice, &[], FirResult, &mut |expander, _| {
            Some(vec![expander.emit_value(FirAbsent, &[], ty)])
        })?;
        expander.module[choice].results[0]
    } else {
        emit_first_result(expander, &[])?[0]
    };
    // An absent array has no descriptor that could be made again from its address.
    if expander.is_descriptor(base) || may_be_absent {
        let lower_bounds =
            variable.shape.map_or(Some(Vec::new()), |shape| Some(expander.decode_shape(shape)?.lower_bounds))?;
        let shift_type = expander.intern_type(TypeKind::Shift(lower_bounds.len() as u8));
        variable = Variable {
            base: first,
            shape: (!lower_bounds.is_empty()).then(|| expander.emit_value(FirShift, &lower_bounds, shift_type)),
            length: None,
        };
    } else {
        expander.hlfir.variables.insert(base, variable);
    }
    expander.hlfir.variables.insert(first, variable);
    Some(vec![first, base])
}

/// The index and the type of the component `name` of `record`.
fn find_component(expander: &Expander<'_>, record: Type, name: &str) -> Option<(usize, Type)> {
    let TypeKind::Record(id) = expander.module.types[record] else { return None };
    let mut fields = expander.module.types.get_record(id).fields.iter().enumerate();
    fields.find(|(_, field)| field.0 == name).map(|(index, field)| (index, field.1))
}

pub fn expand_designate(expander: &mut Expander<'_>, op: &Operation) -> Option<ValueId> {
    let ty = expander.type_of(op.results[0]);
    let mut variable = expander.open_variable(op.operands[0])?;
    let length = op.get_operand(fir::TYPE_PARAMETERS);
    let shape = op.get_operand(fir::SHAPE);
    let indices = op.get_operands(fir::INDICES);
    let triplet_flags = op.get_attribute(hlfir::IS_TRIPLET);
    let mut component = op.get_attribute(hlfir::COMPONENT);
    if let Some(name) = component.filter(|_| expander.find_rank(expander.type_of(variable.base)) == Some(0)) {
        let (index, field_type) = find_component(expander, expander.get_element_type(variable), name)?;
        let reference = expander.module.types.intern_reference(field_type);
        let base = expander.emit_coordinate(variable.base, None, Some(index), reference);
        if expander.find_stored_descriptor(base).is_some() {
            return Some(expander.emit_conversion(base, ty));
        }
        variable = Variable { base, shape: op.get_operand(hlfir::COMPONENT_SHAPE).or(shape), length: None };
        component = None;
    }

    let selects_part = op.attributes.contains(hlfir::COMPLEX_PART) || !op.get_operands(hlfir::SUBSTRING).is_empty();
    let is_section = component.is_some() || selects_part || !indices.is_empty();
    if matches!(expander.module.types[ty], TypeKind::Box { .. }) && expander.find_rank(ty)? > 0 && is_section {
        let slice = emit_slice(expander, op, variable, component)?;
        let section = expander.emit_new_descriptor(variable, Some(slice), ty);
        expander.hlfir.variables.insert(section, Variable::from_base(section));
        return Some(section);
    }
    // A contiguous section starts at its first element.
    if component.is_some() {
        let rank = expander.find_rank(expander.type_of(variable.base))?;
        let ones = expander.emit_lower_bounds(None, rank)?;
        variable = expander.emit_element_at(variable, &ones)?;
        let (index, field_type) = find_component(expander, expander.get_element_type(variable), component?)?;
        let reference = expander.module.types.intern_reference(field_type);
        variable = Variable::from_base(expander.emit_coordinate(variable.base, None, Some(index), reference));
        variable.shape = op.get_operand(hlfir::COMPONENT_SHAPE);
    }
    if !indices.is_empty() {
        let mut rest = indices;
        let first_subscripts =
            triplet_flags.iter().map(|&is_triplet| Some(rest.split_off(..if is_triplet == 1 { 3 } else { 1 })?[0]));
        variable = expander.emit_element(variable, &first_subscripts.collect::<Option<Vec<_>>>()?);
    }
    if let &[first, _] = op.get_operands(hlfir::SUBSTRING) {
        variable = emit_substring(expander, variable, first, length?)?;
    }
    if let Some(part) = op.get_attribute(hlfir::COMPLEX_PART) {
        let TypeKind::Complex(part_type) = expander.module.types[expander.get_element_type(variable)] else {
            return None;
        };
        let reference = expander.module.types.intern_reference(part_type);
        let part = expander.emit_index(part);
        let address = expander.emit_address(variable);
        variable = Variable::from_base(expander.emit_coordinate(address, Some(part), None, reference));
    }
    if expander.find_rank(ty)? > 0 && is_section {
        let address = expander.emit_address(variable);
        variable = Variable { base: expander.emit_conversion(address, ty), shape, length };
    }
    expander.emit_as_type(variable, ty)
}

/// The `length` characters of the scalar `variable` from the one-based position `first`.
pub fn emit_substring(
    expander: &mut Expander<'_>,
    variable: Variable,
    first: ValueId,
    length: ValueId,
) -> Option<Variable> {
    let TypeKind::Char { kind, .. } = expander.module.types[expander.get_element_type(variable)] else { return None };
    let [character, string] = [Some(1), None].map(|len| expander.intern_type(TypeKind::Char { kind, len }));
    let characters = expander.intern_array(character, 1);
    let [characters, character, string] =
        [characters, character, string].map(|ty| expander.module.types.intern_reference(ty));
    let address = expander.emit_address(variable);
    let address = expander.emit_conversion(address, characters);
    let first = expander.emit_index_conversion(first);
    let offset = expander.emit_with_constant(ArithSubi, first, 1);
    let address = expander.emit_coordinate(address, Some(offset), None, character);
    Some(Variable { base: expander.emit_conversion(address, string), shape: None, length: Some(length) })
}

/// The `fir.slice` of the array `variable` that `op` designates. The subscripts of `op` belong to `component`, if any.
fn emit_slice(
    expander: &mut Expander<'_>,
    op: &Operation,
    variable: Variable,
    component: Option<&str>,
) -> Option<ValueId> {
    let rank = expander.find_rank(expander.type_of(variable.base))?;
    let mut indices = op.get_operands(fir::INDICES);
    let index_type = expander.intern_type(TypeKind::Index);
    let mut triples = Vec::new();
    let mut path = Vec::new();
    if component.is_some() || indices.is_empty() {
        let one = expander.emit_index(1);
        for (lower, extent) in
            expander.emit_lower_bounds(variable.shape, rank)?.into_iter().zip(expander.emit_extents(variable)?)
        {
            let end = expander.emit_binary(ArithAddi, lower, extent);
            triples.extend([lower, expander.emit_binary(ArithSubi, end, one), one]);
        }
    } else {
        for &is_triplet in op.get_attribute(hlfir::IS_TRIPLET) {
            triples.extend(indices.split_off(..if is_triplet == 1 { 3 } else { 1 })?);
            if is_triplet == 0 {
                triples.extend([expander.emit_value(FirUndefined, &[], index_type); 2]);
            }
        }
    }
    if let Some(name) = component {
        let field_type = expander.intern_type(TypeKind::Field);
        let record = Attribute::Type(expander.get_element_type(variable));
        let field = expander.builder().emit_with_attribute(FirFieldIndex, &[], field_type, (fir::ON_TYPE, record));
        expander.module.set_defining_attribute(field, fir::FIELD_ID, Attribute::String(name.into()));
        path.push(field);
        for (&subscript, lower) in
            indices.iter().zip(expander.emit_lower_bounds(op.get_operand(hlfir::COMPONENT_SHAPE), indices.len())?)
        {
            let subscript = expander.emit_index_conversion(subscript);
            path.push(expander.emit_binary(ArithSubi, subscript, lower));
        }
    }
    path.extend(op.get_attribute(hlfir::COMPLEX_PART).map(|part| expander.emit_index(part)));
    let mut substring = Vec::new();
    if let &[first, _] = op.get_operands(hlfir::SUBSTRING) {
        substring = vec![expander.emit_with_constant(ArithSubi, first, 1), op.get_operand(fir::TYPE_PARAMETERS)?];
    }
    let slice_type = expander.intern_type(TypeKind::Slice(rank as u8));
    let slice = expander.emit_grouped(FirSlice, &[&triples, &path, &substring], &[slice_type]);
    Some(expander.module[slice].results[0])
}

/// The parent component starts each element, so it has the element's address and strides.
pub fn expand_parent_component(expander: &mut Expander<'_>, op: &Operation) -> Option<ValueId> {
    let ty = expander.type_of(op.results[0]);
    let variable = expander.open_variable(op.operands[0])?;
    if !matches!(expander.module.types[ty], TypeKind::Box { .. }) {
        let address = expander.emit_address(variable);
        return Some(expander.emit_conversion(address, ty));
    }
    let descriptor = expander.emit_descriptor(variable);
    Some(expander.emit_new_descriptor(Variable::from_base(descriptor), None, ty))
}
