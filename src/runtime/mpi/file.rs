//! Files and their views (MPI 3.1, 13.2 and 13.3). Each rank opens the file itself.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::rc::Rc;

use super::arguments::{MpiCall, create_handle_error};
use super::communicator::Communicator;
use super::constants::*;
use super::datatype::Datatype;
use super::error::{ErrorClass, MpiError, MpiResult};
use super::request::Status;
use crate::runtime::ExecutionError;

pub struct MpiFile {
    pub communicator: Rc<Communicator>,
    pub file: Rc<File>,
    path: PathBuf,
    pub access_mode: i64,
    pub view: FileView,
    /// In elementary types. The shared pointer is valid only on rank 0 of the communicator.
    pub individual_pointer: i64,
    pub shared_pointer: i64,
    pub is_atomic: bool,
    /// The result of the split collective operation that has begun.
    pub split_status: Option<Status>,
}

#[derive(Clone)]
pub struct FileView {
    displacement: i64,
    /// The elementary type and the file type, each with the handle that it had.
    datatypes: [(i64, Rc<Datatype>); 2],
}

impl FileView {
    pub fn get_element_size(&self) -> u64 {
        self.datatypes[0].1.size
    }

    /// The offsets in the file and the lengths of the `len` visible bytes that start at the element `offset`.
    pub fn list_file_blocks(&self, offset: i64, len: u64) -> MpiResult<Vec<(i64, u64)>> {
        let file_type = &self.datatypes[1].1;
        if len == 0 {
            return Ok(Vec::new());
        }
        if offset < 0 || file_type.size == 0 {
            return Err(ErrorClass::Arg.with_message(format!("offset={offset} is not in the view of the file")));
        }
        let start = (offset as u64).saturating_mul(self.get_element_size());
        let mut skipped_bytes = start % file_type.size;
        let origin = self.displacement.wrapping_add(((start / file_type.size) as i64).wrapping_mul(file_type.extent()));
        let tile_count = skipped_bytes.saturating_add(len).div_ceil(file_type.size);
        let mut remaining_bytes = len;
        let mut blocks = file_type.list_blocks(origin, tile_count as usize)?;
        blocks.retain_mut(|(block_start, block_len)| {
            let skipped = skipped_bytes.min(*block_len);
            skipped_bytes -= skipped;
            *block_start = block_start.wrapping_add(skipped as i64);
            *block_len = remaining_bytes.min(*block_len - skipped);
            remaining_bytes -= *block_len;
            *block_len > 0
        });
        Ok(blocks)
    }

    /// The number of visible elements in a file of `file_size` bytes.
    pub fn count_elements(&self, file_size: u64) -> i64 {
        let file_type = &self.datatypes[1].1;
        let size = (file_size as i64 - self.displacement).max(0);
        let extent = file_type.extent().max(1);
        let partial_bytes: i64 =
            file_type.blocks.iter().map(|&(start, len)| (size % extent - start).clamp(0, len as i64)).sum();
        ((size / extent) as u64 * file_type.size + partial_bytes as u64).div_ceil(self.get_element_size()) as i64
    }
}

pub fn convert_io_error(error: io::Error) -> MpiError {
    let class = match error.kind() {
        io::ErrorKind::NotFound => ErrorClass::NoSuchFile,
        io::ErrorKind::AlreadyExists => ErrorClass::FileExists,
        io::ErrorKind::PermissionDenied => ErrorClass::Access,
        io::ErrorKind::StorageFull => ErrorClass::NoSpace,
        io::ErrorKind::ReadOnlyFilesystem => ErrorClass::ReadOnly,
        _ => ErrorClass::Io,
    };
    class.with_message(error.to_string())
}

impl MpiFile {
    pub fn get_size(&self) -> MpiResult<u64> {
        Ok(self.file.metadata().map_err(convert_io_error)?.len())
    }
}

impl MpiCall<'_, '_> {
    /// The argument `fh`. It also selects the file's error handler.
    pub fn read_file(&mut self) -> MpiResult<&mut MpiFile> {
        let handle = self.read_integer("fh")?;
        let file = self.state.files.get_mut(&handle);
        // This error goes to the handler of `MPI_COMM_WORLD`, so that the use of a file that failed to open is reported.
        let file = file.ok_or_else(|| create_handle_error(ErrorClass::File, "fh", handle, "file"))?;
        self.error_object = handle;
        Ok(file)
    }

    pub fn synchronize_file_ranks(&mut self) -> MpiResult {
        let communicator = self.read_file()?.communicator.clone();
        self.synchronize_ranks(&communicator)
    }

    fn read_path(&mut self) -> MpiResult<PathBuf> {
        self.error_object = NULL;
        let name = self.read_text("filename")?;
        Ok(self.state.directory.join(OsStr::from_bytes(&name)))
    }

    /// Returns `result`, or else the error of another rank of `communicator`.
    fn share_result<T>(&mut self, communicator: &Communicator, result: MpiResult<T>) -> MpiResult<T> {
        let own_code = if let Err(MpiError::Handled { code, .. }) = result { code } else { SUCCESS };
        let codes = self.gather_integers(communicator, &[own_code])?.concat();
        match codes.iter().position(|&code| code != SUCCESS) {
            Some(rank) if own_code == SUCCESS => {
                Err(MpiError::Handled { code: codes[rank], message: format!("the operation failed on rank {rank}") })
            }
            _ => result,
        }
    }

