//! Data clauses, and the executable directives that consist of them.

use super::Result;
use super::directive::{DirectiveRaiser, MarkedArgument};
use super::operand::ClauseOperand;
use crate::frontend::directive::{ArgumentClass, ClauseKind, DirectiveKind};
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, InsertionPoint, Module, OpBuilder, OpId, ValueId, acc};

/// The operations that implement one variable of a data clause.
#[derive(Clone, Copy)]
pub struct ClauseOps {
    pub entry: OpKind,
    pub exit: Option<OpKind>,
    /// The value of `dataClause`.
    pub name: &'static str,
}

/// A data entry operation, with the kind of its exit operation.
pub type OpenClause = (OpId, Option<OpKind>);

pub fn is_data_clause(kind: ClauseKind) -> bool {
    kind.get_argument_class() == ArgumentClass::Variable
        && !matches!(
            kind,
            ClauseKind::Private | ClauseKind::Firstprivate | ClauseKind::Reduction | ClauseKind::UseDevice
        )
}

pub fn select_clause_ops(directive: DirectiveKind, clause: ClauseKind) -> ClauseOps {
    let (entry, exit, name) = match clause {
        ClauseKind::Copyout if directive == DirectiveKind::ExitData => {
            (AccGetdeviceptr, Some(AccCopyout), "acc_copyout")
        }
        ClauseKind::Copy => (AccCopyin, Some(AccCopyout), "acc_copy"),
        ClauseKind::Reduction => (AccCopyin, Some(AccCopyout), "acc_reduction"),
        ClauseKind::Copyin => (AccCopyin, Some(AccDelete), "acc_copyin"),
        ClauseKind::Copyout => (AccCreate, Some(AccCopyout), "acc_copyout"),
        ClauseKind::Create => (AccCreate, Some(AccDelete), "acc_create"),
        ClauseKind::NoCreate => (AccNocreate, Some(AccDelete), "acc_no_create"),
        ClauseKind::Present => (AccPresent, Some(AccDelete), "acc_present"),
        ClauseKind::Attach => (AccAttach, Some(AccDetach), "acc_attach"),
        ClauseKind::Detach => (AccGetdeviceptr, Some(AccDetach), "acc_detach"),
        ClauseKind::Delete => (AccGetdeviceptr, Some(AccDelete), "acc_delete"),
        ClauseKind::Host => (AccGetdeviceptr, Some(AccUpdateHost), "acc_update_self"),
        ClauseKind::Device => (AccUpdateDevice, None, "acc_update_device"),
        ClauseKind::DeviceResident => (AccDeclareDeviceResident, Some(AccDelete), "acc_declare_device_resident"),
        ClauseKind::Link => (AccDeclareLink, None, "acc_declare_link"),
        _ => (AccDeviceptr, None, "acc_deviceptr"),
    };
    ClauseOps { entry, exit: exit.filter(|_| directive != DirectiveKind::EnterData), name }
}

/// Emits the exit operations of `clauses` before `anchor`. They have no location, since C has no `end` directive.
pub fn emit_exit_ops(module: &mut Module, clauses: &[OpenClause], anchor: OpId) {
    for &(entry, kind) in clauses {
        let Some(kind) = kind else { continue };
        let entry = module[entry].clone();
        let mut builder = OpBuilder { module, point: InsertionPoint::Before(anchor), location: None };
        let exit = builder.emit_op(kind, &entry.results, &[]);
        let exit = &mut module[exit];
        exit.attributes = entry.attributes.clone();
        if matches!(kind, AccCopyout | AccUpdateHost) {
            exit.set_operands(acc::VAR, &entry.operands[..1]);
        } else {
            exit.attributes.take(acc::VAR_TYPE);
        }
        exit.set_operands(acc::BOUNDS, entry.get_operands(acc::BOUNDS));
    }
}

pub fn list_results(module: &Module, clauses: &[OpenClause]) -> Vec<ValueId> {
    clauses.iter().map(|&(entry, _)| module[entry].results[0]).collect()
}

impl DirectiveRaiser<'_, '_> {
    /// Emits the entry operation for `operand`, which is the variable of `argument`, before `anchor`.
    pub fn emit_data_entry(
        &mut self,
        argument: MarkedArgument<'_>,
        operand: &ClauseOperand,
        anchor: OpId,
    ) -> OpenClause {
        let directive = self.directive.kind;
        let clause = argument.clause;
        let ops = select_clause_ops(directive, clause.kind);
        let entry =
            operand.emit_entry(&mut self.create_builder(anchor, argument.syntax.get_position()), ops.entry, ops.name);
        let operation = &mut self.module[entry];
        if operand.is_indirect && directive != DirectiveKind::Update && clause.kind != ClauseKind::Deviceptr {
            operation.set_operands(acc::VAR_PTR_PTR, &[operand.address]);
        }
        let is_structured = directive.is_construct() || directive == DirectiveKind::Declare;
        operation.attributes.insert(acc::STRUCTURED, Attribute::Bool(is_structured));
        if clause.kind == ClauseKind::Reduction {
            operation.attributes.insert(acc::IMPLICIT, Attribute::Bool(true));
        } else if !clause.modifiers.is_empty() {
            let modifiers = Attribute::from_enum_case("acc.data_clause_modifier", clause.modifiers.join(","));
            operation.attributes.insert(acc::MODIFIERS, modifiers);
        }
        (entry, ops.exit)
    }

    /// Emits the entry operations of all data clauses before `anchor`.
    pub fn emit_data_entries(&mut self, anchor: OpId) -> Result<Vec<OpenClause>> {
        let mut clauses = Vec::new();
        for argument in self.list_arguments(is_data_clause) {
            let operand = self.decode_operand(argument, anchor)?;
            clauses.push(self.emit_data_entry(argument, &operand, anchor));
        }
        Ok(clauses)
    }

    /// Raises `enter data`, `exit data` or `update`.
    pub fn raise_data_directive(&mut self, begin: OpId) -> Result {
        let kind = match self.directive.kind {
            DirectiveKind::EnterData => AccEnterData,
            DirectiveKind::ExitData => AccExitData,
            _ => AccUpdate,
        };
        let clauses = self.emit_data_entries(begin)?;
        let op = self.emit_directive_op(kind, begin)?;
        let results = list_results(self.module, &clauses);
        self.module[op].set_operands(acc::DATA_OPERANDS, &results);
        emit_exit_ops(self.module, &clauses, begin);
        Ok(())
    }
}
