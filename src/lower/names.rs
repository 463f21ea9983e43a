//! The names that users wrote, recovered from the IR.

use super::address::{AddressStep, walk_address};
use crate::abi::mangling;
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, OpKind, TypeKind, ValueId, acc, arith, fir, memref, source, symbol};

/// The parts of the designator that `value` was computed from, outermost first.
pub fn parse_designator(module: &Module, value: ValueId) -> Vec<DesignatorPart<'_>> {
    let mut parts = Vec::new();
    // The text of the innermost clause gives the name if no declaration does.
    let mut innermost_name = None;
    for (op, step) in walk_address(module, value) {
        if let Some(name) = op.get_attribute(source::VARIABLE) {
            parts.push(DesignatorPart::CName(name));
            innermost_name = None;
            break;
        }
        if let Some(name) = find_declared_name(op) {
            innermost_name = Some((parts.len(), name));
            if step != AddressStep::DataEntry {
                break;
            }
        }
        match step {
            _ if matches!(op.kind, LlvmGetelementptr | LlvmLoad) => add_c_parts(op, &mut parts),
            AddressStep::Element if op.get_operand(fir::SLICE).is_none() => {
                parts.push(DesignatorPart::Subscripts(op.operands[0], op.get_operands(fir::INDICES)))
            }
            AddressStep::Member => parts.extend(list_member_names(op).into_iter().rev().map(DesignatorPart::Member)),
            AddressStep::Load => parts.push(DesignatorPart::Target),
            AddressStep::Subview | AddressStep::Reinterpretation => break,
            _ => {}
        }
    }
    if let Some((part_count, name)) = innermost_name {
        parts.truncate(part_count);
        parts.push(DesignatorPart::Name(name));
    }
    parts.reverse();
    parts
}

/// Appends what the address computation or the load `op` selects to `parts`, which are innermost first.
fn add_c_parts<'m>(op: Op<'m>, parts: &mut Vec<DesignatorPart<'m>>) {
    let indices = &op.operation().operands[1..];
    if op.kind == LlvmLoad {
        parts.push(DesignatorPart::Target);
    } else if let Some(&index) = indices.first().filter(|_| op.get_attribute(source::SUBSCRIPT)) {
        let product = op.module.get_defining_op(index).filter(|op| op.get_attribute(source::SUBSCRIPT));
        let subscript = product.map_or(indices, |product| &product.operation().operands[..1]);
        parts.push(DesignatorPart::Subscripts(op.operands[0], subscript));
    } else if !indices.is_empty() {
        // After pointer arithmetic, a subscript no longer counts from the variable.
        parts.retain(|part| !matches!(part, DesignatorPart::Subscripts(..)));
    }
    parts.extend(op.get_attribute(source::MEMBER).map(DesignatorPart::Member));
}

/// The source name that `op` gives to its result.
fn find_declared_name(op: Op<'_>) -> Option<&str> {
    let name = match op.kind {
        FirDeclare | FirAlloca => mangling::demangle(op.get_attribute(fir::UNIQUE_NAME)?),
        FirAddressOf => {
            mangling::demangle(op.get_attribute(fir::SYMBOL).filter(|symbol| !mangling::is_generated_symbol(symbol))?)
        }
        MemrefGetGlobal => op.get_attribute(memref::NAME)?,

        kind if kind.is_data_entry() => op.get_attribute(acc::NAME)?.split(['(', '[']).next()?,
        _ => return None,
    };
    // A member that is declared again inside a region has a generated name, and its operand leads to the real one.
    (is_identifier(name) && !name.contains('%')).then_some(name)
}

