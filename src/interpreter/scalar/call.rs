//! Calls of the program's procedures and of runtime routines, and callbacks from the runtime.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use accsim_sim::{Address, Machine, Site};
use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::abi::descriptor::{DescriptorWords, FIXED_WORDS};
use crate::code::{
    Bytecode, CallInstruction, Callee, FIRST_PARAMETER_SLOT, LocationKey, MAX_INLINED_CALL_DEPTH, ProcedureId, Slot,
    SourceLocation,
};
use crate::diagnostics::{FindingDetail, Limit};
use crate::interpreter::{Interpreter, Options};
use crate::runtime::call::{CallbackArgument, ReturnValue};
use crate::runtime::{ExecutionError, ExecutionErrorKind, Result, RoutineEffects, RuntimeRoutine, call};

/// The first address of a closure. Like the address of a procedure, it belongs to no allocation.
const FIRST_CLOSURE: u64 = 1 << 32;
/// The bytes of native stack that are reserved for the work between two calls.
const STACK_RESERVE: usize = 32 << 20;

struct CompiledProcedure {
    function: Arc<Bytecode>,
    /// A pool of unused frames, which keep their constants.
    frames: RefCell<Vec<Box<[u64]>>>,
}

#[derive(Clone)]
enum CallTarget {
    Procedure(Rc<CompiledProcedure>),
    Routine(Rc<RuntimeRoutine>),
}

pub(in crate::interpreter) struct ProcedureTable {
    targets: Vec<Option<CallTarget>>,
    /// A pool of unused argument buffers for runtime routines.
    argument_buffers: Vec<Vec<u64>>,
    /// For each closure, an internal procedure and the address of its host's variables.
    closures: IndexSet<(Address, u64), DefaultHashBuilder>,
    /// The sites of the active calls. An error leaves them in place, for the report.
    pub call_stack: Vec<Site>,
    /// The number of active calls, including those that are inlined.
    call_depth: usize,
    stack_start: usize,
    stack_size: usize,
}

/// An approximation of the native stack pointer.
fn get_stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

impl ProcedureTable {
    pub fn new(options: &Options) -> Self {
        Self {
            targets: Vec::new(),
            argument_buffers: Vec::new(),
            closures: IndexSet::default(),
            call_stack: Vec::new(),
            call_depth: 0,
            stack_start: get_stack_position(),
            stack_size: options.stack_size() - STACK_RESERVE,
        }
    }

    pub fn intern_closure(&mut self, procedure: Address, host: u64) -> Address {
        Address(FIRST_CLOSURE + self.closures.insert_full((procedure, host)).0 as u64)
    }
}

/// The arguments of a call, as slots of the caller's frame.
#[derive(Clone, Copy)]
struct CallArguments<'a> {
    words: &'a [Slot],
    /// The end index in `words` of each argument.
    ends: &'a [u16],
    /// The address of the host's variables, which is the last argument of an internal procedure.
    host: Option<u64>,
    destination: Option<Address>,
    /// The slots that receive the results.
    results: &'a [Slot],
    /// Whether the runtime makes the call. It then provides slots for any result.
    is_callback: bool,
    inlining_depth: usize,
}

/// Copies the arguments and returns true, if each has the word count of its parameter.
#[inline(never)]
fn try_copy_arguments(
    words: &[Slot],
    ends: &[u16],
    parameter_ends: &[usize],
    caller: &[u64],
    parameters: &mut [u64],
) -> bool {
    let is_match = ends.len() == parameter_ends.len()
        && ends.iter().zip(parameter_ends).all(|(&end, &expected)| usize::from(end) == expected);
    if is_match {
        parameters.iter_mut().zip(words).for_each(|(word, &slot)| *word = caller[slot]);
    }
    is_match
}

/// With an implicit interface the word counts may differ, so each argument is truncated or padded with zeros.
#[inline(never)]
fn adapt_arguments(function: &Bytecode, arguments: CallArguments<'_>, caller: &[u64], parameters: &mut [u64]) {
    let mut argument_ends = arguments.ends.iter();
    let mut argument_start = 0;
    let mut parameter = &mut [][..];
    let mut parameter_start = 0;
    for &parameter_end in &function.parameter_ends {
        let argument_end = argument_ends.next().map_or(argument_start, |&end| end.into());
        parameter = &mut parameters[parameter_start..parameter_end];
        for (index, word) in (argument_start..).zip(&mut *parameter) {
            *word = if index < argument_end { caller[arguments.words[index]] } else { 0 };
        }
        argument_start = argument_end;
        parameter_start = parameter_end;
    }
    if let (Some(host), [word]) = (arguments.host, parameter) {
        *word = host;
    }
}

