//! JSON and SARIF reports.

use super::STALE_HOST_PROGRAM;
use crate::project::{Project, assert_snapshot};

#[test]
fn json_report_matches_snapshot() {
    let project =
        Project::new(&[("a.f90", &STALE_HOST_PROGRAM.replace("print *, a(3)", "do i = 3, 4\nprint *, a(i)\nend do"))]);
    project.run_shell("accsim run a.f90 --report r.json").assert_status(1).assert_stderr_contains("met 2 times");
    assert_snapshot("report.json.txt", &project.read_file("r.json"));
}

#[test]
fn sarif_has_required_code_scanning_fields() {
    let project = Project::new(&[("src/a é.f90", STALE_HOST_PROGRAM)]);
    project.run_shell("accsim run ./src/*.f90 --sarif r.sarif").assert_status(1);
    let log = project.read_json("r.sarif");
    assert_eq!(log["version"], "2.1.0");
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    let results = &log["runs"][0]["results"];
    assert!(rules.iter().any(|rule| rule["id"] == results[0]["ruleId"]));
    for (rule, field) in
        rules.iter().flat_map(|rule| ["shortDescription", "fullDescription", "help"].map(|field| (rule, field)))
    {
        assert!(
            (1..=if field == "help" { usize::MAX } else { 1024 })
                .contains(&rule[field]["text"].as_str().unwrap().len())
        );
    }
    assert_snapshot("results.sarif.txt", &format!("{results:#}\n"));

    project.run_shell("accsim run absent.f90 --sarif r.sarif").assert_status(2);
    assert_eq!(project.read_json("r.sarif")["runs"][0]["invocations"][0]["executionSuccessful"], false);
}
