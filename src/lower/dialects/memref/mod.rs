//! The `memref` dialect. A memref is its base address, then an offset, sizes and strides, counted in elements.
//!
//! An unranked memref has its rank after the offset, and `MAX_MEMREF_RANK` sizes and strides.

pub mod conversion;
mod reshape;

use accsim_sim::Storage;

use super::arith::emit_arithmetic;
use crate::abi::MAX_MEMREF_RANK;
use crate::code::{
    ArrayDimension, ArrayDimensions, ArrayView, CodeBuilder, Effect, EmitScope, Pure, Result, Slot, SlotList,
    SubscriptRole,
};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpKind, StridedLayout, Type, TypeKind, ValueId, memref};
use crate::lower::control::lower_nested_region;
use crate::lower::layout::is_scalar_type;
use crate::lower::lowering::Lowering;
use crate::lower::memory::{emit_element_bytes, emit_free, emit_load, emit_store, get_extents};
use crate::lower::openacc::path::check_device_residence;
use crate::lower::region::lower_region;
use crate::lower::subscripts::{CheckedDesignator, should_check_bounds};
use crate::optimize::unroll::emit_element_loop;

/// The elements of the memref `value`, with the fastest dimension first (BND-3).
pub fn emit_memref_view(lowering: &mut Lowering<'_, '_>, value: ValueId) -> Result<ArrayView> {
    convert_to_view(lowering, &decode_ranked(lowering, value)?)
}

fn convert_to_view(lowering: &mut Lowering<'_, '_>, memref: &MemrefValue) -> Result<ArrayView> {
    let element_bytes = emit_element_bytes(lowering, memref.element, None)?;
    let base = lowering.emit_mul_add(memref.offset, element_bytes, memref.base);
    let mut dimensions = ArrayDimensions::new();
    for (&extent, &stride) in memref.sizes.iter().zip(&memref.strides).rev() {
        let stride = lowering.emit_binary(Pure::Mul, stride, element_bytes);
        dimensions.push(ArrayDimension { lower: Slot::ZERO, extent, stride });
    }
    Ok(ArrayView { base, element_bytes, dimensions })
}

fn emit_memref_copy(lowering: &mut Lowering<'_, '_>, source: &MemrefValue, target: &MemrefValue) -> Result {
    let source = convert_to_view(lowering, source)?;
    let target = convert_to_view(lowering, target)?;
    emit_element_loop(lowering, &source.extents(), &[&target, &source], |lowering, addresses| {
        lowering.emit_effect(Effect::Copy { to: addresses[0], from: addresses[1], len: source.element_bytes });
        Ok(())
    })
}

#[derive(Clone)]
struct MemrefValue {
    base: Slot,
    offset: Slot,
    sizes: SlotList,
    strides: SlotList,
    element: Type,
}

fn decode_ranked(lowering: &Lowering<'_, '_>, value: ValueId) -> Result<MemrefValue> {
    let &TypeKind::MemRef { shape: Some(ref shape), element, .. } = lowering.get_type_kind(value) else {
        return Err(lowering.reject_form("on a value that is not a ranked memref"));
    };
    let words = lowering.program.values.get_slots(value);
    let word = |index: usize| words.get(index).copied().unwrap_or(Slot::ZERO);
    let mut memref =
        MemrefValue { base: word(0), offset: word(1), sizes: SlotList::new(), strides: SlotList::new(), element };
    for dimension in 0..shape.len() {
        memref.sizes.push(word(2 + dimension));
        memref.strides.push(word(2 + shape.len() + dimension));
    }
    Ok(memref)
}

/// For an unranked memref, the list includes the unused sizes beyond its rank.
fn get_rank_and_sizes(lowering: &mut Lowering<'_, '_>, value: ValueId) -> Result<(Slot, SlotList)> {
    if let TypeKind::MemRef { shape: None, .. } = lowering.get_type_kind(value) {
        let words = lowering.get_slots(value);
        return Ok((words[2], words[3..3 + MAX_MEMREF_RANK].into()));
    }
    let sizes = decode_ranked(lowering, value)?.sizes;
    Ok((lowering.intern_unsigned(sizes.len() as u64), sizes))
}

