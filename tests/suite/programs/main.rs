//! One test case per program file, named by its path: `cargo test --test programs features/members.f90`.

mod checks;
mod coverage;
mod edits;
mod findings;
mod mutants;
mod mutations;
mod passes;
#[expect(dead_code, reason = "shared with the `suite` binary")]
#[path = "../project.rs"]
mod project;
mod runner;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use runner::{ProgramRunner, list_programs};

fn create_trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn main() -> ExitCode {
    let mut trials = vec![
        create_trial("mutants::changed_output_implies_a_finding", mutants::check_data_mutants),
        create_trial("mutants::dropping_a_necessary_directive_is_a_finding", mutants::check_parallelism_mutants),
        create_trial("mutants::parallelism_campaign", mutants::measure_parallelism_mutants).with_ignored_flag(true),
        create_trial("coverage::page_lists_executed_operations", coverage::check_coverage_page),
        create_trial("coverage::every_routine_is_called", coverage::check_routine_coverage),
    ];
    let mut add_directory = |directory: &str, suffix: &str, check: fn(&mut ProgramRunner)| {
        for path in list_programs(directory) {
            let name = format!("{directory}/{}{suffix}", path.file_name().unwrap().display());
            trials.push(create_trial(name, move || check(&mut ProgramRunner::new(path))));
        }
    };
    add_directory("programs/conformance", "", checks::check_conformance_program);
    add_directory("programs/dialect", "", checks::check_conformance_program);
    for directory in ["programs/features", "programs/hazards"] {
        add_directory(directory, "", checks::check_annotated_program);
        if project::is_extended_run() {
            add_directory(directory, "::flang_fallback", checks::check_flang_fallback);
        }
    }
    add_directory("programs/clang", "", checks::check_annotated_program);
    add_directory("programs/bugs", "", checks::check_bug_program);
    add_directory("programs/libraries", "", checks::check_bug_program);
    add_directory("programs/flang", "", checks::check_flang_workaround);
    add_directory("host", "", checks::check_against_native_build);
    add_directory("libraries", "", checks::check_library_program);
    add_directory("mpi", "", checks::check_mpi_program);
    add_directory("openacc", "", checks::check_routine_program);
    for path in list_programs("findings") {
        let name = format!("findings/{}", path.file_name().unwrap().display());
        trials.push(create_trial(name, move || findings::check_example_file(&path)));
    }
    for &kind in <accsim::diagnostics::FindingKind as strum::VariantArray>::VARIANTS {
        trials.push(create_trial(format!("explain::{kind}"), move || findings::check_explanation(kind)));
    }
    for pipeline in passes::PIPELINES {
        trials
            .push(create_trial(format!("passes::{}", pipeline.replace(' ', "")), || passes::check_pipeline(pipeline)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
