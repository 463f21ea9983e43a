//! FORALL, WHERE, vector subscripts and defined assignment.
//!
//! As the standard describes them, each statement is evaluated for all active indices before anything is assigned.

use super::assign::{emit_assignment, emit_copy};
use super::expression::{emit_destruction, emit_temporary};
use super::stack::SavedList;
use super::variable::Variable;
use crate::expand::collect_ops;
use crate::expand::expander::{Expander, Expansion};
use crate::ir::OpKind::*;
use crate::ir::{BlockId, Op, Operation, Type, TypeKind, ValueId, fir};

/// The index of a FORALL, with its value in each active combination.
#[derive(Clone, Copy)]
struct ForallIndex {
    argument: ValueId,
    /// The variable that `hlfir.forall_index` gives.
    address: ValueId,
    values: SavedList,
}

/// The active combinations of indices. Outside a FORALL there is one.
#[derive(Clone, Default)]
struct ActiveSet {
    indices: Vec<ForallIndex>,
    /// In a WHERE, the control mask and the pending control mask of each combination.
    masks: Option<[SavedList; 2]>,
}

type CombinationBody<'a, 'm> = &'a mut dyn FnMut(&mut Expander<'m>, ValueId) -> Option<()>;

impl ActiveSet {
    /// Emits `body` for each combination. It receives the combination's one-based position.
    fn emit_loop<'m>(&self, expander: &mut Expander<'m>, body: CombinationBody<'_, 'm>) -> Option<()> {
        let Some(first) = self.indices.first() else {
            let position = expander.emit_index(1);
            return body(expander, position);
        };
        let count = first.values.emit_count(expander)?;
        expander.emit_element_loop(&[count], &mut |expander, position| {
            for index in &self.indices {
                let entry = index.values.emit_entry(expander, position[0])?;
                let value = expander.emit_as_type(entry, expander.type_of(index.argument))?;
                expander.replace_values(&[index.argument], &[value]);
                expander.emit_op(FirStore, &[value, index.address], &[]);
            }
            body(expander, position[0])
        })
    }

    /// The same indices, with no combination yet.
    fn emit_empty_copy(&self, expander: &mut Expander<'_>) -> Option<Self> {
        let indices = self
            .indices
            .iter()
            .map(|&index| Some(ForallIndex { values: SavedList::emit_creation(expander, true)?, ..index }));
        Some(Self { indices: indices.collect::<Option<_>>()?, masks: None })
    }

    /// Appends the current values of the indices.
    fn emit_append(&mut self, expander: &mut Expander<'_>) -> Option<()> {
        self.indices
            .iter_mut()
            .try_for_each(|index| index.values.emit_append(expander, Variable::from_base(index.address)))
    }
}

pub fn expand_statement(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    expand_nested_statement(expander, op, &ActiveSet::default()).map(|()| Vec::new())
}

fn expand_nested_statement(expander: &mut Expander<'_>, op: &Operation, active: &ActiveSet) -> Option<()> {
    expander.location = op.location.or(expander.location);
    match op.kind {
        HlfirRegionAssign => expand_assignment(expander, op, active),
        HlfirForall | HlfirForallMask => expand_forall(expander, op, active),
        HlfirWhere | HlfirElsewhere => expand_where(expander, op, active),
        HlfirForallIndex => {
            let index = active.indices.iter().find(|index| index.argument == op.operands[0])?;
            expander.replace_values(&op.results, &[index.address]);
            Some(())
        }
        FirEnd => Some(()),
        _ => None,
    }
}

/// Expands the statements in the last region of `op`.
fn expand_body(expander: &mut Expander<'_>, op: &Operation, active: &ActiveSet) -> Option<()> {
    let block = expander.find_block(op, op.regions.len() - 1)?;
    let statements: Vec<_> = expander.module.operations(block).map(|statement| statement.operation().clone()).collect();
    statements.iter().try_for_each(|statement| expand_nested_statement(expander, statement, active))
}

/// Expands the region of `op` at `index`, whose elemental operations apply only where `mask` is true.
///
/// Returns its terminator. The caller must then call [`emit_cleanups`].
fn evaluate_region(
    expander: &mut Expander<'_>,
    op: &Operation,
    index: usize,
    mask: Option<Variable>,
) -> Option<Operation> {
    let block = expander.find_block(op, index)?;
    if let Some(mask) = mask {
        let results = list_masked_elementals(expander, block);
        expander.hlfir.masks.extend(results.into_iter().map(|result| (result, mask)));
    }
    let terminator = expander.inline_block(block, &[])?;
    let cleanup = expander.find_block(&terminator, terminator.regions.len().checked_sub(1)?);
    expander.hlfir.pending_cleanups.extend(cleanup);
    Some(terminator)
}

fn emit_cleanups(expander: &mut Expander<'_>) -> Option<()> {
    std::mem::take(&mut expander.hlfir.pending_cleanups)
        .into_iter()
        .rev()
        .try_for_each(|block| expander.inline_block(block, &[]).map(drop))
}

