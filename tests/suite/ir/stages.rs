//! IR runs at each stage of a pipeline, with the output of LLVM's own tools.

use accsim::{Options, Program};

use super::{canonicalize_text, capture_stdout, read_fixture, run_command, run_verify};
use crate::project::get_repository_path;

const RUNNER_LIBRARY: &str = "--shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1";
/// Each entry is one stage.
const LOWERING_PASSES: &[&str] = &[
    "--linalg-generalize-named-ops",
    "--convert-linalg-to-affine-loops",
    "--affine-expand-index-ops --lower-affine --convert-vector-to-scf",
    "--convert-scf-to-cf --expand-strided-metadata --arith-expand",
    "--convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts",
];

#[track_caller]
fn run_text(name: &str, text: &str) -> String {
    let program = Program::parse(name, text).unwrap_or_else(|error| panic!("{error}"));
    let (report, output) = program.run(&Options::default());
    assert_eq!(report.exit_code, 0, "{name}: {report:?}");
    String::from_utf8(output).unwrap()
}

/// The exit status, standard output and standard error of `accsim run ARGUMENTS -`.
fn run_cli(arguments: &[&str], input: &str) -> (i32, String, String) {
    let output = run_command(env!("CARGO_BIN_EXE_accsim"), &[&["run"], arguments, &["-"]].concat(), input.as_bytes());
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn each_stage_prints_what_mlir_runner_prints() {
    for name in super::RUNNABLE {
        let mut stages = vec![read_fixture(name)];
        // mlir-opt cannot read all of its own output, so each stage starts from the original.
        let mut flags = Vec::new();
        for passes in LOWERING_PASSES {
            flags.extend(passes.split(' '));
            stages.push(capture_stdout("mlir-opt-22", &flags, &stages[0]));
        }
        let lowered = stages.last().unwrap();
        let expected = capture_stdout("mlir-runner-22", &["--entry-point-result=void", RUNNER_LIBRARY], lowered);
        let generic =
            [&stages[0], lowered].map(|text| capture_stdout("mlir-opt-22", &["--mlir-print-op-generic"], text));
        for (index, text) in stages.iter().chain(&generic).enumerate() {
            assert_eq!(run_text(name, text), expected, "{name}, stage {index}");
        }
    }
}

#[test]
fn hlfir_prints_what_fir_prints() {
    for name in ["array_assignment", "defined_assignment", "string_compare", "where_forall"] {
        let directory = tempfile::tempdir().unwrap();
        let source = get_repository_path(format!("tests/host/{name}.f90"));
        let arguments =
            ["-fc1", "-module-dir", directory.path().to_str().unwrap(), source.to_str().unwrap(), "-o", "-"];
        let [hlfir, fir] = ["-emit-hlfir", "-emit-fir"]
            .map(|flag| capture_stdout("flang-22", &[&arguments[..], &[flag]].concat(), ""));
        assert!(hlfir.contains("hlfir.declare"), "{name}");
        assert_eq!(run_text(name, &hlfir), run_text(name, &fir), "{name}");
    }
}

#[test]
fn fir_runs_after_its_conversion_to_llvm() {
    let source = "real, allocatable :: a(:)\na = [2.5, 5.0]\nprint '(f4.1, a)', sum(a), ' in all'\nend\n";
    let fir = capture_stdout("flang-22", &["-fc1", "-emit-fir", "-x", "f95", "-ffree-form", "-", "-o", "-"], source);
    let passes =
        ["--cfg-conversion", "--cg-rewrite", "--external-name-interop", "--target-rewrite", "--fir-to-llvm-ir"];
    assert_eq!(run_text("converted", &capture_stdout("fir-opt-22", &passes, &fir)), " 7.5 in all\n");
}

#[test]
fn llvm_24_runs_and_round_trips() {
    let text = read_fixture("llvm24.mlir");
    let printed = capture_stdout(env!("CARGO_BIN_EXE_accsim"), &["verify", "--print", "-"], &text);
    assert!(printed.contains("dataClause(acc_reduction)"), "{printed}");
    assert_eq!(canonicalize_text(&printed), canonicalize_text(&text));
    assert_eq!(run_text("llvm24", &text), "( 6, 22 )\n( 3, 4, 5, 6 )\n2.5\n");
}

#[test]
fn releases_reject_newer_operations_and_spellings() {
    let read_program =
        |name| std::fs::read_to_string(get_repository_path(format!("tests/programs/dialect/{name}.mlir"))).unwrap();
    for (name, statuses) in [
        ("func-header-2020", [0, 2, 2, 2]),
        ("compute-region", [2, 2, 0, 2]),
        ("trunk-clause-spelling", [2, 2, 2, 0]),
        ("map-info", [2, 2, 2, 0]),
    ] {
        let actual = ["12", "22", "23", "24"].map(|release| run_verify(&["--llvm", release], read_program(name)).0);
        assert_eq!(actual, statuses, "{name}");
    }
}

const UNMAPPED_ARGUMENT: &str = "func.func @scale(%a: memref<2xi32>, %factor: i32) -> i32 {
  %c1 = arith.constant 1 : index
  acc.serial {
    %old = memref.load %a[%c1] : memref<2xi32>
    %new = arith.muli %old, %factor : i32
    memref.store %new, %a[%c1] : memref<2xi32>
    acc.yield
  }
  return %factor : i32
}
";

