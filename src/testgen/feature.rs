//! The optional language features of generated programs.

use enumset::{EnumSet, EnumSetType, enum_set, enum_set_complement};

#[derive(Debug, EnumSetType, strum::Display, strum::EnumString, clap::ValueEnum)]
#[strum(serialize_all = "kebab-case")]
pub enum Feature {
    /// `data` constructs
    Regions,
    /// `enter data` and `exit data`
    Dynamic,
    /// `finalize`
    Finalize,
    /// `update`, with and without `if_present`
    Update,
    /// `if` clauses
    If,
    /// `no_create`
    NoCreate,
    /// Array sections
    Sections,
    /// Aliases through a pointer
    Pointers,
    /// Aliases through a dummy argument
    Procedures,
    /// Pointer and allocatable members, with `attach` and `detach`
    Members,
    /// A member of a member
    Nested,
    /// `declare`, in a module and in procedures
    Declare,
    /// Two queues, and each kind of `wait`
    Async,
    /// The data routines
    Routines,
    /// Reads of stale host or device values
    Stale,
    /// Loop steps and bounds, levels, schedules, launch sizes and a separate `loop` directive
    Loops,
    /// `tile`
    Tile,
    /// Arrays of rank 2 and 3, and `collapse`
    Ranks,
    /// Scalars in data clauses and in kernels
    Scalars,
    /// `private` and `firstprivate` scalars
    Private,
    /// `reduction` of a scalar
    Reductions,
    /// `atomic` on a scalar
    Atomics,
    /// Conditions and steps that are not constants
    RunTime,
    /// `default(none)` and `default(present)`
    Default,
    /// `host_data` and `deviceptr` in a procedure call
    HostData,
    /// `self` on compute constructs (OpenACC 2.7)
    #[strum(serialize = "self")]
    #[value(name = "self")]
    SelfClause,
    /// `device_type`, for an NVIDIA device
    DeviceType,
    /// `acc_malloc`, `acc_map_data`, `acc_memcpy_*` and `acc_attach`
    Memory,
    /// The modifiers `readonly` (OpenACC 2.7) and `capture` (3.4)
    Modifiers,
    /// The `zero` modifier (OpenACC 3.0)
    Zero,
    /// The modifiers `always`, `alwaysin` and `alwaysout` (OpenACC 3.4)
    Always,
    /// A second device
    Devices,
    /// Cases that the specification leaves ambiguous, with accsim's interpretation
    Doubtful,
}

pub type FeatureSet = EnumSet<Feature>;

const NONPORTABLE_FEATURES: FeatureSet = enum_set!(
    Feature::SelfClause
        | Feature::DeviceType
        | Feature::Memory
        | Feature::Modifiers
        | Feature::Zero
        | Feature::Always
        | Feature::Devices
        | Feature::Doubtful
);

/// The features that GCC 12 and flang 22 accept, one GPU can run, and the specification defines unambiguously.
pub const PORTABLE_FEATURES: FeatureSet = enum_set_complement!(NONPORTABLE_FEATURES);

const INCONCLUSIVE_FEATURES: FeatureSet = enum_set!(Feature::Stale | Feature::Doubtful);

/// The features whose programs have no finding and one meaning, so that any change by a pass is a bug.
pub const PASS_FEATURES: FeatureSet = enum_set_complement!(INCONCLUSIVE_FEATURES);

/// The features that flang 22 rejects unless accsim rewrites the source.
pub const FLANG_REJECTED_FEATURES: FeatureSet = enum_set!(Feature::Always | Feature::Modifiers);
