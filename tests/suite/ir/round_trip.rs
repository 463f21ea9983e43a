//! Custom, generic and older syntax parse to the same IR.

use accsim::ir::{Attribute, LlvmRelease, OpKind, acc, arith};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{
    CURRENT, OLD, canonicalize_text, capture_stdout, compile_sample_fir, load_module, print_module, read_fixture,
};

#[test]
fn llvm_and_accsim_read_each_others_forms() {
    for &(name, llvm) in CURRENT {
        let text = read_fixture(name);
        let module = load_module(&text);
        let expected = canonicalize_text(&text);
        for text in [print_module(&module, false, false), print_module(&module, true, false), text] {
            for flags in [&[][..], &["--mlir-print-op-generic"]] {
                assert_eq!(canonicalize_text(&capture_stdout(llvm, flags, &text)), expected, "{name} {flags:?}");
            }
        }
    }
}

#[test]
fn custom_and_generic_fir_parse_to_the_same_ir() {
    let located =
        |flags: &[&str]| load_module(&compile_sample_fir(&[&["-mmlir", "--mlir-print-debuginfo"], flags].concat()));
    let custom = located(&[]);
    let generic = located(&["-mmlir", "--mlir-print-op-generic"]);
    assert_eq!(print_module(&custom, true, false), print_module(&generic, true, false));
    let list_locations = |module| {
        print_module(module, true, true)
            .lines()
            .map(|line| line.split_once(" loc(").map(|(_, location)| location.to_owned()))
            .collect::<Vec<_>>()
    };
    let inline = located(&["-mmlir", "--mlir-print-local-scope"]);
    assert_eq!(list_locations(&inline), list_locations(&custom));

    let printed = print_module(&custom, false, true);
    assert_eq!(print_module(&load_module(&printed), true, true), print_module(&custom, true, true));
    capture_stdout("fir-opt-22", &[], &printed);
}

#[test]
fn loop_location_fuses_the_directive_and_the_last_do() {
    let module = load_module(&compile_sample_fir(&["-mmlir", "--mlir-print-debuginfo"]));
    let directive =
        read_fixture("variety.f90").lines().position(|line| line.contains("!$acc loop private")).unwrap() as u32 + 1;
    let mut lines = Vec::new();
    module.op(module.units[0]).walk(&mut |op| {
        if op.kind == OpKind::AccLoop {
            lines.push([op.location, op.fused_location].map(|location| location.map(|location| location.line)));
        }
    });
    assert_eq!(lines[0], [Some(directive), Some(directive + 2)]);
}

#[test]
fn parser_accepts_llvm_pass_output() {
    let fir = compile_sample_fir(&[]);
    let after =
        |pass: &str| canonicalize_text(&capture_stdout("fir-opt-22", &["--acc-initialize-fir-analyses", pass], &fir));
    // This pass also emits `hlfir.declare`, which has two results.
    assert!(after("--acc-implicit-data").contains("firstprivatization_ref_l32"));
    assert!(!after("--acc-legalize-serial").contains("acc.serial"));
}

#[test]
fn fixtures_cover_every_acc_operation() {
    let text = ["acc.mlir", "llvm24.mlir"].map(|name| canonicalize_text(&read_fixture(name))).concat();
    for name in OpKind::ALL.iter().map(|kind| kind.name()).filter(|name| name.starts_with("acc.")) {
        assert!(text.contains(&format!("\"{name}\"(")), "{name}");
    }
}

#[test]
fn llvm_22_accepts_upgraded_ir() {
    for name in OLD {
        let printed = print_module(&load_module(&read_fixture(name)), false, false);
        assert_eq!(
            canonicalize_text(&capture_stdout("mlir-opt-22", &[], &printed)),
            canonicalize_text(&read_fixture(name)),
            "{name}"
        );
        assert!(
            load_module(&printed).upgrades.iter().all(|upgrade| upgrade.last_release >= LlvmRelease::Llvm22),
            "{name}"
        );
    }
}

/// The `-generic` files are the output of that release's `mlir-opt --mlir-print-op-generic` on the others.
#[test]
fn both_forms_of_an_old_release_give_the_same_ir() {
    let unnamed = |name: &str| {
        let mut module = load_module(&read_fixture(name));
        let mut all = Vec::new();
        module.op(module.units[0]).walk(&mut |op| all.push(op.id));
        all.into_iter().for_each(|op| drop(module[op].attributes.take(acc::NAME)));
        print_module(&module, true, false)
    };
    for release in [16, 19] {
        assert_eq!(unnamed(&format!("llvm{release}.mlir")), unnamed(&format!("llvm{release}-generic.mlir")));
    }
}

/// The expected outputs are derived from the programs.
#[test]
fn every_dialect_version_runs() {
    for (name, expected) in [("llvm16", "32\n7\n10\n"), ("llvm17", "2\n"), ("llvm19", "10\n"), ("acc", "9\n")] {
        let program = accsim::Program::parse(name, read_fixture(&format!("{name}.mlir"))).unwrap();
        let (report, output) = program.run(&accsim::Options::default());
        assert_eq!((report.exit_code, String::from_utf8(output).unwrap().as_str()), (0, expected), "{name}");
    }
}

