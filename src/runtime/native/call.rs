//! One call of a library routine: it checks the accesses, copies the data to the worker, and copies the results back.

use accsim_native::protocol::{Argument, Call, ReplyValue, Request, ResultType};
use accsim_sim::{Address, Machine, Span, Storage};

use super::access::{Access, AccessMode};
use super::session::Session;
use crate::abi::native::{NativePrototype, NativeType};
use crate::runtime::call::{ReturnValue, RoutineCall};
use crate::runtime::{ExecutionError, Result};

pub struct NativeCall<'c> {
    pub routine: RoutineCall<'c>,
    pub session: &'c mut Session,
    /// The routine's name in the program's source, and its symbol in the library.
    pub name: &'c str,
    symbol: &'c str,
    prototype: &'c NativePrototype,
    /// The ranges that the worker receives.
    spans: Vec<(Span, AccessMode)>,
    pub returns_string: bool,
    /// Set when the routine has run, or when its description replaces it.
    pub result: Option<ReturnValue>,
}

impl<'c> NativeCall<'c> {
    pub fn new(
        call: &'c mut RoutineCall<'_>,
        session: &'c mut Session,
        name: &'c str,
        symbol: &'c str,
        prototype: &'c NativePrototype,
    ) -> Self {
        let routine = RoutineCall {
            host: &mut *call.host,
            site: call.site,
            words: call.words,
            argument_ends: call.argument_ends,
        };
        Self { routine, session, name, symbol, prototype, spans: Vec::new(), returns_string: false, result: None }
    }

    /// The calls of an implicit interface can differ from the prototype, and pass only addresses and strings.
    pub fn get_argument_type(&self, index: usize) -> NativeType {
        match self.prototype.parameters.get(index) {
            None | Some(NativeType::Address | NativeType::Text) if self.routine.words(index).len() == 2 => {
                NativeType::Text
            }
            None | Some(NativeType::Text) => NativeType::Address,
            Some(&ty) => ty,
        }
    }

    /// Checks `access` now, and includes its bytes in the call.
    pub fn add_access(&mut self, access: &Access) -> Result<()> {
        for span in access.iter_spans() {
            match access.mode {
                AccessMode::Read | AccessMode::Update => drop(self.routine.read_bytes(span.start, span.len)?),
                AccessMode::ReadRaw => drop(self.routine.read_raw_bytes(span.start, span.len)?),
                _ if span.start.is_device() || self.routine.machine().peek_bytes(span.start, span.len).is_none() => {
                    // This fails with the finding.
                    self.routine.fill_bytes(span.start, 0, span.len)?;
                }
                _ => {}
            }
            self.spans.push((span, access.mode));
        }
        Ok(())
    }

    /// Includes the bytes from `address` to the end of its allocation. Returns false if it is no address of the program.
    pub fn add_remainder(&mut self, address: Address, mode: AccessMode) -> Result<bool> {
        let Some(allocation) = self.routine.machine().allocation_info(address) else { return Ok(false) };
        // A pointer of the library can have the allocation bits of an address, but hardly its offset as well.
        if !allocation.span.contains(Span::new(address, 0)) {
            return Ok(false);
        }
        if address.is_device() || allocation.free_site.is_some() {
            self.routine.read_bytes(address, 1)?;
        }
        self.spans.push((Span::new(address, allocation.span.end().offset_from(address) as u64), mode));
        Ok(true)
    }

    /// Runs the routine, unless it has a result already.
    pub fn invoke_routine(&mut self) -> Result<ReturnValue> {
        if let Some(result) = self.result {
            return Ok(result);
        }
        let mut request = Call {
            symbol: self.symbol.into(),
            released_buffers: self.session.sweep_buffers(self.routine.machine()),
            arguments: self.convert_arguments()?,
            result_type: self.get_result_type(),
            ..Call::default()
        };
        let mut output_spans = Vec::new();
        for &(span, mode) in &self.spans {
            let machine = self.routine.machine();
            let position = self.session.find_position(machine, span.start).expect("the span has been checked");
            // An output is sent too, since a routine that fails leaves it unchanged.
            request.inputs.push((position, get_span_bytes(machine, span).to_vec().into()));
            if !matches!(mode, AccessMode::Read | AccessMode::ReadRaw) {
                request.outputs.push((position, span.len));
                output_spans.push((span, mode));
            }
        }
        let reply = self.session.send_request(self.name, &Request::Call(request))?;
        for ((span, mode), bytes) in output_spans.into_iter().zip(reply.outputs) {
            match mode {
                AccessMode::Unchecked => self.write_changed_elements(span, &bytes)?,
                AccessMode::WriteString => {
                    let text = bytes.split_inclusive(|&byte| byte == 0).next().unwrap_or_default();
                    self.routine.write_bytes(span.start, text)?;
                }
                _ => self.routine.write_bytes(span.start, &bytes)?,
            }
        }
        let result = match reply.value {
            ReplyValue::Words(words) => ReturnValue(words),
            ReplyValue::Buffer(position) => self.session.get_address(position).into(),
            ReplyValue::Bytes(text) => {
                self.routine.allocate_static(&[&text[..], &[0]].concat(), Storage::Static)?.into()
            }
            ReplyValue::UndefinedSymbol | ReplyValue::LoadError(_) => unreachable!("the symbol has been found"),
        };
        Ok(*self.result.insert(result))
    }

