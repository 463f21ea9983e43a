//! The elements of an array that the MASK= argument of an intrinsic function selects.

use accsim_sim::Address;

use super::number::{ArithmeticType, ElementBytes, check_type_supported, decode_logical};
use crate::abi::descriptor::Descriptor;
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;

/// An array with an optional mask. Elements whose mask is false are never read.
pub struct MaskedArray {
    pub array: Descriptor,
    mask: Option<Descriptor>,
}

impl MaskedArray {
    /// `array` and `mask` are argument indices.
    #[inline]
    pub fn from_arguments(call: &mut RoutineCall<'_>, array: usize, mask: Option<usize>) -> Result<Self> {
        let array = call.get_descriptor(array)?;
        let mask = mask.map_or(Ok(None), |mask| call.get_present_descriptor(mask))?;
        mask.iter().try_for_each(|mask| array.check_conformance(mask, "MASK="))?;
        Ok(Self { array, mask })
    }

    /// The selected elements' addresses, with their zero-based positions in array element order.
    pub fn iter_selected_addresses(
        &self,
        call: &mut RoutineCall<'_>,
    ) -> Result<impl Iterator<Item = (u64, Address)> + use<>> {
        let mask = self.mask.as_ref().map_or(Ok(vec![true]), |mask| call.read_elements(mask, decode_logical))?;
        Ok((0..)
            .zip(self.array.iter_addresses())
            .filter(move |&(position, _)| mask[(position as usize).min(mask.len() - 1)]))
    }

    /// Reads the selected elements, with their positions.
    #[inline]
    pub fn for_each_selected(&self, call: &mut RoutineCall<'_>, mut visit: impl FnMut(u64, &[u8])) -> Result<()> {
        check_type_supported(self.array.ty)?;
        if self.mask.is_some() {
            let size = self.array.element_bytes;
            return self.iter_selected_addresses(call)?.try_for_each(|(position, element)| {
                call.read_bytes(element, size).map(|bytes| visit(position, bytes))
            });
        }
        let mut next = 0;
        call.for_each_element(&self.array, |bytes| {
            visit(next, bytes);
            next += 1;
        })
    }

    #[inline]
    pub fn fold_selected<T: Copy>(
        &self,
        call: &mut RoutineCall<'_>,
        mut value: T,
        step: impl Fn(T, &[u8]) -> T,
    ) -> Result<T> {
        self.for_each_selected(call, |_, bytes| value = step(value, bytes))?;
        Ok(value)
    }

    pub fn count_true(&self, call: &mut RoutineCall<'_>) -> Result<i64> {
        self.fold_selected(call, 0, |count, bytes| count + i64::from(decode_logical(bytes)))
    }

    pub fn encode_integer(&self, value: impl Into<i128>) -> ElementBytes {
        std::num::Wrapping(value.into()).encode(self.array.element_bytes)
    }

    /// Allocates the result of a reduction along `dim`, and calls `reduce` with each element's address and vector.
    pub fn for_each_vector(
        &self,
        call: &mut RoutineCall<'_>,
        dim: i64,
        mold: &Descriptor,
        mut reduce: impl FnMut(&mut RoutineCall<'_>, Address, &MaskedArray) -> Result<()>,
    ) -> Result<()> {
        let dimension = self.array.get_dimension_index(dim)?;
        let result = call.allocate_result(mold, self.array.without_dimension(dimension).iter_extents())?;
        let mut masks = self.mask.iter().filter(|mask| mask.rank() > 0).flat_map(|mask| mask.iter_vectors(dimension));
        result.iter_addresses().zip(self.array.iter_vectors(dimension)).try_for_each(|(element, array)| {
            reduce(call, element, &MaskedArray { array, mask: masks.next().or_else(|| self.mask.clone()) })
        })
    }

    pub fn reduce_along_dimension(
        &self,
        call: &mut RoutineCall<'_>,
        dim: i64,
        mold: &Descriptor,
        reduce: impl Fn(&mut RoutineCall<'_>, &MaskedArray) -> Result<ElementBytes>,
    ) -> Result<()> {
        self.for_each_vector(call, dim, mold, |call, element, vector| {
            let value = reduce(call, vector)?;
            call.write_bytes(element, &value)
        })
    }
}
