//! Types as MLIR writes them.

use std::fmt::{self, Write};

use hashbrown::HashSet;
use smol_str::SmolStr;

use super::{Extent, RecordId, Signedness, Type, TypeKind, TypeTable};

impl TypeTable {
    /// Formats `ty` for a message: derived types are only named, and a long text is truncated.
    pub fn format_brief(&self, ty: Type) -> String {
        let mut text = BoundedString(String::new());
        let is_complete = TypeWriter { types: self, output: &mut text, written_records: None }.write_type(ty).is_ok();
        if is_complete { text.0 } else { text.0 + ".." }
    }

    /// Writes a type in full. A derived type has its body where it first appears.
    pub fn write_type(&self, out: &mut dyn Write, ty: Type) -> fmt::Result {
        TypeWriter { types: self, output: out, written_records: Some(HashSet::new()) }.write_type(ty)
    }
}

struct BoundedString(String);

impl Write for BoundedString {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() > 200 { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}

struct TypeWriter<'a> {
    types: &'a TypeTable,
    output: &'a mut dyn Write,
    /// The derived types whose body has been written; `None` if bodies are omitted.
    written_records: Option<HashSet<RecordId>>,
}

impl TypeWriter<'_> {
    fn write_type(&mut self, ty: Type) -> fmt::Result {
        let qualifier = |volatile: bool| if volatile { ", volatile>" } else { ">" };
        match &self.types[ty] {
            TypeKind::Integer { bits, signedness: Signedness::Signless } => write!(self.output, "i{bits}"),
            TypeKind::Integer { bits, signedness: Signedness::Signed } => write!(self.output, "si{bits}"),
            TypeKind::Integer { bits, signedness: Signedness::Unsigned } => write!(self.output, "ui{bits}"),
            TypeKind::Index => self.output.write_str("index"),
            TypeKind::Float(kind) => self.output.write_str(kind.into()),
            TypeKind::Complex(part) => self.write_list("complex<", &[*part], ">"),
            TypeKind::None => self.output.write_str("none"),
            TypeKind::Tuple(members) => self.write_list("tuple<", members, ">"),
            TypeKind::Function { inputs, results } => {
                self.write_list("(", inputs, ") -> ")?;
                match results[..] {
                    [only] if !matches!(self.types[only], TypeKind::Function { .. }) => self.write_type(only),
                    _ => self.write_list("(", results, ")"),
                }
            }
            TypeKind::Vector { shape, element } => {
                self.write_shaped_type("vector<", shape.iter().copied().map(Some), *element, ">")
            }
            TypeKind::Tensor { shape, element } => {
                self.write_shaped_type("tensor<", shape.iter().copied().map(Some), *element, ">")
            }
            TypeKind::MemRef { shape, element, layout, space } => {
                let open = if shape.is_some() { "memref<" } else { "memref<*x" };
                self.write_shaped_type(open, shape.iter().flatten().copied(), *element, "")?;
                if let Some(layout) = layout {
                    let strides: Vec<_> = layout.strides.iter().map(|&stride| format_extent(stride)).collect();
                    write!(self.output, ", strided<[{}]", strides.join(", "))?;
                    match layout.offset {
                        Some(0) => self.output.write_str(">")?,
                        offset => write!(self.output, ", offset: {}>", format_extent(offset))?,
                    }
                }
                space.iter().try_for_each(|space| write!(self.output, ", {space}"))?;
                self.output.write_str(">")
            }
            // LLVM 22 has no pointee.
            TypeKind::LlvmPointer(Some(pointee)) if self.written_records.is_none() => {
                self.write_list("!llvm.ptr<", &[*pointee], ">")
            }
            TypeKind::LlvmArray { count, element } => {
                self.write_list(&format!("!llvm.array<{count} x "), &[*element], ">")
            }
            TypeKind::LlvmStruct { name, fields, is_packed } => {
                self.output.write_str("!llvm.struct<")?;
                name.iter().try_for_each(|name| write!(self.output, "{name}, "))?;
                self.write_list(if *is_packed { "packed (" } else { "(" }, fields, ")>")
            }
            TypeKind::LlvmFunction { inputs, result, is_variadic } => {
                self.write_list("!llvm.func<", result.as_slice(), if result.is_some() { " " } else { "void " })?;
                let variadic_end = if inputs.is_empty() { "...)>" } else { ", ...)>" };
                self.write_list("(", inputs, if *is_variadic { variadic_end } else { ")>" })
            }
            TypeKind::Expression { content, polymorphic } => {
                let close = if *polymorphic { "?>" } else { ">" };
                match &self.types[*content] {
                    TypeKind::Array { shape, element } => {
                        self.write_shaped_type("!hlfir.expr<", shape.iter().flatten().copied(), *element, close)
                    }
                    _ => self.write_list("!hlfir.expr<", &[*content], close),
                }
            }
            TypeKind::PrivateHandle(storage) => self.write_list("!acc.private_type<", &[*storage], ">"),
            TypeKind::LlvmPointer(_) => self.output.write_str("!llvm.ptr"),
            TypeKind::Pointer { kind, pointee, volatile } => {
                write!(self.output, "!fir.{}", <&str>::from(kind))?;
                self.write_list("<", &[*pointee], qualifier(*volatile))
            }
            TypeKind::Box { content, polymorphic, volatile } => self.write_list(
                if *polymorphic { "!fir.class<" } else { "!fir.box<" },
                &[*content],
                qualifier(*volatile),
            ),
            TypeKind::BoxChar(kind) => write!(self.output, "!fir.boxchar<{kind}>"),
            TypeKind::BoxProc(procedure) => self.write_list("!fir.boxproc<", &[*procedure], ">"),
            TypeKind::Array { shape, element } => {
                let open = if shape.is_some() { "!fir.array<" } else { "!fir.array<*:" };
                self.write_shaped_type(open, shape.iter().flatten().copied(), *element, ">")
            }
            TypeKind::Char { kind, len: Some(1) } => write!(self.output, "!fir.char<{kind}>"),
            TypeKind::Char { kind, len } => write!(self.output, "!fir.char<{kind},{}>", format_extent(*len)),
            TypeKind::Logical(kind) => write!(self.output, "!fir.logical<{kind}>"),
            TypeKind::Record(id) => self.write_record(*id),
            TypeKind::Shape(rank) => write!(self.output, "!fir.shape<{rank}>"),
            TypeKind::ShapeShift(rank) => write!(self.output, "!fir.shapeshift<{rank}>"),
            TypeKind::Shift(rank) => write!(self.output, "!fir.shift<{rank}>"),
            TypeKind::Slice(rank) => write!(self.output, "!fir.slice<{rank}>"),
            TypeKind::TypeDescriptor(of) => self.write_list("!fir.tdesc<", &[*of], ">"),
            TypeKind::Field => self.output.write_str("!fir.field"),
            TypeKind::DummyScope => self.output.write_str("!fir.dscope"),
            TypeKind::DataBounds => self.output.write_str("!acc.data_bounds_ty"),
            TypeKind::DeclareToken => self.output.write_str("!acc.declare_token"),
            TypeKind::Other(text) => self.output.write_str(text),
        }
    }

    fn write_list(&mut self, open: &str, types: &[Type], close: &str) -> fmt::Result {
        self.output.write_str(open)?;
        for (index, &ty) in types.iter().enumerate() {
            self.output.write_str(if index == 0 { "" } else { ", " })?;
            self.write_type(ty)?;
        }
        self.output.write_str(close)
    }

    fn write_shaped_type(
        &mut self,
        open: &str,
        mut shape: impl Iterator<Item = Extent>,
        element: Type,
        close: &str,
    ) -> fmt::Result {
        self.output.write_str(open)?;
        shape.try_for_each(|size| write!(self.output, "{}x", format_extent(size)))?;
        self.write_list("", &[element], close)
    }

    fn write_record(&mut self, id: RecordId) -> fmt::Result {
        write!(self.output, "!fir.type<{}", self.types.get_record_name(id))?;
        if self.written_records.as_mut().is_some_and(|spelled| spelled.insert(id)) {
            let record = self.types.get_record(id);
            self.write_members("(", &record.len_parameters, ")")?;
            let (open, close) = if record.packed { ("<{", "}>") } else { ("{", "}") };
            self.write_members(open, &record.fields, close)?;
        }
        self.output.write_str(">")
    }

    fn write_members(&mut self, open: &str, members: &[(SmolStr, Type)], close: &str) -> fmt::Result {
        for (index, (name, ty)) in members.iter().enumerate() {
            write!(self.output, "{}{name}:", if index == 0 { open } else { "," })?;
            self.write_type(*ty)?;
        }
        self.output.write_str(if members.is_empty() { "" } else { close })
    }
}

fn format_extent(extent: Extent) -> String {
    extent.map_or_else(|| "?".to_owned(), |size| size.to_string())
}
