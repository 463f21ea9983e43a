//! All instructions but calls.

use super::cursor::{Cursor, Result};
use super::function::FunctionReader;
use super::operand::{INSTRUCTION_FLAGS, Operand, OperandValue};
use super::types::LlvmType;
use super::values::{
    emit_aggregate, emit_part_access, find_binary_kind, find_cast_kind, intern_value_type, is_complex,
};
use super::wide;
use crate::ir::OpKind::*;
use crate::ir::keys::AttributeKey;
use crate::ir::{Attribute, BlockId, OpBuilder, Type, TypeKind, ValueId, cf, keys, llvm, source};

impl<'t> FunctionReader<'_, '_, 't> {
    /// Emits the instruction at `cursor`, and returns its result, which has `name`.
    pub fn read_instruction(
        &mut self,
        name: &str,
        mut cursor: Cursor<'t>,
        continuation: &[&'t str],
    ) -> Result<Option<ValueId>> {
        cursor.skip_words(&["tail", "musttail", "notail"]);
        let opcode = cursor.read_word();
        cursor.skip_words(INSTRUCTION_FLAGS);
        let cursor = &mut cursor;
        match opcode {
            "call" => return self.read_call(cursor, None),
            "invoke" => return self.read_call(cursor, continuation.first().copied()),
            "store" => self.read_store(cursor)?,
            "br" => self.read_branch(cursor)?,
            "switch" => self.read_switch(cursor, continuation)?,
            "ret" => self.read_return(cursor)?,
            "resume" => self.read_resume(cursor)?,
            "unreachable" => drop(self.create_builder().emit_op(LlvmUnreachable, &[], &[])),
            // A program has one thread.
            "fence" => {}
            "landingpad" => return self.read_landing_pad(cursor, continuation).map(Some),
            _ => return self.read_computation(name, opcode, cursor).map(Some),
        }
        Ok(None)
    }

    /// Reads a type and a value, and the comma after them if there is one.
    pub fn read_operand(&mut self, cursor: &mut Cursor<'t>) -> Result<ValueId> {
        let operand = self.unit.types.read_operand(cursor)?;
        cursor.eat(",");
        self.emit_operand(&operand)
    }

    pub fn read_value_type(&mut self, cursor: &mut Cursor<'t>) -> Result<Type> {
        self.unit.types.read_type(cursor)?.intern_value_type(&mut self.unit.module.types)
    }

    /// Reads `TYPE LEFT, RIGHT`.
    fn read_operand_pair(&mut self, cursor: &mut Cursor<'t>) -> Result<[ValueId; 2]> {
        let left = self.unit.types.read_operand(cursor)?;
        if matches!(left.ty, LlvmType::Vector(..)) {
            return Err("vector arithmetic".to_owned());
        }
        cursor.expect(",")?;
        let right = self.unit.types.read_value(cursor, left.ty.clone())?;
        Ok([self.emit_operand(&left)?, self.emit_operand(&right)?])
    }

    pub fn read_block_label(&mut self, cursor: &mut Cursor<'t>) -> Result<BlockId> {
        cursor.eat(",");
        cursor.expect("label")?;
        Ok(self.get_block(cursor.read_name("%")?))
    }

    fn read_computation(&mut self, name: &str, opcode: &str, cursor: &mut Cursor<'t>) -> Result<ValueId> {
        Ok(match opcode {
            _ if let Some(kind) = find_binary_kind(opcode) => {
                let [left, right] = self.read_operand_pair(cursor)?;
                let mut builder = self.create_builder();
                if wide::is_wide(&builder, builder.module.type_of(left)) {
                    return Ok(wide::emit_binary(&mut builder, opcode, [left, right]));
                }
                let result = builder.emit_binary(kind, left, right);
                // clang gives no name to the product of a subscript and the extents of a variable-length array.
                if kind == ArithMuli && name.starts_with(|character: char| character.is_ascii_digit()) {
                    self.set_flag(result, source::SUBSCRIPT);
                }
                result
            }
            _ if let Some(kind) = find_cast_kind(opcode) => {
                let value = self.read_operand(cursor)?;
                cursor.expect("to")?;
                let ty = self.read_value_type(cursor)?;
                let mut builder = self.create_builder();
                if wide::is_wide(&builder, ty) || wide::is_wide(&builder, builder.module.type_of(value)) {
                    return wide::emit_conversion(&mut builder, opcode, value, ty)
                        .ok_or_else(|| format!("`{opcode}` with a 128-bit integer"));
                }
                let result = builder.emit_value(kind, &[value], ty);
                if is_complex(&builder, value) || is_complex(&builder, result) {
                    return Err(self.discard_value(result, "a conversion of a vector"));
                }
                result
            }
            "icmp" | "fcmp" => {
                let predicate = cursor.read_word();
                let mut operands = self.read_operand_pair(cursor)?;
                let mut builder = self.create_builder();
                if wide::is_wide(&builder, builder.module.type_of(operands[0])) {
                    operands = wide::emit_ranks(&mut builder, predicate, operands);
                }
                let [left, right] = operands.map(|value| match builder.module.types[builder.module.type_of(value)] {
                    TypeKind::LlvmPointer(_) => builder.emit_integer_conversion(value, 64, false),
                    _ => value,
                });
                let kind = if opcode == "icmp" { ArithCmpi } else { ArithCmpf };
                builder
                    .emit_comparison(kind, predicate, left, right)
                    .ok_or_else(|| format!("`{opcode} {predicate}`"))?
            }
            "fneg" => {
                let value = self.read_operand(cursor)?;
                let ty = self.unit.module.type_of(value);
                self.create_builder().emit_value(ArithNegf, &[value], ty)
            }
            "freeze" => self.read_operand(cursor)?,
            "select" => {
                let operands = [self.read_operand(cursor)?, self.read_operand(cursor)?, self.read_operand(cursor)?];
                let ty = self.unit.module.type_of(operands[1]);
                self.create_builder().emit_value(ArithSelect, &operands, ty)
            }
            "alloca" => self.read_alloca(name, cursor)?,
            "load" => self.read_load(name, cursor)?,
            "getelementptr" => self.read_address(name, cursor)?,
            "phi" => self.read_phi(cursor)?,
            "extractvalue" | "extractelement" | "insertvalue" | "insertelement" => {
                self.read_part_access(opcode, cursor)?
            }
            "atomicrmw" => self.read_atomic_update(cursor)?,
            "cmpxchg" => self.read_compare_exchange(cursor)?,
            _ => return Err(format!("the LLVM instruction `{opcode}`")),
        })
    }

    fn read_address(&mut self, name: &str, cursor: &mut Cursor<'t>) -> Result<ValueId> {
        let mut source_type = self.unit.types.read_type(cursor)?;
        let mut operands = Vec::new();
        while cursor.eat(",") && cursor.peek() != Some('!') {
            operands.push(self.unit.types.read_operand(cursor)?);
        }
        let is_subscript = name.starts_with("arrayidx");
        if is_subscript && let Some(global_type) = self.restore_row_subscripts(&source_type, &mut operands) {
            source_type = global_type;
        }
        let mut builder = OpBuilder::at_end(self.unit.module, self.block, self.location);
        // `emit_address` would take the step of a pointer to bytes for the offset of a member.
        if name.starts_with("incdec.ptr")
            && let [pointer, step] = self.scope.emit_operands(&mut builder, &operands)?[..]
        {
            let element_type = source_type.intern_storage_type(&mut builder.module.types);
            return Ok(builder.emit_element_address(pointer, step, element_type));
        }
        let address = self.scope.emit_address(&mut builder, &source_type, &operands, is_subscript)?;
        self.unit.copied_types.record_use(&source_type);
        let mut indices = operands.iter().skip(2).map(|index| index.as_integer().unwrap_or(0) as u64);
        if let Some(pointee) = indices.try_fold(&source_type, |ty, index| ty.get_part_type(index)) {
            self.unit.copied_types.record_pointee(address, pointee);
        }
        Ok(address)
    }

    /// clang folds the constant subscripts of a global's row of `row_type` to an offset, or omits them if they are zero.
    ///
    /// If the base in `operands` is such a row, replaces it by the global and the subscripts, and returns the global's type.
    fn restore_row_subscripts(&self, row_type: &LlvmType, operands: &mut Vec<Operand<'t>>) -> Option<LlvmType> {
        let [base, _, _] = &operands[..] else { return None };
        let (global, mut offset) = match &base.value {
            OperandValue::ElementAddress(LlvmType::Integer(8), parts) if let [global, offset] = &parts[..] => {
                (global.clone(), u64::try_from(offset.as_integer()?).ok()?)
            }
            _ => (base.clone(), 0),
        };
        let OperandValue::Global(symbol) = global.value else { return None };
        let global_type = self.unit.global_types.get(symbol)?;
        let mut subscripts = Vec::new();
        let mut ty = global_type;
        while ty != row_type {
            let LlvmType::Array(_, element) = ty else { return None };
            let index = offset.checked_div(element.get_size())?;
            subscripts.push(Operand { ty: LlvmType::Integer(64), value: OperandValue::Number(index.into()) });
            offset %= element.get_size();
            ty = element;
        }
        if offset != 0 || operands[1].as_integer() != Some(0) {
            return None;
        }
        operands[0] = global;
        operands.splice(2..2, subscripts);
        Some(global_type.clone())
    }

    /// Removes the operation that defines `value`, and returns `feature`.
    fn discard_value(&mut self, value: ValueId, feature: &str) -> String {
        if let Some(op) = self.unit.module.get_defining_op(value).map(|op| op.id) {
            self.unit.module.remove_op(op);
        }
        feature.to_owned()
    }

    fn set_flag(&mut self, value: ValueId, key: AttributeKey<keys::Flag>) {
        self.unit.module.set_defining_attribute(value, key, Attribute::Unit);
    }

    /// Marks `value`, if it is loaded, as data of which only a part needs to be defined.
    pub fn allow_undefined_bits(&mut self, value: ValueId) {
        if self.unit.module.get_defining_op(value).is_some_and(|op| op.kind == LlvmLoad) {
            self.set_flag(value, source::PARTLY_DEFINED);
        }
    }

    fn read_alloca(&mut self, name: &str, cursor: &mut Cursor<'t>) -> Result<ValueId> {
        let allocated_type = self.unit.types.read_type(cursor)?;
        let ty = allocated_type.intern_storage_type(&mut self.unit.module.types);
        let has_count = cursor.eat(",") && cursor.peek_word() != "align";
        let count = if has_count { self.read_operand(cursor)? } else { self.create_builder().emit_i64(1) };
        let mut builder = self.create_builder();
        let pointer = builder.get_pointer_type();
        let address =
            builder.emit_with_attribute(LlvmAlloca, &[count], pointer, (llvm::ELEMENT_TYPE, Attribute::Type(ty)));
        builder.module.set_value_name(address, name);
        self.unit.copied_types.record_pointee(address, &allocated_type);
        // A declaration replaces this attribute by the variable's name.
        self.set_flag(
            address,
            if has_count && !name.starts_with("vla") { source::PERSISTENT } else { source::TEMPORARY },
        );
        Ok(address)
    }

    /// An integer such as `i24` is accessed as the next power of two, which fits only in its own temporary.
    fn check_access_width(&self, ty: Type, address: ValueId) -> Result<()> {
        let module = &*self.unit.module;
        let allocated_type = module.get_defining_op(address).and_then(|op| op.get_attribute(llvm::ELEMENT_TYPE));
        match module.types[ty] {
            TypeKind::Integer { bits, .. } if !bits.is_power_of_two() && allocated_type != Some(ty) => {
                Err(format!("an access to a {bits}-bit integer"))
            }
            _ => Ok(()),
        }
    }

    fn read_load(&mut self, name: &str, cursor: &mut Cursor<'t>) -> Result<ValueId> {
        cursor.skip_words(&["atomic", "volatile"]);
        let ty = self.read_value_type(cursor)?;
        cursor.expect(",")?;
        let address = self.read_operand(cursor)?;
        self.check_access_width(ty, address)?;
        let value = self.create_builder().emit_value(LlvmLoad, &[address], ty);
        // A store to a bit-field loads its neighbours. A C function may end without a result if none is used.
        if name.starts_with("bf.load") || self.unit.module.get_value_name(address) == Some("retval") {
            self.allow_undefined_bits(value);
        }
        Ok(value)
    }

    fn read_store(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        cursor.skip_words(&["atomic", "volatile"]);
        let value = self.read_operand(cursor)?;
        let address = self.read_operand(cursor)?;
        self.check_access_width(self.unit.module.type_of(value), address)?;
        self.create_builder().emit_store(value, address);
        Ok(())
    }

    fn read_return(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        let result = if cursor.eat_word("void") { None } else { Some(self.read_operand(cursor)?) };
        // A struct is returned in registers through a temporary or a member of the result, and may have padding.
        let module = &*self.unit.module;
        let load = result.and_then(|value| module.get_defining_op(value)).filter(|op| op.kind == LlvmLoad);
        let mut address = load.map(|load| load.operands[0]);
        while let Some(step) =
            address.and_then(|value| module.get_defining_op(value)).filter(|op| op.kind == LlvmGetelementptr)
        {
            address = Some(step.operands[0]);
        }
        let name = address.and_then(|address| module.get_value_name(address)).unwrap_or_default();
        if let Some(value) = result.filter(|_| name.starts_with("retval")) {
            self.allow_undefined_bits(value);
        }
        self.create_builder().emit_op(FuncReturn, result.as_slice(), &[]);
        Ok(())
    }

    fn read_branch(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        if cursor.peek_word() == "label" {
            let target = self.read_block_label(cursor)?;
            self.create_builder().emit_branch(target, &[]);
        } else {
            let condition = self.read_operand(cursor)?;
            let targets = [self.read_block_label(cursor)?, self.read_block_label(cursor)?];
            self.create_builder().emit_conditional_branch(condition, targets);
        }
        Ok(())
    }

    fn read_switch(&mut self, cursor: &mut Cursor<'t>, continuation: &[&'t str]) -> Result<()> {
        let selector = self.read_operand(cursor)?;
        let mut successors = vec![self.read_block_label(cursor)?];
        let mut bytes = Vec::new();
        for line in continuation.iter().filter(|line| !line.starts_with("  ]")) {
            let mut cursor = Cursor(line);
            let case = self.unit.types.read_operand(&mut cursor)?;
            let value = i128::from(case.as_integer().ok_or_else(|| cursor.create_error())?);
            bytes.extend_from_slice(&value.to_le_bytes()[..case.ty.get_size().min(16) as usize]);
            successors.push(self.read_block_label(&mut cursor)?);
        }
        let case_count = successors.len() - 1;
        let mut builder = self.create_builder();
        if case_count == 0 {
            builder.emit_branch(successors[0], &[]);
            return Ok(());
        }
        let op = builder.emit_op(CfSwitch, &[selector], &[]);
        let module = builder.module;
        let element = module.type_of(selector);
        let values_type = module.types.intern(TypeKind::Vector { shape: vec![case_count as i64], element });
        let segments = Attribute::DenseArray(module.types.intern_integer(32), vec![0; case_count]);
        module[op].successors.extend(successors);
        module[op].attributes.insert(cf::CASE_VALUES, Attribute::DenseElements(values_type, bytes.into()));
        module[op].attributes.insert(cf::CASE_SEGMENTS, segments);
        Ok(())
    }

