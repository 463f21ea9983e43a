//! The operations that the driver and the command line need from a front end.

use std::path::{Path, PathBuf};

use super::error::CompileError;
use super::options::CompileOptions;
use super::source::SourceLanguage;
use crate::ir::Module;
use crate::link::ignored::IgnoredDirective;

pub struct CompiledFile {
    /// MLIR text, whose locations have absolute paths.
    pub ir: Vec<u8>,
    pub ignored_directives: Vec<IgnoredDirective>,
}

/// A file that a compilation reads.
pub struct InputFile {
    /// An absolute path.
    pub path: PathBuf,
    pub is_system_header: bool,
}

pub trait Frontend: Sync {
    /// The name of the source language in messages.
    fn get_language_name(&self) -> &'static str;

    /// The name of the compiler in messages.
    fn get_compiler_name(&self) -> &'static str;

    /// The major version of the compiler that this front end is written for.
    fn get_compiler_release(&self) -> u32;

    /// The shell command with which a user gets the IR of a source file, if the compiler can write that IR.
    fn get_emit_command(&self) -> Option<&'static str>;

    /// The language that the extension of `path` implies, or `None` if this front end does not compile the file.
    fn detect_language(&self, path: &Path) -> Option<SourceLanguage>;

    fn accepts_file(&self, path: &Path) -> bool {
        self.detect_language(path).is_some()
    }

    /// Returns one result for each of `files`, in the same order.
    fn compile_files(&self, files: &[PathBuf], options: &CompileOptions) -> Result<Vec<CompiledFile>, CompileError>;

    /// Compiles the parts of the language's libraries that may define one of `undefined_symbols`, and names each.
    fn compile_libraries(
        &self,
        _undefined_symbols: &[&str],
        _options: &CompileOptions,
    ) -> Result<Vec<(&'static str, CompiledFile)>, CompileError> {
        Ok(Vec::new())
    }

    /// Returns the concatenated preprocessor output of `files`.
    fn preprocess_files(&self, files: &[PathBuf], options: &CompileOptions) -> Result<Vec<u8>, CompileError>;

    /// Returns `file` and the files that it includes, other than the built-in ones.
    fn list_input_files(&self, file: &Path, options: &CompileOptions) -> Result<Vec<InputFile>, CompileError>;

    /// If `path` is output of [`Self::preprocess_files`], returns the file and the options to compile instead.
    fn find_original_file(&self, path: &Path, options: &CompileOptions) -> Option<(PathBuf, CompileOptions)>;

    /// Rewrites the units of the verified `module` that this front end's compiler emitted, and no others.
    /// With `as_written`, it omits the workarounds for the compiler's defects.
    fn rewrite_ir(&self, module: &mut Module, as_written: bool);

    /// Translates a language-specific `flag` of any vendor's compiler to entries of [`CompileOptions::flags`].
    /// Returns `None` if `flag` is unknown, and no flags if it has no effect on an interpreted program.
    fn translate_flag(&self, flag: &str) -> Option<Vec<String>>;

    /// The entries of [`CompileOptions::flags`] for `-x language`, or `None` if another front end compiles `language`.
    fn translate_language_flag(&self, language: &str) -> Option<Vec<String>>;
}
