//! The operations that query a descriptor.

use super::descriptor::emit_type_info_address;
use crate::abi::descriptor::{DescriptorAttribute, DescriptorHeader, MAX_RANK};
use crate::code::{ArrayView, CodeBuilder, Pure, Result, Slot};
use crate::ir::OpKind::*;
use crate::ir::{Op, fir};
use crate::lower::lowering::Lowering;
use crate::lower::memory::{decode_descriptor, emit_load, get_pointee_type};

/// Extracts the signed byte at bit `shift` of a descriptor's `header`.
pub fn emit_header_field(lowering: &mut Lowering<'_, '_>, header: Slot, shift: u32) -> Slot {
    let shifted = lowering.emit_with_constant(Pure::ShiftRight, header, shift.into());
    lowering.emit_truncation(shifted, 8)
}

pub fn lower_descriptor_inquiry<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let mut words = lowering.get_slots(op.operands[0]);
    if let (FirBoxRank, &[address]) = (op.kind, &words[..]) {
        words = emit_load(lowering, get_pointee_type(lowering, op.operands[0])?, address, &[])?;
    }
    let view = decode_descriptor(&words);
    let header = words.get(2).copied();
    let word = match (op.kind, header) {
        (FirBoxAddr, _) => view.base,
        (FirBoxOffset, _) if op.get_attribute(fir::BOX_FIELD) == Some(0) => view.base,
        (FirIsPresent, _) => lowering.emit_binary(Pure::NotEqual, header.unwrap_or(view.base), Slot::ZERO),
        (_, None) => return Err(lowering.reject_form("on this type")),
        (FirBoxElesize, _) => view.element_bytes,
        (FirBoxTdesc, _) => words.get(3).copied().unwrap_or(Slot::ZERO),
        (FirBoxTypecode, Some(header)) => emit_header_field(lowering, header, DescriptorHeader::TYPE_SHIFT),
        (FirBoxIsalloc | FirBoxIsptr, Some(header)) => {
            let expected =
                if op.kind == FirBoxIsptr { DescriptorAttribute::Pointer } else { DescriptorAttribute::Allocatable };
            let attribute = emit_header_field(lowering, header, DescriptorHeader::ATTRIBUTE_SHIFT);
            lowering.emit_with_constant(Pure::Equal, attribute, expected as i64)
        }
        (FirBoxDims, _) => {
            let dimension = emit_dimension_lookup(lowering, &view, lowering.get_slot(op.operands[1]));
            return lowering.bind_results(&dimension);
        }
        (_, Some(header)) => {
            let rank = match lowering.layouts().find_rank(lowering.type_of(op.operands[0])) {
                Some(rank) => lowering.intern_unsigned(rank as u64),
                None => emit_header_field(lowering, header, DescriptorHeader::RANK_SHIFT),
            };
            emit_shape_inquiry(lowering, op, &view, rank)
        }
    };
    lowering.bind_results(&[word])
}

/// The lower bound, extent and stride of the dimension at `index`.
fn emit_dimension_lookup(lowering: &mut Lowering<'_, '_>, view: &ArrayView, index: Slot) -> [Slot; 3] {
    let mut found = [Slot::ZERO; 3];
    for (dimension_index, dimension) in view.dimensions.iter().enumerate().take(MAX_RANK) {
        let expected = lowering.emit_with_constant(Pure::Equal, index, dimension_index as i64);
        found = [0, 1, 2].map(|part| {
            lowering.emit_select(expected, [dimension.lower, dimension.extent, dimension.stride][part], found[part])
        });
    }
    found
}

fn emit_shape_inquiry<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, view: &ArrayView, rank: Slot) -> Slot {
    match op.kind {
        FirBoxRank => return rank,
        FirBoxIsarray => return lowering.emit_binary(Pure::NotEqual, rank, Slot::ZERO),
        FirIsAssumedSize => {
            let last = lowering.emit_with_constant(Pure::Sub, rank, 1);
            let [_, extent, _] = emit_dimension_lookup(lowering, view, last);
            return lowering.emit_with_constant(Pure::Equal, extent, -1);
        }
        _ => {}
    }
    let checked_count = if op.get_attribute(fir::INNERMOST) { 1 } else { MAX_RANK };
    let (count, is_contiguous) = emit_count_and_contiguity(lowering, view, rank, checked_count);
    if op.kind == FirBoxTotalElements { count } else { is_contiguous }
}

/// Whether the elements of `view` are adjacent in memory.
pub fn emit_contiguity_test(lowering: &mut Lowering<'_, '_>, view: &ArrayView) -> Slot {
    let rank = lowering.intern_unsigned(view.dimensions.len() as u64);
    emit_count_and_contiguity(lowering, view, rank, MAX_RANK).1
}

/// The number of elements in the first `checked_count` dimensions of `view`, and whether they are contiguous.
fn emit_count_and_contiguity(
    lowering: &mut Lowering<'_, '_>,
    view: &ArrayView,
    rank: Slot,
    checked_count: usize,
) -> (Slot, Slot) {
    let mut count = Slot::ONE;
    let mut has_gaps = Slot::ZERO;
    for (dimension_index, dimension) in view.dimensions.iter().enumerate().take(checked_count) {
        let dimension_index = lowering.intern_unsigned(dimension_index as u64);
        let exists = lowering.emit_binary(Pure::Less, dimension_index, rank);
        let extent = lowering.emit_select(exists, dimension.extent, Slot::ONE);
        let contiguous_stride = lowering.emit_binary(Pure::Mul, count, view.element_bytes);
        let is_nonunit = lowering.emit_binary(Pure::NotEqual, extent, Slot::ONE);
        let has_gap = lowering.emit_binary(Pure::NotEqual, dimension.stride, contiguous_stride);
        let has_stride_gap = lowering.emit_binary(Pure::And, is_nonunit, has_gap);
        (count, has_gaps) =
            (lowering.emit_binary(Pure::Mul, count, extent), lowering.emit_binary(Pure::Or, has_gaps, has_stride_gap));
    }
    let bytes = lowering.emit_binary(Pure::Mul, count, view.element_bytes);
    let has_gaps = lowering.emit_select(bytes, has_gaps, Slot::ZERO);
    (count, lowering.emit_not(has_gaps))
}

pub fn lower_descriptor_constant<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let word = match op.kind {
        FirAssumedSizeExtent => lowering.intern_integer(-1),
        FirIsAssumedSizeExtent => lowering.emit_with_constant(Pure::Equal, lowering.get_slot(op.operands[0]), -1),
        _ => emit_type_info_address(lowering, lowering.require_attribute(fir::IN_TYPE)?),
    };
    lowering.bind_results(&[word])
}
