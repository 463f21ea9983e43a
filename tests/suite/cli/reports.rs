//! How report files are written.

use super::{STALE_HOST_PROGRAM, WAIT_UNTIL_READY};
use crate::project::Project;

const ENDLESS: &str = "call execute_command_line('touch \"$PROJECT/ready\"')\ndo\nend do\nend\n";

#[test]
fn a_killed_command_leaves_the_previous_reports() {
    for command in ["run a.f90 --timeline third", "test a.f90 --junit third"] {
        let project = Project::new(&[("a.f90", ENDLESS), ("first", "1"), ("second", "2"), ("third", "3")]);
        let run = format!("PROJECT=$PWD TMPDIR=$PWD/tmp accsim {command} --report first --sarif second");
        project.run_shell(&format!("mkdir tmp; {run} & {WAIT_UNTIL_READY}; kill -KILL $!; wait $!")).assert_status(137);
        assert_eq!(["first", "second", "third"].map(|name| project.read_file(name)), ["1", "2", "3"]);
        assert_eq!(project.list_directory(""), ["a.f90", "first", "ready", "second", "third", "tmp"]);
    }
}

#[test]
fn a_duplicate_interrupt_leaves_complete_reports_with_skipped_tests() {
    let project = Project::new(&[("a.f90", "end\n"), ("b.f90", ENDLESS), ("c.f90", "end\n")]);
    let run = "PROJECT=$PWD accsim test . -j1 --junit r.xml --report r.json --sarif r.sarif";
    project
        .run_shell(&format!("{run} & {WAIT_UNTIL_READY}; for i in {{1..200}}; do kill -INT $!; done; wait $!"))
        .assert_status(130);
    let junit = project.read_file("r.xml");
    assert!(junit.contains(r#"tests="3""#) && junit.contains("b.f90") && junit.contains("c.f90"), "{junit}");
    assert_eq!(junit.matches("<skipped").count(), 2);
    assert_eq!(project.read_json("r.json")["not_run"], 2);
    assert_eq!(project.read_json("r.sarif")["runs"][0]["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn a_report_follows_links_and_keeps_permissions() {
    let project = Project::new(&[("a.f90", STALE_HOST_PROGRAM), ("old/r.json", "")]);
    let links = "chmod 640 old/r.json; ln -s old/r.json link; ln -s new.sarif old/dangling";
    project.run_shell(&format!("{links}; accsim run a.f90 --report link --sarif old/dangling")).assert_status(1);
    assert_eq!(project.read_json("old/r.json")["exit_code"], 1);
    assert_eq!(project.read_json("old/new.sarif")["version"], "2.1.0");
    assert_eq!(
        project.run_shell("test -L link && test -L old/dangling && stat -c %a old/r.json").expect_clean_stdout(),
        "640"
    );
}

#[test]
fn a_report_can_go_to_standard_output_or_a_fifo() {
    let project = Project::new(&[("a.f90", "print *, 7\nend\n")]);
    for script in [
        "accsim run a.f90 --report /dev/stdout --sarif /dev/null --timeline /dev/null",
        "accsim run a.f90 --report /dev/stdout > output; cat output",
        "mkfifo fifo; accsim run a.f90 --report fifo & cat fifo; test -p fifo",
    ] {
        let words = project.run_shell(script).expect_clean_stdout();
        let report: serde_json::Value = serde_json::from_str(words.strip_prefix("7 ").unwrap()).unwrap();
        assert_eq!(report["outcome"], "exited");
    }
}

#[test]
fn an_output_that_is_another_output_or_an_input_is_rejected() {
    let files = [("a.f90", "print *, 1\nend\n"), ("a.out", " 1\n"), ("b.mlir", "b"), ("k.inc", "k"), ("old", "old")];
    let project = Project::new(&files);
    project.run_shell("ln -s new link; ln old hard-link").assert_status(0);
    for (command, cause) in [
        ("run a.f90 --report new --sarif ./new", "two outputs"),
        ("run a.f90 --report new --timeline link", "two outputs"),
        ("run a.f90 --report /dev/stdout --sarif /dev/stdout", "two outputs"),
        ("test a.f90 --junit old --report hard-link", "two outputs"),
        ("test a.f90 --junit a.out", "input"),
        ("test . --shard 1/2 --junit b.mlir", "input"),
        ("run a.f90 --report k.inc", "source file"),
        ("run a.f90 --report old < old", "standard input"),
        ("run a.f90 --report old >> old", "redirected"),
    ] {
        assert_eq!(
            project.run_shell(&format!("accsim {command}")).assert_status(2).assert_stderr_contains(cause).stdout,
            ""
        );
    }
    assert!(files.iter().all(|(name, text)| project.read_file(name) == *text) && !project.get_path("new").exists());
}

#[test]
fn a_test_that_does_not_compile_is_a_notification_in_a_successful_invocation() {
    let project = Project::new(&[("a.f90", "x =\nend\n"), ("b.f90", STALE_HOST_PROGRAM)]);
    project.run_shell("accsim test . --sarif r.sarif").assert_status(1);
    let run = &project.read_json("r.sarif")["runs"][0];
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
    let notification = &run["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(notification["level"], "warning");
    assert!(notification["message"]["text"].as_str().unwrap().contains("a.f90"));
    assert_eq!(run["results"][0]["ruleId"], "stale-host");
}
