//! The steps of the array reductions, with flang's rounding and its treatment of NaN.
//!
//! Each is written once, against traits. The runtime evaluates it with [`Evaluator`], and the optimizer emits it as
//! instructions, so that expanding an intrinsic into a loop cannot change its result.

use std::marker::PhantomData;
use std::ops::{Add, Mul};

/// The operations on numbers of one type.
pub trait Arithmetic {
    type Number: Copy;

    fn add(&mut self, a: Self::Number, b: Self::Number) -> Self::Number;

    fn multiply(&mut self, a: Self::Number, b: Self::Number) -> Self::Number;
}

/// The operations on integers or reals.
pub trait OrderedArithmetic: Arithmetic + Sized {
    type Condition: Copy;

    fn is_less(&mut self, a: Self::Number, b: Self::Number) -> Self::Condition;

    /// Whether `value` is not a NaN.
    fn is_number(&mut self, value: Self::Number) -> Self::Condition;

    fn select_condition(
        &mut self,
        condition: Self::Condition,
        if_true: Self::Condition,
        if_false: Self::Condition,
    ) -> Self::Condition;

    /// The results of one of two computations. An implementation may evaluate both.
    fn select_results<const N: usize>(
        &mut self,
        condition: Self::Condition,
        if_true: impl FnOnce(&mut Self) -> [Self::Number; N],
        if_false: impl FnOnce(&mut Self) -> [Self::Number; N],
    ) -> [Self::Number; N];
}

pub trait RealArithmetic: OrderedArithmetic {
    fn create_constant(&mut self, value: f32) -> Self::Number;

    fn subtract(&mut self, a: Self::Number, b: Self::Number) -> Self::Number;

    fn divide(&mut self, a: Self::Number, b: Self::Number) -> Self::Number;

    fn abs(&mut self, value: Self::Number) -> Self::Number;

    fn sqrt(&mut self, value: Self::Number) -> Self::Number;

    fn is_zero(&mut self, value: Self::Number) -> Self::Condition;
}

/// Whether a reduction searches for the greatest or the least element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extremum {
    Maximum,
    Minimum,
}

impl Extremum {
    /// The result of MAXVAL or MINVAL for no integers of `byte_count` bytes.
    pub fn get_integer_identity(self, byte_count: u64) -> i64 {
        let identity = if self == Self::Maximum { i64::MIN } else { i64::MAX };
        identity >> (64 - 8 * byte_count.clamp(1, 8))
    }

    /// The result of MAXVAL or MINVAL for no reals, in single and in double precision.
    pub fn get_real_identities(self) -> (f32, f64) {
        if self == Self::Maximum { (f32::MIN, f64::MIN) } else { (f32::MAX, f64::MAX) }
    }

    #[inline]
    fn is_better<A: OrderedArithmetic>(self, arithmetic: &mut A, best: A::Number, next: A::Number) -> A::Condition {
        if self == Self::Maximum { arithmetic.is_less(best, next) } else { arithmetic.is_less(next, best) }
    }

    /// MAXLOC and MINLOC: whether `next` replaces `best`. A number replaces a NaN, and a NaN replaces nothing.
    #[inline]
    pub fn is_replaced<A: OrderedArithmetic>(
        self,
        arithmetic: &mut A,
        best: A::Number,
        next: A::Number,
    ) -> A::Condition {
        let is_better = self.is_better(arithmetic, best, next);
        let is_best_number = arithmetic.is_number(best);
        let is_next_number = arithmetic.is_number(next);
        arithmetic.select_condition(is_best_number, is_better, is_next_number)
    }

    /// MAXVAL and MINVAL: the extremum of `best` and `next`. Any element replaces a NaN.
    #[inline]
    pub fn update_value<A: OrderedArithmetic>(self, arithmetic: &mut A, best: A::Number, next: A::Number) -> A::Number {
        let is_better = self.is_better(arithmetic, best, next);
        let [better] = arithmetic.select_results(is_better, |_| [next], |_| [best]);
        let is_best_number = arithmetic.is_number(best);
        arithmetic.select_results(is_best_number, |_| [better], |_| [next])[0]
    }
}

/// DOT_PRODUCT and MATMUL: `sum + a * b`, with two roundings.
#[inline]
pub fn add_product<A: Arithmetic>(arithmetic: &mut A, sum: A::Number, a: A::Number, b: A::Number) -> A::Number {
    let product = arithmetic.multiply(a, b);
    arithmetic.add(sum, product)
}

