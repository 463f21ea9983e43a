//! The layout of an array in memory, with each number in a slot.

use smallvec::SmallVec;

use super::{Slot, SlotList, SlotVisitor};

#[derive(Clone, Copy, Debug)]
pub struct ArrayDimension {
    pub lower: Slot,
    pub extent: Slot,
    /// In bytes.
    pub stride: Slot,
}

pub type ArrayDimensions = SmallVec<ArrayDimension, 3>;

/// The elements of an array, fastest dimension first. A scalar has no dimensions.
#[derive(Clone, Debug)]
pub struct ArrayView {
    pub base: Slot,
    pub element_bytes: Slot,
    pub dimensions: ArrayDimensions,
}

impl ArrayView {
    pub fn extents(&self) -> SlotList {
        self.dimensions.iter().map(|dimension| dimension.extent).collect()
    }

    pub fn visit_slots(&mut self, visitor: &mut impl SlotVisitor) {
        visitor.visit_reads([&mut self.base, &mut self.element_bytes]);
        for ArrayDimension { lower, extent, stride } in &mut self.dimensions {
            visitor.visit_reads([lower, extent, stride]);
        }
    }
}
