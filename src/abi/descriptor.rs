//! Fortran descriptors, in flang's layout.
//!
//! | word         | in memory                                              |
//! |--------------|--------------------------------------------------------|
//! | 0            | base address                                           |
//! | 1            | bytes of one element                                   |
//! | 2            | [`DescriptorHeader`]                                             |
//! | 3 a dimension | lower bound, extent, stride in bytes                  |
//! | 2, optional  | addendum: the derived type's information, and a length |
//!
//! As a value, a descriptor has the derived type in word 3 and its dimensions after, so that no word moves with the rank.

use accsim_sim::{Address, Machine, Section};
use smallvec::SmallVec;

pub const MAX_RANK: usize = 15;
/// The words before the dimensions in a descriptor value.
pub const FIXED_WORDS: usize = 4;
const VERSION: u64 = 20240719;

/// The type of an element, with its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeCode {
    Integer(u8),
    Unsigned(u8),
    Real(u8),
    Complex(u8),
    Logical(u8),
    Character(u8),
    Derived,
    /// `type(*)`, an unallocated `class(*)`, or a code with no Fortran type.
    Other,
}

/// `CFI_type_t`. flang gives the larger logical kinds the codes of `int_least*_t`.
const TYPE_CODES: [(u8, TypeCode); 30] = {
    use TypeCode::*;
    [
        (7, Integer(1)),
        (8, Integer(2)),
        (9, Integer(4)),
        (10, Integer(8)),
        (11, Integer(16)),
        (39, Logical(1)),
        (13, Logical(2)),
        (14, Logical(4)),
        (15, Logical(8)),
        (25, Real(2)),
        (26, Real(3)),
        (27, Real(4)),
        (28, Real(8)),
        (29, Real(10)),
        (31, Real(16)),
        (32, Complex(2)),
        (33, Complex(3)),
        (34, Complex(4)),
        (35, Complex(8)),
        (36, Complex(10)),
        (38, Complex(16)),
        (40, Character(1)),
        (43, Character(2)),
        (44, Character(4)),
        (42, Derived),
        (45, Unsigned(1)),
        (46, Unsigned(2)),
        (47, Unsigned(4)),
        (48, Unsigned(8)),
        (49, Unsigned(16)),
    ]
};

impl TypeCode {
    pub fn from_code(code: u8) -> Self {
        static BY_CODE: [TypeCode; 256] = {
            let mut table = [TypeCode::Other; 256];
            let mut index = 0;
            while index < TYPE_CODES.len() {
                table[TYPE_CODES[index].0 as usize] = TYPE_CODES[index].1;
                index += 1;
            }
            table
        };
        BY_CODE[usize::from(code)]
    }

    pub fn to_code(self) -> u8 {
        TYPE_CODES.iter().find(|(_, known)| *known == self).map_or(u8::MAX, |&(code, _)| code)
    }

