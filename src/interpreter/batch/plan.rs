//! Compiles a loop body to a batch plan: allocates registers for its slots, and recognizes its accumulations.

use accsim_sim::{Parallelism, Site};
use hashbrown::{HashMap, HashSet};

use super::addresses::{AddressUses, analyze_addresses};
use super::capture::{CaptureStep, CapturedUpdate, extract_capture};
use crate::code::CodeProvider;
use crate::code::{
    Block, CallInstruction, Callee, Effect, GlobalId, Instruction, MemoryAccess, ProcedureId, Pure, Slot, SlotRole,
    Terminator, flow, walk_instructions,
};
use crate::runtime::{RoutineEffects, RuntimeRoutine};

/// A frame slot, and the register that holds its value during a batch.
#[derive(Clone, Copy)]
pub struct SlotBinding {
    pub slot: Slot,
    pub register: Slot,
}

pub struct BatchPlan {
    pub body: Vec<PlanStep>,
    pub register_count: usize,
    pub induction: Slot,
    /// The slots that the body reads and does not write.
    pub inputs: Vec<SlotBinding>,
    /// The variables that no iteration reads before it writes them.
    pub privates: Vec<SlotBinding>,
    /// The loop-carried variables. A batch predicts that each changes by a constant stride.
    pub carried: Vec<SlotBinding>,
    /// The variables that iterations only accumulate into.
    pub accumulators: Vec<Slot>,
    pub has_loops: bool,
    pub has_independent_loops: bool,
    /// Whether variables hold the addresses of other variables of the body.
    pub has_address_variables: bool,
    /// `Some` for a two-dimensional plan.
    pub columns: Option<ColumnLoop>,
}

/// The inner loop of a two-dimensional plan.
pub struct ColumnLoop {
    pub id: usize,
    /// The frame slot of the trip count. Its last value predicts the next.
    pub count: Slot,
    pub parallelism: Option<Parallelism>,
    pub site: Site,
    pub index_register: Slot,
    pub count_register: Slot,
}

pub enum PlanStep {
    /// An instruction with no nested block.
    Simple(Instruction),
    Global {
        to: Slot,
        global: GlobalId,
    },
    If {
        condition: Slot,
        then: Vec<PlanStep>,
        otherwise: Vec<PlanStep>,
    },
    /// Copies a result to the register that later blocks of a cycle read.
    Keep {
        to: Slot,
        from: Slot,
    },
    /// A load whose lanes may address different allocations.
    SelectedLoad {
        to: Slot,
        taint: Option<Slot>,
        access: MemoryAccess,
    },
    /// Fails unless two addresses are in the same variable.
    RequireSameVariable([Slot; 2]),
    /// The address, the byte and the length of an `Effect::Set`.
    Fill([Slot; 3]),
    /// Ends the lifetime of the variables that are allocated at these sites.
    Release(Vec<Site>),
    Loop(Box<InnerLoop>),
    Graph(Vec<(Vec<PlanStep>, Terminator)>),
    Call(Box<RuntimeRoutine>, Box<CallInstruction>),
    Accumulate(AccumulateStep),
    Capture(Box<CaptureStep>),
}

pub struct InnerLoop {
    pub induction: Slot,
    pub start: Slot,
    pub step: Slot,
    pub count: Slot,
    pub is_independent: bool,
    pub prologue: Vec<PlanStep>,
    pub body: Vec<PlanStep>,
}

/// An accumulation such as `x = x + a`, in which the old value has no other use.
pub struct AccumulateStep {
    pub target: AccumulatorTarget,
    pub terms: Vec<AccumulatorTerm>,
}

pub enum AccumulatorTarget {
    /// An index into `BatchPlan::accumulators`. `is_only_update` says that each iteration updates it at most once.
    Total { index: usize, is_only_update: bool },
    /// The store, the site of the load, and a scratch register.
    Memory(MemoryAccess, Site, Slot),
}

#[derive(Clone, Copy)]
pub struct AccumulatorTerm {
    pub f: Pure,
    pub operand: Slot,
    /// Whether the accumulator is the second operand of `f`.
    pub is_swapped: bool,
}

/// The indices in a block of the instructions that form one accumulation.
struct UpdateChain {
    parts: Vec<usize>,
    terms: Vec<AccumulatorTerm>,
}

#[derive(Default)]
struct Planner {
    /// The pure routines that the body calls.
    routines: HashMap<ProcedureId, RuntimeRoutine>,
    use_counts: HashMap<Slot, usize>,
    addresses: AddressUses,
    /// The values that are live outside the basic block that defines them.
    cross_block_values: HashSet<Slot>,
    /// The accumulators, each with its number of updates.
    accumulators: Vec<(Slot, usize)>,
    registers: HashMap<Slot, Slot>,
    inputs: Vec<SlotBinding>,
    free_registers: Vec<Slot>,
    register_count: u32,
    /// Whether the current block can run more than once in an iteration.
    is_repeated: bool,
}

