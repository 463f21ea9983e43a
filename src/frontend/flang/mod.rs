//! The Fortran front end, which runs flang to get FIR.

mod attach;
mod build;
mod built_in;
mod compiler;
mod flags;
mod ignored;
mod imports;
mod inputs;
mod lexer;
mod library_modules;
mod module_file;
mod order;
mod patch;
mod preprocessed;
mod repair;
mod rewrite;
mod source;
mod workarounds;

use std::path::{Path, PathBuf};

pub use attach::pass_pointers_by_address;
pub use flags::OFFLOAD_FLAG;
pub use repair::repair_module;
pub use rewrite::BIND_STUB_INFIX;

use super::error::CompileError;
use super::interface::{CompiledFile, Frontend, InputFile};
use super::options::CompileOptions;
use super::source::SourceLanguage;
use crate::ir::{Module, fir};

pub struct Flang;

impl Frontend for Flang {
    fn get_language_name(&self) -> &'static str {
        "Fortran"
    }

    fn get_compiler_name(&self) -> &'static str {
        compiler::COMPILER.name
    }

    fn get_compiler_release(&self) -> u32 {
        *compiler::COMPILER.versions.start()
    }

    fn get_emit_command(&self) -> Option<&'static str> {
        Some("flang -fc1 -fopenacc -emit-fir")
    }

    fn detect_language(&self, path: &Path) -> Option<SourceLanguage> {
        if source::is_fixed_form(path) {
            Some(SourceLanguage::FixedFormFortran)
        } else {
            source::is_free_form(path).then_some(SourceLanguage::FreeFormFortran)
        }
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
        preprocessed::preprocess_with_origin(files, options)
    }

    fn list_input_files(&self, file: &Path, options: &CompileOptions) -> Result<Vec<InputFile>, CompileError> {
        let paths = build::list_input_files(file, options)?;
        Ok(paths.into_iter().map(|path| InputFile { path, is_system_header: false }).collect())
    }

    fn find_original_file(&self, path: &Path, options: &CompileOptions) -> Option<(PathBuf, CompileOptions)> {
        preprocessed::find_original_file(path, options)
    }

    fn rewrite_ir(&self, module: &mut Module, as_written: bool) {
        if module.units.iter().any(|&unit| module[unit].attributes.contains(fir::KIND_MAP)) {
            pass_pointers_by_address(module);
            if !as_written {
                repair_module(module);
            }
        }
    }

    fn translate_flag(&self, flag: &str) -> Option<Vec<String>> {
        flags::translate_flag(flag)
    }

    fn translate_language_flag(&self, language: &str) -> Option<Vec<String>> {
        flags::translate_language_flag(language)
    }
}

/// Compiles `files`, and returns only the FIR of each.
pub fn compile_to_fir(files: &[PathBuf], options: &CompileOptions) -> Result<Vec<Vec<u8>>, CompileError> {
    Ok(build::compile_files(files, options)?.into_iter().map(|file| file.ir).collect())
}
