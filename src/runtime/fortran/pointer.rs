//! Pointer assignment and ASSOCIATED (Fortran 2023, 10.2.2 and 16.9.20).

use super::FortranRuntime;
use crate::abi::descriptor::{Descriptor, Dimension};
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "PointerAssociateScalar" (Desc Ptr) => {
        let target = call.get_address(1);
        call.update_descriptor(|pointer| pointer.base = target)?
    },
    "PointerAssociate" (Desc Desc) => associate_pointer(call, &[])?,
    "PointerAssociateLowerBounds" (Desc Desc Desc) => {
        let bounds = call.get_descriptor(2)?;
        let bounds = call.read_integers(&bounds)?;
        associate_pointer(call, &bounds)?
    },
    "PointerAssociateRemapping" (Desc Desc Desc Source) => remap_pointer(call, true)?,
    "PointerAssociateRemappingMonomorphic" (Desc Desc Desc Source) => remap_pointer(call, false)?,
    "PointerIsAssociatedWith" (Desc Desc) -> Int => {
        match (call.get_present_descriptor(0)?, call.get_optional_descriptor(1)?) {
            (Some(pointer), Some(target)) => is_associated(&pointer, &target),
            (pointer, _) => pointer.is_some(),
        }
    },
}

fn associate_pointer(call: &mut RoutineCall<'_>, lower_bounds: &[i64]) -> Result<()> {
    let mut target = call.get_descriptor(1)?;
    target.dimensions.iter_mut().zip(lower_bounds).for_each(|(dimension, &lower)| dimension.lower = lower);
    call.update_descriptor(|pointer| {
        pointer.copy_type_from(&target);
        pointer.base = target.base;
        pointer.dimensions = target.dimensions;
    })
}

fn remap_pointer(call: &mut RoutineCall<'_>, is_polymorphic: bool) -> Result<()> {
    let mut pointer = call.get_descriptor(0)?;
    let target = call.get_descriptor(1)?;
    let bounds = call.get_descriptor(2)?;
    if is_polymorphic || pointer.type_info.is_none() {
        pointer.copy_type_from(&target);
    }
    pointer.base = target.base;
    let mut stride = target.dimensions.first().map_or(0, |first| first.stride);
    for (dimension, bounds) in pointer.dimensions.iter_mut().zip(call.read_integers(&bounds)?.as_chunks::<2>().0.iter())
    {
        *dimension = Dimension { stride, ..Dimension::from_bounds(bounds[0], bounds[1]) };
        stride = stride.wrapping_mul(dimension.extent);
    }
    let required = pointer.element_count();
    let available = target.element_count();
    if required > available {
        return Err(ExecutionError::program_error(format!(
            "a pointer of {required} elements is remapped onto a target of {available} elements"
        )));
    }
    call.store_descriptor(call.get_address(0), &pointer)
}

fn is_associated(pointer: &Descriptor, target: &Descriptor) -> bool {
    let is_same_dimension =
        |(a, b): (&Dimension, &Dimension)| a.extent == b.extent && (a.extent == 1 || a.stride == b.stride);
    let is_empty = target.element_count() == 0 || (target.element_bytes == 0 && target.type_info.is_none());
    !is_empty
        && (pointer.base, pointer.rank()) == (target.base, target.rank())
        && pointer.dimensions.iter().zip(&target.dimensions).all(is_same_dimension)
}