impl BatchPlan {
    /// Returns `None` if the body has an unavoidable instruction that a batch cannot execute.
    ///
    /// `read_counts` has the number of reads of each slot in the whole function.
    pub fn new(mut body: Block, induction: Slot, read_counts: &[u32], program: &dyn CodeProvider<'_>) -> Option<Self> {
        let mut planner = Planner::default();
        walk_instructions(&mut body, &mut |instruction| {
            if let Instruction::CheckSubscript(check) = instruction {
                check.target = None;
                check.subscripts.clear();
            }
            planner.routines.extend(find_pure_routine(instruction, program))
        });
        planner.replace_unsupported_with_bailout(&mut body).then_some(())?;
        planner.addresses = analyze_addresses(&mut body)?;
        let mut has_loops = false;
        let mut has_independent_loops = false;
        let variables = analyze_variables(&body);
        walk_instructions(&mut body, &mut |instruction| {
            if let Instruction::Loop(inner) = instruction {
                has_loops = true;
                has_independent_loops |= inner.schedule.parallelism.is_some();
            }
            instruction.visit_slots(&mut |slot, role| {
                *planner.use_counts.entry(*slot).or_default() += usize::from(role == SlotRole::Read)
            })
        });
        // A synthetic address must not outlive its iteration.
        let is_private = |variable: &Slot| {
            !variables.exposed.contains(variable) && planner.use_counts[variable] == read_counts[*variable] as usize
        };
        planner.addresses.variables.iter().all(is_private).then_some(())?;
        let mut written: Vec<_> = variables.written.into_iter().collect();
        written.sort_unstable();
        let mut privates = Vec::new();
        let mut carried = Vec::new();
        for slot in written {
            let exposed = variables.exposed.contains(&slot);
            match exposed.then(|| planner.count_accumulations(&mut body, slot)).flatten() {
                Some(count) => planner.accumulators.push((slot, count)),
                None => if exposed { &mut carried } else { &mut privates }
                    .push(SlotBinding { slot, register: planner.pin_register(slot) }),
            }
        }
        let induction = planner.pin_register(induction);
        let body = planner.plan_block(body, false);
        let registers = planner.register_count as usize;
        let totals = planner.accumulators.iter().map(|total| total.0).collect();
        Some(Self {
            body,
            register_count: registers,
            induction,
            inputs: planner.inputs,
            privates,
            carried,
            accumulators: totals,
            has_loops,
            has_independent_loops,
            has_address_variables: !planner.addresses.variables.is_empty(),
            columns: None,
        })
    }
}

pub fn analyze_variables(block: &[Instruction]) -> flow::DataFlow<Slot> {
    flow::analyze_data_flow(block, |instruction, note| match *instruction {
        Instruction::Move { from, .. } => note(from, SlotRole::Read),
        Instruction::Assign { to, .. } => note(to, SlotRole::Written),
        _ => {}
    })
}

fn find_pure_routine(
    instruction: &Instruction,
    program: &dyn CodeProvider<'_>,
) -> Option<(ProcedureId, RuntimeRoutine)> {
    let Instruction::Call(call) = instruction else { return None };
    let Callee::Direct(id) = call.callee else { return None };
    let procedure = Some(program.get_procedure(id))
        .filter(|procedure| !procedure.is_defined && procedure.device_binding.is_none())?;
    let routine = RuntimeRoutine::find_by_symbol(procedure.symbol)?;
    (routine.effects() == RoutineEffects::Pure).then_some((id, routine))
}

impl Planner {
    fn get_pure_routine(&self, call: &CallInstruction) -> Option<&RuntimeRoutine> {
        let Callee::Direct(id) = call.callee else { return None };
        let routine = self.routines.get(&id)?;
        // The scalar evaluator reports a call that does not match the signature.
        let is_valid =
            call.destination.is_none() && routine.check_call(&call.argument_ends, call.results.len()).is_ok();
        is_valid.then_some(routine)
    }

