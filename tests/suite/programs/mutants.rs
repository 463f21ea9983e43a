//! Mutation tests: each mutant is a correct program with one mistake in one directive.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use accsim::diagnostics::FindingKind;
use accsim::diagnostics::TerminationReason;
use accsim::ir::Module;
use accsim::report::{Report, ReportContext, SourceFiles};
use accsim::{Environment, Level, Options, frontend::flang, syntax};
use rayon::prelude::*;

use crate::mutations::{Mutation, list_data_mutations, list_parallelism_mutations};
use crate::project::get_repository_path;
use crate::runner::{create_flang_options, list_programs, read_annotations};

fn load_module(program: &Path) -> Module {
    let mut module = Module::default();
    let fir = flang::compile_to_fir(&[program.to_owned()], &create_flang_options()).unwrap();
    syntax::parse_module(&mut module, "program", &fir[0]).unwrap();
    flang::pass_pointers_by_address(&mut module);
    module
}

fn create_mutant(original: &Module, mutation: Option<&Mutation>) -> Module {
    let mut module = original.clone();
    if let Some(mutation) = mutation {
        mutation.apply_to(&mut module);
    }
    flang::repair_module(&mut module);
    module
}

fn describe_mutation(program: &Path, original: &Module, mutation: &Mutation) -> String {
    let line = original[mutation.get_subject()].location.map_or(0, |location| location.line);
    format!("{}:{line}: {mutation:?}", program.display())
}

/// Applies `evaluate` to `programs` in parallel, on stacks that suffice for a run.
fn evaluate_programs<T: Send>(programs: &[PathBuf], evaluate: fn(&Path) -> Vec<T>) -> Vec<T> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(64 << 20).build().unwrap();
    pool.install(|| programs.par_iter().flat_map(|program| evaluate(program)).collect())
}

/// Returns the output with the exit status, and whether an error was reported.
///
/// Asserts that the run without optimization has the same output and findings.
fn run_both_modes(module: &Module, shared_memory: bool) -> ((Vec<u8>, Option<i32>), bool) {
    let [optimized, reference] = [true, false].map(|optimize| run_once(module, shared_memory, optimize));
    assert_eq!(optimized, reference);
    let (stdout, status, report) = optimized;
    let is_error = |kind| !matches!(kind, Some(FindingKind::LeakedMapping | FindingKind::Nonportable));
    ((stdout, status), report.findings.iter().any(|finding| is_error(finding.kind)))
}

fn run_once(module: &Module, shared_memory: bool, optimize: bool) -> (Vec<u8>, Option<i32>, Report) {
    let time_limit = Some(Duration::from_secs(60));
    let mut options = Options { time_limit, max_call_depth: 100, optimize, ..Options::default() };
    options.machine.shared_memory = shared_memory;
    let mut stdout = Vec::new();
    let directory = tempfile::tempdir().unwrap();
    let environment = Environment {
        arguments: Vec::new(),
        directory: directory.path().into(),
        stdin: &mut io::empty(),
        stdout: &mut stdout,
        stderr: &mut io::sink(),
    };
    let outcome = accsim::driver::run_module(module, &options, environment, &mut ());
    let status = if let TerminationReason::Exited(status) = outcome.termination_reason { Some(status) } else { None };
    (
        stdout,
        status,
        Report::new(ReportContext { sites: &*outcome.sites, sources: &SourceFiles::new(&[]) }, &outcome, &[]),
    )
}

/// Returns, per mutant, whether discrete and shared memory differ, whether it is reported, and its description.
fn evaluate_data_mutants(program: &Path) -> Vec<(bool, bool, String)> {
    let original = load_module(program);
    let unchanged = create_mutant(&original, None);
    let (expected, reported) = run_both_modes(&unchanged, false);
    assert_eq!((reported, run_both_modes(&unchanged, true)), (false, (expected, false)), "{}", program.display());
    let verdict = |mutation: &Mutation| {
        let module = create_mutant(&original, Some(mutation));
        let (discrete, reported) = run_both_modes(&module, false);
        let (shared, _) = run_both_modes(&module, true);
        (discrete != shared, reported, describe_mutation(program, &original, mutation))
    };
    list_data_mutations(&original).par_iter().map(verdict).collect()
}