impl Interpreter<'_, '_> {
    #[inline(never)]
    pub fn execute_call(&mut self, call: &CallInstruction, frame: &mut [u64]) -> Result<()> {
        let (id, host) =
            self.resolve_callee(&call.callee, frame).map_err(|error| self.locate_error(error, call.site))?;
        let destination = call.destination.map(|result_address| Address(frame[result_address]));
        let arguments = CallArguments {
            words: &call.argument_words,
            ends: &call.argument_ends,
            host,
            destination,
            results: &call.results,
            inlining_depth: call.inlining_depth,
            is_callback: false,
        };
        let error = match call.has_thrown {
            None => self.call_procedure(id, arguments, call.site, frame).err(),
            Some(has_thrown) => {
                self.catch_exception(id, arguments, call.site, frame).map(|flag| frame[has_thrown] = flag.into()).err()
            }
        };
        if error.is_some() || self.machine.has_events() { self.report_call_events(call, frame, error) } else { Ok(()) }
    }

    /// Calls the procedure `id`, and returns whether it threw an exception.
    #[inline(never)]
    fn catch_exception(
        &mut self,
        id: ProcedureId,
        arguments: CallArguments<'_>,
        site: Site,
        caller: &mut [u64],
    ) -> Result<bool> {
        let call_count = self.procedures.call_stack.len();
        let region_count = self.constructs.count_open_regions();
        match self.call_procedure(id, arguments, site, caller) {
            Err(error) if matches!(*error.0, ExecutionErrorKind::Exception(_)) => {
                (self.constructs.count_open_regions() == region_count)
                    .ok_or_else(|| ExecutionError::program_error("an exception leaves an OpenACC construct"))?;
                self.procedures.call_stack.truncate(call_count);
                self.collector.clear_error();
                Ok(true)
            }
            result => result.map(|()| false),
        }
    }

    #[inline(always)]
    fn resolve_callee(&mut self, callee: &Callee, frame: &[u64]) -> Result<(ProcedureId, Option<u64>)> {
        match *callee {
            Callee::Direct(id) => Ok((id, None)),
            Callee::Address(address) => self.resolve_procedure_address(Address(frame[address])),
            Callee::Binding { type_info: derived, ref name } => {
                let id = self
                    .globals
                    .find_by_address(Address(frame[derived]))
                    .and_then(|derived| self.program.resolve_binding(derived, name));
                Ok((
                    id.ok_or_else(|| {
                        ExecutionError::program_error(format!("the object has no type with a binding `{name}`"))
                    })?,
                    None,
                ))
            }
        }
    }

    fn resolve_procedure_address(&self, address: Address) -> Result<(ProcedureId, Option<u64>)> {
        let closure =
            address.0.checked_sub(FIRST_CLOSURE).and_then(|index| self.procedures.closures.get_index(index as usize));
        let (address, host) = closure.map_or((address, None), |&(procedure, host)| (procedure, Some(host)));
        let id = self.program.find_procedure_at(address);
        Ok((
            id.ok_or_else(|| {
                ExecutionError::program_error("a call through a pointer that is not associated with a procedure")
            })?,
            host,
        ))
    }

    #[inline(always)]
    fn get_call_target(&mut self, id: ProcedureId) -> Result<CallTarget> {
        match self.procedures.targets.get(id.0) {
            Some(Some(code)) => Ok(code.clone()),
            _ => self.link_procedure(id),
        }
    }

    #[cold]
    fn link_procedure(&mut self, id: ProcedureId) -> Result<CallTarget> {
        let symbol = self.program.get_procedure(id).symbol;
        let code = match self.program.lower_procedure(id) {
            Some(function) => {
                CallTarget::Procedure(Rc::new(CompiledProcedure { function, frames: RefCell::default() }))
            }
            None if let Some(routine) = RuntimeRoutine::find_by_symbol(symbol) => CallTarget::Routine(Rc::new(routine)),
            None => match RuntimeRoutine::link_native(symbol, self.program.get_native_prototype(id), &self.runtime)? {
                Some(routine) => CallTarget::Routine(Rc::new(routine)),
                None => return Err(ExecutionErrorKind::Undefined(symbol.to_owned()).into()),
            },
        };
        let targets = &mut self.procedures.targets;
        targets.resize(targets.len().max(id.0 + 1), None);
        Ok(targets[id.0].insert(code).clone())
    }

