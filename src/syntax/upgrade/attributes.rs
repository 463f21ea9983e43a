//! Attributes that have been renamed or retyped, and clauses from before there were device types.

use super::{Result, Upgrader};
use crate::ir::LlvmRelease::{Llvm16, Llvm17, Llvm19};
use crate::ir::OpKind::*;
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, acc, enums};

impl Upgrader<'_> {
    pub(super) fn upgrade_attributes(&mut self) -> Result {
        match self.operation.kind {
            kind if kind.is_data_entry() || kind.is_data_exit() => self.upgrade_data_clause()?,
            AccParallel | AccSerial | AccKernels | AccData => {
                self.upgrade_unit_attributes(&[("asyncAttr", "asyncOnly"), ("waitAttr", "waitOnly")]);
                self.upgrade_default_attribute();
            }
            AccUpdate => {
                self.upgrade_unit_attributes(&[("async", "asyncOnly"), ("wait", "waitOnly")]);
                if self.operation.attributes.rename("async", "asyncOnly") {
                    self.record_upgrade("`async` as the name of `asyncOnly`", Llvm19);
                }
            }
            AccLoop => self.upgrade_loop_attributes(),
            AccRoutine => self.upgrade_routine_attributes(),
            _ => {}
        }
        Ok(())
    }

    /// The clause in the source is `decomposedFrom` if it is there. Either may be a number.
    fn upgrade_data_clause(&mut self) -> Result {
        if self.operation.attributes.rename("decomposedFrom", "dataClause") {
            self.record_upgrade("`decomposedFrom`", Llvm17);
        }
        if let Some(number) = self.operation.attributes.find(acc::DATA_CLAUSE).and_then(Attribute::as_integer) {
            let case = enums::find_case_name("acc.data_clause", number.saturating_sub(1))
                .ok_or("no data clause has this number")?;
            self.operation.attributes.set("dataClause", Attribute::from_enum_case("acc.data_clause", case));
            self.record_upgrade("a data clause given by number", Llvm17);
        }
        if matches!(self.operation.kind, AccDelete | AccDetach) && !self.take_operands("var").is_empty() {
            self.record_upgrade("a host variable on `acc.delete` or `acc.detach`", Llvm17);
        }
        if matches!(self.operation.kind, AccCopyout | AccUpdateHost) && self.count_operands("var") == 0 {
            return Err("this operation needs `to varPtr(..)`");
        }
        Ok(())
    }

    /// Unit attributes that have become lists of device types.
    fn upgrade_unit_attributes(&mut self, names: &[(&str, &str)]) {
        for &(old, new) in names {
            if self.operation.attributes.get(old) == Some(&Attribute::Unit) {
                self.operation.attributes.remove(old);
                self.operation.attributes.set(new, Attribute::create_default_device_types());
                self.record_upgrade("a clause without device types", Llvm17);
            }
        }
    }

    fn upgrade_default_attribute(&mut self) {
        if let Some(Attribute::String(case)) = self.operation.attributes.find(acc::DEFAULT) {
            let value = Attribute::from_enum_case("acc.defaultvalue", case.clone());
            self.operation.attributes.set("defaultAttr", value);
            self.record_upgrade("`defaultAttr` as a string", Llvm16);
        }
    }

    fn upgrade_loop_attributes(&mut self) {
        self.upgrade_unit_attributes(&[
            ("seq", "seq"),
            ("independent", "independent"),
            ("auto_", "auto_"),
            ("auto", "auto_"),
        ]);
        self.upgrade_unit_attributes(&[("hasGang", "gang"), ("hasWorker", "worker"), ("hasVector", "vector")]);
        if let Some(mask) = self.operation.attributes.remove("exec_mapping") {
            let levels =
                [("vector", &["vectorOperands"][..]), ("worker", &["workerNumOperands"]), ("gang", &["Num", "Static"])];
            for (bit, (level, groups)) in levels.into_iter().enumerate() {
                if mask.as_integer().unwrap_or(0) >> bit & 1 == 1
                    && groups.iter().all(|group| self.count_operands(group) == 0)
                {
                    self.operation.attributes.set(level, Attribute::create_default_device_types());
                }
            }
            self.record_upgrade("`exec_mapping`", Llvm16);
        }
        self.convert_to_list("collapse", "collapseDeviceType");
    }

    fn upgrade_routine_attributes(&mut self) {
        self.upgrade_unit_attributes(&[("gang", "gang"), ("worker", "worker"), ("vector", "vector"), ("seq", "seq")]);
        self.convert_to_list("gangDim", "gangDimDeviceType");
        self.convert_to_list("bindName", "bindNameDeviceType");
        let attributes = &mut self.operation.attributes;
        attributes.rename("bindName", "bindStrName");
        attributes.rename("bindNameDeviceType", "bindStrNameDeviceType");
        if let Some(Attribute::String(name)) = attributes.find(acc::FUNC_NAME).cloned() {
            attributes.set("func_name", Attribute::Symbol(name));
            self.record_upgrade("`func_name` as a string", Llvm19);
        }
    }

    /// Converts the attribute `name` to a list with one element for each device type.
    fn convert_to_list(&mut self, name: &'static str, devices: &'static str) {
        if let Some(value @ (Attribute::Integer(..) | Attribute::String(_))) = self.operation.attributes.get(name) {
            let list = Attribute::Array(vec![value.clone()]);
            self.operation.attributes.set(name, list);
            self.operation.attributes.set(devices, Attribute::create_default_device_types());
            self.record_upgrade("a clause without device types", Llvm17);
        }
    }

    /// Clauses whose operands were not yet accompanied by arrays of device types and sizes.
    pub(super) fn upgrade_scalar_clauses(&mut self) -> Result {
        if !self.take_operands("deviceType").is_empty() {
            return Err("device types as run-time values have no form in LLVM 22; use the attribute `device_types`");
        }
        if matches!(self.operation.kind, AccData | AccUpdate)
            && let [devnum] = self.take_operands("waitDevnum")[..]
        {
            if self.count_operands("waitOperands") == 0 {
                return Err("`wait_devnum` needs `wait` with operands");
            }
            self.operands.insert(0, ("waitOperands", devnum));
            self.operation.attributes.set("hasWaitDevnum", Attribute::Array(vec![Attribute::Bool(true)]));
            self.operation.attributes.remove("waitOperandsDeviceType");
            self.record_upgrade("`wait_devnum` on this operation", Llvm17);
        }
        for case in ["Num", "Static"] {
            for value in self.take_operands(case) {
                self.operands.push(("gangOperands", value));
                self.operation
                    .attributes
                    .push("gangOperandsArgType", Attribute::from_enum_case("acc.gang_arg_type", case));
            }
        }
        Ok(())
    }

    /// Gives the default device type to all operands of a generic form that predates device types.
    pub fn add_default_device_types(&mut self) {
        let signature = self.operation.kind.signature();
        for part in &signature.attributes {
            let Some(group) = part.name.strip_suffix("DeviceType") else { continue };
            let count = self.count_operands(group);
            if count == 0 || self.operation.attributes.get(part.name).is_some() {
                continue;
            }
            self.operation.attributes.set(part.name, Attribute::create_default_device_types());
            let sizes = format!("{group}Segments");
            if signature.attributes.iter().any(|part| part.name == sizes) {
                let i32 = self.module.types.intern_integer(32);
                self.operation.attributes.set(sizes, Attribute::DenseArray(i32, vec![count as i64]));
            }
            if group == "waitOperands" && self.operation.attributes.find(acc::HAS_WAIT_DEVNUM).is_none() {
                self.operation.attributes.push("hasWaitDevnum", Attribute::Bool(false));
            }
            self.record_upgrade("a clause without device types", Llvm17);
        }
    }
}
