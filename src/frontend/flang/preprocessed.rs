//! Preprocessing as a separate step, which CMake's Ninja generator does for every source file.
//!
//! `flang -E` drops comments, moves columns and splits lines at column 72, so positions in its output are not those of
//! the source. The output therefore ends in a comment that names its origin, and the next step compiles that file.

use std::fs;
use std::path::{self, Path, PathBuf};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::build;
use crate::frontend::error::CompileError;
use crate::frontend::options::CompileOptions;

const ORIGIN_PREFIX: &str = "\n! accsim-fc origin: ";

/// The arguments of the preprocessing step, with absolute paths.
#[derive(Serialize, Deserialize)]
struct PreprocessingOrigin {
    source: PathBuf,
    flags: Vec<String>,
    include_directories: Vec<PathBuf>,
}

/// `None` if a path has no JSON representation.
fn encode_origin(source: &Path, options: &CompileOptions) -> Option<String> {
    let mut include_directories = vec![std::env::current_dir().ok()?];
    for directory in &options.include_directories {
        include_directories.push(path::absolute(directory).ok()?);
    }
    let origin =
        PreprocessingOrigin { source: path::absolute(source).ok()?, flags: options.flags.clone(), include_directories };
    serde_json::to_string(&origin).ok()
}

pub fn preprocess_with_origin(sources: &[PathBuf], options: &CompileOptions) -> Result<Vec<u8>, CompileError> {
    let mut text = build::preprocess_files(sources, options)?;
    if let [source] = sources
        && let Some(origin) = encode_origin(source, options)
    {
        text.extend(format!("{ORIGIN_PREFIX}{origin}\n").bytes());
        // CMake takes a file's dependencies from line markers of this form, and flang's own have another.
        for path in build::list_input_files(source, options)? {
            if let Some(name) = path.to_str().filter(|name| !name.contains(['"', '\\', '\n'])) {
                text.extend(format!("# 1 \"{name}\"\n").bytes());
            }
        }
    }
    Ok(text)
}

/// The file that `path` was preprocessed from and the options to compile it with, if it still gives the same text.
pub fn find_original_file(path: &Path, options: &CompileOptions) -> Option<(PathBuf, CompileOptions)> {
    let contents = fs::read(path).ok()?;
    let (text, trailer) = contents.rsplit_once_str(ORIGIN_PREFIX)?;
    let mut trailer_lines = trailer.lines();
    let PreprocessingOrigin { source, mut flags, mut include_directories } =
        serde_json::from_slice(trailer_lines.next()?).ok()?;
    if !trailer_lines.all(|line| line.starts_with(b"# 1 ")) {
        return None;
    }
    let describes_preprocessed_text =
        |flag: &str| flag.starts_with("-ffixed-") || ["-ffree-form", "-nocpp"].contains(&flag);
    flags.extend(options.flags.iter().filter(|flag| !describes_preprocessed_text(flag)).cloned());
    // Modules are searched for in the directories of this step first.
    include_directories.splice(..0, options.include_directories.iter().cloned());
    let options = CompileOptions { flags, include_directories, ..options.clone() };
    let current_text = build::preprocess_files(std::slice::from_ref(&source), &options).ok()?;
    (current_text == text).then_some((source, options))
}
