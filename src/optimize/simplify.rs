//! One pass that forwards variables, folds constants, reuses results and hoists loop invariants.

use accsim_sim::{Site, Taint};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use smallvec::SmallVec;

use super::dominators::DominatorTree;
use super::induction::replace_counter;
use crate::code::{
    BasicBlock, Block, Effect, GlobalId, IfElse, Instruction, Loop, MemoryAccess, Pure, Slot, SlotRole, SlotTable,
    Width, walk_instructions,
};

const MAX_ACCUMULATION_DEPTH: u32 = 4;

/// The key for value numbering. A final `u32` is the epoch in which the value is valid.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ExpressionKey {
    Pure(Pure, Slot, Slot),
    MulAdd(Slot, Slot, Slot),
    Select(Slot, Slot, Slot),
    /// The value of a variable that is invariant in the loop with this id.
    Variable(Slot, usize),
    Descriptor(Slot, usize, u32),
    Global(GlobalId, u32),
    Load(Slot, i32, Width, u32),
    /// The index, lower bound, extent and guard of a subscript check.
    Subscript([Slot; 4]),
    Requirement(Slot),
}

/// The state that some blocks may modify.
#[derive(Default)]
struct WriteSummary {
    /// Each variable that they write, with its value if that is always the same slot.
    variables: HashMap<Slot, Option<Slot>>,
    descriptors: bool,
    /// The addresses of the variables that they release.
    released: Vec<Slot>,
}

#[derive(Clone, Copy)]
struct ScopeMark {
    key_count: usize,
    undo_count: usize,
    descriptor_epoch: u32,
    store_epoch: u32,
}

/// An enclosing loop.
struct LoopScope {
    id: usize,
    changes: WriteSummary,
    prologue: Block,
    /// The keys of the prologue, which go out of scope with the loop.
    keys: Vec<ExpressionKey>,
    /// The number of branches between the loop and the current instruction.
    branch_depth: usize,
}

struct Simplifier<'a> {
    slots: &'a mut SlotTable,
    /// The replacement of each slot.
    replacements: Vec<Slot>,
    /// The number of loops around each value's definition.
    depths: Vec<usize>,
    available: HashMap<ExpressionKey, SmallVec<Slot, 1>>,
    /// The keys of the open blocks, which go out of scope with them.
    keys: Vec<ExpressionKey>,
    /// The known value of each variable. `undo_log` has the previous entries.
    known: Vec<Option<Slot>>,
    undo_log: Vec<(Slot, Option<Slot>)>,
    /// For a value that is read from a variable in a loop that changes it, that variable.
    source_variables: Vec<Option<Slot>>,
    /// The variables whose known value is computed from their previous one.
    accumulators: Vec<Slot>,
    /// For the result of a load that is not atomic and has no taint, its site.
    load_sites: Vec<Option<Site>>,
    /// Whether each value is the taint that a load or a `PropagateTaint` gives, which is clean or undefined.
    is_propagated_taint: Vec<bool>,
    loop_scopes: Vec<LoopScope>,
    /// Incremented whenever a descriptor or the current memory space may change.
    descriptor_epoch: u32,
    /// Incremented whenever any memory may change.
    store_epoch: u32,
    should_hoist: bool,
}

/// Only the last round may set `should_hoist`, since this pass assumes that loop prologues are empty.
pub(super) fn simplify_body(body: Block, slots: &mut SlotTable, should_hoist: bool) -> Block {
    let count = slots.slot_count();
    let mut simplifier = Simplifier {
        slots,
        replacements: (0..count as u32).map(Slot).collect(),
        depths: vec![0; count],
        available: HashMap::with_capacity(count / 4),
        keys: Vec::with_capacity(count / 4),
        known: vec![None; count],
        undo_log: Vec::new(),
        source_variables: vec![None; count],
        accumulators: Vec::new(),
        load_sites: vec![None; count],
        is_propagated_taint: vec![false; count],
        loop_scopes: Vec::new(),
        descriptor_epoch: 0,
        store_epoch: 0,
        should_hoist,
    };
    let mut output = Block::new();
    simplifier.simplify_block(body, &mut output);
    output
}

