//! Formats attributes and types.

use std::fmt::Write;

use super::attributes::{SPACED_ENUMS, WRAPPERS};
use super::cursor::is_word_byte;
use super::printer::Printer;
use crate::ir::{Attribute, FloatKind, Signedness, Type, TypeKind, ValueId};

pub(super) fn quote_bytes(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => drop(write!(text, "\\{byte:02X}")),
        }
    }
    text + "\""
}

/// A name, in quotes if it is not a bare identifier.
pub(super) fn format_name(name: &str) -> String {
    let bare = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && name.bytes().all(is_word_byte);
    if bare { name.to_owned() } else { quote_bytes(name.as_bytes()) }
}

fn join_with_commas(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

impl Printer<'_> {
    pub fn format_type(&self, ty: Type) -> String {
        let mut text = String::new();
        self.module.types.write_type(&mut text, ty).expect("writing to a string cannot fail");
        text
    }

    pub fn format_function_type(&self, inputs: &[ValueId], results: &[ValueId]) -> String {
        let list = |values: &[ValueId]| {
            join_with_commas(values.iter().map(|&value| self.format_type(self.module.type_of(value))))
        };
        match list(results) {
            only if results.len() == 1 && !only.starts_with('(') => format!("({}) -> {only}", list(inputs)),
            results => format!("({}) -> ({results})", list(inputs)),
        }
    }

    /// `{..}`, sorted by name.
    pub fn format_dictionary<'a>(&self, entries: impl Iterator<Item = (&'a str, &'a Attribute)>) -> String {
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|&(key, _)| key);
        let entry = |(key, value): (&str, &Attribute)| match value {
            Attribute::Unit => format_name(key),
            _ => format!("{} = {}", format_name(key), self.format_attribute(value)),
        };
        format!("{{{}}}", join_with_commas(entries.into_iter().map(entry)))
    }

    pub fn format_attribute(&self, attribute: &Attribute) -> String {
        match attribute {
            Attribute::Unit => "unit".to_owned(),
            Attribute::Bool(value) => value.to_string(),
            &Attribute::Integer(value, ty) => {
                format!("{} : {}", self.format_number(value as u128, ty), self.format_type(ty))
            }
            &Attribute::Float(bits, ty) => format!("{} : {}", self.format_number(bits, ty), self.format_type(ty)),
            Attribute::String(text) => quote_bytes(text.as_bytes()),
            Attribute::Bytes(bytes) => quote_bytes(bytes),
            Attribute::Symbol(symbol) => format!("@{}", format_name(symbol)),
            Attribute::Type(ty) => self.format_type(*ty),
            Attribute::Array(elements) => {
                format!("[{}]", join_with_commas(elements.iter().map(|each| self.format_attribute(each))))
            }
            Attribute::Dictionary(entries) => self.format_dictionary(entries.iter()),
            Attribute::DenseArray(ty, elements) => {
                let numbers = join_with_commas(elements.iter().map(|&each| self.format_number(each as u128, *ty)));
                format!("array<{}{}{numbers}>", self.format_type(*ty), if elements.is_empty() { "" } else { ": " })
            }
            Attribute::DenseElements(ty, bytes) => {
                format!("{} : {}", self.format_dense_elements(*ty, bytes), self.format_type(*ty))
            }
            Attribute::Enum { name, value } if name == "fir.locality_specifier_type" => {
                format!("#fir<locality_specifier_type{{type = {value}}}>")
            }
            Attribute::Enum { name, value } if name.ends_with("par_dims") => {
                format!("#{}[{}]>", name.replace('.', "<"), value.replace(',', ", "))
            }
            Attribute::AffineMap(map) => map.to_string(),
            Attribute::Enum { name, value } if SPACED_ENUMS.contains(&&**name) => {
                format!("#{} {value}>", name.replace('.', "<"))
            }
            Attribute::Enum { name, value } => format!("#{name}<{value}>"),
            Attribute::Struct { name, fields } => {
                let is_wrapper = WRAPPERS.iter().any(|(wrapper, _)| wrapper == name);
                let field = |(key, value): (&str, &Attribute)| match value {
                    _ if is_wrapper => self.format_attribute(value),
                    Attribute::Enum { value, .. } if key == "dataClause" => format!("{key} = {value}"),
                    _ => format!("{key} = {}", self.format_attribute(value)),
                };
                format!("#{name}<{}>", join_with_commas(fields.iter().map(field)))
            }
            Attribute::Other(text) => text.to_string(),
        }
    }

    /// `dense<..>`, without its type.
    pub fn format_dense_elements(&self, ty: Type, bytes: &[u8]) -> String {
        let types = &self.module.types;
        let (TypeKind::Vector { shape, .. } | TypeKind::Tensor { shape, .. }, Some(layout)) =
            (&types[ty], types.compute_dense_layout(ty))
        else {
            return "dense<>".to_owned();
        };
        let scalar = |bytes: &[u8]| {
            self.format_number(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)), layout.scalar)
        };
        let element = |bytes: &[u8]| match join_with_commas(bytes.chunks(layout.scalar_size).map(scalar)) {
            parts if layout.part_count == 2 => format!("({parts})"),
            only => only,
        };
        let mut items: Vec<_> = bytes.chunks(layout.scalar_size * layout.part_count).map(element).collect();
        if items.len() > 1 {
            for &size in shape.iter().rev() {
                items = items.chunks(size as usize).map(|row| format!("[{}]", row.join(", "))).collect();
            }
        }
        format!("dense<{}>", items.concat())
    }

    /// The literal for the low bits of `bits` as a value of a type.
    fn format_number(&self, bits: u128, ty: Type) -> String {
        let (width, unsigned) = match self.module.types[ty] {
            TypeKind::Float(kind) => return format_float(bits & u128::MAX >> (128 - kind.bits()), kind),
            TypeKind::Integer { bits: 1, .. } => return (bits & 1 == 1).to_string(),
            TypeKind::Integer { bits, signedness } => (bits.min(128), signedness == Signedness::Unsigned),
            _ => (64, false),
        };
        let high = bits << (128 - width);
        let spare = 128 - width;
        if unsigned { (high >> spare).to_string() } else { (high as i128 >> spare).to_string() }
    }
}

/// The shortest decimal that reads back exactly, or else the bits.
fn format_float(bits: u128, kind: FloatKind) -> String {
    let single = f32::from_bits(bits as u32);
    let double = f64::from_bits(bits as u64);
    let decimal = match kind {
        FloatKind::F64 if double.is_finite() => Some(format!("{double:?}")),
        // MLIR rounds twice, through a double.
        FloatKind::F32 if single.is_finite() => {
            Some(format!("{single:?}")).filter(|text| text.parse().is_ok_and(|read: f64| read as f32 == single))
        }
        _ => None,
    };
    match decimal {
        Some(text) if text.contains('.') => text,
        Some(text) => text.replace('e', ".0e"),
        None => format!("0x{bits:X}"),
    }
}
