//! The table entry that says which bytes a library routine reads and writes.

use accsim_sim::Address;
use hashbrown::HashMap;

use super::access::{Access, AccessMode, Array, Shape};
use super::call::NativeCall;
use crate::abi::native::NativeType;
use crate::runtime::integer::decode_integer;
use crate::runtime::{ExecutionError, Result};

/// The variant of a routine that its symbol selects.
#[derive(Clone, Copy)]
pub struct RoutineVariant {
    /// The size in bytes of an element of the data.
    pub element_size: u64,
    pub is_complex: bool,
    /// Whether it belongs to the library's Fortran interface, and not to its C interface.
    pub is_fortran: bool,
}

impl RoutineVariant {
    pub fn new(element_size: u64, is_fortran: bool) -> Self {
        Self { element_size, is_complex: false, is_fortran }
    }

    pub fn get_real_size(self) -> u64 {
        if self.is_complex { self.element_size / 2 } else { self.element_size }
    }
}

pub type DescriptionFunction = fn(&mut ArgumentReader<'_, '_>) -> Result<()>;

#[derive(Clone, Copy)]
pub struct RoutineDescription {
    pub function: DescriptionFunction,
    pub variant: RoutineVariant,
}

/// The accesses that a library performs when it is later given a handle, such as an FFTW plan.
pub type RetainedAccesses = HashMap<u64, Vec<Access>>;

/// Decodes the arguments of a call in order. An integer or a scalar can be passed by value or by reference.
pub struct ArgumentReader<'a, 'c> {
    pub call: &'a mut NativeCall<'c>,
    pub variant: RoutineVariant,
    pub retained_accesses: &'a mut RetainedAccesses,
    /// The number of arguments that have been decoded.
    pub position: usize,
    pub is_row_major: bool,
}

impl ArgumentReader<'_, '_> {
    pub fn add_accesses(&mut self, accesses: impl IntoIterator<Item = Access>) -> Result<()> {
        for mut access in accesses {
            if self.is_row_major {
                access.shape = access.shape.transpose_storage();
            }
            self.call.add_access(&access)?;
        }
        Ok(())
    }

    fn take_index(&mut self) -> Result<usize> {
        let count = self.call.routine.argument_count();
        if self.position == count {
            let name = self.call.name;
            return Err(ExecutionError::program_error(format!("`{name}` expects more arguments than {count}")));
        }
        self.position += 1;
        Ok(self.position - 1)
    }

    /// The bytes of a scalar of `size` bytes.
    fn take_scalar(&mut self, size: u64) -> Result<Vec<u8>> {
        let index = self.take_index()?;
        if !matches!(self.call.get_argument_type(index), NativeType::Address | NativeType::Text) {
            let bytes = self.call.routine.words(index).iter().flat_map(|word| word.to_le_bytes());
            return Ok(bytes.take(size as usize).collect());
        }
        let address = self.call.routine.get_address(index);
        self.read_bytes(address, size)
    }

    fn read_bytes(&mut self, address: Address, len: u64) -> Result<Vec<u8>> {
        self.call.add_access(&Array { address, element_size: len }.read(Shape::contiguous(1)))?;
        Ok(self.call.routine.machine().peek_bytes(address, len).unwrap_or_default().to_vec())
    }

    /// Reads `count` integers of `array`.
    pub fn read_integers(&mut self, array: Array, count: i64) -> Result<Vec<i64>> {
        let bytes = self.read_bytes(array.address, array.element_size.saturating_mul(count.max(0) as u64))?;
        Ok(bytes.chunks(array.element_size as usize).map(decode_integer).collect())
    }

    pub fn take_int(&mut self) -> Result<i64> {
        Ok(decode_integer(&self.take_scalar(4)?))
    }

    pub fn take_long(&mut self) -> Result<i64> {
        Ok(decode_integer(&self.take_scalar(8)?))
    }

    /// A pointer that the library has returned. A Fortran interface passes it by reference.
    pub fn take_handle(&mut self) -> Result<u64> {
        if self.variant.is_fortran {
            return Ok(self.take_long()? as u64);
        }
        Ok(self.take_array()?.address.0)
    }

    /// The first argument of a matrix routine of CBLAS. The Fortran interface has none.
    pub fn take_layout(&mut self) -> Result<()> {
        const ROW_MAJOR: i64 = 101;
        self.is_row_major = !self.variant.is_fortran && self.take_int()? == ROW_MAJOR;
        Ok(())
    }

