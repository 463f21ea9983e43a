//! The operations of the `llvm` dialect that are neither aliases of `arith` and `cf` ones nor lowered directly.

mod by_value;
mod captures;
mod intrinsics;

pub use by_value::{copy_by_value_parameters, has_by_value_parameters};
pub use captures::sink_descriptor_casts;

use super::expander::{Expander, Expansion};
use super::{collect_ops, vector};
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, Module, Op, OpId, Operation, Type, TypeKind, ValueId, enums, func, llvm, source};

/// Whether [`convert_in_place`] changes `op`.
pub fn is_converted(op: Op<'_>) -> bool {
    let has_llvm_type = |ty| matches!(op.module.types[ty], TypeKind::LlvmFunction { .. });
    op.kind == LlvmFunc
        || find_string_initializer(op).is_some()
        || op.kind == LlvmCall && op.get_attribute(llvm::VARIADIC_CALLEE_TYPE).is_some_and(has_llvm_type)
}

/// The string that the region of the global `op` returns, if it does nothing else.
fn find_string_initializer(op: Op<'_>) -> Option<&Attribute> {
    (op.kind == LlvmMlirGlobal && op.children().count() == 2).then_some(())?;
    let constant = op.children().next().filter(|child| child.kind == LlvmMlirConstant)?;
    constant.get_attribute(llvm::INITIAL_VALUE).filter(|value| value.as_bytes().is_some())
}

pub fn is_replaced(op: Op<'_>) -> bool {
    matches!(
        op.kind,
        LlvmIcmp | LlvmBitcast | LlvmFreeze | LlvmMlirConstant | LlvmAtomicrmw | LlvmCmpxchg | LlvmFence | LlvmIntr
    ) || op.kind == Unknown && intrinsics::is_expanded(op.name())
}

/// Turns an `llvm.func` into a `func.func`, a string initializer into an attribute, and the type of a variadic call into a
/// built-in one.
pub fn convert_in_place(module: &mut Module, id: OpId) {
    if !is_converted(module.op(id)) {
        return;
    }
    if let Some(string) = find_string_initializer(module.op(id)).cloned() {
        module[id].attributes.insert(llvm::INITIAL_VALUE, string);
        module.remove_blocks(module[id].regions[0], module.op(id).region(0)[0], 1);
        return;
    }
    let key = if module[id].kind == LlvmFunc { func::FUNCTION_TYPE } else { llvm::VARIADIC_CALLEE_TYPE };
    let Some(TypeKind::LlvmFunction { inputs, result, is_variadic }) =
        module[id].get_attribute(key).map(|ty| module.types[ty].clone())
    else {
        return;
    };
    let ty = module.types.intern(TypeKind::Function { inputs, results: result.into_iter().collect() });
    module[id].attributes.insert(key, Attribute::Type(ty));
    if module[id].kind != LlvmFunc {
        return;
    }
    module[id].kind = FuncFunc;
    if is_variadic && module.op(id).region(0).is_empty() {
        module[id].attributes.insert(source::VARIADIC, Attribute::Unit);
    }
    for inner in collect_ops(module, id, &|op| matches!(op.kind, LlvmReturn | LlvmAlloca | LlvmMlirAddressof)) {
        if module[inner].kind == LlvmReturn {
            module[inner].kind = FuncReturn;
            continue;
        }
        // A named allocation is a variable, whose type gives the size of its implicit data clause.
        let name = module[inner].get_attribute(llvm::GLOBAL_NAME).or(module.get_value_name(module[inner].results[0]));
        let name = Attribute::String(name.unwrap_or("alloca").into());
        module[inner].attributes.insert(source::VARIABLE, name);
    }
}

pub fn expand_op(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let result_type = op.results.first().map(|&result| expander.type_of(result));
    Some(vec![match op.kind {
        LlvmFence => return Some(Vec::new()),
        LlvmFreeze => op.operands[0],
        LlvmMlirConstant => expand_constant(expander, op.get_attribute(llvm::INITIAL_VALUE)?, result_type?)?,
        LlvmBitcast if Some(expander.type_of(op.operands[0])) == result_type => op.operands[0],
        LlvmBitcast => return emit_as_kind(expander, op, ArithBitcast, &op.operands),
        LlvmIcmp => {
            let operands: Vec<_> = op.operands.iter().map(|&operand| emit_comparable(expander, operand)).collect();
            return emit_as_kind(expander, op, ArithCmpi, &operands);
        }
        LlvmAtomicrmw => expand_atomic_update(expander, op)?,
        LlvmCmpxchg => {
            let old = emit_atomic_load(expander, op.operands[0], expander.type_of(op.operands[1]));
            let [actual, expected] = [old, op.operands[1]].map(|value| emit_comparable(expander, value));
            let is_equal = expander.emit_comparison("eq", actual, expected);
            expander.emit_if(is_equal, &[], &mut |expander, _| {
                emit_atomic_store(expander, op.operands[2], op.operands[0]);
                Some(Vec::new())
            })?;
            emit_struct(expander, &[old, is_equal], result_type?)
        }
        _ => return intrinsics::expand_intrinsic(expander, op),
    }])
}

