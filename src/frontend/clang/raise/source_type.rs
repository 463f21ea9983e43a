//! The IR types that represent the types of the source.

use crate::frontend::clang::reader::debug_info::{DebugInfo, NodeId, SourceType};
use crate::ir::{FloatKind, Signedness, Type, TypeKind, TypeTable};

/// The type of all scalars in `ty`, if they have one.
pub fn find_uniform_scalar(debug_info: &DebugInfo<'_>, ty: Option<NodeId>) -> Option<SourceType> {
    match debug_info.classify_type(ty) {
        SourceType::Array { element, .. } => find_uniform_scalar(debug_info, element),
        SourceType::Record(record) => {
            let mut scalars = debug_info.iter_members(record).map(|member| find_uniform_scalar(debug_info, member.ty));
            let first = scalars.next()?;
            first.filter(|_| scalars.all(|scalar| scalar == first) && !debug_info.has_bit_field(record))
        }
        SourceType::Pointer(_) | SourceType::Reference(_) => Some(SourceType::Pointer(None)),
        SourceType::Unknown => None,
        scalar => Some(scalar),
    }
}

/// The type of `scalar` with its size in bytes. It keeps the properties that a reduction depends on.
pub fn intern_scalar_type(types: &mut TypeTable, scalar: SourceType) -> Option<(Type, u64)> {
    let find_real_type =
        |bits| [FloatKind::F32, FloatKind::F64].into_iter().find(|kind| kind.bits() == bits).map(TypeKind::Float);
    let (kind, bits) = match scalar {
        SourceType::Boolean => (TypeKind::I1, 8),
        SourceType::Integer { bits, is_signed } => {
            let signedness = if is_signed { Signedness::Signless } else { Signedness::Unsigned };
            (TypeKind::Integer { bits, signedness }, bits)
        }
        SourceType::Real { bits } => (find_real_type(bits)?, bits),
        SourceType::Complex { bits } => (TypeKind::Complex(types.intern(find_real_type(bits / 2)?)), bits),
        SourceType::Pointer(_) => (TypeKind::LlvmPointer(None), 64),
        _ => return None,
    };
    Some((types.intern(kind), u64::from(bits / 8)))
}

/// The type of an object of type `ty`. As in the reader, an aggregate is a flat array.
pub fn intern_object_type(types: &mut TypeTable, debug_info: &DebugInfo<'_>, ty: Option<NodeId>) -> Type {
    if let Some((scalar, _)) = intern_scalar_type(types, debug_info.classify_type(ty)) {
        return scalar;
    }
    let size = debug_info.get_type_size(ty);
    let unit = find_uniform_scalar(debug_info, ty).and_then(|scalar| intern_scalar_type(types, scalar));
    let (element, element_size) =
        unit.filter(|&(_, unit_size)| size.is_multiple_of(unit_size)).unwrap_or_else(|| (types.intern_integer(8), 1));
    types.intern(TypeKind::LlvmArray { count: size / element_size, element })
}
