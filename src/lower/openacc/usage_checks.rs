//! Finds the misuses of reduction variables and of a gang's scalars in a loop or a construct (EXE-11 to EXE-13).

use accsim_sim::Site;
use hashbrown::HashSet;

use super::call_context::{CallContext, CallTree, OpInstance};
use super::capture::{CaptureBinding, CapturedVariable};
use super::clause::collect_entry_ops;
use super::device_type::{get_segment, select_clause};
use super::gang_arrays::attach_region_array_checks;
use super::levels::{
    find_compute_construct, find_gang_argument, has_gang_count, is_auto, is_independent, is_lane_loop, may_use_lanes,
};
use super::pending_check::attach_check;
use super::redundant_update::{find_atomic_term, has_unspecified_gang_count, is_equal_in_all_gangs, is_redundant};
use super::uses::{UseKind, UseTable, VariableUse};
use super::value_flow::{Dependence, FlowAnalysis, is_idempotent};
use crate::code::{CodeBuilder, DirectiveCode, ParallelDefect, Pure, ReductionMisuse, Result, Slot};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpId, ValueId, acc};
use crate::lower::address::walk_address;
use crate::lower::lowering::{Lowering, PendingCheck};
use crate::lower::site::SiteRole;
use crate::lower::variable::find_scalar_type;

const REDUNDANT_UPDATE: PendingCheck<'static> =
    PendingCheck::Report { condition: Slot::ONE, defect: ParallelDefect::RedundantUpdate };

struct UsageChecker<'a, 'p, 'm> {
    lowering: &'a mut Lowering<'p, 'm>,
    table: UseTable<'m>,
    lane_loops: HashSet<OpId>,
    /// Whether several gangs or iterations may execute the scope.
    is_parallel: Slot,
    checks: Vec<(OpInstance<'m>, PendingCheck<'m>)>,
    /// The warnings, each with its operation.
    warnings: Vec<(Op<'m>, ParallelDefect)>,
}

/// Runs `lower_scope`, which lowers the loop or the construct `scope`, with the checks of its private variables.
pub fn with_usage_checks<'m>(
    lowering: &mut Lowering<'_, 'm>,
    scope: Op<'m>,
    captures: &[CapturedVariable],
    lower_scope: impl FnOnce(&mut Lowering<'_, 'm>) -> Result,
) -> Result {
    let outer_check_count = lowering.pending_checks.len();
    attach_region_array_checks(lowering, scope);
    let warnings = attach_usage_checks(lowering, scope, captures);
    let result = warnings.and_then(|warnings| {
        lower_scope(lowering)?;
        // A warning follows the scope, so that it precedes no error with the same cause, and prevents no batching.
        for (op, defect) in warnings {
            lowering.with_op(op, |lowering| lowering.emit_directive(DirectiveCode::ReportDefect(defect)));
        }
        Ok(())
    });
    lowering.pending_checks.truncate(outer_check_count);
    result
}