    /// Replaces each unsupported instruction with a bailout. Returns whether some path through `block` has none.
    fn replace_unsupported_with_bailout(&self, block: &mut Block) -> bool {
        let mut is_avoidable = true;
        for instruction in block {
            match *instruction {
                Instruction::Effect(ref effect, _) if matches!(**effect, Effect::Release(_) | Effect::Set { .. }) => {}
                Instruction::Call(ref call) if self.get_pure_routine(call).is_some() => {}
                Instruction::Loop(ref mut inner) if inner.schedule.gang_dimension.is_none() => {
                    is_avoidable &= self.replace_unsupported_with_bailout(&mut inner.prologue)
                        & self.replace_unsupported_with_bailout(&mut inner.body)
                }
                Instruction::Call(_)
                | Instruction::Effect(..)
                | Instruction::Directive(..)
                | Instruction::LoadFirstprivate { .. }
                | Instruction::Loop(_) => {
                    *instruction =
                        Instruction::Require { condition: Slot::ZERO, message: Box::default(), site: Site(0) };
                    is_avoidable = false;
                }
                _ => {
                    is_avoidable &= instruction
                        .iter_blocks_mut()
                        .map(|inner| self.replace_unsupported_with_bailout(inner))
                        .reduce(|one, other| one | other)
                        .unwrap_or(true)
                }
            }
        }
        is_avoidable
    }

    /// The accumulation whose load is at index `start`, if the value passes only through pure functions to its store.
    fn find_update_chain(&self, block: &mut [Instruction], start: usize) -> Option<UpdateChain> {
        const MAX_CHAIN_LENGTH: usize = 256;
        let (first, rest) = block[start..].split_first_mut()?;
        let (Instruction::Move { to: mut value, .. } | Instruction::Load { to: mut value, taint: None, .. }) = *first
        else {
            return None;
        };
        let mut chain = UpdateChain { parts: vec![start], terms: Vec::new() };
        for (index, instruction) in (start + 1..).zip(rest).take(MAX_CHAIN_LENGTH) {
            (self.use_counts.get(&value) == Some(&1)).then_some(())?;
            let ends = match (&*first, &*instruction) {
                (_, &Instruction::Pure { f, to, a, b }) if a == value || b == value => {
                    chain.terms.push(AccumulatorTerm {
                        f,
                        operand: if a == value { b } else { a },
                        is_swapped: b == value,
                    });
                    chain.parts.push(index);
                    value = to;
                    continue;
                }
                (&Instruction::Move { from: variable, .. }, &Instruction::Assign { to, from }) if to == variable => {
                    from == value
                }
                (Instruction::Load { access: read, .. }, &Instruction::Store { value: stored, taint, ref access }) => {
                    let get_location =
                        |access: &MemoryAccess| (access.address, access.offset, access.width, access.is_atomic);
                    stored == value && taint == Slot::ZERO && get_location(read) == get_location(access)
                }
                (_, Instruction::IfElse(_) | Instruction::Loop(_) | Instruction::ControlFlowGraph(_)) => false,
                _ => continue,
            };
            chain.parts.push(index);
            return (ends && !chain.terms.is_empty()).then_some(chain);
        }
        None
    }

    /// The number of accumulations into `variable`, or `None` if `block` has any other use of it.
    fn count_accumulations(&self, block: &mut Block, variable: Slot) -> Option<usize> {
        let mut updates = 0;
        let mut assignments = 0;
        for index in 0..block.len() {
            match block[index] {
                Instruction::Move { from, .. } if from == variable => {
                    updates += self.find_update_chain(block, index).map(|_| 1)?
                }
                Instruction::Assign { to, .. } if to == variable => assignments += 1,
                ref mut instruction => {
                    let inner = instruction
                        .iter_blocks_mut()
                        .map(|inner| self.count_accumulations(inner, variable))
                        .sum::<Option<usize>>()?;
                    updates += inner;
                    assignments += inner;
                }
            }
        }
        (updates == assignments).then_some(updates)
    }

    fn allocate_register(&mut self) -> Slot {
        self.register_count += 1;
        Slot(self.register_count - 1)
    }

    /// Assigns `slot` a register that is never reused.
    fn pin_register(&mut self, slot: Slot) -> Slot {
        let register = self.allocate_register();
        self.registers.insert(slot, register);
        register
    }

    fn assign_register(&mut self, slot: &mut Slot, role: SlotRole) {
        *slot = match (self.registers.get(slot), role) {
            (Some(&register), _) => register,
            (None, SlotRole::Read) => {
                let register = self.pin_register(*slot);
                self.inputs.push(SlotBinding { slot: *slot, register });
                register
            }
            (None, SlotRole::Written) => {
                let register = self.free_registers.pop().unwrap_or_else(|| self.allocate_register());
                *self.registers.entry(*slot).or_insert(register)
            }
        };
    }

    fn assign_operands<const N: usize>(&mut self, mut operands: [Slot; N]) -> [Slot; N] {
        operands.iter_mut().for_each(|operand| self.assign_register(operand, SlotRole::Read));
        operands
    }