    #[inline(always)]
    fn call_procedure(
        &mut self,
        id: ProcedureId,
        arguments: CallArguments<'_>,
        site: Site,
        caller: &mut [u64],
    ) -> Result<()> {
        let id =
            if self.machine.is_in_kernel() { self.program.get_procedure(id).device_binding.unwrap_or(id) } else { id };
        // An inlined call does not check the limit, so no procedure that could exceed it may contain one.
        let max_inlined_depth = self.procedures.call_depth + arguments.inlining_depth + 1 + MAX_INLINED_CALL_DEPTH;
        let id = if max_inlined_depth > self.options.max_call_depth {
            self.program.intern_variant_without_inlining(id)
        } else {
            id
        };
        self.check_cancellation(site)?;
        match self.get_call_target(id)? {
            CallTarget::Procedure(procedure_code) => {
                let ProcedureTable { call_stack: calls, call_depth, stack_start, stack_size, .. } =
                    &mut self.procedures;
                let outer_depth = *call_depth;
                if outer_depth + arguments.inlining_depth >= self.options.max_call_depth
                    || stack_start.abs_diff(get_stack_position()) > *stack_size
                {
                    return Err(ExecutionErrorKind::Limit(Limit::CallDepth(self.options.max_call_depth)).into());
                }
                calls.push(site);
                *call_depth += arguments.inlining_depth + 1;
                let result = self.execute_procedure(&procedure_code, arguments, caller);
                self.procedures.call_depth = outer_depth;
                result?;
                self.procedures.call_stack.pop();
                Ok(())
            }
            CallTarget::Routine(routine) => self.run_routine(&routine, arguments, site, caller),
        }
    }

    #[inline(never)]
    fn run_routine(
        &mut self,
        routine: &RuntimeRoutine,
        arguments: CallArguments<'_>,
        site: Site,
        caller: &mut [u64],
    ) -> Result<()> {
        if arguments.destination.is_some() {
            return Err(ExecutionError::unsupported("a runtime routine whose result is an aggregate"));
        }
        routine.check_call(arguments.ends, if arguments.is_callback { 0 } else { arguments.results.len() })?;
        if routine.effects() == RoutineEffects::Device {
            self.has_executed_openacc = true;
            self.set_up_device()?;
        }
        let mut words = self.procedures.argument_buffers.pop().unwrap_or_default();
        words.clear();
        words.extend(arguments.words.iter().map(|&word| caller[word]));
        let runtime = self.runtime.clone();
        // What a library allocates or writes is attributed to the user's call of that library.
        let site = self.find_user_site(site);
        let mut call = call::RoutineCall { host: self, site, words: &words, argument_ends: arguments.ends };
        let result = routine.execute_call(&mut call, &runtime)?;
        self.procedures.argument_buffers.push(words);
        for (&slot, word) in arguments.results.iter().zip(result.0) {
            caller[slot] = word;
        }
        Ok(())
    }

    #[inline(always)]
    fn execute_procedure(
        &mut self,
        procedure_code: &CompiledProcedure,
        arguments: CallArguments<'_>,
        caller: &mut [u64],
    ) -> Result<()> {
        let CompiledProcedure { function, frames } = procedure_code;
        let mut frame = frames.borrow_mut().pop().unwrap_or_else(|| function.initial_frame[..].into());
        let parameters = &mut frame[FIRST_PARAMETER_SLOT..];
        if arguments.host.is_some()
            || !try_copy_arguments(arguments.words, arguments.ends, &function.parameter_ends, caller, parameters)
        {
            adapt_arguments(function, arguments, caller, parameters);
        }
        if let Some(slot) = function.destination {
            frame[slot] = arguments.destination.unwrap_or_default().0;
        }
        self.execute_operations(function, 0, &mut frame)?;
        arguments.results.iter().zip(&function.results).for_each(|(&to, &from)| caller[to] = frame[from]);
        frames.borrow_mut().push(frame);
        Ok(())
    }

