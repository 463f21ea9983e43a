//! Memref descriptors in the regions of `acc` constructs.
//!
//! A conversion to the `llvm` dialect leaves memrefs in the clauses, and casts them to structs outside the region.

use hashbrown::HashMap;

use crate::expand::collect_ops;
use crate::expand::expander::mark_unsupported;
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, OpBuilder, OpId, TypeKind, ValueDefinition, ValueId};

/// Repeats those casts inside each construct, so that they apply to the device's memref.
pub fn sink_descriptor_casts(module: &mut Module, unit: OpId) {
    let mut memrefs = HashMap::new();
    for cast in collect_ops(module, unit, &|op| op.kind == BuiltinUnrealizedConversionCast) {
        if let (&[from], &[to]) = (&module[cast].operands[..], &module[cast].results[..]) {
            let is_memref = |value| matches!(module.types[module.type_of(value)], TypeKind::MemRef { .. });
            for [descriptor, memref] in [[from, to], [to, from]] {
                if is_memref(memref) {
                    memrefs.entry(descriptor).or_insert(memref);
                }
            }
        }
    }
    for construct in
        collect_ops(module, unit, &|op| op.kind.is_compute_construct() || matches!(op.kind, AccData | AccHostData))
    {
        let blocks = module.op(construct).region(0).to_vec();
        let first = module[blocks[0]].operations()[0];
        let mut replacements = HashMap::new();
        for descriptor in list_captured_descriptors(module.op(construct)) {
            let ty = module.type_of(descriptor);
            let memref =
                memrefs.get(&descriptor).copied().filter(|&memref| !is_defined_in(module.op(construct), memref));
            if memref.is_none() && !module[construct].kind.is_compute_construct() {
                continue;
            }
            let cast =
                OpBuilder::before(module, first).emit_op(BuiltinUnrealizedConversionCast, memref.as_slice(), &[ty]);
            if memref.is_none() {
                mark_unsupported(
                    &mut module[cast],
                    "a struct value with a pointer that a compute construct uses from outside".into(),
                );
            }
            replacements.insert(descriptor, module[cast].results[0]);
            memrefs.extend(memref.map(|memref| (module[cast].results[0], memref)));
        }
        module.replace_uses(&blocks, &replacements);
    }
}

fn is_defined_in(construct: Op<'_>, value: ValueId) -> bool {
    let owner = match construct.module.get_definition(value) {
        ValueDefinition::Argument(block) => construct.module.get_parent_op(block),
        _ => construct.module.get_defining_op(value),
    };
    owner.is_some_and(|owner| owner.ancestors().any(|outer| outer.id == construct.id))
}

fn list_captured_descriptors(construct: Op<'_>) -> Vec<ValueId> {
    let types = &construct.module.types;
    let has_pointer = |value| match &types[construct.module.type_of(value)] {
        TypeKind::LlvmStruct { fields, .. } => {
            fields.iter().any(|&field| matches!(types[field], TypeKind::LlvmPointer(_)))
        }
        _ => false,
    };
    let mut descriptors = Vec::new();
    construct.walk(&mut |op| {
        for &operand in &op.operands {
            if has_pointer(operand) && !descriptors.contains(&operand) && !is_defined_in(construct, operand) {
                descriptors.push(operand);
            }
        }
    });
    descriptors
}
