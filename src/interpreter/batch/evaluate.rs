//! Executes a plan for the lanes of one batch.

use accsim_sim::{Batch, Machine, SpeculationFailure, Taint};

use super::Cost;
use super::locals::LaneMemory;
use super::mask::{LaneMask, LaneSet};
use super::plan::{BatchPlan, InnerLoop, PlanStep, SlotBinding};
use super::registers::{RegisterFile, RegisterValue};
use super::update::UpdateQueue;
use crate::code::CodeProvider;
use crate::code::{Instruction, Loop, Pure, Terminator, mul_add};
use crate::interpreter::globals::GlobalTable;
use crate::runtime::Runtime;

pub type Result<T = ()> = std::result::Result<T, SpeculationFailure>;

/// Buffers that are reused from one batch to the next.
#[derive(Default)]
pub struct ScratchBuffers {
    pub registers: RegisterFile,
    pub memory: LaneMemory,
    pub updates: UpdateQueue,
}

pub struct BatchEvaluator<'a, 'm, 'r> {
    pub machine: &'a mut Machine,
    pub globals: &'a GlobalTable,
    pub program: &'a dyn CodeProvider<'m>,
    pub runtime: &'a Runtime<'r>,
    pub log: &'a mut Batch,
    pub scratch: &'a mut ScratchBuffers,
    pub lanes: usize,
    pub cost: Cost,
    /// The batch fails when `cost.total` reaches this value.
    pub budget: u64,
}

pub fn fail_unless(condition: bool) -> Result {
    if condition { Ok(()) } else { Err(SpeculationFailure) }
}

