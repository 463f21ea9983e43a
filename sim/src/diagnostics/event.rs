//! The event stream: hazards, and trace events.

use super::payload::{
    AccessKind, AttachSkipReason, GangAccess, GangConflict, Mapping, Queue, ReferenceCounters, TransferDirection,
};
use crate::memory::{Address, MemorySpace, Site, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub site: Site,
    pub kind: EventKind,
}

impl Event {
    pub fn hazard(&self) -> Option<&Hazard> {
        match &self.kind {
            EventKind::Hazard(hazard) => Some(hazard),
            _ => None,
        }
    }
}

/// Hazards are always emitted. The other kinds require [`MachineConfig::trace`](crate::MachineConfig::trace).
///
/// `data` and `pointer` are host addresses. `queue` is `None` for a synchronous operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EventKind {
    Hazard(Box<Hazard>),
    /// A data clause or `acc_malloc` allocated device memory. `allocated_bytes` is the device's new total.
    Allocate {
        device: usize,
        allocated_bytes: u64,
    },
    /// An entry was inserted in the present table.
    Map {
        device: usize,
        data: Span,
    },
    /// An entry was removed from the present table.
    Unmap {
        device: usize,
        data: Span,
    },
    /// A clause on `data` updated the counters of the entry whose host range is `entry`.
    ReferenceCountChange {
        device: usize,
        data: Span,
        entry: Span,
        before: ReferenceCounters,
        after: ReferenceCounters,
    },
    /// A clause had no effect, because `data` is absent or its counter is zero.
    NoAction {
        device: usize,
        data: Span,
    },
    /// `unchanged_bytes` counts the bytes that were equal before the transfer.
    Transfer {
        device: usize,
        direction: TransferDirection,
        data: Span,
        unchanged_bytes: u64,
        queue: Option<Queue>,
    },
    /// A clause skipped its transfer, because `data` was already present or stays present.
    SkippedTransfer {
        device: usize,
        direction: TransferDirection,
        data: Span,
    },
    /// The program read, for the first time, `bytes` bytes that the clause at the event's site transferred.
    FirstRead {
        bytes: u64,
    },
    Attach {
        device: usize,
        pointer: Address,
        before: u32,
        after: u32,
    },
    Detach {
        device: usize,
        pointer: Address,
        before: u32,
        after: u32,
    },
    SkippedAttach {
        device: usize,
        pointer: Address,
        reason: AttachSkipReason,
    },
    KernelLaunch {
        device: usize,
        queue: Option<Queue>,
    },
    /// `waiter`, or the host if it is `None`, waits for the operations on `queue`.
    Wait {
        queue: Queue,
        waiter: Option<Queue>,
    },
}

/// A defect after which execution continues.
///
/// `address` is the first invalid byte, or null if the value had a [`Taint`](crate::Taint).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// `reader` read a value that `write_site` changed in another copy. The newer value was overwritten or freed at
    /// `loss_site`, or is still in that copy if `loss_site` is `None`.
    Stale {
        address: Address,
        reader: MemorySpace,
        write_site: Option<Site>,
        /// The memory space that `write_site` changed.
        writer: Option<MemorySpace>,
        loss_site: Option<Site>,
        mapping: Option<Mapping>,
        /// The device to which an `update` at the read would apply.
        current_device: MemorySpace,
    },
    /// `reader` read bytes that were allocated at `origin`, never written, and last transferred at `transfer_site`.
    Uninitialized {
        address: Address,
        reader: MemorySpace,
        origin: Option<Site>,
        transfer_site: Option<Site>,
    },
    /// `reader` read a host scalar whose firstprivate copy was changed at `write_site` and then discarded.
    LostWrite {
        address: Address,
        reader: MemorySpace,
        write_site: Option<Site>,
    },
    /// ERR-4. The clause or the routine applies to the smallest span that contains the data.
    NoncontiguousData,
    FreedWhileMapped {
        mapping: Mapping,
    },
    /// The event's site is `mapping.dynamic_origin`.
    LeakedMapping {
        mapping: Mapping,
    },
    /// `queue` is `None` for the host thread and for synchronous operations.
    AsyncRace {
        address: Address,
        access: AccessKind,
        queue: Option<Queue>,
        earlier: (AccessKind, Site, Queue),
    },
    /// `earlier` has a site only if all accesses of its kind to the allocation in this loop nest had that site.
    LoopRace {
        address: Address,
        access: AccessKind,
        earlier: (AccessKind, Option<Site>),
        loop_site: Site,
    },
    /// A gang read its scalar after the loop at `loop_site`, whose iterations stored different values in it.
    ReadAfterLoop {
        address: Address,
        write_site: Option<Site>,
        loop_site: Site,
    },
    /// `access` and `earlier` conflict, and may be on different gangs.
    GangRace {
        address: Address,
        conflict: GangConflict,
        /// Whether each gang has its own copy, so that `access` may not see the value that `earlier` wrote.
        is_private: bool,
        access: GangAccess,
        earlier: GangAccess,
    },
    ReadonlyWrite {
        address: Address,
        clause_site: Site,
    },
}

/// The events that the caller has not yet taken.
#[derive(Debug)]
pub(crate) struct EventLog {
    events: Vec<Event>,
    is_tracing: bool,
}

impl EventLog {
    pub fn new(is_tracing: bool) -> Self {
        Self { events: Vec::new(), is_tracing }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.is_tracing
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    #[cold]
    pub fn report_hazard(&mut self, site: Site, hazard: Hazard) {
        self.events.push(Event { site, kind: EventKind::Hazard(Box::new(hazard)) });
    }

    /// Appends the event if tracing is enabled.
    #[inline]
    pub fn trace_event(&mut self, site: Site, kind: EventKind) {
        if self.is_tracing {
            self.events.push(Event { site, kind });
        }
    }
}
