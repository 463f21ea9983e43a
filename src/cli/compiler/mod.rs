//! The compiler driver for make and CMake: it compiles with any front end, and links executables that run under accsim.

mod arguments;
mod dependencies;
mod expansion;
mod link;
mod stdpar;
mod undefined;

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use tempfile::NamedTempFile;

use super::console::Console;
use super::flags::ToolchainFlags;
use super::output::{OutputFile, is_input_file};
use super::{Cli, CommandResult};
use crate::frontend::{self, CompileError, CompileOptions, CompiledFile, FRONTENDS, Frontend};
use crate::link::compression::compress_text;
use crate::link::object::ObjectFile;
use crate::link::symbols::ObjectSymbols;
use crate::link::type_aliases::introduce_type_aliases;
use crate::report::{Diagnostic, status};
use crate::{ir, report, syntax};
use arguments::{CompilerAction, CompilerArguments};

/// The first argument that an executable's launcher script passes to the driver.
const RUN_EXECUTABLE_FLAG: &str = "--run-executable";

fn create_error(message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(message))
}

fn wrap_file_error(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Box<Diagnostic> {
    move |cause| Box::new(Diagnostic::from_file_error(action, path, cause))
}

fn convert_compile_error(error: CompileError) -> Box<Diagnostic> {
    Box::new(report::describe_compiler_error(&error))
}

/// A command such as `accsim-fc`.
#[derive(Clone, Copy)]
pub struct CompilerCommand {
    pub name: &'static str,
    pub help: &'static str,
    /// The front end whose compiler `--version` names. Each command compiles all languages.
    pub frontend: &'static dyn Frontend,
    /// The entries of [`CompileOptions::flags`] that precede the user's.
    pub default_flags: &'static [&'static str],
}

impl CompilerCommand {
    pub fn execute(self, words: impl Iterator<Item = OsString>) -> ExitCode {
        let mut words = words.peekable();
        super::run_with_console(|console| {
            if words.next_if_eq(RUN_EXECUTABLE_FLAG).is_some() {
                return run_executable(words, console);
            }
            let mut arguments = CompilerArguments::parse(words).map_err(create_error)?;
            let _stdin_copy = copy_standard_input(&mut arguments.inputs)?;
            let status = CompilerDriver { command: self, arguments, console }.execute();
            console.get_signal().map_or(status, |signal| Ok(status::from_signal(signal)))
        })
    }
}

/// Replaces the input `-` by a temporary file with the contents of standard input, and returns that file.
fn copy_standard_input(inputs: &mut [PathBuf]) -> Result<Option<NamedTempFile>, Box<Diagnostic>> {
    let Some(input) = inputs.iter_mut().find(|input| *input == "-") else { return Ok(None) };
    let mut copy = NamedTempFile::with_prefix("stdin-").map_err(wrap_file_error("write in", &env::temp_dir()))?;
    io::copy(&mut io::stdin(), &mut copy).map_err(wrap_file_error("read", input))?;
    *input = copy.path().to_owned();
    Ok(Some(copy))
}

/// `words` has the executable's path, and then its arguments.
fn run_executable(mut words: impl Iterator<Item = OsString>, console: &Console) -> CommandResult {
    let flags = env::var_os("ACCSIM_FLAGS").unwrap_or_default();
    let flags =
        flags.to_str().and_then(shlex::split).ok_or(create_error("ACCSIM_FLAGS is not a list of shell words"))?;
    let command = ["accsim", "run"].map(OsString::from).into_iter().chain(words.next());
    let command = command.chain(flags.into_iter().map(OsString::from)).chain(["--".into()]).chain(words);
    Cli::parse_from(command).command.execute(console)
}

/// The flags that the driver reads only from their environment variables.
#[derive(Parser)]
struct EnvironmentSettings {
    #[command(flatten)]
    toolchain: ToolchainFlags,
}

struct SourceInput<'a> {
    path: &'a Path,
    frontend: &'static dyn Frontend,
}

impl SourceInput<'_> {
    /// The object file that `-c` writes without `-o`.
    fn get_object_path(&self) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension("o")
    }
}

struct CompilerDriver<'a> {
    command: CompilerCommand,
    arguments: CompilerArguments,
    console: &'a Console,
}

