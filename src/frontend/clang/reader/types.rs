//! LLVM's types, with their layout on x86-64.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;

use super::cursor::{Cursor, Result};
use crate::ir::{FloatKind, Type, TypeKind, TypeTable};

#[derive(Clone, Debug, PartialEq)]
pub enum LlvmType {
    Void,
    Integer(u32),
    Float(FloatKind),
    Pointer,
    Array(u64, Rc<LlvmType>),
    Vector(u64, Rc<LlvmType>),
    Struct(Rc<StructType>),
}

#[derive(Debug, PartialEq)]
pub struct StructType {
    /// The offset and the type of each field.
    pub fields: Vec<(u64, LlvmType)>,
    size: u64,
    alignment: u64,
    is_named: bool,
    is_packed: bool,
    /// The result of [`LlvmType::find_unit_type`].
    unit_type: LlvmType,
}

/// The named struct types, each parsed on first use.
#[derive(Default)]
pub struct TypeReader<'t> {
    pub definitions: HashMap<&'t str, &'t str>,
    parsed: RefCell<HashMap<&'t str, LlvmType>>,
}

fn find_scalar_type(word: &str) -> Option<LlvmType> {
    Some(match word {
        "void" | "metadata" => LlvmType::Void,
        "ptr" => LlvmType::Pointer,
        "half" => LlvmType::Float(FloatKind::F16),
        "bfloat" => LlvmType::Float(FloatKind::Bf16),
        "float" => LlvmType::Float(FloatKind::F32),
        "double" => LlvmType::Float(FloatKind::F64),
        "x86_fp80" => LlvmType::Float(FloatKind::F80),
        "fp128" => LlvmType::Float(FloatKind::F128),
        _ => LlvmType::Integer(word.strip_prefix('i')?.parse().ok()?),
    })
}

/// Skips the keywords before a type, such as a linkage, flags and attributes, and returns them.
pub fn read_keywords<'t>(cursor: &mut Cursor<'t>) -> Vec<&'t str> {
    let mut keywords = Vec::new();
    while !cursor.peek_word().is_empty() && find_scalar_type(cursor.peek_word()).is_none() {
        keywords.push(cursor.read_word());
        cursor.skip_parameters();
    }
    keywords
}

impl<'t> TypeReader<'t> {
    pub fn read_type(&self, cursor: &mut Cursor<'t>) -> Result<LlvmType> {
        let start = *cursor;
        match cursor.peek() {
            Some('%') => self.resolve_name(cursor.read_name("%")?),
            _ if cursor.0.starts_with('{') || cursor.0.starts_with("<{") => self.read_struct(cursor, false),
            Some(bracket @ ('[' | '<')) => {
                cursor.0 = &cursor.0[1..];
                let count = cursor.read_number()?;
                cursor.expect("x")?;
                let element = Rc::new(self.read_type(cursor)?);
                cursor.expect(if bracket == '[' { "]" } else { ">" })?;
                Ok(if bracket == '[' { LlvmType::Array(count, element) } else { LlvmType::Vector(count, element) })
            }
            _ => find_scalar_type(cursor.read_word()).ok_or_else(|| start.create_error()),
        }
    }

    fn resolve_name(&self, name: &'t str) -> Result<LlvmType> {
        if let Some(known) = self.parsed.borrow().get(name) {
            return Ok(known.clone());
        }
        let definition = self.definitions.get(name).ok_or_else(|| format!("the type `%{name}`"))?;
        let ty = self.read_struct(&mut Cursor(if *definition == "opaque" { "{}" } else { definition }), true)?;
        self.parsed.borrow_mut().insert(name, ty.clone());
        Ok(ty)
    }

    fn read_struct(&self, cursor: &mut Cursor<'t>, is_named: bool) -> Result<LlvmType> {
        let is_packed = cursor.eat("<");
        cursor.expect("{")?;
        let types = cursor.read_list(if is_packed { "}>" } else { "}" }, |cursor| self.read_type(cursor))?;
        let mut fields = Vec::new();
        let mut size = 0u64;
        let mut alignment = 1;
        for ty in types {
            let field_alignment = if is_packed { 1 } else { ty.get_alignment() };
            let offset = size.next_multiple_of(field_alignment);
            size = offset + ty.get_size();
            alignment = alignment.max(field_alignment);
            fields.push((offset, ty));
        }
        size = size.next_multiple_of(alignment);
        let units: Vec<_> = fields.iter().map(|(_, ty)| ty.find_unit_type()).collect();
        let unit_size = units.iter().map(LlvmType::get_size).min().unwrap_or(1);
        let unit_type = match &units[..] {
            [first, rest @ ..] if rest.iter().all(|unit| unit == first) => first.clone(),
            _ if size.is_multiple_of(unit_size) => LlvmType::Integer(8 * unit_size as u32),
            _ => LlvmType::Integer(8),
        };
        Ok(LlvmType::Struct(Rc::new(StructType { fields, size, alignment, is_named, is_packed, unit_type })))
    }
}

