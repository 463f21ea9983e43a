//! FIR's operations on data, and its declarations.

use super::FormDescription;
use crate::ir::OpKind::{self, *};
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, DYNAMIC_FIELD, PointerKind, Type, TypeKind, TypeTable};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective, GENERIC};
use crate::syntax::line::CustomFormPrinter;
use crate::syntax::parser::{OperationState, Parser};

const FUNCTION: &str = "attrs() : function()";
const SHAPE: &str = "[[ ( %shape ) ]]";
const SLICE: &str = "[[ [ %slice ] ]]";
const TYPEPARAMS: &str = "[[ typeparams %typeparams ]]";

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        FirAbsent | FirUndefined | FirZeroBits => &["results() attrs()"],
        FirAddc | FirDivc | FirMulc | FirSubc => &["%lhs , %rhs attrs() : :lhs"],
        FirAddressOf => &["( $symbol ) attrs() : results()"],
        FirAlloca | FirAllocmem => &["allocated() [[ ( %typeparams : :typeparams ) ]] [[ , %shape ]] attrs()"],
        FirArrayCoor => &["%memref", SHAPE, SLICE, "%indices", TYPEPARAMS, FUNCTION],
        FirAssumedSizeExtent | FirDummyScope => &["attrs() : results()"],
        FirBoxAddr
        | FirBoxcharLen
        | FirBoxElesize
        | FirBoxIsalloc
        | FirBoxIsarray
        | FirBoxIsptr
        | FirBoxprocHost
        | FirBoxRank
        | FirBoxTdesc
        | FirBoxTotalElements
        | FirBoxTypecode
        | FirIsAssumedSize
        | FirIsAssumedSizeExtent
        | FirIsPresent
        | FirShape
        | FirShapeShift
        | FirShift
        | FirUnboxchar
        | FirUnboxproc => &["%values", FUNCTION],
        FirBoxDims => &["%box , %dimension", FUNCTION],
        FirBoxOffset => &["%box numbered(field,fir.box_field,i32)", FUNCTION],
        FirCharConvert => &["%from for %count to %to attrs() : :*"],
        FirCmpc => &["quoted_predicate() , %lhs , %rhs attrs() : :lhs"],
        FirConvert | FirVolatileCast => &["%value", FUNCTION],
        FirCoordinateOf => &["coordinates()"],
        FirCopy => &["%source to %target [[ no_overlap=no_overlap ]] attrs() : :*"],
        FirDeclare | HlfirDeclare => &[
            "%memref",
            SHAPE,
            TYPEPARAMS,
            "[[ dummy_scope %dummyScope [[ arg integer(dummy_arg_no,ui32) ]] ]]",
            "[[ storage ( %storage [ integer(storage_offset,ui64) ] ) ]] [[ skip_rebox=skip_rebox ]]",
            FUNCTION,
        ],
        FirDeclareReduction => &[
            "symbol() : type(type) attributes() [[ alloc region(0) ]] init region(1) combiner region(2)",
            "[[ atomic region(3) ]] [[ cleanup region(4) ]] [[ data_ptr_ptr region(5) ]]",
        ],
        FirDtComponent => &["$name [[ lbs integers(lower_bounds,i64) ]] [[ init $init_val ]] attrs()"],
        FirDtEntry => &["$method , $proc [[ deferred=deferred ]]"],
        FirEmbox => {
            &["%memref", SHAPE, SLICE, TYPEPARAMS, "[[ source_box %sourceBox ]] [[ map $accessMap ]]", FUNCTION]
        }
        FirEmboxchar => &["%memref , %length", FUNCTION],
        FirEmboxproc => &["%function [[ , %host ]]", FUNCTION],
        FirExtractValue => &["%aggregate , $coor", FUNCTION],
        FirFieldIndex | FirLenParamIndex => &["field() , type(on_type) [[ ( %typeparams ) : :typeparams ]]"],
        FirFreemem | FirNegc | FirNoReassoc => &["%value attrs() : :value"],
        FirGlobal => &[
            "linked_symbol() [[ ( $initVal ) ]] attrs() [[ constant=constant ]] [[ target=target ]]",
            ": type(type) optional_body()",
        ],
        FirGlobalLen => &["length_parameter() , $intval"],
        FirInsertOnRange => &["%aggregate , %value corners()", FUNCTION],
        FirInsertValue => &["%aggregate , %value , $coor", FUNCTION],
        FirIsContiguousBox => &["%box flag(innermost,whole)", FUNCTION],
        FirLoad => &["%memref attrs() : :memref"],
        FirLocal => &[
            "{ type = case(locality_specifier_type) } symbol() : type(type)",
            "[[ init region(0) ]] [[ copy region(1) ]] [[ dealloc region(2) ]] attrs()",
        ],
        FirPackArray => &[
            "%array flag(stack,heap) flag(innermost,whole) [[ no_copy=no_copy ]] [[ constraints constraints() ]]",
            "[[ heuristics flags(heuristics) ]]",
            TYPEPARAMS,
            "[[ is_safe $is_safe ]]",
            FUNCTION,
        ],
        FirUnpackArray => &[
            "%temporary to %original flag(stack,heap) [[ no_copy=no_copy ]] [[ is_safe $is_safe ]]",
            "attrs() : :temporary",
        ],
        FirPrefetch => &["%memref hints() : :memref"],
        FirRebox => &["%box", SHAPE, SLICE, FUNCTION],
        FirReboxAssumedRank => &["%box lbs numbered(lbs_modifier,fir.lower_bound_modifier,i32)", FUNCTION],
        FirSaveResult => &["%value to %memref", SHAPE, TYPEPARAMS, "attrs() : :*"],
        FirSlice => &["%triples [[ path %fields ]] [[ substr %substr ]]", FUNCTION],
        FirStore => &["%value to %memref attrs() : :memref"],
        FirStringLit => &["characters() ( integer(size,i64) ) : results()"],
        FirTypeDesc => &["described() attrs()"],
        FirTypeInfo => &[
            "symbol() [[ abstract=abstract ]] [[ noinit=no_init ]] [[ nodestroy=no_destroy ]] [[ nofinal=no_final ]]",
            "[[ extends type(parent_type) ]] attrs() : type(type)",
            "[[ dispatch_table region(0) ]] [[ component_info region(1) ]]",
        ],
        FirUseStmt => &["$module_name [[ only_symbols [ $only_symbols ] ]] [[ renames [ $renames ] ]] attrs()"],
        _ => return None,
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    // The type to allocate, which gives that of the result.
    FormatDirective {
        name: "allocated",
        read: |parser, state, _| {
            let pointee = parser.parse_type()?;
            let kind = if state.operation.kind == FirAlloca { PointerKind::Ref } else { PointerKind::Heap };
            state.results.push(parser.intern_type(TypeKind::Pointer { kind, pointee, volatile: false }));
            state.set_attribute("in_type", Attribute::Type(pointee));
            Ok(())
        },
        print: |printer, _| printer.take_attribute("in_type")?.as_type().map(|ty| printer.print_type(ty)),
    },
    FormatDirective {
        name: "described",
        read: |parser, state, _| {
            let ty = parser.parse_type()?;
            state.results.push(parser.intern_type(TypeKind::TypeDescriptor(ty)));
            state.set_attribute("in_type", Attribute::Type(ty));
            Ok(())
        },
        print: |printer, _| printer.take_attribute("in_type")?.as_type().map(|ty| printer.print_type(ty)),
    },
    FormatDirective {
        name: "quoted_predicate",
        read: |parser, state, _| {
            parser.parse_numbered_enum("arith.cmpf", "i64").map(|number| state.set_attribute("predicate", number))
        },
        print: GENERIC,
    },
    FormatDirective { name: "coordinates", read: read_coordinates, print: GENERIC },
    FormatDirective {
        name: "field",
        read: |parser, state, _| {
            let is_field = state.operation.kind == FirFieldIndex;
            state.results.push(parser.intern_type(if is_field {
                TypeKind::Field
            } else {
                TypeKind::Other("!fir.len".into())
            }));
            parser.text.parse_word().map(|name| state.set_attribute("field_id", Attribute::String(name.into())))
        },
        print: |printer, _| printer.take_attribute("field_id")?.as_str().map(|name| printer.print_word(name)),
    },
    FormatDirective { name: "linked_symbol", read: read_linked_symbol, print: print_linked_symbol },
    FormatDirective {
        name: "length_parameter",
        read: |parser, state, _| {
            parser.parse_name().map(|name| state.set_attribute("lenparam", Attribute::String(name)))
        },
        print: GENERIC,
    },
    FormatDirective { name: "corners", read: read_corners, print: GENERIC },
    // A unit attribute with its name as a keyword, and another keyword for its absence.
    FormatDirective {
        name: "flag",
        read: |parser, state, a| {
            if parser.text.eat_keyword(a[1]) {
                return Ok(());
            }
            parser.text.expect_keyword(a[0]).map(|()| state.set_attribute(a[0], Attribute::Unit))
        },
        print: |printer, a| {
            let word = a[usize::from(printer.take_attribute(a[0]).is_none())];
            printer.print_word(word);
            Some(())
        },
    },
    FormatDirective {
        name: "constraints",
        read: |parser, state, _| parser.parse_dictionary(&mut state.operation.attributes),
        print: GENERIC,
    },
    FormatDirective {
        name: "hints",
        read: |parser, state, _| {
            parser.parse_dictionary(&mut state.operation.attributes)?;
            state.operation.attributes.retain(|name, _| !matches!(name, "read" | "instruction"));
            state.operation.attributes.rename("write", "rw");
            state.operation.attributes.rename("data", "cacheType");
            Ok(())
        },
        print: GENERIC,
    },
    // A string, or the codes of wide characters.
    FormatDirective {
        name: "characters",
        read: |parser, state, _| {
            let name = if parser.text.peek() == b'"' { "value" } else { "xlist" };
            parser.parse_attribute().map(|value| state.set_attribute(name, value))
        },
        print: |printer, _| {
            printer
                .take_attribute("value")
                .filter(|value| value.as_bytes().is_some())
                .map(|value| printer.print_attribute(value))
        },
    },
];

