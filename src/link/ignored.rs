//! The directives that a compiler ignored. Object files store them, so the names here are part of that format.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum IgnoreReason {
    OpenMpTarget,
    /// In fixed form, the sentinel does not start in column 1.
    IndentedSentinel,
    /// In fixed form, the directive extends past this column.
    Truncated(usize),
    /// An extension of one compiler that does not change the result of a program.
    VendorExtension,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IgnoredDirective {
    pub reason: IgnoreReason,
    /// An absolute path.
    pub file: String,
    pub line: u32,
    /// The byte offsets of the ignored text in the line.
    pub span: Range<usize>,
}
