//! The files on which the compilation of one source file depends, as flang reports them.
//!
//! flang 22 writes no dependency file, and its `-E` line markers omit files that only define macros. Its provenance
//! dump lists every file that it opened.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::frontend::snapshot::decode_path;

pub const DUMP_PROVENANCE: [&str; 1] = ["-fdebug-dump-provenance"];

/// False only if neither a line nor a macro can expand to `include`, which saves one flang invocation.
pub fn can_include_files(source_text: &[u8], flags: &[String]) -> bool {
    let can_spell_include = |text: &[u8]| {
        let letters: Vec<_> =
            text.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase).collect();
        letters.contains_str("include") || text.contains_str("##")
    };
    let is_transparent = |flag: &String| flag.starts_with('-') && !can_spell_include(flag.as_bytes());
    can_spell_include(source_text) || !flags.iter().all(is_transparent)
}

/// Whether the lowercase `text` has `name` at the end of a word.
pub fn contains_name(text: &[u8], name: &str) -> bool {
    let is_word_end =
        |index: usize| !text.get(index + name.len()).is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'_');
    text.find_iter(name).any(is_word_end)
}

/// The files in the output of [`DUMP_PROVENANCE`].
pub fn parse_provenance(dump: &[u8]) -> Vec<PathBuf> {
    let entries = dump.split_str("\nSourceFile '").skip(1);
    entries.filter_map(|entry| entry.split_once_str("'\n")).map(|(path, _)| decode_path(path)).collect()
}

/// The files in which flang reports errors. It dumps no provenance after an error.
pub fn parse_error_paths(diagnostics: &str) -> Vec<PathBuf> {
    let locations = diagnostics.lines().filter_map(|line| line.split_once(": error: "));
    locations.filter_map(|(location, _)| location.rsplitn(3, ':').nth(2)).map(PathBuf::from).collect()
}

/// Every path that flang can have tried while it searched for `opened_files`, other than `source`.
///
/// flang reports only the path that it found, so each suffix of it below a searched directory is a possible name.
/// A relative path is a built-in header, which only the files that shadow it can change.
pub fn list_candidates(source: &Path, opened_files: &[PathBuf], search_path: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut directories: BTreeSet<_> = opened_files.iter().filter_map(|file| file.parent()).collect();
    directories.extend(search_path.iter().map(PathBuf::as_path).chain(source.parent()));
    let mut names = BTreeSet::new();
    for file in opened_files.iter().filter(|&file| file != source) {
        names.extend(directories.iter().filter_map(|directory| file.strip_prefix(directory).ok()));
    }
    let mut candidates = BTreeSet::new();
    for directory in directories.iter().filter(|directory| directory.is_absolute()) {
        candidates.extend(names.iter().map(|name| directory.join(name)));
    }
    candidates.remove(source);
    candidates
}
