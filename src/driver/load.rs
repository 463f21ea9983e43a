//! Compiles and parses the input files into one verified module.

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hashbrown::{HashMap, HashSet};

use super::reachability::{Reachability, UnitOutline};
use crate::abi::native::is_simulated_library;
use crate::frontend::{self, CompileError, CompileOptions, FRONTENDS, IgnoredDirective};
use crate::ir::{Attribute, LlvmRelease, Module, source};
use crate::link::library::{self, LinkerInput};
use crate::link::memory_model::MemoryModel;
use crate::link::object::{self, ObjectFile};
use crate::link::symbols::ObjectSymbols;
use crate::report::{Diagnostic, Outcome, SourceFiles};
use crate::syntax::{SyntaxError, SyntaxErrorKind};
use crate::system::polled::{Polled, retry_while_would_block};
use crate::{ir, report, syntax};

/// The file name that represents standard input.
const STDIN_PATH: &str = "-";

/// The options of [`Program::load`](crate::Program::load).
#[derive(Clone, Debug)]
pub struct LoadOptions {
    pub flang: CompileOptions,
    /// Disables the workarounds for the compiler's known defects.
    pub as_written: bool,
    /// The symbol of the function to run in place of the main program, with generated arguments.
    pub entry: Option<String>,
    /// The maximum nesting depth of regions, types and attributes.
    pub max_nesting: usize,
    /// The values of `-l` and of `-L`.
    pub libraries: Vec<String>,
    pub library_directories: Vec<PathBuf>,
    /// Skips the compiled procedures that can neither run nor have a finding. Coverage then lacks their directives.
    pub omits_unreachable_code: bool,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            flang: CompileOptions::default(),
            as_written: false,
            entry: None,
            max_nesting: syntax::DEFAULT_MAX_NESTING,
            libraries: Vec::new(),
            library_directories: Vec::new(),
            omits_unreachable_code: false,
        }
    }
}

/// The outcome and the error of a failed load.
pub struct LoadFailure(pub Outcome, pub Box<Diagnostic>);

impl From<Diagnostic> for LoadFailure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Outcome::Invalid, Box::new(diagnostic))
    }
}

impl From<CompileError> for LoadFailure {
    fn from(error: CompileError) -> Self {
        let outcome = match error {
            CompileError::Interrupted => Outcome::Interrupted,
            CompileError::TimedOut { .. } => Outcome::Limit,
            CompileError::Unsupported { .. } => Outcome::Unsupported,
            CompileError::Failed { .. } | CompileError::Invalid { .. } | CompileError::Io { .. } => Outcome::Invalid,
        };
        Self(outcome, Box::new(report::describe_compiler_error(&error)))
    }
}

/// The IR of a source file or of a built-in library, before it is parsed.
struct CompiledUnit {
    source: String,
    ir: Vec<u8>,
    is_built_in: bool,
}

pub struct ModuleLoader<'a> {
    pub options: &'a LoadOptions,
    pub sources: &'a mut SourceFiles,
    pub ignored_directives: &'a mut Vec<IgnoredDirective>,
    pub memory_model: &'a mut MemoryModel,
    pub module: Module,
    /// The input that defines each symbol.
    pub definitions: HashMap<String, String>,
    /// The error for the first symbol with two definitions. The verifier's error has a position, and takes precedence.
    pub duplicate_error: Option<Diagnostic>,
}

