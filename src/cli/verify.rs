//! `accsim verify`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::CommandResult;
use super::console::Console;
use crate::driver::load::LoadFailure;
use crate::driver::{load, program};
use crate::ir::{LlvmRelease, Module};
use crate::report::{Diagnostic, Report, SourceFiles};
use crate::syntax::PrintOptions;
use crate::{frontend, syntax};

#[derive(Args)]
pub struct VerifyCommand {
    /// Files of IR, each checked on its own, as is each part between `// -----` lines; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Apply this release's rules, and reject the syntax that it has dropped [default: accept every release's]
    #[arg(long, value_name = "N", value_parser = create_release_parser())]
    llvm: Option<LlvmRelease>,
    /// Accepted as by mlir-opt; the parts are always checked on their own
    #[arg(long)]
    split_input_file: bool,
    /// Write the IR to standard output, in the syntax of --llvm or of the input, and at least LLVM 22's
    #[arg(long)]
    print: bool,
    /// Print the generic form
    #[arg(long, requires = "print")]
    generic: bool,
    /// Print each operation's location
    #[arg(long, requires = "print")]
    locations: bool,
    /// The maximum nesting depth of the IR's regions, types and attributes
    #[arg(long, value_name = "N", default_value_t = syntax::DEFAULT_MAX_NESTING)]
    max_nesting: usize,
}

fn create_release_parser() -> impl TypedValueParser<Value = LlvmRelease> {
    PossibleValuesParser::new(LlvmRelease::VARIANTS).try_map(|number| number.parse::<LlvmRelease>())
}

impl VerifyCommand {
    pub fn execute(self, console: &Console) -> CommandResult {
        let verify = || self.verify_files(console);
        program::run_with_nesting_limit(self.max_nesting, verify)
            .unwrap_or_else(|failure| Ok(print_failure(failure, &SourceFiles::new(&[]), console)))
    }

    /// The status is that of the first failure.
    fn verify_files(&self, console: &Console) -> CommandResult {
        let mut stdout = BufWriter::new(io::stdout());
        let mut status = None;
        let mut separator = "";
        for file in &self.files {
            let mut sources = SourceFiles::new(std::slice::from_ref(file));
            for part in self.verify_file(file, &mut sources) {
                match part {
                    Ok(module) if self.print => {
                        let options = PrintOptions { generic: self.generic, locations: self.locations };
                        let written = write!(stdout, "{}", std::mem::replace(&mut separator, syntax::SEPARATOR))
                            .and_then(|()| syntax::print_module_for_release(&module, options, self.llvm, &mut stdout))
                            .and_then(|()| stdout.flush());
                        if written.is_err() {
                            return Console::get_write_status(written);
                        }
                    }
                    Ok(_) => {}
                    Err(failure) => status = status.or(Some(print_failure(failure, &sources, console))),
                }
            }
        }
        Ok(status.unwrap_or(0))
    }

    fn verify_file(&self, file: &Path, sources: &mut SourceFiles) -> Vec<Result<Module, LoadFailure>> {
        if let Some(frontend) = frontend::find_frontend(file) {
            let error = Diagnostic::error(format!(
                "`{}` is {}, and `verify` takes IR",
                file.display(),
                frontend.get_language_name()
            ));
            let help = frontend
                .get_emit_command()
                .map_or("check it with `accsim run`".into(), |command| format!("get its IR with `{command}`"));
            return vec![Err(error.with_help(help).into())];
        }
        let (name, text) = match load::read_ir(file, &Default::default()) {
            Ok(read) => read,
            Err(failure) => return vec![Err(failure)],
        };
        let parts = syntax::parse_splits(&name, &text, self.max_nesting);
        sources.add_ir(&name, text);
        let verify_part = |part: Result<Module, _>| {
            let module = part.map_err(|error| load::convert_syntax_error(sources, &error))?;
            load::verify_module(&module, self.llvm, sources).map(|()| module)
        };
        parts.into_iter().map(verify_part).collect()
    }
}

/// Prints the error of a failure, and returns its exit status.
fn print_failure(LoadFailure(outcome, error): LoadFailure, sources: &SourceFiles, console: &Console) -> i32 {
    console.print_diagnostic(&error, sources);
    Report::from_load_error(outcome, *error).exit_code
}