/// Attaches the checks of the scalars and the reduction variables of `scope`, and returns its warnings.
fn attach_usage_checks<'m>(
    lowering: &mut Lowering<'_, 'm>,
    scope: Op<'m>,
    captures: &[CapturedVariable],
) -> Result<Vec<(Op<'m>, ParallelDefect)>> {
    let is_checked = match find_compute_construct(scope).map(|construct| construct.kind) {
        _ if scope.kind != AccLoop => scope.kind == AccParallel,
        Some(AccSerial) => false,
        Some(AccKernels) => is_independent(scope) || is_auto(scope),
        _ => is_independent(scope),
    };
    if !is_checked {
        return Ok(Vec::new());
    }
    let reductions = collect_entry_ops(lowering, scope.get_operands(acc::REDUCTION_OPERANDS))?;
    let operands =
        scope.get_operands(acc::PRIVATE_OPERANDS).iter().chain(scope.get_operands(acc::FIRSTPRIVATE_OPERANDS));
    let mut privates = collect_entry_ops(lowering, operands)?;
    privates
        .retain(|entry| !entry.get_attribute(acc::IMPLICIT) && find_scalar_type(lowering, entry.results[0]).is_some());
    let is_written = |capture: &&CapturedVariable| {
        matches!(capture.binding, CaptureBinding::Firstprivate { write_site: Some(_), .. })
    };
    let written_captures: Vec<_> = captures.iter().filter(is_written).collect();
    let is_gang_count_unspecified = has_unspecified_gang_count(scope);
    let mut atomic_updates = Vec::new();
    if is_gang_count_unspecified {
        scope.walk(&mut |op| {
            atomic_updates.extend((op.kind == AccAtomicUpdate && is_redundant(op, scope)).then_some(op))
        });
    }
    if reductions.is_empty() && privates.is_empty() && written_captures.is_empty() && atomic_updates.is_empty() {
        return Ok(Vec::new());
    }

    let is_parallel = emit_has_several_gangs(lowering, scope);
    let follows_calls = scope.kind == AccParallel || !reductions.is_empty();
    let table = UseTable::new(if follows_calls {
        CallTree::from_calls(lowering.program, scope)
    } else {
        CallTree::from_scope(scope)
    });
    let mut lane_loops = HashSet::new();
    scope.walk(&mut |op| lane_loops.extend(is_lane_loop(op).then_some(op.id)));
    let mut checker =
        UsageChecker { lowering, table, lane_loops, is_parallel, checks: Vec::new(), warnings: Vec::new() };
    reductions.iter().for_each(|&entry| checker.check_reduction(entry, is_gang_count_unspecified));
    for op in atomic_updates {
        if find_atomic_term(op).is_some_and(|term| is_equal_in_all_gangs(&checker.table, term, &|_| false)) {
            checker.checks.push((OpInstance { op, context: CallContext::default() }, REDUNDANT_UPDATE));
        }
    }
    for &entry in &privates {
        let uses = checker.table.list_uses(&entry.results[..1]);
        checker.check_temporary(entry, &uses);
        checker.check_carried_values(&entry.results[..1], &uses);
    }
    for capture in written_captures {
        checker.check_carried_values(&capture.values, &checker.table.list_uses(&capture.values));
    }

    let UsageChecker { table, checks, warnings, .. } = checker;
    for (instance, check) in checks {
        attach_check(lowering, &table.calls, instance, check);
    }
    Ok(warnings)
}

/// Whether `scope` is anything but a construct with a `num_gangs` of 1.
fn emit_has_several_gangs<'m>(lowering: &mut Lowering<'_, 'm>, scope: Op<'m>) -> Slot {
    let Some((_, position)) = select_clause(scope, &[acc::NUM_GANGS_DEVICE_TYPES]) else { return Slot::ONE };
    let mut has_several = Slot::ZERO;
    for &count in get_segment(scope, acc::NUM_GANGS, acc::NUM_GANGS_SEGMENTS, position).1 {
        let is_several = lowering.emit_binary(Pure::NotEqual, lowering.get_slot(count), Slot::ONE);
        has_several = lowering.emit_binary(Pure::Or, has_several, is_several);
    }
    has_several
}

impl<'m> UsageChecker<'_, '_, 'm> {
    fn create_site(&mut self, op: Op<'m>) -> Site {
        self.lowering.create_site(op, SiteRole::Operation)
    }

