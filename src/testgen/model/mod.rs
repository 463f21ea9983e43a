//! Decides whether a statement is valid, and predicts its output.
//!
//! The oracle tracks present tables and values. The model adds names, scopes, implicit clauses and async queues.
//! The generator, the importer and the reducer all use it, so they share one definition of a valid program.

mod clauses;
mod kernel;
mod loops;
mod memory;
mod queues;
mod rejection;
mod state;
mod statement;

pub use rejection::Rejection;

use super::feature::FeatureSet;
use super::oracle::CellValue;
use super::rule::SpecRuleSet;
use super::sequence::*;
use crate::diagnostics::FindingKind;
use memory::DeviceBuffer;
use state::ModelState;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExpectedBehavior {
    pub output: String,
    pub stale_reads: Vec<ExpectedStaleRead>,
    /// The rules that each statement exercises.
    pub statement_rules: Vec<SpecRuleSet>,
    /// Whether a dynamic reference counter is nonzero at the end of the program.
    pub leaks_mapping: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExpectedStaleRead {
    pub statement_index: usize,
    pub kind: FindingKind,
    /// False if only values from a `zero` modifier differ, since zeroing is not a write by the program.
    pub must_be_reported: bool,
}

pub struct ProgramModel {
    state: Box<ModelState>,
    /// Each statement executes on this copy of `state`, so that a rejection needs no rollback.
    scratch_state: Box<ModelState>,
    expected: ExpectedBehavior,
}

impl ProgramModel {
    /// Only `Stale` and `Doubtful` in `features` affect which statements are valid.
    pub fn new(features: FeatureSet) -> Self {
        let state = Box::new(ModelState::new(features));
        Self { scratch_state: state.clone(), state, expected: ExpectedBehavior::default() }
    }

    /// Returns `None` if `statements` are not a complete, valid program.
    pub fn predict_behavior(statements: &[SequenceStatement], features: FeatureSet) -> Option<ExpectedBehavior> {
        let mut model = Self::new(features);
        for statement in statements {
            model.apply_statement(statement).ok()?;
        }
        (model.scope_depth() == 0 && !model.has_pending_work() && !model.has_buffer())
            .then(|| model.into_expected_behavior())
    }

    /// Leaves the model unchanged on a rejection.
    pub fn apply_statement(&mut self, statement: &SequenceStatement) -> Result<(), Rejection> {
        self.scratch_state.reset_to(&self.state);
        self.scratch_state.execute_statement(statement, &mut self.expected.output)?;
        std::mem::swap(&mut self.state, &mut self.scratch_state);
        if let Some((kind, must_be_reported)) = self.state.stale_read {
            let statement_index = self.expected.statement_rules.len();
            self.expected.stale_reads.push(ExpectedStaleRead { statement_index, kind, must_be_reported });
        }
        self.expected.statement_rules.push(self.state.rules);
        Ok(())
    }

    /// Returns the finding that `statement` is certain to cause, without applying it.
    pub fn classify_bug(&mut self, statement: &SequenceStatement) -> Option<FindingKind> {
        let is_predictable = match statement {
            SequenceStatement::Directive(directive) => directive.kernel == KernelOptions::default(),
            SequenceStatement::Memory(_) => false,
            _ => true,
        };
        is_predictable.then_some(())?;
        self.scratch_state.reset_to(&self.state);
        let kernel_bug = find_kernel_bug(std::slice::from_ref(statement));
        match (self.scratch_state.execute_statement(statement, &mut String::new()), kernel_bug) {
            (Err(Rejection::Bug(kind)), None) => Some(kind),
            (Ok(()), Some(bug)) => Some(bug.get_finding_kind()),
            _ => None,
        }
    }

    /// Advances the statement index without changing the state.
    pub fn skip_statement(&mut self) {
        self.expected.statement_rules.push(SpecRuleSet::new());
    }

    pub fn into_expected_behavior(self) -> ExpectedBehavior {
        let leaks_mapping = (0..DEVICE_COUNT).any(|device| self.has_dynamic_references(device));
        ExpectedBehavior { leaks_mapping, ..self.expected }
    }

    pub fn scope_depth(&self) -> usize {
        self.state.scopes.len()
    }

    pub fn is_in_procedure(&self) -> bool {
        self.state.find_active_call().is_some()
    }

    /// Returns the active call if its dummy argument is associated with device memory.
    pub fn find_device_call(&self) -> Option<SequenceCall> {
        self.state.scopes.last().filter(|scope| scope.has_device_argument)?.call
    }

    pub fn has_buffer(&self) -> bool {
        self.state.buffer != DeviceBuffer::Unallocated
    }

    /// Returns the data that `acc_map_data` has mapped.
    pub fn find_mapped_data(&self) -> Option<DataReference> {
        let table = self.state.oracle.get_present_table(self.current_device());
        let range = &table.iter().find(|entry| entry.is_user_mapped)?.range;
        let section = ElementRange { start: range.indices.start, end: range.indices.end };
        Some(DataReference::from_range(VariableName::POINTER_TARGETS[range.variable], section))
    }

    pub fn has_pending_work(&self) -> bool {
        self.state.queues.has_pending_work()
    }

    pub fn current_device(&self) -> usize {
        self.state.oracle.current_device()
    }

    pub fn has_dynamic_references(&self, device: usize) -> bool {
        self.state.oracle.get_present_table(device).iter().any(|entry| entry.dynamic_count > 0)
    }

    /// Iterates over the current device's entries within `name`, each with its dynamic reference count.
    pub fn iter_entries(&self, name: VariableName) -> impl Iterator<Item = (DataReference, u32)> {
        let full_range = self.state.resolve_reference(name.into()).ok().map(|target| target.range);
        self.state.oracle.get_present_table(self.current_device()).iter().filter_map(move |entry| {
            let base = full_range.as_ref().filter(|range| range.contains_range(&entry.range))?.indices.start;
            let [start, end] =
                [entry.range.indices.start, entry.range.indices.end].map(|index| (index - base) / name.get_row_len());
            let range = ElementRange { start, end };
            Some((DataReference::from_range(name, range), entry.dynamic_count))
        })
    }

    /// Returns, for each index in the slowest dimension of `name`, whether the host values are defined.
    pub fn get_initialized_mask(&self, name: VariableName) -> Vec<bool> {
        let Ok(target) = self.state.resolve_reference(name.into()) else { return Vec::new() };
        let mut mask = vec![true; name.get_full_range().end];
        for cell in target.range.iter_cells() {
            mask[cell.index / name.get_row_len()] &= self.state.get_host_value(cell) != CellValue::Undefined;
        }
        mask
    }
}
