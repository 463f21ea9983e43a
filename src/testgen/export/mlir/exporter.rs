//! The state of an MLIR export, with the emission of variable references and assignments.

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::builder::ModuleBuilder;
use crate::ir::OpKind::*;
use crate::ir::{OpId, ValueId};
use crate::testgen::sequence::{ArrayAssignment, Condition, ElementRange, MAX_RANK, VariableName};

/// The data exit operations to append after a directive.
pub type PendingExitOps = SmallVec<OpId, 3>;

/// The variables of the enclosing loops, outermost first.
pub type LoopIndices = SmallVec<ValueId, MAX_RANK>;

/// A loaded value of the pointer P. It is reused, because a second load would be a distinct variable in the IR.
#[derive(Clone, Copy)]
pub struct CachedPointer {
    value: ValueId,
    /// [`MlirExporter::association_count`] at the time of the load.
    association_count: usize,
}

/// An open `data` construct or procedure.
pub struct MlirScope {
    pub construct: Option<OpId>,
    pub exit_ops: PendingExitOps,
    /// The call operation and the callee's name.
    pub call: Option<(OpId, SmolStr)>,
    /// [`MlirExporter::cached_pointer`] on entry to the scope.
    pub saved_pointer: Option<CachedPointer>,
    /// The `acc.host_data` around the call.
    pub host_data: Option<OpId>,
}

pub struct MlirExporter {
    pub builder: ModuleBuilder,
    pub variables: [Option<ValueId>; VariableName::X as usize + 1],
    pub cached_pointer: Option<CachedPointer>,
    /// The number of associations of P so far.
    pub association_count: usize,
    /// The index of the dummy argument's first element in the actual argument.
    pub dummy_offset: usize,
    pub scopes: Vec<MlirScope>,
    /// The runtime routines and the recipes that the module has.
    pub declared_symbols: Vec<SmolStr>,
    /// The variable that holds the result of `acc_malloc`.
    pub buffer: Option<ValueId>,
    pub procedure_count: usize,
    /// The private copy of `total`, for [`KernelBug::AssignedReduction`](crate::testgen::sequence::KernelBug).
    pub reduction_copy: Option<ValueId>,
}

impl MlirExporter {
    pub fn new(builder: ModuleBuilder) -> Self {
        Self {
            builder,
            variables: Default::default(),
            cached_pointer: None,
            association_count: 0,
            dummy_offset: 0,
            scopes: Vec::new(),
            declared_symbols: Vec::new(),
            buffer: None,
            procedure_count: 0,
            reduction_copy: None,
        }
    }

    pub fn bind_variable(&mut self, name: VariableName, value: ValueId) {
        self.builder.module.set_value_name(value, name.get_last_component());
        self.variables[name as usize] = Some(value);
    }

    pub fn get_storage(&self, name: VariableName) -> ValueId {
        self.variables[name as usize].expect("every used variable is declared")
    }

    /// Returns the memref that `name` currently designates.
    pub fn emit_reference(&mut self, name: VariableName) -> ValueId {
        if name != VariableName::P {
            return self.emit_member_loads(self.get_storage(name.get_root()), name);
        }
        if let Some(cached) = self.cached_pointer
            && cached.association_count == self.association_count
        {
            return cached.value;
        }
        let value = self.builder.emit_load(self.get_storage(name), &[]);
        self.cached_pointer = Some(CachedPointer { value, association_count: self.association_count });
        value
    }

    /// Dereferences the pointer members between `root` and `name`.
    pub fn emit_member_loads(&mut self, root: ValueId, name: VariableName) -> ValueId {
        let Some(parent) = name.get_parent() else { return root };
        let record = self.emit_member_loads(root, parent);
        self.builder.emit_load(record, &[])
    }

    /// Records the symbol `name`, and returns whether the caller must define it.
    pub fn declare_symbol(&mut self, name: &str) -> bool {
        let is_new = !self.declared_symbols.iter().any(|declared| declared == name);
        if is_new {
            self.declared_symbols.push(name.into());
        }
        is_new
    }

    pub fn emit_condition(&mut self, Condition { value, is_variable }: Condition) -> ValueId {
        let builder = &mut self.builder;
        if !is_variable {
            return builder.intern_integer(value.into(), builder.i1_type);
        }
        let one = builder.intern_variable_one();
        let zero = builder.intern_index(0);
        builder.emit_comparison(if value { "sgt" } else { "slt" }, one, zero)
    }

    /// Emits an `scf.for` for each of `ranges`, inside the loops of `indices`. `emit_body` receives all indices.
    pub fn emit_sequential_loops(
        &mut self,
        ranges: impl Iterator<Item = ElementRange>,
        mut indices: LoopIndices,
        emit_body: impl FnOnce(&mut Self, &[ValueId]),
    ) {
        let mut loops = SmallVec::<_, MAX_RANK>::new();
        for range in ranges {
            loops.push([range.start, range.end, 1].map(|index| self.builder.intern_index(index)));
            self.builder.open_block();
            indices.push(self.builder.add_block_argument(self.builder.index_type));
        }
        emit_body(self, &indices);
        for bounds in loops.iter().rev() {
            self.builder.create_op(ScfFor, bounds).close_region(Some(ScfYield)).append_to_current_block();
        }
    }

    /// Returns the value that is stored.
    pub fn emit_element_assignment(
        &mut self,
        array: ValueId,
        indices: &[ValueId],
        assignment: ArrayAssignment,
    ) -> ValueId {
        let builder = &mut self.builder;
        let i32_type = builder.i32_type;
        let base = if assignment.reads_old_value {
            Some(builder.emit_load(array, indices))
        } else {
            let sum = indices.iter().copied().reduce(|sum, index| builder.emit_binary(ArithAddi, sum, index));
            sum.map(|sum| builder.create_op(ArithIndexCast, &[sum]).append_with_result(i32_type))
        };
        let addend = builder.intern_integer(assignment.addend, i32_type);
        let value = base.map_or(addend, |base| builder.emit_binary(ArithAddi, base, addend));
        builder.emit_store(value, array, indices);
        value
    }

    pub fn append_exit_ops(&mut self, exit_ops: &[OpId]) {
        for &op in exit_ops {
            self.builder.resume_op(op).append_to_current_block();
        }
    }
}
