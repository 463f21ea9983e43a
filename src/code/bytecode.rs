//! The flat form of a function, which the scalar evaluator executes.
//!
//! Each frequent operation has its own opcode. The others, and every access that may report, refer to an [`Instruction`].

use accsim_sim::Site;

use super::frame::Frame;
use super::{CallInstruction, GlobalId, Instruction, Loop, Pure, Slot, mul_add};

/// An index into [`Bytecode::operations`].
pub type CodeOffset = u32;

/// The slots before it are [`Slot::ZERO`] and [`Slot::ONE`].
pub const FIRST_PARAMETER_SLOT: usize = 2;

#[derive(Debug, Default)]
pub struct Bytecode {
    /// The initial contents of a frame: the constants, and zeros elsewhere. It is padded by `pad_frame`.
    pub initial_frame: Vec<u64>,
    /// The end of each parameter's words, which are consecutive from [`FIRST_PARAMETER_SLOT`].
    pub parameter_ends: Vec<usize>,
    pub results: Vec<Slot>,
    /// The address at which an aggregate result is stored.
    pub destination: Option<Slot>,
    pub operations: Vec<Operation>,
    /// For each operation that refers to one of `instructions`, its index.
    pub(super) instruction_indices: Vec<u32>,
    pub(super) instructions: Vec<Instruction>,
    pub calls: Vec<CallInstruction>,
    pub loops: Vec<BytecodeLoop>,
    /// The number of reads of each slot in the tree. It is empty if there are no `nests`.
    pub read_counts: Vec<u32>,
    /// The tree of each outermost loop, from which batches are planned.
    pub(super) nests: Vec<Instruction>,
}

#[derive(Debug)]
pub struct BytecodeLoop {
    /// Its blocks are empty.
    pub header: Loop,
    /// It ends with `Return`, unless the loop is sequential.
    pub prologue: CodeOffset,
    /// It ends with `NextIteration`.
    pub body: CodeOffset,
    /// The number of iterations that are left. The next slot says whether to return after the last one.
    pub counter: Slot,
    /// The number of instructions in the tree of the body.
    pub instruction_count: u64,
    pub(super) nest_index: usize,
}

impl Bytecode {
    /// The number of words in the parameter at `index`.
    pub fn count_parameter_words(&self, index: usize) -> Option<usize> {
        let start = index.checked_sub(1).and_then(|previous| self.parameter_ends.get(previous)).unwrap_or(&0);
        Some(self.parameter_ends.get(index)? - start)
    }

    /// The instruction of the operation at `offset`, which is executed if that has no fast path or the fast path fails.
    #[inline(always)]
    pub fn get_instruction(&self, offset: usize) -> &Instruction {
        &self.instructions[self.instruction_indices[offset] as usize]
    }

    /// The tree of `bytecode_loop`, with its blocks.
    pub fn get_loop_tree(&self, bytecode_loop: &BytecodeLoop) -> &Loop {
        let nest = std::slice::from_ref(&self.nests[bytecode_loop.nest_index]);
        find_loop(nest, bytecode_loop.header.id).expect("a loop is part of its nest")
    }
}

fn find_loop(block: &[Instruction], id: usize) -> Option<&Loop> {
    block.iter().find_map(|instruction| match instruction {
        Instruction::Loop(loop_code) if loop_code.id == id => Some(&**loop_code),
        Instruction::Loop(loop_code) => find_loop(&loop_code.body, id),
        Instruction::IfElse(branch) => find_loop(&branch.then, id).or_else(|| find_loop(&branch.otherwise, id)),
        Instruction::ControlFlowGraph(blocks) => blocks.iter().find_map(|block| find_loop(&block.body, id)),
        _ => None,
    })
}

/// The position of the evaluator in [`Bytecode::operations`].
pub struct Cursor<'a> {
    operations: &'a [Operation],
    remaining: std::slice::Iter<'a, Operation>,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn new(code: &'a Bytecode, start: CodeOffset) -> Self {
        Self { operations: &code.operations, remaining: code.operations[start as usize..].iter() }
    }

    #[inline(always)]
    pub fn fetch_operation(&mut self) -> Option<&'a Operation> {
        self.remaining.next()
    }

    #[inline(always)]
    pub fn jump_to(&mut self, target: CodeOffset) {
        self.remaining = self.operations[target as usize..].iter();
    }

    /// The offset of the operation that was fetched last.
    #[inline(always)]
    pub fn get_last_offset(&self) -> usize {
        self.operations.len() - self.remaining.len() - 1
    }
}

#[derive(Clone, Copy, Debug)]
pub struct AccessOperands {
    pub value: Slot,
    /// [`Slot::ZERO`] if a load has no taint, since a successful load stores zero in it.
    pub taint: Slot,
    pub address: Slot,
    pub offset: i32,
}

/// The `MulAdd` that computes the address of an element, as part of the access to that element.
#[derive(Clone, Copy, Debug)]
pub struct ElementOperands {
    pub index: Slot,
    pub stride: Slot,
    pub base: Slot,
}

impl ElementOperands {
    /// Returns the address, which it also puts in the slot of `access`.
    #[inline(always)]
    pub fn compute_address(&self, access: &AccessOperands, frame: &mut (impl Frame + ?Sized)) -> u64 {
        let address = mul_add(frame[self.index], frame[self.stride], frame[self.base]);
        frame[access.address] = address;
        address
    }
}

