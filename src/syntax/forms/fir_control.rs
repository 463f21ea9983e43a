//! FIR's calls, branches and loops.

use super::FormDescription;
use super::control::{print_iteration_arguments, print_range, read_range};
use crate::ir::Attribute;
use crate::ir::OpKind::{self, *};
use crate::ir::by_name::AttributesByName;
use crate::ir::func;
use crate::ir::{LlvmRelease, TypeKind};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective, GENERIC};
use crate::syntax::line::CustomFormPrinter;
use crate::syntax::names::ValueName;
use crate::syntax::parser::{OperationState, Parser};

const PROCEDURE: &str = "[[ proc_attrs flags(procedure_attrs) ]]";

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        FirCall => &["callee()", PROCEDURE, "[[ fastmath flags(fastmath) ]] attrs() : call_type()"],
        FirDispatch => {
            &["$method ( %object : :object ) [[ ( %values : :values ) ]] [[ -> results() ]]", PROCEDURE, "attrs()"]
        }
        FirDoConcurrent => &["region() attrs()"],
        FirDoConcurrentLoop => {
            &["indices() = ( %lowerBound ) to ( %upperBound ) step ( %step ) locality() body() attrs()"]
        }
        FirDoLoop => &["do() attributes() body()"],
        FirIterateWhile => &["iterate() attributes() body()"],
        FirIf => {
            &["%condition [[ weights ( integers(region_weights,i32) ) ]] arrow() region() [[ else region() ]] attrs()"]
        }
        FirResult => &["[[ %values : :values ]] attrs()"],
        FirYield => &["[[ ( %values : :values ) ]] attrs()"],
        FirSelect | FirSelectCase | FirSelectRank | FirSelectType => &["%selector : :selector targets() attrs()"],
        FirUnreachable => &["attrs()"],
        _ => return None,
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    // `@name(..)`, or `%address(..)`, whose address is the first operand.
    FormatDirective {
        name: "callee",
        read: |parser, state, _| {
            if parser.text.peek() == b'%' {
                parser.parse_operand(state, "values")?;
            } else {
                state.set_attribute("callee", Attribute::Symbol(parser.parse_symbol()?));
            }
            parser.parse_in_parentheses(|parser| parser.parse_operands(state, "values"))
        },
        print: |printer, _| {
            let callee = printer.take_attribute("callee")?;
            printer.print_attribute(callee);
            printer.print_word("(");
            printer.print_operands(printer.get_operand_group("*"));
            printer.print_word(")");
            Some(())
        },
    },
    FormatDirective {
        name: "call_type",
        read: |parser, state, _| {
            let first = usize::from(state.operation.attributes.find(func::CALLEE).is_none());
            parser.parse_in_parentheses(|parser| parser.parse_operand_types(state, first, "*"))?;
            parser.text.expect("->")?;
            parser.parse_result_types().map(|types| state.results = types)
        },
        print: |printer, _| {
            printer.print_word(printer.printer.format_function_type(&printer.op.operands, &printer.op.results));
            Some(())
        },
    },
    FormatDirective { name: "do", read: read_do, print: print_do },
    FormatDirective { name: "iterate", read: read_iterate, print: GENERIC },
    FormatDirective { name: "locality", read: read_locality, print: |_, _| Some(()) },
    FormatDirective { name: "targets", read: read_targets, print: GENERIC },
];

fn read_do<'t>(parser: &mut Parser<'t, '_>, state: &mut OperationState<'t>, _: DirectiveArguments<'_>) -> Result<()> {
    // Since LLVM 23, the induction variable may be an integer.
    let read_type = |parser: &mut Parser<'t, '_>, state: &mut OperationState<'t>| -> Result<()> {
        if parser.text.eat(":") {
            state.arguments[0].1 = parser.parse_type()?;
            parser.record_newer_syntax(&state.operation, "`fir.do_loop` with a type", LlvmRelease::Llvm23);
        }
        Ok(())
    };
    read_range(parser, state)?;
    read_type(parser, state)?;
    if parser.text.eat_keyword("unordered") {
        state.set_attribute("unordered", Attribute::Unit);
    }
    if parser.text.eat_keyword("reduce") {
        let operators = parser.parse_list("(", ")", |parser| {
            let operator = parser.parse_attribute()?;
            parser.text.expect("->")?;
            parser.parse_typed_operand(state, "reduceOperands").and(Ok(operator))
        })?;
        state.set_attribute("reduceAttrs", Attribute::Array(operators));
    }
    let names =
        if parser.text.eat_keyword("iter_args") { parser.parse_assignments(state, "initArgs")? } else { Vec::new() };
    read_carried(parser, state, names)?;
    read_type(parser, state)
}

