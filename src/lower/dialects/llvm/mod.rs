//! The operations and intrinsics of the `llvm` dialect that remain after `expand`.

mod aggregate;
mod bounds;
mod call;
mod copy;
pub mod memory;

use self::call::lower_llvm_call;
use self::memory::{lower_access, lower_address_of, lower_alloca, lower_getelementptr};
use super::fir::memory::release_block_variables;
use super::math::expand_math_call;
use crate::abi::c_library::find_complex_result_count;
use crate::code::{CodeBuilder, Effect, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{Op, llvm};
use crate::lower::lowering::Lowering;
use crate::lower::numbers::{emit_number_conversion, get_precision};

pub fn lower_llvm_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    match op.kind {
        LlvmIntrStacksave => Ok(()),
        LlvmMlirZero | LlvmMlirUndef => aggregate::lower_blank_value(lowering, op),
        LlvmIntrStackrestore => release_block_variables(lowering, op),
        LlvmLoad | LlvmStore => lower_access(lowering, op),
        LlvmAlloca => lower_alloca(lowering, op),
        LlvmMlirAddressof => lower_address_of(lowering, op),
        LlvmGetelementptr => lower_getelementptr(lowering, op),
        LlvmCall => lower_llvm_call(lowering, op),
        LlvmExtractvalue | LlvmInsertvalue => aggregate::lower_member_access(lowering, op),
        LlvmInttoptr | LlvmPtrtoint => {
            let [from, to] = [op.operands[0], op.results[0]].map(|value| lowering.type_of(value));
            let word = emit_number_conversion(lowering, lowering.get_slot(op.operands[0]), from, to, false)?;
            lowering.bind_results(&[word])
        }
        LlvmIntrMemset => {
            let [to, byte, len] = [0, 1, 2].map(|index| lowering.get_slot(op.operands[index]));
            lowering.emit_effect(Effect::Set { to, byte, len });
            Ok(())
        }
        LlvmIntrMemcpy | LlvmIntrMemmove => {
            copy::lower_memory_copy(lowering, op);
            Ok(())
        }
        _ if op.name() == "llvm.intr.is.fpclass" => lower_is_fpclass(lowering, op),
        _ => Err(lowering.reject_operation()),
    }
}

/// Emits instructions for a call of the external routine `symbol`, if it is an LLVM intrinsic or a math function.
pub fn expand_library_call<'m>(lowering: &mut Lowering<'_, 'm>, symbol: &'m str, words: &[Slot]) -> Option<SlotList> {
    // clang passes the parts of a `double complex` as two arguments.
    if let Some(result_count) = find_complex_result_count(symbol) {
        return Some(lowering.emit_runtime_call(symbol, &words.chunks(2).collect::<Vec<_>>(), result_count));
    }
    let name = symbol.strip_prefix("llvm.").and_then(|name| name.split('.').next());
    match (name, words) {
        (Some("stacksave" | "stackrestore"), _) => {}
        (Some("memcpy" | "memmove"), &[to, from, len, ..]) => lowering.emit_effect(Effect::Copy { to, from, len }),
        (Some("memset"), &[to, byte, len, ..]) => lowering.emit_effect(Effect::Set { to, byte, len }),
        _ => return expand_math_call(lowering, symbol, words).map(|word| [word][..].into()),
    }
    Some(SlotList::new())
}

/// Lowers `llvm.intr.is.fpclass`, which implements IEEE_IS_NAN and similar inquiries.
fn lower_is_fpclass<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let (&[value], Some(classes)) = (&op.operands[..], op.get_attribute(llvm::FLOAT_CLASSES)) else {
        return Err(lowering.reject_operation());
    };
    let symbol =
        get_precision(lowering, lowering.type_of(value))?.select_variant("llvm.is.fpclass.f32", "llvm.is.fpclass.f64");
    let value = lowering.get_slot(value);
    let classes = lowering.intern_integer(classes);
    let result = lowering.emit_runtime_call(symbol, &[&[value], &[classes]], 1);
    lowering.bind_results(&result)
}
