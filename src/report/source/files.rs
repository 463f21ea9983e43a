//! The source files that reports quote, each read on first use.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hashbrown::{HashMap, HashSet};

use super::c::{CSyntax, is_c_or_cxx_file};
use super::fortran::FortranSyntax;
use super::ir::IrSyntax;
use super::syntax::SourceSyntax;
use super::text::SourceText;
use crate::frontend::{self, DisplayNames, SourceLanguage};

/// Files are identified by the names that reports show.
#[derive(Debug)]
pub struct SourceFiles {
    names: DisplayNames,
    ir: HashSet<String>,
    texts: Mutex<HashMap<String, Arc<SourceText>>>,
}

impl SourceFiles {
    pub fn new(files: &[PathBuf]) -> Self {
        Self { names: DisplayNames::new(files), ir: HashSet::new(), texts: Mutex::default() }
    }

    /// Stores the `text` of an IR file, since one that came from a pipe cannot be read again.
    pub fn add_ir(&mut self, name: &str, text: Vec<u8>) {
        self.ir.insert(name.to_owned());
        self.texts.get_mut().expect("no reader panics").insert(name.to_owned(), Arc::new(SourceText::new(text)));
    }

    /// The display name for the file name of a source location.
    pub fn get_display_name(&self, location_file: &str) -> String {
        if self.ir.contains(location_file) {
            location_file.into()
        } else {
            self.names.get_display_path(Path::new(location_file)).display().to_string()
        }
    }

    pub(in crate::report) fn get_syntax(&self, name: &str) -> &'static dyn SourceSyntax {
        let path = Path::new(name);
        if self.ir.contains(name) || path.extension().is_some_and(|extension| extension == "mlir" || extension == "fir")
        {
            &IrSyntax
        } else if frontend::detect_language(path) == Some(SourceLanguage::FixedFormFortran) {
            &FortranSyntax::FixedForm
        } else if is_c_or_cxx_file(path) {
            &CSyntax
        } else {
            &FortranSyntax::FreeForm
        }
    }

    pub fn load_text(&self, name: &str) -> Arc<SourceText> {
        // A location in IR can name any path, including a character device with no end of file.
        let read = || {
            let mut bytes = Path::new(name).is_file().then(|| fs::read(name))?.ok()?;
            frontend::normalize_line_endings(&mut bytes);
            Some(bytes)
        };
        let mut texts = self.texts.lock().expect("no reader panics");
        texts.entry_ref(name).or_insert_with(|| Arc::new(read().map(SourceText::new).unwrap_or_default())).clone()
    }
}
