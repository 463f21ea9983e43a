//! The levels of parallelism that the clauses of a loop or of a `routine` directive name.

use std::ops::RangeInclusive;

use crate::code::ParallelismLevel;
use crate::ir::{Attribute, Op, OpKind, acc};
use crate::lower::names::find_integer_literal;
use crate::lower::openacc::device_type::select_clause;
use crate::lower::openacc::levels::find_gang_argument;

fn create_gang_level(dimension: Option<i64>) -> ParallelismLevel {
    ParallelismLevel::Gang(dimension.unwrap_or(1).clamp(1, 3) as u8)
}

/// A directive with no level is `seq` (RTN-4).
pub fn find_routine_level(directive: Op<'_>) -> ParallelismLevel {
    match select_clause(directive, &[acc::GANG_DIM_DEVICE_TYPES, acc::GANG, acc::WORKER, acc::VECTOR, acc::SEQ]) {
        Some((list, index)) if list == acc::GANG_DIM_DEVICE_TYPES => {
            create_gang_level(directive.get_attribute(acc::GANG_DIMS).get(index).and_then(Attribute::as_integer))
        }
        Some((list, _)) if list == acc::GANG => ParallelismLevel::Gang(1),
        Some((list, _)) if list == acc::WORKER => ParallelismLevel::Worker,
        Some((list, _)) if list == acc::VECTOR => ParallelismLevel::Vector,
        _ => ParallelismLevel::Seq,
    }
}

/// The least and the greatest level that `op` names, if it is an `acc.loop` with a level clause.
pub fn find_loop_levels(op: Op<'_>) -> Option<RangeInclusive<ParallelismLevel>> {
    if op.kind != OpKind::AccLoop || !op.has_level_clause() {
        return None;
    }
    let clauses = [
        (ParallelismLevel::Vector, [acc::VECTOR, acc::VECTOR_DEVICE_TYPES]),
        (ParallelismLevel::Worker, [acc::WORKER, acc::WORKER_DEVICE_TYPES]),
        (create_gang_level(find_gang_dimension(op)), [acc::GANG, acc::GANG_DEVICE_TYPES]),
    ];
    // A `seq` clause for the simulated device type overrides a default level clause.
    let is_applicable = |[bare, valued]: [_; 2]| {
        select_clause(op, &[bare, valued, acc::SEQ]).is_some_and(|(selected, _)| selected != acc::SEQ)
    };
    let mut levels = clauses.into_iter().filter(|&(_, lists)| is_applicable(lists)).map(|(level, _)| level);
    let least = levels.next()?;
    Some(least..=levels.next_back().unwrap_or(least))
}

fn find_gang_dimension(op: Op<'_>) -> Option<i64> {
    find_integer_literal(op.module, find_gang_argument(op, "Dim")?)
}
