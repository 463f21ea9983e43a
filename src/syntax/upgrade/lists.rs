//! Clauses that list their variables on the construct become data operations around it.

use hashbrown::HashMap;

use super::{Result, Upgrader};
use crate::ir::LlvmRelease::{Llvm17, Llvm19};
use crate::ir::OpKind::{self, *};
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, OpId, Operation, ValueId, acc};
use crate::syntax::defaults;

/// The operations before and after a construct, for a clause of it.
fn get_data_operation_kinds(construct: OpKind, clause: &str) -> Option<(OpKind, Option<OpKind>)> {
    Some(match (construct, clause) {
        (AccEnterData, "copyin") => (AccCopyin, None),
        (AccEnterData, "create" | "create_zero") => (AccCreate, None),
        (AccEnterData, "attach") => (AccAttach, None),
        (AccExitData, "copyout") => (AccGetdeviceptr, Some(AccCopyout)),
        (AccExitData, "delete") => (AccGetdeviceptr, Some(AccDelete)),
        (AccExitData, "detach") => (AccGetdeviceptr, Some(AccDetach)),
        (AccUpdate, "update_host") => (AccGetdeviceptr, Some(AccUpdateHost)),
        (AccUpdate, "update_device") => (AccUpdateDevice, None),
        (AccEnterData | AccExitData | AccUpdate, _) => return None,
        (_, "copy") => (AccCopyin, Some(AccCopyout)),
        (_, "copyin" | "copyin_readonly") => (AccCopyin, Some(AccDelete)),
        (_, "copyout" | "copyout_zero") => (AccCreate, Some(AccCopyout)),
        (_, "create" | "create_zero") => (AccCreate, Some(AccDelete)),
        (_, "no_create") => (AccNocreate, Some(AccDelete)),
        (_, "present") => (AccPresent, Some(AccDelete)),
        (_, "attach") => (AccAttach, Some(AccDetach)),
        (_, "deviceptr") => (AccDeviceptr, None),
        _ => return None,
    })
}

impl Upgrader<'_> {
    pub(super) fn upgrade_variable_lists(&mut self) -> Result {
        let construct = self.operation.kind;
        let mut on_device = HashMap::new();
        for index in 0..self.operands.len() {
            let (clause, var) = self.operands[index];
            let Some((entry, exit)) = get_data_operation_kinds(construct, clause) else { continue };
            let clause = format!("acc_{clause}");
            let (_, acc_var) = self.append_entry_operation(entry, &clause, var);
            self.operands[index] = ("dataClauseOperands", acc_var);
            on_device.entry(var).or_insert(acc_var);
            if let Some(exit) = exit {
                let mut operation = self.create_data_operation(exit, &clause, var);
                operation.set_operands(acc::ACC_VAR, &[acc_var]);
                self.exits.push(self.module.create_op(operation));
            }
            self.record_upgrade("a data clause as a list of operands", Llvm17);
        }
        // The body of `acc.data` is host code.
        if construct.is_compute_construct() {
            self.replace_uses(&on_device);
        }
        Ok(())
    }

    /// `private(%host)` and `private(@recipe -> %value)`, and likewise `firstprivate` and `reduction`.
    pub(super) fn upgrade_private_operands(&mut self) -> Result {
        let operator = self.operation.attributes.remove("reductionOp");
        let mut copies = HashMap::new();
        for (group, recipes, kind) in [
            ("privateOperands", "privatizations", AccPrivate),
            ("firstprivateOperands", "firstprivatizations", AccFirstprivate),
            ("reductionOperands", "reductionRecipes", AccReduction),
        ] {
            let mut recipes = match self.operation.attributes.remove(recipes) {
                Some(Attribute::Array(recipes)) if recipes.len() == self.count_operands(group) => recipes.into_iter(),
                Some(_) => return Err("each private or reduction operand needs one recipe"),
                None => Vec::new().into_iter(),
            };
            for index in 0..self.operands.len() {
                let (each, value) = self.operands[index];
                if each != group {
                    continue;
                }
                let recipe = recipes.next();
                let entry = match self.module.get_defining_op(value) {
                    Some(op) if op.kind == kind => op.id,
                    _ => {
                        let (entry, copy) = self.append_entry_operation(kind, kind.get_data_clauses()[0], value);
                        self.operands[index].1 = copy;
                        copies.insert(value, copy);
                        if let Some(operator) = operator.clone().filter(|_| kind == AccReduction && recipe.is_none()) {
                            self.module[entry].attributes.set("reductionOp", operator);
                        }
                        self.record_upgrade("a private or reduction operand without its data operation", Llvm19);
                        entry
                    }
                };
                if let Some(recipe) = recipe {
                    self.module[entry].attributes.set("recipe", recipe);
                    self.record_upgrade("a recipe on the construct", Llvm19);
                }
            }
        }
        self.replace_uses(&copies);
        Ok(())
    }

    /// Appends a data entry operation to the block.
    fn append_entry_operation(&mut self, kind: OpKind, clause: &str, var: ValueId) -> (OpId, ValueId) {
        let mut operation = self.create_data_operation(kind, clause, var);
        let result = self.module.create_value(self.module.type_of(var));
        operation.results.push(result);
        let op = self.module.create_op(operation);
        self.module.append_op(self.block, op);
        (op, result)
    }

    fn create_data_operation(&mut self, kind: OpKind, clause: &str, var: ValueId) -> Operation {
        let mut operation = Operation::new(kind, self.operation.location);
        if kind.operand_groups().contains(&"var") {
            operation.set_operands(acc::VAR, &[var]);
        }
        operation.attributes.set("dataClause", Attribute::from_enum_case("acc.data_clause", clause));
        operation.attributes.set("structured", Attribute::Bool(!self.operation.regions.is_empty()));
        if let Some(name) = self.module.get_value_name(var) {
            operation.attributes.set("name", Attribute::String(name.into()));
        }
        defaults::normalize_attributes(self.module, &mut operation);
        operation
    }

    /// Applies `replacements` to the operands in the construct's body.
    fn replace_uses(&mut self, replacements: &HashMap<ValueId, ValueId>) {
        if replacements.is_empty() {
            return;
        }
        let mut users = Vec::new();
        for &block in self.operation.regions.iter().flat_map(|&region| self.module.blocks(region)) {
            for op in self.module.operations(block) {
                users.push(op.id);
                op.walk(&mut |inner| users.push(inner.id));
            }
        }
        for user in users {
            for operand in &mut self.module[user].operands {
                *operand = replacements.get(operand).copied().unwrap_or(*operand);
            }
        }
    }
}
