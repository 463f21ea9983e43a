//! flang's tables of derived types, laid out as its module `__fortran_type_info` declares them.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use accsim_sim::Address;
use hashbrown::HashMap;

use super::FortranRuntime;
use super::array::create_intrinsic_mold;
use crate::abi::descriptor::{Descriptor, DescriptorAttribute, Dimension, TypeCode};
use crate::runtime::call::RoutineCall;
use crate::runtime::integer::decode_integer;
use crate::runtime::{ExecutionError, Result};

/// The decoded types, by the address of their type information.
pub type DerivedTypeCache = RefCell<HashMap<Address, Rc<DerivedTypeInfo>>>;

/// Byte strings, each with its offset in an object.
pub type ByteRuns = Vec<(i64, Vec<u8>)>;

pub struct DerivedTypeInfo {
    pub address: Address,
    pub size: u64,
    /// The parent component, if there is one, comes first.
    pub components: Vec<ComponentInfo>,
    pub has_parent: bool,
    /// The offset and initial target of each procedure pointer component.
    pub procedure_pointers: Vec<(i64, Address)>,
    bindings: Vec<Address>,
    special_procedures: Vec<SpecialProcedure>,
    pub needs_initialization: bool,
    /// What default initialization stores. It is computed on first use.
    pub default_value: OnceCell<ByteRuns>,
    pub needs_destruction: bool,
    pub needs_finalization: bool,
    /// Whether the type, or a component at any depth, has defined assignment.
    pub has_defined_assignment: bool,
}

pub struct ComponentInfo {
    pub name: String,
    pub offset: i64,
    /// The data's descriptor with a null base. For a pointer or an allocatable, its disassociated descriptor.
    pub descriptor: Descriptor,
    /// The address of the default initializer, or null.
    pub initial_value: Address,
}

/// The role of a special type-bound procedure.
#[derive(Clone, Copy)]
pub enum SpecialProcedureKind {
    ScalarAssignment,
    ElementalAssignment,
    DefinedIo { input: bool, formatted: bool },
    ElementalFinal,
    AssumedRankFinal,
    Final { rank: usize },
}

impl SpecialProcedureKind {
    pub fn to_code(self) -> u8 {
        match self {
            Self::ScalarAssignment => 1,
            Self::ElementalAssignment => 2,
            Self::DefinedIo { input, formatted } => 3 + 2 * u8::from(!input) + u8::from(!formatted),
            Self::ElementalFinal => 7,
            Self::AssumedRankFinal => 8,
            Self::Final { rank } => 9 + rank as u8,
        }
    }
}

#[derive(Clone, Copy)]
pub struct SpecialProcedure {
    code: u8,
    pub procedure: Address,
    /// The index of the binding, which a type extension can override.
    binding: Option<usize>,
    /// For a final procedure: it requires contiguous data. For defined I/O: its default integers have 64 bits.
    pub has_special_case_flag: bool,
}

impl SpecialProcedure {
    pub fn resolve_address(&self, dynamic: &DerivedTypeInfo) -> Address {
        self.binding.and_then(|index| dynamic.bindings.get(index).copied()).unwrap_or(self.procedure)
    }
}

impl DerivedTypeInfo {
    pub fn find_special_procedure(&self, kind: SpecialProcedureKind) -> Option<SpecialProcedure> {
        self.special_procedures.iter().find(|special| special.code == kind.to_code()).copied()
    }

    pub fn get_parent_component(&self) -> Option<&ComponentInfo> {
        self.components.first().filter(|_| self.has_parent)
    }

    pub fn create_mold(&self) -> Descriptor {
        Descriptor {
            type_info: Some(self.address),
            ..Descriptor::new_scalar(Address::NULL, TypeCode::Derived, self.size)
        }
    }
}

impl ComponentInfo {
    pub fn is_data(&self) -> bool {
        self.descriptor.attribute == DescriptorAttribute::Other
    }

    pub fn is_allocatable(&self) -> bool {
        self.descriptor.attribute == DescriptorAttribute::Allocatable
    }

    /// The component's size in bytes within an object.
    pub fn compute_size(&self) -> u64 {
        if self.is_data() { self.descriptor.compute_byte_count() } else { self.descriptor.header().size() }
    }

    /// A data component of the object at `object`.
    pub fn select_in_object(&self, object: Address) -> Descriptor {
        Descriptor { base: object.offset(self.offset), ..self.descriptor.clone() }
    }

    /// A data component of every element of an array, with the component's own dimensions first.
    pub fn select_in_array(&self, array: &Descriptor) -> Descriptor {
        let mut all = self.select_in_object(array.base);
        all.dimensions.extend(&array.dimensions);
        all
    }

    /// The target of a pointer or allocatable component, if it has one.
    pub fn load_target(&self, call: &mut RoutineCall<'_>, object: Address) -> Result<Option<Descriptor>> {
        let descriptor_address = object.offset(self.offset);
        if call.read_integer(descriptor_address, 8)? == 0 {
            Ok(None)
        } else {
            call.load_descriptor(descriptor_address).map(Some)
        }
    }
}

