//! Access to attributes and operand groups by a name that is only known at run time.
//!
//! It is for the table-driven parser, printer and verifier. All other code uses the typed keys of each dialect.

use smol_str::SmolStr;

use super::keys::{self, AttributeReader};
use super::{Attribute, Attributes, Operation, ValueId};

pub(crate) trait AttributesByName {
    fn get(&self, name: &str) -> Option<&Attribute>;

    fn set(&mut self, name: impl Into<SmolStr>, value: Attribute);

    fn remove(&mut self, name: &str) -> Option<Attribute>;

    /// Appends `element` to the array `name`, which is created if it is absent.
    fn push(&mut self, name: &str, element: Attribute);

    /// Returns whether the attribute `old_name` was present.
    fn rename(&mut self, old_name: &str, new_name: &str) -> bool {
        self.remove(old_name).map(|value| self.set(new_name, value)).is_some()
    }

    fn get_array(&self, name: &str) -> &[Attribute] {
        keys::Array::decode(self.get(name))
    }

    fn get_integers(&self, name: &str) -> &[i64] {
        keys::Integers::decode(self.get(name))
    }
}

impl AttributesByName for Attributes {
    #[inline]
    fn get(&self, name: &str) -> Option<&Attribute> {
        self.find_by_name(name)
    }

    #[inline]
    fn set(&mut self, name: impl Into<SmolStr>, value: Attribute) {
        self.insert_by_name(name.into(), value);
    }

    fn remove(&mut self, name: &str) -> Option<Attribute> {
        self.remove_by_name(name)
    }

    fn push(&mut self, name: &str, element: Attribute) {
        match self.find_by_name_mut(name) {
            Some(Attribute::Array(elements)) => elements.push(element),
            _ => self.set(name, Attribute::Array(vec![element])),
        }
    }
}

pub(crate) trait OperandsByName {
    /// The operands of the group `name` of the operation's signature; empty if it has no such group.
    fn get_named_operands(&self, name: &str) -> &[ValueId];
}

impl OperandsByName for Operation {
    fn get_named_operands(&self, name: &str) -> &[ValueId] {
        self.find_operands(name)
    }
}
