//! The shared libraries that `-l` names. Their routines run in a worker process, on copies of the program's data.

#[macro_use]
mod description;

mod access;
mod blas;
mod call;
mod fftw;
mod hdf5;
mod lapack;
mod netcdf;
mod session;
mod worker;

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

use accsim_native::protocol::{ReplyValue, Request};
use accsim_sim::{Address, Machine, Site};
use hashbrown::HashSet;

use super::call::{ReturnValue, RoutineCall};
use super::definition::RoutineDefinition;
use super::integer::decode_integer;
use super::io::StandardStreams;
use super::{CancellationToken, ExecutionError, Result};
use crate::abi::mangling::convert_external_symbol;
use crate::abi::native::{NativePrototype, NativeType};
use crate::abi::routine_names::RoutineName;
use crate::code::ProcedureId;
use access::AccessMode;
use call::NativeCall;
use description::{ArgumentReader, RetainedAccesses, RoutineDescription};
use session::Session;
pub use worker::LinkedLibraries;
use worker::{Worker, WorkerError};

/// Returns those of the program's `symbols` that `libraries` define.
pub fn find_defined_symbols<'s>(libraries: &LinkedLibraries, symbols: &[&'s str]) -> io::Result<Vec<&'s str>> {
    let mut worker = Worker::spawn_process(libraries, Path::new("."), CancellationToken::default())?;
    let mut defined = Vec::new();
    for &symbol in symbols {
        match worker.send_request(&Request::FindSymbol(convert_symbol(symbol).1)) {
            Ok(reply) => defined.extend(matches!(reply.value, ReplyValue::Bytes(_)).then_some(symbol)),
            Err(WorkerError::Ended(status)) => return Err(io::Error::other(format!("the loader ended with {status}"))),
            Err(WorkerError::Unavailable(cause)) => return Err(io::Error::other(cause)),
        }
    }
    Ok(defined)
}

pub(super) type NativeFunction = fn(&mut RoutineCall<'_>, &NativeLibraries<'_>) -> Result<ReturnValue>;

pub(super) fn resolve_routine(name: RoutineName<'_>) -> Option<RoutineDefinition<NativeFunction>> {
    if let RoutineName::External(name) = name { find_routine(name) } else { None }
}

// Fortran cannot declare a C variable without defining it, so the module `hdf5` reads them with this routine.
routines! { Stateful |call, libraries: &NativeLibraries<'_>|
    "accsim_read_library_variable" (Text) -> Int => {
        let name = call.get_character_dummy(0);
        let name = String::from_utf8_lossy(call.read_bytes(name.base, name.element_bytes)?);
        decode_integer(&libraries.0.borrow_mut().session.read_variable(&name, 8)?)
    },
}

/// Returns the name in the source, and the symbol in a library, of the program's `symbol`.
fn convert_symbol(symbol: &str) -> (&str, String) {
    match (RoutineName::decode(symbol), convert_external_symbol(symbol)) {
        (RoutineName::External(name), Some(native_symbol)) => (name, native_symbol),
        _ => (symbol, symbol.to_owned()),
    }
}

fn find_description(symbol: &str, library_name: &str) -> Option<RoutineDescription> {
    // Such a library has 64-bit integers, which the tables do not describe.
    let is_ilp64 = library_name.trim_end_matches('_').ends_with("64");
    let linear_algebra = blas::find_description(symbol).or_else(|| lapack::find_description(symbol));
    linear_algebra
        .filter(|_| !is_ilp64)
        .or_else(|| fftw::find_description(symbol))
        .or_else(|| netcdf::find_description(symbol))
        .or_else(|| hdf5::find_description(symbol))
}

struct NativeRoutine {
    name: String,
    symbol: String,
    prototype: NativePrototype,
    description: Option<RoutineDescription>,
    /// The first call that passed data with no description.
    unchecked_site: Option<Site>,
}

pub struct NativeLibraries<'a>(RefCell<LibraryState<'a>>);

struct LibraryState<'a> {
    session: Session,
    streams: StandardStreams<'a>,
    routines: Vec<NativeRoutine>,
    retained_accesses: RetainedAccesses,
    /// The symbol, address and size of each variable of a library that the program has a copy of.
    variables: Vec<(String, Address, u64)>,
    /// The allocation bits of the pointers that routines have returned.
    pointer_prefixes: HashSet<u64>,
}

impl<'a> NativeLibraries<'a> {
    pub fn new(
        libraries: LinkedLibraries,
        directory: PathBuf,
        streams: StandardStreams<'a>,
        cancellation: CancellationToken,
    ) -> Self {
        Self(RefCell::new(LibraryState {
            session: Session::new(libraries, directory, cancellation),
            streams,
            routines: Vec::new(),
            retained_accesses: RetainedAccesses::new(),
            variables: Vec::new(),
            pointer_prefixes: HashSet::new(),
        }))
    }

