//! Emits the clauses and the region of a compute construct.

use smallvec::SmallVec;

use super::exporter::{LoopIndices, MlirExporter};
use crate::ir::OpKind::*;
use crate::ir::keys::{self, AttributeKey, OperandGroup};
use crate::ir::{Attribute, OpId, ValueId, acc};
use crate::testgen::sequence::*;

pub fn get_level_key(level: LevelClause) -> AttributeKey<keys::Array> {
    match level {
        LevelClause::Vector => acc::VECTOR,
        LevelClause::Worker => acc::WORKER,
        LevelClause::Gang => acc::GANG,
    }
}

pub fn get_schedule_key(schedule: LoopSchedule) -> AttributeKey<keys::Array> {
    match schedule {
        LoopSchedule::Seq => acc::SEQ,
        LoopSchedule::Auto => acc::AUTO,
        LoopSchedule::Independent => acc::INDEPENDENT,
    }
}

/// Returns the schedule that `acc.loop` needs if the source names none.
pub fn get_default_schedule(construct: ComputeConstruct, kernel: &KernelOptions) -> LoopSchedule {
    match construct {
        ComputeConstruct::Kernels => LoopSchedule::Auto,
        ComputeConstruct::Serial if kernel.levels.is_empty() && !kernel.has_tile() => LoopSchedule::Seq,
        _ => LoopSchedule::Independent,
    }
}

impl MlirExporter {
    /// Completes `op`. `results` are those of the data entry operations of `directive`.
    pub fn emit_compute_region(
        &mut self,
        op: OpId,
        construct: ComputeConstruct,
        body: ArrayAssignment,
        directive: &SequenceDirective,
        results: &[ValueId],
    ) {
        let kernel = &directive.kernel;
        let mut resolve_variable = |name| match directive.clauses.iter().position(|clause| clause.data.name == name) {
            Some(index) => results[index],
            None => self.emit_reference(name),
        };
        let root = resolve_variable(body.data.name.get_root());
        let mut scalar = kernel.scalar.map(|scalar| (scalar, resolve_variable(scalar.name)));
        self.add_construct_clauses(op, kernel);
        if let Some((usage, variable)) = &mut scalar
            && (kernel.is_firstprivate
                || kernel.has_construct_private(construct)
                || kernel.has_construct_reduction(construct))
        {
            *variable = self.add_privatizing_clause(op, *usage, *variable);
        }
        if directive.kernel_bug == Some(KernelBug::AssignedReduction) {
            self.add_faulty_reduction(op);
        }
        self.builder.open_block();
        let array = self.emit_member_loads(root, body.data.name);
        match directive.kernel_bug {
            Some(bug) => self.emit_faulty_kernel(bug, array, body),
            None => {
                let schedule = kernel.schedule.unwrap_or(get_default_schedule(construct, kernel));
                let loop_op = self.create_loop_op(body.data, kernel, schedule);
                if let Some((usage, variable)) = &mut scalar
                    && matches!(usage.operation, ScalarOperation::Private | ScalarOperation::Reduce(_))
                    && !kernel.has_construct_private(construct)
                {
                    *variable = self.add_privatizing_clause(loop_op, *usage, *variable);
                    if !kernel.is_separate {
                        self.mark_combined(op, loop_op, construct);
                    }
                }
                self.emit_loop_body(loop_op, body.data, kernel, |exporter, indices| {
                    let element = exporter.emit_element_assignment(array, indices, body);
                    if let Some((usage, variable)) = scalar
                        && let Some(value) = exporter.emit_scalar_operation(usage.operation, variable, element)
                    {
                        exporter.builder.emit_store(value, array, indices);
                    }
                });
            }
        }
        let terminator = if construct == ComputeConstruct::Kernels { AccTerminator } else { AccYield };
        self.builder.close_region(op, Some(terminator));
    }

    fn mark_combined(&mut self, construct_op: OpId, loop_op: OpId, construct: ComputeConstruct) {
        let case = format!("{}_loop", <&str>::from(construct));
        let module = &mut self.builder.module;
        module[construct_op].attributes.insert(acc::COMBINED, Attribute::Unit);
        module[loop_op].attributes.insert(acc::COMBINED, Attribute::from_enum_case("acc.combined_constructs", case));
    }

    fn add_construct_clauses(&mut self, op: OpId, kernel: &KernelOptions) {
        if let Some(condition) = kernel.self_condition {
            let value = self.emit_condition(condition);
            self.builder.module[op].set_operands(acc::SELF_COND, &[value]);
        }
        if let Some(default) = kernel.default {
            let value = Attribute::from_enum_case("acc.defaultvalue", default.to_string());
            self.builder.module[op].attributes.insert(acc::DEFAULT, value);
        }
        let launch_keys = [
            (acc::NUM_GANGS, acc::NUM_GANGS_DEVICE_TYPES),
            (acc::NUM_WORKERS, acc::NUM_WORKERS_DEVICE_TYPES),
            (acc::VECTOR_LENGTH, acc::VECTOR_LENGTH_DEVICE_TYPES),
        ];
        for (keys, size) in launch_keys.into_iter().zip(kernel.launch_sizes) {
            if let Some(size) = size {
                self.append_clause_argument(op, keys, "none", size);
            }
        }
        match kernel.device_type {
            Some((device_type, DeviceTypeClause::Async(queue))) => {
                self.append_clause_argument(
                    op,
                    (acc::ASYNC_OPERANDS, acc::ASYNC_DEVICE_TYPES),
                    device_type.into(),
                    queue,
                );
            }
            Some((device_type, DeviceTypeClause::NumGangs(count))) => {
                self.append_clause_argument(op, launch_keys[0], device_type.into(), count);
            }
            None => {}
        }
        let gang_clause_count = self.builder.module[op].get_operands(acc::NUM_GANGS).len();
        if gang_clause_count > 0 {
            let segments = Attribute::DenseArray(self.builder.i32_type, vec![1; gang_clause_count]);
            self.builder.module[op].attributes.insert(acc::NUM_GANGS_SEGMENTS, segments);
        }
    }

