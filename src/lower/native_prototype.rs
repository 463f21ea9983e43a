//! The C calling convention of a procedure that the program only declares.

use crate::abi::mangling::is_c_pointer_type;
use crate::abi::native::{NativePrototype, NativeType};
use crate::ir::{FloatKind, Op, Type, TypeKind, TypeTable, func, source};

/// Returns `None` if `declaration` has a type that cannot be passed to a shared library.
pub fn create_native_prototype(declaration: Op<'_>) -> Option<NativePrototype> {
    let types = &declaration.module.types;
    let TypeKind::Function { inputs, results } = &types[declaration.get_attribute(func::FUNCTION_TYPE)?] else {
        return None;
    };
    if declaration.get_attribute(source::VARIADIC) || declaration.get_attribute(source::HAS_NO_NATIVE_PROTOTYPE) {
        return None;
    }
    let result = match results[..] {
        [] => None,
        [ty] => Some(convert_type(types, ty)?),
        _ => return None,
    };
    Some(NativePrototype {
        parameters: inputs.iter().map(|&ty| convert_type(types, ty)).collect::<Option<_>>()?,
        result,
    })
}

fn convert_type(types: &TypeTable, ty: Type) -> Option<NativeType> {
    Some(match types[ty] {
        TypeKind::Integer { bits: 1, .. } => NativeType::Bool,
        TypeKind::Integer { bits: ..=64, .. } | TypeKind::Index | TypeKind::Logical(_) => NativeType::Integer,
        TypeKind::Char { len: Some(1), .. } => NativeType::Integer,
        TypeKind::Float(FloatKind::F32) => NativeType::F32,
        TypeKind::Float(FloatKind::F64) => NativeType::F64,
        TypeKind::Complex(part) if types[part] == TypeKind::Float(FloatKind::F32) => NativeType::ComplexF32,
        TypeKind::Complex(part) if types[part] == TypeKind::Float(FloatKind::F64) => NativeType::ComplexF64,
        TypeKind::Pointer { pointee, .. } if matches!(types[pointee], TypeKind::Box { .. }) => return None,
        TypeKind::Pointer { .. } | TypeKind::LlvmPointer(_) | TypeKind::BoxProc(_) => NativeType::Address,
        TypeKind::Record(id) if is_c_pointer_type(types.get_record_name(id)) => NativeType::Address,
        TypeKind::BoxChar(_) => NativeType::Text,
        _ => return None,
    })
}