fn bind_memref_result(lowering: &mut Lowering<'_, '_>, memref: &MemrefValue) -> Result {
    lowering.bind_results(&[&[memref.base, memref.offset], &memref.sizes[..], &memref.strides].concat())
}

fn create_row_major(lowering: &mut Lowering<'_, '_>, base: Slot, sizes: SlotList, element: Type) -> MemrefValue {
    let reversed: SlotList = sizes.iter().rev().copied().collect();
    let strides = lowering
        .emit_contiguous_dimensions(Slot::ONE, &reversed)
        .iter()
        .rev()
        .map(|dimension| dimension.stride)
        .collect();
    MemrefValue { base, offset: Slot::ZERO, sizes, strides, element }
}

/// Creates a row-major memref of the result's type. `base` returns the address of its storage for a size in bytes.
fn create_memref<'p, 'm>(
    lowering: &mut Lowering<'p, 'm>,
    dynamic: &[ValueId],
    base: impl FnOnce(&mut Lowering<'p, 'm>, Slot, u8, bool) -> Slot,
) -> Result<MemrefValue> {
    let ty = lowering.type_of(lowering.op.results[0]);
    let sizes = get_extents(lowering, ty, &mut lowering.get_first_slots(dynamic).into_iter());
    let (Some(sizes), &TypeKind::MemRef { ref layout, element, .. }) = (sizes, &lowering.types[ty]) else {
        return Err(lowering.reject_form("of an unranked memref"));
    };
    let bytes = emit_element_bytes(lowering, element, None)?;
    let is_scalar = sizes.is_empty() && is_scalar_type(lowering.types, element);
    let mut memref = create_row_major(lowering, Slot::ZERO, sizes, element);
    let len = match layout {
        Some(layout) => {
            let count = apply_layout(lowering, &mut memref, layout)?;
            lowering.emit_array_size(bytes, [count])
        }
        None => lowering.emit_array_size(bytes, memref.sizes.iter().copied()),
    };
    memref.base = base(lowering, len, lowering.layouts().get_element_size(element), is_scalar);
    Ok(memref)
}

/// Gives `memref` the offset and strides of `layout`, and returns the number of elements that its storage spans.
fn apply_layout(lowering: &mut Lowering<'_, '_>, memref: &mut MemrefValue, layout: &StridedLayout) -> Result<Slot> {
    let mut intern_entry = |entry: Option<i64>| match entry {
        Some(value @ 0..) => Ok(lowering.intern_integer(value)),
        _ => Err(lowering.reject_form("with a layout that is dynamic or negative")),
    };
    memref.offset = intern_entry(layout.offset)?;
    memref.strides = layout.strides.iter().copied().map(intern_entry).collect::<Result<_>>()?;
    let mut count = lowering.emit_binary(Pure::Add, memref.offset, Slot::ONE);
    for (&size, &stride) in memref.sizes.iter().zip(&memref.strides) {
        let last_index = lowering.emit_binary(Pure::Sub, size, Slot::ONE);
        count = lowering.emit_mul_add(last_index, stride, count);
    }
    Ok(count)
}

fn emit_element_address(lowering: &mut Lowering<'_, '_>, memref: &MemrefValue, indices: &[Slot]) -> Result<Slot> {
    let bytes = emit_element_bytes(lowering, memref.element, None)?;
    let mut address = lowering.emit_mul_add(memref.offset, bytes, memref.base);
    for (&index, &stride) in indices.iter().zip(&memref.strides) {
        let stride = lowering.emit_binary(Pure::Mul, stride, bytes);
        address = lowering.emit_mul_add(index, stride, address);
    }
    Ok(address)
}