    /// The loops of the scope's own code around `instance`, innermost first.
    fn iter_inner_loops(&self, instance: OpInstance<'m>) -> impl Iterator<Item = Op<'m>> {
        let enclosing = self.table.calls.iter_enclosing(instance);
        enclosing.filter(|outer| outer.op.kind == AccLoop && !outer.context.is_callee()).map(|outer| outer.op)
    }

    fn find_lane_loop(&self, instance: OpInstance<'m>) -> Option<Op<'m>> {
        self.iter_inner_loops(instance).find(|inner| self.lane_loops.contains(&inner.id))
    }

    fn find_gang_loop(&self, instance: OpInstance<'m>) -> Option<Op<'m>> {
        self.iter_inner_loops(instance).filter(|&inner| is_independent(inner)).last()
    }

    fn has_fixed_schedule(&self, gang_loop: Op<'m>) -> bool {
        has_gang_count(self.table.scope) && find_gang_argument(gang_loop, "Static").is_some()
    }

    fn check_reduction(&mut self, entry: Op<'m>, is_gang_count_unspecified: bool) {
        let Some(operator) = entry.find_reduction_operator() else { return };
        let clause_site = self.create_site(entry);
        let is_scalar = find_scalar_type(self.lowering, entry.results[0]).is_some();
        let uses = self.table.list_uses(&entry.results[..1]);
        let analysis = FlowAnalysis { table: &self.table, addresses: &entry.results[..1], uses: &uses, operator };
        let mut misuses = Vec::new();
        let mut accumulations = Vec::new();
        let mut updates = Vec::new();
        let mut has_unknown_use = false;
        for &variable_use in &uses {
            let instance = variable_use.instance;
            let op = instance.op;
            match variable_use.kind {
                UseKind::Store => {}
                UseKind::Reduction if op.find_reduction_operator() == Some(operator) => accumulations.push(instance),
                UseKind::Reduction => misuses.push((instance, ReductionMisuse::WrongOperator)),
                UseKind::Other => has_unknown_use = true,
                UseKind::Load | UseKind::Read | UseKind::Copy => {
                    let flow = analysis.follow_read(variable_use);
                    has_unknown_use |= flow.has_unknown_use;
                    // A test of an idempotent reduction's variable may skip work that cannot change the result.
                    let is_effective = |&branch| !is_idempotent(operator) || analysis.guards_other_data(branch);
                    let selection = (variable_use.kind == UseKind::Load && matches!(operator, "max" | "min"))
                        .then(|| analysis.find_selection_operator(op))
                        .flatten();
                    if flow.updates.iter().any(|&(_, dependence)| dependence == Dependence::OtherOperator)
                        || selection.is_some_and(|selection| selection != operator)
                    {
                        misuses.push((instance, ReductionMisuse::WrongOperator));
                    } else if flow.affects_other_data || flow.branches.iter().any(is_effective) {
                        misuses.push((instance, ReductionMisuse::PartialValue));
                    } else if !flow.updates.is_empty() || selection.is_some() {
                        accumulations.push(instance);
                    }
                    // The selection is the operator itself, so its store needs no check that would prevent batching.
                    let is_operator = selection == Some(operator);
                    for (store, dependence) in flow.updates {
                        updates.push((store, if is_operator { Dependence::Accumulation } else { dependence }));
                    }
                }
            }
        }

        // A store that may depend on the variable is a valid `+` or `*` whatever its value.
        let is_checked_assignment = |store: OpInstance<'m>| match updates.iter().find(|update| update.0 == store) {
            _ if store.op.operands.len() > 2 => false,
            Some(&(_, dependence)) => dependence == Dependence::Unknown && is_idempotent(operator),
            None => is_idempotent(operator) || !has_unknown_use,
        };
        if self.is_parallel == Slot::ONE {
            for store in
                uses.iter().filter(|store| store.kind == UseKind::Store && is_checked_assignment(store.instance))
            {
                self.checks.push((store.instance, PendingCheck::Assignment { operator, clause_site }));
            }
        }
        if is_gang_count_unspecified && operator == "add" {
            let is_accumulator = |op: Op<'_>| uses.iter().any(|variable_use| variable_use.instance.op.id == op.id);
            for &(store, _) in updates.iter().filter(|update| update.1 == Dependence::Accumulation) {
                if !store.context.is_callee()
                    && is_redundant(store.op, self.table.scope)
                    && is_equal_in_all_gangs(&self.table, store.op.operands[0], &is_accumulator)
                {
                    self.checks.push((store, REDUNDANT_UPDATE));
                }
            }
        }
        for (instance, misuse) in misuses {
            let defect = ParallelDefect::Reduction(misuse, clause_site);
            self.checks.push((instance, PendingCheck::Report { condition: self.is_parallel, defect }));
        }
        for instance in accumulations.into_iter().filter(|_| is_scalar) {
            if let Some(lane_loop) = self.find_lane_loop(instance) {
                let misuse = ReductionMisuse::MissingInnerClause(self.create_site(lane_loop));
                let defect = ParallelDefect::Reduction(misuse, clause_site);
                self.checks.push((instance, PendingCheck::Report { condition: Slot::ONE, defect }));
            } else if self.table.scope.kind == AccParallel
                && !instance.context.is_callee()
                && let Some(gang_loop) = self.find_gang_loop(instance)
                && may_use_lanes(gang_loop)
            {
                let loop_site = self.create_site(gang_loop);
                self.warnings.push((instance.op, ParallelDefect::ImplicitReduction { clause_site, loop_site }));
            }
        }
    }

    /// Warns if a lane loop writes and then reads the scalar of `entry`. The race check reports any other use.
    fn check_temporary(&mut self, entry: Op<'m>, uses: &[VariableUse<'m>]) {
        for (index, first) in uses.iter().enumerate().filter(|(_, first)| first.kind == UseKind::Store) {
            let Some(lane_loop) = self.find_lane_loop(first.instance).filter(|_| !first.instance.context.is_callee())
            else {
                continue;
            };
            let is_in_loop = |variable_use: &VariableUse<'m>| {
                self.iter_inner_loops(variable_use.instance).any(|inner| inner.id == lane_loop.id)
            };
            let (inside, after) = uses[index..].split_at(uses[index..].partition_point(is_in_loop));
            if !uses[..index].last().is_some_and(is_in_loop)
                && inside.iter().any(|variable_use| variable_use.kind == UseKind::Load)
                && after.first().is_none_or(|next| next.kind != UseKind::Load)
            {
                let clause_site = self.create_site(entry);
                let loop_site = self.create_site(lane_loop);
                return self
                    .warnings
                    .push((first.instance.op, ParallelDefect::SharedTemporary { clause_site, loop_site }));
            }
        }
    }

