//! The batched evaluator, which executes each instruction of a loop body for many iterations at once.
//!
//! A batch is speculative. If a speculation check fails, it is rolled back and the scalar evaluator executes its
//! iterations. This file selects the iterations to batch.

mod addresses;
mod bounds;
mod capture;
mod evaluate;
mod locals;
mod mask;
mod memory;
mod nest;
mod plan;
mod registers;
mod routine;
mod rows;
mod shape;
mod subscript;
mod taints;
mod update;

use std::ops::Range;
use std::rc::Rc;

use accsim_sim::{Batch, MAX_LANES, Parallelism};

use super::Interpreter;
use crate::code::{Bytecode, BytecodeLoop};
use crate::runtime::Result;
use evaluate::{BatchEvaluator, ScratchBuffers};
use plan::BatchPlan;
use shape::{BatchShape, count_max_rows, split_evenly};

/// The scalar evaluator is faster for fewer iterations than this.
const MIN_LANES: u64 = 6;
/// A loop gets a plan once its total trip count reaches this value.
const HOT_LOOP_THRESHOLD: u64 = 16;
/// The lane count of the trial that compares batching an outer loop with batching its inner loops.
const TRIAL_LANES: u64 = 64;
const MAX_BACKOFF: u64 = 1 << 20;

/// Estimated execution time, in tenths of a nanosecond. It selects which loop of a nest to batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    total: u64,
    /// The part of `total` that is spent on adjacent lanes, which batching another loop would not reduce.
    dense: u64,
    /// The part that is spent on other lanes.
    sparse: u64,
}

impl Cost {
    const SCALAR_INSTRUCTION: u64 = 40;
    const INSTRUCTION: u64 = 60;
    const ACCESS: u64 = 400;
    const DENSE_LANE: u64 = 4;
    const SPARSE_LANE: u64 = 30;
    /// The cost limit of one batch, so that a misprediction cannot loop forever.
    const MAX_BATCH: u64 = 200_000_000;

    #[inline]
    fn combine_parts(self, other: Self, f: fn(u64, u64) -> u64) -> Self {
        Self {
            total: f(self.total, other.total),
            dense: f(self.dense, other.dense),
            sparse: f(self.sparse, other.sparse),
        }
    }

    /// The cost of one row, if `row_count` executions of an inner loop share the fixed part of their batches.
    fn estimate_row_cost(self, row_count: u64) -> u64 {
        /// Each row still has this fraction of the fixed part.
        const ROW_SHARE_DIVISOR: u64 = 8;
        let fixed = self.total.saturating_sub(self.dense + self.sparse);
        self.total.min(self.dense + self.sparse + fixed / row_count + fixed / ROW_SHARE_DIVISOR)
    }
}

#[derive(Clone, Default)]
enum LoopStrategy {
    /// The loop has not reached `HOT_LOOP_THRESHOLD`.
    #[default]
    Cold,
    /// No batch has one iteration of this loop in each lane.
    Scalar,
    /// An outer loop that is being profiled, with the cost of one scalar iteration whose inner loops are batched.
    Trial(Rc<BatchPlan>, Option<u64>),
    Batched(Rc<BatchPlan>),
}

/// The execution profile of one loop.
#[derive(Clone, Default)]
struct LoopProfile {
    strategy: LoopStrategy,
    /// The two-dimensional plan, which replaces a `Scalar` strategy while the inner loop is short and is batched.
    nest_plan: Option<Rc<BatchPlan>>,
    iterations: u64,
    /// The number of scalar iterations before the next batch. `backoff` is that number after the next failure.
    scalar_iterations_left: u64,
    backoff: u64,
    /// The change in each of the plan's carried variables during the last scalar iteration.
    strides: Vec<u64>,
}

#[derive(Default)]
pub(super) struct BatchState {
    /// Indexed by `Loop::id`.
    profiles: Vec<LoopProfile>,
    cost: Cost,
    access_log: Batch,
    scratch: ScratchBuffers,
    /// The number of iterations in committed batches.
    pub iterations: u64,
}

impl Interpreter<'_, '_> {
    /// Executes a prefix of the `iterations` of a loop whose prologue has run. Returns the rest, which cannot be batched.
    #[inline(always)]
    pub fn execute_batches(
        &mut self,
        code: &Bytecode,
        loop_code: &BytecodeLoop,
        mut iterations: Range<u64>,
        is_independent: bool,
        frame: &mut [u64],
    ) -> Result<Range<u64>> {
        if iterations.end - iterations.start >= MIN_LANES && self.may_batch(loop_code) {
            iterations = self.execute_planned_batches(code, loop_code, iterations, is_independent, frame)?;
        }
        self.add_scalar_cost(loop_code, iterations.end - iterations.start);
        Ok(iterations)
    }

    #[inline(always)]
    fn may_batch(&self, loop_code: &BytecodeLoop) -> bool {
        match self.batches.profiles.get(loop_code.header.id) {
            Some(profile) => !matches!(profile.strategy, LoopStrategy::Scalar) || profile.nest_plan.is_some(),
            None => self.options.batching && self.options.optimize,
        }
    }

