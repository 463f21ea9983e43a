//! IR encodings and line endings, and input that is not IR.

use super::{canonicalize_text, read_fixture, run_command, run_verify};

#[track_caller]
fn assert_rejected(input: impl AsRef<[u8]>, status: i32, message: &str) {
    let (actual, stderr) = run_verify(&[], input);
    assert!(actual == status && stderr.contains(message), "exit {actual}: {stderr}");
}

#[test]
fn parser_accepts_crlf_bom_tabs_and_latin_1() {
    let text = read_fixture("acc.mlir");
    let saved = format!("\u{FEFF}{}", text.replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(canonicalize_text(&saved), canonicalize_text(&text));
    assert_rejected(b"\xEF\xBB\xBF// caf\xE9\r\nfunc.func @f() {\r\n\treturn %x : i32\r\n}\r\n", 2, "<stdin>:3:9");
    assert_rejected("\u{FEFF}nonsense", 2, "<stdin>:1:1");
}

#[test]
fn splits_are_verified_independently_with_original_line_numbers() {
    let (status, stderr) = run_verify(
        &[],
        "!t = i32\nfunc.func private @f(!t)\n// -----\r\nfunc.func private @f(!t)\n// -----\nacc.set\n// -----\n",
    );
    assert_eq!((status, stderr.matches("error").count()), (2, 2));
    assert!(stderr.contains("<stdin>:4:22") && stderr.contains("<stdin>:6:1"), "{stderr}");
}

#[test]
fn non_ir_input_errors_identify_the_format() {
    assert_rejected("", 2, "the file is empty");
    assert_rejected("// only a comment\n", 2, "the file is empty");
    assert_rejected(b"\x7FELF\x02\x01\x01\0", 2, "binary file");
    assert_rejected(b"\xFF\xFEf\0", 2, "save it as UTF-8");
    assert_rejected(run_command("mlir-opt-22", &["--emit-bytecode"], b"module {}").stdout, 2, "mlir-opt FILE");
    assert_rejected("#include <stdio.h>\n", 2, "this is C");
    assert_rejected("func.func @f() {\n  return\n\n", 2, "expected `}`, but the text ends here\n --> <stdin>:2:9");
}

#[test]
fn another_dialect_is_unsupported_unless_in_generic_form() {
    assert_rejected("%t = tensor.empty() : tensor<4xi8>", 3, "`tensor.empty` is not supported");
    assert_rejected("func.func private @f(memref<4xf32, affine_map<(i) -> (i floordiv 2)>>)", 3, "layout");
    assert_rejected(
        "func.func @f(%t: tensor<?xi8>) { %sum = arith.addi %t, %t : tensor<?xi8> return }",
        3,
        "on `tensor",
    );
    assert_rejected("func.func @f(%x: f32) { %sum = arith.addf %x, %x upward : f32 return }", 3, "with `upward`");
    assert_rejected(
        "func.func @f(%v: vector<2xi64>) { %p = llvm.inttoptr %v : vector<2xi64> to vector<2x!llvm.ptr> return }",
        3,
        "on `vector",
    );
    assert_rejected("acc.paralel {}", 2, "no operation `acc.paralel`");
    assert_eq!(run_verify(&[], "\"other.op\"() ({ ^a: \"other.end\"() : () -> () }) : () -> !other.t<3>").0, 0);
}

#[test]
fn deep_nesting_exceeds_the_limit() {
    let nest = |open: &str, middle: &str, close: &str, depth| open.repeat(depth) + middle + &close.repeat(depth);
    let aliases: String = (0..1000).map(|n| format!("!t{} = tuple<!t{n}>\n", n + 1)).collect();
    for text in [
        nest("module {", "", "}", 100_000),
        format!("!t = {}", nest("tuple<", "i1", ">", 100_000)),
        format!("#a = {}", nest("[", "", "]", 100_000)),
        format!("#a = dense<{}> : tensor<1xi1>", nest("[", "", "]", 100_000)),
        format!("#l = loc({})", nest("fused[", "", "]", 100_000)),
        format!("!t0 = i1\n{aliases}"),
    ] {
        assert_rejected(text, 4, "--max-nesting");
    }
    assert_eq!(run_verify(&["--max-nesting", "3000", "--print"], nest("module {", "", "}", 2000)).0, 0);
}

#[test]
fn exponential_alias_expansion_is_rejected() {
    let doubling = |line: fn(usize, usize) -> String| (0..80).map(|n| line(n + 1, n)).collect::<String>();
    assert_rejected(
        format!("#a0 = 1\n{}", doubling(|new, old| format!("#a{new} = [#a{old}, #a{old}]\n"))),
        2,
        "expand",
    );
    let types = doubling(|new, old| format!("!t{new} = tuple<!t{old}, !t{old}>\n"));
    assert_rejected(format!("!t0 = i1\n{types}"), 2, "too many parts");
    assert_rejected("\n%x = fir.undefined !fir.type<t{a:!fir.array<2x!fir.type<t>>}>", 2, "contains itself");
}
