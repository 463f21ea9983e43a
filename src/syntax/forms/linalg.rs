//! The `linalg` and `ub` dialects.

use super::FormDescription;
use crate::ir::OpKind::{self, *};
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, Attributes, LlvmRelease, OpBuilder, TypeKind, linalg};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective};
use crate::syntax::line::CustomFormPrinter;
use crate::syntax::parser::{OperationState, Parser};

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        LinalgGeneric | LinalgNamed => &["structured()"],
        LinalgIndex => &["integer(dim,i64) attrs() : results()"],
        UbPoison => &["attrs() : results()"],
        UbUnreachable => &["attrs()"],
        _ => return None,
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] =
    &[FormatDirective { name: "structured", read: read_structured, print: print_named }];

/// The attributes that are written `NAME = VALUE` before the operands.
const LEADING_ATTRIBUTES: [&str; 2] = ["kind", "indexing_maps"];

fn read_structured<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let name = state.operation.name().to_owned();
    let has_body = matches!(&*name, "linalg.map" | "linalg.reduce");
    let mut payload = None;
    if has_body && parser.text.eat("{") {
        let start = parser.text;
        let kind = OpKind::from_name(parser.text.parse_word()?).filter(|kind| kind.operand_groups().is_empty());
        let mut attributes = Attributes::default();
        if parser.text.peek() == b'{' {
            parser.parse_dictionary(&mut attributes)?;
        }
        payload = Some((kind.ok_or_else(|| start.create_expected_error("an arithmetic operation"))?, attributes));
        parser.text.expect("}")?;
    }
    if name == "linalg.elementwise" && parser.text.peek() == b'<' {
        state.set_attribute(
            "kind",
            parser.parse_in_angle_brackets(|parser| parser.parse_flags("linalg.elementwise_kind"))?,
        );
        parser.record_newer_syntax(
            &state.operation,
            "the kind of `linalg.elementwise` in angle brackets",
            LlvmRelease::Llvm24,
        );
    }
    if parser.text.peek() == b'#' {
        let start = parser.text;
        let Attribute::Dictionary(traits) = parser.parse_attribute()? else {
            return Err(start.create_expected_error("a dictionary"));
        };
        state.operation.attributes = traits;
    }
    for attribute in LEADING_ATTRIBUTES {
        if parser.text.eat_keyword(attribute) {
            parser.text.expect("=")?;
            state.set_attribute(attribute, parser.parse_attribute()?);
        }
    }
    parser.parse_attribute_list(state, "")?;
    let mut counts = [0; 2];
    for (keyword, count) in ["ins", "outs"].into_iter().zip(&mut counts) {
        if parser.text.eat_keyword(keyword) {
            *count = parser.parse_in_parentheses(|parser| parser.parse_typed_operands(state, "values"))?;
        }
    }
    if counts[1] == 0 && state.operation.kind == LinalgNamed {
        return Err(parser.text.create_unsupported_error(state.at, format!("the operation `{name}` is not supported")));
    }
    if !has_body && !matches!(&*name, "linalg.broadcast" | "linalg.transpose") {
        state.set_attribute("operandSegmentSizes", parser.create_size_array(counts));
    }
    for attribute in ["dimensions", "permutation"] {
        if parser.text.eat_keyword(attribute) {
            parser.text.expect("=")?;
            let indices = parser.parse_list("[", "]", |parser| parser.text.parse_integer())?;
            state.set_attribute(attribute, Attribute::DenseArray(parser.intern_named_type("i64"), indices));
        }
    }
    if state.operation.kind == LinalgGeneric {
        if parser.text.eat_keyword("attrs") {
            parser.text.expect("=")?;
            parser.parse_dictionary(&mut state.operation.attributes)?;
        }
        convert_iterator_types(&mut state.operation.attributes);
        parser.parse_next_region(state)?;
    } else {
        parser.parse_attribute_list(state, "")?;
        if let Some(payload) = payload {
            create_payload_region(parser, state, payload, counts[0])?;
        } else if has_body {
            state.arguments = parser.parse_list("(", ")", Parser::parse_argument)?;
            parser.parse_next_region(state)?;
        }
    }
    if parser.text.eat("->") {
        state.results = parser.parse_result_types()?;
    }
    Ok(())
}

