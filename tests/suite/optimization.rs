//! Optimizations preserve behavior: a run gives the output and the report of `--no-optimize`.

use accsim::testgen::loops;
use accsim::{Environment, FlangOptions, Options};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rayon::prelude::*;

use crate::project::{Project, get_cache_directory, get_repository_path, is_extended_run};

#[test]
fn random_loops_match_the_reference_mode() {
    let default_count = if is_extended_run() { 600 } else { 300 };
    let count = std::env::var("ACCSIM_LOOP_SEEDS").map_or(default_count, |count| count.parse().unwrap());
    let run = |seed| {
        loops::compare_execution_modes(&mut StdRng::seed_from_u64(seed))
            .unwrap_or_else(|difference| panic!("seed {seed}:\n{difference}"))
    };
    let batched: u64 = (0..count).into_par_iter().map(run).sum();
    assert!(batched > 300 * count, "only {batched} iterations were batched");
}

#[test]
fn captures_divergent_calls_and_large_workspaces_are_batched() {
    let path = get_repository_path("tests/programs/features/irregular-loops.f90");
    let options = FlangOptions { cache: Some(get_cache_directory()), ..Default::default() };
    let fir = accsim::frontend::flang::compile_to_fir(&[path], &options).unwrap();
    let mut module = accsim::ir::Module::default();
    accsim::syntax::parse_module(&mut module, "irregular-loops.fir", &fir[0]).unwrap();
    accsim::frontend::flang::repair_module(&mut module);
    let environment = Environment {
        arguments: Vec::new(),
        directory: Default::default(),
        stdin: &mut std::io::empty(),
        stdout: &mut std::io::sink(),
        stderr: &mut std::io::sink(),
    };
    let result = accsim::driver::run_module(&module, &Options::default(), environment, &mut ());
    // Each of the two loops has 400 iterations, of which the first two are profiled.
    assert!(result.batched_iterations >= 2 * 398, "only {} iterations were batched", result.batched_iterations);
}

#[test]
fn max_reduction_has_no_run_time_check() {
    let kernel = get_repository_path("benches/kernels/jacobi.f90");
    let result = Project::new(&[]).run_shell(&format!("accsim run --emit code '{}'", kernel.display()));
    let code = result.assert_status(0).stdout;
    assert!(code.contains("GreaterOfF64") && !code.contains("ReportDefect"), "{code}");
}

#[test]
fn inlined_calls_count_toward_the_call_depth_limit() {
    for depth in [3, 4, 21, 22] {
        let source = format!(
            "func.func @descend(%remaining: !llvm.ptr) {{
              %count = llvm.load %remaining : !llvm.ptr -> i32
              %one = arith.constant 1 : i32
              %is_inner = arith.cmpi sgt, %count, %one : i32
              scf.if %is_inner {{
                %next = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
                %difference = arith.subi %count, %one : i32
                llvm.store %difference, %next : i32, !llvm.ptr
                func.call @descend(%next) : (!llvm.ptr) -> ()
              }}
              return
            }}
            func.func @main() {{
              %one = arith.constant 1 : i32
              %depth = arith.constant {depth} : i32
              %first = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
              llvm.store %depth, %first : i32, !llvm.ptr
              call @descend(%first) : (!llvm.ptr) -> ()
              return
            }}"
        );
        let project = Project::new(&[("a.mlir", &source)]);
        for mode in ["", "--no-optimize"] {
            project.run_shell(&format!("accsim run a.mlir {mode} --max-call-depth {depth}")).assert_status(0);
            project.run_shell(&format!("accsim run a.mlir {mode} --max-call-depth {}", depth - 1)).assert_status(4);
        }
    }
}

#[test]
fn aggregates_in_kernels_need_no_block_copy_and_no_runtime_call() {
    for program in ["clang/aggregate-loops.cpp", "features/default-values-in-loops.f90"] {
        let path = get_repository_path(format!("tests/programs/{program}"));
        let result = Project::new(&[]).run_shell(&format!("accsim run --emit code '{}'", path.display()));
        let code = result.assert_status(0).stdout;
        let kernels: Vec<_> =
            code.split("BeginCompute").skip(1).filter_map(|rest| rest.split("EndCompute").next()).collect();
        assert!(kernels.len() >= 3, "{code}");
        for kernel in kernels {
            assert!(!kernel.contains(" Copy ") && !kernel.contains("Call("), "{kernel}");
        }
    }
}
