//! The `loop` construct.

use hashbrown::HashMap;

use super::canonical::{CanonicalLoop, find_blocks_until, is_loop_header};
use super::cfg::{
    Statement, get_successors, get_terminator, list_operations, redirect_block, remove_unreachable_blocks,
};
use super::directive::{DirectiveRaiser, add_default_device_type, append_attribute};
use super::expression::{get_variable_name, is_call, is_load_from, is_store_to, is_temporary, replace_equivalent_uses};
use super::{Result, create_location};
use crate::frontend::directive::{ClauseKind, DirectiveKind};
use crate::frontend::error::CompileError;
use crate::ir::OpKind::*;
use crate::ir::{Attribute, BlockId, Module, Op, OpBuilder, OpId, Operation, Type, ValueId, acc, source};

/// One loop of a nest that a directive applies to.
struct AssociatedLoop {
    shape: CanonicalLoop,
    /// The blocks that run before the first iteration: those of the initializer and of the condition.
    setup_blocks: Vec<BlockId>,
    /// The store of the first value, if the `for` statement has one.
    initializer: Option<OpId>,
}

impl DirectiveRaiser<'_, '_> {
    /// Raises the loop that is `statement`, and returns the new statement. `begin_block` branches to it.
    pub fn raise_loop(&mut self, begin_block: BlockId, statement: &Statement) -> Result<Statement> {
        let location = create_location(self.module, &self.directive.position);
        let op = self.module.create_op(Operation::new(AccLoop, location));
        let is_independent = self.add_schedule_clauses(op)?;
        let depth = self.get_nest_depth()?;
        let is_own_clause = |kind| matches!(kind, ClauseKind::Private | ClauseKind::Reduction);
        let outermost = self.match_loop(statement.entry);
        if !is_independent || self.has_no_second_iteration(statement) {
            // The loop keeps its control flow, since its bounds may change and it may exit early.
            let (new_statement, first_op) = self.wrap_statement(begin_block, statement, op);
            if let Some(AssociatedLoop { shape, initializer: Some(_), .. }) = outermost {
                self.privatize_variable(op, first_op, &shape);
            }
            self.add_private_clauses(op, first_op, is_own_clause)?;
            return Ok(new_statement);
        }
        let mut nest = vec![outermost.ok_or_else(|| self.create_form_error())?];
        while nest.len() < depth {
            match self.match_inner_loop(&nest) {
                Ok(inner) => nest.push(inner),
                // With code between the loops, the inner ones run sequentially.
                Err(_)
                    if self
                        .directive
                        .find_clause(ClauseKind::Collapse)
                        .is_some_and(|clause| clause.has_modifier("force")) =>
                {
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        let first_op = self.emit_counted_nest(op, &nest)?;
        self.add_private_clauses(op, first_op, is_own_clause)?;
        self.find_statement(statement.entry, statement.exit)
    }

    fn create_form_error(&self) -> CompileError {
        self.directive.position.create_unsupported_error(
            "an independent loop that is not `for (..; i < bound; i += step)` with an integer, a pointer or a contiguous iterator `i`",
        )
    }

    /// Whether the body of the outermost loop of `statement` never reaches its end, as after a call of `abort`.
    fn has_no_second_iteration(&self, statement: &Statement) -> bool {
        let Some(&header) = statement.blocks.iter().find(|&&block| is_loop_header(&self.function.labels, block)) else {
            return false;
        };
        statement.blocks.iter().filter(|&&block| get_successors(self.module, block).contains(&header)).count() == 1
    }

    /// Adds the clauses that select the parallelism, and returns whether the iterations are independent (EXE-3).
    fn add_schedule_clauses(&mut self, op: OpId) -> Result<bool> {
        let directive = self.directive;
        let is_parallel = matches!(self.compute_kind, None | Some(DirectiveKind::Parallel));
        let is_independent_by_default = is_parallel && !directive.has_clause(ClauseKind::Auto);
        let mode = if directive.has_clause(ClauseKind::Seq) {
            acc::SEQ
        } else if directive.has_clause(ClauseKind::Independent) || is_independent_by_default {
            acc::INDEPENDENT
        } else {
            acc::AUTO
        };
        add_default_device_type(self.module, op, mode);
        let mut gang_values = Vec::new();
        for argument in self.list_arguments(|kind| kind == ClauseKind::Gang) {
            let name = match argument.syntax.keyword.as_deref() {
                Some("dim") if self.get_positive_constant(argument)? > 3 => {
                    return Err(argument.syntax.get_position().create_error("`dim` must be 1, 2 or 3"));
                }
                Some("dim") => "Dim",
                Some("static") => "Static",
                _ => "Num",
            };
            append_attribute(
                self.module,
                op,
                acc::GANG_ARG_TYPES,
                Attribute::from_enum_case("acc.gang_arg_type", name),
            );
            gang_values.push(self.get_value(argument));
        }
        // The dialect writes `static:*` as -1.
        let gang_arguments = directive.find_clause(ClauseKind::Gang).map_or(&[][..], |clause| &clause.arguments);
        if let Some(begin) = self.markers.begin.filter(|_| gang_arguments.iter().any(|argument| argument.is_asterisk()))
        {
            append_attribute(
                self.module,
                op,
                acc::GANG_ARG_TYPES,
                Attribute::from_enum_case("acc.gang_arg_type", "Static"),
            );
            gang_values.push(OpBuilder::before(self.module, begin).emit_i64(-1));
        }
        let levels = [
            (ClauseKind::Gang, acc::GANG, acc::GANG_OPERANDS, acc::GANG_DEVICE_TYPES, Some(acc::GANG_SEGMENTS)),
            (ClauseKind::Worker, acc::WORKER, acc::WORKER_OPERANDS, acc::WORKER_DEVICE_TYPES, None),
            (ClauseKind::Vector, acc::VECTOR, acc::VECTOR_OPERANDS, acc::VECTOR_DEVICE_TYPES, None),
        ];
        for (clause, key, group, device_types, segments) in levels {
            let values = if clause == ClauseKind::Gang { gang_values.clone() } else { self.list_values(clause) };
            self.set_clause_values(op, group, &values, device_types, segments);
            if values.is_empty() && directive.has_clause(clause) {
                add_default_device_type(self.module, op, key);
            }
        }
        Ok(mode == acc::INDEPENDENT)
    }

    /// The number of loops that `collapse` or `tile` associates with the directive.
    fn get_nest_depth(&self) -> Result<usize> {
        let mut depth = self.directive.find_clause(ClauseKind::Tile).map_or(1, |clause| clause.arguments.len());
        for argument in self.list_arguments(|kind| kind == ClauseKind::Collapse) {
            depth = depth.max(self.get_positive_constant(argument)? as usize);
        }
        Ok(depth)
    }

    /// Matches the first loop after the start of `entry`.
    fn match_loop(&self, entry: BlockId) -> Option<AssociatedLoop> {
        let module = &*self.module;
        let labels = &self.function.labels;
        let (mut setup_blocks, header) =
            find_blocks_until(module, labels, entry, |block| is_loop_header(labels, block))?;
        let (shape, condition_blocks) = CanonicalLoop::match_blocks(module, labels, self.get_region(), header)?;
        setup_blocks.retain(|&block| block != header);
        let initializer =
            list_operations(module, &setup_blocks).into_iter().rfind(|&op| is_store_to(op, shape.variable));
        setup_blocks.extend(condition_blocks);
        get_variable_name(module, shape.variable)?;
        Some(AssociatedLoop { shape, setup_blocks, initializer: initializer.map(|store| store.id) })
    }

    /// Matches the loop that is the whole body of the last loop of `nest`.
    fn match_inner_loop(&self, nest: &[AssociatedLoop]) -> Result<AssociatedLoop> {
        let module = &*self.module;
        let outer = &nest[nest.len() - 1].shape;
        let create_error =
            |problem| self.directive.position.create_error(format!("the loops of `collapse` or `tile` {problem}"));
        let nesting_error = || create_error("must be `for` loops with no code between them");
        let inner =
            self.match_loop(outer.body).filter(|inner| inner.shape.header != outer.header).ok_or_else(nesting_error)?;
        let labels = &self.function.labels;
        let (mut trailing_blocks, _) = find_blocks_until(module, labels, inner.shape.end, |block| block == outer.latch)
            .ok_or_else(nesting_error)?;
        trailing_blocks.retain(|&block| block != outer.latch);
        let setup = list_operations(module, &inner.setup_blocks);
        let is_statement = |&op: &Op<'_>| match op.kind {
            LlvmStore => Some(op.id) != inner.initializer && !is_temporary(module, op.operands[1]),
            _ if is_call(op) => !setup.iter().any(|user| user.operands.iter().any(|value| op.results.contains(value))),
            _ => op.name().starts_with("acc.") || matches!(op.kind, LlvmIntrMemcpy | LlvmIntrMemset),
        };
        if setup.iter().any(is_statement) || list_operations(module, &trailing_blocks).iter().any(|op| op.kind != CfBr)
        {
            return Err(nesting_error());
        }
        let mut bound_ops = setup.iter().copied().chain(module.operations(inner.shape.latch));
        if bound_ops.any(|op| nest.iter().any(|outer| op.operands.contains(&outer.shape.variable))) {
            return Err(create_error("must have bounds that do not depend on each other's variables"));
        }
        Ok(inner)
    }

    /// Gives the region of `op`, which starts at `first_op`, its own copy of the variable of `shape` (IMP-10).
    fn privatize_variable(&mut self, op: OpId, first_op: OpId, shape: &CanonicalLoop) -> ValueId {
        let ty = self.module.type_of(shape.counter);
        let copy = emit_variable_copy(self.module, first_op, shape.variable, ty);
        let blocks = self.module.op(op).region(0).to_vec();
        replace_equivalent_uses(self.module, &blocks, shape.variable, copy);
        copy
    }

    /// Gives `op` the bounds and the body of `nest`, whose other blocks then run once. Returns the body's first op.
    fn emit_counted_nest(&mut self, op: OpId, nest: &[AssociatedLoop]) -> Result<OpId> {
        let region = self.get_region();
        let innermost = &nest[nest.len() - 1].shape;
        let body = self.find_statement(innermost.body, innermost.latch)?;
        for AssociatedLoop { shape, .. } in nest {
            let name = get_variable_name(self.module, shape.variable).unwrap_or_default();
            if list_operations(self.module, &body.blocks).into_iter().any(|op| is_store_to(op, shape.variable)) {
                return Err(self
                    .directive
                    .position
                    .create_error(format!("the body of an independent loop assigns its variable `{name}`")));
            }
            let has_effect = |op: Op<'_>| {
                op.kind == LlvmStore && op.id != shape.increment && !is_temporary(op.module, op.operands[1])
            };
            if self.module.operations(shape.latch).any(has_effect) {
                return Err(self.create_form_error());
            }
        }
        for outer in &nest[..nest.len() - 1] {
            redirect_block(self.module, outer.shape.test, outer.shape.body);
        }
        let anchor = redirect_block(self.module, innermost.test, nest[0].shape.end);
        let mut starts = Vec::new();
        for associated in nest {
            let (start, bounds) = emit_bounds(self.module, associated, anchor);
            starts.push(start);
            for (group, value) in [acc::LOWERBOUND, acc::UPPERBOUND, acc::STEP].into_iter().zip(bounds) {
                OpBuilder::before(self.module, anchor).append_operands(op, group, &[value]);
            }
        }
        self.module.insert_before(anchor, op);
        let first_op = body.move_into_op(self.module, region, op, AccYield);
        let entry = self.module.op(op).region(0)[0];
        for (AssociatedLoop { shape, .. }, start) in nest.iter().zip(starts) {
            let induction_type = self.module.types.intern_integer(64);
            let induction = self.module.create_value(induction_type);
            self.module.append_argument(entry, induction);
            let copy = self.privatize_variable(op, first_op, shape);
            let mut builder = OpBuilder::before(self.module, first_op);
            let value = shape.emit_variable_value(&mut builder, start, induction);
            builder.emit_store(value, copy);
        }
        remove_unreachable_blocks(self.module, region);
        Ok(first_op)
    }
}

/// Emits a new variable of type `ty` before `anchor`, with the name and the location of `original`.
fn emit_variable_copy(module: &mut Module, anchor: OpId, original: ValueId, ty: Type) -> ValueId {
    let name = Attribute::String(get_variable_name(module, original).unwrap_or_default().into());
    let location = module.get_defining_op(original).and_then(|op| op.location);
    let copy = OpBuilder { location, ..OpBuilder::before(module, anchor) }.emit_alloca(ty);
    module.set_defining_attribute(copy, source::VARIABLE, name);
    copy
}

/// Emits the lower bound, the exclusive upper bound and the step of `associated` before `anchor`.
///
/// Also returns the first value of the variable, which then replaces the variable outside the body.
fn emit_bounds(module: &mut Module, associated: &AssociatedLoop, anchor: OpId) -> (ValueId, [ValueId; 3]) {
    let AssociatedLoop { shape, setup_blocks, initializer } = associated;
    module.remove_op(shape.increment);
    let latch_branch = get_terminator(module, shape.latch).id;
    let step_ops: Vec<_> = module[shape.latch].operations().iter().copied().filter(|&op| op != latch_branch).collect();
    for &op in &step_ops {
        module.insert_before(anchor, op);
    }
    let mut start = shape.counter;
    if let Some(initializer) = *initializer {
        start = module[initializer].operands[0];
        let setup = list_operations(module, setup_blocks).into_iter().skip_while(|op| op.id != initializer);
        let loads =
            setup.chain(step_ops.iter().map(|&op| module.op(op))).filter(|&op| is_load_from(op, shape.variable));
        let loads: HashMap<_, _> = loads.map(|load| (load.id, load.results[0])).collect();
        let blocks: Vec<_> = setup_blocks.iter().copied().chain(module[anchor].block()).collect();
        module.replace_uses(&blocks, &loads.values().map(|&value| (value, start)).collect());
        for op in loads.into_keys().chain([initializer]) {
            module.remove_op(op);
        }
    }
    let mut builder = OpBuilder::before(module, anchor);
    let [lower, upper] = shape.emit_limits(&mut builder, start);
    // A step in the wrong direction must not give iterations to a loop whose condition is false at once.
    let upper = builder.emit_value(ArithSelect, &[shape.condition, upper, lower], builder.module.type_of(lower));
    let mut step = builder.emit_integer_conversion(shape.step, 64, true);
    if shape.is_step_negated {
        let zero = builder.emit_i64(0);
        step = builder.emit_binary(ArithSubi, zero, step);
    }
    (start, [lower, upper, step])
}
