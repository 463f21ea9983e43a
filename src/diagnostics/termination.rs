//! The result of a run.

use std::io;
use std::time::Duration;

use accsim_sim::Site;

use super::finding::Finding;
use crate::code::SharedSiteTable;

/// A limit that a run reached, with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    CallDepth(usize),
    HostMemory {
        requested_bytes: u64,
        limit: u64,
    },
    /// An allocation of this many bytes is within `--max-memory`, but the system or the address format cannot hold it.
    Allocation(u64),
    /// A record of a file would exceed this many bytes, which is the value of `--max-memory`.
    RecordLength(u64),
    /// The resident set size of the whole process.
    Resident(u64),
    Time(Duration),
}

/// Why a run ended. Each `stack` holds the calls that led to `site`, innermost first.
#[derive(Debug)]
pub enum TerminationReason {
    /// The program reached its end or a STOP, with this exit status.
    Exited(i32),
    /// The last finding is fatal.
    Stopped,
    /// Another rank has ended the job.
    Aborted,
    /// The system started only this many threads, and each rank needs one.
    TooManyRanks(usize),
    /// No input defines `main`.
    NoEntryPoint,
    /// The run reached an unsupported feature. `feature` is a noun phrase.
    Unsupported {
        feature: String,
        site: Site,
        stack: Vec<Site>,
    },
    /// A call reached a routine that no input defines.
    Undefined {
        routine: String,
        site: Site,
        stack: Vec<Site>,
    },
    Limit {
        limit: Limit,
        site: Site,
        stack: Vec<Site>,
    },
    Interrupted {
        site: Site,
        stack: Vec<Site>,
    },
    /// The program's standard output or standard error could not be written.
    Output(io::Error),
}

/// How a rank ended. The first rank with the least value determines the result of its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RankPrecedence {
    FatalFinding,
    Error,
    Interrupt,
    NonzeroExit,
    Success,
    /// Another rank has ended the job.
    Aborted,
}

impl RankPrecedence {
    pub fn from_exit_status(status: i32) -> Self {
        if status == 0 { Self::Success } else { Self::NonzeroExit }
    }
}

pub struct RunResult<'m> {
    pub termination_reason: TerminationReason,
    /// The rank that `termination_reason` is about, if the job has several.
    pub rank: Option<usize>,
    /// In order of first occurrence.
    pub findings: Vec<Finding>,
    pub sites: SharedSiteTable<'m>,
    /// The number of loop iterations in committed batches.
    pub batched_iterations: u64,
    /// Whether the run executed any directive or OpenACC routine.
    pub has_executed_openacc: bool,
    /// Every directive of the program with its number of executions, if `Options::coverage` is set.
    pub directive_counts: Vec<(Site, u64)>,
    /// The name and the first call of each routine of a shared library whose reads were not checked.
    pub unchecked_routines: Vec<(String, Site)>,
}

impl<'m> RunResult<'m> {
    /// The result of a run that executed nothing.
    pub fn from_reason(termination_reason: TerminationReason, sites: SharedSiteTable<'m>) -> Self {
        Self {
            termination_reason,
            rank: None,
            findings: Vec::new(),
            sites,
            batched_iterations: 0,
            has_executed_openacc: false,
            directive_counts: Vec::new(),
            unchecked_routines: Vec::new(),
        }
    }
}
