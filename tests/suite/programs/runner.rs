//! Runs a test program, which is a file or a directory of files. A `flags: ..` comment adds flags to every run.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use snapbox::IntoData;

use crate::project::{ACCSIM, Project, get_cache_directory, get_repository_path, is_extended_run};

/// Returns options that use the cache shared by all tests.
pub fn create_flang_options() -> accsim::FlangOptions {
    accsim::FlangOptions { cache: Some(get_cache_directory()), ..Default::default() }
}

/// Returns the programs in `tests/{directory}`, sorted.
pub fn list_programs(directory: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(get_repository_path("tests").join(directory)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_none_or(|extension| extension != "out" && extension != "inc"));
    paths.sort();
    assert!(!paths.is_empty(), "tests/{directory} is empty");
    paths
}

/// Returns the line number and the text after `key`, for each line of `path` that contains `key`.
pub fn read_annotations(path: &Path, key: &str) -> Vec<(u64, String)> {
    let text = if path.is_dir() { String::new() } else { String::from_utf8_lossy_owned(fs::read(path).unwrap()) };
    (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once(key)?.1.trim().into()))).collect()
}

/// Returns the line number and the kind of each finding of `report`, including the related ones of a group.
pub fn list_findings(report: &Value) -> Vec<(u64, String)> {
    let mut findings = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        for member in [finding].into_iter().chain(finding["related"].as_array().into_iter().flatten()) {
            findings.push((member["line"].as_u64().unwrap(), finding["kind"].as_str().unwrap().into()));
        }
    }
    findings
}

#[derive(Clone)]
pub struct RunResult {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub report: Value,
}

impl RunResult {
    pub fn list_findings(&self) -> Vec<(u64, String)> {
        list_findings(&self.report)
    }

    fn format_for_comparison(&self) -> String {
        let stdout: String = self.stdout.iter().copied().map(char::from).collect();
        format!("{:?}\n{stdout}{:#}", self.status, self.report)
    }
}

pub struct ProgramRunner {
    pub path: PathBuf,
    /// The working directory is part of the cache key, so all runs share one and flang runs once.
    project: Project,
    /// The result for each flag string, so that several checks share one run.
    results: HashMap<String, RunResult>,
}

impl ProgramRunner {
    pub fn new(path: PathBuf) -> Self {
        Self { path, project: Project::new(&[]), results: HashMap::new() }
    }

    pub fn run_with_flags(&mut self, flags: &str) -> RunResult {
        self.results.entry(flags.into()).or_insert_with(|| run_accsim(&self.project, &self.path, flags)).clone()
    }

    /// Asserts that the exit status, the output and the report equal those of `--no-optimize`.
    pub fn assert_matches_reference_mode(&mut self, flags: &str) {
        let expected = self.run_with_flags(&format!("--no-optimize {flags}")).format_for_comparison();
        let unbatched_flags = is_extended_run().then(|| format!("--no-batching {flags}"));
        for flags in [flags].into_iter().chain(unbatched_flags.as_deref()) {
            let actual = self.run_with_flags(flags).format_for_comparison();
            snapbox::Assert::new().eq(actual, expected.clone().raw());
        }
    }
}

fn run_accsim(project: &Project, path: &Path, flags: &str) -> RunResult {
    // Remove the files of the previous run.
    let directory = project.get_path("");
    fs::remove_dir_all(&directory).unwrap();
    fs::create_dir(&directory).unwrap();
    let mut command = project.create_command(ACCSIM);
    command.env("HOST_TEST_VARIABLE", "value").args(["run", "--report", "report.json"]);
    if path.is_dir() {
        let mut files: Vec<_> = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        command.args(files);
    } else {
        command.arg(path);
    }
    let (_, annotated_flags) = read_annotations(path, " flags:").pop().unwrap_or_default();
    let output = command.args(shlex::split(&format!("{annotated_flags} {flags}")).unwrap()).output().unwrap();
    let stderr = String::from_utf8_lossy_owned(output.stderr);
    assert!(project.get_path("report.json").exists(), "{stderr}");
    RunResult { status: output.status.code(), stdout: output.stdout, stderr, report: project.read_json("report.json") }
}
