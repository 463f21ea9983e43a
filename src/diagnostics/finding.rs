//! Findings and their details.

use accsim_sim::{Address, ErrorKind, GangConflict, Hazard, Machine, MemorySpace, Site, Span, TransferDirection};

use super::deadlock::Deadlock;
use super::kind::{FindingKind, Level};
use crate::code::{DeviceFaultKind, ParallelDefect, ReductionMisuse, SiteTable, SubscriptRole, SubscriptValues};

/// A behavior that differs between compilers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NonportableReason {
    /// AMB-2: a region uses an array of which only the section mapped at this site is present.
    OnlySectionPresent(Site),
    /// AMB-12: a `declare create` variable was allocated other than by ALLOCATE.
    ImplicitAllocation,
    /// AMB-18: a region uses absent data that only this clause, of a `data` construct with a false `if`, names.
    ClauseSkipped(Site),
    /// IMP-8: a scalar reduced on an inner loop is in no clause of the compute construct.
    ReductionWithoutClause,
    /// DEC-5: the host accesses a `device_resident` variable.
    DeviceResidentOnHost,
    /// A loop reads its private copy of an enclosing loop's variable.
    PrivateLoopVariable,
    /// AMB-19: `present` or `delete` names a pointer of C that is absent, and whose target is present.
    PointerWithoutSection,
    /// ATT-12: device code changes the target of an attached pointer or allocatable.
    ReassociationOnDevice,
}

/// A subscript that is outside the bounds of its dimension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidSubscript {
    pub values: SubscriptValues,
    /// If the subscript is within its bounds: the part of the extent that is inside the dummy's actual argument.
    pub available_extent: Option<i64>,
    pub role: SubscriptRole,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FindingDetail {
    Hazard(Hazard),
    Error(ErrorKind),
    Nonportable(NonportableReason),
    DeviceCode(DeviceFaultKind),
    Subscript(InvalidSubscript),
    Parallel(ParallelDefect),
    Deadlock(Deadlock),
    /// A lower-case phrase from the runtime or the interpreter.
    Program(String),
}

impl FindingDetail {
    /// The detail for `hazard` at `site`. A race with the final update of a reduction is a misuse of its clause.
    pub fn from_hazard(hazard: Hazard, site: Site, sites: &dyn SiteTable) -> Self {
        let is_reduction = |site| sites.find_reduction_operator(site).is_some();
        let (misuse, clause) = match hazard {
            Hazard::LoopRace { loop_site, .. } if is_reduction(site) => {
                (ReductionMisuse::MissingOuterClause(loop_site), site)
            }
            Hazard::GangRace { earlier, conflict: GangConflict::Race, is_private: false, .. }
                if is_reduction(site) != is_reduction(earlier.site) =>
            {
                let (access, clause) = if is_reduction(site) { (earlier.site, site) } else { (site, earlier.site) };
                (ReductionMisuse::AccessedInRegion(access), clause)
            }
            _ => return Self::Hazard(hazard),
        };
        Self::Parallel(ParallelDefect::Reduction(misuse, clause))
    }

    /// An address in the variable that the finding is about.
    pub fn find_address(&self) -> Option<Address> {
        use {ErrorKind::*, Hazard::*};
        let address = match self {
            Self::Hazard(Stale { address, .. } | Uninitialized { address, .. } | LostWrite { address, .. })
            | Self::Hazard(GangRace { address, .. } | ReadAfterLoop { address, .. })
            | Self::Hazard(AsyncRace { address, .. } | LoopRace { address, .. } | ReadonlyWrite { address, .. }) => {
                *address
            }
            Self::Hazard(FreedWhileMapped { mapping } | LeakedMapping { mapping }) => mapping.host.start,
            Self::Error(NotPresent { data, .. } | PartlyPresent { data, .. } | Present { data, .. })
            | Self::Error(OutOfBounds { data, .. } | WrongMemorySpace { data, .. } | Dangling { data, .. }) => {
                data.start
            }
            _ => return None,
        };
        (!address.is_null()).then_some(address)
    }

    /// The clause that mapped the variable, if one statement can have a finding of this kind for each of several.
    pub fn find_distinguishing_site(&self) -> Option<Site> {
        match self {
            Self::Hazard(Hazard::FreedWhileMapped { mapping }) => Some(mapping.origin),
            _ => None,
        }
    }