/// Whenever a wrong data clause changes what a correct program prints, there is a finding.
pub fn check_data_mutants() {
    let suffixes =
        [".ok.f90", "common-blocks.f90", "declare-scopes.f90", "members.f90", "remapping.f90", "atomics.f90"];
    let mut correct = [list_programs("programs/bugs"), list_programs("programs/features")].concat();
    correct.retain(|path| suffixes.iter().any(|suffix| path.to_str().unwrap().ends_with(suffix)));
    let verdicts = evaluate_programs(&correct, evaluate_data_mutants);

    let differing = verdicts.iter().filter(|(differs, ..)| *differs).count();
    let reported = verdicts.iter().filter(|(_, is_reported, _)| *is_reported).count();
    println!("{} programs, {} mutants: {differing} differ, {reported} are reported", correct.len(), verdicts.len());
    let missed: Vec<_> = verdicts
        .iter()
        .filter(|(differs, is_reported, _)| *differs && !is_reported)
        .map(|(.., description)| description)
        .collect();
    assert!(missed.is_empty(), "{missed:#?}");
    assert!(differing > 100);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum MutantVerdict {
    Error,
    /// The mutant has more `nonportable` findings than the original, and no error.
    Nonportable,
    Unreported,
}

/// Returns, per mutant, the name of its mutation, its verdict and its description.
fn evaluate_parallelism_mutants(program: &Path) -> Vec<(&'static str, MutantVerdict, String)> {
    let original = load_module(program);
    let mutations = list_parallelism_mutations(&original);
    if mutations.is_empty() {
        return Vec::new();
    }
    let run_mutant = |mutation| run_once(&create_mutant(&original, mutation), false, true);
    let count_nonportable = |report: &Report| {
        report.findings.iter().filter(|finding| finding.kind == Some(FindingKind::Nonportable)).count()
    };
    let has_error = |report: &Report| report.findings.iter().any(|finding| finding.level == Level::Error);
    let (expected_output, _, original_report) = run_mutant(None);
    assert!(!has_error(&original_report) && original_report.error.is_none(), "{}", program.display());
    let evaluate = |mutation| {
        let (output, _, report) = run_mutant(Some(mutation));
        let mut description = describe_mutation(program, &original, mutation);
        let verdict = if has_error(&report) {
            MutantVerdict::Error
        } else if count_nonportable(&report) > count_nonportable(&original_report) {
            MutantVerdict::Nonportable
        } else {
            MutantVerdict::Unreported
        };
        if output != expected_output {
            description += " (the output differs)";
        }
        (mutation.into(), verdict, description)
    };
    mutations.par_iter().map(evaluate).collect()
}

/// Every mutation of this program is a bug.
pub fn check_parallelism_mutants() {
    let program = get_repository_path("tests/programs/features/necessary-directives.f90");
    let mut mutant_counts = BTreeMap::new();
    for (name, verdict, description) in evaluate_programs(&[program], evaluate_parallelism_mutants) {
        // A compiler implies `routine seq` within one file.
        let is_reported =
            verdict == MutantVerdict::Error || name == "DropRoutine" && verdict == MutantVerdict::Nonportable;
        assert!(is_reported, "{description}: {verdict:?}");
        *mutant_counts.entry(name).or_insert(0) += 1;
    }
    let expected = [
        ("DropAtomic", 4),
        ("DropPrivate", 2),
        ("DropReduction", 3),
        ("DropRoutine", 2),
        ("DropWait", 2),
        ("MergeRegions", 2),
    ];
    assert_eq!(mutant_counts, expected.into());
}

/// Prints the table of `docs/fuzzing.md`, and the mutants that are no error.
pub fn measure_parallelism_mutants() {
    let mut programs = [list_programs("programs/bugs"), list_programs("programs/features")].concat();
    programs.retain(|path| {
        path.extension().is_some_and(|extension| extension == "f90")
            && [" expect:", " flags:"].iter().all(|key| read_annotations(path, key).is_empty())
    });
    let mut counts = BTreeMap::<_, [usize; 3]>::new();
    for (name, verdict, description) in evaluate_programs(&programs, evaluate_parallelism_mutants) {
        counts.entry(name).or_default()[verdict as usize] += 1;
        if verdict != MutantVerdict::Error {
            println!("{verdict:?}: {description}");
        }
    }
    println!("{} programs", programs.len());
    for (name, [error_count, nonportable_count, unreported_count]) in counts {
        println!("{name}: {error_count} errors, {nonportable_count} nonportable, {unreported_count} unreported");
    }
}
