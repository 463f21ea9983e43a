//! `ub.poison`. Creating, storing or not selecting it is defined; printing it, or using it to branch or to address, is not.

use hashbrown::HashMap;

use super::collect_ops;
use super::expander::{Expander, Expansion};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Module, OpBuilder, OpId, Operation, TypeKind, ValueId, cf};

/// The bits of a poison number. Where its uses are not tracked, they differ from any plausible result.
const POISON_BITS: u128 = u128::from_ne_bytes([0xA5; 16]);

pub fn expand_poison(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ty = expander.type_of(op.results[0]);
    Some(vec![match expander.module.types[ty] {
        TypeKind::Integer { .. } | TypeKind::Index => expander.builder().emit_integer((POISON_BITS as i64).into(), ty),
        TypeKind::Float(kind) => expander.emit_constant(Attribute::Float(POISON_BITS >> (128 - kind.bits()), ty), ty),
        _ => expander.emit_value(LlvmMlirUndef, &[], ty),
    }])
}

/// Tracks poison through scalar arithmetic, and asserts before each undefined use that the value is not poison.
pub fn assert_poison_is_unused(module: &mut Module, unit: OpId) {
    if collect_ops(module, unit, &|op| op.kind == UbPoison).is_empty() {
        return;
    }
    let boolean = module.types.intern(TypeKind::I1);
    // For each value that may be poison, the condition that it is not.
    let mut conditions = HashMap::<ValueId, ValueId>::new();
    for id in collect_ops(module, unit, &|_| true) {
        let op = module[id].clone();
        let is_scalar = |&value: &ValueId| {
            matches!(
                module.types[module.type_of(value)],
                TypeKind::Integer { .. } | TypeKind::Index | TypeKind::Float(_)
            )
        };
        let has_scalar_results = op.results.iter().all(is_scalar);
        if op.kind != UbPoison && !op.operands.iter().any(|operand| conditions.contains_key(operand)) {
            continue;
        }
        let mut builder = OpBuilder::before(module, id);
        let always = builder.emit_integer(1, boolean);
        let operands: Vec<_> =
            op.operands.iter().map(|operand| conditions.get(operand).copied().unwrap_or(always)).collect();
        let is_arithmetic = op.kind == LlvmIcmp
            || ["arith.", "index.", "math."].iter().any(|prefix| op.kind.name().starts_with(prefix));
        let relevant = match op.kind {
            UbPoison => vec![builder.emit_integer(0, boolean)],
            ArithSelect if has_scalar_results => {
                vec![operands[0], builder.emit_value(ArithSelect, &[op.operands[0], operands[1], operands[2]], boolean)]
            }
            VectorPrint | MemrefLoad | AffineLoad => operands,
            MemrefStore | AffineStore => operands[1..].to_vec(),
            CfAssert | CfCondBr | CfSwitch | ScfIf | ScfCondition | ScfIndexSwitch | FirIf => operands[..1].to_vec(),
            ScfFor | FirDoLoop => operands[..3].to_vec(),
            _ if is_arithmetic => operands,
            _ => continue,
        };
        let condition = relevant.into_iter().fold(always, |all, next| builder.emit_binary(ArithAndi, all, next));
        if !is_arithmetic && op.kind != UbPoison {
            let assertion = builder.emit_op(CfAssert, &[condition], &[]);
            let message = format!("`{}` uses a poison value", op.name());
            module[assertion].attributes.insert(cf::MESSAGE, Attribute::String(message.into()));
        } else if has_scalar_results {
            conditions.extend(op.results.iter().map(|&result| (result, condition)));
        }
    }
}
