//! Private, firstprivate and reduction copies, made by inlining their recipes (EXE-5 to EXE-7).

use accsim_sim::Storage;
use smallvec::SmallVec;

use super::clause::{emit_translated_value, get_variable, lower_section};
use super::copy::{SectionElements, create_default_copy};
use super::levels::has_lanes_below_gangs;
use super::path::find_access_path;
use crate::code::{
    ClauseVariable, CodeBuilder, DirectiveCode, Effect, EmitScope, Instruction, Pure, Result, Slot, SlotList,
    UnsupportedFeature, Width, propagate_undefined_values,
};
use crate::ir::OpKind::*;
use crate::ir::{Op, Type, TypeKind, acc};
use crate::lower::layout::is_scalar_type;
use crate::lower::lowering::Lowering;
use crate::lower::region::lower_region;
use crate::lower::site::SiteRole;
use crate::lower::variable::find_scalar_type;

/// A private copy, with the state that its combination and destruction need.
pub struct PrivateCopy<'m> {
    entry: Op<'m>,
    scope: EmitScope,
    origin: CopyOrigin<'m>,
}

enum CopyOrigin<'m> {
    /// A recipe, with the slots of the original, the copy and the bounds.
    Recipe(Op<'m>, Vec<Slot>),
    /// A reduction with no recipe, and its operator.
    Reduction(&'m str, SectionElements),
    /// Any other copy with no recipe, except that of a firstprivate scalar.
    Default(SectionElements),
    None,
}

fn find_recipe<'m>(lowering: &Lowering<'_, 'm>, entry: Op<'m>) -> Option<Op<'m>> {
    lowering.program.resolve_symbol(entry, entry.get_attribute(acc::RECIPE)?)
}

/// The variable of a `private` or `firstprivate` clause, in memory that is accessible where the copy is created.
pub fn stage_original<'m>(lowering: &mut Lowering<'_, 'm>, entry: Op<'m>, is_on_construct: bool) -> Result<SlotList> {
    let value = get_variable(entry);
    let needs_initial_value = entry.kind == AccFirstprivate && is_on_construct;
    let copies_data = needs_initial_value && find_recipe(lowering, entry).is_some();
    lowering.with_op(entry, |lowering| {
        if let Some(ty) = find_scalar_type(lowering, value).filter(|_| copies_data) {
            let mut words = lowering.get_slots(value);
            words[0] = copy_scalar(lowering, ty, words[0], false, true)?;
            return Ok(words);
        }
        match lower_section(lowering, entry) {
            Ok((variable, bounds)) if copies_data || matches!(variable, ClauseVariable::Descriptor(_)) => {
                Ok(emit_translated_value(lowering, value, variable, |to, variable| DirectiveCode::Stage {
                    to,
                    variable,
                    bounds,
                    copies_data,
                }))
            }
            _ => Ok(lowering.get_slots(value)),
        }
    })
}

/// Creates the copy for `entry`, and binds the result of `entry` to it.
pub fn create_private_copy<'m>(
    lowering: &mut Lowering<'_, 'm>,
    entry: Op<'m>,
    original: SlotList,
) -> Result<PrivateCopy<'m>> {
    let value = get_variable(entry);
    let clause = Some(lowering.create_site(entry, SiteRole::Operation));
    // Lanes may race on a gang's copy for a reduction. The checks of a scalar's uses cover the loop's own lanes.
    let may_race = || has_lanes_below_gangs(lowering, lowering.op, find_scalar_type(lowering, value).is_none());
    let storage = if entry.kind == AccReduction && !may_race() { Storage::Temporary } else { Storage::Stack };
    let Some(recipe) = find_recipe(lowering, entry) else {
        let scope = EmitScope { site_override: clause, ..lowering.code.scope };
        let origin = lowering.with_op(entry, |lowering| {
            lowering.with_scope(scope, |lowering| create_copy_without_recipe(lowering, entry, original, storage))
        })?;
        return Ok(PrivateCopy { entry, scope, origin });
    };
    let ty = lowering.type_of(value);
    if entry.kind == AccReduction && is_scalar_type(lowering.types, ty) {
        return Err(UnsupportedFeature::new("a reduction of a value that is not in memory"));
    }
    // The program may free the target of a private pointer itself.
    let ends_with_region =
        !lowering.types.get_pointee(ty).is_some_and(|pointee| matches!(lowering.types[pointee], TypeKind::Box { .. }));
    let scope =
        EmitScope { site_override: clause, private_storage: Some((storage, ends_with_region)), ..lowering.code.scope };
    let bounds = lowering.concatenate_slots(entry.get_operands(acc::BOUNDS));
    let mut copy = lowering
        .with_scope(scope, |lowering| lower_region(lowering, recipe.region(0), &[&original[..], &bounds].concat()));
    copy.resize(original.len(), Slot::ZERO);
    lowering.bind_values(&entry.results, &copy);
    let arguments = [original, copy, bounds].concat();
    if entry.kind == AccFirstprivate {
        lowering.with_scope(scope, |lowering| lower_region(lowering, recipe.region(1), &arguments));
    }
    Ok(PrivateCopy { entry, scope, origin: CopyOrigin::Recipe(recipe, arguments) })
}

