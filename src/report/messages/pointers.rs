//! Messages for accesses through an address that is out of bounds, in another memory space, or dangling.

use accsim_sim::{
    AccessKind, Address, AllocationInfo, AttachSkipReason, MemorySpace, Site, Span, Storage, TransferDirection,
};

use super::builder::DiagnosticBuilder;
use super::phrases::{describe_byte_range, describe_memory_space, quote_name};
use crate::code::ClauseForm;
use crate::report::source::strip_subscripts;

/// The verb for `access`. A clause has no access kind.
fn get_verb(access: Option<AccessKind>) -> &'static str {
    match access {
        Some(AccessKind::Read) => "reads",
        Some(AccessKind::Write | AccessKind::Rewrite) => "writes",
        Some(AccessKind::Atomic) => "accesses",
        Some(AccessKind::Free) => "frees",
        None => "names",
    }
}

impl DiagnosticBuilder<'_> {
    fn point_at_access(&mut self, access: Option<AccessKind>) {
        if access == Some(AccessKind::Read) {
            self.point_at_read();
        }
    }

    fn add_origin_note(&mut self, allocation: &AllocationInfo) {
        let variable = self.context.find_variable_name(allocation.origin);
        let is_named = variable.is_some();
        let name = quote_name(variable);
        let message = match allocation.storage {
            Storage::Temporary if !is_named => "a temporary was made here".into(),
            Storage::Mapped => format!("{name} was put on {} here", describe_memory_space(allocation.space)),
            Storage::Heap | Storage::Malloc => {
                format!("the memory was allocated here, on {}", describe_memory_space(allocation.space))
            }
            _ => format!("{name} is declared here"),
        };
        self.add_note(allocation.origin, message);
    }

    pub(super) fn describe_out_of_bounds(
        &mut self,
        data: Span,
        access: Option<AccessKind>,
        allocation: &AllocationInfo,
    ) {
        self.point_at_access(access);
        // The offsets of a device copy are given as those of the host's variable.
        let start = allocation.host_address.map_or(0, |host| host.allocation_offset());
        let bytes = |span: Span| {
            describe_byte_range(start.wrapping_add(span.start.offset_from(allocation.span.start)), span.len)
        };
        let label = format!("this {} {}", get_verb(access), bytes(data));
        let subject = if access.is_none() {
            quote_name(self.context.find_clause_operand(self.site))
        } else {
            self.quote_element()
        };
        let extent = if allocation.span.len == 0 { "no bytes".into() } else { bytes(allocation.span) };
        if allocation.storage == Storage::Mapped {
            self.set_message(format!("{subject} is outside what is mapped to the device"), label);
            self.add_note(allocation.origin, format!("{} mapped {extent}", self.describe_clause(allocation.origin)));
            self.set_help("widen the section in that clause, or keep the subscripts inside it");
        } else {
            self.set_message(format!("{subject} is out of bounds"), label);
            self.add_note(allocation.origin, format!("the variable has {extent}"));
            let clause = self.context.sites.find_clause(self.site);
            let is_directive = clause.is_some_and(|clause| !matches!(clause.form, ClauseForm::Routine(_)));
            if access.is_none() && self.context.is_c_family(self.site) {
                self.set_help("a section is `[first:length]`, in elements; a routine takes bytes");
            } else if is_directive && !subject.contains('(') && !self.stack.is_empty() {
                self.set_help("the actual argument must have at least the size that its dummy argument declares");
            } else if access.is_none() {
                self.set_help(
                    "a section is `first:last`, in the bounds that this scope declares; a routine takes bytes",
                );
            }
        }
    }

    pub(super) fn describe_invalid_address(&mut self, address: Address, access: Option<AccessKind>) {
        self.point_at_access(access);
        // An element or a member of a null pointer's target has a small offset from null.
        let null = (address.0 as i64).unsigned_abs() < 1 << 32;
        let through = if null { "a null pointer" } else { "an undefined pointer" };
        self.set_message(format!("the program {} {} through {through}", get_verb(access), self.quote_element()), "");
        let advice = self.select_phrase("allocate or associate it first", "assign the pointer first");
        self.set_help(format!("{advice}; on the device, a member of a `create`d variable is undefined"));
    }

    pub(super) fn describe_wrong_memory_space(
        &mut self,
        access: Option<AccessKind>,
        current_space: MemorySpace,
        allocation: &AllocationInfo,
        skipped_attach: Option<(Site, AttachSkipReason)>,
    ) {
        self.point_at_access(access);
        let owner = describe_memory_space(allocation.space);
        let name = self.format_parent_name(self.context.sites.count_inner_members(self.site));
        let message = format!(
            "{} {} {}, which is in the memory of {owner}",
            describe_memory_space(current_space),
            get_verb(access),
            self.quote_element()
        );
        self.set_message(message, format!("this is an address on {owner}"));
        self.add_origin_note(allocation);
        match (current_space, allocation.space, skipped_attach) {
            (MemorySpace::Host, ..) => self.set_help(
                "a device address, such as `host_data` gives, is only for device code and for `deviceptr` clauses",
            ),
            (_, MemorySpace::Device(_), _) => {
                self.set_help("map the data on the current device, and take its address there")
            }
            // Only a library launches a kernel with no compute construct.
            _ if self.stack.iter().chain([&self.site]).all(|&site| self.context.sites.find_compute_construct(site).is_none()) => {
                self.set_help(format!("this routine takes device addresses: call it inside `host_data use_device({name})`"))
            }
            (_, _, Some((site, AttachSkipReason::PointerAbsent))) => {
                self.add_note(site, "the pointer was not attached here, because its parent was not present");
                self.set_help(format!(
                    "map the parent before its members, or add `enter data attach({name})` after both"
                ));
            }
            (_, _, Some((site, AttachSkipReason::TargetAbsent))) => {
                self.add_note(site, "the pointer was not attached here, because its target was not present");
                self.set_help(format!("map the target too: `copyin({name})` both maps and attaches it"));
            }
            _ if strip_subscripts(&name).trim_start_matches('%').contains(['%', '.', '>']) => {
                let member = self.select_phrase("pointer or allocatable", "pointer");
                self.add_remark(format!("copies are shallow: a {member} member keeps its host address"));
                self.suggest_appended_clause("map the member, which attaches it", &format!("copy({name})"));
            }
            _ if self.context.is_c_family(self.site) && allocation.storage == Storage::Heap && !name.ends_with(']') => self.set_help(
                "map the elements through a pointer to them, as in `copy(p[0:n])`, and use that pointer in the region",
            ),
            _ if self.context.is_c_family(self.site) && self.context.sites.find_compute_construct(self.site).is_none() => self.set_help(
                "pass a pointer whose target is mapped; the pointers inside a struct or a lambda keep their host addresses",
            ),
            _ if self.context.sites.find_compute_construct(self.site).is_none() => self.set_help(format!(
                "if `{name}` is a module variable, name it in `declare create`; if it is an argument, map what is passed"
            )),
            _ => self.set_help(format!("map it with a data clause, such as `copy({name})`")),
        }
    }

    pub(super) fn describe_dangling_access(
        &mut self,
        data: Span,
        access: Option<AccessKind>,
        allocation: Option<AllocationInfo>,
    ) {
        self.point_at_access(access);
        let memory = if data.start.is_device() { "device memory" } else { "memory" };
        self.set_message(
            format!("the program {} {} after its {memory} was freed", get_verb(access), self.quote_element()),
            "this address is no longer valid",
        );
        if let Some(allocation) = allocation {
            self.add_origin_note(&allocation);
            self.add_note(allocation.free_site, "the memory was freed here");
        }
        if data.start.is_device() {
            self.set_help("keep the target present, or attach the pointer again once the target is mapped anew");
        }
    }

    pub(super) fn describe_attached_update(&mut self, direction: TransferDirection, attached: Site) {
        let (old, new) = if direction == TransferDirection::ToDevice { ("device", "host") } else { ("host", "device") };
        let member = quote_name(self.context.find_variable_name(attached));
        let message =
            format!("updating {} would put a {new} address in the {old} copy of {member}", self.quote_variable());
        self.set_message(message, "this copies every member, pointers too");
        self.add_note(attached, format!("{member} was attached here"));
        self.set_help("update the members one by one");
    }

    pub(super) fn describe_invalid_free(&mut self, allocation: &AllocationInfo) {
        self.set_message("the program frees memory that it did not allocate this way", "");
        self.add_origin_note(allocation);
    }
}
