//! The `llvm` dialect. An intrinsic that has no form here is written as in the generic form, without quotes.

use super::FormDescription;
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, DYNAMIC_FIELD, Type, TypeKind, enums, func, llvm};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective, GENERIC};
use crate::syntax::parser::{OperationState, Parser};

const CAST: &str = "attrs() : :value to results()";
const VOLATILE: &str = "[[ volatile=volatile_ ]]";
const SCOPE: &str = "[[ syncscope ( $syncscope ) ]]";
const ORDERING: &str = "numbered(ordering,llvm.ordering,i64)";

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        LlvmAlloca => &["[[ inalloca=inalloca ]] %size x type(elem_type) attrs() : function()"],
        LlvmIntrStacksave | LlvmMlirZero | LlvmMlirUndef => &["attrs() : results()"],
        LlvmIntrStackrestore | LlvmFreeze => &["%value attrs() : :value"],
        LlvmLoad => &[
            VOLATILE,
            "%address [[ atomic",
            SCOPE,
            ORDERING,
            "]] [[ invariant=invariant ]] attrs() : :address [[ -> results() ]]",
        ],
        LlvmStore => &[VOLATILE, "%value , %address [[ atomic", SCOPE, ORDERING, "]] attrs() : stored()"],
        LlvmAtomicrmw => {
            &[VOLATILE, "numbered(bin_op,llvm.atomic_operation,i64) %address , %value", SCOPE, ORDERING, "attrs() : :*"]
        }
        LlvmCmpxchg => &[
            "[[ weak=weak ]]",
            VOLATILE,
            "%address , %expected , %value",
            SCOPE,
            "numbered(success_ordering,llvm.ordering,i64) numbered(failure_ordering,llvm.ordering,i64)",
            "attrs() : :address , :expected aggregate_result()",
        ],
        LlvmFence => &[SCOPE, ORDERING, "attrs()"],
        LlvmBitcast | LlvmInttoptr | LlvmPtrtoint => &["%value", CAST],
        LlvmIcmp => &["llvm_predicate(arith.cmpi) %lhs , %rhs attrs() : :lhs"],
        LlvmMlirConstant => &["( $value ) attrs() : results()"],
        LlvmMlirAddressof => &["$global_name attrs() : results()"],
        LlvmExtractvalue => &["%container integers(position,i64) attrs() : :container aggregate_result()"],
        LlvmInsertvalue => &["%value , %container integers(position,i64) attrs() : :container"],
        LlvmGetelementptr => {
            &["wrap_flags(noWrapFlags) %base element_indices() attrs() : function() , type(elem_type)"]
        }
        LlvmCall => &["llvm_call()"],
        LlvmFunc => &["qualifiers() symbol() signature() [[ comdat ( $comdat ) ]] attributes() optional_body()"],
        LlvmMlirGlobal => &["qualifiers() symbol() ( global_value() optional_body()"],
        LlvmMlirGlobalCtors => &["[[ ctors = $ctors , priorities = $priorities , data = $data ]] attrs()"],
        LlvmMlirGlobalDtors => &["[[ dtors = $dtors , priorities = $priorities , data = $data ]] attrs()"],
        LlvmReturn => &["attrs() [[ %value : :value ]]"],
        LlvmUnreachable => &["attrs()"],
        _ => return None,
    })
}

