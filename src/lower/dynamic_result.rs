//! Function results whose size only the caller knows, such as `real :: y(size(x))`.
//!
//! The function's result variable is the storage that the caller's `fir.save_result` names.

use super::address::{AddressStep, walk_address};
use super::layout::SlotRepresentation;
use super::lowering::Lowering;
use crate::code::{Result, Slot, UnsupportedFeature};
use crate::ir::OpKind::*;
use crate::ir::{Op, Type, ValueId};

/// The `fir.alloca` of the whole variable at `address`.
fn find_allocation<'m>(lowering: &Lowering<'_, 'm>, address: ValueId) -> Option<Op<'m>> {
    let (op, _) = walk_address(lowering.module, address)
        .find(|(_, step)| !matches!(step, AddressStep::Declaration | AddressStep::Conversion))?;
    (op.kind == FirAlloca).then_some(op)
}

pub fn has_dynamic_size(lowering: &Lowering<'_, '_>, ty: Type) -> bool {
    matches!(lowering.layouts().get_representation(ty), Ok(SlotRepresentation::Memory))
        && lowering.layouts().compute_size(ty).is_err()
}

/// Binds the result variable of `function` to `destination`, so that the function returns no value.
pub fn bind_result_variable<'m>(lowering: &mut Lowering<'_, 'm>, function: Op<'m>, destination: Slot) -> Result {
    for exit in function.children().filter(|op| op.kind == FuncReturn) {
        let load = exit.operands.first().and_then(|&value| lowering.module.get_defining_op(value));
        let load = load.filter(|op| op.kind == FirLoad).ok_or_else(create_size_error)?;
        let variable = find_allocation(lowering, load.operands[0]).ok_or_else(create_size_error)?;
        lowering.bind_values(&variable.results, &[destination]);
        lowering.hoisted.extend([load.id, variable.id]);
    }
    Ok(())
}

/// The address that the `fir.save_result` of `result` stores to.
pub fn find_result_storage(lowering: &mut Lowering<'_, '_>, result: ValueId) -> Result<Slot> {
    let save = lowering.iter_users(result).find(|op| op.kind == FirSaveResult).ok_or_else(create_size_error)?;
    lowering.hoisted.insert(save.id);
    Ok(lowering.get_slot(save.operands[1]))
}

fn create_size_error() -> UnsupportedFeature {
    UnsupportedFeature::new("a function result whose size the IR does not give")
}
