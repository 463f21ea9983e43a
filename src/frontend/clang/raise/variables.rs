//! Gives each variable of the source one SSA value: its address, whose operation has its name and its type.

use hashbrown::HashMap;

use super::cfg::list_operations;
use super::source_type::intern_object_type;
use crate::frontend::clang::marker;
use crate::frontend::clang::reader::debug_info::{DebugInfo, NodeId, SourceType};
use crate::frontend::clang::reader::{LlvmFunction, LlvmGlobal};
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, Module, OpBuilder, OpId, ValueDefinition, ValueId, fir, llvm, source};

/// The source type of the object at each address.
pub type AddressTypes = HashMap<ValueId, Option<NodeId>>;

struct VariableBinder<'a, 't> {
    module: &'a mut Module,
    debug_info: &'a DebugInfo<'t>,
    /// The operations that use each value.
    users: HashMap<ValueId, Vec<OpId>>,
    types: AddressTypes,
    replacements: HashMap<ValueId, ValueId>,
    /// Whether the captures of a lambda become variables, which its directives can then name.
    binds_captures: bool,
}

/// A reference and `this` never change, so they become other names of the objects that they refer to.
pub fn bind_variables(
    module: &mut Module,
    function: &LlvmFunction<'_>,
    debug_info: &DebugInfo<'_>,
    has_directives: bool,
) -> AddressTypes {
    let blocks = module.op(function.op).region(0).to_vec();
    let mut users = HashMap::<_, Vec<_>>::new();
    for op in list_operations(module, &blocks) {
        for &operand in &op.operands {
            users.entry(operand).or_default().push(op.id);
        }
    }
    let mut binder = VariableBinder {
        module,
        debug_info,
        users,
        types: AddressTypes::new(),
        replacements: HashMap::new(),
        binds_captures: has_directives,
    };
    for &(declaration, variable) in &function.declarations {
        binder.bind_variable(declaration, variable);
    }
    binder.module.replace_uses(&blocks, &binder.replacements);
    binder.types
}

impl VariableBinder<'_, '_> {
    fn list_users(&self, value: ValueId, kind: OpKind) -> Vec<OpId> {
        let users = self.users.get(&value).into_iter().flatten().copied();
        users.filter(|&user| self.module[user].kind == kind).collect()
    }

    fn bind_variable(&mut self, declaration: OpId, variable: NodeId) {
        let Some(name) = self.debug_info.get_string(variable, "name") else { return };
        let address = self.module[declaration].operands[0];
        let ty = self.debug_info.get_node(variable, "type");
        let location = self.module[declaration].location;
        let Some(allocation) = self.module.get_defining_op(address).filter(|op| op.kind == LlvmAlloca).map(|op| op.id)
        else {
            return self.bind_parameter(address, &name, ty);
        };
        let referent = match self.debug_info.classify_type(ty) {
            SourceType::Reference(referent) => Some(referent),
            SourceType::Pointer(referent) if name == "this" || name == marker::OPERAND => Some(referent),
            _ => None,
        };
        if let Some(referent) = referent
            && let [store] = self.list_users(address, LlvmStore)[..]
        {
            let mut target = self.module[store].operands[0];
            if name != marker::OPERAND {
                self.module[store].location = location;
                target = self.emit_view(store, target, &name, referent);
            }
            for load in self.list_users(address, LlvmLoad) {
                let value = self.module[load].results[0];
                if self.binds_captures && name == "this" {
                    self.bind_captures(store, value, target, referent);
                }
                self.replacements.insert(value, target);
                self.module.remove_op(load);
            }
            self.module.remove_op(store);
            return;
        }
        let operation = &mut self.module[allocation];
        operation.location = location;
        operation.attributes.take(source::TEMPORARY);
        operation.attributes.insert(source::VARIABLE, Attribute::String(name.into()));
        self.types.insert(address, ty);
    }

