//! Creates operations at a position in a block.

use super::keys::{AttributeKey, OperandGroup};
use super::{
    Attribute, BlockId, DYNAMIC_FIELD, Location, Module, OpId, OpKind, Operation, Type, TypeKind, ValueId, arith,
    enums, llvm,
};

#[derive(Clone, Copy)]
pub enum InsertionPoint {
    End(BlockId),
    Before(OpId),
}

pub struct OpBuilder<'m> {
    pub module: &'m mut Module,
    pub point: InsertionPoint,
    pub location: Option<Location>,
}

impl<'m> OpBuilder<'m> {
    pub fn at_end(module: &'m mut Module, block: BlockId, location: Option<Location>) -> Self {
        Self { module, point: InsertionPoint::End(block), location }
    }

    /// The new operations get the location of `anchor`.
    pub fn before(module: &'m mut Module, anchor: OpId) -> Self {
        Self { location: module[anchor].location, module, point: InsertionPoint::Before(anchor) }
    }

    /// Moves the existing operation `op` to the insertion point.
    pub fn insert_op(&mut self, op: OpId) {
        match self.point {
            InsertionPoint::End(block) => {
                self.module.remove_op(op);
                self.module.append_op(block, op);
            }
            InsertionPoint::Before(anchor) => self.module.insert_before(anchor, op),
        }
    }

    pub fn emit_op(&mut self, kind: OpKind, operands: &[ValueId], results: &[Type]) -> OpId {
        let mut operation = Operation::new(kind, self.location);
        operation.operands.extend(operands);
        operation.results.extend(results.iter().map(|&ty| self.module.create_value(ty)));
        // The operands of an operation with groups belong to its first group.
        if let Some(size) = operation.segments.first_mut() {
            *size = operands.len() as u16;
        }
        let op = self.module.create_op(operation);
        self.insert_op(op);
        op
    }

    pub fn emit_value(&mut self, kind: OpKind, operands: &[ValueId], ty: Type) -> ValueId {
        let op = self.emit_op(kind, operands, &[ty]);
        self.module[op].results[0]
    }

    /// Emits an operation with one result and one attribute.
    pub fn emit_with_attribute<R>(
        &mut self,
        kind: OpKind,
        operands: &[ValueId],
        ty: Type,
        (key, value): (AttributeKey<R>, Attribute),
    ) -> ValueId {
        let op = self.emit_op(kind, operands, &[ty]);
        self.module[op].attributes.insert(key, value);
        self.module[op].results[0]
    }

    /// Emits an operation whose result has the type of its operands.
    pub fn emit_binary(&mut self, kind: OpKind, left: ValueId, right: ValueId) -> ValueId {
        self.emit_value(kind, &[left, right], self.module.type_of(left))
    }

    /// `ty` is an integer type, to whose width `value` is truncated.
    pub fn emit_integer(&mut self, value: i128, ty: Type) -> ValueId {
        let attribute = match self.module.types[ty] {
            TypeKind::Integer { bits: 1, .. } => Attribute::Bool(value & 1 == 1),
            TypeKind::Integer { bits: bits @ 2..128, .. } => {
                Attribute::Integer(value << (128 - bits) >> (128 - bits), ty)
            }
            _ => Attribute::Integer(value, ty),
        };
        self.emit_with_attribute(OpKind::ArithConstant, &[], ty, (arith::VALUE, attribute))
    }

    pub fn emit_i64(&mut self, value: i64) -> ValueId {
        let ty = self.module.types.intern_integer(64);
        self.emit_integer(value.into(), ty)
    }

    /// Emits `arith.cmpi` or `arith.cmpf`, if `predicate` is one of its predicates.
    pub fn emit_comparison(&mut self, kind: OpKind, predicate: &str, left: ValueId, right: ValueId) -> Option<ValueId> {
        let number = enums::find_case_number(kind.name(), predicate)?;
        let attribute = Attribute::Integer(number as i128, self.module.types.intern_integer(64));
        let boolean = self.module.types.intern(TypeKind::I1);
        Some(self.emit_with_attribute(kind, &[left, right], boolean, (arith::PREDICATE, attribute)))
    }

