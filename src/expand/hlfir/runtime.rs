//! Calls of flang's runtime library.

use super::variable::Variable;
use crate::abi::mangling;
use crate::expand::expander::Expander;
use crate::ir::OpKind::*;
use crate::ir::{Attribute, FloatKind, Signedness, Type, TypeKind, ValueId, func};

#[derive(Clone, Copy)]
pub enum Argument {
    Value(ValueId),
    Integer(i64),
    /// A descriptor, or the address of one that the routine may change.
    Descriptor(ValueId),
    /// An optional descriptor that is absent.
    Absent,
    Null,
    /// A file name and a line number. Reports take them from the location of the call.
    Source,
}

impl Expander<'_> {
    /// Calls the routine `name`, and returns its result if it has a `result_type`.
    pub(super) fn emit_runtime_call(
        &mut self,
        name: &str,
        arguments: &[Argument],
        result_type: Option<Type>,
    ) -> Option<ValueId> {
        let none = self.intern_type(TypeKind::None);
        let untyped = self.intern_descriptor(none, false);
        let untyped_reference = self.module.types.intern_reference(untyped);
        let mut operands = Vec::new();
        for &argument in arguments {
            match argument {
                Argument::Value(value) => operands.push(value),
                Argument::Integer(value) => operands.push(self.builder().emit_i64(value)),
                Argument::Descriptor(value) => operands.push(
                    self.emit_conversion(value, if self.is_descriptor(value) { untyped } else { untyped_reference }),
                ),
                Argument::Absent => operands.push(self.emit_value(FirAbsent, &[], untyped)),
                Argument::Null => operands.push(self.emit_value(FirZeroBits, &[], untyped_reference)),
                Argument::Source => {
                    operands.extend([self.emit_value(FirZeroBits, &[], untyped_reference), self.builder().emit_i64(0)])
                }
            }
        }
        let call = self.emit_op(FirCall, &operands, result_type.as_slice());
        self.module[call].attributes.insert(func::CALLEE, Attribute::Symbol(mangling::get_runtime_symbol(name).into()));
        self.module[call].results.first().copied()
    }

    /// The descriptor of the variable or the number `value`, which may be absent.
    pub(super) fn emit_descriptor_argument(&mut self, value: Option<ValueId>) -> Option<Argument> {
        Some(match value {
            None => Argument::Absent,
            Some(value) if self.is_descriptor(value) => Argument::Descriptor(value),
            Some(value) => {
                let variable = self.open_variable(value)?;
                Argument::Descriptor(self.emit_descriptor(variable))
            }
        })
    }

    /// The address of a new descriptor of an unallocated array of `element`.
    pub(super) fn emit_unallocated(&mut self, element: Type, rank: usize, is_polymorphic: bool) -> ValueId {
        let array = self.intern_array(element, rank);
        let heap = self.intern_heap(array);
        let ty = self.intern_descriptor(heap, is_polymorphic);
        let zero = self.emit_index(0);
        let variable = Variable {
            base: self.emit_value(FirZeroBits, &[], heap),
            shape: self.emit_shape(&vec![zero; rank]),
            length: Some(zero),
        };
        let descriptor = self.emit_new_descriptor(variable, None, ty);
        self.emit_spill(descriptor)
    }

    /// The kind of a number of type `ty`.
    pub(super) fn find_kind(&self, ty: Type) -> Option<u32> {
        Some(match self.module.types[ty] {
            TypeKind::Integer { bits, .. } => bits / 8,
            TypeKind::Float(FloatKind::Bf16) => 3,
            TypeKind::Float(kind) => kind.bits() / 8,
            TypeKind::Complex(part) => self.find_kind(part)?,
            TypeKind::Logical(kind) | TypeKind::Char { kind, .. } => kind.into(),
            _ => return None,
        })
    }

    /// The part of a routine's name that encodes the type `ty`, such as `Real8`.
    pub(super) fn find_type_suffix(&self, ty: Type) -> Option<String> {
        let category = match self.module.types[ty] {
            TypeKind::Integer { signedness: Signedness::Unsigned, .. } => "Unsigned",
            TypeKind::Integer { .. } => "Integer",
            TypeKind::Float(_) => "Real",
            TypeKind::Complex(_) => "Complex",
            TypeKind::Logical(_) => "Logical",
            TypeKind::Char { .. } => return Some("Character".into()),
            _ => return None,
        };
        Some(format!("{category}{}", self.find_kind(ty)?))
    }
}
