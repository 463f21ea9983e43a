//! The layout of each type in memory and in slots, as on a 64-bit Linux host.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;

use crate::abi::descriptor::{FIXED_WORDS, MAX_RANK};
use crate::abi::{MAX_MEMREF_RANK, mangling};
use crate::code::{Result, UnsupportedFeature, Width};
use crate::ir::{FloatKind, RecordId, Type, TypeKind, TypeTable};

/// The maximum number of scalars in a struct value that is held in slots.
const MAX_STRUCT_SCALARS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeSize {
    pub bytes: u64,
    pub align: u64,
    /// The size in bytes of the smallest scalar in the type.
    pub element_size: u8,
}

impl TypeSize {
    fn from_scalar_size(bytes: u64) -> Self {
        Self { bytes, align: bytes, element_size: bytes.min(8) as u8 }
    }

    fn repeat(self, count: u64) -> Self {
        Self { bytes: self.bytes.saturating_mul(count), ..self }
    }
}

#[derive(Debug)]
pub struct CompositeLayout {
    pub size: TypeSize,
    /// The offset and type of each field.
    pub fields: Vec<(u64, Type)>,
}

/// The representation of a value in slots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SlotRepresentation {
    /// One number per slot. They are consecutive in memory.
    Numbers(Width, usize),
    Descriptor {
        words: usize,
    },
    /// The fields' words, one field after another.
    Tuple(Vec<Type>),
    /// One slot for each scalar of an LLVM struct, with its offset and width in memory.
    Scalars(Vec<(u64, Width)>),
    /// The address of a copy.
    Memory,
    /// Words that cannot be stored: a shape, bounds or a token.
    Abstract(usize),
}

pub struct LayoutTable<'m> {
    types: &'m TypeTable,
    /// `None` while the layout is being computed.
    records: RefCell<HashMap<RecordId, Option<Rc<CompositeLayout>>>>,
    /// The slots that a value of each type takes.
    words: Vec<usize>,
}

impl<'m> LayoutTable<'m> {
    pub fn new(types: &'m TypeTable) -> Self {
        let mut layouts = Self { types, records: RefCell::default(), words: Vec::new() };
        for ty in types.iter() {
            layouts.words.push(match layouts.get_representation(ty) {
                Ok(
                    SlotRepresentation::Numbers(_, words)
                    | SlotRepresentation::Descriptor { words }
                    | SlotRepresentation::Abstract(words),
                ) => words,
                Ok(SlotRepresentation::Tuple(fields)) => {
                    fields.iter().map(|&field| layouts.get_slot_count(field)).fold(0, usize::saturating_add)
                }
                Ok(SlotRepresentation::Scalars(scalars)) => scalars.len(),
                Ok(SlotRepresentation::Memory) | Err(_) => 1,
            });
        }
        layouts
    }

    pub fn compute_size(&self, ty: Type) -> Result<TypeSize> {
        Ok(match &self.types[ty] {
            TypeKind::Integer { bits, .. } => {
                TypeSize::from_scalar_size(u64::from(bits.div_ceil(8)).next_power_of_two())
            }
            TypeKind::Float(FloatKind::F16 | FloatKind::Bf16) => TypeSize::from_scalar_size(2),
            TypeKind::Float(FloatKind::F32) => TypeSize::from_scalar_size(4),
            TypeKind::Float(FloatKind::F80 | FloatKind::F128) => TypeSize::from_scalar_size(16),
            TypeKind::Logical(kind) => TypeSize::from_scalar_size((*kind).max(1).into()),
            TypeKind::Complex(part) => self.compute_size(*part)?.repeat(2),
            TypeKind::Char { kind, len: Some(len) } => {
                TypeSize::from_scalar_size((*kind).max(1).into()).repeat(*len as u64)
            }
            TypeKind::Array { shape: Some(shape), element } if shape.iter().all(Option::is_some) => {
                shape.iter().flatten().fold(self.compute_size(*element)?, |size, &extent| size.repeat(extent as u64))
            }
            TypeKind::LlvmArray { count, element } => self.compute_size(*element)?.repeat(*count),
            TypeKind::Record(_) | TypeKind::Tuple(_) | TypeKind::LlvmStruct { .. } => {
                self.get_composite_layout(ty)?.size
            }
            TypeKind::Vector { .. } if let Some((count, element)) = self.types.find_vector_layout(ty) => {
                let size = self.compute_size(element)?.repeat(count.next_power_of_two() as u64);
                TypeSize { align: size.bytes, ..size }
            }
            TypeKind::Box { .. } => {
                let rank = if self.is_untyped_box(ty) { 0 } else { self.find_rank(ty).unwrap_or(MAX_RANK) };
                TypeSize::from_scalar_size(8).repeat(3 + 3 * rank as u64 + 2 * u64::from(self.has_addendum(ty)))
            }
            TypeKind::Char { .. } | TypeKind::Array { .. } | TypeKind::None => {
                return Err(UnsupportedFeature::new("an object whose size the IR does not give"));
            }
            _ => match self.get_representation(ty)? {
                SlotRepresentation::Numbers(width, count) => {
                    TypeSize::from_scalar_size(width.byte_count().into()).repeat(count as u64)
                }
                _ => return Err(UnsupportedFeature::new("a value of this type in memory")),
            },
        })
    }

