//! The frame of a running function. Most have one of two fixed lengths, so that a slot needs no bounds check.

use std::ops::{Index, IndexMut};

use super::Slot;

pub const SMALL_FRAME_LEN: usize = 256;
pub const MEDIUM_FRAME_LEN: usize = 2048;

pub trait Frame: IndexMut<Slot, Output = u64> {
    fn as_words(&mut self) -> &mut [u64];
}

impl Frame for [u64] {
    #[inline(always)]
    fn as_words(&mut self) -> &mut [u64] {
        self
    }
}

/// Every slot must be below `LEN`, which is a power of two.
pub struct FixedFrame<'a, const LEN: usize>(pub &'a mut [u64; LEN]);

impl<const LEN: usize> Frame for FixedFrame<'_, LEN> {
    #[inline(always)]
    fn as_words(&mut self) -> &mut [u64] {
        self.0
    }
}

impl<const LEN: usize> Index<Slot> for FixedFrame<'_, LEN> {
    type Output = u64;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &u64 {
        &self.0[slot.0 as usize % LEN]
    }
}

impl<const LEN: usize> IndexMut<Slot> for FixedFrame<'_, LEN> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut u64 {
        &mut self.0[slot.0 as usize % LEN]
    }
}

/// Extends `frame` to the next fixed length, if there is one.
pub(super) fn pad_frame(frame: &mut Vec<u64>) {
    if let Some(len) = [SMALL_FRAME_LEN, MEDIUM_FRAME_LEN].into_iter().find(|&len| len >= frame.len()) {
        frame.resize(len, 0);
    }
}