    /// An option of BLAS or LAPACK, as an upper-case letter.
    pub fn take_flag(&mut self) -> Result<u8> {
        if self.variant.is_fortran {
            return Ok(self.take_scalar(1)?[0].to_ascii_uppercase());
        }
        // CBLAS numbers the transposition from 111, the triangle from 121, the diagonal from 131 and the side from 141.
        Ok(match self.take_int()? {
            111 | 131 => b'N',
            121 | 132 => b'U',
            122 | 141 => b'L',
            142 => b'R',
            _ => b'T',
        })
    }

    /// Whether a scalar of the data's type is nonzero.
    pub fn take_factor(&mut self) -> Result<bool> {
        let part_size = self.variant.get_real_size() as usize;
        Ok(self.take_scalar(self.variant.element_size)?.chunks(part_size).any(is_nonzero_real))
    }

    /// Whether a real scalar is nonzero.
    pub fn take_real_factor(&mut self) -> Result<bool> {
        Ok(is_nonzero_real(&self.take_scalar(self.variant.get_real_size())?))
    }

    pub fn take_array(&mut self) -> Result<Array> {
        let index = self.take_index()?;
        Ok(Array { address: self.call.routine.get_address(index), element_size: self.variant.element_size })
    }

    pub fn take_reals(&mut self) -> Result<Array> {
        Ok(self.take_array()?.with_element_size(self.variant.get_real_size()))
    }

    pub fn take_ints(&mut self) -> Result<Array> {
        Ok(self.take_array()?.with_element_size(4))
    }

    pub fn take_longs(&mut self) -> Result<Array> {
        Ok(self.take_array()?.with_element_size(8))
    }

    /// A result of type `int`. C can pass a null pointer to ignore it.
    pub fn take_int_output(&mut self) -> Result<()> {
        let array = self.take_ints()?;
        self.call.add_access(&array.write(Shape::contiguous(1)).unless_null())
    }

    /// The address and the length of a Fortran string.
    fn take_fortran_text(&mut self) -> Result<Array> {
        let index = self.take_index()?;
        match *self.call.routine.words(index) {
            [address, len] => Ok(Array { address: Address(address), element_size: len }),
            _ => Err(ExecutionError::unsupported(format!("a string without a length, passed to `{}`", self.call.name))),
        }
    }

    /// A string, without its trailing blanks or its terminator.
    pub fn take_text(&mut self) -> Result<Vec<u8>> {
        if self.variant.is_fortran {
            let text = self.take_fortran_text()?;
            return Ok(self.read_bytes(text.address, text.element_size)?.trim_ascii_end().to_vec());
        }
        let address = self.take_array()?.address;
        if address.is_null() {
            return Ok(Vec::new());
        }
        let text = self.call.routine.read_c_string(address)?;
        self.read_bytes(address, text.len() as u64 + 1)?;
        Ok(text)
    }

    pub fn take_text_output(&mut self) -> Result<()> {
        if self.variant.is_fortran {
            let text = self.take_fortran_text()?;
            return self.call.add_access(&text.write(Shape::contiguous(1)));
        }
        let address = self.take_array()?.address;
        self.call.add_remainder(address, AccessMode::WriteString).map(drop)
    }
}

/// `bytes` is an IEEE number in little-endian order, whose sign is its last bit.
fn is_nonzero_real(bytes: &[u8]) -> bool {
    bytes.split_last().is_some_and(|(last, rest)| last << 1 != 0 || rest.iter().any(|&byte| byte != 0))
}

/// Decodes one argument with a method of [`ArgumentReader`].
macro_rules! take_argument {
    ($reader:ident) => {
        $reader.take_int()?
    };
    ($reader:ident $method:ident) => {
        $reader.$method()?
    };
}

/// Defines a function that looks up a name in a table of `"name" (parameters) => accesses` entries.
///
/// A parameter is an `int`, unless it is followed by a colon and the method of [`ArgumentReader`] that decodes it.
/// Arguments after the listed ones are passed as for a routine with no description.
macro_rules! descriptions {
    (
        fn $function:ident |$reader:ident|
        $($($name:literal)|+ ($($parameter:ident $(: $method:ident)?)*) => $accesses:expr,)*
    ) => {
        #[allow(unused_variables, clippy::let_unit_value)]
        fn $function(name: &str) -> Option<$crate::runtime::native::description::DescriptionFunction> {
            match name {
                $($($name)|+ => Some(|$reader| {
                    $(let $parameter = take_argument!($reader $($method)?);)*
                    let accesses = $accesses;
                    $reader.add_accesses(accesses)
                }),)*
                _ => None,
            }
        }
    };
}
