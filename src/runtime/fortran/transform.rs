//! The transformational intrinsics that only move elements. Most are one copy between two views of the arrays.

use super::FortranRuntime;
use super::array::CopyOrigin;
use super::character::encode_blank;
use super::derived::clone_components;
use super::number::decode_logical;
use super::selection::MaskedArray;
use crate::abi::descriptor::{Descriptor, Dimension, TypeCode};
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "Reshape" (Desc Desc Desc Desc Desc Source) => transform_and_clone_components(call, runtime, reshape_array)?,
    "Transpose" (Desc Desc Source) => transform_and_clone_components(call, runtime, transpose_matrix)?,
    "Spread" (Desc Desc Int Int Source) => transform_and_clone_components(call, runtime, spread_array)?,
    "Pack" (Desc Desc Desc Desc Source) => transform_and_clone_components(call, runtime, pack_array)?,
    "Unpack" (Desc Desc Desc Desc Source) => transform_and_clone_components(call, runtime, unpack_vector)?,
    "Cshift" (Desc Desc Desc Int Source) => {
        transform_and_clone_components(call, runtime, |call, array| {
            ArrayShift::from_arguments(call, &array, 3)?.shift_circular(call, &array)
        })?
    },
    "CshiftVector" (Desc Desc Int Source) => {
        transform_and_clone_components(call, runtime, |call, array| {
            ArrayShift::from_vector_arguments(call).shift_circular(call, &array)
        })?
    },
    "Eoshift" (Desc Desc Desc Desc Int Source) => {
        transform_and_clone_components(call, runtime, |call, array| {
            ArrayShift::from_arguments(call, &array, 4)?.shift_end_off(call, &array)
        })?
    },
    "EoshiftVector" (Desc Desc Int Desc Source) => {
        transform_and_clone_components(call, runtime, |call, array| {
            ArrayShift::from_vector_arguments(call).shift_end_off(call, &array)
        })?
    },
    "Transfer" (Desc Desc Desc Source) => transfer_bytes(call, None)?,
    "TransferSize" (Desc Desc Desc Source Int) => transfer_bytes(call, Some(call.get_integer(5)))?,
}

