//! The state that one run shares with its worker process.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

use accsim_native::protocol::{Argument, BufferPosition, ByteBuf, Call, Reply, ReplyValue, Request, ResultType};
use accsim_sim::{Address, Machine};
use hashbrown::HashMap;

use super::worker::{LinkedLibraries, Worker, WorkerError};
use crate::abi::native::{get_library_name, is_simulated_library};
use crate::runtime::io::StandardStreams;
use crate::runtime::{CancellationToken, ExecutionError, Result};

/// What a buffer costs besides its length, in bytes.
const BUFFER_OVERHEAD: u64 = 256;
/// The size in bytes up to which the buffers of freed allocations are kept.
const MIN_SWEEP_SIZE: u64 = 16 << 20;

/// An argument of a call that accsim makes itself, to learn the extent of the program's data.
#[derive(Clone, Copy)]
pub enum QueryArgument<'a> {
    Integer(i64),
    /// A pointer to these bytes and a terminator.
    Bytes(&'a [u8]),
    /// A pointer to this many zero bytes, which [`QueryResult::output`] has after the call.
    Output(u64),
}

pub struct QueryResult {
    /// Only as many bits are defined as the routine's result type has.
    pub value: i64,
    pub output: Vec<u8>,
}

pub struct Session {
    libraries: LinkedLibraries,
    directory: PathBuf,
    cancellation: CancellationToken,
    /// Started by the first request.
    worker: Option<Worker>,
    /// The start and the length of each allocation that has a buffer in the worker, by buffer ID.
    buffers: HashMap<u64, (Address, u64)>,
    /// The cost of `buffers`, and its value after the last sweep.
    buffer_size: u64,
    swept_size: u64,
}

impl Session {
    pub fn new(libraries: LinkedLibraries, directory: PathBuf, cancellation: CancellationToken) -> Self {
        let buffers = HashMap::new();
        Self { libraries, directory, cancellation, worker: None, buffers, buffer_size: 0, swept_size: 0 }
    }

    /// `name` is the routine or variable that an error message blames.
    pub fn send_request(&mut self, name: &str, request: &Request) -> Result<Reply> {
        let result = self.start_worker().and_then(|worker| worker.send_request(request));
        self.cancellation.check()?;
        result.map_err(|error| match error {
            WorkerError::Ended(status) if let Some(signal) = status.signal() => {
                let signal = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
                ExecutionError::program_error(format!("the library routine `{name}` crashed with {signal}"))
            }
            WorkerError::Ended(status) => ExecutionError::program_error(format!(
                "the library routine `{name}` ended the program, with exit status {}",
                status.code().unwrap_or_default()
            )),
            WorkerError::Unavailable(cause) => {
                ExecutionError::unsupported(format!("`{name}` without its library, which cannot be loaded ({cause})"))
            }
        })
    }

    fn start_worker(&mut self) -> Result<&mut Worker, WorkerError> {
        Ok(match &mut self.worker {
            Some(worker) => worker,
            worker => {
                worker.insert(Worker::spawn_process(&self.libraries, &self.directory, self.cancellation.clone())?)
            }
        })
    }

    /// Copies what the libraries have printed to `streams`.
    pub fn forward_output(&mut self, streams: &StandardStreams<'_>) -> Result<()> {
        let Some(worker) = &mut self.worker else { return Ok(()) };
        streams.write_stdout(&worker.stdout.read_new_bytes().map_err(ExecutionError::output)?)?;
        let errors = worker.stderr.read_new_bytes().map_err(ExecutionError::output)?;
        if errors.is_empty() { Ok(()) } else { streams.write_stderr(&errors) }
    }

    pub fn shut_down(&mut self, streams: &StandardStreams<'_>) -> Result<()> {
        let Some(worker) = &mut self.worker else { return Ok(()) };
        worker.shut_down().map_err(ExecutionError::output)?;
        self.forward_output(streams)?;
        streams.flush_stdout()
    }

    /// The name of the library that defines `symbol`. A dependency such as the C library does not count.
    pub fn find_defining_library(&mut self, symbol: &str) -> Result<Option<String>> {
        if self.libraries.paths.is_empty() {
            return Ok(None);
        }
        let ReplyValue::Bytes(path) = self.send_request(symbol, &Request::FindSymbol(symbol.into()))?.value else {
            return Ok(None);
        };
        let name = get_library_name(&String::from_utf8_lossy(&path)).to_owned();
        Ok((!is_simulated_library(&name)).then_some(name))
    }

    pub fn read_variable(&mut self, symbol: &str, len: u64) -> Result<Vec<u8>> {
        match self.send_request(symbol, &Request::ReadVariable(symbol.into(), len))?.value {
            ReplyValue::Bytes(bytes) => Ok(bytes.into_vec()),
            _ => Err(ExecutionError::unsupported(format!("the variable `{symbol}`, which no library defines"))),
        }
    }

    pub fn run_query(&mut self, symbol: &str, arguments: &[QueryArgument<'_>]) -> Result<QueryResult> {
        let mut call = Call { symbol: symbol.into(), result_type: ResultType::Integer, ..Call::default() };
        for (index, argument) in (0..).zip(arguments) {
            let bytes = match *argument {
                QueryArgument::Integer(value) => {
                    call.arguments.push(Argument::Integer(value as u64));
                    continue;
                }
                QueryArgument::Bytes(bytes) => [bytes, &[0]].concat(),
                QueryArgument::Output(len) => vec![0; len as usize],
            };
            // No allocation has such an ID.
            let position = BufferPosition { buffer_id: u64::MAX - index, buffer_len: bytes.len() as u64, offset: 0 };
            if let QueryArgument::Output(len) = *argument {
                call.outputs.push((position, len));
            }
            call.inputs.push((position, bytes.into()));
            call.arguments.push(Argument::Buffer(position));
        }
        let mut reply = self.send_request(symbol, &Request::Call(call))?;
        let ReplyValue::Words([value, _]) = reply.value else {
            return Err(ExecutionError::unsupported(format!("this version of the library, which lacks `{symbol}`")));
        };
        Ok(QueryResult { value: value as i64, output: reply.outputs.pop().map(ByteBuf::into_vec).unwrap_or_default() })
    }

    /// The position in the worker of `address`, or `None` if that is not in a live allocation.
    pub fn find_position(&mut self, machine: &Machine, address: Address) -> Option<BufferPosition> {
        machine.peek_bytes(address, 0)?;
        let span = machine.allocation_info(address)?.span;
        let buffer_id = address.allocation_id();
        if self.buffers.insert(buffer_id, (span.start, span.len)) != Some((span.start, span.len)) {
            self.buffer_size += span.len + BUFFER_OVERHEAD;
        }
        Some(BufferPosition { buffer_id, buffer_len: span.len, offset: address.allocation_offset() })
    }

    /// The inverse of [`Self::find_position`].
    pub fn get_address(&self, position: BufferPosition) -> Address {
        self.buffers[&position.buffer_id].0.offset(position.offset)
    }

    /// Removes the buffers of freed allocations each time that the total size has doubled, and returns their IDs.
    pub fn sweep_buffers(&mut self, machine: &Machine) -> Vec<u64> {
        if self.buffer_size < MIN_SWEEP_SIZE.max(2 * self.swept_size) {
            return Vec::new();
        }
        let freed = self.buffers.extract_if(|_, &mut (start, _)| machine.peek_bytes(start, 0).is_none());
        let ids = freed.map(|(id, _)| id).collect();
        self.buffer_size = self.buffers.values().map(|(_, len)| len + BUFFER_OVERHEAD).sum();
        self.swept_size = self.buffer_size;
        ids
    }
}
