//! The `memref` dialect.

use super::FormDescription;
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, DYNAMIC, TypeKind, symbol};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective, GENERIC};
use crate::syntax::line::CustomFormPrinter;
use crate::syntax::parser::{OperationState, Parser};

const TO: &str = "attrs() : :source to results()";

pub(super) fn get_form(kind: OpKind) -> Option<FormDescription> {
    Some(match kind {
        MemrefAlloc | MemrefAlloca => &["( %dynamicSizes ) [[ [ %symbolOperands ] ]] attrs() : results()"],
        MemrefAllocaScope => &["arrow() region() attrs()"],
        MemrefAssumeAlignment => &["%memref , integer(alignment,i32) attrs() : :memref"],
        MemrefAtomicRmw => &[
            "numbered(kind,arith.atomic_rmw,i64) %value , %memref [ %indices ] attrs()",
            ": ( :value , :memref ) -> results()",
        ],
        MemrefGenericAtomicRmw => &["%memref [ %indices ] : :memref region() attrs()"],
        MemrefCast | MemrefMemorySpaceCast => &["%value attrs() : :value to results()"],
        MemrefCollapseShape => &["%source $reassociation attrs() : :source into results()"],
        MemrefExpandShape => &[
            "%source $reassociation output_shape mixed(output_shape,static_output_shape)",
            "attrs() : :source into results()",
        ],
        MemrefCopy => &["%source , %target attrs() : :source to :target"],
        MemrefDealloc | MemrefRank => &["%value attrs() : :value"],
        MemrefDim => &["attrs() %source , %index : :source"],
        MemrefDistinctObjects => &["%values attrs() : results()"],
        MemrefExtractAlignedPointerAsIndex | MemrefExtractStridedMetadata => &["%value : :value -> results() attrs()"],
        MemrefGetGlobal => &["$name : results() attrs()"],
        MemrefGlobal => {
            &["[[ $sym_visibility ]] [[ constant=constant ]] symbol() : type(type) [[ = initial() ]] attrs()"]
        }
        MemrefLoad => &["%memref [ %indices ] attrs() : :memref"],
        MemrefStore => &["%value , %memref [ %indices ] attrs() : :memref"],
        MemrefPrefetch => &[
            "%memref [ %indices ] , either(isWrite,write,read) , locality < integer(localityHint,i32) > ,",
            "either(isDataCache,data,instr) attrs() : :memref",
        ],
        MemrefRealloc => &["%source [[ ( %size ) ]]", TO],
        MemrefReinterpretCast => &[
            "%source to offset : mixed(offsets,static_offsets) , sizes : mixed(sizes,static_sizes) ,",
            "strides : mixed(strides,static_strides)",
            TO,
        ],
        MemrefReshape => &["%source ( %shape ) attrs() : function()"],
        MemrefSubview => {
            &["%source mixed(offsets,static_offsets) mixed(sizes,static_sizes) mixed(strides,static_strides)", TO]
        }
        MemrefTranspose => &["%source permutation()", TO],
        MemrefView => &["%source [ %shift ] [ %sizes ]", TO],
        _ => return None,
    })
}

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    // `[%a, 4]`: a group of operands, and a dense array that has the constants.
    FormatDirective {
        name: "mixed",
        read: |parser, state, a| {
            let values = parser.parse_list("[", "]", |parser| parser.parse_mixed_index(state, a[0]))?;
            state.set_attribute(a[1], Attribute::DenseArray(parser.intern_named_type("i64"), values));
            Ok(())
        },
        print: |printer, a| {
            let mut operands = printer.get_operand_group(a[0]).chunks(1);
            let constants = printer.take_integers(a[1]);
            printer.print_word("[");
            printer.print_separated(constants, |printer, &value| match value {
                DYNAMIC => printer.print_operands(operands.next().unwrap_or_default()),
                _ => printer.print_word(value.to_string()),
            });
            printer.print_word("]");
            Some(())
        },
    },
    FormatDirective { name: "initial", read: read_initial_value, print: print_initial_value },
    // A boolean attribute, as one keyword for true and another for false.
    FormatDirective {
        name: "either",
        read: |parser, state, a| {
            let value = parser.text.eat_keyword(a[1]);
            state.set_attribute(a[0], Attribute::Bool(value));
            if value { Ok(()) } else { parser.text.expect_keyword(a[2]) }
        },
        print: GENERIC,
    },
    // `(i, j) -> (j, i)`.
    FormatDirective {
        name: "permutation",
        read: |parser, state, _| {
            parser.parse_affine_map().map(|map| state.set_attribute("permutation", Attribute::AffineMap(map.into())))
        },
        print: GENERIC,
    },
];

impl<'t> Parser<'t, '_> {
    /// A constant, or [`DYNAMIC`] for an operand.
    pub fn parse_mixed_index(&mut self, state: &mut OperationState<'t>, group: &'static str) -> Result<i64> {
        if self.text.peek() == b'%' {
            self.parse_operand(state, group).and(Ok(DYNAMIC))
        } else {
            self.text.parse_integer()
        }
    }
}

fn read_initial_value<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    _: DirectiveArguments<'_>,
) -> Result<()> {
    let start = parser.text.at;
    if parser.text.eat_keyword("uninitialized") {
        state.set_attribute("initial_value", Attribute::Unit);
        return Ok(());
    }
    parser.text.expect_keyword("dense")?;
    let tensor = state.operation.get_attribute(symbol::TYPE).and_then(|ty| match &parser.module.types[ty] {
        TypeKind::MemRef { shape: Some(shape), element, .. } => {
            Some(TypeKind::Tensor { shape: shape.iter().copied().collect::<Option<_>>()?, element: *element })
        }
        _ => None,
    });
    let ty = parser.intern_type(
        tensor.ok_or_else(|| parser.text.create_error_at(start, "a global needs a memref of static shape"))?,
    );
    parser.parse_dense_elements(start, Some(ty)).map(|value| state.set_attribute("initial_value", value))
}

fn print_initial_value(printer: &mut CustomFormPrinter<'_, '_>, _: DirectiveArguments<'_>) -> Option<()> {
    match printer.take_attribute("initial_value")? {
        Attribute::Unit => printer.print_word("uninitialized"),
        Attribute::DenseElements(ty, bytes) => printer.print_word(printer.printer.format_dense_elements(*ty, bytes)),
        _ => return None,
    }
    Some(())
}
