//! Reduces failing programs, and groups those that fail for one reason.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::cause::{Construct, ConstructSet, describe_program, describe_statement};
use super::{FailingCase, reduce_case, remove_statements};
use crate::testgen::mismatch::Mismatch;
use crate::testgen::{CaseId, ExportLanguage, SpecRuleSet, TestCase};

#[derive(Clone)]
pub struct FailingProgram {
    pub id: CaseId,
    pub language: ExportLanguage,
    pub failure: FailingCase,
}

pub struct FailureGroup {
    pub smallest: FailingProgram,
    /// It includes the ID of `smallest`.
    pub ids: Vec<CaseId>,
}

/// Runs a program. An error aborts the grouping.
pub trait CaseCheck<E>: Fn(&TestCase, ExportLanguage) -> Result<Option<Mismatch>, E> + Sync {}

impl<E, F: Fn(&TestCase, ExportLanguage) -> Result<Option<Mismatch>, E> + Sync> CaseCheck<E> for F {}

impl FailingProgram {
    fn count_statements(&self) -> usize {
        self.failure.case.statements.len()
    }

    fn collect_constructs(&self) -> ConstructSet {
        describe_program(&self.failure.case.statements)
    }

    fn reduce_to_group<E>(self, check: &impl CaseCheck<E>) -> Result<FailureGroup, E> {
        let Self { id, language, failure } = self;
        let failure = reduce_case(failure, |case| check(case, language))?;
        Ok(FailureGroup { smallest: Self { id, language, failure }, ids: vec![id] })
    }

    /// Whether the constructs of this reduced program suffice to cause the failure of `other`.
    fn subsumes_case(&self, other: &Self) -> bool {
        let [first, second] = [self, other].map(|program| &program.failure.mismatch);
        // One miscompilation has many symptoms.
        let has_same_symptom = first.symptom == second.symptom || !first.is_pass_failure() && !second.is_pass_failure();
        has_same_symptom && self.collect_constructs().is_subset(other.collect_constructs())
    }
}

impl FailureGroup {
    fn merge_group(&mut self, other: Self) {
        self.ids.extend(other.ids);
        self.ids.sort_unstable();
        self.ids.dedup();
    }
}

/// Reduces every program, and appends to `groups`. A group has one symptom, and the same rules and kernel options.
///
/// The basic rules are ignored, since they rarely cause a failure. After an error, `groups` has the earlier results.
pub fn group_by_rules<E>(
    programs: Vec<FailingProgram>,
    check: &impl CaseCheck<E>,
    groups: &mut Vec<FailureGroup>,
) -> Result<(), E> {
    let mut indices = BTreeMap::new();
    for program in programs {
        let mut group = program.reduce_to_group(check)?;
        let failure = &group.smallest.failure;
        let rules: SpecRuleSet = failure.collect_rules().iter().filter(|rule| !rule.is_basic()).collect();
        let options: ConstructSet =
            group.smallest.collect_constructs().iter().filter(|&construct| construct < Construct::Kernels).collect();
        let index = *indices.entry((failure.mismatch.symptom.clone(), rules, options)).or_insert(groups.len());
        match groups.get_mut(index) {
            None => groups.push(group),
            Some(existing) => {
                if group.smallest.count_statements() < existing.smallest.count_statements() {
                    std::mem::swap(existing, &mut group);
                }
                existing.merge_group(group);
            }
        }
    }
    Ok(())
}

/// Reduces one program for each cause, and appends to `groups`. After an error, `groups` has the earlier results.
///
/// Once a program is reduced, the statements that resemble its most specific one are removed from all programs. Those
/// that then agree join its group. The others have another cause, which the first may have hidden.
pub fn group_by_cause<E: Send>(
    mut pending: Vec<FailingProgram>,
    check: &impl CaseCheck<E>,
    groups: &mut Vec<FailureGroup>,
) -> Result<(), E> {
    while let Some(index) =
        (0..pending.len()).min_by_key(|&index| (pending[index].count_statements(), pending[index].id))
    {
        let program = pending.swap_remove(index);
        let mut group = program.reduce_to_group(check)?;
        let statements = &group.smallest.failure.case.statements;
        let pattern = statements.iter().map(describe_statement).max_by_key(ConstructSet::len).unwrap_or_default();
        let remainders: Result<Vec<_>, E> =
            pending.par_iter().map(|program| remove_pattern(program, pattern, check)).collect();
        if let Ok(remainders) = &remainders {
            let explained = pending.iter().zip(remainders).filter(|(_, remainder)| remainder.is_none());
            group.ids.extend(explained.map(|(program, _)| program.id));
            group.ids.sort_unstable();
        }
        insert_group(groups, group);
        pending = remainders?.into_iter().flatten().collect();
    }
    Ok(())
}

/// Removes the statements that have all constructs of `pattern`. Returns the program if it still fails.
fn remove_pattern<E>(
    program: &FailingProgram,
    pattern: ConstructSet,
    check: &impl CaseCheck<E>,
) -> Result<Option<FailingProgram>, E> {
    let TestCase { statements, features, .. } = &program.failure.case;
    let remaining =
        remove_statements(statements, *features, |index| pattern.is_subset(describe_statement(&statements[index])));
    let is_changed = remaining != *statements;
    let Some(case) = TestCase::from_statements(remaining, *features).filter(|_| is_changed) else {
        return Ok(Some(program.clone()));
    };
    let mismatch = check(&case, program.language)?;
    Ok(mismatch.map(|mismatch| FailingProgram { failure: FailingCase { case, mismatch }, ..*program }))
}

fn insert_group(groups: &mut Vec<FailureGroup>, mut group: FailureGroup) {
    if let Some(existing) = groups.iter_mut().find(|existing| existing.smallest.subsumes_case(&group.smallest)) {
        return existing.merge_group(group);
    }
    let specific_groups: Vec<_> =
        groups.extract_if(.., |existing| group.smallest.subsumes_case(&existing.smallest)).collect();
    for specific_group in specific_groups {
        group.merge_group(specific_group);
    }
    groups.push(group);
}
