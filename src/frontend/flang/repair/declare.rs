//! `declare` in modules, and on allocatable variables.

use hashbrown::HashMap;

use super::edit::OpInserter;
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Module, Op, OpId, TypeKind, ValueId, acc, fir, func, symbol};
use crate::lower::find_allocated_variable;
use crate::lower::layout::LayoutTable;
use crate::runtime::openacc::DeclareHook;

pub fn is_in_constructor(op: Op<'_>) -> bool {
    op.kind.is_data_entry() && op.parent().is_some_and(|parent| parent.kind == AccGlobalCtor)
}

/// FL-7: a global constructor's clause increments the dynamic counter, and for an allocatable it must map the descriptor.
pub fn map_for_whole_program(module: &mut Module, clause: OpId) {
    module[clause].attributes.insert(acc::STRUCTURED, Attribute::Bool(true));
    let variable = module[clause].operands[0];
    let descriptor = module
        .types
        .get_pointee(module.type_of(variable))
        .filter(|&ty| matches!(module.types[ty], TypeKind::Box { .. }));
    let Some(size) = descriptor.and_then(|ty| LayoutTable::new(&module.types).compute_size(ty).ok()) else { return };
    let element = module.types.intern_integer(8);
    let bytes = module.types.intern(TypeKind::Array { shape: Some(vec![Some(size.bytes as i64)]), element });
    let ty = module.types.intern_reference(bytes);
    module[clause].operands[0] = OpInserter { module, anchor: clause }.emit_value(FirConvert, &[variable], ty);
}

/// Whether `variable` has `declare link`, which allocates nothing (DEC-6). Only the defining unit has the attribute.
fn is_linked(module: &Module, variable: ValueId) -> bool {
    let address = module.get_defining_op(variable).and_then(|op| module.get_defining_op(*op.operands.first()?));
    let Some(name) = address.and_then(|op| op.get_attribute(fir::SYMBOL)) else { return false };
    let mut globals = module.units.iter().flat_map(|&unit| module.op(unit).children());
    globals.any(|global| {
        let clause = global.attributes.read(acc::DECLARE).and_then(|declare| declare.read(acc::DATA_CLAUSE));
        clause == Some("acc_declare_link") && global.get_attribute(symbol::NAME) == Some(name)
    })
}

/// FL-8 to FL-10: the functions that `acc.declare_action` names are missing, or leave the reference counters unbalanced.
///
/// Calls of accsim's runtime routines replace them.
pub fn insert_allocation_hooks(module: &mut Module, id: OpId) {
    let op = module.op(id);
    let Some(actions) = op.get_attribute(acc::DECLARE_ACTION) else { return };
    let Some(descriptor) = find_allocated_variable(op) else { return };
    let is_linked = is_linked(module, descriptor);
    let has_hook = |hook| actions.contains(hook) && !is_linked;
    let after = [
        (acc::POST_ALLOC, DeclareHook::AfterAllocate.get_symbol()),
        (acc::POST_DEALLOC, DeclareHook::AfterDeallocate.get_symbol()),
    ]
    .into_iter()
    .find(|&(hook, _)| has_hook(hook));
    // Automatic deallocation has only its last step marked, which comes after the memory is freed.
    let before = match op.block().filter(|_| op.kind == FirStore) {
        Some(block) => module
            .operations(block)
            .rev()
            .skip_while(|sibling| sibling.id != id)
            .find(|sibling| sibling.kind == FirFreemem),
        None => Some(op),
    };
    let before = before.filter(|_| has_hook(acc::PRE_DEALLOC) || has_hook(acc::POST_DEALLOC)).map(|op| op.id);

    let insert_call = |module: &mut Module, anchor, symbol: &str| {
        let call = OpInserter { module, anchor }.emit_op(FirCall, &[descriptor], None);
        module[call].attributes.insert(func::CALLEE, Attribute::Symbol(symbol.into()));
        call
    };
    if let Some(anchor) = before {
        insert_call(module, anchor, DeclareHook::BeforeDeallocate.get_symbol());
    }
    if let Some((_, symbol)) = after {
        let call = insert_call(module, id, symbol);
        module.insert_after(id, call);
    }
    module[id].attributes.take(acc::DECLARE_ACTION);
}

/// FL-38: a function loads its result before its `declare` region copies that to the host.
pub fn load_result_after_exit(module: &mut Module, function_return: OpId) {
    let op = module.op(function_return);
    let Some(load) = module.get_defining_op(op.operands[0]).filter(|load| load.kind == FirLoad) else { return };
    let Some(block) = op.block().filter(|&block| load.block() == Some(block)) else { return };
    let load = load.id;
    if module.operations(block).skip_while(|sibling| sibling.id != load).any(|sibling| sibling.kind == AccCopyout) {
        module.insert_before(function_return, load);
    }
}

/// FL-23: an internal procedure redeclares its host's variables without their `declare` attribute (IMP-1).
pub fn inherit_declare_attributes(module: &mut Module, internal: OpId) {
    let internal = module.op(internal);
    let name = internal.get_attribute(fir::HOST_SYMBOL);
    let host = internal
        .parent()
        .and_then(|unit| unit.children().find(|function| function.get_attribute(symbol::NAME) == name));
    let variables = host.into_iter().flat_map(Op::children).map(|op| &op.operation().attributes);
    let declared: HashMap<_, _> = variables
        .filter_map(|attributes| {
            Some((attributes.read(fir::UNIQUE_NAME)?.to_owned(), attributes.find(acc::DECLARE)?.clone()))
        })
        .collect();
    let mut inherited = Vec::new();
    internal.walk(&mut |op| {
        inherited.extend(op.get_attribute(fir::UNIQUE_NAME).and_then(|name| Some((op.id, declared.get(name)?))));
    });
    for (op, clause) in inherited {
        module[op].attributes.insert(acc::DECLARE, clause.clone());
    }
}
