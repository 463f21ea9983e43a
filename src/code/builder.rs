//! Emits instructions, and folds them as they are created.

use accsim_sim::{Site, Storage};
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::{
    ArrayDimension, ArrayDimensions, Block, CallInstruction, Callee, DirectiveCode, Effect, GlobalId, IfElse,
    Instruction, Loop, MemoryAccess, Pure, Schedule, Slot, SlotList, SlotTable, Width,
};

/// A noun phrase for valid input that accsim cannot run. It is reported only if it is reached.
#[derive(Debug)]
pub struct UnsupportedFeature(String);

impl UnsupportedFeature {
    pub fn new(description: impl Into<String>) -> Self {
        Self(description.into())
    }
}

pub type Result<T = (), E = UnsupportedFeature> = std::result::Result<T, E>;

/// A loop's `count` iterations.
#[derive(Clone, Copy)]
pub struct LoopRange {
    pub start: Slot,
    pub step: Slot,
    pub count: Slot,
}

impl LoopRange {
    /// The indices from 0 to `count - 1`.
    pub fn from_count(count: Slot) -> Self {
        Self { start: Slot::ZERO, step: Slot::ONE, count }
    }
}

/// The settings that apply to the instructions being emitted.
#[derive(Clone, Copy, Default)]
pub struct EmitScope {
    /// The call whose callee is being inlined.
    pub caller: Option<Site>,
    /// The number of calls that are being inlined.
    pub inlining_depth: usize,
    /// The site of all instructions, such as the clause whose recipe is being inlined.
    pub site_override: Option<Site>,
    /// The storage of a recipe's allocations, and whether its heap allocations can end with the region.
    pub private_storage: Option<(Storage, bool)>,
    pub is_atomic: bool,
    /// Whether the instructions together replace one runtime call or one copy.
    pub is_expansion: bool,
    pub is_unrolled: bool,
    pub is_in_loop_or_kernel: bool,
    pub is_in_loop: bool,
}

impl EmitScope {
    pub fn enter_loop(self) -> Self {
        Self { is_in_loop_or_kernel: true, is_in_loop: true, ..self }
    }
}

/// A function under construction.
#[derive(Default)]
pub struct CodeBuffer {
    pub slots: SlotTable,
    /// The block that instructions are appended to.
    pub block: Block,
    pub scope: EmitScope,
    /// The stack variables that have not been released.
    pub allocas: Vec<Slot>,
    /// The addresses of the heap arrays that hold the values of expressions.
    pub temporaries: HashSet<Slot>,
    /// Whether [`CodeBuilder::defer_constants`] has hidden a constant, which simplification will expose.
    pub has_deferred_constants: bool,
    pub next_loop_id: usize,
    pub is_optimizing: bool,
}

/// Boxed, so that `emit_loop_nest` and `emit_collapsed_loop` do not instantiate each other infinitely.
pub type LoopBody<'a, B> = Box<dyn FnOnce(&mut B, &[Slot]) -> Result + 'a>;

/// Appends instructions to a [`CodeBuffer`]. The implementor supplies their sites, and is passed on to callbacks.
pub trait CodeBuilder: Sized {
    fn buffer(&self) -> &CodeBuffer;

    fn buffer_mut(&mut self) -> &mut CodeBuffer;

    /// The site of the next instruction, unless the scope overrides it.
    fn get_default_site(&mut self) -> Site;

    fn get_site(&mut self) -> Site {
        self.buffer().scope.site_override.unwrap_or_else(|| self.get_default_site())
    }

    fn emit(&mut self, instruction: Instruction) {
        self.buffer_mut().block.push(instruction);
    }

    fn with_scope<T>(&mut self, scope: EmitScope, action: impl FnOnce(&mut Self) -> T) -> T {
        let outer_scope = std::mem::replace(&mut self.buffer_mut().scope, scope);
        let result = action(self);
        self.buffer_mut().scope = outer_scope;
        result
    }

