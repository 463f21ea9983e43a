//! The message of each finding: what happened, the events that led to it, and the proposed fix.

mod builder;
mod coherence;
mod device_code;
mod gangs;
mod group;
pub mod input;
mod mpi;
pub mod phrases;
mod pointers;
mod portability;
mod presence;
mod races;
mod reductions;
mod subscripts;
mod termination;
pub mod warning;

use accsim_sim::{ErrorKind, Hazard, Queue};

pub use group::describe_group;
pub use termination::describe_termination;

use super::context::ReportContext;
use super::diagnostic::Diagnostic;
use crate::code::ParallelDefect;
use crate::diagnostics::{Finding, FindingDetail, WholeUpdateEffect};
use builder::DiagnosticBuilder;
use coherence::StaleRead;

pub fn describe_finding(context: ReportContext<'_>, finding: &Finding) -> Diagnostic {
    let mut builder = DiagnosticBuilder::new(context, finding.site, &finding.stack, finding.variable.clone());
    builder.diagnostic.ranks.clone_from(&finding.ranks);
    match &finding.detail {
        FindingDetail::Hazard(hazard) => builder.describe_hazard(hazard, finding.whole_update),
        FindingDetail::Error(error) => builder.describe_error(error),
        FindingDetail::Nonportable(reason) => builder.describe_nonportable(*reason),
        FindingDetail::DeviceCode(fault) => builder.describe_device_fault(*fault, finding.variable.as_deref()),
        FindingDetail::Subscript(subscript) => builder.describe_invalid_subscript(subscript),
        FindingDetail::Parallel(defect) => builder.describe_parallel_defect(*defect),
        FindingDetail::Deadlock(deadlock) => builder.describe_deadlock(deadlock),
        FindingDetail::Program(message) => builder.set_message(message.clone(), ""),
    }
    let procedure = context.sites.find_procedure_name(finding.site);
    Diagnostic { kind: Some(finding.kind), level: finding.level, procedure, count: finding.count, ..builder.diagnostic }
}

impl DiagnosticBuilder<'_> {
    fn describe_hazard(&mut self, hazard: &Hazard, whole_update: Option<WholeUpdateEffect>) {
        match *hazard {
            Hazard::Stale { reader, write_site, writer, loss_site, mapping, current_device, .. } => self
                .describe_stale_read(
                    StaleRead { reader, write_site, writer, loss_site, mapping, current_device },
                    whole_update,
                ),
            Hazard::Uninitialized { reader, origin, transfer_site, .. } => {
                self.describe_uninitialized_read(reader, origin, transfer_site)
            }
            Hazard::LostWrite { reader, write_site, .. } => self.describe_lost_write(reader, write_site),
            Hazard::ReadonlyWrite { clause_site, .. } => self.describe_readonly_write(clause_site),
            Hazard::NoncontiguousData => self.describe_invalid_section(),
            Hazard::FreedWhileMapped { mapping } => self.describe_freed_while_mapped(&mapping),
            Hazard::LeakedMapping { mapping } => self.describe_leak(&mapping),
            Hazard::AsyncRace { access, queue, earlier: (kind, site, Queue::REQUEST), .. } => {
                self.describe_request_race(access, queue, (kind, site))
            }
            Hazard::AsyncRace { address, access, queue, earlier } => {
                self.describe_async_race(address, access, queue, earlier)
            }
            Hazard::LoopRace { access, earlier, loop_site, .. } => {
                self.describe_loop_race(access, earlier, loop_site);
            }
            Hazard::ReadAfterLoop { write_site, loop_site, .. } => self.describe_read_after_loop(write_site, loop_site),
            Hazard::GangRace { conflict, access, earlier, is_private: true, .. } => {
                self.describe_carried_element(conflict, access, earlier)
            }
            Hazard::GangRace { conflict, access, earlier, .. } => self.describe_gang_race(conflict, access, earlier),
        }
    }

    fn describe_parallel_defect(&mut self, defect: ParallelDefect) {
        match defect {
            ParallelDefect::Reduction(misuse, clause_site) => self.describe_reduction_misuse(misuse, clause_site),
            ParallelDefect::ImplicitReduction { clause_site, loop_site } => {
                self.describe_implicit_reduction(clause_site, loop_site)
            }
            ParallelDefect::RedundantUpdate => self.describe_redundant_update(),
            ParallelDefect::CarriedValue { read_site, loop_site } => self.describe_carried_value(read_site, loop_site),
            ParallelDefect::CarriedBetweenLoops { read_site } => self.describe_carried_scalar(read_site),
            ParallelDefect::SharedTemporary { clause_site, loop_site } => {
                self.describe_shared_temporary(clause_site, loop_site)
            }
        }
    }

    fn describe_error(&mut self, error: &ErrorKind) {
        match *error {
            ErrorKind::NotPresent { data, ref nearby, unmap_site, origin, device, other_device_entry } => {
                self.describe_not_present(data, nearby, unmap_site, origin);
                if let Some(entry) = other_device_entry {
                    self.describe_presence_on_other_device(device, &entry);
                }
            }
            ErrorKind::PartlyPresent { data, ref nearby } => self.describe_partly_present(data, nearby),
            ErrorKind::Present { ref nearby, .. } => self.describe_already_present(nearby),
            ErrorKind::InvalidNullPointer => self.describe_null_argument(),
            ErrorKind::InvalidArgument => self.describe_invalid_argument(),
            ErrorKind::InvalidAsync(value) => self.describe_invalid_async(value),
            ErrorKind::OutOfMemory { space, requested_bytes, available_bytes } => {
                self.describe_out_of_memory(space, requested_bytes, available_bytes)
            }
            ErrorKind::DeviceUnavailable(number) => self.describe_unavailable_device(Some(number)),
            ErrorKind::DeviceTypeUnavailable => self.describe_unavailable_device(None),
            ErrorKind::OutOfBounds { data, access, allocation } => {
                self.describe_out_of_bounds(data, access, &allocation)
            }
            ErrorKind::InvalidAddress { address, access } => self.describe_invalid_address(address, access),
            ErrorKind::WrongMemorySpace { access, space, allocation, skipped_attach, .. } => {
                self.describe_wrong_memory_space(access, space, &allocation, skipped_attach)
            }
            ErrorKind::Dangling { data, access, allocation } => self.describe_dangling_access(data, access, allocation),
            ErrorKind::UpdateOfAttachedPointer { direction, attach_site, .. } => {
                self.describe_attached_update(direction, attach_site)
            }
            ErrorKind::InvalidFree { allocation } => self.describe_invalid_free(&allocation),
        }
    }
}
