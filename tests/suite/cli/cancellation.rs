//! Signals and `--time-limit` end a run that is blocked, and the processes that it started.

use super::{STALE_HOST_PROGRAM, WAIT_UNTIL_READY};
use crate::project::Project;

/// Opens the FIFO `pipe`, which nothing reads, and fills it.
const FILL_PIPE: &str = "mkfifo pipe; exec 3<>pipe; dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2>/dev/null";
/// Turns a hang into exit status 137.
const TIMEOUT: &str = "timeout --signal KILL 60";

#[test]
fn a_full_pipe_does_not_delay_a_timeout_or_a_signal() {
    for (statements, arguments) in [
        ("do\nprint *, 1\nend do", "> pipe"),
        ("print *, 1", "> pipe"),
        ("do\nwrite(0, *) 1\nend do", "2> pipe"),
        ("do\n!$acc data copy(x)\n!$acc end data\nend do", "--trace &> pipe"),
        ("open(8, file='pipe', action='write')\ndo\nwrite(8, *, iostat=k) 1\nend do", ""),
        ("call execute_command_line('yes')", "> pipe"),
    ] {
        let program = format!("x = 1\nopen(9, file='ready')\n{statements}\nend\n");
        for (flags, signal, status, outcome) in
            [("--time-limit 0.2", ":", 4, "limit"), ("", "kill $!", 143, "interrupted")]
        {
            let project = Project::new(&[("a.f90", &program)]);
            let run = format!("{TIMEOUT} accsim run a.f90 --report r.json {flags} {arguments}");
            project
                .run_shell(&format!("{FILL_PIPE}; {run} & {WAIT_UNTIL_READY}; {signal}; wait $!"))
                .assert_status(status);
            assert_eq!(project.read_json("r.json")["outcome"], outcome, "{statements}");
        }
    }
}

#[test]
fn a_full_pipe_does_not_lose_a_finding() {
    let project = Project::new(&[("a.f90", &STALE_HOST_PROGRAM.replace("print", "print *, 0\nprint"))]);
    project
        .run_shell(&format!("{FILL_PIPE}; {TIMEOUT} accsim run a.f90 --report r.json --time-limit 1 &> pipe"))
        .assert_status(4);
    assert_eq!(project.read_json("r.json")["findings"][0]["kind"], "stale-host");
}

#[test]
fn a_slow_reader_receives_all_output() {
    let project = Project::new(&[("a.f90", "open(9, file='ready')\nprint '(i9)', (i, i = 1, 30000)\nend\n")]);
    let reader = "until [ -e ready ]; do sleep 0.01; done; sleep 1; tr -d ' ' | cmp - <(seq 30000)";
    project.run_shell(&format!("(accsim run a.f90; touch ready) | ({reader})")).assert_status(0);
}

#[test]
fn a_signal_ends_a_suite_whose_output_is_blocked() {
    let project = Project::new(&[("a.f90", "end\n")]);
    project.write_file("b.f90", "call execute_command_line('touch \"$PROJECT/ready\"')\ndo\nend do\nend\n");
    let run = format!("PROJECT=$PWD {TIMEOUT} accsim test . -j1 --report r.json > pipe");
    project.run_shell(&format!("{FILL_PIPE}; {run} & {WAIT_UNTIL_READY}; kill $!; wait $!")).assert_status(143);
    assert_eq!(project.read_json("r.json")["not_run"], 1);
}

/// A process holds the lock on the file `lock` for as long as it lives.
#[test]
fn the_descendants_of_shell_commands_end_with_a_cancelled_run() {
    let holder = "flock lock sh -c \"touch ready; sleep 100\"";
    for statements in [
        format!("call execute_command_line('{holder}; true')"),
        format!("call execute_command_line('{holder} >/dev/null 2>&1 &')\ncall sleep(100)"),
    ] {
        for (flags, signal, status) in [("--time-limit 1", ":", 4), ("", "kill $!", 143), ("", "kill -KILL $!", 137)] {
            let project = Project::new(&[("a.f90", &format!("{statements}\nend\n"))]);
            project
                .run_shell(&format!("accsim run a.f90 {flags} & {WAIT_UNTIL_READY}; {signal}; wait $!"))
                .assert_status(status);
            project.run_shell("flock --timeout 30 lock true").assert_status(0);
        }
    }
}

#[test]
fn a_background_command_outlives_a_run_that_ends_normally() {
    let project = Project::new(&[]);
    let script =
        format!("mkfifo input output; accsim run a.f90; {TIMEOUT} tee input <<< 7 > /dev/null & {TIMEOUT} cat output");
    project.write_file("a.f90", "call execute_command_line('exec >/dev/null 2>&1; cat input > output &')\nend\n");
    assert_eq!(project.run_shell(&script).expect_clean_stdout(), "7");
}