impl ModuleLoader<'_> {
    pub fn load_files(&mut self, files: &[PathBuf]) -> Result<(), LoadFailure> {
        let mut units = Vec::new();
        for file in files.iter().filter(|file| frontend::find_frontend(file).is_none()) {
            match file.is_file().then(|| LinkerInput::open_native_library(file)).flatten() {
                Some(LinkerInput::NativeLibrary(path)) => self.module.native_libraries.extend([path]),
                Some(_) => {}
                None => units.extend(self.load_ir_or_objects(file)?),
            }
        }
        let options = CompileOptions { as_written: self.options.as_written, ..self.options.flang.clone() };
        for frontend in FRONTENDS {
            let source_files: Vec<_> = files.iter().filter(|file| frontend.accepts_file(file)).cloned().collect();
            if source_files.is_empty() {
                continue;
            }
            for (file, compiled) in source_files.iter().zip(frontend.compile_files(&source_files, &options)?) {
                self.ignored_directives.extend(compiled.ignored_directives);
                units.push(CompiledUnit { source: file.display().to_string(), ir: compiled.ir, is_built_in: false });
            }
        }
        let members = self.open_named_libraries()?;
        if !members.is_empty() {
            let program = ObjectFile { symbols: self.list_program_symbols(&units), ..Default::default() };
            for object in object::select_objects(vec![program], members).into_iter().skip(1) {
                units.push(self.open_object(object)?);
            }
        }
        self.parse_units(units.into_iter().collect(), &options)
    }

    /// Records the shared libraries of `-l`, and returns the members of those that accsim has built.
    fn open_named_libraries(&mut self) -> Result<Vec<ObjectFile>, LoadFailure> {
        let mut members = Vec::new();
        for name in &self.options.libraries {
            let Some(path) = library::find_library(name, &self.options.library_directories) else {
                let error = Diagnostic::error(format!("cannot find the library `-l{name}`"));
                is_simulated_library(name)
                    .ok_or(error.with_help("install its development package, or give its directory with -L"))?;
                continue;
            };
            match LinkerInput::read_file(&path).map_err(|cause| Diagnostic::from_file_error("read", &path, cause))? {
                LinkerInput::Archive(objects) | LinkerInput::Objects(objects) => members.extend(objects),
                LinkerInput::NativeLibrary(path) => self.module.native_libraries.extend([path]),
                LinkerInput::Simulated => {}
                LinkerInput::Unknown(_) => {
                    let message = format!("`{}` is not a shared library, and accsim did not build it", path.display());
                    return Err(Diagnostic::error(message).into());
                }
            }
        }
        Ok(members)
    }

    /// The symbols of the IR input and of `units`. A syntax error is reported later, when the unit is loaded.
    fn list_program_symbols(&self, units: &[CompiledUnit]) -> ObjectSymbols {
        let mut module = self.module.clone();
        for unit in units {
            _ = syntax::parse_module_with_limit(&mut module, &unit.source, &unit.ir, self.options.max_nesting);
        }
        ObjectSymbols::from_units(&module, &module.units)
    }

    /// Parses what a run can need of `units`, and of the built-in libraries that those parts use.
    fn parse_units(&mut self, units: boxcar::Vec<CompiledUnit>, options: &CompileOptions) -> Result<(), LoadFailure> {
        let mut ir_symbols = ObjectSymbols::from_units(&self.module, &self.module.units);
        ir_symbols.needed.extend(self.options.entry.clone());
        let provided_by_ir: HashSet<_> = ir_symbols.iter_provided().collect();
        let mut library_names = HashSet::new();
        let mut outlines = Vec::new();
        let reachability = loop {
            outlines.extend((outlines.len()..units.count()).map(|index| UnitOutline::new(&units[index].ir)));
            let reachability = Reachability::new(&outlines, &ir_symbols.needed, !self.options.omits_unreachable_code);
            let mut undefined: Vec<_> = reachability.undefined_symbols.iter().map(String::as_str).collect();
            undefined.retain(|symbol| !provided_by_ir.contains(symbol));
            for frontend in FRONTENDS {
                for (name, library) in frontend.compile_libraries(&undefined, options)? {
                    if library_names.insert(name) {
                        units.push(CompiledUnit { source: name.to_owned(), ir: library.ir, is_built_in: true });
                    }
                }
            }
            if units.count() == outlines.len() {
                break reachability;
            }
        };
        let selections = reachability.into_selections();
        drop(outlines);
        for (CompiledUnit { source, ir, is_built_in }, ranges) in units.into_iter().zip(selections) {
            let Some(ranges) = ranges else { continue };
            let text = bstr::concat(ranges.into_iter().map(|range| &ir[range]));
            drop(ir);
            let first_unit = self.module.units.len();
            self.parse_compiler_output(&source, text)?;
            if is_built_in {
                mark_library_code(&mut self.module, first_unit);
            }
        }
        Ok(())
    }

    /// Parses `file` if it is IR, and otherwise returns its objects.
    fn load_ir_or_objects(&mut self, file: &Path) -> Result<Vec<CompiledUnit>, LoadFailure> {
        let (name, text) = read_ir(file, &self.options.flang.interrupt)?;
        let Some(objects) = object::read_objects(&text) else {
            if file.extension().is_none_or(|suffix| suffix != "mlir" && suffix != "fir") {
                frontend::reject_misnamed_source(Path::new(&name), &text)?;
            }
            return self.parse_user_ir(&name, text).map(|()| Vec::new());
        };
        drop(text);
        let objects = objects.map_err(|cause| Diagnostic::from_file_error("read", &name, cause))?;
        objects.into_iter().map(|object| self.open_object(object)).collect()
    }

    fn open_object(&mut self, object: ObjectFile) -> Result<CompiledUnit, LoadFailure> {
        let ir = object.decompress_ir().map_err(|cause| Diagnostic::from_file_error("read", &object.source, cause))?;
        self.ignored_directives.extend(object.ignored_directives);
        *self.memory_model = object.memory_model.max(*self.memory_model);
        self.module.may_lack_routine_directives |= !object.has_all_routine_directives;
        self.module.native_libraries.extend(object.native_libraries);
        Ok(CompiledUnit { source: object.source, ir, is_built_in: false })
    }

    /// Parses IR input, and stores `text` so that reports can quote it.
    pub fn parse_user_ir(&mut self, name: &str, text: Vec<u8>) -> Result<(), LoadFailure> {
        let first_unit = self.module.units.len();
        let result = syntax::parse_module_with_limit(&mut self.module, name, &text, self.options.max_nesting);
        self.sources.add_ir(name, text);
        result.map_err(|error| convert_syntax_error(self.sources, &error))?;
        super::expansion::expand_units(&mut self.module, first_unit, self.sources)?;
        self.record_definitions(name, first_unit);
        Ok(())
    }

    /// Parses the IR of `source`. `text` is stored only after a syntax error: it is large, and its locations name `source`.
    fn parse_compiler_output(&mut self, source: &str, text: Vec<u8>) -> Result<(), LoadFailure> {
        let first_unit = self.module.units.len();
        let compiler =
            frontend::find_frontend(Path::new(source)).map_or("compiler", |frontend| frontend.get_compiler_name());
        let name = format!("<{compiler}'s output for {source}>");
        if let Err(error) = syntax::parse_module_with_limit(&mut self.module, &name, &text, self.options.max_nesting) {
            self.sources.add_ir(&name, text);
            return Err(convert_syntax_error(self.sources, &error));
        }
        self.record_definitions(source, first_unit);
        Ok(())
    }

    /// Records the symbols that the units from index `first_unit` define, and the first duplicate definition.
    fn record_definitions(&mut self, input: &str, first_unit: usize) {
        for symbol in ObjectSymbols::from_units(&self.module, &self.module.units[first_unit..]).defined {
            if let Some(earlier) = self.definitions.get(&symbol) {
                self.duplicate_error.get_or_insert_with(|| report::describe_duplicate_symbol(&symbol, earlier, input));
            }
            self.definitions.insert(symbol, input.to_owned());
        }
    }

    pub fn into_module(mut self) -> Result<Module, LoadFailure> {
        verify_module(&self.module, None, self.sources)?;
        if let Some(duplicate_error) = self.duplicate_error {
            return Err(duplicate_error.into());
        }
        super::nested_clauses::separate_nested_clauses(&mut self.module);
        for frontend in FRONTENDS {
            frontend.rewrite_ir(&mut self.module, self.options.as_written);
        }
        if let Some(name) = &self.options.entry {
            super::expansion::select_entry_point(&mut self.module, name)?;
        }
        Ok(self.module)
    }
}

