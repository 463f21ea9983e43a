//! The state of a modelled program, with name resolution and element access.

use std::rc::Rc;

use smallvec::SmallVec;

use super::memory::DeviceBuffer;
use super::queues::{QueueOrdering, VariableMask};
use super::rejection::{ModelResult, Rejection, reject_unless};
use crate::diagnostics::FindingKind;
use crate::testgen::feature::{Feature, FeatureSet};
use crate::testgen::oracle::*;
use crate::testgen::rule::SpecRuleSet;
use crate::testgen::sequence::*;

/// The cells that a data reference currently designates.
#[derive(Clone)]
pub struct ResolvedReference {
    pub range: CellRange,
    /// The last pointer dereferenced to reach `range`.
    pub pointer: Option<CellAddress>,
    /// The variable of `range`, and every pointer dereferenced to reach it.
    pub accessed_variables: VariableMask,
}

/// A clause, resolved at the start of its directive.
#[derive(Clone)]
pub struct ModelOperand {
    pub clause: SequenceClause,
    pub target: ResolvedReference,
    pub was_present: bool,
}

pub type ModelOperands = SmallVec<ModelOperand, 2>;

pub fn collect_accessed_variables(operands: &[ModelOperand]) -> VariableMask {
    operands.iter().fold(0, |mask, operand| mask | operand.target.accessed_variables)
}

impl ModelOperand {
    pub fn name(&self) -> VariableName {
        self.clause.data.name
    }

    /// Whether this is `no_create` on absent data (AMB-10).
    pub fn is_skipped(&self) -> bool {
        self.clause.keyword == ClauseKeyword::NoCreate && !self.was_present
    }

    /// Whether the clause forbids device writes to the oracle's `variable`.
    pub fn is_readonly(&self, variable: VariableIndex) -> bool {
        self.clause.modifier == Some(ClauseModifier::Readonly) && self.target.range.variable == variable
    }

    /// Returns the pointer member that the clause attaches or detaches.
    pub fn get_member_pointer(&self) -> Option<CellAddress> {
        self.target.pointer.filter(|_| self.name().is_member())
    }
}

/// An open `data` construct or procedure.
#[derive(Clone)]
pub struct ModelScope {
    pub operands: Rc<[ModelOperand]>,
    /// Whether the oracle has an open region for this scope.
    pub has_region: bool,
    pub call: Option<SequenceCall>,
    /// Whether the dummy argument of `call` is associated with device memory.
    pub has_device_argument: bool,
}

impl ModelScope {
    pub fn new(operands: &[ModelOperand], has_region: bool) -> Self {
        Self { operands: operands.into(), has_region, call: None, has_device_argument: false }
    }
}

/// Bounds every value, so that no sum in a kernel overflows a 32-bit integer.
const MAX_VALUE: i64 = 1 << 24;

#[derive(Clone)]
pub struct ModelState {
    pub oracle: Oracle,
    pub scopes: Vec<ModelScope>,
    pub queues: QueueOrdering,
    pub buffer: DeviceBuffer,
    features: FeatureSet,
    /// The rules that the current statement has exercised.
    pub rules: SpecRuleSet,
    /// The kind of the current statement's stale read, and whether accsim must report it.
    pub stale_read: Option<(FindingKind, bool)>,
}

impl ModelState {
    pub fn new(features: FeatureSet) -> Self {
        use VariableName::*;
        let create_cells = |name: VariableName| match name {
            P | S => vec![CellValue::Undefined],
            R => vec![CellValue::HostPointer(Rq as usize)],
            T => vec![CellValue::HostPointer(S as usize)],
            E => vec![CellValue::Number(INITIAL_VALUE); ARRAY_LEN],
            _ => vec![CellValue::Undefined; DataReference::from(name).count_elements()],
        };
        let variables = VariableSet::all().iter().take(VariableName::STORAGE_COUNT).map(create_cells).collect();
        let mut oracle = Oracle::new(variables, DEVICE_COUNT);
        for device in (0..DEVICE_COUNT).rev() {
            // The specification does not say when a second device gets its copy, so that has no defined value.
            let initializing_keyword = if device == 0 { ClauseKeyword::Copyin } else { ClauseKeyword::Create };
            let mut clauses = Vec::new();
            for (name, keyword) in [(G, ClauseKeyword::Create), (D, ClauseKeyword::Create), (E, initializing_keyword)] {
                let range = CellRange { variable: name as usize, indices: 0..ARRAY_LEN };
                clauses.push(OracleClause::new(keyword, OracleOperand::Range(range)));
            }
            for directive in [OracleDirective::SetDevice(device), OracleDirective::BeginRegion(clauses)] {
                oracle.apply_directive(&directive).expect("the present table is empty");
            }
        }
        Self {
            oracle,
            scopes: Vec::new(),
            queues: QueueOrdering::default(),
            buffer: DeviceBuffer::Unallocated,
            features,
            rules: SpecRuleSet::new(),
            stale_read: None,
        }
    }

