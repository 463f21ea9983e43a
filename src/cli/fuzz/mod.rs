//! `accsim fuzz`.

mod statistics;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{fs, io, mem};

use clap::Args;
use clap::builder::ArgPredicate;
use rayon::iter::{ParallelBridge, ParallelIterator};
use strum::VariantArray;

use super::console::Console;
use super::flags::ToolchainFlags;
use super::output::{OutputFile, create_directory, write_file};
use super::reduce::{describe_group, group_failures, write_group};
use super::shard::Shard;
use super::test_target::{TestTarget, create_command_error, load_test_program};
use super::{CommandResult, flags};
use crate::driver::load::LoadOptions;
use crate::interpreter::Options;
use crate::report::{Diagnostic, format_count, status};
use crate::testgen::mismatch::{Mismatch, compare_output, mask_numbers};
use crate::testgen::reduce::{FailingCase, FailingProgram};
use crate::testgen::shell::{MAX_OUTPUT_BYTES, read_bounded_text};
use crate::testgen::validation::{IrRunner, Verdict};
use crate::testgen::{
    CaseId, ExportLanguage, FLANG_REJECTED_FEATURES, Feature, FeatureSet, GeneratorConfig, PASS_FEATURES,
    PORTABLE_FEATURES, SpecRule, TestProgram, internal,
};
use statistics::{CampaignStatistics, GroupSummary, format_case_names};

const EXAMPLES: &str = "\
Examples:
  accsim fuzz --count 100000                            accsim against its oracle
  accsim fuzz --count 500 --emit fortran --out tests    programs, each with its expected output
  accsim fuzz --against 'gfortran -fopenacc {} -o {}.exe && {}.exe' --out found
  accsim fuzz --pass 'mlir-opt --acc-loop-tiling'       reduce one program for each bug of the pass
  accsim fuzz --judge tests                             compare each NAME.actual with the expected output";

const DEFAULT_OUTPUT_DIRECTORY: &str = "accsim-fuzz";
/// Limits the programs listed per symptom, and those saved by an internal campaign without `--out`.
const MAX_PROGRAMS_PER_SYMPTOM: usize = 5;

/// An internal campaign optimizes one program in this many. The others test the reference mode, which starts faster.
const OPTIMIZATION_PERIOD: usize = 4;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct FuzzCommand {
    /// The same seed gives the same programs
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The number of programs in the campaign; with --pass the default is 200
    #[arg(long, value_name = "N", default_value_t = 1000, default_value_if("pass", ArgPredicate::IsPresent, "200"), value_parser = flags::create_range_parser(1, usize::MAX))]
    count: usize,
    /// The number of programs that run in parallel [default: the number of processors, or 1 with --against]
    #[arg(short, long, value_name = "J")]
    jobs: Option<NonZero<usize>>,
    /// Run only the Kth of N parts of the campaign, counted from 1
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,
    /// The approximate number of directives per program
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = flags::create_range_parser(1, GeneratorConfig::MAX_DIRECTIVE_COUNT))]
    directives: usize,
    /// Also enable these features. Those from self on are off for compilers, and stale and doubtful for passes
    #[arg(long, value_name = "FEATURES", value_delimiter = ',')]
    with: Vec<Feature>,
    /// Disable these features
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', hide_possible_values = true)]
    without: Vec<Feature>,
    /// Insert one bug into each program, which accsim must report at its statement
    #[arg(long, conflicts_with = "external")]
    plant: bool,
    /// Write the programs instead of running them. With a command, the language to test [default: fortran, or mlir with --pass]
    #[arg(long, value_name = "LANGUAGE")]
    emit: Option<ExportLanguage>,
    #[command(flatten)]
    target: TestTarget,
    /// Count a command that takes longer as a hang [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = flags::parse_seconds, requires = "external")]
    time_limit: Option<Duration>,
    /// Add no implicit data clause to the output of --pass
    #[arg(long, requires = "pass")]
    strict: bool,
    /// Judge exported programs that ran elsewhere, by their NAME.actual files
    #[arg(long, value_name = "DIR", conflicts_with_all = ["seed", "count", "directives", "with", "without", "plant", "emit", "external"])]
    judge: Option<PathBuf>,
    /// The directory for exported or mismatching programs [default: accsim-fuzz]
    #[arg(long = "out", value_name = "DIR", help_heading = "Output")]
    output_directory: Option<PathBuf>,
    /// Write the counts as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Option<PathBuf>,
    /// Print how often each rule was exercised
    #[arg(long, help_heading = "Output")]
    rules: bool,
    #[command(flatten, next_help_heading = "Compilation")]
    toolchain: ToolchainFlags,
}

