//! The explanation of each kind of finding, parsed from `docs/findings.md` so that the two cannot differ.

use strum::VariantArray;

use crate::diagnostics::FindingKind;

const PAGE: &str = include_str!("../../docs/findings.md");

pub struct Explanation {
    pub kind: FindingKind,
    /// One sentence.
    pub summary: &'static str,
    pub details: &'static str,
    pub example: ExampleDiff<'static>,
}

/// A diff from a faulty program to a correct one.
pub struct ExampleDiff<'a>(pub &'a str);

impl ExampleDiff<'_> {
    fn iter_lines(&self, excluded_marker: char) -> impl Iterator<Item = &str> {
        self.0.lines().filter(move |line| !line.starts_with(excluded_marker)).map(|line| &line[1..])
    }

    /// A program that has this finding, at the line marked `! expect: KIND`.
    pub fn format_faulty_program(&self) -> String {
        self.iter_lines('+').map(|line| format!("{line}\n")).collect()
    }

    /// The program with the fix applied.
    pub fn format_fixed_program(&self) -> String {
        self.iter_lines('-')
            .map(|line| {
                format!(
                    "{}\n",
                    line.split_once(" expect: ").map_or(line, |(code, _)| code.trim_end_matches(['!', '/', ' ']))
                )
            })
            .collect()
    }
}

impl Explanation {
    pub fn from_kind(kind: FindingKind) -> Self {
        let parse = || {
            let (summary, rest) = PAGE.split_once(&format!("\n## {kind}\n\n"))?.1.split_once("\n\n")?;
            let (details, rest) = rest.split_once("\n\n```diff\n")?;
            Some(Self { kind, summary, details, example: ExampleDiff(rest.split_once("```")?.0) })
        };
        parse().expect("the page has a section for each kind")
    }

    fn format_level(&self) -> String {
        if self.kind.ends_run() { "stops".into() } else { self.kind.default_level().to_string() }
    }

    pub fn format_text(&self) -> String {
        let indented = |program: String| program.lines().map(|line| format!("    {line}\n")).collect::<String>();
        let Self { kind, summary, details, .. } = self;
        let faulty = indented(self.example.format_faulty_program());
        let fixed = indented(self.example.format_fixed_program());
        format!("{kind} ({}): {summary}\n\n{details}\n\nWrong:\n\n{faulty}\nRight:\n\n{fixed}", self.format_level())
    }
}

/// The list that `accsim explain` prints, with one line for each kind.
pub fn format_kind_list() -> String {
    let line = |explanation: Explanation| {
        format!("{:24} {:8} {}\n", explanation.kind, explanation.format_level(), explanation.summary)
    };
    FindingKind::VARIANTS.iter().copied().map(Explanation::from_kind).map(line).collect()
}