/// SUM: adds `term` with Kahan's compensation. Both numbers of the state start at zero.
#[inline]
pub fn add_compensated<A: RealArithmetic>(
    arithmetic: &mut A,
    [sum, correction]: [A::Number; 2],
    term: A::Number,
) -> [A::Number; 2] {
    let corrected_term = arithmetic.subtract(term, correction);
    // An infinite sum makes the correction a NaN.
    let is_valid = arithmetic.is_number(corrected_term);
    arithmetic.select_results(
        is_valid,
        |arithmetic| {
            let new_sum = arithmetic.add(sum, corrected_term);
            let increment = arithmetic.subtract(new_sum, sum);
            [new_sum, arithmetic.subtract(increment, corrected_term)]
        },
        |arithmetic| [arithmetic.add(sum, term), arithmetic.create_constant(0.0)],
    )
}

/// PRODUCT: a real `product` that is zero keeps its value, whatever sign or infinity `factor` has.
#[inline]
pub fn multiply_unless_zero<A: RealArithmetic>(arithmetic: &mut A, product: A::Number, factor: A::Number) -> A::Number {
    let is_zero = arithmetic.is_zero(product);
    arithmetic.select_results(is_zero, |_| [product], |arithmetic| [arithmetic.multiply(product, factor)])[0]
}

/// NORM2: adds the square of `element`. Both numbers of the state start at zero.
///
/// `squares` sums the other elements' squares relative to the `largest` magnitude, so that none overflows.
#[inline]
pub fn add_scaled_square<A: RealArithmetic>(
    arithmetic: &mut A,
    [largest, squares]: [A::Number; 2],
    element: A::Number,
) -> [A::Number; 2] {
    let magnitude = arithmetic.abs(element);
    let square_ratio = |arithmetic: &mut A, numerator, denominator| {
        let ratio = arithmetic.divide(numerator, denominator);
        arithmetic.multiply(ratio, ratio)
    };
    let rescale = |arithmetic: &mut A| {
        let scale = square_ratio(arithmetic, largest, magnitude);
        let scaled_squares = arithmetic.multiply(squares, scale);
        [magnitude, arithmetic.add(scaled_squares, scale)]
    };
    let accumulate = |arithmetic: &mut A| {
        let square = square_ratio(arithmetic, magnitude, largest);
        [largest, arithmetic.add(squares, square)]
    };
    let is_first = arithmetic.is_zero(largest);
    let is_largest = arithmetic.is_less(largest, magnitude);
    arithmetic.select_results(
        is_first,
        |_| [magnitude, squares],
        |arithmetic| arithmetic.select_results(is_largest, rescale, accumulate),
    )
}

/// NORM2: the result, from the final state of [`add_scaled_square`].
pub fn compute_norm<A: RealArithmetic>(arithmetic: &mut A, [largest, squares]: [A::Number; 2]) -> A::Number {
    let one = arithmetic.create_constant(1.0);
    let total = arithmetic.add(one, squares);
    let root = arithmetic.sqrt(total);
    arithmetic.multiply(largest, root)
}

/// Computes directly with numbers of type `T`.
pub struct Evaluator<T>(PhantomData<T>);

impl<T> Default for Evaluator<T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<T: Copy + Add<Output = T> + Mul<Output = T>> Arithmetic for Evaluator<T> {
    type Number = T;

    #[inline]
    fn add(&mut self, a: T, b: T) -> T {
        a + b
    }

    #[inline]
    fn multiply(&mut self, a: T, b: T) -> T {
        a * b
    }
}

impl<T: Copy + Add<Output = T> + Mul<Output = T> + PartialOrd> OrderedArithmetic for Evaluator<T> {
    type Condition = bool;

    #[inline]
    fn is_less(&mut self, a: T, b: T) -> bool {
        a < b
    }

    #[inline]
    fn is_number(&mut self, value: T) -> bool {
        value.partial_cmp(&value).is_some()
    }

    #[inline]
    fn select_condition(&mut self, condition: bool, if_true: bool, if_false: bool) -> bool {
        if condition { if_true } else { if_false }
    }

    #[inline]
    fn select_results<const N: usize>(
        &mut self,
        condition: bool,
        if_true: impl FnOnce(&mut Self) -> [T; N],
        if_false: impl FnOnce(&mut Self) -> [T; N],
    ) -> [T; N] {
        if condition { if_true(self) } else { if_false(self) }
    }
}

macro_rules! real_evaluators {
    ($($real:ty),*) => {$(
        impl RealArithmetic for Evaluator<$real> {
            #[inline]
            fn create_constant(&mut self, value: f32) -> $real {
                <$real>::from(value)
            }

            #[inline]
            fn subtract(&mut self, a: $real, b: $real) -> $real {
                a - b
            }

            #[inline]
            fn divide(&mut self, a: $real, b: $real) -> $real {
                a / b
            }

            #[inline]
            fn abs(&mut self, value: $real) -> $real {
                value.abs()
            }

            #[inline]
            fn sqrt(&mut self, value: $real) -> $real {
                value.sqrt()
            }

            #[inline]
            fn is_zero(&mut self, value: $real) -> bool {
                value == 0.0
            }
        }
    )*};
}

real_evaluators!(f32, f64);
