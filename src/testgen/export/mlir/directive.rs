//! Emits directives as operations of the `acc` dialect.

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::builder::PendingOp;
use super::exporter::{MlirExporter, MlirScope, PendingExitOps};
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, OpId, ValueId, acc};
use crate::testgen::sequence::SequenceDirectiveKind::*;
use crate::testgen::sequence::*;

/// The results of a directive's data entry operations, and its data exit operations.
#[derive(Default)]
pub struct EmittedClauses {
    pub results: SmallVec<ValueId, 3>,
    pub exit_ops: PendingExitOps,
}

/// Returns the entry operation, the exit operation and the `dataClause` attribute of a clause.
fn select_data_operations(
    kind: SequenceDirectiveKind,
    keyword: ClauseKeyword,
) -> (OpKind, Option<OpKind>, &'static str) {
    let (entry, exit, data_clause) = match keyword {
        ClauseKeyword::Copy => (AccCopyin, AccCopyout, "acc_copy"),
        ClauseKeyword::Copyin => (AccCopyin, AccDelete, "acc_copyin"),
        ClauseKeyword::Copyout => (AccCreate, AccCopyout, "acc_copyout"),
        ClauseKeyword::Create => (AccCreate, AccDelete, "acc_create"),
        ClauseKeyword::Present => (AccPresent, AccDelete, "acc_present"),
        ClauseKeyword::NoCreate => (AccNocreate, AccDelete, "acc_no_create"),
        ClauseKeyword::Delete => (AccGetdeviceptr, AccDelete, "acc_delete"),
        ClauseKeyword::Attach => (AccAttach, AccDetach, "acc_attach"),
        ClauseKeyword::Detach => (AccGetdeviceptr, AccDetach, "acc_detach"),
        ClauseKeyword::Deviceptr => return (AccDeviceptr, None, "acc_deviceptr"),
    };
    match kind {
        EnterData => (entry, None, data_clause),
        ExitData { .. } => (AccGetdeviceptr, Some(exit), data_clause),
        Update { .. } if keyword == ClauseKeyword::Copyin => (AccUpdateDevice, None, "acc_update_device"),
        Update { .. } => (AccGetdeviceptr, Some(AccUpdateHost), "acc_update_self"),
        _ => (entry, Some(exit), data_clause),
    }
}

/// MLIR accepts each modifier only on the operations that it affects.
fn is_affected_by(kind: OpKind, modifier: ClauseModifier) -> bool {
    match modifier {
        ClauseModifier::Zero => kind == AccCreate,
        ClauseModifier::Always => matches!(kind, AccCopyin | AccCopyout),
        ClauseModifier::Alwaysin | ClauseModifier::Readonly => kind == AccCopyin,
        ClauseModifier::Alwaysout => kind == AccCopyout,
        ClauseModifier::Capture => matches!(kind, AccCopyin | AccCreate),
    }
}

