//! The tree of the calls that a loop or a construct makes, so that an analysis can tell two calls of a procedure apart.

use hashbrown::HashMap;

use super::device_type::find_bound_name;
use crate::ir::OpKind::*;
use crate::ir::{Op, OpId, ValueId, func};
use crate::lower::linked_module::{LinkedModule, is_definition};
use crate::lower::lowering::CallPath;

const MAX_CALL_DEPTH: usize = 4;
const MAX_CALL_COUNT: usize = 256;

/// A chain of calls from the scope. The default is the scope's own code.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CallContext(Option<usize>);

impl CallContext {
    pub fn is_callee(self) -> bool {
        self.0.is_some()
    }
}

/// An operation, as one chain of calls reaches it.
#[derive(Clone, Copy)]
pub struct OpInstance<'m> {
    pub op: Op<'m>,
    pub context: CallContext,
}

impl OpInstance<'_> {
    pub fn to_key(self) -> (OpId, CallContext) {
        (self.op.id, self.context)
    }
}

impl PartialEq for OpInstance<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.to_key() == other.to_key()
    }
}

pub struct CallTree<'m> {
    pub scope: Op<'m>,
    /// For each context, its innermost call and that call's callee.
    calls: Vec<(OpInstance<'m>, Op<'m>)>,
    callee_contexts: HashMap<(OpId, CallContext), CallContext>,
}

/// The definition that device code executes for `call`, if it has one parameter for each operand.
fn find_callee<'m>(program: &LinkedModule<'m>, call: Op<'m>) -> Option<Op<'m>> {
    let symbol = call.get_attribute(func::CALLEE).filter(|_| matches!(call.kind, FirCall | FuncCall | LlvmCall))?;
    let callee = program.resolve_symbol(call, symbol).filter(|&op| op.kind == FuncFunc && is_definition(op))?;
    let is_bound = program.find_routine_directive(symbol).and_then(find_bound_name).is_some();
    (!is_bound && callee.get_entry_arguments().len() == call.operands.len()).then_some(callee)
}

impl<'m> CallTree<'m> {
    /// A tree that includes no call.
    pub fn from_scope(scope: Op<'m>) -> Self {
        Self { scope, calls: Vec::new(), callee_contexts: HashMap::new() }
    }

    /// The tree of the direct calls of `scope` that are not recursive, up to a limit.
    pub fn from_calls(program: &LinkedModule<'m>, scope: Op<'m>) -> Self {
        let mut tree = Self::from_scope(scope);
        tree.add_calls(program, scope, CallContext::default());
        let mut index = 0;
        while let Some(&(_, callee)) = tree.calls.get(index) {
            tree.add_calls(program, callee, CallContext(Some(index)));
            index += 1;
        }
        tree
    }

    fn add_calls(&mut self, program: &LinkedModule<'m>, body: Op<'m>, context: CallContext) {
        if self.list_calls(context).len() == MAX_CALL_DEPTH || self.calls.len() == MAX_CALL_COUNT {
            return;
        }
        let mut active_ops: Vec<_> = self.scope.ancestors().chain([self.scope]).map(|op| op.id).collect();
        active_ops.extend(self.iter_calls(context).map(|(_, callee)| callee.id));
        body.walk(&mut |op| {
            if self.calls.len() < MAX_CALL_COUNT
                && let Some(callee) = find_callee(program, op).filter(|callee| !active_ops.contains(&callee.id))
            {
                self.callee_contexts.insert((op.id, context), CallContext(Some(self.calls.len())));
                self.calls.push((OpInstance { op, context }, callee));
            }
        });
    }

    /// The callee of each call, with duplicates.
    pub fn iter_callees(&self) -> impl Iterator<Item = Op<'m>> {
        self.calls.iter().map(|&(_, callee)| callee)
    }

    /// The innermost call of `context`, and its callee.
    pub fn get_call(&self, context: CallContext) -> Option<(OpInstance<'m>, Op<'m>)> {
        Some(self.calls[context.0?])
    }

    fn iter_calls(&self, context: CallContext) -> impl Iterator<Item = (OpInstance<'m>, Op<'m>)> {
        std::iter::successors(self.get_call(context), |(call, _)| self.get_call(call.context))
    }

    pub fn list_calls(&self, context: CallContext) -> CallPath {
        let mut calls: CallPath = self.iter_calls(context).map(|(call, _)| call.op.id).collect();
        calls.reverse();
        calls
    }

    /// The values that are `value` on the other side of `user`: a callee's parameters, or the results of a call.
    ///
    /// Returns `None` unless `user` is a call in the tree, or a return from one.
    pub fn follow_call(&self, user: OpInstance<'m>, value: ValueId) -> Option<Vec<(ValueId, CallContext)>> {
        let (targets, context) = if matches!(user.op.kind, FuncReturn | LlvmReturn) {
            let (call, _) = self.get_call(user.context)?;
            (&call.op.operation().results[..], call.context)
        } else {
            let context = *self.callee_contexts.get(&user.to_key())?;
            (self.get_call(context)?.1.get_entry_arguments(), context)
        };
        let pairs = user.op.operands.iter().zip(targets);
        Some(pairs.filter(|&(&operand, _)| operand == value).map(|(_, &target)| (target, context)).collect())
    }

    /// The operand of the call that `value` is, if it is a parameter of the callee of `context`.
    pub fn find_actual_argument(&self, value: ValueId, context: CallContext) -> Option<(ValueId, CallContext)> {
        let (call, callee) = self.get_call(context)?;
        let index = callee.get_entry_arguments().iter().position(|&parameter| parameter == value)?;
        Some((call.op.operands[index], call.context))
    }

    /// `instance`, and then the operations and the calls around it inside the scope.
    pub fn iter_enclosing(&self, instance: OpInstance<'m>) -> impl Iterator<Item = OpInstance<'m>> {
        std::iter::successors(Some(instance), |inner| {
            let parent = inner.op.parent()?;
            match self.get_call(inner.context) {
                Some((call, callee)) if callee.id == parent.id => Some(call),
                _ => (parent.id != self.scope.id).then_some(OpInstance { op: parent, context: inner.context }),
            }
        })
    }
}