pub fn expand_exactly_once(expander: &mut Expander<'_>, op: &Operation) -> Option<ValueId> {
    evaluate_region(expander, op, 0, None)?.operands.first().copied()
}

/// The results of the elemental operations of `block` whose every element contributes only to the same element of its value.
fn list_masked_elementals(expander: &Expander<'_>, block: BlockId) -> Vec<ValueId> {
    let module = &*expander.module;
    let mut masked = Vec::new();
    let Some(owner) = module.get_parent_op(block) else { return masked };
    for elemental in module.operations(block).rev().filter(|op| op.kind == HlfirElemental) {
        let is_masked_parent = |user: Op<'_>, parent: Op<'_>| {
            let is_masked = parent.kind == HlfirElementalAddr
                || parent.results.first().is_some_and(|result| masked.contains(result));
            is_masked && module[parent.region(0)[0]].arguments[..] == *user.get_operands(fir::INDICES)
        };
        let needs_all_elements = |user: Op<'_>| match user.kind {
            HlfirYield | HlfirDestroy | HlfirShapeOf | HlfirGetLength => false,
            HlfirApply if user.ancestors().any(|parent| is_masked_parent(user, parent)) => false,
            _ => user.operands.contains(&elemental.results[0]),
        };
        if collect_ops(module, owner.id, &needs_all_elements).is_empty() {
            masked.push(elemental.results[0]);
        }
    }
    masked
}

/// The value of the region of `op` at `index`, as a number of type `ty`.
fn evaluate_number(expander: &mut Expander<'_>, op: &Operation, index: usize, ty: Type) -> Option<ValueId> {
    let value = *evaluate_region(expander, op, index, None)?.operands.first()?;
    let number = expander.emit_scalar(value, ty)?;
    emit_cleanups(expander).map(|()| number)
}

/// Expands `hlfir.forall`, which adds an index, or `hlfir.forall_mask`, which removes combinations.
fn expand_forall(expander: &mut Expander<'_>, op: &Operation, outer: &ActiveSet) -> Option<()> {
    let mut active = outer.emit_empty_copy(expander)?;
    let index_type = expander.intern_type(TypeKind::Index);
    if op.kind == HlfirForall {
        let argument = *expander.module[expander.find_block(op, 3)?].arguments.first()?;
        let address = expander.emit_stack_temporary(expander.type_of(argument), None);
        active.indices.push(ForallIndex { argument, address, values: SavedList::emit_creation(expander, true)? });
    }
    outer.emit_loop(expander, &mut |expander, _| {
        if op.kind == HlfirForallMask {
            let boolean = expander.intern_type(TypeKind::I1);
            let condition = evaluate_number(expander, op, 0, boolean)?;
            return expander.emit_guarded(Some(condition), &mut |expander| active.emit_append(expander));
        }
        let lower = evaluate_number(expander, op, 0, index_type)?;
        let upper = evaluate_number(expander, op, 1, index_type)?;
        let step = if expander.find_block(op, 2).is_some() {
            evaluate_number(expander, op, 2, index_type)?
        } else {
            expander.emit_index(1)
        };
        let do_loop = expander.emit_grouped(FirDoLoop, &[&[lower], &[upper], &[step]], &[]);
        expander.append_region(do_loop, &[index_type], FirResult, &mut |expander, induction| {
            emit_assignment(expander, induction[0], Variable::from_base(active.indices.last()?.address), true)?;
            active.emit_append(expander).map(|()| Vec::new())
        })
    })?;
    expand_body(expander, op, &active)?;
    active.indices.iter().for_each(|index| index.values.emit_destruction(expander));
    Some(())
}

/// WHERE divides the control mask, and ELSEWHERE the pending one, into the elements that its own mask selects and the rest.
fn expand_where(expander: &mut Expander<'_>, op: &Operation, outer: &ActiveSet) -> Option<()> {
    let divided = outer.masks.map(|masks| masks[usize::from(op.kind == HlfirElsewhere)]);
    if expander.find_block(op, 0).is_none() {
        return expand_body(expander, op, &ActiveSet { masks: Some([divided?; 2]), ..outer.clone() });
    }
    let mut lists = [SavedList::emit_creation(expander, true)?, SavedList::emit_creation(expander, true)?];
    outer.emit_loop(expander, &mut |expander, position| {
        let outer_mask = divided.and_then(|list| list.emit_entry(expander, position));
        let value = *evaluate_region(expander, op, 0, outer_mask)?.operands.first()?;
        let own_mask = expander.open_variable(value)?;
        let extents = expander.emit_extents(own_mask)?;
        let logical = expander.intern_type(TypeKind::Logical(1));
        let always = expander.emit_boolean(true);
        let never = expander.emit_boolean(false);
        for (list, selected_value) in lists.iter_mut().zip([always, never]) {
            let part = emit_temporary(expander, logical, &extents, None, None)?;
            expander.emit_element_loop(&extents, &mut |expander, positions| {
                let is_active = outer_mask.map_or(Some(always), |mask| expander.emit_mask_test(mask, positions))?;
                let is_selected = expander.emit_if(is_active, &[never], &mut |expander, _| {
                    let value = expander.emit_mask_test(own_mask, positions)?;
                    Some(vec![expander.emit_comparison("eq", value, selected_value)])
                })?;
                let element = expander.emit_element(part, positions);
                emit_assignment(expander, is_selected[0], element, true)
            })?;
            list.emit_append(expander, part)?;
            emit_destruction(expander, part, always, false)?;
        }
        emit_cleanups(expander)
    })?;
    expand_body(expander, op, &ActiveSet { masks: Some(lists), ..outer.clone() })?;
    lists.into_iter().for_each(|list| list.emit_destruction(expander));
    Some(())
}

