//! flang's HLFIR dialect, but for `hlfir.declare`, which has the form of `fir.declare`.

use super::FormDescription;
use crate::ir::Attribute;
use crate::ir::OpKind::{self, *};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective, GENERIC};
use crate::syntax::parser::{OperationState, Parser};

const FUNCTION: &str = "attrs() : function()";
const SHAPE: &str = "[[ shape %shape ]]";
const TYPEPARAMS: &str = "[[ typeparams %typeparams ]]";
const DIM: &str = "[[ dim %dim ]]";
const ELEMENTAL: &str = "%shape [[ mold %mold ]] [[ typeparams %typeparams ]] [[ unordered=unordered ]]";
const CLEANUP: &str = "[[ cleanup region() ]]";

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        HlfirAssign => &[
            "%value to %memref [[ realloc=realloc ]] [[ keep_lhs_len=keep_lhs_length_if_realloc ]]",
            "[[ temporary_lhs=temporary_lhs ]] attrs() : :*",
        ],
        HlfirDesignate => &["%memref designator()", SHAPE, TYPEPARAMS, FUNCTION],
        HlfirParentComp => &["%memref", SHAPE, TYPEPARAMS, FUNCTION],
        HlfirAssociate => &["%memref [[ ( %shape ) ]]", TYPEPARAMS, FUNCTION],
        HlfirEndAssociate => &["%memref , %flag attrs() : :*"],
        HlfirAsExpr => &["%memref [[ move %flag ]]", FUNCTION],
        HlfirNoReassoc => &["%value attrs() : results()"],
        HlfirYieldElement => &["%value attrs() : :value"],
        HlfirCharTrim | HlfirGetExtent | HlfirGetLength | HlfirShapeOf => &["%value", FUNCTION],
        HlfirNull => &["results() attrs()"],
        HlfirDestroy => &["%value [[ finalize=finalize ]] attrs() : :value"],
        HlfirElemental => &[ELEMENTAL, FUNCTION, "region()"],
        HlfirEvalInMem => &[SHAPE, TYPEPARAMS, FUNCTION, "region()"],
        HlfirApply => &["%memref , %indices", TYPEPARAMS, FUNCTION],
        HlfirCopyIn => &["%value to %memref [[ handle_optional %flag ]]", FUNCTION],
        HlfirCopyOut => &["%memref , %flag [[ to %value ]]", FUNCTION],
        HlfirConcat => &["%values len %length", FUNCTION],
        HlfirSetLength => &["%value len %length", FUNCTION],
        HlfirCmpchar => &["numbered(predicate,arith.cmpi,i64) %lhs %rhs", FUNCTION],
        HlfirCharExtremum => &["numbered(predicate,hlfir.extremum,i32) , %values", FUNCTION],
        HlfirIndex => &["%lhs in %rhs [[ back %back ]]", FUNCTION],
        HlfirAll | HlfirAny | HlfirCount | HlfirMaxloc | HlfirMaxval | HlfirMinloc | HlfirMinval | HlfirProduct
        | HlfirSum | HlfirTranspose => &["%array", DIM, "[[ mask %mask ]] [[ back %back ]]", FUNCTION],
        HlfirDotProduct | HlfirMatmul | HlfirMatmulTranspose => &["%lhs %rhs", FUNCTION],
        HlfirCshift | HlfirEoshift => &["%array %shift [[ boundary %boundary ]]", DIM, FUNCTION],
        HlfirReshape => &["%array %new_shape [[ pad %pad ]] [[ order %order ]]", FUNCTION],
        HlfirRegionAssign => &["region() to region() [[ user_defined_assign parameters() to parameters() body() ]]"],
        HlfirYield => &["%value attrs() : :value", CLEANUP],
        HlfirElementalAddr => &[ELEMENTAL, "attrs() : :* region()", CLEANUP],
        HlfirForall => &["attrs() lb region() ub region() [[ step region(2) ]] parameters() body(3)"],
        HlfirForallIndex => &["$name %value", FUNCTION],
        HlfirForallMask | HlfirWhere => &["region() attrs() do region()"],
        HlfirElsewhere => &["[[ mask region(0) ]] attrs() do region(1)"],
        HlfirExactlyOnce => &["attrs() : results() region()"],
        _ => return None,
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    FormatDirective { name: "designator", read: read_designator, print: GENERIC },
    // `(%name: TYPE)`: an argument of the next region.
    FormatDirective {
        name: "parameters",
        read: |parser, state, _| {
            parser.parse_in_parentheses(Parser::parse_argument).map(|argument| state.arguments.push(argument))
        },
        print: GENERIC,
    },
];

/// `{"component"} <%shape> (%i, %first:%last:%step) substr %first, %last imag`. Each part may be absent.
fn read_designator<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let mut lookahead = parser.text;
    if lookahead.eat("{") && lookahead.peek() == b'"' {
        parser.text = lookahead;
        state.set_attribute("component", parser.parse_string_attribute()?);
        parser.text.expect("}")?;
    }
    if parser.text.remaining_bytes().starts_with(b"<%") {
        parser.parse_in_angle_brackets(|parser| parser.parse_operand(state, "component_shape"))?;
    }
    let mut triplet_flags = Vec::new();
    if parser.text.peek() == b'(' {
        triplet_flags = parser.parse_list("(", ")", |parser| {
            parser.parse_operand(state, "indices")?;
            let is_triplet = parser.text.eat(":");
            if is_triplet {
                parser.parse_operand(state, "indices")?;
                parser.text.expect(":")?;
                parser.parse_operand(state, "indices")?;
            }
            Ok(i64::from(is_triplet))
        })?;
    }
    state.set_attribute("is_triplet", Attribute::DenseArray(parser.intern_named_type("i1"), triplet_flags));
    if parser.text.eat_keyword("substr") {
        parser.parse_operands(state, "substring")?;
    }
    if let Some(part) = ["real", "imag"].into_iter().find(|part| parser.text.eat_keyword(part)) {
        state.set_attribute("complex_part", Attribute::Bool(part == "imag"));
    }
    Ok(())
}
