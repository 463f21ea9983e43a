//! Messages for device code that a GPU compiler or linker rejects.

use accsim_sim::Site;

use super::builder::DiagnosticBuilder;
use crate::code::{DeviceFaultKind, InsertionPoint, LevelLimit, ParallelismLevel};
use crate::report::diagnostic::Note;
use crate::report::source::VariableUse;

impl DiagnosticBuilder<'_> {
    /// `name` is the procedure or the variable that the fault is about.
    pub(super) fn describe_device_fault(&mut self, fault: DeviceFaultKind, name: Option<&str>) {
        let subject = name.map_or("it".into(), |name| format!("`{name}`"));
        match fault {
            DeviceFaultKind::MissingRoutine { definition, has_other_directive } => {
                let message = if has_other_directive {
                    format!("device code calls {subject}, whose definition has no `routine` directive")
                } else {
                    format!("device code calls {subject}, which has no `routine` directive")
                };
                self.set_message(message, "no device code is generated for this procedure");
                self.suggest_routine_directive(definition, &subject);
            }
            DeviceFaultKind::RoutineInOtherProgramUnit { definition } => {
                self.set_message(
                    format!(
                        "device code calls {subject}, which is in another program unit and has no `routine` directive"
                    ),
                    "GCC accepts this call only while both are in one file",
                );
                self.add_remark("OpenACC implies the directive only for a procedure of the same program unit");
                self.suggest_routine_directive(Some(definition), &subject);
            }
            DeviceFaultKind::RoutineWithoutLevel => self.describe_routine_without_level(&subject),
            DeviceFaultKind::InvalidNesting { level, limit, limit_site } => {
                self.describe_invalid_nesting(name, level, limit, limit_site)
            }
            DeviceFaultKind::MissingDeclare { declaration, is_local, implying_call } => {
                self.describe_missing_declare(declaration, is_local, implying_call)
            }
            DeviceFaultKind::MissingClause { construct } => {
                let variable = self.quote_variable();
                self.set_message(
                    format!("the region uses {variable}, which is in no clause and no `declare` directive"),
                    "`default(none)` gives it no implicit attribute",
                );
                self.add_statement_note(construct, "`default(none)` applies to this construct");
                self.set_help(format!("name {variable} in a data clause of the construct, or in `firstprivate`"));
            }
            DeviceFaultKind::Stop => {
                self.point_at_statement();
                self.set_message(
                    "device code has a STOP statement",
                    "the Cray compiler rejects it, even if it never runs",
                );
                self.set_help("count the errors in a `reduction` variable, and stop on the host after the region");
            }
            DeviceFaultKind::HostLibraryCall => {
                self.set_message(format!("device code calls {subject}"), "NVIDIA's device library lacks this function");
                self.set_help("call it on the host, outside the compute construct");
            }
            DeviceFaultKind::DynamicDispatch => {
                self.set_message(
                    "device code calls a type-bound procedure of a polymorphic object",
                    "nvfortran supports no dynamic dispatch on the device",
                );
                self.set_help("select the type on the host, and call the specific procedure in the region");
            }
            DeviceFaultKind::IndirectCall => {
                self.set_message(
                    "device code calls a procedure through its address",
                    "NVIDIA's compilers support no indirect call on the device",
                );
                self.set_help("call the procedure by name; to choose one at run time, branch on an integer");
            }
        }
    }

    /// Underlines the whole statement or directive, for a finding that concerns no variable.
    fn point_at_statement(&mut self) {
        self.diagnostic.variable = None;
        self.diagnostic.position = self.context.find_variable_position(self.site, None, VariableUse::Any);
    }

    /// Adds a note that underlines the finding's variable or procedure at `site`.
    fn add_name_note(&mut self, site: Site, message: String) {
        let position = self.context.find_variable_position(site, self.diagnostic.variable.as_deref(), VariableUse::Any);
        self.diagnostic.notes.push(Note { message, position });
    }

    fn suggest_routine_directive(&mut self, definition: Option<Site>, subject: &str) {
        match definition {
            Some(definition) => {
                self.add_name_note(definition, format!("{subject} is defined here"));
                self.set_help(format!("add `routine seq`, or the level of its loops, to the definition of {subject}"));
            }
            None => self.set_help(format!(
                "call {subject} outside the region; if it has a device version, add `routine` to its interface"
            )),
        }
    }

    fn describe_routine_without_level(&mut self, subject: &str) {
        self.diagnostic.position = self.context.find_variable_position(self.site, None, VariableUse::Any);
        self.set_message(
            format!("the `routine` directive of {subject} has no `gang`, `worker`, `vector` or `seq` clause"),
            "the Cray compiler and clang reject it, and GCC and flang assume `seq`",
        );
        let location = self.context.sites.find_location(self.site);
        let directive = InsertionPoint { location, is_compute_construct: false, scope: self.site };
        let edit = self.context.create_append_edit(directive, "seq");
        self.set_help_with_edit("add `seq`, or the level of the procedure's loops".into(), edit);
    }

    fn describe_invalid_nesting(
        &mut self,
        callee: Option<&str>,
        level: ParallelismLevel,
        limit: LevelLimit,
        limit_site: Site,
    ) {
        let subject = match callee {
            Some(callee) => format!("the `{level}` routine `{callee}` is called"),
            None => {
                self.point_at_statement();
                format!("a `{level}` loop is")
            }
        };
        let procedure = self.context.sites.find_procedure_name(self.site).unwrap_or_default();
        let lower_level =
            if callee.is_some() { "give the callee a lower level" } else { "give this loop a lower level" };
        let (context, note, help) = match limit {
            LevelLimit::Loop(outer) => (
                format!("a `{outer}` loop"),
                format!("this loop has already partitioned the `{outer}` level"),
                format!("{lower_level}, or give the enclosing loop a higher level or `seq`"),
            ),
            LevelLimit::Routine(outer) => (
                format!("the `{outer}` routine `{procedure}`"),
                format!("`{procedure}` is a `{outer}` routine"),
                format!("{lower_level}, or make `{procedure}` a `{level}` routine"),
            ),
            LevelLimit::ImplicitRoutine => (
                format!("`{procedure}`, which has no `routine` directive"),
                format!("this call makes `{procedure}` an implicit `seq` routine"),
                format!("add `routine {level}` to `{procedure}`"),
            ),
        };
        self.set_message(format!("{subject} inside {context}"), format!("this needs the `{level}` level"));
        self.add_statement_note(limit_site, &note);
        self.set_help(help);
    }

    fn describe_missing_declare(&mut self, declaration: Site, is_local: bool, implying_call: Option<Site>) {
        let variable = self.quote_variable();
        let name = self.format_variable_name();
        let procedure = self.context.sites.find_procedure_name(self.site).unwrap_or_default();
        self.set_message(
            format!("the device procedure `{procedure}` uses {variable}, which is in no `declare` directive"),
            "no data clause makes a static variable accessible here",
        );
        self.add_name_note(declaration, format!("{variable} is declared here"));
        if let Some(call) = implying_call {
            self.add_statement_note(call, &format!("this call makes `{procedure}` a device procedure"));
        }
        self.set_help(if is_local && self.context.is_c_family(self.site) {
            format!("{variable} is `static`; make it `const` or automatic, or add `declare create({name})` after its declaration")
        } else if is_local {
            format!("{variable} has the SAVE attribute, which an initial value implies; make it a named constant, or assign it in the procedure")
        } else {
            format!("add `declare create({name})` after its declaration, and `update device({name})` after the host sets it")
        });
    }
}
