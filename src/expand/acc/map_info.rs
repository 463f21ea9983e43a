//! `acc.map_info`, as the data entry and exit operations that its flags describe.

use hashbrown::HashMap;

use crate::expand::collect_ops;
use crate::expand::expander::mark_unsupported;
use crate::ir::OpKind::{self, *};
use crate::ir::keys::FlagNames;
use crate::ir::{Attribute, Module, OpBuilder, OpId, Operation, TypeKind, ValueId, acc, arith, source};

/// The flags that the expansion understands.
const KNOWN_FLAGS: &str = "none to from delete ptr_and_obj private implicit devptr no_create gang_private worker_private \
    vector_private init_zero device_resident if_present present descriptor reduction attach detach";

pub fn expand_map_infos(module: &mut Module, unit: OpId) {
    let maps = collect_ops(module, unit, &|op| op.kind == AccMapInfo);
    if maps.is_empty() {
        return;
    }
    let mut directives = HashMap::<ValueId, Vec<OpId>>::new();
    module.op(unit).walk(&mut |op| {
        op.get_operands(acc::DATA_OPERANDS)
            .iter()
            .for_each(|&operand| directives.entry(operand).or_default().push(op.id));
    });
    let mut replacements = HashMap::new();
    for id in maps {
        let map = module[id].clone();
        let users = directives.get(&map.results[0]).map_or(&[][..], |users| users);
        let flags = map.get_attribute(acc::MAP_FLAGS);
        if let Some(flag) = flags.iter().find(|&flag| !KNOWN_FLAGS.split_whitespace().any(|known| known == flag)) {
            reject_map(module, id, users, format!("`acc.map_info` with the flag `{flag}`"));
        } else if matches!(module.types[module.type_of(map.operands[0])], TypeKind::PrivateHandle(_)) {
            // Private storage is not mapped.
            users.iter().for_each(|&user| remove_data_operand(&mut module[user], map.results[0]));
            replacements.insert(map.results[0], map.operands[0]);
            module.remove_op(id);
        } else if convert_map(module, id, users).is_none() {
            reject_map(module, id, users, "`acc.map_info` with these flags in this directive".into());
        }
    }
    let blocks = module.op(unit).region(0).to_vec();
    module.replace_uses(&blocks, &replacements);
}

fn remove_data_operand(directive: &mut Operation, operand: ValueId) {
    let mut operands = directive.get_operands(acc::DATA_OPERANDS).to_vec();
    operands.retain(|&other| other != operand);
    if directive.segments.is_empty() {
        directive.operands = operands.into()
    } else {
        directive.set_operands(acc::DATA_OPERANDS, &operands)
    }
}

fn reject_map(module: &mut Module, map: OpId, users: &[OpId], feature: String) {
    users.iter().chain([&map]).for_each(|&op| mark_unsupported(&mut module[op], feature.clone()));
}

/// The entry operation, the exit operation and the data clause that have the effect of `flags` in `directive`.
fn select_operations(flags: FlagNames<'_>, directive: OpKind) -> Option<(OpKind, Option<OpKind>, &'static str)> {
    let has_flag = |flag| flags.contains(flag);
    Some(match (directive, has_flag("to"), has_flag("from")) {
        (Unknown, true, false) if has_flag("private") => (AccFirstprivateMap, None, "acc_firstprivate"),
        _ if has_flag("private") => return None,
        (AccUpdate, true, false) => (AccUpdateDevice, None, "acc_update_device"),
        (AccUpdate, false, true) => (AccGetdeviceptr, Some(AccUpdateHost), "acc_update_host"),
        (AccUpdate, _, _) => return None,
        (AccExitData, _, false) if has_flag("detach") || has_flag("attach") => {
            (AccGetdeviceptr, Some(AccDetach), "acc_detach")
        }
        (AccExitData | AccDeclareExit, _, true) => (AccGetdeviceptr, Some(AccCopyout), "acc_copyout"),
        (AccExitData | AccDeclareExit, _, false) => (AccGetdeviceptr, Some(AccDelete), "acc_delete"),
        _ if has_flag("attach") => (AccAttach, None, "acc_attach"),
        (AccEnterData, _, _) if has_flag("present") || has_flag("no_create") || has_flag("devptr") => return None,
        _ if has_flag("devptr") => (AccDeviceptr, None, "acc_deviceptr"),
        _ if has_flag("no_create") => (AccNocreate, None, "acc_no_create"),
        _ if has_flag("present") => (AccPresent, None, "acc_present"),
        (AccEnterData, true, _) | (_, true, false) => (AccCopyin, None, "acc_copyin"),
        (AccEnterData, false, _) | (_, false, false) => (AccCreate, None, "acc_create"),
        (_, true, true) => (AccCopyin, Some(AccCopyout), "acc_copy"),
        (_, false, true) => (AccCreate, Some(AccCopyout), "acc_copyout"),
    })
}

