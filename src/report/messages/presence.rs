//! Messages for the specification's runtime errors, and for mappings that outlive their data.

use accsim_sim::{Mapping, MemorySpace, Site, Span};
use bytesize::ByteSize;

use super::builder::DiagnosticBuilder;
use super::phrases::{describe_memory_space, describe_span, format_count, quote_name};
use crate::code::{ClauseForm, OperationClass};

impl DiagnosticBuilder<'_> {
    /// The operand of the finding's clause, quoted for a message.
    fn quote_clause_operand(&self) -> String {
        quote_name(self.context.find_clause_operand(self.site).or_else(|| self.diagnostic.variable.clone()))
    }

    fn add_entry_notes(&mut self, entries: &[Mapping]) {
        for entry in entries {
            let name = quote_name(self.context.find_clause_operand(entry.origin));
            let counters = entry.counters;
            let counters = format!("structured {}, dynamic {}", counters.structured, counters.dynamic);
            self.add_note(entry.origin, format!("{name} is present: {} ({counters})", describe_span(entry.host)));
        }
    }

    pub(super) fn describe_not_present(
        &mut self,
        data: Span,
        nearby: &[Mapping],
        released: Option<Site>,
        origin: Option<Site>,
    ) {
        let label = match nearby {
            [] => format!("{} needs it there", self.describe_clause(self.site)),
            _ => format!("{} needs {}", self.describe_clause(self.site), describe_span(data)),
        };
        self.set_message(format!("{} is not present on the device", self.quote_clause_operand()), label);
        self.add_entry_notes(nearby);
        if let Some(site) = released {
            self.add_note(site, format!("{} removed it from the device", self.describe_clause(site)));
        }
        let name = self.context.find_clause_operand(self.site).unwrap_or_else(|| self.format_variable_name());
        if let Some(site) = origin.filter(|&site| self.context.sites.is_temporary_allocation(site)) {
            self.add_statement_note(site, "this passed a temporary copy, and not the variable itself");
            self.set_help("pass contiguous data, or make the dummy argument assumed-shape");
        } else if released.is_some() {
            self.set_help(format!("keep it present until here, or map it again with `enter data copyin({name})`"));
        } else if !nearby.is_empty() {
            self.set_help("map a section that holds this one, or name only what is present");
        } else if self.is_clause(self.site, &["update self", "update device"]) {
            if self.context.is_c_family(self.site) && !name.ends_with(']') {
                self.add_remark(format!("for the target of a pointer, name a section such as `{name}[0:n]`"));
            }
            self.set_help(format!(
                "map it first with `enter data copyin({name})`, or add `if_present` if it is host data"
            ));
        } else {
            let purpose = format!("map it earlier with `enter data copyin({name})`, or here");
            match self.context.sites.find_clause(self.site) {
                Some(clause) if !clause.has_keyword(&["present"]) => {
                    self.set_help(format!("map it first: `enter data copyin({name})`"))
                }
                Some(clause) if clause.form == ClauseForm::Explicit => {
                    self.suggest_replacement(&purpose, self.site, "copy")
                }
                _ => self.suggest_appended_clause(&purpose, &format!("copy({name})")),
            }
        }
    }

    /// Amends the message of data that is absent from `device`, and overlaps `entry` of another device.
    pub(super) fn describe_presence_on_other_device(&mut self, device: usize, entry: &Mapping) {
        let name = self.quote_clause_operand();
        let other_device = entry.device;
        self.diagnostic.message = format!("{name} is not present on device {device}, but is on device {other_device}");
        self.add_note(entry.origin, format!("it was put on device {other_device} here"));
        self.set_help(format!(
            "select that device first with `set device_num({other_device})`, or map the data on device {device} too"
        ));
    }

    pub(super) fn describe_partly_present(&mut self, data: Span, nearby: &[Mapping]) {
        let label = format!("{} needs {}", self.describe_clause(self.site), describe_span(data));
        self.set_message(format!("{} is only partly present on the device", self.quote_clause_operand()), label);
        self.add_entry_notes(nearby);
        self.set_help(
            "entries never grow or merge: map the whole first and its parts after, or name only what is present",
        );
    }

    pub(super) fn describe_already_present(&mut self, nearby: &[Mapping]) {
        if self.is_clause(self.site, &["map_data"]) {
            self.set_message(
                format!("{} is already present on the device", self.quote_clause_operand()),
                "this would map it again",
            );
            self.set_help("remove the earlier mapping first");
        } else {
            self.set_message(
                format!("a data region still holds {}", self.quote_variable()),
                "this would end its device copy",
            );
            self.set_help("end the region first");
        }
        self.add_entry_notes(nearby);
    }

    pub(super) fn describe_invalid_section(&mut self) {
        let label = format!("{} takes only contiguous data", self.describe_clause(self.site));
        self.set_message(format!("{} is not contiguous", self.quote_clause_operand()), label);
        let dimension = self.select_phrase("last", "first");
        self.set_help(format!("name the whole array, or a section in which only the {dimension} dimension is partial"));
    }

    pub(super) fn describe_null_argument(&mut self) {
        self.set_message(format!("{} is given a null pointer", self.describe_clause(self.site)), "");
        self.set_help(self.select_phrase("allocate or associate the data first", "allocate the data first"));
    }

    pub(super) fn describe_invalid_argument(&mut self) {
        self.set_message(format!("{} is given an invalid argument", self.describe_clause(self.site)), "");
        self.set_help(if self.is_clause(self.site, &["map_data"]) {
            "map at least one byte, onto memory from `acc_malloc` that is not mapped yet"
        } else if self.is_clause(self.site, &["unmap_data"]) {
            "give an address that `acc_map_data` was given"
        } else {
            "a size or a count cannot be negative"
        });
    }

    pub(super) fn describe_invalid_async(&mut self, value: i64) {
        self.set_message(format!("{value} is not a queue"), "");
        self.set_help("use a number that is not negative, `acc_async_sync`, `acc_async_noval` or `acc_async_default`");
    }

    pub(super) fn describe_out_of_memory(&mut self, memory: MemorySpace, requested_bytes: u64, available_bytes: u64) {
        let label = format!("this needs {}, and {} is free", ByteSize(requested_bytes), ByteSize(available_bytes));
        self.set_message(format!("{} is out of memory", describe_memory_space(memory)), label);
        let flag = if memory == MemorySpace::Host { "--max-memory" } else { "--device-memory" };
        self.set_help(format!("free data that is no longer needed, or simulate a larger memory with {flag}"));
    }

    pub(super) fn describe_unavailable_device(&mut self, number: Option<i64>) {
        match number {
            Some(number) => {
                self.set_message(format!("there is no device {number}"), "");
                self.set_help("devices are numbered from 0; simulate more of them with --devices");
            }
            None => {
                self.set_message("there is no device of this type", "");
                self.set_help(
                    "the simulated devices have the type `acc_device_nvidia`, and --devices sets their number",
                );
            }
        }
    }

    pub(super) fn describe_freed_while_mapped(&mut self, mapping: &Mapping) {
        let name = self.diagnostic.variable.clone().or_else(|| self.context.find_variable_name(mapping.origin));
        let message =
            format!("the host storage of {} ends while it is present on the device", quote_name(name.clone()));
        self.set_message(message, "the storage ends here");
        self.add_mapping_note(mapping);
        self.add_remark("whatever is allocated at this address next would seem to be present");
        let name = self.format_release_operand(mapping);
        let dynamic = mapping.counters.dynamic;
        if dynamic > 1 {
            self.add_note(
                mapping.dynamic_origin,
                format!("it still has {}", format_count(dynamic.into(), "dynamic reference")),
            );
        }
        match (mapping.counters.structured, mapping.is_user_mapped) {
            (0, true) => self.set_help(format!("call `acc_unmap_data({name})` first")),
            (0, false) => self.suggest_release("release it first", &format_exit_directive(&name, dynamic), &name),
            _ => self.set_help("end the data region first"),
        }
    }

    /// The operand of an `exit data` that releases `mapping`, with the section that mapped it where that is needed.
    pub(super) fn format_release_operand(&self, mapping: &Mapping) -> String {
        let clause = if self.context.sites.find_clause(self.site).is_some() {
            Some(self.site)
        } else {
            (self.context.find_variable_name(self.site) != self.diagnostic.variable).then_some(mapping.origin)
        };
        clause.and_then(|site| self.context.find_clause_operand(site)).unwrap_or_else(|| self.format_variable_name())
    }

    /// Proposes the `exit data` `directive` before the statement that frees `variable`.
    pub(super) fn suggest_release(&mut self, purpose: &str, directive: &str, variable: &str) {
        let is_scope_exit = self.context.sites.classify_operation(self.site) == OperationClass::ScopeExit;
        let is_end_statement = self.diagnostic.position.as_ref().is_some_and(|position| {
            let line = self.context.sources.load_text(&position.file).get_line(position.line).unwrap_or_default();
            line.trim_start().to_ascii_lowercase().starts_with("end")
        });
        if (is_scope_exit || is_end_statement) && self.context.has_named_variables(self.site) {
            self.set_help(format!("{purpose}: add `{directive}` before each exit from this scope"));
        } else {
            self.suggest_directive(purpose, directive, variable);
        }
    }

    pub(super) fn describe_leak(&mut self, mapping: &Mapping) {
        let references = format_count(mapping.counters.dynamic.into(), "dynamic reference");
        let message = format!(
            "{} is still on {} when the program ends",
            self.quote_variable(),
            describe_memory_space(MemorySpace::Device(mapping.device))
        );
        self.set_message(message, format!("mapped here, with {references} left at the end"));
        if let Some(site) = mapping.skipped_copyout {
            self.add_note(
                site,
                format!("{} copied nothing back, because the data stayed present", self.describe_clause(site)),
            );
        }
        let name = self.format_release_operand(mapping);
        self.set_help(format!("add `{}` after its last use", format_exit_directive(&name, mapping.counters.dynamic)));
    }
}

pub(super) fn format_exit_directive(name: &str, references: u32) -> String {
    format!("exit data delete({name}){}", if references > 1 { " finalize" } else { "" })
}
