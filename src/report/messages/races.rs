//! Messages for races between queues and between loop iterations.

use accsim_sim::{AccessKind, Address, Queue, Site};

use super::builder::DiagnosticBuilder;
use super::phrases::describe_queue;
use crate::code::ClauseForm;
use crate::report::source::VariableUse;

pub(super) fn get_verb(access: AccessKind) -> &'static str {
    match access {
        AccessKind::Read => "reads",
        AccessKind::Write | AccessKind::Rewrite => "writes",
        AccessKind::Atomic => "updates",
        AccessKind::Free => "frees",
    }
}

pub(super) fn get_variable_use(access: AccessKind) -> VariableUse {
    if access == AccessKind::Read { VariableUse::Read } else { VariableUse::Any }
}

impl DiagnosticBuilder<'_> {
    /// The subject of a sentence: "this" for a statement, and the clause for a transfer.
    pub(super) fn describe_subject(&self, site: Site) -> String {
        match self.context.sites.find_clause(site) {
            Some(clause) if clause.form == ClauseForm::Implicit => clause.to_string(),
            Some(clause) => format!("this {clause}"),
            None => "this".into(),
        }
    }

    pub(super) fn describe_async_race(
        &mut self,
        address: Address,
        access: AccessKind,
        current_queue: Option<Queue>,
        earlier: (AccessKind, Site, Queue),
    ) {
        let (earlier_access, earlier_site, other) = earlier;
        if access == AccessKind::Read {
            self.point_at_read();
        }
        let subject = current_queue.map_or("the program".into(), describe_queue);
        let message = format!(
            "{subject} {} {} while {} may still be using it",
            get_verb(access),
            self.quote_element(),
            describe_queue(other)
        );
        let object = if access == AccessKind::Free && address.is_device() { "its device copy" } else { "it" };
        self.set_message(
            message,
            format!("{} {} {object} without waiting", self.describe_subject(self.site), get_verb(access)),
        );
        let note = format!(
            "{} {} it on {}",
            self.describe_subject(earlier_site),
            get_verb(earlier_access),
            describe_queue(other)
        );
        self.add_note_at_use(earlier_site, get_variable_use(earlier_access), note);

        let number = |queue: Queue| queue.number.map_or(String::new(), |number| format!("({number})"));
        let wait = match (other.number, other.device) {
            (Some(number), device @ 1..) => format!("wait(devnum:{device}:{number})"),
            _ => format!("wait{}", number(other)),
        };
        let is_variable = |site| self.context.sites.has_variable_queue(site);
        let (purpose, directive) = match current_queue {
            // The numbers of this occurrence would not order the next one.
            _ if other.device == 0 && (is_variable(earlier_site) || is_variable(self.site)) => {
                ("the queue number varies, so wait for all queues", "wait".into())
            }
            Some(current_queue) => ("order the two queues", format!("{wait} async{}", number(current_queue))),
            None => ("let the queue finish", wait),
        };
        // A structured clause frees, reads device memory and writes host memory at the end of its region.
        let at_exit = access == AccessKind::Free || (access == AccessKind::Read) == address.is_device();
        let context = self.context;
        let end = context.sites.find_region_end(self.site).filter(|_| at_exit);
        self.suggest_directive_before(
            end.unwrap_or_else(|| context.find_insertion_point(self.site, self.stack)),
            purpose,
            &directive,
        );
    }

    pub(super) fn describe_loop_race(
        &mut self,
        access: AccessKind,
        earlier: (AccessKind, Option<Site>),
        independent_loop: Site,
    ) {
        if access == AccessKind::Read {
            self.point_at_read();
        }
        let message = format!("iterations of an independent loop race on {}", self.quote_element());
        if earlier == (access, Some(self.site)) {
            self.set_message(message, format!("more than one iteration {} it", get_verb(access)));
        } else {
            self.set_message(message, format!("one iteration {} it", get_verb(access)));
            let other = format!("another iteration {} it", get_verb(earlier.0));
            match earlier.1 {
                Some(site) => self.add_note_at_use(site, get_variable_use(earlier.0), other),
                None => self.add_remark(other),
            }
        }
        self.add_statement_note(independent_loop, "its iterations may run at once");
        let name = self.format_variable_name();
        let whole = self.format_parent_name(usize::MAX);
        let is_temporary = access != AccessKind::Read && earlier.0 != AccessKind::Read;
        self.set_help(if access == AccessKind::Atomic || earlier.0 == AccessKind::Atomic {
            format!("make every access to `{name}` in the loop atomic; `atomic capture` gives the value of an update")
        } else if is_temporary && name != whole {
            format!("if it is scratch, give each iteration its own: `private` takes a whole variable such as `{whole}`, but no member")
        } else if is_temporary {
            format!(
                "if it is scratch, give each iteration its own: add `private({name})`, or make it a routine's local"
            )
        } else {
            format!(
                "if `{name}` accumulates, use `reduction` or `atomic`; if an iteration needs another's result, `seq`"
            )
        });
    }

    pub(super) fn describe_read_after_loop(&mut self, write_site: Option<Site>, loop_site: Site) {
        self.point_at_read();
        let name = self.format_variable_name();
        let message =
            format!("{} is read after a loop whose iterations store different values in it", self.quote_element());
        self.set_message(message, "any iteration may have been the last");
        self.add_note(write_site, "more than one iteration writes it");
        self.add_statement_note(loop_site, "its iterations may run at once");
        self.set_help(format!("compute `{name}` with a `reduction`, or make the loop `seq`"));
    }

    pub(super) fn describe_carried_value(&mut self, read_site: Site, loop_site: Site) {
        let name = self.format_variable_name();
        let message = format!("iterations of a gang loop pass a value to each other in {}", self.quote_element());
        self.set_message(message, "this changes only the copy of one gang");
        self.add_note_at_use(read_site, VariableUse::Read, "this uses what the gang's earlier iterations left in it");
        self.add_statement_note(loop_site, "its iterations may run on different gangs");
        self.set_help(format!("set `{name}` at the start of each iteration, or run the loop in a `serial` construct"));
    }

    pub(super) fn describe_shared_temporary(&mut self, clause_site: Site, loop_site: Site) {
        let message = format!("the lanes of a loop share the temporary {}", self.quote_element());
        self.set_message(message, "only some compilers give each lane a copy");
        self.add_note(clause_site, "this makes one copy for all the lanes");
        let clause = format!("private({})", self.format_variable_name());
        self.suggest_loop_clause("give each iteration its own", &clause, loop_site);
    }
}