    fn get_result_type(&self) -> ResultType {
        match self.prototype.result {
            _ if self.returns_string => ResultType::String,
            // A character function stores its result through its first two arguments.
            None | Some(NativeType::Text) => ResultType::Void,
            Some(NativeType::Bool | NativeType::Integer) => ResultType::Integer,
            Some(NativeType::F32) => ResultType::F32,
            Some(NativeType::F64) => ResultType::F64,
            Some(NativeType::ComplexF32) => ResultType::ComplexF32,
            Some(NativeType::ComplexF64) => ResultType::ComplexF64,
            Some(NativeType::Address) => ResultType::Pointer,
        }
    }

    fn convert_arguments(&mut self) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        let mut lengths = Vec::new();
        for index in 0..self.routine.argument_count() {
            let ty = self.get_argument_type(index);
            let is_pair = matches!(ty, NativeType::ComplexF32 | NativeType::ComplexF64 | NativeType::Text);
            if self.routine.words(index).len() != 1 + usize::from(is_pair) {
                let message = format!("calls of the library routine `{}` that differ in their types", self.name);
                return Err(ExecutionError::unsupported(message));
            }
            let call = &mut self.routine;
            arguments.push(match ty {
                NativeType::Bool => Argument::Integer(call.get_bool(index).into()),
                NativeType::Integer => Argument::Integer(call.get_size(index)),
                NativeType::F32 => Argument::F32(call.get_f32(index)),
                NativeType::F64 => Argument::F64(call.get_f64(index)),
                NativeType::ComplexF32 => {
                    Argument::ComplexF32([call.get_complex32(index).re, call.get_complex32(index).im])
                }
                NativeType::ComplexF64 => {
                    Argument::ComplexF64([call.get_complex64(index).re, call.get_complex64(index).im])
                }
                NativeType::Address | NativeType::Text => {
                    let address = call.get_address(index);
                    lengths.extend(call.words(index).get(1).copied().map(Argument::Integer));
                    let position = self.session.find_position(call.machine(), address);
                    position.map_or(Argument::Integer(address.0), Argument::Buffer)
                }
            });
        }
        arguments.append(&mut lengths);
        Ok(arguments)
    }

    /// Writes the elements of `span` whose value differs from `bytes`.
    fn write_changed_elements(&mut self, span: Span, bytes: &[u8]) -> Result<()> {
        let machine = self.routine.machine();
        let element_size = usize::from(machine.element_size(span.start).unwrap_or(1).max(1));
        let old_elements = get_span_bytes(machine, span).chunks(element_size);
        let mut are_changed: Vec<_> =
            old_elements.zip(bytes.chunks(element_size)).map(|(old, new)| old != new).collect();
        // An undefined static variable holds zeros, which is also a likely result.
        let is_static = machine.allocation_info(span.start).is_some_and(|info| info.storage == Storage::Static);
        if is_static && machine.iter_overlapping_mappings(span).next().is_none() {
            let mut undefined_start = 0;
            for valid in machine.iter_valid_ranges(span).chain([Span::new(span.end(), 0)]) {
                let undefined_end = (valid.start.offset_from(span.start) as usize).div_ceil(element_size);
                are_changed[undefined_start.min(undefined_end)..undefined_end].fill(true);
                undefined_start = (valid.end().offset_from(span.start) as usize).div_ceil(element_size);
            }
        }
        let mut start = 0;
        for run in are_changed.chunk_by(bool::eq) {
            let end = bytes.len().min(start + run.len() * element_size);
            if run[0] {
                self.routine.write_bytes(span.start.offset(start as i64), &bytes[start..end])?;
            }
            start = end;
        }
        Ok(())
    }
}

fn get_span_bytes(machine: &Machine, span: Span) -> &[u8] {
    machine.peek_bytes(span.start, span.len).expect("the span has been checked")
}
