//! The implementation under test and the program loading that `accsim fuzz` and `accsim reduce` share.

use std::path::Path;
use std::{fs, io};

use clap::Args;

use crate::report::Diagnostic;
use crate::testgen::external::ExternalTestCommand;
use crate::testgen::mismatch::Mismatch;
use crate::testgen::sequence::DEVICE_COUNT;
use crate::testgen::shell::{MAX_OUTPUT_BYTES, read_bounded_text};
use crate::testgen::validation::{IrRunner, PassValidator, ValidationArtifacts, Verdict};
use crate::testgen::{ExportLanguage, FeatureSet, ImportError, TestCase, TestProgram, generate_case, internal};

/// The implementation under test.
#[derive(Args)]
#[group(id = "external", multiple = false)]
pub struct TestTarget {
    /// Build and run each program with this shell command, in which {} is the source file [default: run it in accsim]
    #[arg(long, value_name = "COMMAND")]
    pub against: Option<ExternalTestCommand>,
    /// Compare each program before and after this shell command, which reads IR on stdin and writes it on stdout
    #[arg(long, value_name = "COMMAND")]
    pub pass: Option<String>,
}

impl TestTarget {
    pub fn is_external(&self) -> bool {
        self.against.is_some() || self.pass.is_some()
    }

    /// Checks a generated program.
    pub fn check_case(&self, case: &TestCase, language: ExportLanguage, runner: &IrRunner) -> io::Result<Verdict> {
        let file_name = || language.get_file_name();
        if let Some(command) = &self.against {
            let source = language.format_source(case);
            let interrupt = &runner.run_options.interrupt;
            let result =
                command.check_source(&file_name(), &source, &case.expected.output, runner.get_timeout(), interrupt);
            return result.map(Verdict::from_mismatch);
        }
        let Some(command) = &self.pass else { return Ok(Verdict::from_mismatch(internal::check_case(case))) };
        let directory = tempfile::TempDir::with_prefix("accsim-")?;
        let path = directory.path().join(file_name());
        fs::write(&path, language.format_source(case))?;
        let mut runner = runner.clone();
        runner.run_options.machine.device_count = DEVICE_COUNT;
        match runner.read_ir(&path) {
            Ok(text) => {
                let validator = PassValidator { command, runner: &runner };
                validator.validate_ir(&file_name(), &text, &[], &mut ValidationArtifacts::default())
            }
            Err(failure) => Ok(Verdict::from_load_failure(failure)),
        }
    }

    /// Runs a program without directives, to distinguish an error in the command from a compiler bug.
    pub fn validate_command(&self, language: ExportLanguage, runner: &IrRunner) -> Result<(), Box<Diagnostic>> {
        let case = generate_case(&mut &[][..], 0, FeatureSet::new(), false);
        let reason = match self.check_case(&case, language, runner) {
            Ok(Verdict::Differs(Mismatch { symptom, messages, .. })) => format!("{symptom}\n{messages}"),
            Ok(Verdict::Inconclusive(_, reason)) => reason,
            Err(cause) if cause.kind() != io::ErrorKind::Interrupted => return Err(create_command_error(&cause)),
            _ => return Ok(()),
        };
        let message = format!("the command fails on a program with no directive: {reason}");
        let help = if self.pass.is_some() {
            "it must read IR on stdin and write IR on stdout, as in 'mlir-opt --cse'; for `fir-opt`, add --emit fortran"
        } else {
            "it must build the program and run it, as in 'gfortran -fopenacc {} -o {}.exe && {}.exe'"
        };
        Err(Box::new(Diagnostic::error(message.trim_end()).with_help(help)))
    }
}

pub fn create_command_error(cause: &io::Error) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(format!("cannot run the command: {cause}")))
}

/// Loads a program that `accsim fuzz` exported.
pub fn load_test_program(path: &Path) -> Result<TestProgram, Box<Diagnostic>> {
    let text =
        read_bounded_text(path, MAX_OUTPUT_BYTES).map_err(|cause| Diagnostic::from_file_error("use", path, cause))?;
    let language = ExportLanguage::from_path(path).ok_or(ImportError::NotAnExport);
    let program = language.and_then(|language| TestProgram::parse_file(&text, language));
    program.map_err(|cause| Box::new(Diagnostic::from_file_error("use", path, cause)))
}
