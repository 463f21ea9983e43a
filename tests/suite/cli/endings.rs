//! Every termination reports its cause and preserves the output and findings.

use std::process::{Child, Stdio};
use std::time::Duration;

use super::{RESOURCE_LIMITS, STALE_HOST_PROGRAM};
use crate::project::{ACCSIM, CommandResult, Project};

fn run_with_limits(program: &str, flags: &str) -> (CommandResult, serde_json::Value) {
    let project = Project::new(&[("a.f90", &format!("print *, 'before'\n{program}"))]);
    let result = project.run_shell(&format!("{RESOURCE_LIMITS}; timeout 120 accsim run a.f90 --report r.json {flags}"));
    assert!(result.stdout.starts_with(" before\n"), "{result:?}");
    (result, project.read_json("r.json"))
}

#[test]
fn limit_errors_name_the_flag_and_position() {
    let recursion = "call f(1)\ncontains\nrecursive subroutine f(n)\ncall f(n + 1)\nprint *, n\nend subroutine\nend\n";
    let leak = "block\nreal, pointer :: p(:)\ndo\nallocate(p(1000000))\nend do\nend block\nend\n";
    for (program, flags, flag, position) in [
        (recursion, "", "--max-call-depth", "a.f90:"),
        (recursion, "--max-call-depth 30", "more than 30 deep", "times at a.f90:5:1"),
        (leak, "--max-memory 50MB", "--max-memory", "a.f90:5:"),
        ("do\nend do\nend\n", "--time-limit 0.2", "--time-limit", "a.f90:"),
    ] {
        let (result, report) = run_with_limits(program, flags);
        assert!(
            result
                .assert_status(4)
                .assert_stderr_contains(flag)
                .assert_stderr_contains(position)
                .stderr
                .lines()
                .count()
                < 30
        );
        assert_eq!((&report["outcome"], &report["exit_code"]), (&"limit".into(), &4.into()));
    }
}

#[test]
fn time_limit_cancels_long_operations() {
    for statements in [
        "1 goto 1",
        "n = huge(n)\n!$acc parallel num_gangs(n)\n!$acc end parallel",
        "call sleep(1000)",
        "call execute_command_line('exec sleep 1000')",
        "call execute_command_line('exec sleep 1000 >&- 2>&-')",
        "print '(2000000000(2000000000(tl1)), i1)', 1",
        "print '(2000000000(2000000000()), i1)', 1",
        "allocate(a(1500, 1500), source=1.)\na = matmul(matmul(matmul(a, a), a), a)\nstop 9",
        "allocate(a(4000, 4000))\ndo\n!$acc data copy(a)\n!$acc end data\nend do",
    ] {
        let program = format!("block\nreal, allocatable :: a(:, :)\n{statements}\nend block\nend\n");
        run_with_limits(&program, "--time-limit 0.2")
            .0
            .assert_status(4)
            .assert_stderr_contains("--time-limit")
            .assert_stderr_contains("a.f90:");
    }
}

#[test]
fn blocked_read_ends_at_the_time_limit() {
    let project = Project::new(&[
        ("unit.f90", "read(*, *, iostat=k) n\nprint *, n\nend\n"),
        ("file.f90", "read(9, *) n\nprint *, n\nend\n"),
    ]);
    // The shell holds the pipe open, with half a line in it.
    let stalled = "rm -f fort.9; mkfifo fort.9; exec 3<>fort.9; printf 12 >&3";
    for name in ["unit.f90", "file.f90"] {
        project
            .run_shell(&format!("{stalled}; accsim run {name} --time-limit 0.2 <&3"))
            .assert_status(4)
            .assert_stderr_contains(&format!("{name}:1:"));
    }
    assert_eq!(
        project.run_shell("(printf 12; sleep 0.5; echo 34) | accsim run unit.f90").expect_clean_stdout(),
        "1234"
    );
}

#[test]
fn blocked_fifo_open_ends_at_the_time_limit() {
    let project = Project::new(&[("a.f90", "open(9, action='read', iostat=k)\nread(9, *) n\nprint *, n\nend\n")]);
    project
        .run_shell("mkfifo fort.9; accsim run a.f90 --time-limit 0.2")
        .assert_status(4)
        .assert_stderr_contains("a.f90:1:");
    assert_eq!(project.run_shell("(sleep 0.5; echo 12 > fort.9) & accsim run a.f90").expect_clean_stdout(), "12");
}

#[test]
fn memory_limit_bounds_all_allocations() {
    for statements in [
        "real, save :: huge_global(100000, 100000)\nhuge_global(k, k) = 1\nprint *, huge_global(1, k)",
        "real :: automatic(n, n)\nautomatic(k, k) = 1\nprint *, automatic(1, k)",
        "s = repeat('ab', n)",
        "s = 'a'\ndo\ns = s // s\nend do",
        "print *, sum(spread([1, 2], 1, n))",
        "print *, sum([(i, i = 1, n)])",
        "write(*, '(2000000000x, i1)', iostat=i) 1",
        "open(9, status='scratch')\ndo\nwrite(9, '(1000000x, i1)', advance='no') 1\nend do",
        "open(9, status='scratch', access='direct', recl=n)\nwrite(9, rec=1) 1",
        "open(9, file='/dev/zero')\nread(9, *) i",
    ] {
        let program = format!("n = huge(n)\nk = 1\nblock\ncharacter(:), allocatable :: s\nblock\n{statements}\n");
        let (result, _) = run_with_limits(&(program + "end block\nend block\nend\n"), "--max-memory 4MB");
        result.assert_status(4).assert_stderr_contains("--max-memory").assert_stderr_contains("a.f90:");
    }
}

