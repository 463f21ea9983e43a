//! Types of the builtin, FIR, LLVM and `acc` dialects, interned so that equal types are equal handles.

use std::ops::Index;

use hashbrown::DefaultHashBuilder;
use indexmap::{IndexMap, IndexSet};
use smol_str::SmolStr;

/// A handle to a [`TypeKind`] in [`TypeTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    /// Its index in [`TypeTable::iter`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A handle to a [`RecordBody`] in [`TypeTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(u32);

/// A size, stride or offset; `None` is `?`.
pub type Extent = Option<i64>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Integer {
        bits: u32,
        signedness: Signedness,
    },
    Index,
    Float(FloatKind),
    Complex(Type),
    None,
    Tuple(Vec<Type>),
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    Vector {
        shape: Vec<i64>,
        element: Type,
    },
    /// A tensor of static shape: the type of a global's initial value.
    Tensor {
        shape: Vec<i64>,
        element: Type,
    },
    /// `shape` is `None` for `memref<*xT>`. `space` is the memory space as written.
    MemRef {
        shape: Option<Vec<Extent>>,
        element: Type,
        layout: Option<StridedLayout>,
        space: Option<SmolStr>,
    },
    /// `!llvm.ptr`, with the pointee that releases before LLVM 17 wrote.
    LlvmPointer(Option<Type>),
    /// `!llvm.array<COUNT x ELEMENT>`.
    LlvmArray {
        count: u64,
        element: Type,
    },
    /// `!llvm.struct<"NAME", packed (FIELDS)>`. `name` includes its quotes.
    LlvmStruct {
        name: Option<SmolStr>,
        fields: Vec<Type>,
        is_packed: bool,
    },
    /// `!llvm.func<RESULT (INPUTS, ...)>`.
    LlvmFunction {
        inputs: Vec<Type>,
        result: Option<Type>,
        is_variadic: bool,
    },
    /// `!hlfir.expr<..>`: the value of a Fortran expression, whose `content` is a `!fir.array` or a scalar.
    Expression {
        content: Type,
        polymorphic: bool,
    },
    /// `!acc.private_type<T>`.
    PrivateHandle(Type),
    /// `!fir.ref<T>`, `!fir.ptr<T>`, `!fir.heap<T>` or `!fir.llvm_ptr<T>`.
    Pointer {
        kind: PointerKind,
        pointee: Type,
        volatile: bool,
    },
    /// `!fir.box<T>`, or `!fir.class<T>` if polymorphic: a Fortran descriptor.
    Box {
        content: Type,
        polymorphic: bool,
        volatile: bool,
    },
    /// `!fir.boxchar<KIND>`: an address and a length.
    BoxChar(u8),
    BoxProc(Type),
    /// `!fir.array`, first dimension fastest. `shape` is `None` for assumed rank.
    Array {
        shape: Option<Vec<Extent>>,
        element: Type,
    },
    Char {
        kind: u8,
        len: Extent,
    },
    Logical(u8),
    /// `!fir.type<NAME{..}>`.
    Record(RecordId),
    /// `!fir.shape<RANK>`.
    Shape(u8),
    /// `!fir.shapeshift<RANK>`.
    ShapeShift(u8),
    /// `!fir.shift<RANK>`.
    Shift(u8),
    /// `!fir.slice<RANK>`.
    Slice(u8),
    /// `!fir.tdesc<T>`.
    TypeDescriptor(Type),
    /// `!fir.field`.
    Field,
    /// `!fir.dscope`.
    DummyScope,
    /// `!acc.data_bounds_ty`.
    DataBounds,
    /// `!acc.declare_token`.
    DeclareToken,
    /// Any other type, as written.
    Other(SmolStr),
}

impl TypeKind {
    pub const I1: Self = Self::Integer { bits: 1, signedness: Signedness::Signless };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FloatKind {
    F16,
    Bf16,
    F32,
    F64,
    F80,
    F128,
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
            Self::F80 => 80,
            Self::F128 => 128,
        }
    }
}

/// How [`Attribute::DenseElements`](super::Attribute::DenseElements) stores the elements of a type.
#[derive(Clone, Copy, Debug)]
pub struct DenseLayout {
    pub element_count: usize,
    /// The type of an element, or of each part of a complex one.
    pub scalar: Type,
    /// In bytes, without padding: 1 for `i1`, and 10 for `f80`.
    pub scalar_size: usize,
    /// 2 for complex elements, or else 1.
    pub part_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum PointerKind {
    Ref,
    /// The target of a Fortran POINTER.
    Ptr,
    /// The storage of an ALLOCATABLE or of a temporary.
    Heap,
    LlvmPtr,
}

/// `strided<[..], offset: ..>`, in elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StridedLayout {
    pub offset: Extent,
    pub strides: Vec<Extent>,
}

/// The body of a derived type. It is stored separately from the name, because it can be recursive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordBody {
    pub len_parameters: Vec<(SmolStr, Type)>,
    pub fields: Vec<(SmolStr, Type)>,
    pub packed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct TypeTable {
    kinds: IndexSet<TypeKind, DefaultHashBuilder>,
    records: IndexMap<SmolStr, RecordBody, DefaultHashBuilder>,
}