fn create_copy_without_recipe<'m>(
    lowering: &mut Lowering<'_, 'm>,
    entry: Op<'m>,
    mut original: SlotList,
    storage: Storage,
) -> Result<CopyOrigin<'m>> {
    let value = get_variable(entry);
    if let Some(ty) = find_scalar_type(lowering, value).filter(|_| entry.kind == AccFirstprivate) {
        original[0] = copy_scalar(lowering, ty, original[0], find_access_path(lowering, value).is_optional, true)?;
        return lowering.bind_results(&original).map(|()| CopyOrigin::None);
    }
    let (copy, elements) = create_default_copy(lowering, entry, original, storage)?;
    lowering.bind_results(&copy)?;
    if entry.kind != AccReduction {
        elements.allocate_components(lowering, entry.kind == AccFirstprivate)?;
        return Ok(CopyOrigin::Default(elements));
    }
    let operator = lowering.require_attribute(acc::REDUCTION_OPERATOR)?;
    elements.initialize_reduction(lowering, operator).map(|()| CopyOrigin::Reduction(operator, elements))
}

/// Combines the copies of reductions with their originals, and destroys all.
///
/// Only a reduction that `combines_gangs` updates its original atomically. Any other needs a private original (EXE-12).
pub fn destroy_private_copies<'m>(
    lowering: &mut Lowering<'_, 'm>,
    privates: Vec<PrivateCopy<'m>>,
    combines_gangs: bool,
) -> Result {
    for PrivateCopy { entry, scope, origin } in privates {
        let combiner_scope = EmitScope { is_atomic: combines_gangs, ..scope };
        match origin {
            CopyOrigin::Recipe(recipe, arguments) => {
                if entry.kind == AccReduction {
                    emit_combination(lowering, combiner_scope, |lowering| {
                        lower_region(lowering, recipe.region(1), &arguments)
                    });
                }
                let destroy = recipe.region(if entry.kind == AccPrivate { 1 } else { 2 });
                lowering.with_scope(scope, |lowering| lower_region(lowering, destroy, &arguments));
            }
            CopyOrigin::Reduction(operator, elements) => {
                emit_combination(lowering, combiner_scope, |lowering| elements.combine_reduction(lowering, operator))?
            }
            CopyOrigin::Default(elements) => {
                lowering.with_scope(scope, |lowering| elements.free_components(lowering))?
            }
            CopyOrigin::None => {}
        }
    }
    Ok(())
}

/// Emits a combiner. An undefined original makes the result undefined, which is a finding only where it is used.
pub fn emit_combination<'m, T>(
    lowering: &mut Lowering<'_, 'm>,
    scope: EmitScope,
    emit: impl FnOnce(&mut Lowering<'_, 'm>) -> T,
) -> T {
    let (mut block, result) = lowering.capture_block(|lowering| lowering.with_scope(scope, emit));
    propagate_undefined_values(&mut block, &mut lowering.code.slots);
    lowering.code.block.append(&mut block);
    result
}

/// The offset and the width of each number in a scalar.
fn list_scalar_parts(lowering: &Lowering<'_, '_>, ty: Type) -> Result<Vec<(u64, Width)>> {
    let mut numbers = Vec::new();
    let are_all_scalars = lowering.layouts().list_scalars(ty, 0, usize::MAX, &mut numbers);
    are_all_scalars.ok_or_else(|| UnsupportedFeature::new("a firstprivate scalar of this type"))?;
    Ok(numbers)
}

/// The address of a new copy of the host's scalar at `original`; null if that is `is_optional` and absent.
///
/// Unless it `is_privatized`, the iterations of a loop may not use the copy as a temporary (EXE-11).
pub fn copy_scalar<'m>(
    lowering: &mut Lowering<'_, 'm>,
    ty: Type,
    original: Slot,
    is_optional: bool,
    is_privatized: bool,
) -> Result<Slot> {
    let copy = |lowering: &mut Lowering<'_, 'm>| {
        let size = lowering.layouts().compute_size(ty)?;
        let len = lowering.intern_unsigned(size.bytes);
        let copy = lowering.emit_alloca(len, size.element_size, is_privatized, Storage::Stack);
        for (offset, width) in list_scalar_parts(lowering, ty)? {
            let to = lowering.code.slots.create_value();
            let taint = lowering.code.slots.create_value();
            let access = lowering.create_access(original, offset, width, &[]);
            lowering.emit(Instruction::LoadFirstprivate { to, taint, access });
            let access = lowering.create_access(copy, offset, width, &[]);
            lowering.emit(Instruction::Store { value: to, taint, access });
        }
        Ok(SmallVec::from([copy]))
    };
    Ok(lowering
        .emit_if_else(if is_optional { original } else { Slot::ONE }, copy, |_| Ok(SmallVec::from([Slot::ZERO])))?[0])
}

/// Discards an implicit firstprivate `copy` that the region may have modified.
pub fn discard_scalar(lowering: &mut Lowering<'_, '_>, ty: Type, original: Slot, copy: Slot) -> Result {
    for (offset, width) in list_scalar_parts(lowering, ty)? {
        let original = lowering.emit_with_constant(Pure::Add, original, offset as i64);
        let to = lowering.code.slots.create_value();
        let taint = lowering.code.slots.create_value();
        let access = lowering.create_access(copy, offset, width, &[]);
        lowering.emit(Instruction::LoadFirstprivate { to, taint, access });
        lowering.emit_effect(Effect::DiscardFirstprivate { original, value: to, taint, width });
    }
    Ok(())
}
