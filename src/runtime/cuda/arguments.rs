//! Decodes arguments, which C passes by value and Fortran by reference.

use accsim_sim::{Address, Async};
use num_complex::Complex64;

use crate::runtime::Result;
use crate::runtime::call::RoutineCall;

/// Reads an integer of `size` bytes. No valid count or handle is also a valid address.
fn get_integer(call: &mut RoutineCall<'_>, index: usize, size: u64) -> Result<i64> {
    let address = call.get_address(index);
    if call.machine().peek_bytes(address, 4).is_some() {
        call.read_integer(address, size)
    } else {
        Ok(address.0 as i64)
    }
}

/// An `int` or a handle. A handle fits in the low half of a Fortran integer of either kind.
pub fn get_int(call: &mut RoutineCall<'_>, index: usize) -> Result<i64> {
    get_integer(call, index, 4)
}

pub fn get_long(call: &mut RoutineCall<'_>, index: usize) -> Result<i64> {
    get_integer(call, index, 8)
}

/// Stores an integer of `size` bytes through the pointer at `index`.
pub fn set_output(call: &mut RoutineCall<'_>, index: usize, size: u64, value: i64) -> Result<()> {
    call.write_integer(call.get_address(index), size, value)
}

/// Runs `kernel` on `queue` of the current device, so that it accesses device memory and is checked for races.
pub fn launch_kernel<T>(
    call: &mut RoutineCall<'_>,
    queue: Async,
    kernel: impl FnOnce(&mut RoutineCall<'_>) -> Result<T>,
) -> Result<T> {
    let site = call.site;
    call.machine().begin_kernel(queue, site);
    let result = kernel(call)?;
    call.machine().end_kernel();
    Ok(result)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ElementType {
    pub is_double: bool,
    pub is_complex: bool,
}

impl ElementType {
    pub fn get_size(self) -> u64 {
        4 << (u8::from(self.is_double) + u8::from(self.is_complex))
    }

    pub fn to_real(self) -> Self {
        Self { is_complex: false, ..self }
    }

    fn get_address(self, array: Address, index: i64) -> Address {
        array.offset(index.wrapping_mul(self.get_size() as i64))
    }

    pub fn load_element(self, call: &mut RoutineCall<'_>, array: Address, index: i64) -> Result<Complex64> {
        let bytes = call.read_bytes(self.get_address(array, index), self.get_size())?;
        let mut parts = [0.0; 2];
        if self.is_double {
            parts.iter_mut().zip(bytes.as_chunks().0).for_each(|(part, &bytes)| *part = f64::from_le_bytes(bytes));
        } else {
            parts
                .iter_mut()
                .zip(bytes.as_chunks().0)
                .for_each(|(part, &bytes)| *part = f32::from_le_bytes(bytes).into());
        }
        Ok(Complex64::new(parts[0], parts[1]))
    }

    pub fn store_element(self, call: &mut RoutineCall<'_>, array: Address, index: i64, value: Complex64) -> Result<()> {
        let address = self.get_address(array, index);
        let len = self.get_size() as usize;
        if self.is_double {
            call.write_bytes(address, &[value.re, value.im].map(f64::to_le_bytes).as_flattened()[..len])
        } else {
            call.write_bytes(address, &[value.re as f32, value.im as f32].map(f32::to_le_bytes).as_flattened()[..len])
        }
    }
}
