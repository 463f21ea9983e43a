//! Rewrites verified IR into the operations that `lower` supports.
//!
//! An operation in a form that has no expansion becomes an unknown one, which is unsupported if a run reaches it.

mod acc;
mod affine;
mod emit;
mod entry;
mod expander;
mod hlfir;
mod linalg;
mod llvm;
mod poison;
mod vector;

pub use entry::create_entry_point;

use self::expander::{Expander, needs_expansion};
use crate::ir::{Module, OpId};

/// Whether [`expand_unit`] would change `unit`.
pub fn has_expandable_ops(module: &Module, unit: OpId) -> bool {
    let mut is_found = false;
    module.op(unit).walk(&mut |op| is_found = is_found || needs_expansion(op));
    is_found
}

pub fn expand_unit(module: &mut Module, unit: OpId) {
    acc::expand_codegen_ops(module, unit);
    llvm::sink_descriptor_casts(module, unit);
    llvm::copy_by_value_parameters(module, unit);
    poison::assert_poison_is_unused(module, unit);
    Expander::expand_unit(module, unit);
}

/// The operations in `root` that satisfy `predicate`, each before those inside it.
fn collect_ops(module: &Module, root: OpId, predicate: &dyn Fn(crate::ir::Op<'_>) -> bool) -> Vec<OpId> {
    let mut ids = Vec::new();
    module.op(root).walk(&mut |op| ids.extend(predicate(op).then_some(op.id)));
    ids
}
