//! Each Fortran construct, inside each compute construct, computes what flang's native build without OpenACC does.
//!
//! A file in `tests/constructs` is a list of snippets, each after a line `!! name`. A snippet writes its results to
//! `a(:, g)`, and `template.f90` declares its variables. One snippet on which flang aborts changes how its whole file is
//! compiled (GAP-8), so such snippets are in `branches.f90` and `clauses-fallback.f90`.

use std::fs;

use rayon::prelude::*;

use crate::project::{CommandResult, Project, get_repository_path};

/// The text around a snippet, where `@` represents the snippet.
const HOST: &str = "do g = 1, 2\n@\nend do";
/// As `HOST`, for a snippet in a procedure that is called on the device.
const ROUTINE: &str = "!$acc loop seq\ndo g = 1, 2\n@\nend do";
const COMPUTE_CONTEXTS: [&str; 6] = [
    "do g = 1, 2\n!$acc serial copy(a, b, n, m, d, h, p, s, c, z)\n@\n!$acc end serial\nend do",
    "do g = 1, 2\n!$acc parallel\n@\n!$acc end parallel\nend do",
    "do g = 1, 2\n!$acc kernels\n@\n!$acc end kernels\nend do",
    "!$acc parallel loop gang num_gangs(2) private(i, j, k, x, i1, i8)\ndo g = 1, 2\n@\nend do",
    "!$acc kernels loop\ndo g = 1, 2\n@\nend do",
    ROUTINE,
];

fn read_file(name: &str) -> String {
    fs::read_to_string(get_repository_path(format!("tests/constructs/{name}.f90"))).unwrap()
}

fn generate_program(snippets: &str, context: &str) -> String {
    let directives = match context {
        ROUTINE => ["!$acc routine vector", "!$acc serial", "!$acc end serial"],
        _ => [""; 3],
    };
    let mut program = String::new();
    for (index, part) in read_file("template").split("\n!!\n").enumerate() {
        if index % 2 == 0 {
            program += &format!("{part}\n");
            continue;
        }
        for snippet in snippets.split("!! ").skip(1) {
            let (name, body) = snippet.split_once('\n').unwrap();
            program += &format!("{part}\n")
                .replace("@NAME@", &format!("test_{name}"))
                .replace("@ROUTINE@", directives[0])
                .replace("@BEFORE_CALL@", directives[1])
                .replace("@AFTER_CALL@", directives[2])
                .replace("@BODY@", &context.replace('@', body));
        }
    }
    program
}

fn assert_matches_native(name: &str, contexts: &[&str]) {
    let snippets = read_file(name);
    let native = Project::new(&[("main.f90", &generate_program(&snippets, HOST))]);
    let expected = native.run_shell("flang-22 main.f90 && ./a.out").assert_status(0).stdout;
    assert_eq!(expected.lines().count(), snippets.matches("!! ").count());
    contexts.par_iter().for_each(|context| {
        let project = Project::new(&[("main.f90", &generate_program(&snippets, context))]);
        let actual = project.run_shell("accsim run main.f90").assert_status(0).stdout;
        let differences: Vec<_> = actual.lines().zip(expected.lines()).filter(|(left, right)| left != right).collect();
        assert!(actual == expected, "actual and expected in\n{context}\n{differences:#?}");
    });
}

#[test]
fn statements_match_the_native_build() {
    let in_data_region = "do g = 1, 2\n!$acc data copyin(m)\n@\n!$acc end data\nend do";
    assert_matches_native("statements", &[&COMPUTE_CONTEXTS[..], &[in_data_region]].concat());
}

#[test]
fn branches_match_the_native_build() {
    assert_matches_native("branches", &COMPUTE_CONTEXTS);
}

#[test]
fn inner_directives_match_the_native_build() {
    assert_matches_native("directives", &COMPUTE_CONTEXTS);
}

#[test]
fn clauses_match_the_native_build() {
    assert_matches_native("clauses", &[HOST]);
    assert_matches_native("clauses-fallback", &[HOST]);
}

const FIXED_FORM: &str = "\
#define LAST 4
#define IS_SELECTED(x) x .ne. 2
      integer a(4), i
      data a /4*0/
