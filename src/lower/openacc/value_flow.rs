//! Follows the values that a loop loads from a variable, to find what they affect (EXE-11 to EXE-13).
//!
//! A flow that it cannot follow is recorded as unknown, so the checks that use it have no false positive.

use hashbrown::HashMap;

use super::address_origin::AddressOrigin;
use super::call_context::{CallContext, OpInstance};
use super::levels::find_compute_construct;
use super::uses::{UseKind, UseTable, VariableUse, is_allocation, is_inside, is_load, is_store, loads_descriptor};
use crate::ir::OpKind::*;
use crate::ir::{Op, TypeKind, ValueId, arith};
use crate::lower::address::{AddressStep, classify_step, walk_address};

/// The `arith.cmpf` predicate that holds if an operand is a NaN.
const UNORDERED: i64 = 14;

/// How a value depends on the variable, in ascending order of certainty that it is no accumulation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    /// The variable, combined with other values by the reduction's operator only.
    Accumulation,
    Unknown,
    OtherOperator,
}

/// What the value of one load affects.
#[derive(Default)]
pub struct ValueFlow<'m> {
    /// The stores to the variable itself.
    pub updates: Vec<(OpInstance<'m>, Dependence)>,
    /// Whether it affects data that outlives the iteration, as a value, a subscript or a loop bound.
    pub affects_other_data: bool,
    /// The branches whose condition depends on it.
    pub branches: Vec<OpInstance<'m>>,
    /// Whether it reaches an operation or a variable that this analysis does not follow.
    pub has_unknown_use: bool,
    values: HashMap<(ValueId, CallContext), Dependence>,
    pending: Vec<(ValueId, CallContext, Dependence)>,
}

impl<'m> ValueFlow<'m> {
    pub fn has_update(&self, store: OpInstance<'m>) -> bool {
        self.updates.iter().any(|&(update, _)| update == store)
    }
}

pub struct FlowAnalysis<'a, 'm> {
    pub table: &'a UseTable<'m>,
    /// The values that refer to the variable.
    pub addresses: &'a [ValueId],
    pub uses: &'a [VariableUse<'m>],
    /// The dialect's name for the reduction's operator. It is empty for any other variable.
    pub operator: &'a str,
}

enum StoreTarget {
    Variable,
    /// Another scalar, or an array of the iteration or the gang.
    Temporary,
    OtherData,
}

/// Whether combining a value twice with `operator` equals combining it once.
pub fn is_idempotent(operator: &str) -> bool {
    matches!(operator, "max" | "min" | "land" | "lor" | "iand" | "ior")
}

