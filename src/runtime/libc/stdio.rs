//! The functions of `<stdio.h>`.

use std::fs;
use std::io::{self, SeekFrom};

use accsim_sim::Address;

use super::LibcState;
use super::file::{OpenFile, convert_to_descriptor, decode_seek_position};
use super::format::VariadicArguments::{self, Direct};
use super::format::format_arguments;
use super::scan::{END_OF_FILE, scan_arguments};
use super::string::describe_error_code;
use crate::abi::c_library::STANDARD_STREAMS;
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;

const STDIN: Address = Address(STANDARD_STREAMS[0]);
const STDOUT: Address = Address(STANDARD_STREAMS[1]);
const STDERR: Address = Address(STANDARD_STREAMS[2]);

routines! { Stateful |call, libc: &LibcState<'_>|
    "printf" (Ptr [Variadic]) -> Int => print_to_file(call, libc, STDOUT, 0, Direct(1))?,
    "fprintf" (Ptr Ptr [Variadic]) -> Int => print_to_file(call, libc, call.get_address(0), 1, Direct(2))?,
    "sprintf" (Ptr Ptr [Variadic]) -> Int => print_to_string(call, u64::MAX, 1, Direct(2))?,
    "snprintf" (Ptr Int Ptr [Variadic]) -> Int => print_to_string(call, call.get_size(1), 2, Direct(3))?,
    "asprintf" (Ptr Ptr [Variadic]) -> Int => print_to_heap(call, Direct(2))?,
    "vprintf" (Ptr Ptr) -> Int => with_list(call, |call, list| print_to_file(call, libc, STDOUT, 0, list))?,
    "vfprintf" (Ptr Ptr Ptr) -> Int => with_list(call, |call, list| print_to_file(call, libc, call.get_address(0), 1, list))?,
    "vsprintf" (Ptr Ptr Ptr) -> Int => with_list(call, |call, list| print_to_string(call, u64::MAX, 1, list))?,
    "vsnprintf" (Ptr Int Ptr Ptr) -> Int => with_list(call, |call, list| print_to_string(call, call.get_size(1), 2, list))?,
    "vasprintf" (Ptr Ptr Ptr) -> Int => with_list(call, print_to_heap)?,
    "scanf" (Ptr [Variadic]) -> Int => scan_file(call, libc, STDIN, 0, Direct(1))?,
    "fscanf" (Ptr Ptr [Variadic]) -> Int => scan_file(call, libc, call.get_address(0), 1, Direct(2))?,
    "sscanf" (Ptr Ptr [Variadic]) -> Int => scan_string(call, Direct(2))?,
    "vscanf" (Ptr Ptr) -> Int => with_list(call, |call, list| scan_file(call, libc, STDIN, 0, list))?,
    "vfscanf" (Ptr Ptr Ptr) -> Int => with_list(call, |call, list| scan_file(call, libc, call.get_address(0), 1, list))?,
    "vsscanf" (Ptr Ptr Ptr) -> Int => with_list(call, scan_string)?,
    "puts" (Ptr) -> Int => {
        let line = [call.get_c_string(0)?, vec![b'\n']].concat();
        write_to_file(call, libc, STDOUT, &line)?
    },
    "fputs" (Ptr Ptr) -> Int => {
        let text = call.get_c_string(0)?;
        write_to_file(call, libc, call.get_address(1), &text)?
    },
    "putchar" (Int) -> Int => write_character(call, libc, STDOUT)?,
    "fputc" | "putc" (Int Ptr) -> Int => write_character(call, libc, call.get_address(1))?,
    "fwrite" (Ptr Int Int Ptr) -> Int => {
        // A struct with padding may be written, so undefined bytes are no error.
        let bytes = call.read_raw_bytes(call.get_address(0), call.get_size(1).saturating_mul(call.get_size(2)))?;
        let is_written = write_to_file(call, libc, call.get_address(3), &bytes)? != END_OF_FILE;
        if is_written && !bytes.is_empty() { call.get_size(2) } else { 0 }
    },
    "perror" (Ptr) => {
        let prefix = if call.get_address(0).is_null() { Vec::new() } else { call.get_c_string(0)? };
        let errno = libc.get_static_object(call, "errno", 4)?;
        let message = describe_error_code(call.read_integer(errno, 4)? as i32);
        let separator = if prefix.is_empty() { "" } else { ": " };
        write_to_file(call, libc, STDERR, &[prefix, format!("{separator}{message}\n").into()].concat()).map(drop)?
    },
    "getchar" () -> Int => read_character(libc, STDIN)?,
    "fgetc" | "getc" (Ptr) -> Int => read_character(libc, call.get_address(0))?,
    "ungetc" (Int Ptr) -> Int => {
        let byte = (call.get_integer(0) != i64::from(END_OF_FILE)).then_some(call.get_integer(0) as u8);
        with_file(libc, call.get_address(1), |file| file.unread(byte.as_slice()))?;
        byte.map_or(END_OF_FILE, i32::from)
    },
    "fgets" (Ptr Int Ptr) -> Ptr => {
        let max_len = usize::try_from(call.get_integer(1) - 1).ok();
        let line = with_file(libc, call.get_address(2), |file| file.read_until(max_len.unwrap_or(0), b'\n'))?;
        let is_failure = line.is_empty() && max_len != Some(0);
        if is_failure { Address::NULL } else { call.write_c_string(call.get_address(0), &line).map(|()| call.get_address(0))? }
    },
    "getline" (Ptr Ptr Ptr) -> Int => read_delimited(call, libc, b'\n', call.get_address(2))?,
    "getdelim" | "__getdelim" (Ptr Ptr Int Ptr) -> Int => read_delimited(call, libc, call.get_integer(2) as u8, call.get_address(3))?,
    "fread" (Ptr Int Int Ptr) -> Int => {
        let len = call.get_size(1).saturating_mul(call.get_size(2));
        let bytes = with_file(libc, call.get_address(3), |file| file.read_while(len as usize, |_| true))?;
        call.write_bytes(call.get_address(0), &bytes)?;
        (bytes.len() as u64).checked_div(call.get_size(1)).unwrap_or(0)
    },
    "fopen" | "fopen64" (Ptr Ptr) -> Ptr => open_file(call, libc)?,
    "freopen" | "freopen64" (Ptr Ptr Ptr) -> Ptr => {
        let replacement = open_file(call, libc)?;
        if replacement.is_null() {
            replacement
        } else {
            let result = libc.files.borrow_mut().replace_file(call.get_address(2), replacement)?;
            convert_status(call, libc, result).map(|_| call.get_address(2))?
        }
    },
    "tmpfile" | "tmpfile64" () -> Ptr => {
        let result = tempfile::tempfile().and_then(|file| libc.files.borrow_mut().add_file(file, true));
        libc.convert_io_result(call, result, Address::NULL)?
    },
    "fclose" (Ptr) -> Int => {
        let result = libc.files.borrow_mut().close_file(call.get_address(0))?;
        convert_status(call, libc, result)?
    },
    "fflush" (Ptr) -> Int => {
        let handle = call.get_address(0);
        let result = if handle.is_null() { libc.files.borrow_mut().flush_all() } else { with_file(libc, handle, OpenFile::flush)? };
        convert_status(call, libc, result)?
    },
    // Buffering changes only when output appears.
    "setvbuf" (Ptr Ptr Int Int) -> Int => 0,
    "setbuf" (Ptr Ptr) => (),
    "setlinebuf" (Ptr) => (),
    "fseek" | "fseeko" | "fseeko64" (Ptr Int Int) -> Int => {
        let position = decode_seek_position(call.get_integer(1), call.get_integer(2));
        let result = with_file(libc, call.get_address(0), |file| {
            file.seek(position?).map(|_| file.is_at_end = false)
        })?;
        convert_status(call, libc, result)?
    },
    "ftell" | "ftello" | "ftello64" (Ptr) -> Int => {
        let result = with_file(libc, call.get_address(0), |file| file.seek(SeekFrom::Current(0)))?;
        libc.convert_io_result(call, result, u64::MAX)?
    },
    "rewind" (Ptr) => {
        let result = with_file(libc, call.get_address(0), |file| file.seek(SeekFrom::Start(0)).map(|_| clear_flags(file)))?;
        convert_status(call, libc, result).map(drop)?
    },
    "feof" (Ptr) -> Int => with_file(libc, call.get_address(0), |file| file.is_at_end)?,
    "ferror" (Ptr) -> Int => with_file(libc, call.get_address(0), |file| file.has_error)?,
    "clearerr" (Ptr) => with_file(libc, call.get_address(0), clear_flags)?,
    "fileno" (Ptr) -> Int => with_file(libc, call.get_address(0), |_| convert_to_descriptor(call.get_address(0)))?,
    // The program's streams are accsim's own buffers.
    "isatty" (Int) -> Int => false,
    "remove" (Ptr) -> Int => {
        let path = libc.files.borrow().resolve_path(&call.get_c_string(0)?);
        convert_status(call, libc, if path.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) })?
    },
    "rmdir" (Ptr) -> Int => {
        let path = libc.files.borrow().resolve_path(&call.get_c_string(0)?);
        convert_status(call, libc, fs::remove_dir(path))?
    },
    "unlink" (Ptr) -> Int => {
        let path = libc.files.borrow().resolve_path(&call.get_c_string(0)?);
        convert_status(call, libc, fs::remove_file(path))?
    },
    "rename" (Ptr Ptr) -> Int => {
        let [old, new] = [call.get_c_string(0)?, call.get_c_string(1)?].map(|path| libc.files.borrow().resolve_path(&path));
        convert_status(call, libc, fs::rename(old, new))?
    },
    "mkdir" (Ptr Int) -> Int => {
        let path = libc.files.borrow().resolve_path(&call.get_c_string(0)?);
        let mode = rustix::fs::Mode::from_bits_truncate(call.get_integer(1) as u32);
        convert_status(call, libc, rustix::fs::mkdir(path, mode).map_err(io::Error::from))?
    },
    "access" (Ptr Int) -> Int => {
        let path = libc.files.borrow().resolve_path(&call.get_c_string(0)?);
        let mode = rustix::fs::Access::from_bits_truncate(call.get_integer(1) as _);
        convert_status(call, libc, rustix::fs::access(path, mode).map_err(io::Error::from))?
    },
}

