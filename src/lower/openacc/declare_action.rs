//! `acc.declare_action`, which names the functions to call around an allocation or a deallocation.

use crate::code::Result;
use crate::ir::{Op, TypeKind, func};
use crate::lower::address::find_allocated_variable;
use crate::lower::call::lower_direct_call;
use crate::lower::lowering::Lowering;

/// Calls the functions `symbols` for `op`. One that has a parameter gets the allocated variable.
pub fn call_declare_actions<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>, symbols: [Option<&'m str>; 2]) -> Result {
    for symbol in symbols.into_iter().flatten() {
        let ty = lowering
            .program
            .resolve_symbol(op, symbol)
            .and_then(|function| function.get_attribute(func::FUNCTION_TYPE));
        let has_parameter =
            matches!(ty.map(|ty| &lowering.types[ty]), Some(TypeKind::Function { inputs, .. }) if !inputs.is_empty());
        let variable = find_allocated_variable(op).filter(|_| has_parameter);
        lower_direct_call(lowering, symbol, variable.as_slice(), &[])?;
    }
    Ok(())
}
