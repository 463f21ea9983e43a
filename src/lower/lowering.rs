//! The context of lowering one function: the code so far, the current operation, and the slots of SSA values.

use accsim_sim::Site;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::argument_sizes::ArgumentSizes;
use super::layout::LayoutTable;
use super::linked_module::LinkedModule;
use super::openacc::shared_entry::SharedReference;
use super::site::{SiteInfo, SiteRole};
use crate::code::{
    Block, Callee, CodeBuffer, CodeBuilder, EmitScope, Instruction, MAX_INLINED_CALL_DEPTH, ParallelDefect, Result,
    Schedule, Slot, SlotList, UnsupportedFeature,
};
use crate::ir::keys::{AttributeKey, AttributeReader};
use crate::ir::{Module, Op, OpId, Type, TypeKind, TypeTable, ValueId, source};

/// A check that precedes an operation.
#[derive(Clone, Copy)]
pub enum PendingCheck<'m> {
    Report {
        condition: Slot,
        defect: ParallelDefect,
    },
    /// A store to a reduction variable must equal the combination of its value with the variable.
    Assignment {
        operator: &'m str,
        clause_site: Site,
    },
    /// A gang loop accesses this private array, whose elements may have been written by another gang loop.
    GangArray(ValueId),
}

/// The calls that lead to an operation, outermost first.
pub type CallPath = SmallVec<OpId, 2>;

/// A check that applies to `op` where `calls` are inlined around it.
pub struct AttachedCheck<'m> {
    pub calls: CallPath,
    pub op: OpId,
    pub check: PendingCheck<'m>,
}

pub struct Lowering<'p, 'm> {
    pub program: &'p mut LinkedModule<'m>,
    pub module: &'m Module,
    pub types: &'m TypeTable,
    pub code: CodeBuffer,
    /// The operation being lowered.
    pub op: Op<'m>,
    /// The site of `op`, which is created on first use.
    site: Option<Site>,
    /// The functions whose bodies are being lowered, outermost first.
    pub functions: Vec<OpId>,
    /// The operations that were lowered early, which are skipped at their own position.
    pub hoisted: HashSet<OpId>,
    /// The entry operations of `declare` clauses (OP-7), each with the token of its data region.
    pub declare_regions: Vec<(Op<'m>, Slot)>,
    /// For each of those that names the variable of a BLOCK, the stack save that starts that BLOCK.
    pub block_declares: HashMap<OpId, OpId>,
    /// The schedule that an `acc.loop` without bounds gives to the loop inside it.
    pub inherited_schedules: HashMap<OpId, Schedule>,
    /// The checks that the enclosing loops and constructs have attached to their operations.
    pub pending_checks: Vec<AttachedCheck<'m>>,
    /// The calls that are being inlined.
    pub inlined_calls: CallPath,
    /// The number of nested calls that may be inlined for speed.
    pub max_inlining_depth: usize,
    /// The sizes of the actual arguments of the innermost function.
    pub argument_sizes: ArgumentSizes,
    /// For each entry operation that constructs share, the reference that keeps its data mapped between them.
    pub shared_references: HashMap<OpId, SharedReference>,
    /// The copies of an operation in an unrolled loop share one site, as the iterations of the loop would.
    unrolled_sites: HashMap<(OpId, Option<ValueId>, Option<Site>), Site>,
    /// The arguments and results of inlined calls. A call uses them, so a load of one is not a mere copy.
    pub call_operands: Vec<Slot>,
}

impl CodeBuilder for Lowering<'_, '_> {
    fn buffer(&self) -> &CodeBuffer {
        &self.code
    }

    fn buffer_mut(&mut self) -> &mut CodeBuffer {
        &mut self.code
    }

    fn get_default_site(&mut self) -> Site {
        let site = self.site.unwrap_or_else(|| self.create_site(self.op, SiteRole::Operation));
        *self.site.insert(site)
    }
}

impl<'p, 'm> Lowering<'p, 'm> {
    pub fn new(program: &'p mut LinkedModule<'m>, op: Op<'m>) -> Self {
        program.values.begin_function();
        let operation_count = op.region(0).first().map_or(0, |&entry| op.module[entry].operations().len());
        let code = CodeBuffer {
            block: Block::with_capacity(2 * operation_count),
            next_loop_id: program.loop_count,
            is_optimizing: program.options.optimize,
            ..CodeBuffer::default()
        };
        let max_inlining_depth = program.options.max_call_depth.min(MAX_INLINED_CALL_DEPTH);
        Self {
            program,
            module: op.module,
            types: &op.module.types,
            code,
            op,
            site: None,
            functions: Vec::new(),
            hoisted: HashSet::new(),
            declare_regions: Vec::new(),
            block_declares: HashMap::new(),
            inherited_schedules: HashMap::new(),
            pending_checks: Vec::new(),
            inlined_calls: CallPath::new(),
            max_inlining_depth,
            argument_sizes: ArgumentSizes::default(),
            shared_references: HashMap::new(),
            unrolled_sites: HashMap::new(),
            call_operands: Vec::new(),
        }
    }

