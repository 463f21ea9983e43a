//! A runtime routine's access to its arguments, to memory and to the calling program.

use accsim_sim::{Address, ErrorKind, Layout, Machine, Site, Storage};
use num_complex::{Complex32, Complex64};

use super::integer::{decode_integer, encode_integer};
use super::{ExecutionError, ExecutionErrorKind, Result};
use crate::abi::descriptor;
use crate::abi::descriptor::{Descriptor, DescriptorHeader, TypeCode};
use crate::code::LocationKey;
use crate::diagnostics::FindingDetail;

/// The interface through which a routine accesses the machine and calls back into the program.
pub trait RoutineHost {
    fn machine(&mut self) -> &mut Machine;

    /// Stores the `bytes` of a descriptor, with the checks that a pointer assignment needs.
    fn write_descriptor(&mut self, address: Address, bytes: &[u8], site: Site) -> Result<()>;

    /// The procedure and the position of `site`, and of each call that led to it.
    fn format_call_stack(&self, _site: Site) -> Vec<String> {
        Vec::new()
    }

    /// Calls the program's procedure at the address `procedure`.
    fn invoke_procedure(
        &mut self,
        procedure: Address,
        arguments: &[CallbackArgument<'_>],
        site: Site,
    ) -> Result<ReturnValue>;

    /// The symbol of the global variable that starts at `address`.
    fn find_global_symbol(&self, _address: Address) -> Option<&str> {
        None
    }

    /// The locations of the call at `site` and of the calls that led to it, innermost first.
    fn list_call_locations(&self, _site: Site) -> Vec<LocationKey> {
        Vec::new()
    }

    /// Reports a finding after which the run continues.
    fn report_finding(&mut self, _detail: FindingDetail, _site: Site) -> Result<()> {
        Ok(())
    }
}

/// An argument for [`RoutineHost::invoke_procedure`], which is converted to match the callee's parameter.
#[derive(Clone, Copy)]
pub enum CallbackArgument<'a> {
    /// An address, or an integer by value.
    Word(u64),
    /// Passed as the descriptor, as its base address, or as the address and length of a character dummy.
    Descriptor(&'a Descriptor),
}

/// A routine's result: nothing, a number, an address, or the two parts of a complex number.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReturnValue(pub [u64; 2]);

macro_rules! impl_return_value_from {
    ($($ty:ty: $value:pat => $first:expr, $second:expr;)*) => {$(
        impl From<$ty> for ReturnValue {
            fn from($value: $ty) -> Self {
                Self([$first, $second])
            }
        }
    )*};
}

impl_return_value_from! {
    (): () => 0, 0;
    bool: value => value.into(), 0;
    i32: value => value as u64, 0;
    i64: value => value as u64, 0;
    u64: value => value, 0;
    Address: value => value.0, 0;
    f32: value => value.to_bits().into(), 0;
    f64: value => value.to_bits(), 0;
    Complex32: value => value.re.to_bits().into(), value.im.to_bits().into();
    Complex64: value => value.re.to_bits(), value.im.to_bits();
}

/// One call of a runtime routine.
///
/// Arguments are indexed as in the IR, and have been checked against the routine's signature.
/// Accesses go to the executing memory space, host or device, and are all checked.
pub struct RoutineCall<'a> {
    pub host: &'a mut dyn RoutineHost,
    pub site: Site,
    pub words: &'a [u64],
    /// The end index in `words` of each argument.
    pub argument_ends: &'a [u16],
}

impl<'a> RoutineCall<'a> {
    pub fn without_arguments(host: &'a mut dyn RoutineHost, site: Site) -> Self {
        Self { host, site, words: &[], argument_ends: &[] }
    }

    pub fn argument_count(&self) -> usize {
        self.argument_ends.len()
    }

    /// An argument's words: one for a number or address; two for a complex number, or a `boxchar`'s address and length.
    pub fn words(&self, index: usize) -> &[u64] {
        let start = if index == 0 { 0 } else { self.argument_ends[index - 1] };
        &self.words[start.into()..self.argument_ends[index].into()]
    }

    fn get_word(&self, index: usize, part: usize) -> u64 {
        self.words(index)[part]
    }

    /// Returns the integer argument at `index`, sign-extended from any width.
    pub fn get_integer(&self, index: usize) -> i64 {
        self.get_word(index, 0) as i64
    }

    /// Returns the `size_t` argument at `index`.
    pub fn get_size(&self, index: usize) -> u64 {
        self.get_word(index, 0)
    }

