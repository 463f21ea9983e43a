//! The `declare` directive. A global is mapped for the whole program, and a local variable until the end of its scope.

use super::data::{emit_exit_ops, is_data_clause, list_results, select_clause_ops};
use super::directive::{DirectiveRaiser, MarkedArgument};
use super::expression::find_constant;
use super::operand::ClauseOperand;
use super::{Result, create_location};
use crate::frontend::clang::marker;
use crate::frontend::directive::{ClauseKind, DirectiveKind};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Attributes, OpBuilder, OpId, TypeKind, acc, llvm, symbol};

impl DirectiveRaiser<'_, '_> {
    pub fn raise_declare(&mut self, begin: OpId) -> Result {
        let function_symbol = self.module[self.function.op].get_attribute(symbol::NAME).unwrap_or_default();
        let is_in_function = !function_symbol.contains(marker::DECLARE_FUNCTION);
        let mut clauses = Vec::new();
        for (index, argument) in self.list_arguments(is_data_clause).into_iter().enumerate() {
            let kind = argument.clause.kind;
            let position = argument.syntax.get_position();
            let operand = self.decode_operand(argument, begin)?;
            let address = self.module.get_defining_op(operand.address);
            let global =
                address.and_then(|op| self.globals.get(op.get_attribute(llvm::GLOBAL_NAME)?)).map(|global| global.op);
            let is_local_clause = matches!(kind, ClauseKind::Copy | ClauseKind::Copyout | ClauseKind::Present);
            match global {
                _ if is_local_clause && !is_in_function => {
                    return Err(argument
                        .clause
                        .position
                        .create_error(format!("`declare {kind}` must be inside a function")));
                }
                Some(global) if kind == ClauseKind::Deviceptr && !is_in_function => self.mark_global(global, kind),
                Some(global) if !is_local_clause && !operand.is_indirect => {
                    self.mark_global(global, kind);
                    self.emit_constructor(argument, operand, index)?;
                }
                _ if kind == ClauseKind::Link => return Err(position.create_error("`link` needs a global variable")),
                _ if is_in_function => clauses.push(self.emit_data_entry(argument, &operand, begin)),
                _ => {
                    return Err(
                        position.create_unsupported_error("a member or a pointer's target in a global `declare`")
                    );
                }
            }
        }
        if clauses.is_empty() {
            return Ok(());
        }
        let results = list_results(self.module, &clauses);
        let token_type = self.module.types.intern(TypeKind::DeclareToken);
        let token =
            self.create_builder(begin, &self.directive.position).emit_value(AccDeclareEnter, &results, token_type);
        for &end in &self.markers.ends {
            if self.is_reachable(end) {
                let exit = OpBuilder::before(self.module, end).emit_op(AccDeclareExit, &[token], &[]);
                self.module[exit].set_operands(acc::DATA_OPERANDS, &results);
                emit_exit_ops(self.module, &clauses, end);
            }
        }
        Ok(())
    }

    fn mark_global(&mut self, global: OpId, clause: ClauseKind) {
        let name = select_clause_ops(DirectiveKind::Declare, clause).name;
        let mut fields = Attributes::default();
        fields.insert(acc::DATA_CLAUSE, Attribute::from_enum_case("acc.data_clause", name));
        self.module[global].attributes.insert(acc::DECLARE, Attribute::Struct { name: "acc.declare".into(), fields });
    }

    /// Emits the `acc.global_ctor` that maps the global `operand`, which is the directive's variable at `index`.
    fn emit_constructor(&mut self, argument: MarkedArgument<'_>, mut operand: ClauseOperand, index: usize) -> Result {
        let position = argument.syntax.get_position();
        let location = create_location(self.module, position);
        let unit = self.module[self.function.op].block().expect("a function is in its unit");
        let constructor = OpBuilder::at_end(self.module, unit, location).emit_op(AccGlobalCtor, &[], &[]);
        let name = Attribute::String(format!("{}:{index}", self.unique_name).into());
        self.module[constructor].attributes.insert(symbol::NAME, name);
        let region = self.module.append_region(constructor);
        let block = self.module.create_block();
        self.module.append_block(region, block);
        let terminator = OpBuilder::at_end(self.module, block, location).emit_op(AccTerminator, &[], &[]);

        let mut builder = OpBuilder::before(self.module, terminator);
        let attributes =
            builder.module.get_defining_op(operand.address).map(|op| op.attributes.clone()).unwrap_or_default();
        let pointer_type = builder.get_pointer_type();
        let address = builder.emit_op(LlvmMlirAddressof, &[], &[pointer_type]);
        builder.module[address].attributes = attributes;
        operand.address = builder.module[address].results[0];
        for dimension in &mut operand.dimensions {
            for value in [&mut dimension.lower, &mut dimension.length, &mut dimension.stride] {
                let constant = find_constant(builder.module, *value);
                let feature = "a section of a global in `declare` whose bounds are not constants";
                *value = builder.emit_i64(constant.ok_or_else(|| position.create_unsupported_error(feature))?);
            }
        }
        let clause = self.emit_data_entry(argument, &operand, terminator);
        let token_type = self.module.types.intern(TypeKind::DeclareToken);
        let results = list_results(self.module, &[clause]);
        OpBuilder::before(self.module, terminator).emit_value(AccDeclareEnter, &results, token_type);
        Ok(())
    }
}