    /// The size of the smallest number in an element; 1 where that is not known.
    pub fn scalar_size(self) -> u8 {
        match self {
            Self::Integer(kind) | Self::Unsigned(kind) | Self::Logical(kind) | Self::Character(kind) => kind,
            Self::Real(kind @ (4 | 8)) | Self::Complex(kind @ (4 | 8)) => kind,
            _ => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DescriptorAttribute {
    Other,
    Pointer,
    Allocatable,
}

/// The third word of a descriptor. It is zero in the value of an absent one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorHeader(pub u64);

impl DescriptorHeader {
    pub const RANK_SHIFT: u32 = 32;
    pub const TYPE_SHIFT: u32 = 40;
    pub const ATTRIBUTE_SHIFT: u32 = 48;
    const ADDENDUM_SHIFT: u32 = 56;

    pub fn new(rank: usize, ty: TypeCode, attribute: DescriptorAttribute, addendum: bool) -> Self {
        Self(
            VERSION
                | (rank as u64) << Self::RANK_SHIFT
                | u64::from(ty.to_code()) << Self::TYPE_SHIFT
                | (attribute as u64) << Self::ATTRIBUTE_SHIFT
                | u64::from(addendum) << Self::ADDENDUM_SHIFT,
        )
    }

    /// Whether the header has been initialized.
    pub fn is_established(self) -> bool {
        self.0 as u32 == VERSION as u32
    }

    pub fn rank(self) -> usize {
        usize::from((self.0 >> Self::RANK_SHIFT) as u8).min(MAX_RANK)
    }

    pub fn has_addendum(self) -> bool {
        self.0 >> Self::ADDENDUM_SHIFT & 1 == 1
    }

    /// The size in bytes of the descriptor in memory.
    pub fn size(self) -> u64 {
        8 * (3 + 3 * self.rank() as u64 + 2 * u64::from(self.has_addendum()))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dimension {
    pub lower: i64,
    /// -1 for the last dimension of an assumed-size array.
    pub extent: i64,
    /// In bytes.
    pub stride: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub base: Address,
    pub element_bytes: u64,
    pub ty: TypeCode,
    pub attribute: DescriptorAttribute,
    pub dimensions: SmallVec<Dimension, 4>,
    /// `Some` if there is an addendum: the address of the dynamic type's information, or null.
    pub type_info: Option<Address>,
}

impl Descriptor {
    /// Decodes a descriptor value; `None` if it is absent.
    #[inline]
    pub fn from_value(words: &[u64]) -> Option<Self> {
        let (&fixed, dimensions) = words.split_first_chunk()?;
        Self::decode_words(fixed, dimensions.as_chunks().0.iter().copied())
    }

    /// Decodes a descriptor in memory; `None` if it was never established.
    #[inline]
    pub fn from_memory(bytes: &[u8]) -> Option<Self> {
        let (fixed, dimensions) = split_descriptor_bytes(bytes);
        Self::decode_words(fixed, dimensions.as_chunks().0.iter().map(|dimension| dimension.map(u64::from_le_bytes)))
    }

    #[inline(always)]
    fn decode_words(
        [base, element_bytes, header, type_info]: [u64; FIXED_WORDS],
        bounds: impl Iterator<Item = [u64; 3]>,
    ) -> Option<Self> {
        let header = DescriptorHeader(header);
        let mut dimensions = SmallVec::new();
        for [lower, extent, stride] in bounds.take(header.rank()) {
            dimensions.push(Dimension { lower: lower as i64, extent: extent as i64, stride: stride as i64 });
        }
        (header.0 != 0).then_some(Self {
            base: Address(base),
            element_bytes,
            ty: TypeCode::from_code((header.0 >> DescriptorHeader::TYPE_SHIFT) as u8),
            attribute: match (header.0 >> DescriptorHeader::ATTRIBUTE_SHIFT) as u8 {
                1 => DescriptorAttribute::Pointer,
                2 => DescriptorAttribute::Allocatable,
                _ => DescriptorAttribute::Other,
            },
            dimensions,
            type_info: header.has_addendum().then_some(Address(type_info)),
        })
    }

    pub fn to_value(&self) -> DescriptorWords {
        let mut words = DescriptorWords::from(&[
            self.base.0,
            self.element_bytes,
            self.header().0,
            self.type_info.unwrap_or_default().0,
        ]);
        for dimension in &self.dimensions {
            words.extend(&[dimension.lower as u64, dimension.extent as u64, dimension.stride as u64]);
        }
        words
    }

    pub fn header(&self) -> DescriptorHeader {
        DescriptorHeader::new(self.dimensions.len(), self.ty, self.attribute, self.type_info.is_some())
    }

    pub fn rank(&self) -> usize {
        self.dimensions.len()
    }

    pub fn element_count(&self) -> u64 {
        self.dimensions.iter().fold(1, |count, dimension| count.saturating_mul(dimension.extent.max(0) as u64))
    }

    /// The bytes that the elements occupy.
    pub fn to_section(&self) -> Section {
        Section::strided(
            self.base,
            self.element_bytes,
            self.dimensions.iter().map(|dimension| (dimension.extent.max(0) as u64, dimension.stride)),
        )
    }

    /// Whether the elements follow each other in array element order.
    pub fn is_contiguous(&self) -> bool {
        let mut stride = self.element_bytes as i64;
        self.dimensions.iter().any(|dimension| dimension.extent == 0)
            || self.dimensions.iter().all(|dimension| {
                let is_adjacent = dimension.extent == 1 || dimension.stride == stride;
                stride = stride.wrapping_mul(dimension.extent);
                is_adjacent
            })
    }
}

pub type DescriptorWords = SmallVec<u64, 16>;

/// The fixed words of the value of a descriptor in memory, and the words of its dimensions.
#[inline(always)]
fn split_descriptor_bytes(bytes: &[u8]) -> ([u64; FIXED_WORDS], &[[u8; 8]]) {
    let words = bytes.as_chunks().0;
    let word = |index: usize| words.get(index).map_or(0, |&word| u64::from_le_bytes(word));
    let header = DescriptorHeader(word(2));
    let end = 3 + 3 * header.rank();
    let type_info = if header.has_addendum() { word(end) } else { 0 };
    ([word(0), word(1), header.0, type_info], words.get(3..end.min(words.len())).unwrap_or_default())
}

/// The 8 bytes at `address`, without any check or event.
#[inline(always)]
pub fn peek_word(machine: &Machine, address: Address) -> Option<u64> {
    machine.peek_bytes(address, 8)?.try_into().ok().map(u64::from_le_bytes)
}

/// The number of bytes to read of the descriptor at `address`, for a value of `word_count` words.
pub fn compute_descriptor_size(machine: &Machine, address: Address, word_count: usize) -> u64 {
    // If the header at `address + 16` is unreadable, return the rank-0 size, so that the checked read reports the error.
    let header = DescriptorHeader(peek_word(machine, address.offset(16)).unwrap_or(0));
    if header.is_established() { header.size().min(8 * (word_count as u64 + 1)) } else { 8 * (FIXED_WORDS as u64 - 1) }
}

/// Loads the descriptor at `address` into the start of `words` and returns true, if it has `rank` and the read needs
/// no check.
#[inline(never)]
pub fn try_load_value(machine: &Machine, address: Address, rank: u32, words: &mut [u64]) -> bool {
    let end = 3 + 3 * rank as usize;
    let get_size = |bytes: &[u8]| {
        let header = DescriptorHeader(u64::from_le_bytes(*bytes.as_chunks().0.get(2)?));
        let version_and_rank = header.0 % (1 << DescriptorHeader::TYPE_SHIFT);
        (version_and_rank == VERSION | u64::from(rank) << DescriptorHeader::RANK_SHIFT)
            .then_some(8 * (end as u64 + 2 * u64::from(header.has_addendum())))
    };
    let Some(bytes) = machine.try_read_prefix(address, get_size) else { return false };
    let (memory, addendum) = bytes.as_chunks().0.split_at(end);
    let words = &mut words[..=end];
    for index in 0..3 {
        words[index] = u64::from_le_bytes(memory[index]);
    }
    words[3] = addendum.first().map_or(0, |&type_info| u64::from_le_bytes(type_info));
    words[FIXED_WORDS..].iter_mut().zip(&memory[3..]).for_each(|(word, &bytes)| *word = u64::from_le_bytes(bytes));
    true
}

/// Fills `words` with the value of the descriptor in `bytes`, and with zeros beyond its rank.
#[inline(always)]
pub fn decode_value(bytes: &[u8], words: &mut [u64]) {
    let (fixed, dimensions) = split_descriptor_bytes(bytes);
    let Some((fixed_words, dimension_words)) = words.split_first_chunk_mut() else { return };
    *fixed_words = fixed;
    for (index, word) in dimension_words.iter_mut().enumerate() {
        *word = dimensions.get(index).map_or(0, |&bytes| u64::from_le_bytes(bytes));
    }
}

/// The bytes in memory of a descriptor value.
pub fn encode_value(words: &[u64]) -> SmallVec<u8, 128> {
    encode_words(words.len(), |index| words[index])
}

/// Like [`encode_value`], for the `word_count` words that `get_word` returns by index.
#[inline(always)]
pub fn encode_words(word_count: usize, get_word: impl Fn(usize) -> u64) -> SmallVec<u8, 128> {
    let header = DescriptorHeader(get_word(2));
    let end = 3 + (word_count - FIXED_WORDS).min(3 * header.rank());
    let len = 8 * (end + 2 * usize::from(header.has_addendum()));
    let mut bytes = if len <= 128 { SmallVec::inline_with_length([0; 128], len) } else { SmallVec::from_elem(0, len) };
    let memory = bytes.as_chunks_mut().0;
    for (index, word) in memory[..end].iter_mut().enumerate() {
        *word = get_word(index + usize::from(index >= 3)).to_le_bytes();
    }
    if let Some(type_info) = memory.get_mut(end) {
        *type_info = get_word(3).to_le_bytes();
    }
    bytes
}
