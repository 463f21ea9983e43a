//! The files in `tests/stored`, which release 0.1.0 wrote, remain usable. Never regenerate them.

use serde_json::Value;

use crate::project::{Project, get_repository_path};

fn copy_stored_files() -> Project {
    let project = Project::new(&[]);
    project.run_shell(&format!("cp -r '{}'/. .", get_repository_path("tests/stored").display())).assert_status(0);
    project
}

#[test]
fn objects_link_and_run() {
    let project = copy_stored_files();
    for command in ["accsim run *.o -- 10", "accsim-fc *.o -o heat && ./heat 10"] {
        assert_eq!(project.run_shell(command).assert_status(0).stdout, project.read_file("heat.out"));
    }
}

#[test]
fn objects_keep_the_meaning_of_their_mpi_constants() {
    assert_eq!(copy_stored_files().run_shell("accsim run mpi/sentinels.o --ranks 2").expect_clean_stdout(), "6 8 6 8");
}

#[test]
fn fuzz_exports_are_judged_and_reduced() {
    let project = copy_stored_files();
    project.run_shell("for file in fuzz/*.out; do cp $file ${file%.out}.actual; done").assert_status(0);
    let summary = project.run_shell("accsim fuzz --judge fuzz").expect_clean_stdout();
    assert!(summary.starts_with("7 programs") && summary.ends_with("all agree"), "{summary}");

    let command = "'! grep exit.data {} >/dev/null && accsim run {} --allow all'";
    project
        .run_shell(&format!("accsim reduce fuzz/*.mlir --against {command}"))
        .assert_status(0)
        .assert_stderr_contains("1 directive, crash");
}

/// Asserts that `current` has every field of `stored`, with the same value except for message text.
fn assert_has_fields(current: &Value, stored: &Value, path: &str) {
    match stored {
        Value::Object(fields) => {
            for (key, value) in fields {
                assert_has_fields(&current[key], value, &format!("{path}.{key}"));
            }
        }
        Value::Array(elements) => {
            for (index, element) in elements.iter().enumerate() {
                assert_has_fields(&current[index], element, &format!("{path}[{index}]"));
            }
        }
        Value::String(text) if text.contains(' ') || path.ends_with(".version") => {
            assert!(current.is_string(), "{path}")
        }
        _ => assert_eq!(current, stored, "{path}"),
    }
}

#[test]
fn json_report_keeps_its_fields() {
    let project = copy_stored_files();
    project.run_shell("accsim run stale.f90 --report current.json").assert_status(1);
    assert_has_fields(&project.read_json("current.json"), &project.read_json("stale.json"), "report");
}
