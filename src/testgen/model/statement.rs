//! Executes one statement on the model's state.

use core::fmt::NumBuffer;

use smallvec::SmallVec;

use super::loops::ScalarStorage;
use super::memory::DeviceBuffer;
use super::rejection::{ModelResult, Rejection, reject_unless};
use super::state::{ModelScope, ModelState, collect_accessed_variables};
use crate::diagnostics::FindingKind;
use crate::testgen::oracle::{CellAddress, CellValue, MemorySide, OracleDirective};
use crate::testgen::rule::SpecRule;
use crate::testgen::sequence::*;

impl ModelState {
    /// Appends the statement's output to `output`, which is unchanged on a rejection.
    pub fn execute_statement(&mut self, statement: &SequenceStatement, output: &mut String) -> ModelResult {
        if let Some(&ModelScope { call: Some(call), has_device_argument: true, .. }) = self.scopes.last() {
            match statement {
                SequenceStatement::End => {}
                SequenceStatement::Directive(directive) if directive.kind == SequenceDirectiveKind::Wait => {}
                SequenceStatement::Directive(directive) => return self.execute_deviceptr_kernel(directive, call),
                _ => return Err(Rejection::Invalid),
            }
        }
        match *statement {
            SequenceStatement::Memory(call) => self.execute_memory_call(call),
            SequenceStatement::Directive(ref directive) => self.execute_directive(directive),
            SequenceStatement::Call(call) => self.enter_procedure(call),
            SequenceStatement::End => self.close_scope(),
            SequenceStatement::Assign(assignment) => {
                self.assign_on_host(assignment, &KernelOptions::default(), ScalarStorage::Private(0))
            }
            SequenceStatement::Associate { pointer, target } => self.associate_pointer(pointer, target),
            SequenceStatement::Print(data) => self.print_elements(data, output),
            SequenceStatement::IsPresent(data) => {
                let is_present = matches!(self.oracle.find_entry(&self.resolve_reference(data)?.range), Ok(Some(_)));
                output.push_str(if is_present { "1\n" } else { "0\n" });
                Ok(())
            }
            SequenceStatement::SetDevice(device) => {
                reject_unless(!self.queues.has_pending_work() && self.scopes.is_empty())?;
                reject_unless(self.buffer == DeviceBuffer::Unallocated)?;
                self.rules.insert(SpecRule::OtherDevice);
                Ok(self.oracle.apply_directive(&OracleDirective::SetDevice(device))?)
            }
        }
    }

    fn enter_procedure(&mut self, call: SequenceCall) -> ModelResult {
        self.queues.record_access(self.resolve_reference(call.get_argument())?.accessed_variables, None)?;
        let has_device_argument = self.passes_device_address(call)?;
        self.scopes.push(ModelScope { call: Some(call), has_device_argument, ..ModelScope::new(&[], false) });
        let Some(keyword) = call.declare_clause else { return Ok(()) };
        self.rules.insert(SpecRule::DeclareInProcedure);
        if has_device_argument {
            return reject_unless(keyword == ClauseKeyword::Deviceptr);
        }
        let operands = self.resolve_operands(&[SequenceClause::new(keyword, VariableName::X)])?;
        self.begin_region(&operands)?;
        self.scopes.pop();
        self.scopes.push(ModelScope { call: Some(call), ..ModelScope::new(&operands, true) });
        Ok(())
    }

    fn passes_device_address(&mut self, call: SequenceCall) -> ModelResult<bool> {
        let Some(HostData { condition, if_present }) = call.host_data else { return Ok(false) };
        let is_enabled = condition.is_none_or(|condition| condition.value);
        let is_present = self.oracle.find_entry(&self.resolve_reference(call.actual.into())?.range)?.is_some();
        reject_unless(is_present || if_present || !is_enabled)?;
        self.rules.insert(if is_enabled && is_present { SpecRule::UseDevice } else { SpecRule::UseHostAddress });
        Ok(is_enabled && is_present)
    }

    fn close_scope(&mut self) -> ModelResult {
        let scope = self.scopes.pop().ok_or(Rejection::Invalid)?;
        self.queues.record_access(scope.call.map_or(0, |call| 1 << call.actual as u16), None)?;
        if scope.has_region {
            self.queues.record_access(collect_accessed_variables(&scope.operands), None)?;
            self.end_region(&scope.operands)?;
        }
        Ok(())
    }

    fn assign_on_host(&mut self, body: ArrayAssignment, kernel: &KernelOptions, storage: ScalarStorage) -> ModelResult {
        reject_unless(body.data.name != VariableName::D)?;
        let target = self.resolve_reference(body.data)?;
        self.queues.record_access(target.accessed_variables, None)?;
        if let ScalarStorage::Shared(cell) = storage {
            self.queues.record_access(1 << cell.variable, None)?;
        }
        self.execute_loops(MemorySide::Host, &target.range, body, kernel, storage)
    }

