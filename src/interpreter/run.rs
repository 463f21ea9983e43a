//! The start and the end of a run.

use std::rc::Rc;

use accsim_sim::{ErrorKind, Machine, MemorySpace, Site};

use super::Interpreter;
use super::batch::BatchState;
use super::directives::ConstructState;
use super::findings::FindingCollector;
use super::globals::GlobalTable;
use super::options::{Options, RunObserver};
use super::scalar::ProcedureTable;
use super::watchdog::Watchdog;
use crate::code::{CodeProvider, DeviceHook, EntryPoint};
use crate::diagnostics::{FindingDetail, Limit, RunResult, TerminationReason};
use crate::runtime::Runtime;
use crate::runtime::call::RoutineCall;
use crate::runtime::mpi::{LauncherTransport, SingleRank, Transport};
use crate::runtime::native::LinkedLibraries;
use crate::runtime::{CancellationToken, Environment, ExecutionError, ExecutionErrorKind, Result};

/// Runs the entry point of `program`. The calling thread needs a stack of [`Options::stack_size`].
pub fn run_program<'m>(
    program: Box<dyn CodeProvider<'m> + 'm>,
    options: &Options,
    environment: Environment<'_>,
    observer: &mut dyn RunObserver,
) -> RunResult<'m> {
    let cancellation = CancellationToken::default();
    let _watchdog = options.watched.then(|| Watchdog::start(options, cancellation.clone()));
    if options.rank_count > 1 {
        return super::ranks::run_job(program, options, environment, observer, cancellation);
    }
    let transport: Box<dyn Transport> = match &options.launched_job {
        Some(job) => Box::new(LauncherTransport::new(job.clone())),
        None => Box::new(SingleRank),
    };
    run_rank(program, options, environment, observer, transport, cancellation)
}

/// Runs the one rank that `transport` connects to its job.
pub(super) fn run_rank<'m>(
    mut program: Box<dyn CodeProvider<'m> + 'm>,
    options: &Options,
    environment: Environment<'_>,
    observer: &mut dyn RunObserver,
    transport: Box<dyn Transport>,
    cancellation: CancellationToken,
) -> RunResult<'m> {
    // Rebuilding it shortens the lifetime of the streams to that of `options`.
    let Environment { arguments, directory, stdin, stdout, stderr } = environment;
    let environment = Environment { arguments, directory, stdin, stdout, stderr };
    let rank = (transport.get_rank_count() > 1).then(|| transport.get_rank());
    let entry_point = program.find_entry_point();
    let directive_sites = if options.coverage { program.enable_directive_counts() } else { Vec::new() };
    let libraries =
        LinkedLibraries { paths: program.list_native_libraries(), worker_executable: options.native_worker.clone() };
    let mut interpreter = Interpreter {
        machine: Machine::new(options.machine),
        constructs: ConstructState::new(program.lower_device_hooks(DeviceHook::Constructor)),
        program,
        options,
        runtime: Rc::new(Runtime::new(
            environment,
            transport,
            cancellation.clone(),
            options.machine.host_memory,
            libraries,
        )),
        procedures: ProcedureTable::new(options),
        globals: GlobalTable::default(),
        collector: FindingCollector::new(observer),
        batches: BatchState::default(),
        rank,
        has_executed_openacc: false,
        directive_counts: directive_sites.into_iter().map(|site| (site, 0)).collect(),
        cancellation,
    };
    let ending = match entry_point {
        Some(entry_point) => interpreter.run_to_completion(&entry_point),
        None => TerminationReason::NoEntryPoint,
    };
    interpreter.runtime.leave_job(if let TerminationReason::Exited(status) = ending { Some(status) } else { None });
    RunResult {
        termination_reason: ending,
        rank,
        batched_iterations: interpreter.batches.iterations,
        has_executed_openacc: interpreter.has_executed_openacc,
        directive_counts: interpreter.directive_counts,
        unchecked_routines: interpreter.runtime.native.list_unchecked_routines(),
        findings: interpreter.collector.findings,
        sites: interpreter.program.share_sites(),
    }
}

impl Interpreter<'_, '_> {
    fn run_to_completion(&mut self, entry_point: &EntryPoint) -> TerminationReason {
        if self.rank.is_none_or(|rank| rank == 0) {
            self.report_device_faults();
        }
        let mut reason = match self.run_main(entry_point) {
            Ok(status) => ExecutionErrorKind::Exit(status),
            Err(error) => *error.0,
        };
        let exit_site = self.collector.error_site;
        while matches!(reason, ExecutionErrorKind::Exit(_))
            && let Err(error) = self.run_exit_handlers(entry_point.site)
        {
            reason = *error.0;
        }
        if let ExecutionErrorKind::Exit(status) = reason
            && let Err(error) = self.runtime.check_exit(status)
        {
            self.collector.error_site = exit_site;
            reason = *error.0;
        }
        let result =
            if matches!(reason, ExecutionErrorKind::Exit(_)) { self.check_for_leaks() } else { self.drain_events() };
        if let Err(error) = result {
            reason = *error.0;
        }
        let close_result = self.runtime.finish();
        match (self.convert_error(reason, entry_point.site), close_result) {
            (TerminationReason::Exited(_), Err(error)) => self.convert_error(*error.0, entry_point.site),
            (reason, _) => reason,
        }
    }