impl FuzzCommand {
    pub fn execute(self, console: &Console) -> CommandResult {
        let [report] = OutputFile::open_reports([&self.report], &[], console)?;
        self.output_directory.as_deref().map_or(Ok(()), create_directory)?;
        console.catch_signals();
        let start = Instant::now();
        let mut statistics = match &self.judge {
            Some(directory) => self.judge_outputs(directory, console)?,
            None => self.run_campaign(console)?,
        };
        for ids in statistics.symptoms.values_mut().chain(statistics.inconclusive.values_mut()) {
            ids.sort_unstable();
        }
        report.map_or(Ok(()), |file| file.write_json(&statistics))?;
        let exit_status = match statistics.disagreements {
            0 if statistics.inconclusive.is_empty() => 0,
            0 => status::UNSUPPORTED,
            _ => status::FINDING,
        };
        match console.print_stdout(&self.format_summary(&statistics, start.elapsed().as_secs_f64()))? {
            0 => Ok(console.get_signal().map_or(exit_status, status::from_signal)),
            broken_pipe_status => Ok(broken_pipe_status),
        }
    }

    fn is_export_only(&self) -> bool {
        self.emit.is_some() && !self.target.is_external()
    }

    fn get_output_directory(&self) -> &Path {
        self.output_directory.as_deref().unwrap_or(Path::new(DEFAULT_OUTPUT_DIRECTORY))
    }

    fn select_features(&self) -> FeatureSet {
        let mut features = match self.target.pass {
            Some(_) if self.emit == Some(ExportLanguage::Fortran) => PASS_FEATURES - FLANG_REJECTED_FEATURES,
            Some(_) => PASS_FEATURES,
            None if self.target.is_external() || self.emit.is_some() => PORTABLE_FEATURES,
            None => FeatureSet::all(),
        };
        features.extend(self.with.iter().copied());
        features - self.without.iter().copied().collect::<FeatureSet>()
    }

    fn create_runner(&self, console: &Console) -> IrRunner {
        let interrupt = console.interrupt.clone();
        IrRunner {
            load_options: LoadOptions { flang: self.toolchain.get_compile_options(console), ..LoadOptions::default() },
            run_options: Options { time_limit: self.time_limit, strict: self.strict, interrupt, ..Options::default() },
        }
    }

    fn run_campaign(&self, console: &Console) -> Result<CampaignStatistics, Box<Diagnostic>> {
        let tests_compiler = self.target.against.is_some();
        let runner = self.create_runner(console);
        let features = self.select_features();
        let language = self.emit.unwrap_or(if tests_compiler { ExportLanguage::Fortran } else { ExportLanguage::Mlir });
        if self.target.is_external() {
            self.target.validate_command(language, &runner)?;
        }
        let job_count = self.jobs.map_or(tests_compiler.into(), |jobs| jobs.get().min(self.count));
        let progress = super::create_progress_bar(self.shard.select_jobs(0..self.count).len() as u64);
        let run_program = |mut statistics: CampaignStatistics, index: usize| {
            let config = GeneratorConfig {
                seed: self.seed,
                index: index as u64,
                directive_count: self.directives,
                features,
                plants_bug: self.plant,
            };
            let program = TestProgram { config, case: config.generate_case(), language };
            if self.is_export_only() {
                self.write_program(&program, None)?;
                statistics.add_case(&program.case);
            } else if !self.target.is_external() {
                let mismatch = internal::check_case_in_mode(&program.case, index.is_multiple_of(OPTIMIZATION_PERIOD));
                self.record_result(&mut statistics, program, Verdict::from_mismatch(mismatch))?;
            } else {
                match self.target.check_case(&program.case, language, &runner) {
                    Ok(verdict) => self.record_result(&mut statistics, program, verdict)?,
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                    Err(cause) => return Err(create_command_error(&cause)),
                }
            }
            progress.inc(1);
            Ok(statistics)
        };
        let indices = self.shard.select_jobs(0..self.count).take_while(|_| !console.interrupt.load(Ordering::Relaxed));
        let pool = super::create_thread_pool(job_count)?;
        let statistics = pool.install(|| {
            indices
                .par_bridge()
                .try_fold(CampaignStatistics::new, run_program)
                .try_reduce(CampaignStatistics::new, |left, right| Ok(left.merge_shard(right)))
        });
        progress.finish_and_clear();
        let mut statistics = statistics?;
        let failures = mem::take(&mut statistics.failures);
        for group in pool.install(|| group_failures(failures, &self.target, &runner))? {
            statistics.groups.push(GroupSummary {
                description: describe_group(&group, &self.target),
                file: write_group(&group, self.get_output_directory())?,
                programs: format_case_names(&group.ids),
            });
        }
        Ok(statistics)
    }

    fn judge_outputs(&self, directory: &Path, console: &Console) -> Result<CampaignStatistics, Box<Diagnostic>> {
        let paths = fs::read_dir(directory).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = paths.map_err(|cause| Diagnostic::from_file_error("read", directory, cause))?;
        paths.retain(|path| ExportLanguage::from_path(path).is_some());
        paths.sort();
        let (judged_paths, skipped_paths): (Vec<_>, Vec<_>) =
            self.shard.select_jobs(paths).partition(|path| path.with_extension("actual").exists());
        if judged_paths.is_empty() {
            let error = Diagnostic::error(format!("no program in `{}` has a `.actual` file", directory.display()));
            return Err(Box::new(error.with_help("save the standard output and error of NAME as NAME.actual")));
        }
        if let Some(first) = skipped_paths.first() {
            let count = skipped_paths.len();
            console.print_stderr(&format!(
                "{count} not judged because the `.actual` file is missing, such as `{}`",
                first.display()
            ));
        }
        let mut statistics = CampaignStatistics::new();
        for path in judged_paths.iter().take_while(|_| !console.interrupt.load(Ordering::Relaxed)) {
            let program = load_test_program(path)?;
            let output_path = path.with_extension("actual");
            let output = read_bounded_text(&output_path, MAX_OUTPUT_BYTES)
                .map_err(|cause| Diagnostic::from_file_error("read", &output_path, cause))?;
            let verdict = Verdict::from_mismatch(compare_output(&program.case.expected.output, output));
            self.record_result(&mut statistics, program, verdict)?;
        }
        Ok(statistics)
    }