    pub fn get_bool(&self, index: usize) -> bool {
        self.get_word(index, 0) != 0
    }

    pub fn get_address(&self, index: usize) -> Address {
        Address(self.get_word(index, 0))
    }

    pub fn get_f32(&self, index: usize) -> f32 {
        f32::from_bits(self.get_word(index, 0) as u32)
    }

    pub fn get_f64(&self, index: usize) -> f64 {
        f64::from_bits(self.get_word(index, 0))
    }

    pub fn get_complex32(&self, index: usize) -> Complex32 {
        Complex32::new(self.get_f32(index), f32::from_bits(self.get_word(index, 1) as u32))
    }

    pub fn get_complex64(&self, index: usize) -> Complex64 {
        Complex64::new(self.get_f64(index), f64::from_bits(self.get_word(index, 1)))
    }

    /// A descriptor passed as `!fir.box`, or by address as `!fir.ref<!fir.box>`; `None` if it is absent or null.
    #[inline]
    pub fn get_optional_descriptor(&mut self, index: usize) -> Result<Option<Descriptor>> {
        match *self.words(index) {
            [0] => Ok(None),
            [address] => self.load_descriptor(Address(address)).map(Some),
            ref words => Ok(Descriptor::from_value(words)),
        }
    }

    #[inline]
    pub fn get_descriptor(&mut self, index: usize) -> Result<Descriptor> {
        self.get_optional_descriptor(index)?.ok_or_else(|| {
            ExecutionError::program_error(format!("argument {} is a required descriptor, but is absent", index + 1))
        })
    }

    pub fn load_descriptor(&mut self, address: Address) -> Result<Descriptor> {
        let site = self.site;
        load_descriptor(self.machine(), address, site)
    }

    pub fn store_descriptor(&mut self, address: Address, value: &Descriptor) -> Result<()> {
        self.host.write_descriptor(address, &descriptor::encode_value(&value.to_value()), self.site)
    }

    pub fn machine(&mut self) -> &mut Machine {
        self.host.machine()
    }

    /// Reads `len` bytes for use in a computation or output. Stale or undefined bytes are reported.
    pub fn read_bytes(&mut self, start: Address, len: u64) -> Result<&[u8]> {
        Ok(self.host.machine().read_bytes(start, len, self.site)?)
    }

    pub fn write_bytes(&mut self, start: Address, bytes: &[u8]) -> Result<()> {
        Ok(self.host.machine().write_bytes(start, bytes, self.site)?)
    }

    /// Calls [`Machine::copy_bytes`]. A compiler-generated copy must instead use [`Machine::relocate_bytes`].
    pub fn copy_bytes(&mut self, destination: Address, source: Address, len: u64) -> Result<()> {
        Ok(self.host.machine().copy_bytes(destination, source, len, self.site)?)
    }

    /// Allocates undefined memory that `fir.freemem` can free. `element_size` is the size of its smallest scalar.
    pub fn allocate_heap(&mut self, len: u64, element_size: u8) -> Result<Address> {
        Ok(self.host.machine().allocate(Layout { len, element_size, is_scalar: false }, Storage::Heap, self.site)?)
    }

    pub fn write_integer(&mut self, address: Address, kind: u64, value: i64) -> Result<()> {
        let bytes = &mut [0; 16][..kind.min(16) as usize];
        encode_integer(value, bytes);
        self.write_bytes(address, bytes)
    }

    pub fn read_integer(&mut self, address: Address, kind: u64) -> Result<i64> {
        self.read_bytes(address, kind).map(decode_integer)
    }

    /// Returns a descriptor for the `boxchar` argument at `index`.
    pub fn get_character_dummy(&self, index: usize) -> Descriptor {
        Descriptor::new_scalar(
            self.get_address(index),
            TypeCode::Character(1),
            self.words(index).get(1).copied().unwrap_or(0),
        )
    }

    /// Assigns `text` to a default character `variable`. Returns false if it was truncated.
    pub fn assign_text(&mut self, variable: &Descriptor, text: &[u8]) -> Result<bool> {
        let copied_len = (text.len() as u64).min(variable.element_bytes);
        let site = self.site;
        self.write_bytes(variable.base, &text[..copied_len as usize])?;
        self.machine().fill_elements(
            variable.base.offset(copied_len as i64),
            b" ",
            variable.element_bytes - copied_len,
            site,
        )?;
        Ok(copied_len == text.len() as u64)
    }

