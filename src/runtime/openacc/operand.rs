//! Resolves the variable of a clause to a memory section when its directive executes.

use accsim_sim::{Address, Machine, PointerStorage, Section, Site, Span};
use smallvec::SmallVec;

use crate::abi::descriptor;
use crate::abi::descriptor::{DescriptorHeader, DescriptorWords, FIXED_WORDS, MAX_RANK, peek_word};
use crate::code::{ArrayDimension, ClauseVariable, SectionBounds, Slot, SubscriptRole, SubscriptValues};
use crate::diagnostics::InvalidSubscript;
use crate::runtime::Result;

/// A variable of a clause.
pub struct ClauseOperand<'a> {
    /// Null if the variable is absent.
    base: Address,
    element_bytes: u64,
    /// As slots of `frame`.
    dimensions: &'a [ArrayDimension],
    /// The function's frame, or the words of the stored descriptor.
    frame: &'a [u64],
    /// The storage of the descriptor, for a pointer or an allocatable.
    pub pointer: Option<PointerStorage>,
}

/// The dimensions in a frame that consists of the words of one descriptor.
static DESCRIPTOR_DIMENSIONS: [ArrayDimension; MAX_RANK] = {
    let mut dimensions = [ArrayDimension { lower: Slot::ZERO, extent: Slot::ZERO, stride: Slot::ZERO }; _];
    let mut index = 0;
    while index < MAX_RANK {
        let word = (FIXED_WORDS + 3 * index) as u32;
        dimensions[index] = ArrayDimension { lower: Slot(word), extent: Slot(word + 1), stride: Slot(word + 2) };
        index += 1;
    }
    dimensions
};

impl<'a> ClauseOperand<'a> {
    const ABSENT: Self = Self { base: Address(0), element_bytes: 0, dimensions: &[], frame: &[], pointer: None };

    /// A descriptor that is in memory is copied to `descriptor_buffer`.
    #[inline(always)]
    pub fn new(
        variable: &'a ClauseVariable,
        frame: &'a [u64],
        descriptor_buffer: &'a mut DescriptorWords,
        machine: &mut Machine,
        site: Site,
    ) -> Result<Self> {
        match *variable {
            ClauseVariable::Data { ref view, rank } => {
                let dimensions = &view.dimensions[..view.dimensions.len().min(frame[rank] as usize)];
                Ok(Self {
                    base: Address(frame[view.base]),
                    element_bytes: frame[view.element_bytes],
                    dimensions,
                    frame,
                    pointer: None,
                })
            }
            ClauseVariable::PointerArray { ref view, .. } => Ok(Self {
                base: Address(frame[view.base]),
                element_bytes: frame[view.element_bytes],
                dimensions: &view.dimensions,
                frame,
                pointer: None,
            }),
            ClauseVariable::Descriptor(address) => {
                Self::from_descriptor_address(Address(frame[address]), descriptor_buffer, machine, site)
            }
            ClauseVariable::Pointer(address, _) if frame[address] == 0 => Ok(Self::ABSENT),
            ClauseVariable::Pointer(address, bytes) => {
                let cell = Address(frame[address]);
                *descriptor_buffer = SmallVec::from([read_pointer_word(cell, machine, site)?, 1, 0, 0]);
                Ok(Self::from_stored_words(descriptor_buffer, Span::new(cell, bytes)))
            }
        }
    }

    /// The target of the descriptor at `address`.
    #[inline(always)]
    pub fn from_descriptor_address(
        address: Address,
        descriptor_buffer: &'a mut DescriptorWords,
        machine: &mut Machine,
        site: Site,
    ) -> Result<Self> {
        if address.is_null() {
            return Ok(Self::ABSENT);
        }
        let header = DescriptorHeader(read_pointer_word(address.offset(16), machine, site)?);
        let stored = Span::new(address, header.size());
        let bytes = machine.peek_bytes(address, stored.len).filter(|_| header.is_established());
        Ok(bytes.map_or(Self::ABSENT, |bytes| {
            descriptor_buffer.clear();
            descriptor_buffer.resize(FIXED_WORDS + 3 * header.rank(), 0);
            descriptor::decode_value(bytes, descriptor_buffer);
            Self::from_stored_words(descriptor_buffer, stored)
        }))
    }