    /// Selects the initial device and calls the entry point. Returns the exit status.
    fn run_main(&mut self, entry_point: &EntryPoint) -> Result<i32> {
        if self.machine.config().device_count > 0 {
            self.machine.set_device_num(self.options.device_num.try_into().unwrap_or(i64::MAX), entry_point.site)?;
            self.machine.set_device_type(self.options.host_device, entry_point.site)?;
            self.machine.make_current_device_default();
        }
        self.set_up_device()?;
        let runtime = self.runtime.clone();
        let mut arguments = [0; 3];
        if entry_point.takes_command_line {
            arguments = runtime.create_main_arguments(&mut RoutineCall::without_arguments(self, entry_point.site))?;
        }
        entry_point.destructors.iter().for_each(|destructor| runtime.register_exit_handler(destructor.to_address()));
        for &constructor in &entry_point.constructors {
            self.call_entry_point(constructor, arguments)?;
        }
        let result = self.call_entry_point(entry_point.procedure, arguments)?;
        Ok(if entry_point.returns_status { result as i32 } else { 0 })
    }

    /// Runs what `atexit` has registered, and the destructors of static objects.
    fn run_exit_handlers(&mut self, site: Site) -> Result<()> {
        if self.machine.is_in_kernel() {
            return Ok(());
        }
        self.procedures.call_stack.clear();
        self.collector.clear_error();
        self.runtime.clone().run_exit_handlers(&mut RoutineCall::without_arguments(self, site))
    }

    /// Runs the destructors of `declare` data, and reports the mappings that remain.
    fn check_for_leaks(&mut self) -> Result<()> {
        self.procedures.call_stack.clear();
        if !self.machine.is_in_kernel() {
            for destructor in self.program.lower_device_hooks(DeviceHook::Destructor) {
                self.run_function(&destructor, None)?;
            }
            self.machine.report_leaked_mappings();
        }
        self.drain_events()
    }

    /// Adds the site and the call stack to `error`. An error with no site of its own gets `default_site`.
    fn convert_error(&mut self, error: ExecutionErrorKind, default_site: Site) -> TerminationReason {
        let site = self.collector.error_site.unwrap_or(default_site);
        let stack = self.collect_call_stack(site);
        let user_site = self.find_user_site(site);
        match error {
            ExecutionErrorKind::Exit(status) => TerminationReason::Exited(status),
            ExecutionErrorKind::Unsupported(feature) => {
                TerminationReason::Unsupported { feature, site: user_site, stack }
            }
            ExecutionErrorKind::Undefined(routine) => TerminationReason::Undefined { routine, site: user_site, stack },
            ExecutionErrorKind::Limit(limit) => TerminationReason::Limit { limit, site: user_site, stack },
            ExecutionErrorKind::Interrupted => TerminationReason::Interrupted { site: user_site, stack },
            ExecutionErrorKind::Aborted => TerminationReason::Aborted,
            ExecutionErrorKind::Deadlock(deadlock) => self.add_fatal_finding(FindingDetail::Deadlock(deadlock), site),
            ExecutionErrorKind::Output(error) => TerminationReason::Output(error),
            ExecutionErrorKind::ProgramError(message) => self.add_fatal_finding(FindingDetail::Program(message), site),
            ExecutionErrorKind::Exception(exception) => {
                self.add_fatal_finding(FindingDetail::Program(format!("the exception {exception} is not caught")), site)
            }
            ExecutionErrorKind::Subscript(subscript) => {
                self.add_fatal_finding(FindingDetail::Subscript(subscript), site)
            }
            ExecutionErrorKind::Machine(error) => match *error.kind() {
                ErrorKind::OutOfMemory { space: MemorySpace::Host, requested_bytes, available_bytes } => {
                    let limit = if requested_bytes > available_bytes {
                        Limit::HostMemory { requested_bytes, limit: self.machine.config().host_memory }
                    } else {
                        Limit::Allocation(requested_bytes)
                    };
                    TerminationReason::Limit { limit, site: error.site(), stack }
                }
                ErrorKind::InvalidAddress { address, .. } if self.runtime.native.is_library_pointer(address) => {
                    let feature = "access to memory that a shared library has allocated".into();
                    TerminationReason::Unsupported { feature, site: user_site, stack }
                }
                _ => self.add_fatal_finding(FindingDetail::Error(error.kind().clone()), error.site()),
            },
        }
    }

    /// Fails at `site` if the watchdog has cancelled the run.
    #[inline(always)]
    pub fn check_cancellation(&mut self, site: Site) -> Result<()> {
        self.cancellation.check().map_err(|error| self.locate_error(error, site))
    }

    /// Records `site` as the location of `error`, unless an inner instruction has recorded its own.
    #[cold]
    pub fn locate_error(&mut self, error: impl Into<ExecutionError>, site: Site) -> ExecutionError {
        self.collector.error_site.get_or_insert(site);
        error.into()
    }
}
