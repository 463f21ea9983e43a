//! `accsim test`.

use super::STALE_HOST_PROGRAM;
use crate::project::Project;

/// Creates a file with `status='new'`, which requires a private working directory.
const PRIVATE: &str = "open(9, file='mine', status='new')\nread *, k\nprint '(i0)', k\nend\n";

fn create_suite() -> Project {
    Project::new(&[
        ("t/a-pass.f90", PRIVATE),
        ("t/a-pass.in", "4\n"),
        ("t/a-pass.out", "\u{feff}4\r\n"),
        ("t/b-output.f90", PRIVATE),
        ("t/b-output.in", "5\n"),
        ("t/b-output.out", "5\n<6>\n"),
        ("t/c-status.f90", "stop 3\nend\n"),
        ("t/d-finding.f90", STALE_HOST_PROGRAM),
        ("t/deep/e-invalid.F90", "x = \nend\n"),
        ("t/deep/f-unsupported.f90", "call absent\nend\n"),
        ("t/deep/g-limit.f90", "do\nprint *, 1\nend do\nend\n"),
        ("t/deep/h-pass.mlir", "func.func @main() { return }"),
        ("t/notes.txt", ""),
        ("t/.hidden/i.f90", ""),
    ])
}

#[test]
fn each_program_gets_a_verdict() {
    let project = create_suite();
    let result = project
        .run_shell("accsim test t --time-limit 1 --report r.json --junit r.xml --sarif r.sarif")
        .assert_status(1);
    let verdicts: Vec<_> = result.stdout.lines().filter_map(|line| line.split_whitespace().next()).collect();
    let expected =
        ["pass", "wrong-output", "wrong-status", "finding", "does-not-compile", "unsupported", "limit", "pass"];
    assert_eq!(verdicts[..8], expected, "{}", result.stdout);
    for text in
        [r#"line 2: expected "<6>", found the end"#, "exit status 3", "e-invalid.F90:1:", "8 programs: 2 pass, "]
    {
        assert!(result.stdout.contains(text), "{}", result.stdout);
    }

    let report = project.read_json("r.json");
    assert!(report["programs"].as_array().unwrap().iter().map(|program| &program["verdict"]).eq(expected.iter()));
    assert_eq!(
        (&report["totals"]["pass"], &report["programs"][3]["report"]["findings"][0]["line"]),
        (&2.into(), &7.into())
    );
    let junit = project.read_file("r.xml");
    assert!(
        junit.contains(r#"failures="3" errors="3""#) && junit.contains("&lt;6&gt;") && junit.contains("a(i) = 2"),
        "{junit}"
    );
    assert_eq!(project.read_json("r.sarif")["runs"][0]["results"][0]["ruleId"], "stale-host");
    assert_eq!(project.list_directory(""), ["r.json", "r.sarif", "r.xml", "t"]);
}

#[test]
fn test_command_accepts_run_flags_and_requires_programs() {
    let project = create_suite();
    assert!(
        project
            .run_shell("accsim test t/d-finding.f90 t/a-pass.f90 --allow all -j1")
            .expect_clean_stdout()
            .ends_with("2 programs: 2 pass")
    );
    project.run_shell("accsim test absent").assert_status(2).assert_stderr_contains("absent");
    project.run_shell("mkdir empty; accsim test empty").assert_status(2).assert_stderr_contains("found no");
}

#[test]
fn shards_cover_the_suite_once() {
    let project = Project::new(&[]);
    let names: Vec<_> = (0..5).map(|index| format!("./{index}.mlir")).collect();
    names.iter().for_each(|name| project.write_file(name, "func.func @main() { return }"));
    for parts in [2, 7] {
        let words = project
            .run_shell(&format!("for k in $(seq {parts}); do accsim test . --shard $k/{parts}; done"))
            .expect_clean_stdout();
        let mut run: Vec<_> = words.split(' ').filter(|word| word.ends_with(".mlir")).collect();
        run.sort_unstable();
        assert_eq!(run, names);
    }
    for shard in ["0/2", "3/2", "1"] {
        project
            .run_shell(&format!("accsim test . --shard {shard}"))
            .assert_status(2)
            .assert_stderr_contains("from 1 to N");
    }
}

#[test]
fn signal_preserves_completed_verdicts() {
    let project = Project::new(&[("a.f90", "end\n"), ("b.f90", "do\nend do\nend\n"), ("c.f90", "end\n")]);
    let result = project.run_shell(
        "mkdir tmp; TMPDIR=$PWD/tmp accsim test . -j1 --junit r.xml > out & until [ -s out ]; do sleep 0.01; done; \
         kill $!; wait $!",
    );
    assert_eq!((result.status, project.list_directory("tmp")), (Some(143), vec![]));
    assert!(
        project.read_file("out").ends_with("3 programs: 1 pass, 2 not run\n")
            && project.read_file("r.xml").contains("a.f90")
    );
}
