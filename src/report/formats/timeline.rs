//! `--timeline`: one self-contained page that shows the events in order.
//!
//! The page receives the events as JSON, and inserts every string as text, never as markup.

use std::collections::BTreeMap;
use std::io::{self, Write};

use accsim_sim::{Address, Event, EventKind, Queue, Site, TransferDirection};
use hashbrown::HashMap;
use indexmap::IndexSet;
use serde::Serialize;
use serde_json::json;

use super::trace;
use super::trace::EventHeading;
use crate::report::context::ReportContext;
use crate::report::{Diagnostic, Position, messages::phrases};

const PAGE: &str = include_str!("timeline.html");
/// Further events are only counted, so that a browser can still open the page. Findings are always kept.
const MAX_EVENTS: usize = 1_000_000;
/// The number of source lines that the page holds on each side of a position.
const CONTEXT_LINES: u32 = 6;

/// The script in `timeline.html` has the same list, in the same order.
#[derive(Clone, Copy)]
enum EventMarker {
    Map,
    Unmap,
    ToDevice,
    ToHost,
    Kernel,
    Wait,
    Other,
    Finding,
}

/// Rows are shown in this order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
enum RowGroup {
    Findings,
    Queues,
    Variables,
}

#[derive(Default)]
pub struct Timeline {
    /// Each row with its rank, if the job has several.
    rows: IndexSet<(RowGroup, String, Option<usize>)>,
    /// The rank of the event that is being recorded.
    rank: Option<usize>,
    headings: IndexSet<EventHeading>,
    texts: IndexSet<String>,
    /// For each event: its marker, the indices of its row, heading and text, and the index of its queue's row.
    events: Vec<(u8, usize, usize, usize, Option<usize>)>,
    omitted_count: u64,
    /// For each mapping: its row, and the indices of the events that create and remove it.
    lifetimes: Vec<(usize, usize, Option<usize>)>,
    /// The end address and the index in `lifetimes` of each mapping, by its rank, device and start address.
    entries: BTreeMap<(Option<usize>, usize, Address), (Address, usize)>,
    sites: HashMap<Site, (usize, String)>,
    lines: BTreeMap<String, BTreeMap<u32, String>>,
}

impl Timeline {
    fn intern_heading(&mut self, heading: EventHeading, context: ReportContext<'_>) -> usize {
        if let Some(Position { file, line, .. }) = &heading.position {
            let text = context.sources.load_text(file);
            let line_range = line.saturating_sub(CONTEXT_LINES)..=line.saturating_add(CONTEXT_LINES);
            self.lines
                .entry(file.clone())
                .or_default()
                .extend(line_range.filter_map(|number| Some((number, text.get_line(number)?))));
        }
        self.headings.insert_full(heading).0
    }

    fn intern_queue_row(&mut self, queue: Option<Queue>) -> usize {
        self.rows
            .insert_full((RowGroup::Queues, queue.map_or("synchronous".into(), phrases::describe_queue), self.rank))
            .0
    }

    /// The row of the mapping that contains `address`, or else the row of the variable at `site`.
    fn intern_variable_row(&mut self, device: usize, address: Address, site: Site) -> usize {
        match self.entries.range(..=(self.rank, device, address)).next_back() {
            Some((&(rank, mapping_device, _), &(end, lifetime)))
                if (rank, mapping_device) == (self.rank, device) && address < end =>
            {
                self.lifetimes[lifetime].0
            }
            _ => {
                let name = &self.sites[&site].1;
                let label = if device == 0 { name.clone() } else { format!("{name} on device {device}") };
                self.rows.insert_full((RowGroup::Variables, label, self.rank)).0
            }
        }
    }

