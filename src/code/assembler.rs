//! Translates the tree of a finished function to bytecode.

use accsim_sim::Site;

use super::bytecode::{AccessOperands, Bytecode, BytecodeLoop, CodeOffset, ElementOperands, Operation};
use super::coalesce::coalesce_moves;
use super::frame::pad_frame;
use super::{
    BasicBlock, Block, Function, IfElse, Instruction, Loop, Schedule, Slot, SlotRole, Terminator, Width,
    walk_instructions,
};
use crate::abi::descriptor::FIXED_WORDS;

/// Unless it `is_optimizing`, each instruction becomes one operation.
pub fn assemble_function(function: Function, is_optimizing: bool) -> Bytecode {
    let Function { initial_frame, parameters, results, destination, mut body } = function;
    let mut parameter_ends = Vec::with_capacity(parameters.len());
    for parameter in &parameters {
        parameter_ends.push(parameter_ends.last().unwrap_or(&0) + parameter.len());
    }
    let mut code = Bytecode { initial_frame, parameter_ends, results, destination, ..Bytecode::default() };
    reserve_capacity(&mut code, &mut body);
    let mut read_counts = Vec::new();
    if is_optimizing {
        clone_nests(&mut body, &mut code.nests);
        if !code.nests.is_empty() {
            code.read_counts = count_reads(&mut body, &code);
        }
        coalesce_moves(&mut body, code.initial_frame.len());
        read_counts = count_reads(&mut body, &code);
    }
    let mut assembler =
        Assembler { code, read_counts, last_comparison: None, last_label: 0, loop_depth: 0, nest_count: 0 };
    assembler.assemble_block(body);
    assembler.emit(Operation::Return);
    if is_optimizing {
        pad_frame(&mut assembler.code.initial_frame);
    }
    assembler.code
}

fn reserve_capacity(code: &mut Bytecode, body: &mut Block) {
    let mut count = 1;
    let mut pure_count = 0;
    walk_instructions(body, &mut |instruction| {
        count += if matches!(instruction, Instruction::Loop(_)) { 3 } else { 1 };
        pure_count += usize::from(instruction.is_pure());
    });
    code.operations.reserve(count);
    code.instruction_indices.reserve(count);
    code.instructions.reserve(count - pure_count);
}

fn count_reads(body: &mut Block, code: &Bytecode) -> Vec<u32> {
    let mut read_counts = vec![0; code.initial_frame.len()];
    code.results.iter().for_each(|&result| read_counts[result] += 1);
    walk_instructions(body, &mut |instruction| {
        instruction.visit_slots(&mut |slot, role| read_counts[*slot] += u32::from(role == SlotRole::Read));
    });
    read_counts
}

fn clone_nests(block: &mut Block, nests: &mut Vec<Instruction>) {
    for instruction in block {
        match instruction {
            Instruction::Loop(_) => nests.push(instruction.clone()),
            _ => instruction.iter_blocks_mut().for_each(|inner| clone_nests(inner, nests)),
        }
    }
}

struct Assembler {
    code: Bytecode,
    /// The number of reads of each slot. It is empty if nothing may be fused.
    read_counts: Vec<u32>,
    /// If the last operation is a comparison that no jump bypasses: its result, and the jump that can replace it.
    last_comparison: Option<(Slot, Operation)>,
    /// The last offset that a jump may have as its target.
    last_label: CodeOffset,
    loop_depth: usize,
    /// The number of outermost loops that have ended.
    nest_count: usize,
}

impl Assembler {
    /// Returns the index of `operation`.
    fn emit(&mut self, operation: Operation) -> usize {
        self.last_comparison = None;
        self.code.operations.push(operation);
        self.code.instruction_indices.push(self.code.instructions.len() as u32);
        self.code.operations.len() - 1
    }

    /// Replaces the last operation, and returns its index.
    fn replace_last(&mut self, operation: Operation) -> usize {
        self.code.operations.pop();
        self.code.instruction_indices.pop();
        self.emit(operation)
    }