/// The types of the value and of the variable that a defined assignment receives.
fn find_parameter_types(expander: &Expander<'_>, op: &Operation) -> Option<[Type; 2]> {
    expander.collect_types(&expander.module[expander.find_block(op, 2)?].arguments).try_into().ok()
}

fn expand_assignment(expander: &mut Expander<'_>, op: &Operation, active: &ActiveSet) -> Option<()> {
    let parameter_types = find_parameter_types(expander, op);
    let last_op = expander.module.operations(expander.find_block(op, 1)?).next_back()?;
    let target_type = parameter_types.map_or(expander.type_of(*last_op.operands.first()?), |types| types[1]);
    // The target of a pointer assignment, or an allocatable dummy, is the stored descriptor itself.
    let stored_type = expander
        .module
        .types
        .get_pointee(target_type)
        .filter(|&ty| matches!(expander.module.types[ty], TypeKind::Box { .. }));
    let is_pointer_assignment = stored_type.is_some() && parameter_types.is_none();
    let mut values = SavedList::emit_creation(expander, !is_pointer_assignment)?;
    let mut targets = SavedList::emit_creation(expander, false)?;
    active.emit_loop(expander, &mut |expander, position| {
        let mask = active.masks.and_then(|masks| masks[0].emit_entry(expander, position));
        let value = *evaluate_region(expander, op, 0, mask)?.operands.first()?;
        let value = expander.open_variable(value)?;
        let target_op = evaluate_region(expander, op, 1, mask)?;
        let mut target = None;
        let extents = match (target_op.kind, stored_type) {
            (HlfirElementalAddr, _) => expander.decode_shape(target_op.operands[0])?.extents,
            (_, Some(_)) => {
                let byte = expander.module.types.intern_integer(8);
                let reference = expander.module.types.intern_reference(byte);
                target = Some(Variable::from_base(expander.emit_conversion(target_op.operands[0], reference)));
                Vec::new()
            }
            _ => {
                let whole = *target.insert(expander.open_variable(target_op.operands[0])?);
                let is_elemental =
                    mask.is_some() || parameter_types.is_some_and(|types| expander.find_rank(types[1]) == Some(0));
                if is_elemental { expander.emit_extents(whole)? } else { Vec::new() }
            }
        };
        expander.emit_element_loop(&extents, &mut |expander, positions| {
            let select_element = |expander: &mut Expander<'_>, whole| {
                if positions.is_empty() { Some(whole) } else { expander.emit_element_at(whole, positions) }
            };
            let condition = mask.and_then(|mask| expander.emit_mask_test(mask, positions));
            expander.emit_guarded(condition, &mut |expander| {
                let value = select_element(expander, value)?;
                values.emit_append(expander, value)?;
                let target = match target {
                    Some(whole) => select_element(expander, whole)?,
                    None => {
                        let address = *expander.inline_region(&target_op, 0, positions)?.first()?;
                        expander.open_variable(address)?
                    }
                };
                targets.emit_append(expander, target)
            })
        })?;
        // A cleanup may free a subscript, which is dead by now, but never the target.
        emit_cleanups(expander)
    })?;

    let count = values.emit_count(expander)?;
    expander.emit_element_loop(&[count], &mut |expander, position| {
        let value = values.emit_entry(expander, position[0])?;
        let target = targets.emit_entry(expander, position[0])?;
        match (parameter_types, stored_type) {
            (Some([value_type, _]), _) => {
                let arguments =
                    [expander.emit_as_type(value, value_type)?, expander.emit_as_type(target, target_type)?];
                expander.inline_region(op, 2, &arguments).map(drop)
            }
            (None, Some(descriptor_type)) => {
                let descriptor = expander.emit_as_type(value, descriptor_type)?;
                let address = expander.emit_as_type(target, target_type)?;
                expander.emit_op(FirStore, &[descriptor, address], &[]);
                Some(())
            }
            (None, None) => emit_copy(expander, value, target, false),
        }
    })?;
    [values, targets].into_iter().for_each(|list| list.emit_destruction(expander));
    Some(())
}
