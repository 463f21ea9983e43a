//! Emits calls of runtime routines and of procedures.

use smallvec::SmallVec;

use super::exporter::{MlirExporter, MlirScope, PendingExitOps};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, OpId, StridedLayout, Type, ValueId, acc, func, memref, symbol};
use crate::testgen::sequence::*;

impl MlirExporter {
    /// Returns the host address of the first element of `data`.
    fn emit_address(&mut self, data: DataReference) -> ValueId {
        let array = self.emit_reference(data.name);
        let dummy_offset = if data.name == VariableName::X { self.dummy_offset } else { 0 };
        let start = data.get_range().start * data.name.get_row_len() + dummy_offset;
        let builder = &mut self.builder;
        let index_type = builder.index_type;
        let base = builder.create_op(MemrefExtractAlignedPointerAsIndex, &[array]).append_with_result(index_type);
        if start == 0 {
            return base;
        }
        let offset = builder.intern_index(ELEMENT_BYTES * start);
        builder.emit_binary(ArithAddi, base, offset)
    }

    fn intern_byte_count(&mut self, data: DataReference) -> ValueId {
        self.builder.intern_index(ELEMENT_BYTES * data.count_elements())
    }

    /// Calls the C routine `name`, and returns its result if it has a `result_type`.
    pub fn emit_library_call(
        &mut self,
        name: &str,
        arguments: &[ValueId],
        result_type: Option<Type>,
    ) -> Option<ValueId> {
        if self.declare_symbol(name) {
            let inputs = arguments.iter().map(|&argument| self.builder.module.type_of(argument)).collect();
            self.declare_function(name, inputs, result_type);
        }
        let call =
            self.builder.create_op(FuncCall, arguments).with_attribute(func::CALLEE, Attribute::Symbol(name.into()));
        let Some(ty) = result_type else {
            call.append_to_current_block();
            return None;
        };
        Some(call.append_with_result(ty))
    }

    /// Calls the C routine `name` with the address and the byte count of `data`.
    pub fn emit_data_routine(
        &mut self,
        name: &str,
        data: DataReference,
        queue: Option<u8>,
        result_type: Option<Type>,
    ) -> Option<ValueId> {
        let mut arguments = SmallVec::<_, 3>::from([self.emit_address(data), self.intern_byte_count(data)]);
        arguments.extend(queue.map(|queue| self.builder.intern_integer(queue.into(), self.builder.i32_type)));
        self.emit_library_call(name, &arguments, result_type)
    }

    pub fn emit_memory_call(&mut self, MemoryCall { routine, data }: MemoryCall) {
        let (name, parameters) = routine.get_signature();
        let index_type = self.builder.index_type;
        let buffer = self.buffer;
        let get_buffer = || buffer.expect("a program that uses `buffer` allocates it");
        let mut arguments = SmallVec::<_, 5>::new();
        for &parameter in parameters {
            arguments.extend(match parameter {
                MemoryArgument::Buffer => Some(self.builder.emit_load(get_buffer(), &[])),
                MemoryArgument::HostAddress => Some(self.emit_address(data)),
                MemoryArgument::DeviceAddress => {
                    let address = self.emit_address(data);
                    self.emit_library_call("acc_deviceptr", &[address], Some(index_type))
                }
                MemoryArgument::ByteCount => Some(self.intern_byte_count(data)),
                MemoryArgument::DeviceNumber(number) => {
                    Some(self.builder.intern_integer(number as i64, self.builder.i32_type))
                }
            });
        }
        let result_type = (routine == MemoryRoutine::Malloc).then_some(index_type);
        if let Some(address) = self.emit_library_call(name, &arguments, result_type) {
            self.builder.emit_store(address, get_buffer(), &[]);
        }
    }

    /// Opens the region of an `acc.host_data`, and returns the operation and the address that it gives `actual`.
    fn open_host_data(&mut self, host_data: HostData, actual: VariableName) -> (OpId, ValueId) {
        let variable = self.get_storage(actual);
        let ty = self.builder.module.type_of(variable);
        let address = self.create_entry_op(AccUseDevice, variable, actual.as_str()).append_with_result(ty);
        let condition = host_data.condition.map(|condition| self.emit_condition(condition));
        let mut op = self
            .builder
            .create_op(AccHostData, &[])
            .with_operands(acc::IF_COND, condition.as_slice())
            .with_operands(acc::DATA_OPERANDS, &[address]);
        if host_data.if_present {
            op = op.with_attribute(acc::IF_PRESENT, Attribute::Unit);
        }
        let op = op.id;
        self.builder.open_block();
        (op, address)
    }

    fn declare_function(&mut self, name: &str, inputs: Vec<Type>, result_type: Option<Type>) {
        let function = self.builder.create_function(name, inputs, result_type.into_iter().collect());
        let function = function.with_attribute(symbol::VISIBILITY, Attribute::String("private".into())).id;
        self.builder.module.append_region(function);
        self.builder.resume_op(function).append_to_module();
    }

    pub fn open_procedure(&mut self, call: SequenceCall) {
        let layout = StridedLayout { offset: Some(call.offset as i64), strides: vec![Some(1)] };
        let dummy_type = self.builder.intern_memref_type(&[DUMMY_LEN], self.builder.i32_type, Some(layout));
        let i64_type = self.builder.i64_type;
        let (host_data, address) = call.host_data.map(|host_data| self.open_host_data(host_data, call.actual)).unzip();
        let actual = address.unwrap_or(self.get_storage(call.actual));
        let mut subview = self.builder.create_op(MemrefSubview, &[]).with_operands(memref::SOURCE, &[actual]);
        for (name, value) in
            [(memref::STATIC_OFFSETS, call.offset), (memref::STATIC_SIZES, DUMMY_LEN), (memref::STATIC_STRIDES, 1)]
        {
            subview = subview.with_attribute(name, Attribute::DenseArray(i64_type, vec![value as i64]));
        }
        let argument = subview.append_with_result(dummy_type);
        self.procedure_count += 1;
        let name = smol_str::format_smolstr!("part{}", self.procedure_count);
        let call_op = self
            .builder
            .create_op(FuncCall, &[argument])
            .with_attribute(func::CALLEE, Attribute::Symbol(name.clone()))
            .id;

        self.builder.open_function();
        let dummy = self.builder.add_block_argument(dummy_type);
        self.bind_variable(VariableName::X, dummy);
        self.dummy_offset = call.offset;
        let mut scope = MlirScope {
            construct: None,
            exit_ops: PendingExitOps::new(),
            call: Some((call_op, name)),
            saved_pointer: self.cached_pointer,
            host_data,
        };
        if let Some(keyword) = call.declare_clause {
            let emitted =
                self.emit_clauses(SequenceDirectiveKind::Data, &[SequenceClause::new(keyword, VariableName::X)]);
            scope.construct = Some(self.builder.create_op(AccDeclare, &emitted.results).id);
            scope.exit_ops = emitted.exit_ops;
            self.builder.open_block();
        }
        self.scopes.push(scope);
    }
}
