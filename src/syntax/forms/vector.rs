//! The `vector` dialect.

use super::FormDescription;
use crate::ir::OpKind::{self, *};
use crate::ir::{AffineMap, Attribute, TypeKind, vector};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective, GENERIC};
use crate::syntax::parser::{OperationState, Parser};

const MASKED: &str = ", %mask , %value attrs() : :base ,";

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        VectorPrint => &["printed_value() << str $stringLiteral | punctuation flags(punctuation) >> attrs()"],
        VectorBroadcast | VectorShapeCast | VectorExtractStridedSlice => &["%value attrs() : :value to results()"],
        VectorExtract => &["%source mixed(indices,static_position) attrs() : results() from :source"],
        VectorInsert => &["%value , %target mixed(indices,static_position) attrs() : :value into :target"],
        VectorInsertStridedSlice => &["%value , %target attrs() : :value into :target"],
        VectorFromElements | VectorCreateMask => &["%values attrs() : results()"],
        VectorToElements => &["%value attrs() : :value derived_results()"],
        VectorLoad => &["%base [ %indices ] attrs() : :base , results()"],
        VectorStore => &["%value , %base [ %indices ] attrs() : :base , :value"],
        VectorMaskedload | VectorExpandload => &["%base [ %indices ]", MASKED, ":mask , :value into results()"],
        VectorMaskedstore | VectorCompressstore => &["%base [ %indices ]", MASKED, ":mask , :value"],
        VectorGather => &["%base [ %indices ] [ %offsets ]", MASKED, ":offsets , :mask , :value into results()"],
        VectorScatter => &["%base [ %indices ] [ %offsets ]", MASKED, ":offsets , :mask , :value"],
        VectorTransferRead => &["%base [ %indices ] , %padding [[ , %mask ]] attrs() : :base , results() transfer()"],
        VectorTransferWrite => &["%value , %base [ %indices ] [[ , %mask ]] attrs() : :value , :base transfer()"],
        VectorReduction => &[
            "combining_kind() , %source [[ , %initial ]] [[ fastmath flags(fastmath) ]] attrs() : :source into results()",
        ],
        VectorStep => &["attrs() : results()"],
        VectorConstantMask => &["integers(mask_dim_sizes,i64) attrs() : results()"],
        VectorShuffle => &["%lhs , %rhs integers(mask,i64) attrs() : :lhs , :rhs derived_results()"],
        VectorInterleave => &["%lhs , %rhs attrs() : :lhs -> results()"],
        VectorDeinterleave => &["%value attrs() : :value -> results() derived_results()"],
        _ => return None,
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    // An optional `%value : TYPE`. Without it, the results of the next operation may follow.
    FormatDirective {
        name: "printed_value",
        read: |parser, state, _| {
            let start = parser.text;
            let is_operand = parser.text.peek() == b'%'
                && parser.parse_value_name().is_ok()
                && parser.text.eat(":")
                && !parser.text.peek().is_ascii_digit();
            parser.text = start;
            if is_operand { parser.parse_typed_operand(state, "value").map(drop) } else { Ok(()) }
        },
        print: |printer, _| {
            let values = printer.get_operand_group("value");
            if !values.is_empty() {
                printer.print_typed_operands(values);
            }
            Some(())
        },
    },
    FormatDirective {
        name: "combining_kind",
        read: |parser, state, _| {
            parser
                .parse_in_angle_brackets(|parser| parser.parse_flags("vector.kind"))
                .map(|kind| state.set_attribute("kind", kind))
        },
        print: GENERIC,
    },
    // No text: the result types that follow from the first operand's.
    FormatDirective { name: "derived_results", read: derive_results, print: GENERIC },
    // No text: the default map and `in_bounds` of a transfer.
    FormatDirective { name: "transfer", read: add_transfer_defaults, print: GENERIC },
];

fn derive_results<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    const MAX_RESULTS: i64 = u16::MAX as i64;
    let source = parser.resolve_value(state.operands[0].1, None)?;
    let TypeKind::Vector { mut shape, element } = parser.module.types[parser.module.type_of(source)].clone() else {
        return Ok(());
    };
    state.results = match (state.operation.kind, state.operation.get_attribute(vector::SHUFFLE_MASK)) {
        (VectorShuffle, Some(Attribute::DenseArray(_, mask))) => {
            shape.splice(..shape.len().min(1), [mask.len() as i64]);
            vec![parser.intern_type(TypeKind::Vector { shape, element })]
        }
        (VectorDeinterleave, _) => state.results.repeat(2),
        _ => vec![
            element;
            shape.iter().fold(1i64, |count, &size| count.saturating_mul(size)).clamp(0, MAX_RESULTS) as usize
        ],
    };
    Ok(())
}

fn add_transfer_defaults<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let first = parser.resolve_value(state.operands[0].1, None)?;
    let ty = state.results.first().copied().unwrap_or(parser.module.type_of(first));
    let TypeKind::Vector { shape, .. } = &parser.module.types[ty] else { return Ok(()) };
    let rank = state.operands.iter().filter(|operand| operand.0 == "indices").count();
    let attributes = &mut state.operation.attributes;
    if !attributes.contains(vector::PERMUTATION_MAP) {
        let map = AffineMap::from_dimensions(rank, rank.saturating_sub(shape.len())..rank);
        attributes.insert(vector::PERMUTATION_MAP, Attribute::AffineMap(map.into()));
    }
    if !attributes.contains(vector::IN_BOUNDS) {
        attributes.insert(vector::IN_BOUNDS, Attribute::Array(vec![Attribute::Bool(false); shape.len()]));
    }
    Ok(())
}
