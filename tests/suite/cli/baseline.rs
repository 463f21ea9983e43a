//! Groups of findings, and `--baseline`.

use serde_json::json;

use super::STALE_HOST_PROGRAM;
use crate::project::{Project, get_repository_path};

const PROGRAM: &str = "real :: a(4) = 1, b(4) = 1, c(4) = 1
!$acc enter data copyin(a, b, c)
!$acc kernels
a = 2
b = 3
!$acc end kernels
print *, a(1)
print *, a(2)
if (command_argument_count() == 1) print *, a(3)
if (command_argument_count() == 2) print *, b(1)
end
";

/// The kind, the variable and the number of related findings of each finding in `r.json`.
fn list_groups(project: &Project) -> Vec<String> {
    let mut groups = Vec::new();
    for finding in project.read_json("r.json")["findings"].as_array().unwrap() {
        let [kind, variable] = ["kind", "variable"].map(|key| finding[key].as_str().unwrap());
        groups.push(format!("{kind} {variable} {}", finding["related"].as_array().map_or(0, Vec::len)));
    }
    groups
}

#[test]
fn findings_with_one_cause_are_one_group() {
    let project = Project::new(&[("a.f90", PROGRAM)]);
    project
        .run_shell("accsim run a.f90 --report r.json -- x y")
        .assert_stderr_contains("besides the `stale-host` at a.f90:7:10, the same cause affects `a(2)` at a.f90:8")
        .assert_stderr_contains("`a` and 2 other variables are still on the device")
        .assert_stderr_contains("found 2 errors and 1 warning");
    assert_eq!(list_groups(&project), ["stale-host a(1) 1", "stale-host b(1) 0", "leaked-mapping a 2"]);
}

#[test]
fn races_that_one_change_removes_are_one_group() {
    let source = "real :: a(4) = 1, b(4) = 1, c(4)
!$acc parallel
!$acc loop gang
do i = 1, 4
  a(i) = 2
  b(i) = 3
end do
!$acc loop gang
do i = 1, 4
  c(i) = a(5 - i)
  c(i) = c(i) + b(5 - i)
end do
!$acc end parallel
!$acc kernels async
a = 4
b = 5
!$acc end kernels
print *, a(1)
print *, b(1)
!$acc wait
end
";
    let project = Project::new(&[("a.f90", source)]);
    project.run_shell("accsim run a.f90 --report r.json").assert_status(1);
    assert_eq!(list_groups(&project), ["gang-race a(4) 1", "async-race a(1) 1"]);
}

#[test]
fn baseline_accepts_each_finding_once_wherever_it_has_moved() {
    let project = Project::new(&[("a.f90", PROGRAM), ("moved/a.f90", &format!("\n\n  {PROGRAM}"))]);
    project.run_shell("accsim run a.f90 --report base.json").assert_status(1);
    project.run_shell("accsim run moved/a.f90 --baseline base.json --deny all --report r.json").expect_clean_stdout();
    assert_eq!(project.read_json("r.json")["findings"], json!([]));
    // The accepted findings of a report are part of it.
    project.run_shell("accsim run a.f90 --baseline r.json").expect_clean_stdout();

    for (arguments, expected) in [("x", "stale-host a(3) 0"), ("x y", "stale-host b(1) 0")] {
        project
            .run_shell(&format!("accsim run a.f90 --baseline base.json --report r.json -- {arguments}"))
            .assert_status(1);
        assert_eq!(list_groups(&project), [expected]);
    }
    project.run_shell("accsim-fc a.f90 -o app && ACCSIM_FLAGS='--baseline base.json' ./app").expect_clean_stdout();
}

#[test]
fn baseline_of_a_suite_applies_to_each_program_by_name() {
    let project = Project::new(&[("tests/old/a.f90", STALE_HOST_PROGRAM)]);
    project.run_shell("accsim test tests --report base.json").assert_status(1);
    project.run_shell("accsim test ./tests --baseline base.json").assert_status(0);
    project.write_file("tests/new/a.f90", STALE_HOST_PROGRAM);
    let result = project.run_shell("accsim test tests --baseline base.json").assert_status(1);
    assert!(
        result.stdout.contains("finding          tests/new") && result.stdout.contains("1 pass"),
        "{}",
        result.stdout
    );
}

#[test]
fn report_of_version_0_1_0_is_a_baseline() {
    let stored = std::fs::read_to_string(get_repository_path("tests/stored/stale.json")).unwrap();
    let project = Project::new(&[("stale.f90", STALE_HOST_PROGRAM), ("base.json", &format!("\u{feff}{stored}"))]);
    project.run_shell("accsim run stale.f90 --baseline base.json").expect_clean_stdout();

    // That version has one finding for all the variables that a statement frees.
    let freed = json!({"kind": "freed-while-mapped", "file": "freed.f90", "variable": "a", "count": 2});
    project.write_file("base.json", json!({"version": 1, "findings": [freed]}).to_string());
    let source = "real, allocatable :: a, b\nallocate(a, b)\n!$acc enter data create(a, b)\ndeallocate(a, b)\nend\n";
    project.write_file("freed.f90", source);
    project.run_shell("accsim run freed.f90 --baseline base.json").expect_clean_stdout();
}

#[test]
fn baseline_cannot_accept_a_finding_that_stops_the_run() {
    let project = Project::new(&[("a.f90", "real :: a(4)\n!$acc update self(a)\nend\n")]);
    project
        .run_shell("accsim run a.f90 --report base.json 2> /dev/null; accsim run a.f90 --baseline base.json")
        .assert_status(1)
        .assert_stderr_contains("cannot accept a finding that stops the run");
}

#[test]
fn invalid_baseline_is_a_usage_error() {
    let project = Project::new(&[("a.mlir", "func.func @main() {\n return\n}\n")]);
    project
        .run_shell("accsim run a.mlir --baseline absent.json")
        .assert_status(2)
        .assert_stderr_contains("`absent.json`");
    for (text, expected) in [
        ("", "EOF while parsing"),
        (r#"{"version": "2.1.0", "runs": []}"#, "it is not a report"),
        (r#"{"version": 2, "findings": []}"#, "its `version` is 2"),
        (r#"{"version": 1}"#, "no field `findings`"),
        (r#"{"version": 1, "findings": [{"line": 3}]}"#, "missing field `kind` at line 1"),
    ] {
        project.write_file("base.json", text);
        for command in ["run", "test"] {
            project
                .run_shell(&format!("accsim {command} a.mlir --baseline base.json"))
                .assert_status(2)
                .assert_stderr_contains(expected);
        }
    }
    project
        .run_shell("accsim run a.mlir --baseline base.json --report base.json")
        .assert_status(2)
        .assert_stderr_contains("another input");
}
