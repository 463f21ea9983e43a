//! The options of a run, and the callbacks that observe it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use accsim_sim::{Event, MachineConfig, Site};

use crate::code::SiteTable;
use crate::diagnostics::{Finding, FindingKind, Level};
use crate::runtime::mpi::LaunchedJob;

#[derive(Clone, Debug)]
pub struct Options {
    pub machine: MachineConfig,
    /// Starts with the host as the current device type (`ACC_DEVICE_TYPE=host`).
    pub host_device: bool,
    /// The device to start with (`ACC_DEVICE_NUM`).
    pub device_num: usize,
    /// The number of MPI ranks that run in this process. Each has a machine of its own.
    pub rank_count: usize,
    /// The job in which this process is one rank. `rank_count` must then be 1.
    #[doc(hidden)]
    pub launched_job: Option<Arc<LaunchedJob>>,
    /// Overrides of the default levels. `None` suppresses a kind, unless it is fatal.
    pub levels: BTreeMap<FindingKind, Option<Level>>,
    pub max_call_depth: usize,
    pub time_limit: Option<Duration>,
    /// Ends the run if the resident set size, which includes shadow memory, exceeds this many bytes.
    pub max_resident: Option<u64>,
    /// Setting this flag cancels the run.
    pub interrupt: Arc<AtomicBool>,
    /// Whether a watchdog thread enforces `interrupt`, `time_limit` and `max_resident`. Starting the thread is a
    /// large part of the run time of a small program.
    pub watched: bool,
    /// Whether loops execute several iterations at a time. Output and findings do not depend on it.
    pub batching: bool,
    /// If false, the scalar evaluator runs the code as lowered, whatever `batching` is. That run is the reference:
    /// every optimization must give its output and findings.
    pub optimize: bool,
    /// Whether subscripts are checked against their dimensions, and array operands for being allocated.
    pub checks_bounds: bool,
    /// Whether compute regions get no implicit data clause, so that a variable that no clause names stays on the host.
    pub strict: bool,
    /// Whether the run counts the executions of each directive.
    pub coverage: bool,
    /// The `accsim` executable, which runs the routines of shared libraries in a separate process.
    pub native_worker: PathBuf,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            machine: MachineConfig::default(),
            host_device: false,
            device_num: 0,
            rank_count: 1,
            launched_job: None,
            levels: BTreeMap::new(),
            max_call_depth: 50_000,
            time_limit: None,
            max_resident: None,
            interrupt: Arc::default(),
            watched: true,
            batching: true,
            optimize: true,
            checks_bounds: true,
            strict: false,
            coverage: false,
            native_worker: "accsim".into(),
        }
    }
}

impl Options {
    /// The level of findings of `kind`, or `None` if they are suppressed.
    pub(super) fn get_level(&self, kind: FindingKind) -> Option<Level> {
        self.levels.get(&kind).copied().unwrap_or(Some(kind.default_level()))
    }

    /// The stack size in bytes that the thread of a run needs.
    pub fn stack_size(&self) -> usize {
        (64usize << 20).saturating_add(self.max_call_depth.saturating_mul(16 << 10))
    }
}

/// Receives the findings and the events of a run as they occur.
pub trait RunObserver {
    /// Whether findings of `kind` at `site` are reported. It is called once for each pair.
    fn is_finding_enabled(&mut self, _kind: FindingKind, _site: Site, _sites: &dyn SiteTable) -> bool {
        true
    }

    /// Called for the first occurrence of a finding, after the program's output has been flushed.
    fn on_finding(&mut self, _finding: &Finding, _sites: &dyn SiteTable) {}

    /// Called for every event other than a hazard, if tracing is enabled. `rank` is `None` if the job has one.
    fn on_event(&mut self, _event: &Event, _rank: Option<usize>, _sites: &dyn SiteTable) {}
}

impl RunObserver for () {}
