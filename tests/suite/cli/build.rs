//! `accsim build`, and the flags that build systems give the compilers.

use crate::project::Project;

#[test]
fn response_files_and_vendor_flags_change_the_language() {
    let project = Project::new(&[
        ("a b.f90", "print *, kind(1.0), kind(1), N\nend\n"),
        ("outer.rsp", "'a b.f90' @inner.rsp -tp px\n"),
        ("inner.rsp", "-Mpreprocess -DN=3"),
        ("cycle.rsp", "@cycle.rsp"),
    ]);
    for (flags, expected) in [("-Mr8 -Mi8", "8 8 3"), ("-real-size 64 -check bounds -warn -heap-arrays", "8 4 3")] {
        assert_eq!(
            project.run_shell(&format!("accsim-fc {flags} @outer.rsp && ./a.out")).expect_clean_stdout(),
            expected
        );
    }
    project.run_shell("accsim-fc @cycle.rsp").assert_status(2).assert_stderr_contains("includes itself");
    project.run_shell("accsim-fc @absent").assert_status(2).assert_stderr_contains("response file `absent`");
    let queries = project.run_shell("accsim-fc --version; accsim-c++ --version; accsim-cc -dumpversion");
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(
        queries.stdout,
        format!("accsim-fc {version} (for flang version 22)\naccsim-c++ {version} (for clang version 22)\n22\n")
    );
}

#[test]
fn a_source_with_another_suffix_needs_its_language() {
    let project = Project::new(&[("a.txt", "print *, 7\nEnd Program\n")]);
    for command in ["accsim run a.txt", "accsim-fc -c a.txt", "accsim-fc a.txt"] {
        project.run_shell(command).assert_status(2).assert_stderr_contains("`a.txt` looks like Fortran");
    }
    assert_eq!(project.run_shell("accsim-fc -x f95 a.txt && ./a.out").expect_clean_stdout(), "7");
    project.run_shell("echo 'int main() { int new = 5; return new; }' | accsim-cxx -x c - && ./a.out").assert_status(5);
    project.run_shell("accsim-cc -x ada a.txt").assert_status(2).assert_stderr_contains("`-x ada`");
}

#[test]
fn dependency_rules_list_the_included_files() {
    let project = Project::new(&[
        ("a.c", "#include <stddef.h>\n#include <openacc.h>\n#include \"b c.h\"\n"),
        ("include/b c.h", ""),
        ("d.F90", "include 'e.inc'\nend\n"),
        ("e.inc", ""),
    ]);
    project
        .run_shell("accsim-cc -Iinclude -MMD -MP -c a.c -o x.o && accsim-fc -c d.F90 -MD -MT 'p q' -MF rule")
        .assert_status(0);
    assert_eq!(project.read_file("x.d"), "x.o: a.c \\\n  include/b\\ c.h\ninclude/b\\ c.h:\n");
    assert_eq!(project.read_file("rule"), "p q: d.F90 \\\n  e.inc\n");
    let rule = project.run_shell("accsim-cc -Iinclude -M a.c").expect_clean_stdout();
    assert!(rule.starts_with("a.o: a.c") && rule.contains("/stddef.h") && !rule.contains("openacc.h"), "{rule}");
}

#[test]
fn a_makefile_that_names_other_compilers_builds_with_accsim() {
    let project = Project::new(&[
        ("Makefile", "FC = mpif90\nall:\n\tg++ -c one.c\n\t$(FC) main.f90 two.c one.o\n\t./a.out\n"),
        ("main.f90", super::STALE_HOST_PROGRAM),
        ("one.c", "template <int N> int get_value() { return N; }\n"),
        ("two.c", "int new;\n"),
    ]);
    project.run_shell("accsim build make").assert_status(2).assert_stderr_contains("error[stale-host]");
    assert!(project.run_shell("accsim build sh -c '$CXX --version'").expect_clean_stdout().starts_with("accsim-c++"));
    project.run_shell("accsim build absent").assert_status(2).assert_stderr_contains("cannot run `absent`");
}

#[test]
fn only_a_routine_that_a_program_of_one_file_always_uses_is_a_link_error() {
    let project = Project::new(&[
        ("always.f90", "call outer\nend\nsubroutine outer\ncall absent\nend\n"),
        ("rarely.f90", "if (command_argument_count() > 0) call absent\nend\n"),
        ("address.c", "int absent(void);\nint main(int count) { return ((int *)&absent)[count]; }\n"),
        ("system.c", "int fork(void);\nint main(void) { return fork(); }\n"),
        ("other.c", "int other;\n"),
    ]);
    for command in ["accsim-fc always.f90", "accsim-cc address.c"] {
        project.run_shell(command).assert_status(2).assert_stderr_contains("undefined reference to `absent`");
    }
    project.write_file("blas.f90", "x = 2\ncall sscal(1, 3.0, x, 1)\nstop nint(x)\nend\n");
    project.run_shell("accsim-fc blas.f90 /usr/lib/*/libblas.a && ./a.out").assert_status(6);
    project.run_shell("accsim-fc rarely.f90 && ./a.out").assert_status(0);
    for command in ["accsim-fc always.f90 other.c", "accsim-cc system.c"] {
        project.run_shell(&format!("{command} && ./a.out")).assert_status(3);
    }
}

#[test]
fn cmake_finds_packages_and_installs_with_the_toolchain_file() {
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(p Fortran)\n\
        foreach(package OpenACC OpenMP BLAS)\nfind_package(${package} REQUIRED)\nendforeach()\n\
        add_library(scale SHARED scale.f90)\ntarget_link_libraries(scale BLAS::BLAS)\nadd_executable(app main.f90)\n\
        target_link_libraries(app scale OpenACC::OpenACC_Fortran OpenMP::OpenMP_Fortran)\ninstall(TARGETS app scale)\n";
    let project = Project::new(&[
        ("CMakeLists.txt", lists),
        ("scale.f90", "subroutine triple(x)\ncall sscal(1, 3.0, x, 1)\nend\n"),
        ("main.f90", "x = 1\n!$ x = 2\ncall triple(x)\nstop nint(x)\nend\n"),
    ]);
    let configure = "accsim build cmake -G Ninja -B build -DBLA_VENDOR=Generic -DCMAKE_INSTALL_PREFIX=prefix";
    project.run_shell(&format!("{configure} && ninja -C build install/strip && prefix/bin/app")).assert_status(6);
}
