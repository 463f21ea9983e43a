//! The `acc` dialect: each construct becomes directives that carry all its clauses (OP-1 to OP-8).

mod address_origin;
pub mod atomic;
mod call_context;
pub mod capture;
pub mod clause;
mod components;
pub mod compute;
pub mod copy;
pub mod data;
pub mod declare_action;
pub mod device;
pub mod device_type;
pub mod gang_arrays;
pub mod levels;
pub mod loops;
pub mod path;
pub mod pending_check;
pub mod pointer;
pub mod queue;
pub mod recipe;
pub mod reduction;
mod redundant_update;
pub mod shared_entry;
pub mod usage_checks;
pub mod uses;
mod value_flow;

use self::atomic::lower_atomic;
use self::clause::{lower_bounds, lower_bounds_inquiry};
use self::compute::lower_compute_construct;
use self::data::{
    lower_data_construct, lower_data_entry, lower_data_exit, lower_declare_exit, lower_executable_directive,
    lower_host_data,
};
use self::device::lower_device_directive;
use self::loops::lower_loop;
use crate::code::Result;
use crate::ir::Op;
use crate::ir::OpKind::*;
use crate::lower::coverage::emit_directive_count;
use crate::lower::lowering::Lowering;

pub fn lower_acc_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    emit_directive_count(lowering, op)?;
    match op.kind {
        AccBounds => lower_bounds(lowering, op),
        AccGetLowerbound | AccGetUpperbound | AccGetExtent | AccGetStride => lower_bounds_inquiry(lowering, op),
        kind if kind.is_data_entry() => lower_data_entry(lowering, op),
        kind if kind.is_data_exit() => lower_data_exit(lowering, op),
        AccData | AccDeclare | AccKernelEnvironment => lower_data_construct(lowering, op),
        AccDeclareEnter => Ok(()),
        AccDeclareExit => lower_declare_exit(lowering, op),
        AccEnterData | AccExitData | AccUpdate | AccWait => lower_executable_directive(lowering, op),
        AccInit | AccSet | AccShutdown => lower_device_directive(lowering, op),
        AccHostData => lower_host_data(lowering, op),
        AccParallel | AccSerial | AccKernels => lower_compute_construct(lowering, op),
        AccLoop => lower_loop(lowering, op),
        AccAtomicRead | AccAtomicWrite | AccAtomicUpdate | AccAtomicCapture => lower_atomic(lowering, op),
        AccReductionInit | AccReductionCombine | AccReductionCombineRegion | AccReductionAccumulate => {
            reduction::lower_reduction_op(lowering, op)
        }
        AccOnDevice => {
            let result = lowering.emit_runtime_call("acc_on_device", &[&[lowering.get_slot(op.operands[0])]], 1);
            lowering.bind_results(&result)
        }
        _ => Err(lowering.reject_operation()),
    }
}
