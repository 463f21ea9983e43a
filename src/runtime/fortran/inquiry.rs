//! Array inquiry functions, which flang calls for assumed-rank arrays and for a `DIM=` that is not constant.

use super::FortranRuntime;
use crate::abi::descriptor::{Descriptor, DescriptorAttribute, Dimension};
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    Pure "Size" (Desc Source) -> Int => {
        call.get_descriptor(0)?.dimensions.iter().fold(1i64, |size, dimension| size.wrapping_mul(dimension.extent))
    },
    Pure "SizeDim" (Desc Int Source) -> Int => get_dimension(call)?.extent,
    "LboundDim" (Desc Int Source) -> Int => get_dimension(call)?.get_lbound(),
    "Shape" (Ptr Desc Int Source) => write_dimension_values(call, |dimension| dimension.extent)?,
    "Lbound" (Ptr Desc Int Source) => write_dimension_values(call, Dimension::get_lbound)?,
    "Ubound" (Ptr Desc Int Source) => {
        write_dimension_values(call, |dimension| dimension.get_lbound().wrapping_add(dimension.extent - 1))?
    },
    Pure "IsAssumedSize" (Desc) -> Int => is_assumed_size(&call.get_descriptor(0)?),
    Pure "IsContiguous" (Desc) -> Int => call.get_descriptor(0)?.is_contiguous(),
    Pure "IsContiguousUpTo" (Desc Int) -> Int => {
        let mut array = call.get_descriptor(0)?;
        array.dimensions.truncate(call.get_integer(1) as usize);
        array.is_contiguous()
    },
    "CopyAndUpdateDescriptor" (Desc Desc Ptr Int Int) => copy_and_update_descriptor(call, runtime)?,
}

fn is_assumed_size(array: &Descriptor) -> bool {
    array.dimensions.last().is_some_and(|last| last.extent == -1)
}

fn get_dimension(call: &mut RoutineCall<'_>) -> Result<Dimension> {
    let array = call.get_descriptor(0)?;
    Ok(array.dimensions[array.get_dimension_index(call.get_integer(1))?])
}

fn write_dimension_values(call: &mut RoutineCall<'_>, value: fn(Dimension) -> i64) -> Result<()> {
    let result = call.get_address(0);
    let array = call.get_descriptor(1)?;
    let kind = call.get_integer(2);
    (0..).zip(array.dimensions).try_for_each(|(index, dimension)| {
        call.write_integer(result.offset(index * kind), kind as u64, value(dimension))
    })
}

/// Copies a descriptor of any rank with a new type, attribute and lower bounds.
fn copy_and_update_descriptor(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<()> {
    let mut array = call.get_descriptor(1)?;
    if !call.get_address(2).is_null() {
        array.copy_type_from(&runtime.load_derived_type(call, call.get_address(2))?.create_mold());
    }
    array.attribute = match call.get_integer(3) {
        1 => DescriptorAttribute::Pointer,
        2 => DescriptorAttribute::Allocatable,
        _ => DescriptorAttribute::Other,
    };
    if let modifier @ (1 | 2) = call.get_integer(4) {
        array.dimensions.iter_mut().for_each(|dimension| dimension.lower = (modifier == 1).into());
    }
    call.store_descriptor(call.get_address(0), &array)
}