fn may_change_descriptors(instruction: &Instruction) -> bool {
    match instruction {
        Instruction::Effect(effect, _) => !matches!(**effect, Effect::PrintText(_)),
        _ => matches!(instruction, Instruction::Call(_) | Instruction::Directive(..)),
    }
}

fn list_released_addresses(instruction: &Instruction) -> &[Slot] {
    match instruction {
        Instruction::Effect(effect, _) if let Effect::Release(released) = &**effect => released,
        _ => &[],
    }
}

impl Simplifier<'_> {
    /// The number of loops around the innermost definition of an operand.
    fn compute_operand_depth(&self, instruction: &mut Instruction) -> usize {
        let mut depth = 0;
        if !self.loop_scopes.is_empty() {
            // The constants that this pass creates are beyond the end of `depths`.
            let get_depth = |slot: Slot| self.depths.get(slot.0 as usize).copied().unwrap_or(0);
            instruction.visit_slots(&mut |slot, role| {
                depth = depth.max(if role == SlotRole::Read { get_depth(*slot) } else { 0 })
            });
        }
        depth
    }

    /// Whether a copy of a value with `taint` keeps that taint, and reports nothing.
    fn is_never_stale(&self, taint: Slot) -> bool {
        match self.slots.as_constant(taint) {
            Some(word) => word == 0 || Taint::from_word(word).is_undefined(),
            None => self.is_propagated_taint[taint],
        }
    }

    fn set_known_value(&mut self, variable: Slot, value: Option<Slot>) {
        self.undo_log.push((variable, std::mem::replace(&mut self.known[variable], value)));
    }

    fn summarize_writes<'b>(&self, blocks: impl IntoIterator<Item = &'b mut Block>) -> WriteSummary {
        let mut changes = WriteSummary::default();
        for block in blocks {
            walk_instructions(block, &mut |instruction| match *instruction {
                Instruction::Move { to, from } if self.slots.is_variable(to) => {
                    let value = changes.variables.entry(to).or_insert(Some(from));
                    *value = value.filter(|&value| value == from && self.slots.as_constant(from).is_some());
                }
                _ => {
                    changes.descriptors |= may_change_descriptors(instruction);
                    changes.released.extend(list_released_addresses(instruction));
                }
            });
        }
        changes
    }

    fn invalidate_known_values(&mut self, changes: &WriteSummary) {
        for (&variable, &value) in &changes.variables {
            if self.known[variable] != value {
                self.set_known_value(variable, None);
            }
        }
        self.forget_released_addresses(&changes.released);
        self.descriptor_epoch += u32::from(changes.descriptors);
        self.store_epoch += 1;
    }

    /// Makes later blocks read each accumulator again, so that a batch recognizes every update on its own.
    fn forget_accumulators(&mut self) {
        while let Some(variable) = self.accumulators.pop() {
            self.set_known_value(variable, None);
        }
    }

    /// Simplifies a conditionally executed `block`, and returns it with the values of variables at its end.
    fn simplify_branch(&mut self, block: Block) -> (Block, HashMap<Slot, Option<Slot>>) {
        let keys = self.keys.len();
        let undo_log = self.undo_log.len();
        let mut output = Block::with_capacity(block.len());
        self.simplify_block(block, &mut output);
        self.forget_accumulators();
        self.keys.drain(keys..).for_each(|key| drop(self.available.remove(&key)));
        let mut known_values = HashMap::new();
        for (variable, old) in self.undo_log.drain(undo_log..).rev() {
            known_values.entry(variable).or_insert(std::mem::replace(&mut self.known[variable], old));
        }
        (output, known_values)
    }

    fn with_branch<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.loop_scopes.last_mut().into_iter().for_each(|scope| scope.branch_depth += 1);
        let result = action(self);
        self.loop_scopes.last_mut().into_iter().for_each(|scope| scope.branch_depth -= 1);
        result
    }

    fn simplify_block(&mut self, block: Block, output: &mut Block) {
        output.reserve(block.len());
        for mut instruction in block {
            if let Instruction::ControlFlowGraph(blocks) = instruction {
                self.simplify_cfg(blocks, output);
                continue;
            }
            let replacements = &self.replacements[..];
            let depths = &mut self.depths[..];
            let loops = self.loop_scopes.len();
            instruction.visit_slots(&mut |slot, role| match role {
                SlotRole::Read => *slot = replacements[*slot],
                SlotRole::Written => depths[*slot] = loops,
            });
            match instruction {
                Instruction::Move { to, from } => self.simplify_move(to, from, output),
                Instruction::Pure { to, .. } | Instruction::MulAdd { to, .. } | Instruction::Select { to, .. } => {
                    let depth = self.compute_operand_depth(&mut instruction);
                    match self.slots.fold_instruction(&mut instruction) {
                        Some(known) => self.replacements[to] = known,
                        None => self.emit_computation(instruction, depth, output),
                    }
                }
                Instruction::LoadDescriptor { .. } | Instruction::Global { .. } => {
                    let invariant = |scope: &&LoopScope| !scope.changes.descriptors && scope.branch_depth == 0;
                    let innermost = self.loop_scopes.last().filter(invariant).map_or(0, |_| 1);
                    let depth = self.compute_operand_depth(&mut instruction).max(self.loop_scopes.len() - innermost);
                    self.emit_computation(instruction, depth, output);
                }
                Instruction::UseTaint { taint: Slot::ZERO, .. } => {}
                Instruction::PropagateTaint { to, taint, .. } if self.is_never_stale(taint) => {
                    self.replacements[to] = taint
                }
                Instruction::Require { condition, .. } => {
                    if self.slots.as_constant(condition).is_none_or(|bits| bits == 0) {
                        self.emit_unless_dominated(instruction, ExpressionKey::Requirement(condition), output);
                    }
                }
                Instruction::CheckSubscript(ref check) => {
                    if !check.is_statically_valid(self.slots) {
                        let key = ExpressionKey::Subscript([check.index, check.lower, check.extent, check.guard]);
                        self.emit_unless_dominated(instruction, key, output);
                    }
                }
                Instruction::IfElse(branch) => self.simplify_if_else(*branch, output),
                Instruction::Loop(loop_code) => output.push(Instruction::Loop(self.simplify_loop(loop_code))),
                _ => {
                    if let Instruction::Load { access, .. } | Instruction::Store { access, .. } = &mut instruction
                        && let (address, offset) = self.slots.split_offset(access.address)
                        && let Some(offset) = access.offset.checked_add(offset)
                    {
                        (access.address, access.offset) = (address, offset);
                    }
                    self.forget_released_addresses(list_released_addresses(&instruction));
                    self.descriptor_epoch += u32::from(may_change_descriptors(&instruction));
                    match instruction {
                        Instruction::Load { to, taint, ref mut access } => self.number_load(to, taint, access),
                        Instruction::PropagateTaint { to, .. } => self.is_propagated_taint[to] = true,
                        Instruction::UseTaint { .. }
                        | Instruction::BeginExpansion
                        | Instruction::CheckDescriptor { .. } => {}
                        _ => self.store_epoch += 1,
                    }
                    output.push(instruction);
                }
            }
        }
    }

    /// `Release` clears the slots of `released`, so a dangling pointer must be read from its own variable.
    fn forget_released_addresses(&mut self, released: &[Slot]) {
        if released.is_empty() {
            return;
        }
        for index in 0..self.undo_log.len() {
            let variable = self.undo_log[index].0;
            if self.known[variable].is_some_and(|value| released.contains(&self.slots.split_offset(value).0)) {
                self.set_known_value(variable, None);
            }
        }
    }

    /// Drops `check` if an equivalent one dominates it, whose failure would have ended the run.
    fn emit_unless_dominated(&mut self, check: Instruction, key: ExpressionKey, output: &mut Block) {
        if let Entry::Vacant(entry) = self.available.entry(key) {
            entry.insert(SmallVec::new());
            self.keys.push(key);
            output.push(check);
        }
    }

    /// A redundant load is kept for its checks, but its users take the result of the earlier load.
    fn number_load(&mut self, to: Slot, taint: Option<Slot>, access: &mut MemoryAccess) {
        taint.into_iter().for_each(|taint| self.is_propagated_taint[taint] = true);
        let key = ExpressionKey::Load(access.address, access.offset, access.width, self.store_epoch);
        match self.available.entry(key) {
            Entry::Occupied(known) => {
                self.replacements[to] = known.get()[0];
                access.is_repeated =
                    !access.is_atomic && self.load_sites[known.get()[0]].is_some_and(|site| site <= access.site);
            }
            Entry::Vacant(entry) => {
                self.load_sites[to] = (!access.is_atomic && taint.is_none()).then_some(access.site);
                entry.insert(SmallVec::inline([to]));
                self.keys.push(key);
            }
        }
    }

    fn simplify_move(&mut self, to: Slot, from: Slot, output: &mut Block) {
        if self.slots.is_variable(to) {
            if self.known[to] != Some(from) {
                self.set_known_value(to, Some(from));
                if self.is_computed_from(from, to, MAX_ACCUMULATION_DEPTH) {
                    self.accumulators.push(to);
                }
                output.push(Instruction::Move { to, from });
            }
        } else if !self.slots.is_variable(from) {
            self.replacements[to] = from;
        } else if let Some(value) = self.known[from] {
            self.replacements[to] = value;
        } else {
            let changing = self.loop_scopes.iter().rposition(|scope| scope.changes.variables.contains_key(&from));
            self.emit_computation(Instruction::Move { to, from }, changing.map_or(0, |scope| scope + 1), output);
            self.set_known_value(from, Some(self.replacements[to]));
            self.source_variables[to] = changing.and(Some(from));
        }
    }

    /// Whether at most `max_depth` pure functions compute `value` from a read of `variable` in a loop that changes it.
    fn is_computed_from(&self, value: Slot, variable: Slot, max_depth: u32) -> bool {
        match self.slots.get_operands(value) {
            Some(operands) => {
                max_depth > 0 && operands.iter().any(|&operand| self.is_computed_from(operand, variable, max_depth - 1))
            }
            None => self.source_variables.get(value.0 as usize) == Some(&Some(variable)),
        }
    }

    /// Emits `instruction` inside `depth` loops, unless an equivalent one is available.
    fn emit_computation(&mut self, mut instruction: Instruction, depth: usize, output: &mut Block) {
        let mut results = SmallVec::new();
        let depth = if self.should_hoist { depth } else { self.loop_scopes.len() };
        instruction.visit_slots(&mut |slot, role| {
            if role == SlotRole::Written {
                results.push(*slot)
            }
        });
        let key = match instruction {
            Instruction::Pure { f, a, b, .. } => ExpressionKey::Pure(f, a, b),
            Instruction::MulAdd { a, b, c, .. } => ExpressionKey::MulAdd(a, b, c),
            Instruction::Select { condition, a, b, .. } => ExpressionKey::Select(condition, a, b),
            Instruction::LoadDescriptor { address, .. } => {
                ExpressionKey::Descriptor(address, results.len(), self.descriptor_epoch)
            }
            Instruction::Global { global, .. } => ExpressionKey::Global(global, self.descriptor_epoch),
            Instruction::Move { from, .. } if depth < self.loop_scopes.len() => {
                ExpressionKey::Variable(from, self.loop_scopes[depth].id)
            }
            _ => return output.push(instruction),
        };
        match self.available.entry(key) {
            Entry::Occupied(known) => {
                return results.iter().zip(known.get()).for_each(|(&result, &known)| self.replacements[result] = known);
            }
            Entry::Vacant(entry) => entry.insert(results).iter().for_each(|&result| self.depths[result] = depth),
        }
        let (block, keys) = match self.loop_scopes.get_mut(depth) {
            Some(scope) => (&mut scope.prologue, &mut scope.keys),
            None => (output, &mut self.keys),
        };
        block.push(instruction);
        keys.push(key);
    }

    fn simplify_if_else(&mut self, branch: IfElse, output: &mut Block) {
        if let Some(bits) = self.slots.as_constant(branch.condition) {
            return self.simplify_block(if bits == 0 { branch.otherwise } else { branch.then }, output);
        }
        self.forget_accumulators();
        let [(then, first), (otherwise, second)] = [branch.then, branch.otherwise]
            .map(|block| self.with_branch(|simplifier| simplifier.simplify_branch(block)));
        // A value that is the same on both paths was defined before them, or is a constant.
        let merge_values = |&variable: &Slot| {
            let [first, second] = [&first, &second]
                .map(|known_values| known_values.get(&variable).copied().unwrap_or(self.known[variable]));
            (variable, first.filter(|_| first == second))
        };
        let mut merged: Vec<_> = first.keys().chain(second.keys()).map(merge_values).collect();
        merged.sort_unstable();
        merged.into_iter().for_each(|(variable, value)| self.set_known_value(variable, value));
        output.push(Instruction::IfElse(Box::new(IfElse { condition: branch.condition, then, otherwise })));
    }

    fn simplify_loop(&mut self, mut loop_code: Box<Loop>) -> Box<Loop> {
        let changes = self.summarize_writes([&mut loop_code.body]);
        let starts_with_induction = |variable: &Slot| self.known[*variable] == Some(loop_code.start);
        let counters: SmallVec<_, 2> = changes.variables.keys().copied().filter(starts_with_induction).collect();
        self.invalidate_known_values(&changes);
        self.loop_scopes.push(LoopScope {
            id: loop_code.id,
            changes,
            prologue: Block::new(),
            keys: Vec::new(),
            branch_depth: 0,
        });
        self.depths[loop_code.induction] = self.loop_scopes.len();
        loop_code.body = self.simplify_branch(std::mem::take(&mut loop_code.body)).0;
        if let Some(scope) = self.loop_scopes.pop() {
            scope.keys.iter().for_each(|key| drop(self.available.remove(key)));
            loop_code.prologue = scope.prologue;
        }
        counters.into_iter().for_each(|counter| replace_counter(&mut loop_code, counter));
        loop_code
    }

    /// Each block starts with what is known after its immediate dominator, less what the blocks between them may change.
    fn simplify_cfg(&mut self, mut blocks: Vec<BasicBlock>, output: &mut Block) {
        let Some(first) = blocks.first_mut() else { return };
        self.simplify_block(std::mem::take(&mut first.body), output);
        self.forget_accumulators();
        let all_changes = self.summarize_writes(blocks.iter_mut().map(|block| &mut block.body));
        let changes: Vec<_> = blocks.iter_mut().map(|block| self.summarize_writes([&mut block.body])).collect();
        let tree = DominatorTree::new(&blocks);
        self.with_branch(|simplifier| {
            // The open blocks, each with the state before it.
            let mut path: Vec<(usize, ScopeMark)> = Vec::new();
            for index in tree.iter_preorder().skip(1) {
                while let Some((_, mark)) = path.pop_if(|&mut (open, _)| open != tree.get_parent(index)) {
                    simplifier.restore_scope(mark);
                }
                path.push((index, simplifier.mark_scope()));
                match tree.list_blocks_since_parent(index) {
                    Some(between) => {
                        between.iter().for_each(|&other| simplifier.invalidate_known_values(&changes[other]))
                    }
                    None => simplifier.invalidate_known_values(&all_changes),
                }
                let body = &mut blocks[index].body;
                simplifier.simplify_block(std::mem::take(body), body);
                simplifier.forget_accumulators();
            }
            path.into_iter().take(1).for_each(|(_, mark)| simplifier.restore_scope(mark));
        });
        self.invalidate_known_values(&all_changes);
        let mut graph = Instruction::ControlFlowGraph(blocks);
        graph.visit_slots(&mut |slot, _| *slot = self.replacements[*slot]);
        output.push(graph);
    }

    fn mark_scope(&self) -> ScopeMark {
        let Self { descriptor_epoch, store_epoch, .. } = *self;
        ScopeMark { key_count: self.keys.len(), undo_count: self.undo_log.len(), descriptor_epoch, store_epoch }
    }

    /// Discards all that was learned after `mark`. No key of a later epoch remains, so those epochs can be reused.
    fn restore_scope(&mut self, mark: ScopeMark) {
        self.keys.drain(mark.key_count..).for_each(|key| drop(self.available.remove(&key)));
        self.undo_log.drain(mark.undo_count..).rev().for_each(|(variable, old)| self.known[variable] = old);
        self.descriptor_epoch = mark.descriptor_epoch;
        self.store_epoch = mark.store_epoch;
    }
}
