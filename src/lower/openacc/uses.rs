//! The accesses to a variable inside a loop or a construct and its callees, in program order.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::call_context::{CallContext, CallTree, OpInstance};
use crate::abi::mangling;
use crate::ir::OpKind::*;
use crate::ir::{Op, OpId, TypeKind, ValueId, func, source};
use crate::lower::address::{AddressStep, classify_step};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UseKind {
    Load,
    /// A runtime routine, such as SUM, computes its result from the elements.
    Read,
    /// The source of a copy to the address that [`UseTable::find_copy_target`] gives.
    Copy,
    Store,
    /// The `reduction` clause of an inner loop.
    Reduction,
    /// A use with unknown effect, such as passing the variable to a procedure that is not followed.
    Other,
}

#[derive(Clone, Copy)]
pub struct VariableUse<'m> {
    pub instance: OpInstance<'m>,
    pub kind: UseKind,
}

/// The users of each value inside `scope`, and in the callees of `calls`.
pub struct UseTable<'m> {
    pub scope: Op<'m>,
    pub calls: CallTree<'m>,
    users: HashMap<ValueId, SmallVec<Op<'m>, 2>>,
    /// The index of each operation in the program order of its procedure.
    indices: HashMap<OpId, usize>,
}

pub fn is_load(op: Op<'_>) -> bool {
    matches!(op.kind, FirLoad | MemrefLoad | LlvmLoad)
}

/// Whether `op` stores its first operand at its second.
pub fn is_store(op: Op<'_>) -> bool {
    matches!(op.kind, FirStore | MemrefStore | LlvmStore)
}

pub fn is_allocation(op: Op<'_>) -> bool {
    matches!(op.kind, FirAlloca | FirAllocmem | MemrefAlloca | MemrefAlloc | LlvmAlloca)
}

pub fn is_inside(op: Op<'_>, outer: Op<'_>) -> bool {
    op.ancestors().any(|ancestor| ancestor.id == outer.id)
}

/// Whether `op` loads the descriptor of a pointer or an allocatable, which refers to the same variable.
pub fn loads_descriptor(op: Op<'_>) -> bool {
    op.kind == FirLoad && matches!(op.module.types[op.module.type_of(op.results[0])], TypeKind::Box { .. })
}

/// Whether `op` declares a reference of C++, which is another name of its operand.
fn is_reference_declaration(op: Op<'_>) -> bool {
    op.kind == LlvmGetelementptr && op.attributes.contains(source::VARIABLE)
}

/// Whether the result of `op` refers to the variable of its first operand, or to a part of it.
pub fn derives_address(op: Op<'_>) -> bool {
    use AddressStep::*;
    loads_descriptor(op)
        || is_reference_declaration(op)
        || matches!(
            classify_step(op),
            Declaration | Conversion | Wrapper | Section | Element | Member | Subview | Reinterpretation
        )
}

fn find_runtime_name(op: Op<'_>) -> Option<&str> {
    mangling::strip_runtime_prefix(op.get_attribute(func::CALLEE).filter(|_| op.kind == FirCall)?)
}

/// The source and the target of `op`, if it copies an aggregate.
pub fn get_copy_operands(op: Op<'_>) -> Option<[ValueId; 2]> {
    let &[first, second] = op.operands.first_chunk()?;
    match op.kind {
        FirCopy | MemrefCopy => Some([first, second]),
        LlvmIntrMemcpy | LlvmIntrMemmove => Some([second, first]),
        _ => (find_runtime_name(op) == Some("Assign")).then_some([second, first]),
    }
}

impl<'m> UseTable<'m> {
    pub fn new(calls: CallTree<'m>) -> Self {
        let mut users = HashMap::<_, SmallVec<_, 2>>::new();
        let mut indices = HashMap::new();
        let mut visited_bodies = HashSet::new();
        for body in [calls.scope].into_iter().chain(calls.iter_callees()).filter(|body| visited_bodies.insert(body.id))
        {
            body.walk(&mut |op| {
                indices.insert(op.id, indices.len());
                for &operand in &op.operands {
                    users.entry(operand).or_default().push(op);
                }
            });
        }
        Self { scope: calls.scope, calls, users, indices }
    }

    pub fn get_users(&self, value: ValueId) -> &[Op<'m>] {
        self.users.get(&value).map_or(&[], |users| users)
    }

