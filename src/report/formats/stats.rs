//! `--stats`: the transfers of each clause, and how many of their bytes were redundant.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use accsim_sim::{Event, EventKind, MemorySpace, Site, Span, TransferDirection};
use bytesize::ByteSize;
use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;

use super::text::escape_control_characters;
use super::trace::EventHeading;
use crate::report::context::ReportContext;
use crate::report::messages::phrases::{describe_memory_space, format_count};

/// The maximum number of rows in each table.
const MAX_ROWS: usize = 20;

#[derive(Default)]
pub struct TransferStatistics {
    /// Keyed by heading, since inlining gives one clause several sites.
    clauses: IndexMap<EventHeading, ClauseStatistics>,
    sites: HashMap<Site, usize>,
    /// The clause, the rank and the device of each mapping.
    mapped: HashSet<(usize, Option<usize>, usize, Span)>,
    /// The peak number of allocated bytes on each device of any rank.
    peaks: BTreeMap<usize, u64>,
    kernels: u64,
}

#[derive(Default)]
struct ClauseStatistics {
    transfers: u64,
    to_device: u64,
    to_host: u64,
    unchanged: u64,
    read: u64,
    /// How often this clause mapped data that it had mapped before, and the total bytes.
    remapped: (u64, u64),
}

impl ClauseStatistics {
    fn total_bytes(&self) -> u64 {
        self.to_device + self.to_host
    }

    /// The byte count and the description of each kind of redundant work.
    fn describe_redundant_work(&self) -> [(u64, String); 3] {
        let unread = self.total_bytes().saturating_sub(self.read);
        let (remap_count, remapped) = self.remapped;
        let share = |bytes, description| (bytes, format!("of {} copied {description}", ByteSize(self.total_bytes())));
        [
            share(self.unchanged, "were already equal"),
            share(unread, "were never read"),
            (remapped, format!("were mapped again, {}: map them once, further out", format_count(remap_count, "time"))),
        ]
    }
}

impl TransferStatistics {
    fn intern_clause(&mut self, site: Site, context: ReportContext<'_>) -> usize {
        *self.sites.entry(site).or_insert_with(|| {
            let entry = self.clauses.entry(EventHeading::new(context, site));
            (entry.index(), entry.or_default()).0
        })
    }

    pub fn record_event(&mut self, event: &Event, rank: Option<usize>, context: ReportContext<'_>) {
        let index = self.intern_clause(event.site, context);
        let clause = &mut self.clauses[index];
        match event.kind {
            EventKind::Transfer { direction, data, unchanged_bytes: unchanged, .. } => {
                *if direction == TransferDirection::ToDevice { &mut clause.to_device } else { &mut clause.to_host } +=
                    data.len;
                clause.transfers += 1;
                clause.unchanged += unchanged;
            }
            EventKind::FirstRead { bytes } => clause.read += bytes,
            EventKind::Allocate { device, allocated_bytes } => {
                let peak = self.peaks.entry(device).or_default();
                *peak = allocated_bytes.max(*peak);
            }
            EventKind::Map { device, data } if !self.mapped.insert((index, rank, device, data)) => {
                clause.remapped = (clause.remapped.0 + 1, clause.remapped.1 + data.len);
            }
            EventKind::KernelLaunch { .. } => self.kernels += 1,
            _ => {}
        }
    }

    pub fn format_text(&self) -> String {
        let total = |get_field: fn(&ClauseStatistics) -> u64| self.clauses.values().map(get_field).sum();
        let mut text = format!(
            "{}, {}: {} to the device, {} to the host\n",
            format_count(self.kernels, "kernel"),
            format_count(total(|clause| clause.transfers), "transfer"),
            ByteSize(total(|clause| clause.to_device)),
            ByteSize(total(|clause| clause.to_host)),
        );
        for (&device, &peak) in &self.peaks {
            let _ = writeln!(
                text,
                "peak memory on {}: {}",
                describe_memory_space(MemorySpace::Device(device)),
                ByteSize(peak)
            );
        }

        let size = |bytes| ByteSize(bytes).to_string();
        let transfers = self.clauses.iter().filter(|(_, clause)| clause.transfers > 0).map(|(heading, clause)| {
            (
                clause.total_bytes(),
                format!(
                    "{:>9}  {:>10}  {:>10}  {heading}",
                    clause.transfers,
                    size(clause.to_device),
                    size(clause.to_host)
                ),
            )
        });
        append_table(&mut text, "transfers   to device     to host  directive", transfers);
        let waste = self.clauses.iter().flat_map(|(heading, clause)| {
            clause
                .describe_redundant_work()
                .map(|(bytes, description)| (bytes, format!("  {heading}: {} {description}", ByteSize(bytes))))
        });
        append_table(&mut text, "wasted work, worst first:", waste);
        escape_control_characters(text.trim_end())
    }
}

/// Appends `title` and the `rows` with the highest byte counts to `text`.
fn append_table(text: &mut String, title: &str, rows: impl Iterator<Item = (u64, String)>) {
    let mut rows: Vec<_> = rows.filter(|&(bytes, _)| bytes > 0).collect();
    rows.sort_by_key(|&(bytes, _)| Reverse(bytes));
    if !rows.is_empty() {
        *text += &format!("\n{title}\n");
    }
    text.extend(rows.iter().take(MAX_ROWS).map(|(_, row)| format!("{row}\n")));
    if rows.len() > MAX_ROWS {
        *text += &format!("  and {} more\n", rows.len() - MAX_ROWS);
    }
}