impl FortranRuntime<'_> {
    /// The dynamic type of an object, if it is derived.
    pub(super) fn get_dynamic_type(
        &self,
        call: &mut RoutineCall<'_>,
        object: &Descriptor,
    ) -> Result<Option<Rc<DerivedTypeInfo>>> {
        let address = object.type_info.filter(|address| object.ty == TypeCode::Derived && !address.is_null());
        address.map(|address| self.load_derived_type(call, address)).transpose()
    }

    pub(super) fn load_derived_type(
        &self,
        call: &mut RoutineCall<'_>,
        address: Address,
    ) -> Result<Rc<DerivedTypeInfo>> {
        if let Some(cached) = self.types.borrow().get(&address) {
            return Ok(Rc::clone(cached));
        }
        let decoded = Rc::new(decode_type(call, address)?);
        self.types.borrow_mut().insert(address, Rc::clone(&decoded));
        Ok(decoded)
    }
}

/// Converts flang's `TypeCategory` and a `kind` to a type code.
pub fn decode_type_code(category: i64, kind: i64) -> TypeCode {
    use TypeCode::*;
    let categories = [Integer, Unsigned, Real, Complex, Character, Logical];
    categories.get(category as usize).map_or(Derived, |category| category(kind as u8))
}

/// Reads `len` bytes of a compiler-generated table, with no shadow check, since host and device code share it.
pub fn read_table(call: &mut RoutineCall<'_>, start: Address, len: u64) -> Result<Vec<u8>> {
    let bytes = if len == 0 { Some(&[][..]) } else { call.machine().peek_bytes(start, len) };
    bytes.map(<[u8]>::to_vec).ok_or_else(|| ExecutionError::program_error("an object's type information is not valid"))
}

pub fn decode_word(bytes: &[u8], offset: usize) -> i64 {
    decode_integer(&bytes[offset..offset + 8])
}

pub fn decode_pointer(bytes: &[u8], offset: usize) -> Address {
    Address(decode_word(bytes, offset) as u64)
}

/// The contiguous target of the descriptor at the start of `bytes`.
fn read_table_target(call: &mut RoutineCall<'_>, bytes: &[u8]) -> Result<Vec<u8>> {
    match Descriptor::from_memory(bytes).filter(|descriptor| !descriptor.base.is_null()) {
        Some(target) => read_table(call, target.base, target.compute_byte_count()),
        None => Ok(Vec::new()),
    }
}

fn decode_type(call: &mut RoutineCall<'_>, address: Address) -> Result<DerivedTypeInfo> {
    let bytes = read_table(call, address, 433)?;
    if !decode_pointer(&bytes, 184).is_null() {
        return Err(ExecutionError::unsupported("a derived type with length parameters"));
    }
    let special = |entry: &[u8; 16]| SpecialProcedure {
        code: entry[0],
        procedure: decode_pointer(entry, 8),
        binding: usize::from(entry[2]).checked_sub(1),
        has_special_case_flag: entry[3] != 0,
    };
    let components = read_table_target(call, &bytes[232..])?;
    Ok(DerivedTypeInfo {
        address,
        size: decode_word(&bytes, 88) as u64,
        bindings: read_table_target(call, &bytes)?
            .as_chunks::<32>()
            .0
            .iter()
            .map(|entry| decode_pointer(entry, 0))
            .collect(),
        components: components
            .as_chunks::<256>()
            .0
            .iter()
            .map(|entry| decode_component(call, entry))
            .collect::<Result<_>>()?,
        procedure_pointers: read_table_target(call, &bytes[296..])?
            .as_chunks::<40>()
            .0
            .iter()
            .map(|entry| (decode_word(entry, 24), decode_pointer(entry, 32)))
            .collect(),
        special_procedures: read_table_target(call, &bytes[360..])?.as_chunks::<16>().0.iter().map(special).collect(),
        has_parent: bytes[428] != 0,
        needs_initialization: bytes[429] == 0,
        default_value: OnceCell::new(),
        needs_destruction: bytes[430] == 0,
        needs_finalization: bytes[431] == 0,
        has_defined_assignment: bytes[432] == 0,
    })
}

fn decode_component(call: &mut RoutineCall<'_>, bytes: &[u8]) -> Result<ComponentInfo> {
    let genre = bytes[24];
    let ty = decode_type_code(bytes[25].into(), bytes[26].into());
    let rank = bytes[27];
    let length = decode_word(bytes, 48).max(0) as u64;
    let derived = decode_pointer(bytes, 56);
    let mut descriptor = create_intrinsic_mold(ty);
    match ty {
        TypeCode::Character(kind) => descriptor.element_bytes = length.saturating_mul(kind.into()),
        TypeCode::Derived if derived.is_null() => {
            descriptor.ty = TypeCode::Other;
            descriptor.element_bytes = 0;
            descriptor.type_info = Some(derived);
        }
        TypeCode::Derived => {
            let size = decode_word(&read_table(call, derived.offset(88), 8)?, 0) as u64;
            descriptor.element_bytes = size;
            descriptor.type_info = Some(derived);
        }
        _ => {}
    }
    descriptor.attribute = match genre {
        1 => DescriptorAttribute::Other,
        2 | 5 => DescriptorAttribute::Pointer,
        _ => DescriptorAttribute::Allocatable,
    };
    let bounds = read_table_target(call, &bytes[160..])?;
    descriptor.dimensions = bounds
        .as_chunks::<32>()
        .0
        .iter()
        .map(|entry| Dimension::from_bounds(decode_word(entry, 8), decode_word(entry, 24)))
        .collect();
    descriptor.dimensions.resize(rank.into(), Dimension::from_bounds(1, 0));
    descriptor.pack_strides();
    let name = String::from_utf8_lossy_owned(read_table_target(call, bytes)?);
    Ok(ComponentInfo { name, offset: decode_word(bytes, 32), descriptor, initial_value: decode_pointer(bytes, 248) })
}
