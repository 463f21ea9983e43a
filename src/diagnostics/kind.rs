//! The kinds of finding, and the severity of each.

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum FindingKind {
    NotPresent,
    PartiallyPresent,
    AlreadyPresent,
    InvalidDataSection,
    InvalidNullPointer,
    InvalidArgument,
    InvalidAsync,
    OutOfMemory,
    DeviceUnavailable,
    OutOfBounds,
    HostPointerOnDevice,
    DevicePointerOnHost,
    DanglingDevicePointer,
    UseAfterFree,
    ProgramError,
    StaleHost,
    StaleDevice,
    Uninitialized,
    FreedWhileMapped,
    AsyncRace,
    LoopRace,
    GangRace,
    InvalidReduction,
    ReadonlyWrite,
    LostWrite,
    MissingRoutine,
    MissingDeclare,
    InvalidNesting,
    Deadlock,
    Nonportable,
    LeakedMapping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Warning,
    Error,
}

/// What a kind of finding does to a run by default.
#[derive(PartialEq, Eq)]
enum Severity {
    /// The run cannot continue.
    Fatal,
    /// The run continues, and its exit status is 1.
    Error,
    Warning,
}

impl FindingKind {
    fn get_severity(self) -> Severity {
        match self {
            Self::NotPresent
            | Self::PartiallyPresent
            | Self::AlreadyPresent
            | Self::InvalidNullPointer
            | Self::InvalidArgument
            | Self::InvalidAsync
            | Self::OutOfMemory
            | Self::DeviceUnavailable
            | Self::OutOfBounds
            | Self::HostPointerOnDevice
            | Self::DevicePointerOnHost
            | Self::DanglingDevicePointer
            | Self::UseAfterFree
            | Self::ProgramError => Severity::Fatal,
            Self::StaleHost
            | Self::StaleDevice
            | Self::Uninitialized
            | Self::InvalidDataSection
            | Self::FreedWhileMapped
            | Self::AsyncRace
            | Self::LoopRace
            | Self::GangRace
            | Self::InvalidReduction
            | Self::ReadonlyWrite
            | Self::LostWrite
            | Self::MissingRoutine
            | Self::MissingDeclare
            | Self::InvalidNesting
            | Self::Deadlock => Severity::Error,
            Self::Nonportable | Self::LeakedMapping => Severity::Warning,
        }
    }

    /// Whether a finding of this kind ends the run, so that `--allow` cannot suppress it.
    pub fn ends_run(self) -> bool {
        self.get_severity() == Severity::Fatal
    }

    pub fn default_level(self) -> Level {
        if self.get_severity() == Severity::Warning { Level::Warning } else { Level::Error }
    }
}