    pub fn read_address(&mut self, location: Address) -> Result<Address> {
        Ok(Address(self.host.machine().load::<8>(location, self.site)?))
    }

    pub fn write_address(&mut self, location: Address, value: Address) -> Result<()> {
        Ok(self.host.machine().store::<8>(location, value.0, self.site)?)
    }

    pub fn fill_bytes(&mut self, start: Address, byte: u8, len: u64) -> Result<()> {
        Ok(self.host.machine().fill_elements(start, &[byte], len, self.site)?)
    }

    /// Reads `len` bytes that may include the padding of a struct. Stale bytes are reported, and undefined ones are not.
    pub fn read_raw_bytes(&mut self, start: Address, len: u64) -> Result<Vec<u8>> {
        let buffer = self.allocate_heap(len, 1)?;
        self.copy_bytes(buffer, start, len)?;
        let bytes = self.machine().peek_bytes(buffer, len).unwrap_or_default().to_vec();
        self.free_heap(buffer).map(|()| bytes)
    }

    /// Reads at most `max_len` bytes at `start`, and stops at the first for which `predicate` is false.
    pub fn read_while(&mut self, start: Address, max_len: u64, predicate: impl Fn(u8) -> bool) -> Result<Vec<u8>> {
        const CHUNK_SIZE: usize = 16;
        let site = self.site;
        let machine = self.machine();
        let mut bytes = Vec::with_capacity(4 * CHUNK_SIZE);
        while let Some(chunk) = machine.try_read_fast_path(start.offset(bytes.len() as i64), CHUNK_SIZE as u64)
            && (bytes.len() + CHUNK_SIZE) as u64 <= max_len
            && chunk.iter().all(|&byte| predicate(byte))
        {
            bytes.extend_from_slice(chunk);
        }
        while (bytes.len() as u64) < max_len
            && let byte = machine.load::<1>(start.offset(bytes.len() as i64), site)? as u8
            && predicate(byte)
        {
            bytes.push(byte);
        }
        Ok(bytes)
    }

    /// Reads the NUL-terminated string at `start`, without its terminator.
    pub fn read_c_string(&mut self, start: Address) -> Result<Vec<u8>> {
        self.read_while(start, u64::MAX, |byte| byte != 0)
    }

    /// Reads the string that is the argument at `index`.
    pub fn get_c_string(&mut self, index: usize) -> Result<Vec<u8>> {
        self.read_c_string(self.get_address(index))
    }

    /// Writes `text` and a terminator.
    pub fn write_c_string(&mut self, start: Address, text: &[u8]) -> Result<()> {
        self.write_bytes(start, &[text, &[0]].concat())
    }

    /// Allocates a copy of `bytes` that is never freed. `storage` is `Static` or `Constant`.
    pub fn allocate_static(&mut self, bytes: &[u8], storage: Storage) -> Result<Address> {
        let len = bytes.len() as u64;
        let base = self.host.machine().allocate(Layout::bytes(len), storage, self.site)?;
        self.machine().initialize_static(base, len, |contents| contents.copy_from_slice(bytes));
        Ok(base)
    }

    /// Allocates `len` bytes whose type is unknown.
    pub fn allocate_untyped(&mut self, len: u64) -> Result<Address> {
        self.allocate_heap(len, 1 << len.trailing_zeros().min(3))
    }

    /// Allocates `len` bytes as C's `malloc` does: the result is null if memory is exhausted.
    pub fn allocate_or_null(&mut self, len: u64) -> Result<Address> {
        self.allocate_untyped(len).or_else(|error| match &*error.0 {
            ExecutionErrorKind::Machine(cause) if matches!(cause.kind(), ErrorKind::OutOfMemory { .. }) => {
                Ok(Address::NULL)
            }
            _ => Err(error),
        })
    }

    /// Frees the allocation at `base`, unless `base` is null.
    pub fn free_heap(&mut self, base: Address) -> Result<()> {
        if base.is_null() { Ok(()) } else { Ok(self.host.machine().deallocate(base, self.site)?) }
    }
}

/// Reads the descriptor at `address`, of any rank.
#[inline]
pub(super) fn load_descriptor(machine: &mut Machine, address: Address, site: Site) -> Result<Descriptor> {
    let header = DescriptorHeader(machine.load::<8>(address.offset(16), site)?);
    Descriptor::from_memory(machine.read_bytes(address, header.size(), site)?)
        .ok_or_else(|| ExecutionError::program_error("a descriptor is used before it is established"))
}
