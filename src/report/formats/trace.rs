//! `--trace`: a line for each action of the machine.

use std::fmt;

use accsim_sim::{AttachSkipReason, Event, EventKind, MemorySpace, Queue, ReferenceCounters, Site, TransferDirection};
use hashbrown::HashMap;

use super::text::escape_control_characters;
use crate::report::Position;
use crate::report::context::ReportContext;
use crate::report::messages::phrases::{describe_memory_space, describe_queue, format_count};
use crate::report::source::VariableUse;

/// The position and the directive of an event's site. It displays as `a.f90:3: copyin(a(1:n))`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct EventHeading {
    pub position: Option<Position>,
    pub directive: String,
}

impl EventHeading {
    pub fn new(context: ReportContext<'_>, site: Site) -> Self {
        let directive = match context.sites.find_clause(site) {
            Some(clause) => {
                let keyword = clause.to_string().replace('`', "").replace("the ", "");
                context.find_clause_operand(site).map_or(keyword.clone(), |variable| format!("{keyword}({variable})"))
            }
            None => context.sites.find_directive_name(site).unwrap_or_else(|| "statement".into()),
        };
        Self { position: context.find_position(site, VariableUse::Any), directive }
    }
}

impl fmt::Display for EventHeading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = &self.position {
            write!(f, "{}:{}: ", position.file, position.line)?;
        }
        f.write_str(&self.directive)
    }
}

/// The description of an event, or `None` for one that the trace omits.
pub fn describe_event(kind: &EventKind) -> Option<String> {
    let device = |&number| describe_memory_space(MemorySpace::Device(number));
    let on = |async_queue: &Option<Queue>| {
        async_queue.map_or(String::new(), |async_queue| format!(", on {}", describe_queue(async_queue)))
    };
    Some(match kind {
        EventKind::Hazard(_) | EventKind::Allocate { .. } | EventKind::FirstRead { .. } => return None,
        EventKind::Map { device: number, data } => {
            format!("allocate {} on {}", format_count(data.len, "byte"), device(number))
        }
        EventKind::Unmap { device: number, data } => {
            format!("free {} on {}", format_count(data.len, "byte"), device(number))
        }
        EventKind::ReferenceCountChange { before, after, .. } => {
            let counter =
                |get_field: fn(&ReferenceCounters) -> u32| format!("{} -> {}", get_field(before), get_field(after));
            format!(
                "structured {}, dynamic {}",
                counter(|counters| counters.structured),
                counter(|counters| counters.dynamic)
            )
        }
        EventKind::NoAction { .. } => "no action: the data is absent, or its counter is zero".into(),
        EventKind::Transfer { device: number, direction, data, queue, .. } => {
            let target = if *direction == TransferDirection::ToHost {
                describe_memory_space(MemorySpace::Host)
            } else {
                device(number)
            };
            format!("copy {} to {target}{}", format_count(data.len, "byte"), on(queue))
        }
        EventKind::SkippedTransfer { direction: TransferDirection::ToDevice, .. } => "no copy: already present".into(),
        EventKind::SkippedTransfer { .. } => "no copy: still present".into(),
        EventKind::Attach { before, after, .. } => format!("attach, attachment counter {before} -> {after}"),
        EventKind::Detach { before, after, .. } => format!("detach, attachment counter {before} -> {after}"),
        EventKind::SkippedAttach { reason: AttachSkipReason::PointerAbsent, .. } => {
            "no attach: the pointer is absent".into()
        }
        EventKind::SkippedAttach { .. } => "no attach: the target is absent".into(),
        EventKind::KernelLaunch { device: number, queue } => format!("run on {}{}", device(number), on(queue)),
        EventKind::Wait { queue: awaited, waiter } => {
            format!(
                "{} waits for {}",
                waiter.map_or(describe_memory_space(MemorySpace::Host), describe_queue),
                describe_queue(*awaited)
            )
        }
    })
}

#[derive(Default)]
pub struct TraceFormatter(HashMap<Site, EventHeading>);

impl TraceFormatter {
    pub fn format_line(&mut self, event: &Event, rank: Option<usize>, context: ReportContext<'_>) -> Option<String> {
        let action = describe_event(&event.kind)?;
        let heading = self.0.entry(event.site).or_insert_with(|| EventHeading::new(context, event.site));
        let prefix = rank.map_or(String::new(), |rank| format!("rank {rank}: "));
        Some(escape_control_characters(&format!("trace: {prefix}{heading}: {action}")))
    }
}
