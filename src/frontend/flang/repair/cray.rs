//! Cray pointees.
//!
//! A pointee has a descriptor, which flang points at the pointer's target before each reference in an expression:
//!
//! ```text
//! call @_FortranAPointerAssociateScalar(convert descriptor, convert (load (convert pointer)))
//! load descriptor
//! ```

use super::edit::{OpInserter, list_users, replace_uses};
use crate::ir::{Module, Op, OpId, OpKind::*, ValueId, fir, func};

/// One reference to a pointee.
struct PointeeAssociation {
    call: OpId,
    /// The operations that compute the arguments of `call`, each after its operands.
    argument_ops: [OpId; 4],
    pointer: ValueId,
}

/// Whether an operation declares a pointee, and is not its redeclaration for a clause.
pub fn is_pointee(op: Op<'_>) -> bool {
    op.kind == FirDeclare
        && op.get_attribute(fir::VARIABLE_FLAGS).contains("cray_pointee")
        && find_declaration(op.module, op.results[0]) == op.results[0]
}

/// Follows clauses and redeclarations back to the first declaration of a variable.
fn find_declaration(module: &Module, mut value: ValueId) -> ValueId {
    let mut declaration = value;
    while let Some(op) = module.get_defining_op(value).filter(|op| op.kind == FirDeclare || op.kind.is_data_entry()) {
        if op.kind == FirDeclare {
            declaration = value;
        }
        value = op.operands[0];
    }
    declaration
}

fn parse_association(call: Op<'_>, descriptor: ValueId) -> Option<PointeeAssociation> {
    if call.get_attribute(func::CALLEE) != Some("_FortranAPointerAssociateScalar") {
        return None;
    }
    let get_operand_op = |op: Op<'_>, index: usize, kind| {
        call.module.get_defining_op(*op.operands.get(index)?).filter(|operand| operand.kind == kind)
    };
    let descriptor_cast = get_operand_op(call, 0, FirConvert)?;
    let address_cast = get_operand_op(call, 1, FirConvert)?;
    let load = get_operand_op(address_cast, 0, FirLoad)?;
    let pointer_cast = get_operand_op(load, 0, FirConvert)?;
    (find_declaration(call.module, descriptor_cast.operands[0]) == descriptor).then(|| PointeeAssociation {
        call: call.id,
        argument_ops: [pointer_cast.id, load.id, address_cast.id, descriptor_cast.id],
        pointer: pointer_cast.operands[0],
    })
}

fn list_associations(scope: Op<'_>, descriptor: ValueId) -> Vec<PointeeAssociation> {
    let mut associations = Vec::new();
    scope.walk(&mut |op| associations.extend(parse_association(op, descriptor)));
    associations
}

/// FL-30: a clause uses the descriptor that the last reference set, and a reference in a compute region overwrites
/// the device's descriptor with the host's address.
pub fn associate_pointee(module: &mut Module, declaration: OpId) {
    let descriptor = module[declaration].results[0];
    let Some(function) = module.op(declaration).ancestors().find(|op| op.kind == FuncFunc) else { return };
    let associations = list_associations(function, descriptor);
    let pointer = associations.first().map(|first| find_declaration(module, first.pointer));
    let pointer = pointer.or_else(|| find_only_pointer(function));
    let mut anchors = Vec::new();
    let mut regions = Vec::new();
    function.walk(&mut |op| {
        if op.kind.is_compute_construct() {
            regions.push(op.id);
        } else if op.kind.is_data_entry()
            && find_declaration(module, op.operands[0]) == descriptor
            && !op.ancestors().any(|outer| outer.kind.is_compute_construct())
        {
            anchors.push(op.id);
        }
    });
    for region in regions {
        let references = list_associations(module.op(region), descriptor);
        if references.is_empty() || pointer.is_some_and(|pointer| may_modify_pointer(module.op(region), pointer)) {
            continue;
        }
        anchors.push(region);
        for reference in references {
            module.remove_op(reference.call);
            remove_unused_ops(module, region, &reference.argument_ops);
        }
    }
    for association in associations {
        let call = module.op(association.call);
        if call.ancestors().any(|outer| outer.kind == AccLoop || outer.kind.is_compute_construct()) {
            replace_by_local_descriptor(module, declaration, &association);
        }
    }
    for anchor in anchors {
        emit_association(&mut OpInserter { module, anchor }, descriptor, pointer);
    }
}

