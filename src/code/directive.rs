//! Directives, each with all its clauses. A `queue` holds an `async` value (ASY-10).

use accsim_sim::{Action, ClauseModifiers, GangRegion, Site, TransferDirection};

use super::{ArrayView, ParallelDefect, Slot, SlotVisitor};

/// The variable of a clause (BND-7).
#[derive(Clone, Debug)]
pub enum ClauseVariable {
    /// The elements of `view`, of whose dimensions only the first `rank` exist. The base is null for absent data.
    Data { view: ArrayView, rank: Slot },
    /// The target of the descriptor at this address (ATT-2).
    Descriptor(Slot),
    /// The target, of unknown size, of a pointer with this address and size in bytes.
    Pointer(Slot, u64),
    /// The pointers that are the elements of `view`, and their `targets`, outermost first.
    PointerArray { view: ArrayView, targets: Vec<PointerTarget> },
}

/// The section that each pointer of an array points to.
#[derive(Clone, Debug)]
pub struct PointerTarget {
    /// The first index, the length and the stride in bytes of each dimension, fastest first.
    pub dimensions: Vec<[Slot; 3]>,
    pub element_bytes: Slot,
}

impl PointerTarget {
    pub const POINTER_BYTES: u64 = 8;
}

/// One dimension of a section: its first element, counted from zero, and its length (BND-1, BND-2).
#[derive(Clone, Copy, Debug)]
pub struct SectionBounds {
    pub first: Slot,
    pub count: Slot,
    /// The lower bound of the array's dimension, if the section is checked against that dimension (SUB-1).
    pub checked_lower: Option<Slot>,
}

#[derive(Clone, Debug)]
pub struct ClauseCode {
    pub action: Action,
    pub modifiers: ClauseModifiers,
    pub variable: ClauseVariable,
    /// Empty for the whole variable (BND-5).
    pub bounds: Vec<SectionBounds>,
    /// `varPtrPtr`: the address and size of a pointer to attach.
    pub pointer: Option<(Slot, u64)>,
    pub origin: ClauseOrigin,
    pub site: Site,
}

#[derive(Clone, Copy, Debug)]
pub enum ClauseOrigin {
    Explicit,
    /// An explicit clause that names a pointer of C with no section (AMB-19).
    ExplicitPointer,
    Implicit,
    /// Applies only if this condition is false, which disables the visible clause at this site (AMB-18).
    ImplicitUnless(Slot, Site),
}

