//! `accsim-fc`, on the sample project and on the command lines of other builds.

use crate::project::{Project, get_repository_path};

/// Two steps of averaging, from 100 at the left edge.
const HEAT: &str = "  50.00  25.00   0.00   0.00\n";

fn copy_sample_project() -> Project {
    let project = Project::new(&[]);
    assert!(
        project
            .create_command("cp")
            .arg("-r")
            .arg(get_repository_path("examples/heat/."))
            .arg(".")
            .status()
            .unwrap()
            .success()
    );
    project
}

#[test]
fn make_builds_and_tests_the_sample() {
    let project = copy_sample_project();
    assert_eq!(project.run_shell("make -s check FC=accsim-fc").assert_status(0).stdout, HEAT);
    project
        .run_shell("rm solver.o; make -s check FC=accsim-fc CPPFLAGS=-DFORGET_UPDATE")
        .assert_status(2)
        .assert_stderr_contains("tests/heat.f90:10:");
    project.run_shell("ACCSIM_FLAGS=\"--allow stale-host --report 'a b.json'\" ./heat 2").assert_status(0);
    assert_eq!(project.read_json("a b.json")["outcome"], "exited");
    project.run_shell("ACCSIM_FLAGS=--absent ./heat 2").assert_status(2).assert_stderr_contains("--absent");
}

#[test]
fn cmake_builds_the_sample_and_ctest_tests_it() {
    let project = copy_sample_project();
    let test = |flags| {
        project.run_shell(&format!(
            "cmake -B build -DCMAKE_Fortran_COMPILER=accsim-fc {flags} && cmake --build build && ctest --test-dir build -V"
        ))
    };
    assert!(test("").assert_status(0).stdout.contains(HEAT));
    let failed = test("-DCMAKE_Fortran_FLAGS=-DFORGET_UPDATE -DBUILD_SHARED_LIBS=ON");
    assert!(failed.stdout.contains("error[stale-host]") && failed.status != Some(0), "{failed:?}");
}

#[test]
fn linking_extracts_only_referenced_archive_members() {
    let project = Project::new(&[
        ("main.f90", "call first\nend\n"),
        ("first.f90", "subroutine first\ncommon /c/ k\ncall show(k)\nend\n"),
        ("second.f90", "subroutine show(k)\nprint *, k\nend\n"),
        ("data.f90", "block data\ncommon /c/ k\ndata k /5/\nend\n"),
        ("a-second-main-with-a-long-name.f90", "print *, 'wrong'\nend\n"),
    ]);
    let build = "accsim-fc -c *.f90 && ar rcs libx.a second.o a-*.o first.o data.o && accsim-fc main.o libx.a -lm -o 'a b' && './a b'";
    assert_eq!(project.run_shell(build).expect_clean_stdout(), "5");
    project.run_shell("accsim-fc first.o").assert_status(2).assert_stderr_contains("no main program");
    project
        .run_shell("head -c 200 main.o > cut.o; accsim-fc cut.o")
        .assert_status(2)
        .assert_stderr_contains("truncated");
}

#[test]
fn flags_are_forwarded_ignored_or_reported() {
    let project = Project::new(&[("a.f90", "module m\nend\nprint *, kind(1.0), N\nend\n"), ("bad.f90", "x =\nend\n")]);
    assert_eq!(
        project
            .run_shell("accsim-fc -O3 -g -Wall -acc -gpu=cc80 -r8 -cpp -D N=3 -J mods a.f90 && ./a.out")
            .expect_clean_stdout(),
        "8 3"
    );
    assert_eq!(project.list_directory("mods"), ["m.mod"]);
    assert!(project.run_shell("accsim-fc -E -cpp -DN=77 a.f90").expect_clean_stdout().contains("77"));
    project
        .run_shell("accsim-fc -fsyntax-only -fnew-thing a.f90")
        .assert_status(0)
        .assert_stderr_contains("ignores `-fnew-thing`");
    project.run_shell("accsim-fc -E a.f90 > /dev/full").assert_status(2).assert_stderr_contains("No space left");
    project.run_shell("accsim-fc -c bad.f90").assert_status(2).assert_stderr_contains("bad.f90:1:");
    project
        .run_shell("accsim-fc a.f90 -o a.f90")
        .assert_status(2)
        .assert_stderr_contains("both an input and the output");
    project.run_shell("accsim-fc a.f90 -o").assert_status(2).assert_stderr_contains("needs a value");
    assert_eq!(project.list_directory(""), ["a.f90", "a.out", "bad.f90", "m.mod", "mods"]);
}

/// As CMake's Ninja generator does.
#[test]
fn separate_preprocessing_preserves_positions() {
    let project = Project::new(&[("a.F90", super::STALE_HOST_PROGRAM)]);
    project
        .run_shell("accsim-fc -E a.F90 > a-pp.f90 && accsim-fc a-pp.f90 && ./a.out")
        .assert_status(1)
        .assert_stderr_contains("a.F90:7:10");
}

