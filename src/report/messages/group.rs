//! The message of several findings with one cause.

use accsim_sim::{Hazard, Mapping, MemorySpace};

use super::builder::DiagnosticBuilder;
use super::phrases::{describe_memory_space, format_count};
use super::presence::format_exit_directive;
use crate::diagnostics::{Finding, FindingDetail, FindingKind};
use crate::report::context::ReportContext;
use crate::report::diagnostic::Diagnostic;

/// Merges the diagnostics of `group`, which is not empty, into the first.
pub fn describe_group(context: ReportContext<'_>, group: Vec<(Finding, Diagnostic)>) -> Diagnostic {
    let (first, diagnostic) = &group[0];
    let mut builder =
        DiagnosticBuilder { context, site: first.site, stack: &first.stack, diagnostic: diagnostic.clone() };
    builder.describe_remaining_mappings(&group);
    let mut merged = builder.diagnostic;
    for (finding, diagnostic) in group.into_iter().skip(1) {
        merged.count = merged.count.saturating_add(finding.count);
        merged.add_ranks(&diagnostic.ranks);
        merged.related.push(diagnostic.into());
    }
    merged
}

fn find_remaining_mapping(finding: &Finding) -> Option<Mapping> {
    match finding.detail {
        FindingDetail::Hazard(Hazard::LeakedMapping { mapping } | Hazard::FreedWhileMapped { mapping }) => {
            Some(mapping)
        }
        _ => None,
    }
}

impl DiagnosticBuilder<'_> {
    /// Makes the message and the help cover all the variables that one directive mapped and nothing released.
    fn describe_remaining_mappings(&mut self, group: &[(Finding, Diagnostic)]) {
        let mut operands = Vec::new();
        let mut reference_count = 0;
        let mut is_one_statement = true;
        let get_line =
            |diagnostic: &Diagnostic| diagnostic.position.clone().map(|position| (position.file, position.line));
        for (finding, diagnostic) in group {
            let Some(mapping) = find_remaining_mapping(finding) else { return };
            if mapping.counters.structured > 0 || mapping.is_user_mapped {
                return;
            }
            let member = DiagnosticBuilder::new(self.context, finding.site, &finding.stack, finding.variable.clone());
            let operand = member.format_release_operand(&mapping);
            if !operands.contains(&operand) {
                operands.push(operand);
            }
            reference_count = mapping.counters.dynamic.max(reference_count);
            is_one_statement &= get_line(diagnostic) == get_line(&self.diagnostic);
        }
        let Some(mapping) = find_remaining_mapping(&group[0].0).filter(|_| operands.len() > 1) else { return };
        let subject =
            format!("{} and {}", self.quote_variable(), format_count(operands.len() as u64 - 1, "other variable"));
        let device = describe_memory_space(MemorySpace::Device(mapping.device));
        let directive = format_exit_directive(&operands.join(", "), reference_count);
        if self.diagnostic.kind == Some(FindingKind::LeakedMapping) {
            self.diagnostic.message = format!("{subject} are still on {device} when the program ends");
            return self.set_help(format!("add `{directive}` after their last use"));
        }
        self.diagnostic.message = format!("the host storage of {subject} ends while they are present on {device}");
        if is_one_statement {
            self.suggest_release("release them first", &directive, &operands[0]);
        } else {
            self.set_help(format!("release them first: add `{directive}` after their last use"));
        }
    }
}
