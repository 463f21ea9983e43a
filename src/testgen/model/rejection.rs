//! The reasons for which the model rejects a statement.

use crate::diagnostics::FindingKind;
use crate::testgen::oracle::OracleError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// The statement's first finding is certain to have this kind.
    Bug(FindingKind),
    /// The statement could race with pending work on this queue.
    Unordered(u8),
    Invalid,
}

pub type ModelResult<T = ()> = Result<T, Rejection>;

pub fn reject_unless(condition: bool) -> ModelResult {
    condition.ok_or(Rejection::Invalid)
}

impl From<OracleError> for Rejection {
    fn from(error: OracleError) -> Self {
        match error {
            OracleError::NotPresent => Self::Bug(FindingKind::NotPresent),
            OracleError::PartlyPresent => Self::Bug(FindingKind::PartiallyPresent),
            OracleError::UpdateOfAttachedPointer | OracleError::Invalid => Self::Invalid,
        }
    }
}