    #[inline(never)]
    fn execute_planned_batches(
        &mut self,
        code: &Bytecode,
        loop_code: &BytecodeLoop,
        mut iterations: Range<u64>,
        is_independent: bool,
        frame: &mut [u64],
    ) -> Result<Range<u64>> {
        self.update_profile(code, loop_code, iterations.end - iterations.start);
        while let Some((plan, shape)) = self.select_batch_plan(loop_code, &iterations, is_independent, frame) {
            let profile = &mut self.batches.profiles[loop_code.header.id];
            let scalar_count = profile.scalar_iterations_left.min(iterations.end - iterations.start);
            let count = if scalar_count > 0 { scalar_count } else { shape.iteration_count };
            let range = iterations.start..iterations.start + count;
            if scalar_count > 0 {
                profile.scalar_iterations_left -= count;
                self.profile_iterations(code, loop_code, &plan, range, is_independent, frame)?;
            } else if !self.try_batch(loop_code, &plan, iterations.start, shape, is_independent, frame) {
                continue;
            } else {
                self.check_cancellation(loop_code.header.site)?;
            }
            iterations.start += count;
        }
        Ok(iterations)
    }

    #[inline(always)]
    fn add_scalar_cost(&mut self, loop_code: &BytecodeLoop, iteration_count: u64) {
        let cost = iteration_count.wrapping_mul((loop_code.instruction_count + 1) * Cost::SCALAR_INSTRUCTION);
        self.batches.cost.total = self.batches.cost.total.wrapping_add(cost);
    }

    /// Counts `iteration_count` iterations of a loop, and plans it when it becomes hot.
    fn update_profile(&mut self, code: &Bytecode, loop_code: &BytecodeLoop, iteration_count: u64) {
        let header = &loop_code.header;
        let profiles = &mut self.batches.profiles;
        if profiles.len() <= header.id {
            profiles.resize(header.id + 1, LoopProfile::default());
        }
        let profile = &mut profiles[header.id];
        profile.iterations = profile.iterations.saturating_add(iteration_count);
        if !matches!(profile.strategy, LoopStrategy::Cold) || profile.iterations < HOT_LOOP_THRESHOLD {
            return;
        }
        profile.strategy = LoopStrategy::Scalar;
        if header.schedule.parallelism != Some(Parallelism::Region) {
            let tree = code.get_loop_tree(loop_code);
            profile.nest_plan = BatchPlan::new_nest(tree, &code.read_counts, &*self.program).map(Rc::new);
            if let Some(plan) =
                BatchPlan::new(tree.body.clone(), tree.induction, &code.read_counts, &*self.program).map(Rc::new)
            {
                profile.strategy =
                    if plan.has_loops { LoopStrategy::Trial(plan, None) } else { LoopStrategy::Batched(plan) };
            }
        }
        // By the second iteration, inner loops have plans and variables are initialized.
        profile.scalar_iterations_left = 2;
    }

    /// The plan and the shape for the next batch of `iterations`, or `None` to run them all scalar.
    fn select_batch_plan(
        &self,
        loop_code: &BytecodeLoop,
        iterations: &Range<u64>,
        is_independent: bool,
        frame: &[u64],
    ) -> Option<(Rc<BatchPlan>, BatchShape)> {
        let remaining = iterations.end - iterations.start;
        let select_shape = |max_lanes| {
            let row_length = loop_code.header.row_length.map(|slot| frame[slot]);
            match row_length.filter(|&row_length| row_length >= MIN_LANES) {
                Some(row_length) => BatchShape::align_with_rows(iterations, row_length, max_lanes),
                None => BatchShape::from_lane_count(split_evenly(remaining, max_lanes)),
            }
        };
        let (plan, shape) = match &self.batches.profiles[loop_code.header.id].strategy {
            LoopStrategy::Trial(plan, _) if remaining >= MIN_LANES => (plan, select_shape(TRIAL_LANES)),
            LoopStrategy::Batched(plan) if remaining >= MIN_LANES => (plan, select_shape(MAX_LANES as u64)),
            LoopStrategy::Scalar if remaining > 1 => {
                let (plan, column_count) = self.select_nest_plan(loop_code, frame)?;
                let row_count = split_evenly(remaining, count_max_rows(column_count, MAX_LANES as u64));
                (plan, BatchShape { iteration_count: row_count, row_count, column_count })
            }
            _ => return None,
        };
        // A batch has one timestamp, so it can check an inner independent loop only if its lanes are independent too.
        let is_independent = is_independent || plan.columns.as_ref().is_some_and(|inner| inner.parallelism.is_some());
        let is_unchecked = plan.has_independent_loops && !is_independent && self.constructs.is_concurrent();
        (!is_unchecked).then(|| (plan.clone(), shape))
    }

