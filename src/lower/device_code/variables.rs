//! Checks the uses of static variables in device code (DEC-7), and of all variables under `default(none)` (IMP-9).

use hashbrown::HashSet;

use super::checker::DeviceCodeChecker;
use super::routines::get_symbol;
use crate::abi::mangling;
use crate::code::DeviceFaultKind;
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, ValueId, acc, fir};
use crate::lower::address::{AddressStep, get_global_symbol, walk_address};
use crate::lower::linked_module::{is_constant_global, is_definition};
use crate::lower::names::find_variable_name;
use crate::lower::openacc::path::is_privatization;

/// What a static variable with no `declare` directive needs in one compute construct or device procedure.
pub struct VariableRule<'m> {
    scope: VariableScope<'m>,
    /// The symbols that a clause names, or that are already checked.
    exempt_symbols: HashSet<&'m str>,
}

#[derive(Clone, Copy)]
enum VariableScope<'m> {
    /// A compute construct that maps variables implicitly.
    Unrestricted,
    DefaultNone {
        construct: Op<'m>,
    },
    Procedure {
        function: Op<'m>,
        implying_call: Option<Op<'m>>,
    },
}

impl<'m> VariableRule<'m> {
    pub fn for_procedure(function: Op<'m>, implying_call: Option<Op<'m>>) -> Self {
        Self { scope: VariableScope::Procedure { function, implying_call }, exempt_symbols: HashSet::new() }
    }

    pub fn for_construct(construct: Op<'m>) -> Self {
        let iter_constructs = || std::iter::once(construct).chain(construct.ancestors());
        let mut exempt_symbols = HashSet::new();
        if iter_constructs().find_map(|op| op.get_attribute(acc::DEFAULT)) != Some("none") {
            return Self { scope: VariableScope::Unrestricted, exempt_symbols };
        }
        let module = construct.module;
        for outer in iter_constructs() {
            for &operand in &outer.operands {
                if module.get_defining_op(operand).is_some_and(|entry| entry.kind.is_data_entry()) {
                    exempt_symbols.extend(iter_root_symbols(module, operand));
                }
            }
        }
        construct.walk(&mut |op| {
            if is_privatization(op) {
                exempt_symbols.extend(iter_root_symbols(module, op.operands[0]));
            } else if is_loop_variable_store(op) {
                exempt_symbols.extend(iter_root_symbols(module, op.operands[1]));
            }
        });
        Self { scope: VariableScope::DefaultNone { construct }, exempt_symbols }
    }
}

pub fn collect_declared_globals<'m>(top_level_ops: &[Op<'m>]) -> HashSet<&'m str> {
    top_level_ops.iter().filter(|op| op.attributes.contains(acc::DECLARE)).map(|&op| get_symbol(op)).collect()
}

/// Whether `op` sets the variable of a DO statement, which is private (IMP-10). The two have one location.
fn is_loop_variable_store(op: Op<'_>) -> bool {
    let is_loop_control = |other: Op<'_>| (other.kind.is_loop() || other.kind == CfBr) && other.location == op.location;
    op.kind == FirStore
        && (op.parent().is_some_and(is_loop_control)
            || op.block().is_some_and(|block| op.module.operations(block).any(is_loop_control)))
}

/// The Fortran variables and the global that `address` is derived from, also through pointers.
fn iter_root_symbols(module: &Module, address: ValueId) -> impl Iterator<Item = &str> {
    walk_address(module, address).filter_map(|(op, step)| match step {
        AddressStep::Global => get_global_symbol(op),
        AddressStep::Declaration => op.get_attribute(fir::UNIQUE_NAME),
        _ => None,
    })
}

