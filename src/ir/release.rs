//! The releases of LLVM, whose `acc` dialects differ.

use super::Location;

/// The releases that accsim distinguishes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::Display, strum::VariantNames,
)]
pub enum LlvmRelease {
    /// The development versions of 2020, with the `std` dialect.
    #[strum(serialize = "12")]
    Llvm12,
    #[strum(serialize = "16")]
    Llvm16,
    /// Includes the development versions from April 2023, which introduced separate data operations.
    #[strum(serialize = "17")]
    Llvm17,
    #[strum(serialize = "19")]
    Llvm19,
    #[strum(serialize = "22")]
    Llvm22,
    #[strum(serialize = "23")]
    Llvm23,
    /// Trunk since August 2026.
    #[strum(serialize = "24")]
    Llvm24,
}

/// An occurrence of obsolete syntax, which the parser upgraded.
#[derive(Clone, Copy, Debug)]
pub struct SyntaxUpgrade {
    pub location: Option<Location>,
    /// The form, as a noun phrase.
    pub form: &'static str,
    /// The last release that has it.
    pub last_release: LlvmRelease,
}

/// An occurrence of syntax that earlier releases lack, and that the internal form does not distinguish.
#[derive(Clone, Copy, Debug)]
pub struct NewerSyntax {
    pub location: Option<Location>,
    /// The form, as a noun phrase.
    pub form: &'static str,
    pub first_release: LlvmRelease,
}
