//! Names the globals and the members that addresses refer to, for findings.

use hashbrown::HashMap;

use super::cfg::list_operations;
use super::variables::AddressTypes;
use crate::abi::mangling::demangle_cxx_name;
use crate::frontend::clang::reader::debug_info::{DebugInfo, NodeId, SourceType};
use crate::frontend::clang::reader::{LlvmFunction, LlvmGlobal};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Module, llvm, source};

/// Propagates `types` from the variables through the address computations of `function`. A cast ends the propagation.
pub fn name_addresses(
    module: &mut Module,
    function: &LlvmFunction<'_>,
    globals: &HashMap<&str, LlvmGlobal>,
    debug_info: &DebugInfo<'_>,
    mut types: AddressTypes,
) {
    if module[function.op].get_attribute(source::LIBRARY) {
        return;
    }
    let mut names = Vec::new();
    let mut locations = Vec::new();
    for op in list_operations(module, module.op(function.op).region(0)) {
        let Some(&result) = op.results.first().filter(|result| !types.contains_key(*result)) else { continue };
        let base_type = op.operands.first().and_then(|base| *types.get(base)?);
        let mut members = Vec::new();
        let ty = match (op.kind, op.get_attribute(llvm::RAW_INDICES)) {
            (LlvmMlirAddressof, _) => {
                let symbol = op.get_attribute(llvm::GLOBAL_NAME).unwrap_or_default();
                let Some(global) = globals.get(symbol) else { continue };
                let name = match global.variable {
                    Some(variable) => debug_info.get_string(variable, "name").map(String::from),
                    None => (!symbol.contains('.')).then(|| demangle_cxx_name(symbol)),
                };
                names.extend(name.map(|name| (op.id, source::VARIABLE, name)));
                locations.extend(module[global.op].location.map(|location| (op.id, location)));
                global.variable.and_then(|variable| debug_info.get_node(variable, "type"))
            }
            (LlvmGetelementptr, &[offset]) if op.operands.len() == 1 && offset >= 0 => {
                select_member(debug_info, base_type, offset as u64, &mut members)
            }
            (LlvmGetelementptr, _) if op.attributes.contains(source::EXTENT) => {
                find_first_array(debug_info, base_type, &mut members)
            }
            (LlvmGetelementptr, _) => base_type,
            (LlvmLoad, _) => find_pointee(debug_info, base_type, &mut members),
            _ => continue,
        };
        if ty.is_some() && !members.is_empty() {
            names.push((op.id, source::MEMBER, members.join(".")));
        }
        types.insert(result, ty);
    }
    for (op, key, name) in names {
        module[op].attributes.insert(key, Attribute::String(name.into()));
    }
    for (op, location) in locations {
        module[op].location = Some(location);
    }
}

/// The type of the member at `offset` in an object of type `ty`, or in an array of such. Appends its names to `path`.
fn select_member(
    debug_info: &DebugInfo<'_>,
    ty: Option<NodeId>,
    offset: u64,
    path: &mut Vec<String>,
) -> Option<NodeId> {
    let ty = debug_info.get_element_type(ty);
    let SourceType::Record(record) = debug_info.classify_type(ty) else { return ty };
    let offset = offset % debug_info.get_type_size(ty).max(1);
    let members = debug_info.iter_members(record).filter(|_| !debug_info.is_union(record));
    let member = members.filter(|member| member.offset <= offset).max_by_key(|member| member.offset)?;
    path.extend(member.name.map(String::from));
    // The conversion to a base class at offset 0 has no instruction.
    if member.offset < offset || member.is_base_class && offset == 0 {
        return select_member(debug_info, member.ty, offset - member.offset, path);
    }
    member.ty
}

/// The type of the array at the start of an object of type `ty`. clang omits the selection of a global's first member.
fn find_first_array(debug_info: &DebugInfo<'_>, ty: Option<NodeId>, path: &mut Vec<String>) -> Option<NodeId> {
    let SourceType::Record(_) = debug_info.classify_type(ty) else { return ty };
    let member = select_member(debug_info, ty, 0, path);
    find_first_array(debug_info, member, path)
}

/// The type that the pointer at an address of type `ty` points to. clang omits the selection of a global's first member.
fn find_pointee(debug_info: &DebugInfo<'_>, ty: Option<NodeId>, path: &mut Vec<String>) -> Option<NodeId> {
    match debug_info.classify_type(debug_info.get_element_type(ty)) {
        SourceType::Pointer(pointee) | SourceType::Reference(pointee) => pointee,
        SourceType::Record(_) => {
            let member = select_member(debug_info, ty, 0, path);
            find_pointee(debug_info, member, path)
        }
        _ => None,
    }
}
