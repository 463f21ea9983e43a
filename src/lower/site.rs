//! The operation behind each site, and the answers that reports need about it.

use std::sync::Arc;

use accsim_sim::{Action, Site};

use super::missing_reduction::find_accumulating_loop;
use super::names::{
    DesignatorPart, find_constant_subscripts, find_integer_literal, find_variable_name, format_designator,
    get_procedure_name, parse_designator,
};
use crate::abi::routine_names::RoutineName;
use crate::abi::{mangling, openacc};
use crate::code::{
    ClauseForm, ClauseInfo, InsertionPoint, MissingReduction, OperationClass, SiteTable, SourceLocation,
};
use crate::ir::{Location, Module, Op, OpId, OpKind, TypeKind, ValueId, acc, fir, func, source, symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteRole {
    /// The operation itself.
    Operation,
    /// The check of this value, or its read by a call that was expanded into a loop.
    Argument(ValueId),
    /// The clause that a compute construct implies for a variable. `None` is firstprivate.
    Implicit(ValueId, Option<Action>),
}

#[derive(Clone, Copy, Debug)]
pub struct SiteInfo {
    pub op: OpId,
    pub role: SiteRole,
    /// The call that the operation's function was inlined into.
    pub caller: Option<Site>,
    /// Whether the site is one of several that replace a runtime call or a copy.
    pub is_expansion: bool,
}

/// The sites of one run. A clone shares them, so that all ranks can read the table while lowering extends it.
#[derive(Clone, Debug)]
pub struct IrSiteTable<'m> {
    module: &'m Module,
    sites: Arc<boxcar::Vec<SiteInfo>>,
}

impl<'m> IrSiteTable<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        Self { module, sites: Arc::default() }
    }

    pub(super) fn add(&mut self, info: SiteInfo) -> Site {
        Site(self.sites.push(info) as u32)
    }

    fn get_info(&self, site: Site) -> SiteInfo {
        self.sites[site.0 as usize]
    }

    fn get_op(&self, site: Site) -> Op<'m> {
        self.module.op(self.get_info(site).op)
    }

    /// The value of the variable that the site allocates, accesses or names.
    fn find_variable_value(&self, site: Site) -> Option<ValueId> {
        if self.is_library_code(site) {
            return None;
        }
        let op = self.get_op(site);
        match (self.get_info(site).role, op.kind) {
            (SiteRole::Argument(value) | SiteRole::Implicit(value, _), _) => Some(value),
            (_, OpKind::FirStore | OpKind::MemrefStore | OpKind::LlvmStore) => op.operands.get(1).copied(),
            (_, OpKind::FirAlloca | OpKind::FirAllocmem | OpKind::FirAddressOf) => op.results.first().copied(),
            (_, OpKind::MemrefAlloc | OpKind::MemrefAlloca | OpKind::MemrefGetGlobal) => op.results.first().copied(),
            (_, OpKind::LlvmAlloca | OpKind::LlvmMlirAddressof) => op.results.first().copied(),
            // The memory that a function such as `malloc` returns has the name of the pointer that it is assigned to.
            (_, OpKind::FuncCall | OpKind::LlvmCall) if let Some(store) = self.find_pointer_store(op) => {
                Some(store.operands[1])
            }
            (_, kind) if kind.is_data_entry() => op.results.first().copied(),
            _ => op.operands.first().copied(),
        }
    }

    fn find_pointer_store(&self, call: Op<'m>) -> Option<Op<'m>> {
        let is_pointer =
            |value: &ValueId| self.module.types[self.module.type_of(*value)] == TypeKind::LlvmPointer(None);
        let result =
            call.results.first().filter(|result| is_pointer(result) && !call.operands.iter().any(is_pointer))?;
        self.iter_users_in_block(call).find(|user| user.kind == OpKind::LlvmStore && user.operands[0] == *result)
    }

    fn convert_location(&self, location: Location) -> SourceLocation<'m> {
        SourceLocation { file: self.module.get_file_name(location.file), line: location.line, column: location.column }
    }

    fn create_insertion_point(&self, op: Op<'m>, scope: Site) -> InsertionPoint<'m> {
        let location = op.location.map(|location| self.convert_location(location));
        InsertionPoint { location, is_compute_construct: op.kind.is_compute_construct(), scope }
    }

    /// The directive that lists the data entry operation at the site, and then its exit operation.
    fn iter_clause_users(&self, site: Site) -> impl Iterator<Item = Op<'m>> {
        let entry = self.get_op(site);
        self.iter_users_in_block(entry).filter(move |_| entry.kind.is_data_entry())
    }

    fn iter_users_in_block(&self, op: Op<'m>) -> impl Iterator<Item = Op<'m>> {
        let siblings = op.block().into_iter().flat_map(move |block| op.module.operations(block));
        siblings.filter(move |user| user.operands.iter().any(|operand| op.results.contains(operand)))
    }
}

