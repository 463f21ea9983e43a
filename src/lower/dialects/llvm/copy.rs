//! `memcpy` and `memmove`, which clang also emits for the assignment of a struct.

use crate::code::{CodeBuilder, Effect, Width};
use crate::ir::{Op, Type, llvm, source};
use crate::lower::lowering::Lowering;
use crate::lower::memory::{MAX_COPIED_SCALARS, emit_scalar_copies};
use crate::optimize::inline::should_expand;

/// In a loop, a short copy is expanded to the scalars of its type, which allows promotion and batching.
pub fn lower_memory_copy<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) {
    let [to, from, len] = [0, 1, 2].map(|index| lowering.get_slot(op.operands[index]));
    if should_expand(&lowering.code)
        && let Some(len) = lowering.code.slots.as_constant(len)
        && let Some(chunks) =
            list_candidate_types(lowering, op).into_iter().find_map(|ty| split_into_chunks(lowering, ty, len))
    {
        return emit_scalar_copies(lowering, &chunks, to, from);
    }
    lowering.emit_effect(Effect::Copy { to, from, len });
}

fn list_candidate_types<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>) -> Vec<Type> {
    let definitions = op.operands[..2].iter().filter_map(|&address| lowering.module.get_defining_op(address));
    let element_types = definitions.filter_map(|definition| definition.get_attribute(llvm::ELEMENT_TYPE));
    op.get_attribute(source::LAYOUT).into_iter().chain(element_types).collect()
}

/// Covers exactly the first `len` bytes of `ty` with its scalars, and with aligned chunks for the padding between them.
fn split_into_chunks(lowering: &Lowering<'_, '_>, ty: Type, len: u64) -> Option<Vec<(u64, Width)>> {
    lowering.layouts().compute_size(ty).ok().filter(|size| size.bytes >= len)?;
    let mut scalars = Vec::new();
    lowering.layouts().list_scalars(ty, 0, MAX_COPIED_SCALARS, &mut scalars).then_some(())?;
    // A type of bytes says nothing about the data in them.
    scalars.iter().any(|&(_, width)| width != Width::I8).then_some(())?;
    scalars.retain(|&(offset, _)| offset < len);
    let mut chunks = Vec::new();
    let mut end = 0;
    for (offset, width) in scalars {
        append_padding(&mut chunks, end, offset);
        chunks.push((offset, width));
        end = offset + u64::from(width.byte_count());
    }
    append_padding(&mut chunks, end, len);
    (end <= len && !chunks.is_empty()).then_some(chunks)
}

fn append_padding(chunks: &mut Vec<(u64, Width)>, mut start: u64, end: u64) {
    let is_fitting = |width: Width, start: u64| {
        let byte_count = width.byte_count().into();
        start.is_multiple_of(byte_count) && start + byte_count <= end
    };
    while let Some(width) =
        [Width::Word, Width::I32, Width::I16, Width::I8].into_iter().find(|&width| is_fitting(width, start))
    {
        chunks.push((start, width));
        start += u64::from(width.byte_count());
    }
}
