//! Accesses the arguments of a call by their names in the MPI standard, and calls back into the program.

use std::cell::{RefCell, RefMut};
use std::ops::{Deref, DerefMut};

use accsim_sim::Address;

use super::constants::{COMM_WORLD, SENTINEL_BLOCK_PREFIX, STORED_SENTINEL, Sentinel, UNDEFINED};
use super::error::{ErrorClass, MpiError, MpiResult};
use super::parameter::ParameterKind;
use super::state::MpiState;
use super::table::MpiRoutine;
use crate::runtime::call::{CallbackArgument, RoutineCall};
use crate::runtime::integer::decode_integer;
use crate::runtime::{ExecutionError, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// Every argument is passed by address.
    Fortran,
    C,
}

/// A procedure of the program, and the binding whose convention it follows.
#[derive(Clone, Copy)]
pub struct Callback {
    pub procedure: Address,
    pub binding: Binding,
}

/// The borrow of the state, which is released during a callback, since that may call MPI.
pub struct StateGuard<'a> {
    cell: &'a RefCell<MpiState>,
    borrow: Option<RefMut<'a, MpiState>>,
}

impl Deref for StateGuard<'_> {
    type Target = MpiState;

    fn deref(&self) -> &MpiState {
        self.borrow.as_ref().expect("no callback is running")
    }
}

impl DerefMut for StateGuard<'_> {
    fn deref_mut(&mut self) -> &mut MpiState {
        self.borrow.as_mut().expect("no callback is running")
    }
}

pub struct MpiCall<'a, 'call> {
    pub call: &'a mut RoutineCall<'call>,
    pub state: StateGuard<'a>,
    pub routine: &'static MpiRoutine,
    pub binding: Binding,
    /// The handle of the communicator, window or file whose error handler applies.
    pub error_object: i64,
}

impl<'a, 'call> MpiCall<'a, 'call> {
    pub fn new(
        call: &'a mut RoutineCall<'call>,
        cell: &'a RefCell<MpiState>,
        routine: &'static MpiRoutine,
        binding: Binding,
    ) -> Self {
        let state = StateGuard { cell, borrow: Some(cell.borrow_mut()) };
        Self { call, state, routine, binding, error_object: COMM_WORLD }
    }

    /// Creates a program error with the routine's name before `message`. No error handler receives it.
    pub fn create_program_error(&self, message: &str) -> ExecutionError {
        ExecutionError::program_error(format!("MPI_{}: {message}", self.routine.name))
    }

    pub fn has_parameter(&self, name: &str) -> bool {
        self.routine.parameters.iter().any(|parameter| parameter.name == name)
    }

