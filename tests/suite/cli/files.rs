//! Input file encodings, names and formats.

use super::{RESOURCE_LIMITS, STALE_HOST_PROGRAM};
use crate::project::Project;

const IR: &str = "func.func @main() {\n  %n = arith.constant 7 : i32\n  vector.print %n : i32\n  return\n}\n";

/// Returns the finding's file, line and column, and the program's output.
fn run_and_locate_finding(name: &str, text: &[u8]) -> (String, u64, u64, String) {
    let project = Project::new(&[]);
    project.write_file(name, text);
    let argument = if name.starts_with('-') { format!("./{name}") } else { name.into() };
    let result = project
        .run_shell(&format!("accsim run '{argument}' --report r.json"))
        .assert_status(1)
        .assert_stderr_contains("a(3)")
        .assert_stderr_contains("^^^^ this");
    let finding = &project.read_json("r.json")["findings"][0];
    let [line, column] = ["line", "column"].map(|key| finding[key].as_u64().unwrap());
    (finding["file"].as_str().unwrap().trim_start_matches("./").into(), line, column, result.stdout.trim().into())
}

#[test]
fn encodings_and_source_forms_give_identical_findings() {
    let fixed: String = STALE_HOST_PROGRAM
        .lines()
        .map(|line| if line.starts_with('!') { line.replacen('!', "C", 1) } else { format!("      {line}") } + "\n")
        .collect();
    let latin1: Vec<u8> =
        STALE_HOST_PROGRAM.replace("a(3)\n", "a(3) ! caf\u{e9}\n").chars().map(|character| character as u8).collect();
    let cases: [(&str, Vec<u8>, u64); 15] = [
        ("crlf.f90", STALE_HOST_PROGRAM.replace('\n', "\r\n").into(), 10),
        ("cr.f90", STALE_HOST_PROGRAM.replace('\n', "\r").into(), 10),
        ("cr.f", fixed.replace('\n', "\r").into(), 16),
        ("bom.f90", format!("\u{feff}{STALE_HOST_PROGRAM}").into(), 10),
        ("tabs.f90", STALE_HOST_PROGRAM.replace("print *, ", "\tprint *,\t").into(), 11),
        ("latin1.f90", latin1, 10),
        (
            "utf8.f90",
            STALE_HOST_PROGRAM
                .replace("print *, ", "print '(a0,f2.0)', '\u{e9}\u{e9}'(1:0), ")
                .replace("a0", "a")
                .into(),
            30,
        ),
        ("unended.f90", STALE_HOST_PROGRAM.trim_end().into(), 10),
        ("a b/d\u{e9}j\u{e0} vu.f90", STALE_HOST_PROGRAM.into(), 10),
        ("-dash.f90", STALE_HOST_PROGRAM.into(), 10),
        ("UPPER.F90", STALE_HOST_PROGRAM.replace("!$acc", "!$ACC").replace("print", "PRINT").into(), 10),
        ("modern.f03", STALE_HOST_PROGRAM.into(), 10),
        ("modern.F08", STALE_HOST_PROGRAM.into(), 10),
        ("fixed.f", fixed.clone().into(), 16),
        ("fixed.F", fixed.into(), 16),
    ];
    for (name, text, column) in cases {
        assert_eq!(run_and_locate_finding(name, &text), (name.into(), 7, column, "1.".into()));
    }
}

#[test]
fn stdin_accepts_ir_with_any_line_endings_and_splits() {
    let split = format!("func.func @other() {{ return }}\n// -----\n{IR}");
    let project = Project::new(&[("a.mlir", &format!("\u{feff}{}", IR.replace('\n', "\r\n"))), ("split.mlir", &split)]);
    for line in ["accsim run a.mlir", "accsim run - < a.mlir", "accsim run <(cat a.mlir)", "accsim run split.mlir"] {
        assert_eq!(project.run_shell(line).expect_clean_stdout(), "7");
    }
    assert_eq!(
        project.run_shell("(echo // note; cat split.mlir) | tr '\\n' '\\r' | accsim run -").expect_clean_stdout(),
        "7"
    );
    project
        .run_shell("sed 's/%n :/%m :/' split.mlir | accsim run -")
        .assert_status(2)
        .assert_stderr_contains("<stdin>:5:16")
        .assert_stderr_contains("vector.print %m");
}