c$acc parallel num_gangs(2)
c$acc&  copy(a)
#include \"loop.h\"
c$acc end parallel
*$ACC SERIAL
\tBLOCK
\tREAL*8 I
\tI = 1.5D0; A(2) =
\t1 2*I
\tEND BLOCK
*$ACC END SERIAL
      write(*,20) a, __LINE__
   20 format(5hit's;,5i3)
      end
";

#[test]
fn rewrites_apply_to_fixed_form_includes_and_macros_in_a_separate_compilation() {
    let header = format!("{:72}SEQ00010", "      do 10 con current (i = 1:LAST,");
    let included = format!("{header}\nc comment\n     &  IS_SELECTED(i))\n   10 a(i) = a(i) + i\n");
    let project = Project::new(&[("main.F", FIXED_FORM), ("loop.h", &included)]);
    let result = project.run_shell("accsim-fc -c main.F && accsim-fc main.o -o main && ./main").assert_status(0);
    assert_eq!(result.stdout, "it's;  1  3  3  4 16\n");
}

#[test]
fn findings_in_rewritten_source_have_the_original_names_and_positions() {
    let source = "\
integer :: a(4), b(4), n
!$acc parallel copyout(a)
do concurrent (i = 1:4, &
               b(i) /= 0)
  block
    integer :: n
    a(i) = i + 4 / n
  end block
end do
!$acc end parallel
end
";
    let project = Project::new(&[("main.f90", source)]);
    let result = project.run_shell("accsim run main.f90").assert_status(1);
    result
        .assert_stderr_contains("uses `b(1)`")
        .assert_stderr_contains("main.f90:4:16")
        .assert_stderr_contains("uses `n`")
        .assert_stderr_contains("main.f90:7:20");
}

#[test]
fn a_binding_applies_whichever_file_comes_last() {
    let definitions =
        "subroutine f(v)\n!$acc routine seq\nv = 1\nend\nsubroutine g(v)\n!$acc routine seq\nv = 2\nend\n";
    let main = "interface\nsubroutine f(v)\n!$acc routine seq bind(g)\nend\nend interface\n\
                !$acc serial copyout(v)\ncall f(v)\n!$acc end serial\nprint '(i0)', int(v)\nend\n";
    let project = Project::new(&[("definitions.f90", definitions), ("main.f90", main)]);
    for files in ["main.f90 definitions.f90", "definitions.f90 main.f90"] {
        assert_eq!(project.run_shell(&format!("accsim run {files}")).assert_status(0).stdout, "2\n");
    }
}

#[test]
fn a_binding_in_a_module_applies_in_the_file_that_defines_the_procedure() {
    let module = "module m\ninterface\nsubroutine f(v)\n!$acc routine seq bind(g)\nend\nend interface\nend\n";
    let main = "subroutine f(v)\nv = 1\nend\nsubroutine g(v)\n!$acc routine seq\nv = 2\nend\n\
                use m\n!$acc serial copyout(v)\ncall f(v)\n!$acc end serial\nprint '(i0)', int(v)\nend\n";
    let project = Project::new(&[("m.f90", module), ("main.f90", main)]);
    assert_eq!(project.run_shell("accsim run m.f90 main.f90").assert_status(0).stdout, "2\n");
}

#[test]
fn a_clause_on_a_cray_pointee_with_an_unknown_pointer_is_unsupported() {
    let source = "real a(2), b(2), c(2)\npointer (p, a), (q, b)\np = loc(c)\nq = p\n!$acc enter data create(a)\nend\n";
    Project::new(&[("main.f90", source)])
        .run_shell("accsim run main.f90")
        .assert_status(3)
        .assert_stderr_contains("Cray pointee");
}

/// A program in which `construct` has a clause on `x(k)%v`, where `k` is a module variable. Only `x(1)%v` is present.
fn run_with_member_clause(construct: &str) -> CommandResult {
    let source = format!(
        "module m\nuse openacc\ninteger :: k = 1\ntype t\ninteger :: v(2)\nend type\ncontains\n\
         subroutine set_k(value)\ninteger value\nk = value\nend\n\
         subroutine print_side(v)\ninteger v(2)\nprint '(l1)', acc_is_present(v)\nend\nend\n\
         use m\ntype(t) :: x(2)\nx = t(5)\n!$acc data copy(x(1)%v)\n{construct}\n!$acc end data\n\
         print '(i0)', x(1)%v(1)\nend\n"
    );
    Project::new(&[("main.f90", &source)]).run_shell("accsim run main.f90")
}

#[test]
fn a_clause_with_an_unchanged_subscript_does_not_map_the_parent() {
    let construct = "!$acc serial present(x(k)%v) default(present)\nx(k)%v(k) = max(k, 6)\n!$acc end serial";
    assert_eq!(run_with_member_clause(construct).expect_clean_stdout(), "6");
}

#[test]
fn a_private_member_is_unsupported_if_its_subscript_can_change() {
    let run = |statement: &str| {
        run_with_member_clause(&format!("!$acc serial private(x(k)%v)\n{statement}\nx(k)%v = 6\n!$acc end serial"))
    };
    assert_eq!(run("continue").expect_clean_stdout(), "5");
    run("k = 2").assert_status(3).assert_stderr_contains("subscript can change");
}

#[test]
fn a_use_device_member_is_unsupported_only_after_its_subscript_changes() {
    let run = |value: u32| {
        run_with_member_clause(&format!(
            "!$acc host_data use_device(x(k)%v)\ncall set_k({value})\ncall print_side(x(k)%v)\n!$acc end host_data"
        ))
    };
    // A device address is not the address of present host data.
    assert_eq!(run(1).expect_clean_stdout(), "F 5");
    run(2).assert_status(3).assert_stderr_contains("subscript can change");
}

#[test]
fn a_dimension_statement_in_a_block_declares_a_new_variable() {
    let source = "integer :: n(2)\nn = 4\n!$acc serial\nblock\ndimension n(2)\nn = 7\nend block\n!$acc end serial\n\
                  print '(2i2)', n\nend\n";
    assert_eq!(Project::new(&[("main.f90", source)]).run_shell("accsim run main.f90").expect_clean_stdout(), "4 4");
}

#[test]
fn a_block_in_a_concurrent_loop_of_a_routine_has_its_own_variables() {
    let source = "subroutine s(a)\n!$acc routine vector\ninteger a(3), n\nn = 4\n\
                  do concurrent (i = 1:2)\nblock\ninteger n\nn = i\na(i) = n\nend block\nend do\na(3) = n\nend\n\
                  integer a(3)\n!$acc serial\ncall s(a)\n!$acc end serial\nprint '(3i2)', a\nend\n";
    assert_eq!(Project::new(&[("main.f90", source)]).run_shell("accsim run main.f90").expect_clean_stdout(), "1 2 4");
}