/// The Cray pointer of `function`, if it has exactly one. The IR does not link an unreferenced pointee to its pointer.
fn find_only_pointer(function: Op<'_>) -> Option<ValueId> {
    let mut pointers = function.children().filter(|op| op.get_attribute(fir::VARIABLE_FLAGS).contains("cray_pointer"));
    let pointer = pointers.next()?;
    pointers.next().is_none().then(|| pointer.results[0])
}

fn may_modify_pointer(region: Op<'_>, pointer: ValueId) -> bool {
    let mut is_modified = false;
    region.walk(&mut |op| {
        is_modified |= matches!(op.kind, FirStore | FirCall)
            && op.operands.iter().any(|&operand| find_declaration(region.module, operand) == pointer);
    });
    is_modified
}

fn remove_unused_ops(module: &mut Module, scope: OpId, ops: &[OpId]) {
    for &op in ops.iter().rev() {
        if list_users(module.op(scope), module[op].results[0]).is_empty() {
            module.remove_op(op);
        }
    }
}

/// Builds a reference's descriptor as a value, so that iterations do not share one that each of them writes.
fn replace_by_local_descriptor(module: &mut Module, declaration: OpId, association: &PointeeAssociation) {
    let [_, address_load, address_cast, descriptor_cast] = association.argument_ops;
    let Some(template) = find_initial_value(module.op(declaration)) else { return };
    let call = module.op(association.call);
    let Some(block) = call.block() else { return };
    let Some(scope) = call.parent().map(|parent| parent.id) else { return };
    let descriptor = module[descriptor_cast].operands[0];
    let mut following = module[block].operations().iter().copied().skip_while(|&op| op != association.call);
    let Some(load) = following.find(|&op| module[op].kind == FirLoad && module[op].operands[0] == descriptor) else {
        return;
    };
    let address = module[address_load].results[0];
    let value = OpInserter { module, anchor: load }.copy_embox(template, address);
    let loaded = module[load].results[0];
    replace_uses(module, &list_users(module.op(scope), loaded), loaded, value);
    module.remove_op(association.call);
    remove_unused_ops(module, scope, &[address_cast, descriptor_cast, load]);
}

/// The `fir.embox` of a null address that gives a pointee its bounds and length.
fn find_initial_value(declaration: Op<'_>) -> Option<OpId> {
    let module = declaration.module;
    let mut siblings = module.operations(declaration.block()?);
    let store = siblings.find(|op| op.kind == FirStore && op.operands[1] == declaration.results[0])?;
    module.get_defining_op(store.operands[0]).filter(|op| op.kind == FirEmbox).map(|op| op.id)
}

/// Points `descriptor` at the target of `pointer`. If that is unknown, the run ends as unsupported.
fn emit_association(builder: &mut OpInserter<'_>, descriptor: ValueId, pointer: Option<ValueId>) {
    let template = builder.module.get_defining_op(descriptor).and_then(find_initial_value);
    let integer = pointer.and_then(|pointer| builder.module.types.get_pointee(builder.module.type_of(pointer)));
    let (Some(template), Some(pointer), Some(integer)) = (template, pointer, integer) else {
        builder.emit_unsupported("clause on a Cray pointee that its procedure never references");
        return;
    };
    let address = builder.emit_value(FirLoad, &[pointer], integer);
    let value = builder.copy_embox(template, address);
    builder.emit_op(FirStore, &[value, descriptor], None);
}