/// The custom form has strings where the generic form has enums.
fn convert_iterator_types(attributes: &mut Attributes) {
    let names = attributes.get_array("iterator_types").iter().filter_map(Attribute::as_str);
    let cases = names.map(|name| Attribute::from_enum_case("linalg.iterator_type", name)).collect();
    attributes.set("iterator_types", Attribute::Array(cases));
}

/// Creates the body that `{ NAME }` abbreviates.
fn create_payload_region<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    (kind, attributes): (OpKind, Attributes),
    input_count: usize,
) -> Result<()> {
    let block = parser.module.create_block();
    let region = parser.module.create_region();
    parser.module.append_block(region, block);
    state.operation.regions.push(region);
    let mut arguments = Vec::new();
    for &(_, name) in &state.operands {
        let operand = parser.resolve_value(name, None)?;
        let ty = parser.module.type_of(operand);
        let element = match parser.module.types[ty] {
            TypeKind::MemRef { element, .. } | TypeKind::Tensor { element, .. } => element,
            _ => ty,
        };
        arguments.push(parser.module.create_value(element));
    }
    arguments.iter().for_each(|&argument| parser.module.append_argument(block, argument));
    let result_type = parser.module.type_of(arguments[input_count]);
    if state.operation.name() == "linalg.reduce" {
        arguments.rotate_left(input_count);
    } else {
        arguments.truncate(input_count);
    }
    let mut builder = OpBuilder::at_end(parser.module, block, state.operation.location);
    let payload = builder.emit_op(kind, &arguments, &[result_type]);
    builder.module[payload].attributes = attributes;
    builder.emit_op(LinalgYield, &[builder.module[payload].results[0]], &[]);
    Ok(())
}

/// Prints an operation whose name implies its body. One that has its body is printed in generic form.
fn print_named(printer: &mut CustomFormPrinter<'_, '_>, _: DirectiveArguments<'_>) -> Option<()> {
    printer.op.region(0).is_empty().then_some(())?;
    let print_assignment = |printer: &mut CustomFormPrinter<'_, '_>, name| {
        match printer.take_attribute(name) {
            Some(Attribute::DenseArray(_, indices)) => printer.print_word(format!("{name} = {indices:?}")),
            Some(value) => printer.print_word(format!("{name} = {}", printer.printer.format_attribute(value))),
            None => {}
        };
    };
    LEADING_ATTRIBUTES.into_iter().for_each(|name| print_assignment(printer, name));
    let operands = printer.get_operand_group("values");
    let output_count = printer.op.get_attribute(linalg::SEGMENTS).get(1).map_or(1, |&count| count as usize);
    printer.take_attribute("operandSegmentSizes");
    let (inputs, outputs) = operands.split_at(operands.len().checked_sub(output_count)?);
    let is_printed_later = |name| matches!(name, "dimensions" | "permutation");
    let others: Vec<_> = printer
        .op
        .operation()
        .attributes
        .iter()
        .filter(|(name, _)| !printer.taken.contains(name) && !is_printed_later(name))
        .collect();
    if !others.is_empty() {
        printer.taken.extend(others.iter().map(|entry| entry.0));
        printer.print_word(printer.printer.format_dictionary(others.into_iter()));
    }
    for (opening, values) in [("ins (", inputs), ("outs (", outputs)] {
        if !values.is_empty() {
            printer.print_words(opening);
            printer.print_typed_operands(values);
            printer.print_word(")");
        }
    }
    ["dimensions", "permutation"].into_iter().for_each(|name| print_assignment(printer, name));
    if !printer.op.results.is_empty() {
        printer.print_word("->");
        printer.print_result_types();
    }
    Some(())
}
