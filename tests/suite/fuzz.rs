//! `accsim fuzz` and `accsim reduce`, and the generator behind them.

use accsim::Program;
use accsim::diagnostics::FindingKind;
use accsim::testgen::internal::{check_case, create_run_options};
use accsim::testgen::mismatch::Mismatch;
use accsim::testgen::model::{ExpectedStaleRead, ProgramModel};
use accsim::testgen::reduce::{FailingCase, reduce_case};
use accsim::testgen::sequence::{SequenceDirectiveKind, SequenceStatement, count_directives};
use accsim::testgen::*;
use serde_json::Value;

use crate::project::Project;

/// GCC with no device: both sides share one memory.
const HOST_FALLBACK: &str = "'gfortran -fopenacc -foffload=disable {} -o {}.exe && {}.exe'";

fn generate_cases(count: u64, features: FeatureSet, plant: bool) -> impl Iterator<Item = TestCase> {
    (0..count).map(move |index| {
        GeneratorConfig { seed: 7, index, directive_count: 30, features, plants_bug: plant }.generate_case()
    })
}

fn run_campaign(project: &Project, flags: &str, status: i32) -> Value {
    project.run_shell(&format!("accsim fuzz {flags} --report report.json")).assert_status(status);
    project.read_json("report.json")
}

#[test]
fn accsim_agrees_with_the_oracle_on_every_rule() {
    let project = Project::new(&[]);
    let report = run_campaign(&project, "--seed 1 --count 400", 0);
    assert_eq!((&report["programs"], &report["disagreements"]), (&400.into(), &0.into()));
    assert!((28 * 400..33 * 400).contains(&report["directives"].as_u64().unwrap()));
    assert!(report["rules"].as_object().unwrap().values().all(|count| count != 0), "{report:#}");
    assert_eq!(project.list_directory("."), ["report.json"]);
}

#[test]
fn every_planted_bug_is_found() {
    let report = run_campaign(&Project::new(&[]), "--seed 1 --count 300 --plant", 0);
    assert_eq!((&report["planted"], &report["found"]), (&300.into(), &300.into()));
    assert!(report["kinds"].as_object().unwrap().len() >= 14, "{report:#}");
}

#[test]
fn exports_of_planted_kernel_bugs_have_their_finding() {
    use FindingKind::*;
    let project = Project::new(&[]);
    for kind in [MissingRoutine, MissingDeclare, InvalidNesting, GangRace, InvalidReduction] {
        let mut cases = generate_cases(1000, PORTABLE_FEATURES, true);
        let case = cases.find(|case| case.planted_bug.is_some_and(|bug| bug.kind == kind)).unwrap();
        for language in [ExportLanguage::Fortran, ExportLanguage::Mlir] {
            let file = format!("a.{}", language.extension());
            project.write_file(&file, language.format_source(&case));
            let result = project.run_shell(&format!("accsim run {file} --report r.json"));
            assert_eq!(project.read_json("r.json")["findings"][0]["kind"], kind.to_string(), "{}", result.stderr);
        }
        project.write_file("a.c", ExportLanguage::C.format_source(&case));
        project.run_shell("mlir-opt-22 a.mlir && gcc -fsyntax-only -Werror a.c").assert_status(0);
    }
}

#[test]
fn altered_expectations_cause_mismatches() {
    let symptom = |case: &TestCase| check_case(case).map(|mismatch| mismatch.symptom);
    let mut cases = generate_cases(20, PORTABLE_FEATURES, false);
    let case = cases
        .find(|case| case.expected.stale_reads.first().is_some_and(|read| read.kind == FindingKind::StaleHost))
        .unwrap();
    let changed = |change: &dyn Fn(&mut TestCase)| {
        let mut case = case.clone();
        change(&mut case);
        symptom(&case).unwrap()
    };
    assert_eq!(symptom(&case), None);
    assert_eq!(changed(&|case| case.expected.output += "1\n"), "wrong output");
    assert_eq!(changed(&|case| case.expected.stale_reads.clear()), "false stale-host");
    let first = case.expected.stale_reads[0];
    let invented = ExpectedStaleRead { statement_index: 0, ..first };
    assert_eq!(changed(&|case| case.expected.stale_reads.push(invented)), "missed stale-host");
    assert_eq!(
        changed(&|case| case.planted_bug =
            Some(PlantedBug { statement_index: first.statement_index + 1, kind: first.kind })),
        "missed the planted stale-host"
    );
}

