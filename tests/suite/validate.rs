//! `accsim validate`, `accsim fuzz --pass`, and `accsim reduce` on IR. `sed` serves as a pass with a known bug.

use crate::project::{CommandResult, Project, get_repository_path};

/// Adds 1 to `%a[0]` on the device, and prints it. `%b` is copied in and never used.
const INCREMENT: &str = r#"
func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %a = memref.alloca() : memref<1xi32>
  %b = memref.alloca() : memref<9xi32>
  memref.store %seven, %a[%c0] : memref<1xi32>
  %x = acc.copyin varPtr(%a : memref<1xi32>) -> memref<1xi32> {dataClause = #acc<data_clause acc_copy>}
  %y = acc.copyin varPtr(%b : memref<9xi32>) -> memref<9xi32>
  acc.serial dataOperands(%x, %y : memref<1xi32>, memref<9xi32>) {
    %old = memref.load %x[%c0] : memref<1xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %x[%c0] : memref<1xi32>
    acc.yield
  }
  acc.copyout accPtr(%x : memref<1xi32>) to varPtr(%a : memref<1xi32>) {dataClause = #acc<data_clause acc_copy>}
  %result = memref.load %a[%c0] : memref<1xi32>
  vector.print %result : i32
  return
}
"#;

/// The region maps `%a` implicitly, and only reads the scalar `%n`.
const IMPLICIT: &str = r#"
func.func @main() {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %a = memref.alloca() : memref<16xi32>
  %n = memref.alloca() : memref<i32>
  memref.store %seven, %n[] : memref<i32>
  acc.kernels {
    %value = memref.load %n[] : memref<i32>
    memref.store %value, %a[%c0] : memref<16xi32>
    acc.terminator
  }
  %result = memref.load %a[%c0] : memref<16xi32>
  vector.print %result : i32
  return
}
"#;

fn validate_increment(flags: &str, status: i32) -> String {
    let project = Project::new(&[("a.mlir", INCREMENT)]);
    project.run_shell(&format!("accsim validate a.mlir {flags}")).assert_status(status).stdout
}

#[track_caller]
fn assert_contains_all(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[test]
fn equivalent_ir_agrees_and_identical_ir_is_unchanged() {
    let commuted = validate_increment("--pass 'sed \"s/%old, %one/%one, %old/\"'", 0);
    assert_eq!(commuted, "agree        a.mlir\n1 program: 1 agree\n");
    // The tool renames every value.
    let unchanged = validate_increment("--pass 'mlir-opt-22 --acc-loop-tiling --mlir-print-debuginfo'", 0);
    assert_contains_all(&unchanged, &["a.mlir: the pass changed nothing", "so the pass was not tested"]);
}

#[test]
fn output_findings_and_transfers_are_each_compared() {
    for (script, expected) in [
        ("s/addi/subi/", ["a.mlir: wrong output", "output line 1: `8` became `6`"]),
        ("/acc.copyout/d", ["a.mlir: new stale-host", "transfers of 4 bytes from device 0: 1 became 0"]),
        ("/%y =/s/copyin/create/", ["a.mlir: different transfers", "transfers of 36 bytes to device 0: 1 became 0"]),
        ("/%y =/s/copyin/present/", ["a.mlir: new not-present", "1 program: 1 differ"]),
    ] {
        assert_contains_all(&validate_increment(&format!("--pass 'sed \"{script}\"'"), 1), &expected);
    }
}

#[test]
fn written_files_are_compared() {
    let source = "open (10, file='result')\nwrite (10, *) 12345\nend\n";
    let project = Project::new(&[("a.f90", source)]);
    let result = project.run_shell("accsim validate a.f90 --pass 'sed s/12345/54321/'").assert_status(1);
    assert_contains_all(&result.stdout, &["a.f90: different files", "the file `result` has other contents"]);
}

#[test]
fn output_is_compared_as_bytes() {
    let text = "func.func private @putchar(i32) -> i32
func.func @main() {
  %byte = arith.constant 200 : i32
  %result = call @putchar(%byte) : (i32) -> i32
  return
}";
    let project = Project::new(&[("a.mlir", text)]);
    let result = project.run_shell("accsim validate a.mlir --pass 'sed s/200/201/'").assert_status(1);
    assert_contains_all(&result.stdout, &["a.mlir: wrong output"]);
}

#[test]
fn a_finding_that_disappears_is_a_difference() {
    let project = Project::new(&[("a.mlir", &INCREMENT.replace("%y = acc.copyin", "%y = acc.present"))]);
    let result = project.run_shell("accsim validate a.mlir --pass 'sed s/acc.present/acc.create/'").assert_status(1);
    assert_contains_all(&result.stdout, &["lost not-present"]);
}

#[test]
fn a_pass_that_gives_no_valid_ir_is_reported_as_such() {
    for (flags, expected) in [
        ("--pass 'kill -s SEGV $$'", "the pass crashes with signal 11"),
        ("--pass 'echo error: line 12 >&2; exit 1'", "the pass fails: error: line N"),
        ("--pass 'sleep 60' --time-limit 0.1", "the pass hangs"),
        ("--pass 'sed /%one.=/d'", "the pass emits invalid IR"),
        ("--pass true", "the pass emits invalid IR"),
    ] {
        assert_contains_all(&validate_increment(flags, 1), &[expected, "1 program: 1 fail"]);
    }
}

#[test]
fn what_accsim_cannot_run_is_inconclusive() {
    let unknown = validate_increment(r#"--pass 'sed "s/^  return/\"test.op\"() : () -> ()\n&/"'"#, 3);
    assert_contains_all(&unknown, &["inconclusive a.mlir: after the pass: ", "test.op"]);
    let project = Project::new(&[("a.mlir", "func.func @main( {"), ("a.c", "int main(void) { return 0; }")]);
    assert!(project.run_shell("accsim validate a.mlir --pass cat").assert_status(2).stdout.starts_with("inconclusive"));
    assert!(project.run_shell("accsim validate a.c --pass false").assert_status(3).stdout.contains("is internal"));
}

#[test]
fn strict_applies_only_to_the_transformed_version() {
    let project = Project::new(&[("a.mlir", IMPLICIT)]);
    let result = project.run_shell("accsim validate . --strict --pass 'mlir-opt-22 --acc-implicit-data'");
    assert!(result.assert_status(0).stdout.ends_with("1 agree\n"));
    let result = project.run_shell("accsim validate . --strict --pass cat").assert_status(1);
    assert_contains_all(&result.stdout, &["new host-pointer-on-device: the device reads `%n`", "1 differ"]);
}

#[test]
fn source_input_is_compiled_and_both_versions_are_kept() {
    let source = "integer :: n\nread *, n\n!$acc serial copy(n)\nn = n + 41\n!$acc end serial\nprint '(i0)', n\nend\n";
    let project = Project::new(&[("tests/a.f90", source), ("tests/a.in", "1\n")]);
    project.run_shell("accsim validate tests --pass 'fir-opt-22 --acc-legalize-serial'").assert_status(0);
    project
        .run_shell("accsim validate tests --pass 'sed s/arith.addi/arith.muli/' --out both --report r.json")
        .assert_status(1);
    assert_eq!(project.read_json("r.json")["programs"][0]["details"], "output line 1: `42` became `41`\n");
    assert_eq!(project.run_shell("accsim run both/*.after.mlir < tests/a.in").expect_clean_stdout(), "41");
    assert_eq!(project.run_shell("accsim run both/*.before.mlir < tests/a.in").expect_clean_stdout(), "42");
}

#[test]
fn fuzz_gives_one_reduced_group_for_each_cause() {
    let project = Project::new(&[]);
    // The failure on `kernels` hides the missing transfer.
    let pass = "--pass 'awk \"/acc.kernels/ { exit 3 } !/acc.update_host/\"'";
    project.run_shell(&format!("accsim fuzz --count 10 --directives 20 --report r.json {pass}")).assert_status(1);
    let report = project.read_json("r.json");
    let mut groups = report["groups"].as_array().unwrap().clone();
    groups.sort_by_key(|group| group["description"].to_string().contains("update"));
    let [failure, miscompilation] = &groups[..] else { panic!("{report:#}") };
    assert_eq!(failure["description"], "1 directive, the pass fails: exit status: 3 (kernels, compute)");
    assert!(miscompilation["description"].to_string().contains("update"), "{report:#}");
    let program_count: usize = groups.iter().map(|group| group["programs"].as_array().unwrap().len()).sum();
    assert_eq!(report["disagreements"], program_count);
    let file = miscompilation["file"].as_str().unwrap();
    assert!(
        project.run_shell(&format!("accsim validate {file} {pass}")).assert_status(1).stdout.ends_with("1 differ\n")
    );
}

#[test]
fn fuzz_says_when_the_pass_was_not_tested() {
    let project = Project::new(&[]);
    let result = project.run_shell("accsim fuzz --count 2 --pass cat").assert_status(0);
    assert_contains_all(&result.stdout, &["2 programs (2 unchanged)", "the pass changed nothing"]);
    project.run_shell("accsim fuzz --pass no-such-opt").assert_status(2).assert_stderr_contains("with no directive");
}

fn reduce_increment(source: &str, flags: &str) -> CommandResult {
    Project::new(&[("a.mlir", source)]).run_shell(&format!("accsim reduce a.mlir {flags}"))
}

#[test]
fn reduce_keeps_the_difference_of_a_pass_and_adds_no_finding() {
    let reduced = reduce_increment(INCREMENT, "--pass 'sed s/addi/subi/'").assert_status(0).stdout;
    assert_contains_all(&reduced, &["// Symptom:  wrong output\n// Expected: 8\n// Printed:  6\n", "%seven, %a["]);
    assert!(!reduced.contains("acc."), "{reduced}");
    reduce_increment(INCREMENT, "--pass cat").assert_status(1).assert_stderr_contains("the pass changed nothing");
}

#[test]
fn reduce_keeps_the_first_finding() {
    let source = INCREMENT.replace("%y = acc.copyin", "%y = acc.present");
    let result = reduce_increment(&source, "").assert_status(0).assert_stderr_contains("reduced to 6, not-present");
    assert_contains_all(&result.stdout, &["acc.present", "acc.serial"]);
    reduce_increment(INCREMENT, "").assert_status(1).assert_stderr_contains("nothing to reduce");
    reduce_increment("func.func @main( {", "").assert_status(2).assert_stderr_contains("a.mlir:1");
}

#[test]
fn reduce_compares_a_command_with_the_output_of_accsim() {
    let result =
        reduce_increment(INCREMENT, "--generic --against 'sed s/addi/muli/ {} | accsim run -'").assert_status(0);
    assert_contains_all(&result.stdout, &["// Expected: 8\n// Printed:  7\n", "\"arith.addi\""]);
}

/// Each file starts with its pass and the symptom.
#[test]
fn llvm_22_reproducers_have_their_symptoms() {
    let manual = std::fs::read_to_string(get_repository_path("docs/compilers.md")).unwrap();
    let project = Project::new(&[]);
    let mut count = 0;
    for entry in std::fs::read_dir(get_repository_path("tests/llvm22")).unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let find_field = |name: &str| text.lines().find_map(|line| Some(line.strip_prefix(name)?.trim()));
        let pass = find_field("// Pass:").unwrap();
        let flags = find_field("// Flags:").unwrap_or_default();
        let result = project.run_shell(&format!("accsim validate '{}' {flags} --pass '{pass}'", path.display()));
        assert_contains_all(&result.assert_status(1).stdout, &[find_field("// Symptom:").unwrap()]);
        assert_contains_all(&manual, &[&format!("(../tests/llvm22/{})", path.file_name().unwrap().display())]);
        count += 1;
    }
    assert_eq!(count, manual.matches("(../tests/llvm22/").count());
}
