//! The executable tree: flat arrays of instructions over 64-bit slots, nested as the IR's regions are.
//!
//! An integer is sign-extended to 64 bits, `i1` is 0 or 1, and a real has its bits in the least significant bits. A complex number, a
//! descriptor or a memref takes several slots. Any other aggregate is the address of a copy in memory.

pub mod arithmetic;
mod assembler;
mod builder;
mod bytecode;
mod coalesce;
mod copies;
mod device_fault;
mod directive;
mod effect;
pub mod flow;
mod frame;
mod numbering;
mod parallel_defect;
mod precision;
mod printer;
mod program;
mod pure;
mod site;
mod slots;
mod subscript;
pub mod usage;
mod view;

use accsim_sim::{Address, Machine, Parallelism, Site, Span, Storage, Taint};
use smallvec::SmallVec;

pub use assembler::assemble_function;
pub use builder::{CodeBuffer, CodeBuilder, EmitScope, LoopRange, Result, UnsupportedFeature};
pub use bytecode::{AccessOperands, Bytecode, BytecodeLoop, CodeOffset, Cursor, FIRST_PARAMETER_SLOT, Operation};
pub use copies::{mark_copies, propagate_undefined_values};
pub use device_fault::{DeviceFault, DeviceFaultKind, LevelLimit, ParallelismLevel};
pub use directive::{
    AbsentDataPolicy, ClauseCode, ClauseOrigin, ClauseVariable, DeviceTypeSelector, DirectiveCode, PointerTarget,
    PortabilityWarning, SectionBounds,
};
pub use effect::Effect;
pub use frame::{FixedFrame, Frame, MEDIUM_FRAME_LEN, SMALL_FRAME_LEN};
pub use numbering::renumber_slots;
pub use parallel_defect::{ParallelDefect, ReductionMisuse};
pub use precision::Precision;
pub use printer::format_function;
pub use program::{
    CodeProvider, DeviceHook, EntryPoint, GlobalId, GlobalVariable, InitialValue, MAX_INLINED_CALL_DEPTH, ProcedureId,
    ProcedureInfo,
};
pub use pure::{BinaryOpVisitor, MathFunction, Pure, mul_add};
pub use site::{
    ClauseForm, ClauseInfo, InsertionPoint, LocationKey, MissingReduction, OperationClass, SharedSiteTable, SiteTable,
    SourceLocation,
};
pub use slots::{Slot, SlotTable};
pub use subscript::{SubscriptCheck, SubscriptRole, SubscriptValues};
pub use view::{ArrayDimension, ArrayDimensions, ArrayView};

pub type SlotList = SmallVec<Slot, 8>;

pub type Block = Vec<Instruction>;

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The initial contents of a frame: the constants, and zeros elsewhere.
    pub initial_frame: Vec<u64>,
    pub parameters: Vec<Vec<Slot>>,
    pub results: Vec<Slot>,
    /// The address at which an aggregate result is stored.
    pub destination: Option<Slot>,
    pub body: Block,
}

