//! Checks that a compiler pass preserves the behavior of a program, by running its IR before and after the pass.

mod behavior;
mod runner;

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

pub use behavior::{Behavior, describe_diagnostic};
pub use runner::{DEFAULT_TIMEOUT, IrRunner, ParsedIr, format_module};

use super::mismatch::{Mismatch, describe_failure, mask_numbers};
use super::shell::{ScriptResult, run_script};
use crate::driver::load::LoadFailure;
use crate::report::Outcome;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Agrees,
    /// The pass left the IR as it was, so the program tests nothing.
    Unchanged,
    Differs(Mismatch),
    /// accsim cannot compare the two versions, for this reason.
    Inconclusive(Outcome, String),
}

impl Verdict {
    pub fn from_mismatch(mismatch: Option<Mismatch>) -> Self {
        mismatch.map_or(Self::Agrees, Self::Differs)
    }

    pub fn into_mismatch(self) -> Option<Mismatch> {
        if let Self::Differs(mismatch) = self { Some(mismatch) } else { None }
    }

    /// `failure` continues the sentence that [`Mismatch::PASS_FAILURE`] starts.
    fn from_pass_failure(failure: &str, messages: String) -> Self {
        Self::Differs(Mismatch {
            symptom: Mismatch::PASS_FAILURE.to_owned() + failure,
            output: String::new(),
            messages,
        })
    }

    pub fn from_load_failure(LoadFailure(outcome, error): LoadFailure) -> Self {
        Self::Inconclusive(outcome, error.to_string())
    }
}

/// What a validation has produced before its verdict. The line numbers in messages refer to these texts.
#[derive(Default)]
pub struct ValidationArtifacts {
    pub original_text: Option<String>,
    pub transformed_text: Option<String>,
    pub original_behavior: Option<Behavior>,
}

pub struct PassValidator<'a> {
    /// A shell command that reads IR on standard input, and writes IR on standard output.
    pub command: &'a str,
    /// Its `strict` option applies only to the transformed version.
    pub runner: &'a IrRunner,
}

impl PassValidator<'_> {
    /// Validates the pass on the IR `text` from the file `name`. `input` is the standard input of the program.
    pub fn validate_ir(
        &self,
        name: &str,
        text: &[u8],
        input: &[u8],
        artifacts: &mut ValidationArtifacts,
    ) -> io::Result<Verdict> {
        let original = match self.runner.parse_ir(name, text) {
            Ok(original) => original,
            Err(failure) => return Ok(Verdict::from_load_failure(failure)),
        };
        let original_text = artifacts.original_text.insert(original.text);
        let script = format!("exec <\"$1\"\n{}", self.command);
        let ScriptResult { status, output, messages } =
            run_script(&script, "input.mlir", text, self.runner.get_timeout(), &self.runner.run_options.interrupt)?;
        if status.is_none_or(|status| !status.success()) {
            return Ok(Verdict::from_pass_failure(&describe_pass_failure(status, &messages), messages));
        }
        let transformed_text = artifacts.transformed_text.insert(output);
        let transformed = match self.runner.parse_ir("the output of the pass", transformed_text.as_bytes()) {
            Ok(transformed) => transformed,
            Err(LoadFailure(Outcome::Invalid, error)) => {
                return Ok(create_invalid_ir_verdict(&error.message, describe_diagnostic(&error)));
            }
            Err(failure) => return Ok(Verdict::from_load_failure(failure)),
        };
        *transformed_text = transformed.text;
        let is_unchanged = transformed.generic_text == original.generic_text;
        if is_unchanged && !self.runner.run_options.strict {
            return Ok(Verdict::Unchanged);
        }
        let verdict = self.compare_runs(original_text, transformed_text, input, &mut artifacts.original_behavior)?;
        Ok(if is_unchanged && verdict == Verdict::Agrees { Verdict::Unchanged } else { verdict })
    }

    fn compare_runs(
        &self,
        original_text: &str,
        transformed_text: &str,
        input: &[u8],
        original_behavior: &mut Option<Behavior>,
    ) -> io::Result<Verdict> {
        let mut original_runner = self.runner.clone();
        original_runner.run_options.strict = false;
        let expected = original_behavior.insert(original_runner.run_ir(original_text, input)?);
        if !expected.is_complete() {
            return Ok(Verdict::Inconclusive(expected.report.outcome, expected.describe_error()));
        }
        let actual = self.runner.with_timeout_for(expected.duration).run_ir(transformed_text, input)?;
        let error = actual.describe_error();
        let mismatch = match actual.report.outcome {
            Outcome::Unsupported => {
                return Ok(Verdict::Inconclusive(Outcome::Unsupported, format!("after the pass: {error}")));
            }
            Outcome::Invalid => return Ok(create_invalid_ir_verdict(&error, error.clone())),
            _ => expected.compare_with(&actual),
        };
        // A program that reads a clock differs from itself.
        if mismatch.is_some() && !original_runner.run_ir(original_text, input)?.has_same_output(expected) {
            let reason = "two runs of the original have different output";
            return Ok(Verdict::Inconclusive(Outcome::Unsupported, reason.into()));
        }
        Ok(Verdict::from_mismatch(mismatch))
    }
}

fn create_invalid_ir_verdict(message: &str, details: String) -> Verdict {
    Verdict::from_pass_failure(&format!("emits invalid IR: {}", mask_numbers(message)), details)
}

fn describe_pass_failure(status: Option<ExitStatus>, stderr: &str) -> String {
    let Some(status) = status else { return "hangs".into() };
    // A shell reports a signal that kills its command in the exit status.
    let Some(signal) = status.signal().or(status.code().map(|code| code - 128).filter(|&signal| signal > 0)) else {
        return format!("fails: {}", describe_failure(status, stderr));
    };
    let is_reason = |line: &&str| ["Assertion", "UNREACHABLE", "LLVM ERROR"].iter().any(|word| line.contains(word));
    let reason = stderr.lines().find(is_reason).map_or(String::new(), |line| format!(": {}", mask_numbers(line)));
    format!("crashes with signal {signal}{reason}")
}
