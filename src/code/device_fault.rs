//! The faults of device code that need no execution: what a GPU compiler or linker rejects.

use std::fmt;

use accsim_sim::Site;

/// A level of parallelism (2.9, 2.15.1). Code that may use one level may use all lesser ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParallelismLevel {
    Seq,
    Vector,
    Worker,
    /// With its `dim` argument, from 1 to 3.
    Gang(u8),
}

/// The clause that names the level.
impl fmt::Display for ParallelismLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seq => f.write_str("seq"),
            Self::Vector => f.write_str("vector"),
            Self::Worker => f.write_str("worker"),
            Self::Gang(1) => f.write_str("gang"),
            Self::Gang(dimension) => write!(f, "gang(dim:{dimension})"),
        }
    }
}

/// What restricts the levels of parallelism at a point of device code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LevelLimit {
    /// An enclosing loop, with the least of its levels. Only lesser levels are allowed.
    Loop(ParallelismLevel),
    /// The `routine` directive of the enclosing procedure.
    Routine(ParallelismLevel),
    /// The call that gives the enclosing procedure an implicit `routine seq` directive.
    ImplicitRoutine,
}

impl LevelLimit {
    pub fn allows_level(self, level: ParallelismLevel) -> bool {
        match self {
            Self::Loop(limit) => level < limit,
            Self::Routine(limit) => level <= limit,
            Self::ImplicitRoutine => level == ParallelismLevel::Seq,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceFaultKind {
    /// RTN-2: the callee's definition is in another file, or in no input, and has no `routine` directive.
    MissingRoutine { definition: Option<Site>, has_other_directive: bool },
    /// RTN-3: the callee has no `routine` directive, and is in another program unit of the same file.
    RoutineInOtherProgramUnit { definition: Site },
    /// RTN-4: a `routine` directive names no level.
    RoutineWithoutLevel,
    /// RTN-5: a loop, or a call if the fault has a name, uses `level` where `limit` does not allow it.
    InvalidNesting { level: ParallelismLevel, limit: LevelLimit, limit_site: Site },
    /// DEC-7: a device procedure uses a static variable that is in no `declare` directive.
    MissingDeclare { declaration: Site, is_local: bool, implying_call: Option<Site> },
    /// IMP-9: a compute construct under `default(none)` uses a variable that is in no visible clause.
    MissingClause { construct: Site },
    /// RTN-6.
    Stop,
    /// RTN-6.
    DynamicDispatch,
    /// RTN-6.
    IndirectCall,
    /// RTN-6: a call of a C function that only the host's library has.
    HostLibraryCall,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceFault {
    pub kind: DeviceFaultKind,
    pub site: Site,
    /// The procedure or the variable that the fault is about.
    pub name: Option<String>,
}
