//! Merges the results of all ranks into that of the job.

use std::sync::atomic::Ordering;

use accsim_sim::Site;
use hashbrown::HashMap;

use crate::code::{LocationKey, SharedSiteTable, SiteTable, SourceLocation};
use crate::diagnostics::{Finding, FindingDetail, FindingKind, RankPrecedence, RunResult, TerminationReason};
use crate::interpreter::{Options, RunObserver};

/// Equal for the findings that one rank would count together. A site represents itself if it has no location,
/// or if its finding needs no execution.
#[derive(PartialEq, Eq, Hash)]
struct FindingKey {
    kind: FindingKind,
    location: Result<LocationKey, Site>,
    distinguishing_location: Option<LocationKey>,
    is_fatal_deadlock: bool,
}

impl FindingKey {
    fn new(finding: &Finding, sites: &dyn SiteTable) -> Self {
        let find_key = |site| sites.find_location(site).map(SourceLocation::to_key);
        Self {
            kind: finding.kind,
            location: find_key(finding.site).filter(|_| !finding.ranks.is_empty()).ok_or(finding.site),
            distinguishing_location: finding.detail.find_distinguishing_site().and_then(find_key),
            is_fatal_deadlock: matches!(&finding.detail, FindingDetail::Deadlock(deadlock) if deadlock.is_fatal()),
        }
    }
}

/// The first occurrence of each finding on any rank.
#[derive(Default)]
pub struct MergedFindings {
    findings: Vec<Finding>,
    /// `None` for a finding that the observer suppresses.
    indices: HashMap<FindingKey, Option<usize>>,
}

impl MergedFindings {
    pub fn add_finding(&mut self, finding: Finding, observer: &mut dyn RunObserver, sites: &dyn SiteTable) {
        self.indices.entry(FindingKey::new(&finding, sites)).or_insert_with_key(|key| {
            if !key.is_fatal_deadlock && !observer.is_finding_enabled(finding.kind, finding.site, sites) {
                return None;
            }
            observer.on_finding(&finding, sites);
            self.findings.push(Finding { count: 0, ranks: Vec::new(), ..finding });
            Some(self.findings.len() - 1)
        });
    }
}

fn compute_precedence(reason: &TerminationReason, is_interrupted: bool) -> RankPrecedence {
    match *reason {
        TerminationReason::Stopped => RankPrecedence::FatalFinding,
        TerminationReason::Exited(status) => RankPrecedence::from_exit_status(status),
        TerminationReason::Interrupted { .. } if is_interrupted => RankPrecedence::Interrupt,
        TerminationReason::Interrupted { .. } | TerminationReason::Aborted => RankPrecedence::Aborted,
        _ => RankPrecedence::Error,
    }
}

/// `results` is in the order of the ranks, and not empty.
pub fn merge_results<'m>(
    results: Vec<RunResult<'m>>,
    merged: MergedFindings,
    sites: SharedSiteTable<'m>,
    options: &Options,
) -> RunResult<'m> {
    let MergedFindings { mut findings, indices } = merged;
    let mut directive_counts: Vec<_> = results[0].directive_counts.iter().map(|&(site, _)| (site, 0)).collect();
    for result in &results {
        for finding in &result.findings {
            if let Some(&Some(index)) = indices.get(&FindingKey::new(finding, &*sites)) {
                findings[index].count += finding.count;
                findings[index].ranks.extend(&finding.ranks);
                findings[index].ranks.dedup();
            }
        }
        directive_counts.iter_mut().zip(&result.directive_counts).for_each(|(total, &(_, count))| total.1 += count);
    }
    let mut unchecked_routines: Vec<(String, Site)> = Vec::new();
    for routine in results.iter().flat_map(|result| &result.unchecked_routines) {
        if !unchecked_routines.iter().any(|(name, _)| *name == routine.0) {
            unchecked_routines.push(routine.clone());
        }
    }
    let batched_iterations = results.iter().map(|result| result.batched_iterations).sum();
    let has_executed_openacc = results.iter().any(|result| result.has_executed_openacc);
    let is_interrupted = options.interrupt.load(Ordering::Relaxed);
    let decisive =
        results.into_iter().min_by_key(|result| compute_precedence(&result.termination_reason, is_interrupted));
    let decisive = decisive.expect("a job has a rank");
    RunResult {
        findings,
        sites,
        batched_iterations,
        has_executed_openacc,
        directive_counts,
        unchecked_routines,
        ..decisive
    }
}