    /// Returns the instructions that `action` emits as a separate block, with its result.
    fn capture_block<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer_block = std::mem::replace(&mut self.buffer_mut().block, Block::with_capacity(8));
        let result = action(self);
        (std::mem::replace(&mut self.buffer_mut().block, outer_block), result)
    }

    fn emit_unsupported(&mut self, feature: UnsupportedFeature) {
        self.emit_effect(Effect::Unsupported(feature.0));
    }

    fn emit_assignment(&mut self, variables: &[Slot], words: &[Slot]) {
        let moves = variables.iter().zip(words).map(|(&to, &from)| Instruction::Move { to, from });
        self.buffer_mut().block.extend(moves);
    }

    /// Emits a nest of loops over `ranges`, outermost first. Only the outermost loop is partitioned among gangs.
    fn emit_loop_nest(
        &mut self,
        ranges: &[LoopRange],
        schedule: Schedule,
        emit_body: impl FnOnce(&mut Self, &[Slot]) -> Result,
    ) -> Result {
        let scope = self.buffer().scope;
        if ranges.is_empty() {
            return self
                .with_scope(EmitScope { is_in_loop_or_kernel: true, ..scope }, |builder| emit_body(builder, &[]));
        }
        if schedule.is_linearized && ranges.len() > 1 {
            return self.emit_collapsed_loop(ranges, schedule, Box::new(emit_body));
        }
        let inductions = self.create_values(ranges.len());
        let site = self.get_site();
        let (mut inner_block, result) = self
            .capture_block(|builder| builder.with_scope(scope.enter_loop(), |builder| emit_body(builder, &inductions)));
        result?;
        for (depth, (&LoopRange { start, step, count }, &induction)) in ranges.iter().zip(&inductions).enumerate().rev()
        {
            let schedule = Schedule { gang_dimension: schedule.gang_dimension.filter(|_| depth == 0), ..schedule };
            let body = std::mem::take(&mut inner_block);
            let id = self.buffer().next_loop_id;
            self.buffer_mut().next_loop_id += 1;
            let code = Loop {
                induction,
                start,
                step,
                count,
                schedule,
                prologue: Vec::new(),
                body,
                site,
                write_targets: None,
                row_length: None,
                id,
            };
            let instruction = Instruction::Loop(Box::new(code));
            if depth == 0 { self.emit(instruction) } else { inner_block.push(instruction) }
        }
        Ok(())
    }

    /// Emits a call, and returns its `result_count` result slots. An aggregate result is stored at `destination`.
    fn emit_call(
        &mut self,
        callee: Callee,
        arguments: &[&[Slot]],
        result_count: usize,
        destination: Option<Slot>,
    ) -> SlotList {
        let results = self.create_values(result_count);
        let site = self.get_site();
        let mut call = CallInstruction {
            callee,
            argument_words: Vec::new(),
            argument_ends: Vec::new(),
            results: results.to_vec(),
            destination,
            has_thrown: None,
            inlining_depth: self.buffer().scope.inlining_depth,
            borrows_arguments: false,
            site,
        };
        for argument in arguments {
            call.argument_words.extend_from_slice(argument);
            call.argument_ends.push(call.argument_words.len().min(u16::MAX.into()) as u16);
        }
        self.emit(Instruction::Call(Box::new(call)));
        results
    }

    /// Loads `word_count` consecutive numbers of `width` from `address`.
    fn emit_word_loads(&mut self, address: Slot, width: Width, word_count: usize, subscripts: &[Slot]) -> SlotList {
        let words = self.create_values(word_count);
        for (&to, offset) in words.iter().zip((0..).step_by(width.byte_count().into())) {
            let access = self.create_access(address, offset, width, subscripts);
            self.emit(Instruction::Load { to, taint: None, access });
        }
        words
    }

    fn emit_word_stores(&mut self, address: Slot, width: Width, words: &[Slot], subscripts: &[Slot]) {
        for (&value, offset) in words.iter().zip((0..).step_by(width.byte_count().into())) {
            let access = self.create_access(address, offset, width, subscripts);
            self.emit(Instruction::Store { value, taint: Slot::ZERO, access });
        }
    }

    fn intern_integer(&mut self, value: i64) -> Slot {
        self.buffer_mut().slots.intern_constant(value as u64)
    }

    fn intern_unsigned(&mut self, bytes: u64) -> Slot {
        self.buffer_mut().slots.intern_constant(bytes)
    }

    fn create_values(&mut self, count: usize) -> SlotList {
        let mut words = SlotList::new();
        (0..count).for_each(|_| words.push(self.buffer_mut().slots.create_value()));
        words
    }

    /// Emits the pure instruction that `create` makes for a result slot, unless folding finds its result.
    fn emit_folded(&mut self, instruction: impl FnOnce(Slot) -> Instruction) -> Slot {
        let to = self.buffer_mut().slots.create_value();
        let mut instruction = instruction(to);
        self.buffer_mut().slots.fold_instruction(&mut instruction).unwrap_or_else(|| {
            self.emit(instruction);
            to
        })
    }

    fn emit_binary(&mut self, f: Pure, a: Slot, b: Slot) -> Slot {
        self.buffer_mut().slots.fold_pure(f, a, b).unwrap_or_else(|(f, a, b)| {
            let to = self.buffer_mut().slots.create_result(f, a, b);
            self.emit(Instruction::Pure { f, to, a, b });
            to
        })
    }

    fn emit_unary(&mut self, f: Pure, a: Slot) -> Slot {
        self.emit_binary(f, a, Slot::ZERO)
    }

    fn emit_with_constant(&mut self, f: Pure, a: Slot, b: i64) -> Slot {
        let b = self.intern_integer(b);
        self.emit_binary(f, a, b)
    }

    fn emit_not(&mut self, condition: Slot) -> Slot {
        self.emit_binary(Pure::Xor, condition, Slot::ONE)
    }

    fn emit_mul_add(&mut self, a: Slot, b: Slot, c: Slot) -> Slot {
        if a == Slot::ZERO { c } else { self.emit_folded(|to| Instruction::MulAdd { to, a, b, c }) }
    }

    fn emit_select(&mut self, condition: Slot, a: Slot, b: Slot) -> Slot {
        self.emit_folded(|to| Instruction::Select { to, condition, a, b })
    }

    /// Emits a program error with `message` for a `condition` of zero.
    fn emit_assertion(&mut self, condition: Slot, message: &str) {
        if self.buffer().slots.as_constant(condition).is_none_or(|bits| bits == 0) {
            let site = self.get_site();
            self.emit(Instruction::Require { condition, message: message.into(), site });
        }
    }

    fn emit_effect(&mut self, effect: Effect) {
        let site = self.get_site();
        self.emit(Instruction::Effect(Box::new(effect), site));
    }

    fn emit_directive(&mut self, directive: DirectiveCode) {
        let site = self.get_site();
        self.emit(Instruction::Directive(Box::new(directive), site));
    }

    fn create_variables(&mut self, count: usize) -> SlotList {
        let mut words = SlotList::new();
        (0..count).for_each(|_| words.push(self.buffer_mut().slots.create_variable()));
        words
    }

    /// Copies the current contents of `variables` to new value slots.
    fn emit_read(&mut self, variables: &[Slot]) -> SlotList {
        let words = self.create_values(variables.len());
        self.emit_assignment(&words, variables);
        words
    }

    /// Copies the constants among `words` to new slots, so that nothing folds them before copies are marked.
    ///
    /// Otherwise `x - i` would become a mere copy of `x` where unrolling or inlining makes `i` zero.
    fn defer_constants(&mut self, words: &[Slot]) -> SlotList {
        let mut copies = SlotList::from(words);
        for word in &mut copies {
            if self.buffer().slots.as_constant(*word).is_some() {
                *word = self.emit_read(&[*word])[0];
                self.buffer_mut().has_deferred_constants = true;
            }
        }
        copies
    }

    /// Emits a branch on `condition`, and returns the result slots of the arm that ran.
    fn emit_if_else(
        &mut self,
        condition: Slot,
        then: impl FnOnce(&mut Self) -> Result<SlotList>,
        otherwise: impl FnOnce(&mut Self) -> Result<SlotList>,
    ) -> Result<SlotList> {
        if let Some(bits) = self.buffer().slots.as_constant(condition) {
            return if bits == 0 { otherwise(self) } else { then(self) };
        }
        let mut then = self.capture_block(then);
        let mut otherwise = self.capture_block(otherwise);
        let words = (then.1?, otherwise.1?);
        let variables = self.create_variables(words.0.len().max(words.1.len()));
        for (block, words) in [(&mut then.0, words.0), (&mut otherwise.0, words.1)] {
            block.extend(variables.iter().zip(words).map(|(&to, from)| Instruction::Move { to, from }));
        }
        self.emit(Instruction::IfElse(Box::new(IfElse { condition, then: then.0, otherwise: otherwise.0 })));
        Ok(self.emit_read(&variables))
    }

    fn emit_if(&mut self, condition: Slot, then: impl FnOnce(&mut Self) -> Result) -> Result {
        self.emit_if_else(condition, |builder| then(builder).map(|()| SlotList::new()), |_| Ok(SlotList::new()))
            .map(drop)
    }

    fn emit_loop_range(&mut self, start: Slot, end: Slot, step: Slot, is_inclusive: bool) -> LoopRange {
        self.emit_assertion(step, "the step of a loop is zero");
        let span = self.emit_binary(Pure::Sub, end, start);
        let count = if is_inclusive {
            let span = self.emit_binary(Pure::Add, span, step);
            self.emit_binary(Pure::Div, span, step)
        } else {
            self.emit_binary(Pure::CeilDiv, span, step)
        };
        LoopRange { start, step, count: self.emit_binary(Pure::Max, count, Slot::ZERO) }
    }

    /// Emits one loop over all iterations of a nest.
    fn emit_collapsed_loop(&mut self, ranges: &[LoopRange], schedule: Schedule, body: LoopBody<'_, Self>) -> Result {
        let count =
            ranges.iter().fold(Slot::ONE, |count, range| self.emit_binary(Pure::MulSaturating, count, range.count));
        self.emit_loop_nest(&[LoopRange::from_count(count)], schedule, |builder, linear_index| {
            let mut quotient = linear_index[0];
            let mut inductions = SlotList::new();
            for range in ranges.iter().rev() {
                let index = builder.emit_binary(Pure::Rem, quotient, range.count);
                inductions.insert(0, builder.emit_mul_add(index, range.step, range.start));
                quotient = builder.emit_binary(Pure::Div, quotient, range.count);
            }
            body(builder, &inductions)
        })?;
        if let Some(Instruction::Loop(loop_code)) = self.buffer_mut().block.last_mut() {
            loop_code.row_length = ranges.last().map(|range| range.count);
        }
        Ok(())
    }

    fn emit_alloca(&mut self, len: Slot, element_size: u8, is_scalar: bool, storage: Storage) -> Slot {
        let to = self.buffer_mut().slots.create_value();
        let site = self.get_site();
        let storage = self.buffer().scope.private_storage.map_or(storage, |(storage, _)| storage);
        self.emit(Instruction::Alloca { to, len, element_size, is_scalar, storage, site });
        self.buffer_mut().allocas.push(to);
        to
    }

    /// Releases all stack variables after the first `kept_count`.
    fn emit_release(&mut self, kept_count: usize) {
        let released = self.buffer_mut().allocas.split_off(kept_count);
        if !released.is_empty() {
            self.emit_effect(Effect::Release(released));
        }
    }

    /// Allocates on the heap, or on the stack inside a recipe whose allocations end with the region.
    fn emit_allocation(&mut self, len: Slot, element_size: u8, is_scalar: bool) -> Slot {
        let storage = match self.buffer().scope.private_storage {
            Some((storage, true)) => return self.emit_alloca(len, element_size, is_scalar, storage),
            Some((Storage::Temporary, false)) => Storage::Temporary,
            _ => Storage::Heap,
        };
        let to = self.buffer_mut().slots.create_value();
        self.emit_effect(Effect::Allocate { to, len, element_size, is_scalar, storage });
        to
    }

    /// Allocates the array that holds the value of an expression.
    fn emit_temporary_allocation(&mut self, len: Slot, element_size: u8, is_scalar: bool) -> Slot {
        let private_storage = self.buffer().scope.private_storage.or(Some((Storage::Temporary, false)));
        let address = self.with_scope(EmitScope { private_storage, ..self.buffer().scope }, |builder| {
            builder.emit_allocation(len, element_size, is_scalar)
        });
        self.buffer_mut().temporaries.insert(address);
        address
    }

    fn create_access(&mut self, address: Slot, offset: u64, width: Width, subscripts: &[Slot]) -> MemoryAccess {
        let address = if offset == 0 { address } else { self.emit_with_constant(Pure::Add, address, offset as i64) };
        let (address, offset) = self.buffer().slots.split_offset(address);
        let subscripts = SmallVec::from(subscripts);
        MemoryAccess {
            address,
            offset,
            width,
            is_atomic: self.buffer().scope.is_atomic,
            is_repeated: false,
            site: self.get_site(),
            subscripts,
        }
    }

    /// The dimensions of a contiguous array with `extents`, whose first dimension has `stride`.
    fn emit_contiguous_dimensions(&mut self, mut stride: Slot, extents: &[Slot]) -> ArrayDimensions {
        let dimension = |&extent| {
            let next = self.emit_binary(Pure::Mul, stride, extent);
            ArrayDimension { lower: Slot::ONE, extent, stride: std::mem::replace(&mut stride, next) }
        };
        extents.iter().map(dimension).collect()
    }

    /// The low `bits` of `value`, in the canonical form of a slot.
    fn emit_truncation(&mut self, value: Slot, bits: u32) -> Slot {
        match bits {
            64 => value,
            32 => self.emit_unary(Pure::Extend32, value),
            1 => self.emit_binary(Pure::And, value, Slot::ONE),
            _ => {
                let high = self.emit_with_constant(Pure::ShiftLeft, value, (64 - bits).into());
                self.emit_with_constant(Pure::ShiftRight, high, (64 - bits).into())
            }
        }
    }

    /// Extends `value` from `bits` to 64 bits, with its sign or with zeros.
    fn emit_extension(&mut self, value: Slot, bits: u32, is_signed: bool) -> Slot {
        match (bits, is_signed) {
            (1, true) => self.emit_binary(Pure::Sub, Slot::ZERO, value),
            (1 | 64, false) | (_, true) => value,
            _ => self.emit_with_constant(Pure::And, value, (1u64 << bits).wrapping_sub(1) as i64),
        }
    }

    /// The size in bytes of an array with `extents`. The product saturates, so an overflow exceeds any limit.
    fn emit_array_size(&mut self, element: Slot, extents: impl IntoIterator<Item = Slot>) -> Slot {
        extents.into_iter().fold(element, |bytes, extent| {
            let extent = self.emit_binary(Pure::Max, extent, Slot::ZERO);
            self.emit_binary(Pure::MulSaturating, bytes, extent)
        })
    }

    fn emit_global_address(&mut self, global: GlobalId) -> Slot {
        let to = self.buffer_mut().slots.create_value();
        let site = self.get_site();
        self.emit(Instruction::Global { to, global, site });
        to
    }

    fn with_clause_site<T>(&mut self, site: Site, action: impl FnOnce(&mut Self) -> T) -> T {
        self.with_scope(EmitScope { site_override: Some(site), ..self.buffer().scope }, action)
    }
}
