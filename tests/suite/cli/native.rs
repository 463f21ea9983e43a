//! `-l` with a shared library that has no description.

use crate::project::Project;

const LIBRARY: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int call_count;
double scale_(int *count, double *values, char *label, long label_len) {
    for (int i = 0; i < *count; i++) values[i] *= 2;
    printf("%.*s\n", (int)label_len, label);
    return values[0];
}
void clear_(double *values) { values[0] = 0; }
int *create_counter(float step) { call_count += step; return calloc(1, sizeof(int)); }
int increment(int *counter) { return ++*counter; }
char *skip(char *text, int count) { return text + count; }
int apply(int (*function)(void)) { return function(); }
void fail(int kind) { if (kind == 1) exit(0); if (kind == 2) abort(); pause(); }
"#;

const FORTRAN: &str = "\
real(8), external :: scale
real(8) :: a(3) = [1, 2, 3]
real(8), save :: zeroed(1)
!$acc data copyin(a)
print '(a)', 'before'
if (command_argument_count() == 0) a(3) = scale(2, a, 'inside')
call clear(zeroed)
print *, nint(a), nint(zeroed)
!$acc serial
a(3) = a(2)
!$acc end serial
!$acc host_data use_device(a)
call clear(a)
!$acc end host_data
!$acc end data
end
";

const C: &str = r#"
#include <stdio.h>
#include <stdlib.h>
extern int call_count;
int *create_counter(float), increment(int *), apply(int (*)(void));
char *skip(char *, int);
void fail(int);
int main(int count, char **words) {
    int *counter = create_counter(3), kind = atoi(words[1]);
    increment(counter);
    printf("%d %d %s\n", increment(counter), call_count, skip("abcd", 2));
    if (kind == 4) return *counter;
    if (kind == 5) return apply(rand);
    if (kind) fail(kind);
}
"#;

fn create_project() -> Project {
    let project = Project::new(&[("library.c", LIBRARY), ("a.f90", FORTRAN), ("a.c", C)]);
    project.run_shell("mkdir lib && gcc -shared -fPIC library.c -o lib/libown.so").assert_status(0);
    project
}

#[test]
fn changed_bytes_are_written_and_device_addresses_are_rejected() {
    let script = "accsim-fc a.f90 -Llib -lown -lm && mkdir other && cd other && ../a.out";
    let result = create_project().run_shell(script).assert_status(1);
    assert_eq!(result.stdout.split_whitespace().collect::<Vec<_>>(), ["before", "inside", "2", "4", "2", "0"]);
    assert_eq!(result.stderr.matches("the reads of `scale`, `clear` are not checked").count(), 1, "{}", result.stderr);
    assert!(!result.stderr.contains("uninitialized"), "{}", result.stderr);
    result.assert_stderr_contains("error[stale-device]").assert_stderr_contains("error[device-pointer-on-host]");
}

#[test]
fn failures_inside_a_library_leave_a_report() {
    let project = create_project();
    let cases = [
        (0, 0, "the reads of `skip` are not checked"),
        (1, 1, "the library routine `fail` ended the program, with exit status 0"),
        (2, 1, "the library routine `fail` crashed with SIGABRT"),
        (3, 4, "the program ran for longer than"),
        (4, 3, "does not support access to memory that a shared library has allocated"),
        (5, 3, "does not support a procedure as an argument of the library routine `apply`"),
    ];
    for (kind, status, message) in cases {
        let limit = if kind == 3 { "--time-limit 2" } else { "" };
        let result = project.run_shell(&format!("accsim run a.c -L lib -l own --report r.json {limit} -- {kind}"));
        assert_eq!(result.assert_status(status).assert_stderr_contains(message).stdout, "2 3 cd\n");
        assert_eq!(project.read_json("r.json")["exit_code"], status);
    }
    project
        .run_shell("accsim run a.c -lown")
        .assert_status(2)
        .assert_stderr_contains("cannot find the library `-lown`");
}