/// One step of a designator such as `grid%u(i, j)`.
pub enum DesignatorPart<'m> {
    Name(&'m str),
    /// A variable of C or C++.
    CName(&'m str),
    Member(&'m str),
    /// The array, and the subscripts of its element.
    Subscripts(ValueId, &'m [ValueId]),
    /// The step from a pointer or an allocatable to its data.
    Target,
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.contains('.')
}

/// Whether `op` is located in source code, and not in IR text or in a compiled module.
pub fn is_in_source_file(op: Op<'_>) -> bool {
    let path = op.location.map(|location| op.module.get_file_name(location.file));
    path.is_some_and(|path| !path.ends_with(".mlir") && !mangling::is_module_file(path))
}

/// A function's name in the source.
pub fn get_procedure_name(function: Op<'_>) -> String {
    let attributes = &function.attributes;
    if let Some(name) = attributes.read(source::FUNCTION) {
        return name.to_owned();
    }
    match attributes.read(symbol::NAME).unwrap_or_default() {
        mangling::MAIN_PROGRAM => attributes.read(fir::FUNCTION_BINDC_NAME).unwrap_or("main").to_lowercase(),
        symbol => mangling::demangle_cxx_name(mangling::demangle(symbol)),
    }
}

/// The variable that an address or descriptor belongs to, without subscripts: `grid%u`.
pub fn find_variable_name(module: &Module, value: ValueId) -> Option<String> {
    format_designator(&parse_designator(module, value), &mut std::iter::empty())
}

/// Joins `parts`, with subscripts taken from `values`. If `values` is empty, subscripts are omitted.
pub fn format_designator(parts: &[DesignatorPart<'_>], values: &mut impl Iterator<Item = i64>) -> Option<String> {
    if let [DesignatorPart::CName(name), rest @ ..] = parts {
        return format_c_designator(name, rest, values);
    }
    let [DesignatorPart::Name(name), rest @ ..] = parts else { return None };
    let mut text = (*name).to_owned();
    // A contiguous section is indexed from its first element, so neither list has the element's subscripts.
    let is_section = |pair: &[DesignatorPart<'_>]| {
        matches!(pair, [DesignatorPart::Subscripts(..), DesignatorPart::Subscripts(..), ..])
    };
    for (index, part) in rest.iter().enumerate() {
        match part {
            DesignatorPart::Name(member) | DesignatorPart::Member(member) => text += &format!("%{member}"),
            DesignatorPart::Target | DesignatorPart::CName(_) => {}
            DesignatorPart::Subscripts(_, subscripts) => {
                let list: Vec<_> = values.take(subscripts.len()).map(|value| value.to_string()).collect();
                if !list.is_empty() && !is_section(&parts[index..]) && !is_section(&rest[index..]) {
                    text += &format!("({})", list.join(","));
                }
            }
        }
    }
    Some(text)
}

/// Joins the variable `name` and `parts`, as in `grid->u[i][j]`. A member of `this` is named on its own.
fn format_c_designator(
    name: &str,
    parts: &[DesignatorPart<'_>],
    values: &mut impl Iterator<Item = i64>,
) -> Option<String> {
    let mut text = name.to_owned();
    let mut is_pointer = name == "this";
    for part in parts {
        match part {
            DesignatorPart::Member(member) if text == "this" => text = (*member).to_owned(),
            DesignatorPart::Member(member) => text += &format!("{}{member}", if is_pointer { "->" } else { "." }),
            DesignatorPart::Subscripts(..) => text.extend(values.next().map(|value| format!("[{value}]"))),
            _ => {}
        }
        is_pointer = matches!(part, DesignatorPart::Target);
    }
    // The compiler's own variables, such as the iterator of a range-based `for`, have reserved names.
    (!text.starts_with("__")).then_some(text)
}

/// The values of a designator's subscripts, if all are constants.
pub fn find_constant_subscripts(module: &Module, parts: &[DesignatorPart<'_>]) -> Option<Vec<i64>> {
    let lists =
        parts.iter().filter_map(|part| if let DesignatorPart::Subscripts(_, list) = part { Some(*list) } else { None });
    lists.flatten().map(|&subscript| find_integer_literal(module, subscript)).collect()
}

/// The value of `value`, if it is an integer constant under any number of conversions.
pub fn find_integer_literal(module: &Module, value: ValueId) -> Option<i64> {
    let (op, _) = walk_address(module, value).find(|(op, _)| op.kind != OpKind::FirConvert)?;
    op.get_attribute(arith::INTEGER_VALUE).filter(|_| matches!(op.kind, OpKind::ArithConstant | OpKind::IndexConstant))
}

/// The names of the members that a `fir.coordinate_of` selects.
fn list_member_names(op: Op<'_>) -> Vec<&str> {
    let types = &op.module.types;
    let mut ty = types.get_data_type(op.module.type_of(op.operands[0]));
    let fields = op.get_attribute(fir::FIELD_INDICES).iter().filter_map(|&index| usize::try_from(index).ok());
    let names = fields.map_while(|index| {
        let TypeKind::Record(record) = types[types.get_element_type(ty)] else { return None };
        let (name, field) = types.get_record(record).fields.get(index)?;
        ty = *field;
        Some(name.as_str())
    });
    names.collect()
}
