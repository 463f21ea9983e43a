//! Parses attributes.

use smol_str::SmolStr;

use super::cursor::{TextPosition, decode_hex_byte, is_word_byte};
use super::error::Result;
use super::numbers::NumberLiteral;
use super::parser::Parser;
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, Attributes, DenseLayout, FloatKind, Type, TypeKind, TypeTable};

/// The enums that are written `#acc<data_clause acc_copy>` rather than `#acc.device_type<none>`.
pub(super) const SPACED_ENUMS: &[&str] = &[
    "acc.construct",
    "acc.data_clause",
    "acc.data_clause_modifier",
    "acc.defaultvalue",
    "acc.desc_kind",
    "acc.map_flags",
    "acc.reduction_op",
    "index.cmp_predicate",
];

/// The attributes with one parameter that has no name in the text, and the field that holds it.
pub(super) const WRAPPERS: &[(&str, &str)] =
    &[("fir.type_is", "type"), ("fir.class_is", "type"), ("acc.routine_info", "routines"), ("acc.var_name", "name")];

/// The maximum size of a dictionary, since lookup is linear.
const MAX_ENTRIES: usize = 1000;

impl<'t> Parser<'t, '_> {
    pub fn parse_attribute(&mut self) -> Result<Attribute> {
        self.parse_nested(|p| match p.text.peek() {
            b'"' => p.parse_string_attribute(),
            b'@' => p.parse_symbol_reference(),
            b'[' => p.parse_list("[", "]", Self::parse_attribute).map(Attribute::Array),
            b'{' => {
                let mut attributes = Attributes::default();
                p.parse_dictionary(&mut attributes).map(|()| Attribute::Dictionary(attributes))
            }
            b'#' => p.parse_dialect_attribute(),
            b'-' | b'0'..=b'9' => p.parse_number_attribute(),
            b'!' | b'(' => p.parse_type().map(Attribute::Type),
            _ => p.parse_keyword_attribute(),
        })
    }

    /// Parses `{name = value, flag}` into `attributes`.
    pub fn parse_dictionary(&mut self, attributes: &mut Attributes) -> Result<()> {
        let mut count = 0;
        self.parse_list("{", "}", |p| {
            count += 1;
            if count > MAX_ENTRIES {
                return Err(p.text.create_unsupported_error(
                    p.text.at,
                    format!("a dictionary can have {MAX_ENTRIES} entries at most"),
                ));
            }
            let name = p.parse_name()?;
            attributes.set(name, if p.text.eat("=") { p.parse_attribute()? } else { Attribute::Unit });
            Ok(())
        })
        .map(drop)
    }

    /// A bare identifier, or any name in quotes.
    pub fn parse_name(&mut self) -> Result<SmolStr> {
        match self.text.peek() {
            b'"' => Ok(String::from_utf8_lossy(&self.text.parse_string()?).into()),
            _ => self.text.parse_word().map(SmolStr::new),
        }
    }

    /// `@name`.
    pub fn parse_symbol(&mut self) -> Result<SmolStr> {
        if self.text.eat("@") {
            self.parse_name()
        } else {
            Err(self.text.create_expected_error("a symbol, such as `@name`"))
        }
    }

    fn parse_symbol_reference(&mut self) -> Result<Attribute> {
        let start = self.text.at;
        let mut reference = Attribute::Symbol(self.parse_symbol()?);
        while self.text.eat("::") {
            self.parse_symbol()?;
            reference = Attribute::Other(self.get_source_text(start));
        }
        Ok(reference)
    }

    pub fn parse_string_attribute(&mut self) -> Result<Attribute> {
        let bytes = self.text.parse_string()?;
        Ok(std::str::from_utf8(&bytes)
            .map_or_else(|_| Attribute::Bytes((*bytes).into()), |s| Attribute::String(s.into())))
    }

    fn parse_number_attribute(&mut self) -> Result<Attribute> {
        let number = self.text.parse_number()?;
        let ty = match self.text.eat(":") {
            true => self.parse_type()?,
            false if number.is_float() => self.intern_type(TypeKind::Float(FloatKind::F64)),
            false => self.module.types.intern_integer(64),
        };
        self.create_number_attribute(number, ty)
    }

    pub fn create_number_attribute(&mut self, number: NumberLiteral<'_>, ty: Type) -> Result<Attribute> {
        let kind = &self.module.types[ty];
        let bits = self.text.convert_literal(number, kind)?;
        Ok(match kind {
            TypeKind::Float(_) => Attribute::Float(bits, ty),
            TypeKind::Integer { bits: 1, .. } => Attribute::Bool(bits != 0),
            _ => Attribute::Integer(bits as i128, ty),
        })
    }

    fn parse_keyword_attribute(&mut self) -> Result<Attribute> {
        let start = self.text;
        match self.text.parse_word().map_err(|_| start.create_expected_error("an attribute"))? {
            "true" => Ok(Attribute::Bool(true)),
            "false" => Ok(Attribute::Bool(false)),
            "unit" => Ok(Attribute::Unit),
            "array" => self.parse_in_angle_brackets(Self::parse_dense_array),
            "dense" => self.parse_dense_elements(start.at, None),
            "affine_map" | "affine_set" => Ok(Attribute::AffineMap(self.parse_affine_attribute()?.into())),
            "strided" | "loc" | "sparse" | "dense_resource" => self.parse_opaque_attribute(start.at),
            "distinct" => self.text.skip_brackets().and_then(|()| self.parse_opaque_attribute(start.at)),
            _ => {
                self.text = start;
                self.parse_type().map(Attribute::Type)
            }
        }
    }

    /// Skips balanced brackets and an optional type, and keeps the text from `start` as an opaque attribute.
    fn parse_opaque_attribute(&mut self, start: TextPosition) -> Result<Attribute> {
        self.text.skip_brackets()?;
        if self.text.eat(":") {
            self.parse_type()?;
        }
        Ok(Attribute::Other(self.expand_aliases(start)?))
    }

    /// The text from `start` to the cursor with attribute aliases expanded, so that it prints without them.
    pub fn expand_aliases(&mut self, start: TextPosition) -> Result<SmolStr> {
        let written = self.get_source_text(start);
        let mut pieces = written.split('#');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_at(piece.bytes().take_while(|&byte| is_word_byte(byte)).count());
            match self.attribute_aliases.get(name).filter(|_| !rest.starts_with('<')).map(|alias| alias.text.clone()) {
                Some(expansion) => {
                    self.consume_alias_budget(expansion.len(), start)?;
                    text.extend([&expansion, rest]);
                }
                None => text.extend(["#", piece]),
            }
        }
        Ok(text.into())
    }

    fn parse_dense_array(&mut self) -> Result<Attribute> {
        let ty = self.parse_type()?;
        let element = |p: &mut Self| {
            let number = p.text.parse_number()?;
            let bits = p.text.convert_literal(number, &p.module.types[ty])? as i64;
            Ok(if matches!(p.module.types[ty], TypeKind::Integer { bits: 1, .. }) { bits & 1 } else { bits })
        };
        Ok(Attribute::DenseArray(ty, if self.text.eat(":") { self.parse_separated(element)? } else { Vec::new() }))
    }

    /// Parses what follows `dense`. The type follows the values, unless `known` gives it.
    pub fn parse_dense_elements(&mut self, start: TextPosition, known: Option<Type>) -> Result<Attribute> {
        let mut numbers = Vec::new();
        let mut hexadecimal = None;
        self.text.expect("<")?;
        let splat = self.text.peek() != b'[';
        match self.text.peek() {
            b'"' => hexadecimal = Some(self.text.parse_string()?),
            b'>' => {}
            _ => self.parse_dense_numbers(&mut numbers)?,
        }
        self.text.expect(">")?;
        let ty = known.map_or_else(|| self.text.expect(":").and_then(|()| self.parse_type()), Ok)?;

        let types = &self.module.types;
        let create_error = |message| self.text.create_error_at(start, message);
        let layout = types
            .compute_dense_layout(ty)
            .ok_or_else(|| create_error("dense elements need a static shape of numbers"))?;
        let mut bytes = Vec::new();
        if let Some(text) = &hexadecimal {
            let pairs = text.strip_prefix(b"0x").map(|digits| digits.chunks(2));
            let decoded = pairs.and_then(|pairs| pairs.map(|pair| decode_hex_byte(pair[0], *pair.get(1)?)).collect());
            bytes = decoded.ok_or_else(|| create_error("expected `0x` and pairs of hexadecimal digits"))?;
            if matches!(types[layout.scalar], TypeKind::Integer { bits: 1, .. }) {
                let bits = bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1));
                bytes =
                    bits.take(if bytes.len() * 8 < layout.element_count { 1 } else { layout.element_count }).collect();
            }
        }
        for number in numbers {
            push_scalar(&mut bytes, types, layout, self.text.convert_literal(number, &types[layout.scalar])?);
        }
        let size = layout.scalar_size * layout.part_count;
        if Some(bytes.len()) != layout.element_count.checked_mul(size) && !(splat && bytes.len() == size) {
            return Err(create_error("the number of elements does not match the type"));
        }
        Ok(Attribute::DenseElements(ty, bytes.into()))
    }

    /// Creates dense elements from `values` that a custom form has parsed.
    pub fn create_dense_elements(&self, ty: Type, values: impl IntoIterator<Item = u128>) -> Attribute {
        let mut bytes = Vec::new();
        if let Some(layout) = self.module.types.compute_dense_layout(ty) {
            values.into_iter().for_each(|bits| push_scalar(&mut bytes, &self.module.types, layout, bits));
        }
        Attribute::DenseElements(ty, bytes.into())
    }

    fn parse_dense_numbers(&mut self, numbers: &mut Vec<NumberLiteral<'t>>) -> Result<()> {
        match self.text.peek() {
            b'[' => self.parse_nested(|p| p.parse_list("[", "]", |p| p.parse_dense_numbers(numbers))).map(drop),
            b'(' => self.parse_list("(", ")", |p| p.text.parse_number()).map(|parts| numbers.extend(parts)),
            _ => self.text.parse_number().map(|number| numbers.push(number)),
        }
    }

    fn parse_dialect_attribute(&mut self) -> Result<Attribute> {
        let start = self.text.at;
        let name = self.text.parse_sigil_name(b'#', "an attribute")?;
        if !self.text.is_at_parameters() {
            return if name.contains('.') {
                Ok(Attribute::Other(self.get_source_text(start)))
            } else {
                self.resolve_attribute_alias(name, start)
            };
        }
        let parameters = self.text;
        if let Some(&(_, field)) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name) {
            let mut fields = Attributes::default();
            fields.set(field, self.parse_in_angle_brackets(Self::parse_attribute)?);
            return Ok(Attribute::Struct { name: name.into(), fields });
        }
        self.text.expect("<")?;
        let attribute = match name {
            "acc.declare" | "acc.declare_action" => Some(self.parse_struct_attribute(name)?),
            "acc" if matches!(self.text.peek_word(), "par_dims" | "active_par_dims") => {
                let name = format!("acc.{}", self.text.parse_word()?).into();
                let value = self.parse_list("[", "]", |parser| parser.text.parse_word())?.join(",").into();
                Some(Attribute::Enum { name, value })
            }
            "fir" if self.text.eat_keyword("locality_specifier_type") => {
                ["{", "type", "="].iter().try_for_each(|word| self.text.expect_literal(word))?;
                let case = self.parse_flags("fir.locality_specifier_type")?;
                self.text.expect("}").and(Ok(Some(case)))?
            }
            _ if !name.contains('.') => {
                let name = format!("{name}.{}", self.text.peek_word());
                SPACED_ENUMS
                    .contains(&&*name)
                    .then(|| self.text.parse_word().and_then(|_| self.parse_flags(&name)))
                    .transpose()?
            }
            _ => self.parse_flags(name).ok(),
        };
        match attribute {
            Some(attribute) if self.text.eat(">") => Ok(attribute),
            Some(Attribute::Struct { .. }) => Err(self.text.create_expected_error("`>`")),
            _ => {
                self.text = parameters;
                self.parse_opaque_attribute(start)
            }
        }
    }

    /// `a` or `a, b`, as a value of the enum `name`.
    pub fn parse_flags(&mut self, name: &str) -> Result<Attribute> {
        let mut value = SmolStr::new(self.text.parse_word()?);
        if self.text.eat(",") || self.text.eat("|") {
            value = format!("{value},{}", self.parse_separated(|p| p.text.parse_word())?.join(",")).into();
        }
        Ok(Attribute::Enum { name: name.into(), value })
    }

    fn parse_struct_attribute(&mut self, name: &str) -> Result<Attribute> {
        let mut fields = Attributes::default();
        while self.text.peek() != b'>' {
            let field = self.text.parse_word()?;
            self.text.expect("=")?;
            let value = match field {
                "dataClause" if self.text.peek() != b'#' => {
                    Attribute::Enum { name: "acc.data_clause".into(), value: self.text.parse_word()?.into() }
                }
                _ => self.parse_attribute()?,
            };
            if value != Attribute::Bool(false) {
                fields.set(field, value);
            }
            if !self.text.eat(",") {
                break;
            }
        }
        Ok(Attribute::Struct { name: name.into(), fields })
    }

    fn resolve_attribute_alias(&mut self, name: &str, start: TextPosition) -> Result<Attribute> {
        let Some(alias) = self.attribute_aliases.get(name) else {
            if self.locations.aliases.contains_key(name) {
                return Ok(Attribute::Other("loc(unknown)".into()));
            }
            return Err(self.text.create_error_at(start, format!("`#{name}` is not defined")));
        };
        let attribute = alias.attribute.clone();
        let depth = alias.depth;
        self.consume_alias_budget(alias.text.len(), start)?;
        self.check_nesting_depth(depth)?;
        Ok(attribute)
    }

    /// Each use of an alias is a copy, so nested aliases could exhaust memory without this budget.
    fn consume_alias_budget(&mut self, size: usize, at: TextPosition) -> Result<()> {
        let left = self.alias_budget.checked_sub(size);
        self.alias_budget =
            left.ok_or_else(|| self.text.create_error_at(at, "aliases expand to far more than the file"))?;
        Ok(())
    }
}

fn push_scalar(bytes: &mut Vec<u8>, types: &TypeTable, layout: DenseLayout, bits: u128) {
    let mask = if matches!(types[layout.scalar], TypeKind::Integer { bits: 1, .. }) { 1 } else { u128::MAX };
    bytes.extend_from_slice(&(bits & mask).to_le_bytes()[..layout.scalar_size]);
}