    fn from_stored_words(words: &'a [u64], storage: Span) -> Self {
        let dimensions = &DESCRIPTOR_DIMENSIONS[..(words.len() - FIXED_WORDS) / 3];
        Self {
            base: Address(words[0]),
            element_bytes: words[1],
            dimensions,
            frame: words,
            pointer: Some(PointerStorage(storage)),
        }
    }

    #[inline(always)]
    pub fn base_address(&self) -> Address {
        self.base
    }

    /// The extent and the stride of each dimension.
    #[inline(always)]
    fn iter_dimensions(&self) -> impl Iterator<Item = (i64, i64)> {
        self.dimensions
            .iter()
            .map(|dimension| (self.frame[dimension.extent] as i64, self.frame[dimension.stride] as i64))
    }

    /// Whether the variable is an assumed-size array, whose last extent is unknown.
    #[inline(always)]
    pub fn is_unsized(&self) -> bool {
        self.iter_dimensions().any(|(extent, _)| extent == -1)
    }

    /// The section of all elements. For an assumed-size array, the first element only.
    #[inline(always)]
    pub fn compute_whole_section(&self) -> Section {
        match self.is_unsized() {
            true => Section::new(self.base_address(), self.element_bytes),
            false => Section::strided(
                self.base_address(),
                self.element_bytes,
                self.iter_dimensions().map(|(extent, stride)| (extent.max(0) as u64, stride)),
            ),
        }
    }

    #[inline(always)]
    pub fn compute_section(&self, bounds: &[SectionBounds], frame: &[u64]) -> Section {
        // BND-9.
        if bounds.is_empty() || self.base_address().is_null() {
            return self.compute_whole_section();
        }
        let each = || {
            bounds
                .iter()
                .zip(self.iter_dimensions())
                .map(|(bound, (_, stride))| (frame[bound.first] as i64, frame[bound.count] as i64, stride))
        };
        let first =
            each().fold(self.base_address(), |address, (first, _, stride)| address.offset(first.wrapping_mul(stride)));
        Section::strided(first, self.element_bytes, each().map(|(_, count, stride)| (count.max(0) as u64, stride)))
    }

    /// The first end of `bounds` that is outside its dimension (SUB-1).
    #[inline]
    pub fn find_invalid_subscript(&self, bounds: &[SectionBounds], frame: &[u64]) -> Option<InvalidSubscript> {
        let mut invalid = None;
        let mut is_trailing = true;
        for (position, (section, dimension)) in bounds.iter().zip(self.dimensions).enumerate().rev() {
            let lower = frame[section.checked_lower?];
            // SUB-3.
            is_trailing &= self.frame[dimension.extent] == 1;
            let extent = if is_trailing { u64::MAX } else { self.frame[dimension.extent] };
            let first = frame[section.first].wrapping_add(lower);
            for index in [first.wrapping_add(frame[section.count]).wrapping_sub(1), first] {
                let values = SubscriptValues::from_words(index, lower, extent);
                if !values.is_in_bounds() {
                    invalid = Some(InvalidSubscript {
                        available_extent: None,
                        values,
                        role: SubscriptRole::Section { dimension: position + 1 },
                    });
                }
            }
        }
        invalid
    }

    /// The span that the variable may cover. For an assumed-size array, the rest of its allocation.
    #[inline]
    pub fn compute_accessible_span(&self, machine: &Machine) -> Span {
        match machine.allocation_info(self.base_address()).filter(|_| self.is_unsized()) {
            Some(allocation) => {
                Span::new(self.base_address(), allocation.span.end().0.saturating_sub(self.base_address().0))
            }
            None => self.compute_whole_section().span,
        }
    }

    /// The bytes of the stored descriptor, with another `base` address. Requires `pointer` to be `Some`.
    pub fn encode_with_base(&self, base: Address) -> SmallVec<u8, 128> {
        let mut bytes = descriptor::encode_value(self.frame);
        bytes[..8].copy_from_slice(&base.0.to_le_bytes());
        bytes
    }
}

/// Reads a word without checking its shadow state. An invalid `address` still fails as a load does.
fn read_pointer_word(address: Address, machine: &mut Machine, site: Site) -> Result<u64> {
    Ok(peek_word(machine, address).map_or_else(|| machine.load::<8>(address, site), Ok)?)
}
