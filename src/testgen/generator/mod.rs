//! Proposes random statements, and keeps those that the model accepts.

mod kernel;
mod planting;
mod statement;

use smallvec::SmallVec;

use super::choices::ChoiceSource;
use super::feature::{Feature, FeatureSet};
use super::model::{ProgramModel, Rejection};
use super::sequence::*;
use super::test_case::{PlantedBug, TestCase};
use crate::diagnostics::FindingKind;
use planting::PLANTABLE_KINDS;

/// Bounds the proposals per directive, so that generation terminates for any choices.
const MAX_ATTEMPTS: usize = 20;

struct SequenceGenerator<'c, C> {
    choices: &'c mut C,
    features: FeatureSet,
    /// The arrays used outside procedures. A duplicate entry doubles the probability of its array.
    arrays: SmallVec<VariableName, 12>,
    records: SmallVec<VariableName, 4>,
    scalars: SmallVec<VariableName, 2>,
    calls_memory_routines: bool,
    model: ProgramModel,
    statements: Vec<SequenceStatement>,
    directive_count: usize,
    planted_bug: Option<PlantedBug>,
}

/// Generates about `directive_count` directives. The program is valid, except for one statement if `plants_bug`.
pub fn generate_case(
    choices: &mut impl ChoiceSource,
    directive_count: usize,
    allowed_features: FeatureSet,
    plants_bug: bool,
) -> TestCase {
    // Each program omits some features, so that combinations of the others occur more often.
    let mut features = FeatureSet::new();
    for feature in allowed_features {
        let is_enabled = if feature == Feature::Stale { !plants_bug } else { choices.choose_index(4) < 3 };
        if is_enabled {
            features.insert(feature);
        }
    }
    let mut generator = SequenceGenerator {
        choices,
        features,
        arrays: SmallVec::new(),
        records: SmallVec::new(),
        scalars: SmallVec::new(),
        calls_memory_routines: false,
        model: ProgramModel::new(features),
        statements: Vec::with_capacity(2 * directive_count + 16),
        directive_count: 0,
        planted_bug: None,
    };
    generator.generate_prologue();
    generator.generate_body(directive_count, plants_bug);
    generator.generate_epilogue(plants_bug);
    let SequenceGenerator { statements, model, planted_bug, .. } = generator;
    TestCase { statements, expected: model.into_expected_behavior(), planted_bug, features }
}

