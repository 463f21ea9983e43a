//! The files on which the preprocessor's output depends. While none changes, a cached result needs no preprocessing.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use bstr::ByteSlice;

use super::rewrite::LineMarker;
use crate::frontend::interface::InputFile;
use crate::frontend::snapshot::InputSnapshot;

/// Each adds to clang's search path or flags.
const ENVIRONMENT_VARIABLES: [&str; 4] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"];
/// The flags that name no file or directory.
const SELF_CONTAINED_FLAGS: [&str; 6] = ["-D", "-U", "-std=", "-x", "-fopenmp", "-fdefault-"];
/// With these, the output depends on the time or on a file that no line marker names.
const UNTRACKED_FEATURES: [&str; 4] = ["__DATE__", "__TIME", "__has_include", "embed"];
/// It precedes the system's other directories, and may have none of the included files.
const LOCAL_INCLUDE_DIRECTORY: &str = "/usr/local/include";
/// A file's timestamps can lag behind the clock by this much.
const TIMESTAMP_RESOLUTION: Duration = Duration::from_millis(50);

/// `source` and the headers that `preprocessed` names. The built-in headers have relative paths, and are omitted.
pub fn list_opened_files(source: &Path, preprocessed: &[u8]) -> Vec<InputFile> {
    let mut inputs = vec![InputFile { path: source.to_owned(), is_system_header: false }];
    for marker in preprocessed.lines().filter_map(LineMarker::parse) {
        let path = PathBuf::from(marker.file.as_str());
        if marker.enters_file && path.is_absolute() && inputs.iter().all(|input| input.path != path) {
            inputs.push(InputFile { path, is_system_header: marker.is_system_header });
        }
    }
    inputs
}

/// Whether a snapshot can capture all inputs of a compilation with `flags`.
pub fn are_inputs_tracked(flags: &[String]) -> bool {
    let is_tracked = |flag: &String| {
        SELF_CONTAINED_FLAGS.iter().any(|prefix| flag.starts_with(prefix)) && !has_untracked_feature(flag.as_bytes())
    };
    flags.iter().all(is_tracked) && ENVIRONMENT_VARIABLES.iter().all(|name| env::var_os(name).is_none())
}

fn has_untracked_feature(text: &[u8]) -> bool {
    UNTRACKED_FEATURES.iter().any(|feature| text.contains_str(feature))
}

/// The inputs from which clang, started at `start_time`, made `preprocessed`. Returns `None` if they are not certain.
pub fn take_snapshot(
    source: &Path,
    preprocessed: &[u8],
    include_directories: &[PathBuf],
    start_time: SystemTime,
) -> Option<InputSnapshot> {
    let opened_files = list_opened_files(source, preprocessed);
    let candidates = list_candidates(&opened_files, preprocessed, include_directories);
    let snapshot = InputSnapshot::read_files(source, &fs::read(source).ok()?, candidates);
    for (path, text) in &snapshot.files {
        let metadata = fs::metadata(path).ok()?;
        let change_time = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
        let is_system_header = opened_files.iter().any(|file| file.is_system_header && file.path == *path);
        if SystemTime::UNIX_EPOCH + change_time + TIMESTAMP_RESOLUTION > start_time
            || !is_system_header && has_untracked_feature(text)
        {
            return None;
        }
    }
    opened_files.iter().all(|file| file.path.is_file()).then_some(snapshot)
}

/// The headers among `opened_files`, and each path in a directory of the user's at which a new file could shadow a header.
fn list_candidates(
    opened_files: &[InputFile],
    preprocessed: &[u8],
    include_directories: &[PathBuf],
) -> BTreeSet<PathBuf> {
    let mut user_directories: BTreeSet<_> = include_directories.iter().map(PathBuf::as_path).collect();
    user_directories.insert(Path::new(LOCAL_INCLUDE_DIRECTORY));
    user_directories
        .extend(opened_files.iter().filter(|file| !file.is_system_header).filter_map(|file| file.path.parent()));
    let markers = preprocessed.lines().filter_map(LineMarker::parse).filter(|marker| marker.enters_file);
    let headers: BTreeSet<_> = markers.map(|marker| PathBuf::from(marker.file.as_str())).collect();
    let mut directories = user_directories.clone();
    directories.extend(headers.iter().filter_map(|header| header.parent()));

    let mut candidates: BTreeSet<_> = opened_files[1..].iter().map(|file| file.path.clone()).collect();
    for header in &headers {
        // A directory may be searched although it has only subdirectories, such as `sys`.
        let parent_name = header.parent().and_then(Path::parent);
        for name in directories.iter().copied().chain(parent_name).filter_map(|base| header.strip_prefix(base).ok()) {
            candidates.extend(user_directories.iter().map(|directory| directory.join(name)));
        }
    }
    candidates
}