/// Emits `op` as an `arith` operation of `kind` on `operands`, which may be vectors.
fn emit_as_kind(expander: &mut Expander<'_>, op: &Operation, kind: OpKind, operands: &[ValueId]) -> Expansion {
    let mut converted = Operation::new(kind, op.location);
    converted.operands.extend(operands);
    converted.attributes = op.attributes.clone();
    converted.unknown_name = Some(op.name().into());
    let ty = expander.type_of(op.results[0]);
    let is_vector = |kind: &TypeKind| matches!(kind, TypeKind::Vector { .. });
    (is_vector(expander.get_type_kind(operands[0])) == is_vector(&expander.module.types[ty])).then_some(())?;
    let result = expander.module.create_value(ty);
    converted.results.push(result);
    let id = expander.module.create_op(converted);
    expander.expand_op(id);
    Some(vec![expander.resolve_value(result)])
}

/// An integer, or the address in a pointer.
fn emit_comparable(expander: &mut Expander<'_>, value: ValueId) -> ValueId {
    let is_pointer = matches!(expander.get_type_kind(value), TypeKind::LlvmPointer(_));
    if is_pointer { expander.builder().emit_integer_conversion(value, 64, false) } else { value }
}

fn expand_constant(expander: &mut Expander<'_>, value: &Attribute, ty: Type) -> Option<ValueId> {
    Some(match (value, &expander.module.types[ty]) {
        (&Attribute::Integer(value, _), TypeKind::Integer { .. }) => expander.builder().emit_integer(value, ty),
        (&Attribute::Bool(value), TypeKind::Integer { .. }) => expander.builder().emit_integer(value.into(), ty),
        (&Attribute::Float(_, own_type), _) if own_type == ty => expander.emit_constant(value.clone(), ty),
        (Attribute::Array(members), TypeKind::LlvmStruct { fields, .. }) if members.len() == fields.len() => {
            let members =
                members.iter().zip(fields.clone()).map(|(member, field)| expand_constant(expander, member, field));
            let members: Vec<_> = members.collect::<Option<_>>()?;
            emit_struct(expander, &members, ty)
        }
        _ => vector::emit_dense_constant(expander, value, ty)?,
    })
}

fn emit_struct(expander: &mut Expander<'_>, members: &[ValueId], ty: Type) -> ValueId {
    let i64 = expander.module.types.intern_integer(64);
    let mut aggregate = expander.emit_value(LlvmMlirUndef, &[], ty);
    for (index, &member) in (0..).zip(members) {
        let position = (llvm::POSITION, Attribute::DenseArray(i64, vec![index]));
        aggregate = expander.builder().emit_with_attribute(LlvmInsertvalue, &[aggregate, member], ty, position);
    }
    aggregate
}

fn emit_atomic_load(expander: &mut Expander<'_>, address: ValueId, ty: Type) -> ValueId {
    let ordering = expander.builder().create_atomic_ordering();
    expander.builder().emit_with_attribute(LlvmLoad, &[address], ty, (llvm::ORDERING, ordering))
}

fn emit_atomic_store(expander: &mut Expander<'_>, value: ValueId, address: ValueId) {
    let ordering = expander.builder().create_atomic_ordering();
    let store = expander.builder().emit_store(value, address);
    expander.module[store].attributes.insert(llvm::ORDERING, ordering);
}

fn expand_atomic_update(expander: &mut Expander<'_>, op: &Operation) -> Option<ValueId> {
    let name = enums::find_case_name("llvm.atomic_operation", op.get_attribute(llvm::ATOMIC_OPERATION)?)?;
    let value = op.operands[1];
    let old = emit_atomic_load(expander, op.operands[0], expander.type_of(value));
    let new = match name {
        "xchg" => value,
        "nand" => {
            let conjunction = expander.emit_binary(ArithAndi, old, value);
            expander.emit_with_constant(ArithXori, conjunction, -1)
        }
        _ => expander.emit_binary(find_combiner(name.trim_start_matches('_'))?, old, value),
    };
    emit_atomic_store(expander, new, op.operands[0]);
    Some(old)
}

/// The operation that `llvm.atomicrmw` or `llvm.intr.vector.reduce` calls `name`.
fn find_combiner(name: &str) -> Option<OpKind> {
    let name = match name {
        "max" | "min" => format!("llvm.intr.s{name}"),
        "fmax" | "fmin" => format!("llvm.intr.{}num", &name[1..]),
        "fmaximum" | "fminimum" => format!("llvm.intr.{}", &name[1..]),
        "smax" | "smin" | "umax" | "umin" => format!("llvm.intr.{name}"),
        _ => format!("llvm.{name}"),
    };
    crate::ir::aliases::find_alias_kind(&name)
}
