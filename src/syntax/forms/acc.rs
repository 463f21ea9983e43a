//! The `acc` dialect. The forms also accept those of older releases, whose operand groups LLVM 22 lacks.
//! [`crate::syntax::upgrade`] converts those groups.

use super::FormDescription;
use crate::ir::OpKind::{self, *};
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, TypeKind};
use crate::syntax::defaults;
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective};
use crate::syntax::line::CustomFormPrinter;
use crate::syntax::parser::{OperationState, Parser};

const IF: &str = "if ( %ifCond )";
const DATA: &str = "dataOperands ( list(dataClauseOperands) )";
const ASYNC: &str = "async by_device(asyncOperands,asyncOperandsDeviceType,asyncOnly)";
const WAIT: &str = "wait segments(waitOperands,waitOperandsDeviceType,waitOperandsSegments,waitOnly)";
const PLAIN_ASYNC: &str = "async bare_or_list(asyncOperand,async) | wait_devnum ( list(waitDevnum) )";
const PRIVATE: &str = "private ( list(privateOperands,privatizations) ) \
    | firstprivate ( list(firstprivateOperands,firstprivatizations) ) \
    | reduction ( list(reductionOperands,reductionRecipes) )";
const SIZES: &str = "| num_gangs segments(numGangs,numGangsDeviceType,numGangsSegments) \
    | num_workers by_device(numWorkers,numWorkersDeviceType) \
    | vector_length by_device(vectorLength,vectorLengthDeviceType)";
const COMPUTE: &str = "[[ combined=combined ( loop ) ]] << dataOperands ( list(dataClauseOperands) ) \
    | if ( %ifCond ) | self ( %selfCond ) |";
/// LLVM 16's clauses.
const LISTS: &str = "| copy ( list(copy) ) | copyin ( list(copyin) ) | copyin_readonly ( list(copyin_readonly) ) \
    | copyout ( list(copyout) ) | copyout_zero ( list(copyout_zero) ) | create ( list(create) ) \
    | create_zero ( list(create_zero) ) | no_create ( list(no_create) ) | present ( list(present) ) \
    | deviceptr ( list(deviceptr) ) | attach ( list(attach) ) | delete ( list(delete) ) | detach ( list(detach) )";
