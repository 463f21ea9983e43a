//! The bugs that are planted by adding code to a valid compute construct. Each is wrong whatever the data is.

use super::{ComputeConstruct, LevelClause, SequenceDirective, SequenceDirectiveKind, SequenceStatement};
use crate::diagnostics::FindingKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelBug {
    /// The loop calls `MPI_Wtime`.
    HostLibraryCall,
    /// The loop calls the routine `get_offset`, which reads the global `offset`. That is in no `declare` directive.
    UndeclaredVariable,
    /// The loop calls the routine `get_offset`, and `routine_level` is not below `loop_level`.
    RoutineLevel { loop_level: LevelClause, routine_level: LevelClause },
    /// A second gang loop clears the elements in reverse order.
    SecondGangLoop,
    /// The loop assigns each element to the global `total`, which is in `reduction(+:total)`.
    AssignedReduction,
}

impl KernelBug {
    pub fn get_finding_kind(self) -> FindingKind {
        match self {
            Self::HostLibraryCall => FindingKind::MissingRoutine,
            Self::UndeclaredVariable => FindingKind::MissingDeclare,
            Self::RoutineLevel { .. } => FindingKind::InvalidNesting,
            Self::SecondGangLoop => FindingKind::GangRace,
            Self::AssignedReduction => FindingKind::InvalidReduction,
        }
    }

    /// A race needs two iterations that run concurrently on the device. A compiler rejects the other bugs anywhere.
    pub fn applies_to(self, directive: &SequenceDirective) -> bool {
        let SequenceDirectiveKind::Compute(construct, body) = directive.kind else { return false };
        if body.data.name.get_rank() > 1 {
            return false;
        }
        !matches!(self, Self::SecondGangLoop | Self::AssignedReduction)
            || construct == ComputeConstruct::Parallel && !directive.bypasses_device() && body.data.count_elements() > 1
    }

    /// The level clause of the `routine` directive of `get_offset`, if the loop calls that.
    pub fn format_routine_level(self) -> Option<String> {
        match self {
            Self::UndeclaredVariable => Some("seq".into()),
            Self::RoutineLevel { routine_level, .. } => Some(routine_level.to_string()),
            _ => None,
        }
    }
}

/// A program has at most one.
pub fn find_kernel_bug(statements: &[SequenceStatement]) -> Option<KernelBug> {
    statements.iter().find_map(|statement| match statement {
        SequenceStatement::Directive(directive) => directive.kernel_bug,
        _ => None,
    })
}