/// How a variable is bound if its data is not present on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AbsentDataPolicy {
    /// The host address is used (CL-6).
    Keep,
    NotPresent,
    /// The data is a pointer of C, whose copy gets the device address of its target (AMB-19).
    TranslatePointer,
    /// The data is copied, as for `firstprivate`.
    Copy,
    /// The host address is used, with a warning: a `declare` should have made the data present (AMB-12).
    Declared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceTypeSelector {
    Current,
    Host,
    Simulated,
    /// The type that `ACC_DEVICE_TYPE` names.
    Default,
    /// Every accelerator type. Selecting it does not change the current type.
    All,
    Unavailable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PortabilityWarning {
    /// IMP-8.
    ReductionWithoutClause,
    /// DEC-5: reported only where the host executes it.
    DeviceResidentOnHost,
    PrivateLoopVariable,
}

#[derive(Clone, Debug, strum::IntoStaticStr)]
pub enum DirectiveCode {
    /// If `queues` is empty, waits for all queues.
    Wait {
        device: Option<Slot>,
        queues: Vec<Slot>,
        queue: Slot,
    },
    /// The token is never zero.
    BeginRegion {
        token: Slot,
        clauses: Vec<ClauseCode>,
        queue: Slot,
    },
    /// Does nothing if `token` is zero, or its region has ended.
    EndRegion {
        token: Slot,
        queue: Slot,
    },
    EnterData {
        clauses: Vec<ClauseCode>,
        queue: Slot,
    },
    ExitData {
        clauses: Vec<ClauseCode>,
        finalize: bool,
        queue: Slot,
    },
    Update {
        clauses: Vec<(TransferDirection, ClauseCode)>,
        if_present: bool,
        queue: Slot,
    },
    /// Starts a compute region with `gangs` in each dimension, on the device if `offload` is nonzero.
    /// `gang_total` receives the number of gangs that run. A count of zero is unspecified.
    BeginCompute {
        gang_total: Slot,
        offload: Slot,
        gangs: [Slot; 3],
        is_serial: bool,
        /// `Some` if the gangs could race other than in one loop.
        gang_region: Option<GangRegion>,
        queue: Slot,
    },
    EndCompute,
    /// Translates the address of `variable` for the active compute region, or else for the current device.
    /// `bounds` are those of the visible clause, and select the mapping (IMP-11).
    Bind {
        to: Slot,
        variable: ClauseVariable,
        bounds: Vec<SectionBounds>,
        absent: AbsentDataPolicy,
    },
    /// Copies the host's `variable` for the active region. Without `copies_data`, only its descriptor is copied.
    Stage {
        to: Slot,
        variable: ClauseVariable,
        bounds: Vec<SectionBounds>,
        copies_data: bool,
    },
    /// The device address for `host_data`. A descriptor is rewritten at `scratch` (BND-8).
    UseDevice {
        to: Slot,
        variable: ClauseVariable,
        scratch: Slot,
        if_present: bool,
    },
    /// `init` and `set` (DEV-1, DEV-3).
    SelectDevice {
        device_type: DeviceTypeSelector,
        number: Option<Slot>,
        default_async: Option<Slot>,
    },
    Shutdown {
        device_type: DeviceTypeSelector,
        number: Option<Slot>,
    },
    /// Checks a gang's private array in the gang loop that follows (EXE-13). `address` is in it, or that of its descriptor.
    CheckPrivateArray {
        address: Slot,
        is_descriptor: bool,
    },
    /// Makes the `len` bytes at `address` a temporary of each iteration in the active `kernels` region.
    PrivatizeScalar {
        address: Slot,
        len: u64,
    },
    Warn(PortabilityWarning),
    /// Counts an execution of a directive, for `--coverage`.
    Count {
        counter: usize,
    },
    ReportDefect(ParallelDefect),
}

impl ClauseVariable {
    /// The address that represents the variable in the program: that of its descriptor or pointer, if it has one.
    pub fn get_address_slot(&self) -> Slot {
        match *self {
            Self::Data { ref view, .. } | Self::PointerArray { ref view, .. } => view.base,
            Self::Descriptor(address) | Self::Pointer(address, _) => address,
        }
    }

    fn visit_slots(&mut self, visitor: &mut impl SlotVisitor) {
        match self {
            Self::Data { view, rank } => {
                view.visit_slots(visitor);
                visitor.visit_reads([rank]);
            }
            Self::Descriptor(address) | Self::Pointer(address, _) => visitor.visit_reads([address]),
            Self::PointerArray { view, targets } => {
                view.visit_slots(visitor);
                for PointerTarget { dimensions, element_bytes } in targets {
                    visitor.visit_reads(dimensions.iter_mut().flatten().chain([element_bytes]));
                }
            }
        }
    }
}

#[inline]
fn visit_section_slots(variable: &mut ClauseVariable, bounds: &mut [SectionBounds], visitor: &mut impl SlotVisitor) {
    variable.visit_slots(visitor);
    for SectionBounds { first, count, checked_lower } in bounds {
        visitor.visit_reads([first, count]);
        visitor.visit_reads(checked_lower);
    }
}

impl ClauseCode {
    fn visit_slots(&mut self, visitor: &mut impl SlotVisitor) {
        visit_section_slots(&mut self.variable, &mut self.bounds, visitor);
        visitor.visit_reads(self.pointer.as_mut().map(|pointer| &mut pointer.0));
        if let ClauseOrigin::ImplicitUnless(condition, _) = &mut self.origin {
            visitor.visit_reads([condition]);
        }
    }
}

impl DirectiveCode {
    pub(super) fn visit_slots(&mut self, visitor: &mut impl SlotVisitor) {
        match self {
            Self::Wait { device, queues, queue } => visitor.visit_reads(queues.iter_mut().chain(device).chain([queue])),
            Self::BeginRegion { token, clauses, queue } => {
                clauses.iter_mut().for_each(|clause| clause.visit_slots(visitor));
                visitor.visit_reads([queue]);
                visitor.visit_writes([token]);
            }
            Self::EndRegion { token, queue } => visitor.visit_reads([token, queue]),
            Self::EnterData { clauses, queue } | Self::ExitData { clauses, queue, .. } => {
                clauses.iter_mut().for_each(|clause| clause.visit_slots(visitor));
                visitor.visit_reads([queue]);
            }
            Self::Update { clauses, queue, .. } => {
                clauses.iter_mut().for_each(|(_, clause)| clause.visit_slots(visitor));
                visitor.visit_reads([queue]);
            }
            Self::BeginCompute { gang_total: total, offload, gangs: [x, y, z], queue, .. } => {
                visitor.visit_reads([x, y, z, offload, queue]);
                visitor.visit_writes([total]);
            }
            Self::Bind { to, variable, bounds, .. } | Self::Stage { to, variable, bounds, .. } => {
                visit_section_slots(variable, bounds, visitor);
                visitor.visit_writes([to]);
            }
            Self::UseDevice { to, variable, scratch, .. } => {
                variable.visit_slots(visitor);
                visitor.visit_reads([scratch]);
                visitor.visit_writes([to]);
            }
            Self::SelectDevice { number, default_async, .. } => {
                visitor.visit_reads(number.iter_mut().chain(default_async))
            }
            Self::Shutdown { number, .. } => visitor.visit_reads(number),
            Self::PrivatizeScalar { address, .. } | Self::CheckPrivateArray { address, .. } => {
                visitor.visit_reads([address])
            }
            Self::EndCompute | Self::Count { .. } | Self::Warn(_) | Self::ReportDefect(_) => {}
        }
    }
}
