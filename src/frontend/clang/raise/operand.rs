//! The variable of a clause, as the operands of a data entry operation.

use super::Result;
use super::directive::{DirectiveRaiser, MarkedArgument};
use super::expression::{find_constant, get_variable_name};
use super::source_type::{find_uniform_scalar, intern_object_type, intern_scalar_type};
use crate::frontend::clang::marker;
use crate::frontend::clang::reader::debug_info::{NodeId, SourceType};
use crate::frontend::directive::ClauseKind;
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, OpBuilder, OpId, Signedness, Type, TypeKind, ValueId, acc, llvm, source};
use crate::lower::layout::LayoutTable;

#[derive(Clone)]
pub struct ClauseOperand {
    /// The address of the data, or of the pointer to it.
    pub address: ValueId,
    /// Whether the clause names the target of the pointer at `address`.
    pub is_indirect: bool,
    /// Outermost first. Empty for a scalar or a struct.
    pub dimensions: Vec<Dimension>,
    pub element_type: Type,
    /// The text of the argument.
    pub name: String,
}

#[derive(Clone, Copy)]
pub struct Dimension {
    pub lower: ValueId,
    pub length: ValueId,
    /// In bytes.
    pub stride: ValueId,
    /// Whether each element of the previous dimension is a pointer to this one, as in `a[0:n][0:m]` on `T **`.
    pub follows_pointer: bool,
}

/// Emits `left kind right`, which is a constant if both operands are.
fn emit_folded(builder: &mut OpBuilder<'_>, kind: OpKind, left: ValueId, right: ValueId) -> ValueId {
    match (kind, find_constant(builder.module, left), find_constant(builder.module, right)) {
        (ArithSubi, Some(left), Some(right)) => builder.emit_i64(left.wrapping_sub(right)),
        (ArithDivsi, Some(left), Some(right @ 1..)) => builder.emit_i64(left / right),
        _ => builder.emit_binary(kind, left, right),
    }
}

impl DirectiveRaiser<'_, '_> {
    /// Decodes the markers of `argument`. Any operations that this needs go before `anchor`.
    pub fn decode_operand(&mut self, argument: MarkedArgument<'_>, anchor: OpId) -> Result<ClauseOperand> {
        let debug_info = self.debug_info;
        let position = argument.syntax.get_position();
        let name = argument.syntax.format_text();
        let create_error = |problem: &str| position.create_error(format!("`{name}` {problem}"));
        let call = &self.module[argument.markers.call];
        let address = call.operands[2];
        let mut element_size = call.operands[3];
        let mut ty = argument.markers.ty;
        let mut dimensions = Vec::new();
        // The number of dimensions of the array type `ty` that the section has consumed.
        let mut consumed_rank = 0;
        for (syntax, &call) in marker::parse_variable(argument.syntax)?.dimensions.iter().zip(&argument.markers.bounds)
        {
            let [lower, mut length, stride] = [2, 3, 4].map(|index| self.module[call].operands[index]);
            let has_length = syntax.length.is_none_or(|tokens| !tokens.is_empty());
            let follows_pointer = match debug_info.classify_type(ty) {
                SourceType::Pointer(_) if !has_length => {
                    return Err(create_error("needs a length, since it is a pointer"));
                }
                SourceType::Pointer(pointee) => {
                    ty = pointee;
                    true
                }
                SourceType::Array { element, rank } => {
                    consumed_rank = (consumed_rank + 1) % rank.max(1);
                    ty = if consumed_rank == 0 { element } else { ty };
                    false
                }
                _ => return Err(create_error("is a section of something that is neither an array nor a pointer")),
            };
            if !has_length {
                length = emit_folded(&mut self.create_builder(anchor, position), ArithSubi, length, lower);
            }
            element_size = stride;
            dimensions.push(Dimension { lower, length, stride, follows_pointer });
        }
        let kind = argument.clause.kind;
        let is_pointer = matches!(debug_info.classify_type(argument.markers.ty), SourceType::Pointer(_));
        let needs_pointer = matches!(kind, ClauseKind::Attach | ClauseKind::Detach | ClauseKind::Deviceptr);
        if needs_pointer && !is_pointer {
            return Err(create_error(&format!("is not a pointer, which `{kind}` needs")));
        }
        if is_pointer && (needs_pointer || kind == ClauseKind::UseDevice) {
            let element_type = self.module.types.intern(if needs_pointer { BYTE } else { TypeKind::None });
            return Ok(ClauseOperand { address, is_indirect: true, dimensions: Vec::new(), element_type, name });
        }
        let is_indirect = dimensions.first_mut().is_some_and(|first| std::mem::take(&mut first.follows_pointer));
        let (element_type, unit_size) = self.select_element_type(argument, ty)?;
        let mut builder = self.create_builder(anchor, position);
        let is_array = matches!(debug_info.classify_type(ty), SourceType::Array { .. });
        if is_array || find_constant(builder.module, element_size) != Some(unit_size as i64) {
            let stride = builder.emit_i64(unit_size as i64);
            let length = emit_folded(&mut builder, ArithDivsi, element_size, stride);
            dimensions.push(Dimension { lower: builder.emit_i64(0), length, stride, follows_pointer: false });
        }
        let mut operand = ClauseOperand { address, is_indirect, dimensions, element_type, name };
        if !is_indirect && kind != ClauseKind::UseDevice {
            convert_subscripts_to_dimensions(&mut builder, &mut operand);
        }
        Ok(operand)
    }

