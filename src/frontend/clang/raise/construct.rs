//! Compute constructs, `data` and `host_data`, and the clauses that give a region other variables.

use super::Result;
use super::cfg::{Statement, get_terminator, list_operations, redirect_block, remove_unreachable_blocks};
use super::data::{OpenClause, emit_exit_ops, is_data_clause, list_results};
use super::directive::DirectiveRaiser;
use super::expression::{are_equivalent, replace_equivalent_uses};
use crate::frontend::directive::{ClauseKind, DirectiveKind};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, BlockId, OpBuilder, OpId, acc, source};

/// The temporary in which clang keeps the destination of a branch while destructors run. A function has only one.
const CLEANUP_DESTINATION: &str = "cleanup.dest.slot";

fn get_reduction_operator(operator: &str) -> &str {
    match operator {
        "+" | "-" => "add",
        "*" => "mul",
        "&" => "iand",
        "|" => "ior",
        "^" => "xor",
        "&&" => "land",
        "||" => "lor",
        name => name,
    }
}

impl DirectiveRaiser<'_, '_> {
    pub fn raise_construct(&mut self, begin: OpId) -> Result {
        let directive_kind = self.directive.kind;
        let mut statement = self.find_construct_statement()?;
        let begin_block = self.module[begin].block().expect("a reachable marker is in a block");
        let region = self.get_region();
        if directive_kind.has_loop() {
            statement = self.raise_loop(begin_block, &statement)?;
        }
        let (kind, terminator) = match directive_kind.get_compute_kind().unwrap_or(directive_kind) {
            DirectiveKind::Parallel => (AccParallel, AccYield),
            DirectiveKind::Serial => (AccSerial, AccYield),
            DirectiveKind::Kernels => (AccKernels, AccTerminator),
            DirectiveKind::Data => (AccData, AccTerminator),
            DirectiveKind::HostData => (AccHostData, AccTerminator),
            _ => {
                redirect_block(self.module, begin_block, statement.entry);
                remove_unreachable_blocks(self.module, region);
                return Ok(());
            }
        };
        let anchor = redirect_block(self.module, begin_block, statement.exit);
        let mut clauses = self.emit_data_entries(anchor)?;
        if kind.is_compute_construct() {
            self.emit_reduction_copies(&mut clauses, anchor)?;
        }
        let op = self.emit_directive_op(kind, anchor)?;
        let results = list_results(self.module, &clauses);
        self.module[op].set_operands(acc::DATA_OPERANDS, &results);
        emit_exit_ops(self.module, &clauses, anchor);
        let first_op = statement.move_into_op(self.module, region, op, terminator);
        remove_unreachable_blocks(self.module, region);
        // On a combined construct, `private` and `reduction` belong to the loop.
        let is_combined = directive_kind.has_loop();
        self.add_private_clauses(op, first_op, |clause| !is_combined || clause == ClauseKind::Firstprivate)?;
        if is_combined {
            self.module[op].attributes.insert(acc::COMBINED, Attribute::Unit);
        }
        if kind.is_compute_construct() {
            self.add_launch_sizes(op);
            self.copy_cleanup_destination(op, first_op);
        }
        Ok(())
    }

    /// A reduction variable of a compute construct is in an implicit `copy` clause, unless a data clause names it.
    fn emit_reduction_copies(&mut self, clauses: &mut Vec<OpenClause>, anchor: OpId) -> Result {
        let mapped_variables: Vec<_> =
            self.list_arguments(is_data_clause).into_iter().map(|other| self.get_value(other)).collect();
        for argument in self.list_arguments(|kind| kind == ClauseKind::Reduction) {
            let variable = self.get_value(argument);
            if !mapped_variables.iter().any(|&other| are_equivalent(self.module, variable, other)) {
                let operand = self.decode_operand(argument, anchor)?;
                clauses.push(self.emit_data_entry(argument, &operand, anchor));
            }
        }
        Ok(())
    }

