//! Compiles a program's files, in parallel and through the cache.
//!
//! flang looks for `.mod` files in its current directory first, and writes them there. It therefore runs in a
//! temporary directory, where it neither reads another compiler's `.mod` files nor writes to the source tree.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;

use bstr::ByteSlice;
use tempfile::TempDir;

use super::compiler::{FlangExecutable, FlangResult};
use super::flags::{CUDA_FLAG, OFFLOAD_MACRO, normalize_flags};
use super::imports::{ImportedNames, list_module_files};
use super::inputs;
use super::library_modules::{LIBRARY_MODULES, LibraryModule};
use super::order::{CompilationOrder, FileModules};
use super::patch::{self, PatchedSourceTree};
use super::rewrite::{RejectionLog, SourceRewriter};
use super::source::SourceForm;
use super::{built_in, ignored, module_file, rewrite, source, workarounds};
use crate::frontend::cache::{CacheKey, CompileCache};
use crate::frontend::error::{CompileError, wrap_io_error};
use crate::frontend::interface::CompiledFile;
use crate::frontend::options::CompileOptions;
use crate::frontend::process::try_map_parallel;
use crate::frontend::snapshot::{self, InputSnapshot};
use crate::frontend::source::normalize_line_endings;
use crate::link::ignored::IgnoredDirective;

const EMIT_FIR: [&str; 5] = ["-emit-fir", "-mmlir", "--mlir-print-debuginfo", "-mmlir", "--mlir-print-op-generic"];
/// Each disables an optional lowering step on which flang aborts for some valid code (GAP-8): the conversion of DO loops
/// without a directive to `acc.loop`, and the remapping of a clause's variable in its region.
const FALLBACK_FLAGS: [&str; 2] = ["--openacc-do-loop-to-acc-loop=false", "--openacc-remap-symbols=false"];
/// An error for which the last of [`FALLBACK_FLAGS`] is tried first.
const REMAPPING_ERROR: &str = "'fir.box_addr' op";
const EMIT_COOKED_SOURCE: [&str; 3] = ["-E", "-fno-reformat", "-fpreprocess-include-lines"];
/// The subdirectory for [`built_in`]. It is searched last, so a program's own `openacc` module takes precedence.
const BUILT_IN_DIRECTORY: &str = "built-in";

/// Returns one result for each of `files`, in the same order.
pub fn compile_files(files: &[PathBuf], options: &CompileOptions) -> Result<Vec<CompiledFile>, CompileError> {
    let build = BuildSession::new(options)?;
    let sources = try_map_parallel(files, |file| build.load_source(file))?;
    build.provide_modules(&sources)?;
    let modules = match &sources[..] {
        [_] => vec![FileModules::default()],
        _ => try_map_parallel(&sources, |source| build.scan_modules(source))?,
    };
    let order = CompilationOrder::new(files, &modules)?;

    let mut units = vec![CompiledUnit { fir: Vec::new(), interface_key: CacheKey::new() }; files.len()];
    for stage in &order.stages {
        let compiled = try_map_parallel(stage, |&file| {
            let imports_key = order.dependencies[file]
                .iter()
                .fold(CacheKey::new(), |key, &other| key.with_bytes(units[other].interface_key));
            build.compile_unit(&sources[file], imports_key, &modules[file].defined)
        })?;
        for (&file, unit) in stage.iter().zip(compiled) {
            units[file] = unit;
        }
    }
    if let Some(directory) = &options.module_directory {
        build.export_modules(directory)?;
    }
    let ignored_directives = try_map_parallel(&sources, |source| build.find_ignored_directives(source))?;
    let results = units.into_iter().zip(ignored_directives);
    Ok(results.map(|(unit, ignored_directives)| CompiledFile { ir: unit.fir, ignored_directives }).collect())
}

