//! The check for each directory of test programs. Each also compares the run with `--no-optimize`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::edits::assert_edits_remove_their_findings;
use crate::project::Project;
use crate::runner::{ProgramRunner, RunResult, read_annotations};

/// Asserts that `result` has exactly the findings marked `expect: KIND` in `source`, and the output in its `.out` file.
pub fn assert_matches_annotations(result: &RunResult, source: &Path) {
    let expected = BTreeSet::from_iter(read_annotations(source, " expect:"));
    assert_eq!(BTreeSet::from_iter(result.list_findings()), expected, "{}", result.stderr);
    assert!(result.status == Some(0) || result.status == Some(1) && !expected.is_empty(), "{}", result.stderr);
    match fs::read_to_string(source.with_extension("out")) {
        Ok(output) => assert_eq!(String::from_utf8_lossy(&result.stdout), output),
        Err(error) => assert!(!expected.is_empty(), "cannot read the expected output: {error}"),
    }
}

/// The expected outputs are gfortran's without OpenACC, or derived from the specification if they depend on the device.
pub fn check_annotated_program(runner: &mut ProgramRunner) {
    let result = runner.run_with_flags("");
    assert_matches_annotations(&result, &runner.path);
    assert_edits_remove_their_findings(&runner.path, &result, None);
    runner.assert_matches_reference_mode("");
}

/// These programs read stale data deliberately, to observe which copy is current.
pub fn check_conformance_program(runner: &mut ProgramRunner) {
    assert_matches_annotations(&runner.run_with_flags("--allow stale-host,stale-device,lost-write"), &runner.path);
    runner.assert_matches_reference_mode("");
}

/// Uses the flags with which accsim recompiles a file that flang cannot lower (GAP-8).
pub fn check_flang_fallback(runner: &mut ProgramRunner) {
    let flags = "-X=-mmlir -X=--openacc-do-loop-to-acc-loop=false -X=-mmlir -X=--openacc-remap-symbols=false";
    assert_matches_annotations(&runner.run_with_flags(flags), &runner.path);
}

/// `NAME.bug.f90` marks each acceptable first finding, and `NAME.ok.f90` is its fixed version.
pub fn check_bug_program(runner: &mut ProgramRunner) {
    let annotations = read_annotations(&runner.path, " expect:");
    if annotations.is_empty() {
        return check_annotated_program(runner);
    }
    let result = runner.run_with_flags("");
    let is_annotated = |(line, kind): &(u64, String)| {
        annotations
            .iter()
            .any(|(expected_line, kinds)| expected_line == line && kinds.split('|').any(|expected| expected == kind))
    };
    assert!(result.list_findings().first().is_some_and(is_annotated), "{}", result.stderr);
    let fixed_output = runner.path.with_extension("").with_extension("ok.out");
    assert_edits_remove_their_findings(&runner.path, &result, Some(&fixed_output));
    runner.assert_matches_reference_mode("");
}

/// The `as written:` comment gives the symptom of flang's defect when the workarounds are disabled.
pub fn check_flang_workaround(runner: &mut ProgramRunner) {
    let (_, symptom) = read_annotations(&runner.path, " as written:").pop().unwrap();
    let result = runner.run_with_flags("--as-written");
    let output = String::from_utf8_lossy_owned(result.stdout) + &result.stderr;
    assert!(output.contains(&symptom), "{output}");
    assert!(!fs::read_to_string(runner.path.with_extension("out")).unwrap().contains(&symptom));
    check_annotated_program(runner);
}

fn assert_succeeds(runner: &mut ProgramRunner, flags: &str) -> Vec<u8> {
    let result = runner.run_with_flags(flags);
    assert_eq!((result.status, result.list_findings()), (Some(0), Vec::new()), "{}", result.stderr);
    runner.assert_matches_reference_mode(flags);
    result.stdout
}

/// The expected output is that of a native build by flang or clang.
pub fn check_against_native_build(runner: &mut ProgramRunner) {
    let compiler = match runner.path.extension().and_then(|extension| extension.to_str()) {
        Some("c") => "clang-22 -w -lm",
        Some("cpp") => "clang++-22 -w",
        _ => "flang-22",
    };
    assert_matches_native_build(runner, compiler, "");
}

/// The expected output is that of GCC's build with the same libraries, whose modules only gfortran can read.
pub fn check_library_program(runner: &mut ProgramRunner) {
    let (_, flags) = read_annotations(&runner.path, " flags:").pop().unwrap();
    assert_matches_native_build(runner, "gfortran -w -fallow-argument-mismatch -ffree-line-length-none", &flags);
    assert!(!runner.run_with_flags("-- first second").stderr.contains("are not checked"));
}

fn assert_matches_native_build(runner: &mut ProgramRunner, compiler: &str, flags: &str) {
    let project = Project::new(&[]);
    let command = format!(
        "{compiler} '{}' {flags} && HOST_TEST_VARIABLE=value ./a.out first second | cat > native.stdout",
        runner.path.display()
    );
    project.run_shell(&command).assert_status(0);
    let expected = fs::read(project.get_path("native.stdout")).unwrap();
    assert!(!expected.is_empty());
    let actual = assert_succeeds(runner, "-- first second");
    assert_eq!(bstr::BStr::new(&actual), bstr::BStr::new(&expected));
}

pub fn check_mpi_program(runner: &mut ProgramRunner) {
    assert_eq!(assert_succeeds(runner, ""), b"ok\n");
}

/// Each program asserts the results that the specification requires of the runtime routines.
pub fn check_routine_program(runner: &mut ProgramRunner) {
    assert_succeeds(runner, "--devices 2 --deny all");
}
