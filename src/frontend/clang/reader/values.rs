//! Emits the operations that compute operands. A constant is emitted again at each use.

use hashbrown::HashMap;

use super::cursor::Result;
use super::operand::{Operand, OperandValue};
use super::types::LlvmType;
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, OpBuilder, Type, TypeKind, ValueId, arith, llvm, source};

/// The local values of a function, by name. A value that is used before its definition is pending.
#[derive(Default)]
pub struct ValueScope<'t> {
    pub values: HashMap<&'t str, ValueId>,
}

pub fn intern_value_type(builder: &mut OpBuilder<'_>, ty: &LlvmType) -> Result<Type> {
    ty.intern_value_type(&mut builder.module.types)
}

/// The operation for a binary instruction.
pub fn find_binary_kind(opcode: &str) -> Option<OpKind> {
    Some(match opcode {
        "add" => ArithAddi,
        "sub" => ArithSubi,
        "mul" => ArithMuli,
        "sdiv" => ArithDivsi,
        "udiv" => ArithDivui,
        "srem" => ArithRemsi,
        "urem" => ArithRemui,
        "shl" => ArithShli,
        "ashr" => ArithShrsi,
        "lshr" => ArithShrui,
        "and" => ArithAndi,
        "or" => ArithOri,
        "xor" => ArithXori,
        "fadd" => ArithAddf,
        "fsub" => ArithSubf,
        "fmul" => ArithMulf,
        "fdiv" => ArithDivf,
        "frem" => ArithRemf,
        _ => return None,
    })
}

/// The operation for a conversion instruction.
pub fn find_cast_kind(opcode: &str) -> Option<OpKind> {
    Some(match opcode {
        "trunc" => ArithTrunci,
        "zext" => ArithExtui,
        "sext" => ArithExtsi,
        "fptrunc" => ArithTruncf,
        "fpext" => ArithExtf,
        "fptoui" => ArithFptoui,
        "fptosi" => ArithFptosi,
        "uitofp" => ArithUitofp,
        "sitofp" => ArithSitofp,
        "bitcast" => ArithBitcast,
        "ptrtoint" => LlvmPtrtoint,
        "inttoptr" => LlvmInttoptr,
        _ => return None,
    })
}

/// Emits `llvm.insertvalue` or `llvm.extractvalue` for the part at `index`.
pub fn emit_part_access(
    builder: &mut OpBuilder<'_>,
    kind: OpKind,
    operands: &[ValueId],
    index: i64,
    ty: Type,
) -> ValueId {
    let position = Attribute::DenseArray(builder.module.types.intern_integer(64), vec![index]);
    builder.emit_with_attribute(kind, operands, ty, (llvm::POSITION, position))
}

/// Emits a tuple or a complex number of type `ty`.
pub fn emit_aggregate(builder: &mut OpBuilder<'_>, parts: &[ValueId], ty: Type) -> ValueId {
    let mut aggregate = builder.emit_value(LlvmMlirZero, &[], ty);
    for (index, &part) in parts.iter().enumerate() {
        aggregate = emit_part_access(builder, LlvmInsertvalue, &[aggregate, part], index as i64, ty);
    }
    aggregate
}

