//! Subscripts, allocation status, pointer targets and queue tests: each case of `faults.f90` has its finding.

use accsim::{Environment, LoadOptions, Options, Program, Report};

use crate::project::{get_cache_directory, get_repository_path};

fn run_case(program: &Program, case_number: &str, mut options: Options) -> Report {
    options.machine.device_count = 2;
    let environment = Environment {
        arguments: vec!["faults".into(), case_number.into()],
        directory: Default::default(),
        stdin: &mut std::io::empty(),
        stdout: &mut std::io::sink(),
        stderr: &mut std::io::sink(),
    };
    program.run_in(&options, environment)
}

#[test]
fn each_fault_is_the_first_finding_of_its_case() {
    let path = get_repository_path("tests/suite/bounds/faults.f90");
    let mut load_options = LoadOptions::default();
    load_options.flang.cache = Some(get_cache_directory());
    let program = Program::load(&[&path], &load_options).unwrap();
    let source = std::fs::read_to_string(path).unwrap();
    let mut case_count = 0;
    let mut failures = Vec::new();
    for (line_number, line) in (1..).zip(source.lines()) {
        let Some((_, expectation)) = line.split_once("! expect ") else { continue };
        let (case_number, finding) = expectation.split_once(' ').unwrap();
        let (kind, message) = finding.split_once(": ").unwrap();
        let report = run_case(&program, case_number, Options::default());
        assert_eq!(report, run_case(&program, case_number, Options { optimize: false, ..Options::default() }));
        let actual = report.findings.first().map(ToString::to_string).unwrap_or_default();
        if ![&format!(".f90:{line_number}:"), &format!("[{kind}]"), message].iter().all(|part| actual.contains(part)) {
            failures.push(format!("line {line_number}: expected {expectation}\n  got {actual}"));
        }
        case_count += 1;
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert_eq!(case_count, source.matches("\n  case (").count());

    // Case 1 stays inside the storage of its array, and case 29 accesses no element.
    for case_number in ["1", "29"] {
        let report = run_case(&program, case_number, Options { checks_bounds: false, ..Options::default() });
        assert_eq!((report.exit_code, report.findings.len()), (0, 0));
    }
}
