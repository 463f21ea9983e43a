//! Turns findings and events into text, JSON, SARIF and HTML. No other module writes their messages.

mod allow;
mod baseline;
mod cause;
mod context;
mod diagnostic;
pub mod explain;
pub mod formats;
mod grouping;
mod merge;
mod messages;
mod outcome;
mod source;

pub use allow::is_allowed;
pub use baseline::Baseline;
pub use context::ReportContext;
pub use diagnostic::{Diagnostic, Edit, Help, Note, Position, RelatedFinding};
pub use grouping::FindingGroups;
pub use messages::input::{create_error_at, describe_compiler_error, describe_duplicate_symbol};
pub use messages::phrases::format_count;
pub use outcome::{Outcome, Report, status};
pub use source::SourceFiles;