/// Removes the locations of the units from index `first_unit`, so that their findings are reported at the user's call.
fn mark_library_code(module: &mut Module, first_unit: usize) {
    for index in first_unit..module.units.len() {
        let unit = module.units[index];
        let mut ids = Vec::new();
        module.op(unit).walk(&mut |op| ids.push(op.id));
        ids.into_iter().for_each(|id| module[id].location = None);
        module[unit].attributes.insert(source::LIBRARY, Attribute::Unit);
    }
}

pub fn convert_syntax_error(sources: &SourceFiles, error: &SyntaxError) -> LoadFailure {
    let outcome = match error.kind {
        SyntaxErrorKind::Invalid => Outcome::Invalid,
        SyntaxErrorKind::Unsupported => Outcome::Unsupported,
        SyntaxErrorKind::Limit => Outcome::Limit,
    };
    let mut diagnostic = if error.excerpt.is_empty() {
        // The input is binary, so there is no line to quote.
        Diagnostic::error(format!("{}: {}", error.file, error.message))
    } else {
        report::create_error_at(sources, &error.message, &error.file, (error.line, error.column))
    };
    if outcome == Outcome::Limit {
        diagnostic = diagnostic.with_help("raise the limit with --max-nesting");
    }
    LoadFailure(outcome, Box::new(diagnostic))
}

