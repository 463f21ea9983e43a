//! Generates test programs together with their expected output, validates compiler passes, and reduces failures.
//!
//! The generator proposes statements and keeps those that the [`model`] accepts. The model is built on the [`oracle`];
//! neither shares logic with the simulated machine.
//!
//! ```
//! use accsim::testgen::{ExportLanguage, GeneratorConfig, PORTABLE_FEATURES};
//!
//! let config =
//!     GeneratorConfig { seed: 1, index: 0, directive_count: 30, features: PORTABLE_FEATURES, plants_bug: false };
//! let case = config.generate_case();
//! assert!(ExportLanguage::Fortran.format_source(&case).contains("!$acc"));
//! assert!(!case.expected.output.is_empty());
//! ```

mod choices;
mod config;
mod export;
pub mod external;
mod feature;
mod generator;
mod import;
pub mod internal;
pub mod loops;
pub mod mismatch;
pub mod model;
pub mod oracle;
pub mod reduce;
mod rule;
pub mod sequence;
pub mod shell;
mod test_case;
pub mod validation;

pub use choices::ChoiceSource;
pub use config::{CaseId, GeneratorConfig};
pub use export::ExportLanguage;
pub use feature::{FLANG_REJECTED_FEATURES, Feature, FeatureSet, PASS_FEATURES, PORTABLE_FEATURES};
pub use generator::generate_case;
pub use import::{ImportError, TestProgram};
pub use rule::{SpecRule, SpecRuleSet};
pub use test_case::{PlantedBug, TestCase};
