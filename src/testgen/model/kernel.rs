//! Models compute constructs: data attributes, and the resolution of a name to its device copy.

use super::loops::ScalarStorage;
use super::rejection::{ModelResult, Rejection, reject_unless};
use super::state::{ModelOperand, ModelOperands, ModelState, collect_accessed_variables};
use crate::diagnostics::FindingKind;
use crate::testgen::oracle::{CellRange, CellValue, MemorySide};
use crate::testgen::rule::SpecRule;
use crate::testgen::sequence::*;

impl ModelState {
    /// Whether a clause of `operands`, or of an enclosing scope, names `name`.
    fn has_visible_clause(&self, operands: &[ModelOperand], name: VariableName) -> ModelResult<bool> {
        let mut is_visible = false;
        let outer_lists = self.scopes.iter().map(|scope| (&scope.operands[..], scope.has_region));
        for (list, is_active) in outer_lists.chain([(operands, true)]) {
            for operand in list.iter().filter(|operand| operand.name() == name) {
                // AMB-10 and AMB-18.
                reject_unless(is_active && !operand.is_skipped())?;
                is_visible = true;
            }
        }
        Ok(is_visible)
    }

    /// Applies the rules that hold wherever the construct runs, and returns the copy of the scalar that it uses.
    /// An implicit `copy` of the scalar is added to `operands`.
    pub fn resolve_data_attributes(
        &mut self,
        operands: &mut ModelOperands,
        construct: ComputeConstruct,
        body: ArrayAssignment,
        kernel: &KernelOptions,
    ) -> ModelResult<ScalarStorage> {
        reject_unless(kernel.is_valid_for(construct, body))?;
        let requires_clauses = kernel.default == Some(DefaultClause::None);
        if requires_clauses {
            // flang 22 does not count `declare` as a visible clause (FL-33).
            reject_unless(self.find_active_call().is_none_or(|call| call.declare_clause.is_none()))?;
            self.rules.insert(SpecRule::DefaultNone);
            reject_unless(!body.data.name.is_member() && self.has_visible_clause(operands, body.data.name)?)?;
        }
        let Some(ScalarUse { name, operation }) = kernel.scalar else { return Ok(ScalarStorage::Private(0)) };
        let target = self.resolve_reference(name.into())?;
        let cell = target.range.get_first_cell();
        if operation == ScalarOperation::Private || kernel.is_firstprivate {
            self.rules.insert(SpecRule::Private);
            reject_unless(operands.iter().all(|operand| operand.name() != name))?;
            if operation == ScalarOperation::Private {
                return Ok(ScalarStorage::Private(0));
            }
        } else {
            let is_reduction = matches!(operation, ScalarOperation::Reduce(_));
            if is_reduction {
                self.rules.insert(SpecRule::Reduction);
            }
            if !matches!(operation, ScalarOperation::Read | ScalarOperation::AtomicRead) {
                self.check_writable(cell.variable)?;
                reject_unless(!operands.iter().any(|operand| operand.is_readonly(cell.variable)))?;
            }
            if self.has_visible_clause(operands, name)? {
                return Ok(ScalarStorage::Shared(cell));
            }
            reject_unless(!requires_clauses)?;
            self.rules.insert(if is_reduction { SpecRule::ImplicitReduction } else { SpecRule::ImplicitScalar });
            if is_reduction || construct == ComputeConstruct::Kernels {
                self.add_operand(operands, SequenceClause::new(ClauseKeyword::Copy, name))?;
                return Ok(ScalarStorage::Shared(cell));
            }
            // A write to an implicit firstprivate copy would be lost.
            reject_unless(operation == ScalarOperation::Read)?;
        }
        // ASY-5.
        self.queues.record_access(target.accessed_variables, None)?;
        Ok(ScalarStorage::Private(self.read_fresh_number(MemorySide::Host, cell)?))
    }

    /// Executes a kernel on a dummy argument that is associated with device memory.
    pub fn execute_deviceptr_kernel(&mut self, directive: &SequenceDirective, call: SequenceCall) -> ModelResult {
        let SequenceDirectiveKind::Compute(construct, body) = directive.kind else { return Err(Rejection::Invalid) };
        let kernel = &directive.kernel;
        let clause = SequenceClause::new(ClauseKeyword::Deviceptr, VariableName::X);
        let expected_clauses = if call.declare_clause.is_some() { &[][..] } else { &[clause] };
        reject_unless(directive.clauses[..] == *expected_clauses && !directive.bypasses_device())?;
        reject_unless(kernel.is_valid_for(construct, body) && kernel.scalar.is_none())?;
        self.rules.insert(SpecRule::Deviceptr);
        if call.declare_clause.is_some() {
            reject_unless(kernel.default != Some(DefaultClause::None))?;
            self.rules.insert(SpecRule::Visible);
        }
        let target = self.resolve_reference(body.data)?;
        self.check_writable(target.range.variable)?;
        self.record_wait_clause(directive);
        self.queues.record_access(target.accessed_variables, directive.get_effective_queue())?;
        self.execute_loops(MemorySide::Device, &target.range, body, kernel, ScalarStorage::Private(0))
    }

