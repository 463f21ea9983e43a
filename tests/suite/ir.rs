//! Reading, verifying and printing IR, against LLVM's own tools.

mod input;
mod mutation;
mod round_trip;
mod stages;
mod verify;

use std::io::{Seek, Write};
use std::process::{Command, Output};

use accsim::ir::Module;
use accsim::syntax::{self, PrintOptions};

/// Valid IR in the syntax of LLVM 22, with the tool that reads it.
const CURRENT: &[(&str, &str)] =
    &[("core.mlir", "mlir-opt-22"), ("acc.mlir", "mlir-opt-22"), ("rare.fir", "fir-opt-22")];
/// Programs in the dialects that mlir-runner can run after lowering.
const RUNNABLE: &[&str] = &["affine.mlir", "llvm.mlir", "vector.mlir"];
const OLD: &[&str] = &["llvm16.mlir", "llvm16-generic.mlir", "llvm17.mlir", "llvm19.mlir", "llvm19-generic.mlir"];

fn get_fixture_path(name: &str) -> String {
    format!("{}/tests/ir/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn read_fixture(name: &str) -> String {
    std::fs::read_to_string(get_fixture_path(name)).unwrap()
}

/// Parses and verifies.
fn load_module(text: &str) -> Module {
    let mut module = Module::default();
    syntax::parse_module(&mut module, "input", text.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
    accsim::ir::verify(&module, None).unwrap_or_else(|error| panic!("{error:?}"));
    module
}

fn print_module(module: &Module, generic: bool, locations: bool) -> String {
    let mut text = Vec::new();
    syntax::print_module(module, PrintOptions { generic, locations }, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Returns the generic form, which is equal exactly for equal IR.
fn canonicalize_text(text: &str) -> String {
    print_module(&load_module(text), true, false)
}

fn run_command(program: &str, arguments: &[&str], input: &[u8]) -> Output {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input).and_then(|()| stdin.rewind()).unwrap();
    Command::new(program).args(arguments).stdin(stdin).output().unwrap_or_else(|error| panic!("{program}: {error}"))
}

/// Asserts that `program` succeeds, and returns its standard output.
fn capture_stdout(program: &str, arguments: &[&str], input: &str) -> String {
    let output = run_command(program, arguments, input.as_bytes());
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The exit status and standard error of `accsim verify ARGUMENTS -`.
fn run_verify(arguments: &[&str], input: impl AsRef<[u8]>) -> (i32, String) {
    let output = run_command(env!("CARGO_BIN_EXE_accsim"), &[&["verify"], arguments, &["-"]].concat(), input.as_ref());
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// The FIR of `variety.f90`.
fn compile_sample_fir(flags: &[&str]) -> String {
    let directory = tempfile::tempdir().unwrap();
    let source = get_fixture_path("variety.f90");
    let modules = directory.path().to_str().unwrap();
    capture_stdout(
        "flang-22",
        &[&["-fc1", "-fopenacc", "-emit-fir", "-module-dir", modules, &source, "-o", "-"], flags].concat(),
        "",
    )
}

#[test]
fn only_ir_and_syntax_look_up_attributes_by_name() {
    let source_directory = crate::project::get_repository_path("src");
    let mut user_directories = std::collections::BTreeSet::new();
    for entry in walkdir::WalkDir::new(&source_directory) {
        let path = entry.unwrap().into_path();
        if path.extension() == Some("rs".as_ref()) && std::fs::read_to_string(&path).unwrap().contains("by_name::") {
            user_directories.extend(path.strip_prefix(&source_directory).unwrap().iter().next().map(ToOwned::to_owned));
        }
    }
    assert_eq!(Vec::from_iter(user_directories), ["ir", "syntax"]);
}
