//! The variable that an address in a scope or a callee refers to, and the constant subscripts that select its part.

use smallvec::SmallVec;

use super::call_context::{CallContext, OpInstance};
use super::uses::{UseTable, derives_address, is_load, is_store};
use crate::ir::{DYNAMIC_FIELD, Op, ValueId, fir, llvm};
use crate::lower::address::{AddressStep, classify_step};
use crate::lower::names::find_integer_literal;

pub struct AddressOrigin {
    /// The first address that is defined outside the scope, or is not derived from another.
    pub root: ValueId,
    pub context: CallContext,
    /// The members and the subscripts that lead from `root` to the part. One that is not constant is `None`.
    pub selectors: SmallVec<Option<i64>, 4>,
}

impl AddressOrigin {
    pub fn from_address(table: &UseTable<'_>, address: ValueId, context: CallContext) -> Self {
        let mut origin = Self { root: address, context, selectors: SmallVec::new() };
        loop {
            let definition = table.find_inner_definition(origin.root);
            if let Some(op) = definition.filter(|&op| derives_address(op)) {
                origin.selectors.insert_from_slice_copy(0, &list_selectors(op));
                origin.root = op.operands[0];
            } else if let Some(pointer) =
                definition.filter(|&op| is_load(op)).and_then(|load| table.find_constant_pointer(load.operands[0]))
                && table.is_defined_before(pointer, origin.root)
            {
                origin.root = pointer;
            } else if let Some(argument) = table.calls.find_actual_argument(origin.root, origin.context) {
                (origin.root, origin.context) = argument;
            } else {
                return origin;
            }
        }
    }

    /// The origin of the data that `access` loads or stores. Any other operation accesses the whole of its variable.
    pub fn from_access(table: &UseTable<'_>, access: OpInstance<'_>) -> Option<Self> {
        let op = access.op;
        let (&address, subscripts) =
            op.operands.get(usize::from(is_store(op))..)?.split_first().filter(|_| is_load(op) || is_store(op))?;
        let mut origin = Self::from_address(table, address, access.context);
        origin.selectors.extend(subscripts.iter().map(|&subscript| find_integer_literal(op.module, subscript)));
        Some(origin)
    }

    /// Whether constants show that this part and `other`, which is of the same variable, do not overlap.
    pub fn is_disjoint(&self, other: &Self) -> bool {
        let mut constants = self.selectors.iter().zip(&other.selectors).map_while(|(&one, &other)| one.zip(other));
        constants.any(|(one, other)| one != other)
    }

    pub fn is_constant(&self) -> bool {
        !self.selectors.contains(&None)
    }
}

fn list_selectors(op: Op<'_>) -> Vec<Option<i64>> {
    let find_constant = |&value: &ValueId| find_integer_literal(op.module, value);
    match classify_step(op) {
        AddressStep::Element if op.get_operand(fir::SLICE).is_some() => vec![None],
        AddressStep::Element if !op.get_operands(fir::INDICES).is_empty() => {
            op.get_operands(fir::INDICES).iter().map(find_constant).collect()
        }
        AddressStep::Element | AddressStep::Member => {
            let fields = op.get_attribute(fir::FIELD_INDICES).iter().chain(op.get_attribute(llvm::RAW_INDICES));
            let constant_fields = fields.filter(|&&index| index != DYNAMIC_FIELD).map(|&index| Some(index));
            constant_fields.chain(op.operands[1..].iter().map(find_constant)).collect()
        }
        AddressStep::Section | AddressStep::Subview | AddressStep::Reinterpretation => vec![None],
        _ => Vec::new(),
    }
}
