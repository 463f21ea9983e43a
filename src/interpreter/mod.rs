//! Executes lowered code against the simulated machine.

mod batch;
mod directives;
mod findings;
mod globals;
mod options;
mod ranks;
mod run;
mod scalar;
mod watchdog;

use std::rc::Rc;

use accsim_sim::{Machine, Site};

pub use options::{Options, RunObserver};
pub use run::run_program;

use crate::code::CodeProvider;
use crate::runtime::CancellationToken;
use crate::runtime::Runtime;

/// The state of one run.
struct Interpreter<'m, 'r> {
    machine: Machine,
    program: Box<dyn CodeProvider<'m> + 'm>,
    options: &'r Options,
    runtime: Rc<Runtime<'r>>,
    procedures: scalar::ProcedureTable,
    globals: globals::GlobalTable,
    constructs: directives::ConstructState,
    collector: findings::FindingCollector<'r>,
    batches: batch::BatchState,
    /// `None` if the job has one rank.
    rank: Option<usize>,
    has_executed_openacc: bool,
    directive_counts: Vec<(Site, u64)>,
    cancellation: CancellationToken,
}
