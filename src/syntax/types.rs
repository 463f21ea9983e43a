//! Parses types.

use smol_str::SmolStr;

use super::affine::compute_strided_layout;
use super::cursor::TextPosition;
use super::error::Result;
use super::parser::Parser;
use crate::ir::{Attribute, Extent, PointerKind, RecordBody, Signedness, StridedLayout, Type, TypeKind};

/// The number of cached spellings of one derived type. Mutually recursive types have one for each context.
const MAX_SPELLINGS: usize = 16;
const MAX_INTEGER_BITS: u32 = (1 << 24) - 1;

impl<'t> Parser<'t, '_> {
    pub fn parse_type(&mut self) -> Result<Type> {
        self.parse_nested(|p| match p.text.peek() {
            b'!' => p.parse_dialect_type(),
            b'(' => {
                let (inputs, results) = p.parse_function_type()?;
                Ok(p.intern_type(TypeKind::Function { inputs, results }))
            }
            _ => p.parse_builtin_type(),
        })
    }

    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        self.module.types.intern(kind)
    }

    /// Interns `index` or the integer type `name`.
    pub fn intern_named_type(&mut self, name: &str) -> Type {
        self.intern_type(find_scalar_type(name).unwrap_or(TypeKind::Index))
    }

    /// `(INPUTS) -> RESULTS`.
    pub fn parse_function_type(&mut self) -> Result<(Vec<Type>, Vec<Type>)> {
        let inputs = self.parse_list("(", ")", Self::parse_type)?;
        self.text.expect("->")?;
        Ok((inputs, self.parse_result_types()?))
    }

    /// One type, or any number in parentheses.
    pub fn parse_result_types(&mut self) -> Result<Vec<Type>> {
        if self.text.peek() == b'(' {
            self.parse_list("(", ")", Self::parse_type)
        } else {
            Ok(vec![self.parse_type()?])
        }
    }

    fn parse_builtin_type(&mut self) -> Result<Type> {
        let start = self.text;
        let word = self.text.parse_word().map_err(|_| start.create_expected_error("a type"))?;
        let kind = match word {
            "index" => TypeKind::Index,
            "none" => TypeKind::None,
            "complex" => TypeKind::Complex(self.parse_in_angle_brackets(Self::parse_type)?),
            "tuple" => TypeKind::Tuple(self.parse_list("<", ">", Self::parse_type)?),
            "memref" => self.parse_in_angle_brackets(Self::parse_memref_type)?,
            "vector" | "tensor" => self.parse_shaped_type(word, start.at)?,
            _ => find_scalar_type(word).ok_or_else(|| start.create_expected_error("a type"))?,
        };
        Ok(self.intern_type(kind))
    }

    fn parse_memref_type(&mut self) -> Result<TypeKind> {
        let shape = self.parse_shape()?;
        let element = self.parse_type()?;
        let mut layout = None;
        let mut space = None;
        while self.text.eat(",") {
            let start = self.text.at;
            if self.text.eat_keyword("strided") {
                let strided = self.parse_in_angle_brackets(Self::parse_strided_layout)?;
                if shape.as_ref().map(Vec::len) != Some(strided.strides.len()) {
                    return Err(self.text.create_error_at(start, "a layout needs one stride for each dimension"));
                }
                layout = Some(strided);
                continue;
            }
            match self.parse_attribute()? {
                Attribute::Integer(0, _) => {}
                Attribute::AffineMap(map) if map.as_permutation().is_some_and(|order| order.is_sorted()) => {}
                Attribute::AffineMap(map) => {
                    let strided = shape.as_ref().and_then(|shape| compute_strided_layout(&map, shape));
                    let message =
                        "a layout map that is neither linear nor a permutation of a static shape is not supported";
                    layout = Some(strided.ok_or_else(|| self.text.create_unsupported_error(start, message))?);
                }
                _ => space = Some(self.expand_aliases(start)?),
            }
        }
        Ok(TypeKind::MemRef { shape, element, layout, space })
    }

    fn parse_strided_layout(&mut self) -> Result<StridedLayout> {
        let strides = self.parse_list("[", "]", Self::parse_extent)?;
        let mut offset = Some(0);
        if self.text.eat(",") {
            self.text.expect_keyword("offset")?;
            self.text.expect(":")?;
            offset = self.parse_extent()?;
        }
        Ok(StridedLayout { offset, strides })
    }

    /// Only static shapes matter here, as the types of constants.
    fn parse_shaped_type(&mut self, word: &str, start: TextPosition) -> Result<TypeKind> {
        let parameters = self.text;
        self.text.expect("<")?;
        let shape = self.parse_shape()?.and_then(|shape| shape.into_iter().collect::<Option<Vec<i64>>>());
        if let Some(shape) = shape.filter(|_| self.text.peek() != b'[') {
            let element = self.parse_type()?;
            if self.text.eat(">") {
                return Ok(match word {
                    "vector" => TypeKind::Vector { shape, element },
                    _ => TypeKind::Tensor { shape, element },
                });
            }
        }
        self.text = parameters;
        self.text.skip_brackets()?;
        Ok(TypeKind::Other(self.get_source_text(start)))
    }

    fn parse_extent(&mut self) -> Result<Extent> {
        if self.text.eat("?") { Ok(None) } else { self.text.parse_integer().map(Some) }
    }

    /// `4x?x`, or `*x` and FIR's `*:` for an unknown rank.
    fn parse_shape(&mut self) -> Result<Option<Vec<Extent>>> {
        if self.text.eat("*") {
            return if self.text.eat(":") { Ok(None) } else { self.text.expect("x").map(|()| None) };
        }
        let mut shape = Vec::new();
        while matches!(self.text.peek(), b'0'..=b'9' | b'?') {
            shape.push(self.parse_extent()?);
            self.text.expect("x")?;
        }
        Ok(Some(shape))
    }

    fn parse_dialect_type(&mut self) -> Result<Type> {
        let start = self.text.at;
        let name = self.text.parse_sigil_name(b'!', "a type")?;
        let pointer = |p: &mut Self, kind| {
            p.parse_in_angle_brackets(Self::parse_qualified_type).map(|(pointee, volatile)| TypeKind::Pointer {
                kind,
                pointee,
                volatile,
            })
        };
        let kind = match name {
            "fir.ref" => pointer(self, PointerKind::Ref)?,
            "fir.ptr" => pointer(self, PointerKind::Ptr)?,
            "fir.heap" => pointer(self, PointerKind::Heap)?,
            "fir.llvm_ptr" => pointer(self, PointerKind::LlvmPtr)?,
            "fir.type" => return self.parse_record_type(),
            "fir.box" | "fir.class" => {
                let (content, volatile) = self.parse_in_angle_brackets(Self::parse_qualified_type)?;
                TypeKind::Box { content, polymorphic: name == "fir.class", volatile }
            }
            "fir.array" => self.parse_in_angle_brackets(|p| {
                Ok(TypeKind::Array { shape: p.parse_shape()?, element: p.parse_type()? })
            })?,
            "fir.char" => self.parse_in_angle_brackets(Self::parse_character_type)?,
            "fir.boxchar" => TypeKind::BoxChar(self.parse_kind_parameter()?),
            "fir.logical" => TypeKind::Logical(self.parse_kind_parameter()?),
            "fir.shape" => TypeKind::Shape(self.parse_kind_parameter()?),
            "fir.shapeshift" => TypeKind::ShapeShift(self.parse_kind_parameter()?),
            "fir.shift" => TypeKind::Shift(self.parse_kind_parameter()?),
            "fir.slice" => TypeKind::Slice(self.parse_kind_parameter()?),
            "fir.boxproc" => TypeKind::BoxProc(self.parse_in_angle_brackets(Self::parse_type)?),
            "fir.tdesc" => TypeKind::TypeDescriptor(self.parse_in_angle_brackets(Self::parse_type)?),
            "fir.field" => TypeKind::Field,
            "fir.dscope" => TypeKind::DummyScope,
            "acc.data_bounds_ty" => TypeKind::DataBounds,
            "acc.declare_token" => TypeKind::DeclareToken,
            "acc.private_type" => TypeKind::PrivateHandle(self.parse_in_angle_brackets(Self::parse_type)?),
            "hlfir.expr" => self.parse_in_angle_brackets(Self::parse_expression_type)?,
            "llvm.array" | "llvm.func" | "llvm.ptr" | "llvm.struct" => {
                return self.parse_llvm_type(&name["llvm.".len()..]);
            }
            _ if self.text.is_at_parameters() => {
                self.text.skip_brackets()?;
                TypeKind::Other(self.get_source_text(start))
            }
            _ if name.contains('.') => TypeKind::Other(self.get_source_text(start)),
            _ => {
                let alias = self.type_aliases.get(name).copied();
                let (ty, depth) =
                    alias.ok_or_else(|| self.text.create_error_at(start, format!("`!{name}` is not defined")))?;
                self.check_nesting_depth(depth)?;
                return Ok(ty);
            }
        };
        Ok(self.intern_type(kind))
    }

    /// `SHAPE ELEMENT`, with a final `?` if it is polymorphic.
    fn parse_expression_type(&mut self) -> Result<TypeKind> {
        let shape = self.parse_shape()?;
        let element = self.parse_type()?;
        let is_scalar = shape.as_ref().is_some_and(Vec::is_empty);
        let content = if is_scalar { element } else { self.intern_type(TypeKind::Array { shape, element }) };
        Ok(TypeKind::Expression { content, polymorphic: self.text.eat("?") })
    }

    /// `T` or `T, volatile`.
    fn parse_qualified_type(&mut self) -> Result<(Type, bool)> {
        let ty = self.parse_type()?;
        let volatile = self.text.eat(",");
        if volatile {
            self.text.expect_keyword("volatile")?;
        }
        Ok((ty, volatile))
    }

    fn parse_kind_parameter(&mut self) -> Result<u8> {
        self.parse_in_angle_brackets(|p| p.text.parse_integer())
    }

    fn parse_character_type(&mut self) -> Result<TypeKind> {
        let kind = self.text.parse_integer()?;
        let start = self.text.at;
        match if self.text.eat(",") { self.parse_extent()? } else { Some(1) } {
            Some(..0) => Err(self.text.create_error_at(start, "a length cannot be negative")),
            len => Ok(TypeKind::Char { kind, len }),
        }
    }

    /// flang repeats the body of a derived type at each use, so a cached spelling is compared instead of parsed.
    fn parse_record_type(&mut self) -> Result<Type> {
        self.text.expect("<")?;
        let name = self.text.parse_word()?;
        let (id, spellings) =
            self.records.entry(name).or_insert_with(|| (self.module.types.declare_record(name), Vec::new()));
        let id = *id;
        if let Some(known) = spellings.iter().find(|known| self.text.remaining_bytes().starts_with(known)) {
            self.text.advance(known.len());
        } else if !self.text.eat(">") {
            let start = self.text.at;
            let body = self.parse_record_body()?;
            self.module.types.define_record(id, body);
            let one_line = self.text.at.line == start.line;
            self.text.expect(">")?;
            if let Some((_, spellings)) = self.records.get_mut(name).filter(|_| one_line) {
                spellings.truncate(MAX_SPELLINGS - 1);
                spellings.insert(0, self.text.get_text_since(start));
            }
        }
        Ok(self.intern_type(TypeKind::Record(id)))
    }

    fn parse_record_body(&mut self) -> Result<RecordBody> {
        let member = |p: &mut Self| {
            let name = SmolStr::new(p.text.parse_word()?);
            p.text.expect(":")?;
            Ok((name, p.parse_type()?))
        };
        let len_parameters = if self.text.peek() == b'(' { self.parse_list("(", ")", member)? } else { Vec::new() };
        let packed = self.text.eat("<");
        let fields = if self.text.peek() == b'{' { self.parse_list("{", "}", member)? } else { Vec::new() };
        if packed {
            self.text.expect(">")?;
        }
        Ok(RecordBody { len_parameters, fields, packed })
    }
}

/// The scalar type that `word` names, such as `i32`, `ui8` or `f64`.
fn find_scalar_type(word: &str) -> Option<TypeKind> {
    let (prefix, width) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
    let signedness = match prefix {
        "i" => Signedness::Signless,
        "si" => Signedness::Signed,
        "ui" => Signedness::Unsigned,
        "f" | "bf" | "tf" => {
            let exotic = word == "tf32" || width.contains('E');
            return word.parse().ok().map(TypeKind::Float).or_else(|| exotic.then(|| TypeKind::Other(word.into())));
        }
        _ => return None,
    };
    let bits = width.parse().ok().filter(|bits| (1..=MAX_INTEGER_BITS).contains(bits))?;
    Some(TypeKind::Integer { bits, signedness })
}