fn with_file<'a, T>(libc: &LibcState<'a>, handle: Address, action: impl FnOnce(&mut OpenFile<'a>) -> T) -> Result<T> {
    let result = action(libc.files.borrow_mut().get_file(handle)?);
    libc.cancellation.check().map(|()| result)
}

/// Runs `action` with the `va_list` that is the last argument.
fn with_list(
    call: &mut RoutineCall<'_>,
    action: impl FnOnce(&mut RoutineCall<'_>, VariadicArguments) -> Result<i32>,
) -> Result<i32> {
    let list = VariadicArguments::from_list(call, call.argument_count() - 1)?;
    action(call, list)
}

fn convert_status(call: &mut RoutineCall<'_>, libc: &LibcState<'_>, result: io::Result<()>) -> Result<i32> {
    libc.convert_io_result(call, result.map(|()| 0), END_OF_FILE)
}

fn clear_flags(file: &mut OpenFile<'_>) {
    file.is_at_end = false;
    file.has_error = false;
}

fn open_file(call: &mut RoutineCall<'_>, libc: &LibcState<'_>) -> Result<Address> {
    let result = libc.files.borrow_mut().open_file(&call.get_c_string(0)?, &call.get_c_string(1)?);
    libc.convert_io_result(call, result, Address::NULL)
}

/// Returns the length of `bytes`, or [`END_OF_FILE`].
fn write_to_file(call: &mut RoutineCall<'_>, libc: &LibcState<'_>, handle: Address, bytes: &[u8]) -> Result<i32> {
    let result = with_file(libc, handle, |file| match (file.write_all(bytes), file.get_output_stream()) {
        (Err(error), Some(stream)) => Err(stream.convert_error(error)),
        (result, _) => Ok(result),
    })??;
    libc.convert_io_result(call, result.map(|()| bytes.len().min(i32::MAX as usize) as i32), END_OF_FILE)
}

fn write_character(call: &mut RoutineCall<'_>, libc: &LibcState<'_>, handle: Address) -> Result<i32> {
    let byte = call.get_integer(0) as u8;
    Ok(if write_to_file(call, libc, handle, &[byte])? == END_OF_FILE { END_OF_FILE } else { byte.into() })
}

fn read_character(libc: &LibcState<'_>, handle: Address) -> Result<i32> {
    with_file(libc, handle, |file| file.read_while(1, |_| true).first().map_or(END_OF_FILE, |&byte| byte.into()))
}

/// Implements `getdelim`, whose arguments 0 and 1 point to the buffer and to its size.
fn read_delimited(call: &mut RoutineCall<'_>, libc: &LibcState<'_>, delimiter: u8, handle: Address) -> Result<i64> {
    let line = with_file(libc, handle, |file| file.read_until(usize::MAX, delimiter))?;
    let mut buffer = call.read_address(call.get_address(0))?;
    let required_len = line.len() as u64 + 1;
    if buffer.is_null() || (call.read_integer(call.get_address(1), 8)? as u64) < required_len {
        call.free_heap(buffer)?;
        buffer = call.allocate_heap(required_len, 1)?;
        call.write_address(call.get_address(0), buffer)?;
        call.write_integer(call.get_address(1), 8, required_len as i64)?;
    }
    if line.is_empty() {
        Ok(END_OF_FILE.into())
    } else {
        call.write_c_string(buffer, &line).map(|()| line.len() as i64)
    }
}

fn print_to_file(
    call: &mut RoutineCall<'_>,
    libc: &LibcState<'_>,
    handle: Address,
    format_index: usize,
    arguments: VariadicArguments,
) -> Result<i32> {
    let text = format_arguments(call, format_index, arguments)?;
    write_to_file(call, libc, handle, &text)
}

/// Writes at most `capacity` bytes, including the terminator, to argument 0.
fn print_to_string(
    call: &mut RoutineCall<'_>,
    capacity: u64,
    format_index: usize,
    arguments: VariadicArguments,
) -> Result<i32> {
    let text = format_arguments(call, format_index, arguments)?;
    if let Some(max_len) = capacity.checked_sub(1) {
        call.write_c_string(call.get_address(0), &text[..text.len().min(max_len as usize)])?;
    }
    Ok(text.len() as i32)
}

fn print_to_heap(call: &mut RoutineCall<'_>, arguments: VariadicArguments) -> Result<i32> {
    let text = format_arguments(call, 1, arguments)?;
    let buffer = call.allocate_heap(text.len() as u64 + 1, 1)?;
    call.write_c_string(buffer, &text)?;
    call.write_address(call.get_address(0), buffer).map(|()| text.len() as i32)
}

fn scan_file(
    call: &mut RoutineCall<'_>,
    libc: &LibcState<'_>,
    handle: Address,
    format_index: usize,
    arguments: VariadicArguments,
) -> Result<i32> {
    with_file(libc, handle, |file| scan_arguments(call, file, format_index, arguments))?
}

fn scan_string(call: &mut RoutineCall<'_>, arguments: VariadicArguments) -> Result<i32> {
    let mut file = OpenFile::from_bytes(&call.get_c_string(0)?);
    scan_arguments(call, &mut file, 1, arguments)
}
