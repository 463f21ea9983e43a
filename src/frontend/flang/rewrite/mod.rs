//! Rewrites of a copy of the source, for what flang 22 loses before it emits any IR.
//!
//! The copy is made from the preprocessor's output, so macros, conditionals and includes are already resolved. Each
//! character keeps the line and column that it has in the user's file.

mod atomic;
mod clause;
mod collapse;
mod concurrent;
mod construct;
mod definition;
mod directive;
mod errors;
mod loops;
mod member;
mod names;
mod offload;
pub(super) mod placeholder;
mod procedure;
mod reader;
mod statement;
mod symbols;
mod writer;

pub use errors::{RejectionLog, restore_quoted_lines};
pub(super) use member::UNSUPPORTED_MARKER;
pub use names::restore_names;
pub use procedure::BIND_STUB_INFIX;
use statement::SourceStatement;
use symbols::{DUMP_SYMBOLS, SymbolDump};

use crate::frontend::error::CompileError;

/// The action whose output [`SourceRewriter`] takes.
pub const PREPROCESS: [&str; 2] = ["-E", "-fpreprocess-include-lines"];
const COPY_FLAGS: [&str; 2] = ["-nocpp", "-ffixed-line-length=none"];

/// The text and the flags to compile instead of a source file.
#[derive(PartialEq)]
pub struct RewrittenSource {
    pub text: Vec<u8>,
    /// These override the user's flags.
    pub flags: Vec<&'static str>,
}

pub struct SourceRewriter {
    original: Vec<SourceStatement>,
    /// Whether a macro expands in a directive. flang locates the parts of such a directive only in the copy.
    has_macro_in_directive: bool,
    is_fixed_form: bool,
    symbols: SymbolDump,
    file_hash: String,
}

impl SourceRewriter {
    /// `run_flang` returns flang's output for a text and flags.
    pub fn new(
        preprocessed: &[u8],
        is_fixed_form: bool,
        offloads_concurrent_loops: bool,
        run_flang: impl FnOnce(Vec<u8>, &[&'static str]) -> Result<Vec<u8>, CompileError>,
    ) -> Result<Self, CompileError> {
        let mut original = reader::read_statements(preprocessed, is_fixed_form);
        let mut has_macro_in_directive = false;
        for directive in original.iter_mut().filter(|statement| statement.get_directive().is_some()) {
            has_macro_in_directive |= reader::locate_expanded_characters(directive);
        }
        if offloads_concurrent_loops {
            offload::offload_concurrent_loops(&mut original);
        }
        let mut symbols = SymbolDump::default();
        if names::has_use_in_construct(&original) || member::has_parent_subscripts(&original) {
            // With the directives, FL-27 would corrupt the name resolution.
            let mut host_code = original.clone();
            host_code.retain(|statement| statement.get_directive().is_none());
            let text = writer::write_statements(&host_code, is_fixed_form);
            let dump = run_flang(text, &[&COPY_FLAGS[..], &[DUMP_SYMBOLS]].concat())?;
            symbols = SymbolDump::parse(&String::from_utf8_lossy_owned(dump));
        }
        let file_hash = blake3::hash(preprocessed).to_hex()[..8].to_owned();
        Ok(Self { original, has_macro_in_directive, is_fixed_form, symbols, file_hash })
    }

    /// The source for the attempt that follows those in `log`, or `None` if no rewrite applies.
    pub fn rewrite_source(&self, log: &RejectionLog) -> Option<RewrittenSource> {
        let mut statements = self.original.clone();
        let mut generator = names::SuffixGenerator::default();
        // FL-36.
        clause::replace_rejected_directives(&mut statements, log);
        // FL-34.
        loops::remove_ends_of_labeled_loops(&mut statements);
        // FL-28. It looks names up in `symbols`, so it precedes the renaming.
        member::rewrite_varying_subscripts(&mut statements, &self.symbols, &mut generator);
        // FL-27.
        names::rename_construct_entities(&mut statements, &self.symbols, &mut generator);
        let mut disables_remapping = member::has_reassociated_parent(&statements);
        // FL-26.
        concurrent::expand_concurrent_loops(&mut statements, &mut generator);
        // FL-34.
        loops::enclose_uncounted_loops(&mut statements, &mut generator);
        // FL-31.
        collapse::uncollapse_imperfect_nests(&mut statements, log);
        // FL-35.
        atomic::rewrite_atomics(&mut statements, log);
        // FL-33. The IR rewrite finds the uses of a variable only under its own name.
        disables_remapping |= placeholder::insert_placeholders(&mut statements, log);
        // FL-29.
        procedure::insert_routine_stubs(&mut statements, &self.file_hash);
        let needs_positions = self.has_macro_in_directive && !log.is_empty();
        if statements == self.original && !disables_remapping && !needs_positions {
            return None;
        }
        let mut flags = COPY_FLAGS.to_vec();
        if disables_remapping {
            flags.extend(["-mmlir", "--openacc-remap-symbols=false"]);
        }
        Some(RewrittenSource { text: writer::write_statements(&statements, self.is_fixed_form), flags })
    }
}
