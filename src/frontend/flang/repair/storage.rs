//! The main program's variables.

use crate::ir::{Module, Op, OpId, OpKind::*, symbol};

/// Whether `op` is the zero initializer of a global that represents an uninitialized variable of the main program.
pub fn is_implicit_zero_initializer(op: Op<'_>) -> bool {
    let is_main_variable = |global: Op<'_>| {
        global.kind == FirGlobal
            && global.children().count() == 2
            && global.get_attribute(symbol::NAME).is_some_and(|name| name.starts_with("_QFE"))
    };
    op.kind == FirZeroBits && op.parent().is_some_and(is_main_variable)
}

/// FL-25: variables too large for the stack become zero-initialized globals, which hides uninitialized reads.
pub fn make_value_undefined(module: &mut Module, value: OpId) {
    module[value].kind = FirUndefined;
}
