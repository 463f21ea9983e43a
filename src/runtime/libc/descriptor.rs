//! The functions of POSIX on file descriptors and paths. A descriptor is the index of a stream in the file table.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;

use accsim_sim::Address;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::LibcState;
use super::file::{OpenFile, convert_to_descriptor, convert_to_handle, decode_seek_position};
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;

/// The size of `struct stat` on x86-64.
const STAT_BYTES: usize = 144;

routines! { Stateful |call, libc: &LibcState<'_>|
    "open" | "open64" (Ptr Int [Variadic]) -> Int => open_descriptor(call, libc)?,
    "close" (Int) -> Int => {
        let result = libc.files.borrow_mut().close_file(convert_to_handle(call.get_integer(0)));
        libc.convert_io_result(call, result.unwrap_or(Err(Errno::BADF.into())).map(|()| 0), -1)?
    },
    "read" (Int Ptr Int) -> Int => {
        let len = call.get_size(2) as usize;
        let bytes = with_descriptor(call, libc, None, |file| {
            file.has_error = false;
            let bytes = file.read_while(len, |_| true);
            if file.has_error { Err(Errno::IO.into()) } else { Ok(Some(bytes)) }
        })?;
        match bytes {
            Some(bytes) => call.write_bytes(call.get_address(1), &bytes).map(|()| bytes.len() as i64)?,
            None => -1,
        }
    },
    "write" (Int Ptr Int) -> Int => {
        let bytes = call.read_raw_bytes(call.get_address(1), call.get_size(2))?;
        with_descriptor(call, libc, -1, |file| file.write_all(&bytes).and_then(|()| file.flush()).map(|()| bytes.len() as i64))?
    },
    "lseek" | "lseek64" (Int Int Int) -> Int => {
        let position = decode_seek_position(call.get_integer(1), call.get_integer(2));
        with_descriptor(call, libc, u64::MAX, |file| file.seek(position?))?
    },
    "fsync" | "fdatasync" (Int) -> Int => with_descriptor(call, libc, -1, |file| file.flush().map(|()| 0))?,
    "fdopen" (Int Ptr) -> Ptr => {
        let handle = convert_to_handle(call.get_integer(0));
        with_descriptor(call, libc, Address::NULL, |_| Ok(handle))?
    },
    "fstat" | "fstat64" (Int Ptr) -> Int => {
        let metadata = with_descriptor(call, libc, None, |file| file.get_metadata().map(Some))?;
        write_stat(call, metadata)?
    },
    "stat" | "stat64" (Ptr Ptr) -> Int => {
        let path = libc.files.borrow().resolve_path(&call.get_c_string(0)?);
        let metadata = libc.convert_io_result(call, fs::metadata(path).map(Some), None)?;
        write_stat(call, metadata)?
    },
}

fn open_descriptor(call: &mut RoutineCall<'_>, libc: &LibcState<'_>) -> Result<i64> {
    let path = libc.files.borrow().resolve_path(&call.get_c_string(0)?);
    let flags = OFlags::from_bits_retain(call.get_integer(1) as u32);
    let mode = Mode::from_bits_truncate(if call.argument_count() > 2 { call.get_integer(2) as u32 } else { 0 });
    let result = rustix::fs::open(path, flags | OFlags::CLOEXEC, mode).map_err(io::Error::from).and_then(|file| {
        libc.files.borrow_mut().add_file(File::from(file), flags.intersects(OFlags::WRONLY | OFlags::RDWR))
    });
    libc.convert_io_result(call, result.map(convert_to_descriptor), -1)
}

/// Applies `action` to the file whose descriptor is argument 0. After an error, sets `errno` and returns `failure`.
fn with_descriptor<'a, T>(
    call: &mut RoutineCall<'_>,
    libc: &LibcState<'a>,
    failure: T,
    action: impl FnOnce(&mut OpenFile<'a>) -> io::Result<T>,
) -> Result<T> {
    let handle = convert_to_handle(call.get_integer(0));
    let result = libc.files.borrow_mut().get_file(handle).map_or(Err(Errno::BADF.into()), action);
    libc.convert_io_result(call, result, failure)
}

/// Writes `metadata` to the `struct stat` that is argument 1, and returns the status.
fn write_stat(call: &mut RoutineCall<'_>, metadata: Option<Metadata>) -> Result<i32> {
    let Some(file) = metadata else { return Ok(-1) };
    let mode_and_user = u64::from(file.mode()) | u64::from(file.uid()) << 32;
    let identity = [file.dev(), file.ino(), file.nlink(), mode_and_user, file.gid().into(), file.rdev()];
    let sizes = [file.size(), file.blksize(), file.blocks()];
    let times = [file.atime(), file.atime_nsec(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
    let words = identity.into_iter().chain(sizes).chain(times.map(i64::cast_unsigned));
    let mut bytes: Vec<_> = words.flat_map(u64::to_le_bytes).collect();
    bytes.resize(STAT_BYTES, 0);
    call.write_bytes(call.get_address(1), &bytes).map(|()| 0)
}
