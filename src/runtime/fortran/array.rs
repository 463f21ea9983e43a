//! Iterates over, copies and allocates the arrays that descriptors describe.

use accsim_sim::{Address, Taint};
use smallvec::SmallVec;

use crate::abi::descriptor::{Descriptor, DescriptorAttribute, Dimension, TypeCode};
use crate::runtime::call::RoutineCall;
use crate::runtime::integer::decode_integer;
use crate::runtime::{ExecutionError, Result};

impl Descriptor {
    /// The address of each element, in array element order.
    pub(super) fn iter_addresses(&self) -> impl Iterator<Item = Address> + use<> {
        let size = self.element_bytes;
        self.iter_runs().flat_map(move |(start, count)| {
            (0..count).map(move |position| start.offset(position.wrapping_mul(size) as i64))
        })
    }

    pub(super) fn iter_extents(&self) -> impl DoubleEndedIterator<Item = i64> + Clone {
        self.dimensions.iter().map(|dimension| dimension.extent.max(0))
    }

    pub(super) fn compute_byte_count(&self) -> u64 {
        self.element_count().saturating_mul(self.element_bytes)
    }

    /// A scalar of the same type at `base`.
    pub(super) fn to_scalar_at(&self, base: Address) -> Self {
        Self { type_info: self.type_info, ..Self::new_scalar(base, self.ty, self.element_bytes) }
    }

    /// A contiguous array of the same type at the same address, with lower bounds of one.
    pub(in crate::runtime) fn with_extents(&self, extents: impl IntoIterator<Item = i64>) -> Self {
        let dimensions = extents.into_iter().map(|extent| Dimension { lower: 1, extent, stride: 0 }).collect();
        let mut shaped = Self { dimensions, ..self.to_scalar_at(self.base) };
        shaped.pack_strides();
        shaped
    }

    pub(super) fn pack_strides(&mut self) {
        let mut stride = self.element_bytes as i64;
        for dimension in &mut self.dimensions {
            dimension.extent = dimension.extent.max(0);
            dimension.stride = stride;
            stride = stride.wrapping_mul(dimension.extent);
        }
    }

    /// The section with `count` subscripts along `dimension`, starting at the zero-based index `start`.
    pub(super) fn slice_dimension(&self, dimension: usize, start: i64, count: i64) -> Self {
        let mut slice = self.clone();
        slice.base = self.base.offset(start.wrapping_mul(self.dimensions[dimension].stride));
        slice.dimensions[dimension].extent = count;
        slice
    }

    /// The array of the first elements of the vectors along `dimension`.
    pub(super) fn without_dimension(&self, dimension: usize) -> Self {
        let mut rest = self.clone();
        rest.dimensions.remove(dimension);
        rest
    }

    /// The vectors along a dimension, in the array element order of the other dimensions.
    pub(super) fn iter_vectors(&self, dimension: usize) -> impl Iterator<Item = Self> {
        let vector = move |base| Self {
            dimensions: SmallVec::from_elem(self.dimensions[dimension], 1),
            ..self.to_scalar_at(base)
        };
        self.without_dimension(dimension).iter_addresses().map(vector)
    }

    /// Copies the dynamic type and length of `other`.
    pub(super) fn copy_type_from(&mut self, other: &Self) {
        self.ty = other.ty;
        self.element_bytes = other.element_bytes;
        self.type_info = self.type_info.map(|_| other.type_info.unwrap_or_default());
    }

    /// Converts the `DIM=` argument `dim` to a zero-based index.
    pub(super) fn get_dimension_index(&self, dim: i64) -> Result<usize> {
        let index = (1..=self.rank() as i64).contains(&dim).then(|| dim as usize - 1);
        index.ok_or_else(|| {
            ExecutionError::program_error(format!("DIM={dim} is out of range for an array of rank {}", self.rank()))
        })
    }

