//! Messages for races between the gangs of a `parallel` region.

use accsim_sim::{AccessKind, GangAccess, GangConflict, Site};

use super::builder::DiagnosticBuilder;
use super::races::{get_variable_use, get_verb};
use crate::report::source::VariableUse;

fn describe_executor(access: GangAccess, article: &str) -> String {
    if access.loop_site.is_some() { format!("{article} gang") } else { "every gang".into() }
}

impl DiagnosticBuilder<'_> {
    pub(super) fn describe_gang_race(&mut self, conflict: GangConflict, access: GangAccess, earlier: GangAccess) {
        if access.kind == AccessKind::Read {
            self.point_at_read();
        }
        let element = self.quote_element();
        let label = format!("{} {} it", describe_executor(access, "one"), get_verb(access.kind));
        let mut note = format!("{} {} it", describe_executor(earlier, "another"), get_verb(earlier.kind));
        match conflict {
            GangConflict::Race => {
                self.set_message(format!("the gangs of a `parallel` region race on {element}"), label)
            }
            GangConflict::SingleGang => {
                self.set_message(format!("{element} is right only if the `parallel` region has one gang"), label)
            }
            GangConflict::AlignedIterations => {
                let message = format!("{element} is right only if two loops assign their iterations to the same gangs");
                self.set_message(message, format!("an iteration {} it", get_verb(access.kind)));
                note = format!("the same iteration of an earlier loop {} it", get_verb(earlier.kind));
            }
        }
        self.add_note_at_use(earlier.site, get_variable_use(earlier.kind), note);
        let help = self.describe_gang_fix(conflict, access, earlier);
        self.set_help(help);
    }

    pub(super) fn describe_carried_element(&mut self, conflict: GangConflict, access: GangAccess, earlier: GangAccess) {
        let mut help = format!(
            "make `{}` shared with a data clause, and give each gang loop its own region",
            self.format_variable_name()
        );
        if conflict == GangConflict::AlignedIterations {
            self.describe_gang_race(conflict, access, earlier);
            help = format!("use `gang(static:1)` on both loops, or {help}");
        } else {
            self.point_at_read();
            let message = format!("one gang loop passes a value to another in the private {}", self.quote_element());
            self.set_message(message, "this reads the copy of its own gang");
            self.add_note_at_use(earlier.site, VariableUse::Any, "this may have written the copy of another gang");
        }
        self.set_help(help);
    }

    pub(super) fn describe_carried_scalar(&mut self, read_site: Site) {
        let name = self.format_variable_name();
        let message = format!("one gang loop passes a value to another in the private {}", self.quote_element());
        self.set_message(message, "this changes only the copy of one gang");
        self.add_note_at_use(read_site, VariableUse::Read, "this reads the copy of its own gang");
        self.set_help(format!(
            "give each gang loop its own region, and pass `{name}` through a `reduction` clause or a shared array"
        ));
    }

    pub(super) fn describe_redundant_update(&mut self) {
        let message = format!("every gang adds the same term to {}", self.quote_element());
        self.set_message(message, "the sum depends on the number of gangs, which the compiler chooses");
        self.set_help("move the statement to a `serial` construct or to the host; to count gangs, give `num_gangs`");
    }

    fn describe_gang_fix(&self, conflict: GangConflict, access: GangAccess, earlier: GangAccess) -> String {
        let split = match (earlier.loop_site, access.loop_site) {
            (None, None) => {
                return "every gang runs the code outside gang loops: give its loop a `loop` directive, or move it to a \
                        `serial` construct"
                    .into();
            }
            (None, Some(_)) | (Some(_), None) => {
                "split the region, and put the code outside the gang loop in a `serial` construct".into()
            }
            (Some(first), Some(second)) => match [first, second].map(|site| self.find_line_in_construct(site)) {
                [Some(first_line), Some(line)] if first_line < line => {
                    format!("split the region before line {line}, and run any loop around both parts on the host")
                }
                _ => "give each gang loop its own region, and run any loop around it on the host".into(),
            },
        };
        match conflict {
            GangConflict::AlignedIterations => format!("use `gang(static:1)` on both loops, or {split}"),
            _ => format!("gangs wait for each other only at the end of a region: {split}"),
        }
    }

    fn find_line_in_construct(&self, site: Site) -> Option<u32> {
        self.context.sites.find_compute_construct(site)?;
        Some(self.context.sites.find_location(site)?.line)
    }
}