    /// The layout of a record or a tuple.
    pub fn get_composite_layout(&self, ty: Type) -> Result<Rc<CompositeLayout>> {
        let id = match &self.types[ty] {
            TypeKind::Tuple(fields) => return self.compute_composite_layout(fields.iter().copied(), false),
            TypeKind::LlvmStruct { fields, is_packed, .. } => {
                return self.compute_composite_layout(fields.iter().copied(), *is_packed);
            }
            TypeKind::Record(id) => *id,
            _ => return Err(UnsupportedFeature::new("a member of a type that is not a derived type")),
        };
        if let Some(known) = self.records.borrow().get(&id) {
            return known
                .clone()
                .ok_or_else(|| UnsupportedFeature::new("a derived type whose size the IR does not give"));
        }
        let record = self.types.get_record(id);
        if !record.len_parameters.is_empty() {
            return Err(UnsupportedFeature::new("a derived type with length parameters"));
        }
        self.records.borrow_mut().insert(id, None);
        let composite = self.compute_composite_layout(record.fields.iter().map(|&(_, field)| field), record.packed)?;
        self.records.borrow_mut().insert(id, Some(composite.clone()));
        Ok(composite)
    }

    fn compute_composite_layout(
        &self,
        types: impl Iterator<Item = Type>,
        is_packed: bool,
    ) -> Result<Rc<CompositeLayout>> {
        let mut size = TypeSize { bytes: 0, align: 1, element_size: 8 };
        let mut fields = Vec::new();
        let round_up = |bytes: u64, align| bytes.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        for ty in types {
            let field = self.compute_size(ty)?;
            let align = if is_packed { 1 } else { field.align };
            let offset = round_up(size.bytes, align);
            fields.push((offset, ty));
            size = TypeSize {
                bytes: offset.saturating_add(field.bytes),
                align: size.align.max(align),
                element_size: size.element_size.min(field.element_size),
            };
        }
        size.bytes = round_up(size.bytes, size.align);
        Ok(Rc::new(CompositeLayout { size, fields }))
    }

    /// The size of the smallest number in data of this type, whatever its extents and length.
    pub fn get_element_size(&self, ty: Type) -> u8 {
        match self.types[self.types.get_element_type(ty)] {
            TypeKind::Char { kind, .. } => kind,
            _ => self.compute_size(self.types.get_element_type(ty)).map_or(1, |size| size.element_size),
        }
    }

    pub fn get_representation(&self, ty: Type) -> Result<SlotRepresentation> {
        let number = |bytes: u64| match Width::from_integer_size(bytes.min(8) as u8) {
            Some(width) if bytes <= 16 => Ok(SlotRepresentation::Numbers(width, bytes.div_ceil(8) as usize)),
            _ => Err(UnsupportedFeature::new(format!("a number of {bytes} bytes"))),
        };
        let words = |count| Ok(SlotRepresentation::Numbers(Width::Word, count));
        match &self.types[ty] {
            TypeKind::Float(FloatKind::F32) => Ok(SlotRepresentation::Numbers(Width::F32, 1)),
            TypeKind::Float(FloatKind::F64) | TypeKind::Index | TypeKind::Function { .. } => words(1),
            TypeKind::Pointer { .. } | TypeKind::LlvmPointer(_) => words(1),
            TypeKind::BoxProc(_) | TypeKind::TypeDescriptor(_) => words(1),
            TypeKind::Integer { .. } | TypeKind::Float(_) | TypeKind::Logical(_) => {
                number(self.compute_size(ty)?.bytes)
            }
            TypeKind::Char { len: Some(1), .. } => number(self.compute_size(ty)?.bytes),
            TypeKind::Complex(part) => match self.get_representation(*part)? {
                SlotRepresentation::Numbers(width, count) => Ok(SlotRepresentation::Numbers(width, 2 * count)),
                _ => Err(UnsupportedFeature::new("a complex number of this type")),
            },
            TypeKind::BoxChar(_) => words(2),
            TypeKind::MemRef { shape: Some(shape), .. } => words(2 + 2 * shape.len()),
            TypeKind::MemRef { shape: None, .. } => words(3 + 2 * MAX_MEMREF_RANK),
            TypeKind::Box { .. } => {
                Ok(SlotRepresentation::Descriptor { words: FIXED_WORDS + 3 * self.find_rank(ty).unwrap_or(MAX_RANK) })
            }
            TypeKind::Tuple(fields) => Ok(SlotRepresentation::Tuple(fields.clone())),
            // `c_ptr` and `c_funptr` pass to and from C as addresses.
            TypeKind::Record(id) if mangling::is_c_pointer_type(self.types.get_record_name(*id)) => {
                if self.compute_size(ty)?.bytes == 8 { words(1) } else { Ok(SlotRepresentation::Memory) }
            }
            TypeKind::Record(_) | TypeKind::Array { .. } | TypeKind::LlvmArray { .. } | TypeKind::Char { .. } => {
                Ok(SlotRepresentation::Memory)
            }
            TypeKind::Shape(rank) | TypeKind::Shift(rank) => Ok(SlotRepresentation::Abstract((*rank).into())),
            TypeKind::ShapeShift(rank) => Ok(SlotRepresentation::Abstract(2 * usize::from(*rank))),
            TypeKind::DataBounds => Ok(SlotRepresentation::Abstract(4)),
            TypeKind::None | TypeKind::Slice(_) | TypeKind::Field | TypeKind::DummyScope | TypeKind::DeclareToken => {
                Ok(SlotRepresentation::Abstract(0))
            }
            TypeKind::LlvmStruct { .. } => {
                let mut scalars = Vec::new();
                let is_small = self.list_scalars(ty, 0, MAX_STRUCT_SCALARS, &mut scalars);
                Ok(if is_small { SlotRepresentation::Scalars(scalars) } else { SlotRepresentation::Memory })
            }
            TypeKind::Vector { .. }
                if let Some((count, element)) = self.types.find_vector_layout(ty)
                    && let SlotRepresentation::Numbers(width, 1) = self.get_representation(element)? =>
            {
                Ok(SlotRepresentation::Numbers(width, count))
            }
            TypeKind::PrivateHandle(_) => Ok(SlotRepresentation::Abstract(0)),
            TypeKind::Vector { .. }
            | TypeKind::Tensor { .. }
            | TypeKind::LlvmFunction { .. }
            | TypeKind::Expression { .. } => {
                Err(UnsupportedFeature::new(format!("the type `{}`", self.types.format_brief(ty))))
            }
            TypeKind::Other(text) => Err(UnsupportedFeature::new(format!("the type `{text}`"))),
        }
    }

