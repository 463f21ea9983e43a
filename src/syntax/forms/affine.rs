//! The `affine` dialect.

use super::FormDescription;
use crate::ir::OpKind::{self, *};
use crate::ir::{AffineExpression, AffineMap, AffineTerm, Attribute, TypeKind};
use crate::syntax::affine::AffineInputs;
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective, GENERIC};
use crate::syntax::parser::{OperationState, Parser};

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        AffineApply | AffineMax | AffineMin => &["applied(map) attrs()"],
        AffineLoad => &["%memref subscripts() attrs() : :memref"],
        AffineVectorLoad => &["%memref subscripts() attrs() : :memref , results()"],
        AffineStore => &["%value , %memref subscripts() attrs() : :memref"],
        AffineVectorStore => &["%value , %memref subscripts() attrs() : :memref , :value"],
        AffinePrefetch => &[
            "%memref subscripts() , either(isWrite,write,read) , locality < integer(localityHint,i32) > ,",
            "either(isDataCache,data,instr) attrs() : :memref",
        ],
        AffineFor => &["affine_for() body() attrs()"],
        AffineIf => &["applied(condition) arrow() region() [[ else region() ]] attrs()"],
        AffineParallel => &["affine_parallel() arrow() body() attrs()"],
        AffineDelinearizeIndex => &["%index into basis() attrs() : results()"],
        AffineLinearizeIndex => &["[[ disjoint=disjoint ]] [ %multi_index ] by basis() attrs() : results()"],
        _ => return None,
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    FormatDirective {
        name: "applied",
        read: |parser, state, a| read_applied_map(parser, state, a[0], "indices"),
        print: GENERIC,
    },
    // `[%i + 1, symbol(%n)]`.
    FormatDirective {
        name: "subscripts",
        read: |parser, state, _| {
            let mut inputs = AffineInputs::default();
            let results = parser.parse_list("[", "]", |parser| parser.parse_affine_expression(&mut inputs))?;
            set_map(state, "map", inputs, results);
            Ok(())
        },
        print: GENERIC,
    },
    FormatDirective { name: "affine_for", read: read_for, print: GENERIC },
    FormatDirective { name: "affine_parallel", read: read_parallel, print: GENERIC },
    // `(%n, 4)`.
    FormatDirective {
        name: "basis",
        read: |parser, state, _| {
            let sizes = parser.parse_list("(", ")", |parser| parser.parse_mixed_index(state, "dynamic_basis"))?;
            state.set_attribute("static_basis", Attribute::DenseArray(parser.intern_named_type("i64"), sizes));
            Ok(())
        },
        print: GENERIC,
    },
];

fn set_map<'t>(
    state: &mut OperationState<'t>,
    name: &'static str,
    inputs: AffineInputs<'t>,
    results: Vec<AffineExpression>,
) {
    state.set_attribute(name, Attribute::AffineMap(inputs.create_map(results).into()));
    state.operands.extend(inputs.values.into_iter().flatten().map(|value| ("indices", value)));
}

/// `MAP(%dimension, ..)[%symbol, ..]`, into the attribute `name` and the operand `group`.
fn read_applied_map<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    name: &'static str,
    group: &'static str,
) -> Result<()> {
    state.set_attribute(name, parser.parse_attribute()?);
    parser.parse_in_parentheses(|parser| parser.parse_operands(state, group))?;
    if parser.text.eat("[") {
        parser.parse_operands(state, group)?;
        parser.text.expect("]")?;
    }
    Ok(())
}

fn read_for<'t>(parser: &mut Parser<'t, '_>, state: &mut OperationState<'t>, _: DirectiveArguments<'_>) -> Result<()> {
    let index = parser.intern_named_type("index");
    state.arguments.push((parser.parse_value_name()?, index));
    for [opening, selector, name, group] in
        [["=", "max", "lowerBoundMap", "lowerBoundOperands"], ["to", "min", "upperBoundMap", "upperBoundOperands"]]
    {
        parser.text.expect_literal(opening)?;
        parser.text.eat_keyword(selector);
        let term = match parser.text.peek() {
            b'%' => parser.parse_operand(state, group).and(Ok(AffineTerm::Symbol(0)))?,
            b'-' | b'0'..=b'9' => AffineTerm::Constant(parser.text.parse_integer()?),
            _ => {
                read_applied_map(parser, state, name, group)?;
                continue;
            }
        };
        let symbol_count = usize::from(term == AffineTerm::Symbol(0));
        let map = AffineMap { symbol_count, results: vec![AffineExpression(vec![term])], ..AffineMap::default() };
        state.set_attribute(name, Attribute::AffineMap(map.into()));
    }
    let step: i64 = if parser.text.eat_keyword("step") { parser.text.parse_integer()? } else { 1 };
    state.set_attribute("step", Attribute::Integer(step.into(), index));
    if parser.text.eat_keyword("iter_args") {
        let names = parser.parse_assignments(state, "inits")?;
        parser.text.expect("->")?;
        let types = parser.parse_result_types()?;
        parser.bind_region_arguments(state, names, &types)?;
        state.results = types;
    }
    Ok(())
}

fn read_parallel<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let [index, i32, i64] = ["index", "i32", "i64"].map(|name| parser.intern_named_type(name));
    state.arguments = parser.parse_list("(", ")", |parser| Ok((parser.parse_value_name()?, index)))?;
    for [opening, selector, name, groups_name] in
        [["=", "max", "lowerBoundsMap", "lowerBoundsGroups"], ["to", "min", "upperBoundsMap", "upperBoundsGroups"]]
    {
        parser.text.expect_literal(opening)?;
        let mut inputs = AffineInputs::default();
        let groups = parser.parse_list("(", ")", |parser| match parser.text.eat_keyword(selector) {
            true => parser.parse_list("(", ")", |parser| parser.parse_affine_expression(&mut inputs)),
            false => Ok(vec![parser.parse_affine_expression(&mut inputs)?]),
        })?;
        let ty = parser.intern_type(TypeKind::Tensor { shape: vec![groups.len() as i64], element: i32 });
        state.set_attribute(
            groups_name,
            parser.create_dense_elements(ty, groups.iter().map(|group| group.len() as u128)),
        );
        set_map(state, name, inputs, groups.concat());
    }
    let mut steps = vec![1i64; state.arguments.len()];
    if parser.text.eat_keyword("step") {
        steps = parser.parse_list("(", ")", |parser| parser.text.parse_integer())?;
    }
    state.set_attribute(
        "steps",
        Attribute::Array(steps.into_iter().map(|step| Attribute::Integer(step.into(), i64)).collect()),
    );
    let mut reductions = Vec::new();
    if parser.text.eat_keyword("reduce") {
        reductions = parser.parse_list("(", ")", |parser| parser.parse_numbered_enum("arith.atomic_rmw", "i64"))?;
    }
    state.set_attribute("reductions", Attribute::Array(reductions));
    Ok(())
}
