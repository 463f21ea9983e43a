//! The worker process. Its standard input is a socket to accsim, and its other streams are the libraries' own.

use std::collections::HashMap;
use std::ffi::{CStr, OsString};
use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::{ptr, slice};

use crate::libraries::{LoadedLibraries, SymbolAddress};
use crate::protocol::{
    Argument, BufferPosition, ByteBuf, Call, Reply, ReplyValue, Request, ResultType, read_message, write_message,
};

/// Answers requests for the libraries at `paths` until accsim closes the socket.
pub fn serve_requests(paths: &[OsString]) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    // A library's threads and exit handlers can outlive this function, so the libraries and the buffers must too.
    let libraries = Box::leak(Box::new(LoadedLibraries::load_all(paths)));
    let buffers = Box::leak(Box::<BufferTable>::default());
    let mut reader = BufReader::new(&socket);
    while let Ok(request) = read_message(&mut reader) {
        let reply = match libraries {
            Ok(libraries) => execute_request(libraries, buffers, request),
            Err(message) => ReplyValue::LoadError(message.clone()).into(),
        };
        write_message(&socket, &reply)?;
    }
    Ok(())
}

fn execute_request(libraries: &LoadedLibraries, buffers: &mut BufferTable, request: Request) -> Reply {
    let (Request::FindSymbol(name) | Request::ReadVariable(name, _) | Request::Call(Call { symbol: name, .. })) =
        &request;
    let Some(symbol) = libraries.find_symbol(name) else { return ReplyValue::UndefinedSymbol.into() };
    match request {
        Request::FindSymbol(_) => ReplyValue::Bytes(symbol.get_file_path().into()).into(),
        Request::ReadVariable(_, len) => {
            // SAFETY: `len` is the size that the program declares for the variable.
            let bytes = unsafe { slice::from_raw_parts(symbol.0.cast::<u8>(), len as usize) };
            ReplyValue::Bytes(bytes.to_vec().into()).into()
        }
        Request::Call(call) => execute_call(symbol, buffers, call),
    }
}

fn execute_call(routine: SymbolAddress, buffers: &mut BufferTable, call: Call) -> Reply {
    for id in &call.released_buffers {
        buffers.0.remove(id);
    }
    for (position, bytes) in &call.inputs {
        buffers.get_bytes_mut(*position, bytes.len()).copy_from_slice(bytes);
    }
    let mut arguments = call.arguments.clone();
    for argument in &mut arguments {
        if let Argument::Buffer(position) = *argument {
            *argument = Argument::Integer(buffers.get_address(position));
        }
    }
    // SAFETY: the types are those of the program's declaration. If that is wrong, only this process is affected.
    let words = unsafe { routine.call_routine(&arguments, call.result_type) };
    // SAFETY: a null argument flushes all streams.
    unsafe { libc::fflush(ptr::null_mut()) };
    let value = match call.result_type {
        ResultType::String if words[0] != 0 => {
            // SAFETY: the routine's description says that it returns a string.
            let text = unsafe { CStr::from_ptr(ptr::with_exposed_provenance(words[0] as usize)) };
            ReplyValue::Bytes(text.to_bytes().to_vec().into())
        }
        ResultType::Pointer => {
            buffers.find_position(&call.arguments, words[0]).map_or(ReplyValue::Words(words), ReplyValue::Buffer)
        }
        _ => ReplyValue::Words(words),
    };
    let read_output = |&(position, len)| ByteBuf::from(buffers.get_bytes_mut(position, len as usize).to_vec());
    Reply { value, outputs: call.outputs.iter().map(read_output).collect() }
}

/// The buffers by ID. `u128` gives them the alignment of `malloc`, which SIMD code relies on.
#[derive(Default)]
struct BufferTable(HashMap<u64, Vec<u128>>);

impl BufferTable {
    /// Allocates the buffer of `position` unless it exists with the right length, and returns its start.
    fn get_start(&mut self, position: BufferPosition) -> *mut u8 {
        let unit_count = (position.buffer_len as usize).div_ceil(size_of::<u128>());
        let buffer = self.0.entry(position.buffer_id).or_default();
        if buffer.len() != unit_count {
            // Zeroed pages take no memory until they are used.
            *buffer = vec![0; unit_count];
        }
        buffer.as_mut_ptr().cast()
    }

    fn get_address(&mut self, position: BufferPosition) -> u64 {
        (self.get_start(position).expose_provenance() as u64).wrapping_add_signed(position.offset)
    }

    fn get_bytes_mut(&mut self, position: BufferPosition, len: usize) -> &mut [u8] {
        // SAFETY: the buffer has at least `buffer_len` initialized bytes.
        let bytes = unsafe { slice::from_raw_parts_mut(self.get_start(position), position.buffer_len as usize) };
        &mut bytes[position.offset as usize..][..len]
    }

    /// The position of `address`, if it is in or at the end of a buffer of `arguments`.
    fn find_position(&mut self, arguments: &[Argument], address: u64) -> Option<BufferPosition> {
        arguments.iter().find_map(|argument| {
            let &Argument::Buffer(position) = argument else { return None };
            let offset = address.checked_sub(self.get_start(position).addr() as u64)?;
            (offset <= position.buffer_len).then_some(BufferPosition { offset: offset as i64, ..position })
        })
    }
}