impl LlvmType {
    /// The distance in bytes between the elements of an array of this type.
    pub fn get_size(&self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Integer(bits) => u64::from(bits.div_ceil(8)).next_power_of_two(),
            Self::Float(kind) => u64::from(kind.bits() / 8).next_power_of_two(),
            Self::Pointer => 8,
            Self::Array(count, element) => count * element.get_size(),
            Self::Vector(count, element) => (count * element.get_size()).next_power_of_two(),
            Self::Struct(layout) => layout.size,
        }
    }

    fn get_alignment(&self) -> u64 {
        match self {
            Self::Array(_, element) => element.get_alignment(),
            Self::Struct(layout) => layout.alignment,
            _ => self.get_size().max(1),
        }
    }

    /// The type of all scalars in this type, or else an integer with the size of the smallest.
    fn find_unit_type(&self) -> Self {
        match self {
            Self::Void => Self::Integer(8),
            Self::Integer(128) => Self::Integer(64),
            Self::Array(_, element) | Self::Vector(_, element) => element.find_unit_type(),
            Self::Struct(layout) => layout.unit_type.clone(),
            scalar => scalar.clone(),
        }
    }

    /// The offset and the type of the field or the element at `index`.
    pub fn find_part(&self, index: u64) -> Option<(u64, &Self)> {
        match self {
            Self::Array(_, element) | Self::Vector(_, element) => Some((index * element.get_size(), element)),
            Self::Struct(layout) => layout.fields.get(index as usize).map(|(offset, ty)| (*offset, ty)),
            _ => None,
        }
    }

    pub fn get_part_type(&self, index: u64) -> Option<&Self> {
        self.find_part(if matches!(self, Self::Struct(_)) { index } else { 0 }).map(|(_, ty)| ty)
    }

    /// The part type of clang's forms of a complex number: `{ T, T }` in memory, and `<2 x float>` in a register.
    fn find_complex_part(&self) -> Option<FloatKind> {
        match self {
            Self::Vector(2, element) if **element == Self::Float(FloatKind::F32) => Some(FloatKind::F32),
            Self::Struct(layout) if !layout.is_named => match layout.fields[..] {
                [(_, Self::Float(real)), (_, Self::Float(imaginary))] if real == imaginary => Some(real),
                _ => None,
            },
            _ => None,
        }
    }

    /// The type of an object in memory. All offsets are explicit, so any other aggregate is a flat array.
    pub fn intern_storage_type(&self, types: &mut TypeTable) -> Type {
        let kind = match *self {
            Self::Void => TypeKind::None,
            Self::Integer(128) => TypeKind::LlvmArray { count: 2, element: types.intern_integer(64) },
            Self::Integer(bits) => return types.intern_integer(bits),
            Self::Float(kind) => TypeKind::Float(kind),
            Self::Pointer => TypeKind::LlvmPointer(None),
            _ if let Some(part) = self.find_complex_part() => TypeKind::Complex(types.intern(TypeKind::Float(part))),
            _ => {
                let unit = self.find_unit_type();
                TypeKind::LlvmArray {
                    count: self.get_size() / unit.get_size(),
                    element: unit.intern_storage_type(types),
                }
            }
        };
        types.intern(kind)
    }

    /// Like [`Self::intern_storage_type`], with the members of each struct.
    pub fn intern_layout_type(&self, types: &mut TypeTable) -> Type {
        let kind = match self {
            Self::Array(count, element) => {
                TypeKind::LlvmArray { count: *count, element: element.intern_layout_type(types) }
            }
            Self::Struct(layout) => {
                let fields = layout.fields.iter().map(|(_, ty)| ty.intern_layout_type(types)).collect();
                TypeKind::LlvmStruct { name: None, fields, is_packed: layout.is_packed }
            }
            _ => return self.intern_storage_type(types),
        };
        types.intern(kind)
    }

    /// The type of an SSA value.
    pub fn intern_value_type(&self, types: &mut TypeTable) -> Result<Type> {
        match self {
            _ if self.find_complex_part().is_some() => Ok(self.intern_storage_type(types)),
            Self::Struct(layout) => {
                let fields = layout.fields.iter().map(|(_, ty)| ty.intern_value_type(types)).collect::<Result<_>>()?;
                Ok(types.intern(TypeKind::Tuple(fields)))
            }
            Self::Integer(128) => {
                let half = types.intern_integer(64);
                Ok(types.intern(TypeKind::Tuple(vec![half, half])))
            }
            Self::Array(..) | Self::Vector(..) => Err("vector types".to_owned()),
            _ => Ok(self.intern_storage_type(types)),
        }
    }
}
