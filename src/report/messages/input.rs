//! Messages for input that cannot be compiled, read or verified.

use crate::code::SourceLocation;
use crate::frontend::{CompileError, SourcePosition};
use crate::report::source::VariableUse;
use crate::report::{Diagnostic, SourceFiles, context};

pub fn describe_compiler_error(error: &CompileError) -> Diagnostic {
    let diagnostic = match error.get_position() {
        Some(SourcePosition { file, line, column }) => {
            create_error_at(&SourceFiles::new(&[]), &error.to_string(), file, (*line, *column))
        }
        None => Diagnostic::error(error.to_string()),
    };
    match error.get_help() {
        Some(help) => diagnostic.with_help(help),
        None => diagnostic,
    }
}

/// An error at `line` and a `column` in bytes of `file`.
pub fn create_error_at(sources: &SourceFiles, message: &str, file: &str, (line, column): (u32, u32)) -> Diagnostic {
    let position = context::resolve_position(sources, SourceLocation { file, line, column }, None, VariableUse::Any);
    Diagnostic { position: Some(position), ..Diagnostic::error(message) }
}

pub fn describe_duplicate_symbol(symbol: &str, first: &str, second: &str) -> Diagnostic {
    match *crate::abi::mangling::split_symbol(symbol) {
        [.., name] if first == second => Diagnostic::error(format!("`{name}` is defined twice in `{first}`")),
        [.., "main"] => Diagnostic::error(format!("both `{first}` and `{second}` have a main program"))
            .with_help("`accsim run` takes the files of one program; `accsim test` runs many programs"),
        [.., name] => Diagnostic::error(format!("`{name}` is defined in both `{first}` and `{second}`")),
        [] => Diagnostic::error(format!("`{symbol}` is defined in both `{first}` and `{second}`")),
    }
}
