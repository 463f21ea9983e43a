//! Compiles C and C++ files to MLIR text, in parallel and through the cache.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;
use std::{env, fs};

use bstr::ByteSlice;
use tempfile::TempDir;

use super::compiler::ClangExecutable;
use super::rewrite::{RewrittenSource, rewrite_source};
use super::{built_in, flags, inputs, raise, reader};
use crate::frontend::cache::{CacheKey, CompileCache};
use crate::frontend::error::{CompileError, wrap_io_error};
use crate::frontend::interface::{CompiledFile, InputFile};
use crate::frontend::options::CompileOptions;
use crate::frontend::process::try_map_parallel;
use crate::frontend::snapshot::{self, InputSnapshot};
use crate::frontend::source::SourceLanguage;
use crate::ir::Module;
use crate::syntax::{PrintOptions, print_module};

/// The subdirectory of the build directory for [`built_in`]. It is relative, so that no output names that directory.
const BUILT_IN_DIRECTORY: &str = "accsim-built-in";

/// Returns one result for each of `files`, in the same order.
pub fn compile_files(files: &[PathBuf], options: &CompileOptions) -> Result<Vec<CompiledFile>, CompileError> {
    let build = BuildSession::new(options)?;
    try_map_parallel(files, |file| build.compile_source(&build.open_source(file)?))
}

/// The concatenated preprocessor output of `files`.
pub fn preprocess_files(files: &[PathBuf], options: &CompileOptions) -> Result<Vec<u8>, CompileError> {
    let build = BuildSession::new(options)?;
    Ok(try_map_parallel(files, |file| build.preprocess_source(&build.open_source(file)?))?.concat())
}

/// `file` and the headers that it includes. The built-in headers have relative paths, and are omitted.
pub fn list_input_files(file: &Path, options: &CompileOptions) -> Result<Vec<InputFile>, CompileError> {
    let build = BuildSession::new(options)?;
    let source = build.open_source(file)?;
    Ok(inputs::list_opened_files(&source.path, &build.preprocess_source(&source)?))
}

/// Compiles the built-in libraries that may define one of `undefined_symbols`.
pub fn compile_libraries(
    undefined_symbols: &[&str],
    options: &CompileOptions,
) -> Result<Vec<(&'static str, CompiledFile)>, CompileError> {
    let mut libraries: Vec<_> = built_in::LIBRARIES.iter().collect();
    libraries.retain(|library| undefined_symbols.iter().any(|symbol| library.may_define(symbol)));
    if libraries.is_empty() {
        return Ok(Vec::new());
    }
    let options = CompileOptions { flags: Vec::new(), include_directories: Vec::new(), ..options.clone() };
    let build = BuildSession::new(&options)?;
    try_map_parallel(&libraries, |library| {
        let key = build.toolchain_key.with_bytes(library.text);
        let ir = build.get_or_insert(key, || {
            let path = Path::new(BUILT_IN_DIRECTORY).join(library.name);
            build.write_file(&path, library.text.as_bytes())?;
            let language = super::detect_language(&path).unwrap_or(SourceLanguage::C);
            let source = SourceFile { name: Path::new(library.name), path, language, is_library: true };
            build.emit_mlir(&source, &rewrite_source(&build.preprocess_source(&source)?, language)?)
        })?;
        Ok((library.name, CompiledFile { ir, ignored_directives: Vec::new() }))
    })
}

struct BuildSession<'a> {
    options: &'a CompileOptions,
    compiler: ClangExecutable<'a>,
    cache: CompileCache<'a>,
    directory: TempDir,
    /// Whether the built-in headers are in `directory`. A run from the cache does not need them.
    has_headers: Mutex<bool>,
    /// The hash of clang, of the built-in headers, and of accsim itself, which translates clang's output.
    toolchain_key: CacheKey,
}

struct SourceFile<'a> {
    /// The path as the user gave it.
    name: &'a Path,
    path: PathBuf,
    language: SourceLanguage,
    is_library: bool,
}

