//! The `arith`, `math`, `complex` and `index` dialects.

use super::FormDescription;
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, enums};
use crate::syntax::format::FormatDirective;

const FASTMATH: &str = "[[ fastmath flags(fastmath) ]] attrs()";
const OVERFLOW: &str = "[[ overflow flags(overflowFlags) ]]";
const CAST: &str = ": :value to results()";

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    let (dialect, _) = kind.name().split_once('.')?;
    let is_binary = kind.signature().find_operand_group("rhs").is_some();
    Some(match kind {
        ArithConstant => &["attrs() constant()"],
        ArithAddi | ArithMuli | ArithShli | ArithSubi => &["%lhs , %rhs", OVERFLOW, "attrs() : :lhs"],
        ArithDivsi | ArithDivui | ArithShrsi | ArithShrui => &["%lhs , %rhs [[ exact=isExact ]] attrs() : :lhs"],
        ArithAdduiExtended => &["%lhs , %rhs attrs() : results()"],
        ArithCmpf => &["numbered(predicate,arith.cmpf,i64) , %lhs , %rhs", FASTMATH, ": :lhs"],
        ArithCmpi => &["numbered(predicate,arith.cmpi,i64) , %lhs , %rhs attrs() : :lhs"],
        ArithSelect => &["%condition , %lhs , %rhs attrs() : selected()"],
        ArithTrunci => &["%value", OVERFLOW, "attrs()", CAST],
        ArithTruncf => &["%value rounding()", FASTMATH, CAST],
        ArithExtf => &["%value", FASTMATH, CAST],
        ArithExtui | ArithIndexCastui | ArithUitofp => &["%value [[ nneg=nonNeg ]] attrs()", CAST],
        ArithBitcast | ArithExtsi | ArithFptosi | ArithFptoui | ArithIndexCast | ArithSitofp | ComplexBitcast
        | IndexCasts | IndexCastu => &["%value attrs()", CAST],
        MathClampf => &["%a to [ %b , %c ]", FASTMATH, ": :a"],
        MathFma => &["%a , %b , %c", FASTMATH, ": :a"],
        MathFpowi | ComplexPowi => &["%lhs , %rhs", FASTMATH, ": :*"],
        MathIsfinite | MathIsinf | MathIsnan | MathIsnormal => &["%value attrs() : :value"],
        ComplexConstant => &["$value attrs() : results()"],
        ComplexCreate => &["%lhs , %rhs attrs() : results()"],
        IndexBoolConstant => &["attrs() $value"],
        IndexCmp => &["case(pred) ( %lhs , %rhs ) attrs()"],
        IndexConstant => &["attrs() integer(value,index)"],
        IndexSizeof => &["attrs()"],
        _ => match dialect {
            "index" => &["%lhs , %rhs attrs()"],
            "arith" | "math" | "complex" if is_binary => &["%lhs , %rhs", FASTMATH, ": :lhs"],
            "arith" | "math" | "complex" => &["%value", FASTMATH, ": :value"],
            _ => return None,
        },
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    // A value that carries the type of the result.
    FormatDirective {
        name: "constant",
        read: |parser, state, _| {
            let start = parser.text;
            let value = parser.parse_attribute()?;
            state.results = vec![match value {
                Attribute::Bool(_) => parser.intern_named_type("i1"),
                Attribute::Integer(_, ty) | Attribute::Float(_, ty) | Attribute::DenseElements(ty, _) => ty,
                _ => return Err(start.create_expected_error("a number with its type")),
            }];
            state.set_attribute("value", value);
            Ok(())
        },
        print: |printer, _| printer.take_attribute("value").map(|value| printer.print_attribute(value)),
    },
    // The type of the result, after that of the condition if it is a vector.
    FormatDirective {
        name: "selected",
        read: |parser, state, _| {
            parser.parse_separated(|parser| parser.parse_type()).map(|mut types| state.results.extend(types.pop()))
        },
        print: |printer, _| {
            printer.print_result_types();
            (printer.printer.format_type(printer.op.module.type_of(printer.op.operands[0])) == "i1").then_some(())
        },
    },
    FormatDirective {
        name: "rounding",
        read: |parser, state, _| {
            if enums::find_case_number("arith.rounding_mode", parser.text.peek_word()).is_some() {
                state.set_attribute("roundingmode", parser.parse_numbered_enum("arith.rounding_mode", "i32")?);
            }
            Ok(())
        },
        print: |printer, _| match printer.take_attribute("roundingmode") {
            Some(mode) => {
                enums::find_case_name("arith.rounding_mode", mode.as_integer()?).map(|case| printer.print_word(case))
            }
            None => Some(()),
        },
    },
];