/// Uses the library, because the binary's limit is almost all physical memory.
#[test]
fn resident_memory_limit_ends_the_run() {
    let program =
        accsim::Program::parse("a.mlir", "func.func @main() {\ncf.br ^again\n^again:\ncf.br ^again\n}").unwrap();
    let options = accsim::Options {
        max_resident: Some(1 << 20),
        time_limit: Some(Duration::from_secs(60)),
        ..Default::default()
    };
    let (report, _) = program.run(&options);
    assert!(report.exit_code == 4 && report.error.unwrap().message.contains("own memory"));
}

#[test]
fn oversized_allocation_reports_the_hard_limit() {
    let program = "block\nreal, pointer :: p(:)\nallocate(p(5000000000_8))\nend block\nend\n";
    run_with_limits(program, "--max-memory 1TB")
        .0
        .assert_status(4)
        .assert_stderr_contains("up to 16 GiB")
        .assert_stderr_contains("a.f90:4:");
}

#[test]
fn unbounded_types_and_attributes_are_rejected() {
    let aliases = |sign: char, first: &str, [open, close]: [&str; 2]| {
        let doubled = (0..60).map(|n| format!("{sign}a{} = {open}{sign}a{n}, {sign}a{n}{close}\n", n + 1));
        format!("{sign}a0 = {first}\n{}", doubled.collect::<String>())
    };
    let deep = |open: &str, close: &str| format!("{}i32{}", open.repeat(100_000), close.repeat(100_000));
    for (aliases, operand, status, cause) in [
        (String::new(), deep("tuple<", ">"), 4, "--max-nesting"),
        (String::new(), format!("i32 {{x = {}}}", deep("[", "]")), 4, "--max-nesting"),
        (String::new(), "!fir.type<t{a:!fir.type<t>}>".into(), 2, "contains itself"),
        (aliases('!', "i32", ["tuple<", ">"]), "!a60".into(), 2, "the type `tuple<"),
        (aliases('#', "[1]", ["[", "]"]), "i32 {x = #a60}".into(), 2, "aliases expand"),
    ] {
        let text = format!("{aliases}func.func @main() {{\n%a = fir.alloca {operand}\nreturn\n}}\n");
        Project::new(&[("a.mlir", &text)])
            .run_shell(&format!("{RESOURCE_LIMITS}; accsim run a.mlir"))
            .assert_status(status)
            .assert_stderr_contains(cause);
    }
}

#[test]
fn allocation_failure_sets_stat_or_reports_a_limit() {
    let program = |stat| {
        format!("block\nreal, allocatable :: a(:)\nallocate(a(2000000000){stat})\nprint *, k /= 0\nend block\nend\n")
    };
    assert_eq!(run_with_limits(&program(", stat=k"), "").0.expect_clean_stdout(), "before T");
    run_with_limits(&program(""), "").0.assert_status(4).assert_stderr_contains("--max-memory");
}

#[test]
fn deep_nesting_exceeds_the_limit() {
    let nest =
        format!("func.func @main() {{\n{}{}return\n}}\n", "acc.serial {\n".repeat(300), "acc.yield\n}\n".repeat(300));
    let project = Project::new(&[("a.mlir", &nest)]);
    project
        .run_shell(&format!("{RESOURCE_LIMITS}; accsim run a.mlir"))
        .assert_status(4)
        .assert_stderr_contains("--max-nesting");
    project.run_shell(&format!("{RESOURCE_LIMITS}; accsim run a.mlir --max-nesting 1000")).assert_status(0);
    project
        .run_shell("accsim run a.mlir --max-nesting 1000 --max-call-depth 99999999999999")
        .assert_status(4)
        .assert_stderr_contains("lower --max-call-depth");
}

#[test]
fn program_error_reports_its_line() {
    for statement in ["print *, 1 / k", "print *, a(k + 3)", "print f, k"] {
        let program =
            format!("block\ninteger :: k = 0, a(2) = 1\ncharacter(4) :: f = '(q5)'\n{statement}\nend block\nend\n");
        let (result, report) = run_with_limits(&program, "");
        result.assert_status(1).assert_stderr_contains("a.f90:5:");
        assert_eq!(report["outcome"], "stopped");
    }
}