#[test]
fn shards_and_jobs_divide_one_campaign() {
    let project = Project::new(&[]);
    project.run_shell("accsim fuzz --count 9 --emit c --out all -j1").assert_status(0);
    project
        .run_shell("for k in 1 2; do accsim fuzz --count 9 --emit c --out parts --shard $k/2 -j2; done")
        .assert_status(0);
    project.run_shell("diff -r all parts").assert_status(0);
    assert_eq!(project.list_directory("all").len(), 18);
    assert_eq!(run_campaign(&project, "--count 9 --shard 2/2", 0)["programs"], 4);
}

#[test]
fn disabled_feature_is_not_generated() {
    let cases = [
        (Feature::Regions, "acc data"),
        (Feature::Dynamic, "enter data"),
        (Feature::Finalize, "finalize"),
        (Feature::Update, "acc update"),
        (Feature::If, " if("),
        (Feature::NoCreate, "no_create"),
        (Feature::Pointers, " p =>"),
        (Feature::Procedures, "subroutine"),
        (Feature::Members, "%"),
        (Feature::Nested, "%h"),
        (Feature::Declare, "declare"),
        (Feature::Async, "async"),
        (Feature::Routines, "call acc_copy"),
        (Feature::Loops, "num_workers"),
        (Feature::Tile, " tile("),
        (Feature::Ranks, " collapse("),
        (Feature::Scalars, ":: v"),
        (Feature::Private, "private("),
        (Feature::Reductions, " reduction("),
        (Feature::Atomics, "acc atomic"),
        (Feature::RunTime, ":: one"),
        (Feature::Default, " default("),
        (Feature::HostData, "acc host_data"),
        (Feature::SelfClause, " self(."),
        (Feature::DeviceType, " device_type("),
        (Feature::Memory, "acc_memcpy"),
        (Feature::Modifiers, "readonly"),
        (Feature::Zero, "zero"),
        (Feature::Always, "always"),
        (Feature::Devices, "set_device"),
    ];
    for (feature, word) in cases {
        let uses = |features| {
            generate_cases(40, features, false).any(|case| ExportLanguage::Fortran.format_source(&case).contains(word))
        };
        assert!(uses(FeatureSet::all()) && !uses(FeatureSet::all() - feature), "{feature}");
    }
    assert!(
        generate_cases(40, FeatureSet::all() - Feature::Stale, false).all(|case| case.expected.stale_reads.is_empty())
    );
}

#[test]
fn arbitrary_bytes_generate_a_valid_program() {
    for bytes in
        [&[][..], &[255; 4000], &[7; 4000], &(0..4000).map(|item: u32| (item * item / 7) as u8).collect::<Vec<_>>()]
    {
        let case = generate_case(&mut &bytes[..], 30, FeatureSet::all(), false);
        assert_eq!(ProgramModel::predict_behavior(&case.statements, case.features).as_ref(), Some(&case.expected));
        assert_eq!(check_case(&case), None);
    }
}

#[test]
fn exported_ir_is_valid_and_prints_the_same() {
    let project = Project::new(&[]);
    let mut all = Vec::new();
    for case in generate_cases(40, FeatureSet::all(), false) {
        all.push(ExportLanguage::Mlir.format_source(&case));
        let (report, stdout) = Program::parse("a.mlir", &*all[all.len() - 1]).unwrap().run(&create_run_options());
        assert_eq!(String::from_utf8(stdout).unwrap(), case.expected.output);
        assert!(
            report
                .findings
                .iter()
                .all(|finding| matches!(finding.kind, Some(FindingKind::StaleHost | FindingKind::StaleDevice)))
        );
    }
    project.write_file("all.mlir", all.join("// -----\n"));
    project.run_shell("mlir-opt-22 --split-input-file all.mlir -o /dev/null").assert_status(0);
}

#[test]
fn exported_source_runs_in_accsim_and_gcc_accepts_it() {
    let project = Project::new(&[]);
    project
        .run_shell("for language in fortran c; do accsim fuzz --seed 2 --count 12 --emit $language --out .; done")
        .assert_status(0);
    // Both languages share each `.out` file.
    project.run_shell("accsim test . --allow stale-host,stale-device --deny all").assert_status(0);
    project.run_shell("gfortran -fopenacc -fsyntax-only *.f90 && gcc -fopenacc -fsyntax-only *.c").assert_status(0);
}

/// With no stale read, only `acc_is_present` distinguishes shared from discrete memory.
#[test]
fn native_builds_of_exports_match_the_oracle() {
    let project = Project::new(&[]);
    for mut case in generate_cases(4, PORTABLE_FEATURES - Feature::Stale, false) {
        case.statements.retain(|statement| !matches!(statement, SequenceStatement::IsPresent(_)));
        case.expected = ProgramModel::predict_behavior(&case.statements, case.features).unwrap();
        for (language, compiler) in [(ExportLanguage::Fortran, "gfortran"), (ExportLanguage::C, "gcc")] {
            let file = format!("a.{}", language.extension());
            project.write_file(&file, language.format_source(&case));
            let run = project
                .run_shell(&format!("{compiler} -fopenacc -foffload=disable {file} && ./a.out"))
                .assert_status(0);
            assert_eq!(run.stdout, case.expected.output);
        }
    }
}

