//! The `acc` operations that LLVM 23 and later use between the directives and a GPU dialect.

use super::FormDescription;
use super::control::print_assignments;
use crate::ir::OpKind::{self, *};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective};
use crate::syntax::line::CustomFormPrinter;
use crate::syntax::parser::{OperationState, Parser};

const OPERATOR: &str = "flags(reductionOperator) properties() :";
const BOUNDS: &str = "[[ bounds ( %bounds ) ]]";

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        AccComputeRegion => &["[[ stream ( list(stream) ) ]] captures() arrow() body() attrs()"],
        AccParWidth => &["[[ %width ]] attrs()"],
        AccPredicateRegion => &["body() attrs()"],
        AccReductionInit => &["%var", BOUNDS, OPERATOR, "results() region() attrs()"],
        AccReductionCombine => &["%source into %target", OPERATOR, ":target attrs()"],
        AccReductionCombineRegion => &["%source into %target : :source region() attrs()"],
        AccReductionAccumulate => &["%value to %target", OPERATOR, ":value -> :target attrs()"],
        AccReductionAccumulateArray => &["%target", BOUNDS, OPERATOR, ":target attrs()"],
        AccPrivatize => &["[[ ( %values ) ]] properties() [[ [ $par_dims ] ]] attrs() : function()"],
        AccPrivateLocal => &["%value attrs() : function()"],
        AccUnwrapPrivate => &["%value attrs() : :value to results()"],
        AccGpuSharedMemory => &["[[ ( %values ) ]] attrs() : function()"],
        AccOnDevice => &["%value : :value -> results() attrs()"],
        AccMapInfo => &[
            "variable(var) << varPtrPtr ( list(attachPoint) ) | desc ( list(desc) ) | bounds ( %bounds )",
            "| size ( list(size) ) >> properties() -> results() attrs()",
        ],
        _ => return None,
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] =
    &[FormatDirective { name: "captures", read: read_captures, print: print_captures }];

/// `launch(%a = %width, ..) ins(%b = %value, ..) : (TYPES)`. Either part may be absent.
fn read_captures<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    if parser.text.eat_keyword("launch") {
        let names = parser.parse_assignments(state, "launchArgs")?;
        let types = vec![parser.intern_named_type("index"); names.len()];
        parser.bind_region_arguments(state, names, &types)?;
    }
    if parser.text.eat_keyword("ins") {
        let names = parser.parse_assignments(state, "inputArgs")?;
        parser.text.expect(":")?;
        let types = parser.parse_list("(", ")", Parser::parse_type)?;
        parser.bind_region_arguments(state, names, &types)?;
    }
    Ok(())
}

fn print_captures(printer: &mut CustomFormPrinter<'_, '_>, _: DirectiveArguments<'_>) -> Option<()> {
    let widths = printer.get_operand_group("launchArgs");
    let inputs = printer.get_operand_group("inputArgs");
    let (width_arguments, input_arguments) = printer.get_next_region_arguments().split_at_checked(widths.len())?;
    if !widths.is_empty() {
        printer.print_word("launch");
        print_assignments(printer, width_arguments, widths);
    }
    if !inputs.is_empty() {
        printer.print_word("ins");
        print_assignments(printer, input_arguments, inputs);
        printer.print_words(": (");
        printer.print_value_types(inputs);
        printer.print_word(")");
    }
    Some(())
}