    /// Appends the offset and width of each scalar in `ty`. Returns false for more than `max_count`, or for other data.
    pub fn list_scalars(&self, ty: Type, offset: u64, max_count: usize, scalars: &mut Vec<(u64, Width)>) -> bool {
        let is_struct = matches!(self.types[ty], TypeKind::LlvmStruct { .. });
        let representation = if is_struct { Ok(SlotRepresentation::Memory) } else { self.get_representation(ty) };
        match (representation, &self.types[ty]) {
            (Ok(SlotRepresentation::Numbers(width, count)), _) => {
                scalars.extend((0..count as u64).map(|index| (offset + index * u64::from(width.byte_count()), width)));
                scalars.len() <= max_count
            }
            (_, TypeKind::Record(_) | TypeKind::LlvmStruct { .. }) => {
                self.get_composite_layout(ty).is_ok_and(|composite| {
                    composite.fields.iter().all(|&(relative_offset, field)| {
                        self.list_scalars(field, offset + relative_offset, max_count, scalars)
                    })
                })
            }
            (_, &(TypeKind::Array { element, .. } | TypeKind::LlvmArray { element, .. })) => {
                match (self.compute_size(ty), self.compute_size(element)) {
                    (Ok(array_size), Ok(element_layout)) if element_layout.bytes > 0 => {
                        (0..array_size.bytes).step_by(element_layout.bytes as usize).all(|relative_offset| {
                            self.list_scalars(element, offset + relative_offset, max_count, scalars)
                        })
                    }
                    _ => false,
                }
            }
            _ => false,
        }
    }

    /// The slot count of `ty`. An unsupported type has one slot, which is never read.
    pub fn get_slot_count(&self, ty: Type) -> usize {
        self.words[ty.index()]
    }

    /// The rank of the data that a reference or descriptor type refers to; `None` if it is dynamic.
    pub fn find_rank(&self, ty: Type) -> Option<usize> {
        match &self.types[self.types.get_data_type(ty)] {
            TypeKind::Array { shape, .. } => shape.as_ref().map(Vec::len),
            _ => (!self.is_untyped_box(ty)).then_some(0),
        }
    }

    /// `!fir.box<none>`, to which any descriptor is converted for the runtime.
    pub fn is_untyped_box(&self, ty: Type) -> bool {
        matches!(self.types[ty], TypeKind::Box { content, polymorphic: false, .. } if self.types[content] == TypeKind::None)
    }

    pub fn has_addendum(&self, ty: Type) -> bool {
        matches!(
            self.types[self.types.get_element_type(self.types.get_data_type(ty))],
            TypeKind::Record(_) | TypeKind::None
        )
    }
}

/// Whether `ty` is a scalar for the implicit data attributes (IMP-3).
pub fn is_scalar_type(types: &TypeTable, ty: Type) -> bool {
    use TypeKind::*;
    matches!(types[ty], Integer { .. } | Index | Float(_) | Complex(_) | Logical(_))
}