/// `repr(u8)` gives it an explicit tag, which is faster to dispatch on than a niche.
#[derive(Clone, Debug, strum::IntoStaticStr)]
#[repr(u8)]
pub enum Instruction {
    /// A function of one operand ignores `b`.
    Pure {
        f: Pure,
        to: Slot,
        a: Slot,
        b: Slot,
    },
    /// `a * b + c`, for addresses.
    MulAdd {
        to: Slot,
        a: Slot,
        b: Slot,
        c: Slot,
    },
    Select {
        to: Slot,
        condition: Slot,
        a: Slot,
        b: Slot,
    },
    /// The only instruction that reads or writes a variable.
    Move {
        to: Slot,
        from: Slot,
    },
    /// A move to a variable, in a finished function.
    Assign {
        to: Slot,
        from: Slot,
    },
    /// With a `taint` slot, an undefined value is propagated instead of reported.
    Load {
        to: Slot,
        taint: Option<Slot>,
        access: MemoryAccess,
    },
    /// Loads a number of a firstprivate copy or of its original, with its taint, and reports nothing.
    LoadFirstprivate {
        to: Slot,
        taint: Slot,
        access: MemoryAccess,
    },
    Store {
        value: Slot,
        taint: Slot,
        access: MemoryAccess,
    },
    /// The program computes with a value that has this taint.
    UseTaint {
        taint: Slot,
        site: Site,
    },
    /// The program copies a value: a stale one is reported, and an undefined one keeps its taint.
    PropagateTaint {
        to: Slot,
        taint: Slot,
        site: Site,
    },
    /// A program error if `condition` is zero.
    Require {
        condition: Slot,
        message: Box<str>,
        site: Site,
    },
    CheckSubscript(Box<SubscriptCheck>),
    /// With a `failed` slot it reports nothing, and only sets that slot, so it may be hoisted or shared.
    LoadDescriptor {
        to: Box<[Slot]>,
        failed: Option<Slot>,
        address: Slot,
        site: Site,
    },
    /// Repeats the `LoadDescriptor` with checks if it set `failed`, so that the error is reported here.
    CheckDescriptor {
        failed: Slot,
        word_count: usize,
        address: Slot,
        site: Site,
    },
    /// The address of `global` in the current memory space.
    Global {
        to: Slot,
        global: GlobalId,
        site: Site,
    },
    /// `to` is null before the first execution. Each later execution releases the previous variable.
    Alloca {
        to: Slot,
        len: Slot,
        element_size: u8,
        is_scalar: bool,
        storage: Storage,
        site: Site,
    },
    /// Starts the instructions that replace one runtime call or one copy, in which a finding counts once.
    BeginExpansion,
    IfElse(Box<IfElse>),
    Loop(Box<Loop>),
    /// Unstructured control flow, from the first block.
    ControlFlowGraph(Vec<BasicBlock>),
    Call(Box<CallInstruction>),
    Effect(Box<Effect>, Site),
    Directive(Box<DirectiveCode>, Site),
}

/// The size and representation of a number in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Width {
    I8,
    I16,
    I32,
    F32,
    Word,
}

impl Width {
    pub fn from_integer_size(bytes: u8) -> Option<Self> {
        [Self::I8, Self::I16, Self::I32, Self::Word].into_iter().find(|width| width.byte_count() == bytes)
    }

    #[inline(always)]
    pub fn byte_count(self) -> u8 {
        match self {
            Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::Word => 8,
        }
    }

    /// The content of a slot that is loaded from bytes that all equal `byte`.
    pub fn repeat_byte(self, byte: u8) -> u64 {
        self.sign_extend(u64::from_le_bytes([byte; 8]) >> (64 - 8 * self.byte_count()))
    }

    /// Converts loaded `bits` to the canonical form of a slot.
    #[inline(always)]
    pub fn sign_extend(self, bits: u64) -> u64 {
        match self {
            Self::I8 => bits as i8 as u64,
            Self::I16 => bits as i16 as u64,
            Self::I32 => bits as i32 as u64,
            Self::F32 | Self::Word => bits,
        }
    }
}

/// The content of a taint slot for a promoted variable that was allocated at `origin` and has no value yet.
///
/// It is the word of a [`Taint`], with the number of the site, plus 1, from bit 16 on.
pub fn encode_undefined_taint(origin: Site) -> u64 {
    (u64::from(origin.0) + 1) << u16::BITS | Taint::UNDEFINED.to_word()
}

/// The taint that the content of a taint slot stands for.
#[inline(always)]
pub fn decode_taint(word: u64, machine: &mut Machine) -> Taint {
    match ((word >> u16::BITS) as u32).checked_sub(1) {
        Some(number) => machine.create_undefined_taint(Site(number)),
        None => Taint::from_word(word),
    }
}

/// The unsigned number in up to eight bytes.
#[inline]
pub fn decode_little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[derive(Clone, Debug)]
pub struct MemoryAccess {
    pub address: Slot,
    pub offset: i32,
    pub width: Width,
    pub is_atomic: bool,
    /// Whether it is a load whose result is unused, since a load at a lower site has just read the same bytes.
    pub is_repeated: bool,
    pub site: Site,
    /// For findings on an element: an address in its array, and then the subscripts as the user wrote them.
    pub subscripts: SmallVec<Slot, 4>,
}

#[derive(Clone, Debug)]
pub struct IfElse {
    pub condition: Slot,
    pub then: Block,
    pub otherwise: Block,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// Takes `count` values, from `start` on. `count` is unsigned.
    pub induction: Slot,
    pub start: Slot,
    pub step: Slot,
    pub count: Slot,
    pub schedule: Schedule,
    /// Runs before the first iteration, if there is one.
    pub prologue: Block,
    pub body: Block,
    pub site: Site,
    /// For the outermost independent loop of a nest: the existing allocations that it may write, if known.
    pub write_targets: Option<Box<[WriteTarget]>>,
    /// For a nest that is emitted as one loop: the trip count of its innermost loop.
    pub row_length: Option<Slot>,
    /// Unique among the loops of a program.
    pub id: usize,
}