impl<C: ChoiceSource> SequenceGenerator<'_, C> {
    /// Returns true with probability `1 / denominator`.
    fn sample_bool(&mut self, denominator: usize) -> bool {
        self.choices.choose_index(denominator) == denominator - 1
    }

    /// Returns true with probability `1 / denominator` if `feature` is enabled.
    fn sample_feature(&mut self, feature: Feature, denominator: usize) -> bool {
        self.features.contains(feature) && self.sample_bool(denominator)
    }

    fn choose_element<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.choices.choose_index(options.len())]
    }

    /// Appends `statement` if the model accepts it, preceded by any wait that it needs.
    fn try_append(&mut self, mut statement: SequenceStatement) -> bool {
        loop {
            match self.model.apply_statement(&statement) {
                Ok(()) => break,
                Err(Rejection::Unordered(queue)) => self.order_after_queue(&mut statement, queue),
                Err(Rejection::Bug(FindingKind::AsyncRace)) => {
                    self.try_append_directive(SequenceDirective::new_wait(WaitTarget::AllQueues));
                }
                Err(_) => return false,
            }
        }
        self.directive_count += statement.count_directives();
        self.statements.push(statement);
        true
    }

    fn try_append_directive(&mut self, directive: SequenceDirective) -> bool {
        self.try_append(SequenceStatement::Directive(directive))
    }

    /// Orders `statement` after the work on `queue`, with a `wait` clause or a `wait` directive.
    fn order_after_queue(&mut self, statement: &mut SequenceStatement, queue: u8) {
        let target = if self.sample_bool(4) { WaitTarget::AllQueues } else { WaitTarget::Queue(queue) };
        let mut wait = SequenceDirective::new_wait(target);
        if let SequenceStatement::Directive(directive) = statement {
            let accepts_clause = !directive.is_routine_call
                && directive.kind != SequenceDirectiveKind::Data
                && !directive.bypasses_device();
            if accepts_clause && directive.wait.is_none() && self.sample_bool(2) {
                directive.wait = Some(target);
                return;
            }
            wait.queue = directive.get_effective_queue().filter(|_| self.sample_bool(2));
        }
        self.try_append_directive(wait);
    }

    /// Selects the variables and initializes them.
    fn generate_prologue(&mut self) {
        use VariableName::*;
        let first_target = self.choices.choose_index(VariableName::POINTER_TARGETS.len());
        self.arrays.extend(VariableName::POINTER_TARGETS.into_iter().cycle().skip(first_target).take(2));
        if self.sample_feature(Feature::Declare, 3) {
            let name = self.choose_element(&[G, G, E, L, D]);
            self.arrays.push(name);
        }
        if self.sample_feature(Feature::Ranks, 2) {
            let name = self.choose_element(&[M, M, W]);
            self.arrays.push(name);
        }
        if self.features.contains(Feature::Scalars) {
            self.scalars.push(V);
            if self.sample_bool(4) {
                self.scalars.push(U);
            }
        }
        self.calls_memory_routines = self.sample_feature(Feature::Memory, 2);
        if self.sample_feature(Feature::Members, 3) {
            self.arrays.push(Rq);
            self.records.push(R);
        }
        for name in self.list_variables().into_iter().filter(|&name| name != E) {
            let assignment =
                ArrayAssignment { data: name.into(), addend: self.choose_addend(), reads_old_value: false };
            self.try_append(SequenceStatement::Assign(assignment));
        }
        if self.sample_feature(Feature::Pointers, 2) {
            self.arrays.push(P);
            let association = self.propose_association(P);
            self.try_append(association);
        }
        if self.sample_feature(Feature::Members, 2) {
            self.arrays.extend([Sp; 2]);
            self.records.push(S);
            let association = self.propose_association(Sp);
            self.try_append(association);
            if self.sample_feature(Feature::Nested, 2) {
                self.arrays.extend([Thp; 2]);
                self.records.extend([T, Th]);
            }
        }
        // Most uses of a member require its parent to be present.
        for record in self.records.clone() {
            if self.features.contains(Feature::Dynamic) && !self.sample_bool(4) {
                let clause = SequenceClause::new(ClauseKeyword::Copyin, record);
                self.try_append_directive(SequenceDirective::new(SequenceDirectiveKind::EnterData, [clause]));
            }
        }
    }

    /// Lists the arrays and the scalars that own their storage.
    fn list_variables(&self) -> VariableSet {
        let owns_storage = |&name: &VariableName| name == VariableName::Rq || !name.is_pointer();
        self.arrays.iter().chain(&self.scalars).copied().filter(owns_storage).collect()
    }

    fn choose_pointer_target(&mut self) -> VariableName {
        self.arrays[self.choices.choose_index(2)]
    }

    fn propose_association(&mut self, pointer: VariableName) -> SequenceStatement {
        SequenceStatement::Associate { pointer, target: self.choose_pointer_target() }
    }

    fn generate_body(&mut self, total_count: usize, plants_bug: bool) {
        // Reserves directives for the epilogue, which releases the remaining references.
        let body_count = total_count - total_count / 8;
        let preferred_kind = self.choose_element(&PLANTABLE_KINDS);
        let min_count_before_bug = self.choices.choose_index(body_count.clamp(1, 256)) / 2;
        for _ in 0..body_count * MAX_ATTEMPTS {
            if self.directive_count >= body_count {
                break;
            }
            let is_appended = self.propose_statement().is_some_and(|statement| self.try_append(statement));
            if is_appended && plants_bug && self.planted_bug.is_none() && self.directive_count >= min_count_before_bug {
                // Only `preferred_kind` is accepted in the first 7/8 of the body, so that rare kinds occur too.
                self.try_plant_bug((self.directive_count * 8 < body_count * 7).then_some(preferred_kind));
            }
        }
    }

    /// Closes every scope, releases every reference, and prints the initialized host elements.
    fn generate_epilogue(&mut self, plants_bug: bool) {
        while self.model.scope_depth() > 0 {
            if !self.try_append(SequenceStatement::End) {
                self.remove_last_statement();
            }
        }
        if self.model.has_pending_work() {
            self.try_append_directive(SequenceDirective::new_wait(WaitTarget::AllQueues));
        }
        self.free_buffer();
        let current_device = self.model.current_device();
        for device in (0..DEVICE_COUNT).map(|offset| (current_device + offset) % DEVICE_COUNT) {
            if device != current_device && self.model.has_dynamic_references(device) {
                self.try_append(SequenceStatement::SetDevice(device));
            }
            self.release_dynamic_references();
        }
        if plants_bug && self.planted_bug.is_none() {
            let keyword = self.choose_element(&[ClauseKeyword::Copyin, ClauseKeyword::Create]);
            let clause = SequenceClause::new(keyword, self.arrays[0]);
            let directive = SequenceDirective::new(SequenceDirectiveKind::EnterData, [clause]);
            self.plant_bug(SequenceStatement::Directive(directive), FindingKind::LeakedMapping);
        }
        for name in self.list_variables() {
            let mut start = 0;
            for chunk in self.model.get_initialized_mask(name).chunk_by(|left, right| left == right) {
                let range = ElementRange { start, end: start + chunk.len() };
                self.try_append(SequenceStatement::Print(DataReference::from_range(name, range)));
                start = range.end;
            }
        }
    }

    fn free_buffer(&mut self) {
        if let Some(data) = self.model.find_mapped_data() {
            self.try_append(SequenceStatement::Memory(MemoryCall { routine: MemoryRoutine::Unmap, data }));
        }
        if self.model.has_buffer() {
            let call = MemoryCall { routine: MemoryRoutine::Free, data: VariableName::A.into() };
            self.try_append(SequenceStatement::Memory(call));
        }
    }

    /// Backtracks by one statement, because the model rejects the end of the current scope.
    fn remove_last_statement(&mut self) {
        let mut statements = std::mem::take(&mut self.statements);
        // Also removes the `End` and `wait` statements of the epilogue, or backtracking would not terminate.
        while let Some(
            SequenceStatement::End
            | SequenceStatement::Directive(SequenceDirective { kind: SequenceDirectiveKind::Wait, .. }),
        ) = statements.pop()
        {}
        self.planted_bug.take_if(|bug| bug.statement_index >= statements.len());
        self.model = ProgramModel::new(self.features);
        for (index, statement) in statements.iter().enumerate() {
            if self.planted_bug.is_some_and(|bug| bug.statement_index == index) {
                self.model.skip_statement();
            } else {
                self.model.apply_statement(statement).expect("the model accepted the same prefix before");
            }
        }
        self.statements = statements;
    }

    /// Releases members before their parents, as a deep copy does, and `r%q` again in case that was rejected.
    fn release_dynamic_references(&mut self) {
        use VariableName::*;
        for name in [Rq, Sp, Th, T, S, R, A, B, C, G, E, L, M, W, U, V, Rq] {
            if !self.arrays.contains(&name) && !self.records.contains(&name) && !self.scalars.contains(&name) {
                continue;
            }
            let entries: SmallVec<_, 4> = self.model.iter_entries(name).filter(|&(_, count)| count > 0).collect();
            for (data, reference_count) in entries {
                let keyword = if name.is_record() { ClauseKeyword::Delete } else { ClauseKeyword::Copyout };
                let finalize = reference_count > 1 && self.features.contains(Feature::Finalize);
                let kind = SequenceDirectiveKind::ExitData { finalize };
                for _ in 0..if finalize { 1 } else { reference_count } {
                    self.try_append_directive(SequenceDirective::new(kind, [SequenceClause::new(keyword, data)]));
                }
            }
        }
    }
}
