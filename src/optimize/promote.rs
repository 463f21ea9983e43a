//! Promotes small local variables from memory to slots. Each scalar gets a second slot for its taint.
//!
//! A variable stays in memory if its address escapes, or if an access to it could be a race or in the wrong memory.

use accsim_sim::{POISON_BYTE, Parallelism, Storage};
use hashbrown::HashSet;

use crate::code::usage::SlotUsage;
use crate::code::{
    Block, CallInstruction, DirectiveCode, Effect, Instruction, MemoryAccess, Slot, SlotRole, SlotTable, Width,
    encode_undefined_taint, flow, walk_instructions,
};

const MAX_BYTES: u64 = 128;

struct PromotionCandidate {
    bytes: u64,
    is_scalar: bool,
    is_race_free: bool,
    scalars: Vec<PromotedScalar>,
    /// The slots of the descriptor that the variable holds; empty if it holds `scalars`.
    descriptor: Vec<Slot>,
    /// `Some` if calls borrow the variable: its `Alloca`, which then precedes each of those calls.
    borrowed_storage: Option<Instruction>,
}

#[derive(Clone, Copy)]
struct PromotedScalar {
    offset: i32,
    width: Width,
    value: Slot,
    taint: Slot,
}

/// Indexed by the slot of the variable's address.
type CandidateTable = [Option<Box<PromotionCandidate>>];

/// Returns whether more variables could be promoted if more addresses and sizes were constant.
pub(super) fn promote_variables(body: &mut Block, slots: &mut SlotTable, usage: &[SlotUsage]) -> bool {
    let mut candidates = Vec::new();
    let mut variables = Vec::new();
    let mut filled_variables = Vec::new();
    walk_instructions(body, &mut |instruction| match *instruction {
        Instruction::Alloca { to, len, is_scalar, storage, .. }
            if !usage[to].contains(SlotUsage::PASSED)
                && slots.as_constant(len).is_none_or(|bytes| bytes <= MAX_BYTES) =>
        {
            let bytes =
                slots.as_constant(len).filter(|_| usage[to].is_only(SlotUsage::ACCESSED.union(SlotUsage::BORROWED)));
            let is_race_free = storage == Storage::Temporary;

            candidates.resize_with(usage.len(), || None);
            candidates[to] = bytes.map(|bytes| {
                Box::new(PromotionCandidate {
                    bytes,
                    is_scalar,
                    is_race_free,
                    scalars: Vec::new(),
                    descriptor: Vec::new(),
                    borrowed_storage: usage[to].contains(SlotUsage::BORROWED).then(|| instruction.clone()),
                })
            });
            variables.push(to);
        }
        _ if variables.is_empty() => {}
        Instruction::Load { ref access, .. }
        | Instruction::LoadFirstprivate { ref access, .. }
        | Instruction::Store { ref access, .. } => add_scalar(&mut candidates, access, slots),
        Instruction::LoadDescriptor { ref to, address, .. } => {
            add_descriptor(&mut candidates, address, to.len(), slots)
        }
        Instruction::Effect(ref effect, _) if let Effect::StoreDescriptor { address, ref words, .. } = **effect => {
            add_descriptor(&mut candidates, address, words.len(), slots);
        }
        // Only the constant initialization of a whole aggregate is rewritten.
        Instruction::Effect(ref effect, _) if let Effect::Set { to, byte, len } = **effect => {
            let len = slots.as_constant(byte).and(slots.as_constant(len));
            candidates[to].take_if(|candidate| candidate.is_scalar || len != Some(candidate.bytes));
            filled_variables.push(to);
        }
        _ => {}
    });
    for &variable in &variables {
        candidates[variable]
            .take_if(|candidate| candidate.borrowed_storage.is_some() && candidate.descriptor.is_empty());
    }
    for variable in filled_variables {
        candidates[variable].take_if(|candidate| !candidate.descriptor.is_empty());
    }
    if variables.iter().any(|&variable| candidates[variable].is_some()) {
        exclude_unmapped_variables(body, &mut candidates);
        walk_instructions(body, &mut |instruction| {
            if let Instruction::Loop(loop_code) = instruction
                && loop_code.schedule.parallelism.is_some_and(|parallelism| parallelism != Parallelism::Region)
            {
                exclude_racing_variables(&loop_code.body, &mut candidates);
            }
        });
        exclude_values_after_loops(body, &mut HashSet::new(), &mut candidates);
        rewrite_accesses(body, &candidates, slots);
    }
    variables.iter().any(|&variable| candidates[variable].is_none())
}

