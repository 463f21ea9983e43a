//! The meaning of each operation on numbers, written once for constant folding and for both evaluators.
//!
//! None can fail: a division by zero is caught before it, so that any may run where its result is not needed.

/// Receives the function of a [`Pure`] as a closure, so that it is monomorphized for each function.
pub trait BinaryOpVisitor {
    type Output;

    fn visit_function(self, f: impl Fn(u64, u64) -> u64) -> Self::Output;
}

trait SlotValue {
    fn from_word(word: u64) -> Self;
    fn to_word(self) -> u64;
}

macro_rules! words {
    ($($ty:ty: $word:ident => $from:expr, $value:ident => $to:expr;)*) => {$(
        impl SlotValue for $ty {
            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

words! {
    bool: word => word != 0, value => value.into();
    i32: word => word as i32, value => value as u64;
    i64: word => word as i64, value => value as u64;
    u64: word => word, value => value;
    f32: word => f32::from_bits(word as u32), value => value.to_bits().into();
    f64: word => f64::from_bits(word), value => value.to_bits();
}

#[inline(always)]
fn lift_to_words<A: SlotValue, B: SlotValue, R: SlotValue>(f: impl Fn(A, B) -> R) -> impl Fn(u64, u64) -> u64 {
    move |a, b| f(A::from_word(a), B::from_word(b)).to_word()
}

macro_rules! pure {
    (
        integer { $($name:ident($ty:ty) $f:expr,)* }
        real { $($single:ident $double:ident $g:expr,)* }
        other { $($other:ident $h:expr,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Pure {
            $($name,)*
            $($single, $double,)*
            $($other,)*
            MathF32(MathFunction),
            MathF64(MathFunction),
        }

        impl Pure {
            #[inline(always)]
            pub fn visit<K: BinaryOpVisitor>(self, visitor: K) -> K::Output {
                match self {
                    $(Self::$name => visitor.visit_function(lift_to_words::<$ty, $ty, _>($f)),)*
                    $(Self::$single => visitor.visit_function(lift_to_words::<f32, f32, _>($g)),)*
                    $(Self::$double => visitor.visit_function(lift_to_words::<f64, f64, _>($g)),)*
                    $(Self::$other => visitor.visit_function(lift_to_words($h)),)*
                    Self::MathF32(math) => visitor.visit_function(lift_to_words(math.get_f32_function())),
                    Self::MathF64(math) => visitor.visit_function(lift_to_words(math.get_f64_function())),
                }
            }
        }
    };
}

pure! {
    integer {
        Add(i64) i64::wrapping_add,
        Sub(i64) i64::wrapping_sub,
        Mul(i64) i64::wrapping_mul,
        Div(i64) |a, b| if b == 0 { 0 } else { a.wrapping_div(b) },
        Rem(i64) |a, b| a.checked_rem(b).unwrap_or(0),
        Add32(i32) i32::wrapping_add,
        Sub32(i32) i32::wrapping_sub,
        Mul32(i32) i32::wrapping_mul,
        Div32(i32) |a, b| if b == 0 { 0 } else { a.wrapping_div(b) },
        Rem32(i32) |a, b| a.checked_rem(b).unwrap_or(0),
        DivUnsigned(u64) |a, b| a.checked_div(b).unwrap_or(0),
        RemUnsigned(u64) |a, b| a.checked_rem(b).unwrap_or(0),
        CeilDivUnsigned(u64) |a, b| if b == 0 { 0 } else { a.div_ceil(b) },
        FloorDiv(i64) floor_div,
        CeilDiv(i64) |a, b| floor_div(a, b).wrapping_add(a.checked_rem(b).is_some_and(|rest| rest != 0).into()),
        MulHigh(i64) |a, b| ((i128::from(a) * i128::from(b)) >> 64) as i64,
        MulHighUnsigned(u64) |a, b| ((u128::from(a) * u128::from(b)) >> 64) as u64,
        MulSaturating(i64) i64::saturating_mul,
        Power(i64) raise_to_power,
        And(u64) |a, b| a & b,
        Or(u64) |a, b| a | b,
        Xor(u64) |a, b| a ^ b,
        ShiftLeft(u64) |a, b| a.wrapping_shl(b as u32),
        ShiftRight(i64) |a, b| a.wrapping_shr(b as u32),
        ShiftRightUnsigned(u64) |a, b| a.wrapping_shr(b as u32),
        Min(i64) i64::min,
        Max(i64) i64::max,
        MinUnsigned(u64) u64::min,
        MaxUnsigned(u64) u64::max,
        Equal(u64) |a, b| a == b,
        NotEqual(u64) |a, b| a != b,
        Less(i64) |a, b| a < b,
        LessEqual(i64) |a, b| a <= b,
        LessUnsigned(u64) |a, b| a < b,
        LessEqualUnsigned(u64) |a, b| a <= b,
        Extend32(i32) |a, _| a,
        Abs(i64) |a, _| a.wrapping_abs(),
        LeadingZeros(u64) |a, _| u64::from(a.leading_zeros()),
        TrailingZeros(u64) |a, _| u64::from(a.trailing_zeros()),
        CountOnes(u64) |a, _| u64::from(a.count_ones()),
    }
    real {
        AddF32 AddF64 |a, b| a + b,
        SubF32 SubF64 |a, b| a - b,
        MulF32 MulF64 |a, b| a * b,
        DivF32 DivF64 |a, b| a / b,
        NegF32 NegF64 |a, _| -a,
        AbsF32 AbsF64 |a, _| a.abs(),
        SqrtF32 SqrtF64 |a, _| a.sqrt(),
        CopysignF32 CopysignF64 |a, b| a.copysign(b),
        GreaterOfF32 GreaterOfF64 |a, b| if a > b { a } else { b },
        LesserOfF32 LesserOfF64 |a, b| if a < b { a } else { b },
        EqualF32 EqualF64 |a, b| a == b,
        LessF32 LessF64 |a, b| a < b,
        LessEqualF32 LessEqualF64 |a, b| a <= b,
        F32ToI32 F64ToI32 |a, _| a as i32,
        F32ToI64 F64ToI64 |a, _| a as i64,
        F32ToUnsigned F64ToUnsigned |a, _| a as u64,
    }
    other {
        I64ToF32 |a: i64, _: u64| a as f32,
        I64ToF64 |a: i64, _: u64| a as f64,
        UnsignedToF32 |a: u64, _: u64| a as f32,
        UnsignedToF64 |a: u64, _: u64| a as f64,
        F32ToF64 |a: f32, _: u64| f64::from(a),
        F64ToF32 |a: f64, _: u64| a as f32,
        Div32By |a: i64, divisor: u64| divide_by_reciprocal(a, divisor),
        Rem32By |a: i64, divisor: u64| (a as i32).wrapping_sub(divide_by_reciprocal(a, divisor).wrapping_mul(divisor as i32)),
        PowiF32 f32::powi,
        PowiF64 f64::powi,
    }
}

impl Pure {
    /// Whether it vectorizes, at a cost that is independent of its operands.
    #[inline(always)]
    pub fn is_simple(self) -> bool {
        use Pure::*;
        matches!(
            self,
            Add | Sub
                | Add32
                | Sub32
                | Extend32
                | And
                | Or
                | Xor
                | Equal
                | NotEqual
                | Less
                | LessEqual
                | Min
                | Max
                | AddF64
                | SubF64
                | NegF64
                | AbsF64
                | LessF64
                | LessEqualF64
        )
    }

    /// For a signed integer quotient or remainder, the function that gives the quotient.
    #[inline(always)]
    pub fn to_quotient(self) -> Option<Self> {
        match self {
            Self::Div | Self::Rem => Some(Self::Div),
            Self::Div32 | Self::Rem32 => Some(Self::Div32),
            Self::Div32By | Self::Rem32By => Some(Self::Div32By),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn apply(self, a: u64, b: u64) -> u64 {
        struct SingleApplication(u64, u64);

        impl BinaryOpVisitor for SingleApplication {
            type Output = u64;

            #[inline(always)]
            fn visit_function(self, f: impl Fn(u64, u64) -> u64) -> u64 {
                f(self.0, self.1)
            }
        }

        self.visit(SingleApplication(a, b))
    }

    /// Like [`Self::apply`], for a caller that should not contain every function.
    #[inline(never)]
    pub fn apply_out_of_line(self, a: u64, b: u64) -> u64 {
        self.apply(a, b)
    }
}

#[inline(always)]
pub fn mul_add(a: u64, b: u64, c: u64) -> u64 {
    a.wrapping_mul(b).wrapping_add(c)
}

/// The operand of `Div32By` and `Rem32By`: a `divisor` of at least 2, with its reciprocal in the high half.
///
/// See Granlund and Montgomery, "Division by Invariant Integers using Multiplication" (1994).
pub fn pack_reciprocal(divisor: u64) -> u64 {
    ((1 << compute_reciprocal_shift(divisor)) / divisor + 1) << 32 | divisor
}

#[inline(always)]
fn compute_reciprocal_shift(divisor: u64) -> u32 {
    63 - (divisor as u32).wrapping_sub(1).leading_zeros()
}

#[inline(always)]
fn divide_by_reciprocal(a: i64, divisor: u64) -> i32 {
    (a.wrapping_mul((divisor >> 32) as i64) >> compute_reciprocal_shift(divisor)).wrapping_sub(a >> 63) as i32
}

fn floor_div(a: i64, b: i64) -> i64 {
    let inexact = a.checked_rem(b).is_some_and(|rest| rest != 0 && (rest < 0) != (b < 0));
    if b == 0 { 0 } else { a.wrapping_div(b) - i64::from(inexact) }
}

fn raise_to_power(base: i64, exponent: i64) -> i64 {
    match (base, u32::try_from(exponent)) {
        (_, Ok(exponent)) => base.wrapping_pow(exponent),
        (1 | -1, _) => base.pow((exponent & 1) as u32),
        _ if exponent < 0 => 0,
        _ => raise_to_power(base.wrapping_pow(1 << 16), exponent >> 16)
            .wrapping_mul(raise_to_power(base, exponent & 0xFFFF)),
    }
}

macro_rules! math {
    ($($name:ident $single:expr, $double:expr;)*) => {
        /// The functions for which the overhead of an indirect call is negligible.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum MathFunction {
            $($name,)*
        }

        impl MathFunction {
            fn get_f32_function(self) -> fn(f32, f32) -> f32 {
                match self { $(Self::$name => $single,)* }
            }

            fn get_f64_function(self) -> fn(f64, f64) -> f64 {
                match self { $(Self::$name => $double,)* }
            }
        }
    };
}

// Where `std` calls the system's library, as a compiled program does, it is preferred to `libm`.
math! {
    Acos |a, _| a.acos(), |a, _| a.acos();
    Acosh |a, _| libm::acoshf(a), |a, _| libm::acosh(a);
    Asin |a, _| a.asin(), |a, _| a.asin();
    Asinh |a, _| libm::asinhf(a), |a, _| libm::asinh(a);
    Atan |a, _| a.atan(), |a, _| a.atan();
    Atan2 f32::atan2, f64::atan2;
    Atanh |a, _| libm::atanhf(a), |a, _| libm::atanh(a);
    Cbrt |a, _| a.cbrt(), |a, _| a.cbrt();
    Ceil |a, _| a.ceil(), |a, _| a.ceil();
    Cos |a, _| a.cos(), |a, _| a.cos();
    Cosh |a, _| a.cosh(), |a, _| a.cosh();
    Erf |a, _| libm::erff(a), |a, _| libm::erf(a);
    Erfc |a, _| libm::erfcf(a), |a, _| libm::erfc(a);
    Exp |a, _| a.exp(), |a, _| a.exp();
    Exp2 |a, _| a.exp2(), |a, _| a.exp2();
    Expm1 |a, _| a.exp_m1(), |a, _| a.exp_m1();
    Floor |a, _| a.floor(), |a, _| a.floor();
    Log |a, _| a.ln(), |a, _| a.ln();
    Log10 |a, _| a.log10(), |a, _| a.log10();
    Log1p |a, _| a.ln_1p(), |a, _| a.ln_1p();
    Log2 |a, _| a.log2(), |a, _| a.log2();
    Maximum libm::fmaximumf, libm::fmaximum;
    MaxNum f32::max, f64::max;
    Minimum libm::fminimumf, libm::fminimum;
    MinNum f32::min, f64::min;
    Pow f32::powf, f64::powf;
    Rem |a, b| a % b, |a, b| a % b;
    Round |a, _| a.round(), |a, _| a.round();
    RoundEven |a, _| a.round_ties_even(), |a, _| a.round_ties_even();
    Rsqrt |a, _| a.sqrt().recip(), |a, _| a.sqrt().recip();
    Sin |a, _| a.sin(), |a, _| a.sin();
    Sinh |a, _| a.sinh(), |a, _| a.sinh();
    Tan |a, _| a.tan(), |a, _| a.tan();
    Tanh |a, _| a.tanh(), |a, _| a.tanh();
    Trunc |a, _| a.trunc(), |a, _| a.trunc();
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apply_signed(f: Pure, a: i64, b: i64) -> i64 {
        f.apply(a as u64, b as u64) as i64
    }

    #[test]
    fn divisions_truncate_floor_and_ceil() {
        for (a, b, truncated, floor, ceiling) in
            [(7, 2, 3, 3, 4), (-7, 2, -3, -4, -3), (7, -2, -3, -4, -3), (-8, -2, 4, 4, 4)]
        {
            assert_eq!(
                [Pure::Div, Pure::FloorDiv, Pure::CeilDiv].map(|f| apply_signed(f, a, b)),
                [truncated, floor, ceiling]
            );
        }
    }

    #[test]
    fn reciprocals_divide_exactly() {
        for divisor in (2..300).chain([641, 1024, 100_003, 1 << 30, (1 << 30) + 1, i32::MAX.into()]) {
            let multiple = i64::from(i32::MAX) / divisor * divisor;
            for a in [0, 1, divisor - 1, divisor, multiple - 1, multiple, i32::MAX.into()]
                .into_iter()
                .flat_map(|a| [a, -a, -a - 1])
            {
                let reciprocal = pack_reciprocal(divisor as u64) as i64;
                assert_eq!(
                    [Pure::Div32By, Pure::Rem32By].map(|f| apply_signed(f, a, reciprocal)),
                    [a / divisor, a % divisor]
                );
            }
        }
    }

    #[test]
    fn division_by_zero_does_not_panic() {
        for f in [Pure::Div, Pure::Div32, Pure::FloorDiv, Pure::CeilDiv, Pure::Rem, Pure::Rem32, Pure::CeilDivUnsigned]
        {
            assert_eq!(apply_signed(f, 5, 0), 0);
        }
        assert_eq!([Pure::Div, Pure::FloorDiv, Pure::CeilDiv].map(|f| apply_signed(f, i64::MIN, -1)), [i64::MIN; 3]);
    }

    #[test]
    fn negative_powers_truncate() {
        assert_eq!([(2, 10), (2, -1), (-1, -3), (1, -7)].map(|(a, b)| raise_to_power(a, b)), [1024, 0, -1, 1]);
    }
}
