//! Loads files into a linked module, runs it, and builds the report.

pub(crate) mod expansion;
mod job;
pub(crate) mod load;
mod memory_model;
mod nested_clauses;
pub(crate) mod program;
mod reachability;

use crate::diagnostics::RunResult;
use crate::interpreter::{self, Options, RunObserver};
use crate::ir::Module;
use crate::lower;
use crate::runtime::Environment;

/// Runs the entry point of a verified `module`. The calling thread needs a stack of [`Options::stack_size`].
pub fn run_module<'m>(
    module: &'m Module,
    options: &Options,
    environment: Environment<'_>,
    observer: &mut dyn RunObserver,
) -> RunResult<'m> {
    interpreter::run_program(
        Box::new(lower::LinkedModule::new(module, get_lowering_options(options))),
        options,
        environment,
        observer,
    )
}

fn get_lowering_options(options: &Options) -> lower::LoweringOptions {
    lower::LoweringOptions {
        optimize: options.optimize,
        checks_bounds: options.checks_bounds,
        is_strict: options.strict,
        max_call_depth: options.max_call_depth,
    }
}