    pub fn record_event(&mut self, &Event { site, ref kind }: &Event, rank: Option<usize>, context: ReportContext<'_>) {
        self.rank = rank;
        if matches!(
            kind,
            EventKind::Hazard(_)
                | EventKind::Allocate { .. }
                | EventKind::FirstRead { .. }
                | EventKind::ReferenceCountChange { .. }
        ) {
            return;
        }
        if self.events.len() >= MAX_EVENTS {
            self.omitted_count += 1;
            return;
        }
        if !self.sites.contains_key(&site) {
            let heading = self.intern_heading(EventHeading::new(context, site), context);
            let name = context.find_variable_name(site).unwrap_or_else(|| self.headings[heading].to_string());
            self.sites.insert(site, (heading, name));
        }
        let event_index = self.events.len();
        let mut queue_row = None;
        let (marker, row) = match *kind {
            EventKind::Map { device, data } => {
                let row = self.intern_variable_row(device, data.start, site);
                self.entries.insert((rank, device, data.start), (data.end(), self.lifetimes.len()));
                self.lifetimes.push((row, event_index, None));
                (EventMarker::Map, row)
            }
            EventKind::Unmap { device, data } => {
                let row = self.intern_variable_row(device, data.start, site);
                if let Some((_, lifetime)) = self.entries.remove(&(rank, device, data.start)) {
                    self.lifetimes[lifetime].2 = Some(event_index);
                }
                (EventMarker::Unmap, row)
            }
            EventKind::Transfer { device, direction, data, queue, .. } => {
                queue_row = queue.map(|queue| self.intern_queue_row(Some(queue)));
                let marker =
                    if direction == TransferDirection::ToDevice { EventMarker::ToDevice } else { EventMarker::ToHost };
                (marker, self.intern_variable_row(device, data.start, site))
            }
            EventKind::NoAction { device, data } | EventKind::SkippedTransfer { device, data, .. } => {
                (EventMarker::Other, self.intern_variable_row(device, data.start, site))
            }
            EventKind::Attach { device, pointer, .. }
            | EventKind::Detach { device, pointer, .. }
            | EventKind::SkippedAttach { device, pointer, .. } => {
                (EventMarker::Other, self.intern_variable_row(device, pointer, site))
            }
            EventKind::KernelLaunch { queue, .. } => (EventMarker::Kernel, self.intern_queue_row(queue)),
            EventKind::Wait { queue, waiter } => {
                queue_row = Some(self.intern_queue_row(Some(queue)));
                (EventMarker::Wait, self.intern_queue_row(waiter))
            }
            EventKind::Hazard(_)
            | EventKind::Allocate { .. }
            | EventKind::FirstRead { .. }
            | EventKind::ReferenceCountChange { .. } => {
                return;
            }
        };
        let text = self.texts.insert_full(trace::describe_event(kind).unwrap_or_default()).0;
        self.events.push((marker as u8, row, self.sites[&site].0, text, queue_row));
    }

    pub fn record_finding(&mut self, finding: &Diagnostic, context: ReportContext<'_>) {
        let directive = finding.kind.map_or(String::new(), |kind| format!("{}[{kind}]", finding.level));
        let heading = self.intern_heading(EventHeading { position: finding.position.clone(), directive }, context);
        let row = self.rows.insert_full((RowGroup::Findings, "findings".into(), finding.ranks.first().copied())).0;
        let text = self.texts.insert_full(finding.message.clone()).0;
        self.events.push((EventMarker::Finding as u8, row, heading, text, None));
    }

    pub fn write_html(&self, title: &str, page: &mut dyn Write) -> io::Result<()> {
        let headings: Vec<_> = self.headings.iter().map(|heading| (&heading.position, &heading.directive)).collect();
        let rest = json!({
            "title": title,
            "rows": Vec::from_iter(&self.rows),
            "headings": headings,
            "texts": Vec::from_iter(&self.texts),
            "leftOut": self.omitted_count,
            "lines": self.lines,
        });
        // Only `<` could end the script element, and JSON has it only in strings.
        let data = serde_json::to_string(&(rest, &self.events, &self.lifetimes))?.replace('<', "\\u003c");
        let (before, after) = PAGE.split_once("DATA").expect("the page has a placeholder for the data");
        write!(page, "{before}{data}{after}")
    }
}