#[test]
fn fir_input_reports_source_locations() {
    let project = Project::new(&[("a.f90", STALE_HOST_PROGRAM)]);
    let emit = "flang-22 -fc1 -fopenacc -emit-fir a.f90 -o -";
    project
        .run_shell(&format!("{emit} -mmlir --mlir-print-debuginfo | accsim run -"))
        .assert_status(1)
        .assert_stderr_contains("a.f90:7:10");
    project
        .run_shell(&format!("{emit} > a.fir; accsim run a.fir"))
        .assert_status(1)
        .assert_stderr_contains("stale-host")
        .assert_stderr_contains("a.fir:");
}

#[test]
fn invalid_input_reports_its_cause() {
    let project = Project::new(&[
        ("empty.mlir", ""),
        ("cut.mlir", &IR[..40]),
        ("a.c", "int main() {}"),
        ("a.h", "int f();"),
        ("wrong.c", "int x = ;\n"),
        ("a.mlir", IR),
        ("a.f90", STALE_HOST_PROGRAM),
        ("b.f90", "end\n"),
        ("module.f90", "module m\nend\n"),
        ("wrong.f90", "x = \nend\n"),
    ]);
    project.write_file("binary.mlir", [0x7f, b'E', b'L', b'F', 0, 1, 2, 255]);
    project.write_file("late.mlir", format!("{IR}//{:2000}\0\n", ""));
    project.write_file("binary.f90", [0x7f, b'E', b'L', b'F', 0, 1, 2, 255]);
    project.run_shell("mlir-opt-22 --emit-bytecode a.mlir -o a.mlirbc").assert_status(0);
    for (arguments, cause) in [
        ("absent.f90", "No such file"),
        ("absent.mlir", "No such file"),
        (".", "directory"),
        ("/dev/zero", "device"),
        ("empty.mlir", "empty"),
        ("cut.mlir", "cut.mlir:2:"),
        ("binary.mlir", "binary"),
        ("late.mlir", "binary"),
        ("binary.f90", "binary.f90"),
        ("a.h", "header"),
        ("wrong.c", "wrong.c:1:"),
        ("a.c --clang absent", "apt-get install clang-22"),
        ("a.mlirbc", "mlir-opt"),
        ("wrong.f90", "wrong.f90:1:"),
        ("module.f90", "no main program"),
        ("a.f90 b.f90", "accsim test"),
        ("a.f90 --flang absent", "apt-get install flang-22"),
    ] {
        project
            .run_shell(&format!("{RESOURCE_LIMITS}; accsim run {arguments} --report r.json"))
            .assert_status(2)
            .assert_stderr_contains(cause);
        assert_eq!(project.read_json("r.json")["outcome"], "invalid");
    }
}

#[test]
fn openacc_can_be_used_as_an_intrinsic_module() {
    let program = format!("use, intrinsic :: openacc\ninclude 'k.inc'\n{STALE_HOST_PROGRAM}")
        .replace("a(3)", "a(k), acc_is_present(a)");
    let project = Project::new(&[("src/a.f90", &program), ("src/k.inc", "integer, parameter :: k = 3\n")]);
    for line in ["accsim run src/a.f90", "cd src; accsim run ../src/a.f90", "accsim-fc src/a.f90 && ./a.out"] {
        assert_eq!(
            project
                .run_shell(line)
                .assert_status(1)
                .assert_stderr_contains("src/a.f90:9:10")
                .assert_stderr_contains("print *, a(k)")
                .stdout
                .trim(),
            "1. T"
        );
    }
    project
        .run_shell("sed -i 's/^end$/x =/' src/a.f90; accsim run src/a.f90")
        .assert_status(2)
        .assert_stderr_contains(" src/a.f90:11:");
}