pub(super) fn get_alias_form(name: &str, kind: OpKind) -> Option<FormDescription> {
    Some(match (kind, name) {
        (_, "llvm.insertelement") => &["inserted_element()"],
        (_, "llvm.intr.assume" | "llvm.intr.lifetime.start" | "llvm.intr.lifetime.end") => {
            &["%values attrs() : :values"]
        }
        (_, "llvm.intr.expect") => &["%values attrs() : results()"],
        (_, "llvm.intr.masked.gather" | "llvm.intr.masked.load") => &["%values attrs() : function()"],
        (_, "llvm.intr.masked.scatter" | "llvm.intr.masked.store") => &["%values attrs() : masked_types()"],
        (_, "llvm.comdat_selector") => &["symbol() numbered(comdat,llvm.comdat,i64) attrs()"],
        (_, "llvm.intr.trap") => &["attrs()"],
        _ if name.starts_with("llvm.intr.") => return None,
        (BuiltinModule | CfBr | CfCondBr | CfSwitch | UbPoison, _) => return super::get_form_description(kind),
        (VectorExtract, _) => &["%source [ list(indices) ] attrs() : :source aggregate_result()"],
        (VectorShuffle, _) => &["%lhs , %rhs integers(mask,i32) attrs() : :lhs derived_results()"],
        (ArithSelect, _) => &["%condition , %lhs , %rhs attrs() : :condition , :lhs"],
        (ArithCmpf, _) => &["llvm_predicate(arith.cmpf) %lhs , %rhs attrs() : :lhs"],
        (ArithNegf, _) => &["%value attrs() : :value"],
        _ if kind.signature().operands.len() == 1 => &["[[ nneg=nonNeg ]] %value wrap_flags(overflowFlags)", CAST],
        _ => &["[[ exact=isExact ]] [[ disjoint=isDisjoint ]] %lhs , %rhs wrap_flags(overflowFlags) attrs() : :lhs"],
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    // The types of the value and the address. Before LLVM 17, only the typed pointer is written.
    FormatDirective {
        name: "stored",
        read: |parser, _, _| parser.parse_separated(Parser::parse_type).map(drop),
        print: |printer, _| {
            printer.print_value_types(printer.get_operand_group("*"));
            Some(())
        },
    },
    // A predicate of the enum that the argument names, in quotes.
    FormatDirective {
        name: "llvm_predicate",
        read: |parser, state, a| {
            // These two are keywords of the dialect's generated code.
            let constant = [("\"_false\"", 0), ("\"_true\"", 15)].into_iter().find(|(text, _)| parser.text.eat(text));
            let predicate = match constant {
                Some((_, number)) => Attribute::Integer(number, parser.intern_named_type("i64")),
                None => parser.parse_numbered_enum(a[0], "i64")?,
            };
            state.set_attribute("predicate", predicate);
            Ok(())
        },
        print: |printer, a| {
            let case = enums::find_case_name(a[0], printer.take_attribute("predicate")?.as_integer()?)?;
            (!matches!(case, "false" | "true")).then(|| printer.print_word(format!("\"{case}\"")))
        },
    },
    FormatDirective {
        name: "wrap_flags",
        read: read_wrap_flags,
        print: |printer, a| {
            printer.take_attribute(a[0]).is_none_or(|flags| flags.as_integer() == Some(0)).then_some(())
        },
    },
    // `[%i, 1]`.
    FormatDirective {
        name: "element_indices",
        read: |parser, state, _| {
            let indices = parser.parse_list("[", "]", |parser| parser.parse_mixed_index(state, "indices"))?;
            let indices = indices.into_iter().map(|index| index.max(DYNAMIC_FIELD)).collect();
            state.set_attribute("rawConstantIndices", Attribute::DenseArray(parser.intern_named_type("i32"), indices));
            Ok(())
        },
        print: GENERIC,
    },
    // No text: the result type that follows from the operands.
    FormatDirective { name: "aggregate_result", read: derive_result, print: |_, _| Some(()) },
    FormatDirective { name: "llvm_call", read: read_call, print: GENERIC },
    FormatDirective { name: "qualifiers", read: read_qualifiers, print: GENERIC },
    FormatDirective { name: "global_value", read: read_global_value, print: GENERIC },
    // `%value, %vector[%index : TYPE] : TYPE`. The vector is the first operand.
    FormatDirective {
        name: "inserted_element",
        read: |parser, state, _| {
            parser.parse_operands(state, "values")?;
            state.operands.reverse();
            parser.text.expect("[")?;
            parser.parse_typed_operand(state, "values")?;
            parser.text.expect("]")?;
            parser.parse_attribute_list(state, "")?;
            parser.text.expect(":")?;
            parser.parse_type().map(|ty| state.results.push(ty))
        },
        print: GENERIC,
    },
    // `VALUE, MASK into POINTER`.
    FormatDirective {
        name: "masked_types",
        read: |parser, _, _| {
            parser.parse_separated(Parser::parse_type)?;
            parser.text.expect_keyword("into")?;
            parser.parse_type().map(drop)
        },
        print: GENERIC,
    },
];

/// `overflow<nsw, nuw>`, or `inbounds|nuw` on `llvm.getelementptr`. Either is stored as a bit mask.
fn read_wrap_flags<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    arguments: DirectiveArguments<'_>,
) -> Result<()> {
    let is_address = state.operation.kind == LlvmGetelementptr;
    let flags = match is_address {
        true if parser.text.peek() != b'%' && parser.text.peek_word() != "inrange" => parser.parse_flags("")?,
        false if parser.text.eat_keyword("overflow") => {
            parser.parse_in_angle_brackets(|parser| parser.parse_flags(""))?
        }
        _ => return Ok(()),
    };
    let mut mask = 0;
    for flag in flags.as_str().unwrap_or_default().split(',') {
        mask |= match flag {
            "nsw" => 1,
            "nuw" if is_address => 4,
            "nuw" | "nusw" => 2,
            "inbounds" => 3,
            _ => 0,
        };
    }
    state.set_attribute(arguments[0], Attribute::Integer(mask, parser.intern_named_type("i32")));
    Ok(())
}

fn derive_result<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let operand = parser.resolve_value(state.operands[usize::from(state.operation.kind == LlvmCmpxchg)].1, None)?;
    let ty = parser.module.type_of(operand);
    let result = match parser.module.types[ty] {
        _ if state.operation.kind == LlvmCmpxchg => {
            let fields = vec![ty, parser.intern_named_type("i1")];
            Some(parser.intern_type(TypeKind::LlvmStruct { name: None, fields, is_packed: false }))
        }
        TypeKind::Vector { element, .. } => Some(element),
        _ => parser.module.types.find_llvm_member(ty, state.operation.get_attribute(llvm::POSITION)),
    };
    state.results.push(
        result.ok_or_else(|| parser.text.create_error_at(state.at, "the aggregate has no member at this position"))?,
    );
    Ok(())
}

