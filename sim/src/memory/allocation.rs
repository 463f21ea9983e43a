//! One allocation: its bytes, its metadata, and the state that the checkers attach to it.

use smallvec::SmallVec;

use super::address::{Address, Span};

/// The initial value of every byte. Repeated, it is a large integer or real, and an invalid address.
pub const POISON_BYTE: u8 = 0xCD;
/// An allocation of at most this many bytes is stored in its slot.
const INLINE_CAPACITY: usize = 64;

/// An opaque identifier of a source location, which the machine returns in events and errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(pub u32);

/// The memory of the host or of one device. It also identifies the processor that uses that memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemorySpace {
    Host,
    Device(usize),
}

impl MemorySpace {
    /// The bit that represents this space in a set of spaces.
    pub(crate) fn to_mask(self) -> u64 {
        match self {
            Self::Host => 1,
            Self::Device(number) => 2 << number,
        }
    }

    /// The space of the lowest bit that is set in `mask`.
    pub(crate) fn from_mask(mask: u64) -> Self {
        Self::from_bit_index(mask.trailing_zeros() as u8)
    }

    fn from_bit_index(index: u8) -> Self {
        index.checked_sub(1).map_or(Self::Host, |number| Self::Device(number.into()))
    }
}

/// The properties of a variable's type that the machine uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub len: u64,
    /// The size in bytes of the smallest numeric component. Copies are compared in units of this size.
    pub element_size: u8,
    /// Neither an array nor a composite. Iterations may share a scalar that each writes before it reads.
    pub is_scalar: bool,
}

impl Layout {
    pub fn bytes(len: u64) -> Self {
        Self { len, element_size: 1, is_scalar: false }
    }

    pub fn scalar(len: u8) -> Self {
        Self { len: len.into(), element_size: len, is_scalar: true }
    }
}

/// The storage class of an allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    /// Host memory whose lifetime is the whole run.
    #[default]
    Static,
    /// Readable from the host and every device, without a mapping.
    Constant,
    /// A local or private variable in the current memory space.
    Stack,
    /// Dynamically allocated in the current memory space.
    Heap,
    /// A compiler temporary or a reduction copy. It is thread-private, so iterations never race on it.
    Temporary,
    /// Device memory from `acc_malloc`.
    Malloc,
    /// The device copy of a present-table entry.
    Mapped,
}

/// The description of an allocation in errors and queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllocationInfo {
    pub span: Span,
    pub space: MemorySpace,
    pub storage: Storage,
    /// The site that allocated it.
    pub origin: Site,
    pub free_site: Option<Site>,
    /// For a device copy, the address of the corresponding host data.
    pub host_address: Option<Address>,
}

/// An allocation, live or freed. `Extra` holds the state of the checkers.
///
/// The fields that every access reads are adjacent, from the end of `extra` on, so that they share cache lines.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Allocation<Extra> {
    pub extra: Extra,
    /// The memory spaces that may access it. It is zero after deallocation.
    accessible_space_mask: u64,
    span: Span,
    bytes: SmallVec<u8, INLINE_CAPACITY>,
    /// Null unless this is a device copy.
    host_address: Address,
    origin: Site,
    free_site: Option<Site>,
    /// The slot is not reused while this is nonzero.
    pub(super) pin_count: u32,
    storage: Storage,
    space_bit_index: u8,
    element_size: u8,
    is_scalar: bool,
    generation: u8,
}

impl<Extra> Allocation<Extra> {
    /// Starts the next generation of `slot`. Returns `None` if the process is out of memory.
    #[inline(always)]
    pub(super) fn begin_lifetime(
        &mut self,
        slot: usize,
        layout: Layout,
        space: MemorySpace,
        storage: Storage,
        site: Site,
        poisoned_bytes: Option<Vec<u8>>,
    ) -> Option<()> {
        let len = layout.len as usize;
        if let Some(bytes) = poisoned_bytes {
            self.bytes = bytes.into();
        } else if len <= INLINE_CAPACITY {
            self.bytes = SmallVec::inline_with_length([POISON_BYTE; INLINE_CAPACITY], len);
        } else {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(len).ok()?;
            bytes.resize(len, POISON_BYTE);
            self.bytes = bytes.into();
        }
        self.generation = self.generation.wrapping_add(1);
        self.accessible_space_mask = if storage == Storage::Constant { u64::MAX } else { space.to_mask() };
        self.span = Span::new(Address::new(slot, self.generation, space != MemorySpace::Host), layout.len);
        self.host_address = Address::NULL;
        self.origin = site;
        self.free_site = None;
        self.storage = storage;
        self.space_bit_index = space.to_mask().trailing_zeros() as u8;
        self.element_size = layout.element_size.max(1);
        self.is_scalar = layout.is_scalar;
        Some(())
    }

    /// Removes the bytes of an allocation that is about to be freed.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes).into()
    }

    /// Frees the bytes, and keeps the metadata for error reports.
    pub(super) fn end_lifetime(&mut self, site: Site) {
        self.bytes = SmallVec::new();
        self.accessible_space_mask = 0;
        self.free_site = Some(site);
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_slice()
    }

    #[inline(always)]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.bytes.as_mut_slice()
    }

    #[inline(always)]
    pub fn span(&self) -> Span {
        self.span
    }

    #[inline]
    pub fn space(&self) -> MemorySpace {
        MemorySpace::from_bit_index(self.space_bit_index)
    }

    #[inline(always)]
    pub fn storage(&self) -> Storage {
        self.storage
    }

    pub fn origin(&self) -> Site {
        self.origin
    }

    #[inline(always)]
    pub fn layout(&self) -> Layout {
        Layout { len: self.span.len, element_size: self.element_size, is_scalar: self.is_scalar }
    }

    #[inline]
    pub fn host_address(&self) -> Option<Address> {
        (!self.host_address.is_null()).then_some(self.host_address)
    }

    pub fn set_host_address(&mut self, address: Address) {
        self.host_address = address;
    }

    pub fn to_info(&self) -> AllocationInfo {
        let Self { span, storage, origin, free_site, .. } = *self;
        AllocationInfo { span, space: self.space(), storage, origin, free_site, host_address: self.host_address() }
    }

    #[inline]
    pub fn is_live(&self) -> bool {
        self.accessible_space_mask != 0
    }

    #[inline]
    pub fn is_pinned(&self) -> bool {
        self.pin_count != 0
    }

    /// Whether it is live, and a memory space in `space_mask` may access it.
    #[inline(always)]
    pub fn is_accessible_from(&self, space_mask: u64) -> bool {
        self.accessible_space_mask & space_mask != 0
    }

    #[inline(always)]
    pub fn contains(&self, span: Span) -> bool {
        let offset = span.start.0.wrapping_sub(self.span.start.0);
        let len = self.bytes.len() as u64;
        offset <= len && span.len <= len - offset
    }
}
