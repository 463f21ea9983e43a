//! `accsim verify`: error messages and positions.

use super::{CURRENT, OLD, capture_stdout, get_fixture_path, read_fixture, run_command, run_verify};

#[test]
fn verifier_error_lines_match_mlir() {
    let text = read_fixture("invalid.mlir");
    let annotations: Vec<_> =
        (1..).zip(text.lines()).filter_map(|(n, line)| Some((n, line.split_once("// error: ")?.1))).collect();

    let (status, stderr) = run_verify(&["--llvm", "22"], &text);
    let errors: Vec<_> = stderr.trim_end().split("\n\n").collect();
    for ((line, expected), error) in annotations.iter().zip(&errors) {
        let message = error.lines().next().unwrap();
        assert!(message.contains(expected) && error.contains(&format!("<stdin>:{line}:")), "line {line}: {error}");
    }
    assert_eq!((status, errors.len()), (2, annotations.len()));

    let mlir =
        run_command("mlir-opt-22", &["--split-input-file", "--mlir-print-op-on-diagnostic=false"], text.as_bytes());
    let stderr = String::from_utf8(mlir.stderr).unwrap();
    let errors = stderr.lines().filter(|line| line.starts_with("<stdin>:") && line.contains(": error: "));
    let mut lines: Vec<usize> = errors.map(|error| error.split(':').nth(1).unwrap().parse().unwrap()).collect();
    lines.dedup();
    assert_eq!(lines, annotations.iter().map(|&(line, _)| line).collect::<Vec<_>>());
}

#[test]
fn release_flag_rejects_other_versions_syntax() {
    for (name, _) in CURRENT {
        assert_eq!(run_verify(&["--llvm", "22"], read_fixture(name)), (0, String::new()));
    }
    assert!(run_verify(&["--llvm", "19"], "acc.kernel_environment {}").1.contains("is not in LLVM 19"));
    for name in OLD {
        assert_eq!(run_verify(&["--llvm", &name[4..6]], read_fixture(name)), (0, String::new()), "{name}");
        assert!(run_verify(&["--llvm", "22"], read_fixture(name)).1.contains("LLVM 22 does not accept"), "{name}");
    }
}

#[test]
fn llvm_19_requires_the_declare_attribute() {
    let program = |attribute: &str| {
        format!(
            "func.func @f() {{
               %a = memref.alloca() {{{attribute}}} : memref<i32>
               %d = acc.create varPtr(%a : memref<i32>) -> memref<i32>
               %t = acc.declare_enter dataOperands(%d : memref<i32>)
               return
             }}"
        )
    };
    assert_eq!(run_verify(&["--llvm", "19"], program("acc.declare = #acc.declare<dataClause = acc_create>")).0, 0);
    for (attribute, expected) in [
        ("", "needs `acc.declare`"),
        ("acc.declare = #acc.declare<dataClause = acc_copy>", "another data clause"),
        ("acc.declare = #acc.declare<dataClause = acc_create, implicit = true>", "declared implicitly"),
    ] {
        let (status, stderr) = run_verify(&["--llvm", "19"], program(attribute));
        assert!(status == 2 && stderr.contains(expected) && stderr.contains("<stdin>:4:"), "{stderr}");
        assert_eq!(run_verify(&["--llvm", "22"], program(attribute)).0, 0);
    }
}

#[test]
fn print_joins_files_with_split_markers() {
    let printed = capture_stdout(
        env!("CARGO_BIN_EXE_accsim"),
        &["verify", "--print", &get_fixture_path("llvm16.mlir"), &get_fixture_path("llvm17.mlir")],
        "",
    );
    assert_eq!(capture_stdout("mlir-opt-22", &["--split-input-file"], &printed).matches("func.func @main").count(), 2);
}

#[test]
fn run_verifies_first() {
    let text = "func.func @main() {\n  vector.print str \"ran\"\n  acc.exit_data\n  return\n}";
    let output = run_command(env!("CARGO_BIN_EXE_accsim"), &["run", "-"], text.as_bytes());
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("<stdin>:3:3"));
}
