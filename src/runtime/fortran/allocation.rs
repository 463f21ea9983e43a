//! ALLOCATE, DEALLOCATE and MOVE_ALLOC, for allocatables and pointers (Fortran 2023, 9.7).

use accsim_sim::{Address, ErrorKind, Layout, Span, Storage};

use super::FortranRuntime;
use super::array::create_intrinsic_mold;
use super::assign::copy_value;
use super::derived::{destroy_object, initialize_object};
use super::type_info::decode_type_code;
use crate::abi::descriptor::{Descriptor, DescriptorAttribute, Dimension, TypeCode};
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "AllocatableInitIntrinsicForAllocate" | "PointerNullifyIntrinsic" (Desc Int Int Int Int) => {
        set_type(call, &create_intrinsic_mold(decode_type_code(call.get_integer(1), call.get_integer(2))))?
    },
    "AllocatableInitCharacterForAllocate" | "PointerNullifyCharacter" (Desc Int Int Int Int) => {
        let length = call.get_integer(1).max(0) as u64;
        let kind = call.get_integer(2) as u8;
        set_type(
            call,
            &Descriptor::new_scalar(Address::NULL, TypeCode::Character(kind), length.saturating_mul(kind.into())),
        )?
    },
    "AllocatableInitDerivedForAllocate" | "PointerNullifyDerived" (Desc Ptr Int Int) => {
        let ty = runtime.load_derived_type(call, call.get_address(1))?;
        set_type(call, &ty.create_mold())?
    },
    "AllocatableApplyMold" | "PointerApplyMold" (Desc Desc Int) => {
        let mold = call.get_descriptor(1)?;
        update_unallocated_object(call, |object| {
            object.copy_type_from(&mold);
            object
                .dimensions
                .iter_mut()
                .zip(&mold.dimensions)
                .for_each(|(dimension, mold)| *dimension = Dimension { lower: mold.get_lbound(), ..*mold });
        })?
    },
    "AllocatableSetBounds" | "PointerSetBounds" (Desc Int Int Int) => {
        let index = call.get_integer(1) as usize;
        let bounds = Dimension::from_bounds(call.get_integer(2), call.get_integer(3));
        update_unallocated_object(call, |object| {
            object.dimensions.iter_mut().skip(index).take(1).for_each(|dimension| *dimension = bounds)
        })?
    },
    "AllocatableAllocate" (Desc Ptr Int Desc Source Ptr) -> Int => allocate_object(call, runtime, None, 2)?,
    "PointerAllocate" (Desc Int Desc Source Ptr) -> Int => allocate_object(call, runtime, None, 1)?,
    "AllocatableAllocateSource" | "PointerAllocateSource" (Desc Desc Int Desc Source) -> Int => {
        let source = call.get_descriptor(1)?;
        allocate_object(call, runtime, Some(&source), 2)?
    },
    "AllocatableDeallocate" | "PointerDeallocate" (Desc Int Desc Source) -> Int => {
        deallocate_object(call, runtime)?.report_status(call, 1)?
    },
    "AllocatableDeallocatePolymorphic" | "PointerDeallocatePolymorphic" (Desc Ptr Int Desc Source) -> Int => {
        let stat = deallocate_object(call, runtime)?;
        if stat == AllocationStatus::Ok {
            reset_type(call, runtime, call.get_address(0), call.get_address(1))?;
        }
        stat.report_status(call, 2)?
    },
    "MoveAlloc" (Desc Desc Ptr Int Desc Source) -> Int => move_allocation(call, runtime)?.report_status(call, 3)?,
}

/// flang's values for STAT=.
#[derive(Clone, Copy, PartialEq)]
enum AllocationStatus {
    Ok = 0,
    NotAllocated = 11,
    Allocated = 12,
    OutOfMemory = 19,
    SameObject = 109,
    NotWholeAllocation = 110,
}