    pub fn kind(&self) -> FindingKind {
        match self {
            Self::Hazard(hazard) => match hazard {
                Hazard::Stale { reader: MemorySpace::Host, .. } => FindingKind::StaleHost,
                Hazard::Stale { .. } => FindingKind::StaleDevice,
                Hazard::Uninitialized { .. } => FindingKind::Uninitialized,
                Hazard::NoncontiguousData => FindingKind::InvalidDataSection,
                Hazard::LostWrite { .. } => FindingKind::LostWrite,
                Hazard::FreedWhileMapped { .. } => FindingKind::FreedWhileMapped,
                Hazard::LeakedMapping { .. } => FindingKind::LeakedMapping,
                Hazard::AsyncRace { .. } => FindingKind::AsyncRace,
                Hazard::LoopRace { .. } | Hazard::ReadAfterLoop { .. } => FindingKind::LoopRace,
                Hazard::GangRace { conflict: GangConflict::Race, .. } => FindingKind::GangRace,
                Hazard::GangRace { .. } => FindingKind::Nonportable,
                Hazard::ReadonlyWrite { .. } => FindingKind::ReadonlyWrite,
            },
            Self::Error(error) => match error {
                ErrorKind::NotPresent { .. } => FindingKind::NotPresent,
                ErrorKind::PartlyPresent { .. } => FindingKind::PartiallyPresent,
                ErrorKind::Present { .. } => FindingKind::AlreadyPresent,
                ErrorKind::InvalidNullPointer => FindingKind::InvalidNullPointer,
                ErrorKind::InvalidArgument => FindingKind::InvalidArgument,
                ErrorKind::InvalidAsync(_) => FindingKind::InvalidAsync,
                ErrorKind::OutOfMemory { .. } => FindingKind::OutOfMemory,
                ErrorKind::DeviceUnavailable(_) | ErrorKind::DeviceTypeUnavailable => FindingKind::DeviceUnavailable,
                ErrorKind::OutOfBounds { .. } => FindingKind::OutOfBounds,
                ErrorKind::InvalidAddress { .. } | ErrorKind::InvalidFree { .. } => FindingKind::ProgramError,
                ErrorKind::WrongMemorySpace { space: MemorySpace::Host, .. } => FindingKind::DevicePointerOnHost,
                ErrorKind::WrongMemorySpace { data, .. } if data.start.is_device() => {
                    FindingKind::DanglingDevicePointer
                }
                ErrorKind::WrongMemorySpace { .. } => FindingKind::HostPointerOnDevice,
                ErrorKind::Dangling { data, .. } if data.start.is_device() => FindingKind::DanglingDevicePointer,
                ErrorKind::Dangling { .. } => FindingKind::UseAfterFree,
                ErrorKind::UpdateOfAttachedPointer { direction: TransferDirection::ToDevice, .. } => {
                    FindingKind::HostPointerOnDevice
                }
                ErrorKind::UpdateOfAttachedPointer { .. } => FindingKind::DevicePointerOnHost,
            },
            Self::Nonportable(_) => FindingKind::Nonportable,
            Self::DeviceCode(fault) => match fault {
                DeviceFaultKind::MissingRoutine { .. } => FindingKind::MissingRoutine,
                DeviceFaultKind::MissingDeclare { .. } | DeviceFaultKind::MissingClause { .. } => {
                    FindingKind::MissingDeclare
                }
                DeviceFaultKind::InvalidNesting { .. } => FindingKind::InvalidNesting,
                DeviceFaultKind::RoutineInOtherProgramUnit { .. }
                | DeviceFaultKind::RoutineWithoutLevel
                | DeviceFaultKind::Stop
                | DeviceFaultKind::DynamicDispatch
                | DeviceFaultKind::HostLibraryCall
                | DeviceFaultKind::IndirectCall => FindingKind::Nonportable,
            },
            Self::Subscript(_) => FindingKind::OutOfBounds,
            Self::Parallel(ParallelDefect::Reduction(..)) => FindingKind::InvalidReduction,
            Self::Parallel(ParallelDefect::RedundantUpdate | ParallelDefect::CarriedBetweenLoops { .. }) => {
                FindingKind::GangRace
            }
            Self::Parallel(ParallelDefect::CarriedValue { .. }) => FindingKind::LoopRace,
            Self::Parallel(ParallelDefect::SharedTemporary { .. } | ParallelDefect::ImplicitReduction { .. }) => {
                FindingKind::Nonportable
            }
            Self::Deadlock(_) => FindingKind::Deadlock,
            Self::Program(_) => FindingKind::ProgramError,
        }
    }
}

/// The effect that an `update` of the whole mapping would have on the stale copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WholeUpdateEffect {
    /// The stale copy has no valid data that the update could overwrite.
    Harmless,
    /// The other bytes are equal in both copies now, but may differ in a later iteration.
    HarmlessNow,
    /// The stale copy has newer values in other bytes, which the update would overwrite.
    Harmful,
}

impl WholeUpdateEffect {
    pub fn from_stale_read(detail: &FindingDetail, machine: &Machine) -> Option<Self> {
        let &FindingDetail::Hazard(Hazard::Stale { reader, loss_site, mapping, .. }) = detail else {
            return None;
        };
        if let Some(loss_site) = loss_site {
            return Some(if machine.has_freed_incomplete_copy(loss_site) { Self::Harmful } else { Self::Harmless });
        }
        let (host, device) =
            mapping.map(|mapping| (mapping.host, Span::new(mapping.device_address, mapping.host.len)))?;
        let (reader_copy, writer_copy) = if reader == MemorySpace::Host { (host, device) } else { (device, host) };
        Some(match machine.iter_valid_ranges(reader_copy).next() {
            None => Self::Harmless,
            Some(_) if machine.has_newer_data_than(reader_copy, writer_copy.start) => Self::Harmful,
            Some(_) => Self::HarmlessNow,
        })
    }
}

/// All occurrences of one kind at one source location. Every field but `count` and `ranks` describes the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: FindingKind,
    pub level: Level,
    pub site: Site,
    pub count: u64,
    /// In ascending order. It is empty if the job has one rank, or if the finding needs no execution.
    pub ranks: Vec<usize>,
    pub detail: FindingDetail,
    /// The variable as the user would write it, with subscripts where they are known: `conc(3,2)`.
    pub variable: Option<String>,
    /// The calls that led here, innermost first.
    pub stack: Vec<Site>,
    /// `Some` for a stale read.
    pub whole_update: Option<WholeUpdateEffect>,
}
