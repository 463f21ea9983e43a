//! Exports a test case as MLIR. An array is a memref, and a record is a rank-0 memref that holds its pointer member.

mod builder;
mod call;
mod directive;
mod exporter;
mod kernel;
mod kernel_bug;
mod scalar;

use crate::ir::OpKind::*;
use crate::ir::{Attribute, Attributes, Module, Type, TypeKind, ValueId, acc, symbol};
use crate::testgen::sequence::*;
use builder::ModuleBuilder;
use exporter::{LoopIndices, MlirExporter, MlirScope};
pub use kernel::{get_default_schedule, get_level_key, get_schedule_key};

/// The operations of `statements[index]` have the line number `index + 1`.
pub fn build_module(statements: &[SequenceStatement]) -> Module {
    let mut exporter = MlirExporter::new(ModuleBuilder::with_capacity(7 * statements.len() + 32));
    exporter.builder.open_function();
    exporter.declare_variables(collect_used_variables(statements));
    if uses_variable_one(statements) {
        exporter.define_variable_one();
    }
    if uses_buffer(statements) {
        exporter.buffer = Some(exporter.builder.emit_scalar_variable(exporter.builder.index_type));
    }
    for (line, statement) in (1..).zip(statements) {
        exporter.builder.line = line;
        exporter.emit_statement(statement);
    }
    exporter.builder.close_function("main", Vec::new(), &[]);
    exporter.builder.into_module()
}

impl MlirExporter {
    fn declare_variables(&mut self, mut variables: VariableSet) {
        use VariableName::*;
        let array_type = self.builder.intern_memref_type(&[ARRAY_LEN], self.builder.i32_type, None);
        let record_type = self.builder.intern_memref_type(&[], array_type, None);
        let outer_record_type = self.builder.intern_memref_type(&[], record_type, None);
        if variables.contains(R) {
            variables.insert(Rq);
        }
        for name in variables {
            let storage = match name {
                G | E | L | D => self.define_global(name, array_type),
                A | B => self.builder.create_op(MemrefAlloca, &[]).append_with_result(array_type),
                C | Rq => self.builder.create_op(MemrefAlloc, &[]).append_with_result(array_type),
                P | R | S => self.builder.create_op(MemrefAlloca, &[]).append_with_result(record_type),
                T => self.builder.create_op(MemrefAlloca, &[]).append_with_result(outer_record_type),
                M | W | U | V => {
                    let ty = self.builder.intern_memref_type(name.get_shape(), self.builder.i32_type, None);
                    self.builder.create_op(MemrefAlloca, &[]).append_with_result(ty)
                }
                Sp | Th | Thp | X => continue,
            };
            self.bind_variable(name, storage);
        }
        for (record, target) in [(R, Rq), (T, S)] {
            if variables.contains(record) {
                self.emit_association(record, target);
            }
        }
    }

    fn emit_association(&mut self, pointer: VariableName, target: VariableName) {
        self.builder.emit_store(self.get_storage(target), self.get_storage(pointer), &[]);
    }

    /// Returns an initial value with `shape`, each of whose elements has `bytes`.
    fn create_splat(&mut self, shape: Vec<i64>, element: Type, bytes: &[u8]) -> Attribute {
        Attribute::DenseElements(self.builder.module.types.intern(TypeKind::Tensor { shape, element }), bytes.into())
    }

    fn define_variable_one(&mut self) {
        let index_type = self.builder.index_type;
        let ty = self.builder.intern_memref_type(&[], index_type, None);
        let value = self.create_splat(Vec::new(), index_type, &1i64.to_le_bytes());
        self.builder.create_global("one", ty, value).append_to_module();
    }

