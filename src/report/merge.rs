//! Merges the reports of the processes that a launcher started into that of their job.

use super::{Diagnostic, Outcome, Report, status};
use crate::diagnostics::{Level, RankPrecedence};

impl Report {
    fn compute_precedence(&self) -> RankPrecedence {
        match self.outcome {
            Outcome::Stopped => RankPrecedence::FatalFinding,
            Outcome::Exited => RankPrecedence::from_exit_status(self.exit_code),
            Outcome::Interrupted if self.error.is_none() => RankPrecedence::Aborted,
            Outcome::Interrupted => RankPrecedence::Interrupt,
            _ => RankPrecedence::Error,
        }
    }

    /// Adds the report of a higher rank. This rank's coverage stays.
    pub(crate) fn merge_rank(&mut self, other: Self) {
        let is_other_decisive = other.compute_precedence() < self.compute_precedence();
        if is_other_decisive {
            self.outcome = other.outcome;
            self.exit_code = other.exit_code;
            self.error = other.error;
        }
        merge_findings(&mut self.findings, other.findings);
        merge_findings(&mut self.accepted, other.accepted);
        if self.outcome == Outcome::Exited && self.findings.iter().any(|finding| finding.level == Level::Error) {
            self.exit_code = status::FINDING;
        }
        // A warning with no position says that the whole run did not do something.
        self.warnings.retain(|warning| warning.position.is_some() || other.warnings.contains(warning));
        for warning in other.warnings {
            if warning.position.is_some() && !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}

fn merge_findings(findings: &mut Vec<Diagnostic>, others: Vec<Diagnostic>) {
    let earlier_count = findings.len();
    for other in others {
        let is_same = |finding: &&mut Diagnostic| finding.kind == other.kind && finding.position == other.position;
        let Some(finding) = findings[..earlier_count].iter_mut().find(is_same) else {
            findings.push(other);
            continue;
        };
        finding.count = finding.count.saturating_add(other.count);
        finding.add_ranks(&other.ranks);
        for related in other.related {
            match finding.related.iter_mut().find(|known| known.position == related.position) {
                Some(known) => known.count = known.count.saturating_add(related.count),
                None => finding.related.push(related),
            }
        }
    }
}
