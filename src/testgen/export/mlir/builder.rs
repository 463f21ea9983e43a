//! Appends operations to a module, in the form that the parser produces.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::ir::OpKind::{self, *};
use crate::ir::keys::{AttributeKey, OperandGroup};
use crate::ir::{
    Attribute, Attributes, BlockId, FileId, Location, Module, OpBuilder, OpId, Operation, StridedLayout, Type,
    TypeKind, ValueId, acc, arith, func, memref, symbol,
};
use crate::testgen::sequence::ElementRange;

/// The usual number of attributes of a data entry or exit operation.
const DATA_ATTRIBUTE_COUNT: usize = 4;

/// A function under construction, with the constants already defined in its entry block.
struct OpenFunction {
    entry_block: BlockId,
    integers: HashMap<(i64, Type), ValueId>,
    bounds: HashMap<ElementRange, ValueId>,
    one: Option<ValueId>,
}

pub struct ModuleBuilder {
    pub module: Module,
    pub index_type: Type,
    pub i32_type: Type,
    pub i64_type: Type,
    pub i1_type: Type,
    file: FileId,
    /// The line number given to new operations.
    pub line: u32,
    /// The open blocks, from the module's to the innermost. None is attached to its operation yet.
    blocks: Vec<BlockId>,
    functions: Vec<OpenFunction>,
}

/// An operation that has not been appended to a block.
#[must_use]
pub struct PendingOp<'b> {
    builder: &'b mut ModuleBuilder,
    pub id: OpId,
}

impl PendingOp<'_> {
    #[inline]
    pub fn with_attribute<R>(self, key: AttributeKey<R>, value: Attribute) -> Self {
        self.builder.module[self.id].attributes.insert(key, value);
        self
    }

    #[inline]
    pub fn with_operands(self, group: OperandGroup, values: &[ValueId]) -> Self {
        if !values.is_empty() {
            self.builder.module[self.id].set_operands(group, values);
        }
        self
    }

    pub fn close_region(self, terminator: Option<OpKind>) -> Self {
        self.builder.close_region(self.id, terminator);
        self
    }

    pub fn append_to_current_block(self) {
        self.builder.module.append_op(self.builder.current_block(), self.id);
    }

    pub fn append_to_module(self) {
        self.builder.module.append_op(self.builder.blocks[0], self.id);
    }

    pub fn append_with_result(self, ty: Type) -> ValueId {
        let block = self.builder.current_block();
        self.append_to_block(block, ty)
    }

    fn append_to_block(self, block: BlockId, result_type: Type) -> ValueId {
        self.builder.module.append_op(block, self.id);
        self.builder.module.append_result(self.id, result_type)
    }
}

impl ModuleBuilder {
    pub fn with_capacity(operation_count: usize) -> Self {
        let mut module = Module::with_capacity(operation_count);
        Self {
            i32_type: module.types.intern_integer(32),
            i64_type: module.types.intern_integer(64),
            index_type: module.types.intern(TypeKind::Index),
            i1_type: module.types.intern(TypeKind::I1),
            file: module.intern_file("sequence"),
            line: 1,
            blocks: vec![module.create_block()],
            functions: Vec::new(),
            module,
        }
    }

    pub fn into_module(mut self) -> Module {
        let unit = self.create_op(BuiltinModule, &[]).close_region(None).id;
        self.module.units.push(unit);
        self.module
    }

