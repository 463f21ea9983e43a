//! The modules that a compilation may import, directly or through the `.mod` files of earlier steps.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::inputs::contains_name;

pub struct ImportedNames {
    /// The sources and flags in lower case, and then the lines in which each `.mod` file lists the modules that it uses.
    text: Vec<u8>,
}

impl ImportedNames {
    /// Reads only those of `module_files` whose name occurs in `texts` or in another of them.
    pub fn from_sources<'t>(texts: impl Iterator<Item = &'t [u8]>, mut module_files: Vec<PathBuf>) -> Self {
        let mut text = bstr::join("\n", texts).to_ascii_lowercase();
        // A macro can paste together a name that occurs nowhere.
        let has_token_pasting = text.contains_str("##") || text.contains_str("/**/");
        let mut searched_length = 0;
        while searched_length < text.len() {
            let is_mentioned = |file: &mut PathBuf| {
                has_token_pasting || contains_name(&text[searched_length..], &get_module_name(file))
            };
            let imported_files: Vec<_> = module_files.extract_if(.., is_mentioned).collect();
            searched_length = text.len();
            text.extend(imported_files.iter().flat_map(|file| read_header(file)));
        }
        Self { text }
    }

    pub fn contains(&self, module_name: &str) -> bool {
        contains_name(&self.text, module_name)
    }
}

/// The file of a submodule is `ancestor-name.mod`.
fn get_module_name(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    stem.rsplit('-').next().unwrap_or_default().to_owned()
}

/// The `!need$` lines, which follow the first line.
fn read_header(file: &Path) -> Vec<u8> {
    let Ok(file) = File::open(file) else { return Vec::new() };
    let lines = BufReader::new(file).split(b'\n').skip(1).map_while(Result::ok);
    let mut header = bstr::concat(lines.take_while(|line| line.starts_with(b"!need$")));
    header.push(b'\n');
    header
}

pub fn list_module_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "mod")).collect();
    files.sort();
    files
}
