//! The floating-point formats that instructions compute with.

use super::{MathFunction, Pure};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn select_variant<T>(self, single: T, double: T) -> T {
        if self == Self::Single { single } else { double }
    }

    pub fn select_function(self, math: MathFunction) -> Pure {
        self.select_variant(Pure::MathF32(math), Pure::MathF64(math))
    }

    /// The bits of `single` or `double`, as a slot holds them.
    pub fn encode_constant(self, single: f32, double: f64) -> u64 {
        self.select_variant(single.to_bits().into(), double.to_bits())
    }
}