    /// Converts an integer or a pointer to an integer of `bits`. `is_signed` applies to an extension.
    pub fn emit_integer_conversion(&mut self, value: ValueId, bits: u32, is_signed: bool) -> ValueId {
        let kind = match self.module.types[self.module.type_of(value)] {
            TypeKind::Integer { bits: old_bits, .. } if old_bits == bits => return value,
            TypeKind::Integer { bits: old_bits, .. } if old_bits > bits => OpKind::ArithTrunci,
            TypeKind::Integer { .. } if is_signed => OpKind::ArithExtsi,
            TypeKind::Integer { .. } => OpKind::ArithExtui,
            _ => OpKind::LlvmPtrtoint,
        };
        let ty = self.module.types.intern_integer(bits);
        self.emit_value(kind, &[value], ty)
    }

    pub fn emit_branch(&mut self, target: BlockId, arguments: &[ValueId]) -> OpId {
        let op = self.emit_op(OpKind::CfBr, arguments, &[]);
        self.module[op].successors.push(target);
        op
    }

    pub fn emit_conditional_branch(&mut self, condition: ValueId, targets: [BlockId; 2]) -> OpId {
        let op = self.emit_op(OpKind::CfCondBr, &[condition], &[]);
        self.module[op].successors.extend(targets);
        op
    }

    /// Appends `values` to the operand `group` of `op`.
    pub fn append_operands(&mut self, op: OpId, group: OperandGroup, values: &[ValueId]) {
        let operands = [self.module[op].get_operands(group), values].concat();
        self.module[op].set_operands(group, &operands);
    }

    /// The value of `ordering` for a relaxed atomic access.
    pub fn create_atomic_ordering(&mut self) -> Attribute {
        const MONOTONIC: i128 = 2;
        Attribute::Integer(MONOTONIC, self.module.types.intern_integer(64))
    }

    pub fn get_pointer_type(&mut self) -> Type {
        self.module.types.intern(TypeKind::LlvmPointer(None))
    }

    /// Emits an `llvm.alloca` of one object of type `ty`.
    pub fn emit_alloca(&mut self, ty: Type) -> ValueId {
        let count = self.emit_i64(1);
        let pointer = self.get_pointer_type();
        self.emit_with_attribute(OpKind::LlvmAlloca, &[count], pointer, (llvm::ELEMENT_TYPE, Attribute::Type(ty)))
    }

    pub fn emit_store(&mut self, value: ValueId, address: ValueId) -> OpId {
        self.emit_op(OpKind::LlvmStore, &[value, address], &[])
    }

    pub fn emit_pointer_load(&mut self, address: ValueId) -> ValueId {
        let pointer = self.get_pointer_type();
        self.emit_value(OpKind::LlvmLoad, &[address], pointer)
    }

    /// The address of the element at `index` in an array of `element_type` at `base`.
    pub fn emit_element_address(&mut self, base: ValueId, index: ValueId, element_type: Type) -> ValueId {
        self.emit_getelementptr(&[base, index], DYNAMIC_FIELD, element_type)
    }

    /// The address `offset` bytes after `base`.
    pub fn emit_member_address(&mut self, base: ValueId, offset: i64) -> ValueId {
        let byte = self.module.types.intern_integer(8);
        if offset.unsigned_abs() <= i32::MAX as u64 {
            return self.emit_getelementptr(&[base], offset, byte);
        }
        let index = self.emit_i64(offset);
        self.emit_element_address(base, index, byte)
    }

    /// Emits an `llvm.getelementptr` with the one entry `raw_index`.
    pub fn emit_getelementptr(&mut self, operands: &[ValueId], raw_index: i64, element_type: Type) -> ValueId {
        let pointer = self.get_pointer_type();
        let indices = Attribute::DenseArray(self.module.types.intern_integer(32), vec![raw_index]);
        let op = self.emit_op(OpKind::LlvmGetelementptr, operands, &[pointer]);
        self.module[op].attributes.insert(llvm::RAW_INDICES, indices);
        self.module[op].attributes.insert(llvm::ELEMENT_TYPE, Attribute::Type(element_type));
        self.module[op].results[0]
    }
}