impl<'t> ValueScope<'t> {
    pub fn emit_operands(&mut self, builder: &mut OpBuilder<'_>, operands: &[Operand<'t>]) -> Result<Vec<ValueId>> {
        operands.iter().map(|operand| self.emit_operand(builder, operand)).collect()
    }

    pub fn emit_operand(&mut self, builder: &mut OpBuilder<'_>, operand: &Operand<'t>) -> Result<ValueId> {
        let ty = intern_value_type(builder, &operand.ty)?;
        Ok(match (&operand.value, &operand.ty) {
            (&OperandValue::Local(name), _) => {
                *self.values.entry(name).or_insert_with(|| builder.module.create_value(ty))
            }
            (&OperandValue::Global(symbol), _) => builder.emit_with_attribute(
                LlvmMlirAddressof,
                &[],
                ty,
                (llvm::GLOBAL_NAME, Attribute::Symbol(symbol.into())),
            ),
            (&OperandValue::Number(bits), LlvmType::Float(_)) => {
                builder.emit_with_attribute(ArithConstant, &[], ty, (arith::VALUE, Attribute::Float(bits as u128, ty)))
            }
            (&OperandValue::Number(number), LlvmType::Integer(128)) => super::wide::emit_constant(builder, number, ty),
            (&OperandValue::Number(number), _) => builder.emit_integer(number, ty),
            (OperandValue::Zero, _) => builder.emit_value(LlvmMlirZero, &[], ty),
            (OperandValue::Bytes(_), _) => return Err("a string as a value".to_owned()),
            (OperandValue::Aggregate(parts), _) => {
                let parts = self.emit_operands(builder, parts)?;
                emit_aggregate(builder, &parts, ty)
            }
            (OperandValue::ElementAddress(source_type, operands), _) => {
                self.emit_address(builder, source_type, operands, matches!(source_type, LlvmType::Array(..)))?
            }
            (OperandValue::Expression(opcode, operands), _) => {
                let kind = find_binary_kind(opcode).or(find_cast_kind(opcode));
                let operands = self.emit_operands(builder, operands)?;
                builder.emit_value(kind.ok_or_else(|| format!("a constant `{opcode}`"))?, &operands, ty)
            }
        })
    }

    /// Emits a `getelementptr` as one operation for each index. If it `is_subscript`, the source has its last index.
    pub fn emit_address(
        &mut self,
        builder: &mut OpBuilder<'_>,
        source_type: &LlvmType,
        operands: &[Operand<'t>],
        is_subscript: bool,
    ) -> Result<ValueId> {
        let (base, indices) = operands.split_first().ok_or("`getelementptr` without a base")?;
        let mut address = self.emit_operand(builder, base)?;
        let mut ty = source_type;
        for (position, index) in indices.iter().enumerate() {
            let is_last = position + 1 == indices.len();
            // An array of at most one element may be the flexible member of a struct.
            let extent = match *ty {
                LlvmType::Array(count @ 2.., _) if position > 0 && builder.location.is_some() => Some(count),
                _ => None,
            };
            if position > 0 {
                let is_member = matches!(ty, LlvmType::Struct(_));
                let field_index = index.as_integer().filter(|_| is_member).unwrap_or(0);
                let offset;
                (offset, ty) = ty.find_part(field_index as u64).ok_or("`getelementptr` with too many indices")?;
                if is_member {
                    address = builder.emit_member_address(address, offset as i64);
                    continue;
                }
            }
            match index.as_integer() {
                // This index only enters the object, or converts an array to a pointer.
                Some(0) if !is_subscript || position == 0 && !is_last => {}
                // clang folds the members of a global, and the offsets of base classes, to bytes.
                Some(offset) if !is_subscript && *ty == LlvmType::Integer(8) => {
                    address = builder.emit_member_address(address, offset);
                }
                _ => {
                    let index = self.emit_operand(builder, index)?;
                    let element_type = ty.intern_storage_type(&mut builder.module.types);
                    address = builder.emit_element_address(address, index, element_type);
                    if is_subscript && let Some(op) = builder.module.get_defining_op(address).map(|op| op.id) {
                        builder.module[op].attributes.insert(source::SUBSCRIPT, Attribute::Unit);
                        if let Some(count) = extent {
                            let attribute = Attribute::Integer(count.into(), builder.module.types.intern_integer(64));
                            builder.module[op].attributes.insert(source::EXTENT, attribute);
                        }
                    }
                }
            }
        }
        Ok(address)
    }
}

pub fn is_complex(builder: &OpBuilder<'_>, value: ValueId) -> bool {
    matches!(builder.module.types[builder.module.type_of(value)], TypeKind::Complex(_))
}
