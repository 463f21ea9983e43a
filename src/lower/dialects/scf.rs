//! The `scf` dialect.

use crate::code::{CodeBuilder, LoopRange, Pure, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Op, TypeKind, scf};
use crate::lower::control::{
    create_loop_variables, emit_loop_ranges, emit_while_loop, lower_counted_loop, lower_if, lower_nested_region,
};
use crate::lower::lowering::Lowering;
use crate::lower::numbers::merge_static_values;
use crate::lower::openacc::loops::compute_schedule;
use crate::lower::region::lower_region;

pub fn lower_scf_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let results = match op.kind {
        ScfIf => return lower_if(lowering, op),
        ScfExecuteRegion => return lower_nested_region(lowering, op, 0),
        ScfParallel | ScfForall => return lower_parallel_loop(lowering, op),
        ScfFor => {
            let range = compute_scf_for_range(lowering, op);
            let truncated_bits = match *lowering.get_type_kind(op.operands[0]) {
                TypeKind::Integer { bits: bits @ ..64, .. } if op.get_attribute(scf::UNSIGNED_COMPARISON) => Some(bits),
                _ => None,
            };
            return lower_counted_loop(lowering, op, range, truncated_bits);
        }
        ScfIndexSwitch => lower_index_switch(lowering, op, 0)?,
        ScfWhile => {
            let variables = lower_while(lowering, op);
            lowering.emit_read(&variables)
        }
        _ => return Err(lowering.reject_operation()),
    };
    lowering.bind_results(&results)
}

/// Lowers the cases of an `scf.index_switch` from index `case` on.
fn lower_index_switch<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, case: usize) -> Result<SlotList> {
    const MAX_CASES: usize = 1000;
    let Some(&value) = op.get_attribute(scf::CASES).get(case) else {
        return Ok(lower_region(lowering, op.region(0), &[]));
    };
    if case == MAX_CASES {
        return Err(lowering.reject_form(&format!("with more than {MAX_CASES} cases")));
    }
    let matches = lowering.emit_with_constant(Pure::Equal, lowering.get_slot(op.operands[0]), value);
    lowering.emit_if_else(
        matches,
        |lowering| Ok(lower_region(lowering, op.region(case + 1), &[])),
        |lowering| lower_index_switch(lowering, op, case + 1),
    )
}

/// The loops of the `scf` dialect only count upwards.
fn require_positive_step(lowering: &mut Lowering<'_, '_>, step: Slot) {
    let is_positive = lowering.emit_binary(Pure::Less, Slot::ZERO, step);
    lowering.emit_assertion(is_positive, &format!("the step of `{}` is not positive", lowering.op.name()));
}

fn compute_scf_for_range<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> LoopRange {
    let [start, end, step] = [0, 1, 2].map(|index| lowering.get_slot(op.operands[index]));
    let is_signed = !op.get_attribute(scf::UNSIGNED_COMPARISON);
    let bits =
        if let TypeKind::Integer { bits, .. } = *lowering.get_type_kind(op.operands[0]) { bits.min(64) } else { 64 };
    let [lower, upper, stride] = [start, end, step].map(|word| lowering.emit_extension(word, bits, is_signed));
    if is_signed {
        require_positive_step(lowering, stride);
    } else {
        lowering.emit_assertion(stride, "the step of `scf.for` is not positive");
    }
    // The distance between the bounds may not fit a signed word.
    let upper = lowering.emit_binary(if is_signed { Pure::Max } else { Pure::MaxUnsigned }, lower, upper);
    let distance = lowering.emit_binary(Pure::Sub, upper, lower);
    LoopRange { start: lower, step: stride, count: lowering.emit_binary(Pure::CeilDivUnsigned, distance, stride) }
}

fn lower_while<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> SlotList {
    let before = create_loop_variables(lowering, &op.operands);
    let after = lowering.create_variables(op.results.iter().map(|&result| lowering.count_slots(result)).sum());
    let run = |lowering: &mut Lowering<'_, 'm>, region, variables: &[Slot]| {
        let arguments = lowering.emit_read(variables);
        lower_region(lowering, op.region(region), &arguments)
    };
    let test = |lowering: &mut Lowering<'_, 'm>| {
        let words = run(lowering, 0, &before);
        lowering.emit_assignment(&after, words.get(1..).unwrap_or_default());
        words.first().copied().unwrap_or(Slot::ZERO)
    };
    emit_while_loop(lowering, test, |lowering| {
        let words = run(lowering, 1, &after);
        lowering.emit_assignment(&before, &words);
    });
    after
}

fn lower_parallel_loop<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    if op.get_attribute(scf::UNSIGNED_COMPARISON) {
        return Err(lowering.reject_form("with unsigned bounds"));
    }
    let bounds = if op.kind == ScfParallel {
        [scf::LOWER_BOUND, scf::UPPER_BOUND, scf::STEP].map(|group| lowering.get_first_slots(op.get_operands(group)))
    } else if op.results.is_empty() {
        [
            (scf::STATIC_LOWER_BOUND, scf::DYNAMIC_LOWER_BOUND),
            (scf::STATIC_UPPER_BOUND, scf::DYNAMIC_UPPER_BOUND),
            (scf::STATIC_STEP, scf::DYNAMIC_STEP),
        ]
        .map(|(key, group)| merge_static_values(lowering, key, group))
    } else {
        return Err(lowering.reject_form("with shared outputs"));
    };
    for &step in &bounds[2] {
        require_positive_step(lowering, step);
    }
    let ranges = emit_loop_ranges(lowering, bounds, |_| false);
    let totals: Vec<_> =
        op.get_operands(scf::INIT_VALS).iter().map(|&initial| create_loop_variables(lowering, &[initial])).collect();
    let schedule = compute_schedule(lowering, op)?;
    lowering.emit_loop_nest(&ranges, schedule, |lowering, inductions| {
        lower_region(lowering, op.region(0), inductions);
        let Some(reduce) = op.children().find(|child| child.kind == ScfReduce) else { return Ok(()) };
        for (index, (total, &value)) in totals.iter().zip(&reduce.operands).enumerate() {
            let arguments = [lowering.emit_read(total), lowering.get_slots(value)].concat();
            let next = lower_region(lowering, reduce.region(index), &arguments);
            lowering.emit_assignment(total, &next);
        }
        Ok(())
    })?;
    let results = lowering.emit_read(&totals.concat());
    lowering.bind_results(&results)
}
