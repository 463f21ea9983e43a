//! `accsim reduce`.

mod ir;

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;

use super::CommandResult;
use super::console::Console;
use super::flags::ExecutionFlags;
use super::output::{create_directory, write_file};
use super::test_target::{TestTarget, create_command_error, load_test_program};
use super::validate::create_runner;
use crate::frontend;
use crate::report::{Diagnostic, format_count, status};
use crate::testgen::reduce::{
    FailingCase, FailingProgram, FailureGroup, format_constructs, group_by_cause, group_by_rules,
};
use crate::testgen::sequence::count_directives;
use crate::testgen::validation::{IrRunner, Verdict};
use crate::testgen::{CaseId, TestCase, TestProgram};

const EXAMPLES: &str = "\
Examples:
  accsim reduce found/*.f90 --against 'gfortran -fopenacc {} -o {}.exe && {}.exe'
  accsim reduce large.mlir --pass 'mlir-opt --acc-loop-tiling'    keep the difference that the pass makes
  accsim reduce large.fir                                         keep accsim's first finding or error";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ReduceCommand {
    /// Programs that `accsim fuzz` wrote, or any IR. With --pass, also any Fortran file
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    target: TestTarget,
    /// Give the command IR in the generic form, for a tool that does not read LLVM 22's syntax
    #[arg(long)]
    generic: bool,
    /// Write the reduced programs here [default: print them]
    #[arg(long = "out", value_name = "DIR")]
    output_directory: Option<PathBuf>,
    #[command(flatten)]
    flags: ExecutionFlags,
}

impl ReduceCommand {
    pub fn execute(self, console: &Console) -> CommandResult {
        let runner = create_runner(&self.flags, console)?;
        let mut programs = Vec::new();
        let mut ir_paths = Vec::new();
        for path in &self.files {
            match load_test_program(path) {
                Ok(program) => programs.push(program),
                Err(_) if self.target.pass.is_some() || frontend::find_frontend(path).is_none() => ir_paths.push(path),
                Err(error) => return Err(error),
            }
        }
        self.output_directory.as_deref().map_or(Ok(()), create_directory)?;
        console.catch_signals();

        let groups = self.reduce_generated(programs, &runner, console)?;
        let mut has_result = !groups.is_empty();
        for group in &groups {
            let names = group.ids.iter().map(CaseId::to_string).collect::<Vec<_>>().join(" ");
            console.print_stderr(&format!("{names}: {}", describe_group(group, &self.target)));
            match &self.output_directory {
                Some(directory) => _ = write_group(group, directory)?,
                None => {
                    _ = console.print_stdout(&(group.smallest.failure.format_report(group.smallest.language) + "\n"))?
                }
            }
        }
        for path in ir_paths.into_iter().take_while(|_| console.get_signal().is_none()) {
            has_result |= self.reduce_ir_file(path, &runner, console)?;
        }
        Ok(console.get_signal().map_or((!has_result).into(), status::from_signal))
    }

    fn reduce_generated(
        &self,
        programs: Vec<TestProgram>,
        runner: &IrRunner,
        console: &Console,
    ) -> Result<Vec<FailureGroup>, Box<Diagnostic>> {
        if let Some(first) = programs.first() {
            self.target.validate_command(first.language, runner)?;
        }
        let mut failures = Vec::new();
        for TestProgram { config, case, language } in programs {
            let id = config.id();
            match self.target.check_case(&case, language, runner) {
                Ok(Verdict::Differs(mismatch)) => {
                    failures.push(FailingProgram { id, language, failure: FailingCase { case, mismatch } });
                }
                Ok(Verdict::Inconclusive(_, reason)) => {
                    console.print_stderr(&format!("{id} is inconclusive: {reason}"))
                }
                Ok(_) => console.print_stderr(&format!("{id} agrees: there is nothing to reduce")),
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => break,
                Err(cause) => return Err(create_command_error(&cause)),
            }
        }
        group_failures(failures, &self.target, runner)
    }
}

/// Reduces and groups `failures`. After an interrupt, it returns the groups so far.
pub fn group_failures(
    failures: Vec<FailingProgram>,
    target: &TestTarget,
    runner: &IrRunner,
) -> Result<Vec<FailureGroup>, Box<Diagnostic>> {
    let progress = super::create_spinner("candidates tested");
    let check = |case: &TestCase, language| {
        progress.inc(1);
        target.check_case(case, language, runner).map(Verdict::into_mismatch)
    };
    let mut groups = Vec::new();
    let result = if target.pass.is_some() {
        group_by_cause(failures, &check, &mut groups)
    } else {
        group_by_rules(failures, &check, &mut groups)
    };
    progress.finish_and_clear();
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::Interrupted => Err(create_command_error(&cause)),
        _ => Ok(groups),
    }
}

/// Gives the size and the symptom of the smallest program, and what distinguishes the group.
pub fn describe_group(group: &FailureGroup, target: &TestTarget) -> String {
    let failure = &group.smallest.failure;
    let size = format_count(count_directives(&failure.case.statements) as u64, "directive");
    let signature = if target.pass.is_some() {
        format_constructs(&failure.case.statements)
    } else {
        failure.collect_rules().iter().map(|rule| rule.to_string()).collect::<Vec<_>>().join(",")
    };
    format!("{size}, {} ({signature})", failure.mismatch.symptom)
}

/// Writes the smallest program and its expected output, and returns the path of the program.
pub fn write_group(group: &FailureGroup, directory: &Path) -> Result<PathBuf, Box<Diagnostic>> {
    let FailingProgram { id, language, failure } = &group.smallest;
    let path = directory.join(format!("{id}-reduced.{}", language.extension()));
    write_file(&path, &failure.format_report(*language))?;
    write_file(&path.with_extension("out"), &failure.case.expected.output)?;
    Ok(path)
}
