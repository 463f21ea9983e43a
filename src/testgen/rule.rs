//! The rules of the specification that a generated program can exercise.

use enumset::{EnumSet, EnumSetType};

macro_rules! define_rules {
    ($($name:ident $id:literal $section:literal $summary:literal,)*) => {
        #[derive(Debug, EnumSetType, PartialOrd, Ord, strum::Display, strum::VariantArray)]
        pub enum SpecRule {
            $(#[strum(serialize = $id)] $name,)*
        }

        impl SpecRule {
            /// Returns the section number in OpenACC 3.3, unless the text names another version.
            pub fn get_section(self) -> &'static str {
                match self {
                    $(Self::$name => $section,)*
                }
            }

            pub fn get_summary(self) -> &'static str {
                match self {
                    $(Self::$name => $summary,)*
                }
            }
        }
    };
}

define_rules! {
    Contained "PRES-2" "2.6.7" "data is present if one entry contains all of it, under any alias",
    AlreadyPresent "REF-2" "2.7.2" "entry on present data only increments a counter",
    ExitAtZero "REF-3" "2.7.8" "exit does nothing if its counter is zero",
    StillReferenced "REF-4" "2.7.8" "exit neither copies nor frees while a counter is above zero",
    LastReference "REF-5" "2.7.8" "the clause that releases the last reference decides whether to copy",
    Finalize "REF-6" "2.6.6" "`finalize` sets the dynamic counter to zero",
    LastThroughSubrange "REF-7" "2.7.8" "a last release through a subrange copies that subrange and frees the entry",
    Copy "CL-1" "2.7.6" "`copy`",
    Copyin "CL-2" "2.7.7" "`copyin` on a construct",
    Copyout "CL-3" "2.7.8" "`copyout` on a construct",
    Create "CL-4" "2.7.9" "`create` on a construct",
    Present "CL-5" "2.7.5" "`present`",
    NoCreate "CL-6" "2.7.10" "`no_create`",
    EnterCopyin "CL-7" "2.7.7" "`enter data copyin`",
    EnterCreate "CL-8" "2.7.9" "`enter data create`",
    ExitCopyout "CL-9" "2.7.8" "`exit data copyout`",
    ExitDelete "CL-10" "2.7.11" "`exit data delete`",
    AttachClause "CL-12" "2.7.12" "`attach` and `detach` change no reference counter",
    Zero "CL-13" "2.7.9" "`zero` clears only what its clause allocates",
    Always "CL-15" "2.7 of 3.4" "`always` copies regardless of the counters",
    Repeated "CL-19" "2.7" "clauses of one directive on the same data act together",
    AttachAbsent "ATT-3" "2.7.2" "attach does nothing if the pointer or its target is absent",
    Attach "ATT-4" "2.7.2" "attach increments its counter, or sets the device pointer to the current target",
    Detach "ATT-7" "2.7.2" "detach does nothing if the pointer is absent or not attached, and restores it at zero",
    ParentReleased "ATT-10" "2.7.2" "releasing a parent detaches its members",
    RoutineOnMember "ATT-13" "3.2.18" "the data routines neither attach nor detach",
    DeclareInProcedure "DEC-1" "2.13" "`declare` in a procedure is a data region",
    DeclareInModule "DEC-2" "2.13" "`declare` in a module holds a reference for the whole run",
    Update "UPD-1" "2.14.4" "`update` always copies",
    UpdateAbsent "UPD-2" "2.14.4" "`if_present` skips absent data",
    FalseIf "IF-1" "2.6.6" "a false `if` suppresses a data directive",
    OnHost "IF-2" "2.5.6" "a false `if` or a true `self` runs a compute region on the host",
    Visible "IMP-1" "2.6.2" "a visible clause replaces the implicit one",
    Implicit "IMP-4" "2.6.2" "an aggregate with no visible clause gets `copy`, or `present` under `default(present)`",
    Queued "ASY-3" "2.16" "counters change immediately, and transfers are queued",
    WaitClause "ASY-7" "2.16.2" "a `wait` clause delays its directive's work",
    WaitDirective "ASY-8" "2.16.3" "`wait` blocks the host or a queue",
    OtherDevice "DEV-2" "2.6.7" "data actions apply to the current device",
    DeviceType "DEV-5" "2.4" "a clause after a matching `device_type` overrides the default one",
    Deviceptr "CL-11" "2.7.4" "`deviceptr` passes a device address on unchanged",
    Readonly "CL-14" "2.7.7" "`readonly` changes no action",
    Capture "CL-16" "2.7 of 3.4" "`capture` changes no action on a device with its own memory",
    UseDevice "HD-1" "2.8.1" "`use_device` gives host code the device address",
    UseHostAddress "HD-2" "2.8.2" "`host_data` keeps the host address under a false `if`, or if the data is absent",
    DeviceResident "DEC-5" "2.13.1" "`device_resident` data is present for the whole run",
    Link "DEC-6" "2.13.3" "`link` maps nothing",
    MapData "MAP-1" "3.2.21" "`acc_map_data` makes an entry over the program's device memory, and copies nothing",
    MappedExit "MAP-2" "3.2.21" "no exit ends an entry of `acc_map_data`",
    UnmapData "MAP-3" "3.2.22" "`acc_unmap_data` ends the entry, and neither copies nor frees",
    DeviceMemory "MAP-4" "3.2.16" "`acc_malloc` and the `acc_memcpy` routines change no entry",
    ImplicitScalar "IMP-5" "2.6.2" "a scalar with no visible clause gets `firstprivate`, or `copy` on `kernels`",
    ImplicitReduction "IMP-7" "2.6.2" "a reduction variable with no visible clause gets `copy`",
    DefaultNone "IMP-9" "2.6.2" "`default(none)` accepts a variable in a visible clause",
    Private "EXE-5" "2.5.13" "a private copy leaves its original unchanged",
    Reduction "EXE-6" "2.5.15" "the copies of a reduction variable are combined with its original",
}

impl SpecRule {
    /// Whether almost every program needs this rule, or an equivalent one, to copy data to and from the device.
    pub fn is_basic(self) -> bool {
        (Self::Copy..=Self::ExitDelete).contains(&self) && self != Self::NoCreate
            || matches!(self, Self::LastReference | Self::Implicit | Self::Visible | Self::Update)
    }
}

pub type SpecRuleSet = EnumSet<SpecRule>;