    fn read_phi(&mut self, cursor: &mut Cursor<'t>) -> Result<ValueId> {
        let ty = self.unit.types.read_type(cursor)?;
        let argument_type = intern_value_type(&mut self.create_builder(), &ty)?;
        let argument = self.unit.module.create_value(argument_type);
        let argument_index = self.unit.module[self.block].arguments.len();
        self.unit.module.append_argument(self.block, argument);
        while cursor.eat("[") {
            let operand = self.unit.types.read_value(cursor, ty.clone())?;
            cursor.expect(",")?;
            let edge = (self.get_block(cursor.read_name("%")?), self.block);
            cursor.expect("]")?;
            cursor.eat(",");
            match self.incoming_values.iter_mut().rfind(|(known, _)| *known == edge) {
                // A `switch` can have several edges to one block.
                Some((_, operands)) => operands.resize(argument_index + 1, operand),
                None => self.incoming_values.push((edge, vec![operand])),
            }
        }
        Ok(argument)
    }

    fn read_part_access(&mut self, opcode: &str, cursor: &mut Cursor<'t>) -> Result<ValueId> {
        let aggregate = self.unit.types.read_operand(cursor)?;
        cursor.expect(",")?;
        let mut operands = vec![self.emit_operand(&aggregate)?];
        let is_insertion = opcode.starts_with("insert");
        if is_insertion {
            operands.push(self.read_operand(cursor)?);
        }
        let index = if opcode.ends_with("element") {
            self.unit.types.read_operand(cursor)?
        } else {
            Operand { ty: LlvmType::Integer(64), value: OperandValue::Number(cursor.read_number()?) }
        };
        let has_more_indices = cursor.eat(",") && cursor.peek() != Some('!');
        let index =
            index.as_integer().filter(|_| !has_more_indices).ok_or_else(|| format!("this form of `{opcode}`"))?;
        let (_, part_type) = aggregate.ty.find_part(index as u64).ok_or_else(|| cursor.create_error())?;
        let (kind, ty) = if is_insertion { (LlvmInsertvalue, &aggregate.ty) } else { (LlvmExtractvalue, part_type) };
        let mut builder = self.create_builder();
        let ty = intern_value_type(&mut builder, ty)?;
        Ok(emit_part_access(&mut builder, kind, &operands, index, ty))
    }

