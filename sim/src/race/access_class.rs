//! Which kinds of concurrent access conflict, between iterations and between gangs.

use crate::diagnostics::AccessKind;

/// The detectors keep a separate history for each class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessClass {
    /// A read, or a store that changes nothing. Both require that no concurrent access changes the value.
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

impl AccessClass {
    pub const COUNT: usize = 4;
    /// The order in which the histories are searched, so that a report names a write if there is one.
    pub const SEARCH_ORDER: [Self; Self::COUNT] = [Self::Write, Self::AtomicWrite, Self::Read, Self::AtomicRead];

    #[inline(always)]
    pub fn new(kind: AccessKind, is_atomic: bool) -> Self {
        match (kind, is_atomic) {
            (AccessKind::Read, true) => Self::AtomicRead,
            (_, true) => Self::AtomicWrite,
            (AccessKind::Read | AccessKind::Rewrite, false) => Self::Read,
            (_, false) => Self::Write,
        }
    }

    #[inline(always)]
    pub fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicRead | Self::AtomicWrite)
    }

    #[inline(always)]
    pub fn is_write(self) -> bool {
        matches!(self, Self::Write | Self::AtomicWrite)
    }

    /// Whether either access writes, and either is not atomic.
    #[inline(always)]
    pub fn conflicts_with(self, other: Self) -> bool {
        (self.is_write() || other.is_write()) && !(self.is_atomic() && other.is_atomic())
    }

    /// The kind that a hazard gives an access of this class.
    pub fn to_access_kind(self) -> AccessKind {
        match self {
            Self::Read | Self::AtomicRead => AccessKind::Read,
            Self::Write => AccessKind::Write,
            Self::AtomicWrite => AccessKind::Atomic,
        }
    }
}