    /// The definition of `value`, if it is inside the scope or a callee.
    pub fn find_inner_definition(&self, value: ValueId) -> Option<Op<'m>> {
        self.scope.module.get_defining_op(value).filter(|op| self.indices.contains_key(&op.id))
    }

    /// Whether `first` is defined outside the table, or by an operation that precedes the definition of `second`.
    pub fn is_defined_before(&self, first: ValueId, second: ValueId) -> bool {
        let find_index = |value| Some(self.indices[&self.find_inner_definition(value)?.id]);
        find_index(first) < find_index(second)
    }

    /// The pointer in `variable`, if that is a local variable of C that is assigned once, as a parameter is.
    pub fn find_constant_pointer(&self, variable: ValueId) -> Option<ValueId> {
        self.find_inner_definition(variable).filter(|op| op.kind == LlvmAlloca)?;
        let mut other_users = self.get_users(variable).iter().filter(|&&op| !is_load(op));
        let store = other_users.next().filter(|&&op| is_store(op) && op.operands[0] != variable)?;
        other_users.next().is_none().then_some(store.operands[0])
    }

    /// The address that `copy`, a [`UseKind::Copy`], writes to.
    pub fn find_copy_target(&self, copy: Op<'m>) -> Option<ValueId> {
        let [_, target] = get_copy_operands(copy)?;
        // flang stores the target's descriptor in a temporary, and passes a conversion of that one's address.
        let find_stored_descriptor = || {
            let temporary = copy.module.get_defining_op(target).filter(|op| op.kind == FirConvert)?.operands[0];
            copy.module.get_defining_op(temporary).filter(|op| op.kind == FirAlloca && copy.kind == FirCall)?;
            Some(self.get_users(temporary).iter().find(|&&op| is_store(op))?.operands[0])
        };
        find_stored_descriptor().or(Some(target))
    }

    /// Whether `first` and `second` are in, or are called from, two operations of one block, in this order.
    pub fn is_before(&self, first: OpInstance<'m>, second: OpInstance<'m>) -> bool {
        self.calls.iter_enclosing(first).any(|earlier| {
            self.calls.iter_enclosing(second).any(|later| {
                (earlier.context, earlier.op.block()) == (later.context, later.op.block())
                    && self.indices[&earlier.op.id] < self.indices[&later.op.id]
            })
        })
    }

    /// The accesses to the variable that the scope's `addresses` refer to, or to a part of it.
    pub fn list_uses(&self, addresses: &[ValueId]) -> Vec<VariableUse<'m>> {
        self.list_uses_in_context(addresses, CallContext::default())
    }

    pub fn list_uses_in_context(&self, addresses: &[ValueId], context: CallContext) -> Vec<VariableUse<'m>> {
        let mut pending: Vec<_> = addresses.iter().map(|&address| (address, context)).collect();
        let mut visited = HashSet::new();
        let mut uses = Vec::new();
        while let Some((address, context)) = pending.pop() {
            if !visited.insert((address, context)) {
                continue;
            }
            for &op in self.get_users(address) {
                let instance = OpInstance { op, context };
                if let Some(aliases) = self.list_aliases(instance, address) {
                    pending.extend(aliases);
                    continue;
                }
                let kind = match op.kind {
                    AccPrivate | AccCache | FirBoxDims | FirBoxElesize | FirIsPresent | MemrefDim => continue,
                    AccReduction => UseKind::Reduction,
                    _ if is_load(op) => UseKind::Load,
                    _ if is_store(op) && op.operands[0] != address => UseKind::Store,
                    _ if op.results.len() == 1 && find_runtime_name(op).is_some_and(mangling::is_array_reduction) => {
                        UseKind::Read
                    }
                    _ if get_copy_operands(op).is_some_and(|[_, target]| target != address) => UseKind::Copy,
                    _ => UseKind::Other,
                };
                uses.push(VariableUse { instance, kind });
            }
        }
        uses.sort_by_cached_key(|&VariableUse { instance, .. }| {
            let path = self.calls.list_calls(instance.context).into_iter().chain([instance.op.id]);
            path.map(|id| self.indices[&id]).collect::<SmallVec<_, 3>>()
        });
        uses
    }

    /// The addresses that `user` derives from `address`. Returns `None` if it has any other effect.
    fn list_aliases(&self, user: OpInstance<'m>, address: ValueId) -> Option<Vec<(ValueId, CallContext)>> {
        let OpInstance { op, context } = user;
        if derives_address(op) {
            Some(vec![(op.results[0], context)])
        } else if is_store(op) && self.find_constant_pointer(op.operands[1]) == Some(address) {
            let loads = self.get_users(op.operands[1]).iter().filter(|&&op| is_load(op));
            Some(loads.map(|load| (load.results[0], context)).collect())
        } else {
            self.calls.follow_call(user, address)
        }
    }
}
