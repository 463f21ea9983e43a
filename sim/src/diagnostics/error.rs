//! Errors that terminate a run.

use super::payload::{AccessKind, AttachSkipReason, Mapping, TransferDirection};
use crate::memory::{Address, AllocationInfo, MemorySpace, Site, Span};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The fields are boxed, so that the result of a load fits in two registers.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{:?} at site {}", .0.1, .0.0.0)]
pub struct Error(Box<(Site, ErrorKind)>);

impl Error {
    #[cold]
    pub fn new(site: Site, kind: ErrorKind) -> Self {
        Self(Box::new((site, kind)))
    }

    pub fn site(&self) -> Site {
        self.0.0
    }

    pub fn kind(&self) -> &ErrorKind {
        &self.0.1
    }
}

/// The specification's runtime errors, followed by invalid memory operations.
///
/// `nearby` lists the entries in the same host allocation that are closest to `data`. `access` is `None` for a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// ERR-1, on `device`. The allocation was last unmapped at `unmap_site`, and allocated at `origin`.
    NotPresent {
        data: Span,
        nearby: Vec<Mapping>,
        unmap_site: Option<Site>,
        origin: Option<Site>,
        device: usize,
        /// An entry of another device that overlaps `data`.
        other_device_entry: Option<Mapping>,
    },
    /// ERR-2.
    PartlyPresent { data: Span, nearby: Vec<Mapping> },
    /// ERR-3.
    Present { data: Span, nearby: Vec<Mapping> },
    /// ERR-5.
    InvalidNullPointer,
    /// ERR-6.
    InvalidArgument,
    /// ERR-7.
    InvalidAsync(i64),
    /// ERR-8 if `space` is a device. Otherwise the allocation exceeds a limit of the simulator.
    OutOfMemory { space: MemorySpace, requested_bytes: u64, available_bytes: u64 },
    /// ERR-9.
    DeviceUnavailable(i64),
    /// ERR-9.
    DeviceTypeUnavailable,
    /// `data` is not within the bounds of `allocation`.
    OutOfBounds { data: Span, access: Option<AccessKind>, allocation: AllocationInfo },
    /// `address` is null, or never referred to an allocation.
    InvalidAddress { address: Address, access: Option<AccessKind> },
    /// `allocation` is not accessible from `space`. `skipped_attach` is the last failed attach that targeted it.
    WrongMemorySpace {
        data: Span,
        access: Option<AccessKind>,
        space: MemorySpace,
        allocation: AllocationInfo,
        skipped_attach: Option<(Site, AttachSkipReason)>,
    },
    /// `data` has been freed. `allocation` is `None` if its slot has been reused.
    Dangling { data: Span, access: Option<AccessKind>, allocation: Option<AllocationInfo> },
    /// ATT-11: an `update` covers `pointer`, which was attached at `attach_site`.
    UpdateOfAttachedPointer { direction: TransferDirection, pointer: Address, attach_site: Site },
    /// The freed address is not the start of `allocation`, or its storage class cannot be freed that way.
    InvalidFree { allocation: AllocationInfo },
}

#[cfg(test)]
mod tests {
    #[test]
    fn load_result_fits_in_two_registers() {
        assert_eq!(size_of::<super::Result<u64>>(), 16);
    }
}