macro_rules! define_operations {
    (functions { $($function:ident)* } branches { $($branch:ident $comparison:ident,)* }) => {
        #[derive(Clone, Copy, Debug)]
        #[repr(u8)]
        pub enum Operation {
            $($function { to: Slot, a: Slot, b: Slot },)*
            $($branch { a: Slot, b: Slot, target: CodeOffset },)*
            Pure { f: Pure, to: Slot, a: Slot, b: Slot },
            MulAdd { to: Slot, a: Slot, b: Slot, c: Slot },
            Select { to: Slot, condition: Slot, a: Slot, b: Slot },
            Move { to: Slot, from: Slot },
            JumpIfZero { condition: Slot, target: CodeOffset },
            Jump { target: CodeOffset },
            /// The only jump that can form a cycle, so it polls for cancellation.
            JumpBack { target: CodeOffset, site: Site },
            Return,
            LoadI8(AccessOperands),
            LoadI16(AccessOperands),
            LoadI32(AccessOperands),
            LoadF32(AccessOperands),
            LoadWord(AccessOperands),
            Store8(AccessOperands),
            Store16(AccessOperands),
            Store32(AccessOperands),
            Store64(AccessOperands),
            LoadElementI32(AccessOperands, ElementOperands),
            LoadElementF32(AccessOperands, ElementOperands),
            LoadElementWord(AccessOperands, ElementOperands),
            StoreElement32(AccessOperands, ElementOperands),
            StoreElement64(AccessOperands, ElementOperands),
            CheckSubscript { index: Slot, lower: Slot, extent: Slot },
            CheckZero { value: Slot },
            CheckNonzero { value: Slot },
            PropagateTaint { to: Slot, taint: Slot },
            /// The words go to consecutive slots. `failed` is [`Slot::ZERO`] if the instruction has none.
            LoadDescriptor { to: Slot, rank: u32, failed: Slot, address: Slot },
            Global { to: Slot, global: GlobalId },
            BeginExpansion,
            Call { index: u32 },
            Execute,
            /// Starts the iterations of the sequential loop at `index`, whose body follows.
            StartIterations { index: u32, exit: CodeOffset },
            /// Executes the whole loop at `index`, which has a schedule.
            ExecuteLoop { index: u32, exit: CodeOffset },
            NextIteration { counter: Slot, induction: Slot, step: Slot, body: CodeOffset, site: Site },
        }

        impl Operation {
            pub(super) fn from_pure(f: Pure, to: Slot, a: Slot, b: Slot) -> Self {
                match f {
                    $(Pure::$function => Self::$function { to, a, b },)*
                    _ => Self::Pure { f, to, a, b },
                }
            }

            /// The jump that is taken unless `comparison` holds, if there is an opcode for it. Its target is 0.
            pub(super) fn from_comparison(comparison: Pure, a: Slot, b: Slot) -> Option<Self> {
                match comparison {
                    $(Pure::$comparison => Some(Self::$branch { a, b, target: 0 }),)*
                    _ => None,
                }
            }

            pub(super) fn target_mut(&mut self) -> Option<&mut CodeOffset> {
                match self {
                    $(Self::$branch { target, .. })|*
                    | Self::JumpIfZero { target, .. }
                    | Self::Jump { target }
                    | Self::StartIterations { exit: target, .. }
                    | Self::ExecuteLoop { exit: target, .. } => Some(target),
                    _ => None,
                }
            }

            /// Executes an operation that uses only the frame.
            #[inline(always)]
            pub fn evaluate(&self, frame: &mut (impl Frame + ?Sized), cursor: &mut Cursor<'_>) {
                match *self {
                    $(Self::$function { to, a, b } => frame[to] = Pure::$function.apply(frame[a], frame[b]),)*
                    $(Self::$branch { a, b, target } => {
                        if Pure::$comparison.apply(frame[a], frame[b]) == 0 {
                            cursor.jump_to(target);
                        }
                    })*
                    Self::Pure { f, to, a, b } => frame[to] = f.apply_out_of_line(frame[a], frame[b]),
                    Self::MulAdd { to, a, b, c } => frame[to] = mul_add(frame[a], frame[b], frame[c]),
                    Self::Select { to, condition, a, b } => {
                        frame[to] = std::hint::select_unpredictable(frame[condition] != 0, frame[a], frame[b])
                    }
                    Self::Move { to, from } => frame[to] = frame[from],
                    Self::JumpIfZero { condition, target } if frame[condition] == 0 => cursor.jump_to(target),
                    Self::Jump { target } => cursor.jump_to(target),
                    _ => {}
                }
            }
        }
    };
}

define_operations! {
    functions {
        Add Sub Mul Add32 Sub32 Mul32 Div32By Rem32By Extend32 And Or Xor ShiftLeft ShiftRight ShiftRightUnsigned Min Max
        Equal NotEqual Less LessEqual AddF32 SubF32 MulF32 DivF32 AddF64 SubF64 MulF64 DivF64 LessF64 I64ToF64
        LessUnsigned LessEqualF64 NegF64 AbsF64 SqrtF64 GreaterOfF64 LesserOfF64
    }
    branches {
        JumpUnlessEqual Equal,
        JumpUnlessNotEqual NotEqual,
        JumpUnlessLess Less,
        JumpUnlessLessEqual LessEqual,
        JumpUnlessLessUnsigned LessUnsigned,
        JumpUnlessLessEqualUnsigned LessEqualUnsigned,
        JumpUnlessLessF32 LessF32,
        JumpUnlessLessEqualF32 LessEqualF32,
        JumpUnlessLessF64 LessF64,
        JumpUnlessLessEqualF64 LessEqualF64,
    }
}
