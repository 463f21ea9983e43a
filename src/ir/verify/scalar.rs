//! The rules of `arith` and `complex` that a signature cannot state.

use super::{OpVerifier, Result, require};
use crate::ir::OpKind::*;
use crate::ir::keys::AttributeKey;
use crate::ir::{Attribute, Type, TypeKind, arith, complex, enums, keys};

impl OpVerifier<'_, '_> {
    pub(super) fn check_scalar_op(self) -> Result {
        let op = self.op;
        match op.kind {
            ArithConstant => self.check_constant(op.get_attribute(arith::VALUE), self.get_result_type())?,
            ArithCmpi | ArithCmpf => self.check_enum_number(arith::PREDICATE, op.kind.name())?,
            ArithSelect => require!(
                self,
                self.get_bit_width(self.get_operand_type(0)) == Some(1),
                "needs an `i1` as its condition"
            ),
            ArithExtf | ArithExtsi | ArithExtui => {
                require!(
                    self,
                    self.get_bit_width(self.get_operand_type(0)) < self.get_bit_width(self.get_result_type()),
                    "must widen its operand"
                );
            }
            ArithTruncf | ArithTrunci => {
                require!(
                    self,
                    self.get_bit_width(self.get_operand_type(0)) > self.get_bit_width(self.get_result_type()),
                    "must narrow its operand"
                );
            }
            ArithBitcast | ComplexBitcast => {
                let from = self.get_bit_width(self.get_operand_type(0));
                let to = self.get_bit_width(self.get_result_type());
                require!(self, from.is_some() && from == to, "needs two types of numbers with the same width");
            }
            ArithIndexCast | ArithIndexCastui | IndexCasts | IndexCastu => {
                let from = self.get_bit_width(self.get_operand_type(0));
                let to = self.get_bit_width(self.get_result_type());
                require!(self, from.is_some() != to.is_some(), "converts between `index` and an integer type");
            }
            ComplexCreate | ComplexConstant => {
                let TypeKind::Complex(part) = *self.get_type_kind(self.get_result_type()) else { return Ok(()) };
                if op.kind == ComplexCreate {
                    return self.check_types_match("parts", &[self.get_operand_type(0)], &[part]);
                }
                let parts = op.get_attribute(complex::PARTS);
                require!(self, parts.len() == 2, "needs a real and an imaginary part");
                parts.iter().try_for_each(|value| self.check_constant(Some(value), part))?;
            }
            _ => {}
        }
        if op.name().starts_with("arith.") && op.operands.len() == 1 {
            let shape =
                |ty| if let TypeKind::Vector { shape, .. } = self.get_type_kind(ty) { Some(shape) } else { None };
            let is_same = op.kind == Unknown || shape(self.get_operand_type(0)) == shape(self.get_result_type());
            require!(self, is_same, "needs an operand and a result of the same shape");
        }
        Ok(())
    }

    /// The integer `attribute` must be the number of a case of the enum `name`.
    pub(super) fn check_enum_number(self, attribute: AttributeKey<keys::Integer>, name: &str) -> Result {
        let case = self.op.get_attribute(attribute).and_then(|number| enums::find_case_name(name, number));
        require!(self, case.is_some(), "has an unknown `{attribute}`");
        Ok(())
    }

    fn check_constant(self, value: Option<&Attribute>, ty: Type) -> Result {
        let is_valid = match value {
            Some(Attribute::Bool(_)) => *self.get_type_kind(ty) == TypeKind::I1,
            Some(Attribute::Integer(_, own) | Attribute::Float(_, own) | Attribute::DenseElements(own, _)) => {
                *own == ty
            }
            _ => false,
        };
        require!(self, is_valid, "needs a value of type `{}`", self.op.module.types.format_brief(ty));
        Ok(())
    }

    /// The bit width of a number, or of a vector's element; `None` for `index`.
    fn get_bit_width(self, ty: Type) -> Option<u32> {
        match *self.get_type_kind(ty) {
            TypeKind::Integer { bits, .. } => Some(bits),
            TypeKind::Float(kind) => Some(kind.bits()),
            TypeKind::Complex(part) => self.get_bit_width(part).map(|bits| 2 * bits),
            TypeKind::Vector { element, .. } => self.get_bit_width(element),
            _ => None,
        }
    }
}
