//! Finds the libraries that `-l` names, and reads the inputs of a link.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};

use super::object::{self, ObjectFile};
use crate::abi::native::{get_library_name, is_simulated_library};

/// The directories that are searched after those of `-L`.
pub fn list_system_directories() -> Vec<PathBuf> {
    let mut directories: Vec<_> = env::split_paths(&env::var_os("LIBRARY_PATH").unwrap_or_default()).collect();
    let multiarch_directory = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    directories.extend(["/usr/local/lib", &multiarch_directory, "/usr/lib64", "/usr/lib"].map(PathBuf::from));
    directories.retain(|directory| directory.is_dir());
    directories
}

/// The file that `-lNAME` or `-l:FILE` selects, with `directories` as the values of `-L`.
pub fn find_library(name: &str, directories: &[PathBuf]) -> Option<PathBuf> {
    let file_names = match name.strip_prefix(':') {
        Some(file_name) => vec![file_name.to_owned()],
        None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
    };
    let system_directories = list_system_directories();
    let directories = directories.iter().chain(&system_directories);
    directories.flat_map(|directory| file_names.iter().map(|name| directory.join(name))).find(|path| path.is_file())
}

/// What a file contributes to a program.
pub enum LinkerInput {
    /// A static library, whose members are linked only if they are needed.
    Archive(Vec<ObjectFile>),
    Objects(Vec<ObjectFile>),
    /// The absolute path of a shared library of machine code.
    NativeLibrary(PathBuf),
    /// A library that accsim implements itself.
    Simulated,
    /// The contents of any other file.
    Unknown(Vec<u8>),
}

impl LinkerInput {
    /// Returns `None` unless `path` is a shared library of machine code.
    pub fn open_native_library(path: &Path) -> Option<Self> {
        let path = resolve_native_library(path)?;
        Some(if is_simulated_file(&path) { Self::Simulated } else { Self::NativeLibrary(path) })
    }

    pub fn read_file(path: &Path) -> io::Result<Self> {
        if let Some(library) = Self::open_native_library(path) {
            return Ok(library);
        }
        let bytes = fs::read(path)?;
        let is_archive = bytes.starts_with(object::ARCHIVE_MAGIC);
        let objects = object::read_objects(&bytes).transpose()?.unwrap_or_default();
        if !objects.is_empty() {
            return Ok(if is_archive { Self::Archive(objects) } else { Self::Objects(objects) });
        }
        // Wrappers such as `h5fc` name a static library of machine code, for which its shared library substitutes.
        let substitute = is_archive.then(|| Self::open_native_library(&path.with_extension("so"))).flatten();
        Ok(substitute.unwrap_or(if is_simulated_file(path) { Self::Simulated } else { Self::Unknown(bytes) }))
    }
}

/// Whether accsim implements the library at `path`, which another compiler has built.
fn is_simulated_file(path: &Path) -> bool {
    is_simulated_library(get_library_name(&path.to_string_lossy()))
}

/// The absolute path of the library at `path`, if it is a shared library of machine code.
fn resolve_native_library(path: &Path) -> Option<PathBuf> {
    const SHARED_OBJECT_TYPE: u8 = 3;
    let mut header = [0; 17];
    File::open(path).and_then(|mut file| file.read_exact(&mut header)).ok()?;
    path::absolute(path).ok().filter(|_| header.starts_with(b"\x7fELF") && header[16] == SHARED_OBJECT_TYPE)
}
