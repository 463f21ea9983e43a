//! Passes the address of the pointer argument to `acc_attach` and `acc_detach`.
//!
//! No Fortran interface takes a pointer of any type by address, so flang passes a descriptor of its target.

use crate::abi::openacc;
use crate::ir::{Module, OpKind, ValueId, fir, func};

pub fn pass_pointers_by_address(module: &mut Module) {
    let mut calls = Vec::new();
    for &unit in &module.units {
        module.op(unit).walk(&mut |op| {
            if op.kind == OpKind::FirCall
                && let Some(routine) = op.get_attribute(func::CALLEE).and_then(openacc::find_routine_name)
                && (routine.starts_with("acc_attach") || routine.starts_with("acc_detach"))
                && let Some(pointer) = op.operands.first().and_then(|&target| find_descriptor_address(module, target))
            {
                calls.push((op.id, pointer));
            }
        });
    }
    for (call, pointer) in calls {
        module[call].operands[0] = pointer;
    }
}

/// If `value` describes the whole target of a pointer, returns the address of that pointer's descriptor.
fn find_descriptor_address(module: &Module, mut value: ValueId) -> Option<ValueId> {
    loop {
        let op = module.get_defining_op(value)?;
        value = *op.operands.first()?;
        match op.kind {
            OpKind::FirLoad => return Some(value),
            OpKind::FirEmbox | OpKind::FirRebox if op.get_operands(fir::SLICE).is_empty() => {}
            OpKind::FirConvert | OpKind::FirBoxAddr | OpKind::FirReboxAssumedRank => {}
            _ => return None,
        }
    }
}