    /// Plans a block. If its values are `visible` after it, their registers are not reused.
    fn plan_block(&mut self, mut block: Block, visible: bool) -> Vec<PlanStep> {
        let mut captures = HashMap::new();
        let mut start = 0;
        while start < block.len() {
            if let Some(capture) = extract_capture(&mut block, start, &self.use_counts) {
                let first_load = std::mem::replace(&mut start, capture.store_index);
                captures.insert(first_load, capture);
            }
            start += 1;
        }
        let mut updates = HashMap::new();
        let mut absorbed = vec![false; block.len()];
        captures.values().for_each(|capture| absorbed[capture.store_index] = true);
        for start in (0..block.len()).filter(|start| !captures.contains_key(start)) {
            let is_candidate = match block[start] {
                Instruction::Move { from, .. } => self.accumulators.iter().any(|total| total.0 == from),
                _ => true,
            };
            let chain = is_candidate.then(|| self.find_update_chain(&mut block, start)).flatten();
            if let Some(chain) = chain.filter(|chain| chain.parts.iter().all(|&part| !absorbed[part])) {
                chain.parts.iter().for_each(|&part| absorbed[part] = true);
                updates.insert(chain.parts[chain.parts.len() - 1], (block[start].clone(), chain.terms));
            }
        }

        // A register is free again after the last instruction of the block that uses its value.
        let mut last_uses = HashMap::new();
        let mut defined = Vec::new();
        for (index, instruction) in
            block.iter_mut().enumerate().filter(|entry| !absorbed[entry.0] || updates.contains_key(&entry.0))
        {
            if !matches!(instruction, Instruction::Assign { .. } | Instruction::Loop(_)) {
                instruction.visit_slots(&mut |slot, role| defined.extend((role == SlotRole::Written).then_some(*slot)));
            }
            let terms = updates.get(&index).into_iter().flat_map(|update| &update.1);
            last_uses.extend(terms.map(|term| (term.operand, index)));
            walk_instructions(std::slice::from_mut(instruction), &mut |instruction| {
                instruction.visit_slots(&mut |slot, _| last_uses.extend([(*slot, index)]))
            });
        }
        let mut expiring_slots = vec![Vec::new(); block.len()];
        for slot in defined.into_iter().filter(|slot| !visible && !self.cross_block_values.contains(slot)) {
            expiring_slots[last_uses[&slot]].push(slot);
        }

        let mut steps = Vec::new();
        for (index, instruction) in block.into_iter().enumerate() {
            match updates.remove(&index) {
                Some((read, terms)) => steps.push(self.plan_update(read, instruction, terms)),
                None if absorbed[index] => {}
                None => self.plan_instruction(instruction, captures.remove(&index), &mut steps),
            }
            self.free_registers.extend(expiring_slots[index].iter().filter_map(|slot| self.registers.remove(slot)));
        }
        steps
    }

    fn plan_update(&mut self, read: Instruction, write: Instruction, mut terms: Vec<AccumulatorTerm>) -> PlanStep {
        terms.iter_mut().for_each(|term| self.assign_register(&mut term.operand, SlotRole::Read));
        let target = match (read, write) {
            (Instruction::Load { access: read, .. }, Instruction::Store { mut access, .. }) => {
                self.assign_register(&mut access.address, SlotRole::Read);
                AccumulatorTarget::Memory(access, read.site, self.allocate_register())
            }
            (_, write) => {
                let index = self
                    .accumulators
                    .iter()
                    .position(|total| matches!(write, Instruction::Assign { to, .. } if to == total.0));
                let index = index.expect("a chain that does not end in memory ends in a total");
                AccumulatorTarget::Total { index, is_only_update: self.accumulators[index].1 == 1 && !self.is_repeated }
            }
        };
        PlanStep::Accumulate(AccumulateStep { target, terms })
    }

