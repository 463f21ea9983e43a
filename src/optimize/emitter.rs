//! The arithmetic of `code::arithmetic`, emitted as instructions.

use crate::code::arithmetic::{Arithmetic, OrderedArithmetic, RealArithmetic};
use crate::code::{CodeBuilder, Precision, Pure, Slot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NumberType {
    Integer { bits: u32 },
    Real(Precision),
}

pub struct ArithmeticEmitter<'b, B>(pub &'b mut B, pub NumberType);

impl<B: CodeBuilder> ArithmeticEmitter<'_, B> {
    fn emit_real(&mut self, single: Pure, double: Pure, a: Slot, b: Slot) -> Slot {
        self.0.emit_binary(if self.1 == NumberType::Real(Precision::Single) { single } else { double }, a, b)
    }

    /// `functions` are for 32-bit and 64-bit integers, and then for single and double precision.
    fn emit_wrapping(&mut self, functions: [Pure; 4], a: Slot, b: Slot) -> Slot {
        match self.1 {
            NumberType::Integer { bits: 32 } => self.0.emit_binary(functions[0], a, b),
            NumberType::Integer { bits } => {
                let result = self.0.emit_binary(functions[1], a, b);
                self.0.emit_truncation(result, bits)
            }
            NumberType::Real(_) => self.emit_real(functions[2], functions[3], a, b),
        }
    }
}

impl<B: CodeBuilder> Arithmetic for ArithmeticEmitter<'_, B> {
    type Number = Slot;

    fn add(&mut self, a: Slot, b: Slot) -> Slot {
        self.emit_wrapping([Pure::Add32, Pure::Add, Pure::AddF32, Pure::AddF64], a, b)
    }

    fn multiply(&mut self, a: Slot, b: Slot) -> Slot {
        self.emit_wrapping([Pure::Mul32, Pure::Mul, Pure::MulF32, Pure::MulF64], a, b)
    }
}

impl<B: CodeBuilder> OrderedArithmetic for ArithmeticEmitter<'_, B> {
    type Condition = Slot;

    fn is_less(&mut self, a: Slot, b: Slot) -> Slot {
        match self.1 {
            NumberType::Integer { .. } => self.0.emit_binary(Pure::Less, a, b),
            NumberType::Real(_) => self.emit_real(Pure::LessF32, Pure::LessF64, a, b),
        }
    }

    fn is_number(&mut self, value: Slot) -> Slot {
        match self.1 {
            NumberType::Integer { .. } => Slot::ONE,
            NumberType::Real(_) => self.emit_real(Pure::EqualF32, Pure::EqualF64, value, value),
        }
    }

    fn select_condition(&mut self, condition: Slot, if_true: Slot, if_false: Slot) -> Slot {
        self.0.emit_select(condition, if_true, if_false)
    }

    fn select_results<const N: usize>(
        &mut self,
        condition: Slot,
        if_true: impl FnOnce(&mut Self) -> [Slot; N],
        if_false: impl FnOnce(&mut Self) -> [Slot; N],
    ) -> [Slot; N] {
        let true_results = if_true(self);
        let false_results = if_false(self);
        std::array::from_fn(|index| self.0.emit_select(condition, true_results[index], false_results[index]))
    }
}

impl<B: CodeBuilder> RealArithmetic for ArithmeticEmitter<'_, B> {
    fn create_constant(&mut self, value: f32) -> Slot {
        let precision = if let NumberType::Real(precision) = self.1 { precision } else { Precision::Double };
        self.0.intern_unsigned(precision.encode_constant(value, value.into()))
    }

    fn subtract(&mut self, a: Slot, b: Slot) -> Slot {
        self.emit_real(Pure::SubF32, Pure::SubF64, a, b)
    }

    fn divide(&mut self, a: Slot, b: Slot) -> Slot {
        self.emit_real(Pure::DivF32, Pure::DivF64, a, b)
    }

    fn abs(&mut self, value: Slot) -> Slot {
        self.emit_real(Pure::AbsF32, Pure::AbsF64, value, Slot::ZERO)
    }

    fn sqrt(&mut self, value: Slot) -> Slot {
        self.emit_real(Pure::SqrtF32, Pure::SqrtF64, value, Slot::ZERO)
    }

    fn is_zero(&mut self, value: Slot) -> Slot {
        self.emit_real(Pure::EqualF32, Pure::EqualF64, value, Slot::ZERO)
    }
}