fn get_callee(op: Op<'_>) -> Option<&str> {
    op.get_attribute(func::CALLEE)
}

fn is_loop(op: &Op<'_>) -> bool {
    matches!(op.kind, OpKind::FirDoLoop | OpKind::FirIterateWhile | OpKind::ScfFor)
}

/// Whether `op` contains a directive, or a call of one of the program's procedures.
fn may_run_directive(op: Op<'_>) -> bool {
    let mut is_found = false;
    op.walk(&mut |inner| {
        let is_call = matches!(inner.kind, OpKind::FirCall | OpKind::FuncCall | OpKind::FirDispatch | OpKind::LlvmCall);
        is_found |=
            inner.name().starts_with("acc.") || is_call && !get_callee(inner).is_some_and(mangling::is_runtime_symbol);
    });
    is_found
}

impl SiteTable for IrSiteTable<'_> {
    fn find_location(&self, site: Site) -> Option<SourceLocation<'_>> {
        let op = self.get_op(site);
        let is_in_source = |location: &Location| !mangling::is_module_file(self.module.get_file_name(location.file));
        let location = op.location.or_else(|| op.ancestors().find_map(|outer| outer.location));
        if let Some(location) = location.filter(is_in_source) {
            return Some(self.convert_location(location));
        }
        // An imported entity is located in its module's interface file. The module's own unit has the source location.
        let symbol = [fir::SYMBOL, fir::UNIQUE_NAME, symbol::NAME].into_iter().find_map(|key| op.get_attribute(key))?;
        let globals = self.module.units.iter().flat_map(|&unit| self.module.op(unit).children());
        let mut definitions = globals.filter(|global| global.get_attribute(symbol::NAME) == Some(symbol));
        Some(self.convert_location(definitions.find_map(|global| global.location.filter(is_in_source))?))
    }

    fn get_inlined_caller(&self, site: Site) -> Option<Site> {
        self.get_info(site).caller
    }

    fn is_expansion(&self, site: Site) -> bool {
        self.get_info(site).is_expansion
    }

    fn is_same_operation(&self, first: Site, second: Site) -> bool {
        self.get_info(first).op == self.get_info(second).op
    }

    fn is_startup_call(&self, site: Site) -> bool {
        get_callee(self.get_op(site)) == Some(mangling::MAIN_PROGRAM)
    }

    fn is_library_code(&self, site: Site) -> bool {
        let op = self.get_op(site);
        op.location.is_none()
            && [op].into_iter().chain(op.ancestors()).any(|outer| outer.get_attribute(source::LIBRARY))
    }

    fn is_mpi_call(&self, site: Site) -> bool {
        get_callee(self.get_op(site)).is_some_and(|symbol| RoutineName::decode(symbol).strip_mpi_prefix().is_some())
    }

    fn classify_operation(&self, site: Site) -> OperationClass {
        use OpKind::*;
        let op = self.get_op(site);
        match op.kind {
            FirLoad => match self.module.types[self.module.type_of(op.results[0])] {
                TypeKind::Box { .. } => OperationClass::DescriptorLoad,
                _ => OperationClass::Load,
            },
            FirArrayCoor if self.iter_users_in_block(op).any(|user| user.kind == FirLoad) => OperationClass::Load,
            LlvmLoad => OperationClass::Load,
            FirCall | FuncCall | LlvmCall | FirCopy | LlvmIntrMemcpy | LlvmIntrMemmove => {
                OperationClass::MultipleOperands
            }
            FuncFunc | FuncReturn | LlvmIntrStackrestore => OperationClass::ScopeExit,
            _ => OperationClass::Other,
        }
    }

    fn find_procedure_name(&self, site: Site) -> Option<String> {
        self.get_op(site).ancestors().find(|op| op.kind == OpKind::FuncFunc).map(get_procedure_name)
    }

    fn find_variable_name(&self, site: Site) -> Option<String> {
        find_variable_name(self.module, self.find_variable_value(site)?)
    }

    fn find_value_name(&self, site: Site) -> Option<&str> {
        Some(self.module.get_value_name(self.find_variable_value(site)?)?.trim_start_matches('%'))
    }

    fn find_element_name(&self, site: Site, subscripts: &[i64]) -> Option<String> {
        let op = self.get_op(site);
        let mut parts = parse_designator(self.module, self.find_variable_value(site)?);
        match op.kind {
            OpKind::MemrefLoad => parts.push(DesignatorPart::Subscripts(op.operands[0], &op.operation().operands[1..])),
            OpKind::MemrefStore => {
                parts.push(DesignatorPart::Subscripts(op.operands[1], &op.operation().operands[2..]))
            }
            _ => {}
        }
        let is_load = matches!(op.kind, OpKind::FirLoad | OpKind::MemrefLoad | OpKind::LlvmLoad);
        let constants = find_constant_subscripts(self.module, &parts).filter(|_| is_load && subscripts.is_empty());
        format_designator(&parts, &mut constants.as_deref().unwrap_or(subscripts).iter().copied())
    }

    fn find_argument_name(&self, site: Site, index: usize) -> Option<String> {
        find_variable_name(self.module, *self.get_op(site).operands.get(index)?)
    }

    fn names_pointer_target(&self, site: Site) -> bool {
        let Some(address) = self.find_variable_value(site) else { return false };
        let parts = parse_designator(self.module, address);
        let mut selectors = parts.iter().rev().take_while(|part| !matches!(part, DesignatorPart::Member(_)));
        selectors.any(|part| matches!(part, DesignatorPart::Target))
    }

    fn count_inner_members(&self, site: Site) -> usize {
        let is_access =
            matches!(self.get_op(site).kind, OpKind::FirLoad | OpKind::FirStore | OpKind::LlvmLoad | OpKind::LlvmStore);
        let Some(address) = self.find_variable_value(site).filter(|_| is_access) else { return 0 };
        let parts = parse_designator(self.module, address);
        let inner_parts = parts.iter().rev().take_while(|part| !matches!(part, DesignatorPart::Target));
        inner_parts.filter(|part| matches!(part, DesignatorPart::Member(_))).count()
    }

    fn is_temporary_allocation(&self, site: Site) -> bool {
        let op = self.get_op(site);
        let name = op.get_attribute(fir::BINDC_NAME).or(op.get_attribute(fir::UNIQUE_NAME));
        get_callee(op) == Some(mangling::COPY_IN_ROUTINE) || name.is_some_and(mangling::is_temporary_name)
    }

    fn is_name_in_scope(&self, site: Site, name: &str) -> bool {
        let Some(function) = self.get_op(site).ancestors().find(|op| op.kind == OpKind::FuncFunc) else { return false };
        let mut is_declared = false;
        function.walk(&mut |op| {
            let declared_name =
                op.get_attribute(fir::UNIQUE_NAME).and_then(|symbol| mangling::split_symbol(symbol).pop());
            is_declared |= declared_name.is_some_and(|declared_name| declared_name.eq_ignore_ascii_case(name));
            is_declared |=
                op.get_attribute(source::VARIABLE).is_some_and(|variable| variable == name || variable == "this");
        });
        is_declared
    }

    fn find_clause(&self, site: Site) -> Option<ClauseInfo> {
        let op = self.get_op(site);
        if let SiteRole::Implicit(_, action) = self.get_info(site).role {
            let keyword = match action {
                Some(Action::Present) => "present",
                Some(Action::Copyin) => "copyin",
                Some(_) => "copy",
                None => "firstprivate",
            };
            return Some(ClauseInfo { keyword: keyword.into(), form: ClauseForm::Implicit });
        }
        let (name, form) = match get_callee(op).and_then(openacc::find_routine_name) {
            Some(routine) => (routine, ClauseForm::Routine(routine)),
            None if op.kind.is_data_entry() || op.kind.is_data_exit() => {
                let form = if op.get_attribute(acc::IMPLICIT) { ClauseForm::Implicit } else { ClauseForm::Explicit };
                (op.get_attribute(acc::DATA_CLAUSE).unwrap_or(op.kind.name()), form)
            }
            None => return None,
        };
        let mut stem = name.get("acc_".len()..).unwrap_or(name);
        for suffix in ["_async", "_finalize", "_zero", "_readonly"] {
            stem = stem.trim_suffix(suffix);
        }
        let keyword = match stem {
            "update_host" | "update_self" => "update self",
            "update_device" => "update device",
            "nocreate" => "no_create",
            "reduction" if op.kind != OpKind::AccReduction => "copy",
            // This handle has the clause of the exit operation that uses it.
            "getdeviceptr" => match self.iter_clause_users(site).find(|user| user.kind.is_data_exit())?.kind {
                OpKind::AccUpdateHost => "update self",
                kind => kind.name().trim_prefix("acc."),
            },
            stem => stem.trim_prefix("declare_"),
        };
        Some(ClauseInfo { keyword: keyword.into(), form })
    }

    fn find_reduction_operator(&self, site: Site) -> Option<&str> {
        self.get_op(site).find_reduction_operator()
    }

    fn is_enter_data_clause(&self, site: Site) -> bool {
        self.iter_clause_users(site).any(|user| user.kind == OpKind::AccEnterData)
    }

    fn is_declare_clause(&self, site: Site) -> bool {
        self.iter_clause_users(site).any(|user| matches!(user.kind, OpKind::AccDeclareEnter | OpKind::AccDeclare))
    }

    fn find_clause_directive(&self, site: Site) -> Option<SourceLocation<'_>> {
        Some(self.convert_location(self.iter_clause_users(site).next()?.location?))
    }

    fn has_variable_queue(&self, site: Site) -> bool {
        let op = self.get_op(site);
        let construct = [op].into_iter().chain(op.ancestors()).find(|op| op.kind.is_compute_construct());
        let directive = construct.or_else(|| self.iter_clause_users(site).next()).unwrap_or(op);
        let mut queues =
            directive.get_operands(acc::ASYNC_OPERANDS).iter().chain(directive.get_operands(acc::ASYNC_OPERAND));
        queues.any(|&queue| find_integer_literal(self.module, queue).is_none())
    }

    fn find_missing_reduction(&self, site: Site) -> Option<MissingReduction<'_>> {
        let (loop_op, operator) = find_accumulating_loop(self.get_op(site), self.find_variable_value(site)?)?;
        let construct = loop_op.parent().filter(|_| loop_op.get_attribute(acc::COMBINED));
        let combined_construct = construct.map(|construct| self.create_insertion_point(construct, site));
        Some(MissingReduction { operator, combined_construct })
    }

    fn find_directive_name(&self, site: Site) -> Option<String> {
        Some(self.get_op(site).operation().name().strip_prefix("acc.")?.replace('_', " "))
    }

    fn find_compute_construct(&self, site: Site) -> Option<InsertionPoint<'_>> {
        let op = self.get_op(site);
        let construct = [op].into_iter().chain(op.ancestors()).filter(|op| op.kind.is_compute_construct()).last()?;
        Some(self.create_insertion_point(construct, site))
    }

    fn find_region_end(&self, site: Site) -> Option<InsertionPoint<'_>> {
        let mut users = self.iter_clause_users(site);
        users.next().filter(|construct| construct.kind == OpKind::AccData)?;
        Some(self.create_insertion_point(users.find(|user| user.kind.is_data_exit())?, site))
    }

    fn find_host_statement(&self, site: Site) -> InsertionPoint<'_> {
        let op = self.get_op(site);
        let outer_loop = op.ancestors().filter(is_loop).take_while(|&outer| !may_run_directive(outer)).last();
        self.create_insertion_point(outer_loop.unwrap_or(op), site)
    }
}