    /// The operation that executes both the last operation and `operation`, if the former computes the latter's address.
    fn fuse_access(&self, operation: Operation) -> Option<Operation> {
        (!self.read_counts.is_empty() && self.last_label as usize != self.code.operations.len()).then_some(())?;
        let (address, element) = match *self.code.operations.last()? {
            Operation::MulAdd { to, a, b, c } => (to, ElementOperands { index: a, stride: b, base: c }),
            Operation::Add { to, a, b } => (to, ElementOperands { index: a, stride: Slot::ONE, base: b }),
            _ => return None,
        };
        let (access, fused) = match operation {
            Operation::LoadI32(access) => (access, Operation::LoadElementI32(access, element)),
            Operation::LoadF32(access) => (access, Operation::LoadElementF32(access, element)),
            Operation::LoadWord(access) => (access, Operation::LoadElementWord(access, element)),
            Operation::Store32(access) => (access, Operation::StoreElement32(access, element)),
            Operation::Store64(access) => (access, Operation::StoreElement64(access, element)),
            _ => return None,
        };
        (access.address == address).then_some(fused)
    }

    /// The offset of the next operation, as the target of a jump.
    fn create_label(&mut self) -> CodeOffset {
        self.last_comparison = None;
        self.last_label = self.code.operations.len() as CodeOffset;
        self.last_label
    }

    /// Makes the next operation the target of the one at `jump_index`.
    fn patch_jump(&mut self, jump_index: usize) {
        let label = self.create_label();
        self.code.operations[jump_index].target_mut().into_iter().for_each(|target| *target = label);
    }

    /// Returns the index of the jump, which the caller must patch.
    fn emit_jump_unless(&mut self, condition: Slot) -> usize {
        match self.last_comparison {
            Some((result, jump)) if result == condition && self.read_counts.get(condition.0 as usize) == Some(&1) => {
                self.replace_last(jump)
            }
            _ => self.emit(Operation::JumpIfZero { condition, target: 0 }),
        }
    }

    fn assemble_block(&mut self, block: Block) {
        for instruction in block {
            match instruction {
                Instruction::Pure { f, to, a, b } => {
                    self.emit(Operation::from_pure(f, to, a, b));
                    self.last_comparison = Operation::from_comparison(f, a, b).map(|jump| (to, jump));
                }
                Instruction::MulAdd { to, a, b, c } => _ = self.emit(Operation::MulAdd { to, a, b, c }),
                Instruction::Select { to, condition, a, b } => _ = self.emit(Operation::Select { to, condition, a, b }),
                Instruction::Move { to, from } | Instruction::Assign { to, from } => {
                    self.emit(Operation::Move { to, from });
                }
                Instruction::BeginExpansion => _ = self.emit(Operation::BeginExpansion),
                Instruction::Call(call) => {
                    self.emit(Operation::Call { index: self.code.calls.len() as u32 });
                    self.code.calls.push(*call);
                }
                Instruction::IfElse(branch) => self.assemble_if_else(*branch),
                Instruction::Loop(loop_code) => self.assemble_loop(*loop_code),
                Instruction::ControlFlowGraph(blocks) => self.assemble_cfg(blocks),
                _ => {
                    let operation = select_operation(&instruction);
                    match self.fuse_access(operation) {
                        Some(fused) => self.replace_last(fused),
                        None => self.emit(operation),
                    };
                    self.code.instructions.push(instruction);
                }
            }
        }
    }

    fn assemble_if_else(&mut self, IfElse { condition, then, otherwise }: IfElse) {
        let mut pending_jump = self.emit_jump_unless(condition);
        self.assemble_block(then);
        if !otherwise.is_empty() {
            let exit_jump = self.emit(Operation::Jump { target: 0 });
            self.patch_jump(std::mem::replace(&mut pending_jump, exit_jump));
            self.assemble_block(otherwise);
        }
        self.patch_jump(pending_jump);
    }

    fn assemble_loop(&mut self, mut header: Loop) {
        let prologue = std::mem::take(&mut header.prologue);
        let body = std::mem::take(&mut header.body);
        let Loop { induction, step, count, schedule, site, .. } = header;
        let counter = Slot(self.code.initial_frame.len() as u32);
        self.code.initial_frame.extend([0; 2]);
        let index = self.code.loops.len();
        self.code.loops.push(BytecodeLoop {
            header,
            prologue: 0,
            body: 0,
            counter,
            instruction_count: body.len() as u64,
            nest_index: self.nest_count,
        });
        self.loop_depth += 1;
        let is_sequential = schedule == Schedule::default();
        let mut exit_jumps = vec![self.emit(match is_sequential {
            true => Operation::JumpIfZero { condition: count, target: 0 },
            false => Operation::ExecuteLoop { index: index as u32, exit: 0 },
        })];
        self.code.loops[index].prologue = self.create_label();
        self.assemble_block(prologue);
        exit_jumps.push(self.emit(match is_sequential {
            true => Operation::StartIterations { index: index as u32, exit: 0 },
            false => Operation::Return,
        }));
        let body_offset = self.create_label();
        self.code.loops[index].body = body_offset;
        self.assemble_block(body);
        self.emit(Operation::NextIteration { counter, induction, step, body: body_offset, site });
        exit_jumps.into_iter().for_each(|jump_index| self.patch_jump(jump_index));
        self.loop_depth -= 1;
        self.nest_count += usize::from(self.loop_depth == 0);
    }