impl<'m> FlowAnalysis<'_, 'm> {
    /// The flow of the value that `source` reads from the variable. It is empty if `source` is no read.
    pub fn follow_read(&self, source: VariableUse<'m>) -> ValueFlow<'m> {
        let OpInstance { op, context } = source.instance;
        let mut flow = ValueFlow::default();
        match source.kind {
            UseKind::Load => flow.pending.push((op.results[0], context, Dependence::Accumulation)),
            UseKind::Read => flow.pending.push((op.results[0], context, Dependence::Unknown)),
            UseKind::Copy => self.follow_copy(source.instance, &mut flow),
            UseKind::Store | UseKind::Reduction | UseKind::Other => {}
        }
        while let Some((value, context, dependence)) = flow.pending.pop() {
            if flow.values.get(&(value, context)).is_some_and(|&known| known >= dependence) {
                continue;
            }
            flow.values.insert((value, context), dependence);
            for &op in self.table.get_users(value) {
                let user = OpInstance { op, context };
                if self.is_conditional_in_callee(user, source.instance) {
                    flow.has_unknown_use = true;
                } else {
                    self.follow_use(user, value, dependence, &mut flow);
                }
            }
        }
        flow
    }

    /// Whether the value that `source` reads affects data that outlives the iteration, directly or through a branch.
    pub fn is_observed(&self, source: VariableUse<'m>) -> bool {
        let flow = self.follow_read(source);
        flow.affects_other_data || flow.branches.iter().any(|&branch| self.guards_other_data(branch))
    }

    /// Whether `user` is in a branch of a callee that `source` is not in. The call's arguments may exclude that branch.
    fn is_conditional_in_callee(&self, user: OpInstance<'m>, source: OpInstance<'m>) -> bool {
        let calls = &self.table.calls;
        calls.iter_enclosing(user).take_while(|outer| outer.context.is_callee()).any(|outer| {
            let block = outer.op.block();
            let is_unconditional = |parent: Op<'m>| {
                (parent.kind == FuncFunc || parent.kind.is_loop()) && parent.region(0).first().copied() == block
            };
            !outer.op.parent().is_some_and(is_unconditional)
                && !calls
                    .iter_enclosing(source)
                    .any(|other| (other.context, other.op.block()) == (outer.context, block))
        })
    }

    fn follow_use(&self, instance: OpInstance<'m>, value: ValueId, dependence: Dependence, flow: &mut ValueFlow<'m>) {
        let OpInstance { op: user, context } = instance;
        let is_first = user.operands[0] == value;
        let is_subscript =
            (is_load(user) || is_store(user) || classify_step(user) == AddressStep::Element) && !is_first;
        let values_across_call = self.table.calls.follow_call(instance, value);
        flow.pending
            .extend(values_across_call.into_iter().flatten().map(|(value, context)| (value, context, dependence)));
        if is_subscript || user.kind == AccLoop {
            flow.affects_other_data = true;
        } else if is_store(user) {
            match self.classify_target(instance) {
                StoreTarget::Variable => {
                    flow.updates.retain(|&(update, _)| update != instance);
                    flow.updates.push((instance, dependence));
                }
                StoreTarget::OtherData => flow.affects_other_data = true,
                StoreTarget::Temporary => self.follow_temporary(instance, dependence, flow),
            }
        } else if self.operator == "mul"
            && user.kind == ArithCmpf
            && user.get_attribute(arith::PREDICATE) == Some(UNORDERED)
        {
            // C tests a complex product for NaN, and then computes it again.
            flow.has_unknown_use = true;
        } else if is_first && matches!(user.kind, FirIf | ScfIf | CfCondBr) {
            flow.branches.push(instance);
        } else if let (&[result], true) = (&user.results[..], user.regions.is_empty()) {
            let own = self.classify_operation(user, is_first);
            let dependence = if dependence == Dependence::Unknown { dependence } else { dependence.max(own) };
            flow.pending.push((result, context, dependence));
        } else {
            flow.has_unknown_use = true;
        }
    }

    /// Continues the flow at the later reads of the data that `store` writes.
    fn follow_temporary(&self, store: OpInstance<'m>, dependence: Dependence, flow: &mut ValueFlow<'m>) {
        flow.has_unknown_use = true;
        let Some(target) = AddressOrigin::from_access(self.table, store) else { return };
        let uses = self.table.list_uses_in_context(&[target.root], target.context);
        for &VariableUse { instance, kind } in uses.iter().skip_while(|other| other.instance != store).skip(1) {
            let part = AddressOrigin::from_access(self.table, instance);
            if part.as_ref().is_some_and(|part| part.is_disjoint(&target)) {
                continue;
            }
            // A store with a variable subscript may fill the array. One with a constant subscript sets one element.
            let reads_value = part.is_none_or(|part| part.is_constant() || !target.is_constant())
                && self.table.is_before(store, instance);
            match kind {
                UseKind::Store | UseKind::Reduction | UseKind::Other => break,
                _ if !reads_value => {}
                UseKind::Load => flow.pending.push((instance.op.results[0], instance.context, dependence)),
                UseKind::Read if self.reads_whole_array(instance, &target) => {
                    flow.pending.push((instance.op.results[0], instance.context, Dependence::Unknown))
                }
                UseKind::Copy if self.reads_whole_array(instance, &target) => self.follow_copy(instance, flow),
                UseKind::Read | UseKind::Copy => {}
            }
        }
    }

    /// Whether an operand of `reader` is the whole of `array`, and not a section that may exclude an element.
    fn reads_whole_array(&self, reader: OpInstance<'m>, array: &AddressOrigin) -> bool {
        reader.op.operands.iter().any(|&operand| {
            let origin = AddressOrigin::from_address(self.table, operand, reader.context);
            origin.root == array.root && origin.selectors.is_empty()
        })
    }

    fn follow_copy(&self, copy: OpInstance<'m>, flow: &mut ValueFlow<'m>) {
        flow.has_unknown_use = true;
        let Some(address) = self.table.find_copy_target(copy.op) else { return };
        let target = AddressOrigin::from_address(self.table, address, copy.context);
        flow.affects_other_data |= !self.addresses.contains(&target.root) && self.is_other_data(&target);
    }

    /// How the result of `op` depends on one of its operands.
    fn classify_operation(&self, op: Op<'m>, is_first_operand: bool) -> Dependence {
        let operators: &[&str] = match op.kind {
            FirConvert | FirNoReassoc | ArithExtf | ArithTruncf | ArithExtsi | ArithExtui | ArithTrunci
            | ArithSitofp | ArithUitofp | ArithFptosi | ArithFptoui | ArithIndexCast => {
                return Dependence::Accumulation;
            }
            ArithSelect if !is_first_operand => return Dependence::Accumulation,
            ArithSelect if is_idempotent(self.operator) => return Dependence::Unknown,
            ArithAddf | ArithAddi | FirAddc | ComplexAdd | IndexAdd => &["add"],
            ArithSubf | ArithSubi | FirSubc | ComplexSub | IndexSub if is_first_operand => &["add"],
            ArithMulf | ArithMuli | FirMulc | ComplexMul | IndexMul => &["mul"],
            ArithDivf | FirDivc | ComplexDiv if is_first_operand => &["mul"],
            ArithShli if is_first_operand => &["mul"],
            ArithMaximumf | ArithMaxnumf | ArithMaxsi | ArithMaxui | IndexMaxs | IndexMaxu => &["max"],
            ArithMinimumf | ArithMinnumf | ArithMinsi | ArithMinui | IndexMins | IndexMinu => &["min"],
            ArithAndi | IndexAnd => &["iand", "land"],
            ArithOri | IndexOr => &["ior", "lor"],
            ArithXori | IndexXor => &["xor", "eqv", "neqv"],
            ArithCmpi | ArithCmpf if is_idempotent(self.operator) => return Dependence::Unknown,
            ArithCmpi | ArithCmpf if self.is_stored_as_byte(op) => return Dependence::Unknown,
            ArithCmpi => &["xor", "eqv", "neqv"],
            MathFma | ComplexRe | ComplexIm | ComplexCreate => return Dependence::Unknown,
            kind if ["arith.", "math.", "complex.", "index."]
                .iter()
                .any(|dialect| kind.name().starts_with(dialect)) =>
            {
                &[]
            }
            _ => return Dependence::Unknown,
        };
        // C multiplies complex numbers by parts.
        let is_complex_product = self.operator == "mul" && matches!(op.kind, ArithAddf | ArithSubf) && self.has_parts();
        match operators.contains(&self.operator) {
            true => Dependence::Accumulation,
            false if is_complex_product => Dependence::Unknown,
            false => Dependence::OtherOperator,
        }
    }

    /// Whether `comparison` is widened to a byte, as in C's conversion of a sum to `bool`.
    fn is_stored_as_byte(&self, comparison: Op<'m>) -> bool {
        self.table.get_users(comparison.results[0]).iter().any(|user| {
            let types = &user.module.types;
            user.kind == ArithExtui
                && matches!(types[user.module.type_of(user.results[0])], TypeKind::Integer { bits: 8, .. })
        })
    }

    /// Whether the variable is accessed by its members.
    fn has_parts(&self) -> bool {
        let mut loads = self.uses.iter().filter(|variable_use| variable_use.kind == UseKind::Load);
        loads.any(|load| {
            walk_address(load.instance.op.module, load.instance.op.operands[0])
                .any(|(_, step)| step == AddressStep::Member)
        })
    }

    fn classify_target(&self, store: OpInstance<'m>) -> StoreTarget {
        if self.uses.iter().any(|variable_use| variable_use.instance == store) {
            StoreTarget::Variable
        } else if AddressOrigin::from_access(self.table, store).is_some_and(|target| self.is_other_data(&target)) {
            StoreTarget::OtherData
        } else {
            StoreTarget::Temporary
        }
    }

    /// Whether `target` is the variable of a reduction, or a part of an aggregate that outlives the iteration.
    fn is_other_data(&self, target: &AddressOrigin) -> bool {
        let scope = self.table.scope;
        let construct = if scope.kind.is_compute_construct() { Some(scope) } else { find_compute_construct(scope) };
        let mut is_part = !target.selectors.is_empty();
        for (op, step) in walk_address(scope.module, target.root) {
            match op.kind {
                AccReduction => return true,
                AccPrivate | AccFirstprivate => return false,
                _ if is_allocation(op) => {
                    let is_private =
                        target.context.is_callee() || construct.is_none_or(|construct| is_inside(op, construct));
                    return is_part && !is_private;
                }
                _ if is_load(op) && !loads_descriptor(op) => return true,
                _ => is_part |= matches!(step, AddressStep::Element | AddressStep::Member | AddressStep::Subview),
            }
        }
        is_part
    }

    /// Whether `branch` contains a store to other data that outlives the iteration.
    pub fn guards_other_data(&self, branch: OpInstance<'m>) -> bool {
        let mut has_store = false;
        branch.op.walk(&mut |op| {
            has_store |=
                is_store(op) && matches!(self.classify_target(OpInstance { op, ..branch }), StoreTarget::OtherData)
        });
        has_store
    }

    /// `max` or `min`, if `load` is compared with a candidate, and the result selects one of the two.
    pub fn find_selection_operator(&self, load: Op<'m>) -> Option<&'static str> {
        let value = load.results[0];
        let comparison = self.table.get_users(value).iter().find(|op| matches!(op.kind, ArithCmpi | ArithCmpf))?;
        let is_first_greater = match (comparison.kind, comparison.get_attribute(arith::PREDICATE)?) {
            (ArithCmpi, 4 | 5 | 8 | 9) | (ArithCmpf, 2 | 3 | 9 | 10) => true,
            (ArithCmpi, 2 | 3 | 6 | 7) | (ArithCmpf, 4 | 5 | 11 | 12) => false,
            _ => return None,
        };
        let &[choice] = self.table.get_users(comparison.results[0]) else { return None };
        let stores_in_region = |index| {
            let mut stores = self.uses.iter().filter(|variable_use| variable_use.kind == UseKind::Store);
            stores.any(|store| store.instance.op.block().is_some_and(|block| choice.region(index).contains(&block)))
        };
        let keeps_variable_if_true = match choice.kind {
            ArithSelect if choice.operands[1..].contains(&value) => choice.operands[1] == value,
            FirIf | ScfIf if stores_in_region(0) != stores_in_region(1) => stores_in_region(1),
            _ => return None,
        };
        let is_variable_greater = is_first_greater == (comparison.operands[0] == value);
        Some(if keeps_variable_if_true == is_variable_greater { "max" } else { "min" })
    }
}
