//! A generated program with its expected behavior.

use super::feature::FeatureSet;
use super::model::{ExpectedBehavior, ProgramModel};
use super::sequence::SequenceStatement;
use crate::diagnostics::FindingKind;

#[derive(Clone, Debug)]
pub struct TestCase {
    pub statements: Vec<SequenceStatement>,
    /// If `planted_bug` is set, the behavior of the program without that statement.
    pub expected: ExpectedBehavior,
    pub planted_bug: Option<PlantedBug>,
    pub features: FeatureSet,
}

/// The one invalid statement of a program, and the finding that accsim must report for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlantedBug {
    pub statement_index: usize,
    pub kind: FindingKind,
}

impl TestCase {
    /// Returns `None` if the model rejects `statements`.
    pub fn from_statements(statements: Vec<SequenceStatement>, features: FeatureSet) -> Option<Self> {
        let expected = ProgramModel::predict_behavior(&statements, features)?;
        Some(Self { statements, expected, planted_bug: None, features })
    }
}
