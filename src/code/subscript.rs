//! The check of one subscript against the bounds of its own dimension.

use accsim_sim::Site;

use super::{Slot, SlotList, SlotTable, SlotVisitor};

/// Ends the run unless `index` is in bounds or `guard` is zero.
#[derive(Clone, Debug)]
pub struct SubscriptCheck {
    pub index: Slot,
    pub lower: Slot,
    /// -1 if the dimension has no upper bound.
    pub extent: Slot,
    /// For findings: the declared extent, if `extent` is limited by the size of an actual argument.
    pub declared_extent: Option<Slot>,
    /// Zero for a section or a substring that is empty, whose subscripts may have any value.
    pub guard: Slot,
    /// For findings: the target's address, if the array is a pointer or an allocatable.
    pub target: Option<Slot>,
    /// For findings: all subscripts of the designator.
    pub subscripts: SlotList,
    pub role: SubscriptRole,
    pub site: Site,
}

/// What a checked subscript selects. A `dimension` counts from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SubscriptRole {
    Element {
        dimension: usize,
    },
    /// A scalar subscript of a section, or the first or last value of a triplet.
    Section {
        dimension: usize,
    },
    /// An element of an operand of an array expression, whose subscript the compiler generated.
    Operand {
        dimension: usize,
    },
    /// An element of the array `member` of each element of a section.
    Member {
        dimension: usize,
        member: Box<str>,
    },
    Substring,
}

/// The values of a [`SubscriptCheck`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SubscriptValues {
    pub index: i64,
    pub lower: i64,
    pub extent: i64,
}

impl SubscriptValues {
    #[inline(always)]
    pub fn from_words(index: u64, lower: u64, extent: u64) -> Self {
        Self { index: index as i64, lower: lower as i64, extent: extent as i64 }
    }

    #[inline(always)]
    pub fn is_in_bounds(self) -> bool {
        (self.index >= self.lower) & ((self.index.wrapping_sub(self.lower) as u64) < self.extent as u64)
    }
}

impl SubscriptCheck {
    #[inline(always)]
    pub fn read_values(&self, frame: &[u64]) -> SubscriptValues {
        SubscriptValues::from_words(frame[self.index], frame[self.lower], frame[self.extent])
    }

    /// Whether constants show that the check cannot fail.
    pub fn is_statically_valid(&self, slots: &SlotTable) -> bool {
        match [self.index, self.lower, self.extent, self.guard].map(|slot| slots.as_constant(slot)) {
            [.., Some(0)] => true,
            [Some(index), Some(lower), Some(extent), _] => {
                SubscriptValues::from_words(index, lower, extent).is_in_bounds()
            }
            _ => false,
        }
    }

    pub(super) fn visit_slots(&mut self, visitor: &mut impl SlotVisitor) {
        visitor.visit_reads([&mut self.index, &mut self.lower, &mut self.extent, &mut self.guard]);
        visitor.visit_reads(&mut self.declared_extent);
        visitor.visit_reads(&mut self.target);
        visitor.visit_reads(&mut self.subscripts);
    }
}
