//! Functions: their headers, their blocks, and the conversion of `phi` to block arguments.

use hashbrown::HashMap;

use super::cursor::{Cursor, Result};
use super::debug_info::NodeId;
use super::operand::{Operand, ParameterAttributes};
use super::types::{LlvmType, TypeReader, read_keywords};
use super::values::ValueScope;
use super::{DECLARATION_OP, LlvmFunction, UnitReader, find_debug_node, find_linkage};
use crate::ir::OpKind::*;
use crate::ir::{
    Attribute, BlockId, InsertionPoint, Location, OpBuilder, OpId, RegionId, Type, TypeKind, TypeTable,
    ValueDefinition, ValueId, func, llvm, source, symbol,
};

pub struct FunctionHeader<'t> {
    pub symbol: &'t str,
    linkage: Option<&'t str>,
    pub signature: Signature,
    /// The name of each parameter of a definition, with its attributes.
    parameters: Vec<(&'t str, ParameterAttributes)>,
    /// The text after the parameters.
    suffix: &'t str,
    /// The lines of a definition.
    pub body: Vec<&'t str>,
}

#[derive(Clone, PartialEq)]
pub struct Signature {
    pub result: LlvmType,
    pub parameters: Vec<LlvmType>,
    pub is_variadic: bool,
}

impl Signature {
    /// The function type of the fixed parameters and the result.
    pub fn intern_types(&self, types: &mut TypeTable) -> Result<(Vec<Type>, Vec<Type>)> {
        let inputs = self.parameters.iter().map(|ty| ty.intern_value_type(types)).collect::<Result<_>>()?;
        let results =
            if self.result == LlvmType::Void { Vec::new() } else { vec![self.result.intern_value_type(types)?] };
        Ok((inputs, results))
    }
}

/// Reads what follows `define` or `declare`.
pub fn read_header<'t>(types: &TypeReader<'t>, mut cursor: Cursor<'t>) -> Result<FunctionHeader<'t>> {
    // The metadata of a declaration, such as `!callback !12`, precedes its type.
    while cursor.eat("!") {
        cursor.read_word();
    }
    let linkage = find_linkage(&read_keywords(&mut cursor));
    let result = types.read_type(&mut cursor)?;
    let symbol = cursor.read_name("@")?;
    let (signature, parameters) = read_parameters(types, &mut cursor, result)?;
    Ok(FunctionHeader { symbol, linkage, signature, parameters, suffix: cursor.0, body: Vec::new() })
}