impl TypeTable {
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        Type(self.kinds.insert_full(kind).0 as u32)
    }

    /// The handle of a type that has been interned.
    pub fn find_interned(&self, kind: &TypeKind) -> Option<Type> {
        self.kinds.get_index_of(kind).map(|index| Type(index as u32))
    }

    /// Every type, each after its component types, except for the fields of derived types.
    pub fn iter(&self) -> impl Iterator<Item = Type> {
        (0..self.kinds.len() as u32).map(Type)
    }

    /// The signless integer type `iBITS`.
    pub fn intern_integer(&mut self, bits: u32) -> Type {
        self.intern(TypeKind::Integer { bits, signedness: Signedness::Signless })
    }

    /// `!fir.ref<POINTEE>`.
    pub fn intern_reference(&mut self, pointee: Type) -> Type {
        self.intern(TypeKind::Pointer { kind: PointerKind::Ref, pointee, volatile: false })
    }

    /// The record of this name, with an empty body if it is new.
    pub fn declare_record(&mut self, name: &str) -> RecordId {
        let entry = self.records.entry(name.into());
        let id = RecordId(entry.index() as u32);
        entry.or_default();
        id
    }

    pub fn define_record(&mut self, id: RecordId, body: RecordBody) {
        self.records[id.0 as usize] = body;
    }

    pub fn get_record(&self, id: RecordId) -> &RecordBody {
        &self.records[id.0 as usize]
    }

    pub fn get_record_name(&self, id: RecordId) -> &str {
        self.records.get_index(id.0 as usize).expect("handles come from this table").0
    }

    /// The pointee of a FIR reference, pointer or heap type.
    pub fn get_pointee(&self, ty: Type) -> Option<Type> {
        match self[ty] {
            TypeKind::Pointer { pointee, .. } => Some(pointee),
            TypeKind::LlvmPointer(pointee) => pointee,
            _ => None,
        }
    }

    /// The element type of an array or memref type; otherwise `ty` itself.
    pub fn get_element_type(&self, ty: Type) -> Type {
        match self[ty] {
            TypeKind::Array { element, .. } | TypeKind::MemRef { element, .. } => element,
            _ => ty,
        }
    }

    /// The element count and the element type of a supported vector.
    ///
    /// It has at most one dimension and `MAX_ELEMENTS` elements, each of at most 64 bits.
    pub fn find_vector_layout(&self, ty: Type) -> Option<(usize, Type)> {
        const MAX_ELEMENTS: i64 = 1024;
        let TypeKind::Vector { shape, element } = &self[ty] else { return None };
        match self[*element] {
            TypeKind::Integer { bits: 65.., .. } | TypeKind::Complex(_) => return None,
            TypeKind::Float(kind) if kind.bits() > 64 => return None,
            _ => {}
        }
        match shape[..] {
            [] => Some((1, *element)),
            [count @ 1..=MAX_ELEMENTS] => Some((count as usize, *element)),
            _ => None,
        }
    }

    /// The type at `position` in an aggregate, as `llvm.extractvalue` selects it.
    pub fn find_llvm_member(&self, ty: Type, position: &[i64]) -> Option<Type> {
        position.iter().try_fold(ty, |ty, &index| match &self[ty] {
            TypeKind::LlvmStruct { fields, .. } | TypeKind::Tuple(fields) => fields.get(index as usize).copied(),
            &TypeKind::LlvmArray { count, element } => ((index as u64) < count).then_some(element),
            &TypeKind::Complex(part) => (0..2).contains(&index).then_some(part),
            _ => None,
        })
    }

    /// The layout of a vector or tensor of numbers.
    pub fn compute_dense_layout(&self, ty: Type) -> Option<DenseLayout> {
        let (TypeKind::Vector { shape, element } | TypeKind::Tensor { shape, element }) = &self[ty] else {
            return None;
        };
        let count = shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size.try_into().ok()?))?;
        let (scalar, parts) = if let TypeKind::Complex(part) = self[*element] { (part, 2) } else { (*element, 1) };
        let bits = match self[scalar] {
            TypeKind::Integer { bits: bits @ ..=128, .. } => bits,
            TypeKind::Index => 64,
            TypeKind::Float(kind) => kind.bits(),
            _ => return None,
        };
        Some(DenseLayout { element_count: count, scalar, scalar_size: bits.div_ceil(8) as usize, part_count: parts })
    }

    /// The type of the data, under any nesting of pointers and descriptors.
    pub fn get_data_type(&self, ty: Type) -> Type {
        match self[ty] {
            TypeKind::Pointer { pointee: inner, .. } | TypeKind::Box { content: inner, .. } => {
                self.get_data_type(inner)
            }
            _ => ty,
        }
    }
}

impl Index<Type> for TypeTable {
    type Output = TypeKind;

    fn index(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.0 as usize]
    }
}