    /// `operands` must be empty if `kind` has operand groups; set those with [`PendingOp::with_operands`].
    pub fn create_op(&mut self, kind: OpKind, operands: &[ValueId]) -> PendingOp<'_> {
        let id = self.module.create_op(Operation::new(kind, Some(self.get_location())));
        if kind.is_data_entry() || kind.is_data_exit() {
            self.module[id].attributes = Attributes::with_capacity(DATA_ATTRIBUTE_COUNT);
        }
        let op_operands = &mut self.module[id].operands;
        operands.iter().for_each(|&operand| op_operands.push(operand));
        self.resume_op(id)
    }

    /// Continues building the operation `id`, which has not been appended.
    pub fn resume_op(&mut self, id: OpId) -> PendingOp<'_> {
        PendingOp { builder: self, id }
    }

    fn get_location(&self) -> Location {
        Location { file: self.file, line: self.line, column: 1 }
    }

    fn current_block(&self) -> BlockId {
        self.blocks[self.blocks.len() - 1]
    }

    fn current_function(&mut self) -> &mut OpenFunction {
        self.functions.last_mut().expect("a function is open")
    }

    /// Opens the block that [`Self::close_region`] terminates.
    pub fn open_block(&mut self) {
        self.blocks.push(self.module.create_block());
    }

    /// Terminates the innermost block, and attaches it as a region of `op`.
    pub fn close_region(&mut self, op: OpId, terminator: Option<OpKind>) {
        if let Some(terminator) = terminator {
            self.create_op(terminator, &[]).append_to_current_block();
        }
        let region = self.module.append_region(op);
        self.module.append_block(region, self.blocks.pop().expect("a block is open"));
    }

    pub fn add_block_argument(&mut self, ty: Type) -> ValueId {
        let value = self.module.create_value(ty);
        self.module.append_argument(self.current_block(), value);
        value
    }

    pub fn open_function(&mut self) {
        self.open_block();
        let entry_block = self.current_block();
        self.functions.push(OpenFunction {
            entry_block,
            integers: HashMap::with_capacity(48),
            bounds: HashMap::new(),
            one: None,
        });
    }

    pub fn close_function(&mut self, name: &str, inputs: Vec<Type>, results: &[ValueId]) {
        self.functions.pop();
        self.create_op(FuncReturn, results).append_to_current_block();
        let result_types = results.iter().map(|&result| self.module.type_of(result)).collect();
        self.create_function(name, inputs, result_types).close_region(None).append_to_module();
    }

    /// Creates a `func.func` that has no region yet.
    pub fn create_function(&mut self, name: &str, inputs: Vec<Type>, results: Vec<Type>) -> PendingOp<'_> {
        let ty = self.module.types.intern(TypeKind::Function { inputs, results });
        self.create_op(FuncFunc, &[])
            .with_attribute(symbol::NAME, Attribute::String(name.into()))
            .with_attribute(func::FUNCTION_TYPE, Attribute::Type(ty))
    }

    pub fn create_global(&mut self, name: &str, ty: Type, initial_value: Attribute) -> PendingOp<'_> {
        self.create_op(MemrefGlobal, &[])
            .with_attribute(symbol::NAME, Attribute::String(name.into()))
            .with_attribute(symbol::TYPE, Attribute::Type(ty))
            .with_attribute(memref::INITIAL_VALUE, initial_value)
    }

    pub fn create_global_address(&mut self, name: &str) -> PendingOp<'_> {
        self.create_op(MemrefGetGlobal, &[]).with_attribute(memref::NAME, Attribute::Symbol(name.into()))
    }

    pub fn intern_integer(&mut self, number: i64, ty: Type) -> ValueId {
        if let Some(&value) = self.current_function().integers.get(&(number, ty)) {
            return value;
        }
        let attribute =
            if ty == self.i1_type { Attribute::Bool(number != 0) } else { Attribute::Integer(number.into(), ty) };
        let block = self.current_function().entry_block;
        let value =
            self.create_op(ArithConstant, &[]).with_attribute(arith::VALUE, attribute).append_to_block(block, ty);
        self.current_function().integers.insert((number, ty), value);
        value
    }

    pub fn intern_index(&mut self, index: usize) -> ValueId {
        self.intern_integer(index as i64, self.index_type)
    }

    pub fn intern_bounds(&mut self, range: ElementRange) -> ValueId {
        if let Some(&value) = self.current_function().bounds.get(&range) {
            return value;
        }
        let lower_bound = self.intern_index(range.start);
        let extent = self.intern_index(range.count_indices());
        let block = self.current_function().entry_block;
        let ty = self.module.types.intern(TypeKind::DataBounds);
        let op = self
            .create_op(AccBounds, &[])
            .with_operands(acc::LOWERBOUND, &[lower_bound])
            .with_operands(acc::EXTENT, &[extent]);
        let value = op.append_to_block(block, ty);
        self.current_function().bounds.insert(range, value);
        value
    }

    /// Returns the value of the global `one`, which the function loads once.
    pub fn intern_variable_one(&mut self) -> ValueId {
        if let Some(value) = self.current_function().one {
            return value;
        }
        let block = self.current_function().entry_block;
        let index_type = self.index_type;
        let ty = self.intern_memref_type(&[], index_type, None);
        let address = self.create_global_address("one").append_to_block(block, ty);
        let value = self.create_op(MemrefLoad, &[address]).append_to_block(block, index_type);
        self.current_function().one = Some(value);
        value
    }

    /// `predicate` is a case of `arith.cmpi`.
    pub fn emit_comparison(&mut self, predicate: &str, left: ValueId, right: ValueId) -> ValueId {
        let block = self.current_block();
        let location = Some(self.get_location());
        let result =
            OpBuilder::at_end(&mut self.module, block, location).emit_comparison(ArithCmpi, predicate, left, right);
        result.expect("`predicate` is valid")
    }

    pub fn emit_binary(&mut self, kind: OpKind, left: ValueId, right: ValueId) -> ValueId {
        let ty = self.module.type_of(left);
        self.create_op(kind, &[left, right]).append_with_result(ty)
    }

    /// Defines a constant in the current block, which may be outside any function.
    pub fn emit_i32(&mut self, number: i64) -> ValueId {
        let ty = self.i32_type;
        let value = Attribute::Integer(number.into(), ty);
        self.create_op(ArithConstant, &[]).with_attribute(arith::VALUE, value).append_with_result(ty)
    }

    pub fn emit_scalar_variable(&mut self, element: Type) -> ValueId {
        let ty = self.intern_memref_type(&[], element, None);
        self.create_op(MemrefAlloca, &[]).append_with_result(ty)
    }

    pub fn intern_memref_type(&mut self, shape: &[usize], element: Type, layout: Option<StridedLayout>) -> Type {
        let shape = Some(shape.iter().map(|&extent| Some(extent as i64)).collect());
        self.module.types.intern(TypeKind::MemRef { shape, element, layout, space: None })
    }

    pub fn get_element_type(&self, memref: ValueId) -> Type {
        match self.module.types[self.module.type_of(memref)] {
            TypeKind::MemRef { element, .. } => element,
            _ => unreachable!("every variable is a memref"),
        }
    }

    pub fn emit_load(&mut self, memref: ValueId, indices: &[ValueId]) -> ValueId {
        let ty = self.get_element_type(memref);
        let operands: SmallVec<_, 4> = [memref].iter().chain(indices).copied().collect();
        self.create_op(MemrefLoad, &operands).append_with_result(ty)
    }

    pub fn emit_store(&mut self, value: ValueId, memref: ValueId, indices: &[ValueId]) {
        let operands: SmallVec<_, 5> = [value, memref].iter().chain(indices).copied().collect();
        self.create_op(MemrefStore, &operands).append_to_current_block();
    }
}