/// `users` are the directives that list the map, in order.
fn convert_map(module: &mut Module, id: OpId, users: &[OpId]) -> Option<()> {
    let map = module[id].clone();
    let flags = map.get_attribute(acc::MAP_FLAGS);
    let directive = users.first().map_or(Unknown, |&user| module[user].kind);
    // Only the two operations of `declare` share the actions of one pair.
    let is_paired = |&user: &OpId| module[user].kind == AccDeclareExit || module[user].kind == directive;
    users.iter().all(is_paired).then_some(())?;
    let (entry_kind, exit_kind, clause) = select_operations(flags, directive)?;
    let variable = map.operands[0];
    let mut bounds = map.get_operands(acc::BOUNDS).to_vec();
    if bounds.is_empty() && !matches!(entry_kind, AccFirstprivateMap | AccAttach) && exit_kind != Some(AccDetach) {
        bounds.extend(emit_byte_count(module, id));
    }

    let mut attributes = map.attributes.clone();
    attributes.insert(acc::DATA_CLAUSE, Attribute::from_enum_case("acc.data_clause", clause));
    attributes.insert(acc::STRUCTURED, Attribute::Bool(!matches!(directive, AccEnterData | AccExitData | AccUpdate)));
    attributes.insert(acc::IMPLICIT, Attribute::Bool(flags.contains("implicit")));
    if flags.contains("init_zero") && entry_kind == AccCreate {
        attributes.insert(acc::MODIFIERS, Attribute::from_enum_case("acc.data_clause_modifier", "zero"));
    }
    if !attributes.contains(acc::VAR_TYPE) {
        attributes.insert(acc::VAR_TYPE, Attribute::Type(module.types.intern(TypeKind::None)));
    }
    let entry = &mut module[id];
    entry.kind = entry_kind;
    entry.operands.clear();
    entry.segments = Operation::new(entry_kind, None).segments;
    entry.set_operands(acc::VAR, &[variable]);
    entry.set_operands(acc::VAR_PTR_PTR, map.get_operands(acc::ATTACH_POINT));
    entry.set_operands(acc::BOUNDS, &bounds);
    entry.attributes = attributes.clone();

    for &user in users {
        // The runtime reads these two from each map.
        for (flag, key, kind) in [("delete", acc::FINALIZE, AccExitData), ("if_present", acc::IF_PRESENT, AccUpdate)] {
            if module[user].kind == kind && flags.contains(flag) {
                module[user].attributes.insert(key, Attribute::Unit);
            }
        }
        if let Some(kind) = exit_kind.filter(|_| module[user].kind != AccDeclareEnter) {
            let mut exit = Operation::new(kind, map.location);
            exit.set_operands(acc::ACC_VAR, &map.results);
            if matches!(kind, AccCopyout | AccUpdateHost) {
                exit.set_operands(acc::VAR, &[variable]);
            }
            exit.attributes = attributes.clone();
            let exit = module.create_op(exit);
            module.insert_after(user, exit);
        }
    }
    Some(())
}

/// Bounds for the `size` of a map. Zero and -1 leave the size to the type, as a descriptor always does.
fn emit_byte_count(module: &mut Module, map: OpId) -> Option<ValueId> {
    let size = module[map].get_operand(acc::SIZE)?;
    let constant = module
        .get_defining_op(size)
        .filter(|op| op.kind == ArithConstant)
        .and_then(|op| op.get_attribute(arith::INTEGER_VALUE));
    let ty = module.type_of(module[map].operands[0]);
    let is_descriptor = matches!(module.types[module.types.get_pointee(ty).unwrap_or(ty)], TypeKind::Box { .. });
    if is_descriptor || constant.is_some_and(|bytes| bytes <= 0) {
        return None;
    }
    let bounds_type = module.types.intern(TypeKind::DataBounds);
    let bounds = OpBuilder::before(module, map).emit_op(AccBounds, &[], &[bounds_type]);
    module[bounds].set_operands(acc::EXTENT, &[size]);
    module[bounds].attributes.insert(source::BYTE_COUNT, Attribute::Unit);
    Some(module[bounds].results[0])
}
