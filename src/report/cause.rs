//! Identifies the cause of a finding: the one location at which a change would remove it.

use accsim_sim::{Address, Hazard, Queue, Site};

use super::context::ReportContext;
use super::source::strip_subscripts;
use crate::code::{DeviceFaultKind, LocationKey, SourceLocation};
use crate::diagnostics::{Finding, FindingDetail};

/// Findings of one kind are grouped if their causes are equal.
#[derive(PartialEq, Eq, Hash)]
pub enum FindingCause {
    /// A directive, a clause or a statement.
    Location(LocationKey),
    /// A declaration or a loop, with the variable or the procedure that the finding is about.
    Name(Option<LocationKey>, String),
    /// A write to the variable at `base_address`, and the clause that then lost the value, if any.
    UnsentWrite { write: LocationKey, base_address: u64, loss: Option<LocationKey> },
    /// Two gang loops of one region, which need a split between them.
    MissingSplit([LocationKey; 2]),
    /// Queued work for which `waiter`, or else the host, did not wait.
    MissingWait { work: LocationKey, queue: Queue, waiter: Option<Queue> },
}

pub fn find_cause(context: ReportContext<'_>, finding: &Finding) -> Option<FindingCause> {
    let sites = context.sites;
    let find_key = |site: Site| sites.find_location(site).map(SourceLocation::to_key);
    let find_directive =
        |site: Site| sites.find_clause_directive(site).map(SourceLocation::to_key).or_else(|| find_key(site));
    let get_name = || finding.variable.as_deref().map(strip_subscripts);
    Some(match finding.detail {
        FindingDetail::Hazard(ref hazard) => match *hazard {
            Hazard::LeakedMapping { .. } => FindingCause::Location(find_directive(finding.site)?),
            Hazard::FreedWhileMapped { mapping } => FindingCause::Location(find_directive(mapping.origin)?),
            Hazard::Stale { address, write_site, loss_site, .. } => FindingCause::UnsentWrite {
                write: find_key(write_site?)?,
                base_address: get_base_address(address),
                loss: loss_site.and_then(find_key),
            },
            Hazard::Uninitialized { origin: Some(origin), .. } if sites.find_clause(origin).is_some() => {
                FindingCause::Name(find_key(origin), sites.find_variable_name(origin)?)
            }
            Hazard::LostWrite { write_site, .. } => FindingCause::Name(Some(find_key(write_site?)?), get_name()?),
            Hazard::ReadonlyWrite { clause_site, .. } => FindingCause::Location(find_key(clause_site)?),
            Hazard::LoopRace { loop_site, .. } => FindingCause::Name(find_key(loop_site), get_name()?),
            Hazard::GangRace { access, earlier, .. } => {
                FindingCause::MissingSplit([find_key(earlier.loop_site?)?, find_key(access.loop_site?)?])
            }
            Hazard::AsyncRace { queue, earlier: (_, site, earlier_queue), .. } => {
                let construct = sites.find_compute_construct(site).and_then(|construct| construct.location);
                let work = construct.map(SourceLocation::to_key).or_else(|| find_directive(site))?;
                FindingCause::MissingWait { work, queue: earlier_queue, waiter: queue }
            }
            _ => return None,
        },
        FindingDetail::DeviceCode(fault) => match fault {
            DeviceFaultKind::MissingRoutine { definition, .. } => {
                FindingCause::Name(definition.and_then(find_key), get_name()?)
            }
            DeviceFaultKind::RoutineInOtherProgramUnit { definition: site }
            | DeviceFaultKind::MissingDeclare { declaration: site, .. } => {
                FindingCause::Name(find_key(site), get_name()?)
            }
            _ => return None,
        },
        _ => return None,
    })
}

fn get_base_address(address: Address) -> u64 {
    address.0.wrapping_sub(address.allocation_offset() as u64)
}
