//! Default initialization, deep copy and finalization of objects of derived type (Fortran 2023, 7.5.6).

use accsim_sim::Address;

use super::FortranRuntime;
use super::array::CopyOrigin;
use super::type_info::{ByteRuns, DerivedTypeInfo, SpecialProcedureKind, read_table};
use crate::abi::descriptor::{Descriptor, TypeCode, encode_value};
use crate::runtime::Result;
use crate::runtime::call::{CallbackArgument, RoutineCall};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "Initialize" (Desc Source) => apply_to_argument(call, runtime, initialize_object)?,
    "InitializeClone" (Desc Desc Source) => {
        let clone = call.get_descriptor(0)?;
        let original = call.get_descriptor(1)?;
        initialize_clone(call, runtime, &clone, &original)?
    },
    "Finalize" (Desc Source) => apply_to_argument(call, runtime, finalize_object)?,
    "Destroy" (Desc) => apply_to_argument(call, runtime, destroy_object)?,
    "DestroyWithoutFinalization" (Desc) => apply_to_argument(call, runtime, free_components)?,
    "ClassIs" (Desc Ptr) -> Int => {
        let object = call.get_descriptor(0)?;
        is_extension_of(call, runtime, &object, call.get_address(1))?
    },
    "SameTypeAs" (Desc Desc) -> Int => {
        let a = call.get_descriptor(0)?;
        let b = call.get_descriptor(1)?;
        a.ty != TypeCode::Other && is_same_type(&a, &b)
    },
    "ExtendsTypeOf" (Desc Desc) -> Int => {
        let a = call.get_descriptor(0)?;
        let mold = call.get_descriptor(1)?;
        match (mold.ty, mold.type_info.unwrap_or_default()) {
            (TypeCode::Other, _) | (TypeCode::Derived, Address::NULL) => true,
            (TypeCode::Derived, ancestor) => is_extension_of(call, runtime, &a, ancestor)?,
            _ => is_same_type(&a, &mold),
        }
    },
}

type ObjectOperation = fn(&mut RoutineCall<'_>, &FortranRuntime<'_>, &Descriptor) -> Result<()>;

fn apply_to_argument(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    operation: ObjectOperation,
) -> Result<()> {
    call.get_present_descriptor(0)?.map_or(Ok(()), |object| operation(call, runtime, &object))
}

pub fn is_same_type(a: &Descriptor, b: &Descriptor) -> bool {
    a.ty == b.ty && (a.ty != TypeCode::Derived || a.type_info == b.type_info)
}

fn is_extension_of(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    object: &Descriptor,
    ancestor: Address,
) -> Result<bool> {
    match runtime.get_dynamic_type(call, object)? {
        Some(ty) if ty.address == ancestor => Ok(true),
        Some(ty) => ty
            .get_parent_component()
            .map_or(Ok(false), |parent| is_extension_of(call, runtime, &parent.descriptor, ancestor)),
        None => Ok(false),
    }
}

/// Components with no default initializer are unchanged.
pub fn initialize_object(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>, object: &Descriptor) -> Result<()> {
    let Some(ty) = runtime.get_dynamic_type(call, object)?.filter(|ty| ty.needs_initialization) else { return Ok(()) };
    if ty.default_value.get().is_none() {
        let mut runs = ByteRuns::new();
        collect_default_value(call, runtime, &ty, 0, &mut runs)?;
        ty.default_value.get_or_init(|| runs);
    }
    for element in object.iter_addresses() {
        for (offset, bytes) in ty.default_value.get().into_iter().flatten() {
            call.write_bytes(element.offset(*offset), bytes)?;
        }
    }
    Ok(())
}

/// Appends the default initialization of an object of type `ty` at the offset `start` to `runs`.
fn collect_default_value(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    ty: &DerivedTypeInfo,
    start: i64,
    runs: &mut ByteRuns,
) -> Result<()> {
    let append_bytes = |runs: &mut ByteRuns, offset: i64, bytes: &[u8]| match runs.last_mut() {
        Some((last_offset, last)) if *last_offset + last.len() as i64 == start + offset => last.extend(bytes),
        _ => runs.push((start + offset, bytes.to_vec())),
    };
    for component in &ty.components {
        if !component.initial_value.is_null() && !component.is_allocatable() {
            append_bytes(runs, component.offset, &read_table(call, component.initial_value, component.compute_size())?);
        } else if !component.is_data() {
            append_bytes(runs, component.offset, &encode_value(&component.descriptor.to_value()));
        } else if let Some(inner) = runtime.get_dynamic_type(call, &component.descriptor)?
            && inner.needs_initialization
        {
            for index in 0..component.descriptor.element_count() {
                collect_default_value(
                    call,
                    runtime,
                    &inner,
                    start + component.offset + (index * inner.size) as i64,
                    runs,
                )?;
            }
        }
    }
    ty.procedure_pointers.iter().for_each(|&(offset, target)| append_bytes(runs, offset, &target.0.to_le_bytes()));
    Ok(())
}

