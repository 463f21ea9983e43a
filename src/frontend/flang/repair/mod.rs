//! IR rewrites that work around the known defects of flang 22, so that its output has the semantics of the source.

mod condition;
mod cray;
mod declare;
mod edit;
mod location;
mod loops;
mod member;
mod openmp;
mod perror;
mod placeholder;
mod privatization;
mod routine;
mod storage;
mod strings;
mod structure;

use crate::ir::{Module, Op, OpId, OpKind, acc, fir};

type RewriteFunction = fn(&mut Module, OpId);
type OpPredicate = fn(Op<'_>) -> bool;

/// Each rewrite, with the ID of its defect and the predicate that selects its operations.
const REWRITES: &[(RewriteFunction, OpPredicate)] = &[
    // FL-33.
    (placeholder::resolve_placeholder, placeholder::is_placeholder),
    (openmp::convert_recipe, openmp::is_recipe),
    (openmp::serialize_operation, openmp::is_openmp_operation),
    // FL-30.
    (cray::associate_pointee, cray::is_pointee),
    // FL-15.
    (loops::restore_bounds, |op| op.get_attribute(acc::UNSTRUCTURED) && op.attributes.contains(acc::INDEPENDENT)),
    // FL-6.
    (privatization::drop_implied_copy, privatization::is_implied_copy),
    // FL-2, FL-3.
    (privatization::use_private_copies, privatization::has_private_operands),
    // FL-1, FL-3.
    (privatization::drop_recipe, privatization::is_privatizing_clause),
    // FL-26.
    (privatization::detach_local_variables, |op| op.kind == OpKind::FirDoConcurrentLoop),
    // FL-4.
    (condition::load_self_condition, |op| op.get_operand(acc::SELF_COND).is_some()),
    // FL-14.
    (loops::uncollapse_forced_nest, |op| op.attributes.contains(acc::COLLAPSE)),
    // FL-12.
    (loops::store_final_value, |op| op.kind == OpKind::AccLoop),
    // FL-32.
    (loops::make_sequential, loops::is_auto_without_directive),
    // FL-15.
    (loops::privatize_do_variables, |op| matches!(op.kind, OpKind::AccKernels | OpKind::AccParallel)),
    // FL-15.
    (structure::recover_loops, structure::has_branches),
    // FL-7.
    (declare::map_for_whole_program, declare::is_in_constructor),
    // FL-8, FL-9, FL-10.
    (declare::insert_allocation_hooks, |op| op.attributes.contains(acc::DECLARE_ACTION)),
    // FL-38.
    (declare::load_result_after_exit, |op| op.kind == OpKind::FuncReturn && !op.operands.is_empty()),
    // FL-23.
    (declare::inherit_declare_attributes, |op| op.attributes.contains(fir::HOST_SYMBOL)),
    // FL-24.
    (location::locate_arguments, location::is_directive),
    (location::locate_atomics, |op| op.kind == OpKind::FuncFunc),
    (location::locate_cleanup, |op| op.kind == OpKind::FuncReturn),
    (location::locate_block_cleanup, |op| op.kind == OpKind::LlvmIntrStackrestore),
    // FL-39.
    (perror::pass_string_length, perror::is_perror_call),
    // For speed only.
    (strings::replace_copy_loop, strings::is_copy_loop),
    (strings::replace_trimming_loop, strings::is_trimming_loop),
    // FL-25.
    (storage::make_value_undefined, storage::is_implicit_zero_initializer),
    // FL-28.
    (member::mark_unsupported, member::is_unsupported_marker),
    // FL-29.
    (routine::apply_binding, |op| routine::has_binding(op) || routine::is_stub_directive(op)),
    // FL-24.
    (location::locate_routine_directive, |op| op.kind == OpKind::AccRoutine && !op.has_routine_level()),
];

/// Applies the rewrites to the units of the verified `module` that flang emitted.
pub fn repair_module(module: &mut Module) {
    let mut targets: [Vec<OpId>; REWRITES.len()] = Default::default();
    for unit in module.units.iter().map(|&unit| module.op(unit)).filter(|unit| unit.attributes.contains(fir::KIND_MAP))
    {
        unit.walk(&mut |op| {
            for ((_, is_target), targets) in REWRITES.iter().zip(&mut targets) {
                if is_target(op) {
                    targets.push(op.id);
                }
            }
        });
    }
    for ((rewrite, _), targets) in REWRITES.iter().zip(targets) {
        for op in targets {
            rewrite(module, op);
        }
    }
}