#[test]
fn undefined_routine_fails_only_when_called_without_a_stub() {
    let program = "if (command_argument_count() > 0) call nf_open(k)\nprint *, 'done'\nend\n";
    let project = Project::new(&[("a.f90", program), ("stub.f90", "subroutine nf_open(k)\nk = 0\nend\n")]);
    assert_eq!(project.run_shell("accsim run a.f90").expect_clean_stdout(), "done");
    project
        .run_shell("accsim run a.f90 -- x")
        .assert_status(3)
        .assert_stderr_contains("a.f90:1:")
        .assert_stderr_contains("stub: `subroutine nf_open");
    assert_eq!(project.run_shell("accsim run a.f90 stub.f90 -- x").expect_clean_stdout(), "done");
}

/// Starts a run, and sends it a signal once it has made the file `ready`.
fn run_until_signal(project: &Project, flags: &[&str], signal: &str) -> CommandResult {
    std::fs::create_dir(project.get_path("tmp")).unwrap();
    let mut command = project.create_command(ACCSIM);
    command.args(["run", "a.f90", "--report", "r.json"]).args(flags).env("TMPDIR", project.get_path("tmp"));
    let mut child: Child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    while !project.get_path("ready").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    project.run_shell(&format!("kill -{signal} {}", child.id()));
    let result = child.wait_with_output().unwrap().into();
    assert_eq!(
        (project.read_json("r.json")["outcome"].as_str(), project.list_directory("tmp")),
        (Some("interrupted"), vec![]),
        "{result:?}"
    );
    result
}

#[test]
fn signal_preserves_output_and_findings() {
    for (wait, signal, status) in [
        ("do\nend do", "INT", 130),
        ("call sleep(1000)", "INT", 130),
        ("do\nend do", "TERM", 143),
        ("read *, k", "TERM", 143),
    ] {
        let program = STALE_HOST_PROGRAM
            .replace("!$acc end data", &format!("!$acc end data\nprint *, 'last'\nopen(9, file='ready')\n{wait}"));
        let project = Project::new(&[("a.f90", &program)]);
        let result =
            run_until_signal(&project, &[], signal).assert_status(status).assert_stderr_contains("interrupted");
        assert!(result.stdout.ends_with("last\n") && !result.stderr.contains("program-error"), "{result:?}");
        assert_eq!(project.read_json("r.json")["findings"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn signal_terminates_flang() {
    let project = Project::new(&[("a.f90", "end\n")]);
    let flang = project.write_script("slow", r#"cd "$(dirname "$0")"; echo $$ > pid; mv pid ready; exec sleep 600"#);
    run_until_signal(&project, &["--flang", flang.to_str().unwrap()], "TERM").assert_status(143);
    assert!(!std::path::Path::new("/proc").join(project.read_file("ready").trim()).exists());
}

#[test]
fn closed_stdout_ends_the_run_without_a_message() {
    let endless = "real :: a(4) = 1\ndo\n!$acc data copy(a)\nif (command_argument_count() == 0) print *, 1\n!$acc end data\nend do\nend\n";
    let project = Project::new(&[("a.f90", endless)]);
    let result = project.run_shell("accsim run a.f90 --report r.json | head -1").assert_status(141);
    assert_eq!((result.stderr.as_str(), project.read_json("r.json")["outcome"].as_str()), ("", Some("interrupted")));
    project.run_shell("accsim run a.f90 --trace -- quiet 2>&1 | head -1").assert_status(141);
}

#[test]
fn output_that_cannot_be_written_is_an_error() {
    let project = Project::new(&[("a.f90", "print *, 1\nend\n"), ("b.mlir", "func.func @main() { return }")]);
    project.run_shell("accsim run a.f90 > /dev/full").assert_status(2).assert_stderr_contains("No space left");
    project.run_shell("accsim explain > /dev/full").assert_status(2).assert_stderr_contains("No space left");
    for flag in ["--report", "--sarif", "--timeline"] {
        project
            .run_shell(&format!("accsim run a.f90 {flag} /dev/full"))
            .assert_status(2)
            .assert_stderr_contains("No space left");
        assert_eq!(
            project
                .run_shell(&format!("accsim run a.f90 {flag} absent/out"))
                .assert_status(2)
                .assert_stderr_contains("absent/out")
                .stdout,
            ""
        );
    }
    project
        .run_shell("accsim run --report a.f90 b.mlir")
        .assert_status(2)
        .assert_stderr_contains("it is a source file");
    project
        .run_shell("accsim run --report ./b.mlir b.mlir")
        .assert_status(2)
        .assert_stderr_contains("it is a source file");
    assert_eq!(project.run_shell("accsim run b.mlir && accsim run a.f90").expect_clean_stdout(), "1");
}

#[test]
fn corrupt_or_unwritable_cache_does_not_fail_the_run() {
    let project = Project::new(&[("a.f90", "use openacc\nprint *, 1\nend\n")]);
    let together = "for i in 1 2 3; do accsim run a.f90 --cache cache & done; wait";
    assert_eq!(project.run_shell(together).expect_clean_stdout(), "1 1 1");
    assert_eq!(
        project.run_shell("truncate --size 9 cache/* && accsim run a.f90 --cache cache").expect_clean_stdout(),
        "1"
    );
    assert_eq!(project.run_shell("accsim run a.f90 --cache a.f90/cache").expect_clean_stdout(), "1");
    assert_eq!(project.list_directory(""), ["a.f90", "cache"]);
}
