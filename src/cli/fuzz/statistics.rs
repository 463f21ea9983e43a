//! The results of a campaign.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Serialize, Serializer};
use strum::VariantArray;

use crate::testgen::reduce::FailingProgram;
use crate::testgen::sequence::count_directives;
use crate::testgen::{CaseId, SpecRule, TestCase};

/// The programs on which a pass fails for one cause.
#[derive(Serialize)]
pub struct GroupSummary {
    pub description: String,
    /// The reduced program.
    pub file: PathBuf,
    pub programs: Vec<String>,
}

/// The counts of a campaign, or of one thread's share of it. The field names are those of the JSON report.
#[derive(Default, Serialize)]
pub struct CampaignStatistics {
    pub programs: u64,
    pub directives: u64,
    pub disagreements: u64,
    pub planted: u64,
    pub found: u64,
    /// The number of planted bugs of each kind.
    pub kinds: BTreeMap<&'static str, u64>,
    /// The programs that have each symptom.
    #[serde(serialize_with = "serialize_symptoms")]
    pub symptoms: BTreeMap<String, Vec<CaseId>>,
    /// The number of statements that exercise each rule, indexed by `SpecRule`.
    #[serde(serialize_with = "serialize_rule_counts")]
    pub rules: Vec<u64>,
    /// The number of programs that the pass left as they were.
    pub unchanged: u64,
    /// The programs that accsim cannot compare, by the reason.
    #[serde(serialize_with = "serialize_symptoms")]
    pub inconclusive: BTreeMap<String, Vec<CaseId>>,
    pub groups: Vec<GroupSummary>,
    /// The programs on which a pass fails, until they are grouped.
    #[serde(skip)]
    pub failures: Vec<FailingProgram>,
}

fn serialize_symptoms<S: Serializer>(
    symptoms: &BTreeMap<String, Vec<CaseId>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(symptoms.iter().map(|(symptom, ids)| (symptom, format_case_names(ids))))
}

fn serialize_rule_counts<S: Serializer>(counts: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(SpecRule::VARIANTS.iter().map(SpecRule::to_string).zip(counts))
}

pub fn format_case_names(ids: &[CaseId]) -> Vec<String> {
    ids.iter().map(CaseId::to_string).collect()
}

impl CampaignStatistics {
    pub fn new() -> Self {
        Self { rules: vec![0; SpecRule::VARIANTS.len()], ..Self::default() }
    }

    pub fn add_case(&mut self, case: &TestCase) {
        self.programs += 1;
        self.directives += count_directives(&case.statements) as u64;
        for rule in case.expected.statement_rules.iter().copied().flatten() {
            self.rules[rule as usize] += 1;
        }
        if let Some(bug) = case.planted_bug {
            self.planted += 1;
            *self.kinds.entry(bug.kind.into()).or_default() += 1;
        }
    }

    pub fn merge_shard(mut self, other: Self) -> Self {
        self.programs += other.programs;
        self.directives += other.directives;
        self.disagreements += other.disagreements;
        self.planted += other.planted;
        self.found += other.found;
        self.unchanged += other.unchanged;
        self.failures.extend(other.failures);
        for (reason, ids) in other.inconclusive {
            self.inconclusive.entry(reason).or_default().extend(ids);
        }
        for (kind, count) in other.kinds {
            *self.kinds.entry(kind).or_default() += count;
        }
        for (symptom, ids) in other.symptoms {
            self.symptoms.entry(symptom).or_default().extend(ids);
        }
        for (total, count) in self.rules.iter_mut().zip(other.rules) {
            *total += count;
        }
        self
    }
}
