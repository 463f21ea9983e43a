//! Distinguishes valid input that accsim does not support from invalid input.

use super::error::{Result, SyntaxError, SyntaxErrorKind};
use super::parser::{OperationState, Parser};
use crate::ir::{OpKind, Type, TypeKind};

/// The keywords of known operations that no custom form here has.
const UNSUPPORTED_KEYWORDS: &str = "downward inrange shared_outs to_nearest_away to_nearest_even toward_zero upward";

impl<'t> Parser<'t, '_> {
    /// Replaces `error` if it is at a valid keyword.
    pub fn refine_form_error(&self, state: &OperationState<'t>, error: Box<SyntaxError>) -> Box<SyntaxError> {
        let word = self.text.peek_word();
        if error.kind != SyntaxErrorKind::Invalid || UNSUPPORTED_KEYWORDS.split(' ').all(|keyword| keyword != word) {
            return error;
        }
        self.text.create_unsupported_error(
            self.text.at,
            format!("`{}` with `{word}` is not supported", state.operation.name()),
        )
    }

    /// Rejects an operation on values whose types the signatures do not describe.
    pub fn check_value_types(&self, state: &OperationState<'t>) -> Result<()> {
        let kind = state.operation.kind;
        let takes_vectors = match kind.name().split_once('.') {
            Some(("arith" | "linalg" | "math" | "vector", _)) if kind != OpKind::ArithConstant => true,
            Some(("affine", "linearize_index" | "delinearize_index") | ("llvm", "inttoptr" | "ptrtoint")) => false,
            _ => return Ok(()),
        };
        let operand_types = state.operation.operands.iter().map(|&operand| self.module.type_of(operand));
        match operand_types.chain(state.results.iter().copied()).find(|&ty| self.is_unsupported_type(ty, takes_vectors))
        {
            Some(ty) => {
                let message = format!(
                    "`{}` on `{}` is not supported",
                    state.operation.name(),
                    self.module.types.format_brief(ty)
                );
                Err(self.text.create_unsupported_error(state.at, message))
            }
            None => Ok(()),
        }
    }

    /// A built-in type that is only text is a dynamic tensor, a scalable vector or a small float.
    fn is_unsupported_type(&self, ty: Type, takes_vectors: bool) -> bool {
        match &self.module.types[ty] {
            TypeKind::Tensor { .. } => true,
            TypeKind::Other(text) => !text.starts_with('!'),
            &TypeKind::Vector { element, .. } => !takes_vectors || self.is_unsupported_type(element, true),
            _ => false,
        }
    }
}