const REGION: &str = ">> region() attributes()";
const RECIPE: &str = "symbol() : type(type) attributes()";
const DESTROY: &str = "[[ destroy region() ]]";

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        _ if kind.is_data_entry() => &[
            "variable(var) << varPtrPtr ( list(varPtrPtr) ) | bounds ( %bounds ) |",
            ASYNC,
            "| recipe ( $recipe ) >> defaults() properties() -> results() attrs()",
        ],
        _ if kind.is_data_exit() => {
            &["variable(accVar) << bounds ( %bounds ) |", ASYNC, "| to variable(var) >> defaults() attrs()"]
        }
        AccBounds => &[
            "<< lowerbound ( list(lowerbound) ) | upperbound ( list(upperbound) ) | extent ( list(extent) )",
            "| stride ( list(stride) ) | startIdx ( list(startIdx) ) | sourceExtent ( list(sourceExtent) ) >> attrs()",
        ],
        AccGetExtent | AccGetLowerbound | AccGetStride | AccGetUpperbound => &["%value attrs() : function()"],
        AccParallel | AccKernels => &[COMPUTE, ASYNC, "|", WAIT, SIZES, "|", PRIVATE, LISTS, REGION],
        AccSerial => &[COMPUTE, ASYNC, "|", WAIT, "|", PRIVATE, LISTS, REGION],
        AccKernelEnvironment => {
            &["<<", DATA, "|", ASYNC, "| wait_devnum ( list(waitDevnum) ) |", WAIT, ">> body() attrs()"]
        }
        AccData => &["<<", IF, "|", ASYNC, "|", WAIT, "|", DATA, LISTS, REGION],
        AccEnterData | AccExitData => {
            &["<<", IF, "|", PLAIN_ASYNC, "| wait bare_or_list(waitOperands,wait) |", DATA, LISTS, ">> attributes()"]
        }
        AccUpdate => &[
            "<< if ( %ifCond ) | wait_devnum ( list(waitDevnum) ) | device_type ( list(deviceType) ) |",
            ASYNC,
            "|",
            WAIT,
            "| host ( list(update_host) ) | device ( list(update_device) ) |",
            DATA,
            ">> attributes()",
        ],
        AccHostData => &["<<", IF, "|", DATA, REGION],
        AccDeclare => &["<<", DATA, REGION],
        AccDeclareEnter => &["<<", DATA, ">> attributes()"],
        AccDeclareExit => &["<< token ( %token ) |", DATA, ">> attributes()"],
        AccGlobalCtor | AccGlobalDtor => &["symbol() region() attributes()"],
        AccLoop => &[
            "[[ combined ( construct() ) ]] << gang gang()",
            "| worker by_device(workerNumOperands,workerNumOperandsDeviceType,worker)",
            "| vector by_device(vectorOperands,vectorOperandsDeviceType,vector)",
            "| tile segments(tileOperands,tileOperandsDeviceType,tileOperandsSegments)",
            "| cache ( list(cacheOperands) ) |",
            PRIVATE,
            ">> [[ control control() = ( list(lowerbound) ) to ( list(upperbound) ) step ( list(step) ) ]]",
            "old_arrow() body() [[ ( results() ) ]] attributes()",
        ],
        AccRoutine => &[
            "symbol() func ( $func_name ) << bind ( bind() ) | gang routine_gang() | worker devices(worker)",
            "| vector devices(vector) | seq devices(seq) | nohost=nohost | implicit=implicit >> attributes()",
        ],
        AccPrivateRecipe => &[RECIPE, "init region()", DESTROY],
        AccFirstprivateRecipe => &[RECIPE, "init region() copy region()", DESTROY],
        AccReductionRecipe => {
            &[RECIPE, "reduction_operator flags(reductionOperator) init region() combiner region()", DESTROY]
        }
        AccInit | AccShutdown | AccSet => &[
            "<< device_type ( list(deviceType) ) | default_async ( list(defaultAsync) )",
            "| device_num ( list(deviceNum) ) |",
            IF,
            ">> attributes()",
        ],
        AccWait => &["[[ ( list(waitOperands) ) ]] <<", PLAIN_ASYNC, "|", IF, ">> attributes()"],
        AccAtomicRead => &["[[", IF, "]] %v = %x : read_types() attrs()"],
        AccAtomicWrite => &["[[", IF, "]] %x = %expr : :x , :expr attrs()"],
        AccAtomicUpdate => &["[[", IF, "]] %x : :x region() attrs()"],
        AccAtomicCapture => &["[[", IF, "]] region() attrs()"],
        AccTerminator => &["attrs()"],
        _ => return None,
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    FormatDirective { name: "variable", read: read_variable, print: print_variable },
    // No text: the attributes of a data operation that have their default value are omitted.
    FormatDirective {
        name: "defaults",
        read: |_, _, _| Ok(()),
        print: |printer, _| {
            for (name, default) in defaults::get_data_operation_defaults(printer.op.kind) {
                if printer.op.attributes.get(name) == Some(&default) {
                    printer.take_attribute(name);
                }
            }
            Some(())
        },
    },
    // `parallel`, for `parallel_loop`.
    FormatDirective {
        name: "construct",
        read: |parser, state, _| {
            let case = format!("{}_loop", parser.text.parse_word()?);
            state.set_attribute("combined", Attribute::from_enum_case("acc.combined_constructs", &case));
            Ok(())
        },
        print: |printer, _| {
            printer.take_attribute("combined")?.as_str()?.strip_suffix("_loop").map(|word| printer.print_word(word))
        },
    },
    // `(%i : i32, ..)`: the induction variables.
    FormatDirective {
        name: "control",
        read: |parser, state, _| {
            parser.parse_list("(", ")", Parser::parse_argument).map(|arguments| state.arguments = arguments)
        },
        print: |printer, _| {
            printer.print_word("(");
            printer.print_separated(printer.get_next_region_arguments(), |printer, &argument| {
                printer.print_value(argument);
                printer.print_word(":");
                printer.print_value_types(&[argument]);
            });
            printer.print_word(")");
            Some(())
        },
    },
    // LLVM 16 has the result types before the region.
    FormatDirective {
        name: "old_arrow",
        read: |parser, state, _| {
            if parser.text.eat("->") { parser.parse_result_types().map(|types| state.results = types) } else { Ok(()) }
        },
        print: |_, _| Some(()),
    },
    // The types of the two addresses, which LLVM 19 writes once, and that of the value.
    FormatDirective {
        name: "read_types",
        read: |parser, state, _| {
            let start = parser.text;
            let (target, source, element) = match parser.parse_separated(Parser::parse_type)?[..] {
                [both, element] => (both, both, element),
                [target, source, element] => (target, source, element),
                _ => return Err(start.create_expected_error("the types of the two addresses and of the value")),
            };
            state.set_attribute("element_type", Attribute::Type(element));
            let mut last = state.operands.iter().rev().zip([source, target]);
            last.try_for_each(|(&(_, name), ty)| parser.resolve_value(name, Some(ty)).map(drop))
        },
        print: |printer, _| {
            printer.print_value_types(&[printer.get_operand_group("v"), printer.get_operand_group("x")].concat());
            printer.print_word(",");
            printer.take_attribute("element_type")?.as_type().map(|ty| printer.print_type(ty))
        },
    },
];

/// `varPtr(%a : TYPE) varType(TYPE)`, with `var` for a descriptor, or `accPtr` and `accVar` for the device's side.
fn read_variable<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    arguments: DirectiveArguments<'_>,
) -> Result<()> {
    let group = arguments[0];
    if !parser.text.eat_keyword(group) {
        parser.text.expect_keyword(get_pointer_keyword(group))?;
    }
    parser.parse_in_parentheses(|parser| parser.parse_typed_operand(state, group))?;
    if parser.text.eat_keyword("varType") {
        state.set_attribute("varType", Attribute::Type(parser.parse_in_parentheses(Parser::parse_type)?));
    }
    Ok(())
}

fn print_variable(printer: &mut CustomFormPrinter<'_, '_>, arguments: DirectiveArguments<'_>) -> Option<()> {
    let group = arguments[0];
    let module = printer.op.module;
    let variable = *printer.get_operand_group(group).first()?;
    let ty = module.type_of(variable);
    printer.print_word(if matches!(module.types[ty], TypeKind::Box { .. }) {
        group
    } else {
        get_pointer_keyword(group)
    });
    printer.print_word("(");
    printer.print_typed_operands(&[variable]);
    printer.print_word(")");
    if group == "var"
        && let Some(var_type) = printer.take_attribute("varType")
    {
        let var_type = var_type.as_type()?;
        if Some(var_type) != defaults::infer_var_type(&module.types, ty)
            || printer.op.kind == AccMapInfo
            || matches!(module.types[ty], TypeKind::LlvmPointer(_))
        {
            printer.print_words("varType (");
            printer.print_type(var_type);
            printer.print_word(")");
        }
    }
    Some(())
}

fn get_pointer_keyword(group: &str) -> &'static str {
    if group == "var" { "varPtr" } else { "accPtr" }
}
