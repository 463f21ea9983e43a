//! The `builtin`, `func`, `cf` and `scf` dialects.

use super::FormDescription;
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, Attributes, DYNAMIC, TypeKind, ValueId};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective, GENERIC};
use crate::syntax::line::CustomFormPrinter;
use crate::syntax::parser::{OperationState, Parser};

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        BuiltinModule => &["module_name() attributes() body()"],
        BuiltinUnrealizedConversionCast => &["[[ %values : :values ]] to results() attrs()"],
        FuncFunc => &["visibility() symbol() signature() attributes() optional_body()"],
        FuncCall => &["$callee ( %values ) attrs() : function()"],
        FuncCallIndirect => &["%callee ( %values ) attrs() : function(values)"],
        FuncConstant => &["attrs() $value : results()"],
        FuncReturn | ScfYield | AccYield | AffineYield | LinalgYield | MemrefAllocaScopeReturn => {
            &["attrs() [[ %values : :values ]]"]
        }
        CfAssert => &["%condition , $msg attrs()"],
        CfBr => &["branch(values) attrs()"],
        CfCondBr => &[
            "%condition [[ weights ( integers(branch_weights,i32) ) ]] ,",
            "branch(trueDestOperands) , branch(falseDestOperands,last) attrs()",
        ],
        CfSwitch => &["switch() attrs()"],
        ScfCondition => &["( %condition ) attrs() [[ %values : :values ]]"],
        ScfExecuteRegion => &["arrow() [[ no_inline=no_inline ]] region() attrs()"],
        ScfFor => &["[[ unsigned=unsignedCmp ]] for() body() attrs()"],
        ScfForall => &["forall() body() attrs()"],
        ScfForallInParallel => &["body() attrs()"],
        ScfIf => &["%condition arrow() region() [[ else region() ]] attrs()"],
        ScfIndexSwitch => &["%value attrs() [[ -> results() ]] cases()"],
        ScfParallel => &[
            "[[ unsigned=unsignedCmp ]] indices() = ( %lowerBound ) to ( %upperBound ) step ( %step ) [[ init ( %initVals ) ]]",
            "arrow() body() attrs()",
        ],
        ScfReduce => &["reductions() attrs()"],
        ScfReduceReturn | MemrefAtomicYield | FirHasValue => &["%value attrs() : :value"],
        ScfWhile => &["while() body() do region() attributes()"],
        _ => return None,
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    FormatDirective {
        name: "module_name",
        read: |parser, state, _| {
            if parser.text.peek() == b'@' {
                state.set_attribute("sym_name", Attribute::String(parser.parse_symbol()?));
            }
            // These two belong to `gpu.module`.
            if state.operation.unknown_name.is_some() && parser.text.peek() == b'<' {
                state.set_attribute(
                    "offloadingHandler",
                    parser.parse_in_angle_brackets(|parser| parser.parse_attribute())?,
                );
            }
            if state.operation.unknown_name.is_some() && parser.text.peek() == b'[' {
                state.set_attribute("targets", parser.parse_attribute()?);
            }
            Ok(())
        },
        print: |printer, _| printer.op.unknown_name.is_none().then_some(()),
    },
    FormatDirective {
        name: "visibility",
        read: |parser, state, _| {
            if matches!(parser.text.peek_word(), "private" | "public" | "nested") {
                state.set_attribute("sym_visibility", Attribute::String(parser.text.parse_word()?.into()));
            }
            Ok(())
        },
        print: |printer, _| match printer.take_attribute("sym_visibility") {
            Some(word) => {
                word.as_str().filter(|&word| word == "private" || word == "public").map(|word| printer.print_word(word))
            }
            None => Some(()),
        },
    },
    FormatDirective { name: "signature", read: read_signature, print: print_signature },
    FormatDirective {
        name: "optional_body",
        read: |parser, state, _| if parser.text.peek() == b'{' { parser.parse_next_region(state) } else { Ok(()) },
        print: |printer, _| {
            if !printer.op.region(0).is_empty() {
                printer.print_next_region(true);
            }
            Some(())
        },
    },
    // A successor with a group of operands: the first, unless there is a second argument.
    FormatDirective {
        name: "branch",
        read: |parser, state, a| parser.parse_branch_target(state, a[0]).map(drop),
        print: |printer, a| {
            printer.print_successor(*printer.op.successors.get(a.len() - 1)?);
            printer.print_optional(|printer| {
                printer.print_word("(");
                printer.print_typed_operands(printer.get_operand_group(a[0]));
                printer.print_word(")");
                Some(())
            })
        },
    },
    FormatDirective { name: "switch", read: read_switch, print: GENERIC },
    FormatDirective { name: "for", read: read_for, print: print_for },
    FormatDirective { name: "forall", read: read_forall, print: GENERIC },
    FormatDirective { name: "cases", read: read_cases, print: GENERIC },
    // `(%i, %j)`: arguments of type `index`.
    FormatDirective {
        name: "indices",
        read: |parser, state, _| read_indices(parser, state).map(drop),
        print: |printer, _| {
            printer.print_word("(");
            printer.print_separated(
                printer.get_next_region_arguments().get(..printer.get_operand_group("step").len())?,
                |printer, &index| printer.print_value(index),
            );
            printer.print_word(")");
            Some(())
        },
    },
    FormatDirective {
        name: "reductions",
        read: |parser, state, _| {
            if parser.text.peek() == b'(' {
                parser.text.expect("(")?;
                parser.parse_operands(state, "values")?;
                // Before LLVM 18, the type came after the parenthesis.
                let closed = parser.text.eat(")");
                parser.text.expect(":")?;
                parser.parse_operand_types(state, 0, "values")?;
                if !closed {
                    parser.text.expect(")")?;
                }
                parser.parse_separated(|parser| parser.parse_next_region(state))?;
            }
            Ok(())
        },
        print: |printer, _| printer.op.regions.is_empty().then_some(()),
    },
    FormatDirective {
        name: "while",
        read: |parser, state, _| {
            let names =
                if parser.text.peek() == b'(' { parser.parse_assignments(state, "values")? } else { Vec::new() };
            parser.text.expect(":")?;
            let (inputs, results) = parser.parse_function_type()?;
            state.results = results;
            parser.bind_region_arguments(state, names, &inputs)
        },
        print: |printer, _| {
            print_assignments(printer, printer.get_next_region_arguments(), printer.get_operand_group("values"));
            printer.print_word(":");
            printer.print_word(printer.printer.format_function_type(&printer.op.operands, &printer.op.results));
            Some(())
        },
    },
];

