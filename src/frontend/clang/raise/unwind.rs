//! The edges along which exceptions reach landing pads.

use hashbrown::HashSet;

use super::cfg::{BlockSet, get_terminator};
use super::expression::{get_callee, is_call};
use crate::frontend::clang::reader::{LlvmFunction, LlvmUnit};
use crate::ir::{Attribute, Module, Op, OpBuilder, OpKind, TypeKind, source};

/// The symbols of the functions that may throw. That includes any function whose attributes `unit` lacks.
pub struct ThrowingFunctions {
    nothrow_symbols: HashSet<String>,
}

impl ThrowingFunctions {
    fn may_throw(&self, call: Op<'_>) -> bool {
        get_callee(call).is_none_or(|symbol| !self.nothrow_symbols.contains(symbol))
    }
}

pub fn find_throwing_functions(module: &Module, unit: &LlvmUnit<'_>) -> ThrowingFunctions {
    let mut functions = ThrowingFunctions { nothrow_symbols: HashSet::new() };
    if unit.functions.values().all(|function| function.unwind_targets.is_empty()) {
        return functions;
    }
    let mut pending: Vec<_> = unit.functions.iter().collect();
    loop {
        let pending_count = pending.len();
        pending.retain(|&(&symbol, function)| {
            let op = module.op(function.op);
            let has_throwing_call = || op.children().any(|call| is_call(call) && functions.may_throw(call));
            let may_throw = !function.is_nothrow && (op.region(0).is_empty() || has_throwing_call());
            if !may_throw {
                functions.nothrow_symbols.insert(symbol.to_owned());
            }
            may_throw
        });
        if pending.len() == pending_count {
            return functions;
        }
    }
}

/// Gives each `invoke` that may throw a last result that says whether it did, and branches on that result.
///
/// The calls in `device_blocks` get no edge. An exception that leaves a construct is an error at run time.
pub fn add_unwind_edges(
    module: &mut Module,
    function: &LlvmFunction<'_>,
    functions: &ThrowingFunctions,
    device_blocks: &BlockSet,
) {
    for &(call, landing_pad) in &function.unwind_targets {
        let Some(block) = module[call].block().filter(|block| !device_blocks.contains(block)) else { continue };
        if !functions.may_throw(module.op(call)) {
            continue;
        }
        let boolean = module.types.intern(TypeKind::I1);
        let has_thrown = module.append_result(call, boolean);
        module[call].kind = OpKind::LlvmCall;
        module[call].attributes.insert(source::CATCHES, Attribute::Unit);
        let old_branch = get_terminator(module, block).id;
        let next = module[old_branch].successors[0];
        let branch = OpBuilder::before(module, old_branch).emit_conditional_branch(has_thrown, [landing_pad, next]);
        module[branch].attributes.insert(source::CATCHES, Attribute::Unit);
        module.remove_op(old_branch);
    }
}