fn read_linked_symbol<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    if parser.text.peek() != b'@' {
        state.set_attribute("linkName", Attribute::String(parser.text.parse_word()?.into()));
    }
    let name = parser.parse_symbol()?;
    state.set_attribute("sym_name", Attribute::String(name.clone()));
    state.set_attribute("symref", Attribute::Symbol(name));
    Ok(())
}

fn print_linked_symbol(printer: &mut CustomFormPrinter<'_, '_>, _: DirectiveArguments<'_>) -> Option<()> {
    if let Some(linkage) = printer.take_attribute("linkName") {
        printer.print_word(linkage.as_str()?);
    }
    let symbol = printer.take_attribute("symref")?;
    printer.print_attribute(symbol);
    (printer.take_attribute("sym_name")?.as_str() == symbol.as_str()).then_some(())
}

/// `from (0, 0) to (3, 1)`, kept as a pair for each dimension.
fn read_corners<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let mut corner = |word| {
        parser
            .text
            .expect_keyword(word)
            .and_then(|()| parser.parse_list("(", ")", |parser| parser.text.parse_integer::<i64>()))
    };
    let from = corner("from")?;
    let to = corner("to")?;
    if from.len() != to.len() {
        return Err(parser.text.create_error("the two ends of the range differ in rank"));
    }
    let element = parser.intern_named_type("index");
    let ty = parser.intern_type(TypeKind::Tensor { shape: vec![2 * from.len() as i64], element });
    state.set_attribute(
        "coor",
        parser.create_dense_elements(ty, from.iter().zip(to).flat_map(|(&from, to)| [from as u128, to as u128])),
    );
    Ok(())
}

