//! Replaces the directives in preprocessed text by markers. It needs tokens and brackets, but no parser for C.

mod lexer;
mod line_marker;
mod position;
mod scope;
mod writer;

use std::ops::Range;

use bstr::ByteSlice;
use hashbrown::HashSet;
use smol_str::SmolStr;

use self::lexer::{Lexer, is_identifier_byte};
pub use self::line_marker::LineMarker;
use self::position::{OriginalFiles, align_tokens};
use self::scope::{ReturnTracker, ScopeTracker, find_attribute_offset, find_lambda_offset, iter_code_tokens};
use self::writer::MarkerWriter;
use super::marker;
use crate::frontend::directive::{ClauseKind, Directive, DirectiveKind, Token, parse_directive};
use crate::frontend::error::CompileError;
use crate::frontend::source::{SourceLanguage, SourcePosition};
use crate::link::ignored::{IgnoreReason, IgnoredDirective};

#[derive(Default)]
pub struct RewrittenSource {
    pub text: Vec<u8>,
    /// Markers refer to these by index.
    pub directives: Vec<Directive>,
    pub ignored_directives: Vec<IgnoredDirective>,
    pub system_headers: HashSet<SmolStr>,
}

struct Rewriter<'t> {
    text: &'t [u8],
    result: RewrittenSource,
    /// Each range of `text` with its replacement.
    edits: Vec<(Range<usize>, String)>,
    original_files: OriginalFiles,
    scope: ScopeTracker<'t>,
    return_tracker: ReturnTracker,
    /// The last line marker, and the offset in `text` of the line that follows it.
    marker: LineMarker,
    marker_offset: usize,
}

/// Rewrites the output of the preprocessor.
pub fn rewrite_source(text: &[u8], language: SourceLanguage) -> Result<RewrittenSource, CompileError> {
    let declarations = match language {
        SourceLanguage::C => marker::DECLARATIONS.to_owned(),
        _ => format!("extern \"C\" {{\n{}}}\n", marker::DECLARATIONS),
    };
    // clang takes the name of the file from the line marker on the first line.
    let first_line = text.lines_with_terminator().next().unwrap_or_default();
    let mut rewriter = Rewriter {
        text,
        result: RewrittenSource::default(),
        edits: vec![(first_line.len()..first_line.len(), declarations)],
        original_files: OriginalFiles::default(),
        scope: ScopeTracker::default(),
        return_tracker: ReturnTracker::default(),
        marker: LineMarker::default(),
        marker_offset: 0,
    };
    let mut lexer = Lexer::new(text, 0);
    while let Some(token) = lexer.next() {
        match &text[token.clone()] {
            b"\n" => {}
            b"#" => {
                let words = lexer.read_line();
                rewriter.handle_preprocessor_line(token.start..lexer.offset, &words)?;
            }
            // A `register` variable has no address.
            b"register" if !rewriter.marker.is_system_header => {
                rewriter.edits.push((token.clone(), " ".repeat(token.len())))
            }
            // NVIDIA's compilers accept this keyword of C in C++, where it can also be a name.
            b"restrict"
                if text[..token.start].trim_ascii_end().ends_with(b"*")
                    && text[token.end..].trim_ascii_start().first().is_some_and(|&byte| is_identifier_byte(byte)) =>
            {
                rewriter.edits.push((token.clone(), " ".repeat(token.len())))
            }
            // Without this attribute, an unoptimized build omits the inline definition of a C function.
            b"inline" if language == SourceLanguage::C && !rewriter.marker.is_system_header => {
                rewriter.edits.push((token, "inline __attribute__((always_inline))".to_owned()));
            }
            word => {
                if let Some(index) = rewriter.return_tracker.add_token(word, rewriter.scope.previous_token) {
                    rewriter.edits.push((token.start..token.start, format!(";{}({index});", marker::BLOCK_END)));
                }
                rewriter.scope.add_token(word);
            }
        }
    }
    Ok(rewriter.apply_edits())
}

