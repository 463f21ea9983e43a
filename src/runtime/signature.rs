//! The signatures of runtime routines, and the check of a call against one.

use super::{ExecutionError, Result};
use crate::abi::MAX_MEMREF_RANK;
use crate::abi::descriptor::FIXED_WORDS;

/// The kind of a parameter or result.
///
/// Lowered code is untyped, so the check compares word counts, and does not distinguish one scalar kind from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// An integer or a logical of any width.
    Int,
    Real,
    Complex,
    /// An integer or a real of more than 64 bits.
    Wide,
    /// A complex number whose parts have more than 64 bits.
    WideComplex,
    /// An address. A `boxchar` also qualifies, since flang passes one for a character argument of a C function.
    Ptr,
    /// A `boxchar`: an address and a length.
    Text,
    /// A Fortran descriptor, by value or by address.
    Desc,
    UnrankedMemref,
    Any,
    /// Any number of further arguments, as the last optional parameter.
    Variadic,
    /// Shorthand for the two parameters in which flang passes a source file name and a line number.
    Source,
}

impl ValueKind {
    fn accepts_word_count(self, word_count: usize) -> bool {
        match self {
            Self::Int | Self::Real => word_count == 1,
            Self::Complex | Self::Wide | Self::Text | Self::Source => word_count == 2,
            Self::WideComplex => word_count == 4,
            Self::Ptr => matches!(word_count, 1 | 2),
            Self::Desc => word_count == 1 || word_count >= FIXED_WORDS,
            Self::UnrankedMemref => word_count == 3 + 2 * MAX_MEMREF_RANK,
            Self::Any | Self::Variadic => word_count > 0,
        }
    }

    fn get_display_name(self) -> &'static str {
        match self {
            Self::Int => "integer",
            Self::Real => "real",
            Self::Complex | Self::WideComplex => "complex",
            Self::Wide => "128-bit number",
            Self::Ptr => "address",
            Self::Text => "character",
            Self::Desc => "descriptor",
            Self::UnrankedMemref => "unranked memref",
            Self::Any => "any",
            Self::Variadic => "...",
            Self::Source => "source location",
        }
    }
}

/// `MPI_Rget_accumulate` has the most parameters.
const MAX_PARAMETERS: usize = 14;

#[derive(Clone, Copy)]
pub struct RoutineSignature {
    parameters: [ValueKind; MAX_PARAMETERS],
    parameter_count: usize,
    /// The parameters from this index on are optional.
    required_count: usize,
    /// The names of the parameters, separated by spaces. Empty if the library does not name them.
    parameter_names: &'static str,
    result: Option<ValueKind>,
}

impl RoutineSignature {
    pub const fn new(required: &[ValueKind], optional: &[ValueKind], result: Option<ValueKind>) -> Self {
        let mut signature = Self {
            parameters: [ValueKind::Any; _],
            parameter_count: 0,
            required_count: 0,
            parameter_names: "",
            result,
        };
        signature.append_parameters(required);
        signature.required_count = signature.parameter_count;
        signature.append_parameters(optional);
        signature
    }

    const fn append_parameters(&mut self, mut kinds: &[ValueKind]) {
        while let [kind, rest @ ..] = kinds {
            if let ValueKind::Source = kind {
                self.append_parameters(&[ValueKind::Ptr, ValueKind::Int]);
            } else {
                self.parameters[self.parameter_count] = *kind;
                self.parameter_count += 1;
            }
            kinds = rest;
        }
    }

    pub fn with_parameter_names(self, parameter_names: &'static str) -> Self {
        Self { parameter_names, ..self }
    }

    /// Checks a call of the routine `name`. `result_word_count` is 0 if the caller ignores the result.
    #[inline]
    pub fn check_call(&self, name: &str, argument_ends: &[u16], result_word_count: usize) -> Result<()> {
        let mut pairs = self.parameters.iter().zip(iter_word_counts(argument_ends));
        let is_variadic = self.parameters[..self.parameter_count].last() == Some(&ValueKind::Variadic);
        let max_count = if is_variadic { usize::MAX } else { self.parameter_count };
        if !(self.required_count..=max_count).contains(&argument_ends.len())
            || !pairs.all(|(kind, word_count)| kind.accepts_word_count(word_count))
        {
            return Err(self.create_argument_error(name, argument_ends));
        }
        if result_word_count > 0 && !self.result.is_some_and(|kind| kind.accepts_word_count(result_word_count)) {
            return Err(self.create_result_error(name, result_word_count));
        }
        Ok(())
    }

    #[cold]
    fn create_argument_error(&self, name: &str, argument_ends: &[u16]) -> ExecutionError {
        let mut names = self.parameter_names.split_ascii_whitespace();
        let mut expected = Vec::new();
        for (index, kind) in self.parameters[..self.parameter_count].iter().enumerate() {
            let parameter = names.next().unwrap_or(kind.get_display_name());
            expected.push(if index < self.required_count { parameter.into() } else { format!("[{parameter}]") });
        }
        let expected_count = match (self.required_count, self.parameter_count) {
            (1, 1) => "1 argument".into(),
            (minimum, maximum) if minimum == maximum => format!("{maximum} arguments"),
            (minimum, maximum) => format!("{minimum} to {maximum} arguments"),
        };
        let actual: Vec<_> = iter_word_counts(argument_ends).map(describe_word_count).collect();
        ExecutionError::program_error(format!(
            "`{name}` expects {expected_count} ({}), but the call passes {} ({})",
            expected.join(", "),
            actual.len(),
            actual.join(", "),
        ))
    }

    #[cold]
    fn create_result_error(&self, name: &str, word_count: usize) -> ExecutionError {
        let actual = self.result.map_or("nothing", ValueKind::get_display_name);
        let expected = describe_word_count(word_count);
        ExecutionError::program_error(format!("`{name}` returns {actual}, but the call expects a result ({expected})"))
    }
}

fn iter_word_counts(argument_ends: &[u16]) -> impl Iterator<Item = usize> {
    let mut start = 0;
    argument_ends.iter().map(move |&end| usize::from(end - std::mem::replace(&mut start, end)))
}

fn describe_word_count(word_count: usize) -> &'static str {
    match word_count {
        1 => "scalar",
        2 => "complex or character",
        _ => "descriptor or aggregate",
    }
}