    /// Calls `main` or a constructor with the arguments `words`, and returns the first word of its result.
    pub fn call_entry_point(&mut self, id: ProcedureId, words: [u64; 3]) -> Result<u64> {
        let mut frame = [0, words[0], words[1], words[2]];
        if let CallTarget::Procedure(procedure_code) = self.get_call_target(id)? {
            let arguments = CallArguments {
                words: &[Slot(1), Slot(2), Slot(3)],
                ends: &[1, 2, 3],
                host: None,
                destination: None,
                results: &[Slot(0)],
                inlining_depth: 0,
                is_callback: false,
            };
            self.execute_procedure(&procedure_code, arguments, &mut frame)?;
        }
        Ok(frame[0])
    }

    /// Runs a constructor, a destructor, or the initializer of a global, which stores its value at `destination`.
    pub fn run_function(&mut self, function: &Bytecode, destination: Option<Address>) -> Result<()> {
        let mut frame = function.initial_frame.clone();
        if let (Some(slot), Some(address)) = (function.destination, destination) {
            frame[slot] = address.0;
        }
        self.execute_operations(function, 0, &mut frame)
    }
}

impl call::RoutineHost for Interpreter<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn find_global_symbol(&self, address: Address) -> Option<&str> {
        Some(self.program.get_global(self.globals.find_by_address(address)?).symbol)
    }

    fn list_call_locations(&self, site: Site) -> Vec<LocationKey> {
        let calls = [site].into_iter().chain(self.collect_call_stack(site).into_iter().filter(|&call| call != site));
        calls.filter_map(|call| self.program.sites().find_location(call).map(SourceLocation::to_key)).collect()
    }

    fn report_finding(&mut self, detail: FindingDetail, site: Site) -> Result<()> {
        self.drain_events()?;
        Interpreter::report_finding(self, detail, site)
    }

    fn write_descriptor(&mut self, address: Address, bytes: &[u8], site: Site) -> Result<()> {
        self.store_descriptor(address, bytes, site)
    }

    fn format_call_stack(&self, site: Site) -> Vec<String> {
        let sites = self.program.sites();
        let format_frame = |frame| {
            let position =
                sites.find_location(frame).map(|location| format!(" at {}:{}", location.file, location.line));
            sites.find_procedure_name(frame).unwrap_or_default() + &position.unwrap_or_default()
        };
        [site].into_iter().chain(self.collect_call_stack(site)).map(format_frame).collect()
    }

    fn invoke_procedure(
        &mut self,
        procedure: Address,
        arguments: &[CallbackArgument<'_>],
        site: Site,
    ) -> Result<ReturnValue> {
        self.drain_events()?;
        let (id, host) = self.resolve_procedure_address(procedure)?;
        let code = self.get_call_target(id)?;
        let function =
            if let CallTarget::Procedure(procedure_code) = &code { Some(&*procedure_code.function) } else { None };
        // In the calling convention of callbacks, the first argument is the address of an aggregate result.
        let (destination, arguments) = match arguments {
            [CallbackArgument::Word(result_address), rest @ ..]
                if function.is_some_and(|function| function.destination.is_some()) =>
            {
                (Some(Address(*result_address)), rest)
            }
            _ => (None, arguments),
        };
        // Build a caller's frame that holds the results and then the arguments.
        let mut returned = ReturnValue::default();
        let mut frame = returned.0.to_vec();
        let mut ends = Vec::new();
        let results = returned.0.len();
        for (position, argument) in arguments.iter().enumerate() {
            let parameter_word_count =
                function.and_then(|function| function.count_parameter_words(position)).unwrap_or(1);
            let words_of_argument: DescriptorWords = match argument {
                CallbackArgument::Word(word) => SmallVec::from([*word]),
                CallbackArgument::Descriptor(descriptor) if parameter_word_count >= FIXED_WORDS => {
                    descriptor.to_value()
                }
                CallbackArgument::Descriptor(descriptor) => SmallVec::from([
                    descriptor.base.0,
                    descriptor.element_bytes / u64::from(descriptor.ty.scalar_size().max(1)),
                ]),
            };
            frame.extend(words_of_argument);
            ends.push((frame.len() - results) as u16);
        }
        let slots: Vec<_> = (0..frame.len() as u32).map(Slot).collect();
        let arguments = CallArguments {
            words: &slots[results..],
            ends: &ends,
            host,
            destination,
            results: &slots[..results],
            is_callback: true,
            inlining_depth: 0,
        };
        self.call_procedure(id, arguments, site, &mut frame)?;
        returned.0.copy_from_slice(&frame[..results]);
        Ok(returned)
    }
}
