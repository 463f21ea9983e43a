//! Parameters with `llvm.byval`, which point to the callee's own copy of their data.

use hashbrown::HashMap;

use crate::expand::collect_ops;
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Module, Op, OpBuilder, OpId, Type, TypeKind, ValueId, fir, func, llvm};

/// The parameters of `function` that have `llvm.byval`, each with the type of its data.
fn iter_by_value_parameters(function: Op<'_>) -> impl Iterator<Item = (ValueId, Type)> {
    let entry = function.region(0).first();
    let parameters = entry.into_iter().flat_map(move |&block| &function.module[block].arguments);
    parameters.zip(function.get_attribute(func::PARAMETER_ATTRIBUTES)).filter_map(|(&parameter, attributes)| {
        let Attribute::Dictionary(attributes) = attributes else { return None };
        Some((parameter, attributes.read(llvm::BY_VALUE_TYPE)?))
    })
}

pub fn has_by_value_parameters(op: Op<'_>) -> bool {
    matches!(op.kind, FuncFunc | LlvmFunc) && iter_by_value_parameters(op).next().is_some()
}

/// Makes each function of `unit` copy the data of those parameters on entry, and use the copies.
pub fn copy_by_value_parameters(module: &mut Module, unit: OpId) {
    for function in collect_ops(module, unit, &has_by_value_parameters) {
        let blocks = module.op(function).region(0).to_vec();
        let parameters: Vec<_> = iter_by_value_parameters(module.op(function)).collect();
        for (parameter, ty) in parameters {
            let address_type = module.type_of(parameter);
            let is_fir = matches!(module.types[address_type], TypeKind::Pointer { .. });
            let first = module[blocks[0]].operations()[0];
            let mut builder = OpBuilder::before(module, first);
            let copy = if is_fir {
                builder.emit_with_attribute(FirAlloca, &[], address_type, (fir::IN_TYPE, Attribute::Type(ty)))
            } else {
                builder.emit_alloca(ty)
            };
            builder.module.replace_uses(&blocks, &HashMap::from([(parameter, copy)]));
            let [load, store] = if is_fir { [FirLoad, FirStore] } else { [LlvmLoad, LlvmStore] };
            let value = builder.emit_value(load, &[parameter], ty);
            builder.emit_op(store, &[value, copy], &[]);
        }
    }
}