/// The types of the values that a loop carries. One more type in front is that of the index's final value.
fn read_carried<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    names: Vec<ValueName<'t>>,
) -> Result<()> {
    let types = if parser.text.eat("->") { parser.parse_result_types()? } else { Vec::new() };
    let final_value = types.len() == names.len() + 1;
    if final_value {
        state.set_attribute("finalValue", Attribute::Unit);
    }
    parser.bind_region_arguments(state, names, &types[usize::from(final_value)..]).map(|()| state.results = types)
}

fn print_do(printer: &mut CustomFormPrinter<'_, '_>, _: DirectiveArguments<'_>) -> Option<()> {
    print_range(printer)?;
    (printer.op.module.types[printer.op.module.type_of(printer.op.operands[0])] == TypeKind::Index).then_some(())?;
    if printer.take_attribute("unordered").is_some() {
        printer.print_word("unordered");
    }
    print_iteration_arguments(printer);
    if printer.take_attribute("finalValue").is_some() && printer.get_operand_group("initArgs").is_empty() {
        printer.print_words("-> index");
    }
    Some(())
}

fn read_iterate<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    parser.parse_in_parentheses(|parser| read_range(parser, state))?;
    parser.text.expect_keyword("and")?;
    let mut names = parser.parse_assignments(state, "iterateIn")?;
    let i1 = parser.intern_named_type("i1");
    if parser.text.eat_keyword("iter_args") {
        names.extend(parser.parse_assignments(state, "initArgs")?);
    }
    let mut types = if parser.text.eat("->") { parser.parse_result_types()? } else { Vec::new() };
    // The type of the condition is written only after that of the index's final value.
    if types.len() < names.len() {
        types.insert(0, i1);
    } else if types.len() > names.len() {
        state.set_attribute("finalValue", Attribute::Unit);
    }
    let carried = types.len().saturating_sub(names.len()).min(1);
    parser.bind_region_arguments(state, names, &types[carried..]).map(|()| state.results = types)
}

/// `local(@recipe %outer -> %inner : TYPE) reduce(@recipe #operator %outer -> %inner : TYPE)`.
fn read_locality<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    for (keyword, group, recipes) in [("local", "localVars", "local_syms"), ("reduce", "reduceVars", "reduce_syms")] {
        if !parser.text.eat_keyword(keyword) {
            continue;
        }
        let mut by_reference = Vec::new();
        parser.text.expect("(")?;
        let names = parser.parse_separated(|parser| {
            by_reference.push(parser.text.eat_keyword("byref").into());
            state.operation.attributes.push(recipes, Attribute::Symbol(parser.parse_symbol()?));
            if keyword == "reduce" {
                state.operation.attributes.push("reduce_attrs", parser.parse_attribute()?);
            }
            parser.parse_operand(state, group)?;
            parser.text.expect("->")?;
            parser.parse_value_name()
        })?;
        parser.text.expect(":")?;
        let types = parser.parse_separated(Parser::parse_type)?;
        parser.bind_region_arguments(state, names, &types)?;
        parser.text.expect(")")?;
        if keyword == "reduce" {
            state.set_attribute("reduce_byref", Attribute::DenseArray(parser.intern_named_type("i1"), by_reference));
        }
    }
    Ok(())
}

/// `[TAG, %compared, ^block, ..]`.
fn read_targets<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let mut compared = Vec::new();
    let mut passed = Vec::new();
    let tags = parser.parse_list("[", "]", |parser| {
        let tag = parser.parse_attribute()?;
        let before = state.operands.len();
        parser.text.expect(",")?;
        while parser.text.peek() == b'%' {
            parser.parse_operand(state, "compareArgs")?;
            parser.text.expect(",")?;
        }
        compared.push(state.operands.len() - before);
        passed.push(parser.parse_branch_target(state, "targetArgs")?);
        Ok(tag)
    })?;
    state.set_attribute("case_tags", Attribute::Array(tags));
    state.set_attribute("target_operand_offsets", parser.create_size_array(passed));
    if state.operation.kind == FirSelectCase {
        state.set_attribute("compare_operand_offsets", parser.create_size_array(compared));
    }
    Ok(())
}