/// An allocation that a loop may write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriteTarget {
    pub address: Slot,
    pub indirection: Indirection,
}

/// How an address leads to an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indirection {
    None,
    /// It is the address of a descriptor, which no `Store` changes.
    Descriptor,
    /// A pointer is at this offset from it. A `Store` to its allocation may change that pointer.
    Pointer(i32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// `Some` if the iterations are independent (EXE-3), or are the gangs of a region.
    pub parallelism: Option<Parallelism>,
    /// The zero-based gang dimension among which the iterations are partitioned.
    pub gang_dimension: Option<u8>,
    /// `gang(static:)`: chunks of this many iterations go to the gangs in turn. If it is not positive, or absent, each
    /// gang gets one block.
    pub chunk_size: Option<Slot>,
    /// Whether a nest is emitted as one loop, because its iterations must be numbered across all its loops.
    pub is_linearized: bool,
}

#[derive(Clone, Debug)]
pub struct BasicBlock {
    pub body: Block,
    pub terminator: Terminator,
    pub site: Site,
}

#[derive(Clone, Copy, Debug)]
pub enum Terminator {
    Leave,
    Jump(usize),
    Branch { condition: Slot, then: usize, otherwise: usize },
}

impl Terminator {
    pub fn iter_successors(self) -> impl Iterator<Item = usize> {
        let targets = match self {
            Self::Leave => [None, None],
            Self::Jump(to) => [Some(to), None],
            Self::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
        };
        targets.into_iter().flatten()
    }
}

#[derive(Clone, Debug)]
pub struct CallInstruction {
    pub callee: Callee,
    /// The slots of all arguments. `argument_ends` has the end index of each argument.
    pub argument_words: Vec<Slot>,
    pub argument_ends: Vec<u16>,
    pub results: Vec<Slot>,
    /// The address at which an aggregate result is stored.
    pub destination: Option<Slot>,
    /// If the call catches exceptions, the slot that receives whether it did.
    pub has_thrown: Option<Slot>,
    /// The number of inlined calls around it, which count toward the limit of the call depth.
    pub inlining_depth: usize,
    /// Whether the callee only reads and writes the descriptors whose addresses it gets, and keeps no such address.
    pub borrows_arguments: bool,
    pub site: Site,
}

#[derive(Clone, Debug)]
pub enum Callee {
    Direct(ProcedureId),
    Address(Slot),
    /// The type-bound procedure `name` of the type whose information is at `type_info`.
    Binding {
        type_info: Slot,
        name: Box<str>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotRole {
    Read,
    Written,
}

/// Visits the slots of an instruction.
pub trait SlotVisitor {
    fn visit_slot(&mut self, slot: &mut Slot, role: SlotRole);

    #[inline(always)]
    fn visit_reads<'a>(&mut self, slots: impl IntoIterator<Item = &'a mut Slot>) {
        for slot in slots {
            self.visit_slot(slot, SlotRole::Read);
        }
    }

    #[inline(always)]
    fn visit_writes<'a>(&mut self, slots: impl IntoIterator<Item = &'a mut Slot>) {
        for slot in slots {
            self.visit_slot(slot, SlotRole::Written);
        }
    }
}

impl<F: FnMut(&mut Slot, SlotRole)> SlotVisitor for F {
    #[inline(always)]
    fn visit_slot(&mut self, slot: &mut Slot, role: SlotRole) {
        self(slot, role);
    }
}

impl MemoryAccess {
    #[inline(always)]
    pub fn compute_span(&self, frame: &[u64]) -> Span {
        Span::new(Address(frame[self.address]).offset(self.offset.into()), self.width.byte_count().into())
    }

    pub fn visit_slots(&mut self, visitor: &mut impl SlotVisitor) {
        visitor.visit_reads([&mut self.address]);
        visitor.visit_reads(&mut self.subscripts);
    }
}