#[test]
fn entry_prints_the_results_and_the_arguments() {
    let (status, stdout, stderr) = run_cli(&["--entry", "scale"], UNMAPPED_ARGUMENT);
    assert_eq!((status, stdout.as_str()), (0, "4\n4\n12\n"), "{stderr}");
    let (status, _, stderr) = run_cli(&["--entry", "other"], UNMAPPED_ARGUMENT);
    assert!(status == 2 && stderr.contains("no input defines"), "{stderr}");
    let (status, _, stderr) = run_cli(&["--entry", "f"], "func.func @f(%t: tensor<2xi32>) { return }");
    assert!(status == 3 && stderr.contains("tensor<2xi32>"), "{stderr}");
}

#[test]
fn entry_gives_each_array_its_own_values_and_storage() {
    let text = "!reversed = memref<3xi32, strided<[-1], offset: ?>>
func.func @first(%empty: memref<0x2xi32, strided<[5, 1]>>, %a: !reversed, %b: memref<3xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %first = memref.load %a[%c0] : !reversed
  return %first : i32
}";
    let (status, stdout, stderr) = run_cli(&["--entry", "first"], text);
    assert_eq!((status, stdout.replace('\n', " ").as_str()), (0, "1 4 2 1 4 1 4 "), "{stderr}");
}

#[test]
fn a_by_value_reference_of_fir_is_copied() {
    let text = "func.func @clear(%x: !fir.ref<i32> {llvm.byval = i32}) {
  %zero = arith.constant 0 : i32
  fir.store %zero to %x : !fir.ref<i32>
  return
}
func.func @main() {
  %one = arith.constant 1 : i32
  %x = fir.alloca i32
  fir.store %one to %x : !fir.ref<i32>
  call @clear(%x) : (!fir.ref<i32>) -> ()
  %value = fir.load %x : !fir.ref<i32>
  vector.print %value : i32
  return
}";
    assert_eq!(run_text("by-value", text), "1\n");
}

#[test]
fn unsupported_forms_end_the_run() {
    for (operation, name) in [
        ("vector.extract %v[-1] : i32 from vector<2xi32>", "`vector.extract`"),
        ("vector.bitcast %v : vector<2xi32> to vector<4xi16>", "`vector.bitcast`"),
        ("vector.broadcast %wide : i128 to vector<2xi128>", "`vector.broadcast`"),
        ("vector.from_elements %wide : vector<1xi128>", "`vector.from_elements`"),
        ("vector.from_elements %x, %x : vector<1x2xf64>", "`vector.from_elements`"),
        ("arith.truncf %x toward_zero : f64 to f32", "`arith.truncf`"),
    ] {
        let text = format!(
            "func.func @f(%v: vector<2xi32>, %x: f64) {{
  %wide = arith.constant 1 : i128
  %result = {operation}
  return
}}"
        );
        let (status, _, stderr) = run_cli(&["--entry", "f"], &text);
        assert!(status == 3 && stderr.contains(&format!("does not support {name}")), "{stderr}");
    }
}

#[test]
fn strict_reports_a_variable_that_no_clause_maps() {
    let (status, _, stderr) = run_cli(&["--entry", "scale", "--strict"], UNMAPPED_ARGUMENT);
    assert!(status == 1 && stderr.contains("<stdin>:4:"), "{stderr}");
}

#[test]
fn strict_reports_a_local_that_could_be_a_register() {
    let text = "func.func @main() {
  %one = arith.constant 1 : i32
  %n = memref.alloca() : memref<i32>
  acc.serial {
    memref.store %one, %n[] : memref<i32>
    acc.yield
  }
  return
}";
    let (status, _, stderr) = run_cli(&["--strict"], text);
    assert!(status == 1 && stderr.contains("error[host-pointer-on-device]"), "{stderr}");
}

#[test]
fn split_input_file_runs_each_part_alone() {
    let create_part = |text| format!("func.func @main() {{\n  vector.print str \"{text}\"\n  return\n}}\n// -----\n");
    let text = create_part("first ") + "func.func private @unused()\n// -----\n" + &create_part("second");
    let (status, stdout, stderr) = run_cli(&["--split-input-file"], &text);
    assert_eq!((status, stdout.as_str()), (0, "first second"), "{stderr}");
    assert_eq!(run_cli(&[], &text).0, 2);
}
