//! The object file format of `accsim-fc`, and the selection of library members at link time.
//!
//! An object is a magic line, a JSON header line, and the IR. A shared library is a concatenation of objects, and an
//! executable is a shell script followed by such a concatenation.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::compression::decompress_text;
use super::ignored::IgnoredDirective;
use super::memory_model::MemoryModel;
use super::symbols::ObjectSymbols;
use crate::abi::mangling::convert_external_symbol;

const MAGIC: &[u8] = b"accsim object 1\n";
pub const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";
/// The last line of an executable's script.
const END_OF_SCRIPT: &[u8] = b"\nexit 127\n";

#[derive(Serialize, Deserialize)]
struct ObjectHeader<S> {
    source: String,
    symbols: S,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ignored_directives: Vec<IgnoredDirective>,
    #[serde(default)]
    has_all_routine_directives: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    native_libraries: Vec<PathBuf>,
    #[serde(default)]
    memory_model: MemoryModel,
    bytes: usize,
}

#[derive(Default)]
pub struct ObjectFile {
    /// The path of the source file.
    pub source: String,
    pub symbols: ObjectSymbols,
    pub ignored_directives: Vec<IgnoredDirective>,
    /// False for version 0.1.0, which lost some `routine` directives (FL-29).
    pub has_all_routine_directives: bool,
    /// The absolute paths of the shared libraries that it has been linked with.
    pub native_libraries: Vec<PathBuf>,
    pub memory_model: MemoryModel,
    /// The result of `compress_text`, which the linker copies as it is.
    pub stored_ir: Vec<u8>,
}

impl ObjectFile {
    pub fn decompress_ir(&self) -> io::Result<Vec<u8>> {
        decompress_text(&self.stored_ir).ok_or_else(create_format_error)
    }

    pub fn write_to(&self, file: &mut dyn Write) -> io::Result<()> {
        file.write_all(MAGIC)?;
        let header = ObjectHeader {
            source: self.source.clone(),
            symbols: &self.symbols,
            ignored_directives: self.ignored_directives.clone(),
            has_all_routine_directives: self.has_all_routine_directives,
            native_libraries: self.native_libraries.clone(),
            memory_model: self.memory_model,
            bytes: self.stored_ir.len(),
        };
        serde_json::to_writer(&mut *file, &header)?;
        file.write_all(b"\n")?;
        file.write_all(&self.stored_ir)
    }
}

/// The shell script of an executable, which runs `command` with the executable's path and arguments.
pub fn create_launcher_script(command: &[u8]) -> Vec<u8> {
    [b"#!/bin/sh\n# Built by accsim-fc.\nexec ", command, br#" "$0" "$@""#, END_OF_SCRIPT].concat()
}

/// Reads an object file, a library or an executable. Returns `None` if `bytes` is in none of these formats.
pub fn read_objects(mut bytes: &[u8]) -> Option<io::Result<Vec<ObjectFile>>> {
    if bytes.starts_with(ARCHIVE_MAGIC) {
        return Some(read_archive(bytes));
    }
    if bytes.starts_with(b"#!") {
        bytes = &bytes[memchr::memmem::find(bytes, END_OF_SCRIPT)? + END_OF_SCRIPT.len()..];
    }
    bytes.starts_with(MAGIC).then(|| {
        std::iter::from_fn(|| (!bytes.is_empty()).then(|| take_object(&mut bytes).ok_or_else(create_format_error)))
            .collect()
    })
}

fn create_format_error() -> io::Error {
    io::Error::other("object file is truncated or has an invalid header; rebuild it")
}

fn take_object(bytes: &mut &[u8]) -> Option<ObjectFile> {
    let rest = bytes.strip_prefix(MAGIC)?;
    let (header, rest) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
    let header: ObjectHeader<ObjectSymbols> = serde_json::from_slice(header).ok()?;
    let ir;
    (ir, *bytes) = rest.split_at_checked(header.bytes)?;
    Some(ObjectFile {
        source: header.source,
        symbols: header.symbols,
        ignored_directives: header.ignored_directives,
        has_all_routine_directives: header.has_all_routine_directives,
        native_libraries: header.native_libraries,
        memory_model: header.memory_model,
        stored_ir: ir.to_vec(),
    })
}

/// Skips the members that another compiler built.
fn read_archive(bytes: &[u8]) -> io::Result<Vec<ObjectFile>> {
    let mut archive = ar::Archive::new(bytes);
    let mut objects = Vec::new();
    while let Some(member) = archive.next_entry() {
        let mut bytes = Vec::new();
        member?.read_to_end(&mut bytes)?;
        if bytes.starts_with(MAGIC) {
            objects.extend(read_objects(&bytes).transpose()?.into_iter().flatten());
        }
    }
    Ok(objects)
}

/// Returns all `objects`, and the library `members` that they transitively need. The first definition of a symbol is used.
pub fn select_objects(objects: Vec<ObjectFile>, members: Vec<ObjectFile>) -> Vec<ObjectFile> {
    let required_count = objects.len();
    let candidates: Vec<_> = objects.into_iter().chain(members).collect();
    let mut providers = HashMap::new();
    for (index, object) in candidates.iter().enumerate().rev() {
        providers.extend(object.symbols.iter_provided().map(|symbol| (symbol, index)));
    }
    let mut selected: HashSet<_> = (0..required_count).collect();
    let mut provided: HashSet<_> =
        candidates[..required_count].iter().flat_map(|object| object.symbols.iter_provided()).collect();
    let mut needed: Vec<_> =
        candidates[..required_count].iter().flat_map(|object| &object.symbols.needed).map(String::as_str).collect();
    needed.push("main");
    while let Some(symbol) = needed.pop() {
        let foreign_symbol = convert_external_symbol(symbol);
        let names = [Some(symbol), foreign_symbol.as_deref()].into_iter().flatten();
        let provider = names.filter_map(|name| providers.get_key_value(name)).min_by_key(|&(_, &index)| index);
        if let Some((_, &index)) = provider.filter(|(name, _)| !provided.contains(**name) && !provided.contains(symbol))
        {
            selected.insert(index);
            provided.extend(candidates[index].symbols.iter_provided());
            needed.extend(candidates[index].symbols.needed.iter().map(String::as_str));
        }
    }
    drop((providers, provided));
    candidates.into_iter().enumerate().filter(|(index, _)| selected.contains(index)).map(|(_, object)| object).collect()
}
