//! Intrinsic assignment (Fortran 2023, 10.2.1.3), and the copies that make an argument contiguous.

use accsim_sim::Address;

use super::FortranRuntime;
use super::array::CopyOrigin;
use super::character::encode_blank;
use super::derived::{
    clone_components, create_deep_copy, finalize_object, free_components, initialize_object, is_same_type,
};
use super::type_info::{DerivedTypeInfo, SpecialProcedureKind};
use crate::abi::descriptor::{Descriptor, DescriptorAttribute, Dimension, TypeCode};
use crate::runtime::call::{CallbackArgument, RoutineCall};
use crate::runtime::{ExecutionError, Result};

/// Which property of the right-hand side, in addition to its shape, reallocates an allocatable variable.
#[derive(Clone, Copy, PartialEq)]
enum ReallocationPolicy {
    Shape,
    Length,
    Type,
}

#[derive(Clone, Copy)]
struct AssignmentRules {
    reallocation: ReallocationPolicy,
    is_finalizing: bool,
    /// Whether components are assigned by their types' own ASSIGNMENT(=).
    uses_defined_assignment: bool,
}

const STATEMENT_RULES: AssignmentRules =
    AssignmentRules { reallocation: ReallocationPolicy::Length, is_finalizing: true, uses_defined_assignment: true };
const TEMPORARY_RULES: AssignmentRules =
    AssignmentRules { reallocation: ReallocationPolicy::Type, is_finalizing: false, uses_defined_assignment: false };

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "Assign" (Desc Desc Source) => execute_assignment(call, runtime, STATEMENT_RULES)?,
    "AssignExplicitLengthCharacter" (Desc Desc Source) => {
        execute_assignment(
            call,
            runtime,
            AssignmentRules { reallocation: ReallocationPolicy::Shape, ..STATEMENT_RULES },
        )?
    },
    "AssignPolymorphic" (Desc Desc Source) => {
        execute_assignment(
            call,
            runtime,
            AssignmentRules { reallocation: ReallocationPolicy::Type, ..STATEMENT_RULES },
        )?
    },
    "AssignTemporary" (Desc Desc Source) => {
        if let Some(temporary) = call.get_present_descriptor(0)? {
            initialize_object(call, runtime, &temporary)?;
        }
        execute_assignment(call, runtime, TEMPORARY_RULES)?
    },
    "CopyInAssign" (Desc Desc Source) => {
        let variable = call.get_descriptor(1)?;
        let copy = Descriptor {
            attribute: DescriptorAttribute::Allocatable,
            ..call.duplicate_array(CopyOrigin::Compiler, &variable)?
        };
        call.store_descriptor(call.get_address(0), &copy)?
    },
    "CopyOutAssign" (Desc Desc Source) => {
        let copy = call.get_descriptor(1)?;
        if let Some(variable) = call.get_optional_descriptor(0)? {
            call.copy_elements(CopyOrigin::Compiler, &variable, &copy)?;
        }
        call.free_heap(copy.base)?
    },
    "ShallowCopy" (Desc Desc Source) => {
        let source = call.get_descriptor(1)?;
        let result = call.allocate_result(&source, source.iter_extents())?;
        call.copy_elements(CopyOrigin::Compiler, &result, &source)?
    },
    "ShallowCopyDirect" (Desc Desc Source) => {
        let to = call.get_descriptor(0)?;
        let from = call.get_descriptor(1)?;
        call.copy_elements(CopyOrigin::Compiler, &to, &from)?
    },
}

fn execute_assignment(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>, rules: AssignmentRules) -> Result<()> {
    let to = call.get_descriptor(0)?;
    let from = call.get_descriptor(1)?;
    match get_fast_path_length(call, runtime, &to, &from)? {
        Some(len) => call.copy_bytes(to.base, from.base, len),
        None => assign_general(call, runtime, to, from, rules),
    }
}

