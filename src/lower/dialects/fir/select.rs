//! The multiway branches: `fir.select`, and SELECT CASE, SELECT RANK and SELECT TYPE.

use std::cmp::Reverse;

use super::descriptor::{emit_type_info_address, get_type_code};
use super::inquiry::emit_header_field;
use crate::abi::descriptor::DescriptorHeader;
use crate::code::{CodeBuilder, Pure, Result, Slot};
use crate::ir::{Attribute, Op, TypeKind, ValueId, fir, symbol};
use crate::lower::lowering::Lowering;
use crate::lower::region::{BranchEdge, create_edges};
use crate::lower::wide::emit_integer_ranks;

/// The edges of `op`, with the most specific case first.
pub fn lower_select<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result<Vec<BranchEdge<'m>>> {
    let mut compared_values = op.get_operands(fir::COMPARE_ARGS).iter().copied();
    let edges = create_edges(op, op.get_operands(fir::TARGET_ARGS));
    let mut cases = Vec::new();
    for (mut edge, tag) in edges.into_iter().zip(op.get_attribute(fir::CASE_TAGS)) {
        let (condition, specificity) = emit_case_test(lowering, op, tag, &mut compared_values)?;
        edge.condition = condition;
        cases.push((specificity, edge));
    }
    cases.sort_by_key(|&(specificity, _)| Reverse(specificity));
    Ok(cases.into_iter().map(|(_, edge)| edge).collect())
}

/// Returns whether the case `tag` applies, and its precedence over other cases that apply.
fn emit_case_test<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    tag: &Attribute,
    compared: &mut impl Iterator<Item = ValueId>,
) -> Result<(Slot, usize)> {
    let selector = lowering.get_slot(op.operands[0]);
    let name = match tag {
        Attribute::Unit => return Ok((Slot::ONE, 0)),
        Attribute::Struct { name, .. } | Attribute::Enum { name, .. } | Attribute::Other(name) => name,
        _ => {
            return Ok((
                lowering.emit_with_constant(
                    Pure::Equal,
                    selector,
                    tag.as_integer().ok_or_else(|| lowering.reject_operation())?,
                ),
                1,
            ));
        }
    };
    // Returns the selector and the next value, or two integers that compare like them.
    let mut emit_operands =
        |lowering: &mut Lowering<'_, 'm>| match compared.next().map(|value| lowering.get_slots(value)) {
            Some(words) if words.len() > 1 => {
                emit_integer_ranks(lowering, &lowering.get_slots(op.operands[0]), &words, true)
            }
            words => [selector, words.map_or(Slot::ZERO, |words| words[0])],
        };
    let mut emit_test = |lowering: &mut Lowering<'_, 'm>, function, is_lower_bound| {
        let [selector, value] = emit_operands(lowering);
        if is_lower_bound {
            lowering.emit_binary(function, value, selector)
        } else {
            lowering.emit_binary(function, selector, value)
        }
    };
    let condition = match name.trim_start_matches('#') {
        "fir.point" => emit_test(lowering, Pure::Equal, false),
        "fir.lower" => emit_test(lowering, Pure::LessEqual, true),
        "fir.upper" => emit_test(lowering, Pure::LessEqual, false),
        "fir.interval" => {
            let above = emit_test(lowering, Pure::LessEqual, true);
            let below = emit_test(lowering, Pure::LessEqual, false);
            lowering.emit_binary(Pure::And, above, below)
        }
        guard => return emit_type_guard(lowering, op, guard, tag),
    };
    Ok((condition, 1))
}

fn emit_type_guard<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    guard: &str,
    tag: &Attribute,
) -> Result<(Slot, usize)> {
    let (Attribute::Struct { fields, .. }, words @ [_, _, header, type_info, ..]) =
        (tag, &lowering.get_slots(op.operands[0])[..])
    else {
        return Err(lowering.reject_operation());
    };
    let ty = fields.read(symbol::TYPE).ok_or_else(|| lowering.reject_operation())?;
    let guard_type_info = emit_type_info_address(lowering, ty);
    Ok(match lowering.types[ty] {
        TypeKind::Record(record) if guard == "fir.class_is" => {
            let is_extension = lowering.emit_runtime_call("_FortranAClassIs", &[words, &[guard_type_info]], 1)[0];
            (is_extension, 1 + lowering.program.count_ancestors(record))
        }
        TypeKind::Record(_) => (lowering.emit_binary(Pure::Equal, *type_info, guard_type_info), usize::MAX),
        _ => {
            let code = emit_header_field(lowering, *header, DescriptorHeader::TYPE_SHIFT);
            (lowering.emit_with_constant(Pure::Equal, code, get_type_code(lowering, ty).to_code().into()), usize::MAX)
        }
    })
}