    /// Binds an object that the caller allocates: the result, or a parameter of a class with a copy constructor.
    fn bind_parameter(&mut self, address: ValueId, name: &str, ty: Option<NodeId>) {
        let ValueDefinition::Argument(entry) = self.module.get_definition(address) else { return };
        let view = self.emit_view(self.module[entry].operations()[0], address, name, ty);
        for user in self.users.remove(&address).unwrap_or_default() {
            for operand in self.module[user].operands.iter_mut().filter(|operand| **operand == address) {
                *operand = view;
            }
        }
    }

    /// Emits the variable `name` of type `ty` at `address`, before `anchor`.
    fn emit_view(&mut self, anchor: OpId, address: ValueId, name: &str, ty: Option<NodeId>) -> ValueId {
        let object_type = intern_object_type(&mut self.module.types, self.debug_info, ty);
        let view = OpBuilder::before(self.module, anchor).emit_getelementptr(&[address], 0, object_type);
        self.module.set_defining_attribute(view, source::VARIABLE, Attribute::String(name.into()));
        self.types.insert(view, ty);
        view
    }

    /// If `ty` is a closure, replaces the members that are selected from `old_closure` by variables.
    fn bind_captures(&mut self, anchor: OpId, old_closure: ValueId, closure: ValueId, ty: Option<NodeId>) {
        let debug_info = self.debug_info;
        let SourceType::Record(record) = debug_info.classify_type(ty) else { return };
        for member in debug_info.iter_members(record).filter(|_| debug_info.is_closure(record)) {
            let Some(name) = member.name.as_deref().map(|name| if name == "__this" { "this" } else { name }) else {
                continue;
            };
            let mut selections = self.list_users(old_closure, LlvmGetelementptr);
            selections.retain(|&op| self.module[op].get_attribute(llvm::RAW_INDICES) == [member.offset as i64]);
            let mut old_values: Vec<_> = selections.iter().map(|&op| self.module[op].results[0]).collect();
            let mut builder = OpBuilder::before(self.module, anchor);
            let mut address = builder.emit_member_address(closure, member.offset as i64);
            let mut ty = member.ty;
            let referent = match debug_info.classify_type(ty) {
                SourceType::Reference(referent) => Some(referent),
                SourceType::Pointer(referent) if name == "this" => Some(referent),
                _ => None,
            };
            if let Some(referent) = referent {
                address = builder.emit_pointer_load(address);
                ty = referent;
                let loads: Vec<_> = old_values.iter().flat_map(|&value| self.list_users(value, LlvmLoad)).collect();
                old_values = loads.iter().map(|&load| self.module[load].results[0]).collect();
                selections.extend(loads);
            }
            let view = self.emit_view(anchor, address, name, ty);
            self.replacements.extend(old_values.into_iter().map(|value| (value, view)));
            for op in selections {
                self.module.remove_op(op);
            }
        }
    }
}

/// Takes the address of each global variable once, at the start of `function`, as if it were a local variable.
pub fn share_global_addresses(module: &mut Module, function: &LlvmFunction<'_>, globals: &HashMap<&str, LlvmGlobal>) {
    let blocks = module.op(function.op).region(0).to_vec();
    let mut first_addresses = HashMap::new();
    let mut replacements = HashMap::new();
    let mut addresses = Vec::new();
    for op in list_operations(module, &blocks) {
        let global = op.get_attribute(llvm::GLOBAL_NAME).and_then(|symbol| globals.get(symbol));
        if let Some(global) = global.filter(|global| !module[global.op].get_attribute(fir::CONSTANT)) {
            let first = *first_addresses.entry(global.op).or_insert(op.results[0]);
            addresses.push((op.id, first == op.results[0]));
            replacements.extend((first != op.results[0]).then_some((op.results[0], first)));
        }
    }
    for (op, is_first) in addresses {
        module.remove_op(op);
        if is_first {
            module.insert_before(module[blocks[0]].operations()[0], op);
        }
    }
    module.replace_uses(&blocks, &replacements);
}