impl CompilerDriver<'_> {
    fn execute(&self) -> CommandResult {
        let CompilerArguments { action, inputs, output, unknown_flags, dependencies, .. } = &self.arguments;
        if let Some(answer) = self.format_query_output() {
            return self.console.print_stdout(&answer);
        }
        if inputs.is_empty() {
            return Err(create_error("no input files"));
        }
        for flag in unknown_flags {
            self.console.print_error(&describe_ignored_flag(self.command.name, flag));
        }
        let mut sources = Vec::new();
        let mut linker_inputs = Vec::new();
        for path in inputs {
            match self.arguments.find_frontend(path) {
                Some(frontend) => sources.push(SourceInput { path, frontend }),
                None => linker_inputs.push(path.clone()),
            }
        }
        if let Some(other) = linker_inputs.first().filter(|_| *action >= CompilerAction::Objects) {
            let text = fs::read(other).map_err(wrap_file_error("read", other))?;
            frontend::reject_misnamed_source(other, &text).map_err(convert_compile_error)?;
            let language = self.command.frontend.get_language_name();
            return Err(create_error(format!("`{}` is not a {language} source file", other.display())));
        }
        if output.is_some() && sources.len() > 1 && *action >= CompilerAction::Objects {
            return Err(create_error("`-o` names one file, and there are several to write"));
        }
        if let Some(output) = output.iter().chain(&dependencies.file).find(|output| is_input_file(output, inputs)) {
            return Err(create_error(format!("`{}` is both an input and the output", output.display())));
        }
        self.console.catch_signals();
        let mut status = 0;
        match action {
            CompilerAction::Dependencies => {
                let rules = self.format_dependency_rules(&sources, None)?;
                return self.write_text(dependencies.file.as_deref().or(output.as_deref()), rules.as_bytes());
            }
            CompilerAction::Preprocess => {
                status = self.write_text(output.as_deref(), &self.preprocess_sources(&sources)?)?
            }
            CompilerAction::Check => drop(self.compile_objects(&sources)?),
            CompilerAction::Objects => {
                for (source, object) in sources.iter().zip(self.compile_objects(&sources)?) {
                    OutputFile::open(output.as_ref().unwrap_or(&source.get_object_path()), self.console)?
                        .write_contents(|file| object.write_to(file))?;
                }
            }
            _ => self.link_objects(self.compile_objects(&sources)?, &linker_inputs)?,
        }
        if dependencies.is_written_with_output {
            self.write_dependency_files(&sources)?;
        }
        Ok(status)
    }

    /// The output of an action that needs no input file.
    fn format_query_output(&self) -> Option<String> {
        let CompilerCommand { name, help, frontend, .. } = self.command;
        let compiler = frontend.get_compiler_name();
        let release = frontend.get_compiler_release();
        Some(match self.arguments.action {
            CompilerAction::Help => help.to_owned(),
            CompilerAction::Version => {
                format!("{name} {} (for {compiler} version {release})\n", env!("CARGO_PKG_VERSION"))
            }
            CompilerAction::DumpVersion => format!("{release}\n"),
            CompilerAction::DumpMachine => format!("{}-linux-gnu\n", env::consts::ARCH),
            _ => return None,
        })
    }

    /// Writes `text` to `path`, or without one to standard output.
    fn write_text(&self, path: Option<&Path>, text: &[u8]) -> CommandResult {
        match path.filter(|path| *path != "-") {
            Some(path) => OutputFile::open(path, self.console)?.write_contents(|file| file.write_all(text)).map(|()| 0),
            None => Console::get_write_status(self.console.create_writer(io::stdout()).write_all(text)),
        }
    }

    fn preprocess_sources(&self, sources: &[SourceInput<'_>]) -> Result<Vec<u8>, Box<Diagnostic>> {
        let mut text = Vec::new();
        for source in sources {
            let result = source.frontend.preprocess_files(&[source.path.to_owned()], &self.get_compile_options());
            text.extend(result.map_err(convert_compile_error)?);
        }
        Ok(text)
    }

    /// The target of each rule is `output`, or without one the source's object file.
    fn format_dependency_rules(
        &self,
        sources: &[SourceInput<'_>],
        output: Option<&Path>,
    ) -> Result<String, Box<Diagnostic>> {
        let mut rules = String::new();
        for source in sources {
            let inputs = source
                .frontend
                .list_input_files(source.path, &self.get_compile_options())
                .map_err(convert_compile_error)?;
            let object_path = source.get_object_path();
            rules += &self.arguments.dependencies.format_rule(source.path, output.unwrap_or(&object_path), &inputs);
        }
        Ok(rules)
    }

    fn write_dependency_files(&self, sources: &[SourceInput<'_>]) -> Result<(), Box<Diagnostic>> {
        let output = self.arguments.output.as_deref();
        let common_file = self.arguments.dependencies.file.clone().or(output.map(|path| path.with_extension("d")));
        for group in sources.chunk_by(|_, _| common_file.is_some()) {
            let file = common_file.clone().unwrap_or_else(|| group[0].get_object_path().with_extension("d"));
            self.write_text(Some(&file), self.format_dependency_rules(group, output)?.as_bytes())?;
        }
        Ok(())
    }

    fn print_warning(&self, message: String) {
        self.console.print_error(&Diagnostic::warning(message));
    }

    fn get_compile_options(&self) -> CompileOptions {
        let CompilerArguments { include_directories, module_directory, compiler_flags, .. } = &self.arguments;
        let default_flags = self.command.default_flags.iter().copied().map(String::from);
        CompileOptions {
            include_directories: module_directory.iter().chain(include_directories).cloned().collect(),
            flags: default_flags.chain(compiler_flags.iter().cloned()).collect(),
            module_directory: Some(module_directory.clone().unwrap_or(".".into())),
            ..EnvironmentSettings::parse_from([self.command.name]).toolchain.get_compile_options(self.console)
        }
    }

    /// Returns one object for each of `sources`, in the same order.
    fn compile_objects(&self, sources: &[SourceInput<'_>]) -> Result<Vec<ObjectFile>, Box<Diagnostic>> {
        let mut objects = Vec::new();
        for frontend in FRONTENDS {
            let mut indices: Vec<_> = (0..sources.len()).collect();
            indices.retain(|&index| sources[index].frontend.get_compiler_name() == frontend.get_compiler_name());
            let paths: Vec<_> = indices.iter().map(|&index| sources[index].path.to_owned()).collect();
            if !paths.is_empty() {
                objects.extend(indices.into_iter().zip(self.compile_with_frontend(frontend, paths)?));
            }
        }
        objects.sort_by_key(|&(index, _)| index);
        Ok(objects.into_iter().map(|(_, object)| object).collect())
    }

    fn compile_with_frontend(
        &self,
        frontend: &dyn Frontend,
        mut sources: Vec<PathBuf>,
    ) -> Result<Vec<ObjectFile>, Box<Diagnostic>> {
        let mut options = self.get_compile_options();
        if let [source] = &mut sources[..]
            && let Some(original) = frontend.find_original_file(source, &options)
        {
            (*source, options) = original;
        }
        let units = frontend.compile_files(&sources, &options).map_err(convert_compile_error)?;
        let create_object = |(source, CompiledFile { ir, ignored_directives }): (&PathBuf, CompiledFile)| {
            let source = source.display().to_string();
            let ir = introduce_type_aliases(&ir);
            let mut module = ir::Module::default();
            syntax::parse_module(&mut module, &source, &ir).map_err(|cause| {
                let compiler = frontend.get_compiler_name();
                create_error(format!("cannot read {compiler}'s output for `{source}`: {}", cause.message))
            })?;
            Ok(ObjectFile {
                source,
                symbols: ObjectSymbols::from_units(&module, &module.units),
                ignored_directives,
                has_all_routine_directives: true,
                native_libraries: Vec::new(),
                memory_model: self.arguments.standard_parallelism.get_memory_model(),
                stored_ir: compress_text(&ir).into_owned(),
            })
        };
        sources.iter().zip(units).map(create_object).collect()
    }
}

fn describe_ignored_flag(command_name: &str, flag: &str) -> Diagnostic {
    let warning = Diagnostic::warning(format!("{command_name} ignores `{flag}`"));
    if arguments::selects_shared_memory(flag) {
        return warning.with_help(
            "the simulated device has separate memory, so a program that relies on this flag has findings; \
             run it with ACCSIM_FLAGS=--shared-memory to share all of its data",
        );
    }
    warning
}