pub fn verify_module(module: &Module, release: Option<LlvmRelease>, sources: &SourceFiles) -> Result<(), LoadFailure> {
    ir::verify(module, release).map_err(|error| convert_verify_error(module, sources, error))
}

pub fn convert_verify_error(module: &Module, sources: &SourceFiles, error: ir::VerifyError) -> LoadFailure {
    match error.location {
        Some(location) => report::create_error_at(
            sources,
            &error.message,
            module.get_file_name(location.file),
            (location.line, location.column),
        )
        .into(),
        None => Diagnostic::error(error.message).into(),
    }
}

/// Returns the display name and the contents of an IR or object `file`.
pub fn read_ir(file: &Path, interrupt: &Arc<AtomicBool>) -> Result<(String, Vec<u8>), LoadFailure> {
    let name = if file == STDIN_PATH { "<stdin>".into() } else { file.display().to_string() };
    let text = read_file(file, interrupt).map_err(|cause| {
        let outcome = if interrupt.load(Ordering::Relaxed) { Outcome::Interrupted } else { Outcome::Invalid };
        LoadFailure(outcome, Box::new(Diagnostic::from_file_error("read", &name, cause)))
    })?;
    if is_header_or_cuda_file(file) {
        let help = "accsim runs Fortran, C, C++ and MLIR's `acc` dialect; give the directory of a header with -I";
        return Err(Diagnostic::error(format!("`{name}` is a header or CUDA")).with_help(help).into());
    }
    Ok((name, text))
}

fn read_file(file: &Path, interrupt: &Arc<AtomicBool>) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    let check_interrupt =
        || if interrupt.load(Ordering::Relaxed) { Err(io::Error::other("interrupted")) } else { Ok(()) };
    if file == STDIN_PATH {
        retry_while_would_block(|| Polled(io::stdin()).read_to_end(&mut text), check_interrupt).map(|()| text)
    } else if fs::metadata(file)?.file_type().is_char_device() {
        Err(io::Error::other("it is a device"))
    } else {
        fs::read(file)
    }
}

fn is_header_or_cuda_file(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    ["h", "hpp", "cu"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