    fn assemble_cfg(&mut self, blocks: Vec<BasicBlock>) {
        let exit_index = blocks.len();
        let is_entry_targeted = blocks.iter().any(|block| block.terminator.iter_successors().any(|to| to == 0));
        let mut labels = Vec::with_capacity(exit_index);
        let mut forward_jumps = vec![Vec::new(); exit_index + 1];
        for (index, BasicBlock { body, terminator, site }) in blocks.into_iter().enumerate() {
            std::mem::take(&mut forward_jumps[index]).into_iter().for_each(|jump_index| self.patch_jump(jump_index));
            labels.push(if index > 0 || is_entry_targeted { self.create_label() } else { 0 });
            self.assemble_block(body);
            let last_target = match terminator {
                Terminator::Leave => exit_index,
                Terminator::Jump(to) => to,
                Terminator::Branch { condition, then, otherwise } if otherwise > index => {
                    forward_jumps[otherwise].push(self.emit_jump_unless(condition));
                    then
                }
                Terminator::Branch { condition, then, otherwise } => {
                    let jump_index = self.emit_jump_unless(condition);
                    self.emit_block_jump(then, &labels, &mut forward_jumps, site);
                    self.patch_jump(jump_index);
                    otherwise
                }
            };
            if last_target != index + 1 {
                self.emit_block_jump(last_target, &labels, &mut forward_jumps, site);
            }
        }
        forward_jumps.swap_remove(exit_index).into_iter().for_each(|jump_index| self.patch_jump(jump_index));
    }

    /// `labels` has the blocks that have started. A jump to any other is added to `forward_jumps`.
    fn emit_block_jump(&mut self, to: usize, labels: &[CodeOffset], forward_jumps: &mut [Vec<usize>], site: Site) {
        match labels.get(to) {
            Some(&target) => _ = self.emit(Operation::JumpBack { target, site }),
            None => forward_jumps[to].push(self.emit(Operation::Jump { target: 0 })),
        }
    }
}

fn select_operation(instruction: &Instruction) -> Operation {
    match *instruction {
        Instruction::Load { to, taint, ref access } => {
            let taint = taint.unwrap_or(Slot::ZERO);
            let operands = AccessOperands { value: to, taint, address: access.address, offset: access.offset };
            match access.width {
                Width::I8 => Operation::LoadI8(operands),
                Width::I16 => Operation::LoadI16(operands),
                Width::I32 => Operation::LoadI32(operands),
                Width::F32 => Operation::LoadF32(operands),
                Width::Word => Operation::LoadWord(operands),
            }
        }
        Instruction::Store { value, taint, ref access } => {
            let operands = AccessOperands { value, taint, address: access.address, offset: access.offset };
            match access.width {
                Width::I8 => Operation::Store8(operands),
                Width::I16 => Operation::Store16(operands),
                Width::I32 | Width::F32 => Operation::Store32(operands),
                Width::Word => Operation::Store64(operands),
            }
        }
        Instruction::CheckSubscript(ref check) => {
            Operation::CheckSubscript { index: check.index, lower: check.lower, extent: check.extent }
        }
        Instruction::UseTaint { taint: value, .. } | Instruction::CheckDescriptor { failed: value, .. } => {
            Operation::CheckZero { value }
        }
        Instruction::Require { condition, .. } => Operation::CheckNonzero { value: condition },
        Instruction::PropagateTaint { to, taint, .. } => Operation::PropagateTaint { to, taint },
        Instruction::LoadDescriptor { ref to, failed, address, .. } => {
            let failed = failed.unwrap_or(Slot::ZERO);
            let rank = ((to.len() - FIXED_WORDS) / 3) as u32;
            Operation::LoadDescriptor { to: to[0], rank, failed, address }
        }
        Instruction::Global { to, global, .. } => Operation::Global { to, global },
        _ => Operation::Execute,
    }
}
