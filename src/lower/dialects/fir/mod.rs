//! flang's FIR dialect.

pub mod aggregate;
pub mod bounds;
pub mod call;
pub mod convert;
mod defaults;
pub mod descriptor;
pub mod inquiry;
pub mod intrinsics;
pub mod loops;
pub mod memory;
pub mod select;
pub mod status;

use self::aggregate::{lower_aggregate_constant, lower_member_access};
use self::bounds::{check_constant_substring, check_dynamic_substring};
use self::call::{lower_dispatch, lower_emboxproc, lower_fir_call};
use self::convert::lower_convert;
use self::descriptor::{lower_array_coor, lower_embox, lower_rebox, lower_rebox_assumed_rank};
use self::inquiry::{lower_descriptor_constant, lower_descriptor_inquiry};
use self::loops::{lower_do_concurrent, lower_do_loop, lower_iterate_while};
use self::memory::{lower_address_of, lower_allocation, lower_char_convert, lower_coordinate_of};
use self::status::{check_deallocation, check_descriptor_store, check_shape_inquiry};
use crate::code::{CodeBuilder, Result};
use crate::ir::Op;
use crate::ir::OpKind::*;
use crate::lower::control::{lower_if, lower_nested_region};
use crate::lower::dialects::complex::lower_complex_op;
use crate::lower::lowering::Lowering;
use crate::lower::memory::{emit_copy, emit_free, get_pointee_type};
use crate::lower::variable::{lower_load, lower_store};

pub fn lower_fir_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    match op.kind {
        FirDeclare | FirNoReassoc | FirVolatileCast => lowering.bind_results(&lowering.get_slots(op.operands[0])),
        FirShape | FirShapeShift | FirShift => lowering.bind_results(&lowering.get_first_slots(&op.operands)),
        FirEmboxchar => {
            check_dynamic_substring(lowering, op);
            lowering.bind_results(&lowering.get_first_slots(&op.operands))
        }
        FirUnboxchar => lowering.bind_results(&lowering.concatenate_slots(&op.operands)),
        FirBoxcharLen => lowering.bind_results(lowering.get_slots(op.operands[0]).get(1..).unwrap_or_default()),
        // The users of a slice or a field inspect its operation. The slots of an unbound value are zero.
        FirSlice | FirFieldIndex | FirDummyScope | FirUseStmt | FirPrefetch | FirAbsent => Ok(()),
        FirConvert => {
            check_shape_inquiry(lowering, op);
            lower_convert(lowering, op)
        }
        FirAlloca | FirAllocmem => lower_allocation(lowering, op),
        FirLoad => lower_load(lowering, op),
        FirStore => {
            check_descriptor_store(lowering, op)?;
            lower_store(lowering, op)
        }
        FirSaveResult => lower_store(lowering, op),
        FirFreemem => {
            check_deallocation(lowering, op.operands[0]);
            emit_free(lowering, lowering.get_slot(op.operands[0]));
            Ok(())
        }
        FirCopy => {
            let ty = get_pointee_type(lowering, op.operands[0])?;
            emit_copy(lowering, ty, lowering.get_slot(op.operands[1]), lowering.get_slot(op.operands[0]))
        }
        FirCharConvert => lower_char_convert(lowering, op),
        FirAddressOf => lower_address_of(lowering, op),
        FirCoordinateOf => {
            check_constant_substring(lowering, op);
            lower_coordinate_of(lowering, op)
        }
        FirUndefined | FirZeroBits | FirStringLit => lower_aggregate_constant(lowering, op),
        FirInsertValue | FirExtractValue | FirInsertOnRange => lower_member_access(lowering, op),
        FirEmbox => lower_embox(lowering, op),
        FirRebox => lower_rebox(lowering, op),
        FirReboxAssumedRank => lower_rebox_assumed_rank(lowering, op),
        FirArrayCoor => lower_array_coor(lowering, op),
        FirBoxAddr | FirBoxDims | FirBoxElesize | FirBoxIsalloc | FirBoxIsarray | FirBoxIsptr | FirBoxRank
        | FirBoxTdesc | FirBoxTotalElements | FirBoxTypecode | FirIsAssumedSize | FirIsContiguousBox | FirIsPresent
        | FirBoxOffset => lower_descriptor_inquiry(lowering, op),
        FirAssumedSizeExtent | FirIsAssumedSizeExtent | FirTypeDesc => lower_descriptor_constant(lowering, op),
        FirCall => lower_fir_call(lowering, op),
        FirDispatch => lower_dispatch(lowering, op),
        FirEmboxproc => lower_emboxproc(lowering, op),
        FirIf => lower_if(lowering, op),
        FirDoConcurrent => lower_nested_region(lowering, op, 0),
        FirDoLoop => lower_do_loop(lowering, op),
        FirIterateWhile => {
            let variables = lower_iterate_while(lowering, op);
            let results = lowering.emit_read(&variables);
            lowering.bind_results(&results)
        }
        FirDoConcurrentLoop => lower_do_concurrent(lowering, op),
        FirAddc | FirSubc | FirMulc | FirDivc | FirNegc | FirCmpc => lower_complex_op(lowering, op),
        _ => Err(lowering.reject_operation()),
    }
}
