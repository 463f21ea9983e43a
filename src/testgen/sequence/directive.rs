//! Directives and their clauses.

use smallvec::SmallVec;

use super::{ClauseKeyword, DataReference, DeviceTypeClause, KernelBug, KernelOptions};

/// A data clause. On `update`, `Copyin` represents `device` and `Copyout` represents `self`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SequenceClause {
    pub keyword: ClauseKeyword,
    pub data: DataReference,
    pub modifier: Option<ClauseModifier>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ClauseModifier {
    Zero,
    Always,
    Alwaysin,
    Alwaysout,
    Readonly,
    Capture,
}

impl ClauseModifier {
    /// Whether `keyword` accepts this modifier (CL-17). `is_structured` is false on `enter data` and `exit data`.
    pub fn applies_to(self, keyword: ClauseKeyword, is_structured: bool) -> bool {
        use ClauseKeyword::*;
        match self {
            Self::Zero => keyword == Create || keyword == Copyout && is_structured,
            Self::Always => matches!(keyword, Copy | Copyin | Copyout),
            Self::Alwaysin => matches!(keyword, Copy | Copyin),
            Self::Alwaysout => matches!(keyword, Copy | Copyout),
            Self::Readonly => keyword == Copyin && is_structured,
            Self::Capture => matches!(keyword, Copy | Copyin | Copyout | Create) && is_structured,
        }
    }
}

/// The argument of `if` or `self`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub value: bool,
    /// Whether it is a comparison with the variable `one`, which a compiler cannot fold.
    pub is_variable: bool,
}

impl SequenceClause {
    pub fn new(keyword: ClauseKeyword, data: impl Into<DataReference>) -> Self {
        Self { keyword, data: data.into(), modifier: None }
    }

    pub fn is_reference_counted(&self) -> bool {
        self.keyword.is_reference_counted()
    }
}

/// Sets each element of `data` to `addend` plus its old value if `reads_old_value`, or else plus the sum of its indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayAssignment {
    pub data: DataReference,
    pub addend: i64,
    pub reads_old_value: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ComputeConstruct {
    Parallel,
    Kernels,
    Serial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SequenceDirectiveKind {
    /// The region extends to the matching [`SequenceStatement::End`].
    Data,
    Compute(ComputeConstruct, ArrayAssignment),
    EnterData,
    ExitData {
        finalize: bool,
    },
    Update {
        if_present: bool,
    },
    Wait,
}

impl SequenceDirectiveKind {
    pub fn is_structured(self) -> bool {
        matches!(self, Self::Data | Self::Compute(..))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitTarget {
    AllQueues,
    Queue(u8),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SequenceDirective {
    pub kind: SequenceDirectiveKind,
    pub clauses: SmallVec<SequenceClause, 3>,
    pub condition: Option<Condition>,
    pub queue: Option<u8>,
    pub wait: Option<WaitTarget>,
    /// Whether it is exported as a call to the runtime routine for its only clause.
    pub is_routine_call: bool,
    /// It has the default value unless the directive is a compute construct.
    pub kernel: KernelOptions,
    /// The model ignores it, so it must be set only in a planted bug.
    pub kernel_bug: Option<KernelBug>,
}

impl SequenceDirective {
    pub fn new(kind: SequenceDirectiveKind, clauses: impl IntoIterator<Item = SequenceClause>) -> Self {
        Self {
            kind,
            clauses: clauses.into_iter().collect(),
            condition: None,
            queue: None,
            wait: None,
            is_routine_call: false,
            kernel: KernelOptions::default(),
            kernel_bug: None,
        }
    }

    /// Whether a false `if` or a true `self` keeps the directive from acting on the device.
    pub fn bypasses_device(&self) -> bool {
        self.condition.is_some_and(|condition| !condition.value)
            || self.kernel.self_condition.is_some_and(|condition| condition.value)
    }

    /// Returns the queue that applies on the simulated device (DEV-5).
    pub fn get_effective_queue(&self) -> Option<u8> {
        match self.kernel.find_device_type_clause() {
            Some(DeviceTypeClause::Async(queue)) => Some(queue),
            _ => self.queue,
        }
    }

    pub fn new_wait(target: WaitTarget) -> Self {
        Self { wait: Some(target), ..Self::new(SequenceDirectiveKind::Wait, []) }
    }

    /// Returns the name of the equivalent runtime routine.
    pub fn get_routine_name(&self) -> String {
        let stem = match (self.kind, self.clauses[0].keyword) {
            (SequenceDirectiveKind::Update { .. }, ClauseKeyword::Copyin) => "update_device",
            (SequenceDirectiveKind::Update { .. }, _) => "update_self",
            (_, keyword) => keyword.into(),
        };
        let finalize = if self.kind == (SequenceDirectiveKind::ExitData { finalize: true }) { "_finalize" } else { "" };
        format!("acc_{stem}{finalize}{}", if self.queue.is_some() { "_async" } else { "" })
    }
}