    /// Appends `argument` to the operands in `group`, and `device_type` to the list of their device types.
    fn append_clause_argument(
        &mut self,
        op: OpId,
        (group, key): (OperandGroup, AttributeKey<keys::Array>),
        device_type: &'static str,
        argument: u8,
    ) {
        let value = self.builder.intern_integer(argument.into(), self.builder.i32_type);
        let operation = &mut self.builder.module[op];
        operation.set_operands(group, &[operation.get_operands(group), &[value]].concat());
        let mut device_types = operation.get_attribute(key).to_vec();
        device_types.push(Attribute::from_enum_case("acc.device_type", device_type));
        operation.attributes.insert(key, Attribute::Array(device_types));
    }

    /// Creates the `acc.loop` for the associated loops over `data`. It has no region yet.
    pub fn create_loop_op(&mut self, data: DataReference, kernel: &KernelOptions, schedule: LoopSchedule) -> OpId {
        let builder = &mut self.builder;
        let loop_count = kernel.count_associated_loops();
        let mut step = builder.intern_integer(kernel.control.step.into(), builder.index_type);
        if kernel.control.has_variable_step {
            let one = builder.intern_variable_one();
            step = builder.emit_binary(ArithMuli, step, one);
        }
        let mut lower_bounds = LoopIndices::new();
        let mut upper_bounds = LoopIndices::new();
        for (control, range) in kernel.iter_loops(data).take(loop_count) {
            let (first, limit) = control.compute_bounds(range);
            lower_bounds.push(builder.intern_integer(first, builder.index_type));
            upper_bounds.push(builder.intern_integer(limit, builder.index_type));
        }
        let mut tile_sizes = SmallVec::<_, MAX_RANK>::new();
        if let Some(LoopNest::Tile { count, sizes }) = kernel.nest {
            for &size in &sizes[..count] {
                tile_sizes.push(builder.intern_integer(if size == 0 { -1 } else { size.into() }, builder.i32_type));
            }
        }
        let i1_type = builder.i1_type;
        let i32_type = builder.i32_type;
        let i64_type = builder.i64_type;
        let mut op = builder
            .create_op(AccLoop, &[])
            .with_operands(acc::LOWERBOUND, &lower_bounds)
            .with_operands(acc::UPPERBOUND, &upper_bounds)
            .with_operands(acc::STEP, &[step; MAX_RANK][..loop_count])
            .with_operands(acc::TILE_OPERANDS, &tile_sizes)
            .with_attribute(get_schedule_key(schedule), Attribute::create_default_device_types());
        for level in kernel.levels {
            op = op.with_attribute(get_level_key(level), Attribute::create_default_device_types());
        }
        if kernel.control.is_inclusive {
            op = op.with_attribute(acc::INCLUSIVE_UPPERBOUND, Attribute::DenseArray(i1_type, vec![1; loop_count]));
        }
        match kernel.nest {
            Some(LoopNest::Collapse(count)) => op
                .with_attribute(acc::COLLAPSE, Attribute::Array(vec![Attribute::Integer(count as i128, i64_type)]))
                .with_attribute(acc::COLLAPSE_DEVICE_TYPES, Attribute::create_default_device_types()),
            Some(LoopNest::Tile { count, .. }) => op
                .with_attribute(acc::TILE_SEGMENTS, Attribute::DenseArray(i32_type, vec![count as i64]))
                .with_attribute(acc::TILE_DEVICE_TYPES, Attribute::create_default_device_types()),
            None => op,
        }
        .id
    }

    /// Gives `loop_op` its region, with the loops that are not associated, and appends it.
    pub fn emit_loop_body(
        &mut self,
        loop_op: OpId,
        data: DataReference,
        kernel: &KernelOptions,
        emit_body: impl FnOnce(&mut Self, &[ValueId]),
    ) {
        let loop_count = kernel.count_associated_loops();
        self.builder.open_block();
        let indices = (0..loop_count).map(|_| self.builder.add_block_argument(self.builder.index_type)).collect();
        self.emit_sequential_loops(
            kernel.iter_loops(data).skip(loop_count).map(|(_, range)| range),
            indices,
            emit_body,
        );
        self.builder.resume_op(loop_op).close_region(Some(AccYield)).append_to_current_block();
    }
}