fn add_descriptor(candidates: &mut CandidateTable, address: Slot, words: usize, slots: &mut SlotTable) {
    let Some(candidate) = &mut candidates[address] else { return };
    if candidate.descriptor.is_empty() && candidate.scalars.is_empty() && 8 * (words as u64 - 1) <= candidate.bytes {
        candidate.descriptor.resize_with(words, || slots.create_variable());
    } else if candidate.descriptor.len() != words {
        candidates[address] = None;
    }
}

fn add_scalar(candidates: &mut CandidateTable, access: &MemoryAccess, slots: &mut SlotTable) {
    let Some(candidate) = &mut candidates[access.address] else { return };
    let end = |offset: i32, width: Width| i64::from(offset) + i64::from(width.byte_count());
    let offset = access.offset;
    let width = access.width;
    let overlapping = candidate.scalars.iter().find(|scalar| {
        i64::from(scalar.offset) < end(offset, width) && i64::from(offset) < end(scalar.offset, scalar.width)
    });
    match overlapping {
        Some(promoted) if (promoted.offset, promoted.width) == (offset, width) => {}
        None if candidate.descriptor.is_empty() && offset >= 0 && end(offset, width) <= candidate.bytes as i64 => {
            candidate.scalars.push(PromotedScalar {
                offset,
                width,
                value: slots.create_variable(),
                taint: slots.create_variable(),
            });
        }
        _ => candidates[access.address] = None,
    }
}

/// Excludes the host's variables that a compute region accesses with no mapping, since that access is an error.
fn exclude_unmapped_variables(body: &mut Block, candidates: &mut CandidateTable) {
    let mut is_in_region = false;
    let mut is_host_variable = vec![false; candidates.len()];
    walk_instructions(body, &mut |instruction| match instruction {
        Instruction::Directive(directive, _) => match **directive {
            DirectiveCode::BeginCompute { .. } => is_in_region = true,
            DirectiveCode::EndCompute => is_in_region = false,
            _ => {}
        },
        Instruction::Alloca { to, storage, .. } => is_host_variable[*to] = !is_in_region && *storage == Storage::Stack,
        Instruction::Load { access, .. } | Instruction::Store { access, .. }
            if is_in_region && is_host_variable[access.address] =>
        {
            candidates[access.address] = None
        }
        Instruction::Effect(effect, _) if let Effect::Set { to, .. } = **effect => {
            candidates[to].take_if(|_| is_in_region && is_host_variable[to]);
        }
        _ => {}
    });
}

/// Excludes the outer variables that an independent loop's `body` writes, except scalars with no exposed read.
fn exclude_racing_variables(body: &[Instruction], candidates: &mut CandidateTable) {
    const ALLOCATION_KEY: i32 = -1;
    let flow = flow::analyze_data_flow(body, |instruction, record| {
        let mut record = |key: (Slot, i32), role| {
            if candidates[key.0].is_some() {
                record(key, role)
            }
        };
        match instruction {
            Instruction::Alloca { to, .. } => record((*to, ALLOCATION_KEY), SlotRole::Written),
            Instruction::Load { access, .. } => record((access.address, access.offset), SlotRole::Read),
            Instruction::Store { access, .. } => {
                // A scalar with an atomic store is not privatized, as if it had an exposed read.
                if access.is_atomic {
                    record((access.address, access.offset), SlotRole::Read);
                }
                record((access.address, access.offset), SlotRole::Written)
            }
            Instruction::Effect(effect, _)
                if let Effect::StoreDescriptor { address, .. } | Effect::Set { to: address, .. } = **effect =>
            {
                record((address, 0), SlotRole::Written)
            }
            Instruction::Call(call) if call.borrows_arguments => {
                call.argument_words.iter().for_each(|&address| record((address, 0), SlotRole::Written))
            }
            _ => {}
        }
    });
    for key @ &(variable, _) in flow.written.iter().filter(|key| !flow.written.contains(&(key.0, ALLOCATION_KEY))) {
        if candidates[variable]
            .as_ref()
            .is_some_and(|candidate| !candidate.is_race_free && (!candidate.is_scalar || flow.exposed.contains(key)))
        {
            candidates[variable] = None;
        }
    }
}

