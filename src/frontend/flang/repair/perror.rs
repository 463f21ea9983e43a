//! The argument of PERROR.

use super::edit::OpInserter;
use crate::ir::{Module, Op, OpId, OpKind::*, TypeKind, fir, func};
use crate::lower::address::walk_address;

pub fn is_perror_call(op: Op<'_>) -> bool {
    op.kind == FirCall && op.get_attribute(func::CALLEE) == Some("_FortranAPerror")
}

/// FL-39: the runtime takes a C string, and gets a Fortran string with no terminator. Its length becomes an argument.
pub fn pass_string_length(module: &mut Module, call: OpId) {
    let Some(string) = module.get_defining_op(module[call].operands[0]).and_then(|cast| cast.operands.first().copied())
    else {
        return;
    };
    let length_type = module.types.intern_integer(64);
    let descriptor = module.get_defining_op(string).filter(|op| op.kind == FirBoxAddr).map(|op| op.operands[0]);
    let length = match (&module.types[module.types.get_data_type(module.type_of(string))], descriptor) {
        (&TypeKind::Char { len: Some(length), .. }, _) => {
            Some(OpInserter { module, anchor: call }.emit_constant(length.into(), length_type))
        }
        (_, Some(descriptor)) => {
            Some(OpInserter { module, anchor: call }.emit_value(FirBoxElesize, &[descriptor], length_type))
        }
        _ => walk_address(module, string).find_map(|(op, _)| match op.kind {
            FirUnboxchar => Some(op.results[1]),
            FirEmboxchar => Some(op.operands[1]),
            _ => op.get_operand(fir::TYPE_PARAMETERS),
        }),
    };
    module[call].operands.extend(length);
}
