//! Compile-time data on operations.

use smol_str::SmolStr;

use super::{AffineMap, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Unit,
    /// Also any integer of type `i1`.
    Bool(bool),
    /// Sign-extended from the type's width.
    Integer(i128, Type),
    /// The bits of the value in its type's own format.
    Float(u128, Type),
    String(SmolStr),
    /// A string that is not UTF-8.
    Bytes(Box<[u8]>),
    /// `@name`.
    Symbol(SmolStr),
    Type(Type),
    Array(Vec<Attribute>),
    Dictionary(Attributes),
    /// `array<i32: 1, 2>`, with the element type.
    DenseArray(Type, Vec<i64>),
    /// `dense<..> : TYPE`, as little-endian bytes in row-major order. A splat has the bytes of one element.
    DenseElements(Type, Box<[u8]>),
    /// `#acc.device_type<none>` or `#acc<data_clause acc_copy>`; `name` is `acc.device_type` or `acc.data_clause`.
    /// A set of flags has them joined by commas, without spaces.
    Enum {
        name: SmolStr,
        value: SmolStr,
    },
    /// `#acc.declare<dataClause = acc_copy, implicit = true>`. A bare keyword is an `Enum`.
    Struct {
        name: SmolStr,
        fields: Attributes,
    },
    /// `affine_map<..>` or `affine_set<..>`.
    AffineMap(Box<AffineMap>),
    /// Any other attribute, as written.
    Other(SmolStr),
}

/// In a dense array of sizes, offsets or strides: the value is an operand.
pub const DYNAMIC: i64 = i64::MIN;

/// In the `field_indices` of `fir.coordinate_of`: the coordinate is an operand.
pub const DYNAMIC_FIELD: i64 = i32::MIN as i64;

impl Attribute {
    /// A case of an enum.
    pub fn from_enum_case(name: &'static str, value: impl Into<SmolStr>) -> Self {
        Self::Enum { name: SmolStr::new_static(name), value: value.into() }
    }

    /// The device type of a clause that follows no `device_type` clause.
    pub fn create_default_device_type() -> Self {
        Self::from_enum_case("acc.device_type", SmolStr::new_static("none"))
    }

    /// The list of device types of such a clause.
    pub fn create_default_device_types() -> Self {
        Self::Array(vec![Self::create_default_device_type()])
    }

    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Integer(value, _) => i64::try_from(value).ok(),
            Self::Bool(value) => Some(value.into()),
            _ => None,
        }
    }

    /// The text of a string, the name of a symbol, or the value of an enum.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Symbol(text) | Self::Enum { value: text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::String(text) => Some(text.as_bytes()),
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn as_affine_map(&self) -> Option<&AffineMap> {
        if let Self::AffineMap(map) = self { Some(map) } else { None }
    }

    pub fn as_type(&self) -> Option<Type> {
        match *self {
            Self::Type(ty) => Some(ty),
            _ => None,
        }
    }
}

/// A dictionary, in the order of insertion. Operations have few attributes, so search is linear.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes(Vec<(SmolStr, Attribute)>);

impl Attributes {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    #[inline]
    pub(super) fn find_by_name(&self, name: &str) -> Option<&Attribute> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    #[inline]
    pub(super) fn find_by_name_mut(&mut self, name: &str) -> Option<&mut Attribute> {
        self.0.iter_mut().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    #[inline]
    pub(super) fn insert_by_name(&mut self, name: SmolStr, value: Attribute) {
        match self.find_by_name_mut(&name) {
            Some(existing) => *existing = value,
            None => {
                // Most operations have one attribute, and spare capacity would double the size of a module.
                self.0.reserve_exact(1);
                self.0.push((name, value));
            }
        }
    }

    pub(super) fn remove_by_name(&mut self, name: &str) -> Option<Attribute> {
        let index = self.0.iter().position(|(key, _)| key == name)?;
        Some(self.0.remove(index).1)
    }

    pub fn retain(&mut self, mut predicate: impl FnMut(&str, &Attribute) -> bool) {
        self.0.retain(|(name, value)| predicate(name, value));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Attribute)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}