    pub fn execute_kernel(
        &mut self,
        mut operands: ModelOperands,
        body: ArrayAssignment,
        directive: &SequenceDirective,
        storage: ScalarStorage,
    ) -> ModelResult {
        let queue = directive.get_effective_queue();
        let name = body.data.name;
        let root = name.get_root();
        let target = self.resolve_reference(body.data)?;
        let mut accessed_variables = target.accessed_variables;
        if let ScalarStorage::Shared(cell) = storage {
            accessed_variables |= 1 << cell.variable;
        }
        self.queues.record_access(accessed_variables & !collect_accessed_variables(&operands), queue)?;
        self.check_writable(target.range.variable)?;
        reject_unless(!operands.iter().any(|operand| operand.is_readonly(target.range.variable)))?;

        let has_same_root = |operand: &&ModelOperand| operand.name().get_root() == root;
        let own_operands: ModelOperands = operands.iter().filter(has_same_root).cloned().collect();
        let mut outer_operands = ModelOperands::new();
        for scope in &self.scopes {
            for operand in scope.operands.iter().filter(has_same_root) {
                // AMB-10 and AMB-18.
                reject_unless(scope.has_region && !operand.is_skipped())?;
                outer_operands.push(operand.clone());
            }
        }
        let iter_visible = || own_operands.iter().chain(&outer_operands);
        if !outer_operands.is_empty() && own_operands.is_empty() {
            self.rules.insert(SpecRule::Visible);
        }
        if !iter_visible().any(|operand| operand.name() == root) {
            self.rules.insert(SpecRule::Implicit);
            // A `declare link` directive is a visible clause that maps nothing.
            reject_unless(root != VariableName::L)?;
            let root_range = self.resolve_reference(root.into())?.range;
            // AMB-2.
            let is_present = self.oracle.find_entry(&root_range).map_err(|_| Rejection::Invalid)?.is_some();
            // AMB-3. A record is also never transferred asynchronously.
            reject_unless(is_present || !root.is_record() || iter_visible().next().is_none() && queue.is_none())?;
            reject_unless(operands.iter().all(|operand| operand.target.range.variable != root_range.variable))?;
            self.add_operand(&mut operands, SequenceClause::new(directive.kernel.get_implicit_keyword(), root))?;
        }
        self.begin_region(&operands)?;

        // The first finding is predictable only if a single clause applies and the body has no read.
        let has_single_clause = outer_operands.is_empty() && operands.len() == 1;
        let reject_as =
            |kind| if has_single_clause && !body.reads_old_value { Rejection::Bug(kind) } else { Rejection::Invalid };
        if own_operands.iter().any(ModelOperand::is_skipped) {
            return Err(if name == root { reject_as(FindingKind::HostPointerOnDevice) } else { Rejection::Invalid });
        }
        for ModelOperand { clause, .. } in iter_visible() {
            if clause.data.name == name
                && clause.is_reference_counted()
                && !clause.data.get_range().contains(body.data.get_range())
            {
                let is_new_entry = has_single_clause && name == root && !own_operands[0].was_present;
                return Err(if is_new_entry { reject_as(FindingKind::OutOfBounds) } else { Rejection::Invalid });
            }
        }
        self.check_device_pointers(name, &target.range).map_err(|rejection| match rejection {
            Rejection::Bug(kind) if iter_visible().all(|operand| operand.name() == root) => reject_as(kind),
            _ => Rejection::Invalid,
        })?;
        if let [ModelOperand { clause, was_present: false, .. }] = &own_operands[..]
            && matches!((clause.keyword, clause.modifier), (ClauseKeyword::Create | ClauseKeyword::Copyout, None))
            && has_single_clause
            && body.reads_old_value
        {
            return Err(Rejection::Bug(FindingKind::Uninitialized));
        }
        self.execute_loops(MemorySide::Device, &target.range, body, &directive.kernel, storage)?;
        self.end_region(&operands)
    }

    /// Checks that the device pointers from the root of `name` resolve to a device copy of `range`.
    fn check_device_pointers(&self, name: VariableName, range: &CellRange) -> ModelResult {
        let Some(parent) = name.get_parent() else { return Ok(()) };
        let parent_range = self.resolve_reference(parent.into())?.range;
        self.check_device_pointers(parent, &parent_range)?;
        match self.oracle.read_cell(MemorySide::Device, parent_range.get_first_cell())?.value {
            CellValue::HostPointer(variable) if variable == range.variable => {
                Err(Rejection::Bug(FindingKind::HostPointerOnDevice))
            }
            CellValue::DevicePointer { variable, entry_id } if variable == range.variable => {
                let entry =
                    self.find_entry_by_id(entry_id).ok_or(Rejection::Bug(FindingKind::DanglingDevicePointer))?;
                reject_unless(entry.range.contains_range(range))
            }
            _ => Err(Rejection::Invalid),
        }
    }
}
