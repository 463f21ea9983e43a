//! HLFIR, as FIR. The value of each expression is a temporary variable, which is computed where the expression is.

mod assign;
mod character;
mod designate;
mod expression;
mod intrinsics;
mod ordered;
mod runtime;
mod stack;
mod variable;

use hashbrown::HashMap;

use self::variable::Variable;
use super::expander::{Expander, Expansion};
use crate::ir::OpKind::*;
use crate::ir::{BlockId, Operation, ValueId, hlfir};

#[derive(Default)]
pub struct HlfirState {
    /// What the definitions of values give of their variables, beyond their types.
    variables: HashMap<ValueId, Variable>,
    /// For each expression that owns heap storage, the condition under which it does.
    owners: HashMap<ValueId, ValueId>,
    /// The control mask of each `hlfir.elemental` in a WHERE, by its result.
    masks: HashMap<ValueId, Variable>,
    /// The cleanup regions that run at the end of the enclosing region of an ordered assignment.
    pending_cleanups: Vec<BlockId>,
}

pub fn expand_op(expander: &mut Expander<'_>, op: &Operation) -> Expansion {
    let result_type = op.results.first().map(|&result| expander.type_of(result));
    Some(vec![match op.kind {
        HlfirDeclare => return designate::expand_declare(expander, op),
        HlfirDesignate => designate::expand_designate(expander, op)?,
        HlfirParentComp => designate::expand_parent_component(expander, op)?,
        HlfirAssign => return assign::expand_assign(expander, op),
        HlfirCopyIn => return assign::expand_copy_in(expander, op),
        HlfirCopyOut => return assign::expand_copy_out(expander, op),
        HlfirNull => expander.emit_value(FirZeroBits, &[], result_type?),
        HlfirNoReassoc if expander.is_number(op.operands[0]) => {
            expander.emit_value(FirNoReassoc, &op.operands, result_type?)
        }
        HlfirNoReassoc => op.operands[0],
        HlfirShapeOf => {
            let variable = expander.open_variable(op.operands[0])?;
            let extents = expander.emit_extents(variable)?;
            expander.emit_shape(&extents)?
        }
        HlfirGetExtent => {
            let extents = expander.decode_shape(op.operands[0])?.extents;
            expander.emit_index_conversion(*extents.get(op.get_attribute(hlfir::DIMENSION)? as usize)?)
        }
        HlfirApply | HlfirAsExpr | HlfirAssociate | HlfirDestroy | HlfirElemental | HlfirEndAssociate
        | HlfirEvalInMem => {
            return expression::expand_op(expander, op);
        }
        HlfirCharExtremum | HlfirCmpchar | HlfirConcat | HlfirGetLength | HlfirIndex | HlfirSetLength => {
            character::expand_op(expander, op)?
        }
        HlfirExactlyOnce => ordered::expand_exactly_once(expander, op)?,
        HlfirForall | HlfirRegionAssign | HlfirWhere => return ordered::expand_statement(expander, op),
        _ => intrinsics::expand_op(expander, op)?,
    }])
}