/// The element that the operands from `index` on select: its type, its address, and the slots of those operands.
fn decode_element<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, index: usize) -> Result<(Type, Slot, SlotList)> {
    let memref = decode_ranked(lowering, op.operands[index])?;
    let subscripts = lowering.get_first_slots(&op.operands[index..]);
    if should_check_bounds(lowering) {
        let indices = &subscripts[1..];
        let designator = CheckedDesignator { value: None, guard: Slot::ONE, target: None, subscripts: indices.into() };
        for (dimension, (&index, &size)) in (1..).zip(indices.iter().zip(&memref.sizes)) {
            designator.emit_check(lowering, [index, Slot::ZERO, size], SubscriptRole::Element { dimension });
        }
    }
    Ok((memref.element, emit_element_address(lowering, &memref, &subscripts[1..])?, subscripts))
}

pub fn lower_memref_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let result = match op.kind {
        MemrefLoad => {
            let (ty, address, indices) = decode_element(lowering, op, 0)?;
            check_device_residence(lowering, op.operands[0], ty);
            let words = emit_load(lowering, ty, address, &indices)?;
            return lowering.bind_results(&words);
        }
        MemrefStore => {
            let (ty, address, indices) = decode_element(lowering, op, 1)?;
            check_device_residence(lowering, op.operands[1], ty);
            return emit_store(lowering, ty, address, &lowering.get_slots(op.operands[0]), &indices);
        }
        MemrefAtomicRmw | MemrefGenericAtomicRmw => return lower_atomic_rmw(lowering, op),
        MemrefAlloc => create_memref(lowering, op.get_operands(memref::DYNAMIC_SIZES), CodeBuilder::emit_allocation)?,
        MemrefAlloca => create_memref(
            lowering,
            op.get_operands(memref::DYNAMIC_SIZES),
            |lowering, len, element_size, is_scalar| {
                // In a loop, each execution creates a new variable. That is observable only if the variable escapes.
                if lowering.code.scope.is_in_loop_or_kernel && may_escape(op) {
                    lowering.emit_allocation(len, element_size, is_scalar)
                } else {
                    lowering.emit_alloca(len, element_size, is_scalar, Storage::Stack)
                }
            },
        )?,
        MemrefGetGlobal => {
            let global = lowering.program.resolve_global(op, lowering.require_attribute(memref::NAME)?)?;
            create_memref(lowering, &[], |lowering, _, _, _| lowering.emit_global_address(global))?
        }
        MemrefView => {
            let source = decode_ranked(lowering, op.operands[0])?;
            let shift = lowering.get_slot(op.operands[1]);
            let base = emit_element_address(lowering, &source, &[shift])?;
            create_memref(lowering, &op.operands[2..], |_, _, _, _| base)?
        }
        MemrefRealloc => {
            let old = decode_ranked(lowering, op.operands[0])?;
            let new = create_memref(lowering, &op.operands[1..], CodeBuilder::emit_allocation)?;
            let kept = old.sizes.iter().zip(&new.sizes).map(|(&a, &b)| lowering.emit_binary(Pure::Min, a, b)).collect();
            emit_memref_copy(lowering, &MemrefValue { sizes: kept, ..old.clone() }, &new)?;
            emit_free(lowering, old.base);
            new
        }
        MemrefDealloc => {
            emit_free(lowering, lowering.get_slot(op.operands[0]));
            return Ok(());
        }
        MemrefCopy => {
            return emit_memref_copy(
                lowering,
                &decode_ranked(lowering, op.operands[0])?,
                &decode_ranked(lowering, op.operands[1])?,
            );
        }
        MemrefCast => return lower_cast(lowering, op),
        MemrefAssumeAlignment | MemrefMemorySpaceCast | MemrefDistinctObjects => {
            return lowering.bind_results(&lowering.concatenate_slots(&op.operands));
        }
        MemrefPrefetch => return Ok(()),
        MemrefAllocaScope => {
            let kept_count = lowering.code.allocas.len();
            lower_nested_region(lowering, op, 0)?;
            lowering.emit_release(kept_count);
            return Ok(());
        }
        MemrefExtractAlignedPointerAsIndex => return lowering.bind_results(&[lowering.get_slot(op.operands[0])]),
        MemrefExtractStridedMetadata => {
            let words = lowering.get_slots(op.operands[0]);
            return lowering.bind_results(&[&[words[0], Slot::ZERO], &words[1..]].concat());
        }
        MemrefRank | MemrefDim => {
            let (mut word, sizes) = get_rank_and_sizes(lowering, op.operands[0])?;
            for (index, &size) in sizes.iter().enumerate().filter(|_| op.kind == MemrefDim) {
                let is_selected =
                    lowering.emit_with_constant(Pure::Equal, lowering.get_slot(op.operands[1]), index as i64);
                word = lowering.emit_select(is_selected, size, word);
            }
            return lowering.bind_results(&[word]);
        }
        _ => reshape::lower_reshape(lowering, op)?,
    };
    bind_memref_result(lowering, &result)
}

