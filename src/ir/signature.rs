//! The operands, results, attributes and regions of each kind of operation, for the verifier and the custom forms.

use std::ops::Range;
use std::sync::LazyLock;

use smallvec::SmallVec;

use super::{Attribute, OpKind, Operation, Signedness, Type, TypeKind, TypeTable, signatures};

#[derive(Debug, Default)]
pub struct OpSignature {
    pub operands: Vec<SignaturePart<TypeConstraint>>,
    pub results: Vec<SignaturePart<TypeConstraint>>,
    pub attributes: Vec<SignaturePart<AttributeClass>>,
    pub regions: Vec<SignaturePart<RegionClass>>,
}

/// A group of operands or results, an attribute or a region.
#[derive(Debug)]
pub struct SignaturePart<C> {
    pub name: &'static str,
    pub class: C,
    pub arity: Arity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    One,
    /// An optional region is present, but may have no block.
    Optional,
    Many,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeConstraint {
    Class(TypeClass),
    /// A type that follows from that of the operand group with this index.
    Derived(TypeDerivation, usize),
}

#[derive(Clone, Copy, Debug, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum TypeDerivation {
    Same,
    /// The element type of a memref or a vector, the pointee of a reference, or the part type of a complex number.
    Element,
    /// `i1`, or a vector of it with the same shape.
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::EnumMessage)]
#[strum(serialize_all = "lowercase")]
pub enum TypeClass {
    Any,
    /// `i1`
    I1,
    /// `index`
    Index,
    /// an integer or index
    Integer,
    /// a signless integer or index
    Int,
    /// a signless integer
    Fixed,
    /// a float
    Float,
    /// a complex number
    Complex,
    /// a memref of known rank
    Ranked,
    /// a memref
    MemRef,
    /// a vector
    Vector,
    /// a function
    Function,
    /// an LLVM pointer
    LlvmPtr,
    /// a FIR reference
    Ref,
    /// a descriptor
    Box,
    /// a FIR reference or descriptor
    RefBox,
    /// a reference, a descriptor or a procedure
    Address,
    /// a `!fir.boxchar`
    BoxChar,
    /// a `!fir.boxproc`
    BoxProc,
    /// a `!fir.char`
    Char,
    /// a `!fir.array`
    Array,
    /// a shape or shift
    Shape,
    /// a slice
    Slice,
    /// an integer or a field
    Coordinate,
    /// a pointer
    Pointer,
    /// a pointer or a descriptor
    Variable,
    /// `!acc.data_bounds_ty`
    Bounds,
    /// an `!acc.private_type`
    Handle,
    /// `!acc.declare_token`
    Token,
}

#[derive(Clone, Copy, Debug, strum::EnumString, strum::EnumMessage)]
#[strum(serialize_all = "lowercase")]
pub enum AttributeClass {
    Any,
    /// a unit attribute
    Unit,
    /// `true` or `false`
    Bool,
    /// an integer
    Integer,
    /// a string
    String,
    /// a symbol
    Symbol,
    /// a type
    Type,
    /// an array
    Array,
    /// `array<i1>`
    Flags,
    /// `array<i32>`
    Ints,
    /// `array<i64>`
    Longs,
    /// dense elements
    Elements,
    /// an affine map or set
    Map,
    /// an enum
    Enum,
    /// an array of device types
    Devices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum RegionClass {
    Block,
    Blocks,
}

impl OpKind {
    pub fn signature(self) -> &'static OpSignature {
        static TABLE: LazyLock<Vec<OpSignature>> = LazyLock::new(|| {
            OpKind::ALL
                .iter()
                .chain([&OpKind::Unknown])
                .map(|&kind| OpSignature::new(signatures::get_notation(kind)))
                .collect()
        });
        &TABLE[self as usize]
    }
}

