//! Views of the memory of another memref.

use super::{MemrefValue, decode_ranked};
use crate::code::{CodeBuilder, Pure, Result, Slot, SlotList};
use crate::ir::OpKind::*;
use crate::ir::{AffineMap, Attribute, Op, TypeKind, memref};
use crate::lower::lowering::Lowering;
use crate::lower::numbers::merge_static_values;

/// Lowers the operations that create another view of the same memory.
pub(super) fn lower_reshape<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result<MemrefValue> {
    let source = decode_ranked(lowering, *op.operands.first().ok_or_else(|| lowering.reject_operation())?)?;
    let [offsets, sizes, strides] = [
        (memref::STATIC_OFFSETS, memref::OFFSETS),
        (memref::STATIC_SIZES, memref::SIZES),
        (memref::STATIC_STRIDES, memref::STRIDES),
    ]
    .map(|(key, group)| merge_static_values(lowering, key, group));
    let groups = op.get_attribute(memref::REASSOCIATION).iter().map(|group| match group {
        Attribute::Array(members) => members.len(),
        _ => 0,
    });
    let mut result = MemrefValue { sizes: SlotList::new(), strides: SlotList::new(), ..source };
    match op.kind {
        MemrefReinterpretCast => {
            (result.offset, result.sizes, result.strides) =
                (offsets.first().copied().unwrap_or(Slot::ZERO), sizes, strides);
        }
        MemrefSubview => {
            let kept = list_kept_dimensions(lowering, op);
            for (index, (&outer, (&offset, (&size, &step)))) in
                source.strides.iter().zip(offsets.iter().zip(sizes.iter().zip(&strides))).enumerate()
            {
                result.offset = lowering.emit_mul_add(offset, outer, result.offset);
                if kept.contains(&index) {
                    result.sizes.push(size);
                    result.strides.push(lowering.emit_binary(Pure::Mul, outer, step));
                }
            }
        }
        MemrefTranspose => {
            let order = op.get_attribute(memref::PERMUTATION).and_then(AffineMap::as_permutation);
            let order =
                order.filter(|order| order.len() == source.sizes.len()).ok_or_else(|| lowering.reject_operation())?;
            result.sizes = order.iter().map(|&dimension| source.sizes[dimension]).collect();
            result.strides = order.iter().map(|&dimension| source.strides[dimension]).collect();
        }
        MemrefCollapseShape => {
            let mut dimensions = source.sizes.iter().zip(&source.strides);
            for count in groups {
                let mut size = Slot::ONE;
                let mut stride = Slot::ONE;
                for (&extent, &own_stride) in dimensions.by_ref().take(count) {
                    let is_nonunit = lowering.emit_binary(Pure::NotEqual, extent, Slot::ONE);
                    (size, stride) = (
                        lowering.emit_binary(Pure::Mul, size, extent),
                        lowering.emit_select(is_nonunit, own_stride, stride),
                    );
                }
                result.sizes.push(size);
                result.strides.push(stride);
            }
        }
        MemrefExpandShape => {
            result.sizes = merge_static_values(lowering, memref::STATIC_OUTPUT_SHAPE, memref::OUTPUT_SHAPE);
            let mut sizes = result.sizes.iter().copied();
            for (count, &stride) in groups.zip(&source.strides) {
                let mut group: SlotList = sizes.by_ref().take(count).collect();
                group.reverse();
                result.strides.extend(
                    lowering.emit_contiguous_dimensions(stride, &group).iter().rev().map(|dimension| dimension.stride),
                );
            }
        }
        _ => return Err(lowering.reject_operation()),
    }
    Ok(result)
}

/// The dimensions that a subview does not drop. Unit dimensions are dropped as late as the result's shape allows.
fn list_kept_dimensions<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>) -> Vec<usize> {
    let TypeKind::MemRef { shape: Some(shape), .. } = lowering.get_type_kind(op.results[0]) else { return Vec::new() };
    let mut shape = shape.iter().peekable();
    let sizes = op.get_attribute(memref::STATIC_SIZES).iter().enumerate();
    sizes
        .filter(|&(_, &size)| shape.next_if(|&&extent| size != 1 || extent == Some(1)).is_some())
        .map(|entry| entry.0)
        .collect()
}