/// The byte count, if the assignment is a single contiguous copy.
#[inline]
fn get_fast_path_length(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    to: &Descriptor,
    from: &Descriptor,
) -> Result<Option<u64>> {
    let is_same_layout =
        is_same_type(to, from) && to.element_bytes == from.element_bytes && to.iter_extents().eq(from.iter_extents());
    let count = to.get_contiguous_element_count().filter(|_| {
        is_same_layout && !to.base.is_null() && !from.base.is_null() && from.get_contiguous_element_count().is_some()
    });
    let is_special = |ty: &DerivedTypeInfo| ty.needs_destruction || ty.needs_finalization || ty.has_defined_assignment;
    let is_trivially_copyable =
        to.ty != TypeCode::Derived || !runtime.get_dynamic_type(call, to)?.is_some_and(|ty| is_special(&ty));
    Ok(count.filter(|_| is_trivially_copyable).map(|count| count.saturating_mul(to.element_bytes)))
}

fn assign_general(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    to: Descriptor,
    from: Descriptor,
    rules: AssignmentRules,
) -> Result<()> {
    if from.base.is_null() && from.attribute != DescriptorAttribute::Other {
        return Err(ExecutionError::program_error(
            "the right-hand side of an assignment is not allocated or associated",
        ));
    }
    let is_reallocated = needs_reallocation(&to, &from, rules.reallocation);
    // The value may overlap the variable, or be owned by one of the components that are about to be freed.
    let may_alias =
        runtime.get_dynamic_type(call, &to)?.is_some_and(|ty| ty.needs_destruction) || has_overlap(&to, &from);
    let saved = if may_alias && !to.base.is_null() { Some(create_deep_copy(call, runtime, &from)?) } else { None };
    if !to.base.is_null() {
        if rules.is_finalizing {
            finalize_object(call, runtime, &to)?;
        }
        free_components(call, runtime, &to)?;
    }
    let to = if is_reallocated {
        reallocate_variable(call, runtime, call.get_address(0), to, &from, rules.reallocation)?
    } else {
        to
    };
    if to.base.is_null() && (to.compute_byte_count() > 0 || to.attribute == DescriptorAttribute::Pointer) {
        return Err(ExecutionError::program_error(
            "the left-hand side of an assignment is not allocated or associated",
        ));
    }
    let value = saved.as_ref().unwrap_or(&from);
    match runtime.get_dynamic_type(call, &to)?.filter(|ty| rules.uses_defined_assignment && ty.has_defined_assignment) {
        Some(ty) => {
            assign_components(call, runtime, &ty, &to, value)?;
            saved.iter().try_for_each(|saved| free_components(call, runtime, saved))?;
        }
        // The variable takes ownership of the components of the saved value.
        None if saved.is_some() && to.element_count() == value.element_count() => copy_shallow(call, &to, value)?,
        None => {
            copy_value(call, runtime, &to, value)?;
            saved.iter().try_for_each(|saved| free_components(call, runtime, saved))?;
        }
    }
    saved.map_or(Ok(()), |saved| call.free_heap(saved.base))
}

fn has_overlap(a: &Descriptor, b: &Descriptor) -> bool {
    a.base.is_same_allocation(b.base) && a.to_section().span.intersection(b.to_section().span).is_some()
}

fn needs_reallocation(to: &Descriptor, from: &Descriptor, reallocation: ReallocationPolicy) -> bool {
    let is_text = matches!(to.ty, TypeCode::Character(_));
    to.attribute == DescriptorAttribute::Allocatable
        && (to.base.is_null()
            || (from.rank() > 0 && !to.iter_extents().eq(from.iter_extents()))
            || (reallocation != ReallocationPolicy::Shape && is_text && to.element_bytes != from.element_bytes)
            || (reallocation == ReallocationPolicy::Type && !is_same_type(to, from)))
}

/// Reallocates the variable whose descriptor is at `descriptor_address` to match `from`.
fn reallocate_variable(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    descriptor_address: Address,
    mut to: Descriptor,
    from: &Descriptor,
    reallocation: ReallocationPolicy,
) -> Result<Descriptor> {
    if to.rank() == from.rank() {
        to.dimensions =
            from.dimensions.iter().map(|dimension| Dimension { lower: dimension.get_lbound(), ..*dimension }).collect();
    } else if to.base.is_null() {
        return Err(ExecutionError::program_error("a scalar is assigned to an array that is not allocated"));
    }
    if reallocation == ReallocationPolicy::Type
        || (reallocation == ReallocationPolicy::Length && matches!(to.ty, TypeCode::Character(_)))
    {
        to.copy_type_from(from);
    }
    call.free_heap(to.base)?;
    call.allocate_array(&mut to)?;
    call.store_descriptor(descriptor_address, &to)?;
    initialize_object(call, runtime, &to)?;
    Ok(to)
}