/// The Fortran variable of a procedure that `address` points into, if it is declared outside `construct` and no
/// `declare` directive names it.
fn find_local_variable<'m>(construct: Op<'m>, address: ValueId) -> Option<&'m str> {
    let mut symbol = None;
    for (op, step) in walk_address(construct.module, address) {
        let is_constant = op.get_attribute(fir::VARIABLE_FLAGS).contains("parameter");
        let is_global = get_global_symbol(op).is_some_and(|global| mangling::get_variable_owner(global).is_none());
        if op.attributes.contains(acc::DECLARE) || step == AddressStep::DataEntry || is_constant || is_global {
            return None;
        }
        if step == AddressStep::Declaration && op.ancestors().all(|outer| outer.id != construct.id) {
            symbol = op.get_attribute(fir::UNIQUE_NAME);
        }
    }
    symbol.filter(|symbol| mangling::get_variable_owner(symbol).is_some() && !mangling::is_compiler_table(symbol))
}

/// The operation that gives the address of the global that `address` points into, unless a directive in scope names it.
fn find_undeclared_origin(module: &Module, address: ValueId) -> Option<Op<'_>> {
    for (op, step) in walk_address(module, address) {
        if op.attributes.contains(acc::DECLARE) || matches!(step, AddressStep::Load | AddressStep::DataEntry) {
            return None;
        }
        if step == AddressStep::Global {
            return Some(op);
        }
    }
    None
}

/// Whether `op` needs the storage of its operands. A procedure computes the address of every variable in its scope.
fn is_access(op: Op<'_>) -> bool {
    let step = op.results.first().and_then(|&result| walk_address(op.module, result).next());
    match step {
        None | Some((_, AddressStep::Load | AddressStep::Opaque)) => true,
        // GAP-4.
        Some((_, AddressStep::DataEntry)) => op.kind != AccPrivate,
        Some(_) => false,
    }
}

impl<'m> DeviceCodeChecker<'_, 'm> {
    pub fn check_variable_uses(&mut self, op: Op<'m>, rule: &mut VariableRule<'m>) {
        if matches!(rule.scope, VariableScope::Unrestricted) || !is_access(op) {
            return;
        }
        for &operand in &op.operands {
            if let Some(kind) = self.find_variable_fault(op.module, operand, rule) {
                let name = find_variable_name(op.module, operand);
                self.add_fault(op, name.and_then(|name| Some(name.split('%').next()?.to_owned())), kind);
            }
        }
    }

    /// The fault of using `address`, if this is the first use of its variable under `rule`.
    fn find_variable_fault(
        &mut self,
        module: &'m Module,
        address: ValueId,
        rule: &mut VariableRule<'m>,
    ) -> Option<DeviceFaultKind> {
        if let VariableScope::DefaultNone { construct } = rule.scope
            && let Some(symbol) = find_local_variable(construct, address)
        {
            let is_fault = !self.declared_globals.contains(symbol) && rule.exempt_symbols.insert(symbol);
            return is_fault.then(|| DeviceFaultKind::MissingClause { construct: self.create_site(construct) });
        }
        let origin = find_undeclared_origin(module, address)?;
        let symbol = get_global_symbol(origin)?;
        if self.declared_globals.contains(symbol) || !rule.exempt_symbols.insert(symbol) {
            return None;
        }
        self.classify_undeclared_use(self.program.resolve_symbol(origin, symbol)?, rule.scope)
    }

    fn classify_undeclared_use(&mut self, global: Op<'m>, scope: VariableScope<'m>) -> Option<DeviceFaultKind> {
        let symbol = get_symbol(global);
        if global.kind == FuncFunc
            || !is_definition(global)
            || is_constant_global(global)
            || mangling::is_generated_symbol(symbol)
        {
            return None;
        }
        let owner = mangling::get_variable_owner(symbol);
        match scope {
            VariableScope::DefaultNone { construct } if owner.is_none() => {
                Some(DeviceFaultKind::MissingClause { construct: self.create_site(construct) })
            }
            VariableScope::Procedure { function, implying_call } => {
                // Whether a host's variable has static storage is the compiler's choice.
                let is_host_associated = function.attributes.contains(fir::HOST_SYMBOL)
                    && owner.is_some_and(|owner| owner != mangling::demangle(get_symbol(function)));
                (!is_host_associated).then(|| DeviceFaultKind::MissingDeclare {
                    declaration: self.create_site(global),
                    is_local: owner.is_some(),
                    implying_call: implying_call.map(|call| self.create_site(call)),
                })
            }
            _ => None,
        }
    }
}
