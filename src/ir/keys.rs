//! Typed keys for the operand groups and attributes of operations. The table of them is in `dialects.rs`.

use std::fmt;
use std::marker::PhantomData;

use super::{AffineMap, Attribute, Attributes, Type};

/// A group of operands, by its name in the operation's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandGroup(&'static str);

impl OperandGroup {
    pub(super) const fn new(name: &'static str) -> Self {
        Self(name)
    }

    pub fn name(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for OperandGroup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

/// The name of an attribute, with the [`AttributeReader`] that decodes it.
pub struct AttributeKey<R>(&'static str, PhantomData<R>);

impl<R> AttributeKey<R> {
    pub(super) const fn new(name: &'static str) -> Self {
        Self(name, PhantomData)
    }

    pub fn name(self) -> &'static str {
        self.0
    }
}

impl<R> Clone for AttributeKey<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for AttributeKey<R> {}

impl<R> PartialEq for AttributeKey<R> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<R> fmt::Display for AttributeKey<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

/// Decodes an attribute. One that is absent or of another kind reads as `None`, `false` or an empty list.
pub trait AttributeReader {
    type Output<'a>;

    fn decode(attribute: Option<&Attribute>) -> Self::Output<'_>;
}

macro_rules! readers {
    ($($(#[$documentation:meta])* $reader:ident($attribute:ident) -> $output:ty $body:block)*) => {$(
        $(#[$documentation])*
        pub enum $reader {}

        impl AttributeReader for $reader {
            type Output<'a> = $output;

            #[inline]
            fn decode($attribute: Option<&Attribute>) -> Self::Output<'_> $body
        }
    )*};
}

readers! {
    /// An attribute of any kind.
    Any(attribute) -> Option<&'a Attribute> { attribute }

    /// Whether a unit attribute is present, or a boolean one is true.
    Flag(attribute) -> bool { !matches!(attribute, None | Some(Attribute::Bool(false))) }

    Integer(attribute) -> Option<i64> { attribute?.as_integer() }

    /// The text of a string, the name of a symbol, or the case of an enum.
    Text(attribute) -> Option<&'a str> { attribute?.as_str() }

    TypeValue(attribute) -> Option<Type> { attribute?.as_type() }

    Map(attribute) -> Option<&'a AffineMap> { attribute?.as_affine_map() }

    /// A bit enum.
    FlagSet(attribute) -> FlagNames<'a> { FlagNames(attribute.and_then(Attribute::as_str)) }

    Array(attribute) -> &'a [Attribute] {
        if let Some(Attribute::Array(elements)) = attribute { elements } else { &[] }
    }

    /// The elements of a dense array.
    Integers(attribute) -> &'a [i64] {
        if let Some(Attribute::DenseArray(_, elements)) = attribute { elements } else { &[] }
    }

    /// The fields of a struct attribute.
    Fields(attribute) -> Option<&'a Attributes> {
        if let Attribute::Struct { fields, .. } = attribute? { Some(fields) } else { None }
    }
}

/// The flags that are set in a bit enum.
#[derive(Clone, Copy)]
pub struct FlagNames<'a>(Option<&'a str>);

impl<'a> FlagNames<'a> {
    pub fn iter(self) -> impl Iterator<Item = &'a str> {
        self.0.into_iter().flat_map(|flags| flags.split(','))
    }

    pub fn contains(self, flag: &str) -> bool {
        self.iter().any(|name| name == flag)
    }
}

impl Attributes {
    #[inline]
    pub fn read<R: AttributeReader>(&self, key: AttributeKey<R>) -> R::Output<'_> {
        R::decode(self.find(key))
    }

    /// The attribute of `key`, not decoded.
    #[inline]
    pub fn find<R>(&self, key: AttributeKey<R>) -> Option<&Attribute> {
        self.find_by_name(key.0)
    }

    #[inline]
    pub fn contains<R>(&self, key: AttributeKey<R>) -> bool {
        self.find(key).is_some()
    }

    #[inline]
    pub fn insert<R>(&mut self, key: AttributeKey<R>, value: Attribute) {
        self.insert_by_name(smol_str::SmolStr::new_static(key.0), value);
    }

    pub fn take<R>(&mut self, key: AttributeKey<R>) -> Option<Attribute> {
        self.remove_by_name(key.0)
    }
}
