//! `docs/coverage.md`, generated from the operations that the test programs execute. `SNAPSHOTS=overwrite` writes it.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::{assert_matches, fs, io};

use accsim::abi::openacc::{ROUTINE_NAMES, find_routine_name};
use accsim::diagnostics::TerminationReason;
use accsim::ir::{Attribute, Module, Op, OpId, OpKind, Operation, acc, func, symbol, vector};
use accsim::{Environment, Options, Program, frontend::flang, syntax};

use crate::project::get_repository_path;
use crate::runner::{create_flang_options, list_programs};

const INTRODUCTION: &str = "\
# Coverage

accsim runs every operation of the `acc` dialect of LLVM 22 to 24, and every runtime routine of OpenACC 3.3.
[Rules](rules.md) says what they do. A test writes this page from the code.

## Operations

| Operation | Represents the clauses | A test program that executes it |
|---|---|---|
";

const ROUTINES_INTRODUCTION: &str = "
## Routines

They come from `use openacc` or `include 'openacc_lib.h'`, and IR can call them by their C names.

| Routine | Has an `_async` form |
|---|---|
";

const PROBE_PREFIX: &str = "<probe ";

fn parse_module(text: &[u8]) -> Module {
    let mut module = Module::default();
    syntax::parse_module(&mut module, "program", text).unwrap();
    module
}

/// Inserts a print before each operation that `is_probed` selects, runs the program, and returns those that it reached.
fn trace_operations(original: &Module, is_probed: impl Fn(Op<'_>) -> bool) -> Vec<OpId> {
    let mut probed_ops = Vec::new();
    original.op(original.units[0]).walk(&mut |op| probed_ops.extend(is_probed(op).then_some(op.id)));
    let mut module = original.clone();
    for (index, &op) in probed_ops.iter().enumerate() {
        let mut probe = Operation::new(OpKind::VectorPrint, None);
        probe.attributes.insert(vector::STRING_LITERAL, Attribute::String(format!("{PROBE_PREFIX}{index}>").into()));
        let probe = module.create_op(probe);
        module.insert_before(op, probe);
    }
    let mut options = Options::default();
    options.machine.device_count = 2;
    let mut stdout = Vec::new();
    let directory = tempfile::tempdir().unwrap();
    let environment = Environment {
        arguments: Vec::new(),
        directory: directory.path().into(),
        stdin: &mut io::empty(),
        stdout: &mut stdout,
        stderr: &mut io::sink(),
    };
    let mut has_compute_region = false;
    module.op(module.units[0]).walk(&mut |op| has_compute_region |= op.kind == OpKind::AccComputeRegion);
    if has_compute_region {
        // Only loading expands that operation.
        let mut text = Vec::new();
        syntax::print_module(&module, syntax::PrintOptions { generic: true, locations: false }, &mut text).unwrap();
        let report = Program::parse("probed.mlir", text).unwrap().run_in(&options, environment);
        assert_eq!(report.exit_code, 0, "{report:?}");
    } else {
        let result = accsim::driver::run_module(&module, &options, environment, &mut ());
        assert_matches!(result.termination_reason, TerminationReason::Exited(0));
    }
    let stdout = String::from_utf8_lossy_owned(stdout);
    let indices = stdout.split(PROBE_PREFIX).skip(1).map(|rest| rest.split_once('>').unwrap().0.parse().unwrap());
    BTreeSet::<usize>::from_iter(indices).into_iter().map(|index| probed_ops[index]).collect()
}

/// Returns the kinds of the operations in the blocks that a run enters, and of the declarations for those blocks.
fn collect_executed_kinds(module: &Module) -> Vec<OpKind> {
    // A region of these operations has a fixed form, so it counts as executed together with its parent.
    let has_fixed_form = |op: Op<'_>| op.name().starts_with("acc.atomic.") || op.kind == OpKind::AccKernelEnvironment;
    let is_probed = |op: Op<'_>| {
        let parent = op.parent().unwrap();
        !has_fixed_form(parent)
            && parent.kind != OpKind::BuiltinModule
            && module[op.block().unwrap()].operations()[0] == op.id
    };
    let mut kinds = Vec::new();
    let mut executed_symbols = BTreeSet::new();
    for first_op in trace_operations(module, is_probed) {
        for op in module.operations(module[first_op].block().unwrap()) {
            kinds.push(op.kind);
            if has_fixed_form(op) {
                kinds.extend(op.children().map(|child| child.kind));
            }
        }
        for ancestor in module.op(first_op).ancestors() {
            kinds.push(ancestor.kind);
            executed_symbols.extend(ancestor.get_attribute(symbol::NAME));
        }
    }
    for op in module.op(module.units[0]).children() {
        // With a `bind` clause, the device executes the bound function instead of `func_name`.
        let bound_names = [acc::BIND_ID_NAMES, acc::BIND_STR_NAMES].into_iter().flat_map(|key| op.get_attribute(key));
        let mut names = bound_names.filter_map(Attribute::as_str).chain(op.get_attribute(acc::FUNC_NAME));
        if names.any(|name| executed_symbols.contains(name)) {
            kinds.push(op.kind);
        }
    }
    kinds
}

pub fn check_routine_coverage() {
    let get_routine_name = |op: Op<'_>| find_routine_name(op.get_attribute(func::CALLEE)?);
    let mut uncalled_routines: BTreeSet<_> = ROUTINE_NAMES.iter().copied().collect();
    for path in list_programs("openacc") {
        let mut module = parse_module(&flang::compile_to_fir(&[path], &create_flang_options()).unwrap()[0]);
        flang::pass_pointers_by_address(&mut module);
        flang::repair_module(&mut module);
        for call in trace_operations(&module, |op| get_routine_name(op).is_some()) {
            uncalled_routines.remove(get_routine_name(module.op(call)).unwrap());
        }
    }
    assert_eq!(uncalled_routines, BTreeSet::new());
}

pub fn check_coverage_page() {
    let tests_directory = get_repository_path("tests");
    let mut programs = Vec::new();
    for path in [tests_directory.join("ir/llvm24.mlir")].into_iter().chain(list_programs("programs/features")) {
        if path.extension().is_some_and(|extension| extension == "mlir") {
            programs.push((collect_executed_kinds(&parse_module(&fs::read(&path).unwrap())), path));
        }
    }
    let mut page = INTRODUCTION.to_owned();
    for &kind in OpKind::ALL.iter().filter(|kind| kind.name().starts_with("acc.")) {
        let (_, path) = programs
            .iter()
            .rfind(|(kinds, _)| kinds.contains(&kind))
            .unwrap_or_else(|| panic!("no program executes {kind:?}"));
        let name = kind.name();
        let file = path.file_name().unwrap().display();
        let link = path.strip_prefix(&tests_directory).unwrap().display();
        let clause = |name: &&str| format!("`{}`", name.trim_start_matches("acc_").trim_start_matches("declare_"));
        let clauses = kind.get_data_clauses().iter().map(clause).collect::<Vec<_>>().join(", ");
        writeln!(page, "| `{name}` | {clauses} | [{file}](../tests/{link}) |").unwrap();
    }
    page += ROUTINES_INTRODUCTION;
    for name in ROUTINE_NAMES {
        let has = |other: &str| ROUTINE_NAMES.contains(&other);
        if !name.strip_suffix("_async").is_some_and(has) {
            writeln!(page, "| `{name}` | {} |", if has(&format!("{name}_async")) { "yes" } else { "" }).unwrap();
        }
    }
    snapbox::assert_data_eq!(page, snapbox::Data::read_from(&get_repository_path("docs/coverage.md"), None).raw());
}
