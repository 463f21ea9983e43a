//! The parameters of one generated program, and their text form in the header of an exported file.

use std::fmt;

use rand::SeedableRng;
use rand::rngs::StdRng;

use super::feature::{Feature, FeatureSet};
use super::generator::generate_case;
use super::test_case::TestCase;

/// Identifies a program within a campaign. It displays as the stem of the program's file names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CaseId {
    pub seed: u64,
    pub index: u64,
}

impl fmt::Display for CaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seq-{}-{}", self.seed, self.index)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GeneratorConfig {
    pub seed: u64,
    pub index: u64,
    /// The approximate number of directives in the program.
    pub directive_count: usize,
    pub features: FeatureSet,
    pub plants_bug: bool,
}

impl GeneratorConfig {
    pub const MAX_DIRECTIVE_COUNT: usize = 10_000;

    pub fn generate_case(&self) -> TestCase {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&self.seed.to_le_bytes());
        key[8..16].copy_from_slice(&self.index.to_le_bytes());
        generate_case(&mut StdRng::from_seed(key), self.directive_count, self.features, self.plants_bug)
    }

    pub fn id(&self) -> CaseId {
        CaseId { seed: self.seed, index: self.index }
    }

    /// Parses the result of [`Self::format_header`], with any comment prefix.
    pub fn parse_header(line: &str) -> Option<Self> {
        let find_field = |key: &str| line.split_whitespace().find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        let feature_names = find_field("features")?.split_terminator(',');
        Some(Self {
            seed: find_field("seed")?.parse().ok()?,
            index: find_field("index")?.parse().ok()?,
            directive_count: find_field("directives")?.parse().ok()?,
            features: feature_names.map(|name| name.parse::<Feature>().ok()).collect::<Option<_>>()?,
            plants_bug: find_field("plant")?.parse().ok()?,
        })
    }

    pub fn format_header(&self) -> String {
        let Self { seed, index, directive_count, features, plants_bug } = self;
        let features = features.iter().map(|feature| feature.to_string()).collect::<Vec<_>>().join(",");
        format!(
            "accsim fuzz: seed={seed} index={index} directives={directive_count} plant={plants_bug} features={features}"
        )
    }
}
