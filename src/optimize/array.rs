//! Array assignment and RESHAPE, as loops.

use accsim_sim::{Site, Storage};

use super::emitter::NumberType;
use super::unroll::emit_element_loop;
use crate::code::{ArrayView, CodeBuilder, Pure, Result, Slot, SlotList, Width};

/// An element in memory: `word_count` consecutive numbers of `width`.
#[derive(Clone, Copy)]
pub struct ElementLayout {
    pub width: Width,
    pub word_count: usize,
}

/// An array of integers, logicals or reals that an intrinsic reads.
#[derive(Clone)]
pub struct ArrayOperand {
    pub view: ArrayView,
    pub width: Width,
    pub number_type: NumberType,
    /// The site of its loads, through which a finding names the array.
    pub site: Site,
}

impl ArrayOperand {
    pub fn emit_element_load(&self, builder: &mut impl CodeBuilder, address: Slot) -> Slot {
        builder.with_clause_site(self.site, |builder| builder.emit_word_loads(address, self.width, 1, &[])[0])
    }
}

pub fn emit_conformance_check(builder: &mut impl CodeBuilder, array: &ArrayView, extents: &[Slot]) {
    for (dimension, &extent) in array.dimensions.iter().zip(extents) {
        let is_equal = builder.emit_binary(Pure::Equal, dimension.extent, extent);
        builder.emit_assertion(is_equal, "two arrays that must conform have different shapes");
    }
}

/// Copies `source` to `target`, which must not overlap it.
pub fn emit_array_copy(
    builder: &mut impl CodeBuilder,
    element: ElementLayout,
    extents: &[Slot],
    target: &ArrayView,
    source: &ArrayView,
) -> Result {
    emit_element_loop(builder, extents, &[target, source], |builder, addresses| {
        let words = builder.emit_word_loads(addresses[1], element.width, element.word_count, &[]);
        builder.emit_word_stores(addresses[0], element.width, &words, &[]);
        Ok(())
    })
}

/// Assigns `source` to `target`, through a temporary if they may overlap.
pub fn emit_array_assignment(
    builder: &mut impl CodeBuilder,
    element: ElementLayout,
    extents: &[Slot],
    target: &ArrayView,
    source: &ArrayView,
) -> Result {
    emit_conformance_check(builder, source, extents);
    if source.dimensions.is_empty() || builder.buffer().temporaries.contains(&source.base) {
        return emit_array_copy(builder, element, extents, target, source);
    }
    let element_bytes = builder.intern_unsigned(u64::from(element.width.byte_count()) * element.word_count as u64);
    let len = builder.emit_array_size(element_bytes, extents.iter().copied());
    let kept_count = builder.buffer().allocas.len();
    let base = builder.emit_alloca(len, element.width.byte_count(), false, Storage::Temporary);
    let temporary =
        ArrayView { base, element_bytes, dimensions: builder.emit_contiguous_dimensions(element_bytes, extents) };
    emit_array_copy(builder, element, extents, &temporary, source)?;
    emit_array_copy(builder, element, extents, target, &temporary)?;
    builder.emit_release(kept_count);
    Ok(())
}

/// The view of `vector` with the `rank` extents that the array `shape` holds.
pub fn emit_reshaped_view(
    builder: &mut impl CodeBuilder,
    vector: &ArrayView,
    shape: &ArrayOperand,
    rank: usize,
) -> ArrayView {
    let mut extents = SlotList::new();
    let mut element_count = Slot::ONE;
    for index in 0..rank {
        let index = builder.intern_unsigned(index as u64);
        let address = builder.emit_mul_add(index, shape.view.dimensions[0].stride, shape.view.base);
        let extent = shape.emit_element_load(builder, address);
        let is_valid = builder.emit_binary(Pure::LessEqual, Slot::ZERO, extent);
        builder.emit_assertion(is_valid, "SHAPE= of RESHAPE has a negative extent");
        element_count = builder.emit_binary(Pure::MulSaturating, element_count, extent);
        extents.push(extent);
    }
    let source_count = builder.emit_binary(Pure::Max, vector.dimensions[0].extent, Slot::ZERO);
    let has_enough_elements = builder.emit_binary(Pure::LessEqual, element_count, source_count);
    builder.emit_assertion(has_enough_elements, "SOURCE= of RESHAPE has too few elements, and there is no PAD=");
    ArrayView { dimensions: builder.emit_contiguous_dimensions(vector.dimensions[0].stride, &extents), ..*vector }
}