    /// Returns the index for [`Self::execute_call`], if a library defines the program's `symbol`.
    /// `prototype` is `None` if the declaration has a type that cannot be passed.
    pub(super) fn link_routine(&self, symbol: &str, prototype: Option<NativePrototype>) -> Result<Option<usize>> {
        let state = &mut *self.0.borrow_mut();
        let (name, symbol) = convert_symbol(symbol);
        let Some(library_name) = state.session.find_defining_library(&symbol)? else { return Ok(None) };
        let prototype = prototype.ok_or_else(|| {
            ExecutionError::unsupported(format!(
                "the library routine `{name}`, which takes a procedure, a descriptor, a struct by value or `...`"
            ))
        })?;
        let description = find_description(&symbol, &library_name);
        state.routines.push(NativeRoutine { name: name.into(), symbol, prototype, description, unchecked_site: None });
        Ok(Some(state.routines.len() - 1))
    }

    /// Keeps the `len` bytes at `address` equal to the variable `symbol`. Returns false if no library defines that.
    pub fn import_variable(&self, symbol: &str, address: Address, len: u64, machine: &mut Machine) -> Result<bool> {
        let state = &mut *self.0.borrow_mut();
        if state.session.find_defining_library(symbol)?.is_none() {
            return Ok(false);
        }
        state.variables.push((symbol.into(), address, len));
        state.refresh_variables(machine)?;
        Ok(true)
    }

    pub(super) fn execute_call(&self, index: usize, call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
        let state = &mut *self.0.borrow_mut();
        let NativeRoutine { name, symbol, prototype, description, unchecked_site } = &mut state.routines[index];
        if call.machine().is_in_kernel() {
            return Err(ExecutionError::unsupported(format!("a call of the library routine `{name}` in device code")));
        }
        let mut native_call = NativeCall::new(call, &mut state.session, name, symbol, prototype);
        let mut described_count = 0;
        if let Some(RoutineDescription { function, variant }) = *description {
            let mut reader = ArgumentReader {
                call: &mut native_call,
                variant,
                retained_accesses: &mut state.retained_accesses,
                position: 0,
                is_row_major: false,
            };
            function(&mut reader)?;
            described_count = reader.position;
        }
        if add_unchecked_arguments(&mut native_call, described_count)? {
            unchecked_site.get_or_insert(native_call.routine.site);
        }
        let result = native_call.invoke_routine();
        state.session.forward_output(&state.streams)?;
        let result = result?;
        if prototype.result == Some(NativeType::Address) && result.0[0] != 0 {
            state.pointer_prefixes.insert(Address(result.0[0]).allocation_id());
        }
        state.refresh_variables(call.machine())?;
        Ok(result)
    }

    /// Whether `address` may point into memory that a library owns.
    pub fn is_library_pointer(&self, address: Address) -> bool {
        self.0.borrow().pointer_prefixes.contains(&address.allocation_id())
    }

    /// The name and the first call of each routine whose reads were not checked.
    pub fn list_unchecked_routines(&self) -> Vec<(String, Site)> {
        let state = self.0.borrow();
        state.routines.iter().filter_map(|routine| Some((routine.name.clone(), routine.unchecked_site?))).collect()
    }

    pub(super) fn shut_down(&self) -> Result<()> {
        let state = &mut *self.0.borrow_mut();
        state.session.shut_down(&state.streams)
    }
}

impl LibraryState<'_> {
    fn refresh_variables(&mut self, machine: &mut Machine) -> Result<()> {
        for (symbol, address, len) in &self.variables {
            let value = self.session.read_variable(symbol, *len)?;
            machine.initialize_static(*address, *len, |bytes| bytes.copy_from_slice(&value));
        }
        Ok(())
    }
}

/// Includes the data of the arguments from `first_index` on. Returns whether any points to the program's memory.
fn add_unchecked_arguments(call: &mut NativeCall<'_>, first_index: usize) -> Result<bool> {
    let mut has_data = false;
    for index in first_index..call.routine.argument_count() {
        if matches!(call.get_argument_type(index), NativeType::Address | NativeType::Text) {
            let address = call.routine.get_address(index);
            if ProcedureId::from_address(address, ProcedureId::MAX_COUNT).is_some() {
                let feature = format!("a procedure as an argument of the library routine `{}`", call.name);
                return Err(ExecutionError::unsupported(feature));
            }
            has_data |= call.add_remainder(address, AccessMode::Unchecked)?;
        }
    }
    Ok(has_data)
}
