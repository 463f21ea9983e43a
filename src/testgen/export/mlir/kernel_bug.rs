//! Emits a compute region with a planted bug, and the functions, globals and recipes that it refers to.

use super::exporter::MlirExporter;
use super::kernel::get_level_key;
use crate::ir::OpKind::*;
use crate::ir::keys::{self, AttributeKey};
use crate::ir::{Attribute, FloatKind, OpId, TypeKind, ValueId, acc, func, symbol};
use crate::testgen::sequence::*;

impl MlirExporter {
    pub fn emit_faulty_kernel(&mut self, bug: KernelBug, array: ValueId, body: ArrayAssignment) {
        let mut kernel = KernelOptions::default();
        match bug {
            KernelBug::RoutineLevel { loop_level, .. } => kernel.levels |= loop_level,
            KernelBug::SecondGangLoop => kernel.levels |= LevelClause::Gang,
            _ => {}
        }
        let loop_op = self.create_loop_op(body.data, &kernel, LoopSchedule::Independent);
        self.emit_loop_body(loop_op, body.data, &kernel, |exporter, indices| {
            let element = exporter.emit_element_assignment(array, indices, body);
            match bug {
                KernelBug::HostLibraryCall => exporter.emit_host_library_call(),
                KernelBug::UndeclaredVariable => exporter.emit_routine_call(acc::SEQ, true),
                KernelBug::RoutineLevel { routine_level, .. } => {
                    exporter.emit_routine_call(get_level_key(routine_level), false)
                }
                KernelBug::AssignedReduction => {
                    let total = exporter.reduction_copy.expect("the construct has the clause");
                    exporter.builder.emit_store(element, total, &[]);
                }
                KernelBug::SecondGangLoop => {}
            }
        });
        if bug == KernelBug::SecondGangLoop {
            let loop_op = self.create_loop_op(body.data, &kernel, LoopSchedule::Independent);
            self.emit_loop_body(loop_op, body.data, &kernel, |Self { builder, .. }, indices| {
                let range = body.data.get_range();
                let index_sum = builder.intern_index(range.start + range.end - 1);
                let reversed = builder.emit_binary(ArithSubi, index_sum, indices[0]);
                let zero = builder.intern_integer(0, builder.i32_type);
                builder.emit_store(zero, array, &[reversed]);
            });
        }
    }

    fn emit_host_library_call(&mut self) {
        let result_type = self.builder.module.types.intern(TypeKind::Float(FloatKind::F64));
        self.emit_library_call("MPI_Wtime", &[], Some(result_type));
    }

    /// Defines the routine `get_offset` with the clause `level`, and calls it.
    fn emit_routine_call(&mut self, level: AttributeKey<keys::Array>, reads_global: bool) {
        let i32_type = self.builder.i32_type;
        self.builder.open_function();
        let result = if reads_global {
            let ty = self.builder.intern_memref_type(&[], i32_type, None);
            self.builder.create_global("offset", ty, Attribute::Unit).append_to_module();
            let address = self.builder.create_global_address("offset").append_with_result(ty);
            self.builder.emit_load(address, &[])
        } else {
            self.builder.intern_integer(0, i32_type)
        };
        self.builder.close_function("get_offset", Vec::new(), &[result]);
        self.builder
            .create_op(AccRoutine, &[])
            .with_attribute(symbol::NAME, Attribute::String("get_offset_routine".into()))
            .with_attribute(acc::FUNC_NAME, Attribute::Symbol("get_offset".into()))
            .with_attribute(level, Attribute::create_default_device_types())
            .append_to_module();
        let call =
            self.builder.create_op(FuncCall, &[]).with_attribute(func::CALLEE, Attribute::Symbol("get_offset".into()));
        call.append_with_result(i32_type);
    }

    /// Gives `construct` a `+` reduction of a new variable.
    pub fn add_faulty_reduction(&mut self, construct: OpId) {
        let total = self.builder.emit_scalar_variable(self.builder.i32_type);
        let zero = self.builder.emit_i32(0);
        self.builder.emit_store(zero, total, &[]);
        let scalar = ScalarUse { name: VariableName::U, operation: ScalarOperation::Reduce(ReductionOperator::Add) };
        self.reduction_copy = Some(self.add_privatizing_clause(construct, scalar, total));
    }
}
