//! Optimizations, which change only the run time. `--no-optimize` disables all of them.
//!
//! Inlining, unrolling and the expansion of intrinsics into loops happen while code is emitted, so lowering calls the
//! public modules. The other passes run on the finished function.

pub mod array;
mod dead;
mod dominators;
pub mod emitter;
mod induction;
pub mod inline;
pub mod matmul;
mod promote;
pub mod reduction;
mod simplify;
pub mod temporary;
pub mod unroll;
mod write_set;

use crate::code::usage::SlotUsage;
use crate::code::{Function, SlotTable};

/// If it `has_deferred_constants`, simplification can make more addresses constant, so promotion runs a second time.
pub fn optimize_function(function: &mut Function, slots: &mut SlotTable, has_deferred_constants: bool) {
    let usage = dead::remove_dead_code(function, slots);
    if promote::promote_variables(&mut function.body, slots, &usage) && has_deferred_constants {
        let usage = simplify_function(function, slots, false);
        promote::promote_variables(&mut function.body, slots, &usage);
    }
    simplify_function(function, slots, true);
    write_set::annotate_loops(&mut function.body, slots);
}

fn simplify_function(function: &mut Function, slots: &mut SlotTable, should_hoist: bool) -> Vec<SlotUsage> {
    function.body = simplify::simplify_body(std::mem::take(&mut function.body), slots, should_hoist);
    dead::remove_dead_code(function, slots)
}