    fn plan_instruction(
        &mut self,
        mut instruction: Instruction,
        capture: Option<CapturedUpdate>,
        steps: &mut Vec<PlanStep>,
    ) {
        if let Instruction::ControlFlowGraph(blocks) = instruction {
            return steps.push(self.plan_cfg(blocks));
        }
        match &mut instruction {
            Instruction::Load { access, .. } | Instruction::Store { access, .. } => access.subscripts.clear(),
            Instruction::Loop(loop_code) => {
                loop_code.write_targets = None;
                loop_code.row_length = None;
            }
            Instruction::Effect(effect, _) if let Effect::Set { to, byte, len } = **effect => {
                return steps.push(PlanStep::Fill(self.assign_operands([to, byte, len])));
            }
            // Only a variable can keep an address beyond its `Release`.
            Instruction::Effect(effect, _) => {
                if let Effect::Release(released) = &**effect
                    && !self.addresses.variables.is_empty()
                {
                    let sites = released.iter().filter_map(|slot| self.addresses.allocation_sites.get(slot));
                    steps.push(PlanStep::Release(sites.copied().collect()));
                }
                return;
            }
            &mut Instruction::Pure { to, a, b, .. } if self.addresses.relations.contains(&to) => {
                steps.push(PlanStep::RequireSameVariable(self.assign_operands([a, b])));
            }
            // A batch reports nothing.
            Instruction::BeginExpansion => return,
            &mut Instruction::CheckDescriptor { failed, site, .. } => {
                instruction = Instruction::UseTaint { taint: failed, site }
            }
            _ => {}
        }
        // Lanes that have exited a cycle must keep their values, so the result is written by a masked assignment.
        let mut kept = Vec::new();
        let is_selected = matches!(&instruction, Instruction::Load { access, .. } if self.addresses.selected_values.contains(&access.address));
        let assigns = matches!(instruction, Instruction::Assign { .. });
        instruction.visit_slots(&mut |slot, role| {
            if role == SlotRole::Written && !assigns && self.is_repeated && self.cross_block_values.contains(slot) {
                let to = self.pin_register(*slot);
                let from = self.allocate_register();
                kept.push(PlanStep::Keep { to, from });
                *slot = from;
            } else {
                self.assign_register(slot, role);
            }
        });
        steps.push(match instruction {
            Instruction::Load { to, taint, access }
                if let Some(CapturedUpdate { store_site, mut term, .. }) = capture =>
            {
                self.assign_register(&mut term.operand, SlotRole::Read);
                PlanStep::Capture(Box::new(CaptureStep { old_value: to, taint, access, store_site, term }))
            }
            Instruction::Load { to, taint, access } if is_selected => PlanStep::SelectedLoad { to, taint, access },
            Instruction::Global { to, global, .. } => PlanStep::Global { to, global },
            Instruction::Call(call) if let Some(routine) = self.get_pure_routine(&call) => {
                PlanStep::Call(Box::new(routine.clone()), call)
            }
            Instruction::IfElse(branch) => PlanStep::If {
                condition: branch.condition,
                then: self.plan_block(branch.then, false),
                otherwise: self.plan_block(branch.otherwise, false),
            },
            Instruction::Loop(loop_code) => {
                let prologue = self.plan_block(loop_code.prologue, true);
                let repeats = std::mem::replace(&mut self.is_repeated, true);
                let body = self.plan_block(loop_code.body, false);
                self.is_repeated = repeats;
                let induction = loop_code.induction;
                let start = loop_code.start;
                let step = loop_code.step;
                let count = loop_code.count;
                let independent = loop_code.schedule.parallelism.is_some();
                PlanStep::Loop(Box::new(InnerLoop {
                    induction,
                    start,
                    step,
                    count,
                    is_independent: independent,
                    prologue,
                    body,
                }))
            }
            _ => PlanStep::Simple(instruction),
        });
        steps.append(&mut kept);
    }

    fn plan_cfg(&mut self, mut blocks: Vec<crate::code::BasicBlock>) -> PlanStep {
        let mut defining_blocks = HashMap::new();
        for (index, block) in blocks.iter_mut().enumerate() {
            walk_instructions(&mut block.body, &mut |instruction| {
                instruction.visit_slots(&mut |slot, role| match role {
                    SlotRole::Written => defining_blocks.extend([(*slot, index)]),
                    SlotRole::Read => self.cross_block_values.extend(
                        defining_blocks
                            .get(slot)
                            .is_some_and(|&defining_block| defining_block != index)
                            .then_some(*slot),
                    ),
                });
            });
            if let Terminator::Branch { condition, .. } = block.terminator {
                self.cross_block_values.extend(defining_blocks.contains_key(&condition).then_some(condition));
            }
        }
        let cyclic =
            blocks.iter().enumerate().any(|(index, block)| block.terminator.iter_successors().any(|to| to <= index));
        let repeats = self.is_repeated;
        self.is_repeated |= cyclic;
        let plan = |mut block: crate::code::BasicBlock| {
            let body = self.plan_block(block.body, false);
            if let Terminator::Branch { condition, .. } = &mut block.terminator {
                self.assign_register(condition, SlotRole::Read);
            }
            (body, block.terminator)
        };
        let blocks = blocks.into_iter().map(plan).collect();
        self.is_repeated = repeats;
        PlanStep::Graph(blocks)
    }
}