fn read_signature<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let annotated = |parser: &mut Parser<'t, '_>| {
        let ty = parser.parse_type()?;
        let mut attributes = Attributes::default();
        if parser.text.peek() == b'{' {
            parser.parse_dictionary(&mut attributes)?;
        }
        parser.parse_trailing_location(&[]).and(Ok((ty, attributes)))
    };
    let mut is_variadic = false;
    let inputs = parser.parse_list("(", ")", |parser| {
        if state.operation.kind == LlvmFunc && parser.text.eat("...") {
            is_variadic = true;
            return Ok(None);
        }
        let name = (parser.text.peek() == b'%').then(|| parser.parse_value_name()).transpose()?;
        name.map_or(Ok(()), |_| parser.text.expect(":"))?;
        let (ty, attributes) = annotated(parser)?;
        state.arguments.extend(name.map(|name| (name, ty)));
        Ok(Some((ty, attributes)))
    })?;
    let inputs = inputs.into_iter().flatten().collect();
    let results = match parser.text.eat("->") {
        true if parser.text.peek() == b'(' => parser.parse_list("(", ")", annotated)?,
        true => vec![(parser.parse_type()?, Attributes::default())],
        false => Vec::new(),
    };
    let [inputs, results] = [("arg_attrs", inputs), ("res_attrs", results)].map(|(name, list)| {
        let (types, attributes): (Vec<_>, Vec<_>) = list.into_iter().unzip();
        if attributes.iter().any(|each| *each != Attributes::default()) {
            state.set_attribute(name, Attribute::Array(attributes.into_iter().map(Attribute::Dictionary).collect()));
        }
        types
    });
    let ty = match (state.operation.kind, &results[..]) {
        (LlvmFunc, [] | [_]) => TypeKind::LlvmFunction { inputs, result: results.first().copied(), is_variadic },
        _ => TypeKind::Function { inputs, results },
    };
    state.set_attribute("function_type", Attribute::Type(parser.intern_type(ty)));
    Ok(())
}

