//! Finds the device code of a program, and visits each of its operations once.

use std::collections::VecDeque;

use accsim_sim::Site;
use hashbrown::HashSet;

use super::calls::CrossUnitCall;
use super::levels::{find_loop_levels, find_routine_level};
use super::reachability::list_reachable_children;
use super::routines::RoutineTable;
use super::variables::{VariableRule, collect_declared_globals};
use crate::code::{DeviceFault, DeviceFaultKind, LevelLimit, ParallelismLevel};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpId, acc, source};
use crate::link::symbols::visit_top_level;
use crate::lower::linked_module::{LinkedModule, is_definition};
use crate::lower::names::{get_procedure_name, is_in_source_file};
use crate::lower::openacc::device_type::find_bound_name;
use crate::lower::site::{SiteInfo, SiteRole};

/// The limit on the levels of parallelism, with the operation that imposes it. A compute region starts with none.
pub type NestingLimit<'m> = Option<(LevelLimit, Op<'m>)>;

pub struct DeviceCodeChecker<'p, 'm> {
    pub program: &'p mut LinkedModule<'m>,
    pub routines: RoutineTable<'m>,
    /// The symbols of the globals that a `declare` directive names.
    pub declared_globals: HashSet<&'m str>,
    /// The procedures that have an implicit `routine` directive (RTN-1).
    pub implicit_routines: HashSet<OpId>,
    /// Those that are not checked yet, each with the call that implies its directive.
    pub pending_routines: VecDeque<(Op<'m>, Op<'m>)>,
    pub cross_unit_calls: Vec<CrossUnitCall<'m>>,
    faults: Vec<(Op<'m>, DeviceFault)>,
}

pub fn check_device_code(program: &mut LinkedModule<'_>) -> Vec<DeviceFault> {
    let module = program.module;
    let mut top_level_ops = Vec::new();
    for &unit in &module.units {
        visit_top_level(module.op(unit), &mut |op| top_level_ops.push(op));
    }
    let mut checker = DeviceCodeChecker {
        program,
        routines: RoutineTable::new(&top_level_ops),
        declared_globals: collect_declared_globals(&top_level_ops),
        implicit_routines: HashSet::new(),
        pending_routines: VecDeque::new(),
        cross_unit_calls: Vec::new(),
        faults: Vec::new(),
    };
    for op in top_level_ops {
        match op.kind {
            FuncFunc if is_definition(op) => checker.check_procedure(op),
            AccRoutine => checker.check_routine_directive(op),
            _ => {}
        }
    }
    while let Some((function, call)) = checker.pending_routines.pop_front() {
        let limit = (!checker.routines.has_inferred_level(function)).then_some((LevelLimit::ImplicitRoutine, call));
        checker.check_nested_ops(function, limit, &mut VariableRule::for_procedure(function, Some(call)));
    }
    checker.check_cross_unit_calls();
    let mut faults = checker.faults;
    faults.sort_by_key(|(op, _)| op.location);
    faults.into_iter().map(|(_, fault)| fault).collect()
}

impl<'m> DeviceCodeChecker<'_, 'm> {
    pub fn create_site(&mut self, op: Op<'m>) -> Site {
        self.program.sites.add(SiteInfo { op: op.id, role: SiteRole::Operation, caller: None, is_expansion: false })
    }

    pub fn add_fault(&mut self, op: Op<'m>, name: Option<String>, kind: DeviceFaultKind) {
        // Compilers for devices have their own versions of the system's headers.
        if op.ancestors().any(|outer| outer.get_attribute(source::LIBRARY)) {
            return;
        }
        let site = self.create_site(op);
        self.faults.push((op, DeviceFault { kind, site, name }));
    }

    /// Adds a fault that only compilers of source code reject, unless `op` is located in IR text or in a compiled module.
    pub fn add_portability_fault(&mut self, op: Op<'m>, name: Option<String>, kind: DeviceFaultKind) {
        if is_in_source_file(op) {
            self.add_fault(op, name, kind);
        }
    }

    fn check_routine_directive(&mut self, directive: Op<'m>) {
        let symbol = directive.get_attribute(acc::FUNC_NAME).unwrap_or_default();
        let is_reported = |(op, _): &(Op<'m>, DeviceFault)| op.kind == AccRoutine && op.location == directive.location;
        if !directive.has_routine_level()
            && !directive.get_attribute(acc::IMPLICIT)
            && !self.faults.iter().any(is_reported)
        {
            let name = self.program.resolve_symbol(directive, symbol).map(get_procedure_name);
            self.add_portability_fault(directive, name, DeviceFaultKind::RoutineWithoutLevel);
        }
    }

    /// Checks the compute constructs of `function`, and its body if it has an explicit `routine` directive.
    fn check_procedure(&mut self, function: Op<'m>) {
        let mut constructs = Vec::new();
        function.walk(&mut |op| {
            if op.kind.is_compute_construct() {
                constructs.push(op);
            }
        });
        for construct in constructs {
            self.check_nested_ops(construct, None, &mut VariableRule::for_construct(construct));
        }
        // With `bind`, device code calls another procedure instead.
        if let Some(directive) = self.routines.find_for_definition(function)
            && find_bound_name(directive).is_none()
        {
            let limit = (LevelLimit::Routine(find_routine_level(directive)), directive);
            self.check_nested_ops(function, Some(limit), &mut VariableRule::for_procedure(function, None));
        }
    }

    /// Checks the operations in `parent`, except those of nested compute constructs.
    fn check_nested_ops(&mut self, parent: Op<'m>, limit: NestingLimit<'m>, rule: &mut VariableRule<'m>) {
        for op in list_reachable_children(parent) {
            if op.kind.is_compute_construct() {
                continue;
            }
            self.check_variable_uses(op, rule);
            self.check_call(op, limit);
            let mut inner_limit = limit;
            if let Some(levels) = find_loop_levels(op) {
                self.check_nesting(op, None, *levels.end(), limit);
                inner_limit = Some((LevelLimit::Loop(*levels.start()), op));
            }
            if !op.regions.is_empty() {
                self.check_nested_ops(op, inner_limit, rule);
            }
        }
    }

    /// Checks that `limit` allows `level` for `op`, which is a loop or a call of `callee`.
    pub fn check_nesting(
        &mut self,
        op: Op<'m>,
        callee: Option<Op<'m>>,
        level: ParallelismLevel,
        limit: NestingLimit<'m>,
    ) {
        if let Some((limit, limit_op)) = limit
            && !limit.allows_level(level)
        {
            let limit_site = self.create_site(limit_op);
            let kind = DeviceFaultKind::InvalidNesting { level, limit, limit_site };
            self.add_fault(op, callee.map(get_procedure_name), kind);
        }
    }
}