#[test]
fn an_edited_preprocessed_file_or_a_changed_original_compiles_as_preprocessed() {
    let project = Project::new(&[("a.F90", "print *, 1\nend\n")]);
    for (edit, expected) in
        [("sed -i 's/, 1/, 2/' a-pp.f90", "2"), ("sed -i 's/, 1/, 3/' a.F90", "1"), ("rm a.F90", "3")]
    {
        let script = format!("accsim-fc -E a.F90 > a-pp.f90 && {edit} && accsim-fc a-pp.f90 && ./a.out");
        assert_eq!(project.run_shell(&script).expect_clean_stdout(), expected);
    }
}

#[test]
fn the_ninja_generator_keeps_positions_allow_comments_and_dependencies() {
    let long_line = format!("x = {}1\n", "1 + ".repeat(40));
    let statements = format!("{long_line}print *, a(2) ! accsim: allow(stale-host)\n{long_line}  print *, a(INDEX)");
    let project = Project::new(&[
        ("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(a Fortran)\nadd_executable(a a.F90)\n"),
        (
            "a.F90",
            &format!("#include \"index.h\"\n{}", super::STALE_HOST_PROGRAM.replace("print *, a(3)", &statements)),
        ),
        ("index.h", "#define INDEX 3\n"),
    ]);
    project.run_shell("cmake -G Ninja -B build -DCMAKE_Fortran_COMPILER=accsim-fc").assert_status(0);
    for variable in ["a(3)", "a(4)"] {
        project
            .run_shell("cmake --build build && ACCSIM_FLAGS='--report r.json' build/a")
            .assert_status(1)
            .assert_stderr_contains("a.F90:11:12");
        let findings = &project.read_json("r.json")["findings"];
        assert_eq!(findings.as_array().unwrap().len(), 1);
        assert_eq!(findings[0]["variable"], variable);
        project.write_file("index.h", "#define INDEX 4\n");
    }
}

#[test]
fn a_flag_that_changes_the_program_is_applied_or_reported() {
    let project = Project::new(&[("a.f90", "call show(N)\nend\n"), ("b.f90", "subroutine show(k)\nprint *, k\nend\n")]);
    project.run_shell("accsim-fc -c b.f90 && ar rcs libb.a b.o").assert_status(0);
    for flags in [
        "-Wp,-cpp,-DN=1,-UN,-DN=5 b.o",
        "-x f95-cpp-input -Xpreprocessor -DN=5 -Wl,-soname,liba.so,libb.a",
        "-cpp -DN=5 -Wl,-L.,-lb -Xlinker -rpath -Xlinker /lib -gpu=cc80,nomanaged -mllvm -x",
    ] {
        assert_eq!(project.run_shell(&format!("accsim-fc a.f90 {flags} && ./a.out")).expect_clean_stdout(), "5");
    }
    for flag in ["-gpu=managed", "-gpu=cc80,mem:unified", "-ta=tesla:managed", "-acc=multicore"] {
        project
            .run_shell(&format!("accsim-fc -c b.f90 {flag}"))
            .assert_status(0)
            .assert_stderr_contains(flag)
            .assert_stderr_contains("--shared-memory");
    }
    for flag in ["-m32", "-gpu=deepcopy", "-acc=sync", "-Wl,--wrap=show_"] {
        project
            .run_shell(&format!("accsim-fc -c b.f90 {flag}"))
            .assert_status(0)
            .assert_stderr_contains(flag.trim_start_matches("-Wl,"));
    }
}

#[test]
fn stdpar_offloads_concurrent_loops_with_the_selected_memory_model() {
    let loop_text = "do concurrent (i = 1:2)\n  values(i) = i\nend do\n";
    let mapped =
        format!("integer :: values(2) = 0\n!$acc enter data copyin(values)\n{loop_text}print *, values\nend\n");
    let routine = "use openacc\n".to_owned() + &mapped.replace("!$acc enter data copyin", "call acc_copyin");
    // Only shared memory gives the device the allocatable component.
    let nested = "type box\n  integer, allocatable :: values(:)\nend type\ntype(box) :: item\nitem%values = [0, 0]\n\
                  do concurrent (i = 1:2)\n  item%values(i) = i\nend do\nprint *, item%values\nend\n";
    let project = Project::new(&[("mapped.f90", &mapped), ("nested.f90", nested), ("routine.f90", &routine)]);
    let build_and_run = |arguments| project.run_shell(&format!("accsim-fc {arguments} && ./a.out"));
    build_and_run("mapped.f90 -gpu=cc80,nomanaged -stdpar").assert_status(1).assert_stderr_contains("stale-host");
    build_and_run("mapped.f90 -stdpar=gpu").assert_status(3).assert_stderr_contains("mapped.f90:2:");
    build_and_run("routine.f90 -stdpar=gpu").assert_status(3).assert_stderr_contains("routine.f90:3:");
    assert_eq!(project.run_shell("ACCSIM_FLAGS=--shared-memory ./a.out").expect_clean_stdout(), "1 2");
    assert_eq!(build_and_run("mapped.f90 -stdpar=gpu -gpu=mem:unified").expect_clean_stdout(), "1 2");
    assert_eq!(build_and_run("nested.f90 -stdpar=gpu").expect_clean_stdout(), "1 2");
    assert_eq!(build_and_run("nested.f90 -stdpar=multicore").expect_clean_stdout(), "1 2");
}