/// The keywords before the name of a function, a global or a callee.
fn read_qualifiers<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    const LINKAGES: &str = "private internal available_externally linkonce weak common appending extern_weak linkonce_odr weak_odr external";
    let i64 = parser.intern_named_type("i64");
    if state.operation.kind != LlvmCall {
        state.set_attribute("linkage", Attribute::from_enum_case("llvm.linkage", "external"));
    }
    while !matches!(parser.text.peek(), b'@' | b'%') {
        let start = parser.text;
        let (name, value) = match parser.text.parse_word()? {
            word if LINKAGES.split(' ').any(|linkage| linkage == word) => {
                ("linkage", Attribute::from_enum_case("llvm.linkage", word))
            }
            word if word.contains("cc") => ("CConv", Attribute::from_enum_case("llvm.cconv", word)),
            word if word.ends_with("tail") || word == "none" => {
                ("TailCallKind", Attribute::from_enum_case("llvm.tailcallkind", word))
            }
            "hidden" => ("visibility_", Attribute::Integer(1, i64)),
            "protected" => ("visibility_", Attribute::Integer(2, i64)),
            "local_unnamed_addr" => ("unnamed_addr", Attribute::Integer(1, i64)),
            "unnamed_addr" => ("unnamed_addr", Attribute::Integer(2, i64)),
            "thread_local" => ("thread_local_", Attribute::Unit),
            "constant" => ("constant", Attribute::Unit),
            _ => return Err(start.create_expected_error("a linkage, a calling convention or a symbol")),
        };
        state.set_attribute(name, value);
    }
    Ok(())
}

/// `VALUE) {..} : TYPE`. A string needs no type.
fn read_global_value<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    if parser.text.peek() != b')' {
        state.set_attribute("value", parser.parse_attribute()?);
    }
    parser.text.expect(")")?;
    if parser.text.eat_keyword("comdat") {
        state.set_attribute("comdat", parser.parse_in_parentheses(Parser::parse_attribute)?);
    }
    parser.parse_attribute_list(state, "")?;
    let ty: Type = match state.operation.get_attribute(llvm::INITIAL_VALUE).and_then(Attribute::as_bytes) {
        Some(bytes) if parser.text.peek() != b':' => {
            let element = parser.intern_named_type("i8");
            parser.intern_type(TypeKind::LlvmArray { count: bytes.len() as u64, element })
        }
        _ => parser.text.expect(":").and_then(|()| parser.parse_type())?,
    };
    state.set_attribute("global_type", Attribute::Type(ty));
    Ok(())
}

fn read_call<'t>(parser: &mut Parser<'t, '_>, state: &mut OperationState<'t>, _: DirectiveArguments<'_>) -> Result<()> {
    read_qualifiers(parser, state, &[])?;
    if parser.text.peek() == b'%' {
        parser.parse_operand(state, "values")?;
    } else {
        state.set_attribute("callee", Attribute::Symbol(parser.parse_symbol()?));
    }
    parser.parse_in_parentheses(|parser| parser.parse_operands(state, "values"))?;
    if parser.text.eat_keyword("vararg") {
        state.set_attribute("var_callee_type", Attribute::Type(parser.parse_in_parentheses(Parser::parse_type)?));
    }
    parser.parse_attribute_list(state, "")?;
    state.set_attribute("operandSegmentSizes", parser.create_size_array([state.operands.len(), 0]));
    state.set_attribute("op_bundle_sizes", parser.create_size_array([]));
    parser.text.expect(":")?;
    if !state.operation.attributes.contains(func::CALLEE) {
        parser.parse_type()?;
        parser.text.expect(",")?;
    }
    // An argument or a result may have attributes, which change no value.
    let parse_annotated_type = |parser: &mut Parser<'t, '_>| {
        let ty = parser.parse_type()?;
        if parser.text.peek() == b'{' { parser.text.skip_brackets().and(Ok(ty)) } else { Ok(ty) }
    };
    let start = parser.text.at;
    let inputs = parser.parse_list("(", ")", parse_annotated_type)?;
    let arguments = &state.operands[usize::from(!state.operation.attributes.contains(func::CALLEE))..];
    if inputs.len() != arguments.len() {
        return Err(parser
            .text
            .create_error_at(start, format!("there are {} operands, but {} types", arguments.len(), inputs.len())));
    }
    for (&(_, name), ty) in arguments.iter().zip(inputs) {
        parser.resolve_value(name, Some(ty))?;
    }
    parser.text.expect("->")?;
    state.results = if parser.text.peek() == b'(' {
        parser.parse_list("(", ")", parse_annotated_type)?
    } else {
        vec![parser.parse_type()?]
    };
    Ok(())
}
