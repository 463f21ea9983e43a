//! `private`, `firstprivate` and `reduction`, and `use_device`, which also gives a variable another address.

use indexmap::IndexMap;

use super::edit::{OpInserter, list_users, replace_uses};
use super::placeholder::remove_clause;
use crate::ir::keys::OperandGroup;
use crate::ir::{Module, Op, OpId, OpKind::*, TypeKind, ValueId, acc, fir, symbol};
use crate::lower::address::{AddressStep, walk_address};

const PRIVATE_GROUPS: [OperandGroup; 3] = [acc::PRIVATE_OPERANDS, acc::FIRSTPRIVATE_OPERANDS, acc::REDUCTION_OPERANDS];

pub fn has_private_operands(op: Op<'_>) -> bool {
    op.kind == AccHostData || PRIVATE_GROUPS.iter().any(|&group| !op.get_operands(group).is_empty())
}

pub fn is_privatizing_clause(op: Op<'_>) -> bool {
    matches!(op.kind, AccPrivate | AccFirstprivate | AccReduction)
}

pub fn is_implied_copy(op: Op<'_>) -> bool {
    op.kind == AccCopyin
        && op.get_attribute(acc::IMPLICIT)
        && op.get_attribute(acc::DATA_CLAUSE) == Some("acc_reduction")
}

/// FL-6: a reduction implies `copy` even if its variable is in a data clause, which adds transfers to that clause.
pub fn drop_implied_copy(module: &mut Module, entry: OpId) {
    let op = module.op(entry);
    let Some(parent) = op.parent() else { return };
    let is_narrower_clause = |clause: Op<'_>| {
        matches!(clause.get_attribute(acc::DATA_CLAUSE), Some("acc_copyin" | "acc_copyout" | "acc_create"))
            && clause.get_operand(acc::VAR) == op.get_operand(acc::VAR)
            && clause.get_operands(acc::BOUNDS).is_empty()
    };
    let mut operand_lists = op.split_block().1.iter().map(|&id| module[id].get_operands(acc::DATA_OPERANDS));
    let Some(operands) = operand_lists.find(|operands| operands.contains(&op.results[0])) else { return };
    if operands.iter().filter_map(|&operand| module.get_defining_op(operand)).any(is_narrower_clause) {
        remove_clause(module, parent.id, entry);
    }
}

/// FL-2, FL-3: the body of a combined reduction, or of a construct with a private section, still uses the original.
///
/// The same holds for every construct under `--openacc-remap-symbols=false` (GAP-8).
pub fn use_private_copies(module: &mut Module, construct: OpId) {
    let Some(first) = module.op(construct).children().next().map(|op| op.id) else { return };
    for copy in module[construct].operands.clone() {
        let Some(clause) =
            module.get_defining_op(copy).filter(|&op| is_privatizing_clause(op) || op.kind == AccUseDevice)
        else {
            continue;
        };
        let mut original = clause.operands[0];
        let mut copy = copy;
        let stored = find_stored_descriptor(clause);
        redirect_uses(module, construct, original, copy);
        redirect_derived_uses(module, construct, first, original, copy);
        if let Some(descriptor) = stored {
            let ty = module.type_of(descriptor);
            original = descriptor;
            copy = OpInserter { module, anchor: first }.emit_value(FirLoad, &[copy], ty);
            redirect_uses(module, construct, original, copy);
        }
        // The clause's operand is a temporary descriptor, and the body uses the array's address.
        let embox =
            module.get_defining_op(original).filter(|op| op.kind == FirEmbox && op.get_operand(fir::SLICE).is_none());
        if let Some(array) = embox.map(|op| op.operands[0]) {
            let ty = module.type_of(array);
            let address = OpInserter { module, anchor: first }.emit_value(FirBoxAddr, &[copy], ty);
            redirect_uses(module, construct, array, address);
        }
    }
}

fn redirect_uses(module: &mut Module, construct: OpId, original: ValueId, copy: ValueId) {
    let is_member = module.get_defining_op(original).is_some_and(|op| op.kind == FirCoordinateOf);
    let is_original = |value| value == original || is_member && is_same_designator(module, value, original);
    let mut uses = Vec::new();
    module.op(construct).walk(&mut |op| {
        uses.extend(
            (0..op.operands.len()).filter(|&index| is_original(op.operands[index])).map(|index| (op.id, index)),
        );
    });
    for (user, index) in uses {
        module[user].operands[index] = copy;
    }
}

/// Redirects the names for `original` that are computed before `construct`: a string with its length, and the members of
/// a common block. They are computed again from `copy`, before `first`.
fn redirect_derived_uses(module: &mut Module, construct: OpId, first: OpId, original: ValueId, copy: ValueId) {
    let is_common_block = module.get_defining_op(original).is_some_and(|op| op.kind == FirAddressOf);
    let mut chains = IndexMap::new();
    module.op(construct).walk(&mut |user| {
        for &operand in &user.operands {
            let mut chain = Vec::new();
            for (op, step) in walk_address(module, operand) {
                if step != AddressStep::Wrapper && !is_common_block || step == AddressStep::Global {
                    break;
                }
                chain.push(op.id);
            }
            if chain.last().is_some_and(|&last| module[last].operands.first() == Some(&original))
                && module.op(chain[0]).ancestors().all(|outer| outer.id != construct)
                && chain.iter().all(|&op| !module[op].kind.is_data_entry() && module[op].results.len() == 1)
            {
                chains.insert(operand, chain);
            }
        }
    });
    for (value, chain) in chains {
        let mut builder = OpInserter { module, anchor: first };
        let derived = chain.iter().rev().fold(copy, |operand, &op| builder.copy_op(op, operand));
        replace_uses(module, &list_users(module.op(construct), value), value, derived);
    }
}

