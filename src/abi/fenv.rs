//! The constants of the floating-point environment that flang's output and the C library share.

pub const INVALID: u32 = 1;
pub const DIVIDE_BY_ZERO: u32 = 4;
pub const OVERFLOW: u32 = 8;
pub const UNDERFLOW: u32 = 16;
pub const INEXACT: u32 = 32;
pub const ALL_EXCEPTIONS: u32 = INVALID | DIVIDE_BY_ZERO | OVERFLOW | UNDERFLOW | INEXACT;
/// The exceptions for which halting can be enabled.
pub const HALTING_EXCEPTIONS: u32 = INVALID | DIVIDE_BY_ZERO | OVERFLOW;

/// The class of an operation on reals, which determines the exceptions that it raises.
#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
pub enum FloatOperation {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
    /// A conversion from double to single precision.
    Narrow,
    ToInteger,
    FromInteger,
    /// `<`, `<=`, `>` or `>=`.
    Compare,
    /// Any other function of scalars. A result that is not finite shows which exception it raised.
    Function,
    /// An array intrinsic, or arithmetic with more than 64 bits. Its operands are not known.
    Opaque,
}

/// The size of `femode_t`.
pub const MODES_BYTES: usize = 8;
/// The size of `fenv_t`.
pub const STATUS_BYTES: usize = 32;
