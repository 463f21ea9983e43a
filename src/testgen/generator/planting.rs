//! Plants one bug in a program.

use strum::VariantArray;

use super::{MAX_ATTEMPTS, SequenceGenerator};
use crate::diagnostics::FindingKind;
use crate::testgen::choices::ChoiceSource;
use crate::testgen::sequence::*;
use crate::testgen::test_case::PlantedBug;

/// The bugs that can be planted at any statement. A leak is planted only at the end of a program.
pub const PLANTABLE_KINDS: [FindingKind; 14] = [
    FindingKind::NotPresent,
    FindingKind::PartiallyPresent,
    FindingKind::OutOfBounds,
    FindingKind::HostPointerOnDevice,
    FindingKind::DanglingDevicePointer,
    FindingKind::StaleHost,
    FindingKind::StaleDevice,
    FindingKind::Uninitialized,
    FindingKind::AsyncRace,
    FindingKind::MissingRoutine,
    FindingKind::MissingDeclare,
    FindingKind::InvalidNesting,
    FindingKind::GangRace,
    FindingKind::InvalidReduction,
];

impl<C: ChoiceSource> SequenceGenerator<'_, C> {
    pub fn plant_bug(&mut self, statement: SequenceStatement, kind: FindingKind) {
        self.planted_bug = Some(PlantedBug { statement_index: self.statements.len(), kind });
        self.statements.push(statement);
        self.model.skip_statement();
    }

    /// Plants the first proposal that is a bug of `required_kind`, or of any kind if that is `None`.
    pub fn try_plant_bug(&mut self, required_kind: Option<FindingKind>) {
        for _ in 0..MAX_ATTEMPTS {
            let proposal = match required_kind.and_then(|kind| self.choose_kernel_bug(kind)) {
                Some(bug) => self.propose_faulty_kernel(bug),
                None => self.propose_statement(),
            };
            if let Some(statement) = proposal
                && !statement.opens_scope()
                && let Some(kind) = self.model.classify_bug(&statement)
                && required_kind.is_none_or(|required| required == kind)
            {
                return self.plant_bug(statement, kind);
            }
        }
    }

    /// Returns `None` if a bug of `kind` arises from the data directives instead.
    fn choose_kernel_bug(&mut self, kind: FindingKind) -> Option<KernelBug> {
        let levels = LevelClause::VARIANTS;
        let loop_index = self.choices.choose_index(levels.len());
        let nesting = KernelBug::RoutineLevel {
            loop_level: levels[loop_index],
            routine_level: self.choose_element(&levels[loop_index..]),
        };
        let bugs = [
            KernelBug::HostLibraryCall,
            KernelBug::UndeclaredVariable,
            nesting,
            KernelBug::SecondGangLoop,
            KernelBug::AssignedReduction,
        ];
        bugs.into_iter().find(|bug| bug.get_finding_kind() == kind)
    }

    fn propose_faulty_kernel(&mut self, bug: KernelBug) -> Option<SequenceStatement> {
        let SequenceStatement::Directive(mut directive) = self.propose_compute_construct() else { return None };
        directive.kernel = KernelOptions::default();
        directive.kernel_bug = Some(bug);
        bug.applies_to(&directive).then_some(SequenceStatement::Directive(directive))
    }
}
