//! The value types that events and errors contain.

use crate::memory::{Address, Site, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Read,
    Write,
    /// A write that does not change the bytes. It conflicts only with a write that changes them.
    Rewrite,
    /// An atomic read or write. It does not conflict with other atomic accesses.
    Atomic,
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TransferDirection {
    ToDevice,
    ToHost,
}

/// The reason that an attach action had no effect (ATT-3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttachSkipReason {
    PointerAbsent,
    TargetAbsent,
}

/// An activity queue of one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Queue {
    pub device: usize,
    /// `None` for the initial default queue.
    pub number: Option<u64>,
}

impl Queue {
    /// Represents any pending request of a communication library, whose accesses are checked as those of a queue are.
    pub const REQUEST: Self = Self { device: usize::MAX, number: None };
}

/// The reference counters of a present-table entry (REF-1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReferenceCounters {
    pub structured: u32,
    pub dynamic: u32,
}

impl ReferenceCounters {
    pub fn is_zero(self) -> bool {
        self == Self::default()
    }
}

/// An entry of a present table (PRES-1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub device: usize,
    pub host: Span,
    pub device_address: Address,
    pub counters: ReferenceCounters,
    /// The clause that created the entry.
    pub origin: Site,
    /// The clause that last incremented the dynamic counter from zero.
    pub dynamic_origin: Site,
    /// The last clause that skipped its transfer to the device because the data was present.
    pub skipped_copyin: Option<Site>,
    /// The last clause that skipped its transfer to the host because a counter stayed nonzero.
    pub skipped_copyout: Option<Site>,
    /// Whether `acc_map_data` created the entry.
    pub is_user_mapped: bool,
    /// Whether the ALLOCATE of a `declare create` variable created the entry (DEC-3).
    pub is_declared: bool,
}

impl Mapping {
    /// Translates `host`, which may be outside the entry (BND-6).
    pub fn to_device_address(&self, host: Address) -> Address {
        self.device_address.offset(host.offset_from(self.host.start))
    }

    pub(crate) fn to_device_span(self, host: Span) -> Span {
        Span::new(self.to_device_address(host.start), host.len)
    }

    pub(crate) fn to_host_span(self, device: Span) -> Span {
        device.rebase(self.device_address, self.host.start)
    }

    pub(crate) fn device_span(&self) -> Span {
        Span::new(self.device_address, self.host.len)
    }
}

/// One of two conflicting accesses of different gangs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GangAccess {
    pub kind: AccessKind,
    pub site: Site,
    /// The outermost gang loop around it, or `None` for gang-redundant code.
    pub loop_site: Option<Site>,
}

/// The conditions under which two conflicting accesses of a `parallel` region are on different gangs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GangConflict {
    /// Whenever the region has several gangs.
    Race,
    /// If a compiler assigns the same iteration of two loops to different gangs.
    AlignedIterations,
    /// If a compiler launches several gangs for a region with no gang loop and no `num_gangs`.
    SingleGang,
}
