//! Warnings about unchecked code.

use crate::project::{NO_OPENACC_WARNING, Project};

/// Each warning of a successful run without findings, as `LINE:COLUMN MESSAGE`. Each must be on standard error too.
fn collect_warnings(project: &Project, command: &str) -> Vec<String> {
    let result = project.run_shell(command).assert_status(0);
    let report = project.read_json("r.json");
    assert_eq!(report["findings"], serde_json::json!([]));
    let mut warnings = Vec::new();
    for warning in report["warnings"].as_array().into_iter().flatten() {
        let message = warning["message"].as_str().unwrap();
        assert!(result.stderr.contains(message), "{result:?}");
        warnings.push(format!("{}:{} {message}", warning["line"], warning["column"]));
    }
    assert_eq!(result.stderr.matches("warning: ").count(), warnings.len());
    warnings
}

#[test]
fn run_without_openacc_emits_a_warning() {
    let program = "use openacc\nn = command_argument_count()\nif (n == 1) call acc_wait_all\n\
                   if (n == 2) then\n!$acc serial\n!$acc end serial\nend if\nend\n";
    let project = Project::new(&[("a.f90", program)]);
    for (arguments, warning_count) in [("", 1), ("a", 0), ("a b", 0)] {
        let command = format!("accsim run a.f90 --deny all --report r.json -- {arguments}");
        assert_eq!(collect_warnings(&project, &command).len(), warning_count);
    }
    project
        .run_shell("accsim test a.f90")
        .assert_status(0)
        .assert_stderr_contains(&format!("a.f90: {NO_OPENACC_WARNING}"));
}

#[test]
fn an_openmp_target_directive_is_reported_unless_a_conditional_excludes_it() {
    let project = Project::new(&[
        (
            "a.F90",
            "!$acc wait\n!$omp parallel\n!$omp end parallel\n#ifdef OMP\n#include \"b.h\"\n#endif\n#if 0\n!$omp target\n#endif\nend\n",
        ),
        ("b.h", "\n  !$OMP  target teams\n!$omp end target teams\n"),
    ]);
    assert_eq!(collect_warnings(&project, "accsim run a.F90 --report r.json"), [""; 0]);
    let run = "accsim run a.F90 -DOMP --report r.json";
    // The second run is cached.
    for command in [run, run, "accsim-fc -c -DOMP a.F90 && accsim-fc a.o && ACCSIM_FLAGS='--report r.json' ./a.out"] {
        assert_eq!(
            collect_warnings(&project, command),
            ["2:3 this `omp target` is ignored, and its data mapping is not checked"]
        );
        assert_eq!(project.read_json("r.json")["warnings"][0]["file"], "b.h");
    }
}

#[test]
fn a_vendor_directive_is_ignored_with_a_warning() {
    let project = Project::new(&[("a.f90", "!$acc wait\n  !$acc compare(x, &\n!$acc y)\nend\n")]);
    let warnings = collect_warnings(&project, "accsim run a.f90 --report r.json");
    assert_eq!(warnings, ["2:3 this directive is ignored, because it is not OpenACC"]);
}

#[test]
fn a_fixed_form_directive_that_flang_ignores_or_truncates_is_reported() {
    let pad = |excess: &str| format!("{:72}{excess}", "c$acc wait");
    for (line, flags, expected) in [
        (
            "      !$acc wait".into(),
            "",
            Some("2:7 this fixed-form `!$acc` is ignored, because it does not start in column 1"),
        ),
        ("      !$acc wait".into(), "-ffree-form", None),
        (pad("async(1)"), "", Some("2:73 this fixed-form directive is truncated at column 72")),
        (pad("async(1)"), "-ffixed-line-length=132", None),
        (pad("MAIN0020"), "", None),
        (pad("! comment"), "", None),
        (format!("{:80}comment", "!$acc wait !"), "", None),
    ] {
        let project = Project::new(&[("a.f", &format!("!$acc wait\n{line}\n      end\n"))]);
        let warnings = collect_warnings(&project, &format!("accsim run a.f {flags} --report r.json"));
        assert_eq!(warnings, expected.as_slice(), "{line}");
    }
}
