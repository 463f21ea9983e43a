//! Loads and runs IR text, and records the behavior that a pass must preserve.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{fs, slice};

use accsim_sim::{Event, EventKind, TransferDirection};
use walkdir::WalkDir;

use super::behavior::{Behavior, TransferCounts, TransferKey};
use crate::code::ClauseForm;
use crate::driver::load::{self, LoadFailure, LoadOptions};
use crate::driver::program::{Program, RunListener, run_with_nesting_limit};
use crate::frontend::{self, CompileOptions};
use crate::interpreter::Options;
use crate::ir::Module;
use crate::report::{Baseline, Diagnostic, Outcome, ReportContext, SourceFiles};
use crate::runtime::Environment;
use crate::syntax::{self, PrintOptions};

/// The default limit on one command or one run.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// A variant of a program hangs if it takes this long, plus `MAX_SLOWDOWN` times as long as the program.
const MIN_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_SLOWDOWN: u32 = 50;
/// A run that prints more bytes than this has reached a limit.
const MAX_PRINTED_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct IrRunner {
    pub load_options: LoadOptions,
    pub run_options: Options,
}

/// A verified module.
pub struct ParsedIr {
    pub module: Module,
    /// The module without locations. Some findings depend on those, and a pass may drop them.
    pub text: String,
    /// Equal modules have equal generic text.
    pub generic_text: String,
}

pub fn format_module(module: &Module, generic: bool) -> String {
    let mut text = Vec::new();
    syntax::print_module(module, PrintOptions { generic, locations: false }, &mut text)
        .expect("writing to a Vec cannot fail");
    String::from_utf8_lossy_owned(text)
}

impl IrRunner {
    pub fn get_timeout(&self) -> Duration {
        self.run_options.time_limit.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// Lowers the timeout for a variant of a program that took `duration`.
    pub fn with_timeout_for(&self, duration: Duration) -> Self {
        let mut runner = self.clone();
        runner.run_options.time_limit = Some(self.get_timeout().min(MIN_TIMEOUT + MAX_SLOWDOWN * duration));
        runner
    }

    /// Returns the text of an IR file, or the compiler's output for a source file.
    ///
    /// The source is not rewritten, because a pass would take the placeholders of a rewrite for variables.
    pub fn read_ir(&self, path: &Path) -> Result<Vec<u8>, LoadFailure> {
        let Some(frontend) = frontend::find_frontend(path) else {
            return Ok(load::read_ir(path, &self.run_options.interrupt)?.1);
        };
        if frontend.get_emit_command().is_none() {
            let language = frontend.get_language_name();
            let error = Diagnostic::error(format!("accsim's IR for {language} is internal, and no pass can read it"));
            return Err(LoadFailure(Outcome::Unsupported, Box::new(error)));
        }
        let options = CompileOptions {
            as_written: true,
            time_limit: Some(self.get_timeout().max(DEFAULT_TIMEOUT)),
            ..self.load_options.flang.clone()
        };
        Ok(frontend.compile_files(slice::from_ref(&path.to_owned()), &options)?.swap_remove(0).ir)
    }

    /// `name` is the file name in an error.
    pub fn parse_ir(&self, name: &str, text: &[u8]) -> Result<ParsedIr, LoadFailure> {
        let max_nesting = self.load_options.max_nesting;
        let parse = || {
            let mut sources = SourceFiles::new(&[]);
            sources.add_ir(name, text.to_vec());
            let mut module = Module::default();
            syntax::parse_module_with_limit(&mut module, name, text, max_nesting)
                .map_err(|error| load::convert_syntax_error(&sources, &error))?;
            load::verify_module(&module, None, &sources)?;
            Ok(ParsedIr { text: format_module(&module, false), generic_text: format_module(&module, true), module })
        };
        run_with_nesting_limit(max_nesting, parse).flatten()
    }

    /// Runs the IR `text` in an empty directory, with `input` as its standard input.
    pub fn run_ir(&self, text: &str, mut input: &[u8]) -> io::Result<Behavior> {
        let start = Instant::now();
        let directory = tempfile::TempDir::with_prefix("accsim-")?;
        let path = directory.path().join("program.mlir");
        let working_directory = directory.path().join("run");
        fs::write(&path, text)?;
        fs::create_dir(&working_directory)?;
        let mut options = Options { time_limit: Some(self.get_timeout()), ..self.run_options.clone() };
        options.machine.trace = true;
        let mut stdout = LimitedOutput(Vec::new());
        let mut listener = TransferListener(BTreeMap::new());
        let mut report = match Program::load(&[path], &self.load_options) {
            Ok(program) => {
                let environment = Environment {
                    arguments: vec!["a.out".into()],
                    directory: working_directory.clone(),
                    stdin: &mut input,
                    stdout: &mut stdout,
                    stderr: &mut io::sink(),
                };
                program.run_with_listener(&options, environment, &Baseline::default(), &mut listener)
            }
            Err(error) => error.into_parts().0,
        };
        if options.interrupt.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        if report.outcome == Outcome::Interrupted {
            report.outcome = Outcome::Limit;
            report.error = Some(Diagnostic::error(format!("the output exceeds {MAX_PRINTED_BYTES} bytes")));
        }
        let file_hashes = hash_files(&working_directory);
        Ok(Behavior { report, output: stdout.0, file_hashes, transfers: listener.0, duration: start.elapsed() })
    }
}

/// Hashes each readable regular file under `directory`. The keys are relative to it.
fn hash_files(directory: &Path) -> BTreeMap<PathBuf, blake3::Hash> {
    let hash_file = |path: &Path| {
        let hash = blake3::Hasher::new().update_reader(fs::File::open(path).ok()?).ok()?.finalize();
        Some((path.strip_prefix(directory).ok()?.to_owned(), hash))
    };
    let files = WalkDir::new(directory).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| hash_file(entry.path())).collect()
}

struct LimitedOutput(Vec<u8>);

impl Write for LimitedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.0.len() < MAX_PRINTED_BYTES).ok_or(io::ErrorKind::FileTooLarge)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct TransferListener(BTreeMap<TransferKey, TransferCounts>);

impl RunListener for TransferListener {
    fn on_event(&mut self, event: &Event, rank: Option<usize>, context: ReportContext<'_>) {
        let EventKind::Transfer { device, direction, data, .. } = event.kind else { return };
        let key =
            TransferKey { rank, device, is_to_host: direction == TransferDirection::ToHost, byte_count: data.len };
        let counts = self.0.entry(key).or_default();
        counts.total += 1;
        if key.may_be_scalar()
            && context.sites.find_clause(event.site).is_some_and(|clause| clause.form == ClauseForm::Implicit)
        {
            counts.implicit_scalars += 1;
        }
    }
}