    /// Returns the first of `names` that is a parameter of the routine, or else an empty name.
    pub fn select_parameter(&self, names: &[&'static str]) -> &'static str {
        names.iter().copied().find(|name| self.has_parameter(name)).unwrap_or_default()
    }

    fn get_parameter_index(&self, name: &str) -> usize {
        let index = self.routine.parameters.iter().position(|parameter| parameter.name == name);
        index.unwrap_or_else(|| panic!("MPI_{} has no parameter `{name}`", self.routine.name))
    }

    pub fn get_argument_index(&self, name: &str) -> usize {
        let has_command_line = self.binding == Binding::C && self.routine.takes_command_line();
        self.get_parameter_index(name) + if has_command_line { 2 } else { 0 }
    }

    pub fn get_address(&self, name: &str) -> Address {
        self.call.get_address(self.get_argument_index(name))
    }

    pub fn get_callback(&self, name: &str) -> Callback {
        Callback { procedure: self.get_address(name), binding: self.binding }
    }

    /// The index of the first element of an array.
    pub fn get_lower_bound(&self) -> i64 {
        (self.binding == Binding::Fortran).into()
    }

    /// The sentinel that the argument `name` is. Any null pointer of C is [`Sentinel::Bottom`].
    pub fn find_sentinel(&mut self, name: &str) -> Option<Sentinel> {
        let address = self.get_address(name);
        if self.binding == Binding::C {
            return Sentinel::from_repr(address.0);
        }
        if self.call.machine().peek_bytes(address, 16) == Some(STORED_SENTINEL.map(i32::to_le_bytes).as_flattened()) {
            return Some(Sentinel::InPlace);
        }
        let symbol = self.call.host.find_global_symbol(address)?;
        symbol.strip_prefix(SENTINEL_BLOCK_PREFIX)?.trim_suffix('_').parse().ok()
    }

    pub fn is_in_place(&mut self, name: &str) -> bool {
        self.find_sentinel(name) == Some(Sentinel::InPlace)
    }

    /// The size in bytes of each element of the argument `name`.
    pub fn get_element_size(&self, name: &str) -> u64 {
        match (self.routine.parameters[self.get_parameter_index(name)].kind, self.binding) {
            (ParameterKind::Wide(_) | ParameterKind::Pointer, _) => 8,
            (ParameterKind::LegacyAddress | ParameterKind::Attribute(_), Binding::C) => 8,
            (ParameterKind::Attribute(size), Binding::Fortran) => size.into(),
            _ => 4,
        }
    }

    pub fn read_integer(&mut self, name: &str) -> MpiResult<i64> {
        if self.binding == Binding::C && !self.routine.parameters[self.get_parameter_index(name)].is_output {
            return Ok(self.call.get_integer(self.get_argument_index(name)));
        }
        self.read_element(name, 0)
    }

    /// Reads a scalar that may be undefined, because the routine only stores it.
    pub fn peek_integer(&mut self, name: &str) -> i64 {
        let address = self.get_address(name);
        if self.binding == Binding::C { address.0 as i64 } else { self.peek_at(address, self.get_element_size(name)) }
    }

    /// Reads an integer of `size` bytes with no check. It is 0 if `address` is invalid.
    pub fn peek_at(&mut self, address: Address, size: u64) -> i64 {
        self.call.machine().peek_bytes(address, size).map_or(0, decode_integer)
    }

    pub fn read_element(&mut self, name: &str, index: usize) -> MpiResult<i64> {
        let size = self.get_element_size(name);
        Ok(self.call.read_integer(self.get_address(name).offset(index as i64 * size as i64), size)?)
    }

    pub fn read_count(&mut self, name: &str) -> MpiResult<usize> {
        convert_count(name, self.read_integer(name)?)
    }

    pub fn read_elements(&mut self, name: &str, count: usize) -> MpiResult<Vec<i64>> {
        (0..count).map(|index| self.read_element(name, index)).collect()
    }

    /// Reads the array argument `name`, whose element count is the argument `length`.
    pub fn read_array(&mut self, name: &str, length: &str) -> MpiResult<Vec<i64>> {
        let count = self.read_count(length)?;
        self.read_elements(name, count)
    }

    pub fn write_integer(&mut self, name: &str, value: i64) -> MpiResult {
        self.write_element(name, 0, value)
    }

    /// Writes a size or a count, which is `MPI_UNDEFINED` if the argument cannot hold it.
    pub fn write_size(&mut self, name: &str, value: u64) -> MpiResult {
        let is_representable = value >> (8 * self.get_element_size(name) - 1) == 0;
        self.write_integer(name, if is_representable { value as i64 } else { UNDEFINED })
    }

    pub fn write_flag(&mut self, name: &str, value: bool) -> MpiResult {
        self.write_integer(name, value.into())
    }

    pub fn write_element(&mut self, name: &str, index: usize, value: i64) -> MpiResult {
        let size = self.get_element_size(name);
        Ok(self.call.write_integer(self.get_address(name).offset(index as i64 * size as i64), size, value)?)
    }

    /// Writes as many of `values` to the array `name` as the argument `capacity` allows.
    pub fn write_array(&mut self, name: &str, capacity: &str, values: impl IntoIterator<Item = i64>) -> MpiResult {
        for (index, value) in (0..self.read_count(capacity)?).zip(values) {
            self.write_element(name, index, value)?;
        }
        Ok(())
    }

    pub fn write_new_handle(&mut self, name: &str) -> MpiResult<i64> {
        let handle = self.state.allocate_handle();
        self.write_integer(name, handle).map(|()| handle)
    }

    /// Reads a string. In Fortran, its leading and trailing blanks are removed.
    pub fn read_text(&mut self, name: &str) -> MpiResult<Vec<u8>> {
        let index = self.get_argument_index(name);
        if self.binding == Binding::C {
            return Ok(self.call.get_c_string(index)?);
        }
        let text = self.call.get_character_dummy(index);
        Ok(self.call.read_bytes(text.base, text.element_bytes)?.trim_ascii().to_vec())
    }

    /// Assigns `text` to the argument `name`, and its length to `resultlen` if the routine has that parameter.
    pub fn write_text(&mut self, name: &str, text: &[u8]) -> MpiResult {
        let index = self.get_argument_index(name);
        if self.binding == Binding::C {
            self.call.write_c_string(self.call.get_address(index), text)?;
        } else {
            self.call.assign_text(&self.call.get_character_dummy(index), text)?;
        }
        if self.has_parameter("resultlen") { self.write_integer("resultlen", text.len() as i64) } else { Ok(()) }
    }

    /// Calls `callback` with `addresses`, and then `arguments`: each a value, its size, and whether C takes its address.
    ///
    /// Returns the function's result, and the final value of each of `arguments`.
    pub fn invoke_callback(
        &mut self,
        callback: Callback,
        addresses: &[Address],
        arguments: &[(i64, u64, bool)],
    ) -> Result<(i64, Vec<i64>)> {
        let storage = self.call.allocate_heap(8 * arguments.len() as u64, 4)?;
        let slots = (0..).map(|index| storage.offset(8 * index));
        let mut words: Vec<_> = addresses.iter().map(|address| CallbackArgument::Word(address.0)).collect();
        for (slot, &(value, size, is_by_address)) in slots.clone().zip(arguments) {
            self.call.write_integer(slot, size, value)?;
            let is_by_address = is_by_address || callback.binding == Binding::Fortran;
            words.push(CallbackArgument::Word(if is_by_address { slot.0 } else { value as u64 }));
        }
        self.state.borrow = None;
        let result = self.call.host.invoke_procedure(callback.procedure, &words, self.call.site);
        self.state.borrow = Some(self.state.cell.borrow_mut());
        let result = result?.0[0] as i32;
        let values = slots.zip(arguments).map(|(slot, &(_, size, _))| self.peek_at(slot, size)).collect();
        self.call.free_heap(storage).map(|()| (result.into(), values))
    }
}

pub fn convert_count(name: &str, count: i64) -> MpiResult<usize> {
    usize::try_from(count).map_err(|_| ErrorClass::Count.with_message(format!("{name}={count} is negative")))
}

/// The error for the argument `name`, which is not the handle of an object of the kind `noun`.
pub fn create_handle_error(class: ErrorClass, name: &str, handle: i64, noun: &str) -> MpiError {
    class.with_message(match handle {
        0 => format!("{name} is the null handle, not a valid {noun}"),
        _ => format!("{name}={handle} is not a valid {noun}"),
    })
}
