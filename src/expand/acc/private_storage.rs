//! The storage of `acc.privatize` handles.

use hashbrown::HashMap;

use super::{find_region, is_block_dimension, iter_loop_dimensions};
use crate::expand::collect_ops;
use crate::expand::expander::{Expander, mark_unsupported};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Module, Op, OpId, TypeKind, ValueId, acc, fir, source};

/// Replaces each `acc.private_local` by an allocation at the start of the loop or region that has its own copy.
pub fn allocate_private_storage(module: &mut Module, unit: OpId) {
    let locals = collect_ops(module, unit, &|op| matches!(op.kind, AccPrivateLocal | AccUnwrapPrivate));
    let mut owners: Vec<_> = locals.iter().map(|&local| find_owner(module.op(local))).collect();
    // A copy that the region uses outside its loops is also the one inside them.
    for (index, &local) in locals.iter().enumerate() {
        let region = find_region(module.op(local)).map(|region| region.id);
        let is_region_copy = |(&other, &owner): (&OpId, &Option<OpId>)| {
            owner == region && module[other].operands == module[local].operands
        };
        if locals.iter().zip(&owners).any(is_region_copy) {
            owners[index] = region;
        }
    }
    let mut copies = HashMap::new();
    let mut replacements = HashMap::new();
    for (local, owner) in locals.into_iter().zip(owners) {
        let handle = module[local].operands[0];
        let storage = owner
            .and_then(|owner| *copies.entry((handle, owner)).or_insert_with(|| emit_storage(module, handle, owner)));
        let result = module[local].results[0];
        match storage {
            Some(storage) if module.type_of(storage) == module.type_of(result) => {
                replacements.insert(result, storage);
                module.remove_op(local);
            }
            Some(storage) if module[local].kind == AccPrivateLocal => {
                module[local].kind = FirConvert;
                module[local].operands[0] = storage;
            }
            _ => {
                let feature = format!("`{}` of this handle", module[local].name());
                mark_unsupported(&mut module[local], feature);
            }
        }
    }
    if !replacements.is_empty() {
        let blocks = module.op(unit).region(0).to_vec();
        module.replace_uses(&blocks, &replacements);
    }
}

/// The dimensions that the definition of `handle` names, if it names any.
fn list_handle_dimensions(module: &Module, handle: ValueId) -> Option<Vec<&str>> {
    let privatize = module.get_defining_op(handle)?;
    let key = [acc::PAR_DIMS, acc::LOOP_PAR_DIMS].into_iter().find(|&key| privatize.attributes.contains(key))?;
    Some(privatize.get_attribute(key).iter().collect())
}

/// The innermost loop whose threads each have a copy, or else the region, of which each gang has one.
fn find_owner(local: Op<'_>) -> Option<OpId> {
    let dimensions = list_handle_dimensions(local.module, local.operands[0]);
    let has_own_copy =
        |name| !is_block_dimension(name) && dimensions.as_ref().is_none_or(|dimensions| dimensions.contains(&name));
    let region = find_region(local)?;
    let mut loops = local.ancestors().take_while(|outer| outer.id != region.id);
    let is_unassigned = |outer: Op<'_>| {
        outer.kind == ScfParallel && !outer.attributes.contains(acc::LOOP_PAR_DIMS) && dimensions.is_none()
    };
    Some(
        loops.find(|&outer| is_unassigned(outer) || iter_loop_dimensions(outer).any(has_own_copy)).unwrap_or(region).id,
    )
}

fn emit_storage(module: &mut Module, handle: ValueId, owner: OpId) -> Option<ValueId> {
    let TypeKind::PrivateHandle(ty) = module.types[module.type_of(handle)] else { return None };
    let definition = module.get_defining_op(handle).filter(|op| op.kind == AccPrivatize);
    let sizes = definition.map_or(Vec::new(), |op| op.operands.to_vec());
    let location = definition.map_or(module[owner].location, |op| op.location);
    let owner_op = module.op(owner);
    let is_partitioned = |name| {
        std::iter::once(owner_op).chain(owner_op.ancestors()).flat_map(iter_loop_dimensions).any(|known| known == name)
    };
    let dimensions = list_handle_dimensions(module, handle).unwrap_or_default();
    // The threads of a loop inside the owner share this allocation, in place of their own.
    let is_thread_private = dimensions.iter().any(|&name| name.starts_with("thread") && !is_partitioned(name));
    // A handle that is defined inside its owner has its sizes only from there on.
    let is_inside = definition.is_some_and(|op| op.ancestors().any(|outer| outer.id == owner));
    let anchor = definition.filter(|_| is_inside).map_or(module[owner_op.region(0)[0]].operations()[0], |op| op.id);

    let scratch = module.create_block();
    let mut expander = Expander::at_end(module, scratch, location);
    let allocation = match (&expander.module.types[ty], expander.module.types.get_pointee(ty)) {
        (TypeKind::MemRef { shape, .. }, _) => {
            (shape.as_ref()?.iter().filter(|extent| extent.is_none()).count() == sizes.len()).then_some(())?;
            expander.emit_op(MemrefAlloca, &sizes, &[ty])
        }
        (TypeKind::Pointer { .. }, Some(pointee)) => {
            let reference = expander.module.types.intern_reference(pointee);
            let op = expander.emit_grouped(FirAlloca, &[&[], &sizes], &[reference]);
            expander.module[op].attributes.insert(fir::IN_TYPE, Attribute::Type(pointee));
            expander.module[op].attributes.insert(fir::UNIQUE_NAME, Attribute::String("private".into()));
            op
        }
        _ => return None,
    };
    if is_thread_private {
        module[allocation].attributes.insert(source::THREAD_PRIVATE, Attribute::Unit);
    }
    module.insert_before(anchor, allocation);
    let storage = module[allocation].results[0];
    if let Some(name) = module.get_value_name(handle).map(str::to_owned) {
        module.set_value_name(storage, &name);
    }
    Some(storage)
}