/// Compiles the procedures of the library modules that define any of `undefined_symbols`.
pub fn compile_libraries(
    undefined_symbols: &[&str],
    options: &CompileOptions,
) -> Result<Vec<(&'static str, CompiledFile)>, CompileError> {
    let mut libraries = Vec::new();
    for module in
        LIBRARY_MODULES.iter().filter(|module| undefined_symbols.iter().any(|symbol| module.may_define(symbol)))
    {
        let ir = BuildSession::new(options)?.compile_library_module(module)?;
        libraries.push((module.name, CompiledFile { ir, ignored_directives: Vec::new() }));
    }
    Ok(libraries)
}

/// The absolute paths of `file` and of the files that it includes.
pub fn list_input_files(file: &Path, options: &CompileOptions) -> Result<Vec<PathBuf>, CompileError> {
    Ok(BuildSession::new(options)?.load_source(file)?.inputs.files.into_iter().map(|(path, _)| path).collect())
}

/// The concatenated preprocessor output of `files`.
pub fn preprocess_files(files: &[PathBuf], options: &CompileOptions) -> Result<Vec<u8>, CompileError> {
    let build = BuildSession::new(options)?;
    Ok(try_map_parallel(files, |file| build.run_action(&build.load_source(file)?, &["-E"]))?.concat())
}

struct BuildSession<'a> {
    options: &'a CompileOptions,
    compiler: FlangExecutable<'a>,
    /// Disabled if `module_directory` is set, since the build system then tracks what to recompile.
    cache: CompileCache<'a>,
    directory: TempDir,
    /// Whether the built-in headers are in `directory`. A run from the cache does not need them.
    has_headers: Mutex<bool>,
    /// The user's flags, without those that extend `search_path`.
    flags: Vec<String>,
    /// The user's current directory and `-I` directories, made absolute.
    search_path: Vec<PathBuf>,
    /// The hash of the compiler and of this front end.
    toolchain_key: CacheKey,
    /// The hash of `toolchain_key`, the flags, and the `.mod` files on the search path.
    configuration_key: CacheKey,
}

struct LoadedSource<'a> {
    name: &'a Path,
    path: PathBuf,
    /// The copy that flang compiles, if the original needs a patch.
    patched_tree: Option<PatchedSourceTree>,
    inputs: InputSnapshot,
    /// False if flang failed to list the files that it read, so that `inputs` may lack some.
    is_cacheable: bool,
}

#[derive(Clone)]
struct CompiledUnit {
    fir: Vec<u8>,
    /// The hash of the `.mod` files of this file and of its transitive dependencies.
    interface_key: CacheKey,
}

impl<'a> BuildSession<'a> {
    fn new(options: &'a CompileOptions) -> Result<Self, CompileError> {
        let compiler = FlangExecutable::from_options(options)?;
        let directory = TempDir::with_prefix("accsim-").map_err(wrap_io_error("write in", std::env::temp_dir()))?;
        let (mut directories, flags) = normalize_flags(&options.flags);
        directories.push(".".into());
        directories.extend_from_slice(&options.include_directories);
        let search_path: Vec<_> =
            directories.iter().map(|directory| make_absolute(directory)).collect::<Result<_, _>>()?;

        // No key covers the contents of a response file.
        let has_response_file = flags.iter().any(|flag| flag.starts_with('@'));
        let cache =
            CompileCache(options.cache.as_deref().filter(|_| options.module_directory.is_none() && !has_response_file));
        let toolchain_key = CacheKey::new().with_metadata(&compiler.path).with_bytes(env!("ACCSIM_FLANG_REVISION"));
        let mut configuration_key =
            flags.iter().fold(toolchain_key.with_bytes(EMIT_FIR.concat()), CacheKey::with_bytes);
        for directory in search_path.iter().filter(|_| cache.0.is_some()) {
            configuration_key = list_module_files(directory)
                .iter()
                .fold(configuration_key.with_path(directory), |key, file| key.with_change_time(file));
        }

        fs::create_dir(directory.path().join(BUILT_IN_DIRECTORY))
            .map_err(wrap_io_error("write in", directory.path()))?;
        let has_headers = Mutex::new(false);
        Ok(Self {
            options,
            compiler,
            cache,
            directory,
            has_headers,
            flags,
            search_path,
            toolchain_key,
            configuration_key,
        })
    }

