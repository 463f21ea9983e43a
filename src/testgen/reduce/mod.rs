//! Shrinks a failing program, preserving its validity and its symptom.

mod cause;
mod group;
pub mod ir;
mod simplification;

pub use cause::format_constructs;
pub use group::{FailingProgram, FailureGroup, group_by_cause, group_by_rules};

use super::export::ExportLanguage;
use super::feature::FeatureSet;
use super::mismatch::Mismatch;
use super::model::ProgramModel;
use super::rule::SpecRuleSet;
use super::sequence::*;
use super::test_case::TestCase;
use simplification::{list_simplifications, map_data_references};

#[derive(Clone)]
pub struct FailingCase {
    pub case: TestCase,
    pub mismatch: Mismatch,
}

/// `check_case` runs a candidate, which is always valid. An error from it aborts the reduction.
pub fn reduce_case<E>(
    original: FailingCase,
    check_case: impl FnMut(&TestCase) -> Result<Option<Mismatch>, E>,
) -> Result<FailingCase, E> {
    let mut reducer = CaseReducer { smallest: original, check_case, rejected_candidates: Vec::new() };
    loop {
        let previous = reducer.statements().to_vec();
        reducer.remove_chunks()?;
        reducer.simplify_statements()?;
        if reducer.statements() == previous {
            reducer.remove_directive_pair()?;
        }
        if reducer.statements() == previous {
            return Ok(reducer.smallest);
        }
    }
}

/// Removes the selected statements, their matching `End`s, and any statements that become invalid.
fn remove_statements(
    statements: &[SequenceStatement],
    features: FeatureSet,
    is_selected: impl Fn(usize) -> bool,
) -> Vec<SequenceStatement> {
    let mut model = ProgramModel::new(features);
    let mut kept_statements = Vec::new();
    let mut is_scope_kept = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        let is_candidate =
            if *statement == SequenceStatement::End { is_scope_kept.pop() == Some(true) } else { !is_selected(index) };
        let is_kept = is_candidate && model.apply_statement(statement).is_ok();
        if statement.opens_scope() {
            is_scope_kept.push(is_kept);
        }
        if is_kept {
            kept_statements.push(statement.clone());
        }
    }
    kept_statements
}

struct CaseReducer<F> {
    smallest: FailingCase,
    check_case: F,
    /// The candidates that did not reproduce the symptom, cached because running a compiler is slow.
    rejected_candidates: Vec<Vec<SequenceStatement>>,
}

impl<Error, F: FnMut(&TestCase) -> Result<Option<Mismatch>, Error>> CaseReducer<F> {
    fn statements(&self) -> &[SequenceStatement] {
        &self.smallest.case.statements
    }

    /// Replaces `smallest` with `statements` if they are valid and reproduce the symptom.
    fn try_candidate(&mut self, statements: Vec<SequenceStatement>) -> Result<bool, Error> {
        if statements == self.statements() || self.rejected_candidates.contains(&statements) {
            return Ok(false);
        }
        let Some(case) = TestCase::from_statements(statements, self.smallest.case.features) else { return Ok(false) };
        match (self.check_case)(&case)? {
            Some(mismatch) if mismatch.symptom == self.smallest.mismatch.symptom => {
                self.smallest = FailingCase { case, mismatch };
                Ok(true)
            }
            _ => {
                self.rejected_candidates.push(case.statements);
                Ok(false)
            }
        }
    }

    fn try_remove(&mut self, is_selected: impl Fn(usize) -> bool) -> Result<bool, Error> {
        self.try_candidate(remove_statements(self.statements(), self.smallest.case.features, is_selected))
    }

    fn remove_chunks(&mut self) -> Result<(), Error> {
        let mut chunk_len = self.statements().len().next_power_of_two() / 2;
        while chunk_len > 0 {
            let mut end = self.statements().len();
            while end > 0 {
                let start = end.saturating_sub(chunk_len);
                self.try_remove(|index| (start..end).contains(&index))?;
                end = start.min(self.statements().len());
            }
            chunk_len /= 2;
        }
        Ok(())
    }

    /// An `enter data` and its `exit data` may be removable only together.
    fn remove_directive_pair(&mut self) -> Result<(), Error> {
        let statements = self.statements();
        let indices: Vec<_> = (0..statements.len()).filter(|&index| statements[index].count_directives() > 0).collect();
        for (position, &second) in indices.iter().enumerate() {
            for &first in &indices[..position] {
                if self.try_remove(|index| index == first || index == second)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn simplify_statements(&mut self) -> Result<(), Error> {
        use VariableName::*;
        self.try_candidate(map_data_references(self.statements(), |data| data.section = None))?;
        self.try_rename(Thp, Sp)?;
        self.try_rename(Th, S)?;
        self.try_rename(U, V)?;
        for old_name in [Sp, Rq, P, G, E, L, D, W, M, C, B] {
            for new_name in VariableName::POINTER_TARGETS {
                if (new_name as usize) < old_name as usize {
                    self.try_rename(old_name, new_name)?;
                }
            }
        }
        for index in 0..self.statements().len() {
            while self.try_simplify_statement(index)? {}
        }
        Ok(())
    }

    fn try_rename(&mut self, old_name: VariableName, new_name: VariableName) -> Result<bool, Error> {
        self.try_candidate(map_data_references(self.statements(), |data| {
            if data.name == old_name {
                data.name = new_name;
            }
        }))
    }

    fn try_simplify_statement(&mut self, index: usize) -> Result<bool, Error> {
        for replacement in list_simplifications(&self.statements()[index]) {
            let mut statements = self.statements().to_vec();
            statements[index] = replacement;
            if self.try_candidate(statements)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl FailingCase {
    pub fn collect_rules(&self) -> SpecRuleSet {
        self.case.expected.statement_rules.iter().copied().flatten().collect()
    }

    /// Returns the source, preceded by a comment that describes the mismatch.
    pub fn format_report(&self, language: ExportLanguage) -> String {
        let has_run = !self.mismatch.is_pass_failure();
        let mut lines = self.mismatch.format_summary(has_run.then_some(&self.case.expected.output));
        lines.push(String::new());
        lines.push("On a device with its own memory, these rules of OpenACC 3.3 apply:".into());
        for rule in self.collect_rules() {
            lines.push(format!("  {rule} (section {}): {}", rule.get_section(), rule.get_summary()));
        }
        let comment: String = lines.iter().map(|line| language.format_comment(line)).collect();
        comment + &language.format_source(&self.case)
    }
}
