//! Parses an exported program back into statements, without using the generator or its random stream.
//!
//! The parsers skip declarations and other redundant text. The result is therefore exported again and compared with
//! the input, so that an edit cannot cause a wrong expected output.

mod c;
mod directive;
mod fortran;
mod mlir;
mod well_formed;

use super::config::GeneratorConfig;
use super::export::ExportLanguage;
use super::test_case::TestCase;
use super::validation::format_module;

/// A test case with the header and the language of its file.
pub struct TestProgram {
    pub config: GeneratorConfig,
    pub case: TestCase,
    pub language: ExportLanguage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImportError {
    #[error("it is not a program that `accsim fuzz` wrote")]
    NotAnExport,
    #[error("it has a planted bug, so it has no expected output")]
    PlantedBug,
    #[error("it has been edited, and is no longer a valid program in the format of `accsim fuzz`")]
    Edited,
}

impl TestProgram {
    pub fn format_file(&self) -> String {
        self.language.format_comment(&self.config.format_header()) + &self.language.format_source(&self.case)
    }

    /// Parses the result of [`Self::format_file`].
    pub fn parse_file(text: &str, language: ExportLanguage) -> Result<Self, ImportError> {
        let (header, source) = text.split_once('\n').ok_or(ImportError::NotAnExport)?;
        let config = GeneratorConfig::parse_header(header).ok_or(ImportError::NotAnExport)?;
        (!config.plants_bug).ok_or(ImportError::PlantedBug)?;
        let case = parse_case(source, language, &config).ok_or(ImportError::Edited)?;
        Ok(Self { config, case, language })
    }
}

fn parse_case(source: &str, language: ExportLanguage, config: &GeneratorConfig) -> Option<TestCase> {
    let (statements, canonical_source) = match language {
        ExportLanguage::Fortran => (fortran::parse_program(source)?, source.to_owned()),
        ExportLanguage::C => (c::parse_program(source)?, source.to_owned()),
        ExportLanguage::Mlir => {
            // Printing the module again makes the comparison independent of the printer's version.
            let module = mlir::parse_module(source)?;
            (mlir::extract_statements(&module)?, format_module(&module, false))
        }
    };
    if !statements.iter().all(well_formed::is_well_formed) {
        return None;
    }
    let case = TestCase::from_statements(statements, config.features)?;
    iter_trimmed_lines(&language.format_source(&case)).eq(iter_trimmed_lines(&canonical_source)).then_some(case)
}

fn iter_trimmed_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}