/// Whether two values come from the same designator, which flang computes again at each use.
fn is_same_designator(module: &Module, left: ValueId, right: ValueId) -> bool {
    left == right
        || module.get_defining_op(left).zip(module.get_defining_op(right)).is_some_and(|(left, right)| {
            matches!(left.kind, FirCoordinateOf | FirArrayCoor | FirLoad | FirBoxAddr | FirConvert | ArithConstant)
                && (left.kind, &left.attributes, left.operands.len())
                    == (right.kind, &right.attributes, right.operands.len())
                && left
                    .operands
                    .iter()
                    .zip(&right.operands)
                    .all(|(&left, &right)| is_same_designator(module, left, right))
        })
}

/// The descriptor that `--fir-acc-recipe-bufferization` has put in memory for a clause.
fn find_stored_descriptor(clause: Op<'_>) -> Option<ValueId> {
    let buffer = clause.module.get_defining_op(clause.operands[0]).filter(|op| op.kind == FirAlloca)?;
    let next = clause.module.operations(buffer.block()?).skip_while(|op| op.id != buffer.id).nth(1)?;
    (next.kind == FirStore && next.operands[1] == buffer.results[0]).then(|| next.operands[0])
}

/// FL-26: `local(x)` has the outer `x` as an operand, so a compute construct would map a variable that it never uses.
///
/// The operand gets a null address, since the copy takes only its bounds from it.
pub fn detach_local_variables(module: &mut Module, id: OpId) {
    let op = module.op(id);
    let Some(construct) = op.ancestors().find(|outer| outer.kind.is_compute_construct()) else { return };
    let Some(unit) = op.ancestors().last() else { return };
    let mut descriptors = Vec::new();
    let mut addresses = Vec::new();
    for (&variable, symbol) in op.get_operands(fir::LOCAL_VARS).iter().zip(op.get_attribute(fir::LOCAL_SYMBOLS)) {
        let recipe = unit.children().find(|recipe| recipe.get_attribute(symbol::NAME) == symbol.as_str());
        // Only `local_init` has a copy region.
        let Some(recipe) = recipe.filter(|recipe| recipe.region(1).is_empty()) else { continue };
        let original = recipe.region(0).first().map(|&entry| module[entry].arguments[0]);
        // An array's operand is a temporary that holds its descriptor.
        let is_temporary = module.get_defining_op(variable).is_some_and(|definition| definition.kind == FirAlloca);
        let store =
            list_users(construct, variable).into_iter().find(|&user| is_temporary && module[user].kind == FirStore);
        let embox = store.and_then(|store| module.get_defining_op(module[store].operands[0]));
        if let Some(store) = store
            && let Some(embox) = embox.filter(|embox| embox.kind == FirEmbox)
        {
            descriptors.push((store, embox.id));
        } else if original.is_none_or(|original| list_users(recipe, original).is_empty()) {
            addresses.push(variable);
        }
    }
    let construct = construct.id;
    let Some(wrapper) = op.parent().map(|wrapper| wrapper.id) else { return };
    for variable in addresses {
        let ty = module.type_of(variable);
        let null = OpInserter { module, anchor: wrapper }.emit_value(FirZeroBits, &[], ty);
        replace_uses(module, &[id], variable, null);
    }
    for (store, embox) in descriptors {
        let ty = module.type_of(module[embox].operands[0]);
        let mut builder = OpInserter { module, anchor: store };
        let null = builder.emit_value(FirZeroBits, &[], ty);
        module[store].operands[0] = builder.copy_embox(embox, null);
        let is_inside = module.op(embox).ancestors().any(|outer| outer.id == construct);
        if is_inside && list_users(module.op(construct), module[embox].results[0]).is_empty() {
            module.remove_op(embox);
        }
    }
}

/// FL-1, FL-3: recipes initialize a real `max` incorrectly, copy sections from the wrong offset, and lose lower bounds.
///
/// Without a recipe, the private copy has the layout of the original variable.
pub fn drop_recipe(module: &mut Module, clause: OpId) {
    let op = module.op(clause);
    let name = op.get_attribute(acc::RECIPE);
    let unit = op.ancestors().last().filter(|_| op.kind == AccReduction);
    let recipe = unit.and_then(|unit| unit.children().find(|recipe| recipe.get_attribute(symbol::NAME) == name));
    let operator = recipe.and_then(|recipe| recipe.attributes.find(acc::REDUCTION_OPERATOR).cloned());
    let ty = module.type_of(op.operands[0]);
    let result = op.results[0];
    if !matches!(module.types[ty], TypeKind::Pointer { .. } | TypeKind::Box { .. }) {
        return;
    }
    module.set_type(result, ty);
    module[clause].attributes.take(acc::RECIPE);
    if let Some(operator) = operator {
        module[clause].attributes.insert(acc::REDUCTION_OPERATOR, operator);
    }
}