#[test]
fn host_fallback_mismatch_is_reduced() {
    let project = Project::new(&[]);
    let report = run_campaign(&project, &format!("--seed 1 --count 2 --against {HOST_FALLBACK} --out found"), 1);
    let name = report["symptoms"]["wrong output"][0].as_str().unwrap();
    assert_ne!(project.read_file(&format!("found/{name}.actual")), project.read_file(&format!("found/{name}.out")));

    project
        .run_shell(&format!("accsim reduce found/{name}.f90 --against {HOST_FALLBACK} --out small"))
        .assert_status(0)
        .assert_stderr_contains(name);
    let reduced = project.read_file(&format!("small/{name}-reduced.f90"));
    assert!(reduced.matches("!$acc").count() + reduced.matches("call acc_").count() <= 5, "{reduced}");
    assert!(reduced.starts_with("! Symptom:  wrong output\n! Expected: "), "{reduced}");
    project.run_shell("accsim test small --allow all").assert_status(0);
    let run = project.run_shell("gfortran -fopenacc -foffload=disable small/*.f90 && ./a.out").assert_status(0);
    assert_ne!(run.stdout, project.read_file(&format!("small/{name}-reduced.out")));
}

#[test]
fn reduction_keeps_programs_valid_and_finds_the_cause() {
    let finalizes = |case: &TestCase| {
        let is_finalize = |item: &SequenceStatement| matches!(item, SequenceStatement::Directive(item) if item.kind == SequenceDirectiveKind::ExitData { finalize: true });
        let mut steps = case.statements.iter().zip(&case.expected.statement_rules);
        steps.any(|(statement, rules)| is_finalize(statement) && rules.contains(SpecRule::LastReference))
    };
    let mismatch = Mismatch { symptom: "crash".into(), output: String::new(), messages: String::new() };
    for case in generate_cases(12, PORTABLE_FEATURES, false).filter(finalizes) {
        let test = |case: &TestCase| {
            assert_eq!(check_case(case), None);
            Ok::<_, ()>(finalizes(case).then(|| mismatch.clone()))
        };
        let reduced = reduce_case(FailingCase { case, mismatch: mismatch.clone() }, test).unwrap();
        assert_eq!(count_directives(&reduced.case.statements), 2, "{}", reduced.format_report(ExportLanguage::Fortran));
        assert!(reduced.format_report(ExportLanguage::C).contains("//   REF-6 (section 2.6.6)"));
    }
}

#[test]
fn crashes_and_hangs_are_kept_and_duplicates_are_grouped() {
    let project = Project::new(&[]);
    let fake = |fault| {
        format!("--against 'if grep -q \"exit data\" {{}}; then {fault}; else accsim run {{}} --allow all; fi'")
    };
    let crash = fake("echo fatal error at 0x$$ >&2; exit 3");
    let report = run_campaign(
        &project,
        &format!("--count 3 --without members,async --emit mlir {crash}").replace("exit data", "exit_data"),
        1,
    );
    assert_eq!(report["symptoms"].as_object().unwrap().keys().collect::<Vec<_>>(), ["crash: fatal error at N"]);
    assert!(report["disagreements"].as_u64() > Some(1));
    let result = project
        .run_shell(&format!("accsim reduce accsim-fuzz/*.mlir {crash}").replace("exit data", "exit_data"))
        .assert_status(0);
    assert_eq!(result.stdout.matches("// Symptom:").count(), 1, "{}", result.stderr);

    let hang = fake("yes 1").replace("exit data", "exit_data");
    assert!(run_campaign(&project, &format!("--count 1 --emit mlir {hang}"), 1)["symptoms"]["hang"].is_array());
}

#[test]
fn judge_compares_actual_files() {
    let project = Project::new(&[]);
    project.run_shell("accsim fuzz --count 3 --emit fortran --out runs").assert_status(0);
    project.run_shell("accsim fuzz --judge runs").assert_status(2).assert_stderr_contains("NAME.actual");
    project.write_file("runs/seq-0-0.actual", project.read_file("runs/seq-0-0.out").replace('\n', "\r\n"));
    project.run_shell("accsim fuzz --judge runs").assert_status(0).assert_stderr_contains("2 not judged");
    project.write_file("runs/seq-0-2.actual", "1\n");
    assert_eq!(run_campaign(&project, "--judge runs", 1)["symptoms"]["wrong output"][0], "seq-0-2");
}

