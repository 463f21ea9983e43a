//! Omits the findings that a baseline accepts, and groups the others by their cause.

use hashbrown::HashMap;

use super::baseline::{Baseline, BaselineMatch, BaselineMatcher};
use super::cause::{FindingCause, find_cause};
use super::context::ReportContext;
use super::diagnostic::{Diagnostic, Note};
use super::messages::{describe_finding, describe_group};
use crate::diagnostics::{Finding, FindingKind};

/// The findings of one run, in order of first occurrence.
pub struct FindingGroups {
    matcher: BaselineMatcher,
    accepted: Vec<Diagnostic>,
    /// Each group has at least one finding.
    groups: Vec<Vec<(Finding, Diagnostic)>>,
    group_indices: HashMap<(FindingKind, FindingCause), usize>,
}

impl FindingGroups {
    pub fn new(baseline: &Baseline) -> Self {
        Self {
            matcher: BaselineMatcher::new(baseline),
            accepted: Vec::new(),
            groups: Vec::new(),
            group_indices: HashMap::new(),
        }
    }

    /// Returns the diagnostic of `finding`, if it starts a group.
    pub fn add_finding(&mut self, context: ReportContext<'_>, finding: &Finding) -> Option<&Diagnostic> {
        let mut diagnostic = describe_finding(context, finding);
        let remark = match self.matcher.match_finding(&diagnostic) {
            BaselineMatch::Accepted if finding.kind.ends_run() => {
                Some("the baseline cannot accept a finding that stops the run")
            }
            BaselineMatch::Accepted => {
                self.accepted.push(diagnostic);
                return None;
            }
            BaselineMatch::Exhausted => {
                Some("the baseline has fewer such findings in this procedure; an earlier one may be the new one")
            }
            BaselineMatch::Absent => None,
        };
        diagnostic.notes.extend(remark.map(|message| Note { message: message.into(), position: None }));
        let new_index = self.groups.len();
        let index = match find_cause(context, finding) {
            Some(cause) => *self.group_indices.entry((finding.kind, cause)).or_insert(new_index),
            None => new_index,
        };
        if index == new_index {
            self.groups.push(Vec::new());
        }
        self.groups[index].push((finding.clone(), diagnostic));
        (index == new_index).then(|| &self.groups[index][0].1)
    }

    /// One diagnostic for each group, and then those that the baseline accepts.
    pub(super) fn into_diagnostics(self, context: ReportContext<'_>) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
        (self.groups.into_iter().map(|group| describe_group(context, group)).collect(), self.accepted)
    }
}
