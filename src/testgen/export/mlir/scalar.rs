//! Emits the operations of a kernel on its scalar, with their clauses and recipes.

use smol_str::{SmolStr, format_smolstr};

use super::exporter::MlirExporter;
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, OpId, Type, ValueId, acc, symbol};
use crate::testgen::sequence::{ReductionOperator, ScalarOperation, ScalarUse};

/// Returns the operation and the identity of `operator`.
fn describe_operator(operator: ReductionOperator) -> (OpKind, i32) {
    match operator {
        ReductionOperator::Add => (ArithAddi, 0),
        ReductionOperator::Mul => (ArithMuli, 1),
        ReductionOperator::Max => (ArithMaxsi, i32::MIN),
        ReductionOperator::Min => (ArithMinsi, i32::MAX),
        ReductionOperator::Iand => (ArithAndi, -1),
        ReductionOperator::Ior => (ArithOri, 0),
        ReductionOperator::Xor => (ArithXori, 0),
    }
}

impl MlirExporter {
    /// Gives `op` the `private`, `reduction` or else `firstprivate` clause for `variable`, and returns the copy.
    pub fn add_privatizing_clause(&mut self, op: OpId, scalar: ScalarUse, variable: ValueId) -> ValueId {
        let (kind, recipe_kind, group) = match scalar.operation {
            ScalarOperation::Private => (AccPrivate, AccPrivateRecipe, acc::PRIVATE_OPERANDS),
            ScalarOperation::Reduce(_) => (AccReduction, AccReductionRecipe, acc::REDUCTION_OPERANDS),
            _ => (AccFirstprivate, AccFirstprivateRecipe, acc::FIRSTPRIVATE_OPERANDS),
        };
        let ty = self.builder.module.type_of(variable);
        let recipe = match scalar.operation {
            ScalarOperation::Reduce(operator) => self.intern_recipe(recipe_kind, Some(operator), ty),
            _ => self.intern_recipe(recipe_kind, None, ty),
        };
        let clause = self.create_entry_op(kind, variable, scalar.name.as_str());
        let copy = clause.with_attribute(acc::RECIPE, Attribute::Symbol(recipe)).append_with_result(ty);
        self.builder.module[op].set_operands(group, &[copy]);
        copy
    }

    /// Returns the name of the recipe of `kind`. `operator` is that of a reduction.
    fn intern_recipe(&mut self, kind: OpKind, operator: Option<ReductionOperator>, ty: Type) -> SmolStr {
        let name = match operator {
            Some(operator) => format_smolstr!("reduction_{}", <&str>::from(operator)),
            None if kind == AccPrivateRecipe => "privatization".into(),
            None => "firstprivatization".into(),
        };
        if !self.declare_symbol(&name) {
            return name;
        }
        let builder = &mut self.builder;
        let recipe = builder
            .create_op(kind, &[])
            .with_attribute(symbol::NAME, Attribute::String(name.clone()))
            .with_attribute(symbol::TYPE, Attribute::Type(ty))
            .id;
        builder.open_block();
        builder.add_block_argument(ty);
        let copy = builder.create_op(MemrefAlloca, &[]).append_with_result(ty);
        if let Some(operator) = operator {
            let identity = builder.emit_i32(describe_operator(operator).1.into());
            builder.emit_store(identity, copy, &[]);
            let case = Attribute::from_enum_case("acc.reduction_operator", <&str>::from(operator));
            builder.module[recipe].attributes.insert(acc::REDUCTION_OPERATOR, case);
        }
        builder.create_op(AccYield, &[copy]).append_to_current_block();
        builder.close_region(recipe, None);

        if kind != AccPrivateRecipe {
            builder.open_block();
            let [original, copy] = [ty; 2].map(|ty| builder.add_block_argument(ty));
            let value = builder.emit_load(original, &[]);
            if let Some(operator) = operator {
                let term = builder.emit_load(copy, &[]);
                let result = builder.emit_binary(describe_operator(operator).0, value, term);
                builder.emit_store(result, original, &[]);
                builder.create_op(AccYield, &[original]).append_to_current_block();
            } else {
                builder.emit_store(value, copy, &[]);
                builder.create_op(AccTerminator, &[]).append_to_current_block();
            }
            builder.close_region(recipe, None);
        }
        // The empty region is the optional destructor.
        builder.module.append_region(recipe);
        builder.resume_op(recipe).append_to_module();
        name
    }

    /// Returns the new value of the array element, if `operation` changes it.
    pub fn emit_scalar_operation(
        &mut self,
        operation: ScalarOperation,
        variable: ValueId,
        element: ValueId,
    ) -> Option<ValueId> {
        let constant = self.builder.intern_integer(ScalarOperation::CONSTANT, self.builder.i32_type);
        match operation {
            ScalarOperation::Read | ScalarOperation::Count => {
                if operation == ScalarOperation::Count {
                    self.emit_accumulation(ArithAddi, variable, constant);
                }
                let value = self.builder.emit_load(variable, &[]);
                return Some(self.builder.emit_binary(ArithAddi, element, value));
            }
            ScalarOperation::Private => {
                let value = self.builder.emit_binary(ArithAddi, element, constant);
                self.builder.emit_store(value, variable, &[]);
                return Some(self.builder.emit_load(variable, &[]));
            }
            ScalarOperation::Reduce(operator) => {
                let term = if operator == ReductionOperator::Mul { constant } else { element };
                self.emit_accumulation(describe_operator(operator).0, variable, term);
            }
            ScalarOperation::AtomicUpdate => self.emit_atomic_addition(variable, element),
            ScalarOperation::AtomicWrite => {
                self.builder.create_op(AccAtomicWrite, &[variable, constant]).append_to_current_block()
            }
            ScalarOperation::AtomicRead | ScalarOperation::AtomicCapture => {
                let i32_type = self.builder.i32_type;
                let temporary = self.builder.emit_scalar_variable(i32_type);
                let is_capture = operation == ScalarOperation::AtomicCapture;
                if is_capture {
                    self.builder.open_block();
                    self.emit_atomic_addition(variable, constant);
                }
                let read = self.builder.create_op(AccAtomicRead, &[variable, temporary]);
                read.with_attribute(acc::ELEMENT_TYPE, Attribute::Type(i32_type)).append_to_current_block();
                if is_capture {
                    self.builder
                        .create_op(AccAtomicCapture, &[])
                        .close_region(Some(AccTerminator))
                        .append_to_current_block();
                }
                return Some(self.builder.emit_load(temporary, &[]));
            }
        }
        None
    }

    fn emit_accumulation(&mut self, kind: OpKind, variable: ValueId, term: ValueId) {
        let old_value = self.builder.emit_load(variable, &[]);
        let new_value = self.builder.emit_binary(kind, old_value, term);
        self.builder.emit_store(new_value, variable, &[]);
    }

    fn emit_atomic_addition(&mut self, variable: ValueId, term: ValueId) {
        let builder = &mut self.builder;
        builder.open_block();
        let old_value = builder.add_block_argument(builder.i32_type);
        let new_value = builder.emit_binary(ArithAddi, old_value, term);
        builder.create_op(AccYield, &[new_value]).append_to_current_block();
        builder.create_op(AccAtomicUpdate, &[variable]).close_region(None).append_to_current_block();
    }
}