/// Reads the parenthesized parameters of a function or a function type.
pub fn read_parameters<'t>(
    types: &TypeReader<'t>,
    cursor: &mut Cursor<'t>,
    result: LlvmType,
) -> Result<(Signature, Vec<(&'t str, ParameterAttributes)>)> {
    let mut signature = Signature { result, parameters: Vec::new(), is_variadic: false };
    let mut parameters = Vec::new();
    cursor.expect("(")?;
    cursor.read_list(")", |cursor| {
        if cursor.eat("...") {
            signature.is_variadic = true;
        } else {
            signature.parameters.push(types.read_type(cursor)?);
            let attributes = types.read_parameter_attributes(cursor)?;
            parameters.push((cursor.read_name("%").unwrap_or_default(), attributes));
        }
        Ok(())
    })?;
    Ok((signature, parameters))
}

/// The state of reading one function's body.
pub struct FunctionReader<'u, 'a, 't> {
    pub unit: &'u mut UnitReader<'a, 't>,
    pub function: LlvmFunction<'t>,
    pub scope: ValueScope<'t>,
    region: RegionId,
    blocks: HashMap<&'t str, BlockId>,
    pub block: BlockId,
    pub location: Option<Location>,
    /// The address of the variadic arguments, each of which takes 8 bytes.
    pub variadic_arguments: Option<ValueId>,
    /// The operands of the block arguments that each edge passes, with its source and its target.
    pub incoming_values: Vec<((BlockId, BlockId), Vec<Operand<'t>>)>,
    /// Each value that was used before its definition, with that definition.
    forward_references: HashMap<ValueId, ValueId>,
}

/// Emits the function whose header has `index`.
pub fn read_function<'t>(unit: &mut UnitReader<'_, 't>, index: usize) -> Result<LlvmFunction<'t>> {
    let subprogram = find_debug_node(unit.headers[index].suffix);
    let location = subprogram.and_then(|node| unit.find_location(node));
    let op = OpBuilder::at_end(unit.module, unit.block, location).emit_op(FuncFunc, &[], &[]);
    let region = unit.module.append_region(op);
    let header = &mut unit.headers[index];
    let body = std::mem::take(&mut header.body);
    // A function whose signature has no translation stays undefined.
    let types = header.signature.intern_types(&mut unit.module.types).ok();
    let is_definition = !body.is_empty() && types.is_some();
    let is_variadic = is_definition && header.signature.is_variadic;
    let has_no_native_prototype =
        types.is_none() || header.parameters.iter().any(|(_, attributes)| attributes.by_value.is_some());
    let (mut inputs, results) = types.unwrap_or_default();
    if is_variadic {
        inputs.push(unit.module.types.intern(TypeKind::LlvmPointer(None)));
    }
    let ty = unit.module.types.intern(TypeKind::Function { inputs: inputs.clone(), results });
    let attributes = &mut unit.module[op].attributes;
    attributes.insert(symbol::NAME, Attribute::String(header.symbol.into()));
    attributes.insert(func::FUNCTION_TYPE, Attribute::Type(ty));
    if header.signature.is_variadic {
        attributes.insert(source::VARIADIC, Attribute::Unit);
    }
    let group = header.suffix.split(' ').find_map(|word| unit.attribute_groups.get(word.strip_prefix('#')?));
    let has_attribute = |name| group.is_some_and(|group| group.split(' ').any(|word| word == name));
    let function = LlvmFunction {
        op,
        is_nothrow: has_attribute("nounwind"),
        is_pure: has_attribute("memory(none)"),
        labels: HashMap::new(),
        unwind_targets: Vec::new(),
        declarations: Vec::new(),
    };
    if !is_definition {
        if has_no_native_prototype {
            attributes.insert(source::HAS_NO_NATIVE_PROTOTYPE, Attribute::Unit);
        }
        attributes.insert(symbol::VISIBILITY, Attribute::String("private".into()));
        return Ok(function);
    }
    if let Some(linkage) = header.linkage {
        attributes.insert(llvm::LINKAGE, Attribute::from_enum_case("llvm.linkage", linkage));
    }
    if let Some(name) = subprogram.and_then(|node| unit.debug_info.get_string(node, "name")) {
        attributes.insert(source::FUNCTION, Attribute::String(name.into()));
    }
    let is_library = subprogram.is_none_or(|node| unit.find_file(node).is_none());
    if is_library {
        unit.module[op].attributes.insert(source::LIBRARY, Attribute::Unit);
    }
    let block = unit.module.create_block();
    unit.module.append_block(region, block);
    let mut reader = FunctionReader {
        unit,
        function,
        scope: ValueScope::default(),
        region,
        blocks: HashMap::new(),
        block,
        location,
        variadic_arguments: None,
        incoming_values: Vec::new(),
        forward_references: HashMap::new(),
    };
    reader.bind_parameters(index, &inputs);
    reader.read_body(&body, is_library)?;
    Ok(reader.function)
}

impl<'t> FunctionReader<'_, '_, 't> {
    pub fn create_builder(&mut self) -> OpBuilder<'_> {
        OpBuilder::at_end(self.unit.module, self.block, self.location)
    }

    pub fn emit_operand(&mut self, operand: &Operand<'t>) -> Result<ValueId> {
        self.scope.emit_operand(&mut OpBuilder::at_end(self.unit.module, self.block, self.location), operand)
    }

    /// The block with `label`, which is added to the function when its label is read.
    pub fn get_block(&mut self, label: &'t str) -> BlockId {
        *self.blocks.entry(label).or_insert_with(|| self.unit.module.create_block())
    }

    fn bind_parameters(&mut self, index: usize, types: &[Type]) {
        let mut parameters = std::mem::take(&mut self.unit.headers[index].parameters).into_iter();
        for &ty in types {
            let mut value = self.unit.module.create_value(ty);
            self.unit.module.append_argument(self.block, value);
            let Some((name, attributes)) = parameters.next() else {
                self.variadic_arguments = Some(value);
                break;
            };
            if let Some(object_type) = attributes.by_value {
                let mut builder = self.create_builder();
                let storage_type = object_type.intern_storage_type(&mut builder.module.types);
                let copy = builder.emit_alloca(storage_type);
                let size = builder.emit_i64(object_type.get_size() as i64);
                self.unit.copied_types.record_pointee(copy, &object_type);
                self.emit_copy(copy, value, size);
                value = copy;
            }
            self.scope.values.insert(name, value);
        }
    }

    fn read_body(&mut self, lines: &[&'t str], is_library: bool) -> Result<()> {
        let mut rest = lines;
        while let Some(&line) = rest.split_off_first() {
            if !line.starts_with(' ') {
                self.read_label(line)?;
                continue;
            }
            // `switch`, `invoke` and `landingpad` continue on lines that are indented further.
            let is_continuation = |line: &&&str| {
                line.starts_with("  ]") || line.starts_with("   ") && !line.trim_start().starts_with('#')
            };
            let continuation;
            (continuation, rest) = rest.split_at(rest.iter().take_while(is_continuation).count());
            if let Some(record) = line.trim_start().strip_prefix('#') {
                self.read_debug_record(Cursor(record));
                continue;
            }
            if !is_library && let Some(node) = find_debug_node(continuation.last().unwrap_or(&line)) {
                self.location = self.unit.find_location(node).or(self.location);
            }
            self.read_statement(Cursor(line), continuation)?;
        }
        self.pass_block_arguments()?;
        self.resolve_forward_references();
        Ok(())
    }

    fn read_label(&mut self, line: &'t str) -> Result<()> {
        if line.is_empty() {
            return Ok(());
        }
        let label = Cursor(line).read_name("")?;
        if self.blocks.is_empty() {
            self.blocks.insert(label, self.block);
        } else {
            self.block = self.get_block(label);
            self.unit.module.append_block(self.region, self.block);
        }
        self.function.labels.insert(self.block, label);
        Ok(())
    }

    /// Reads `dbg_declare(ptr %address, !variable, !DIExpression(), !location)`, and ignores other records.
    fn read_debug_record(&mut self, mut cursor: Cursor<'t>) -> Option<()> {
        cursor.expect("dbg_declare(ptr").ok()?;
        let mut name = cursor.read_name("%").ok()?;
        let (variable, rest) = cursor.0.trim_prefix(", ").split_once(", !DIExpression(")?;
        let (expression, location) = rest.split_once("), ")?;
        // A variable that is constructed in place of the result is described through a pointer to it.
        if expression == "DW_OP_deref" && name == "result.ptr" {
            name = "agg.result";
        } else if !expression.is_empty() {
            return None;
        }
        let address = *self.scope.values.get(name)?;
        let variable = NodeId::parse(variable)?;
        let location = self.unit.find_location(NodeId::parse(location.trim_suffix(')'))?);
        let op = OpBuilder::at_end(self.unit.module, self.block, location).emit_op(Unknown, &[address], &[]);
        self.unit.module[op].unknown_name = Some(DECLARATION_OP.into());
        self.function.declarations.push((op, variable));
        Some(())
    }

    fn read_statement(&mut self, mut cursor: Cursor<'t>, continuation: &[&'t str]) -> Result<()> {
        let mut name = "";
        if cursor.peek() == Some('%') {
            name = cursor.read_name("%")?;
            cursor.expect("=")?;
        }
        let opcode = cursor.peek_word();
        match self.read_instruction(name, cursor, continuation) {
            Ok(Some(value)) => {
                if let Some(pending) = self.scope.values.insert(name, value).filter(|_| !name.is_empty()) {
                    self.forward_references.insert(pending, value);
                }
            }
            Ok(None) => {}
            Err(feature) => {
                let mut builder = self.create_builder();
                emit_unsupported(&mut builder, &feature);
                if ["br", "callbr", "indirectbr", "invoke", "ret", "switch"].contains(&opcode) {
                    builder.emit_op(LlvmUnreachable, &[], &[]);
                }
            }
        }
        Ok(())
    }

    /// Puts a block on each edge into a block with arguments, so that only unconditional branches have operands.
    fn pass_block_arguments(&mut self) -> Result<()> {
        for ((source, target), operands) in std::mem::take(&mut self.incoming_values) {
            let module = &mut *self.unit.module;
            let Some(&terminator) = module[source].operations().last() else { continue };
            let edge = module.create_block();
            module.append_block(self.region, edge);
            for successor in module[terminator].successors.iter_mut().filter(|successor| **successor == target) {
                *successor = edge;
            }
            let location = module[terminator].location;
            let mut builder = OpBuilder::at_end(module, edge, location);
            let arguments = self.scope.emit_operands(&mut builder, &operands)?;
            builder.emit_branch(target, &arguments);
        }
        Ok(())
    }

    /// A value that is still pending is the result of an unsupported instruction, and is never read.
    fn resolve_forward_references(&mut self) {
        let module = &mut *self.unit.module;
        let entry = module.blocks(self.region)[0];
        let point = InsertionPoint::Before(module[entry].operations()[0]);
        let mut undefined: Vec<_> = self.scope.values.values().copied().collect();
        undefined.retain(|&value| module.get_definition(value) == ValueDefinition::Pending);
        undefined.sort();
        for value in undefined {
            let ty = module.type_of(value);
            let zero = OpBuilder { module, point, location: None }.emit_value(LlvmMlirZero, &[], ty);
            self.forward_references.insert(value, zero);
        }
        if !self.forward_references.is_empty() {
            let blocks = module.blocks(self.region).to_vec();
            module.replace_uses(&blocks, &self.forward_references);
        }
    }
}

/// Emits an operation that ends the run, with the noun phrase `feature` as the cause.
pub fn emit_unsupported(builder: &mut OpBuilder<'_>, feature: &str) -> OpId {
    let op = builder.emit_op(Unknown, &[], &[]);
    builder.module[op].unknown_name = Some("source.unsupported".into());
    builder.module[op].attributes.insert(source::FEATURE, Attribute::String(feature.into()));
    op
}