/// The address and the offset of a scalar.
type ScalarKey = (Slot, i32);

/// Excludes the variables that may be read after a worker or vector loop that writes them.
///
/// `overwritten` has the scalars whose last store may be in such a loop that has ended.
fn exclude_values_after_loops(
    block: &mut Block,
    overwritten: &mut HashSet<ScalarKey>,
    candidates: &mut CandidateTable,
) {
    for instruction in block {
        match *instruction {
            Instruction::Alloca { to, .. } => overwritten.retain(|key| key.0 != to),
            Instruction::Store { ref access, .. } => drop(overwritten.remove(&(access.address, access.offset))),
            Instruction::Load { ref access, .. } if overwritten.contains(&(access.address, access.offset)) => {
                candidates[access.address] = None
            }
            Instruction::IfElse(ref mut branch) => {
                let mut otherwise = overwritten.clone();
                exclude_values_after_loops(&mut branch.then, overwritten, candidates);
                exclude_values_after_loops(&mut branch.otherwise, &mut otherwise, candidates);
                overwritten.extend(otherwise);
            }
            Instruction::Loop(_) | Instruction::ControlFlowGraph(_) => {
                // Any block may follow any loop that the instruction contains.
                instruction.iter_blocks_mut().for_each(|inner| collect_lane_stores(inner, overwritten, candidates));
                for inner in instruction.iter_blocks_mut() {
                    exclude_values_after_loops(inner, &mut overwritten.clone(), candidates);
                }
                collect_lane_stores(std::slice::from_mut(instruction), overwritten, candidates);
            }
            _ => {}
        }
    }
}

/// Adds to `keys` the scalars that the worker and vector loops in `block` store to.
fn collect_lane_stores(block: &mut [Instruction], keys: &mut HashSet<ScalarKey>, candidates: &CandidateTable) {
    for instruction in block {
        match instruction {
            Instruction::Loop(loop_code) if loop_code.schedule.parallelism == Some(Parallelism::Lanes) => {
                let mut locals = HashSet::new();
                walk_instructions(&mut loop_code.body, &mut |inner| match inner {
                    Instruction::Alloca { to, .. } => drop(locals.insert(*to)),
                    Instruction::Store { access, .. }
                        if !locals.contains(&access.address)
                            && candidates[access.address].as_ref().is_some_and(|candidate| !candidate.is_race_free) =>
                    {
                        keys.insert((access.address, access.offset));
                    }
                    _ => {}
                })
            }
            _ => instruction.iter_blocks_mut().for_each(|inner| collect_lane_stores(inner, keys, candidates)),
        }
    }
}