/// Allocates the components of a private copy that are allocated in the original.
fn initialize_clone(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    clone: &Descriptor,
    original: &Descriptor,
) -> Result<()> {
    let Some(ty) = runtime.get_dynamic_type(call, original)?.filter(|ty| ty.needs_destruction) else { return Ok(()) };
    for component in &ty.components {
        if component.is_data() {
            initialize_clone(call, runtime, &component.select_in_array(clone), &component.select_in_array(original))?;
        } else if component.is_allocatable() {
            for (to, from) in clone.iter_addresses().zip(original.iter_addresses()) {
                let Some(source) = component.load_target(call, from)? else { continue };
                let mut copy = source.clone();
                call.allocate_array(&mut copy)?;
                call.store_descriptor(to.offset(component.offset), &copy)?;
                initialize_object(call, runtime, &copy)?;
                initialize_clone(call, runtime, &copy, &source)?;
            }
        }
    }
    Ok(())
}

/// Visits each allocated component at the first level of allocation, with the address of its descriptor.
fn for_each_allocated(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    object: &Descriptor,
    visit: &mut dyn FnMut(&mut RoutineCall<'_>, Address, Descriptor) -> Result<()>,
) -> Result<()> {
    let Some(ty) = runtime.get_dynamic_type(call, object)?.filter(|ty| ty.needs_destruction) else { return Ok(()) };
    for component in &ty.components {
        if component.is_allocatable() {
            for element in object.iter_addresses() {
                if let Some(target) = component.load_target(call, element)? {
                    visit(call, element.offset(component.offset), target)?;
                }
            }
        } else if component.is_data() && component.descriptor.ty == TypeCode::Derived {
            for_each_allocated(call, runtime, &component.select_in_array(object), visit)?;
        }
    }
    Ok(())
}

/// Converts the shallow `copy` to a deep copy.
pub fn clone_components(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>, copy: &Descriptor) -> Result<()> {
    for_each_allocated(call, runtime, copy, &mut |call, descriptor_address, shared| {
        let cloned = create_deep_copy(call, runtime, &shared)?;
        call.store_descriptor(descriptor_address, &cloned)
    })
}

pub fn create_deep_copy(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    object: &Descriptor,
) -> Result<Descriptor> {
    let copy = call.duplicate_array(CopyOrigin::Program, object)?;
    clone_components(call, runtime, &copy)?;
    Ok(copy)
}

/// Deallocates the allocatable components at every depth, with no finalization.
pub fn free_components(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>, object: &Descriptor) -> Result<()> {
    for_each_allocated(call, runtime, object, &mut |call, descriptor_address, target| {
        free_components(call, runtime, &target)?;
        call.free_heap(target.base)?;
        call.write_integer(descriptor_address, 8, 0)
    })
}

/// Finalizes `object` and frees its components, but not its own storage.
pub fn destroy_object(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>, object: &Descriptor) -> Result<()> {
    finalize_object(call, runtime, object)?;
    free_components(call, runtime, object)
}

/// Calls the final procedure of `object`, then finalizes its components, and then its parent component.
pub fn finalize_object(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>, object: &Descriptor) -> Result<()> {
    let Some(ty) = runtime.get_dynamic_type(call, object)?.filter(|ty| ty.needs_finalization) else { return Ok(()) };
    call_final_procedure(call, &ty, object)?;
    for component in &ty.components[usize::from(ty.get_parent_component().is_some())..] {
        for element in object.iter_addresses() {
            if component.is_data() {
                finalize_object(call, runtime, &component.select_in_object(element))?;
            } else if component.is_allocatable()
                && let Some(target) = component.load_target(call, element)?
            {
                finalize_object(call, runtime, &target)?;
            }
        }
    }
    ty.get_parent_component().map_or(Ok(()), |parent| finalize_object(call, runtime, &parent.select_in_array(object)))
}

fn call_final_procedure(call: &mut RoutineCall<'_>, ty: &DerivedTypeInfo, object: &Descriptor) -> Result<()> {
    let invoke = |call: &mut RoutineCall<'_>, procedure, object: &Descriptor| {
        call.host.invoke_procedure(procedure, &[CallbackArgument::Descriptor(object)], call.site).map(drop)
    };
    match ty
        .find_special_procedure(SpecialProcedureKind::Final { rank: object.rank() })
        .or_else(|| ty.find_special_procedure(SpecialProcedureKind::AssumedRankFinal))
    {
        Some(special) if special.has_special_case_flag && !object.is_contiguous() => {
            let packed = call.duplicate_array(CopyOrigin::Compiler, object)?;
            invoke(call, special.procedure, &packed)?;
            call.copy_elements(CopyOrigin::Compiler, object, &packed)?;
            call.free_heap(packed.base)
        }
        Some(special) => invoke(call, special.procedure, object),
        None => ty.find_special_procedure(SpecialProcedureKind::ElementalFinal).map_or(Ok(()), |special| {
            object
                .iter_addresses()
                .try_for_each(|element| invoke(call, special.procedure, &object.to_scalar_at(element)))
        }),
    }
}
