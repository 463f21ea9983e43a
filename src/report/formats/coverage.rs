//! The executions of each directive, as an LCOV tracefile.

use std::collections::BTreeMap;
use std::io::{self, Write};

use accsim_sim::Site;

use crate::report::ReportContext;

/// The number of executions, by file and by the line on which a directive starts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DirectiveCoverage(BTreeMap<String, BTreeMap<u32, u64>>);

impl DirectiveCoverage {
    pub fn new(context: ReportContext<'_>, directive_counts: &[(Site, u64)]) -> Self {
        let mut coverage = Self::default();
        for &(site, count) in directive_counts {
            let Some(location) = context.sites.find_location(site) else { continue };
            let file = context.sources.get_display_name(location.file);
            let text = context.sources.load_text(&file);
            let line = match text.get_line(location.line) {
                Some(_) => context.sources.get_syntax(&file).find_directive_line(&text, location.line),
                None => Some(location.line),
            };
            // The clauses of one `declare`, and the instances of a template, have a counter each.
            if let Some(line) = line {
                let line_count = coverage.0.entry(file).or_default().entry(line).or_default();
                *line_count = count.max(*line_count);
            }
        }
        coverage
    }

    /// Adds the executions of another run.
    pub fn merge(&mut self, other: &Self) {
        for (file, lines) in &other.0 {
            for (&line, count) in lines {
                *self.0.entry(file.clone()).or_default().entry(line).or_default() += count;
            }
        }
    }

    pub fn write_lcov(&self, output: &mut dyn Write) -> io::Result<()> {
        for (file, lines) in &self.0 {
            writeln!(output, "TN:\nSF:{file}")?;
            for (line, count) in lines {
                writeln!(output, "DA:{line},{count}")?;
            }
            let hit_count = lines.values().filter(|&&count| count > 0).count();
            writeln!(output, "LF:{}\nLH:{hit_count}\nend_of_record", lines.len())?;
        }
        Ok(())
    }
}
