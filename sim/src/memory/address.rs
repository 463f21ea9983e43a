//! Addresses that encode their allocation.
//!
//! | bits  | field                                                                                |
//! |-------|--------------------------------------------------------------------------------------|
//! | 62    | set for device memory                                                                |
//! | 57-61 | generation of the slot, which distinguishes a dangling pointer from the slot's reuse |
//! | 35-56 | slot of the allocation; 0 is null                                                    |
//! | 0-34  | offset plus 2^33, since the base address of a mapped section precedes its allocation |

use std::fmt;
use std::ops::Range;

use crate::collections::ByteSet;

const OFFSET_BITS: u32 = 35;
const SLOT_BITS: u32 = 22;
const GENERATION_BITS: u32 = 5;
const DEVICE_BIT: u32 = OFFSET_BITS + SLOT_BITS + GENERATION_BITS;
const OFFSET_BIAS: u64 = 1 << 33;

pub(super) const MAX_SLOTS: usize = 1 << SLOT_BITS;
pub(super) const MAX_ALLOCATION_SIZE: u64 = 2 * OFFSET_BIAS;

/// A pointer, as the program stores it. Pointer arithmetic is integer arithmetic.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u64);

impl Address {
    pub const NULL: Self = Self(0);

    pub(crate) fn new(slot: usize, generation: u8, is_device: bool) -> Self {
        let generation = u64::from(generation) & ((1 << GENERATION_BITS) - 1);
        Self(u64::from(is_device) << DEVICE_BIT | (generation << SLOT_BITS | slot as u64) << OFFSET_BITS | OFFSET_BIAS)
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    pub fn is_device(self) -> bool {
        self.0 >> DEVICE_BIT == 1
    }

    /// Adds `bytes` to the address, with wraparound.
    #[inline]
    #[must_use]
    pub fn offset(self, bytes: i64) -> Self {
        Self(self.0.wrapping_add_signed(bytes))
    }

    /// The signed distance in bytes from `origin` to this address.
    #[inline]
    pub fn offset_from(self, origin: Self) -> i64 {
        self.0.wrapping_sub(origin.0) as i64
    }

    /// The bits that all addresses of one allocation share.
    #[inline]
    pub fn allocation_id(self) -> u64 {
        self.0 >> OFFSET_BITS
    }

    #[inline]
    pub fn is_same_allocation(self, other: Self) -> bool {
        self.allocation_id() == other.allocation_id()
    }

    /// The signed distance in bytes from the start of the allocation.
    #[inline]
    pub fn allocation_offset(self) -> i64 {
        self.byte_index() as i64
    }

    #[inline]
    pub(crate) fn slot(self) -> usize {
        (self.0 >> OFFSET_BITS) as usize % MAX_SLOTS
    }

    /// The offset in the allocation, for an address that is in bounds.
    #[inline]
    pub(crate) fn byte_index(self) -> usize {
        (self.0 % (1 << OFFSET_BITS)).wrapping_sub(OFFSET_BIAS) as usize
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = if self.is_device() { "device" } else { "host" };
        match self.slot() {
            0 => write!(formatter, "{:#x}", self.0),
            slot => write!(formatter, "{side}{slot}{:+}", self.allocation_offset()),
        }
    }
}

/// A contiguous range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: Address,
    pub len: u64,
}

impl Span {
    #[inline]
    pub fn new(start: Address, len: u64) -> Self {
        Self { start, len }
    }

    #[inline]
    pub fn end(self) -> Address {
        Address(self.start.0.saturating_add(self.len))
    }

    /// The address of the last byte, clamped to the address range of the allocation that contains `start`.
    #[inline]
    pub(crate) fn last_address(self) -> Address {
        Address(self.end().0.saturating_sub(1).min(self.start.0 | ((1 << OFFSET_BITS) - 1)))
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end() <= self.end()
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let start = self.start.max(other.start);
        let end = self.end().min(other.end());
        (start < end).then(|| Self::new(start, end.0 - start.0))
    }

    /// Translates the span by the distance from `old_base` to `new_base`.
    pub(crate) fn rebase(self, old_base: Address, new_base: Address) -> Self {
        Self::new(new_base.offset(self.start.offset_from(old_base)), self.len)
    }

    /// The offsets in the allocation, for a span that is in bounds.
    #[inline]
    pub(crate) fn byte_range(self) -> Range<usize> {
        self.start.byte_index()..self.start.byte_index() + self.len as usize
    }

    /// The span that has the offsets `range` in the same allocation.
    pub(crate) fn with_byte_range(self, range: Range<usize>) -> Self {
        Self::new(self.start.offset(range.start as i64 - self.start.allocation_offset()), range.len() as u64)
    }

    /// Removes the first `len` bytes from the span, and returns them.
    #[inline]
    pub(crate) fn take_prefix(&mut self, len: u64) -> Self {
        let prefix = Self::new(self.start, len);
        *self = Self::new(prefix.end(), self.len - len);
        prefix
    }
}

impl From<Span> for ByteSet<'_> {
    #[inline(always)]
    fn from(span: Span) -> Self {
        Self::Contiguous(span.byte_range())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positive_and_negative_offsets_preserve_the_other_fields() {
        for (slot, generation, is_device) in [(1, 0, false), (MAX_SLOTS - 1, 255, true), (77, 3, true)] {
            let base = Address::new(slot, generation, is_device);
            for offset in [-(OFFSET_BIAS as i64), -1, 0, 1, MAX_ALLOCATION_SIZE as i64] {
                let address = base.offset(offset);
                assert!(address.is_same_allocation(base) && address.0 as i64 > 0);
                assert_eq!(
                    (address.slot(), address.is_device(), address.allocation_offset()),
                    (slot, is_device, offset)
                );
            }
            assert!(!base.is_same_allocation(Address::new(slot, generation.wrapping_add(1), is_device)));
        }
    }

    #[test]
    fn max_allocation_size_covers_default_device_memory() {
        assert!(MAX_ALLOCATION_SIZE >= crate::MachineConfig::default().device_memory);
    }

    #[test]
    fn last_address_is_clamped_to_the_allocation() {
        let start = Address::new(1, 0, false).offset(5);
        let last = Span::new(start, 1 << 50).last_address();
        assert!(last.is_same_allocation(start) && !last.offset(1).is_same_allocation(start));
    }
}