/// Applies `function`, which returns a shallow copy, to argument 1, and clones the result's allocatable components.
fn transform_and_clone_components(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    function: fn(&mut RoutineCall<'_>, Descriptor) -> Result<Descriptor>,
) -> Result<()> {
    let source = call.get_descriptor(1)?;
    let result = function(call, source)?;
    clone_components(call, runtime, &result)
}

fn reshape_array(call: &mut RoutineCall<'_>, source: Descriptor) -> Result<Descriptor> {
    let shape = call.get_descriptor(2)?;
    let pad = call.get_present_descriptor(3)?;
    let order = call.get_present_descriptor(4)?;
    let shape = call.read_integers(&shape)?;
    if shape.iter().any(|&extent| extent < 0) {
        return Err(ExecutionError::program_error(format!("RESHAPE: SHAPE={shape:?} has a negative extent")));
    }
    let result = call.allocate_result(&source, shape)?;
    let mut permuted = result.clone();
    if let Some(order) = order {
        let order = call.read_integers(&order)?;
        if order.len() != result.rank() || (1..=result.rank() as i64).any(|dim| !order.contains(&dim)) {
            return Err(ExecutionError::program_error(format!("RESHAPE: ORDER={order:?} is not a permutation")));
        }
        permuted.dimensions = order.iter().map(|&dim| result.dimensions[dim as usize - 1]).collect();
    }
    call.copy_elements(CopyOrigin::Program, &permuted, &source)?;
    let required = result.element_count();
    let available = source.element_count();
    if required > available {
        let missing = || {
            ExecutionError::program_error(format!(
                "RESHAPE: SHAPE= requires {required} elements, but SOURCE= has {available} and PAD= has none"
            ))
        };
        let pad = pad.filter(|pad| pad.element_count() > 0).ok_or_else(missing)?;
        let padding = std::iter::repeat_with(|| pad.iter_addresses()).flatten();
        for (to, from) in permuted.iter_addresses().skip(available as usize).zip(padding) {
            call.copy_bytes(to, from, result.element_bytes)?;
        }
    }
    Ok(result)
}

fn copy_to_result(call: &mut RoutineCall<'_>, view: &Descriptor) -> Result<Descriptor> {
    let result = call.allocate_result(view, view.iter_extents())?;
    call.copy_elements(CopyOrigin::Program, &result, view)?;
    Ok(result)
}

fn transpose_matrix(call: &mut RoutineCall<'_>, mut matrix: Descriptor) -> Result<Descriptor> {
    matrix.dimensions.reverse();
    copy_to_result(call, &matrix)
}

fn spread_array(call: &mut RoutineCall<'_>, mut source: Descriptor) -> Result<Descriptor> {
    source.dimensions.push(Dimension { lower: 1, extent: call.get_integer(3).max(0), stride: 0 });
    let dimension = source.get_dimension_index(call.get_integer(2))?;
    source.dimensions[dimension..].rotate_right(1);
    copy_to_result(call, &source)
}

fn pack_array(call: &mut RoutineCall<'_>, source: Descriptor) -> Result<Descriptor> {
    let selected: Vec<_> = MaskedArray::from_arguments(call, 1, Some(2))?
        .iter_selected_addresses(call)?
        .map(|(_, element)| element)
        .collect();
    let count = selected.len() as i64;
    let vector = call.get_present_descriptor(3)?.filter(|vector| vector.rank() == 1);
    let length = vector.as_ref().map_or(count, |vector| vector.element_count() as i64);
    if length < count {
        return Err(ExecutionError::program_error(format!(
            "PACK: MASK= selects {count} elements, but VECTOR= has {length}"
        )));
    }
    let result = call.allocate_result(&source, [length])?;
    result.iter_addresses().zip(selected).try_for_each(|(to, from)| call.copy_bytes(to, from, source.element_bytes))?;
    if let Some(vector) = vector {
        call.copy_elements(
            CopyOrigin::Program,
            &result.slice_dimension(0, count, length - count),
            &vector.slice_dimension(0, count, length - count),
        )?;
    }
    Ok(result)
}

fn unpack_vector(call: &mut RoutineCall<'_>, vector: Descriptor) -> Result<Descriptor> {
    let mask = call.get_descriptor(2)?;
    let field = call.get_descriptor(3)?;
    mask.check_conformance(&field, "FIELD=")?;
    let result = call.allocate_result(&vector, mask.iter_extents())?;
    let mut values = vector.iter_addresses();
    let fields = field.iter_addresses().chain(std::iter::repeat(field.base));
    for ((to, field), selected) in result.iter_addresses().zip(fields).zip(call.read_elements(&mask, decode_logical)?) {
        let from = if selected { values.next() } else { Some(field) };
        let from = from.ok_or_else(|| {
            ExecutionError::program_error(format!(
                "UNPACK: MASK= selects more than the {} elements of VECTOR=",
                vector.element_count()
            ))
        })?;
        call.copy_bytes(to, from, result.element_bytes)?;
    }
    Ok(result)
}

struct ArrayShift {
    dim: i64,
    /// One shift for all vectors, or one for each vector.
    amounts: Vec<i64>,
}

impl ArrayShift {
    /// `dim` is the argument index of DIM=.
    fn from_arguments(call: &mut RoutineCall<'_>, array: &Descriptor, dim: usize) -> Result<Self> {
        let amounts = call.get_descriptor(2)?;
        let dim = call.get_integer(dim);
        array.without_dimension(array.get_dimension_index(dim)?).check_conformance(&amounts, "SHIFT=")?;
        Ok(Self { dim, amounts: call.read_integers(&amounts)? })
    }

    fn from_vector_arguments(call: &RoutineCall<'_>) -> Self {
        Self { dim: 1, amounts: vec![call.get_integer(2)] }
    }

    /// Allocates the result. Calls `shift` with the destination, source, dimension and amount of each uniform shift.
    fn apply_shift(
        &self,
        call: &mut RoutineCall<'_>,
        array: &Descriptor,
        is_per_vector: bool,
        mut shift: impl FnMut(&mut RoutineCall<'_>, &Descriptor, &Descriptor, usize, i64) -> Result<()>,
    ) -> Result<Descriptor> {
        let dimension = array.get_dimension_index(self.dim)?;
        let result = call.allocate_result(array, array.iter_extents())?;
        match *self.amounts {
            _ if result.element_count() == 0 => {}
            [amount] if !is_per_vector => shift(call, &result, array, dimension, amount)?,
            _ => (result.iter_vectors(dimension).zip(array.iter_vectors(dimension)).zip(self.amounts.iter().cycle()))
                .try_for_each(|((to, from), &amount)| shift(call, &to, &from, 0, amount))?,
        }
        Ok(result)
    }

    fn shift_circular(&self, call: &mut RoutineCall<'_>, array: &Descriptor) -> Result<Descriptor> {
        self.apply_shift(call, array, false, |call, to, from, dimension, amount| {
            let extent = from.dimensions[dimension].extent;
            let wrapped = amount.rem_euclid(extent);
            let retained_count = extent - amount.rem_euclid(extent);
            call.copy_elements(
                CopyOrigin::Program,
                &to.slice_dimension(dimension, 0, retained_count),
                &from.slice_dimension(dimension, wrapped, retained_count),
            )?;
            call.copy_elements(
                CopyOrigin::Program,
                &to.slice_dimension(dimension, retained_count, wrapped),
                &from.slice_dimension(dimension, 0, wrapped),
            )
        })
    }

    fn shift_end_off(&self, call: &mut RoutineCall<'_>, array: &Descriptor) -> Result<Descriptor> {
        let boundary = call.get_present_descriptor(3)?;
        if let Some(boundary) = &boundary {
            array.without_dimension(array.get_dimension_index(self.dim)?).check_conformance(boundary, "BOUNDARY=")?;
        }
        let mut boundaries =
            boundary.iter().flat_map(|boundary| boundary.iter_addresses().chain(std::iter::repeat(boundary.base)));
        let is_per_vector = boundary.as_ref().is_some_and(|boundary| boundary.rank() > 0);
        self.apply_shift(call, array, is_per_vector, |call, to, from, dimension, amount| {
            let extent = from.dimensions[dimension].extent;
            let shifted_out_count = amount.saturating_abs().min(extent);
            let (retained_count, target, source, gap) = if amount > 0 {
                (extent - shifted_out_count, 0, shifted_out_count, extent - shifted_out_count)
            } else {
                (extent - shifted_out_count, shifted_out_count, 0, 0)
            };
            call.copy_elements(
                CopyOrigin::Program,
                &to.slice_dimension(dimension, target, retained_count),
                &from.slice_dimension(dimension, source, retained_count),
            )?;
            let gap = to.slice_dimension(dimension, gap, shifted_out_count);
            match (boundaries.next(), gap.ty) {
                (Some(boundary), _) => call.copy_elements(CopyOrigin::Program, &gap, &gap.to_scalar_at(boundary)),
                (None, TypeCode::Character(_)) => call.fill_array(&gap, &encode_blank(gap.ty)),
                (None, _) => call.fill_array(&gap, &[0]),
            }
        })
    }
}

/// Result bytes beyond the size of the source remain undefined.
fn transfer_bytes(call: &mut RoutineCall<'_>, size: Option<i64>) -> Result<()> {
    let source = call.get_descriptor(1)?;
    let mold = call.get_descriptor(2)?;
    let needed = (mold.rank() > 0).then(|| source.compute_byte_count().div_ceil(mold.element_bytes.max(1)) as i64);
    let result = call.allocate_result(&mold, size.or(needed))?;
    let mut next = result.base;
    let mut remaining_bytes = result.compute_byte_count();
    for (start, count) in source.iter_runs() {
        let len = remaining_bytes.min(count.saturating_mul(source.element_bytes));
        call.copy_bytes(next, start, len)?;
        next = next.offset(len as i64);
        remaining_bytes -= len;
    }
    Ok(())
}
