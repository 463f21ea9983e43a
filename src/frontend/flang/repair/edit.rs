//! The IR edits that the rewrites share.

use crate::ir::{Attribute, Module, Op, OpId, OpKind, Operation, Type, ValueId, arith};

/// Inserts operations before `anchor`, with its location.
pub struct OpInserter<'m> {
    pub module: &'m mut Module,
    pub anchor: OpId,
}

impl OpInserter<'_> {
    pub fn emit_op(&mut self, kind: OpKind, operands: &[ValueId], result: Option<Type>) -> OpId {
        let mut operation = Operation::new(kind, self.module[self.anchor].location);
        operation.operands.extend(operands);
        operation.results.extend(result.map(|ty| self.module.create_value(ty)));
        let op = self.module.create_op(operation);
        self.module.insert_before(self.anchor, op);
        op
    }

    pub fn emit_value(&mut self, kind: OpKind, operands: &[ValueId], ty: Type) -> ValueId {
        let op = self.emit_op(kind, operands, Some(ty));
        self.module[op].results[0]
    }

    /// Folds `steps` over `start`: each is a binary operation and its right operand.
    pub fn emit_arithmetic(&mut self, start: ValueId, steps: &[(OpKind, ValueId)]) -> ValueId {
        let ty = self.module.type_of(start);
        steps.iter().fold(start, |value, &(kind, operand)| self.emit_value(kind, &[value, operand], ty))
    }

    /// Emits a copy of the `fir.embox` `template` that describes `address`.
    pub fn copy_embox(&mut self, template: OpId, address: ValueId) -> ValueId {
        let ty = self.module.type_of(self.module[template].operands[0]);
        let converted = self.emit_value(OpKind::FirConvert, &[address], ty);
        self.copy_op(template, converted)
    }

    /// Emits a copy of `template`, which has one result, with `operand` as its first operand.
    pub fn copy_op(&mut self, template: OpId, operand: ValueId) -> ValueId {
        let Operation { kind, mut operands, segments, attributes, results, .. } = self.module[template].clone();
        operands[0] = operand;
        let copy = self.emit_op(kind, &operands, Some(self.module.type_of(results[0])));
        self.module[copy].segments = segments;
        self.module[copy].attributes = attributes;
        self.module[copy].results[0]
    }

    /// Emits an operation that ends the run with `feature` as the unsupported feature.
    pub fn emit_unsupported(&mut self, feature: &str) {
        let op = self.emit_op(OpKind::Unknown, &[], None);
        self.module[op].unknown_name = Some(feature.into());
    }

    pub fn emit_constant(&mut self, value: i128, ty: Type) -> ValueId {
        let op = self.emit_op(OpKind::ArithConstant, &[], Some(ty));
        self.module[op].attributes.insert(arith::VALUE, Attribute::Integer(value, ty));
        self.module[op].results[0]
    }
}

/// The operations inside `scope` that use `value`.
pub fn list_users(scope: Op<'_>, value: ValueId) -> Vec<OpId> {
    let mut users = Vec::new();
    scope.walk(&mut |op| users.extend(op.operands.contains(&value).then_some(op.id)));
    users
}

pub fn replace_uses(module: &mut Module, users: &[OpId], old: ValueId, new: ValueId) {
    for &user in users {
        for operand in module[user].operands.iter_mut().filter(|operand| **operand == old) {
            *operand = new;
        }
    }
}
