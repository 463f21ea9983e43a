//! MLIR text. Every form and every release's syntax is parsed into the one internal form of [`crate::ir`].

mod affine;
mod attributes;
mod cursor;
mod defaults;
mod error;
mod format;
mod forms;
mod input;
mod line;
mod llvm_types;
mod locations;
mod names;
mod numbers;
mod operation;
mod parser;
mod printer;
mod properties;
mod spelling;
mod types;
mod unsupported;
mod upgrade;

pub use error::{SyntaxError, SyntaxErrorKind};
pub use printer::{PrintOptions, SEPARATOR, print_module, print_module_for_release};

use crate::ir::{Module, OpId};
use parser::Parser;

/// The default limit on the nesting depth of regions, types and attributes.
pub const DEFAULT_MAX_NESTING: usize = 200;

/// Reads a file into `module`, and appends it to [`Module::units`].
///
/// Each part of a file with `// -----` lines becomes a unit. The result is the first.
pub fn parse_module(module: &mut Module, name: &str, text: &[u8]) -> Result<OpId, SyntaxError> {
    parse_module_with_limit(module, name, text, DEFAULT_MAX_NESTING)
}

/// [`parse_module`] with the nesting limit `max_nesting`.
pub fn parse_module_with_limit(
    module: &mut Module,
    name: &str,
    text: &[u8],
    max_nesting: usize,
) -> Result<OpId, SyntaxError> {
    let first = module.units.len();
    for split in input::split_input(name, text)? {
        let unit = Parser::new(module, name, split, max_nesting).parse_unit()?;
        module.units.push(unit);
    }
    Ok(module.units[first])
}

/// `text` with each of its `// -----` parts in turn, and only the line breaks of the others.
pub fn isolate_parts(text: &[u8]) -> Vec<Vec<u8>> {
    let Ok(parts) = input::split_input("", text) else { return vec![text.to_vec()] };
    let isolate_part = |part: &cursor::Cursor<'_>| {
        let indentation = part.at.column() as usize - 1;
        [&vec![b'\n'; part.at.line as usize - 1], &vec![b' '; indentation], part.remaining_bytes()].concat()
    };
    parts.iter().map(isolate_part).collect()
}

/// Parses each `// -----` part of a file as a separate module, so that an error affects only its part.
pub fn parse_splits(name: &str, text: &[u8], max_nesting: usize) -> Vec<Result<Module, SyntaxError>> {
    let parse_one = |split| {
        let mut module = Module::default();
        let unit = Parser::new(&mut module, name, split, max_nesting).parse_unit()?;
        module.units.push(unit);
        Ok(module)
    };
    match input::split_input(name, text) {
        Ok(splits) => splits.into_iter().map(parse_one).collect(),
        Err(error) => vec![Err(error)],
    }
}
