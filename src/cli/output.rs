//! The output files of commands. A regular file is replaced atomically, so no reader sees it empty or incomplete.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{self, Path, PathBuf};

use super::console::Console;
use crate::report::Diagnostic;

pub const DATA_MODE: u32 = 0o666;
pub const EXECUTABLE_MODE: u32 = 0o777;
const INCLUDE_EXTENSIONS: [&str; 4] = ["h", "inc", "fh", "fi"];

/// Opened before the run, so that an invalid path is reported early.
pub struct OutputFile<'a> {
    path: &'a Path,
    destination: OutputDestination,
    console: &'a Console,
}

enum OutputDestination {
    /// The path of a regular file, which need not exist, without symbolic links.
    Replace(PathBuf),
    /// A file that a rename cannot replace.
    InPlace(File),
}

fn create_write_error(path: &Path, cause: impl std::fmt::Display) -> Box<Diagnostic> {
    Box::new(Diagnostic::from_file_error("write", path, cause))
}

/// Follows symbolic links, including dangling ones. `None` for a device, a FIFO or an open file descriptor.
fn resolve_regular_file(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => return Ok(None),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let path = path::absolute(path)?;
    let Some(name) = path.file_name().filter(|_| !path.as_os_str().as_encoded_bytes().ends_with(b"/")) else {
        return Err(io::ErrorKind::IsADirectory.into());
    };
    let directory = fs::canonicalize(path.parent().unwrap_or(&path))?;
    if directory.starts_with("/proc") || directory == Path::new("/dev/fd") {
        Ok(None)
    } else if path.is_symlink() {
        resolve_regular_file(&directory.join(fs::read_link(&path)?))
    } else {
        Ok(Some(directory.join(name)))
    }
}

fn create_sibling(path: &Path, mode: u32) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(path.parent().unwrap_or(path))
}

impl OutputDestination {
    fn open(path: &Path) -> io::Result<Self> {
        let Some(resolved) = resolve_regular_file(path)? else {
            // Appending preserves the program's output if `/dev/stdout` is redirected to a file.
            return File::options().append(true).open(path).map(Self::InPlace);
        };
        match create_sibling(&resolved, DATA_MODE) {
            Ok(_) => Ok(Self::Replace(resolved)),
            // The directory is read-only, and the file itself may be writable.
            Err(_) => File::create(resolved).map(Self::InPlace),
        }
    }

    fn write_with_mode(
        self,
        mode: u32,
        console: &Console,
        write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let write_to = |file: &File| {
            let mut writer = BufWriter::with_capacity(64 << 10, console.create_writer(file));
            write_contents(&mut writer).and_then(|()| writer.flush())
        };
        let path = match self {
            Self::InPlace(file) => return write_to(&file),
            Self::Replace(path) => path,
        };
        let temporary = create_sibling(&path, mode)?;
        if mode == DATA_MODE
            && let Ok(previous) = fs::metadata(&path)
        {
            temporary.as_file().set_permissions(previous.permissions())?;
        }
        write_to(temporary.as_file())?;
        match temporary.persist(&path) {
            // `path` is a mount point, such as a single file that is bound into a container.
            Err(failure) if failure.error.kind() == io::ErrorKind::ResourceBusy => {
                fs::copy(failure.file.path(), path).map(drop)
            }
            result => Ok(result.map(drop)?),
        }
    }
}

fn has_metadata_of(path: &Path, other: &Metadata) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.dev() == other.dev() && metadata.ino() == other.ino())
}

/// Whether `path` is the same file as one of `inputs`.
pub fn is_input_file(path: &Path, inputs: &[PathBuf]) -> bool {
    path.is_file() && inputs.iter().flat_map(fs::metadata).any(|input| has_metadata_of(path, &input))
}

