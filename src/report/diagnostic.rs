//! A finding or an error as text, independent of the output format.

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::diagnostics::{FindingKind, Level};

/// A range in one line of a file. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The column after the last character of the range.
    pub end_column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub message: String,
    #[serde(flatten)]
    pub position: Option<Position>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Help {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
}

/// A change to the source: `text` replaces the range at `position`, which is empty for an insertion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    #[serde(flatten)]
    pub position: Position,
    pub text: String,
}

/// A finding that is reported as part of an earlier one. Its fields are those of [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RelatedFinding {
    pub message: String,
    #[serde(flatten)]
    pub position: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variable: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub procedure: Option<String>,
    pub count: u64,
}

impl From<Diagnostic> for RelatedFinding {
    fn from(Diagnostic { message, position, variable, procedure, count, .. }: Diagnostic) -> Self {
        Self { message, position, variable, procedure, count }
    }
}

/// A finding, or the reason why a program could not be run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// `None` if it is not a finding.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        serialize_with = "kind_name",
        deserialize_with = "parse_kind"
    )]
    pub kind: Option<FindingKind>,
    #[serde(serialize_with = "level_name", deserialize_with = "parse_name")]
    pub level: Level,
    pub message: String,
    #[serde(flatten)]
    pub position: Option<Position>,
    /// The annotation of `position`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// The variable as the user would write it: `conc(3,2)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variable: Option<String>,
    /// The procedure that contains `position`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub procedure: Option<String>,
    /// The number of occurrences at `position` and in `related`.
    pub count: u64,
    /// The MPI ranks on which it occurs, in ascending order. It is empty if the job has one rank.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ranks: Vec<usize>,
    /// The later findings of this kind that have the same cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<RelatedFinding>,
    /// The earlier events that explain the finding.
    pub notes: Vec<Note>,
    /// The calls that led here, innermost first.
    pub stack: Vec<Note>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<Help>,
}

fn kind_name<S: Serializer>(kind: &Option<FindingKind>, serializer: S) -> Result<S::Ok, S::Error> {
    kind.map(<&str>::from).serialize(serializer)
}

fn level_name<S: Serializer>(level: &Level, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(level)
}

fn parse_name<'de, D: Deserializer<'de>, T: std::str::FromStr<Err: fmt::Display>>(
    deserializer: D,
) -> Result<T, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
}

fn parse_kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<FindingKind>, D::Error> {
    parse_name(deserializer).map(Some)
}

impl Diagnostic {
    /// The error for a failed `action`, such as "read", on the file at `path`.
    pub(crate) fn from_file_error(
        action: &str,
        path: impl AsRef<std::path::Path>,
        cause: impl std::fmt::Display,
    ) -> Self {
        Self::error(format!("cannot {action} `{}`: {cause}", path.as_ref().display()))
    }

    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self {
            kind: None,
            level: Level::Error,
            message: message.into(),
            position: None,
            label: String::new(),
            variable: None,
            procedure: None,
            count: 1,
            ranks: Vec::new(),
            related: Vec::new(),
            notes: Vec::new(),
            stack: Vec::new(),
            help: None,
        }
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self { level: Level::Warning, ..Self::error(message) }
    }

    pub(crate) fn add_ranks(&mut self, ranks: &[usize]) {
        self.ranks.extend(ranks);
        self.ranks.sort_unstable();
        self.ranks.dedup();
    }

    /// Whether it is printed when the program ends, together with its related findings and all its ranks.
    pub(crate) fn is_reported_at_exit(&self) -> bool {
        self.kind == Some(FindingKind::LeakedMapping) || !self.ranks.is_empty()
    }

    pub(crate) fn with_help(mut self, message: impl Into<String>) -> Self {
        self.help = Some(Help { message: message.into(), edit: None });
        self
    }
}

/// One line: the position, the level, the kind and the message.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = &self.position {
            write!(f, "{position}: ")?;
        }
        match self.kind {
            Some(kind) => write!(f, "{}[{kind}]: {}", self.level, self.message),
            None => write!(f, "{}: {}", self.level, self.message),
        }
    }
}

impl std::error::Error for Diagnostic {}