fn rewrite_accesses(block: &mut Block, candidates: &CandidateTable, slots: &mut SlotTable) {
    let promoted = |access: &MemoryAccess| {
        candidates[access.address].as_ref()?.scalars.iter().find(|scalar| scalar.offset == access.offset).copied()
    };
    let old = std::mem::take(block);
    block.reserve(old.len() + old.len() / 2);
    for mut instruction in old {
        instruction.iter_blocks_mut().for_each(|inner| rewrite_accesses(inner, candidates, slots));
        match instruction {
            Instruction::Alloca { to, site, .. } if let Some(candidate) = &candidates[to] => {
                block.extend(candidate.descriptor.iter().map(|&to| Instruction::Move { to, from: Slot::ZERO }));
                fill_scalars(candidate, POISON_BYTE, encode_undefined_taint(site), slots, block);
            }
            Instruction::Effect(ref effect, _)
                if let Effect::Set { to, byte, .. } = **effect
                    && let (Some(candidate), Some(byte)) = (&candidates[to], slots.as_constant(byte)) =>
            {
                fill_scalars(candidate, byte as u8, 0, slots, block);
            }
            Instruction::Load { to, taint: load_taint, ref access } if let Some(promoted) = promoted(access) => {
                let taint = slots.create_value();
                let site = access.site;
                block.extend([
                    Instruction::Move { to, from: promoted.value },
                    Instruction::Move { to: taint, from: promoted.taint },
                ]);
                block.push(load_taint.map_or(Instruction::UseTaint { taint, site }, |to| {
                    Instruction::PropagateTaint { to, taint, site }
                }));
            }
            Instruction::LoadFirstprivate { to, taint, ref access } if let Some(promoted) = promoted(access) => {
                block.extend([
                    Instruction::Move { to, from: promoted.value },
                    Instruction::Move { to: taint, from: promoted.taint },
                ]);
            }
            Instruction::Store { value, taint, ref access } if let Some(promoted) = promoted(access) => {
                block.extend([
                    Instruction::Move { to: promoted.value, from: value },
                    Instruction::Move { to: promoted.taint, from: taint },
                ]);
            }
            Instruction::CheckDescriptor { address, .. } if candidates[address].is_some() => {}
            Instruction::LoadDescriptor { ref to, address, .. } if let Some(candidate) = &candidates[address] => {
                block.extend(to.iter().zip(&candidate.descriptor).map(|(&to, &from)| Instruction::Move { to, from }));
            }
            Instruction::Effect(ref effect, _)
                if let Effect::StoreDescriptor { address, words, .. } = &**effect
                    && let Some(candidate) = &candidates[*address] =>
            {
                block.extend(candidate.descriptor.iter().zip(words).map(|(&to, &from)| Instruction::Move { to, from }));
            }
            Instruction::Call(call) if call.borrows_arguments => spill_descriptors(call, candidates, slots, block),
            Instruction::Effect(ref effect, site) if let Effect::Release(released) = &**effect => {
                let kept: Vec<_> =
                    released.iter().copied().filter(|&variable| candidates[variable].is_none()).collect();
                block.extend((!kept.is_empty()).then(|| Instruction::Effect(Box::new(Effect::Release(kept)), site)));
            }
            _ => block.push(instruction),
        }
    }
}

/// Appends to `block` the moves that give each byte of `candidate` the value `byte`, with `taint`.
fn fill_scalars(candidate: &PromotionCandidate, byte: u8, taint: u64, slots: &mut SlotTable, block: &mut Block) {
    for scalar in &candidate.scalars {
        block.push(Instruction::Move { to: scalar.value, from: slots.intern_constant(scalar.width.repeat_byte(byte)) });
        block.push(Instruction::Move { to: scalar.taint, from: slots.intern_constant(taint) });
    }
}

/// Appends `call` to `block`, with each promoted descriptor that it borrows in memory for its duration.
fn spill_descriptors(
    mut call: Box<CallInstruction>,
    candidates: &CandidateTable,
    slots: &mut SlotTable,
    block: &mut Block,
) {
    let site = call.site;
    let mut spilled_variables: Vec<(Slot, Slot)> = Vec::new();
    let mut epilogue = Block::new();
    for argument in &mut call.argument_words {
        if let Some(&(_, address)) = spilled_variables.iter().find(|(variable, _)| variable == argument) {
            *argument = address;
        } else if let Some(Some(candidate)) = candidates.get(argument.0 as usize)
            && let Some(mut storage) = candidate.borrowed_storage.clone()
        {
            let address = slots.create_value();
            spilled_variables.push((std::mem::replace(argument, address), address));
            if let Instruction::Alloca { to, .. } = &mut storage {
                *to = address;
            }
            let [words, new_words]: [Vec<_>; 2] =
                [(); 2].map(|()| candidate.descriptor.iter().map(|_| slots.create_value()).collect());
            block.push(storage);
            block.extend(words.iter().zip(&candidate.descriptor).map(|(&to, &from)| Instruction::Move { to, from }));
            let store = Effect::StoreDescriptor { address, words, limit: candidate.bytes };
            block.push(Instruction::Effect(Box::new(store), site));
            epilogue.push(Instruction::LoadDescriptor { to: new_words[..].into(), failed: None, address, site });
            epilogue
                .extend(candidate.descriptor.iter().zip(new_words).map(|(&to, from)| Instruction::Move { to, from }));
            epilogue.push(Instruction::Effect(Box::new(Effect::Release(vec![address])), site));
        }
    }
    block.push(Instruction::Call(call));
    block.append(&mut epilogue);
}
