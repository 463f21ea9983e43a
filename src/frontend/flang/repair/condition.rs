//! The condition of the `self` clause.

use super::edit::{OpInserter, replace_uses};
use crate::ir::{Module, OpId, OpKind::*, acc};

/// FL-4: `self(l)` converts the address of `l`, and not its value.
pub fn load_self_condition(module: &mut Module, construct: OpId) {
    let condition =
        module[construct].get_operand(acc::SELF_COND).and_then(|condition| module.get_defining_op(condition));
    let Some((convert, address)) = condition.filter(|op| op.kind == FirConvert).map(|op| (op.id, op.operands[0]))
    else {
        return;
    };
    if let Some(logical) = module.types.get_pointee(module.type_of(address)) {
        let value = OpInserter { module, anchor: convert }.emit_value(FirLoad, &[address], logical);
        replace_uses(module, &[convert], address, value);
    }
}
