//! The predefined datatypes, and the representation of each in a message.

use serde::{Deserialize, Serialize};

/// A scalar, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScalarType {
    /// Untyped data.
    Byte,
    Character,
    Logical(u8),
    Signed(u8),
    Unsigned(u8),
    Real(u8),
    Complex(u8),
}

impl ScalarType {
    pub fn size(self) -> usize {
        match self {
            Byte | Character => 1,
            Logical(size) | Signed(size) | Unsigned(size) | Real(size) | Complex(size) => size.into(),
        }
    }

    pub fn alignment(self) -> usize {
        if let Complex(_) = self { self.size() / 2 } else { self.size() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ElementType {
    Scalar(ScalarType),
    /// A value and its index, for `MPI_MAXLOC` and `MPI_MINLOC`.
    Pair(ScalarType, ScalarType),
    LowerBound,
    UpperBound,
}

impl ElementType {
    /// The size in a message, which has no padding.
    pub fn size(self) -> usize {
        match self {
            Scalar(scalar) => scalar.size(),
            Pair(value, index) => value.size() + index.size(),
            LowerBound | UpperBound => 0,
        }
    }

    /// A plural noun phrase, such as "8-byte reals".
    pub fn describe_type(self) -> String {
        let noun = match self {
            Scalar(Signed(_)) => "integers",
            Scalar(Unsigned(_) | Byte) => "unsigned integers",
            Scalar(Real(_)) => "reals",
            Scalar(Complex(_)) => "complex numbers",
            Scalar(Logical(_)) => "logicals",
            _ => "elements",
        };
        format!("{}-byte {noun}", self.size())
    }
}

use ElementType::{LowerBound, Pair, Scalar, UpperBound};
use ScalarType::{Byte, Character, Complex, Logical, Real, Signed, Unsigned};

/// In the order of their handles. C's `long double` is compiled as `double`.
#[rustfmt::skip]
pub const PREDEFINED_DATATYPES: &[(&str, ElementType)] = &[
    ("BYTE", Scalar(Byte)), ("PACKED", Scalar(Byte)), ("CHARACTER", Scalar(Character)), ("CHAR", Scalar(Signed(1))),
    ("LOGICAL", Scalar(Logical(4))), ("INTEGER", Scalar(Signed(4))), ("INT", Scalar(Signed(4))),
    ("INTEGER1", Scalar(Signed(1))), ("INTEGER2", Scalar(Signed(2))), ("INTEGER4", Scalar(Signed(4))),
    ("INTEGER8", Scalar(Signed(8))), ("LONG_LONG", Scalar(Signed(8))),
    ("REAL", Scalar(Real(4))), ("FLOAT", Scalar(Real(4))), ("REAL4", Scalar(Real(4))), ("REAL8", Scalar(Real(8))),
    ("DOUBLE_PRECISION", Scalar(Real(8))), ("DOUBLE", Scalar(Real(8))),
    ("COMPLEX", Scalar(Complex(8))), ("COMPLEX8", Scalar(Complex(8))), ("COMPLEX16", Scalar(Complex(16))),
    ("DOUBLE_COMPLEX", Scalar(Complex(16))),
    ("2INTEGER", Pair(Signed(4), Signed(4))), ("2REAL", Pair(Real(4), Real(4))),
    ("2DOUBLE_PRECISION", Pair(Real(8), Real(8))),
    ("2COMPLEX", Pair(Complex(8), Complex(8))), ("2DOUBLE_COMPLEX", Pair(Complex(16), Complex(16))),
    ("2INT", Pair(Signed(4), Signed(4))), ("SHORT_INT", Pair(Signed(2), Signed(4))),
    ("LONG_INT", Pair(Signed(8), Signed(4))), ("FLOAT_INT", Pair(Real(4), Signed(4))),
    ("DOUBLE_INT", Pair(Real(8), Signed(4))), ("LONG_DOUBLE_INT", Pair(Real(8), Signed(4))),
    ("LOGICAL1", Scalar(Logical(1))), ("LOGICAL2", Scalar(Logical(2))), ("LOGICAL4", Scalar(Logical(4))),
    ("LOGICAL8", Scalar(Logical(8))), ("C_BOOL", Scalar(Logical(1))), ("CXX_BOOL", Scalar(Logical(1))),
    ("INTEGER16", Scalar(Signed(16))), ("REAL2", Scalar(Real(2))), ("REAL16", Scalar(Real(16))),
    ("COMPLEX32", Scalar(Complex(32))), ("LONG_DOUBLE", Scalar(Real(8))),
    ("SIGNED_CHAR", Scalar(Signed(1))), ("SHORT", Scalar(Signed(2))), ("WCHAR", Scalar(Signed(4))),
    ("LONG", Scalar(Signed(8))), ("LONG_LONG_INT", Scalar(Signed(8))),
    ("UNSIGNED_CHAR", Scalar(Unsigned(1))), ("UNSIGNED_SHORT", Scalar(Unsigned(2))), ("UNSIGNED", Scalar(Unsigned(4))),
    ("UNSIGNED_LONG", Scalar(Unsigned(8))), ("UNSIGNED_LONG_LONG", Scalar(Unsigned(8))),
    ("INT8_T", Scalar(Signed(1))), ("INT16_T", Scalar(Signed(2))), ("INT32_T", Scalar(Signed(4))),
    ("INT64_T", Scalar(Signed(8))), ("UINT8_T", Scalar(Unsigned(1))), ("UINT16_T", Scalar(Unsigned(2))),
    ("UINT32_T", Scalar(Unsigned(4))), ("UINT64_T", Scalar(Unsigned(8))),
    ("AINT", Scalar(Signed(8))), ("OFFSET", Scalar(Signed(8))), ("COUNT", Scalar(Signed(8))),
    ("C_COMPLEX", Scalar(Complex(8))), ("C_FLOAT_COMPLEX", Scalar(Complex(8))),
    ("C_DOUBLE_COMPLEX", Scalar(Complex(16))), ("C_LONG_DOUBLE_COMPLEX", Scalar(Complex(16))),
    ("CXX_COMPLEX", Scalar(Complex(8))), ("CXX_FLOAT_COMPLEX", Scalar(Complex(8))),
    ("CXX_DOUBLE_COMPLEX", Scalar(Complex(16))), ("CXX_LONG_DOUBLE_COMPLEX", Scalar(Complex(16))),
    ("LB", LowerBound), ("UB", UpperBound),
];
