//! The structured control flow that FIR and `scf` share.

use smallvec::SmallVec;

use super::lowering::Lowering;
use super::openacc::loops::compute_schedule;
use super::region::lower_region;
use crate::code::{BasicBlock, CodeBuilder, Instruction, LoopRange, Result, Slot, SlotList, Terminator};
use crate::ir::{Op, ValueId, fir, scf};
use crate::optimize::unroll::{emit_loop_or_unroll, has_small_body};

/// Lowers the region of `op` at `index`, and binds the slots that it yields to the results.
pub fn lower_nested_region<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, index: usize) -> Result {
    let words = lower_region(lowering, op.region(index), &[]);
    lowering.bind_results(&words)
}

pub fn lower_if<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let lower_arm = |index| move |lowering: &mut Lowering<'_, 'm>| Ok(lower_region(lowering, op.region(index), &[]));
    let words = lowering.emit_if_else(lowering.get_slot(op.operands[0]), lower_arm(0), lower_arm(1))?;
    lowering.bind_results(&words)
}

/// Lowers `fir.do_loop` or `scf.for` over `range`. With `truncated_bits`, the induction variable has that width.
pub fn lower_counted_loop<'m>(
    lowering: &mut Lowering<'_, 'm>,
    op: Op<'m>,
    range: LoopRange,
    truncated_bits: Option<u32>,
) -> Result {
    let variables = create_loop_variables(lowering, op.get_operands(scf::INIT_ARGS));
    let has_final_value = op.get_attribute(fir::FINAL_VALUE);
    let schedule = lowering.inherited_schedules.remove(&op.id).map_or_else(|| compute_schedule(lowering, op), Ok)?;
    emit_loop_or_unroll(
        lowering,
        &[range],
        schedule,
        || has_small_body(op),
        |lowering, inductions| {
            let mut arguments = lowering.emit_read(&variables);
            arguments.insert(0, lowering.emit_truncation(inductions[0], truncated_bits.unwrap_or(64)));
            let yielded = lower_region(lowering, op.region(0), &arguments);
            lowering.emit_assignment(&variables, yielded.get(usize::from(has_final_value)..).unwrap_or_default());
            Ok(())
        },
    )?;
    let mut results = lowering.emit_read(&variables);
    if has_final_value {
        results.insert(0, lowering.emit_mul_add(range.count, range.step, range.start));
    }
    lowering.bind_results(&results)
}

/// Creates loop-carried variables with the values of `initial`.
pub fn create_loop_variables(lowering: &mut Lowering<'_, '_>, initial: &[ValueId]) -> SlotList {
    let words = lowering.concatenate_slots(initial);
    let variables = lowering.create_variables(words.len());
    lowering.emit_assignment(&variables, &words);
    variables
}

/// Emits a loop that runs `body` while the slot that `test` returns is nonzero.
pub fn emit_while_loop<'m>(
    lowering: &mut Lowering<'_, 'm>,
    test: impl FnOnce(&mut Lowering<'_, 'm>) -> Slot,
    body: impl FnOnce(&mut Lowering<'_, 'm>),
) {
    let site = lowering.get_site();
    let scope = lowering.code.scope.enter_loop();
    let (test, condition) = lowering.capture_block(|lowering| lowering.with_scope(scope, test));
    let (body, ()) = lowering.capture_block(|lowering| lowering.with_scope(scope, body));
    let blocks = [
        (Vec::new(), Terminator::Jump(1)),
        (test, Terminator::Branch { condition, then: 2, otherwise: 3 }),
        (body, Terminator::Jump(1)),
        (Vec::new(), Terminator::Leave),
    ];
    lowering.emit(Instruction::ControlFlowGraph(
        blocks.into_iter().map(|(body, exit)| BasicBlock { body, terminator: exit, site }).collect(),
    ));
}

pub fn emit_loop_ranges(
    lowering: &mut Lowering<'_, '_>,
    bounds: [SlotList; 3],
    is_inclusive: impl Fn(usize) -> bool,
) -> SmallVec<LoopRange, 3> {
    let mut ranges = SmallVec::new();
    let [starts, ends, steps] = &bounds;
    for (index, ((&start, &end), &step)) in starts.iter().zip(ends).zip(steps).enumerate() {
        ranges.push(lowering.emit_loop_range(start, end, step, is_inclusive(index)));
    }
    ranges
}