    /// Copies `source`, and clears the results of the current statement.
    pub fn reset_to(&mut self, source: &Self) {
        self.oracle.copy_from(&source.oracle);
        self.scopes.clone_from(&source.scopes);
        self.queues = source.queues;
        self.buffer = source.buffer;
        self.rules.clear();
        self.stale_read = None;
    }

    pub fn find_active_call(&self) -> Option<SequenceCall> {
        self.scopes.iter().find_map(|scope| scope.call)
    }

    pub fn get_host_value(&self, cell: CellAddress) -> CellValue {
        self.oracle.read_cell(MemorySide::Host, cell).map_or(CellValue::Undefined, |result| result.value)
    }

    /// Rejects a case that the specification leaves ambiguous, unless [`Feature::Doubtful`] is enabled.
    pub fn check_ambiguity_allowed(&self) -> ModelResult {
        reject_unless(self.features.contains(Feature::Doubtful))
    }

    /// Returns `None` if the entry has been released.
    pub fn find_entry_by_id(&self, id: u32) -> Option<&OracleEntry> {
        self.oracle.get_present_table(self.oracle.current_device()).iter().find(|entry| entry.id == id)
    }

    pub fn resolve_reference(&self, data: DataReference) -> ModelResult<ResolvedReference> {
        let mut variable = data.name as usize;
        let mut offset = 0;
        let mut accessed_variables = 0;
        let mut pointer = None;
        match (data.name, self.find_active_call()) {
            (VariableName::X, Some(call)) => {
                variable = call.actual as usize;
                offset = call.offset;
            }
            (VariableName::X, None) | (_, Some(_)) => return Err(Rejection::Invalid),
            (VariableName::P, _) => pointer = Some(CellAddress { variable, index: 0 }),
            (name, _) if let Some(parent) = name.get_parent() => {
                let parent = self.resolve_reference(parent.into())?;
                pointer = Some(parent.range.get_first_cell());
                accessed_variables = parent.accessed_variables;
            }
            _ => {}
        }
        if let Some(pointer) = pointer {
            let CellValue::HostPointer(target) = self.get_host_value(pointer) else { return Err(Rejection::Invalid) };
            accessed_variables |= 1 << pointer.variable;
            variable = target;
        }
        // An implementation may read a record's pointer whenever it maps the record.
        if data.name.is_record() {
            reject_unless(self.get_host_value(CellAddress { variable, index: 0 }) != CellValue::Undefined)?;
        }
        let ElementRange { start, end } = data.get_range();
        let row_len = data.name.get_row_len();
        let range = CellRange { variable, indices: start * row_len + offset..end * row_len + offset };
        Ok(ResolvedReference { range, pointer, accessed_variables: accessed_variables | 1 << variable })
    }

    /// Rejects device writes to the oracle's `variable` if an open region has it in `copyin(readonly:)`.
    pub fn check_writable(&self, variable: VariableIndex) -> ModelResult {
        let mut operands = self.scopes.iter().flat_map(|scope| scope.operands.iter());
        reject_unless(!operands.any(|operand| operand.is_readonly(variable)))
    }

    pub fn write_number(&mut self, side: MemorySide, cell: CellAddress, number: i64) -> ModelResult {
        reject_unless(number <= MAX_VALUE)?;
        self.write_cell(side, cell, CellValue::Number(number))
    }

    /// Rejects a value that is stale or undefined.
    pub fn read_fresh_number(&self, side: MemorySide, cell: CellAddress) -> ModelResult<i64> {
        match self.oracle.read_cell(side, cell)? {
            ReadResult { value: value @ CellValue::Number(number), shared_value } if value == shared_value => {
                Ok(number)
            }
            _ => Err(Rejection::Invalid),
        }
    }

    pub fn write_cell(&mut self, side: MemorySide, cell: CellAddress, value: CellValue) -> ModelResult {
        Ok(self.oracle.apply_directive(&OracleDirective::Write { side, range: cell.into(), value })?)
    }

    pub fn read_number(&mut self, side: MemorySide, cell: CellAddress) -> ModelResult<i64> {
        let ReadResult { value, shared_value } = self.oracle.read_cell(side, cell)?;
        let CellValue::Number(number) = value else { return Err(Rejection::Invalid) };
        if value != shared_value {
            let kind = if side == MemorySide::Host { FindingKind::StaleHost } else { FindingKind::StaleDevice };
            let must_be_reported = number != 0;
            if !self.features.contains(Feature::Stale) {
                return Err(if must_be_reported { Rejection::Bug(kind) } else { Rejection::Invalid });
            }
            self.stale_read = self.stale_read.max(Some((kind, must_be_reported)));
        }
        Ok(number)
    }
}
