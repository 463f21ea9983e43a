//! Moves each variable from the start of its function to the loop or the compute construct that declares it.
//!
//! Otherwise iterations would share it, and a construct would capture it.

use hashbrown::{HashMap, HashSet};

use super::expression::find_constant;
use crate::frontend::clang::reader::{DECLARATION_OP, LlvmFunction};
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, OpId, ValueId, acc};

/// The loops and compute constructs around `op`, outermost first.
fn list_scopes(op: Op<'_>) -> Vec<OpId> {
    let is_scope = |outer: &Op<'_>| matches!(outer.kind, AccLoop | ScfFor) || outer.kind.is_compute_construct();
    let mut scopes: Vec<_> = op.ancestors().filter(is_scope).map(|scope| scope.id).collect();
    scopes.reverse();
    scopes
}

/// Also removes the declarations, the unused variables, and the attach actions that can have no effect.
pub fn move_variables_to_scopes(module: &mut Module, function: &LlvmFunction<'_>) {
    let entry = module.op(function.op).region(0)[0];
    let is_movable = |op: &Op<'_>| op.kind == LlvmAlloca && find_constant(module, op.operands[0]) == Some(1);
    let allocations: Vec<_> = module.operations(entry).filter(is_movable).map(|op| op.id).collect();
    // For each variable, the scopes that contain its declaration and all its uses.
    let mut common_scopes: HashMap<ValueId, Option<Vec<OpId>>> =
        allocations.iter().map(|&op| (module[op].results[0], None)).collect();
    let mut used_variables = HashSet::new();
    let mut escaping_variables = HashSet::new();
    let mut attaching_entries = Vec::new();
    module.op(function.op).walk(&mut |op| {
        for (index, operand) in op.operands.iter().enumerate() {
            let Some(common) = common_scopes.get_mut(operand) else { continue };
            match common {
                Some(common) if common.is_empty() => {}
                Some(common) => {
                    common.truncate(common.iter().zip(list_scopes(op)).take_while(|(old, new)| *old == new).count())
                }
                None => *common = Some(list_scopes(op)),
            }
            if op.name() == DECLARATION_OP {
                continue;
            }
            used_variables.insert(*operand);
            match (op.kind, index) {
                (LlvmLoad, _) | (LlvmStore, 1) => {}
                (AccAttach, _) => drop(escaping_variables.insert(*operand)),
                (kind, 1) if kind.is_data_entry() && op.get_attribute(acc::DATA_CLAUSE) != Some("acc_detach") => {
                    attaching_entries.push((op.id, *operand));
                }
                _ => drop(escaping_variables.insert(*operand)),
            }
        }
    });
    for &(declaration, _) in &function.declarations {
        module.remove_op(declaration);
    }
    // A pointer whose address is never taken is never present. Without this operand it can stay in a register.
    for (entry, _) in attaching_entries.into_iter().filter(|(_, pointer)| !escaping_variables.contains(pointer)) {
        module[entry].set_operands(acc::VAR_PTR_PTR, &[]);
    }
    for allocation in allocations.into_iter().rev() {
        let variable = module[allocation].results[0];
        let Some(count) = module.get_defining_op(module[allocation].operands[0]).map(|op| op.id) else { continue };
        if !used_variables.contains(&variable) {
            module.remove_op(allocation);
            module.remove_op(count);
        } else if let Some(&scope) = common_scopes[&variable].as_ref().and_then(|scopes| scopes.last()) {
            let first_op = module[module.op(scope).region(0)[0]].operations()[0];
            module.insert_before(first_op, count);
            module.insert_before(first_op, allocation);
        }
    }
}
