//! A program behaves identically after LLVM's own OpenACC passes.

use accsim::frontend::flang::compile_to_fir;

use crate::checks::assert_matches_annotations;
use crate::project::{Project, get_repository_path};
use crate::runner::{ProgramRunner, create_flang_options};

pub const PIPELINES: [&str; 8] = [
    "--acc-implicit-data",
    "--acc-implicit-declare --acc-implicit-routine",
    "--acc-if-clause-lowering",
    "--acc-legalize-serial",
    "--acc-loop-tiling",
    "--acc-specialize-for-host",
    "--fir-acc-recipe-bufferization",
    "--acc-implicit-data --openacc-legalize-data-values=apply-to-acc-data-construct",
];

pub fn check_pipeline(pipeline: &str) {
    let source = get_repository_path("tests/programs/features/before-passes.f90");
    let project = Project::new(&[]);
    project.write_file(
        "before.fir",
        compile_to_fir(std::slice::from_ref(&source), &create_flang_options()).unwrap().concat(),
    );
    let transform = |passes: &str| {
        let command = format!("fir-opt-22 --acc-initialize-fir-analyses {passes} --mlir-print-debuginfo before.fir");
        project.run_shell(&command).assert_status(0).stdout.clone()
    };
    let after = transform(pipeline);
    assert!(after != transform(""), "the pipeline did not change the IR");
    project.write_file("after.fir", after);
    assert_matches_annotations(&ProgramRunner::new(project.get_path("after.fir")).run_with_flags(""), &source);
}