    /// The attribute `key` of the current operation, which is unsupported without it.
    pub fn require_attribute<T, R: AttributeReader<Output<'m> = Option<T>>>(&self, key: AttributeKey<R>) -> Result<T> {
        self.op.get_attribute(key).ok_or_else(|| self.reject_form(&format!("without `{key}`")))
    }

    /// Calls the runtime routine `symbol`, which returns `result_count` slots.
    pub fn emit_runtime_call(&mut self, symbol: &'m str, arguments: &[&[Slot]], result_count: usize) -> SlotList {
        let id = self.program.intern_procedure(self.op, symbol);
        self.emit_call(Callee::Direct(id), arguments, result_count, None)
    }

    /// The error for a current operation that has no lowering.
    pub fn reject_operation(&self) -> UnsupportedFeature {
        let feature = self.op.get_attribute(source::FEATURE);
        UnsupportedFeature::new(feature.map_or_else(|| format!("the operation `{}`", self.op.name()), str::to_owned))
    }

    /// The operations that use `value`. Only the kinds of value that `ValueTable` tracks have any.
    pub fn iter_users(&self, value: ValueId) -> impl ExactSizeIterator<Item = Op<'m>> + Clone {
        self.program.values.get_users(value).iter().map(|&id| self.module.op(id))
    }

    /// Runs `action` with `op` as the current operation.
    pub fn with_op<T>(&mut self, op: Op<'m>, action: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.op, op), self.site.take());
        let result = action(self);
        (self.op, self.site) = outer;
        result
    }

    /// Runs `emit`, whose instructions replace one operation. A finding in them counts once for each execution.
    pub fn emit_expansion<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        self.emit(Instruction::BeginExpansion);
        self.with_scope(EmitScope { is_expansion: true, ..self.code.scope }, |lowering| {
            lowering.with_op(lowering.op, emit)
        })
    }

    pub fn create_site(&mut self, op: Op<'_>, role: SiteRole) -> Site {
        let info =
            SiteInfo { op: op.id, role, caller: self.code.scope.caller, is_expansion: self.code.scope.is_expansion };
        let argument = match role {
            SiteRole::Operation if self.code.scope.is_unrolled => None,
            SiteRole::Argument(argument) if self.code.scope.is_unrolled => Some(argument),
            _ => return self.program.sites.add(info),
        };
        *self.unrolled_sites.entry((op.id, argument, info.caller)).or_insert_with(|| self.program.sites.add(info))
    }

    pub fn layouts(&self) -> &LayoutTable<'m> {
        &self.program.layouts
    }

    pub fn type_of(&self, value: ValueId) -> Type {
        self.module.type_of(value)
    }

    pub fn get_type_kind(&self, value: ValueId) -> &'m TypeKind {
        &self.types[self.module.type_of(value)]
    }

    pub fn count_slots(&self, value: ValueId) -> usize {
        self.layouts().get_slot_count(self.type_of(value))
    }

    /// The slots of `value`; zeros if its defining operation is unsupported.
    pub fn get_slots(&self, value: ValueId) -> SlotList {
        let mut words = SlotList::from(self.program.values.get_slots(value));
        let count = self.count_slots(value);
        if words.len() != count {
            words.resize(count, Slot::ZERO);
        }
        words
    }

    /// The first slot of `value`.
    pub fn get_slot(&self, value: ValueId) -> Slot {
        self.program.values.get_slots(value).first().copied().unwrap_or(Slot::ZERO)
    }

    pub fn get_first_slots(&self, values: &[ValueId]) -> SlotList {
        let mut words = SlotList::new();
        values.iter().for_each(|&value| words.push(self.get_slot(value)));
        words
    }

    pub fn concatenate_slots(&self, values: &[ValueId]) -> SlotList {
        let mut words = SlotList::new();
        values.iter().for_each(|&value| words.extend(&self.get_slots(value)));
        words
    }

    /// Assigns consecutive slots from `words` to each SSA value in `values`.
    pub fn bind_values(&mut self, values: &[ValueId], mut words: &[Slot]) {
        for &value in values {
            let value_words;
            (value_words, words) = words.split_at(self.count_slots(value).min(words.len()));
            self.program.values.set_slots(value, value_words);
        }
    }

    /// Assigns `words` to the results of the current operation.
    pub fn bind_results(&mut self, words: &[Slot]) -> Result {
        self.bind_values(&self.op.operation().results, words);
        Ok(())
    }

    /// The value of an operand that must be a constant.
    pub fn get_constant_operand(&self, value: ValueId) -> Result<i64> {
        let bits = self.code.slots.as_constant(self.get_slot(value));
        bits.map(|bits| bits as i64).ok_or_else(|| self.reject_form("with an operand that is not a constant"))
    }

    /// The error for a `form` of the current operation that is unsupported.
    pub fn reject_form(&self, form: &str) -> UnsupportedFeature {
        UnsupportedFeature::new(format!("`{}` {form}", self.op.name()))
    }
}