    fn associate_pointer(&mut self, pointer: VariableName, target: VariableName) -> ModelResult {
        let variable = pointer.get_root() as usize;
        // An implementation may evaluate a region's clauses again on exit.
        reject_unless(
            self.scopes.iter().all(|scope| collect_accessed_variables(&scope.operands) & 1 << variable == 0),
        )?;
        reject_unless(self.find_active_call().is_none())?;
        self.queues.record_access(1 << variable, None)?;
        self.write_cell(MemorySide::Host, CellAddress { variable, index: 0 }, CellValue::HostPointer(target as usize))
    }

    fn print_elements(&mut self, data: DataReference, output: &mut String) -> ModelResult {
        reject_unless(data.name != VariableName::D)?;
        let target = self.resolve_reference(data)?;
        if self.queues.has_pending_write(&target.range) {
            return Err(Rejection::Bug(FindingKind::AsyncRace));
        }
        self.queues.record_access(target.accessed_variables, None)?;
        let mut numbers = SmallVec::<_, 12>::new();
        for cell in target.range.iter_cells() {
            numbers.push(self.read_number(MemorySide::Host, cell)?);
        }
        for number in numbers {
            output.push_str(number.format_into(&mut NumBuffer::new()));
            output.push('\n');
        }
        Ok(())
    }

    pub fn record_wait_clause(&mut self, directive: &SequenceDirective) {
        let Some(target) = directive.wait else { return };
        let is_directive = directive.kind == SequenceDirectiveKind::Wait;
        self.rules.insert(if is_directive { SpecRule::WaitDirective } else { SpecRule::WaitClause });
        self.queues.record_wait(target, directive.get_effective_queue());
    }

    fn execute_directive(&mut self, directive: &SequenceDirective) -> ModelResult {
        use SequenceDirectiveKind::*;
        let &SequenceDirective { kind, wait, is_routine_call, ref kernel, .. } = directive;
        let queue = directive.get_effective_queue();
        let mut operands = self.resolve_operands(&directive.clauses)?;
        let storage = match kind {
            Compute(construct, body) => self.resolve_data_attributes(&mut operands, construct, body, kernel)?,
            _ => ScalarStorage::Private(0),
        };
        if kernel.device_type.is_some() {
            self.rules.insert(SpecRule::DeviceType);
        }
        if directive.bypasses_device() {
            let is_compute = matches!(kind, Compute(..));
            // AMB-11.
            reject_unless(wait.is_none() && (queue.is_none() || !is_compute))?;
            self.rules.insert(if is_compute { SpecRule::OnHost } else { SpecRule::FalseIf });
            match kind {
                Compute(_, body) => self.assign_on_host(body, kernel, storage)?,
                Data => self.scopes.push(ModelScope::new(&operands, false)),
                _ => {}
            }
            return Ok(());
        }
        self.record_wait_clause(directive);
        if queue.is_some() && kind != Wait {
            self.rules.insert(SpecRule::Queued);
            // The host reads a record's pointer whenever it references the member, so no transfer of it may be pending.
            reject_unless(directive.clauses.iter().all(|clause| !clause.data.name.is_record()))?;
        }
        if is_routine_call && operands[0].clause.is_reference_counted() && operands[0].get_member_pointer().is_some() {
            self.rules.insert(SpecRule::RoutineOnMember);
            operands[0].target.pointer = None;
        }
        self.queues.record_access(collect_accessed_variables(&operands), queue)?;
        let mut old_host_values = SmallVec::<_, 12>::new();
        if queue.is_some() {
            for cell in operands.iter().flat_map(|operand| operand.target.range.iter_cells()) {
                old_host_values.push((cell, self.get_host_value(cell)));
            }
        }
        match kind {
            Data => {
                self.begin_region(&operands)?;
                self.scopes.push(ModelScope::new(&operands, true));
            }
            Compute(_, body) => self.execute_kernel(operands, body, directive, storage)?,
            EnterData => self.enter_data(&operands)?,
            ExitData { finalize } => self.exit_data(&operands, finalize, is_routine_call)?,
            Update { if_present } => self.update_data(&operands, if_present)?,
            Wait => {}
        }
        for (cell, old_value) in old_host_values {
            if matches!((old_value, self.get_host_value(cell)), (CellValue::Number(old), CellValue::Number(new)) if old != new)
            {
                self.queues.record_host_modification(cell);
            }
        }
        Ok(())
    }
}