/// Deep-copies `from` to `to`, which owns no components and does not overlap `from`.
pub fn copy_value(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    to: &Descriptor,
    from: &Descriptor,
) -> Result<()> {
    copy_shallow(call, to, from)?;
    clone_components(call, runtime, to)
}

fn check_sizes(to: &Descriptor, from: &Descriptor) -> Result<()> {
    let expected = to.element_count();
    let actual = from.element_count();
    if from.rank() > 0 && expected != actual {
        return Err(ExecutionError::program_error(format!(
            "an array of {actual} elements is assigned to an array of {expected} elements"
        )));
    }
    Ok(())
}

/// Truncates or pads strings, and omits the components by which the type of `from` extends that of `to`.
pub fn copy_shallow(call: &mut RoutineCall<'_>, to: &Descriptor, from: &Descriptor) -> Result<()> {
    check_sizes(to, from)?;
    if to.element_bytes == from.element_bytes {
        return call.copy_elements(CopyOrigin::Program, to, from);
    }
    let element_bytes = to.element_bytes.min(from.element_bytes);
    let [head, source] = [to, from].map(|array| Descriptor { element_bytes, ..array.clone() });
    call.copy_elements(CopyOrigin::Program, &head, &source)?;
    let base = to.base.offset(element_bytes as i64);
    call.fill_array(
        &Descriptor { base, element_bytes: to.element_bytes - element_bytes, ..to.clone() },
        &encode_blank(to.ty),
    )
}

/// The destination and source address of each element. A scalar `from` is repeated.
fn iter_address_pairs(to: &Descriptor, from: &Descriptor) -> impl Iterator<Item = (Address, Address)> + use<> {
    to.iter_addresses().zip(from.iter_addresses().chain(std::iter::repeat(from.base)))
}

/// Assigns a type that has a component with defined assignment. The allocatable components of `to` are already freed.
fn assign_components(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    ty: &DerivedTypeInfo,
    to: &Descriptor,
    from: &Descriptor,
) -> Result<()> {
    check_sizes(to, from)?;
    for (to, from) in iter_address_pairs(to, from) {
        for &(offset, _) in &ty.procedure_pointers {
            call.copy_bytes(to.offset(offset), from.offset(offset), 8)?;
        }
        for component in &ty.components {
            let descriptor_address = to.offset(component.offset);
            if component.is_data() {
                assign_component(
                    call,
                    runtime,
                    &component.descriptor,
                    &component.select_in_object(to),
                    &component.select_in_object(from),
                )?;
            } else if !component.is_allocatable() {
                call.copy_bytes(descriptor_address, from.offset(component.offset), component.compute_size())?;
            } else if let Some(value) = component.load_target(call, from)? {
                let variable = reallocate_variable(
                    call,
                    runtime,
                    descriptor_address,
                    component.descriptor.clone(),
                    &value,
                    ReallocationPolicy::Type,
                )?;
                assign_component(call, runtime, &component.descriptor, &variable, &value)?;
            }
        }
    }
    Ok(())
}

/// The `declared` type selects the binding, which the dynamic type can override.
fn assign_component(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    declared: &Descriptor,
    to: &Descriptor,
    from: &Descriptor,
) -> Result<()> {
    let Some(dynamic) = runtime.get_dynamic_type(call, to)?.filter(|ty| ty.has_defined_assignment) else {
        return copy_value(call, runtime, to, from);
    };
    let defined = runtime.get_dynamic_type(call, declared)?.and_then(|declared| {
        let scalar = declared.find_special_procedure(SpecialProcedureKind::ScalarAssignment).filter(|_| to.rank() == 0);
        scalar.or_else(|| declared.find_special_procedure(SpecialProcedureKind::ElementalAssignment))
    });
    let Some(defined) = defined else { return assign_components(call, runtime, &dynamic, to, from) };
    iter_address_pairs(to, from).try_for_each(|(variable, value)| {
        let arguments = [to.to_scalar_at(variable), from.to_scalar_at(value)];
        call.host
            .invoke_procedure(
                defined.resolve_address(&dynamic),
                &arguments.each_ref().map(CallbackArgument::Descriptor),
                call.site,
            )
            .map(drop)
    })
}