impl BatchEvaluator<'_, '_, '_> {
    /// Executes the iterations from `first_iteration` on, and commits them. On failure, `frame` is unchanged.
    pub fn execute_batch(
        &mut self,
        loop_code: &Loop,
        plan: &BatchPlan,
        first_iteration: u64,
        row_count: usize,
        strides: &[u64],
        frame: &mut [u64],
    ) -> Result {
        let all_lanes = LaneMask::from_count(self.lanes);
        let ScratchBuffers { registers, memory, updates } = &mut *self.scratch;
        let step = frame[loop_code.step];
        let first = mul_add(first_iteration, step, frame[loop_code.start]);
        let column_count = self.lanes / row_count;
        registers.reset(plan.register_count, row_count, column_count);
        if let Some(columns) = &plan.columns {
            registers.set_rows(plan.induction, 0, |row| mul_add(row, step, first));
            registers.set_rows(columns.index_register, 1, |_| 0);
            registers.set(columns.count_register, RegisterValue::Affine(column_count as u64, 0));
        } else {
            registers.set(plan.induction, RegisterValue::Affine(first, step));
        }
        memory.reset(plan.has_address_variables);
        updates.reset(plan.accumulators.iter().map(|&total| frame[total]));
        for &SlotBinding { slot, register } in &plan.inputs {
            registers.set(register, RegisterValue::Affine(frame[slot], 0));
        }
        for variable in &plan.privates {
            registers.assigned[variable.register] = LaneSet::default();
        }
        fail_unless(strides.len() >= plan.carried.len())?;
        for (&SlotBinding { slot, register }, &stride) in plan.carried.iter().zip(strides) {
            registers.set(register, RegisterValue::Affine(frame[slot], stride));
            registers.assigned[register] = all_lanes.set;
        }

        self.execute_steps(&plan.body, &all_lanes)?;
        self.scratch.registers.apply_all_deferred();

        // Each lane's final value must equal the predicted initial value of the next lane.
        let registers = &self.scratch.registers;
        for (&SlotBinding { slot, register }, &stride) in plan.carried.iter().zip(strides) {
            let second = frame[slot].wrapping_add(stride);
            let matches_prediction = |lane| registers.get_lane(register, lane) == mul_add(lane as u64, stride, second);
            fail_unless(
                registers.get(register) == RegisterValue::Affine(second, stride)
                    || (0..self.lanes - 1).all(matches_prediction),
            )?;
        }
        self.finish_updates()?;
        self.write_back_privatized()?;
        self.machine.commit_batch(self.log)?;
        let ScratchBuffers { registers, updates, .. } = &*self.scratch;
        for &SlotBinding { slot, register } in plan.privates.iter().chain(&plan.carried) {
            if let Some(lane) = registers.assigned[register].last() {
                frame[slot] = registers.get_lane(register, lane);
            }
        }
        plan.accumulators.iter().zip(&updates.totals).for_each(|(&slot, &total)| frame[slot] = total);
        Ok(())
    }

    /// Adds the cost of one operation on the lanes of `mask`. `dense` says that they are adjacent in memory.
    #[inline(always)]
    pub fn add_lane_cost(&mut self, mask: &LaneMask, dense: bool) {
        let cost = mask.lanes().len() as u64 * if dense { Cost::DENSE_LANE } else { Cost::SPARSE_LANE };
        *if dense { &mut self.cost.dense } else { &mut self.cost.sparse } += cost;
        self.cost.total += cost;
    }

    fn execute_steps(&mut self, steps: &[PlanStep], mask: &LaneMask) -> Result {
        self.cost.total += Cost::INSTRUCTION * (steps.len() as u64 + 1);
        fail_unless(self.cost.total < self.budget)?;
        for step in steps {
            match *step {
                PlanStep::Simple(ref instruction) => self.execute_instruction(instruction, mask)?,
                PlanStep::Global { to, global } => {
                    let host = self.globals.get_host_address(global).ok_or(SpeculationFailure)?;
                    let address = GlobalTable::translate_address(host, self.program.get_global(global), self.machine);
                    self.scratch.registers.set(to, RegisterValue::Affine(address.0, 0));
                }
                PlanStep::If { condition, ref then, ref otherwise } => {
                    let taken = self.scratch.registers.filter_lanes(condition, mask, |value| value != 0);
                    self.execute_for_lanes(then, taken, mask)?;
                    self.execute_for_lanes(otherwise, mask.set.difference(taken), mask)?;
                }
                PlanStep::SelectedLoad { to, taint, ref access } => {
                    taint.into_iter().for_each(|taint| self.scratch.registers.set(taint, RegisterValue::Affine(0, 0)));
                    self.load_by_allocation(to, access, mask)?
                }
                PlanStep::RequireSameVariable(addresses) => self.require_same_variable(addresses, mask)?,
                PlanStep::Fill(operands) => self.fill_lane_local(operands, mask)?,
                PlanStep::Release(ref sites) => self.scratch.memory.release_locals(sites)?,
                PlanStep::Loop(ref loop_code) => self.execute_inner_loop(loop_code, mask)?,
                PlanStep::Graph(ref blocks) => self.execute_cfg(blocks, mask)?,
                PlanStep::Call(ref routine, ref call) => self.call_pure_routine(routine, call, mask)?,
                PlanStep::Keep { to, from } => self.scratch.registers.assign_masked(to, from, mask),
                PlanStep::Capture(ref capture) => self.execute_capture(capture, mask)?,
                PlanStep::Accumulate(ref update) => self.execute_update(update, mask)?,
            }
        }
        Ok(())
    }

    /// Executes `steps` for `lanes`, which is a subset of `mask`.
    fn execute_for_lanes(&mut self, steps: &[PlanStep], lanes: LaneSet, mask: &LaneMask) -> Result {
        match lanes {
            _ if lanes.is_empty() || steps.is_empty() => Ok(()),
            _ if lanes == mask.set => self.execute_steps(steps, mask),
            _ => self.execute_steps(steps, &LaneMask::from_set(lanes)),
        }
    }

    #[inline(always)]
    fn execute_instruction(&mut self, instruction: &Instruction, mask: &LaneMask) -> Result {
        let registers = &mut self.scratch.registers;
        let mut all_zero =
            |register| fail_unless(registers.filter_lanes(register, mask, |value| value != 0).is_empty());
        let to = match *instruction {
            Instruction::Load { to, taint, ref access } => {
                taint.into_iter().for_each(|taint| registers.set(taint, RegisterValue::Affine(0, 0)));
                if access.is_repeated {
                    return self.repeat_load(access, mask);
                }
                return match (self.execute_load(to, access, access.site, mask), taint) {
                    (Err(_), Some(taint)) => self.load_with_taints(to, taint, access, mask),
                    (result, _) => result,
                };
            }
            Instruction::Store { value, taint, ref access } => {
                let is_clean = all_zero(taint).is_ok();
                self.execute_store(value, access, mask)?;
                return if is_clean { Ok(()) } else { self.store_taints(taint, access, mask) };
            }
            Instruction::LoadDescriptor { ref to, failed, address, site } => {
                if let Some(failed) = failed {
                    registers.set(failed, RegisterValue::Affine(0, 0));
                }
                return self.load_descriptor(to, address, site, mask);
            }
            Instruction::Alloca { to, len, site, .. } => return self.allocate_lane_local(to, len, site, mask),
            Instruction::UseTaint { taint, .. } => return all_zero(taint),
            Instruction::Require { condition, .. } => {
                return fail_unless(registers.filter_lanes(condition, mask, |value| value == 0).is_empty());
            }
            Instruction::CheckSubscript(ref check) => return fail_unless(registers.are_subscripts_valid(check, mask)),
            Instruction::PropagateTaint { to, taint, .. } => {
                let is_reported = |word| word != 0 && !Taint::from_word(word).is_undefined();
                fail_unless(registers.filter_lanes(taint, mask, is_reported).is_empty())?;
                registers.copy_register(to, taint);
                to
            }
            Instruction::Pure { f, to, a, b } => {
                registers.apply_pure(f, to, a, b, mask);
                to
            }
            Instruction::MulAdd { to, a, b, c } => {
                registers.apply_mul_add(to, [a, b, c], mask);
                to
            }
            Instruction::Select { to, condition, a, b } => {
                registers.apply_select(to, [condition, a, b], mask);
                to
            }
            Instruction::Move { to, from } => {
                registers.read_variable(to, from, mask);
                to
            }
            Instruction::Assign { to, from } => {
                registers.assign_variable(to, from, mask);
                to
            }
            _ => return Err(SpeculationFailure),
        };
        if registers.get(to) == RegisterValue::Varying {
            self.add_lane_cost(mask, true);
        }
        Ok(())
    }

    /// Executes an inner loop in lockstep. A lane is masked off after its own trip count.
    fn execute_inner_loop(&mut self, loop_code: &InnerLoop, mask: &LaneMask) -> Result {
        let &InnerLoop { induction, start, step, count, ref prologue, ref body, .. } = loop_code;
        let (mut remaining_lanes, is_race_checked): (Option<LaneMask>, _) =
            (None, loop_code.is_independent && self.log.is_independent());
        // The index in the access log at which each iteration starts.
        let mut starts = Vec::new();
        for iteration in 0.. {
            let current = remaining_lanes.as_ref().unwrap_or(mask);
            let running = self.scratch.registers.filter_lanes(count, current, |count| count > iteration);
            if running.is_empty() {
                break;
            }
            if running != current.set {
                remaining_lanes = Some(LaneMask::from_set(running));
            }
            let current = remaining_lanes.as_ref().unwrap_or(mask);
            if iteration == 0 {
                self.execute_steps(prologue, current)?;
                self.scratch.registers.copy_register(induction, start);
            } else {
                self.scratch.registers.apply_pure(Pure::Add, induction, induction, step, current);
            }
            if is_race_checked {
                self.scratch.memory.begin_iteration(starts.is_empty());
                starts.push(self.log.access_count());
            }
            self.execute_steps(body, current)?;
        }
        if starts.is_empty() {
            return Ok(());
        }
        self.scratch.memory.end_loop();
        fail_unless(!self.log.may_race_in_inner_loop(&starts))
    }

    /// Always executes the lowest-numbered block that has waiting lanes, so that lanes reconverge early.
    fn execute_cfg(&mut self, blocks: &[(Vec<PlanStep>, Terminator)], mask: &LaneMask) -> Result {
        let mut waiting: smallvec::SmallVec<LaneSet, 16> =
            smallvec::SmallVec::from_elem(LaneSet::default(), blocks.len());
        waiting[0] = mask.set;
        let mut index = 0;
        // Consecutive blocks often have the same lanes.
        let mut block_mask = LaneMask::from_count(0);
        while let Some((body, exit)) = blocks.get(index) {
            let lanes = std::mem::take(&mut waiting[index]);
            index += 1;
            if lanes.is_empty() {
                continue;
            }
            self.cost.total += Cost::INSTRUCTION;
            fail_unless(self.cost.total < self.budget)?;
            let mask =
                if lanes == mask.set || body.is_empty() && matches!(exit, Terminator::Jump(_) | Terminator::Leave) {
                    mask
                } else {
                    if block_mask.set != lanes {
                        block_mask = LaneMask::from_set(lanes);
                    }
                    &block_mask
                };
            if !body.is_empty() {
                self.execute_steps(body, mask)?;
            }
            let edges = match *exit {
                Terminator::Leave => continue,
                Terminator::Jump(to) => [(to, lanes); 2],
                Terminator::Branch { condition, then, otherwise } => {
                    let other =
                        lanes.difference(self.scratch.registers.filter_lanes(condition, mask, |value| value != 0));
                    [(then, lanes.difference(other)), (otherwise, other)]
                }
            };
            for (to, lanes) in edges.into_iter().filter(|edge| !edge.1.is_empty()) {
                waiting[to] = waiting[to].union(lanes);
                index = index.min(to);
            }
        }
        Ok(())
    }
}