    pub(super) fn check_conformance(&self, other: &Self, operand_name: &str) -> Result<()> {
        if other.rank() == 0 || self.iter_extents().eq(other.iter_extents()) {
            return Ok(());
        }
        let [required, actual] = [self, other].map(|array| array.iter_extents().collect::<Vec<_>>());
        Err(ExecutionError::program_error(format!(
            "{operand_name} has shape {actual:?}, but the expected shape is {required:?}"
        )))
    }
}

impl Dimension {
    pub(super) fn from_bounds(lower: i64, upper: i64) -> Self {
        let extent = upper.saturating_sub(lower).saturating_add(1).max(0);
        Self { lower: if extent == 0 { 1 } else { lower }, extent, stride: 0 }
    }

    /// The result of LBOUND.
    pub(super) fn get_lbound(self) -> i64 {
        if self.extent == 0 { 1 } else { self.lower }
    }
}

/// The origin of a copy. A compiler-generated copy propagates stale bytes, which are reported when they are used.
#[derive(Clone, Copy)]
pub(super) enum CopyOrigin {
    Program,
    Compiler,
}

impl RoutineCall<'_> {
    fn copy_range(&mut self, origin: CopyOrigin, to: Address, from: Address, len: u64) -> Result<()> {
        let site = self.site;
        match origin {
            CopyOrigin::Program => self.copy_bytes(to, from, len),
            CopyOrigin::Compiler => Ok(self.machine().relocate_bytes(to, from, len, site)?),
        }
    }

    /// Copies elements of equal size in array element order, until either array ends. A scalar `from` is broadcast.
    pub(super) fn copy_elements(&mut self, origin: CopyOrigin, to: &Descriptor, from: &Descriptor) -> Result<()> {
        let size = to.element_bytes;
        if from.rank() == 0 {
            return self.broadcast_scalar(origin, to, from.base);
        }
        let mut sources = from.iter_runs();
        let mut source = Address::NULL;
        let mut available = 0;
        for (mut target, mut required) in to.iter_runs() {
            while required > 0 {
                if available == 0 {
                    let Some(run) = sources.next() else { return Ok(()) };
                    (source, available) = run;
                }
                let count = required.min(available);
                let len = count.saturating_mul(size);
                self.copy_range(origin, target, source, len)?;
                target = target.offset(len as i64);
                source = source.offset(len as i64);
                required -= count;
                available -= count;
            }
        }
        Ok(())
    }

    fn broadcast_scalar(&mut self, origin: CopyOrigin, to: &Descriptor, from: Address) -> Result<()> {
        let site = self.site;
        let size = to.element_bytes;
        let machine = self.host.machine();
        let loaded = match size {
            _ if to.element_count() < 2 => None,
            1 => Some(machine.load_tainted::<1>(from, site)?),
            4 => Some(machine.load_tainted::<4>(from, site)?),
            8 => Some(machine.load_tainted::<8>(from, site)?),
            _ => None,
        };
        match loaded {
            Some((value, Taint::CLEAN)) => self.fill_array(to, &value.to_le_bytes()[..size as usize]),
            _ => to.iter_addresses().try_for_each(|element| self.copy_range(origin, element, from, size)),
        }
    }

    /// Repeats `pattern` over all the bytes of `array`.
    pub(super) fn fill_array(&mut self, array: &Descriptor, pattern: &[u8]) -> Result<()> {
        let site = self.site;
        array.iter_runs().try_for_each(|(start, count)| match count.saturating_mul(array.element_bytes) {
            0 => Ok(()),
            len if len == pattern.len() as u64 => self.write_bytes(start, pattern),
            len => Ok(self.machine().fill_elements(start, pattern, len / pattern.len() as u64, site)?),
        })
    }

    /// Reads each element in array element order.
    #[inline]
    pub(super) fn for_each_element(&mut self, array: &Descriptor, mut visit: impl FnMut(&[u8])) -> Result<()> {
        for (start, count) in array.iter_runs() {
            match array.element_bytes {
                0 => (0..count).for_each(|_| visit(&[])),
                size => {
                    self.read_bytes(start, count.saturating_mul(size))?.chunks_exact(size as usize).for_each(&mut visit)
                }
            }
        }
        Ok(())
    }

    pub(super) fn read_elements<T>(&mut self, array: &Descriptor, decode: impl Fn(&[u8]) -> T) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.for_each_element(array, |bytes| values.push(decode(bytes)))?;
        Ok(values)
    }

    pub(super) fn read_integers(&mut self, array: &Descriptor) -> Result<Vec<i64>> {
        self.read_elements(array, decode_integer)
    }

    pub(super) fn read_array_bytes(&mut self, array: &Descriptor) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for (start, count) in array.iter_runs() {
            bytes.extend(self.read_bytes(start, count.saturating_mul(array.element_bytes))?);
        }
        Ok(bytes)
    }

    /// Writes `bytes` to the start of `array`, in array element order.
    pub(super) fn write_array_bytes(&mut self, array: &Descriptor, mut bytes: &[u8]) -> Result<()> {
        for (start, count) in array.iter_runs() {
            let run;
            (run, bytes) = bytes.split_at((count.saturating_mul(array.element_bytes) as usize).min(bytes.len()));
            self.write_bytes(start, run)?;
        }
        Ok(())
    }

    /// Writes `values` to the first elements of an integer `array`, which may be a scalar.
    pub(super) fn write_integers(&mut self, array: &Descriptor, values: impl IntoIterator<Item = i64>) -> Result<()> {
        array
            .iter_addresses()
            .zip(values)
            .try_for_each(|(position, value)| self.write_integer(position, array.element_bytes, value))
    }

    /// Allocates contiguous storage for `array`, and sets its base address and strides.
    pub(super) fn allocate_array(&mut self, array: &mut Descriptor) -> Result<()> {
        array.pack_strides();
        array.base = self.allocate_heap(array.compute_byte_count(), array.ty.scalar_size())?;
        Ok(())
    }

    /// A contiguous shallow copy, with the same bounds.
    pub(super) fn duplicate_array(&mut self, origin: CopyOrigin, array: &Descriptor) -> Result<Descriptor> {
        let mut copy = array.clone();
        self.allocate_array(&mut copy)?;
        self.copy_elements(origin, &copy, array)?;
        Ok(copy)
    }

    /// Allocates a function's result, whose descriptor is the first argument, with the type of `mold`.
    pub(super) fn allocate_result(
        &mut self,
        mold: &Descriptor,
        extents: impl IntoIterator<Item = i64>,
    ) -> Result<Descriptor> {
        let derived = self.get_descriptor(0)?.type_info.map(|_| mold.type_info.unwrap_or_default());
        let mut result = Descriptor {
            attribute: DescriptorAttribute::Allocatable,
            type_info: derived,
            ..mold.with_extents(extents)
        };
        self.allocate_array(&mut result)?;
        self.store_descriptor(self.get_address(0), &result)?;
        Ok(result)
    }

    /// Applies `update` to the descriptor that argument 0 points to.
    pub(super) fn update_descriptor(&mut self, update: impl FnOnce(&mut Descriptor)) -> Result<()> {
        let mut descriptor = self.get_descriptor(0)?;
        update(&mut descriptor);
        self.store_descriptor(self.get_address(0), &descriptor)
    }

    /// The optional descriptor at `index`. An unallocated or disassociated argument is also absent.
    #[inline]
    pub(super) fn get_present_descriptor(&mut self, index: usize) -> Result<Option<Descriptor>> {
        Ok(self.get_optional_descriptor(index)?.filter(|descriptor| !descriptor.base.is_null()))
    }
}

/// A scalar descriptor with no data, for use as a mold. `ty` is an intrinsic type other than character.
pub(super) fn create_intrinsic_mold(ty: TypeCode) -> Descriptor {
    let bytes = match ty {
        TypeCode::Complex(kind) => 2 * get_real_size(kind),
        TypeCode::Real(kind) => get_real_size(kind),
        _ => ty.scalar_size().into(),
    };
    Descriptor::new_scalar(Address::NULL, ty, bytes)
}

fn get_real_size(kind: u8) -> u64 {
    match kind {
        3 => 2,
        10 => 16,
        _ => kind.into(),
    }
}
