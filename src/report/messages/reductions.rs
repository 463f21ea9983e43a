//! Messages for misuses of reduction variables.

use accsim_sim::Site;

use super::builder::DiagnosticBuilder;
use crate::code::ReductionMisuse;

impl DiagnosticBuilder<'_> {
    /// A clause that repeats the `reduction` at `clause_site` for the finding's variable.
    fn format_reduction_clause(&self, clause_site: Site) -> String {
        // The spelling of the other operators depends on the language.
        let operator = match self.context.sites.find_reduction_operator(clause_site) {
            Some("add") => "+",
            Some("mul") => "*",
            Some(operator @ ("max" | "min")) => operator,
            _ => "..",
        };
        // A callee has its own name for the variable.
        let sites = self.context.sites;
        let is_in_callee = sites.find_procedure_name(self.site) != sites.find_procedure_name(clause_site);
        let operand = self.context.find_clause_operand(clause_site).filter(|_| is_in_callee);
        format!("reduction({operator}:{})", operand.unwrap_or_else(|| self.format_variable_name()))
    }

    pub(super) fn describe_implicit_reduction(&mut self, clause_site: Site, loop_site: Site) {
        self.point_at_read();
        let message =
            format!("a loop accumulates into {} with no `reduction` clause of its own", self.quote_variable());
        self.set_message(message, "GCC runs the loop on vector lanes, and loses most terms");
        self.add_note(clause_site, "this makes one copy for each gang");
        self.suggest_loop_clause("repeat the clause", &self.format_reduction_clause(clause_site), loop_site);
    }

    pub(super) fn describe_reduction_misuse(&mut self, misuse: ReductionMisuse, clause_site: Site) {
        let variable = self.quote_variable();
        let name = self.format_variable_name();
        let clause = self.format_reduction_clause(clause_site);
        if !matches!(misuse, ReductionMisuse::Assigned) {
            self.point_at_read();
        }
        match misuse {
            ReductionMisuse::Assigned => {
                let message = format!("the reduction variable {variable} is assigned, and not accumulated");
                self.set_message(message, "this discards what the thread's earlier iterations contributed");
                self.set_help(format!(
                    "combine the value with `{name}` by the clause's operator; if it is a temporary, make it `private`"
                ));
            }
            ReductionMisuse::WrongOperator => {
                let message = format!("the reduction variable {variable} is combined with another operator");
                self.set_message(message, "the threads' results are combined with the clause's operator");
                self.set_help("use one operator in the clause and in every update");
            }
            ReductionMisuse::PartialValue => {
                let message = format!("the reduction variable {variable} is used before the reduction ends");
                self.set_message(message, "each thread has only its own partial value");
                self.set_help("use the result after the region; a running value needs a sequential loop");
            }
            ReductionMisuse::MissingInnerClause(loop_site) => {
                let message = format!("an inner loop accumulates into {variable} with no `reduction` clause");
                self.set_message(message, "the workers or vector lanes of a gang update one copy");
                self.suggest_loop_clause("each loop of a reduction needs the clause", &clause, loop_site);
            }
            ReductionMisuse::MissingOuterClause(loop_site) => {
                let message =
                    format!("{variable} is reduced on an inner loop, but the outer loop has no `reduction` clause");
                self.set_message(message, "the iterations of the outer loop update it at once");
                self.add_statement_note(loop_site, "its iterations may run at once");
                self.set_help(format!(
                    "if the result spans both loops, add `{clause}` to the outer one; \
                     if each of its iterations has its own, add `private({name})`"
                ));
            }
            ReductionMisuse::AccessedInRegion(access_site) => {
                let message = format!("{variable} is accessed in the region whose gangs reduce it");
                self.set_message(message, "the result is complete only at the end of the region");
                self.add_note((access_site != self.site).then_some(access_site), "this access is in the same region");
                self.set_help(format!("set `{name}` before the `parallel` construct, and use it after its end"));
            }
        }
        self.add_note((clause_site != self.site).then_some(clause_site), "it is a reduction variable here");
    }
}