    /// The two-dimensional plan of a loop and its number of columns, if it applies now.
    fn select_nest_plan(&self, loop_code: &BytecodeLoop, frame: &[u64]) -> Option<(&Rc<BatchPlan>, u64)> {
        let profiles = &self.batches.profiles;
        let plan = profiles[loop_code.header.id].nest_plan.as_ref()?;
        let inner = plan.columns.as_ref()?;
        let column_count = frame[inner.count];
        // The gang-race check takes each lane of its loop for one task.
        let is_applicable = (MIN_LANES..=MAX_LANES as u64 / 2).contains(&column_count)
            && matches!(profiles.get(inner.id)?.strategy, LoopStrategy::Batched(_))
            && self.constructs.gang_loop_id != Some(loop_code.header.id);
        is_applicable.then_some((plan, column_count))
    }

    /// Executes `iterations` with the scalar evaluator, and records the strides and the cost of the last one.
    fn profile_iterations(
        &mut self,
        code: &Bytecode,
        loop_code: &BytecodeLoop,
        plan: &BatchPlan,
        iterations: Range<u64>,
        is_independent: bool,
        frame: &mut [u64],
    ) -> Result<()> {
        let last = iterations.end - 1;
        self.add_scalar_cost(loop_code, last - iterations.start);
        self.execute_iterations(code, loop_code, iterations.start..last, is_independent, frame)?;
        let old = plan.carried.iter().map(|variable| frame[variable.slot]).collect::<Vec<_>>();
        let before = self.batches.cost;
        self.add_scalar_cost(loop_code, 1);
        self.execute_iterations(code, loop_code, last..iterations.end, is_independent, frame)?;
        let row_count = self
            .select_nest_plan(loop_code, frame)
            .map_or(1, |(_, column_count)| count_max_rows(column_count, MAX_LANES as u64));
        let profile = &mut self.batches.profiles[loop_code.header.id];
        profile.strides =
            plan.carried.iter().zip(old).map(|(variable, old)| frame[variable.slot].wrapping_sub(old)).collect();
        if let LoopStrategy::Trial(_, cost) = &mut profile.strategy {
            let spent = self.batches.cost.combine_parts(before, u64::wrapping_sub);
            let total = spent.estimate_row_cost(row_count);
            *cost = Some(total);
            if spent.dense > total / 3 || total > Cost::MAX_BATCH / MAX_LANES as u64 {
                profile.strategy = LoopStrategy::Scalar;
            }
        }
        Ok(())
    }

    /// Executes a batch that starts at the iteration `first`. Returns whether it committed.
    fn try_batch(
        &mut self,
        loop_code: &BytecodeLoop,
        plan: &Rc<BatchPlan>,
        first: u64,
        shape: BatchShape,
        is_independent: bool,
        frame: &mut [u64],
    ) -> bool {
        let header = &loop_code.header;
        let BatchState { profiles, cost, access_log: log, scratch, iterations: batched_count } = &mut self.batches;
        let profile = &mut profiles[header.id];
        let lanes = shape.row_count * shape.column_count;
        if is_independent {
            self.machine.begin_iteration();
        }
        // For the machine, a two-dimensional batch is one iteration of each of its loops.
        let inner_loop = plan.columns.as_ref().filter(|_| self.constructs.is_concurrent());
        let inner_loop = inner_loop.and_then(|inner| Some((inner.parallelism?, inner.site)));
        if let Some((parallelism, site)) = inner_loop {
            self.machine.begin_loop(parallelism, site);
            self.machine.begin_iteration();
        }
        log.begin(is_independent || inner_loop.is_some());
        if self.constructs.gang_loop_id == Some(header.id) {
            self.machine.set_gang_iteration(first);
            log.mark_gang_iterations();
        }
        let budget = match profile.strategy {
            LoopStrategy::Trial(_, Some(inner)) => inner * lanes,
            _ => Cost::MAX_BATCH,
        };
        let mut evaluator = BatchEvaluator {
            machine: &mut self.machine,
            globals: &self.globals,
            program: &*self.program,
            runtime: &self.runtime,
            log,
            scratch,
            lanes: lanes as usize,
            budget,
            cost: Cost::default(),
        };
        let is_committed =
            evaluator.execute_batch(header, plan, first, shape.row_count as usize, &profile.strides, frame).is_ok();
        let spent = evaluator.cost;
        *cost = cost.combine_parts(spent, u64::wrapping_add);
        let has_failed = !is_committed && !log.can_retry();
        if is_committed {
            profile.backoff /= 2;
            *batched_count += lanes;
        } else {
            self.machine.abort_batch(log);
        }
        if inner_loop.is_some() {
            self.machine.end_loop();
        }
        if let LoopStrategy::Trial(..) = profile.strategy {
            if spent.total >= budget {
                profile.strategy = LoopStrategy::Scalar;
                return is_committed;
            } else if is_committed {
                profile.strategy = LoopStrategy::Batched(plan.clone());
            } else if has_failed && self.select_nest_plan(loop_code, frame).is_some() {
                self.batches.profiles[header.id].strategy = LoopStrategy::Scalar;
                return false;
            }
        }
        if has_failed {
            let profile = &mut self.batches.profiles[header.id];
            profile.backoff = (2 * profile.backoff).clamp(shape.iteration_count, MAX_BACKOFF);
            profile.scalar_iterations_left = profile.backoff;
        }
        is_committed
    }
}
