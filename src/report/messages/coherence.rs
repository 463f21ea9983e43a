//! Messages for reads of stale or undefined values, and for lost writes.

use accsim_sim::{Mapping, MemorySpace, Site};

use super::builder::DiagnosticBuilder;
use super::phrases::{describe_memory_space, quote_name};
use crate::code::{ClauseForm, OperationClass};
use crate::diagnostics::WholeUpdateEffect;

/// The fields of [`accsim_sim::Hazard::Stale`] that a report uses.
pub(super) struct StaleRead {
    pub reader: MemorySpace,
    pub write_site: Option<Site>,
    pub writer: Option<MemorySpace>,
    pub loss_site: Option<Site>,
    pub mapping: Option<Mapping>,
    pub current_device: MemorySpace,
}

impl DiagnosticBuilder<'_> {
    pub(super) fn describe_stale_read(&mut self, read: StaleRead, whole_update: Option<WholeUpdateEffect>) {
        let StaleRead { reader, write_site, writer, loss_site, mapping, current_device } = read;
        self.point_at_read();
        self.set_message(
            format!("{} reads a stale value of {}", describe_memory_space(reader), self.quote_element()),
            "this reads the old value",
        );
        let Some(writer) = writer else { return };
        self.add_note(write_site, format!("{} wrote a newer value here", describe_memory_space(writer)));
        if let Some(loss_site) = loss_site {
            self.explain_lost_value(loss_site, writer != MemorySpace::Host, reader == MemorySpace::Host, whole_update);
            if writer != MemorySpace::Host && self.is_clause(loss_site, &["copyin", "create"]) {
                self.suggest_reduction(write_site, Some(loss_site));
            }
            return;
        }
        match writer {
            // The old value reached the writer's side by a copy, such as `acc_memcpy_from_device`.
            MemorySpace::Host if reader == MemorySpace::Host => self.set_help(
                "copy the newer value to the device: add an `update device` before the old value is copied from there",
            ),
            MemorySpace::Device(_) if reader == writer && mapping.is_some() => self.set_help(
                "copy the newer value to the host: add an `update self` before the old value is copied from there",
            ),
            MemorySpace::Host => self.explain_missing_update_device(mapping, whole_update),
            MemorySpace::Device(_) if writer == current_device => {
                self.explain_missing_update_self(mapping, whole_update);
                if reader == MemorySpace::Host
                    && self.context.find_insertion_point(self.site, self.stack).is_compute_construct
                {
                    let name = self.format_variable_name();
                    self.set_help(format!(
                        "this region runs on the host: add `update self({name})` before it, and `update device({name})` \
                         after it if it writes there; or give the data construct the same `if`"
                    ));
                }
            }
            MemorySpace::Device(number) => {
                let name = self.format_variable_name();
                let mut help = format!("add `update self({name})` while device {number} is current");
                if let MemorySpace::Device(reader_number) = reader {
                    help += &format!(", and then `update device({name})` while device {reader_number} is current");
                }
                self.set_help(help);
            }
        }
    }

    fn explain_missing_update_self(&mut self, mapping: Option<Mapping>, whole_update: Option<WholeUpdateEffect>) {
        if let Some(mapping) = mapping {
            self.add_mapping_note(&mapping);
            if let Some(skipped) = mapping.skipped_copyout {
                let message =
                    format!("{} copied nothing back, because the data stayed present", self.describe_clause(skipped));
                self.add_note(skipped, message);
            }
        }
        let name = self.format_update_operand(mapping.map(|mapping| mapping.origin));
        self.suggest_update(["the device", "the host"], "self", &name, whole_update);
    }

    fn explain_missing_update_device(&mut self, mapping: Option<Mapping>, whole_update: Option<WholeUpdateEffect>) {
        if let Some(mapping) = mapping {
            self.add_mapping_note(&mapping);
            if let Some(skipped) = mapping.skipped_copyin {
                let message =
                    format!("{} copied nothing, because the data was already present", self.describe_clause(skipped));
                self.add_note(skipped, message);
            }
        }
        let name = self.format_update_operand(mapping.map(|mapping| mapping.origin));
        // An `update` copies the target, and not the descriptor (UPD-4).
        if self.context.sites.classify_operation(self.site) == OperationClass::DescriptorLoad {
            return self.set_help(format!(
                "after the host changes the target, add `enter data attach({name})` if the new one is present; \
                 otherwise release the old one first, and map the new one with `enter data copyin({name})`"
            ));
        }
        self.suggest_update(["the host", "the device"], "device", &name, whole_update);
    }

    /// An `update` of more than the writer changed would overwrite the reader's own changes.
    fn suggest_update(
        &mut self,
        [writer, reader]: [&str; 2],
        clause: &str,
        name: &str,
        whole_update: Option<WholeUpdateEffect>,
    ) {
        let is_scalar = self.context.sites.classify_operation(self.site) == OperationClass::Load
            && self.diagnostic.variable.as_ref().is_some_and(|variable| !variable.ends_with([')', ']']));
        let purpose = format!("copy the newer value to {reader}");
        let part = format!("only the part that {writer} changed");
        match whole_update.filter(|_| !is_scalar).unwrap_or(WholeUpdateEffect::Harmless) {
            WholeUpdateEffect::Harmless => self.suggest_directive(&purpose, &format!("update {clause}({name})"), name),
            WholeUpdateEffect::HarmlessNow => {
                self.add_remark(format!("if {reader} writes other parts, an `update` must name {part}"));
                self.suggest_directive(&purpose, &format!("update {clause}({name})"), name);
            }
            WholeUpdateEffect::Harmful => {
                self.add_remark(format!(
                    "{reader} has newer values of other parts, which a whole `update` would overwrite"
                ));
                self.set_help(format!("{purpose}: before this, add an `update {clause}` of {part}"));
            }
        }
    }

    fn explain_lost_value(
        &mut self,
        loss_site: Site,
        written_on_device: bool,
        read_on_host: bool,
        whole_update: Option<WholeUpdateEffect>,
    ) {
        let clause = self.describe_clause(loss_site);
        let name = self.context.find_clause_operand(loss_site).unwrap_or_else(|| self.format_variable_name());
        if written_on_device && self.is_clause(loss_site, &["update device", "memcpy_to_device"]) {
            self.add_note(loss_site, format!("{clause} overwrote it with the host's older value"));
            self.set_help(format!(
                "update only the part that the host changed, or add `update self({name})` before the host changes it"
            ));
        } else if !written_on_device {
            self.add_note(loss_site, format!("{clause} overwrote it with the device's older value"));
            self.set_help(format!(
                "after the host's write, add an `update device` of the part of `{name}` that it changed"
            ));
        } else {
            self.add_note(loss_site, format!("{clause} freed the device copy without copying that value back"));
            let purpose = if read_on_host { "copy the newer value to the host" } else { "keep the newer value" };
            let keyword = self
                .context
                .sites
                .find_clause(loss_site)
                .filter(|clause| clause.form == ClauseForm::Explicit)
                .map(|clause| clause.keyword);
            match keyword.as_deref() {
                _ if whole_update == Some(WholeUpdateEffect::Harmful) => {
                    self.add_remark(
                        "the device lacked the host's values of other parts, which `copyout` would overwrite",
                    );
                    self.set_help(format!(
                        "{purpose}: before the device copy is freed, add an `update self` of only the part that the device changed"
                    ));
                }
                Some("copyin") => self.suggest_replacement(purpose, loss_site, "copy"),
                Some("create" | "delete") => self.suggest_replacement(purpose, loss_site, "copyout"),
                _ => self.set_help(format!("{purpose}: add `update self({name})` before the device copy is freed")),
            }
        }
    }

    pub(super) fn describe_uninitialized_read(
        &mut self,
        reader: MemorySpace,
        origin: Option<Site>,
        transferred: Option<Site>,
    ) {
        self.point_at_read();
        self.set_message(
            format!("{} uses {}, which has no value", describe_memory_space(reader), self.quote_element()),
            "this value is undefined",
        );
        if let Some(call) = origin.filter(|&site| self.context.sites.is_mpi_call(site)) {
            self.add_statement_note(call, "this received bytes that had no value on the rank that sent them");
            return self.set_help(
                "give the send buffer a value first; if a device computed it, copy it back with `update self`",
            );
        }
        let clause = origin.and_then(|site| Some((site, self.context.sites.find_clause(site)?)));
        match &clause {
            Some((site, clause)) if clause.has_keyword(&["private"]) => {
                self.add_note(*site, "a private copy starts with no value")
            }
            Some((site, clause)) => {
                self.add_note(*site, format!("{clause} allocated device memory, and copied nothing in"))
            }
            None => {
                let name = quote_name(origin.and_then(|site| self.context.find_variable_name(site)));
                self.add_note(origin, format!("{name} starts here with no value"));
            }
        }
        if let Some(site) = transferred {
            self.add_note(
                site,
                format!(
                    "{} copied the undefined bytes to {}",
                    self.describe_clause(site),
                    describe_memory_space(reader)
                ),
            );
        }
        let purpose = "if the host has the value, copy it in";
        if self.is_clause(origin, &["private", "create", "copyout"]) && self.suggest_reduction(Some(self.site), origin)
        {
            return;
        }
        match clause {
            Some((site, clause)) if clause.has_keyword(&["private"]) => {
                self.suggest_replacement("start from the original's value", site, "firstprivate");
            }
            Some((site, clause)) if clause.has_keyword(&["copyout"]) => self.suggest_replacement(purpose, site, "copy"),
            Some((site, clause)) if clause.has_keyword(&["create"]) && !self.context.sites.is_declare_clause(site) => {
                let copies_out = reader == MemorySpace::Host && !self.context.sites.is_enter_data_clause(site);
                self.suggest_replacement(purpose, site, if copies_out { "copy" } else { "copyin" });
            }
            Some((site, _)) if reader != MemorySpace::Host && transferred.is_none() => {
                let name = self.format_update_operand(Some(site));
                self.suggest_directive(purpose, &format!("update device({name})"), &name);
            }
            _ if reader == MemorySpace::Host && transferred.is_none() => self.set_help(format!(
                "give {} a value first; if the device computed it, copy it back with `update self` or `copyout`",
                self.quote_variable()
            )),
            _ => self.set_help(format!("give {} a value first", self.quote_variable())),
        }
    }

    pub(super) fn describe_lost_write(&mut self, reader: MemorySpace, write_site: Option<Site>) {
        self.point_at_read();
        let message = format!(
            "{} reads {}, which a compute region changed only in a private copy",
            describe_memory_space(reader),
            self.quote_element()
        );
        self.set_message(message, "this reads the value from before the region");
        self.add_note(write_site, "the region changed its own copy");
        self.add_remark("a scalar in no data clause is firstprivate in `parallel` and `serial`");
        if self.suggest_reduction(write_site, None) {
            return;
        }
        let name = write_site
            .and_then(|site| self.context.find_variable_name(site))
            .unwrap_or_else(|| self.format_variable_name());
        self.set_help(format!(
            "to get the result, add `copy({name})` or a `reduction` to the construct; if it is scratch, `private({name})`"
        ));
    }

    pub(super) fn describe_readonly_write(&mut self, clause: Site) {
        self.set_message(format!("{} is written, but was mapped as read-only", self.quote_element()), "written here");
        self.add_note(clause, "`readonly` promises that the region does not write it");
        self.set_help("remove the `readonly` modifier, or use `copy` if the host needs the result");
    }
}