impl OpSignature {
    /// Reads the notation of [`signatures`].
    fn new(pieces: &[&'static str]) -> Self {
        let mut signature = Self::default();
        let mut in_results = false;
        for word in pieces.iter().flat_map(|piece| piece.split_whitespace()) {
            if word == "->" {
                in_results = true;
            } else if let Some(attribute) = word.strip_prefix('$') {
                signature.attributes.push(SignaturePart::new(attribute, |class| class.parse().ok()));
            } else if let Some(region) = word.strip_prefix('^') {
                signature.regions.push(SignaturePart::new(region, |class| class.parse().ok()));
            } else {
                let part = SignaturePart::new(word, |class| {
                    match class.strip_suffix(')').and_then(|call| call.split_once('(')) {
                        Some((derivation, from)) => {
                            Some(TypeConstraint::Derived(derivation.parse().ok()?, signature.find_operand_group(from)?))
                        }
                        None => class.parse().ok().map(TypeConstraint::Class),
                    }
                });
                if in_results { &mut signature.results } else { &mut signature.operands }.push(part);
            }
        }
        signature
    }

    /// The index of a group of operands.
    pub fn find_operand_group(&self, group: &str) -> Option<usize> {
        self.operands.iter().position(|part| part.name == group)
    }

    /// The index range of each operand group of `operation`; `None` if the operand count is invalid.
    pub fn compute_operand_ranges(&self, operation: &Operation) -> Option<GroupRanges> {
        if operation.kind.operand_groups().is_empty() {
            return split_into_groups(&self.operands, operation.operands.len());
        }
        let sizes = operation.segments.iter().map(|&size| usize::from(size));
        (sizes.len() == self.operands.len()).then(|| compute_ranges(&self.operands, sizes, operation.operands.len()))?
    }
}

pub type GroupRanges = SmallVec<Range<usize>, 12>;

/// Divides `total` items among `parts`, of which at most one has a variable size.
pub(super) fn split_into_groups<C>(parts: &[SignaturePart<C>], total: usize) -> Option<GroupRanges> {
    let variadic_count = total.checked_sub(parts.iter().filter(|part| part.arity == Arity::One).count())?;
    compute_ranges(parts, parts.iter().map(|part| if part.arity == Arity::One { 1 } else { variadic_count }), total)
}

fn compute_ranges<C>(
    parts: &[SignaturePart<C>],
    sizes: impl Iterator<Item = usize>,
    total: usize,
) -> Option<GroupRanges> {
    let mut ranges = GroupRanges::new();
    let mut end = 0;
    for (part, size) in parts.iter().zip(sizes) {
        if !matches!((part.arity, size), (Arity::Many, _) | (_, 1) | (Arity::Optional, 0)) {
            return None;
        }
        ranges.push(end..end + size);
        end += size;
    }
    (end == total).then_some(ranges)
}

impl<C> SignaturePart<C> {
    fn new(word: &'static str, class: impl FnOnce(&str) -> Option<C>) -> Self {
        let (word, arity) = match word.split_at(word.len() - 1) {
            (word, "?") => (word, Arity::Optional),
            (word, "*") => (word, Arity::Many),
            _ => (word, Arity::One),
        };
        let (name, text) = word.split_once(':').unwrap_or(("", word));
        Self { name, class: class(text).unwrap_or_else(|| panic!("`{word}` in a signature names no class")), arity }
    }
}

impl TypeDerivation {
    pub fn derive_type(self, types: &TypeTable, from: Type) -> Option<TypeKind> {
        Some(match (self, &types[from]) {
            (Self::Same, kind) => kind.clone(),
            (
                Self::Element,
                &(TypeKind::Complex(inner)
                | TypeKind::MemRef { element: inner, .. }
                | TypeKind::Vector { element: inner, .. }),
            ) => types[inner].clone(),
            (Self::Element, _) => types[types.get_pointee(from)?].clone(),
            (Self::Bool, TypeKind::Vector { shape, .. }) => {
                TypeKind::Vector { shape: shape.clone(), element: types.find_interned(&TypeKind::I1)? }
            }
            (Self::Bool, _) => TypeKind::I1,
        })
    }
}

impl TypeClass {
    pub fn accepts_type(self, types: &TypeTable, ty: Type) -> bool {
        use TypeKind as T;
        match (self, &types[ty]) {
            (Self::Int | Self::Fixed | Self::Float, &T::Vector { element, .. }) => self.accepts_type(types, element),
            (Self::I1, kind) => *kind == T::I1,
            (Self::Complex, &T::Complex(part)) => matches!(types[part], T::Float(_)),
            (Self::Any, _)
            | (Self::Index | Self::Integer | Self::Int | Self::Coordinate, T::Index)
            | (Self::Integer | Self::Coordinate, T::Integer { .. })
            | (Self::Int | Self::Fixed, T::Integer { signedness: Signedness::Signless, .. })
            | (Self::Float, T::Float(_))
            | (Self::Ranked, T::MemRef { shape: Some(_), .. })
            | (Self::MemRef | Self::Pointer | Self::Variable, T::MemRef { .. })
            | (Self::Function | Self::Address, T::Function { .. })
            | (Self::LlvmPtr | Self::Pointer | Self::Variable | Self::Address, T::LlvmPointer(_))
            | (Self::Ref | Self::RefBox | Self::Address | Self::Pointer | Self::Variable, T::Pointer { .. })
            | (Self::Box | Self::RefBox | Self::Address | Self::Variable, T::Box { .. })
            | (Self::BoxChar | Self::Address, T::BoxChar(_))
            | (Self::BoxProc | Self::Address, T::BoxProc(_))
            | (Self::Char, T::Char { .. })
            | (Self::Array, T::Array { .. })
            | (Self::Shape, T::Shape(_) | T::ShapeShift(_) | T::Shift(_))
            | (Self::Slice, T::Slice(_))
            | (Self::Coordinate, T::Field)
            // Nothing is known of another dialect's type, except that accsim cannot run it.
            | (Self::Coordinate | Self::Pointer | Self::Variable, T::Other(_))
            | (Self::Vector, T::Vector { .. })
            | (Self::Handle, T::PrivateHandle(_))
            | (Self::Bounds, T::DataBounds)
            | (Self::Token, T::DeclareToken) => true,
            _ => false,
        }
    }
}

impl AttributeClass {
    pub fn accepts_attribute(self, types: &TypeTable, attribute: &Attribute) -> bool {
        use Attribute as A;
        let has_bits = |ty: Type, bits| types[ty] == TypeKind::Integer { bits, signedness: Signedness::Signless };
        match (self, attribute) {
            (Self::Devices, A::Array(elements)) => {
                elements.iter().all(|item| matches!(item, A::Enum { name, .. } if name == "acc.device_type"))
            }
            (Self::Flags, &A::DenseArray(ty, _)) => has_bits(ty, 1),
            (Self::Ints, &A::DenseArray(ty, _)) => has_bits(ty, 32),
            (Self::Longs, &A::DenseArray(ty, _)) => has_bits(ty, 64),
            (Self::Integer, A::Integer(..)) => attribute.as_integer().is_some(),
            (Self::Any, _)
            | (Self::Unit, A::Unit)
            | (Self::Bool, A::Bool(_))
            | (Self::String, A::String(_))
            | (Self::Symbol, A::Symbol(_))
            | (Self::Type, A::Type(_))
            | (Self::Array, A::Array(_))
            | (Self::Elements, A::DenseElements(..))
            | (Self::Map, A::AffineMap(_))
            | (Self::Enum, A::Enum { .. }) => true,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operand_groups_are_unambiguous() {
        for &kind in OpKind::ALL {
            let operands = &kind.signature().operands;
            if kind.operand_groups().is_empty() {
                assert!(operands.iter().filter(|part| part.arity != Arity::One).count() <= 1, "{kind:?}");
            } else {
                assert!(operands.iter().map(|part| &part.name).eq(kind.operand_groups()), "{kind:?}");
            }
        }
    }
}
