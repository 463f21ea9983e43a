//! Checks the calls in device code (RTN-1 to RTN-3, RTN-5 and RTN-6).

use hashbrown::HashSet;

use super::checker::{DeviceCodeChecker, NestingLimit};
use super::levels::{find_loop_levels, find_routine_level};
use super::routines::{get_symbol, is_same_program_unit, is_same_unit};
use crate::abi::{c_library, mangling, openacc};
use crate::code::{DeviceFaultKind, ParallelismLevel};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpId, func};
use crate::link::symbols::Linkage;
use crate::lower::address::{AddressStep, get_global_symbol, walk_address};
use crate::lower::linked_module::is_definition;
use crate::lower::names::get_procedure_name;
use crate::lower::openacc::device_type::find_bound_name;

/// A call of a procedure that another unit defines with no explicit `routine` directive.
pub struct CrossUnitCall<'m> {
    call: Op<'m>,
    definition: Op<'m>,
}

fn is_call(op: Op<'_>) -> bool {
    matches!(op.kind, FirCall | FuncCall | FuncCallIndirect | LlvmCall)
}

/// The symbol that `call` names. A call whose arguments differ from the callee's declaration converts its address.
fn find_callee_symbol(call: Op<'_>) -> Option<&str> {
    call.get_attribute(func::CALLEE).or_else(|| {
        let mut steps = walk_address(call.module, *call.operands.first()?);
        let (origin, _) = steps.find(|&(_, step)| step != AddressStep::Conversion)?;
        if origin.kind == FuncConstant { origin.get_attribute(func::FUNCTION) } else { get_global_symbol(origin) }
    })
}

impl<'m> DeviceCodeChecker<'_, 'm> {
    pub fn check_call(&mut self, op: Op<'m>, limit: NestingLimit<'m>) {
        if op.kind == FirDispatch {
            return self.add_portability_fault(op, None, DeviceFaultKind::DynamicDispatch);
        }
        if !is_call(op) {
            return;
        }
        match find_callee_symbol(op) {
            None => self.add_portability_fault(op, None, DeviceFaultKind::IndirectCall),
            Some(symbol) if mangling::is_stop_routine(symbol) => {
                self.add_portability_fault(op, None, DeviceFaultKind::Stop)
            }
            Some(symbol) => {
                if let Some(callee) = self.program.resolve_symbol(op, symbol) {
                    let level = self.find_procedure_level(callee, &mut HashSet::new());
                    self.check_nesting(op, Some(callee), level, limit);
                    self.check_callee(op, callee);
                }
            }
        }
    }

    /// `visited` holds the procedures whose level is being inferred, since they may be recursive.
    fn find_procedure_level(&self, function: Op<'m>, visited: &mut HashSet<OpId>) -> ParallelismLevel {
        let mut level = self.routines.find_in_any_unit(function).map_or(ParallelismLevel::Seq, find_routine_level);
        if self.routines.has_inferred_level(function) && visited.insert(function.id) {
            function.walk(&mut |op| {
                if let Some(levels) = find_loop_levels(op) {
                    level = level.max(*levels.end());
                } else if is_call(op)
                    && let Some(symbol) = find_callee_symbol(op)
                    && let Some(callee) = self.program.resolve_symbol(op, symbol)
                {
                    level = level.max(self.find_procedure_level(callee, visited));
                }
            });
        }
        level
    }

    /// Checks that a compiler generates device code for `callee`.
    fn check_callee(&mut self, call: Op<'m>, callee: Op<'m>) {
        let directive = self.routines.find_in_any_unit(callee);
        if let Some(directive) = directive
            && let Some(bound_name) = find_bound_name(directive)
        {
            if let Some(bound) = self.program.resolve_symbol(directive, bound_name) {
                self.imply_routine(call, bound);
            }
        } else if call.module.may_lack_routine_directives {
            // The callee is checked as device code only if its directive is known.
        } else if !is_definition(callee) {
            let symbol = get_symbol(callee);
            if directive.is_none()
                && mangling::is_host_library_symbol(symbol)
                && openacc::find_routine_name(symbol).is_none()
            {
                let kind = DeviceFaultKind::MissingRoutine { definition: None, has_other_directive: false };
                self.add_fault(call, Some(get_procedure_name(callee)), kind);
            } else if c_library::is_host_function(symbol) {
                self.add_portability_fault(call, Some(symbol.to_owned()), DeviceFaultKind::HostLibraryCall);
            }
        } else if self.routines.find_for_definition(callee).is_none() {
            self.check_callee_without_directive(call, callee);
        }
    }

    fn check_callee_without_directive(&mut self, call: Op<'m>, definition: Op<'m>) {
        if !is_same_unit(call, definition) && Linkage::from_op(definition) != Linkage::Weak {
            return self.cross_unit_calls.push(CrossUnitCall { call, definition });
        }
        self.imply_routine(call, definition);
        if let Some(caller) = call.ancestors().find(|op| op.kind == FuncFunc)
            && !is_same_program_unit(caller, definition)
        {
            let kind = DeviceFaultKind::RoutineInOtherProgramUnit { definition: self.create_site(definition) };
            self.add_portability_fault(call, Some(get_procedure_name(definition)), kind);
        }
    }

    fn imply_routine(&mut self, call: Op<'m>, function: Op<'m>) {
        if self.routines.find_for_definition(function).is_none() && self.implicit_routines.insert(function.id) {
            self.pending_routines.push_back((function, call));
        }
    }

    /// Runs last, since a callee's own unit may give it an implicit directive.
    pub fn check_cross_unit_calls(&mut self) {
        for CrossUnitCall { call, definition } in std::mem::take(&mut self.cross_unit_calls) {
            let has_other_directive = self.routines.find_in_any_unit(definition).is_some();
            if !has_other_directive || !self.implicit_routines.contains(&definition.id) {
                let kind = DeviceFaultKind::MissingRoutine {
                    definition: Some(self.create_site(definition)),
                    has_other_directive,
                };
                self.add_fault(call, Some(get_procedure_name(definition)), kind);
            }
        }
    }
}