    fn run_flang(&self, arguments: &[OsString]) -> Result<FlangResult, CompileError> {
        let mut has_headers = self.has_headers.lock().expect("writing a header does not panic");
        if !*has_headers {
            for (name, generate_text) in built_in::HEADERS {
                self.write_file(&format!("{BUILT_IN_DIRECTORY}/{name}"), generate_text().as_bytes())?;
            }
            *has_headers = true;
        }
        drop(has_headers);
        self.compiler.run_in_directory(self.directory.path(), arguments)
    }

    fn write_file(&self, name: &str, bytes: &[u8]) -> Result<(), CompileError> {
        let path = self.directory.path().join(name);
        fs::write(&path, bytes).map_err(wrap_io_error("write", path))
    }

    /// Reads a source file and its includes. The cached manifest lists those, unless one of them has changed.
    fn load_source(&self, name: &'a Path) -> Result<LoadedSource<'a>, CompileError> {
        let path = make_absolute(name)?;
        let text = fs::read(&path).map_err(wrap_io_error("read", name))?;
        let read_snapshot = |candidates| {
            let inputs = InputSnapshot::read_files(&path, &text, candidates);
            let patched_tree = self.patch_files(inputs.files.clone(), false)?;
            Ok(LoadedSource { name, path: path.clone(), patched_tree, inputs, is_cacheable: true })
        };
        if !inputs::can_include_files(&text, &self.flags) {
            return read_snapshot(BTreeSet::new());
        }
        let manifest_key = self.configuration_key.with_bytes("manifest").with_path(&path).with_bytes(&text);
        let manifest = self.cache.get(manifest_key).unwrap_or_default();
        let mut source = read_snapshot(snapshot::decode_candidates(&manifest))?;
        if source.inputs.encode_manifest() == manifest {
            return Ok(source);
        }
        // Repeats until flang opens no new file, since a patched include can reveal further includes.
        loop {
            let opened_files =
                match self.invoke_flang(&source, source.patched_tree.as_ref(), &inputs::DUMP_PROVENANCE)? {
                    FlangResult::Output(dump) => inputs::parse_provenance(&dump),
                    FlangResult::Errors(diagnostics) | FlangResult::Aborted(diagnostics) => {
                        source.is_cacheable = false;
                        inputs::parse_error_paths(&diagnostics)
                    }
                };
            let mut candidates = inputs::list_candidates(&path, &opened_files, &self.search_path);
            if candidates.is_subset(&source.inputs.candidates) {
                self.get_writable_cache(&source).insert(manifest_key, &source.inputs.encode_manifest());
                return Ok(source);
            }
            candidates.append(&mut source.inputs.candidates);
            source = read_snapshot(candidates)?;
        }
    }

    fn compute_key(&self, source: &LoadedSource) -> CacheKey {
        self.configuration_key.with_bytes(source.inputs.key)
    }

    /// The cache for a new output of `source`. It is disabled if an input changed while flang ran.
    fn get_writable_cache(&self, source: &LoadedSource) -> CompileCache<'a> {
        CompileCache(self.cache.0.filter(|_| source.is_cacheable && source.inputs.is_current()))
    }

    /// Writes patched copies of `files`, which start with the source file, if any differs from its original.
    fn patch_files(
        &self,
        mut files: Vec<(PathBuf, Vec<u8>)>,
        mut is_changed: bool,
    ) -> Result<Option<PatchedSourceTree>, CompileError> {
        let is_fixed_form = source::get_source_form(&files[0].0, &self.flags) != SourceForm::Free;
        let has_cuda_flag = self.flags.iter().any(|flag| flag == CUDA_FLAG);
        for (_, text) in &mut files {
            is_changed |= normalize_line_endings(text) | patch::remove_intrinsic_specifiers(text, is_fixed_form);
            is_changed |= has_cuda_flag && patch::enable_cudafor_imports(text);
        }
        if is_changed && files.iter().any(|(_, text)| inputs::contains_name(&text.to_ascii_lowercase(), "__file__")) {
            for (path, text) in &mut files {
                patch::insert_line_directive(text, path);
            }
        }
        let write_tree =
            || PatchedSourceTree::write_copies(TempDir::new_in(&self.directory)?.keep(), &files, &self.search_path);
        is_changed.then(write_tree).transpose().map_err(wrap_io_error("write in", self.directory.path()))
    }