    fn record_result(
        &self,
        statistics: &mut CampaignStatistics,
        program: TestProgram,
        verdict: Verdict,
    ) -> Result<(), Box<Diagnostic>> {
        statistics.add_case(&program.case);
        let id = program.config.id();
        statistics.unchanged += u64::from(verdict == Verdict::Unchanged);
        if let Verdict::Inconclusive(_, reason) = &verdict {
            statistics.inconclusive.entry(mask_numbers(reason)).or_default().push(id);
        }
        let Some(mismatch) = verdict.into_mismatch() else {
            statistics.found += u64::from(program.case.planted_bug.is_some());
            return Ok(());
        };
        statistics.disagreements += 1;
        let ids = statistics.symptoms.entry(mismatch.symptom.clone()).or_default();
        ids.push(id);
        // An internal campaign is fast enough to fill a disk with duplicates.
        let is_saved = self.output_directory.is_some()
            || self.target.is_external()
            || self.judge.is_none() && ids.len() <= MAX_PROGRAMS_PER_SYMPTOM;
        if is_saved {
            self.write_program(&program, Some(&mismatch))?;
        }
        if self.target.pass.is_some() {
            let TestProgram { case, language, .. } = program;
            statistics.failures.push(FailingProgram { id, language, failure: FailingCase { case, mismatch } });
        }
        Ok(())
    }

    fn write_program(&self, program: &TestProgram, mismatch: Option<&Mismatch>) -> Result<(), Box<Diagnostic>> {
        let directory = self.get_output_directory();
        create_directory(directory)?;
        let build_path = |extension| directory.join(format!("{}.{extension}", program.config.id()));
        write_file(&build_path(program.language.extension()), &program.format_file())?;
        if program.case.planted_bug.is_none() {
            write_file(&build_path("out"), &program.case.expected.output)?;
        }
        if let Some(Mismatch { output, messages, .. }) = mismatch {
            write_file(&build_path("actual"), &format!("{output}{messages}"))?;
        }
        Ok(())
    }

    fn format_summary(&self, statistics: &CampaignStatistics, seconds: f64) -> String {
        let CampaignStatistics { programs, directives, disagreements, planted, found, symptoms, rules, .. } =
            statistics;
        let mut text = String::new();
        if self.rules {
            for (rule, count) in SpecRule::VARIANTS.iter().zip(rules) {
                text += &format!("{count:>10}  {:<7}{}\n", rule.to_string(), rule.get_summary());
            }
        }
        for group in &statistics.groups {
            text += &format!("{:>10}  {}: {}\n", group.programs.len(), group.description, group.file.display());
        }
        for (symptom, ids) in symptoms.iter().filter(|_| statistics.groups.is_empty()) {
            text += &format_program_list(symptom, ids);
        }
        for (reason, ids) in &statistics.inconclusive {
            text += &format_program_list(&format!("inconclusive: {reason}"), ids);
        }
        let directory = self.get_output_directory().display();
        let result = match disagreements {
            _ if self.is_export_only() => format!("written to `{directory}`"),
            _ if self.plant => format!("{found} of {planted} planted bugs found"),
            0 if statistics.unchanged == *programs && *programs > 0 => {
                "the pass changed nothing, so it was not tested".into()
            }
            0 if statistics.inconclusive.is_empty() => "all agree".into(),
            0 => "none disagrees".into(),
            _ if self.judge.is_some() && self.output_directory.is_none() => format!("{disagreements} disagree"),
            _ => format!("{disagreements} disagree, see `{directory}`"),
        };
        let mut counts = format_count(*programs, "program");
        if self.target.pass.is_some() {
            counts += &format!(" ({} unchanged)", statistics.unchanged);
        }
        let coverage = format!("{} of {} rules", rules.iter().filter(|&&count| count > 0).count(), rules.len());
        text + &format!("{counts}, {directives} directives, {coverage}, {seconds:.1} s: {result}\n")
    }
}

fn format_program_list(heading: &str, ids: &[CaseId]) -> String {
    let names = format_case_names(&ids[..ids.len().min(MAX_PROGRAMS_PER_SYMPTOM)]).join(" ");
    let ellipsis = if ids.len() > MAX_PROGRAMS_PER_SYMPTOM { " ..." } else { "" };
    format!("{:>10}  {heading}: {names}{ellipsis}\n", ids.len())
}
