//! `accsim reduce` on IR that `accsim fuzz` did not write.

use std::collections::BTreeSet;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use super::ReduceCommand;
use crate::cli::console::Console;
use crate::cli::output::write_file;
use crate::cli::test_target::create_command_error;
use crate::cli::validate::read_program_input;
use crate::diagnostics::FindingKind;
use crate::driver::load::LoadFailure;
use crate::driver::program::run_with_nesting_limit;
use crate::frontend;
use crate::report::{Diagnostic, Outcome};
use crate::testgen::ExportLanguage;
use crate::testgen::mismatch::Mismatch;
use crate::testgen::reduce::ir::IrReducer;
use crate::testgen::validation::{
    Behavior, IrRunner, PassValidator, ValidationArtifacts, Verdict, describe_diagnostic, format_module,
};

/// The failure of one candidate.
struct IrFailure {
    mismatch: Mismatch,
    /// The run that `mismatch` is relative to, if there is one.
    reference: Option<Behavior>,
}

impl IrFailure {
    fn collect_finding_kinds(&self) -> BTreeSet<FindingKind> {
        self.reference.as_ref().map(Behavior::collect_finding_kinds).unwrap_or_default()
    }

    /// A candidate with a new kind of finding has no defined behavior to compare with.
    fn reproduces_failure(&self, original: &Self) -> bool {
        self.mismatch.symptom == original.mismatch.symptom
            && self.collect_finding_kinds().is_subset(&original.collect_finding_kinds())
    }
}

/// The test of the candidates for one file.
struct IrCheck<'a> {
    command: &'a ReduceCommand,
    runner: IrRunner,
    file_name: String,
    input: Vec<u8>,
}

impl IrCheck<'_> {
    /// The inner error is the reason why there is no failure.
    fn find_failure(&self, text: &str) -> io::Result<Result<IrFailure, String>> {
        let runner = &self.runner;
        let mut artifacts = ValidationArtifacts::default();
        let verdict = match (&self.command.target.pass, &self.command.target.against) {
            (Some(command), _) => PassValidator { command, runner }.validate_ir(
                &self.file_name,
                text.as_bytes(),
                &self.input,
                &mut artifacts,
            )?,
            (None, Some(command)) => match artifacts.original_behavior.insert(runner.run_ir(text, &self.input)?) {
                expected if expected.report.outcome == Outcome::Exited => {
                    let interrupt = &runner.run_options.interrupt;
                    let timeout = runner.get_timeout();
                    Verdict::from_mismatch(command.check_source(
                        &self.file_name,
                        text,
                        &String::from_utf8_lossy(&expected.output),
                        timeout,
                        interrupt,
                    )?)
                }
                _ => return Ok(Err("accsim does not run it to its end, so it has no expected output".into())),
            },
            (None, None) => Verdict::from_mismatch(self.find_accsim_failure(text)?),
        };
        Ok(match verdict {
            Verdict::Differs(mismatch) => Ok(IrFailure { mismatch, reference: artifacts.original_behavior }),
            Verdict::Inconclusive(_, reason) => Err(reason),
            Verdict::Unchanged => Err("the pass changed nothing".into()),
            Verdict::Agrees => Err("it does not fail".into()),
        })
    }

    /// Returns accsim's first finding, or else its error or its panic.
    fn find_accsim_failure(&self, text: &str) -> io::Result<Option<Mismatch>> {
        let Ok(result) = panic::catch_unwind(AssertUnwindSafe(|| self.runner.run_ir(text, &self.input))) else {
            return Ok(Some(Mismatch {
                symptom: Mismatch::PANIC.into(),
                output: String::new(),
                messages: String::new(),
            }));
        };
        let Behavior { report, output, .. } = result?;
        let Some(diagnostic) = report.findings.first().or(report.error.as_ref()) else { return Ok(None) };
        let symptom = diagnostic.kind.map_or(diagnostic.message.clone(), |kind| kind.to_string());
        Ok(Some(Mismatch {
            symptom,
            output: String::from_utf8_lossy_owned(output),
            messages: describe_diagnostic(diagnostic),
        }))
    }
}

impl ReduceCommand {
    /// Returns whether the file has a failure to reduce.
    pub(super) fn reduce_ir_file(
        &self,
        path: &Path,
        runner: &IrRunner,
        console: &Console,
    ) -> Result<bool, Box<Diagnostic>> {
        let name = path.display().to_string();
        let parsed = runner.read_ir(path).and_then(|text| runner.parse_ir(&name, &text));
        let module = parsed.map_err(|LoadFailure(_, error)| error)?.module;
        let extension = match frontend::find_frontend(path) {
            None if path.extension().is_some_and(|extension| extension == "fir") => "fir",
            _ => "mlir",
        };
        let file_name = format!("{}-reduced.{extension}", path.file_stem().unwrap_or_default().display());
        let mut check = IrCheck { command: self, runner: runner.clone(), file_name, input: read_program_input(path)? };

        let reduce = || {
            let start = std::time::Instant::now();
            let original = match check.find_failure(&format_module(&module, self.generic))? {
                Ok(failure) => failure,
                Err(reason) => return Ok(Err(reason)),
            };
            // An edit can make a loop infinite.
            check.runner = check.runner.with_timeout_for(start.elapsed());
            let progress = crate::cli::create_spinner("candidates tested");
            let mut smallest_failure = None;
            let has_symptom = |text: &str| {
                progress.inc(1);
                let failure = check.find_failure(text)?.ok().filter(|failure| failure.reproduces_failure(&original));
                io::Result::Ok(failure.map(|failure| smallest_failure = Some(failure)).is_some())
            };
            let mut reducer = IrReducer::new(module, self.generic, has_symptom);
            let original_count = reducer.count_operations();
            let result = reducer.reduce_module();
            progress.finish_and_clear();
            if let Err(cause) = result
                && cause.kind() != io::ErrorKind::Interrupted
            {
                return Err(cause);
            }
            let sizes = format!("{original_count} operations reduced to {}", reducer.count_operations());
            let text = format_module(&reducer.module, self.generic);
            Ok(Ok((sizes, smallest_failure.unwrap_or(original), text)))
        };
        let result =
            run_with_nesting_limit(runner.load_options.max_nesting, reduce).map_err(|LoadFailure(_, error)| error)?;
        let (sizes, IrFailure { mismatch, reference }, text) = match result {
            Ok(Ok(reduced)) => reduced,
            Ok(Err(reason)) => {
                console.print_stderr(&format!("{name}: there is nothing to reduce: {reason}"));
                return Ok(false);
            }
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => return Ok(false),
            Err(cause) => return Err(create_command_error(&cause)),
        };
        console.print_stderr(&format!("{name}: {sizes}, {}", mismatch.symptom));
        let expected_output = reference.map(|behavior| String::from_utf8_lossy_owned(behavior.output));
        let lines = mismatch.format_summary(expected_output.as_deref());
        let report = lines.iter().map(|line| ExportLanguage::Mlir.format_comment(line)).collect::<String>() + &text;
        match &self.output_directory {
            Some(directory) => write_file(&directory.join(&check.file_name), &report)?,
            None => _ = console.print_stdout(&report)?,
        }
        Ok(true)
    }
}