    /// Calls `action` on rank 0, after all ranks have arrived and before any returns.
    fn execute_on_first_rank(
        &mut self,
        communicator: &Communicator,
        action: impl FnOnce() -> io::Result<()>,
    ) -> MpiResult {
        self.synchronize_ranks(communicator)?;
        let result = if communicator.rank == 0 { action().map_err(convert_io_error) } else { Ok(()) };
        self.share_result(communicator, result)
    }
}

pub fn open_file(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let parent = mpi.read_communicator("comm")?;
    let path = mpi.read_path()?;
    let access_mode = mpi.read_integer("amode")?;
    mpi.write_integer("fh", NULL)?;
    let has_mode = |mode| access_mode & mode != 0;
    let access = access_mode & (MODE_RDONLY | MODE_WRONLY | MODE_RDWR);
    if access.count_ones() != 1 || has_mode(MODE_RDONLY) && has_mode(MODE_CREATE | MODE_EXCL) {
        return Err(ErrorClass::Amode.with_message(format!("amode={access_mode} is not a valid access mode")));
    }
    let mut options = File::options();
    options.read(!has_mode(MODE_WRONLY)).write(!has_mode(MODE_RDONLY));
    mpi.execute_on_first_rank(&parent, || {
        let is_new = has_mode(MODE_CREATE) && has_mode(MODE_EXCL);
        options.clone().create(has_mode(MODE_CREATE)).create_new(is_new).open(&path).map(drop)
    })?;
    let opened = options.open(&path).and_then(|file| Ok((file.metadata()?.len(), file)));
    let (size, file) = mpi.share_result(&parent, opened.map_err(convert_io_error))?;
    let pointer = if has_mode(MODE_APPEND) { size as i64 } else { 0 };
    let byte_type = (FIRST_DATATYPE, mpi.resolve_datatype("etype", FIRST_DATATYPE)?);
    let file = MpiFile {
        communicator: Rc::new(mpi.state.duplicate_communicator(&parent)),
        file: Rc::new(file),
        path,
        access_mode,
        view: FileView { displacement: 0, datatypes: [byte_type.clone(), byte_type] },
        individual_pointer: pointer,
        shared_pointer: pointer,
        is_atomic: false,
        split_status: None,
    };
    let handle = mpi.write_new_handle("fh")?;
    mpi.state.files.insert(handle, file);
    let handler = mpi.get_error_handler(NULL);
    mpi.state.assigned_error_handlers.insert(handle, handler);
    Ok(())
}

pub fn close_file(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let file = mpi.read_file()?;
    let deleted_path = (file.access_mode & MODE_DELETE_ON_CLOSE != 0).then(|| file.path.clone());
    let communicator = file.communicator.clone();
    let result = mpi.execute_on_first_rank(&communicator, || deleted_path.map_or(Ok(()), fs::remove_file));
    let handle = mpi.read_integer("fh")?;
    mpi.state.files.remove(&handle);
    mpi.write_integer("fh", NULL).and(result)
}

pub fn delete_file(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    fs::remove_file(mpi.read_path()?).map_err(convert_io_error)
}

/// Implements `MPI_File_set_size`, and `MPI_File_preallocate` unless `may_shrink`.
pub fn resize_file(mpi: &mut MpiCall<'_, '_>, may_shrink: bool) -> MpiResult {
    let MpiFile { communicator, file, .. } = mpi.read_file()?;
    let communicator = communicator.clone();
    let file = file.clone();
    let size = mpi.read_count("size")? as u64;
    mpi.execute_on_first_rank(&communicator, || {
        file.set_len(if may_shrink { size } else { size.max(file.metadata()?.len()) })
    })
}

pub fn set_view(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.synchronize_file_ranks()?;
    let representation = mpi.read_text("datarep")?.to_ascii_lowercase();
    if !matches!(&representation[..], b"native" | b"internal") {
        let feature = format!("the MPI data representation `{}`", representation.escape_ascii());
        return Err(ExecutionError::unsupported(feature).into());
    }
    let displacement = match mpi.read_integer("disp")? {
        DISPLACEMENT_CURRENT => return Err(ExecutionError::unsupported("MPI_DISPLACEMENT_CURRENT").into()),
        _ => mpi.read_count("disp")? as i64,
    };
    let element = (mpi.read_integer("etype")?, mpi.read_committed_datatype("etype")?);
    let file_type = (mpi.read_integer("filetype")?, mpi.read_committed_datatype("filetype")?);
    if element.1.size == 0 || !file_type.1.size.is_multiple_of(element.1.size) {
        return Err(ErrorClass::Type.with_message("filetype does not consist of elements of etype"));
    }
    let file = mpi.read_file()?;
    file.view = FileView { displacement, datatypes: [element, file_type] };
    file.individual_pointer = 0;
    file.shared_pointer = 0;
    Ok(())
}

pub fn get_view(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let FileView { displacement, datatypes } = mpi.read_file()?.view.clone();
    for (name, (old_handle, datatype)) in ["etype", "filetype"].into_iter().zip(datatypes) {
        let handle = mpi.state.copy_datatype_handle(old_handle, datatype);
        mpi.write_integer(name, handle)?;
    }
    mpi.write_integer("disp", displacement)?;
    mpi.write_text("datarep", b"native")
}

pub fn set_atomicity(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.read_file()?.is_atomic = mpi.read_integer("flag")? != 0;
    mpi.synchronize_file_ranks()
}

pub fn get_byte_offset(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let offset = mpi.read_integer("offset")?;
    let blocks = mpi.read_file()?.view.list_file_blocks(offset, 1)?;
    mpi.write_integer("disp", blocks[0].0)
}