impl Rewriter<'_> {
    fn apply_edits(mut self) -> RewrittenSource {
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let mut copied_end = 0;
        for (range, replacement) in self.edits {
            self.result.text.extend_from_slice(&self.text[copied_end..range.start]);
            self.result.text.extend_from_slice(replacement.as_bytes());
            copied_end = range.end;
        }
        self.result.text.extend_from_slice(&self.text[copied_end..]);
        self.result
    }

    /// `line` includes its line feed, and `words` are its tokens after the `#`.
    fn handle_preprocessor_line(&mut self, line: Range<usize>, words: &[Range<usize>]) -> Result<(), CompileError> {
        let text = self.text;
        let words: Vec<_> = words.iter().map(|word| text[word.clone()].to_str_lossy()).collect();
        match words.iter().map(AsRef::as_ref).collect::<Vec<&str>>()[..] {
            ["pragma", "acc", ref rest @ ..] => self.rewrite_directive(line, rest)?,
            ["pragma", "omp", "target", ..] => self.record_ignored_directive(line.start),
            _ if let Some(marker) = LineMarker::parse(&text[line.clone()]) => {
                if marker.is_system_header && marker.enters_file {
                    self.result.system_headers.insert(marker.file.clone());
                }
                self.marker = marker;
                self.marker_offset = line.end;
            }
            _ => {}
        }
        Ok(())
    }

    fn get_line_number(&self, offset: usize) -> u32 {
        self.marker.line.saturating_add(self.text[self.marker_offset..offset].find_iter("\n").count() as u32)
    }

    fn record_ignored_directive(&mut self, offset: usize) {
        let line = self.get_line_number(offset);
        let mut tokens = self.original_files.read_logical_line(&self.marker.file, line);
        tokens.retain(|token| token.position.line == line);
        let start = tokens.first().map_or(0, |token| token.position.column as usize - 1);
        let end = tokens.last().map_or(0, |token| token.position.column as usize - 1 + token.text.len());
        let reason = IgnoreReason::OpenMpTarget;
        self.result.ignored_directives.push(IgnoredDirective {
            reason,
            file: self.marker.file.to_string(),
            line,
            span: start..end,
        });
    }

    fn rewrite_directive(&mut self, range: Range<usize>, words: &[&str]) -> Result<(), CompileError> {
        let line = self.get_line_number(range.start);
        let original = self.original_files.read_logical_line(&self.marker.file, line);
        let default_position = SourcePosition { file: self.marker.file.clone(), line, column: 1 };
        let position = original.first().map_or(default_position, |token| token.position.clone());
        let mut tokens: Vec<_> =
            words.iter().map(|&word| Token { text: word.into(), position: position.clone() }).collect();
        align_tokens(&mut tokens, &original);
        let directive = parse_directive(&position, &tokens)?;
        let directive_index = self.result.directives.len();
        let file_specification = &self.marker.file_specification;
        let mut writer =
            MarkerWriter { text: String::new(), file_specification, directive: &directive, directive_index };
        if directive.kind != DirectiveKind::Routine {
            let is_body = matches!(self.scope.previous_token, b")" | b"else" | b"do");
            self.check_placement(&directive, is_body, range.end)?;
            writer.write_directive(self.scope.is_in_function(), is_body)?;
            self.scope.previous_token = b"";
            if directive.kind.is_construct() {
                self.return_tracker.add_construct(directive_index);
            }
        } else if let Some(offset) = self.find_routine_offset(&directive, &range)? {
            let attribute = format!(" __attribute__((annotate(\"{}{directive_index}\"))) ", marker::ROUTINE_ANNOTATION);
            self.edits.push((offset..offset, attribute));
        }
        self.edits.push((range, format!("{}\n# {} {file_specification}\n", writer.text, line.saturating_add(1))));
        self.result.directives.push(directive);
        Ok(())
    }

    /// The offset for the attribute of a `routine` directive at `range`, unless the directive names a function.
    fn find_routine_offset(&self, directive: &Directive, range: &Range<usize>) -> Result<Option<usize>, CompileError> {
        if let Some(clause) = directive.find_clause(ClauseKind::Routine) {
            return Ok(find_lambda_offset(&self.text[..range.start], &clause.arguments[0].format_text()));
        }
        let message = "`routine` without a name must precede a function or a lambda";
        find_attribute_offset(self.text, range.end).map(Some).ok_or_else(|| directive.position.create_error(message))
    }

    /// `is_body` is true if `directive` is where `if`, `else` or a loop needs a statement. It ends at `end`.
    fn check_placement(&self, directive: &Directive, is_body: bool, end: usize) -> Result<(), CompileError> {
        let kind = directive.kind;
        let next_token = iter_code_tokens(self.text, end).next().map_or(&[][..], |token| &self.text[token]);
        let problem = if !self.scope.is_in_function() && kind != DirectiveKind::Declare {
            "must be inside a function"
        } else if kind.has_loop() && next_token != b"for" {
            "must precede a `for` loop"
        } else if kind.is_construct() && next_token == b"}" {
            "must precede a statement"
        } else if is_body && !kind.is_construct() && kind != DirectiveKind::Cache {
            "cannot be the body of `if`, `else` or a loop; enclose it in braces"
        } else {
            return Ok(());
        };
        Err(directive.position.create_error(format!("`{kind}` {problem}")))
    }
}