    /// Checks the loops that only gangs execute for a value that one iteration writes and the next stores elsewhere.
    ///
    /// A gang may accumulate in its own scalar across its iterations, so the race check exempts that scalar.
    fn check_carried_values(&mut self, addresses: &[ValueId], uses: &[VariableUse<'m>]) {
        if self.table.scope.kind != AccParallel {
            return;
        }
        self.check_values_between_loops(addresses, uses);
        let get_loop_id = |variable_use: &VariableUse<'m>| self.find_gang_loop(variable_use.instance).map(|op| op.id);
        let analysis = FlowAnalysis { table: &self.table, addresses, uses, operator: "" };
        let mut defects = Vec::new();
        for group in uses.chunk_by(|one, next| get_loop_id(one) == get_loop_id(next)) {
            let first = group[0];
            let Some(gang_loop) = self.find_gang_loop(first.instance) else { continue };
            let is_after_first = |instance| {
                let first_block = (first.instance.context, first.instance.op.block());
                self.table.calls.iter_enclosing(instance).any(|outer| (outer.context, outer.op.block()) == first_block)
            };
            let writer =
                group.iter().find(|variable_use| is_write(variable_use) && is_after_first(variable_use.instance));
            let mut loads = group.iter().filter(|variable_use| variable_use.kind == UseKind::Load);
            // After a store, a load has the carried value only if that store updates it.
            let is_carried = |writer: &VariableUse<'m>| {
                writer.kind == UseKind::Reduction || analysis.follow_read(first).has_update(writer.instance)
            };
            if matches!(first.kind, UseKind::Load | UseKind::Reduction)
                && let Some(writer) = writer
                && !may_use_lanes(gang_loop)
                && !self.has_fixed_schedule(gang_loop)
                && let Some(load) = loads.find(|&&load| {
                    (load.instance == first.instance || is_carried(writer))
                        && analysis.follow_read(load).affects_other_data
                })
            {
                defects.push((writer.instance, load.instance.op, gang_loop));
            }
        }
        for (writer, load, gang_loop) in defects {
            let defect = ParallelDefect::CarriedValue {
                read_site: self.create_site(load),
                loop_site: self.create_site(gang_loop),
            };
            self.checks.push((writer, PendingCheck::Report { condition: self.is_parallel, defect }));
        }
    }

    /// Checks for a value that a loop of gangs only leaves in a gang's scalar, and a later gang loop stores elsewhere.
    fn check_values_between_loops(&mut self, addresses: &[ValueId], uses: &[VariableUse<'m>]) {
        let analysis = FlowAnalysis { table: &self.table, addresses, uses, operator: "" };
        let mut last_write: Option<(VariableUse<'m>, Op<'m>)> = None;
        let mut defect = None;
        for &variable_use in uses {
            let gang_loop = self.find_gang_loop(variable_use.instance);
            if variable_use.kind != UseKind::Load {
                last_write = gang_loop.filter(|_| is_write(&variable_use)).map(|gang_loop| (variable_use, gang_loop));
            } else if let (Some((writer, writer_loop)), Some(gang_loop)) = (last_write, gang_loop)
                && writer_loop.id != gang_loop.id
                && !may_use_lanes(writer_loop)
                && !(self.has_fixed_schedule(writer_loop) && self.has_fixed_schedule(gang_loop))
                && !is_reset(writer.instance.op, writer_loop)
                && self.table.is_before(writer.instance, variable_use.instance)
                && analysis.is_observed(variable_use)
            {
                defect = Some((writer.instance, variable_use.instance.op));
                break;
            }
        }
        if let Some((writer, load)) = defect {
            let defect = ParallelDefect::CarriedBetweenLoops { read_site: self.create_site(load) };
            self.checks.push((writer, PendingCheck::Report { condition: self.is_parallel, defect }));
        }
    }
}

fn is_write(variable_use: &VariableUse<'_>) -> bool {
    matches!(variable_use.kind, UseKind::Store | UseKind::Reduction)
}

/// Whether `writer` stores a constant in every iteration of `gang_loop`.
fn is_reset(writer: Op<'_>, gang_loop: Op<'_>) -> bool {
    let source = walk_address(writer.module, writer.operands[0]).find(|(op, _)| op.kind != FirConvert);
    source.is_some_and(|(op, _)| op.kind == ArithConstant)
        && writer.parent().is_some_and(|parent| parent.id == gang_loop.id)
}