    /// Defines a module array, with the global constructor that implements its `declare` directive.
    fn define_global(&mut self, name: VariableName, ty: Type) -> ValueId {
        let entry_kind = match name {
            VariableName::E => AccCopyin,
            VariableName::L => AccDeclareLink,
            VariableName::D => AccDeclareDeviceResident,
            _ => AccCreate,
        };
        let mut fields = Attributes::default();
        fields.insert(acc::DATA_CLAUSE, Attribute::from_enum_case("acc.data_clause", entry_kind.get_data_clauses()[0]));
        let declare = Attribute::Struct { name: "acc.declare".into(), fields };
        let initial_value = if entry_kind == AccCopyin {
            self.create_splat(vec![ARRAY_LEN as i64], self.builder.i32_type, &(INITIAL_VALUE as i32).to_le_bytes())
        } else {
            Attribute::Unit
        };
        let symbol = name.as_str();
        self.builder
            .create_global(symbol, ty, initial_value)
            .with_attribute(acc::DECLARE, declare.clone())
            .append_to_module();

        self.builder.open_block();
        let address =
            self.builder.create_global_address(symbol).with_attribute(acc::DECLARE, declare).append_with_result(ty);
        let result = self.create_entry_op(entry_kind, address, symbol).append_with_result(ty);
        let token_type = self.builder.module.types.intern(TypeKind::DeclareToken);
        self.builder.create_op(AccDeclareEnter, &[result]).append_with_result(token_type);
        self.builder
            .create_op(AccGlobalCtor, &[])
            .with_attribute(symbol::NAME, Attribute::String(format!("{symbol}_constructor").into()))
            .close_region(Some(AccTerminator))
            .append_to_module();
        self.builder.create_global_address(symbol).append_with_result(ty)
    }

    /// Emits host loops over `data`. `emit_body` receives the variable and the indices.
    fn emit_host_loop(&mut self, data: DataReference, emit_body: impl FnOnce(&mut Self, ValueId, &[ValueId])) {
        let array = self.emit_reference(data.name);
        if data.name.get_rank() == 1 && data.count_elements() == 1 {
            let index = self.builder.intern_index(data.get_range().start);
            return emit_body(self, array, &[index]);
        }
        let ranges = KernelOptions::default().iter_loops(data).map(|(_, range)| range);
        self.emit_sequential_loops(ranges, LoopIndices::new(), |exporter, indices| emit_body(exporter, array, indices));
    }

    fn close_scope(&mut self) {
        let MlirScope { construct, exit_ops, call, saved_pointer, host_data } =
            self.scopes.pop().expect("a scope is open");
        if let Some(construct) = construct {
            self.builder.resume_op(construct).close_region(Some(AccTerminator)).append_to_current_block();
        }
        self.append_exit_ops(&exit_ops);
        if let Some((call_op, name)) = call {
            let dummy_type = self.builder.module.type_of(self.builder.module[call_op].operands[0]);
            self.builder.close_function(&name, vec![dummy_type], &[]);
            self.builder.resume_op(call_op).append_to_current_block();
        }
        if let Some(op) = host_data {
            self.builder.resume_op(op).close_region(Some(AccTerminator)).append_to_current_block();
        }
        self.cached_pointer = saved_pointer;
    }

    fn emit_statement(&mut self, statement: &SequenceStatement) {
        let i32_type = self.builder.i32_type;
        match *statement {
            // `acc_attach` cannot take a memref's descriptor, so its call is exported as the equivalent directive.
            SequenceStatement::Directive(ref directive)
                if directive.is_routine_call && directive.clauses[0].is_reference_counted() =>
            {
                self.emit_data_routine(&directive.get_routine_name(), directive.clauses[0].data, directive.queue, None);
            }
            SequenceStatement::Memory(call) => self.emit_memory_call(call),
            SequenceStatement::Directive(ref directive) => self.emit_directive(directive),
            SequenceStatement::Call(call) => self.open_procedure(call),
            SequenceStatement::End => self.close_scope(),
            SequenceStatement::Assign(assignment) => {
                self.emit_host_loop(assignment.data, |exporter, array, indices| {
                    exporter.emit_element_assignment(array, indices, assignment);
                })
            }
            SequenceStatement::Associate { pointer, target } => {
                self.association_count += usize::from(pointer == VariableName::P);
                self.emit_association(pointer.get_root(), target);
            }
            SequenceStatement::Print(data) => self.emit_host_loop(data, |exporter, array, indices| {
                let element = exporter.builder.emit_load(array, indices);
                exporter.builder.create_op(VectorPrint, &[element]).append_to_current_block();
            }),
            SequenceStatement::IsPresent(data) => {
                let is_present = self.emit_data_routine("acc_is_present", data, None, Some(i32_type));
                self.builder.create_op(VectorPrint, is_present.as_slice()).append_to_current_block();
            }
            SequenceStatement::SetDevice(device) => {
                let device_number = self.builder.intern_integer(device as i64, i32_type);
                self.builder
                    .create_op(AccSet, &[])
                    .with_operands(acc::DEVICE_NUM, &[device_number])
                    .append_to_current_block();
            }
        }
    }
}