#[test]
fn lists_of_operands_become_data_operations() {
    let function =
        |body: &str| canonicalize_text(&format!("!t = memref<i32> func.func @f(%0: !t) {{ {body} return }}"));
    let copy = "{dataClause = #acc<data_clause acc_copy>}";
    let last = "{dataClause = #acc<data_clause acc_detach>, structured = false}";
    for (old, new) in [
        (
            "acc.parallel copy(%0 : !t) { %1 = memref.load %0[] : !t }",
            format!(
                "%d = acc.copyin varPtr(%0 : !t) -> !t {copy}
                 acc.parallel dataOperands(%d : !t) {{ %1 = memref.load %d[] : !t acc.yield }}
                 acc.copyout accPtr(%d : !t) to varPtr(%0 : !t) {copy}"
            ),
        ),
        (
            "acc.data deviceptr(%0 : !t) { %1 = memref.load %0[] : !t }",
            "%d = acc.deviceptr varPtr(%0 : !t) -> !t
             acc.data dataOperands(%d : !t) { %1 = memref.load %0[] : !t acc.terminator }"
                .to_owned(),
        ),
        (
            "acc.exit_data detach(%0 : !t)",
            format!(
                "%d = acc.getdeviceptr varPtr(%0 : !t) -> !t {last}
                 acc.exit_data dataOperands(%d : !t) acc.detach accPtr(%d : !t) {last}"
            ),
        ),
        (
            "%n = index.constant 2 acc.parallel num_gangs(%n) {} attributes {defaultAttr = \"none\"}",
            "%n = index.constant 2
             acc.parallel num_gangs({%n : index}) {} attributes {defaultAttr = #acc<defaultvalue none>}"
                .to_owned(),
        ),
        ("acc.parallel {} attributes {asyncAttr, waitAttr}", "acc.parallel async wait {}".to_owned()),
    ] {
        assert_eq!(function(old), function(&new));
    }
}

#[test]
fn literals_have_their_exact_bits() {
    for (literal, expected) in [
        ("0.1 : f32", 0x3DCC_CCCD),
        ("-2.0 : f16", 0xC000),
        ("1.0 : bf16", 0x3F80),
        ("0.1 : f80", 0x3FFB_CCCC_CCCC_CCCC_CCCD),
        ("-1.5 : f128", 0xBFFF_8000 << 96),
        ("0x7FF0000000000000 : f64", 0x7FF << 52),
        ("255 : i8", u128::MAX),
        ("-0x10 : index", -16i128 as u128),
    ] {
        let module = load_module(&format!("%x = arith.constant {literal}"));
        let constant = module.op(module.units[0]).children().next().unwrap();
        match *constant.get_attribute(arith::VALUE).unwrap() {
            Attribute::Float(bits, _) => assert_eq!(bits, expected, "{literal}"),
            Attribute::Integer(value, _) => assert_eq!(value as u128, expected, "{literal}"),
            ref other => panic!("{other:?}"),
        }
    }
}

fn any_type() -> impl Strategy<Value = String> {
    let leaf = "i(1|8|32|128)|ui16|index|f(16|32|64|80)|complex<f32>|!llvm\\.ptr|!fir\\.char<[124],([0-9]|\\?)>";
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            (inner.clone(), "!fir\\.(ref|box|class)", "(, volatile)?")
                .prop_map(|(t, name, tail)| format!("{name}<{t}{tail}>")),
            (inner.clone(), "(([0-9]|\\?)x){0,3}|\\*x").prop_map(|(t, shape)| format!("memref<{shape}{t}>")),
            (inner.clone(), "([0-9]|\\?)x|\\*:").prop_map(|(t, shape)| format!("!fir.array<{shape}tuple<{t}>>")),
            (inner.clone(), inner).prop_map(|(a, b)| format!("({a}, {a}) -> ({b})")),
        ]
    })
}

fn any_attribute() -> impl Strategy<Value = String> {
    let escaped = |bytes: Vec<u8>| bytes.iter().map(|byte| format!("\\{byte:02x}")).collect::<String>();
    let leaf = prop_oneof![
        any_type(),
        any::<i64>().prop_map(|n| format!("{n}")),
        any::<u128>().prop_map(|n| format!("{n} : ui128")),
        any::<u32>().prop_map(|bits| format!("0x{bits:X} : f32")),
        any::<u64>().prop_map(|bits| format!("0x{bits:X} : f64")),
        any::<Vec<u8>>().prop_map(move |bytes| format!("\"{}\"", escaped(bytes))),
        any::<[i8; 4]>().prop_map(|[a, b, c, d]| format!("dense<[[{a}, {b}], [{c}, {d}]]> : tensor<2x2xi8>")),
        any::<[u32; 2]>().prop_map(|[a, b]| format!("dense<\"0x{a:08X}{b:08X}\"> : vector<2xf32>")),
        any::<(i16, u16)>().prop_map(|(a, b)| format!("array<i16: {a}, {b}>")),
        "unit|true|@[a-z]{1,4}|@\"[a-z -]{0,4}\"|#other\\.thing<\\[a-z, \">\"\\]>",
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(|all| format!("[{}]", all.join(", "))),
            ("[a-z]{1,3}|\"[a-z :]{1,3}\"", inner).prop_map(|(key, value)| format!("{{{key} = {value}}}")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// `mutation` does the same for operations.
    #[test]
    fn types_and_attributes_round_trip(ty in any_type(), attribute in any_attribute()) {
        let mut module = load_module(&format!("%x = \"test.op\"() {{value = {attribute}}} : () -> ({ty})"));
        // With one table of types, the two can be compared directly.
        let printed = print_module(&module, false, false);
        accsim::syntax::parse_module(&mut module, "printed", printed.as_bytes()).unwrap();
        let [first, second] = [0, 1].map(|unit| module.op(module.units[unit]).children().next().unwrap());
        prop_assert_eq!(&first.attributes, &second.attributes);
        prop_assert_eq!(module.type_of(first.results[0]), module.type_of(second.results[0]));
    }
}