#[test]
fn patched_source_preserves_file_macro() {
    let program =
        "\u{feff}use, intrinsic :: openacc\nprint '(a)', __FILE__\n#include \"b.h\"\nprint *, k, __LINE__\nend\n";
    let project = Project::new(&[("é/a.F90", program), ("é/b.h", "print '(a)', __FILE__\n")]);
    let changed = project.run_shell("accsim run é/a.F90").assert_status(1).assert_stderr_contains(" é/a.F90:4:10");
    let unpatched = project.run_shell("sed -i 's/, intrinsic :://' é/a.F90; accsim run é/a.F90");
    assert!(unpatched.stdout.contains("/é/a.F90\n") && unpatched.stdout.contains("/é/b.h\n"), "{unpatched:?}");
    assert_eq!((changed.stdout, changed.stderr), (unpatched.stdout, unpatched.stderr));
}

#[test]
fn included_files_and_continued_lines_may_use_openacc_as_an_intrinsic_module() {
    let project = Project::new(&[
        ("src/a.F90", "#include \"../use.inc\"\ncall s\ninclude 'body.inc'\nend\n"),
        ("use.inc", "use, & ! for the routines\n  intrinsic :: openacc\n"),
        ("inc/body.inc", "print *, acc_on_device(acc_device_host)\rprint *, k\r"),
        (
            "s.f",
            "      subroutine s\n      use,\n     &intrinsic :: openacc\n      print *, acc_async_sync\n      end\n",
        ),
    ]);
    let result = project
        .run_shell("accsim run -I inc src/a.F90 s.f")
        .assert_status(1)
        .assert_stderr_contains(" inc/body.inc:2:10")
        .assert_stderr_contains("| print *, k");
    assert!(result.stdout.starts_with(" -1\n T\n"), "{result:?}");
}

#[test]
fn a_symbol_has_one_definition_whatever_the_order_of_the_files() {
    let main = "func.func @main() { return }";
    let global = "memref.global @counter : memref<i32> = dense<1>";
    let project = Project::new(&[
        ("main.mlir", main),
        ("private-main.mlir", "func.func private @main() { return }"),
        ("nested-main.mlir", &format!("module {{ module @inner {{ {main} }} }}")),
        ("two-modules.mlir", &format!("module {{ {main} }}\nmodule {{ {main} }}")),
        ("main.f90", "end\n"),
        ("global.mlir", global),
        ("same-global.mlir", global),
        ("private-global.mlir", "memref.global \"private\" @counter : memref<i32> = dense<2>"),
        ("caller.mlir", "func.func private @helper()\nfunc.func @main() {\ncall @helper() : () -> ()\nreturn\n}"),
        ("private-helper.mlir", "func.func private @helper() { return }"),
    ]);
    for files in ["main.mlir private-main.mlir", "nested-main.mlir main.mlir", "main.f90 private-main.mlir"] {
        project
            .run_shell(&format!("accsim run {files}"))
            .assert_status(2)
            .assert_stderr_contains("have a main program");
    }
    project
        .run_shell("accsim run two-modules.mlir")
        .assert_status(2)
        .assert_stderr_contains("`main` is defined twice in `two-modules.mlir`");
    project
        .run_shell("accsim run main.mlir global.mlir same-global.mlir")
        .assert_status(2)
        .assert_stderr_contains("`counter` is defined in both");
    project.run_shell("accsim run private-main.mlir global.mlir private-global.mlir").assert_status(0);
    project.run_shell("accsim run caller.mlir private-helper.mlir").assert_status(3).assert_stderr_contains("helper");
}
