//! `accsim-cc` and `accsim-cxx`, and the errors in C source.

use crate::project::Project;

const SCALE_C: &str = "\
void scale(int count, double *values) {
#pragma acc parallel loop CLAUSE(values[0:count])
    for (int i = 0; i < count; i++) values[i] *= FACTOR;
}
";

const MAIN_FORTRAN: &str = "\
interface
  subroutine scale(count, values) bind(c)
    integer, value :: count
    real(8) :: values(*)
  end
end interface
real(8) :: a(2) = [1, 2]
call scale(2, a)
print *, nint(a)
end
";

#[test]
fn objects_of_c_link_with_those_of_fortran() {
    let project = Project::new(&[("scale.c", SCALE_C), ("main.f90", MAIN_FORTRAN), ("factor.h", "#define FACTOR 3\n")]);
    let build = |clause: &str| {
        project.run_shell(&format!(
            "accsim-cc -O2 -acc -std=c11 -include factor.h -DCLAUSE={clause} -c scale.c && accsim-fc main.f90 scale.o && ./a.out"
        ))
    };
    assert_eq!(build("copy").expect_clean_stdout(), "3 6");
    build("copyin").assert_status(1).assert_stderr_contains("stale-host").assert_stderr_contains("scale.c:2:");
    let run = "accsim run main.f90 scale.c -DCLAUSE=copy -DFACTOR=2 -X -std=c99 -fbackslash";
    assert_eq!(project.run_shell(run).expect_clean_stdout(), "2 4");
}

#[test]
fn underscore_convention_passes_the_lengths_of_strings_last() {
    let fortran =
        "call show('ab', 7, 'cde')\nend\nsubroutine echo(text, k)\ncharacter(*) text\nprint *, text, k\nend\n";
    let c = "void echo_(const char *, int *, long);\n\
        void show_(char *a, int *k, char *b, long a_length, long b_length) { echo_(a, k, a_length); echo_(b, k, b_length); }\n";
    let project = Project::new(&[("main.f90", fortran), ("show.c", c)]);
    project.write_file("later.f90", "subroutine show\nend\n");
    let script =
        "accsim-fc -c show.c later.f90 && ar rcs libshow.a show.o later.o && accsim-fc main.f90 -L. -lshow && ./a.out";
    assert_eq!(project.run_shell(script).expect_clean_stdout(), "ab 7 cde 7");
}

#[test]
fn cmake_builds_c_and_cxx() {
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(p C CXX)\nadd_library(scale scale.c)\n\
        target_compile_definitions(scale PRIVATE CLAUSE=copy FACTOR=4)\n\
        add_executable(app main.cpp)\ntarget_link_libraries(app scale m)\n";
    let main = "extern \"C\" void scale(int, double *restrict values);\nint main() { auto a = new double(10); scale(1, a); return *a; }\n";
    let project = Project::new(&[("CMakeLists.txt", lists), ("scale.c", SCALE_C), ("main.cpp", main)]);
    project
        .run_shell(
            "cmake -B b -DCMAKE_C_COMPILER=accsim-cc -DCMAKE_CXX_COMPILER=accsim-cxx && cmake --build b && b/app",
        )
        .assert_status(40);
}

#[test]
fn rejected_source_has_its_status_and_position() {
    let loop_text = "for (int i = 0; i < 2; i++) a[i] = 0;";
    for (directive, statement, status, cause) in [
        ("paralel", loop_text, 2, "paralel"),
        ("parallel loop copi(a)", loop_text, 2, "copi"),
        ("parallel loop seq gang", loop_text, 2, "seq"),
        ("parallel loop copy(absent)", loop_text, 2, "absent"),
        ("parallel loop", "while (a[0]) {}", 2, "for"),
        ("data copy(a)", "{ if (a[0]) return; } a[0] = 1;", 2, "data"),
        ("data copy(a)", "{ if (a[0]) return; }", 2, "data"),
        ("data copy((a + 1)[0:1])", "{}", 2, "address of an rvalue"),
        ("data copy(a)", "{ asm(\"nop\"); }", 3, "inline assembly"),
    ] {
        let source = format!(
            "void run() {{\nint a[2] = {{0}};\n#pragma acc {directive}\n{statement}\n}}\nint main() {{ run(); }}\n"
        );
        let result = Project::new(&[("a.c", &source)]).run_shell("accsim run a.c").assert_status(status);
        result.assert_stderr_contains(cause).assert_stderr_contains("a.c:");
    }
}

#[test]
fn each_subscript_is_checked_against_its_own_dimension() {
    let source = "struct { int first[2], second[2]; } pair;\nint grid[2][3];\n\
        int main(int count, char **arguments) {\nint rows[2][count][count + 1];\nint *end = &grid[1][count + 1];\n\
        switch (*arguments[1]) {\ncase 'g': return grid[0][count + 1];\ncase 'h': return grid[1][-count];\ncase 'p': pair.first[count] = 1; break;\n\
        case 'm': rows[0][count][0] = 1; break;\ncase 'l': rows[1][0][-1] = 1; break;\n}\nreturn end[-1];\n}\n";
    let project = Project::new(&[("a.c", source)]);
    project.run_shell("accsim run a.c -- valid && accsim run a.c --no-bounds-checks -- g").assert_status(0);
    for (case, message) in [
        ("g", "`grid[0][3]` is out of bounds: subscript 3 of dimension 2 is not in [0, 2]"),
        ("h", "`grid[1][-2]` is out of bounds: subscript -2 of dimension 2 is not in [0, 2]"),
        ("p", "`pair.first[2]` is out of bounds: subscript 2 of dimension 1 is not in [0, 1]"),
        ("m", "`rows[0][2][0]` is out of bounds: subscript 2 of dimension 2 is not in [0, 1]"),
        ("l", "`rows[1][0][-1]` is out of bounds: subscript -1 of dimension 3 is not in [0, 2]"),
    ] {
        project.run_shell(&format!("accsim run a.c -- {case}")).assert_status(1).assert_stderr_contains(message);
    }
}

#[test]
fn a_cached_run_needs_no_preprocessor_until_an_input_changes() {
    let source = "#include <stdio.h>\n#include <value.h>\nint main() { printf(\"%d\", VALUE); }\n";
    let project = Project::new(&[("a.c", source), ("clang", "#!/bin/sh\necho >> runs\nexec clang-22 \"$@\"\n")]);
    project.run_shell("sed -i \"s|runs|$PWD/runs|\" clang && chmod +x clang && mkdir first").assert_status(0);
    // A file that changed just before the compilation could have changed during it, so each run waits.
    let run =
        || project.run_shell(": > runs; sleep 0.1; accsim run a.c -I first -I last --cache cache --clang ./clang");
    // An edit, and then a new file that shadows the included one.
    for (path, value) in [("last/value.h", "1"), ("last/value.h", "2"), ("first/value.h", "3")] {
        project.write_file(path, format!("#define VALUE {value}\n"));
        assert_eq!(run().expect_clean_stdout(), value);
        assert_eq!(run().expect_clean_stdout(), value);
        assert_eq!(project.read_file("runs"), "");
    }
    project
        .write_file("first/value.h", "#if __has_include(<other.h>)\n#define VALUE 5\n#else\n#define VALUE 4\n#endif\n");
    assert_eq!(run().expect_clean_stdout(), "4");
    project.write_file("last/other.h", "");
    assert_eq!(run().expect_clean_stdout(), "5");
}