fn lower_cast<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let rank = |value| match lowering.get_type_kind(value) {
        TypeKind::MemRef { shape: Some(shape), .. } => Some(shape.len()),
        _ => None,
    };
    let mut words = lowering.get_slots(op.operands[0]).to_vec();
    match (rank(op.operands[0]), rank(op.results[0])) {
        (Some(rank), None) if rank <= MAX_MEMREF_RANK => {
            words.splice(2 + rank..2 + rank, std::iter::repeat_n(Slot::ZERO, MAX_MEMREF_RANK - rank));
            words.insert(2, lowering.intern_unsigned(rank as u64));
        }
        (None, Some(rank)) if rank <= MAX_MEMREF_RANK && words.len() > 3 + MAX_MEMREF_RANK => {
            words.drain(3 + rank..3 + MAX_MEMREF_RANK);
            words.remove(2);
        }
        (from, to) if from == to => {}
        _ => return Err(lowering.reject_form(&format!("of more than {MAX_MEMREF_RANK} dimensions"))),
    }
    lowering.bind_results(&words)
}

fn lower_atomic_rmw<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let (ty, address, indices) = decode_element(lowering, op, usize::from(op.kind == MemrefAtomicRmw))?;
    let is_atomic = EmitScope { is_atomic: true, ..lowering.code.scope };
    let old = lowering.with_scope(is_atomic, |lowering| emit_load(lowering, ty, address, &indices))?;
    let new = if op.kind == MemrefAtomicRmw {
        const KINDS: [OpKind; 16] = [
            ArithAddf,
            ArithAddi,
            ArithAndi,
            Unknown,
            ArithMaximumf,
            ArithMaxnumf,
            ArithMaxsi,
            ArithMaxui,
            ArithMinimumf,
            ArithMinnumf,
            ArithMinsi,
            ArithMinui,
            ArithMulf,
            ArithMuli,
            ArithOri,
            ArithXori,
        ];
        let kind = op.get_attribute(memref::KIND).and_then(|number| KINDS.get(number as usize));
        let value = lowering.get_slot(op.operands[0]);
        match *kind.ok_or_else(|| lowering.reject_operation())? {
            Unknown => lowering.get_slots(op.operands[0]),
            kind => [emit_arithmetic(lowering, kind, old[0], value, ty)?][..].into(),
        }
    } else {
        lower_region(lowering, op.region(0), &old)
    };
    lowering.with_scope(is_atomic, |lowering| emit_store(lowering, ty, address, &new, &indices))?;
    lowering.bind_results(if op.kind == MemrefAtomicRmw { &old } else { &new })
}

/// Whether the result of `op`, or a view of it, may be stored or passed to a later iteration.
fn may_escape(op: Op<'_>) -> bool {
    let mut aliases = op.results.to_vec();
    let mut has_escaping_use = false;
    let Some(parent) = op.parent() else { return false };
    parent.walk(&mut |user| {
        if !user.operands.iter().any(|operand| aliases.contains(operand)) {
            return;
        }
        match user.kind {
            MemrefStore => has_escaping_use |= aliases.contains(&user.operands[0]),
            ScfYield | ScfCondition | CfBr | CfCondBr | CfSwitch => has_escaping_use = true,
            _ => aliases.extend(
                user.results
                    .iter()
                    .filter(|&&result| matches!(op.module.types[op.module.type_of(result)], TypeKind::MemRef { .. })),
            ),
        }
    });
    has_escaping_use
}