impl AllocationStatus {
    /// The argument at `has_stat_index` is true if STAT= is present. The next argument is ERRMSG=.
    fn report_status(self, call: &mut RoutineCall<'_>, has_stat_index: usize) -> Result<i32> {
        let (errmsg, error) = match self {
            Self::Ok => return Ok(0),
            Self::NotAllocated => ("Base address is null", "DEALLOCATE of an object that is not allocated"),
            Self::Allocated => ("Base address is not null", "ALLOCATE of an object that is already allocated"),
            Self::OutOfMemory => ("Memory allocation failed", "ALLOCATE ran out of memory"),
            Self::SameObject => {
                ("MOVE_ALLOC passed the same address as to and from", "MOVE_ALLOC of an object to itself")
            }
            Self::NotWholeAllocation => (
                "DEALLOCATE of a pointer that is not the whole content of a pointer ALLOCATE",
                "DEALLOCATE of a pointer whose target is not the whole of an allocation",
            ),
        };
        if !call.get_bool(has_stat_index) {
            return Err(ExecutionError::program_error(error));
        }
        call.assign_optional_text(has_stat_index + 1, errmsg.as_bytes())?;
        Ok(self as i32)
    }
}

/// Applies `update` to the object of an ALLOCATE. An allocated object is unchanged, and the statement then reports it.
fn update_unallocated_object(call: &mut RoutineCall<'_>, update: impl FnOnce(&mut Descriptor)) -> Result<()> {
    call.update_descriptor(|object| {
        if object.attribute == DescriptorAttribute::Pointer || object.base.is_null() {
            object.base = Address::NULL;
            update(object);
        }
    })
}

fn set_type(call: &mut RoutineCall<'_>, mold: &Descriptor) -> Result<()> {
    update_unallocated_object(call, |object| object.copy_type_from(mold))
}

/// Resets a disassociated polymorphic object to its `declared` type, which is null for `class(*)`.
fn reset_type(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    descriptor_address: Address,
    declared: Address,
) -> Result<()> {
    let mut object = call.load_descriptor(descriptor_address)?;
    object.copy_type_from(&match declared {
        Address::NULL => Descriptor::new_scalar(declared, TypeCode::Other, 0),
        _ => runtime.load_derived_type(call, declared)?.create_mold(),
    });
    call.store_descriptor(descriptor_address, &object)
}

fn allocate_object(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    source: Option<&Descriptor>,
    has_stat_index: usize,
) -> Result<i32> {
    let mut object = call.get_descriptor(0)?;
    if object.attribute != DescriptorAttribute::Pointer && !object.base.is_null() {
        return AllocationStatus::Allocated.report_status(call, has_stat_index);
    }
    object.pack_strides();
    let layout = Layout { len: object.compute_byte_count(), element_size: object.ty.scalar_size(), is_scalar: false };
    let site = call.site;
    object.base = match call.machine().allocate(layout, Storage::Heap, site) {
        Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory { .. }) && call.get_bool(has_stat_index) => {
            return AllocationStatus::OutOfMemory.report_status(call, has_stat_index);
        }
        base => base?,
    };
    call.store_descriptor(call.get_address(0), &object)?;
    match source {
        Some(source) => copy_value(call, runtime, &object, source)?,
        None => initialize_object(call, runtime, &object)?,
    }
    Ok(0)
}

fn deallocate_object(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<AllocationStatus> {
    let object = call.get_descriptor(0)?;
    if object.base.is_null() {
        return Ok(AllocationStatus::NotAllocated);
    }
    // A zero-size allocation may occupy one byte.
    let is_whole = |span: Span| span.start == object.base && span.len.max(1) == object.compute_byte_count().max(1);
    let allocation = call.machine().allocation_info(object.base);
    if object.attribute == DescriptorAttribute::Pointer
        && allocation.is_some_and(|allocation| allocation.storage != Storage::Heap || !is_whole(allocation.span))
    {
        return Ok(AllocationStatus::NotWholeAllocation);
    }
    destroy_object(call, runtime, &object)?;
    call.free_heap(object.base)?;
    call.write_integer(call.get_address(0), 8, 0)?;
    Ok(AllocationStatus::Ok)
}

fn move_allocation(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<AllocationStatus> {
    let mut to = call.get_descriptor(0)?;
    let from = call.get_descriptor(1)?;
    if !from.base.is_null() && to.base == from.base {
        return Ok(AllocationStatus::SameObject);
    }
    // The source may be a component of the destination, so it is nullified first.
    call.write_integer(call.get_address(1), 8, 0)?;
    if !call.get_address(2).is_null() {
        reset_type(call, runtime, call.get_address(1), call.get_address(2))?;
    }
    deallocate_object(call, runtime)?;
    to.copy_type_from(&from);
    call.store_descriptor(call.get_address(0), &Descriptor { base: from.base, dimensions: from.dimensions, ..to })?;
    Ok(AllocationStatus::Ok)
}
