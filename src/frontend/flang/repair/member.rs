//! Clauses on members with a subscript that changes.

use super::edit::OpInserter;
use crate::frontend::flang::rewrite::UNSUPPORTED_MARKER;
use crate::ir::{Module, Op, OpId, OpKind::*, func};

pub fn is_unsupported_marker(op: Op<'_>) -> bool {
    op.kind == FirCall
        && op.get_attribute(func::CALLEE).is_some_and(|callee| callee.strip_prefix("_QP") == Some(UNSUPPORTED_MARKER))
}

/// FL-28: replaces the `call` that the source rewrite inserted by an operation that ends the run as unsupported.
pub fn mark_unsupported(module: &mut Module, call: OpId) {
    OpInserter { module, anchor: call }.emit_unsupported("private or use_device member whose subscript can change");
    module.remove_op(call);
}
