//! The directives whose executions `--coverage` counts.

use accsim_sim::Site;

use super::linked_module::LinkedModule;
use super::lowering::Lowering;
use super::openacc::clause::get_if_condition;
use super::site::{SiteInfo, SiteRole};
use crate::code::{CodeBuilder, DirectiveCode, Result};
use crate::ir::OpKind::*;
use crate::ir::{Op, acc, fir};

/// Makes lowering emit a counter for each directive. Returns the site of each, in the order of the counters.
pub fn enable_directive_counts(program: &mut LinkedModule<'_>) -> Vec<Site> {
    let module = program.module;
    let mut sites = Vec::new();
    let mut add_counter = |op: Op<'_>| {
        // An `atomic capture` has no location of its own in FIR (FL-24).
        let located = op.children().next().filter(|_| op.kind == AccAtomicCapture).unwrap_or(op);
        let info = SiteInfo { op: located.id, role: SiteRole::Operation, caller: None, is_expansion: false };
        program.directive_counters.insert(op.id, sites.len());
        sites.push(program.sites.add(info));
    };
    for &unit in &module.units {
        let is_fir = module[unit].attributes.contains(fir::KIND_MAP);
        module.op(unit).walk(&mut |op| match op.kind {
            // One operation has the clauses of all the `declare` directives of a scope.
            AccDeclareEnter => {
                op.operands.iter().filter_map(|&value| module.get_defining_op(value)).for_each(&mut add_counter)
            }
            AccLoop if op.get_attribute(acc::COMBINED) || is_fir && is_plain_do_loop(op) => {}
            _ if is_executable_directive(op) => add_counter(op),
            _ => {}
        });
    }
    sites
}

/// Whether flang made `op` from a DO statement with no directive.
fn is_plain_do_loop(op: Op<'_>) -> bool {
    op.fused_location.is_none() && !op.attributes.contains(acc::INDEPENDENT) && !op.get_attribute(acc::UNSTRUCTURED)
}

fn is_executable_directive(op: Op<'_>) -> bool {
    match op.kind {
        AccAtomicRead | AccAtomicWrite | AccAtomicUpdate => {
            op.parent().is_none_or(|parent| parent.kind != AccAtomicCapture)
        }
        AccData | AccDeclare | AccHostData | AccLoop | AccAtomicCapture => true,
        AccEnterData | AccExitData | AccUpdate | AccWait | AccInit | AccSet | AccShutdown => true,
        kind => kind.is_compute_construct(),
    }
}

/// Counts an execution of `op`, if it has a counter and its `if` condition is true.
pub fn emit_directive_count<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let Some(&counter) = lowering.program.directive_counters.get(&op.id) else { return Ok(()) };
    lowering.emit_if(get_if_condition(lowering, op), |lowering| {
        lowering.emit_directive(DirectiveCode::Count { counter });
        Ok(())
    })
}