fn print_signature(printer: &mut CustomFormPrinter<'_, '_>, _: DirectiveArguments<'_>) -> Option<()> {
    let types = &printer.op.module.types;
    let TypeKind::Function { inputs, results } = &types[printer.take_attribute("function_type")?.as_type()?] else {
        return None;
    };
    for (list, annotations, names) in
        [(inputs, "arg_attrs", printer.get_next_region_arguments()), (results, "res_attrs", &[])]
    {
        let is_results = annotations == "res_attrs";
        let annotations = printer.take_array(annotations);
        let is_bare = is_results
            && annotations.is_empty()
            && !list.iter().any(|&ty| printer.printer.format_type(ty).starts_with('('));
        match (is_bare, &list[..]) {
            (true, []) => {}
            (true, &[only]) => {
                printer.print_word("->");
                printer.print_type(only);
            }
            _ => {
                printer.print_words(if is_results { "-> (" } else { "(" });
                printer.print_separated(list.iter().enumerate(), |printer, (index, &ty)| {
                    if let Some(&name) = names.get(index) {
                        let name = printer.printer.format_value(name);
                        printer.print_word(name + ":");
                    }
                    printer.print_type(ty);
                    let empty = Attribute::Dictionary(Attributes::default());
                    annotations.get(index).filter(|&each| *each != empty).inspect(|each| printer.print_attribute(each));
                });
                printer.print_word(")");
            }
        }
    }
    Some(())
}

fn read_switch<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let element = parser.parse_typed_operand(state, "flag")?;
    // `llvm.switch` has its default before the bracket.
    let [before, after]: [&[&str]; 2] =
        if state.operation.unknown_name.is_some() { [&[","], &["["]] } else { [&[",", "[", "default", ":"], &[]] };
    before.iter().try_for_each(|word| parser.text.expect_literal(word))?;
    parser.parse_branch_target(state, "defaultOperands")?;
    after.iter().try_for_each(|word| parser.text.expect_literal(word))?;
    let mut values = Vec::new();
    let mut sizes = Vec::new();
    while parser.text.eat(",") || parser.text.peek() != b']' && state.operation.unknown_name.is_some() {
        let number = parser.text.parse_number()?;
        values.push(parser.text.convert_literal(number, &parser.module.types[element])?);
        parser.text.expect(":")?;
        sizes.push(parser.parse_branch_target(state, "caseOperands")?);
    }
    if !values.is_empty() {
        let ty = parser.intern_type(TypeKind::Vector { shape: vec![values.len() as i64], element });
        state.set_attribute("case_values", parser.create_dense_elements(ty, values));
    }
    state.set_attribute("case_operand_segments", parser.create_size_array(sizes));
    parser.text.expect("]")
}

/// Parses `%i = %lower to %upper step %step`. `%i` gets the type `index`.
pub(super) fn read_range<'t>(parser: &mut Parser<'t, '_>, state: &mut OperationState<'t>) -> Result<()> {
    state.arguments.push((parser.parse_value_name()?, parser.intern_named_type("index")));
    [("=", "lowerBound"), ("to", "upperBound"), ("step", "step")].into_iter().try_for_each(|(word, group)| {
        parser.text.expect_literal(word)?;
        parser.parse_operand(state, group)
    })
}

