//! A parsed directive.

use smol_str::SmolStr;

use crate::frontend::source::SourcePosition;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BaseLanguage {
    C,
    Fortran,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub text: SmolStr,
    pub position: SourcePosition,
}

#[derive(Clone, Debug)]
pub struct Directive {
    pub kind: DirectiveKind,
    pub position: SourcePosition,
    /// The parenthesized argument of `wait`, `cache` or `routine` is the first clause.
    pub clauses: Vec<Clause>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display, strum::EnumIter, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum DirectiveKind {
    Parallel,
    Serial,
    Kernels,
    #[strum(serialize = "parallel loop")]
    ParallelLoop,
    #[strum(serialize = "serial loop")]
    SerialLoop,
    #[strum(serialize = "kernels loop")]
    KernelsLoop,
    Loop,
    Data,
    #[strum(serialize = "enter data")]
    EnterData,
    #[strum(serialize = "exit data")]
    ExitData,
    #[strum(serialize = "host_data")]
    HostData,
    Update,
    Wait,
    Cache,
    Atomic,
    Declare,
    Routine,
    Init,
    Shutdown,
    Set,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub position: SourcePosition,
    /// The names in the preceding `device_type` clause; empty if there is none.
    pub device_types: Vec<SmolStr>,
    /// The words before the colon, such as `zero`, `force` or a reduction operator.
    pub modifiers: Vec<SmolStr>,
    pub arguments: Vec<Argument>,
}

/// An expression, a variable, a name or `*`.
#[derive(Clone, Debug)]
pub struct Argument {
    /// For example `static` in `gang(static: 4)`.
    pub keyword: Option<SmolStr>,
    /// Never empty.
    pub tokens: Vec<Token>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum ClauseKind {
    Async,
    Attach,
    Auto,
    Bind,
    Capture,
    Collapse,
    #[strum(to_string = "copy", serialize = "pcopy", serialize = "present_or_copy")]
    Copy,
    #[strum(to_string = "copyin", serialize = "pcopyin", serialize = "present_or_copyin")]
    Copyin,
    #[strum(to_string = "copyout", serialize = "pcopyout", serialize = "present_or_copyout")]
    Copyout,
    #[strum(to_string = "create", serialize = "pcreate", serialize = "present_or_create")]
    Create,
    Default,
    DefaultAsync,
    Delete,
    Detach,
    Device,
    DeviceNum,
    DeviceResident,
    #[strum(to_string = "device_type", serialize = "dtype")]
    DeviceType,
    Deviceptr,
    Finalize,
    Firstprivate,
    Gang,
    /// Also `self` on `update`.
    Host,
    If,
    IfPresent,
    Independent,
    Link,
    NoCreate,
    Nohost,
    NumGangs,
    NumWorkers,
    Present,
    Private,
    Read,
    Reduction,
    #[strum(serialize = "self")]
    SelfCondition,
    Seq,
    Tile,
    Update,
    UseDevice,
    Vector,
    VectorLength,
    Wait,
    Worker,
    Write,
    /// The argument of the `cache` directive.
    Cache,
    /// The argument of the `routine` directive.
    Routine,
}

/// What the arguments of a clause are in the base language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentClass {
    Variable,
    Integer,
    Condition,
    /// A keyword, an identifier or a string, which is not evaluated.
    Name,
}

impl DirectiveKind {
    /// The compute construct that this directive is, or combines with `loop`.
    pub fn get_compute_kind(self) -> Option<Self> {
        match self {
            Self::Parallel | Self::ParallelLoop => Some(Self::Parallel),
            Self::Serial | Self::SerialLoop => Some(Self::Serial),
            Self::Kernels | Self::KernelsLoop => Some(Self::Kernels),
            _ => None,
        }
    }

    pub fn has_loop(self) -> bool {
        matches!(self, Self::Loop | Self::ParallelLoop | Self::SerialLoop | Self::KernelsLoop)
    }

    /// Whether the directive applies to the statement that follows it.
    pub fn is_construct(self) -> bool {
        self.get_compute_kind().is_some() || matches!(self, Self::Loop | Self::Data | Self::HostData | Self::Atomic)
    }
}

impl ClauseKind {
    pub fn get_argument_class(self) -> ArgumentClass {
        use ClauseKind::*;
        match self {
            Attach | Cache | Copy | Copyin | Copyout | Create | Delete | Detach | Device | DeviceResident
            | Deviceptr | Firstprivate | Host | Link | NoCreate | Present | Private | Reduction | UseDevice => {
                ArgumentClass::Variable
            }
            If | SelfCondition => ArgumentClass::Condition,
            Bind | Default | DeviceType | Routine => ArgumentClass::Name,
            _ => ArgumentClass::Integer,
        }
    }
}

impl Directive {
    pub fn find_clause(&self, kind: ClauseKind) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.kind == kind)
    }

    pub fn has_clause(&self, kind: ClauseKind) -> bool {
        self.find_clause(kind).is_some()
    }
}

impl Clause {
    pub fn has_modifier(&self, modifier: &str) -> bool {
        self.modifiers.iter().any(|name| name == modifier)
    }
}

impl Argument {
    pub fn get_position(&self) -> &SourcePosition {
        &self.tokens[0].position
    }

    /// The tokens without spaces.
    pub fn format_text(&self) -> String {
        self.tokens.iter().map(|token| token.text.as_str()).collect()
    }

    pub fn is_asterisk(&self) -> bool {
        matches!(&self.tokens[..], [only] if only.text == "*")
    }
}