impl Instruction {
    /// Visits the instruction's own slots, and not those of its blocks.
    pub fn visit_slots(&mut self, visitor: &mut impl FnMut(&mut Slot, SlotRole)) {
        match self {
            Self::Pure { to, a, b, .. } => {
                visitor.visit_reads([a, b]);
                visitor.visit_writes([to]);
            }
            Self::MulAdd { to, a, b, c } | Self::Select { to, condition: c, a, b } => {
                visitor.visit_reads([a, b, c]);
                visitor.visit_writes([to]);
            }
            Self::Move { to, from }
            | Self::Assign { to, from }
            | Self::PropagateTaint { to, taint: from, .. }
            | Self::Alloca { to, len: from, .. } => {
                visitor.visit_reads([from]);
                visitor.visit_writes([to]);
            }
            Self::Load { to, taint, access } => {
                access.visit_slots(visitor);
                visitor.visit_writes([to]);
                visitor.visit_writes(taint);
            }
            Self::LoadFirstprivate { to, taint, access } => {
                access.visit_slots(visitor);
                visitor.visit_writes([to, taint]);
            }
            Self::Store { value, taint, access } => {
                access.visit_slots(visitor);
                visitor.visit_reads([value, taint]);
            }
            Self::UseTaint { taint: slot, .. } | Self::Require { condition: slot, .. } => visitor.visit_reads([slot]),
            Self::CheckSubscript(check) => check.visit_slots(visitor),
            Self::LoadDescriptor { to, failed, address, .. } => {
                visitor.visit_reads([address]);
                visitor.visit_writes(to);
                visitor.visit_writes(failed);
            }
            Self::CheckDescriptor { failed, address, .. } => visitor.visit_reads([failed, address]),
            Self::Global { to, .. } => visitor.visit_writes([to]),
            Self::BeginExpansion => {}
            Self::IfElse(branch) => visitor.visit_reads([&mut branch.condition]),
            Self::Loop(loop_code) => {
                visitor.visit_reads([&mut loop_code.start, &mut loop_code.step, &mut loop_code.count]);
                visitor.visit_reads(&mut loop_code.schedule.chunk_size);
                visitor.visit_reads(&mut loop_code.row_length);
                visitor.visit_reads(loop_code.write_targets.iter_mut().flatten().map(|target| &mut target.address));
                visitor.visit_writes([&mut loop_code.induction]);
            }
            Self::ControlFlowGraph(blocks) => {
                visitor.visit_reads(blocks.iter_mut().filter_map(|block| match &mut block.terminator {
                    Terminator::Branch { condition, .. } => Some(condition),
                    _ => None,
                }))
            }
            Self::Call(call) => {
                if let Callee::Address(slot) | Callee::Binding { type_info: slot, .. } = &mut call.callee {
                    visitor.visit_reads([slot]);
                }
                visitor.visit_reads(&mut call.argument_words);
                visitor.visit_reads(&mut call.destination);
                visitor.visit_writes(&mut call.results);
                visitor.visit_writes(&mut call.has_thrown);
            }
            Self::Effect(effect, _) => effect.visit_slots(visitor),
            Self::Directive(directive, _) => directive.visit_slots(visitor),
        }
    }

    /// The blocks that are directly nested in this instruction.
    #[inline]
    pub fn iter_blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let (mut first, mut second, mut graph) = match self {
            Self::IfElse(branch) => (Some(&mut branch.then), Some(&mut branch.otherwise), &mut [][..]),
            Self::Loop(loop_code) => (Some(&mut loop_code.prologue), Some(&mut loop_code.body), &mut [][..]),
            Self::ControlFlowGraph(blocks) => (None, None, &mut blocks[..]),
            _ => (None, None, &mut [][..]),
        };
        std::iter::from_fn(move || {
            first.take().or_else(|| second.take()).or_else(|| Some(&mut graph.split_off_first_mut()?.body))
        })
    }

    /// Whether it only computes a slot from other slots.
    pub fn is_pure(&self) -> bool {
        matches!(self, Self::Pure { .. } | Self::MulAdd { .. } | Self::Select { .. } | Self::Move { .. })
    }
}

/// Visits every instruction, each before those inside it.
pub fn walk_instructions(block: &mut [Instruction], visit: &mut impl FnMut(&mut Instruction)) {
    for instruction in block {
        visit(instruction);
        if let Instruction::IfElse(_) | Instruction::Loop(_) | Instruction::ControlFlowGraph(_) = instruction {
            instruction.iter_blocks_mut().for_each(|inner| walk_instructions(inner, visit));
        }
    }
}
