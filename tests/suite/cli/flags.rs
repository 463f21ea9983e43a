use super::STALE_HOST_PROGRAM;
use crate::project::Project;

const LEAK: &str = "real :: a(4) = 1\n!$acc enter data copyin(a)\nif (command_argument_count() > 0) stop 7\nend\n";

#[test]
fn only_errors_override_the_exit_status() {
    let project = Project::new(&[("stale.f90", STALE_HOST_PROGRAM), ("leak.f90", LEAK)]);
    assert_eq!(
        project
            .run_shell("accsim run stale.f90")
            .assert_status(1)
            .assert_stderr_contains("stale.f90:7:10")
            .stdout
            .trim(),
        "1."
    );
    project.run_shell("accsim run leak.f90 -- stop").assert_status(7);
    project.run_shell("accsim run leak.f90").assert_status(0).assert_stderr_contains("warning[leaked-mapping]");
    project
        .run_shell("accsim run leak.f90 --deny leaked-mapping")
        .assert_status(1)
        .assert_stderr_contains("error[leaked-mapping]");
}

#[test]
fn named_kind_overrides_all_in_allow_and_deny() {
    let project = Project::new(&[("a.f90", STALE_HOST_PROGRAM)]);
    for flags in ["--allow all", "--allow lost-write,stale-host", "--deny all --allow stale-host"] {
        assert_eq!(project.run_shell(&format!("accsim run a.f90 --report r.json {flags}")).expect_clean_stdout(), "1.");
        assert_eq!(project.read_json("r.json")["findings"], serde_json::json!([]));
    }
    project.run_shell("accsim run a.f90 --allow all --deny stale-host").assert_status(1);
    project.run_shell("accsim run a.f90 --allow stale-hots").assert_status(2).assert_stderr_contains("stale-host");
    project
        .run_shell("accsim run a.f90 --allow not-present")
        .assert_status(2)
        .assert_stderr_contains("cannot be allowed");
}

#[test]
fn a_comment_allows_its_kinds_on_one_line() {
    for (statement, status) in [
        ("print *, a(3) ! accsim: allow(uninitialized, stale-host)", 0),
        ("  !ACCSIM: ALLOW(stale-host)\nprint *, a(3)", 0),
        ("print *, a(3) ! accsim: allow(stale-device)", 1),
        ("print *, a(2) ! accsim: allow(stale-host)\nprint *, a(3)", 1),
        ("print *, a(3), '! accsim: allow(stale-host)'", 1),
    ] {
        let project = Project::new(&[("a.f90", &STALE_HOST_PROGRAM.replace("print *, a(3)", statement))]);
        assert_eq!(project.run_shell("accsim run a.f90").status, Some(status), "{statement}");
    }
}

#[test]
fn the_device_is_set_by_flags_and_the_environment() {
    let program = "use openacc\nk = acc_get_device_type()\n\
                   print *, acc_get_num_devices(acc_device_not_host), k == acc_device_host, acc_get_device_num(k), &\n\
                   acc_get_property(0, acc_device_current, acc_property_memory)\nend\n";
    let project = Project::new(&[("a.f90", program), ("stale.f90", STALE_HOST_PROGRAM)]);
    assert_eq!(
        project.run_shell("ACC_DEVICE_NUM=2 accsim run a.f90 --devices 3 --device-memory 2KiB").expect_clean_stdout(),
        "3 F 2 2048"
    );
    assert_eq!(project.run_shell("ACC_DEVICE_TYPE=HOST accsim run a.f90").expect_clean_stdout(), "1 T 0 0");
    assert_eq!(project.run_shell("accsim run a.f90 --devices 0").expect_clean_stdout(), "0 T 0 0");
    project.run_shell("ACC_DEVICE_NUM=1 accsim run a.f90").assert_status(2).assert_stderr_contains("no device 1");
    project.run_shell("ACC_DEVICE_TYPE=fpga accsim run a.f90").assert_status(2).assert_stderr_contains("nvidia");
    assert_eq!(project.run_shell("accsim run stale.f90 --shared-memory").expect_clean_stdout(), "2.");
    assert_eq!(project.run_shell("accsim run stale.f90 --no-batching"), project.run_shell("accsim run stale.f90"));
}

#[test]
fn flags_arguments_and_stdin_are_forwarded() {
    let program = "#include \"k.h\"\ncharacter(9) s\ncall get_command_argument(2, s)\nread *, i\n\
                   print *, K, N, kind(1.0), s, i\nend\n";
    let project = Project::new(&[("a.f90", program), ("inc/k.h", "#define K 5\n")]);
    let result = project.run_shell("echo 8 | accsim run -X -cpp a.f90 -I inc -DN=6 -fdefault-real-8 -- one --allow");
    assert_eq!(result.expect_clean_stdout(), "5 6 8 --allow 8");
}

#[test]
fn colour_follows_the_environment() {
    let project = Project::new(&[("a.f90", STALE_HOST_PROGRAM)]);
    for (setting, coloured) in [("", false), ("CLICOLOR_FORCE=1", true), ("CLICOLOR_FORCE=1 NO_COLOR=1", false)] {
        assert_eq!(project.run_shell(&format!("{setting} accsim run a.f90")).stderr.contains('\x1b'), coloured);
    }
}

#[test]
fn help_explain_and_completions_print_expected_text() {
    let project = Project::new(&[]);
    assert!(project.run_shell("accsim --help").expect_clean_stdout().contains("Examples: accsim run"));
    assert!(project.run_shell("accsim explain stale-host").expect_clean_stdout().contains("Right: program example"));
    assert_eq!(
        project.run_shell("accsim explain").stdout.lines().count(),
        <accsim::Kind as strum::VariantArray>::VARIANTS.len()
    );
    let complete = "source <(accsim completions bash); COMP_WORDS=(accsim run --tim) COMP_CWORD=2; \
                    _accsim accsim --tim run; echo ${COMPREPLY[@]}";
    assert_eq!(project.run_shell(complete).expect_clean_stdout(), "--timeline --time-limit");
}

#[test]
fn cli_reference_documents_every_flag() {
    let project = Project::new(&[]);
    let page = std::fs::read_to_string(crate::project::get_repository_path("docs/cli.md")).unwrap();
    let help = project.run_shell("accsim run --help; accsim test --help").expect_clean_stdout();
    for flag in help
        .split(|character: char| !character.is_ascii_alphabetic() && character != '-')
        .filter(|word| word.starts_with("--"))
    {
        assert!(page.contains(flag), "{flag}");
    }
}

#[test]
fn macros_are_defined_and_undefined_in_command_line_order() {
    let project = Project::new(&[("a.F90", "#ifdef X\nprint '(i0)', X\n#else\nprint '(i0)', 0\n#endif\nend\n")]);
    for (flags, expected) in [("-UX -DX", "1"), ("-DX -UX", "0"), ("-DX=2 -D X=3", "3"), ("-DX=2 -U X -DX=4", "4")] {
        assert_eq!(project.run_shell(&format!("accsim run a.F90 {flags}")).expect_clean_stdout(), expected);
        assert_eq!(
            project.run_shell(&format!("accsim-fc a.F90 {flags} -o app && ./app")).expect_clean_stdout(),
            expected
        );
        project.run_shell(&format!("echo {expected} > a.out; accsim test a.F90 {flags}")).assert_status(0);
    }
    assert_eq!(project.run_shell("accsim run a.F90 -X -DX=5 -UX -DX=6").expect_clean_stdout(), "6");
}
