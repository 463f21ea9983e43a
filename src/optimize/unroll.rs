//! Unrolls short loops. Subscripts then become constants, so that small arrays can be promoted.

use crate::code::{ArrayView, CodeBuilder, EmitScope, LoopRange, Pure, Result, Schedule, Slot, SlotList};
use crate::ir::{Op, func};

const MAX_ITERATIONS: u64 = 4;
const MAX_OPERATIONS: usize = 100;

/// Whether the body of `loop_op` is small enough to unroll.
pub fn has_small_body(loop_op: Op<'_>) -> bool {
    let mut cost = 0;
    loop_op.walk(&mut |op| {
        let is_costly = op.kind.is_compute_construct() || op.attributes.contains(func::CALLEE);
        cost += if is_costly { MAX_OPERATIONS / 4 } else { 1 };
    });
    cost <= MAX_OPERATIONS
}

/// As [`CodeBuilder::emit_loop_nest`], but unrolls a single short sequential loop inside another if it `is_small`.
pub fn emit_loop_or_unroll<B: CodeBuilder>(
    builder: &mut B,
    ranges: &[LoopRange],
    schedule: Schedule,
    is_small: impl FnOnce() -> bool,
    mut emit_body: impl FnMut(&mut B, &[Slot]) -> Result,
) -> Result {
    let buffer = builder.buffer();
    if let &[range] = ranges
        && buffer.is_optimizing
        && schedule == Schedule::default()
        && let Some(count) = buffer.slots.as_constant(range.count)
        && (count == 1 || buffer.scope.is_in_loop && count <= MAX_ITERATIONS && is_small())
    {
        return builder.with_scope(EmitScope { is_unrolled: true, ..buffer.scope }, |builder| {
            for iteration in 0..count {
                let iteration = builder.intern_unsigned(iteration);
                let induction = builder.emit_mul_add(iteration, range.step, range.start);
                let inductions = builder.defer_constants(&[induction]);
                emit_body(builder, &inductions)?;
            }
            Ok(())
        });
    }
    builder.emit_loop_nest(ranges, schedule, emit_body)
}

/// Emits a loop over `extents` in array element order. `emit_body` gets the address of an element of each of `arrays`.
pub fn emit_element_loop<B: CodeBuilder>(
    builder: &mut B,
    extents: &[Slot],
    arrays: &[&ArrayView],
    mut emit_body: impl FnMut(&mut B, &[Slot]) -> Result,
) -> Result {
    let create_range = |&extent| LoopRange::from_count(builder.emit_binary(Pure::Max, extent, Slot::ZERO));
    let ranges: Vec<_> = extents.iter().rev().map(create_range).collect();
    emit_loop_or_unroll(
        builder,
        &ranges,
        Schedule::default(),
        || true,
        |builder, indices| {
            let mut addresses = SlotList::new();
            for array in arrays {
                let mut address = array.base;
                for (&index, dimension) in indices.iter().zip(array.dimensions.iter().rev()) {
                    address = builder.emit_mul_add(index, dimension.stride, address);
                }
                addresses.push(address);
            }
            emit_body(builder, &addresses)
        },
    )
}