fn is_redirection_target(path: &Path, stream: impl AsFd) -> bool {
    let metadata = stream.as_fd().try_clone_to_owned().and_then(|descriptor| File::from(descriptor).metadata());
    metadata.is_ok_and(|metadata| metadata.is_file() && has_metadata_of(path, &metadata))
}

/// A character device, such as `/dev/null`, can take any number of outputs.
fn is_same_output(first: &Path, second: &Path) -> bool {
    match fs::metadata(first) {
        Ok(metadata) => !metadata.file_type().is_char_device() && has_metadata_of(second, &metadata),
        Err(_) => resolve_regular_file(first).is_ok_and(|path| resolve_regular_file(second).ok() == Some(path)),
    }
}

/// Why `path` must not be written, if there is a reason.
fn find_conflict(path: &Path, earlier_outputs: &[&PathBuf], inputs: &[PathBuf]) -> Option<&'static str> {
    let is_include_file = INCLUDE_EXTENSIONS.iter().any(|&extension| path.extension() == Some(extension.as_ref()));
    let is_replaced = resolve_regular_file(path).is_ok_and(|resolved| resolved.is_some());
    // A flag with a missing value consumes the first source file.
    if crate::frontend::find_frontend(path).is_some() || is_include_file || is_input_file(path, inputs) {
        Some("it is a source file or another input")
    } else if is_redirection_target(path, io::stdin()) {
        Some("it is standard input")
    } else if is_replaced && (is_redirection_target(path, io::stdout()) || is_redirection_target(path, io::stderr())) {
        Some("standard output or standard error is redirected to it")
    } else if earlier_outputs.iter().any(|earlier| is_same_output(earlier, path)) {
        Some("it is given for two outputs")
    } else {
        None
    }
}

pub fn create_directory(path: &Path) -> Result<(), Box<Diagnostic>> {
    fs::create_dir_all(path).map_err(|cause| create_write_error(path, cause))
}

pub fn write_file(path: &Path, text: &str) -> Result<(), Box<Diagnostic>> {
    OutputFile::open(path, &Console::default())?.write_contents(|file| file.write_all(text.as_bytes()))
}

impl<'a> OutputFile<'a> {
    pub fn open(path: &'a Path, console: &'a Console) -> Result<Self, Box<Diagnostic>> {
        Ok(Self {
            path,
            destination: OutputDestination::open(path).map_err(|cause| create_write_error(path, cause))?,
            console,
        })
    }

    /// Opens a command's reports, after checking that none would overwrite another or one of `inputs`.
    pub fn open_reports<const N: usize>(
        paths: [&'a Option<PathBuf>; N],
        inputs: &[PathBuf],
        console: &'a Console,
    ) -> Result<[Option<Self>; N], Box<Diagnostic>> {
        let given_paths: Vec<_> = paths.into_iter().flatten().collect();
        for (index, path) in given_paths.iter().enumerate() {
            if let Some(conflict) = find_conflict(path, &given_paths[..index], inputs) {
                return Err(create_write_error(path, conflict));
            }
            // A rename would replace a read-only file too.
            if path.is_file() {
                File::options().append(true).open(path).map_err(|cause| create_write_error(path, cause))?;
            }
        }
        let mut outputs = [const { None }; N];
        for (output, path) in outputs.iter_mut().zip(paths) {
            *output = path.as_ref().map(|path| Self::open(path, console)).transpose()?;
        }
        Ok(outputs)
    }

    pub fn write_with_mode(
        self,
        mode: u32,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Box<Diagnostic>> {
        self.destination
            .write_with_mode(mode, self.console, contents)
            .map_err(|cause| create_write_error(self.path, cause))
    }

    pub fn write_contents(
        self,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Box<Diagnostic>> {
        self.write_with_mode(DATA_MODE, contents)
    }

    pub fn write_json(self, value: &impl serde::Serialize) -> Result<(), Box<Diagnostic>> {
        self.write_contents(|file| {
            serde_json::to_writer_pretty(&mut *file, value)?;
            writeln!(file)
        })
    }
}
