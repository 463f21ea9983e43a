//! Dispatches each operation to the lowering of its dialect.

pub mod arith;
pub mod cf;
pub mod complex;
pub mod fir;
pub mod func;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod scf;
pub mod vector;

use self::arith::lower_arith_op;
use self::cf::{lower_assert, lower_cf_branch};
use self::complex::lower_complex_op;
use self::fir::convert::lower_convert;
use self::fir::lower_fir_op;
use self::fir::select::lower_select;
use self::func::lower_func_op;
use self::llvm::lower_llvm_op;
use self::math::lower_math_op;
use self::memref::lower_memref_op;
use self::scf::lower_scf_op;
use self::vector::lower_print;
use crate::code::{CodeBuilder, Result};
use crate::ir::OpKind::*;
use crate::ir::{Op, acc};
use crate::lower::argument_sizes::apply_argument_sizes;
use crate::lower::float_exceptions::{emit_flag_update, emit_halting_check};
use crate::lower::lowering::Lowering;
use crate::lower::openacc::declare_action::call_declare_actions;
use crate::lower::openacc::lower_acc_op;
use crate::lower::openacc::pending_check::emit_pending_checks;
use crate::lower::openacc::reduction::{create_unchecked_scope, is_thread_private};
use crate::lower::region::BranchEdge;
use crate::lower::wide::lower_wide_op;

fn try_lower_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    if !lowering.pending_checks.is_empty() {
        emit_pending_checks(lowering, op)?;
    }
    if !lowering.argument_sizes.is_empty() {
        apply_argument_sizes(lowering, op)?;
    }
    if let Some(actions) = op.get_attribute(acc::DECLARE_ACTION) {
        call_declare_actions(lowering, op, [acc::PRE_ALLOC, acc::PRE_DEALLOC].map(|key| actions.read(key)))?;
        dispatch_op(lowering, op)?;
        call_declare_actions(lowering, op, [acc::POST_ALLOC, acc::POST_DEALLOC].map(|key| actions.read(key)))?;
    } else {
        dispatch_op(lowering, op)?;
    }
    if lowering.program.reads_exception_flags {
        emit_flag_update(lowering, op)?;
    }
    if lowering.program.may_enable_halting { emit_halting_check(lowering, op) } else { Ok(()) }
}

fn dispatch_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    if let Some(result) = lower_wide_op(lowering, op) {
        return result;
    }
    match op.kind.name() {
        _ if is_thread_private(op) && lowering.code.scope.private_storage.is_none() => {
            lowering.with_scope(create_unchecked_scope(lowering), |lowering| dispatch_op(lowering, op))
        }
        name if name.starts_with("fir.") => lower_fir_op(lowering, op),
        name if name.starts_with("acc.") => lower_acc_op(lowering, op),
        name if name.starts_with("arith.") || name.starts_with("index.") => lower_arith_op(lowering, op),
        name if name.starts_with("memref.") => lower_memref_op(lowering, op),
        name if name.starts_with("scf.") => lower_scf_op(lowering, op),
        name if name.starts_with("func.") => lower_func_op(lowering, op),
        name if name.starts_with("math.") => lower_math_op(lowering, op),
        name if name.starts_with("complex.") => lower_complex_op(lowering, op),
        _ => match op.kind {
            BuiltinUnrealizedConversionCast => lower_convert(lowering, op),
            CfAssert => lower_assert(lowering, op),
            VectorPrint => lower_print(lowering, op),
            VectorFromElements | VectorToElements => lowering.bind_results(&lowering.concatenate_slots(&op.operands)),
            _ if op.name().starts_with("llvm.") => lower_llvm_op(lowering, op),
            _ => Err(lowering.reject_operation()),
        },
    }
}

/// The outgoing edges of the branch `op`, of which the last is the default.
pub fn lower_branch<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result<Vec<BranchEdge<'m>>> {
    match op.kind {
        CfBr | CfCondBr | CfSwitch => lower_cf_branch(lowering, op),
        FirSelect | FirSelectCase | FirSelectRank | FirSelectType => lower_select(lowering, op),
        _ => Err(lowering.reject_operation()),
    }
}

/// Lowers `op`. An unsupported one becomes an instruction that ends the run if it is reached.
pub fn lower_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) {
    if !lowering.hoisted.contains(&op.id) {
        lowering.with_op(op, |lowering| {
            try_lower_op(lowering, op).unwrap_or_else(|feature| lowering.emit_unsupported(feature))
        });
    }
}