#[test]
fn usage_errors_name_their_cause() {
    let project = Project::new(&[("mine.f90", "end\n")]);
    project.run_shell("accsim fuzz --against gfortran").assert_status(2).assert_stderr_contains("needs `{}`");
    project
        .run_shell("accsim fuzz --against 'no-such-compiler {}'")
        .assert_status(2)
        .assert_stderr_contains("a program with no directive");
    project.run_shell("accsim fuzz --without gangs").assert_status(2).assert_stderr_contains("gangs");
    project
        .run_shell("accsim fuzz --emit c --out mine.f90")
        .assert_status(2)
        .assert_stderr_contains("cannot write `mine.f90`");
    project
        .run_shell("accsim reduce mine.f90")
        .assert_status(2)
        .assert_stderr_contains("not a program that `accsim fuzz` wrote");
    project
        .run_shell("accsim fuzz --count 1 --emit c --out . && accsim reduce *.c")
        .assert_status(1)
        .assert_stderr_contains("nothing to reduce");
    project
        .run_shell("echo 'int x;' >> seq-0-0.c && accsim reduce *.c")
        .assert_status(2)
        .assert_stderr_contains("has been edited");
}

#[test]
fn gcc_12_reproducers_pass() {
    let programs = crate::project::get_repository_path("tests/gcc12");
    let flags = "--allow stale-host,stale-device";
    let result = Project::new(&[]).run_shell(&format!("accsim test '{}' {flags}", programs.display())).assert_status(0);
    assert!(result.stdout.ends_with("24 programs: 24 pass\n"), "{}", result.stdout);
}

#[test]
fn exports_parse_back_to_the_same_expected_behavior() {
    for index in 0..24 {
        let config =
            GeneratorConfig { seed: 3, index, directive_count: 30, features: FeatureSet::all(), plants_bug: false };
        for language in [ExportLanguage::Fortran, ExportLanguage::C, ExportLanguage::Mlir] {
            let program = TestProgram { config, case: config.generate_case(), language };
            // The header's seed must not affect the result.
            let text = program.format_file().replace("seed=3", "seed=4");
            let parsed = TestProgram::parse_file(&text, language).unwrap_or_else(|error| panic!("{error}:\n{text}"));
            assert_eq!(parsed.case.expected.output, program.case.expected.output, "{text}");
            assert_eq!(parsed.case.expected.stale_reads, program.case.expected.stale_reads, "{text}");
        }
    }
}

#[test]
fn an_edited_export_is_rejected_or_keeps_its_meaning() {
    let config =
        GeneratorConfig { seed: 3, index: 1, directive_count: 10, features: FeatureSet::all(), plants_bug: false };
    for language in [ExportLanguage::Fortran, ExportLanguage::C, ExportLanguage::Mlir] {
        let text = TestProgram { config, case: config.generate_case(), language }.format_file();
        let mut rejected_count = 0;
        for (offset, _) in
            text.match_indices(['0', '1', '6']).step_by(if language == ExportLanguage::Mlir { 8 } else { 1 })
        {
            let edited = format!("{}9{}", &text[..offset], &text[offset + 1..]);
            let Ok(parsed) = TestProgram::parse_file(&edited, language) else {
                rejected_count += 1;
                continue;
            };
            if language == ExportLanguage::Mlir {
                let (_, stdout) = Program::parse("a.mlir", &*edited).unwrap().run(&create_run_options());
                assert_eq!(stdout, parsed.case.expected.output.as_bytes(), "{edited}");
            }
        }
        assert!(rejected_count > 10, "{language:?}");
    }
}

#[test]
fn a_scalar_that_kernels_only_reads_follows_its_queue() {
    use accsim::testgen::sequence::*;
    let assign = |name: VariableName| ArrayAssignment { data: name.into(), addend: 10, reads_old_value: false };
    let create_kernel = |operation| {
        let kind = SequenceDirectiveKind::Compute(ComputeConstruct::Kernels, assign(VariableName::A));
        let mut directive = SequenceDirective { queue: Some(1), ..SequenceDirective::new(kind, []) };
        directive.kernel.scalar = Some(ScalarUse { name: VariableName::V, operation });
        SequenceStatement::Directive(directive)
    };
    let wait = SequenceStatement::Directive(SequenceDirective::new_wait(WaitTarget::AllQueues));
    let mut statements = vec![
        SequenceStatement::Assign(assign(VariableName::V)),
        create_kernel(ScalarOperation::Count),
        wait.clone(),
        create_kernel(ScalarOperation::Read),
        wait,
    ];
    assert_eq!(check_case(&TestCase::from_statements(statements.clone(), PORTABLE_FEATURES).unwrap()), None);
    statements.remove(2);
    assert_eq!(check_case(&TestCase::from_statements(statements, PORTABLE_FEATURES).unwrap()), None);
}