    fn find_ignored_directives(&self, source: &LoadedSource) -> Result<Vec<IgnoredDirective>, CompileError> {
        let form = source::get_source_form(&source.path, &self.flags);
        let mut directives = Vec::new();
        let mut marked_files = source.inputs.files.clone();
        for (path, text) in &mut marked_files {
            normalize_line_endings(text);
            *text = ignored::mark_directives(&path.to_string_lossy(), text, form, &mut directives);
        }
        if directives.is_empty() {
            return Ok(directives);
        }
        let key = self.compute_key(source).with_bytes("ignored directives");
        if let Some(cached) = self.cache.get(key).and_then(|json| serde_json::from_slice(&json).ok()) {
            return Ok(cached);
        }
        let patched_tree = self.patch_files(marked_files, true)?;
        if let FlangResult::Output(text) = self.invoke_flang(source, patched_tree.as_ref(), &EMIT_COOKED_SOURCE)? {
            let active_indices: BTreeSet<_> = ignored::find_markers(&text).collect();
            directives = active_indices.into_iter().filter_map(|index| directives.get(index).cloned()).collect();
        }
        self.get_writable_cache(source)
            .insert(key, &serde_json::to_vec(&directives).expect("the fields are JSON values"));
        Ok(directives)
    }

    /// The flags that change the default kinds.
    fn iter_kind_flags(&self) -> impl Iterator<Item = &str> + Clone {
        self.flags.iter().map(String::as_str).filter(|flag| flag.starts_with("-fdefault-"))
    }

    /// Creates the `.mod` files of the built-in modules that `sources`, or a module from an earlier step, may use.
    fn provide_modules(&self, sources: &[LoadedSource]) -> Result<(), CompileError> {
        let source_texts = sources.iter().flat_map(|source| &source.inputs.files).map(|(_, text)| &text[..]);
        let module_files: Vec<_> = self.search_path.iter().flat_map(|directory| list_module_files(directory)).collect();
        let imports = ImportedNames::from_sources(
            source_texts.chain(self.flags.iter().map(String::as_bytes)),
            module_files.clone(),
        );
        for (name, generate_source) in built_in::MODULES.into_iter().filter(|(name, _)| imports.contains(name)) {
            self.compile_built_in_module(name, generate_source, self.iter_kind_flags())?;
        }
        let used: Vec<_> = LIBRARY_MODULES.iter().filter(|module| imports.contains(module.name)).collect();
        for module in LIBRARY_MODULES {
            if !used.iter().any(|user| user.name == module.name || user.uses_module(module.name)) {
                continue;
            }
            self.compile_built_in_module(module.name, || module.generate_source(), [].into_iter())?;
            // gfortran's module of the same name, which is compressed, would be found first.
            let file = format!("{}.mod", module.name);
            if module_files.iter().find(|path| path.ends_with(&file)).is_some_and(|path| is_gzip_file(path)) {
                let path = self.directory.path().join(BUILT_IN_DIRECTORY).join(&file);
                fs::copy(&path, self.directory.path().join(file)).map_err(wrap_io_error("read", path))?;
            }
        }
        Ok(())
    }

    fn compile_library_module(&self, module: &LibraryModule) -> Result<Vec<u8>, CompileError> {
        let key = self.toolchain_key.with_bytes(module.name).with_bytes(EMIT_FIR.concat());
        let cache = CompileCache(self.options.cache.as_deref());
        if let Some(fir) = cache.get(key) {
            return Ok(fir);
        }
        let fir = self.run_on_built_in_module(
            module.name,
            &module.generate_source(),
            EMIT_FIR.into_iter().chain(["-o", "-"]),
        )?;
        cache.insert(key, &fir);
        Ok(fir)
    }