impl<'a> BuildSession<'a> {
    fn new(options: &'a CompileOptions) -> Result<Self, CompileError> {
        let compiler = ClangExecutable::from_options(options)?;
        let directory = TempDir::with_prefix("accsim-").map_err(wrap_io_error("write in", env::temp_dir()))?;
        let own_executable = env::current_exe().map_err(wrap_io_error("find", "accsim"))?;
        let toolchain_key = CacheKey::new().with_metadata(&compiler.path).with_metadata(&own_executable);
        let cache = CompileCache(options.cache.as_deref());
        Ok(Self { options, compiler, cache, directory, has_headers: Mutex::new(false), toolchain_key })
    }

    fn write_headers(&self) -> Result<(), CompileError> {
        let mut has_headers = self.has_headers.lock().expect("writing a header does not panic");
        if !*has_headers {
            for (name, text) in built_in::list_headers() {
                self.write_file(&Path::new(BUILT_IN_DIRECTORY).join(name), text.as_bytes())?;
            }
            *has_headers = true;
        }
        Ok(())
    }

    fn write_file(&self, name: &Path, bytes: &[u8]) -> Result<(), CompileError> {
        let path = self.directory.path().join(name);
        let write = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(&path, bytes)
        };
        write().map_err(wrap_io_error("write", &path))
    }

    fn open_source<'s>(&self, name: &'s Path) -> Result<SourceFile<'s>, CompileError> {
        fs::File::open(name).map_err(wrap_io_error("read", name))?;
        let implied_language = super::detect_language(name).unwrap_or(SourceLanguage::C);
        let language = flags::select_language(&self.options.flags, implied_language);
        Ok(SourceFile { name, path: make_absolute(name)?, language, is_library: false })
    }

    fn get_or_insert(
        &self,
        key: CacheKey,
        compute: impl FnOnce() -> Result<Vec<u8>, CompileError>,
    ) -> Result<Vec<u8>, CompileError> {
        if let Some(value) = self.cache.get(key) {
            return Ok(value);
        }
        let value = compute()?;
        self.cache.insert(key, &value);
        Ok(value)
    }

    fn create_arguments(&self, action: &[&str], language: SourceLanguage) -> Vec<OsString> {
        let user_flags =
            self.options.flags.iter().map(String::as_str).filter(|flag| flags::is_applicable(flag, language));
        flags::COMMON_FLAGS.iter().chain(action).copied().chain(user_flags).map(OsString::from).collect()
    }

    fn preprocess_source(&self, source: &SourceFile<'_>) -> Result<Vec<u8>, CompileError> {
        self.write_headers()?;
        let mut arguments = self.create_arguments(flags::PREPROCESSOR_FLAGS, source.language);
        for directory in &self.options.include_directories {
            arguments.extend(["-I".into(), make_absolute(directory)?.into()]);
        }
        // `-include` searches the user's current directory, and `__FILE__` has the path as the user gave it.
        let current_directory = make_absolute(Path::new("."))?;
        arguments.extend(["-idirafter".into(), current_directory.clone().into()]);
        if source.name.is_relative() {
            arguments.push(format!("-fmacro-prefix-map={}/=", current_directory.display()).into());
        }
        let language = if source.language == SourceLanguage::C { "c" } else { "c++" };
        arguments.extend(["-isystem", BUILT_IN_DIRECTORY, "-x", language].map(OsString::from));
        arguments.push(source.path.clone().into());
        self.compiler.run_in_directory(self.directory.path(), &arguments, source.name)
    }

    /// The result is cached by the preprocessor's output. A manifest leads to it from the files that the preprocessor read.
    fn compile_source(&self, source: &SourceFile<'_>) -> Result<CompiledFile, CompileError> {
        let flags_key = self.options.flags.iter().fold(self.toolchain_key, CacheKey::with_bytes);
        let directories: Vec<_> = self
            .options
            .include_directories
            .iter()
            .map(|directory| make_absolute(directory))
            .collect::<Result<_, _>>()?;
        let manifest_key = flags_key.with_bytes("manifest").with_path(&source.path).with_path(source.name);
        let manifest_key = directories.iter().fold(manifest_key, |key, directory| key.with_path(directory));
        let manifest_key = manifest_key.with_path(&make_absolute(Path::new("."))?);
        // A build system recompiles only what has changed.
        let uses_manifest = self.cache.0.is_some()
            && self.options.module_directory.is_none()
            && inputs::are_inputs_tracked(&self.options.flags);
        if uses_manifest && let Some(compiled) = self.find_by_manifest(source, manifest_key) {
            return Ok(compiled);
        }

        let start_time = SystemTime::now();
        let preprocessed = self.preprocess_source(source)?;
        let rewritten = rewrite_source(&preprocessed, source.language)?;
        let key = flags_key.with_bytes(&rewritten.text).with_bytes(format!("{:?}", rewritten.directives));
        let ir = self.get_or_insert(key, || self.emit_mlir(source, &rewritten))?;
        if uses_manifest
            && let Some(inputs) = inputs::take_snapshot(&source.path, &preprocessed, &directories, start_time)
        {
            let result = serde_json::to_vec(&(key, &rewritten.ignored_directives)).expect("the fields are JSON values");
            self.cache.insert(manifest_key.with_bytes(inputs.key), &result);
            self.cache.insert(manifest_key, &inputs.encode_manifest());
        }
        Ok(CompiledFile { ir, ignored_directives: rewritten.ignored_directives })
    }

    fn find_by_manifest(&self, source: &SourceFile<'_>, manifest_key: CacheKey) -> Option<CompiledFile> {
        let manifest = self.cache.get(manifest_key)?;
        let text = fs::read(&source.path).ok()?;
        let inputs = InputSnapshot::read_files(&source.path, &text, snapshot::decode_candidates(&manifest));
        let result = self.cache.get(manifest_key.with_bytes(inputs.key))?;
        let (key, ignored_directives) = serde_json::from_slice(&result).ok()?;
        Some(CompiledFile { ir: self.cache.get(key)?, ignored_directives })
    }

    fn emit_mlir(&self, source: &SourceFile<'_>, rewritten: &RewrittenSource) -> Result<Vec<u8>, CompileError> {
        let directory = self.directory.path();
        let input = tempfile::NamedTempFile::new_in(directory).map_err(wrap_io_error("write in", directory))?;
        self.write_file(input.path(), &rewritten.text)?;
        let mut arguments = self.create_arguments(flags::COMPILER_FLAGS, source.language);
        let language = if source.language == SourceLanguage::C { "cpp-output" } else { "c++-cpp-output" };
        arguments.extend(["-fdebug-compilation-dir=.", "-o", "-", "-x", language].map(OsString::from));
        arguments.push(input.path().into());
        let llvm_ir = self.compiler.run_in_directory(directory, &arguments, source.name)?;
        self.compiler.check_version(directory, &llvm_ir)?;

        let mut module = Module::default();
        let is_library_file = |path: &str| source.is_library || rewritten.system_headers.contains(path);
        let llvm_ir = llvm_ir.to_str_lossy();
        let mut unit = reader::read_unit(&mut module, &llvm_ir, &is_library_file).map_err(|cause| {
            let message = format!("cannot read clang's output for `{}`: {cause}", source.name.display());
            CompileError::Failed { message, help: None }
        })?;
        raise::raise_unit(&mut module, &mut unit, &rewritten.directives, &source.path)?;
        if source.is_library {
            raise::make_definitions_weak(&mut module, &unit);
        }
        let mut text = Vec::new();
        print_module(&module, PrintOptions { generic: true, locations: true }, &mut text)
            .expect("writing to a Vec cannot fail");
        Ok(text)
    }
}

fn make_absolute(path: &Path) -> Result<PathBuf, CompileError> {
    path::absolute(path).map_err(wrap_io_error("find", path))
}
