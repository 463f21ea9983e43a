//! Messages for behavior that differs between compilers.

use super::builder::DiagnosticBuilder;
use super::phrases::quote_name;
use crate::diagnostics::NonportableReason;

impl DiagnosticBuilder<'_> {
    pub(super) fn describe_nonportable(&mut self, reason: NonportableReason) {
        let whole = self.quote_variable();
        let name = self.format_variable_name();
        match reason {
            NonportableReason::OnlySectionPresent(site) => {
                let message = format!("the region uses {whole} with no clause, but only a section of it is present");
                self.set_message(message, "some compilers stop here: the whole array is partly present");
                let section = self.context.find_clause_operand(site);
                self.add_note(site, format!("{} was put on the device here", quote_name(section.clone())));
                // The clause's operand means the same here only if it is in this procedure.
                let sites = self.context.sites;
                let is_in_scope = sites.find_procedure_name(site) == sites.find_procedure_name(self.site)
                    && self.context.find_variable_name(site).as_ref() == Some(&name);
                let operand = section
                    .filter(|_| is_in_scope)
                    .unwrap_or_else(|| format!("{name}{}", self.select_phrase("(..)", "[..]")));
                self.suggest_appended_clause("name the section that is present", &format!("present({operand})"));
            }
            NonportableReason::ImplicitAllocation => {
                let message = format!("{whole} is in `declare create`, but is allocated other than by ALLOCATE");
                self.set_message(message, "some compilers make no device copy here");
                self.set_help("allocate it with an ALLOCATE statement that names it, and then assign to its elements");
            }
            NonportableReason::ClauseSkipped(site) => {
                let message = format!("the region uses {whole}, which only a `data` construct with a false `if` names");
                self.set_message(message, "some compilers copy it here, and others require it to be present");
                self.add_note(site, "this clause did nothing");
                self.set_help(format!("give the compute construct the same `if`, or add `copy({name})` to it"));
            }
            NonportableReason::ReductionWithoutClause => {
                let message =
                    format!("{whole} is reduced on an inner loop, but is in no clause of the compute construct");
                self.set_message(message, "some compilers give each gang a copy, and others share one");
                self.set_help(format!(
                    "if the host wants the result, add `copy({name})` to the construct; \
                     if each iteration of an outer loop has its own, add `private({name})` to that loop"
                ));
            }
            NonportableReason::PrivateLoopVariable => {
                let message = format!("{whole} is the variable of an enclosing loop, but is private to this one");
                self.set_message(message, "the copy need not have the loop's value");
                self.set_help(format!("remove `{name}` from the `private` clause"));
            }
            NonportableReason::PointerWithoutSection => {
                let message = format!(
                    "{} names the pointer {whole}, but only its target is present",
                    self.describe_clause(self.site)
                );
                self.set_message(message, "NVIDIA's compilers apply it to the target, and others to the pointer");
                self.set_help(format!("name a section of the target, as in `{name}[0:n]`"));
            }
            NonportableReason::ReassociationOnDevice => {
                let message = format!("device code changes the target of {whole}, which is attached");
                self.set_message(message, "the host keeps its old target, and a detach restores that one");
                self.set_help(format!(
                    "change it on the host, between a detach and an attach; \
                     if only this region needs the new target, add `private({name})`"
                ));
            }
            NonportableReason::DeviceResidentOnHost => {
                self.set_message(
                    format!("the host accesses {whole}, which is `device_resident`"),
                    "it may have no host copy",
                );
                self.set_help(format!("use `declare create({name})`, or access it only on the device"));
            }
        }
    }
}