    fn read_atomic_update(&mut self, cursor: &mut Cursor<'t>) -> Result<ValueId> {
        let operation = cursor.read_word();
        let address = self.read_operand(cursor)?;
        let operand = self.read_operand(cursor)?;
        let kind = find_binary_kind(operation);
        if kind.is_none() && operation != "xchg" {
            return Err(format!("`atomicrmw {operation}`"));
        }
        let mut builder = self.create_builder();
        let old = builder.emit_value(LlvmLoad, &[address], builder.module.type_of(operand));
        let new = kind.map_or(operand, |kind| builder.emit_binary(kind, old, operand));
        emit_atomic_store(&mut builder, old, new, address);
        Ok(old)
    }

    fn read_compare_exchange(&mut self, cursor: &mut Cursor<'t>) -> Result<ValueId> {
        cursor.skip_words(&["weak", "volatile"]);
        let [address, expected, desired] =
            [self.read_operand(cursor)?, self.read_operand(cursor)?, self.read_operand(cursor)?];
        let mut builder = self.create_builder();
        let ty = builder.module.type_of(expected);
        let old = builder.emit_value(LlvmLoad, &[address], ty);
        let [left, right] = [old, expected].map(|value| builder.emit_integer_conversion(value, 64, false));
        let is_equal = builder.emit_comparison(ArithCmpi, "eq", left, right).ok_or("`cmpxchg`")?;
        let new = builder.emit_value(ArithSelect, &[is_equal, desired, old], ty);
        emit_atomic_store(&mut builder, old, new, address);
        let boolean = builder.module.type_of(is_equal);
        let result_type = builder.module.types.intern(TypeKind::Tuple(vec![ty, boolean]));
        Ok(emit_aggregate(&mut builder, &[old, is_equal], result_type))
    }
}

/// Stores `new`, and makes that store and the load of `old` atomic.
fn emit_atomic_store(builder: &mut OpBuilder<'_>, old: ValueId, new: ValueId, address: ValueId) {
    let store = builder.emit_store(new, address);
    let ordering = builder.create_atomic_ordering();
    builder.module.set_defining_attribute(old, llvm::ORDERING, ordering.clone());
    builder.module[store].attributes.insert(llvm::ORDERING, ordering);
}
