//! Reads, writes and file pointers (MPI 3.1, 13.4). Every access takes effect in the call that starts it.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use accsim_sim::AccessKind;

use super::arguments::MpiCall;
use super::buffer::Buffer;
use super::constants::{MODE_RDONLY, MODE_WRONLY, SEEK_CUR, SEEK_END, SEEK_SET};
use super::element::{ElementType, ScalarType};
use super::error::{ErrorClass, MpiResult};
use super::file::convert_io_error;
use super::payload::Payload;
use super::request::Status;
use super::transport::PacketContent;

impl MpiCall<'_, '_> {
    /// Adds `increment` to the shared pointer of the argument `fh`, and returns its old value.
    fn move_shared_pointer(&mut self, increment: i64) -> MpiResult<i64> {
        let communicator = self.read_file()?.communicator.clone();
        let context = communicator.context;
        let create_packet = |request| PacketContent::MoveSharedPointer { context, request, increment };
        Ok(self.call_remote_rank(communicator.group[0], create_packet)?[0])
    }

    pub fn serve_shared_pointer(&mut self, source: usize, context: u64, request: i64, increment: i64) {
        let file = self.state.files.values_mut().find(|file| file.communicator.context == context);
        let pointer = &mut file.expect("rank 0 opens a file first, and closes it after all ranks have").shared_pointer;
        let payload = Payload::from_integers(&[*pointer]);
        *pointer = pointer.wrapping_add(increment);
        self.state.send_packet(source, PacketContent::Reply { handle: request, payload });
    }

    /// The offset of an access of `element_count` elements, which advances the file pointer that the routine uses.
    fn take_access_offset(&mut self, element_count: i64) -> MpiResult<i64> {
        let name = self.routine.name;
        if self.has_parameter("offset") {
            self.read_integer("offset")
        } else if name.contains("_shared") {
            self.move_shared_pointer(element_count)
        } else if name.contains("_ordered") {
            let communicator = self.read_file()?.communicator.clone();
            let counts = self.gather_integers(&communicator, &[element_count])?.concat();
            let start = if communicator.rank == 0 { self.move_shared_pointer(counts.iter().sum())? } else { 0 };
            Ok(self.gather_integers(&communicator, &[start])?[0][0] + counts[..communicator.rank].iter().sum::<i64>())
        } else {
            let pointer = &mut self.read_file()?.individual_pointer;
            Ok(std::mem::replace(pointer, pointer.wrapping_add(element_count)))
        }
    }

    /// The bytes of `buffer`. Undefined ones are reported, unless the data is untyped and so may have padding.
    fn read_output_data(&mut self, buffer: &Buffer) -> MpiResult<Vec<u8>> {
        if self.read_datatype("datatype")?.find_element_type() == Some(ElementType::Scalar(ScalarType::Byte)) {
            return Ok(self.read_payload(buffer)?.bytes);
        }
        let site = self.call.site;
        let machine = self.call.machine();
        buffer.check_races(machine, AccessKind::Read, site);
        let mut bytes = Vec::new();
        buffer.0.iter().try_for_each(|&span| machine.read_buffer(span, &mut bytes, None, site))?;
        Ok(bytes)
    }
}

fn write_blocks(file: &File, blocks: &[(i64, u64)], mut bytes: &[u8]) -> io::Result<()> {
    for &(offset, len) in blocks {
        file.write_all_at(bytes.split_off(..len as usize).unwrap_or_default(), offset as u64)?;
    }
    Ok(())
}

/// Stops at the end of the file.
fn read_blocks(file: &File, blocks: &[(i64, u64)]) -> io::Result<Vec<u8>> {
    let file_size = file.metadata()?.len();
    let mut bytes = Vec::new();
    for &(offset, len) in blocks {
        let start = bytes.len();
        bytes.resize(start + len.min(file_size.saturating_sub(offset as u64)) as usize, 0);
        file.read_exact_at(&mut bytes[start..], offset as u64)?;
    }
    Ok(bytes)
}

/// Implements every read and write. The name of the routine gives the direction, the pointer and the synchronization.
pub fn access_file(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let name = mpi.routine.name;
    let is_write = name.contains("write");
    if mpi.read_file()?.access_mode & if is_write { MODE_RDONLY } else { MODE_WRONLY } != 0 {
        return Err(ErrorClass::Access.with_message("the access mode of fh does not allow this operation"));
    }
    if name.contains("_all") && !mpi.has_parameter("request") {
        mpi.synchronize_file_ranks()?;
    }
    let buffer = mpi.get_buffer(["buf", "count", "datatype"])?;
    let size = buffer.compute_size();
    let element_count = size / mpi.read_file()?.view.get_element_size();
    let offset = mpi.take_access_offset(element_count as i64)?;
    let file = mpi.read_file()?;
    let blocks = file.view.list_file_blocks(offset, size)?;
    let file = file.file.clone();
    let mut status = Status { byte_count: size, ..Status::EMPTY };
    if is_write {
        write_blocks(&file, &blocks, &mpi.read_output_data(&buffer)?).map_err(convert_io_error)?;
    } else {
        let payload = Payload::from_bytes(read_blocks(&file, &blocks).map_err(convert_io_error)?);
        status.byte_count = payload.bytes.len() as u64;
        mpi.write_payload(&buffer, &payload)?;
    }
    if name.ends_with("_begin") {
        mpi.read_file()?.split_status = Some(status);
        Ok(())
    } else if is_write {
        mpi.return_completed_request(status, &[buffer], &[])
    } else {
        mpi.return_completed_request(status, &[], &[buffer])
    }
}

pub fn end_split_access(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let status = mpi.read_file()?.split_status.take();
    mpi.write_status(status.ok_or_else(|| ErrorClass::Other.with_message("no split collective operation has begun"))?)
}

pub fn seek_file(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let is_shared = mpi.routine.name.ends_with("_shared");
    if is_shared {
        mpi.synchronize_file_ranks()?;
    }
    let offset = mpi.read_integer("offset")?;
    let whence = mpi.read_integer("whence")?;
    let file = mpi.read_file()?;
    let end = file.view.count_elements(file.get_size()?);
    let pointer = if is_shared { &mut file.shared_pointer } else { &mut file.individual_pointer };
    *pointer = offset.wrapping_add(match whence {
        SEEK_SET => 0,
        SEEK_CUR => *pointer,
        SEEK_END => end,
        _ => return Err(ErrorClass::Arg.with_message(format!("whence={whence} is not an MPI_SEEK constant"))),
    });
    Ok(())
}

pub fn get_position(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let is_shared = mpi.routine.name.ends_with("_shared");
    let position = if is_shared { mpi.move_shared_pointer(0)? } else { mpi.read_file()?.individual_pointer };
    mpi.write_integer("offset", position)
}
