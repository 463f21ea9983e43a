//! The `async` and `wait` clauses.

use accsim_sim::Async;

use super::device_type::{get_segment, select_clause};
use crate::code::{CodeBuilder, DirectiveCode, Slot};
use crate::ir::OpKind::*;
use crate::ir::{Op, acc};
use crate::lower::lowering::Lowering;

pub fn get_queue<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Slot {
    let (value, has_no_value) = match select_clause(op, &[acc::ASYNC_DEVICE_TYPES, acc::ASYNC_ONLY]) {
        Some((list, _)) if list == acc::ASYNC_ONLY => (None, true),
        Some((_, position)) => (op.get_operands(acc::ASYNC_OPERANDS).get(position).copied(), false),
        None => (op.get_operand(acc::ASYNC_OPERAND), op.get_attribute(acc::ASYNC)),
    };
    match value {
        Some(value) => lowering.get_slot(value),
        None => lowering.intern_integer(if has_no_value { Async::Noval } else { Async::Sync }.value()),
    }
}

/// The `wait` clause of a directive whose work goes on `queue`, or the `wait` directive.
pub fn emit_wait<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, queue: Slot) {
    let (device, queues) = match select_clause(op, &[acc::WAIT_DEVICE_TYPES, acc::WAIT_ONLY]) {
        Some((list, _)) if list == acc::WAIT_ONLY => (None, &[][..]),
        Some((_, position)) => {
            let (_, mut queues) = get_segment(op, acc::WAIT_OPERANDS, acc::WAIT_SEGMENTS, position);
            let has_device_number =
                op.get_attribute(acc::HAS_WAIT_DEVNUM).get(position).and_then(|flag| flag.as_integer()) == Some(1);
            (if has_device_number { queues.split_off_first().copied() } else { None }, queues)
        }
        None if op.kind == AccWait || op.get_attribute(acc::WAIT) => {
            (op.get_operand(acc::WAIT_DEVNUM), op.get_operands(acc::WAIT_OPERANDS))
        }
        None if matches!(op.kind, AccEnterData | AccExitData) && !op.get_operands(acc::WAIT_OPERANDS).is_empty() => {
            (op.get_operand(acc::WAIT_DEVNUM), op.get_operands(acc::WAIT_OPERANDS))
        }
        None => return,
    };
    let device = device.map(|device| lowering.get_slot(device));
    let queues = lowering.get_first_slots(queues).to_vec();
    lowering.emit_directive(DirectiveCode::Wait { device, queues, queue });
}
