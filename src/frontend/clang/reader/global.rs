//! Global variables, and the lists of constructors, destructors and annotations.

use super::cursor::{Cursor, Result};
use super::operand::{Operand, OperandValue};
use super::types::{LlvmType, read_keywords};
use super::values::ValueScope;
use super::{LlvmGlobal, UnitReader, find_debug_node, find_linkage};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, OpBuilder, OpId, fir, llvm, symbol};

struct GlobalDefinition<'t> {
    symbol: &'t str,
    keywords: Vec<&'t str>,
    ty: LlvmType,
    initializer: Option<Operand<'t>>,
}

/// Returns `None` for an alias, whose symbol then stays undefined.
fn parse_definition<'t>(reader: &UnitReader<'_, 't>, line: &'t str) -> Result<Option<GlobalDefinition<'t>>> {
    let mut cursor = Cursor(line);
    let symbol = cursor.read_name("@")?;
    cursor.expect("=")?;
    let keywords = read_keywords(&mut cursor);
    if !matches!(keywords.last(), Some(&("global" | "constant"))) {
        return Ok(None);
    }
    let ty = reader.types.read_type(&mut cursor)?;
    let is_declaration = keywords.contains(&"external") || keywords.contains(&"extern_weak");
    // An initializer that cannot be read leaves the variable undefined, which is reported if it is used.
    let initializer = if is_declaration { None } else { reader.types.read_value(&mut cursor, ty.clone()).ok() };
    Ok(Some(GlobalDefinition { symbol, keywords, ty, initializer }))
}

pub fn read_global<'t>(reader: &mut UnitReader<'_, 't>, line: &'t str) -> Result<Option<(&'t str, LlvmGlobal)>> {
    let Some(definition) = parse_definition(reader, line)? else { return Ok(None) };
    let variable = find_debug_node(line).and_then(|node| reader.debug_info.get_node(node, "var"));
    let location = variable.and_then(|variable| reader.find_location(variable));
    let op = OpBuilder::at_end(reader.module, reader.block, location).emit_op(LlvmMlirGlobal, &[], &[]);
    let ty = definition.ty.intern_storage_type(&mut reader.module.types);
    reader.global_types.insert(definition.symbol, definition.ty.clone());
    let attributes = &mut reader.module[op].attributes;
    attributes.insert(symbol::NAME, Attribute::String(definition.symbol.into()));
    attributes.insert(llvm::GLOBAL_TYPE, Attribute::Type(ty));
    if definition.keywords.contains(&"constant") {
        attributes.insert(fir::CONSTANT, Attribute::Unit);
    }
    if let Some(linkage) = find_linkage(&definition.keywords) {
        attributes.insert(llvm::GLOBAL_LINKAGE, Attribute::from_enum_case("llvm.linkage", linkage));
    }
    reader.module.append_region(op);
    if let Some(initializer) = &definition.initializer {
        set_initial_value(reader, op, initializer)?;
    }
    Ok(Some((definition.symbol, LlvmGlobal { op, variable })))
}

/// Appends the offset of each nonzero scalar and string in `constant`.
fn list_nonzero_parts<'c, 't>(constant: &'c Operand<'t>, offset: u64, parts: &mut Vec<(u64, &'c Operand<'t>)>) {
    match &constant.value {
        OperandValue::Zero | OperandValue::Number(0) => {}
        OperandValue::Aggregate(elements) => {
            for (index, element) in (0..).zip(elements) {
                list_nonzero_parts(element, offset + constant.ty.find_part(index).map_or(0, |part| part.0), parts);
            }
        }
        _ => parts.push((offset, constant)),
    }
}

/// The bytes of a number or a string; `None` for a constant that depends on an address.
fn encode_constant(constant: &Operand<'_>) -> Option<Vec<u8>> {
    match &constant.value {
        OperandValue::Number(number) => Some(number.to_le_bytes()[..constant.ty.get_size().min(16) as usize].to_vec()),
        OperandValue::Bytes(bytes) => Some(bytes.clone()),
        _ => None,
    }
}