/// `%base, %index, field : TYPE`. The text has the name of a field, and the IR its index.
fn read_coordinates<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    parser.parse_operand(state, "base")?;
    let mut steps = Vec::new();
    while parser.text.eat(",") {
        let at = parser.text.at;
        steps.push(match parser.text.peek() {
            b'%' => parser.parse_operand(state, "coordinates").and(Ok(None))?,
            _ => Some((at, parser.text.parse_word()?)),
        });
    }
    if parser.text.peek() == b'{' {
        parser.parse_dictionary(&mut state.operation.attributes)?;
    }
    parser.text.expect(":")?;
    parser.text.expect("(")?;
    parser.parse_operand_types(state, 0, "*")?;
    parser.text.expect(")")?;
    parser.text.expect("->")?;
    state.results.push(parser.parse_type()?);
    let base = parser.resolve_value(state.operands[0].1, None)?;
    let base = parser.module.type_of(base);
    state.set_attribute("baseType", Attribute::Type(base));

    if steps.iter().any(Option::is_some) {
        let mut ty = parser.module.types.get_data_type(base);
        let mut indices = Vec::new();
        for step in steps {
            indices.push(match step {
                None => DYNAMIC_FIELD,
                Some((at, name)) => {
                    let found = find_field(&parser.module.types, ty, name);
                    let index;
                    (index, ty) = found
                        .ok_or_else(|| parser.text.create_error_at(at, format!("there is no field `{name}` here")))?;
                    index as i64
                }
            });
        }
        state.set_attribute("field_indices", Attribute::DenseArray(parser.intern_named_type("i32"), indices));
    }
    Ok(())
}

/// The index and the type of the field `name` of a derived type, or of an array's element type.
fn find_field(types: &TypeTable, ty: Type, name: &str) -> Option<(usize, Type)> {
    let TypeKind::Record(id) = types[types.get_element_type(ty)] else { return None };
    types
        .get_record(id)
        .fields
        .iter()
        .enumerate()
        .find_map(|(index, (each, ty))| (each == name).then_some((index, *ty)))
}