pub(super) fn print_range(printer: &mut CustomFormPrinter<'_, '_>) -> Option<()> {
    printer.print_value(*printer.get_next_region_arguments().first()?);
    for (word, group) in [("=", "lowerBound"), ("to", "upperBound"), ("step", "step")] {
        printer.print_word(word);
        printer.print_operands(printer.get_operand_group(group));
    }
    Some(())
}

pub(super) fn print_assignments(printer: &mut CustomFormPrinter<'_, '_>, arguments: &[ValueId], operands: &[ValueId]) {
    printer.print_word("(");
    printer.print_separated(arguments.iter().zip(operands), |printer, (&argument, &operand)| {
        printer.print_value(argument);
        printer.print_word("=");
        printer.print_operands(&[operand]);
    });
    printer.print_word(")");
}

/// `iter_args(..) -> (TYPES)`, if there are any.
pub(super) fn print_iteration_arguments(printer: &mut CustomFormPrinter<'_, '_>) {
    if !printer.get_operand_group("initArgs").is_empty() {
        printer.print_word("iter_args");
        print_assignments(printer, &printer.get_next_region_arguments()[1..], printer.get_operand_group("initArgs"));
        printer.print_words("-> (");
        printer.print_result_types();
        printer.print_word(")");
    }
}

fn read_for<'t>(parser: &mut Parser<'t, '_>, state: &mut OperationState<'t>, _: DirectiveArguments<'_>) -> Result<()> {
    read_range(parser, state)?;
    if parser.text.eat_keyword("iter_args") {
        let names = parser.parse_assignments(state, "initArgs")?;
        parser.text.expect("->")?;
        let types = parser.parse_result_types()?;
        parser.bind_region_arguments(state, names, &types)?;
        state.results = types;
    }
    if parser.text.eat(":") {
        state.arguments[0].1 = parser.parse_type()?;
    }
    Ok(())
}

fn print_for(printer: &mut CustomFormPrinter<'_, '_>, _: DirectiveArguments<'_>) -> Option<()> {
    print_range(printer)?;
    print_iteration_arguments(printer);
    let ty = printer.op.module.type_of(printer.get_next_region_arguments()[0]);
    if printer.op.module.types[ty] != TypeKind::Index {
        printer.print_word(":");
        printer.print_type(ty);
    }
    Some(())
}

fn read_indices<'t>(parser: &mut Parser<'t, '_>, state: &mut OperationState<'t>) -> Result<usize> {
    let index = parser.intern_named_type("index");
    state.arguments = parser.parse_list("(", ")", |parser| Ok((parser.parse_value_name()?, index)))?;
    Ok(state.arguments.len())
}

fn read_forall<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let rank = read_indices(parser, state)?;
    let i64 = parser.intern_named_type("i64");
    let normalized = parser.text.peek_word() == "in";
    for (word, group, name, default) in [
        ("=", "dynamicLowerBound", "staticLowerBound", 0),
        (if normalized { "in" } else { "to" }, "dynamicUpperBound", "staticUpperBound", DYNAMIC),
        ("step", "dynamicStep", "staticStep", 1),
    ] {
        let values = if normalized && word != "in" {
            vec![default; rank]
        } else {
            parser.text.expect_literal(word)?;
            parser.parse_list("(", ")", |parser| parser.parse_mixed_index(state, group))?
        };
        state.set_attribute(name, Attribute::DenseArray(i64, values));
    }
    Ok(())
}

fn read_cases<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let mut cases = Vec::new();
    while parser.text.eat_keyword("case") {
        cases.push(parser.text.parse_integer()?);
        parser.parse_next_region(state)?;
    }
    state.set_attribute("cases", Attribute::DenseArray(parser.intern_named_type("i64"), cases));
    parser.text.expect_keyword("default")?;
    parser.parse_next_region(state)?;
    // The default comes last in the text, but first among the regions.
    state.operation.regions.rotate_right(1);
    Ok(())
}