    fn add_launch_sizes(&mut self, op: OpId) {
        let sizes = [
            (ClauseKind::NumGangs, acc::NUM_GANGS, acc::NUM_GANGS_DEVICE_TYPES, Some(acc::NUM_GANGS_SEGMENTS)),
            (ClauseKind::NumWorkers, acc::NUM_WORKERS, acc::NUM_WORKERS_DEVICE_TYPES, None),
            (ClauseKind::VectorLength, acc::VECTOR_LENGTH, acc::VECTOR_LENGTH_DEVICE_TYPES, None),
        ];
        for (clause, group, device_types, segments) in sizes {
            self.set_clause_values(op, group, &self.list_values(clause), device_types, segments);
        }
    }

    /// Adds the `private`, `firstprivate`, `reduction` and `use_device` clauses that satisfy `predicate` to `op`.
    ///
    /// Its region, which starts at `first_op`, then uses the results of their entry operations.
    pub fn add_private_clauses(&mut self, op: OpId, first_op: OpId, predicate: impl Fn(ClauseKind) -> bool) -> Result {
        for argument in self.list_arguments(predicate) {
            let (kind, name, group) = match argument.clause.kind {
                ClauseKind::Private => (AccPrivate, "acc_private", acc::PRIVATE_OPERANDS),
                ClauseKind::Firstprivate => (AccFirstprivate, "acc_firstprivate", acc::FIRSTPRIVATE_OPERANDS),
                ClauseKind::Reduction => (AccReduction, "acc_reduction", acc::REDUCTION_OPERANDS),
                ClauseKind::UseDevice => (AccUseDevice, "acc_use_device", acc::DATA_OPERANDS),
                _ => continue,
            };
            let position = argument.syntax.get_position();
            let operand = self.decode_operand(argument, op)?;
            if operand.dimensions.iter().any(|dimension| dimension.follows_pointer) {
                let feature = format!("a section of an array of pointers in `{}`", argument.clause.kind);
                return Err(position.create_unsupported_error(feature));
            }
            let mut builder = self.create_builder(op, position);
            let entry = operand.emit_entry(&mut builder, kind, name);
            let result = builder.module[entry].results[0];
            builder.append_operands(op, group, &[result]);
            if let [operator] = &argument.clause.modifiers[..] {
                let operator = Attribute::from_enum_case("acc.reduction_operator", get_reduction_operator(operator));
                self.module[entry].attributes.insert(acc::REDUCTION_OPERATOR, operator);
            }
            let replacement = operand.emit_replacement(&mut OpBuilder::before(self.module, first_op), entry);
            let blocks = self.module.op(op).region(0).to_vec();
            replace_equivalent_uses(self.module, &blocks, operand.address, replacement);
        }
        Ok(())
    }

    /// Gives the region of `op` its own [`CLEANUP_DESTINATION`], which it would otherwise capture.
    fn copy_cleanup_destination(&mut self, op: OpId, first_op: OpId) {
        let blocks = self.module.op(op).region(0).to_vec();
        let mut operands = list_operations(self.module, &blocks).into_iter().flat_map(|op| &op.operation().operands);
        let Some(&original) = operands.find(|&&value| self.module.get_value_name(value) == Some(CLEANUP_DESTINATION))
        else {
            return;
        };
        let ty = self.module.types.intern_integer(32);
        let copy = OpBuilder::before(self.module, first_op).emit_alloca(ty);
        self.module.set_defining_attribute(copy, source::TEMPORARY, Attribute::Unit);
        replace_equivalent_uses(self.module, &blocks, original, copy);
    }

    /// Replaces `statement` by `op`, which takes it as its region. Returns the new statement and the region's first op.
    pub fn wrap_statement(&mut self, predecessor: BlockId, statement: &Statement, op: OpId) -> (Statement, OpId) {
        let region = self.get_region();
        let block = self.module.create_block();
        self.module.append_block(region, block);
        let location = self.module[op].location;
        let mut builder = OpBuilder::at_end(self.module, block, location);
        builder.insert_op(op);
        builder.emit_branch(statement.exit, &[]);
        let branch = get_terminator(self.module, predecessor).id;
        self.module[branch].successors[1] = block;
        let first_op = statement.move_into_op(self.module, region, op, AccYield);
        (Statement { entry: block, exit: statement.exit, blocks: vec![block], escapes: Vec::new() }, first_op)
    }
}