impl MlirExporter {
    pub fn emit_clauses(&mut self, kind: SequenceDirectiveKind, clauses: &[SequenceClause]) -> EmittedClauses {
        let mut emitted = EmittedClauses::default();
        for clause in clauses {
            let (entry_kind, exit_kind, data_clause) = select_data_operations(kind, clause.keyword);
            let name = clause.data.name;
            let mut variable = self.emit_reference(name.get_parent().unwrap_or(name));
            let mut pointer_address = None;
            if name.is_member() && clause.is_reference_counted() {
                pointer_address = (!matches!(kind, Update { .. })).then_some(variable);
                variable = self.builder.emit_load(variable, &[]);
            }
            let mut bounds = SmallVec::<_, MAX_RANK>::new();
            if let Some(section) = clause.data.section {
                // BND-3.
                let inner_ranges = name.get_inner_shape().iter().rev().map(|&end| ElementRange { start: 0, end });
                bounds.extend(inner_ranges.chain([section]).map(|range| self.builder.intern_bounds(range)));
            }
            let result_type = self.builder.module.type_of(variable);
            let element_type = self.builder.get_element_type(variable);
            let configure_op = |mut op: PendingOp<'_>, op_kind| {
                op = op.with_attribute(
                    acc::DATA_CLAUSE,
                    Attribute::from_enum_case("acc.data_clause", SmolStr::new_static(data_clause)),
                );
                if !kind.is_structured() {
                    op = op.with_attribute(acc::STRUCTURED, Attribute::Bool(false));
                }
                op = op.with_attribute(acc::NAME, Attribute::String(SmolStr::new_static(name.as_str())));
                if let Some(modifier) = clause.modifier
                    && is_affected_by(op_kind, modifier)
                {
                    op = op.with_attribute(
                        acc::MODIFIERS,
                        Attribute::from_enum_case("acc.data_clause_modifier", <&str>::from(modifier)),
                    );
                }
                if !matches!(op_kind, AccDelete | AccDetach) {
                    op = op
                        .with_attribute(acc::VAR_TYPE, Attribute::Type(element_type))
                        .with_operands(acc::VAR, &[variable]);
                }
                op.with_operands(acc::BOUNDS, &bounds).id
            };
            let entry_op = configure_op(self.builder.create_op(entry_kind, &[]), entry_kind);
            let entry_op = self.builder.resume_op(entry_op).with_operands(acc::VAR_PTR_PTR, pointer_address.as_slice());
            let result = entry_op.append_with_result(result_type);
            emitted.results.push(result);
            if let Some(exit_kind) = exit_kind {
                let exit_op = self.builder.create_op(exit_kind, &[]).with_operands(acc::ACC_VAR, &[result]);
                emitted.exit_ops.push(configure_op(exit_op, exit_kind));
            }
        }
        emitted
    }

    /// Creates a data entry operation that has no exit operation, for all of `variable`.
    pub fn create_entry_op(&mut self, kind: OpKind, variable: ValueId, name: &'static str) -> PendingOp<'_> {
        let element_type = self.builder.get_element_type(variable);
        self.builder
            .create_op(kind, &[])
            .with_attribute(acc::DATA_CLAUSE, Attribute::from_enum_case("acc.data_clause", kind.get_data_clauses()[0]))
            .with_attribute(acc::NAME, Attribute::String(SmolStr::new_static(name)))
            .with_attribute(acc::VAR_TYPE, Attribute::Type(element_type))
            .with_operands(acc::VAR, &[variable])
    }

    /// Creates the operation for `directive`, with its `if`, `async` and `wait` clauses.
    fn create_directive_op(&mut self, kind: OpKind, directive: &SequenceDirective, data_operands: &[ValueId]) -> OpId {
        let condition = directive.condition.map(|condition| self.emit_condition(condition));
        let builder = &mut self.builder;
        let i32_type = builder.i32_type;
        let has_device_types = !matches!(kind, AccEnterData | AccExitData | AccWait);
        let queue = directive.queue.map(|queue| builder.intern_integer(queue.into(), i32_type));
        let awaited_queue = match directive.wait {
            Some(WaitTarget::Queue(queue)) => Some(builder.intern_integer(queue.into(), i32_type)),
            _ => None,
        };
        let op = builder
            .create_op(kind, &[])
            .with_operands(acc::IF_COND, condition.as_slice())
            .with_operands(acc::WAIT_OPERANDS, awaited_queue.as_slice());
        let op = match queue {
            Some(queue) if has_device_types => op
                .with_operands(acc::ASYNC_OPERANDS, &[queue])
                .with_attribute(acc::ASYNC_DEVICE_TYPES, Attribute::create_default_device_types()),
            _ => op.with_operands(acc::ASYNC_OPERAND, queue.as_slice()),
        };
        let op = match directive.wait {
            Some(WaitTarget::AllQueues) if has_device_types => {
                op.with_attribute(acc::WAIT_ONLY, Attribute::create_default_device_types())
            }
            Some(WaitTarget::AllQueues) if kind != AccWait => op.with_attribute(acc::WAIT, Attribute::Unit),
            Some(WaitTarget::Queue(_)) if has_device_types => op
                .with_attribute(acc::WAIT_DEVICE_TYPES, Attribute::create_default_device_types())
                .with_attribute(acc::WAIT_SEGMENTS, Attribute::DenseArray(i32_type, vec![1]))
                .with_attribute(acc::HAS_WAIT_DEVNUM, Attribute::Array(vec![Attribute::Bool(false)])),
            _ => op,
        };
        op.with_operands(acc::DATA_OPERANDS, data_operands).id
    }

    pub fn emit_directive(&mut self, directive: &SequenceDirective) {
        let EmittedClauses { results, exit_ops } = self.emit_clauses(directive.kind, &directive.clauses);
        let op_kind = match directive.kind {
            Data => AccData,
            Compute(ComputeConstruct::Parallel, _) => AccParallel,
            Compute(ComputeConstruct::Kernels, _) => AccKernels,
            Compute(ComputeConstruct::Serial, _) => AccSerial,
            EnterData => AccEnterData,
            ExitData { .. } => AccExitData,
            Update { .. } => AccUpdate,
            Wait => AccWait,
        };
        let op = self.create_directive_op(op_kind, directive, &results);
        let op = match directive.kind {
            Data => {
                self.builder.open_block();
                self.scopes.push(MlirScope {
                    construct: Some(op),
                    exit_ops,
                    call: None,
                    saved_pointer: self.cached_pointer,
                    host_data: None,
                });
                return;
            }
            Compute(construct, body) => {
                self.emit_compute_region(op, construct, body, directive, &results);
                self.builder.resume_op(op)
            }
            ExitData { finalize: true } => self.builder.resume_op(op).with_attribute(acc::FINALIZE, Attribute::Unit),
            Update { if_present: true } => self.builder.resume_op(op).with_attribute(acc::IF_PRESENT, Attribute::Unit),
            _ => self.builder.resume_op(op),
        };
        op.append_to_current_block();
        self.append_exit_ops(&exit_ops);
    }
}
