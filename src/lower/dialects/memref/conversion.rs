//! Casts between a memref and its representation in another dialect.

use crate::code::{CodeBuilder, Result, Slot, SlotList};
use crate::ir::{Type, TypeKind};
use crate::lower::lowering::Lowering;
use crate::lower::memory::{emit_element_bytes, get_extents};

/// Converts the `words` of a value. At least one of `from` and `to` is a memref type.
pub fn convert_memref(lowering: &mut Lowering<'_, '_>, mut words: SlotList, from: Type, to: Type) -> Result<SlotList> {
    use TypeKind::*;
    let slot_count = lowering.layouts().get_slot_count(to);
    match (&lowering.types[from], &lowering.types[to]) {
        (MemRef { element: from, .. }, MemRef { element: to, .. }) if from == to && words.len() == slot_count => {}
        // LLVM's descriptor starts with the allocated pointer, which a memref does not keep apart from the aligned one.
        (MemRef { shape: Some(_), .. }, LlvmStruct { .. }) if words.len() + 1 == slot_count => {
            words.insert(0, words[0])
        }
        (LlvmStruct { .. }, MemRef { shape: Some(_), .. }) if words.len() == slot_count + 1 => drop(words.remove(0)),
        (&MemRef { shape: Some(_), element, .. }, Pointer { .. } | LlvmPointer(_)) => {
            let element_bytes = emit_element_bytes(lowering, element, Option::None)?;
            words = SlotList::from([lowering.emit_mul_add(words[1], element_bytes, words[0])]);
        }
        (Pointer { .. } | LlvmPointer(_), MemRef { layout: Option::None, .. }) => {
            // An address has no dynamic extents. With the greatest, an access is checked only against its allocation.
            let unknown = lowering.intern_integer(i64::MAX);
            let mut sizes = get_extents(lowering, to, &mut std::iter::repeat(unknown))
                .ok_or_else(|| lowering.reject_form("on this type"))?;
            sizes.reverse();
            let dimensions = lowering.emit_contiguous_dimensions(Slot::ONE, &sizes);
            words.push(Slot::ZERO);
            words.extend(dimensions.iter().rev().map(|dimension| dimension.extent));
            words.extend(dimensions.iter().rev().map(|dimension| dimension.stride));
        }
        _ => return Err(lowering.reject_form("between these types")),
    }
    Ok(words)
}
