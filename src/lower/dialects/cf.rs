//! The `cf` dialect.

use crate::code::{CodeBuilder, Pure, Result, decode_little_endian};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Op, cf};
use crate::lower::lowering::Lowering;
use crate::lower::numbers::get_bit_width;
use crate::lower::region::{BranchEdge, create_edges};

pub fn lower_assert<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let message = format!("assertion failed: {}", op.get_attribute(cf::MESSAGE).unwrap_or_default());
    lowering.emit_assertion(lowering.get_slot(op.operands[0]), &message);
    Ok(())
}

pub fn lower_cf_branch<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result<Vec<BranchEdge<'m>>> {
    let operands = &op.operation().operands[..];
    if op.kind == CfBr {
        return Ok(create_edges(op, operands));
    }
    let selector = lowering.get_slot(operands[0]);
    let mut edges = create_edges(op, &operands[1..]);
    if op.kind == CfCondBr {
        edges[0].condition = selector;
        return Ok(edges);
    }
    // The first successor of `cf.switch` is its default.
    edges.rotate_left(1);
    let bits = get_bit_width(lowering, lowering.type_of(operands[0]))?;
    if let Some(Attribute::DenseElements(_, case_values)) = op.get_attribute(cf::CASE_VALUES) {
        for (edge, bytes) in edges.iter_mut().zip(case_values.chunks(bits.div_ceil(8).next_power_of_two() as usize)) {
            let value = lowering.intern_unsigned(decode_little_endian(bytes));
            let value = lowering.emit_truncation(value, bits);
            edge.condition = lowering.emit_binary(Pure::Equal, selector, value);
        }
    }
    Ok(edges)
}