    fn run_on_built_in_module<'f>(
        &self,
        name: &str,
        text: &str,
        flags: impl Iterator<Item = &'f str>,
    ) -> Result<Vec<u8>, CompileError> {
        let file = format!("{BUILT_IN_DIRECTORY}/{name}.f90");
        self.write_file(&file, text.as_bytes())?;
        let mut arguments: Vec<_> = ["-fc1", "-module-dir", BUILT_IN_DIRECTORY, &file].map(OsString::from).into();
        arguments.extend(flags.map(OsString::from));
        let result = self.run_flang(&arguments)?;
        self.extract_output(result, Path::new(&file), Path::new(&file))
    }

    /// Creates the `.mod` file of a built-in module.
    fn compile_built_in_module<'f>(
        &self,
        name: &str,
        generate_source: impl FnOnce() -> String,
        kind_flags: impl Iterator<Item = &'f str> + Clone,
    ) -> Result<(), CompileError> {
        let key = kind_flags.clone().fold(self.toolchain_key.with_bytes(name), CacheKey::with_bytes);
        let module_file = format!("{BUILT_IN_DIRECTORY}/{name}.mod");
        let cache = CompileCache(self.options.cache.as_deref());
        if let Some(module) = cache.get(key) {
            return self.write_file(&module_file, &module);
        }
        self.run_on_built_in_module(name, &generate_source(), kind_flags.chain(["-fsyntax-only"]))?;
        let path = self.directory.path().join(module_file);
        cache.insert(key, &fs::read(&path).map_err(wrap_io_error("read", path))?);
        Ok(())
    }

    /// Copies the new `.mod` files to `directory`, except unchanged ones: a new timestamp makes `make` rebuild their users.
    fn export_modules(&self, directory: &Path) -> Result<(), CompileError> {
        let mut names = Vec::new();
        let mut modules = Vec::new();
        for path in list_module_files(self.directory.path()) {
            let name = path.file_name().unwrap_or_default().to_owned();
            let module = fs::read(&path).map_err(wrap_io_error("read", path))?;
            let built_in_path = self.directory.path().join(BUILT_IN_DIRECTORY).join(&name);
            if !fs::read(built_in_path).is_ok_and(|built_in| built_in == module) {
                names.push(name);
                modules.push(module);
            }
        }
        module_file::repair_conversions(&mut modules);
        for (name, module) in names.into_iter().zip(modules) {
            let path = directory.join(name);
            if !fs::read(&path).is_ok_and(|old| old == module) {
                fs::create_dir_all(directory)
                    .and_then(|()| fs::write(&path, module))
                    .map_err(wrap_io_error("write", path))?;
            }
        }
        Ok(())
    }

    /// Lists the modules that `source` defines and uses. That needs flang's preprocessor, for conditionals and includes.
    fn scan_modules(&self, source: &LoadedSource) -> Result<FileModules, CompileError> {
        let key = self.compute_key(source).with_bytes("modules");
        if let Some(modules) = self.cache.get(key).and_then(|json| serde_json::from_slice(&json).ok()) {
            return Ok(modules);
        }
        let modules =
            FileModules::from_cooked_source(&String::from_utf8_lossy(&self.run_action(source, &EMIT_COOKED_SOURCE)?));
        self.get_writable_cache(source).insert(key, &serde_json::to_vec(&modules).expect("lists of strings are JSON"));
        Ok(modules)
    }

    /// Compiles `source` or loads it from the cache, and writes its `.mod` files to the build directory.
    fn compile_unit(
        &self,
        source: &LoadedSource,
        imports_key: CacheKey,
        defined: &[String],
    ) -> Result<CompiledUnit, CompileError> {
        let key = self.compute_key(source).with_bytes(imports_key).with_bytes([u8::from(self.options.as_written)]);
        let names: Vec<_> = defined.iter().map(|name| format!("{name}.mod")).collect();
        let modules = names.iter().map(|name| self.cache.get(key.with_bytes(name))).collect::<Option<Vec<_>>>();
        let (fir, modules) = match modules.and_then(|modules| Some((self.cache.get(key)?, modules))) {
            Some(cached) => cached,
            None => {
                let fir = self.strip_build_directory(&self.emit_fir(source)?);
                self.compiler.check_version(self.directory.path(), &fir)?;
                let read_module = |name: &String| fs::read(self.directory.path().join(name)).unwrap_or_default();
                let mut modules: Vec<_> = names.iter().map(read_module).collect();
                module_file::repair_conversions(&mut modules);
                let cache = self.get_writable_cache(source);
                for (name, module) in names.iter().zip(&modules) {
                    cache.insert(key.with_bytes(name), module);
                }
                cache.insert(key, &fir);
                (fir, modules)
            }
        };
        for (name, module) in names.iter().zip(&modules).filter(|(_, module)| !module.is_empty()) {
            self.write_file(name, module)?;
        }
        Ok(CompiledUnit { fir, interface_key: modules.iter().fold(imports_key, CacheKey::with_bytes) })
    }

    /// Locations in `.mod` files name the temporary directory, which would make the FIR differ from run to run.
    fn strip_build_directory(&self, fir: &[u8]) -> Vec<u8> {
        fir.replace(self.directory.path().join("").as_os_str().as_encoded_bytes(), "")
    }

    /// Compiles `source`, or a rewritten copy if flang would mistranslate or reject it.
    ///
    /// The errors of each attempt select further rewrites. Once none applies, an abort adds one of [`FALLBACK_FLAGS`].
    fn emit_fir(&self, source: &LoadedSource) -> Result<Vec<u8>, CompileError> {
        let rewriter = self.create_rewriter(source)?;
        let mut log = RejectionLog::default();
        let mut rewritten = rewriter.as_ref().and_then(|rewriter| rewriter.rewrite_source(&log));
        let mut action = EMIT_FIR.to_vec();
        let mut fallback_flags = FALLBACK_FLAGS.to_vec();
        loop {
            let result = match &rewritten {
                Some(copy) => self.invoke_on_text(source, copy.text.clone(), &[&action[..], &copy.flags].concat())?,
                None => self.invoke_flang(source, source.patched_tree.as_ref(), &action)?,
            };
            if let FlangResult::Errors(diagnostics) | FlangResult::Aborted(diagnostics) = &result {
                log.add_diagnostics(diagnostics);
                let next = rewriter.as_ref().and_then(|rewriter| rewriter.rewrite_source(&log));
                if next != rewritten {
                    rewritten = next;
                    continue;
                }
            }
            let flag = match &result {
                FlangResult::Aborted(text) if text.contains(REMAPPING_ERROR) => fallback_flags.pop(),
                FlangResult::Aborted(_) if !fallback_flags.is_empty() => Some(fallback_flags.remove(0)),
                _ => None,
            };
            let Some(flag) = flag else { return self.extract_output(result, &source.path, source.name) };
            action.extend(["-mmlir", flag]);
        }
    }

    /// Returns `None` if `source` has no directive or is to be compiled as written, unless its loops are offloaded.
    fn create_rewriter(&self, source: &LoadedSource) -> Result<Option<SourceRewriter>, CompileError> {
        let texts = source.inputs.files.iter().map(|(_, text)| &text[..]);
        let mut texts = texts.chain(self.flags.iter().map(String::as_bytes));
        let offloads = self.flags.iter().any(|flag| flag == OFFLOAD_MACRO);
        if !offloads && (self.options.as_written || !texts.any(|text| text.to_ascii_lowercase().contains_str("$acc"))) {
            return Ok(None);
        }
        let is_fixed_form = source::get_source_form(&source.path, &self.flags) != SourceForm::Free;
        let run_flang = |text, flags: &[&'static str]| {
            self.extract_output(self.invoke_on_text(source, text, flags)?, &source.path, source.name)
        };
        SourceRewriter::new(&self.run_action(source, &rewrite::PREPROCESS)?, is_fixed_form, offloads, run_flang)
            .map(Some)
    }

    /// Runs flang on `text`, which is a rewritten copy of `source`.
    fn invoke_on_text(
        &self,
        source: &LoadedSource,
        text: Vec<u8>,
        action: &[&'static str],
    ) -> Result<FlangResult, CompileError> {
        let copy = self.patch_files(vec![(source.path.clone(), text)], true)?;
        let mut result = self.invoke_flang(source, copy.as_ref(), action)?;
        match &mut result {
            FlangResult::Output(output) => *output = rewrite::restore_names(output),
            FlangResult::Errors(text) | FlangResult::Aborted(text) => {
                *text =
                    rewrite::restore_quoted_lines(&String::from_utf8_lossy(&rewrite::restore_names(text.as_bytes())));
            }
        }
        Ok(result)
    }

    fn run_action(&self, source: &LoadedSource, action: &[&'static str]) -> Result<Vec<u8>, CompileError> {
        self.extract_output(self.invoke_flang(source, source.patched_tree.as_ref(), action)?, &source.path, source.name)
    }

    fn invoke_flang(
        &self,
        source: &LoadedSource,
        patched_tree: Option<&PatchedSourceTree>,
        action: &[&'static str],
    ) -> Result<FlangResult, CompileError> {
        let mut arguments: Vec<OsString> = vec!["-fc1".into(), "-fopenacc".into(), "-w".into()];
        arguments.extend(source::iter_implied_flags(&source.path).map(OsString::from));
        arguments.extend(self.flags.iter().map(OsString::from));
        arguments.extend(action.iter().map(OsString::from));
        // A copy has no siblings but the known includes, so the directories of the originals are searched too.
        let source_directory = patched_tree.and(source.path.parent());
        let include_parents = source.inputs.files[1..].iter().filter_map(|(path, _)| patched_tree.and(path.parent()));
        let search_path = self.search_path.iter().map(PathBuf::as_path);
        for directory in source_directory.into_iter().chain(search_path).chain(include_parents.collect::<BTreeSet<_>>())
        {
            let copy = patched_tree.and_then(|patched_tree| patched_tree.get_directory_copy(directory).ok());
            arguments.extend(copy.into_iter().chain([directory.into()]).flat_map(|path| ["-I".into(), path.into()]));
        }
        arguments.extend(["-I", BUILT_IN_DIRECTORY, "-o", "-", "-x", "f95"].map(OsString::from));
        arguments.push(patched_tree.map_or(&source.path, |patched_tree| &patched_tree.source).into());

        let mut result = self.run_flang(&arguments)?;
        if let Some(patched_tree) = patched_tree {
            match &mut result {
                FlangResult::Output(text) => *text = patched_tree.restore_original_paths(text, &source.path),
                FlangResult::Errors(text) | FlangResult::Aborted(text) => {
                    *text = String::from_utf8_lossy_owned(
                        patched_tree.restore_original_paths(text.as_bytes(), &source.path),
                    );
                }
            }
        }
        Ok(result)
    }

    fn extract_output(&self, result: FlangResult, path: &Path, name: &Path) -> Result<Vec<u8>, CompileError> {
        match result {
            FlangResult::Output(output) => Ok(output),
            FlangResult::Errors(diagnostics) | FlangResult::Aborted(diagnostics) => {
                self.compiler.check_version(self.directory.path(), &[])?;
                let diagnostics = diagnostics.replace(&*path.to_string_lossy(), &name.to_string_lossy());
                let message = format!(
                    "flang cannot compile `{}`\n{}",
                    name.display(),
                    workarounds::demangle_symbols(&diagnostics)
                );
                Err(CompileError::Failed { message, help: workarounds::find_workaround(&diagnostics) })
            }
        }
    }
}

fn make_absolute(path: &Path) -> Result<PathBuf, CompileError> {
    path::absolute(path).map_err(wrap_io_error("find", path))
}

fn is_gzip_file(path: &Path) -> bool {
    let mut magic = [0; 2];
    File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == [0x1f, 0x8b]
}
