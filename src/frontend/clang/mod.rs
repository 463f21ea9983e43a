//! The C and C++ front end. No release of clang compiles OpenACC, so it takes four steps:
//!
//! 1. clang preprocesses the file.
//! 2. `rewrite` replaces each directive by calls of marker functions, and clang compiles the result to LLVM IR.
//! 3. `reader` translates that text to operations of the `llvm`, `arith`, `cf` and `func` dialects.
//! 4. `raise` converts the marked control flow to `acc` operations, and other control flow to `scf` operations.

mod build;
mod built_in;
mod compiler;
mod flags;
mod inputs;
mod marker;
mod raise;
mod reader;
mod rewrite;

use std::path::{Path, PathBuf};

use super::error::CompileError;
use super::interface::{CompiledFile, Frontend, InputFile};
use super::options::CompileOptions;
use super::source::SourceLanguage;
use crate::ir::Module;

pub struct Clang;

/// The language that the extension of the source file `path` implies.
fn detect_language(path: &Path) -> Option<SourceLanguage> {
    match path.extension()?.to_str()? {
        "c" => Some(SourceLanguage::C),
        "cc" | "cpp" | "cxx" | "c++" | "C" => Some(SourceLanguage::Cxx),
        _ => None,
    }
}

impl Frontend for Clang {
    fn get_language_name(&self) -> &'static str {
        "C or C++"
    }

    fn get_compiler_name(&self) -> &'static str {
        compiler::COMPILER.name
    }

    fn get_compiler_release(&self) -> u32 {
        *compiler::COMPILER.versions.start()
    }

    fn get_emit_command(&self) -> Option<&'static str> {
        None
    }

    fn detect_language(&self, path: &Path) -> Option<SourceLanguage> {
        detect_language(path)
    }

    fn compile_files(&self, files: &[PathBuf], options: &CompileOptions) -> Result<Vec<CompiledFile>, CompileError> {
        build::compile_files(files, options)
    }

    fn compile_libraries(
        &self,
        undefined_symbols: &[&str],
        options: &CompileOptions,
    ) -> Result<Vec<(&'static str, CompiledFile)>, CompileError> {
        build::compile_libraries(undefined_symbols, options)
    }

    fn preprocess_files(&self, files: &[PathBuf], options: &CompileOptions) -> Result<Vec<u8>, CompileError> {
        build::preprocess_files(files, options)
    }

    fn list_input_files(&self, file: &Path, options: &CompileOptions) -> Result<Vec<InputFile>, CompileError> {
        build::list_input_files(file, options)
    }

    fn find_original_file(&self, _path: &Path, _options: &CompileOptions) -> Option<(PathBuf, CompileOptions)> {
        None
    }

    fn rewrite_ir(&self, _module: &mut Module, _as_written: bool) {}

    fn translate_flag(&self, flag: &str) -> Option<Vec<String>> {
        flags::translate_flag(flag)
    }

    fn translate_language_flag(&self, language: &str) -> Option<Vec<String>> {
        flags::translate_language_flag(language)
    }
}