/// Gives `global` its bytes as an attribute, or else a region that computes them.
fn set_initial_value<'t>(reader: &mut UnitReader<'_, 't>, global: OpId, initializer: &Operand<'t>) -> Result<()> {
    let mut parts = Vec::new();
    list_nonzero_parts(initializer, 0, &mut parts);
    let size = initializer.ty.get_size();
    if let Some(encoded_parts) = parts.iter().map(|(_, part)| encode_constant(part)).collect::<Option<Vec<_>>>() {
        // No bytes mean zeros.
        let mut bytes = vec![0; if parts.is_empty() { 0 } else { size as usize }];
        for ((offset, _), encoded) in parts.iter().zip(encoded_parts) {
            bytes[*offset as usize..][..encoded.len()].copy_from_slice(&encoded);
        }
        reader.module[global].attributes.insert(llvm::INITIAL_VALUE, Attribute::Bytes(bytes.into()));
        return Ok(());
    }
    let block = reader.module.create_block();
    reader.module.append_block(reader.module[global].regions[0], block);
    let mut builder = OpBuilder::at_end(reader.module, block, None);
    let ty = initializer.ty.intern_storage_type(&mut builder.module.types);
    let byte_type = builder.module.types.intern_integer(8);
    let buffer = builder.emit_alloca(ty);
    let operands = [buffer, builder.emit_integer(0, byte_type), builder.emit_i64(size as i64)];
    builder.emit_op(LlvmIntrMemset, &operands, &[]);
    for (offset, part) in parts {
        let values = match &part.value {
            OperandValue::Bytes(bytes) => {
                bytes.iter().map(|&byte| builder.emit_integer(byte.into(), byte_type)).collect()
            }
            _ => vec![ValueScope::default().emit_operand(&mut builder, part)?],
        };
        for (offset, value) in (offset as i64..).zip(values) {
            let address = builder.emit_member_address(buffer, offset);
            builder.emit_store(value, address);
        }
    }
    let value = builder.emit_value(LlvmLoad, &[buffer], ty);
    builder.emit_op(LlvmReturn, &[value], &[]);
    Ok(())
}

/// Reads a global whose name starts with `llvm.`, and returns the annotations in it. `lines` has all globals.
pub fn read_special_global<'t>(
    reader: &mut UnitReader<'_, 't>,
    line: &'t str,
    lines: &[&'t str],
) -> Result<Vec<(&'t str, String)>> {
    let mut annotations = Vec::new();
    let Some(definition) = parse_definition(reader, line)? else { return Ok(annotations) };
    let Some(OperandValue::Aggregate(entries)) = definition.initializer.map(|list| list.value) else {
        return Ok(annotations);
    };
    let mut functions = Vec::new();
    let mut priorities = Vec::new();
    let priority_type = reader.module.types.intern_integer(32);
    for entry in entries {
        let OperandValue::Aggregate(fields) = entry.value else { continue };
        match fields.into_iter().map(|field| field.value).collect::<Vec<_>>()[..] {
            [OperandValue::Number(priority), OperandValue::Global(function), ..] => {
                functions.push(Attribute::Symbol(function.into()));
                priorities.push(Attribute::Integer(priority, priority_type));
            }
            [OperandValue::Global(symbol), OperandValue::Global(text_symbol), ..] => {
                let text_line = lines.iter().find(|line| Cursor(line).read_name("@") == Ok(text_symbol));
                let text = text_line.and_then(|line| parse_definition(reader, line).ok()??.initializer);
                let bytes = text.as_ref().and_then(encode_constant).unwrap_or_default();
                annotations.push((symbol, String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned()));
            }
            _ => {}
        }
    }
    let (kind, key) = match definition.symbol {
        "llvm.global_ctors" => (LlvmMlirGlobalCtors, llvm::CONSTRUCTORS),
        "llvm.global_dtors" => (LlvmMlirGlobalDtors, llvm::DESTRUCTORS),
        _ => return Ok(annotations),
    };
    let op = OpBuilder::at_end(reader.module, reader.block, None).emit_op(kind, &[], &[]);
    reader.module[op].attributes.insert(key, Attribute::Array(functions));
    reader.module[op].attributes.insert(llvm::PRIORITIES, Attribute::Array(priorities));
    Ok(annotations)
}