    /// The type and the size of the elements that an object of type `ty` consists of.
    fn select_element_type(&mut self, argument: MarkedArgument<'_>, ty: Option<NodeId>) -> Result<(Type, u64)> {
        let debug_info = self.debug_info;
        let types = &mut self.module.types;
        if argument.clause.kind != ClauseKind::Reduction {
            let element = debug_info.get_element_type(ty);
            return Ok(match debug_info.get_type_size(element) {
                0 => (types.intern(BYTE), 1),
                size => (intern_object_type(types, debug_info, element), size),
            });
        }
        let position = argument.syntax.get_position();
        let scalar = find_uniform_scalar(debug_info, ty);
        let operator = argument.clause.modifiers[0].as_str();
        let is_valid = match scalar {
            Some(SourceType::Pointer(_)) => false,
            Some(SourceType::Real { .. }) => !["&", "|", "^"].contains(&operator),
            Some(SourceType::Complex { .. }) => ["+", "-", "*", "&&", "||"].contains(&operator),
            _ => true,
        };
        if !is_valid {
            let name = argument.syntax.format_text();
            return Err(position.create_error(format!("the operator `{operator}` cannot reduce the type of `{name}`")));
        }
        let element = scalar.and_then(|scalar| intern_scalar_type(types, scalar));
        element.ok_or_else(|| position.create_unsupported_error("a reduction of a struct whose members differ in type"))
    }
}

const BYTE: TypeKind = TypeKind::Integer { bits: 8, signedness: Signedness::Signless };

/// Makes `a[i]` the section `a[i:1]`, so that the clause applies where the region uses `a`.
fn convert_subscripts_to_dimensions(builder: &mut OpBuilder<'_>, operand: &mut ClauseOperand) {
    while let Some(op) = builder.module.get_defining_op(operand.address)
        && op.kind == LlvmGetelementptr
        && op.get_attribute(source::SUBSCRIPT)
        && let Some(ty) = op.get_attribute(llvm::ELEMENT_TYPE)
        && let Ok(size) = LayoutTable::new(&builder.module.types).compute_size(ty)
    {
        operand.address = op.operands[0];
        let lower = builder.emit_integer_conversion(op.operands[1], 64, true);
        let length = builder.emit_i64(1);
        let stride = builder.emit_i64(size.bytes as i64);
        operand.dimensions.insert(0, Dimension { lower, length, stride, follows_pointer: false });
    }
}

impl ClauseOperand {
    /// Emits a data entry operation of `kind`, for the data clause `clause`.
    pub fn emit_entry(&self, builder: &mut OpBuilder<'_>, kind: OpKind, clause: &'static str) -> OpId {
        let bounds_type = builder.module.types.intern(TypeKind::DataBounds);
        let mut bounds = Vec::new();
        for dimension in self.dimensions.iter().rev() {
            let one = builder.emit_i64(1);
            let end = builder.emit_binary(ArithAddi, dimension.lower, dimension.length);
            let upper = builder.emit_binary(ArithSubi, end, one);
            let op = builder.emit_op(AccBounds, &[dimension.lower], &[bounds_type]);
            let operation = &mut builder.module[op];
            operation.set_operands(acc::UPPERBOUND, &[upper]);
            operation.set_operands(acc::STRIDE, &[dimension.stride]);
            operation.attributes.insert(acc::STRIDE_IN_BYTES, Attribute::Bool(true));
            if dimension.follows_pointer {
                operation.attributes.insert(source::FOLLOWS_POINTER, Attribute::Unit);
            }
            bounds.push(operation.results[0]);
        }
        let data = if self.is_indirect { builder.emit_pointer_load(self.address) } else { self.address };
        let pointer_type = builder.get_pointer_type();
        let entry = builder.emit_op(kind, &[data], &[pointer_type]);
        let operation = &mut builder.module[entry];
        operation.set_operands(acc::BOUNDS, &bounds);
        operation.attributes.insert(acc::DATA_CLAUSE, Attribute::from_enum_case("acc.data_clause", clause));
        operation.attributes.insert(acc::VAR_TYPE, Attribute::Type(self.element_type));
        operation.attributes.insert(acc::NAME, Attribute::String(self.name.as_str().into()));
        // The type of a pointer that is itself the variable must differ from the type of its address.
        if self.element_type == pointer_type {
            let word = builder.module.types.intern_integer(64);
            builder.module[entry].attributes.insert(acc::VAR_TYPE, Attribute::Type(word));
        }
        entry
    }

    /// Emits the address that replaces [`Self::address`] in a region that uses the result of `entry` as the data.
    pub fn emit_replacement(&self, builder: &mut OpBuilder<'_>, entry: OpId) -> ValueId {
        let data = builder.module[entry].results[0];
        if !self.is_indirect {
            return data;
        }
        let name = get_variable_name(builder.module, self.address).or(self.name.split('[').next()).unwrap_or_default();
        let name = Attribute::String(name.into());
        builder.location = builder.module[entry].location;
        let pointer_type = builder.get_pointer_type();
        let pointer = builder.emit_alloca(pointer_type);
        builder.module.set_defining_attribute(pointer, source::VARIABLE, name);
        builder.emit_store(data, pointer);
        pointer
    }
}
