//! The checks that a loop or a construct attaches to the operations inside it.

use super::atomic::load_scalar;
use super::call_context::{CallTree, OpInstance};
use super::copy::emit_combiner;
use super::uses::get_copy_operands;
use crate::code::{CodeBuilder, DirectiveCode, ParallelDefect, Pure, ReductionMisuse, Result, Slot};
use crate::ir::{Op, TypeKind};
use crate::lower::dialects::arith::emit_real_comparison;
use crate::lower::lowering::{AttachedCheck, Lowering, PendingCheck};
use crate::lower::memory::get_pointee_type;
use crate::lower::numbers::get_precision;
use crate::lower::site::SiteRole;

/// The `arith.cmpf` predicate that holds for different numbers, and not for a NaN.
const ORDERED_NOT_EQUAL: i64 = 6;

/// Attaches `check` to `instance`, which is in the scope of `calls`. That scope is about to be lowered.
pub(super) fn attach_check<'m>(
    lowering: &mut Lowering<'_, 'm>,
    calls: &CallTree<'m>,
    instance: OpInstance<'m>,
    check: PendingCheck<'m>,
) {
    let calls = lowering.inlined_calls.iter().copied().chain(calls.list_calls(instance.context)).collect();
    lowering.pending_checks.push(AttachedCheck { calls, op: instance.op.id, check });
}

/// Whether a check is attached to an operation that the current operation calls.
pub fn has_checks_in_callee(lowering: &Lowering<'_, '_>) -> bool {
    lowering.pending_checks.iter().any(|attached| {
        attached.calls.strip_prefix(&lowering.inlined_calls[..]).and_then(<[_]>::first) == Some(&lowering.op.id)
    })
}

/// Emits the checks of the current operation. They precede the operation's own code.
pub fn emit_pending_checks<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    for index in 0..lowering.pending_checks.len() {
        let attached = &lowering.pending_checks[index];
        if attached.op == op.id && attached.calls == lowering.inlined_calls {
            let check = attached.check;
            emit_check(lowering, op, check)?;
        }
    }
    Ok(())
}

fn emit_check<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, check: PendingCheck<'m>) -> Result {
    let (condition, defect) = match check {
        PendingCheck::GangArray(array) => {
            let is_descriptor =
                get_pointee_type(lowering, array).is_ok_and(|ty| matches!(lowering.types[ty], TypeKind::Box { .. }));
            lowering
                .emit_directive(DirectiveCode::CheckPrivateArray { address: lowering.get_slot(array), is_descriptor });
            return Ok(());
        }
        PendingCheck::Report { condition, defect } => (condition, defect),
        PendingCheck::Assignment { operator, clause_site } => {
            // A type with no built-in combiner is not checked.
            let Ok(condition) = emit_loss_test(lowering, op, operator) else { return Ok(()) };
            (condition, ParallelDefect::Reduction(ReductionMisuse::Assigned, clause_site))
        }
    };
    lowering.emit_if(condition, |lowering| {
        // A copy has two variables, and the finding is about its source.
        let site = match get_copy_operands(op) {
            Some([source, _]) => lowering.create_site(op, SiteRole::Argument(source)),
            None => lowering.get_site(),
        };
        lowering.with_clause_site(site, |lowering| lowering.emit_directive(DirectiveCode::ReportDefect(defect)));
        Ok(())
    })
}

/// Whether `store` differs from combining its value with the variable, so that it loses a contribution.
fn emit_loss_test<'m>(lowering: &mut Lowering<'_, 'm>, store: Op<'m>, operator: &str) -> Result<Slot> {
    let ty = lowering.type_of(store.operands[0]);
    let new = lowering.get_slots(store.operands[0]);
    let old = load_scalar(lowering, ty, store.operands[1])?;
    let combined = emit_combiner(lowering, operator, ty, &old, &new)?;
    let mut is_lost = Slot::ZERO;
    for (&combined, &new) in combined.iter().zip(&new) {
        let differs = match lowering.types[ty] {
            TypeKind::Complex(part) => {
                let precision = get_precision(lowering, part)?;
                emit_real_comparison(lowering, ORDERED_NOT_EQUAL, combined, new, precision)
            }
            TypeKind::Float(_) => {
                let precision = get_precision(lowering, ty)?;
                emit_real_comparison(lowering, ORDERED_NOT_EQUAL, combined, new, precision)
            }
            _ => lowering.emit_binary(Pure::NotEqual, combined, new),
        };
        is_lost = lowering.emit_binary(Pure::Or, is_lost, differs);
    }
    Ok(is_lost)
}
