//! Supplies the interpreter with code, which is lowered on demand.

use std::path::PathBuf;
use std::sync::Arc;

use accsim_sim::Site;

use super::coverage::enable_directive_counts;
use super::device_code::check_device_code;
use super::function::lower_function;
use super::linked_module::{LinkedModule, LinkedProcedure, LoweringOptions, ProcedureVariant, is_definition};
use super::native_prototype::create_native_prototype;
use super::site::{SiteInfo, SiteRole};
use crate::abi::native::NativePrototype;
use crate::code::{
    Bytecode, CodeProvider, DeviceFault, DeviceHook, EntryPoint, GlobalId, GlobalVariable, ProcedureId, ProcedureInfo,
    SharedSiteTable, SiteTable, assemble_function, format_function,
};
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, OpKind, llvm, source, symbol};
use crate::link::symbols::{ENTRY_POINTS, visit_top_level};

/// The text of the lowered code of every procedure that `module` defines.
pub fn format_code(module: &Module, options: LoweringOptions) -> String {
    let mut program = LinkedModule::new(module, options);
    let mut text = String::new();
    for &unit in &module.units {
        visit_top_level(module.op(unit), &mut |op| {
            if op.kind == FuncFunc
                && is_definition(op)
                && let Some(name) = op.get_attribute(symbol::NAME)
            {
                let function = lower_function(&mut program, op, &ProcedureVariant::default());
                text += &format_function(name, function, &program);
            }
        });
    }
    text
}

fn compile_function<'m>(program: &mut LinkedModule<'m>, op: Op<'m>, variant: &ProcedureVariant) -> Arc<Bytecode> {
    Arc::new(assemble_function(lower_function(program, op, variant), program.options.optimize))
}

impl<'m> CodeProvider<'m> for LinkedModule<'m> {
    fn find_entry_point(&mut self) -> Option<EntryPoint> {
        let (symbol, op) = ENTRY_POINTS.into_iter().find_map(|name| Some((name, self.symbols.get_global(name)?)))?;
        if op.kind != OpKind::FuncFunc {
            return None;
        }
        let site = self.sites.add(SiteInfo { op: op.id, role: SiteRole::Operation, caller: None, is_expansion: false });
        let procedure = self.intern_procedure(op, symbol);
        Some(EntryPoint {
            procedure,
            site,
            returns_status: self.returns_status(procedure),
            takes_command_line: op.attributes.contains(source::FUNCTION),
            constructors: self.list_program_hooks(llvm::CONSTRUCTORS),
            destructors: self.list_program_hooks(llvm::DESTRUCTORS),
        })
    }

    fn check_device_code(&mut self) -> Vec<DeviceFault> {
        check_device_code(self)
    }

    fn enable_directive_counts(&mut self) -> Vec<Site> {
        enable_directive_counts(self)
    }

    fn get_procedure(&self, id: ProcedureId) -> ProcedureInfo<'m> {
        let LinkedProcedure { symbol, definition, device_binding, .. } = self.get_linked_procedure(id);
        ProcedureInfo { symbol, is_defined: definition.is_some(), device_binding }
    }

    fn get_native_prototype(&self, id: ProcedureId) -> Option<NativePrototype> {
        create_native_prototype(self.get_linked_procedure(id).declaration?)
    }

    fn list_native_libraries(&self) -> Vec<PathBuf> {
        self.module.native_libraries.iter().cloned().collect()
    }

    fn count_procedures(&self) -> usize {
        self.procedures.len()
    }

    fn count_globals(&self) -> usize {
        self.globals.len()
    }

    fn resolve_binding(&mut self, type_info: GlobalId, name: &str) -> Option<ProcedureId> {
        self.find_binding(type_info, name)
    }

    fn get_global(&self, id: GlobalId) -> &GlobalVariable<'m> {
        self.get_global_variable(id)
    }

    fn lower_procedure(&mut self, id: ProcedureId) -> Option<Arc<Bytecode>> {
        let definition = self.get_linked_procedure(id).definition?;
        let variant = self.get_variant(id);
        Some(compile_function(self, definition, &variant))
    }

    fn intern_variant_without_inlining(&mut self, id: ProcedureId) -> ProcedureId {
        if !self.options.optimize || self.get_linked_procedure(id).definition.is_none() {
            return id;
        }
        self.intern_variant(id, ProcedureVariant { disables_inlining: true, ..self.get_variant(id) })
    }

    fn lower_initializer(&mut self, id: GlobalId) -> Arc<Bytecode> {
        compile_function(self, self.globals[id.0].0, &ProcedureVariant::default())
    }

    fn lower_device_hooks(&mut self, hook: DeviceHook) -> Vec<Arc<Bytecode>> {
        let kind = if hook == DeviceHook::Constructor { OpKind::AccGlobalCtor } else { OpKind::AccGlobalDtor };
        self.list_device_hooks(kind)
            .into_iter()
            .map(|op| compile_function(self, op, &ProcedureVariant::default()))
            .collect()
    }

    fn sites(&self) -> &dyn SiteTable {
        &self.sites
    }

    fn share_sites(&self) -> SharedSiteTable<'m> {
        Arc::new(self.sites.clone())
    }
}
